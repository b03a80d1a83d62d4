package scoring_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"gridstake/internal/engine/board"
	"gridstake/internal/engine/scoring"
	"gridstake/internal/engine/sgf"
)

// tester is what the standard library's tests and rapid's have in common.
type tester interface {
	Helper()
	Context() context.Context
	Fatal(args ...any)
}

func score(t tester, game scoring.Game) *scoring.Result {
	t.Helper()
	result, err := scoring.Score(t.Context(), game)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func codes(result *scoring.Result) []scoring.WarningCode {
	var codes []scoring.WarningCode
	for _, w := range result.Warnings {
		codes = append(codes, w.Code)
	}
	return codes
}

func fromSGF(t *testing.T, text string) scoring.Game {
	t.Helper()
	record, err := sgf.ReadText(text)
	if err != nil {
		t.Fatal(err)
	}
	return scoring.Game{Board: record.Board, Record: record}
}

// walls gives Black 15 points of territory, with a white stone in them, and White 10.
func walls() []string {
	return []string{"...XO..", ".o.XO..", "...XO..", "...XO..", "...XO.."}
}

// recorded is the board of walls as a record, with more properties.
func recorded(t *testing.T, properties string) scoring.Game {
	t.Helper()
	return fromSGF(t, "(;SZ[7:5]AB[da:de]AW[ea:ee][bb]"+properties+")")
}

func TestRuleSets(t *testing.T) {
	byTerritory := scoring.Tally{Territory: 15, Prisoners: 4, Total: 19}
	byArea := scoring.Tally{Territory: 15, Stones: 5, Total: 20}
	for _, c := range []struct {
		rules            scoring.Rules
		black            scoring.Tally
		even, threeGiven string
	}{
		{scoring.Japanese, byTerritory, "B+1.5", "B+7.5"},
		{scoring.Korean, byTerritory, "B+1.5", "B+7.5"},
		{scoring.Chinese, byArea, "W+2.5", "B+1.5"},
		{scoring.AGA, byArea, "W+2.5", "B+2.5"},
		{scoring.NewZealand, byArea, "W+2", "B+4.5"},
		{scoring.Ing, byArea, "W+3", "B+1.5"},
		{scoring.TrompTaylor, byArea, "W+2.5", "B+4.5"},
	} {
		t.Run(c.rules.String(), func(t *testing.T) {
			game := drawn(c.rules, walls()...)
			game.Captures = &board.Captures{Black: 3, White: 1}
			for handicap, want := range map[int]string{0: c.even, 1: c.even, 3: c.threeGiven} {
				game.Handicap = &handicap
				got := score(t, game)
				if got.String() != want || got.Black != c.black {
					t.Errorf("handicap %d: %v with Black's %+v, want %s with %+v", handicap, got, got.Black, want, c.black)
				}
				if w := got.White; float64(w.Territory+w.Stones+w.Prisoners)+w.Compensation != w.Total {
					t.Errorf("handicap %d: White's %+v does not add up", handicap, w)
				}
			}
		})
	}
}

func TestTiesAndOddKomi(t *testing.T) {
	for _, c := range []struct {
		rules scoring.Rules
		komi  float64
		want  string // the result, the winner, the komi, and White's total
	}{
		{scoring.Chinese, 5, "0 NONE 5 20"},
		{scoring.Ing, 5, "B+0 BLACK 5 20"},
		{scoring.Chinese, 6.3, "W+1.3 WHITE 6.3 21.3"},
		{scoring.Chinese, 2.75, "B+2.25 BLACK 2.75 17.75"},
		{scoring.Chinese, -15.1, "B+20.1 BLACK -15.1 -0.1"},
		{scoring.Chinese, math.Copysign(0, -1), "B+5 BLACK 0 15"},
	} {
		game := drawn(c.rules, walls()...)
		game.Komi = &c.komi
		r := score(t, game)
		if got := fmt.Sprint(r, r.Winner, r.Komi, r.White.Total); got != c.want {
			t.Errorf("%v, komi %v: %s, want %s", c.rules, c.komi, got, c.want)
		}
	}
}

func TestParseRules(t *testing.T) {
	for want, spellings := range map[scoring.Rules][]string{
		scoring.Japanese:    {"Japanese", "JP", "japanese rules", "Japanese 1989", "日本ルール"},
		scoring.Korean:      {"KOREAN", "kr"},
		scoring.Chinese:     {"cn", "Chinese Rules", "chinese-ogs", "中国规则"},
		scoring.AGA:         {"A.G.A.", "American"},
		scoring.NewZealand:  {"NZ", "New Zealand", "new_zealand"},
		scoring.Ing:         {"GOE", "Ing's rules"},
		scoring.TrompTaylor: {"TT--", "Tromp/Taylor"},
	} {
		for _, name := range append(spellings, scoring.RuleNames()[want]) {
			if got, ok := scoring.ParseRules(name); !ok || got != want {
				t.Errorf("%q: %v, %v; want %v", name, got, ok, want)
			}
		}
	}
	for _, name := range []string{"", "rules", "stone scoring", "not japanese"} {
		if got, ok := scoring.ParseRules(name); ok {
			t.Errorf("%q was taken for %v", name, got)
		}
	}
}

func TestGivenTermsOverrideTheRecord(t *testing.T) {
	game := recorded(t, "RU[Chinese]KM[0.5]HA[4]TB[bb]")
	if got := score(t, game); got.String() != "B+0.5" {
		t.Errorf("by the record: %v", got)
	}
	game.Rules, game.Komi, game.Handicap = new(scoring.Korean), new(2.0), new(0)
	game.Captures = &board.Captures{White: 7}
	if got := score(t, game); got.String() != "W+3" || got.Handicap != 0 || got.Warnings != nil {
		t.Errorf("overridden: %v, handicap %d, %v", got, got.Handicap, got.Warnings)
	}
}

func TestUnreadableTermsFailUnlessOverridden(t *testing.T) {
	for properties, override := range map[string]func(*scoring.Game){
		"KM[six]":  func(g *scoring.Game) { g.Komi = new(6.0) },
		"HA[some]": func(g *scoring.Game) { g.Handicap = new(2) },
	} {
		game := recorded(t, properties)
		if _, err := scoring.Score(t.Context(), game); !errors.Is(err, sgf.ErrInvalid) {
			t.Errorf("%s: %v", properties, err)
		}
		override(&game)
		score(t, game)
	}
}

func TestDeadSource(t *testing.T) {
	intruder := []board.Point{{X: 1, Y: 1}}
	for _, c := range []struct {
		name, properties string
		given            []board.Point
		estimate         bool
		source           scoring.DeadSource
		dead             []board.Point
	}{
		{"the request", "", intruder, true, scoring.FromRequest, intruder},
		{"an empty request before markup", "TB[bb]", []board.Point{}, true, scoring.FromRequest, nil},
		{"markup before an estimate", "TB[bb]", nil, true, scoring.FromMarkup, intruder},
		{"markup with nothing dead", "TW[ga]", nil, true, scoring.FromMarkup, nil},
		{"markup under Tromp-Taylor", "RU[TT]TB[bb]", nil, true, scoring.FromMarkup, intruder},
		{"an estimate", "AB[ab][ba][cb][ad:cd]", nil, true, scoring.FromEstimate, intruder},
		{"no estimate if turned off", "", nil, false, scoring.FromNowhere, nil},
		{"no estimate under Tromp-Taylor", "RU[TT]", nil, true, scoring.FromNowhere, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			game := recorded(t, c.properties)
			game.Dead, game.Estimate = c.given, c.estimate
			got := score(t, game)
			if got.DeadSource != c.source || !slices.Equal(got.Dead, c.dead) {
				t.Errorf("%v from %s, want %v from %s", got.Dead, got.DeadSource, c.dead, c.source)
			}
		})
	}
}

func TestOneStoneStandsForItsChain(t *testing.T) {
	rows := []string{"WW.B", "W..B"}
	game := scoring.Game{Board: board.Draw(rows...), Dead: []board.Point{{X: 1}, {X: 1}}}
	got := score(t, game)
	if want := []board.Point{{}, {Y: 1}, {X: 1}}; !slices.Equal(got.Dead, want) || got.Black.Prisoners != 3 {
		t.Errorf("dead %v, %d prisoners", got.Dead, got.Black.Prisoners)
	}
	if len(got.Chains) != 2 || !got.Chains[0].Dead || got.Chains[1].Dead {
		t.Errorf("chains %+v", got.Chains)
	}
	if !slices.Equal(game.Board.Rows(), rows) {
		t.Errorf("the board became %q", game.Board.Rows())
	}
}

func TestErrors(t *testing.T) {
	for want, game := range map[error]scoring.Game{
		board.ErrOffBoard:   {Board: board.Draw("B."), Dead: []board.Point{{X: -1}}},
		board.ErrNoStone:    {Board: board.Draw("B."), Dead: []board.Point{{X: 1}}},
		scoring.ErrTooLarge: {Board: board.New(1, scoring.MaxSide+1)},
	} {
		if _, err := scoring.Score(t.Context(), game); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestAnEstimateStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	game := recorded(t, "")
	game.Estimate = true
	if _, err := scoring.Score(ctx, game); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestTheLargestBoardCountsToItsEdges(t *testing.T) {
	got := score(t, fromSGF(t, "(;SZ[52]AB[za:zZ]AW[Aa:AZ][aa]AB[ZZ]TB[aa]TW[ZZ])"))
	if got.Black.Territory != 25*52 || got.White.Territory != 25*52 || got.String() != "0" {
		t.Errorf("%v with %+v and %+v", got, got.Black, got.White)
	}
}

func TestWarnings(t *testing.T) {
	const terms = "RU[Japanese]KM[2.5]TB[bb]" // B+3.5
	bare := board.Draw("B.")
	type list = []scoring.WarningCode
	for name, c := range map[string]struct {
		game scoring.Game
		want list
	}{
		"bare board": {scoring.Game{Board: bare},
			list{scoring.RulesAssumed, scoring.KomiAssumed, scoring.CapturesAssumed}},
		"bare board by area":    {scoring.Game{Board: bare, Rules: new(scoring.AGA), Komi: new(0.0)}, nil},
		"unknown rules":         {recorded(t, "RU[Martian]KM[0]"), list{scoring.RulesAssumed}},
		"no komi":               {recorded(t, "RU[JP]"), list{scoring.KomiAssumed}},
		"a collection":          {recorded(t, terms+")(;B[aa]"), list{scoring.MoreGames}},
		"no closing bracket":    {fromSGF(t, "(;RU[JP]KM[0]"), list{scoring.Unsettled, scoring.UnclosedRecord}},
		"a draw, as recorded":   {recorded(t, "RU[JP]KM[6]TB[bb]RE[Draw]"), nil},
		"a tie that Black wins": {recorded(t, "RU[Ing]KM[5]TB[bb]RE[0]"), nil},
	} {
		if got := codes(score(t, c.game)); !slices.Equal(got, c.want) {
			t.Errorf("%s: %v, want %v", name, got, c.want)
		}
	}
	for results, want := range map[string]list{
		"B+3.5|b+3,50|Black wins by 3.5 points|B+|?|": nil,
		"B+4.5|W+3.5|W+|0|Jigo":                       {scoring.DiffersFromRecord},
		"B+R|W+Resign|W+T|B+Time|B+F|Void|白中押し勝ち":     {scoring.NotCounted},
	} {
		for result := range strings.SplitSeq(results, "|") {
			got := score(t, recorded(t, terms+"RE["+result+"]"))
			if !slices.Equal(codes(got), want) || got.RecordedResult != result {
				t.Errorf("RE[%s]: %q with %v, want %v", result, got.RecordedResult, got.Warnings, want)
			}
		}
	}
}

func TestUnsureChainsComeWithAWarning(t *testing.T) {
	// In an opening nothing is settled.
	game := fromSGF(t, "(;SZ[9];B[ee];W[ef];B[ff];W[fe];B[aa];W[ia];B[cc];W[gg])")
	game.Estimate = true
	got := score(t, game)
	if !slices.ContainsFunc(got.Chains, func(c scoring.Chain) bool { return c.Unsure }) ||
		!slices.Contains(codes(got), scoring.UnsureChains) {
		t.Errorf("chains %+v with %v", got.Chains, got.Warnings)
	}
}

func TestTheExampleGameGetsItsRecordedResult(t *testing.T) {
	text, err := os.ReadFile("../../../examples/game.sgf")
	if err != nil {
		t.Fatal(err)
	}
	game := fromSGF(t, string(text))
	game.Estimate = true
	if got := score(t, game); got.String() != got.RecordedResult || len(got.Dead) != 4 {
		t.Errorf("%v with dead stones %v, but the record says %s", got, got.Dead, got.RecordedResult)
	}
}
