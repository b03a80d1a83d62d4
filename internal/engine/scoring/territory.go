package scoring

import (
	"iter"

	"gridstake/internal/engine/board"
)

// A finalBoard is a final position in which the dead stones are known. Its arrays are indexed by colour.
type finalBoard struct {
	width, height int
	all           board.PointSet
	live, dead    [board.White + 1]board.PointSet
	open          board.PointSet // empty, or under a dead stone
}

func newFinalBoard(final *board.Board, dead board.PointSet) *finalBoard {
	pos := &finalBoard{width: final.Width(), height: final.Height()}
	for p := range final.Points() {
		pos.all.Add(p)
		switch c := final.At(p); {
		case c == board.Empty:
			pos.open.Add(p)
		case dead.Has(p):
			pos.open.Add(p)
			pos.dead[c].Add(p)
		default:
			pos.live[c].Add(p)
		}
	}
	return pos
}

// allDead is the dead stones of both colours.
func (pos *finalBoard) allDead() board.PointSet {
	return pos.dead[board.Black].Or(pos.dead[board.White])
}

// surrounded is the plain flood fill: the open points that lead to live stones of c and of no other colour.
func (pos *finalBoard) surrounded(c board.Color) board.PointSet {
	return pos.live[c].Spread(pos.open).And(pos.open).Without(pos.live[c.Opponent()].Spread(pos.open))
}

var players = [...]board.Color{board.Black, board.White}

// exclusions are the surrounded points that are not territory.
type exclusions struct{ seki, falseEyes board.PointSet }

// exclusions finds the eyes of groups in seki, and the false eyes that their owner must fill.
//
// Online players leave dame unfilled, so touching dame is no sign of seki. The sign is a group that the
// players left alive although it has no two eyes. The passes:
//
//  1. groups: the stones that cannot be cut apart, and the eye spaces that they share
//  2. findFalsePoints: the points of those spaces on which the group's connection hangs
//  3. findEyes: the spaces that still hold an eye
//  4. livesAlone: whether that comes to two eyes, or the group is in seki
//  5. mustFill: the false points that the group will have to play on
func (pos *finalBoard) exclusions() (e exclusions) {
	for _, c := range players {
		surrounded := pos.surrounded(c)
		for _, g := range pos.groups(c) {
			g.findFalsePoints()
			g.findEyes()
			if spaces := g.inside.And(surrounded); g.livesAlone() {
				e.falseEyes = e.falseEyes.Or(spaces.And(g.mustFill()))
			} else {
				e.seki = e.seki.Or(spaces)
			}
		}
	}
	return e
}

// A group is live stones of one colour that the opponent cannot cut apart. Dame count as connections,
// as their owner could have filled them for nothing.
type group struct {
	stones    board.PointSet
	reach     board.PointSet // the stones, and the open points that join or surround them
	inside    board.PointSet // the open points of reach that the opponent cannot get at: the eye spaces
	intruders board.PointSet // the opponent's dead stones
	outside   board.PointSet // the open points of the board that are not inside
	budget    *int           // the turns left to read, shared by the player's groups

	falsePoints board.PointSet // set by findFalsePoints
	eyes        board.PointSet // set by findEyes
}

func (pos *finalBoard) groups(c board.Color) []*group {
	contested := pos.reach(c.Opponent()).Grown()
	budget := readingBudget
	var groups []*group
	for reach := range pos.reach(c).Pieces() {
		if inside := reach.And(pos.open).Without(contested); !inside.Empty() {
			groups = append(groups, &group{
				stones:    reach.And(pos.live[c]),
				reach:     reach,
				inside:    inside,
				intruders: pos.dead[c.Opponent()],
				outside:   pos.open.Without(inside),
				budget:    &budget,
			})
		}
	}
	return groups
}

// reach is c's live stones and the open points that they lead to, short of the opponent's guards.
func (pos *finalBoard) reach(c board.Color) board.PointSet {
	return pos.live[c].Spread(pos.open.Without(pos.guards(c.Opponent())))
}

// guards returns the gaps in c's walls that the opponent cannot push through, because c blocks in reply.
func (pos *finalBoard) guards(c board.Color) board.PointSet {
	empty := pos.open.Without(pos.allDead())
	around := surroundings{all: pos.all, own: pos.live[c], hostile: pos.live[c.Opponent()].Or(pos.dead[c])}
	// The opponent cannot play where that would join live stones to dead ones, or those would not be dead.
	guards := empty.And(pos.dead[c.Opponent()].Grown()).And(pos.live[c.Opponent()].Grown())
	for p := range empty.And(pos.live[c].Grown()).Points() {
		for _, back := range board.Steps {
			if around.isNarrowGap(p, back) || around.isCoveredGap(p, back) {
				guards.Add(p)
				break
			}
		}
	}
	return guards
}

// surroundings is the board as one player sees it when a gap is probed. A dead stone of the player's own
// is hostile, for it lies in the opponent's ground.
type surroundings struct{ all, own, hostile board.PointSet }

// isNarrowGap matches a gap between two stones, or a stone and the edge, with nothing hostile behind it.
// Against a hostile stone right in front, it takes a third stone on either b to hold.
//
//	b . b
//	X p X
//	  f
func (s *surroundings) isNarrowGap(p, back board.Point) bool {
	side := board.Point{X: back.Y, Y: back.X}
	front, behind := p.Minus(back), p.Plus(back)
	if !s.isWall(p.Plus(side)) || !s.isWall(p.Minus(side)) || !s.isClearAcross(behind, side) {
		return false
	}
	return !s.hostile.Has(front) || s.own.Has(behind.Plus(side)) || s.own.Has(behind.Minus(side))
}

// isCoveredGap matches a gap in a one-point jump that a stone covers from a knight's move behind.
//
//	. X .
//	. p .
//	X . X
func (s *surroundings) isCoveredGap(p, back board.Point) bool {
	side := board.Point{X: back.Y, Y: back.X}
	front, behind := p.Minus(back), p.Plus(back)
	return s.own.Has(behind) && s.own.Has(front.Plus(side)) && s.own.Has(front.Minus(side)) &&
		s.isClearAcross(behind, side) && s.isClearAcross(p, side) && s.isClearAcross(front, side)
}

func (s *surroundings) isWall(p board.Point) bool { return s.own.Has(p) || !s.all.Has(p) }

func (s *surroundings) isClearAcross(p, side board.Point) bool {
	return !s.hostile.Has(p.Minus(side)) && !s.hostile.Has(p) && !s.hostile.Has(p.Plus(side))
}

// findFalsePoints finds the tips of eye spaces that are the only link between two parts of the group.
// Looking at connection rather than at diagonals is what lets a ring of "false" eyes live.
func (g *group) findFalsePoints() {
	for p := range g.inside.Points() {
		if g.inside.SidesIn(p) > 1 {
			continue
		}
		sides := board.SetOf(p).Grown().And(g.stones.Or(g.inside)).Without(board.SetOf(p))
		for part := range g.partsAround(p) {
			if !sides.Without(part).Empty() {
				g.falsePoints.Add(p)
			}
			break
		}
	}
}

// partsAround yields what the stones beside p would still be joined to if p were lost.
func (g *group) partsAround(p board.Point) iter.Seq[board.PointSet] {
	return func(yield func(board.PointSet) bool) {
		rest := g.reach.Without(board.SetOf(p))
		for _, step := range board.Steps {
			if q := p.Plus(step); g.stones.Has(q) && !yield(board.SetOf(q).Spread(rest)) {
				return
			}
		}
	}
}

// findEyes keeps the spaces in which the group can make an eye, less their false points.
func (g *group) findEyes() {
	for space := range g.inside.Pieces() {
		if g.canMakeEyes(space, 1) {
			g.eyes = g.eyes.Or(space.Without(g.falsePoints))
		}
	}
}

// livesAlone reports whether the group has two eyes: in two spaces, or by dividing one.
func (g *group) livesAlone() bool {
	var only board.PointSet
	for space := range g.eyes.Spread(g.inside).Pieces() {
		if !only.Empty() {
			return true
		}
		only = space
	}
	return !only.Empty() && g.canMakeEyes(only, 2)
}

// mustFill returns the false points that link a part of the group with no eye of its own. That part ends
// in atari once the dame are filled.
func (g *group) mustFill() board.PointSet {
	var links board.PointSet
	for p := range g.falsePoints.Points() {
		for part := range g.partsAround(p) {
			if !part.Meets(g.eyes) {
				links.Add(p)
			}
		}
	}
	return g.withThrowIns(links)
}

// withThrowIns adds to some false points the moves that capture the stones thrown in on them.
func (g *group) withThrowIns(falsePoints board.PointSet) board.PointSet {
	return falsePoints.Or(falsePoints.And(g.intruders).Grown())
}
