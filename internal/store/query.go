package store

import (
	"iter"

	"gridstake/internal/geometry"
	"gridstake/internal/land"
)

// A query is a filter with its names resolved to indexes, and with the lists and trees that can find its matches.
// It reads the store itself, and so needs the lock, until it is detached.
type query struct {
	land.Filter
	asteroid asteroidIndex // if the filter has one
	owner    ownerIndex    // likewise
	spared   asteroidSet   // on which nothing matches

	records *records
	list    *idList          // the shortest that holds every match; nil if that is all claims
	trees   []*geometry.Tree // of the asteroids on which there may be a match

	frozen []*geometry.Node // the roots of those trees, between freeze and thaw
}

func (s *Store) query(f land.Filter) *query {
	q := &query{Filter: f, records: &s.records, trees: s.longestSide}
	consider := func(list *idList) {
		if list.len < q.size() {
			q.list = list
		}
	}
	if f.Asteroid != "" {
		var known bool
		if q.asteroid, known = s.asteroids.Get(f.Asteroid); !known {
			return q.matchNothing()
		}
		q.trees = s.longestSide[q.asteroid:][:1]
		consider(&s.lastClaim[q.asteroid])
	}
	if f.Owner != "" {
		o := s.owners.byName.get(f.Owner)
		if o == nil || f.Asteroid != "" && s.owners.owned.get(ownerOnAsteroid{o.index, q.asteroid}) == 0 {
			return q.matchNothing()
		}
		q.owner = o.index
		consider(&o.claims)
	}
	if f.Ref != "" {
		consider(s.refs.candidates(f.Ref))
	}
	return q
}

func (q *query) matchNothing() *query {
	q.list, q.trees = &idList{}, nil
	return q
}

// begin starts a read under the lock. If quick cannot finish it there, begin detaches the query: it switches to a
// copy of the records, so that the read can go on at the same position without blocking Apply.
func (s *Store) begin(f land.Filter, quick func(*query) (done bool)) (q *query, done bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	q = s.query(f)
	if quick(q) {
		return nil, true
	}
	if q.list != nil {
		q.list = q.list.copy()
	}
	s.copying.Lock()
	defer s.copying.Unlock()
	q.records = q.records.copy()
	return q, false
}

// freeze lets a query search the trees after it is detached, until thaw. It needs the lock.
// Meanwhile each change to those trees costs more, so only a query that will search them freezes them.
func (q *query) freeze() {
	for _, tree := range q.trees {
		q.frozen = append(q.frozen, tree.Freeze())
	}
}

// thaw ends a detached query's use of the trees.
func (q *query) thaw() {
	for i := range q.frozen {
		q.trees[i].Thaw()
	}
	q.trees, q.frozen = nil, nil
}

func (q *query) roots() []*geometry.Node {
	if q.frozen != nil {
		return q.frozen
	}
	roots := make([]*geometry.Node, len(q.trees))
	for i, tree := range q.trees {
		roots[i] = tree.Root()
	}
	return roots
}

// size is the number of candidates.
func (q *query) size() int {
	if q.list == nil {
		return q.records.claims.len
	}
	return q.list.len
}

// candidates yields, in order, claims after an id that include every match.
func (q *query) candidates(after land.Position) iter.Seq2[land.Position, *record] {
	if q.list == nil {
		return q.records.claims.from(after + 1)
	}
	return func(yield func(land.Position, *record) bool) {
		get := q.records.claims.getter()
		for id := range q.list.after(after) {
			if !yield(id, get(id)) {
				return
			}
		}
	}
}

func (q *query) matches(id land.Position, r *record) bool {
	return (q.Box.Empty() || q.Box.Overlaps(r.plot)) &&
		(q.Asteroid == "" || q.asteroid == r.asteroid) && !q.spared.has(r.asteroid) &&
		(q.Owner == "" || q.owner == r.owner) &&
		(q.Ref == "" || q.hasRef(id))
}

func (q *query) hasRef(id land.Position) bool {
	x := q.records.extras.get(id)
	return x != nil && x.ref == q.Ref
}

// box is the land on which there may be a match.
func (q *query) box() land.Plot {
	if q.Box.Empty() {
		return land.Grid
	}
	return q.Box
}

// matchesEntry is matches for an entry of one of the trees. It reads the record only if it must.
func (q *query) matchesEntry(e geometry.Entry) bool {
	needsRecord := q.Owner != "" || q.Ref != "" || q.spared != ""
	return q.box().Overlaps(e.Plot) && (!needsRecord || q.matches(e.ID, q.records.claims.get(e.ID)))
}

// The budgets, in steps, of a search's first pass, of its last pass under the lock, and of its last pass of all.
const firstBudget, lockedBudget, maxBudget = 1 << 10, 1 << 12, 1 << 18

// A search collects the least ids that match a query.
//
// There are two ways to find them. Walking the candidates in order of id is quick where many match, and searching
// the trees is quick where the box is small. A search alternates them on a growing budget, and so costs little
// more than the better one.
type search struct {
	*query
	want    int
	through land.Position
	budget  int // of the next pass

	found []land.Position // in order
	end   land.Position   // every match up to here is in found
}

// search starts a search for the first matches with after < id <= through.
func (q *query) search(after, through land.Position, want int) *search {
	return &search{query: q, want: want, through: through, budget: firstBudget, end: min(after, through)}
}

func (s *search) done() bool { return len(s.found) == s.want || s.end == s.through }

// run goes on until the search is done, or has had a pass with this budget.
func (s *search) run(budget int) {
	for ; s.budget <= budget && !s.done(); s.budget *= 4 {
		if !s.Box.Empty() {
			s.searchTrees()
		}
		if !s.done() {
			s.walk()
		}
	}
}

// searchTrees finishes the search, or runs out of budget and changes nothing.
func (s *search) searchTrees() {
	inTrees := geometry.IDSearch{
		Box: s.Box, After: s.end, Through: s.through, Accept: s.matchesEntry,
		Want: s.want - len(s.found), Budget: s.budget,
	}
	if ids, ok := inTrees.Run(s.roots()); ok {
		s.found, s.end = append(s.found, ids...), s.through
		if len(s.found) == s.want {
			s.end = s.found[s.want-1]
		}
	}
}

// walk goes on through the candidates.
func (s *search) walk() {
	steps := 0
	for id, r := range s.candidates(s.end) {
		if id > s.through {
			break
		}
		s.end = id
		if s.matches(id, r) {
			s.found = append(s.found, id)
		}
		if steps++; steps == s.budget || s.done() {
			return
		}
	}
	s.end = s.through
}
