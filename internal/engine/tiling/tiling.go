// Package tiling covers a rectangle, less at most one square, with L-trominoes.
//
// A tiling is a rule, not a list: any window of it takes time in proportion to the window, however
// vast the board. Clients store windows, so the tiling of a board must never change.
package tiling

import (
	"fmt"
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

// Defect returns the square that no tile covers, if there is one.
func (t *Tiling) Defect() (Square, bool) { return t.board.defect, t.board.hasDefect }

// Clip returns the part of w that is on the board. If there is none, Width and Height are both 0.
func (t *Tiling) Clip(w Window) Window { return t.board.clip(w) }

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

// A Square counts columns from the left and rows from the top, both from 0.
type Square struct{ X, Y int64 }

func (s Square) String() string { return fmt.Sprintf("(%d, %d)", s.X, s.Y) }

func (s Square) transposed() Square { return Square{s.Y, s.X} }

// A Gap is the corner of its 2 x 2 box that a tile leaves out.
type Gap uint8

// The low bit of a Gap is its column in the box, and the high bit its row.
const (
	TopLeft Gap = iota
	TopRight
	BottomLeft
	BottomRight
)

var gapNames = [...]string{"top-left", "top-right", "bottom-left", "bottom-right"}

func (g Gap) String() string { return gapNames[g] }

// transposed swaps the column and the row.
func (g Gap) transposed() Gap {
	column, row := g&1, g>>1
	return column<<1 | row
}

// A Tile is the 2 x 2 box whose top-left square is X, Y, less the corner Gap.
type Tile struct {
	X, Y int64
	Gap  Gap
}

// Squares returns the squares that t covers, in reading order.
func (t Tile) Squares() [3]Square {
	c := &coveredCorners[t.Gap]
	return [3]Square{t.corner(c[0]), t.corner(c[1]), t.corner(c[2])}
}

var coveredCorners = [4][3]Gap{
	TopLeft:     {TopRight, BottomLeft, BottomRight},
	TopRight:    {TopLeft, BottomLeft, BottomRight},
	BottomLeft:  {TopLeft, TopRight, BottomRight},
	BottomRight: {TopLeft, TopRight, BottomLeft},
}

func (t Tile) corner(g Gap) Square { return Square{t.X + int64(g&1), t.Y + int64(g>>1)} }

// first is the first of t's squares in reading order.
func (t Tile) first() Square { return t.corner(coveredCorners[t.Gap][0]) }

func (t Tile) moved(x, y int64) Tile { return Tile{t.X + x, t.Y + y, t.Gap} }

func (t Tile) transposed() Tile { return Tile{t.Y, t.X, t.Gap.transposed()} }

// A Window is Width x Height squares, of which X, Y is the top-left one.
type Window struct{ X, Y, Width, Height int64 }

// Contains reports whether s is one of w's squares.
func (w Window) Contains(s Square) bool {
	return within(s.X, w.X, w.Width) && within(s.Y, w.Y, w.Height)
}

// within compares a distance, which always fits a uint64, where start+length could overflow.
func within(at, start, length int64) bool {
	return at >= start && length > 0 && uint64(at-start) < uint64(length)
}

// The methods below are for windows on a board, whose sums cannot overflow.

func (w Window) right() int64  { return w.X + w.Width }
func (w Window) bottom() int64 { return w.Y + w.Height }

func (w Window) overlaps(v Window) bool {
	return v.X < w.right() && w.X < v.right() && v.Y < w.bottom() && w.Y < v.bottom()
}

func (w Window) encloses(v Window) bool {
	return w.X <= v.X && v.right() <= w.right() && w.Y <= v.Y && v.bottom() <= w.bottom()
}

// shows reports whether t covers a square of w.
func (w Window) shows(t Tile) bool {
	if w.encloses(Window{t.X, t.Y, 2, 2}) {
		return true
	}
	s := t.Squares()
	return w.Contains(s[0]) || w.Contains(s[1]) || w.Contains(s[2])
}
