package scoring_test

import (
	"flag"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gridstake/internal/engine/board"
	"gridstake/internal/engine/scoring"
	"gridstake/internal/engine/territory"
	"gridstake/internal/testonly/corpus"
)

var estimateBorders = flag.Bool(
	"estimate",
	false,
	"test the open borders of real games with estimated dead stones, which takes minutes",
)

// marked returns the points of a drawing that bear a letter.
func marked(rows []string, letter byte) (points []board.Point) {
	for x := range len(rows[0]) {
		for y, row := range rows {
			if row[x] == letter {
				points = append(points, board.Point{X: x, Y: y})
			}
		}
	}
	return points
}

// The boards are model-labelled: a star is an empty point at which a border is open.
func TestOpenPoints(t *testing.T) {
	for name, c := range map[string]struct{ drawing, detail string }{
		"a gap at the edge": {`
			....*O..
			....XO..
			....XO..`, "12 points"},
		"a gap two points wide": {`
			....XO..
			....*O..
			....*O..
			....XO..`, "16 points"},
		"a gap in each player's wall": {`
			...*OO...
			...XXO...
			...XXO...
			...XX*...`, "24 points"},
		"a gap that leads into dame": {`
			...XX.O..
			...XXXO..
			.....*O..
			...XXXO..
			...XX.O..`, "17 points"},
		"a dead stone behind the gap": {`
			.o.*O..
			...XO..
			...XO..`, "9 points"},
		"unfilled dame": {`
			..X...O..
			..X...O..
			..X..OO..
			..X...O..`, ""},
		"a seki": {`
			.OOX.XO..
			XXOX.XO..
			.O.OXXO..
			OOOOXXO..
			XXXXXOO..
			...XO....`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			rows := strings.Fields(c.drawing)
			got := score(t, drawn(scoring.Chinese, strings.Fields(strings.ReplaceAll(c.drawing, "*", "."))...))
			if want := marked(rows, '*'); !slices.Equal(got.OpenPoints, want) {
				t.Errorf("open at %v, want %v", got.OpenPoints, want)
			}
			i := slices.Index(codes(got), scoring.OpenBorder)
			if (i >= 0) != (got.OpenPoints != nil) || i >= 0 && !strings.Contains(got.Warnings[i].Detail, c.detail) {
				t.Errorf("warnings %v, want %q", got.Warnings, c.detail)
			}
		})
	}
}

func TestAGapIsFoundWhateverTheEstimateMakesOfIt(t *testing.T) {
	for name, drawing := range map[string]string{
		"a gap in a thin wall": `
			.....XO..
			..X..XO..
			.....XO..
			..X..XO..
			.....X*..
			..X..XO..
			.....XO..
			..X..XO..
			.....XO..`,
		"dead stones that could escape through it": `
			.O.O.OX..
			OOOOOOX..
			.....OX..
			.XXXX*X..
			OOOOOOX..
			.O.O.OX..
			OOOOOOX..`,
	} {
		t.Run(name, func(t *testing.T) {
			game := drawn(scoring.Chinese, strings.Fields(strings.ReplaceAll(drawing, "*", "."))...)
			game.Dead, game.Estimate = nil, true
			got := score(t, game)
			if !slices.Equal(got.OpenPoints, marked(strings.Fields(drawing), '*')) ||
				!slices.Contains(codes(got), scoring.OpenBorder) {
				t.Errorf("open at %v, with %v", got.OpenPoints, got.Warnings)
			}
		})
	}
}

func TestAnInvasionThatMightHaveLivedOpensNoBorder(t *testing.T) {
	for _, ending := range corpus.Lines[corpus.Game](t, "go/endings-9x9.jsonl") {
		if ending.Name != "ogs9-0284" && ending.Name != "ogs9-1142" {
			continue
		}
		if got := score(t, scoring.Game{Board: board.Draw(ending.Board...), Estimate: true}); got.OpenPoints != nil {
			t.Errorf("%s is open at %v", ending.Name, got.OpenPoints)
		}
	}
}

func TestOpenBordersInRealGames(t *testing.T) {
	if testing.Short() {
		t.Skip("it scores thousands of boards")
	}
	for _, name := range []string{"go/endings-19x19.jsonl", "go/endings-9x9.jsonl"} {
		random := rand.New(rand.NewPCG(1, 2))
		var games, warned, opened, noticed, located int
		for _, ending := range corpus.Lines[corpus.Game](t, name) {
			if !ending.KataGoAgrees {
				continue
			}
			game := gameOf(ending, scoring.Chinese)
			gap, found := wallStone(t, game, random)
			if *estimateBorders {
				game.Dead, game.Estimate = nil, true
			}
			games++
			if score(t, game).OpenPoints != nil {
				warned++
			}
			if !found {
				continue
			}
			game.Board.Set(gap, board.Empty)
			opened++
			open := score(t, game).OpenPoints
			if open != nil {
				noticed++
			}
			if slices.Contains(open, gap) {
				located++
			}
		}
		t.Logf("%s: %d of %d games warn as they are; with a wall stone lifted %d of %d warn, and %d name its point",
			name, warned, games, noticed, opened, located)
		if 1000*warned > 15*games || 100*noticed < 97*opened {
			t.Errorf("%s: over 1.5%% warn as they are, or under 97%% with a wall stone lifted", name)
		}
	}
}

// wallStone picks a live stone without which 12 or more points of territory would be nobody's.
func wallStone(t *testing.T, game scoring.Game, random *rand.Rand) (_ board.Point, found bool) {
	t.Helper()
	live := game.Board.Clone()
	if err := live.Lift(game.Dead); err != nil {
		t.Fatal(err)
	}
	neutral := func() int { return territory.MapOf(live)[board.Empty].Len() }
	before, points := neutral(), slices.Collect(live.Points())
	for _, i := range random.Perm(len(points)) {
		p := points[i]
		stone := live.At(p)
		if stone == board.Empty {
			continue
		}
		live.Set(p, board.Empty)
		if lost := neutral() - before - 1; lost >= 12 {
			return p, true
		}
		live.Set(p, stone)
	}
	return board.Point{}, false
}

// BenchmarkOpenBoard counts the largest board with a few stones on it, where one region holds nearly every point.
func BenchmarkOpenBoard(b *testing.B) {
	game := scoring.Game{Board: board.New(scoring.MaxSide, scoring.MaxSide)}
	for p := range game.Board.Points() {
		if p.X%4 == 0 && p.Y%4 == 0 {
			game.Board.Set(p, board.Black+board.Color(2*p.X/scoring.MaxSide))
		}
	}
	for b.Loop() {
		score(b, game)
	}
}
