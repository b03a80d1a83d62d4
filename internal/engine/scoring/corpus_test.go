package scoring_test

import (
	"crypto/sha256"
	"flag"
	"slices"
	"strings"
	"testing"

	"gridstake/internal/engine/board"
	"gridstake/internal/engine/scoring"
	"gridstake/internal/engine/sgf"
	"gridstake/internal/testonly/corpus"
)

func gameOf(s corpus.Game, rules scoring.Rules) scoring.Game {
	return scoring.Game{
		Board: board.Draw(s.Board...), Dead: s.DeadStones(),
		Rules: &rules, Komi: &s.Komi, Handicap: &s.Handicap, Captures: &s.Captures,
	}
}

// leftOpen is the one record whose players stopped with a border open: a white corner runs into dead white stones.
const leftOpen = "games/ogs-016.sgf"

func TestRealRecordsGetTheirRecordedResults(t *testing.T) {
	games := corpus.Lines[corpus.Game](t, "go/games.jsonl")
	right := 0
	for _, want := range games {
		record, err := sgf.Read(corpus.Read(t, "go/"+want.File))
		if err != nil {
			t.Fatalf("%s: %v", want.File, err)
		}
		game := scoring.Game{Board: record.Board, Record: record}
		if !want.HasMarkup {
			game.Dead = want.DeadStones()
		}
		got := score(t, game)
		switch {
		case !slices.Equal(record.Board.Rows(), want.Board), got.Captures != want.Captures:
			t.Errorf("%s: board or captures differ", want.File)
		case got.Rules.String() != want.Rules, got.Komi != want.Komi, got.Handicap != want.Handicap:
			t.Errorf("%s: %v rules, komi %v, handicap %d", want.File, got.Rules, got.Komi, got.Handicap)
		case record.Marked != want.HasMarkup, !slices.Equal(got.Dead, want.DeadStones()):
			t.Errorf("%s: dead stones %v, want %v", want.File, got.Dead, want.Dead)
		case got.String() != want.Result, slices.Contains(codes(got), scoring.DiffersFromRecord):
			t.Errorf("%s: %v with %v, want %s", want.File, got, got.Warnings, want.Result)
		case slices.ContainsFunc(codes(got), isDoubt) != (want.File == leftOpen):
			t.Errorf("%s: %v", want.File, got.Warnings)
		default:
			right++
		}
	}
	t.Logf("%d of %d records", right, len(games))
}

func isDoubt(code scoring.WarningCode) bool {
	return strings.HasSuffix(string(code), "_doubtful") || code == scoring.OpenBorder || code == scoring.StrayMoves ||
		code == scoring.Unsettled
}

func TestRealEndingsGetThePlayersResults(t *testing.T) {
	endings := corpus.Lines[corpus.Game](t, "go/endings.jsonl")
	right := 0
	for _, want := range endings {
		rules, _ := scoring.ParseRules(want.Rules)
		if got := score(t, gameOf(want, rules)); got.String() == want.Result {
			right++
		} else {
			t.Logf("%s: %v, but the players got %s", want.Name, got, want.Result)
		}
	}
	t.Logf("%d of %d endings", right, len(endings))
	if len(endings)-right > 2 {
		t.Error("more than 2 are wrong")
	}
}

func TestOwnershipAgreesWithGoscorer(t *testing.T) {
	for _, c := range []struct {
		name, prefix string
		rules        scoring.Rules
		mayDiffer    int
	}{
		{"area", "", scoring.Chinese, 0},
		{"territory in real games", "ogs", scoring.Japanese, 0},
		{"territory in constructed shapes", "goscorer", scoring.Japanese, 4},
	} {
		t.Run(c.name, func(t *testing.T) {
			tried, differ := 0, 0
			for _, s := range corpus.Lines[corpus.Game](t, "go/positions.jsonl") {
				if !strings.HasPrefix(s.Name, c.prefix) {
					continue
				}
				want := s.Territory
				if c.rules.CountsArea() {
					want = s.Area
				}
				tried++
				if wrong := differences(score(t, gameOf(s, c.rules)).Ownership, want); wrong != nil {
					differ++
					t.Logf("%s differs at %v", s.Name, wrong)
				}
			}
			t.Logf("%d of %d positions", tried-differ, tried)
			if tried == 0 || differ > c.mayDiffer {
				t.Errorf("at most %d may differ", c.mayDiffer)
			}
		})
	}
}

// differences compares ownership with a map in 'b', 'w', '.', and '?' for either answer.
func differences(ownership *board.Board, want []string) []board.Point {
	var wrong []board.Point
	for p := range ownership.Points() {
		if mark := want[p.Y][p.X]; mark != '?' && mark != ".bw"[ownership.At(p)] {
			wrong = append(wrong, p)
		}
	}
	return wrong
}

// BenchmarkRealEndings counts finished 19 x 19 games under Japanese rules, one an operation.
func BenchmarkRealEndings(b *testing.B) {
	var games []scoring.Game
	for _, s := range corpus.Lines[corpus.Game](b, "go/endings.jsonl") {
		games = append(games, gameOf(s, scoring.Japanese))
	}
	for i := 0; b.Loop(); i++ {
		score(b, games[i%len(games)])
	}
}

func TestQuirkyRecordsGetTheirRules(t *testing.T) {
	type quirk struct {
		File, Rules string
		Error       bool
	}
	for _, want := range corpus.Lines[quirk](t, "go/sgf-quirks/expected.jsonl") {
		if want.Error {
			continue
		}
		record, err := sgf.Read(corpus.Read(t, "go/sgf-quirks/"+want.File))
		if err != nil {
			t.Fatalf("%s: %v", want.File, err)
		}
		if got, ok := scoring.ParseRules(record.Rules); !ok || got.String() != want.Rules {
			t.Errorf("%s: RU[%s] is not taken for %s", want.File, record.Rules, want.Rules)
		}
	}
}

var wholeCorpus = flag.Bool("whole-corpus", false, "score all the games, which takes a minute, and not a sample")

// An accuracy counts games. A warning is any but forced_fill, or one about the record's own terms.
type accuracy struct{ games, right, rightBeforeFills, rightWinner, wrongUnwarned, rightWarned int }

func (a *accuracy) add(got *scoring.Result, recorded string) {
	warned := slices.ContainsFunc(codes(got), func(code scoring.WarningCode) bool {
		return code != scoring.ForcedFill && !strings.HasSuffix(string(code), "_doubtful")
	})
	right := got.String() == recorded
	for count, is := range map[*int]bool{
		&a.games: true, &a.right: right, &a.rightBeforeFills: got.BeforeFills.String() == recorded,
		&a.rightWinner: got.String()[0] == recorded[0], &a.wrongUnwarned: !right && !warned,
		&a.rightWarned: right && warned,
	} {
		if is {
			*count++
		}
	}
}

// measure scores a file's counted games with no option given, and returns the accuracy of those used for tuning.
// A game is held out by the hash of its name. Do not study those misses, or they will no longer stand for unseen games.
func measure(t *testing.T, file string, sampleStride int, read func(corpus.Game) scoring.Game) accuracy {
	t.Helper()
	if testing.Short() {
		t.Skip("it estimates a hundred games")
	}
	var tuning, held accuracy
	for i, want := range corpus.Lines[corpus.Game](t, file) {
		part := &tuning
		if sha256.Sum256([]byte(want.Name))[0]%3 == 0 {
			part = &held
		}
		if want.Result != "" && (*wholeCorpus || part == &tuning && i%sampleStride == 0) {
			game := read(want)
			game.Dead, game.Estimate = nil, true
			got := score(t, game)
			wantSums(t, got)
			part.add(got, want.Result)
		}
	}
	t.Logf("\ntuning:   %+v\nheld out: %+v", tuning, held)
	return tuning
}

func TestProfessionalGamesGetTheirRecordedResults(t *testing.T) {
	a := measure(t, "go/professional.jsonl", 14, func(g corpus.Game) scoring.Game { return gameOf(g, scoring.Japanese) })
	// The bounds allow for the luck of a sample of a hundred.
	if 100*a.right < 77*a.games || 100*a.wrongUnwarned > 11*a.games || 100*a.rightWarned > 42*a.right {
		t.Error("too few are right, or the warnings do not tell which")
	}
}

func TestFoxRecordsGetTheirRecordedResults(t *testing.T) {
	a := measure(t, "go/fox.jsonl", 3, func(g corpus.Game) scoring.Game { return fromSGF(t, g.SGF) })
	if 100*a.right < 82*a.games {
		t.Error("too few are right")
	}
}
