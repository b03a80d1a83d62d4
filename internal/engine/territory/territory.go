// Package territory says who owns the empty points of a board, by flood fill:
// an empty region belongs to the one colour that it touches, and otherwise to nobody.
package territory

import (
	"iter"
	"math/bits"

	"gridstake/internal/engine/board"
)

// These mark the empty points that a fill has reached. No stone has their bits.
const (
	filled board.Color = 4 << iota
	refilled
)

// A Region is empty points that are joined side by side, and their owner: board.Empty for nobody.
type Region struct {
	Owner  board.Color
	Points *Set
}

// At returns the region around a point, which must be on the board. A stone has no owner and no points.
func At(b *board.Board, p board.Point) Region {
	region := Region{Points: newSet(b)}
	if b.At(p) == board.Empty {
		region.Owner = ownerOf(b.Clone().Fill(p, filled, region.Points.add))
	}
	return region
}

// A Map holds the empty points of a board by their owner: board.Empty for nobody.
type Map [3]*Set

// MapOf returns the owner of every empty point, in time linear in the size of the board.
func MapOf(b *board.Board) Map {
	owned := Map{newSet(b), newSet(b), newSet(b)}
	b = b.Clone()
	for y := range b.Height() {
		for x, c := range b.Row(y) {
			if c != board.Empty {
				continue
			}
			// A region's owner is known only once it has been filled. So it starts as nobody's, and a second fill moves it.
			p := board.Point{X: x, Y: y}
			if owner := ownerOf(b.Fill(p, filled, owned[board.Empty].add)); owner != board.Empty {
				b.Fill(p, refilled, func(run board.Run) {
					owned[board.Empty].remove(run)
					owned[owner].add(run)
				})
			}
		}
	}
	return owned
}

// Owner returns who owns a point: board.Empty if nobody does, or if it holds a stone.
func (m Map) Owner(p board.Point) board.Color {
	for _, c := range [...]board.Color{board.Black, board.White} {
		if m[c].Contains(p) {
			return c
		}
	}
	return board.Empty
}

func ownerOf(border board.Color) board.Color {
	if border == board.Black|board.White {
		return board.Empty
	}
	return border
}

// A Set is points of one board, a bit each. Its bits lie column after column, so it lists them in order with no sort.
type Set struct {
	words     []uint64
	perColumn int
	len       int
}

func newSet(b *board.Board) *Set {
	perColumn := (b.Height()+63)/64 | 1 // odd, or the columns of a large board would all compete for the same cache lines
	return &Set{words: make([]uint64, perColumn*b.Width()), perColumn: perColumn}
}

// add takes points that are not in the set.
func (s *Set) add(run board.Run) {
	s.flip(run)
	s.len += run.Right - run.Left
}

// remove takes points that are in the set.
func (s *Set) remove(run board.Run) {
	s.flip(run)
	s.len -= run.Right - run.Left
}

func (s *Set) flip(run board.Run) {
	word, bit := run.Y/64, uint64(1)<<(run.Y%64)
	for x := run.Left; x < run.Right; x++ {
		s.words[x*s.perColumn+word] ^= bit
	}
}

// Len is the number of points.
func (s *Set) Len() int { return s.len }

// Contains reports whether a point of the board is in the set.
func (s *Set) Contains(p board.Point) bool {
	return s.words[p.X*s.perColumn+p.Y/64]>>(p.Y%64)&1 != 0
}

// All yields the points, sorted by X and then Y.
func (s *Set) All() iter.Seq[board.Point] {
	return func(yield func(board.Point) bool) {
		for x := range len(s.words) / s.perColumn {
			for i, word := range s.words[x*s.perColumn:][:s.perColumn] {
				for ; word != 0; word &= word - 1 {
					if !yield(board.Point{X: x, Y: i*64 + bits.TrailingZeros64(word)}) {
						return
					}
				}
			}
		}
	}
}
