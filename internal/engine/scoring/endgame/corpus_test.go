package endgame_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"gridstake/internal/engine/board"
	"gridstake/internal/engine/scoring"
	"gridstake/internal/testonly/corpus"
)

// An ending is a final position, with the dead stones and the result that its players agreed.
type ending struct {
	corpus.Game
	line int // in its file, from 0
}

func endings(tb testing.TB) []ending {
	tb.Helper()
	return numbered(tb, "go/endings.jsonl")
}

// markedGames leaves out the records whose dead stones are GNU Go's and not the players'.
func markedGames(tb testing.TB) []ending {
	tb.Helper()
	return slices.DeleteFunc(numbered(tb, "go/games.jsonl"), func(e ending) bool { return !e.HasMarkup })
}

// largeCorpus leaves out the games whose dead stones KataGo disputes, which are mostly the players' own oversights.
func largeCorpus(tb testing.TB) []ending {
	tb.Helper()
	var games []ending
	for _, name := range []string{"go/endings-19x19.jsonl", "go/endings-9x9.jsonl"} {
		games = append(games, numbered(tb, name)...)
	}
	return slices.DeleteFunc(games, func(e ending) bool { return !e.KataGoAgrees })
}

func numbered(tb testing.TB, name string) []ending {
	tb.Helper()
	games := corpus.Lines[ending](tb, name)
	for i := range games {
		games[i].line = i
	}
	return games
}

// heldOut is true of every third game of a file. Do not study their misses, or they will no longer stand for unseen
// games.
func (e ending) heldOut() bool { return e.line%3 == 2 }

func (e ending) turned(symmetry int) (*board.Board, []board.Point) {
	return turned(board.Draw(e.Board...), e.DeadStones(), symmetry)
}

// An accuracy counts games.
type accuracy struct{ games, exact, rightWinner, wrongAndUnsure, exactAndSure int }

func (a accuracy) String() string {
	return fmt.Sprintf("%d games, %d exact, %d right winners; unsure in %d of %d wrong; sure in %d of %d exact",
		a.games, a.exact, a.rightWinner, a.wrongAndUnsure, a.games-a.exact, a.exactAndSure, a.exact)
}

// measure judges every game under one symmetry.
func measure(tb testing.TB, games []ending, symmetry int) (tuning, held, all accuracy) {
	tb.Helper()
	for _, game := range games {
		b, want := game.turned(symmetry)
		verdict := estimate(tb, b)
		exact, sure := slices.Equal(verdict.Dead, want), verdict.Unsure == nil
		rightWinner := game.hasSameWinner(tb, b, verdict.Dead)
		part := &tuning
		if game.heldOut() {
			part = &held
		}
		for _, a := range []*accuracy{part, &all} {
			a.games++
			a.exact += oneIf(exact)
			a.rightWinner += oneIf(rightWinner)
			a.wrongAndUnsure += oneIf(!exact && !sure)
			a.exactAndSure += oneIf(exact && sure)
		}
	}
	return tuning, held, all
}

func (e ending) hasSameWinner(tb testing.TB, b *board.Board, dead []board.Point) bool {
	tb.Helper()
	rules, _ := scoring.ParseRules(e.Rules)
	result, err := scoring.Score(tb.Context(), scoring.Game{
		Board: b, Dead: dead, Rules: &rules, Komi: &e.Komi, Handicap: &e.Handicap, Captures: &e.Captures,
	})
	if err != nil {
		tb.Fatal(err)
	}
	return strings.HasPrefix(e.Result, result.String()[:1])
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

var collections = []struct {
	name               string
	games              func(testing.TB) []ending
	exact, rightWinner int // the least that will do, in percent
}{
	{"endings", endings, 97, 99},
	{"marked games", markedGames, 95, 97},
}

func TestRealGamesGetThePlayersDeadStones(t *testing.T) {
	for _, c := range collections {
		t.Run(c.name, func(t *testing.T) {
			games := c.games(t)
			_, _, all := measure(t, games[:sampled(len(games))], 0)
			t.Log(all)
			// A sample fails once it has more misses than the whole collection may.
			if 100*(all.games-all.exact) > (100-c.exact)*len(games) {
				t.Errorf("fewer than %d%% are exact", c.exact)
			}
			if 100*(all.games-all.rightWinner) > (100-c.rightWinner)*len(games) {
				t.Errorf("fewer than %d%% have the right winner", c.rightWinner)
			}
		})
	}
}

var wholeCorpus = flag.Bool(
	"whole-corpus",
	false,
	"judge all of the large corpus, which takes a minute, and not a sample of it",
)

func TestTheLargeCorpusIsSeldomWrongAndSure(t *testing.T) {
	games := largeCorpus(t)
	if !*wholeCorpus {
		games = slices.DeleteFunc(games, func(e ending) bool { return e.line%40 != 0 })
		games = games[:sampled(len(games))]
	}
	tuning, held, all := measure(t, games, 0)
	t.Logf("\ntuning:   %v\nheld out: %v\nall:      %v", tuning, held, all)
	// The allowances are rounded up, and the one for doubt has room for the luck of a small sample.
	wrong, doubted := all.games-all.exact, all.exact-all.exactAndSure
	if wrong > (7*all.games+3999)/4000 || wrong-all.wrongAndUnsure > all.games/2000 || doubted > 3+all.games/20 {
		t.Error("too many are wrong, wrong and sure, or exact but unsure")
	}
}

// BenchmarkSymmetries shows how much of an accuracy is luck: a turned board gets other playouts.
func BenchmarkSymmetries(b *testing.B) {
	for _, c := range collections {
		games := c.games(b)
		for symmetry := range symmetries {
			b.Run(fmt.Sprint(c.name, " ", symmetry), func(b *testing.B) {
				for b.Loop() {
					_, _, all := measure(b, games, symmetry)
					b.ReportMetric(float64(all.exact), "exact")
					b.ReportMetric(float64(all.rightWinner), "right-winners")
				}
			})
		}
	}
}
