package scoring

import (
	"iter"

	"gridstake/internal/engine/board"
)

// findFalsePoints finds the tips of eye spaces that are the only link between two parts of the group.
// Looking at connection rather than at diagonals is what lets a ring of "false" eyes live.
func (g *group) findFalsePoints() {
	for p := range g.inside.points() {
		if g.inside.sidesIn(p) > 1 {
			continue
		}
		sides := setOf(p).grown().and(g.stones.or(g.inside)).without(setOf(p))
		for part := range g.partsAround(p) {
			if !sides.without(part).empty() {
				g.falsePoints.add(p)
			}
			break
		}
	}
}

// partsAround yields what the stones beside p would still be joined to if p were lost.
func (g *group) partsAround(p board.Point) iter.Seq[pointSet] {
	return func(yield func(pointSet) bool) {
		rest := g.reach.without(setOf(p))
		for _, step := range steps {
			if q := plus(p, step); g.stones.has(q) && !yield(setOf(q).spread(rest)) {
				return
			}
		}
	}
}

// findEyes keeps the spaces in which the group can make an eye, less their false points.
func (g *group) findEyes() {
	for space := range g.inside.pieces() {
		if g.canMakeEyes(space, 1) {
			g.eyes = g.eyes.or(space.without(g.falsePoints))
		}
	}
}

// livesAlone reports whether the group has two eyes: in two spaces, or by dividing one.
func (g *group) livesAlone() bool {
	var only pointSet
	for space := range g.eyes.spread(g.inside).pieces() {
		if !only.empty() {
			return true
		}
		only = space
	}
	return !only.empty() && g.canMakeEyes(only, 2)
}

// mustFill returns the false points that link a part of the group with no eye of its own. That part ends
// in atari once the dame are filled.
func (g *group) mustFill() pointSet {
	var links pointSet
	for p := range g.falsePoints.points() {
		for part := range g.partsAround(p) {
			if !part.meets(g.eyes) {
				links.add(p)
			}
		}
	}
	return g.withThrowIns(links)
}

// withThrowIns adds to some false points the moves that capture the stones thrown in on them.
func (g *group) withThrowIns(falsePoints pointSet) pointSet {
	return falsePoints.or(falsePoints.and(g.intruders).grown())
}
