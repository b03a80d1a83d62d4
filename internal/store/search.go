package store

import (
	"slices"

	"gridstake/internal/land"
)

// The steps that a search may take at its first try, and at its last. The last holds the lock for a few milliseconds.
const firstBudget, maxBudget = 1 << 10, 1 << 18

// A query asks for the first matches with after < id <= through.
type query struct {
	filter         land.Filter
	spared         asteroidSet
	after, through land.Position
	want           int
	budget         int             // of steps, at the last try
	buffer         []land.Position // for the result; may be nil
}

// find returns, in order, all the matches up to the id end. That is q.through, unless find has as many
// as it wants, or has used up its budget, before then.
//
// There are two ways to find them. Walking the claims in order of id is quick where many match, and searching
// the plot trees is quick where the box is small. find tries each in turn on a growing budget, and so
// costs little more than the better one.
func (l *ledger) find(q query) (ids []land.Position, end land.Position) {
	sel, possible := l.selectorOf(q.filter)
	if !possible || q.after >= q.through {
		return q.buffer[:0], q.through
	}
	sel.spared = q.spared
	s := search{selector: sel, want: q.want, through: q.through, found: q.buffer[:0], end: q.after}
	for steps := firstBudget; steps <= q.budget && !s.done(); steps *= 4 {
		if !q.filter.Box.Empty() {
			s.searchTrees(steps)
		}
		if !s.done() {
			s.walk(steps)
		}
	}
	return s.found, s.end
}

// A search collects the least ids that match a filter.
type search struct {
	selector
	want    int
	through land.Position

	found []land.Position // in order
	end   land.Position   // every match up to here is in found
}

func (s *search) done() bool { return len(s.found) == s.want || s.end == s.through }

// walk goes on through the candidates.
func (s *search) walk(budget int) {
	for id, r := range s.candidates(s.end) {
		if id > s.through {
			break
		}
		s.end = id
		if s.matches(id, r) {
			s.found = append(s.found, id)
		}
		budget--
		if budget == 0 || s.done() {
			return
		}
	}
	s.end = s.through
}

// searchTrees finishes the search, or runs out of budget and changes nothing.
func (s *search) searchTrees(budget int) {
	t := treeSearch{selector: &s.selector, budget: budget, need: s.want - len(s.found), after: s.end, through: s.through}
	for _, a := range s.asteroids() {
		if !s.spared.has(a.index) && !t.visit(&a.tree.root) {
			return
		}
	}
	t.trim()
	s.found, s.end = append(s.found, t.hits...), t.through
}

type treeSearch struct {
	*selector
	budget         int
	need           int
	hits           []land.Position
	after, through land.Position // through falls once enough hits are known
}

// visit reports false when the budget runs out.
func (t *treeSearch) visit(n *node) bool {
	if n.last <= t.after || n.first > t.through || !n.mayOverlap(t.Box) {
		return true
	}
	t.budget -= 1 + len(n.entries)
	if t.budget < 0 {
		return false
	}
	if !n.isLeaf() {
		early, late := &n.children[0], &n.children[1]
		if late.first < early.first {
			early, late = late, early
		}
		return t.visit(early) && t.visit(late)
	}
	for _, e := range n.entries {
		if t.after < e.id && e.id <= t.through && t.matchesEntry(e) {
			t.hits = append(t.hits, e.id)
		}
	}
	if len(t.hits) >= 2*t.need {
		t.trim()
	}
	return true
}

// trim sorts the hits, and keeps the least that are needed.
func (t *treeSearch) trim() {
	slices.Sort(t.hits)
	if len(t.hits) >= t.need {
		t.hits = t.hits[:t.need]
		t.through = t.hits[t.need-1]
	}
}
