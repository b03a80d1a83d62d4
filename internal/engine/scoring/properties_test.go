package scoring_test

import (
	"flag"
	"maps"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"gridstake/internal/engine/board"
	"gridstake/internal/engine/scoring"
	"gridstake/internal/testonly/gorules"
)

func TestMain(m *testing.M) {
	// The properties are seeded, so that a run can be repeated. -rapid.seed tries others.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// games draws a board of random play, or one of the shapes with a few points changed, and kills some chains.
var games = rapid.Custom(func(t *rapid.T) scoring.Game {
	rules := rapid.SampledFrom([]scoring.Rules{scoring.Japanese, scoring.Japanese, scoring.Chinese}).Draw(t, "rules")
	b := board.New(rapid.IntRange(1, 11).Draw(t, "width"), rapid.IntRange(1, 11).Draw(t, "height"))
	moves := 2 * b.Width() * b.Height()
	if rapid.Bool().Draw(t, "from a shape") {
		rows, _ := sideBySide(shapes[rapid.SampledFrom(slices.Sorted(maps.Keys(shapes))).Draw(t, "shape")])
		b, moves = drawn(rules, rows...).Board, 3
	}
	points := rapid.SampledFrom(slices.Collect(b.Points()))
	game := scoring.Game{Board: b, Rules: &rules, Komi: new(0.0), Captures: &board.Captures{}, Dead: []board.Point{}}
	for range moves {
		if p := points.Draw(t, "move"); b.At(p) == board.Empty {
			c := rapid.SampledFrom([]board.Color{board.Black, board.White}).Draw(t, "colour")
			if err := gorules.Play(b, p, c, game.Captures); err != nil {
				t.Fatal(err)
			}
		}
	}
	for _, chain := range b.Chains() {
		if len(chain.Stones) <= 4 && rapid.Bool().Draw(t, "dead") {
			game.Dead = append(game.Dead, chain.Stones[0])
		}
	}
	return game
})

// A symmetry is one of the eight ways to turn or mirror a board, with or without swapping the colours.
type symmetry struct{ FlipX, FlipY, Transpose, Swap bool }

func (s symmetry) point(b *board.Board, p board.Point) board.Point {
	if s.FlipX {
		p.X = b.Width() - 1 - p.X
	}
	if s.FlipY {
		p.Y = b.Height() - 1 - p.Y
	}
	if s.Transpose {
		p.X, p.Y = p.Y, p.X
	}
	return p
}

func (s symmetry) color(c board.Color) board.Color {
	if s.Swap && c != board.Empty {
		return c.Opponent()
	}
	return c
}

func (s symmetry) board(b *board.Board) *board.Board {
	image := board.New(b.Width(), b.Height())
	if s.Transpose {
		image = board.New(b.Height(), b.Width())
	}
	for p := range b.Points() {
		image.Set(s.point(b, p), s.color(b.At(p)))
	}
	return image
}

func (s symmetry) game(g scoring.Game) scoring.Game {
	image := g
	image.Board, image.Dead = s.board(g.Board), []board.Point{}
	for _, p := range g.Dead {
		image.Dead = append(image.Dead, s.point(g.Board, p))
	}
	if s.Swap {
		image.Captures = &board.Captures{Black: g.Captures.White, White: g.Captures.Black}
	}
	return image
}

func TestSymmetriesChangeTheCountOnlyInTheSameWay(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		game, s := games.Draw(t, "game"), rapid.Make[symmetry]().Draw(t, "symmetry")
		want, got := score(t, game), score(t, s.game(game))
		if !slices.Equal(got.Ownership.Rows(), s.board(want.Ownership).Rows()) {
			t.Fatalf("%q is owned as %q, but its image as %q", game.Board.Rows(), want.Ownership.Rows(), got.Ownership.Rows())
		}
		var open board.PointSet
		for _, p := range want.OpenPoints {
			open.Add(s.point(game.Board, p))
		}
		if !slices.Equal(got.OpenPoints, open.Sorted()) {
			t.Fatalf("%q is open at %v, but its image at %v", game.Board.Rows(), want.OpenPoints, got.OpenPoints)
		}
		if got.Margin != want.Margin || got.Winner != s.color(want.Winner) {
			t.Fatalf("%v became %v", want, got)
		}
	})
}

func TestTerritoryIsPartOfArea(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		game := games.Draw(t, "game")
		game.Rules = new(scoring.Japanese)
		territory := score(t, game)
		game.Rules = new(scoring.Chinese)
		area := score(t, game)
		for p := range game.Board.Points() {
			owner := territory.Ownership.At(p)
			live := game.Board.At(p) != board.Empty && !slices.Contains(area.Dead, p)
			if owner != board.Empty && (live || owner != area.Ownership.At(p)) {
				t.Fatalf("%v of %q is territory for %v", p, game.Board.Rows(), owner)
			}
			leftOut := !live && owner != area.Ownership.At(p)
			if explained := slices.Contains(territory.SekiPoints, p) != slices.Contains(territory.FalseEyes,
				p); explained != leftOut {
				t.Fatalf("%v of %q: left out is %t, but explained is %t", p, game.Board.Rows(), leftOut, explained)
			}
		}
	})
}
