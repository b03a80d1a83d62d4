package tiling

import (
	"flag"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// TestMain fixes the seed, so that a failure repeats. -rapid.seed=0 explores afresh.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "1000"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// drawTiling draws a board whose sides are at most 2^k, and a square of such a side as often as not.
func drawTiling(t *rapid.T, k int) *Tiling {
	return rapid.Custom(func(t *rapid.T) *Tiling {
		width := int64(1) << (k - rapid.IntRange(0, k).Draw(t, "halvings"))
		height := width
		if rapid.Bool().Draw(t, "any rectangle") {
			width, height = 1+drawBelow(t, 1<<k), 1+drawBelow(t, 1<<k)
		}
		var defect *Square
		if width%3 != 0 && height%3 != 0 {
			defect = &Square{drawBelow(t, width), drawBelow(t, height)}
		}
		tiling, err := New(width, height, defect)
		if err != nil {
			t.Skip(err)
		}
		return tiling
	}).Draw(t, "tiling")
}

// drawBelow favours both ends of the range, where rapid alone would favour the low one.
func drawBelow(t *rapid.T, limit int64) int64 {
	n := rapid.Int64Range(0, limit-1).Draw(t, "distance")
	if rapid.Bool().Draw(t, "from the far end") {
		return limit - 1 - n
	}
	return n
}

// drawLandmark draws a square where the construction has a seam, or else any square.
func drawLandmark(t *rapid.T, tiling *Tiling) Square {
	along := func(side, defect int64) int64 {
		return rapid.SampledFrom([]int64{defect, side / 2, drawBelow(t, side)}).Draw(t, "landmark")
	}
	board := tiling.board
	return Square{along(board.width, board.defect.X), along(board.height, board.defect.Y)}
}

// drawWindowOver draws a window that holds s, and may hang over the edge of the board.
func drawWindowOver(t *rapid.T, s Square) Window {
	left, top, right, bottom := drawBelow(t, 20), drawBelow(t, 20), drawBelow(t, 20), drawBelow(t, 20)
	return Window{s.X - left, s.Y - top, left + 1 + right, top + 1 + bottom}
}

// seenThrough returns, in order, those tiles of one window that cover a square of another.
func seenThrough(tiling *Tiling, from, through Window) []Tile {
	return slices.DeleteFunc(slices.Collect(tiling.Tiles(from)), func(tile Tile) bool {
		squares := tile.Squares()
		return !slices.ContainsFunc(squares[:], through.Contains)
	})
}

func TestAWindowIsTheWholeFiltered(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tiling := drawTiling(t, 6)
		w := drawWindowOver(t, drawLandmark(t, tiling))
		got, want := slices.Collect(tiling.Tiles(w)), seenThrough(tiling, tiling.Whole(), w)
		if !slices.Equal(got, want) {
			t.Fatalf("%+v, window %v:\n got %v\nwant %v", tiling.board, w, got, want)
		}
	})
}

func TestOverlappingWindowsAgreeOnVastBoards(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tiling := drawTiling(t, 52)
		shared := drawLandmark(t, tiling)
		a, b := drawWindowOver(t, shared), drawWindowOver(t, shared)
		fromA, fromB := seenThrough(tiling, a, b), seenThrough(tiling, b, a)
		if !slices.Equal(fromA, fromB) {
			t.Fatalf("%+v:\n%v has %v\n%v has %v", tiling.board, a, fromA, b, fromB)
		}
	})
}

func TestAWindowOfAVastBoardIsCoveredExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tiling := drawTiling(t, 52)
		w := tiling.Clip(drawWindowOver(t, drawLandmark(t, tiling)))
		if err := checkCover(tiling, w); err != nil {
			t.Fatalf("%+v, window %v: %v", tiling.board, w, err)
		}
	})
}

// If the work grew with the square of a window's longer side, these would take hours.
func TestThinWindowsAreCoveredExactly(t *testing.T) {
	const length, middle = 1 << 20, MaxSide / 2
	for _, side := range []int64{MaxSide, MaxSide - 3} {
		tiling := mustNew(t, side, side, &Square{middle, middle})
		for _, w := range []Window{{middle, middle - 99, 1, length}, {middle - 99, middle, length, 1}} {
			if err := checkCover(tiling, w); err != nil {
				t.Errorf("side %d, window %v: %v", side, w, err)
			}
		}
	}
}
