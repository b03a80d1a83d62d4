package scoring

import "gridstake/internal/engine/board"

// A group is live stones of one colour that the opponent cannot cut apart. Dame count as connections,
// as their owner could have filled them for nothing.
type group struct {
	stones    pointSet
	reach     pointSet // the stones, and the open points that join or surround them
	inside    pointSet // the open points of reach that the opponent cannot get at: the eye spaces
	intruders pointSet // the opponent's dead stones
	outside   pointSet // the open points of the board that are not inside
	budget    *int     // the turns left to read, shared by the player's groups

	falsePoints pointSet // set by findFalsePoints
	eyes        pointSet // set by findEyes
}

func (pos *position) groups(c board.Color) []*group {
	contested := pos.reach(c.Opponent()).grown()
	budget := readingBudget
	var groups []*group
	for reach := range pos.reach(c).pieces() {
		if inside := reach.and(pos.open).without(contested); !inside.empty() {
			groups = append(groups, &group{
				stones:    reach.and(pos.live[c]),
				reach:     reach,
				inside:    inside,
				intruders: pos.dead[c.Opponent()],
				outside:   pos.open.without(inside),
				budget:    &budget,
			})
		}
	}
	return groups
}

// reach is c's live stones and the open points that they lead to, short of the opponent's guards.
func (pos *position) reach(c board.Color) pointSet {
	return pos.live[c].spread(pos.open.without(pos.guards(c.Opponent())))
}

// guards returns the gaps in c's walls that the opponent cannot push through, because c blocks in reply.
func (pos *position) guards(c board.Color) pointSet {
	empty := pos.open.without(pos.dead[board.Black]).without(pos.dead[board.White])
	around := surroundings{board: pos.all, own: pos.live[c], hostile: pos.live[c.Opponent()].or(pos.dead[c])}
	var guards pointSet
	for p := range empty.and(pos.live[c].grown()).points() {
		for _, back := range steps {
			if around.isNarrowGap(p, back) || around.isCoveredGap(p, back) {
				guards.add(p)
				break
			}
		}
	}
	return guards
}

// surroundings is the board as one player sees it when a gap is probed. A dead stone of the player's own
// is hostile, for it lies in the opponent's ground.
type surroundings struct{ board, own, hostile pointSet }

// isNarrowGap matches a gap between two stones, or a stone and the edge, with nothing hostile behind it.
// Against a hostile stone right in front, it takes a third stone on either b to hold.
//
//	b . b
//	X p X
//	  f
func (s *surroundings) isNarrowGap(p, back board.Point) bool {
	side := board.Point{X: back.Y, Y: back.X}
	front, behind := minus(p, back), plus(p, back)
	if !s.isWall(plus(p, side)) || !s.isWall(minus(p, side)) || !s.isClearAcross(behind, side) {
		return false
	}
	return !s.hostile.has(front) || s.own.has(plus(behind, side)) || s.own.has(minus(behind, side))
}

// isCoveredGap matches a gap in a one-point jump that a stone covers from a knight's move behind.
//
//	. X .
//	. p .
//	X . X
func (s *surroundings) isCoveredGap(p, back board.Point) bool {
	side := board.Point{X: back.Y, Y: back.X}
	front, behind := minus(p, back), plus(p, back)
	return s.own.has(behind) && s.own.has(plus(front, side)) && s.own.has(minus(front, side)) &&
		s.isClearAcross(behind, side) && s.isClearAcross(p, side) && s.isClearAcross(front, side)
}

func (s *surroundings) isWall(p board.Point) bool { return s.own.has(p) || !s.board.has(p) }

func (s *surroundings) isClearAcross(p, side board.Point) bool {
	return !s.hostile.has(minus(p, side)) && !s.hostile.has(p) && !s.hostile.has(plus(p, side))
}
