package scoring_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"gridstake/internal/engine/board"
	"gridstake/internal/engine/scoring"
)

// unfinished are model-labelled boards with dame left. A * is a forced fill, and forBlack is what playing the dame
// gains.
var unfinished = map[string]struct {
	picture   string
	forBlack  float64
	unsettled string // a word of the warning, if there is one
}{
	"a cut captures once the dame is filled": {picture: `
		..X.O....
		..X.O*...
		..XXXO...
		....XO...
		....XO...
		....XO...`, forBlack: 1},
	"a solid wall needs nothing": {picture: `
		..X.O....
		..X.OO...
		..XXXO...
		....XO...
		....XO...
		....XO...`},
	"either of two dame connects": {picture: `
		...XXXO...
		...X.OO...
		...XO.O...
		...XXXO...
		....XOO...
		....XO....`},
	"dead stones must be taken off once the dame are filled": {picture: `
		..X.Ox*O..
		..X.OxOO..
		..XXXOO...
		....XO....
		....XO....
		....XO....`, forBlack: 1},
	"dead stones taken at a dame leave territory": {picture: `
		..O.X.X..
		..OxOXX..
		..OxOOX..
		..OxOXX..
		..OOOX...
		...OXX...
		...OX....`, forBlack: -3},
	"dead stones whose last liberty touches a live chain of their colour": {picture: `
		.Ox.X.X
		.OxxOXX
		.OOOOX.
		.OXXXX.
		.OX....`, forBlack: -3},
	"a threat among several dame is taken for granted": {picture: `
		...XO*...
		...X.O...
		...XXO...
		....XO...
		...XXO...
		...X.O...`, forBlack: 1, unsettled: "worth a point"},
	"a stone that kills an eye may be lost": {picture: `
		.Xo.X.XO....
		oooXX.XO....
		XXXX..XO....
		......XO....
		......XO....`},
	"an open ko": {picture: `
		..XXOO...
		..XXOO...
		..X.XO...
		..XXOO...
		...XO....
		...XO....`, unsettled: "ko"},
	"stones in atari": {picture: `
		..XXO....
		..XXOOO..
		..X.XXO..
		..XXOOO..
		...XO....
		...XO....`, unsettled: "captured"},
	"a dame that saves a fill": {picture: `
		...XO....
		...X.O...
		...XXO...
		....XO...
		....XO...
		....XO...`, unsettled: "worth a point"},
}

func detail(result *scoring.Result, code scoring.WarningCode) string {
	if i := slices.Index(codes(result), code); i >= 0 {
		return result.Warnings[i].Detail
	}
	return ""
}

func blackLead(o scoring.Outcome) float64 {
	if o.Winner == board.White {
		return -o.Margin
	}
	return o.Margin
}

func TestPlayingTheDameHoweverTheBoardIsTurned(t *testing.T) {
	for name, c := range unfinished {
		t.Run(name, func(t *testing.T) {
			game := drawn(scoring.Japanese, strings.Fields(strings.ReplaceAll(c.picture, "*", "."))...)
			game.Komi, game.Captures, game.FillDame = new(0.0), &board.Captures{}, new(true)
			fills := marked(strings.Fields(c.picture), '*')
			if got := score(t, game).ForcedFills; !slices.Equal(got, fills) {
				t.Errorf("fills at %v, want %v", got, fills)
			}
			for i := range 16 {
				s := symmetry{i&1 != 0, i&2 != 0, i&4 != 0, i&8 != 0}
				got := score(t, s.game(game))
				gain := blackLead(got.AfterFills) - blackLead(got.BeforeFills)
				if s.Swap {
					gain = -gain
				}
				unsettled, forced := detail(got, scoring.Unsettled), detail(got, scoring.ForcedFill)
				if gain != c.forBlack || len(got.ForcedFills) != len(fills) || (forced != "") != (gain != 0) ||
					(unsettled != "") != (c.unsettled != "") || !strings.Contains(unsettled, c.unsettled) {
					t.Fatalf("%+v: %v, then %v, with fills at %v and %v", s, got, got.AfterFills, got.ForcedFills, got.Warnings)
				}
			}
		})
	}
}

func TestARecordMayAgreeWithEitherResult(t *testing.T) {
	const game = "(;SZ[9:6]RU[JP]KM[0.5]AB[ca:cc][dc][ec:ef]AW[ea:eb][fc:ff]RE[%s])"
	for recorded, want := range map[string][]scoring.WarningCode{
		"W+2.5": {scoring.ForcedFill},
		"W+1.5": {scoring.ForcedFill},
		"W+0.5": {scoring.ForcedFill, scoring.DiffersFromRecord},
	} {
		got := score(t, fromSGF(t, fmt.Sprintf(game, recorded)))
		const both = "The board counts as W+2.5, but as W+1.5 once the dame are played: White must fill 1 point, at (5, 1)."
		if !slices.Equal(codes(got), want) || detail(got, scoring.ForcedFill) != both {
			t.Errorf("RE[%s]: %v", recorded, got.Warnings)
		}
	}
}

func TestWhenTheDameAreFilled(t *testing.T) {
	const record = "(;SZ[9:6]RU[JP]KM[0.5]AB[ca:cc][dc][ec:ef]AW[ea:eb][fc:ff]%s)"
	for _, c := range []struct {
		properties string
		dead       []board.Point
		given      *bool
		want       bool
	}{
		{"", nil, nil, true},
		{"TB[]TW[]", nil, nil, true},
		{"RE[W+9.5]", nil, nil, true},
		{";B[];W[ga];AE[ga]", nil, nil, true},
		{"", []board.Point{}, nil, false},
		{"TB[aa]", nil, nil, false},
		{";B[]", nil, nil, false},
		{"RE[W+2.5]", nil, nil, false},
		{"RE[W+1.5]TB[aa];B[];W[]", []board.Point{}, nil, true},
		{"RE[W+1.5]", nil, new(false), false},
		{"RE[W+2.5]", nil, new(true), true},
	} {
		game := fromSGF(t, fmt.Sprintf(record, c.properties))
		game.Dead, game.FillDame = c.dead, c.given
		got := score(t, game)
		want := map[bool]string{false: "W+2.5", true: "W+1.5"}[c.want]
		if got.FillDame != c.want || got.String() != want || got.AfterFills.String() != "W+1.5" {
			t.Errorf("%+v: %v with FillDame %t", c, got, got.FillDame)
		}
		wantSums(t, got)
	}
}

// wantSums checks that the ownership adds up to the tallies, and the tallies to the count.
func wantSums(t tester, r *scoring.Result) {
	t.Helper()
	owned := strings.Join(r.Ownership.Rows(), "")
	for letter, tally := range map[string]scoring.Tally{"B": r.Black, "W": r.White} {
		points := strings.Count(owned, letter)
		if points != tally.Territory+tally.Stones || float64(points+tally.Prisoners)+tally.Compensation != tally.Total {
			t.Fatal(letter, " owns ", points, " points, but its tally is ", tally)
		}
	}
	if r.Black.Total-r.White.Total != blackLead(r.Count) {
		t.Fatal(r.Black, r.White, " do not add up to ", r.Count)
	}
}

func TestTheTalliesAddUpToTheCount(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		game := games.Draw(t, "game")
		game.FillDame = new(rapid.Bool().Draw(t, "fill the dame"))
		wantSums(t, score(t, game))
	})
}

func TestAnUnfinishedBoardIsUnsettled(t *testing.T) {
	for _, record := range []string{"(;)", "(;B[pd])", "(;SZ[5];B[cc];W[dd])", "(;HA[9];W[cf])"} {
		game := fromSGF(t, record)
		game.Estimate = true
		if got := score(t, game); !strings.Contains(detail(got, scoring.Unsettled), "still open") {
			t.Errorf("%s: %v", record, got.Warnings)
		}
	}
}

func TestABorderThatTheDameCloseIsNotOpen(t *testing.T) {
	game := drawn(scoring.Japanese, ".....O..", "...XXO..", "....XO..", "....XO..")
	for _, fill := range []bool{false, true} {
		game.FillDame = &fill
		got := score(t, game)
		if (got.OpenPoints == nil) != fill || (got.Black.Territory > 0) != fill {
			t.Errorf("FillDame %t: Black has %d points, with %v", fill, got.Black.Territory, got.Warnings)
		}
	}
}

func TestAreaRulesWarnOfAnOpenKo(t *testing.T) {
	got := score(t, drawn(scoring.Chinese, strings.Fields(unfinished["an open ko"].picture)...))
	if !strings.Contains(detail(got, scoring.Unsettled), "(4, 2)") {
		t.Errorf("got %v", got.Warnings)
	}
}

func TestOnlyTerritoryIsFilledAndOnlyUnderTerritoryRules(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		game := games.Draw(t, "game")
		got := score(t, game)
		if got.Rules.CountsArea() && (got.ForcedFills != nil || got.AfterFills != got.BeforeFills) {
			t.Fatalf("%q: area rules fill %v, for %v", game.Board.Rows(), got.ForcedFills, got.AfterFills)
		}
		for _, p := range got.ForcedFills {
			if got.Ownership.At(p) == board.Empty {
				t.Fatalf("%v of %q is filled, but is no territory", p, game.Board.Rows())
			}
		}
	})
}
