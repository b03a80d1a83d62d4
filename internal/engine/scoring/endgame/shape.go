package endgame

import (
	"slices"

	"gridstake/internal/engine/board"
)

// largestNakade is the most points that an eye space can have and still be killed by one move inside it.
const largestNakade = 6

// sensible reports whether a move is legal, spares c's eyes, and gives up no chain except to kill an eye.
// That is what keeps a seki standing. A single stone may always be thrown in.
func (pos *playBoard) sensible(p point, c board.Color) bool {
	if pos.isEnclosed(p, c) && (pos.holdsCorners(p, c) || pos.isNeedlessConnection(p)) {
		return false
	}
	if !pos.legal(p, c) {
		return false
	}
	last := pos.selfAtari(p, c)
	if last == pass {
		return true
	}
	stones, small := pos.smallChain(p, c, make([]point, 0, largestNakade))
	if len(stones) == 1 {
		return true
	}
	return small && pos.smothers(stones, last, c) && (pos.isNakade(stones) || pos.isBentFourInCorner(stones))
}

// isEye reports whether the empty point p is surrounded by c, who holds enough of its corners to keep it.
func (pos *playBoard) isEye(p point, c board.Color) bool {
	return pos.isEnclosed(p, c) && pos.holdsCorners(p, c)
}

func (pos *playBoard) holdsCorners(p point, c board.Color) bool {
	flaws, edge := 0, 0
	for _, step := range &pos.corners {
		switch pos.at(p + step) {
		case c.Opponent():
			flaws++
		case frame:
			edge = 1
		default:
		}
	}
	return flaws+edge < 2
}

// isNeedlessConnection reports whether the chains around the false eye on p have just one other liberty each, and
// would have only two together. Filling it gains nothing, and in a seki it turns the group's space into a single eye.
// A few stones may connect all the same, as they may be building a nakade.
func (pos *playBoard) isNeedlessConnection(p point) bool {
	var first, second point
	var stones int16
	var buffer [4]point
	for _, head := range pos.chainsBeside(p, &buffer) {
		beside := pos.chainAt(head)
		if beside.liberties != 2 {
			return false
		}
		stones += beside.stones
		switch other := beside.libertyXor ^ p; {
		case first == pass || first == other:
			first = other
		case second == pass || second == other:
			second = other
		default:
			return false
		}
	}
	return stones >= largestNakade-1
}

// isEnclosed reports whether c or the edge is on all four sides of p.
func (pos *playBoard) isEnclosed(p point, c board.Color) bool {
	return pos.at(p-1)&pos.at(p+1)&pos.at(p-pos.down)&pos.at(p+pos.down)&c != 0
}

// selfAtari returns the only liberty that c would have after a legal move on p.
// It returns pass if there would be more, or if the move captures.
func (pos *playBoard) selfAtari(p point, c board.Color) point {
	last := pass
	for _, step := range &pos.sides {
		liberty := p + step
		switch color := pos.at(liberty); color {
		case board.Empty:
		case frame:
			continue
		default:
			beside := pos.chainAt(liberty)
			if color == c && beside.liberties > 2 || color != c && beside.liberties == 1 {
				return pass
			}
			if color != c || beside.liberties == 1 {
				continue
			}
			liberty = beside.libertyXor ^ p
		}
		if last != pass && last != liberty {
			return pass
		}
		last = liberty
	}
	return last
}

// smallChain appends the chain that c would make on p, p first, unless it is too large for a nakade.
func (pos *playBoard) smallChain(p point, c board.Color, stones []point) (_ []point, small bool) {
	stones = append(stones, p)
	var buffer [4]point
	for _, head := range pos.chainsBeside(p, &buffer) {
		if pos.at(head) != c {
			continue
		}
		if len(stones)+int(pos.chainAt(head).stones) > largestNakade {
			return nil, false
		}
		for s := range pos.stones(head) {
			stones = append(stones, s)
		}
	}
	return stones, true
}

// smothers reports whether, once c has played the first of the stones, the chains around them have no liberty but
// last. Until then a sacrifice is early at best, and if it stays so the opponent has an eye or a way out elsewhere.
func (pos *playBoard) smothers(stones []point, last point, c board.Color) bool {
	p := stones[0]
	for _, s := range stones {
		for _, step := range &pos.sides {
			if pos.at(s+step) != c.Opponent() {
				continue
			}
			around := pos.chainAt(s + step)
			onlyLast := around.liberties == 1 && around.libertyXor == last
			justBoth := around.liberties == 2 && around.libertyXor == p^last && pos.touches(p, pos.cells[s+step].head)
			if !onlyLast && !justBoth {
				return false
			}
		}
	}
	return true
}

// isNakade reports whether the joined points would be only one eye, with the opponent to move. Every such shape has
// a middle that is beside all of its other points, but for one that may complete a square.
func (pos *playBoard) isNakade(shape []point) bool {
	return slices.ContainsFunc(shape, func(middle point) bool {
		has := func(step point) bool { return slices.Contains(shape, middle+step) }
		beside, squares := 0, 0
		for i, step := range &pos.sides {
			if has(step) {
				beside++
				if has(pos.corners[i]) && has(pos.sides[(i+1)%4]) {
					squares++
				}
			}
		}
		return squares <= 1 && 1+beside+squares == len(shape)
	})
}

// isBentFourInCorner reports whether four joined points bend round a corner of the board. There, unlike elsewhere,
// the shape is killed by a ko that the attacker can postpone until no threat is left.
func (pos *playBoard) isBentFourInCorner(shape []point) bool {
	return len(shape) == 4 && slices.ContainsFunc(shape, func(p point) bool {
		return pos.isCorner(p) && !slices.ContainsFunc(pos.sides[:], func(step point) bool {
			return pos.at(p+step) != frame && !slices.Contains(shape, p+step)
		})
	})
}

func (pos *playBoard) isCorner(p point) bool {
	return (pos.at(p-1) == frame || pos.at(p+1) == frame) && (pos.at(p-pos.down) == frame || pos.at(p+pos.down) == frame)
}

// mayConnectOutOfAtari reports whether the chain on p is in atari, with a stronger chain of its own beside its liberty.
func (pos *playBoard) mayConnectOutOfAtari(p point) bool {
	c := pos.chainAt(p)
	return c.liberties == 1 && slices.ContainsFunc(pos.sides[:], func(step point) bool {
		q := c.libertyXor + step
		return pos.at(q) == pos.at(p) && pos.chainAt(q).liberties > 1
	})
}

// isKo reports whether the stone on p can be taken in a ko.
func (pos *playBoard) isKo(p point) bool {
	c := pos.chainAt(p)
	return c.stones == 1 && c.liberties == 1 && pos.isEnclosed(c.libertyXor, pos.at(p))
}
