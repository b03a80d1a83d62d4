package deadstones

import (
	"slices"

	"gridstake/internal/engine/board"
)

// largestNakade is the most points that an eye space can have and still be killed by one move inside it.
const largestNakade = 6

// isEye reports whether the empty point p is surrounded by c, who holds enough of its corners to keep it.
func (pos *position) isEye(p point, c board.Color) bool {
	for _, q := range pos.sides(p) {
		if pos.at(q)&c == 0 {
			return false
		}
	}
	flaws, edge := 0, 0
	for _, q := range pos.corners(p) {
		switch pos.at(q) {
		case c.Opponent():
			flaws++
		case frame:
			edge = 1
		default:
		}
	}
	return flaws+edge < 2
}

// selfAtari returns the size of the chain that c would leave in atari by playing on p, or 0 if it would
// have two liberties or capture something.
func (pos *position) selfAtari(p point, c board.Color) int32 {
	liberty := pass
	for _, q := range pos.sides(p) {
		found := q
		switch pos.at(q) {
		case frame:
			continue
		case c.Opponent():
			if pos.chainAt(q).liberties == 1 {
				return 0
			}
			continue
		case c:
			friend := pos.chainAt(q)
			if friend.liberties > 2 {
				return 0
			}
			if friend.liberties == 1 {
				continue
			}
			found = friend.libertyXor ^ p
		default:
		}
		if liberty != pass && liberty != found {
			return 0
		}
		liberty = found
	}
	size := int32(1)
	var buffer [4]point
	for _, head := range pos.chainsBeside(p, &buffer) {
		if pos.at(head) == c {
			size += pos.cells[head].chain.stones
		}
	}
	return size
}

// makesNakade reports whether the small chain that c would make on p leaves only one eye when it is captured.
func (pos *position) makesNakade(p point, c board.Color) bool {
	shape := append(make([]point, 0, largestNakade), p)
	var buffer [4]point
	for _, head := range pos.chainsBeside(p, &buffer) {
		if pos.at(head) == c {
			for s := range pos.stones(head) {
				shape = append(shape, s)
			}
		}
	}
	return pos.centre(shape) != pass
}

// vitalPoint returns the point that decides whether the empty space around p is one eye or two, or else pass.
func (pos *position) vitalPoint(p point, owner board.Color) point {
	space := append(make([]point, 0, largestNakade), p)
	for i := 0; i < len(space); i++ {
		for _, q := range pos.sides(space[i]) {
			switch c := pos.at(q); {
			case c == owner.Opponent():
				return pass
			case c != board.Empty || slices.Contains(space, q):
			case len(space) == largestNakade:
				return pass
			default:
				space = append(space, q)
			}
		}
	}
	if len(space) < 3 {
		return pass
	}
	return pos.centre(space)
}

// centre returns the middle of a killing shape, or pass if the joined points are not one. In each killing shape
// the middle is beside every other point, but for one that completes a square.
func (pos *position) centre(shape []point) point {
	for _, p := range shape {
		beside, squares := 0, 0
		for _, q := range pos.sides(p) {
			if slices.Contains(shape, q) {
				beside++
			}
		}
		for i, q := range pos.corners(p) {
			across := p + point(i%2*2-1)
			if slices.Contains(shape, q) && slices.Contains(shape, across) && slices.Contains(shape, q-across+p) {
				squares++
			}
		}
		if squares <= 1 && 1+beside+squares == len(shape) {
			return p
		}
	}
	return pass
}
