package tiling

import (
	"flag"
	"fmt"
	"math"
	"slices"
	"testing"
)

func mustNew(tb testing.TB, width, height int64, defect *Square) *Tiling {
	tb.Helper()
	tiling, err := New(width, height, defect)
	if err != nil {
		tb.Fatal(err)
	}
	return tiling
}

// eachTiling visits the boards of this size that have a tiling: the one with no defect,
// and those with a defect on every stride-th square.
func eachTiling(width, height, stride int64, visit func(*Tiling)) {
	if tiling, err := New(width, height, nil); err == nil {
		visit(tiling)
	}
	if width*height%3 != 1 {
		return
	}
	for i := int64(0); i < width*height; i += stride {
		if tiling, err := New(width, height, &Square{i % width, i / width}); err == nil {
			visit(tiling)
		}
	}
}

// checkCover returns an error unless the tiles of a window that is on the board cover each of its
// squares once, all but the defect, and tiles that share an edge in it have different colours.
func checkCover(tiling *Tiling, w Window) error {
	type occupant struct{ number, color int32 }
	grid := make([]occupant, w.Width*w.Height)
	at := func(s Square) *occupant { return &grid[(s.Y-w.Y)*w.Width+s.X-w.X] }
	if defect, ok := tiling.Defect(); ok && w.Contains(defect) {
		*at(defect) = occupant{-1, -1}
	}

	var number int32
	for tile := range tiling.Tiles(w) {
		number++
		color, shown := tiling.Color(tile), false
		for _, s := range tile.Squares() {
			if !tiling.Whole().Contains(s) {
				return fmt.Errorf("%v leaves the board", tile)
			}
			if !w.Contains(s) {
				continue
			}
			if at(s).number != 0 {
				return fmt.Errorf("%v covers %v, which is taken", tile, s)
			}
			*at(s), shown = occupant{number, int32(color)}, true
		}
		if !shown || color < 0 || color >= MaxColors {
			return fmt.Errorf("%v, of colour %d: in the window is %t", tile, color, shown)
		}
	}

	clash := func(a, b occupant) bool { return a.number != b.number && a.color == b.color }
	for y := w.Y; y < w.bottom(); y++ {
		for x := w.X; x < w.right(); x++ {
			here := *at(Square{x, y})
			if here.number == 0 {
				return fmt.Errorf("%v is bare", Square{x, y})
			}
			if x > w.X && clash(here, *at(Square{x - 1, y})) || y > w.Y && clash(here, *at(Square{x, y - 1})) {
				return fmt.Errorf("the tile on %v has the colour of a neighbour", Square{x, y})
			}
		}
	}
	return nil
}

var everyDefect = flag.Bool("every-defect", false, "try every defect on every board up to 40 x 40")

// Every size is tried, and every defect of every core. On larger boards, which only add bands,
// the defects are a sample unless -every-defect is given.
func TestEveryBoardUpTo40IsCoveredExactly(t *testing.T) {
	if testing.Short() {
		t.Skip("it tiles thousands of boards")
	}
	for width := int64(1); width <= 40; width++ {
		for height := int64(1); height <= 40; height++ {
			stride := int64(41) // a prime, so that the defect moves through rows and columns alike
			if *everyDefect || max(width, height) <= maxCore || min(width, height) <= 5 {
				stride = 1
			}
			eachTiling(width, height, stride, func(tiling *Tiling) {
				if err := checkCover(tiling, tiling.Whole()); err != nil {
					t.Fatalf("%+v: %v", tiling.board, err)
				}
			})
		}
	}
}

func TestPowersOfTwoComeInDivideAndConquerOrder(t *testing.T) {
	type order struct {
		Size   int64
		Defect Square
		Tiles  [][3]any // x, y and gap
	}
	for _, o := range lines[order](t, "testdata/order.jsonl") {
		tiling := mustNew(t, o.Size, o.Size, &o.Defect)
		var got [][3]any
		for tile := range tiling.Tiles(tiling.Whole()) {
			got = append(got, [3]any{float64(tile.X), float64(tile.Y), tile.Gap.String()})
		}
		if !slices.Equal(got, o.Tiles) {
			t.Errorf("side %d, defect %v:\n got %v\nwant %v", o.Size, o.Defect, got, o.Tiles)
		}
	}
}

func TestClip(t *testing.T) {
	const least, most = math.MinInt64, math.MaxInt64
	tiling := mustNew(t, 6, 4, nil)
	for _, c := range []struct{ window, want Window }{
		{Window{1, 1, 2, 2}, Window{1, 1, 2, 2}},
		{Window{-2, -1, 4, 4}, Window{0, 0, 2, 3}},
		{Window{5, 3, most, most}, Window{5, 3, 1, 1}},
		{Window{-most + 1, -5, most, most}, Window{0, 0, 1, 4}},
		{Window{6, 1, 2, 2}, Window{6, 1, 0, 0}},
		{Window{1, 1, 2, -2}, Window{1, 1, 0, 0}},
		{Window{most, most, most, most}, Window{6, 4, 0, 0}},
		{Window{least, least, most, most}, Window{}},
		{Window{least, least, least, least}, Window{}},
	} {
		if got := tiling.Clip(c.window); got != c.want {
			t.Errorf("Clip(%v) = %v, want %v", c.window, got, c.want)
		}
		if tiles := slices.Collect(tiling.Tiles(c.window)); (len(tiles) == 0) != (c.want.Width == 0) {
			t.Errorf("Tiles(%v) = %v", c.window, tiles)
		}
	}
}

func TestContainsDoesNotOverflow(t *testing.T) {
	const least, most = math.MinInt64, math.MaxInt64
	for _, c := range []struct {
		window Window
		square Square
		want   bool
	}{
		{Window{5, 5, most, most}, Square{most, most}, true},
		{Window{least, least, most, most}, Square{-2, -2}, true},
		{Window{least, least, most, most}, Square{most, most}, false},
		{Window{0, 0, -1, -1}, Square{3, 3}, false},
	} {
		if got := c.window.Contains(c.square); got != c.want {
			t.Errorf("%v.Contains(%v) = %t", c.window, c.square, got)
		}
	}
}

// An iterator that went on after a break would panic, and one that went on in silence would not
// finish a board of this size.
func TestTilesStopAtABreak(t *testing.T) {
	for _, side := range []int64{MaxSide, MaxSide - 3} {
		tiling := mustNew(t, side, side, &Square{7, 7})
		for _, w := range []Window{tiling.Whole(), {1, 1, side, side}} {
			for limit := 1; limit < 200; limit++ {
				seen := 0
				for range tiling.Tiles(w) {
					if seen++; seen == limit {
						break
					}
				}
				if seen != limit {
					t.Fatalf("side %d: saw %d tiles, want %d", side, seen, limit)
				}
			}
		}
	}
}

func TestAllocationsDoNotGrowWithTheWindow(t *testing.T) {
	for _, side := range []int64{MaxSide, MaxSide - 3} {
		tiling := mustNew(t, side, side, &Square{7, 7})
		allocations := func(w Window) float64 {
			return testing.AllocsPerRun(5, func() { consume(tiling, w) })
		}
		if few, many := allocations(Window{3, 3, 1, 1}), allocations(Window{3, 3, 200, 200}); many != few {
			t.Errorf("side %d: %v allocations for one tile, and %v for thousands", side, few, many)
		}
	}
}
