package store

import (
	"iter"
	"math"
	"slices"

	"gridstake/internal/land"
)

// A Page is live claims in order of id.
type Page struct {
	Claims   []land.Claim
	Position land.Position // of the journal, when the page was made
	Next     land.Position // the next page starts after it; 0 on the last page
}

// The steps that a search may take at its first try, and at its last. The last holds the lock for a few milliseconds.
const firstBudget, lastBudget = 1 << 10, 1 << 18

// List returns up to limit of the claims after an id that match a filter, whose asteroid, if any, must exist.
// A page is short and yet not the last only where a filter passes over hundreds of thousands of claims.
//
// There are two ways to fill a page. Walking the claims in order of id is quick where many match, and searching
// the plot trees is quick where the box is small. List tries each in turn on a growing budget, and so
// costs little more than the better one.
func (s *Store) List(f land.Filter, after land.Position, limit int) Page {
	s.mu.RLock()
	defer s.mu.RUnlock()
	page := Page{Position: s.position}
	q, possible := s.newSearch(f, after, limit+1) // one more shows whether a next page exists
	if !possible {
		return page
	}
	done := false
	for budget := firstBudget; budget <= lastBudget && !done; budget *= 4 {
		done = !f.Box.Empty() && q.searchTrees(budget) || q.walk(budget)
	}
	if len(q.found) > limit {
		q.found, page.Next = q.found[:limit], q.found[limit-1]
	} else if !done {
		page.Next = q.after
	}
	page.Claims = make([]land.Claim, len(q.found))
	for i, id := range q.found {
		page.Claims[i], _ = s.claim(id)
	}
	return page
}

// A search collects the least ids that match a filter.
type search struct {
	store    *Store
	box      land.Plot
	asteroid *asteroid // nil for all
	byOwner  bool
	owner    ownerRef

	want  int
	found []land.Position // in order
	after land.Position   // every match up to here is in found
}

// newSearch reports false if nothing can match.
func (s *Store) newSearch(f land.Filter, after land.Position, want int) (*search, bool) {
	q := &search{store: s, box: f.Box, asteroid: s.asteroid(f.Asteroid), byOwner: f.Owner != "", want: want, after: after}
	if !q.byOwner {
		return q, true
	}
	var known bool
	q.owner, known = s.owners.refs[f.Owner]
	return q, known && (q.asteroid == nil || s.owners.held(holding{q.owner, q.asteroid.ref}) > 0)
}

func (q *search) matches(r *record) bool {
	return (q.box.Empty() || q.box.Overlaps(r.plot)) &&
		(q.asteroid == nil || q.asteroid.ref == r.asteroid) &&
		(!q.byOwner || q.owner == r.owner)
}

// candidates yields the claims after q.after from the shortest list that holds every match.
func (q *search) candidates() iter.Seq2[land.Position, *record] {
	var list *idList
	if q.asteroid != nil && q.asteroid.claims.len < q.store.claims.len {
		list = &q.asteroid.claims
	}
	if q.byOwner {
		if owned := &q.store.owners.all[q.owner].claims; list == nil || owned.len < list.len {
			list = owned
		}
	}
	if list == nil {
		return q.store.claims.after(q.after)
	}
	return func(yield func(land.Position, *record) bool) {
		for id := range list.after(q.after) {
			if !yield(id, q.store.claims.get(id)) {
				return
			}
		}
	}
}

// walk goes on through the candidates, and reports whether the search is done.
func (q *search) walk(budget int) bool {
	for id, r := range q.candidates() {
		if budget--; budget < 0 {
			return false
		}
		q.after = id
		if q.matches(r) {
			if q.found = append(q.found, id); len(q.found) == q.want {
				break
			}
		}
	}
	return true
}

// searchTrees finishes the search and reports true, or runs out of budget and changes nothing.
func (q *search) searchTrees(budget int) bool {
	t := treeSearch{search: q, budget: budget, need: q.want - len(q.found), below: math.MaxInt64}
	asteroids := q.store.asteroids
	if q.asteroid != nil {
		asteroids = []*asteroid{q.asteroid}
	}
	for _, a := range asteroids {
		if !t.visit(a.tree) {
			return false
		}
	}
	t.trim()
	q.found = append(q.found, t.hits...)
	return true
}

type treeSearch struct {
	*search
	budget int
	need   int
	hits   []land.Position
	below  land.Position // enough hits are known that no id from here on is needed
}

// visit reports false when the budget runs out.
func (t *treeSearch) visit(n *node) bool {
	if n == nil || n.last <= t.after || n.first >= t.below || !n.box.Overlaps(t.box) {
		return true
	}
	if t.budget -= 1 + len(n.entries); t.budget < 0 {
		return false
	}
	if !n.isLeaf() {
		early, late := n.children[0], n.children[1]
		if late.first < early.first {
			early, late = late, early
		}
		return t.visit(early) && t.visit(late)
	}
	for _, e := range n.entries {
		if e.id > t.after && e.id < t.below && e.plot.Overlaps(t.box) && (!t.byOwner || t.matches(t.store.claims.get(e.id))) {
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
	if len(t.hits) > t.need {
		t.hits, t.below = t.hits[:t.need], t.hits[t.need]
	}
}
