package scoring

import (
	"iter"
	"math/bits"

	"gridstake/internal/engine/board"
)

// A pointSet has a word for each row, and in it a bit for each column. It is a plain value.
type pointSet [MaxSide]uint64

func setOf(points ...board.Point) (s pointSet) {
	for _, p := range points {
		s.add(p)
	}
	return s
}

func (s *pointSet) add(p board.Point) { s[p.Y] |= 1 << p.X }

// has is false for any point off the board.
func (s *pointSet) has(p board.Point) bool {
	return uint(p.Y) < MaxSide && s[p.Y]>>uint(p.X)&1 != 0
}

func (s pointSet) size() (n int) {
	for _, row := range &s {
		n += bits.OnesCount64(row)
	}
	return n
}

func (s pointSet) empty() bool { return s == pointSet{} }

func (s pointSet) or(t pointSet) pointSet {
	for y := range s {
		s[y] |= t[y]
	}
	return s
}

func (s pointSet) and(t pointSet) pointSet {
	for y := range s {
		s[y] &= t[y]
	}
	return s
}

func (s pointSet) without(t pointSet) pointSet {
	for y := range s {
		s[y] &^= t[y]
	}
	return s
}

func (s pointSet) meets(t pointSet) bool { return !s.and(t).empty() }

// grown adds the neighbours of every point. Some may be off the board, so intersect the result.
func (s pointSet) grown() (wider pointSet) {
	for y, row := range &s {
		wider[y] |= row<<1 | row | row>>1
		if y > 0 {
			wider[y] |= s[y-1]
			wider[y-1] |= row
		}
	}
	return wider
}

// spread adds all that can be reached from s, side by side, through the points of paths.
func (s pointSet) spread(paths pointSet) pointSet {
	var changed uint64 // the rows that have yet to pass on what they gained
	for y, row := range &s {
		if row != 0 {
			changed |= 1 << y
		}
	}
	for changed != 0 {
		y := bits.TrailingZeros64(changed)
		changed &^= 1 << y
		for before := uint64(0); s[y] != before; {
			before = s[y]
			s[y] |= (before<<1 | before>>1) & paths[y]
		}
		for _, next := range [...]int{y - 1, y + 1} {
			if uint(next) < MaxSide && s[y]&paths[next]&^s[next] != 0 {
				s[next] |= s[y] & paths[next]
				changed |= 1 << next
			}
		}
	}
	return s
}

// pieces yields the connected parts of s.
func (s pointSet) pieces() iter.Seq[pointSet] {
	return func(yield func(pointSet) bool) {
		for y := range s {
			for s[y] != 0 {
				piece := setOf(board.Point{X: bits.TrailingZeros64(s[y]), Y: y}).spread(s)
				s = s.without(piece)
				if !yield(piece) {
					return
				}
			}
		}
	}
}

func (s pointSet) points() iter.Seq[board.Point] {
	return func(yield func(board.Point) bool) {
		for y, row := range &s {
			for ; row != 0; row &= row - 1 {
				if !yield(board.Point{X: bits.TrailingZeros64(row), Y: y}) {
					return
				}
			}
		}
	}
}

// sidesIn counts the neighbours of p that are in s.
func (s *pointSet) sidesIn(p board.Point) (n int) {
	for _, step := range steps {
		if s.has(plus(p, step)) {
			n++
		}
	}
	return n
}

var steps = [...]board.Point{{X: 1}, {Y: 1}, {X: -1}, {Y: -1}}

func plus(p, step board.Point) board.Point  { return board.Point{X: p.X + step.X, Y: p.Y + step.Y} }
func minus(p, step board.Point) board.Point { return board.Point{X: p.X - step.X, Y: p.Y - step.Y} }
