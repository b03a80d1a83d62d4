// Package tiling covers a rectangle, less at most one square, with L-trominoes.
//
// A tiling is a rule, not a list: any window of it takes time in proportion to the window, however
// vast the board. Clients store windows, so the tiling of a board must never change.
package tiling

import (
	"iter"
	"math/bits"
)

// MaxSide is the longest side of a board. Up to it, every coordinate is exact as a JSON number.
const MaxSide = 1 << 52

// MaxColors bounds what Color returns.
const MaxColors = 8

// A Tiling is the one tiling of a board. It is safe for concurrent use.
type Tiling struct {
	board  rectangle
	layout layout
}

// A rectangle is a board that may or may not have a tiling.
type rectangle struct {
	width, height int64
	defect        Square
	hasDefect     bool
}

// A layout is one way to construct a tiling.
type layout interface {
	// tiles takes a window that is on the board and not empty.
	tiles(window Window, yield func(Tile) bool)
	color(Tile) int
}

// New tiles a board of width x height squares, all but the defect, which may be nil.
// An error wraps ErrOffBoard or ErrUntileable, and its text is the reason, fit to show to a user.
func New(width, height int64, defect *Square) (*Tiling, error) {
	board := rectangle{width: width, height: height}
	if defect != nil {
		board.defect, board.hasDefect = *defect, true
	}
	if err := board.check(); err != nil {
		return nil, err
	}
	if width == height && bits.OnesCount64(uint64(width)) == 1 {
		return &Tiling{board, quadrants{width, board.defect}}, nil
	}
	return &Tiling{board, newBands(board)}, nil
}

// Whole returns the window that is the whole board.
func (t *Tiling) Whole() Window { return t.board.whole() }

func (r rectangle) whole() Window { return Window{0, 0, r.width, r.height} }

// Defect returns the square that no tile covers, if there is one.
func (t *Tiling) Defect() (Square, bool) { return t.board.defect, t.board.hasDefect }

// Clip returns the part of w that is on the board. If there is none, Width and Height are both 0.
func (t *Tiling) Clip(w Window) Window { return t.board.clip(w) }

func (r rectangle) clip(w Window) Window {
	w.X, w.Width = clip(w.X, w.Width, r.width)
	w.Y, w.Height = clip(w.Y, w.Height, r.height)
	if w.Width == 0 || w.Height == 0 {
		w.Width, w.Height = 0, 0
	}
	return w
}

// Tiles yields each tile that covers a square of w, once. Tiles come in the same order in every
// window. On a square of side 2^k that is the centre tile and then each quadrant, in reading order
// and in the same way. On any other board it is the reading order of the tiles' first squares.
func (t *Tiling) Tiles(w Window) iter.Seq[Tile] {
	w = t.Clip(w)
	return func(yield func(Tile) bool) {
		if w.Width > 0 {
			t.layout.tiles(w, yield)
		}
	}
}

// Color returns a number below MaxColors that differs for any two of t's tiles that share an edge.
// It depends only on the tile, so all windows agree on it. A square of side 2^k uses just 0, 1 and 2.
func (t *Tiling) Color(tile Tile) int { return t.layout.color(tile) }
