package geometry

import (
	"slices"

	"gridstake/internal/land"
)

// A bounding box says nothing of a road that runs through it. With lots on both sides, every box along the road
// spans it, and a search for the road's land would visit them all. So a large fork also keeps the projections of
// its plots on the two axes. A free road is a gap in one of them, and the search skips the whole fork.

const (
	// largeFork is the number of plots from which a fork has projections.
	largeFork = 512
	// maxSpans bounds a projection. Scattered plots need more, so they have none and pay nothing for it.
	// A fork with more streets than this has none either, but the forks below it cross fewer streets.
	maxSpans = 64
	// retryProjection is the number of changes after which a fork that lacks a projection tries again.
	retryProjection = 255
)

type axis int

const xAxis, yAxis axis = 0, 1

var axes = [...]axis{xAxis, yAxis}

// A span is the coordinates from lo up to hi, without hi.
type span struct{ lo, hi int32 }

func (a axis) of(p land.Plot) span {
	if a == xAxis {
		return span{p.Min.X, p.Max.X}
	}
	return span{p.Min.Y, p.Max.Y}
}

func (s span) overlaps(t span) bool { return s.lo < t.hi && t.lo < s.hi }

// A projection is the coordinates on one axis that some plots cover, as spans in order with gaps between them.
// The nil projection is unknown, and stays unknown whatever is added to it.
type projection []span

// touching returns the range of the spans that overlap s or abut it.
func (p projection) touching(s span) (from, to int) {
	for from < len(p) && p[from].hi < s.lo {
		from++
	}
	to = from
	for to < len(p) && p[to].lo <= s.hi {
		to++
	}
	return from, to
}

// excludes reports whether s is known to lie in a gap.
func (p projection) excludes(s span) bool {
	return p != nil && !slices.ContainsFunc(p, s.overlaps)
}

// with adds a span to the projection, in place.
func (p projection) with(s span) projection {
	if p == nil {
		return nil
	}
	from, to := p.touching(s)
	if from < to {
		s = span{min(s.lo, p[from].lo), max(s.hi, p[to-1].hi)}
	}
	switch {
	case to == from+1:
		p[from] = s
		return p
	case to == from && len(p) >= maxSpans:
		return nil
	}
	return slices.Replace(p, from, to, s)
}

// without removes a span from the projection, in place.
func (p projection) without(s span) projection {
	from, to := p.touching(s)
	if from == to {
		return p
	}
	rest := make([]span, 0, 2)
	if p[from].lo < s.lo {
		rest = append(rest, span{p[from].lo, s.lo})
	}
	if p[to-1].hi > s.hi {
		rest = append(rest, span{s.hi, p[to-1].hi})
	}
	return slices.Replace(p, from, to, rest...)
}

// mayOverlap reports false if no plot below n overlaps p.
func (n *Node) mayOverlap(p land.Plot) bool {
	return n.count > 0 && n.box.Overlaps(p) && (!n.mayBeCrossedBy(p) || !n.hasGapFor(p))
}

// mayBeCrossedBy reports whether p is long enough to run right through n.
// Only then are the projections worth a look, which spares ordinary plots a cache miss at each fork.
func (n *Node) mayBeCrossedBy(p land.Plot) bool {
	return p.Width() >= n.box.Width() || p.Height() >= n.box.Height()
}

// hasGapFor reports whether p lies in a gap of one of the projections.
func (n *Node) hasGapFor(p land.Plot) bool {
	return n.projection(xAxis).excludes(xAxis.of(p)) || n.projection(yAxis).excludes(yAxis.of(p))
}

func (n *Node) projection(a axis) projection {
	if n.projections == nil {
		return nil
	}
	return n.projections[a]
}

// projectChildren adds to a projection at least what the plots below a fork cover within a span.
func (n *Node) projectChildren(onto projection, a axis, within span) projection {
	for side := range n.children {
		switch child := &n.children[side]; {
		case onto == nil || !a.of(child.box).overlaps(within):
		case child.isLeaf():
			for i := range child.entries {
				if s := a.of(child.entries[i].Plot); s.overlaps(within) {
					onto = onto.with(s)
				}
			}
		case child.count < largeFork:
			onto = child.projectChildren(onto, a, within)
		case child.projection(a) == nil:
			return nil
		default:
			p := child.projection(a)
			from, to := p.touching(within)
			for _, s := range p[from:to] {
				onto = onto.with(s)
			}
		}
	}
	return onto
}

// reproject makes the projections that a fork lacks, if it is large and they need at most maxSpans.
func (n *Node) reproject() {
	n.changes = 0
	if n.count < largeFork {
		return
	}
	var both [2]projection
	for _, a := range axes {
		both[a] = n.projection(a)
		if both[a] == nil {
			both[a] = n.projectChildren(projection{}, a, a.of(n.box))
		}
	}
	n.projections = nil
	if both[xAxis] != nil || both[yAxis] != nil {
		n.projections = &[2]projection{both[xAxis], both[yAxis]}
	}
}

// projectAdded updates the projections of a fork below which a plot has been added.
func (n *Node) projectAdded(p land.Plot) {
	if n.projections != nil {
		for _, a := range axes {
			n.projections[a] = n.projections[a].with(a.of(p))
		}
	}
	n.changes++
	if n.count == largeFork || n.changes == retryProjection {
		n.reproject()
	}
}

// projectRemoved updates the projections of a fork from below which a plot has been removed.
func (n *Node) projectRemoved(p land.Plot) {
	if n.count < largeFork {
		n.projections = nil
	}
	if n.projections != nil {
		for _, a := range axes {
			n.projections[a] = n.projectChildren(n.projections[a].without(a.of(p)), a, a.of(p))
		}
	}
	n.changes++
	if n.changes == retryProjection {
		n.reproject()
	}
}
