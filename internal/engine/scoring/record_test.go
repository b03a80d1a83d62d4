package scoring_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"gridstake/internal/engine/scoring"
)

// played is a record in which Black, who has an area of 28 to White's 21, leads by 7 under any rules.
// The moves of the opening come first.
func played(t *testing.T, properties, opening string) scoring.Game {
	t.Helper()
	return fromSGF(t, "(;SZ[7]"+properties+opening+";W[ea];AB[da:dg]AW[eb:eg])")
}

func TestKomiInStones(t *testing.T) {
	for properties, want := range map[string]float64{
		"RU[Chinese]KM[3.75]": 7.5, "RU[cn]KM[2.75]": 5.5, "RU[Chinese]KM[-3.25]": -6.5, "KM[3.75]": 7.5,
		"RU[Chinese]KM[425]AP[foxwq]": 8.5,
		"RU[Chinese]KM[3.5]":          3.5, "RU[Chinese]KM[7.25]": 7.25, "RU[Japanese]KM[3.75]": 3.75,
	} {
		if got := score(t, played(t, properties, "")).Komi; got != want {
			t.Errorf("%s: komi %v, want %v", properties, got, want)
		}
	}
}

func TestDoubtsAboutARecord(t *testing.T) {
	const even, twoStones = ";B[da]", ";B[da];B[db]"
	for _, c := range []struct{ properties, opening, want string }{
		{"RU[JP]KM[0]AP[foxwq]", even, "komi_doubtful"},
		{"RU[JP]KM[0]AP[foxwq]HA[1]", even, ""},
		{"RU[JP]KM[0]AP[foxwq]HA[2]", twoStones, ""},
		{"RU[JP]KM[0]AP[foxwq]RE[B+7]", even, ""},
		{"RU[JP]KM[0]RE[B+0.5]", even, "komi_doubtful"},
		{"RU[JP]KM[6.5]RE[B+7]", even, "komi_doubtful differs_from_record"},
		{"RU[JP]KM[6.5]RE[W+1.5]", even, "differs_from_record"},
		{"RU[JP]KM[3.75]", even, "komi_doubtful"},
		{"RU[JP]KM[450]", even, "komi_doubtful"},

		{"RU[CN]KM[3.75]RE[W+0.25]", even, ""},
		{"RU[CN]KM[7.5]RE[白胜1/4子]", even, ""},
		{"RU[CN]KM[0]AP[foxwq]RE[B+3.5]", even, ""},
		{"RU[CN]KM[7.5]RE[W+0.75]", even, "differs_from_record"},
		{"RU[CN]KM[7.5]RE[白胜0.5子]", even, "komi_doubtful differs_from_record"},
		{"RU[JP]KM[6.5]RE[백 반집승]", even, "differs_from_record"},

		{"RU[CN]KM[0.5]", twoStones, "handicap_doubtful"},
		{"RU[AGA]KM[0.5]HA[2]AB[da:dc]", "", "handicap_doubtful"},
		{"RU[JP]KM[0.5]HA[2]", even, "handicap_doubtful"},
		{"RU[JP]KM[0.5]HA[3]AB[da:db]", "", "handicap_doubtful"},
		{"RU[JP]KM[0.5]", twoStones, ""},
		{"RU[CN]KM[0.5]HA[2]", ";B[da];W[];B[db]", ""},
		{"RU[CN]KM[0.5]", ";B[da];W[];B[db]", ""},
		{"RU[CN]KM[0.5]HA[2]AB[da:db]", ";B[dc]", ""},
		{"RU[CN]KM[0.5]AB[da:dc]AW[eb]", "", ""},

		{"RU[JP]KM[0.5]", even + ");B[db]", "unsettled stray_moves"},
	} {
		game := played(t, c.properties, c.opening)
		got := score(t, game)
		if strings.Trim(fmt.Sprint(codes(got)), "[]") != c.want {
			t.Errorf("%s%s: %v, want %q", c.properties, c.opening, got.Warnings, c.want)
		}
		game.Komi, game.Handicap = new(0.0), new(0)
		if got := codes(score(t, game)); slices.Contains(got, scoring.KomiDoubtful) ||
			slices.Contains(got, scoring.HandicapDoubtful) {
			t.Errorf("%s%s: given terms are doubted: %v", c.properties, c.opening, got)
		}
	}
}

func TestDoubtsAboutMarks(t *testing.T) {
	const hemmedIn = "AB[ab][ba][cb][ad:cd]" // so that the white stone on bb is plainly dead
	for marks, want := range map[string]bool{
		"TB[aa:ce]TW[fa:ge]":             false,
		"TB[aa:de]TW[ea:ge]":             false,
		"TB[aa:ae][ca:ce]TW[fa:ge]":      true,
		"TB[bb]TW[aa]":                   true,
		hemmedIn + "TB[]TW[]":            true,
		"AE[bb]" + hemmedIn + "TB[]TW[]": false,
	} {
		game := recorded(t, marks)
		game.Estimate = true
		got := score(t, game)
		if slices.Contains(codes(got), scoring.MarksDoubtful) != want ||
			(got.DeadSource == scoring.FromEstimate) != strings.HasSuffix(marks, "TB[]TW[]") {
			t.Errorf("%s: %v from %s", marks, got.Warnings, got.DeadSource)
		}
		game.Dead = marked(walls(), 'o')[:0]
		if got := codes(score(t, game)); slices.Contains(got, scoring.MarksDoubtful) {
			t.Errorf("%s: given dead stones are doubted", marks)
		}
	}
}

func TestKomiIsInferredFromTheRecord(t *testing.T) {
	const even, twoStones = ";B[da]", ";B[da];B[db]"
	for _, c := range []struct {
		properties, opening string
		want                float64
		warning             scoring.WarningCode
	}{
		{"RU[JP]KM[0]RE[B+0.5]", even, 6.5, scoring.KomiDoubtful},
		{"RU[JP]RE[B+0.5]", even, 6.5, scoring.KomiAssumed},
		{"RU[CN]KM[0]RE[W+0.25]", even, 7.5, scoring.KomiDoubtful},
		{"RU[JP]KM[0]HA[1]RE[B+6.5]", even, 0.5, scoring.KomiDoubtful},
		{"RU[JP]KM[0]RE[B+6.5]", twoStones, 0.5, scoring.KomiDoubtful},
		{"RU[JP]KM[0]AP[foxwq]", even, 6.5, scoring.KomiDoubtful},
		{"RU[JP]KM[0]AP[foxwq]RE[W+0.02]", even, 6.5, scoring.KomiDoubtful},
		{"RU[NZ]KM[0]RE[B+0.5]", even, 0, scoring.KomiDoubtful},
		{"RU[NZ]KM[0]AP[foxwq]", even, 0, scoring.KomiDoubtful},
		{"RU[JP]KM[0]AP[foxwq]RE[B+3]", even, 0, scoring.KomiDoubtful},
		{"RU[JP]RE[B+R]", even, 0, scoring.KomiAssumed},
	} {
		game := played(t, c.properties, c.opening)
		if got := score(t, game); got.Komi != c.want || !slices.Contains(codes(got), c.warning) {
			t.Errorf("%s%s: komi %v with %v, want %v", c.properties, c.opening, got.Komi, got.Warnings, c.want)
		}
		game.Komi = new(0.0)
		if got := score(t, game); got.Komi != 0 {
			t.Errorf("%s%s: a given komi became %v", c.properties, c.opening, got.Komi)
		}
	}
}

func TestAHandicapIsInferredFromTheStones(t *testing.T) {
	for opening, want := range map[string]int{
		";B[da]": 0, ";B[da];B[db]": 2, "HA[0]AB[da:dc]": 3, "HA[1]AB[da:dc]": 0, "HA[2]AB[da:dc]": 2,
		"AB[ca:cg][da:db]": 9, "AB[ca:cg][da:dc]": 0, "AB[da:dc]AW[eb]": 0,
	} {
		if got := score(t, played(t, "RU[CN]", opening)).Handicap; got != want {
			t.Errorf("%s: handicap %d, want %d", opening, got, want)
		}
	}
}

func TestTheOutcomeOfAGameThatWasNotCounted(t *testing.T) {
	for recorded, want := range map[string]string{
		"RE[W+Resign]": "W+R WHITE 0", "RE[W+T]": "W+T WHITE 0", "RE[B+Forfeit]": "B+F BLACK 0",
		"RE[W+Illegal]": "W+ WHITE 0", "RE[Void]": "Void NONE 0", "RE[W+0.03]AP[foxwq]": "W+ WHITE 0",
		"RE[W+]": "B+6.5 BLACK 6.5", "RE[W+Score]": "B+6.5 BLACK 6.5", "RE[?]": "B+6.5 BLACK 6.5",
		"RE[W+0.03]": "B+6.5 BLACK 6.5",
	} {
		r := score(t, played(t, "RU[JP]KM[0.5]"+recorded, ";B[da]"))
		if got := fmt.Sprint(r, r.Winner, r.Margin); got != want || r.Count.String() != "B+6.5" {
			t.Errorf("%s: %s with a count of %v, want %s", recorded, got, r.Count, want)
		}
	}
}

func TestKataGoRules(t *testing.T) {
	for spelt, want := range map[string]string{
		"koSIMPLEscoreTERRITORYtaxSEKIsui0":                                "japanese true",
		"koSIMPLEscoreAREAtaxNONEsui0whbN":                                 "chinese true",
		"koSITUATIONALscoreAREAtaxNONEsui0whbN-1fpok1":                     "aga true",
		"koPOSITIONALscoreAREAtaxNONEsui1":                                 "new-zealand true",
		`{"hasButton":false,"scoring":"AREA","whiteHandicapBonus": "N-1"}`: "aga true",
		"koSIMPLEscoreAREAtaxALLsui0":                                      "new-zealand false",
		"koSIMPLEscoreAREAtaxNONEsui0button1whbN":                          "chinese false",
		"koSIMPLEscoreTERRITORYtaxNONEsui0":                                "japanese false",
	} {
		if got := fmt.Sprint(scoring.ParseRules(spelt)); got != want {
			t.Errorf("%s: %s, want %s", spelt, got, want)
		}
	}
}

func TestOnlyARecordedMarginChoosesTheCount(t *testing.T) {
	// White leads by 0.5 as the board stands, and Black by 0.5 once White has made a forced fill.
	const game = "(;SZ[8:5]KM[2.5]AB[ca:cc][dc][ec:ee]AW[ea:eb][fc:fe]RE[%s];B[])"
	for recorded, want := range map[string]string{"B+": "W+0.5", "B+Score": "W+0.5", "B+0.5": "B+0.5"} {
		g := fromSGF(t, fmt.Sprintf(game, recorded))
		if got := score(t, g); got.String() != want {
			t.Errorf("RE[%s]: %v, want %s", recorded, got, want)
		}
	}
}
