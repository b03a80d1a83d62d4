package territory

import (
	"iter"
	"math/bits"

	"gridstake/internal/engine/board"
)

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
