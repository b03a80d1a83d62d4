package store

import (
	"context"
	"iter"
	"runtime"
	"slices"

	"gridstake/internal/geometry"
	"gridstake/internal/land"
)

// This file has the reads of many claims. Each does a bounded part under the lock, and the rest on a copy.

// A Page is some of the live claims.
type Page struct {
	Claims   []land.Claim
	Position land.Position // of the journal, when the page was made
	Checksum uint64        // of the event at Position
	Next     land.Position // the next page starts after it; 0 on the last page
}

// page returns the claims with these ids, which must be live.
func (t *records) page(ids []land.Position) Page {
	page := Page{Claims: make([]land.Claim, len(ids)), Position: t.revision.Position, Checksum: t.revision.Checksum}
	for i, id := range ids {
		page.Claims[i], _ = t.claim(id)
	}
	return page
}

// List returns up to limit of the claims after an id that match a filter, in order of id.
// A page before the last can be short, if the filter skips hundreds of thousands of claims.
// It fails only when the context ends.
func (s *Store) List(ctx context.Context, f land.Filter, after land.Position, limit int) (Page, error) {
	var page Page
	var sought *search
	q, done := s.begin(f, func(q *query) bool {
		sought = q.search(after, q.records.revision.Position, limit+1) // One more shows whether a next page exists.
		sought.run(lockedBudget)
		if sought.done() {
			page = sought.page(limit)
		} else if !f.Box.Empty() {
			q.freeze()
		}
		return sought.done()
	})
	if done {
		return page, nil
	}
	defer q.thaw()
	for !sought.done() && sought.budget <= maxBudget {
		if err := betweenSteps(ctx); err != nil {
			return Page{}, err
		}
		sought.run(sought.budget)
	}
	return sought.page(limit), nil
}

func (s *search) page(limit int) Page {
	page := s.records.page(s.found[:min(limit, len(s.found))])
	if len(s.found) > limit {
		page.Next = s.found[limit-1]
	} else if s.end < s.through {
		page.Next = s.end
	}
	return page
}

// betweenSteps yields the processor during a long read. Otherwise a reader that holds the lock could wait for a CPU
// behind all the long reads, and Apply would wait for that reader.
func betweenSteps(ctx context.Context) error {
	runtime.Gosched()
	return ctx.Err()
}

// What ListLongest may do in one step, whether under the lock or between two calls of betweenSteps.
const (
	rankedInAStep = 1 << 8  // claims taken from the trees
	walkedInAStep = 1 << 11 // candidates
	// maxRanked is how many claims it takes from the trees in all.
	maxRanked = 1 << 12
	// rankCost is about how many candidates can be read in the time that it takes to rank one claim.
	rankCost = 4
)

// ListLongest returns up to limit of the claims that match a filter: the longest side first, and the earliest on a tie.
// It fails only when the context ends.
//
// Taking claims from the trees, longest first, is quick unless few of them match. In that case it falls back to reading
// all the candidates, which are likely to be few.
func (s *Store) ListLongest(ctx context.Context, f land.Filter, limit int) (Page, error) {
	var page Page
	q, done := s.begin(f, func(q *query) bool {
		never := func() bool { return false }
		ids, done := q.rank(limit, rankedInAStep, never)
		if !done && q.size() <= walkedInAStep {
			ids, done = q.longestCandidates(limit, never)
		}
		if done {
			page = q.records.page(ids)
		} else {
			q.freeze()
		}
		return done
	})
	if done {
		return page, nil
	}
	cancelled := func() bool { return betweenSteps(ctx) != nil }
	ids, done := q.rank(limit, maxRanked, cancelled)
	q.thaw()
	if !done {
		ids, done = q.longestCandidates(limit, cancelled)
	}
	if !done {
		return Page{}, ctx.Err()
	}
	return q.records.page(ids), nil
}

// rank gives up after taking a budget of claims from the trees, whether they match or not, or fewer if reading
// the candidates would be quicker. It also gives up if stop, which it asks between steps, reports true.
func (q *query) rank(limit, budget int, stop func() bool) (ids []land.Position, done bool) {
	budget = min(budget, q.size()/rankCost)
	taken := 0
	for e := range geometry.LongestFirst(q.roots(), q.box()) {
		if taken == budget || taken%rankedInAStep == 0 && stop() {
			return nil, false
		}
		taken++
		if q.matchesEntry(e) {
			if ids = append(ids, e.ID); len(ids) >= limit {
				break
			}
		}
	}
	return ids, true
}

// longestCandidates finds the longest by reading every candidate. It gives up if stop reports true between steps.
func (q *query) longestCandidates(limit int, stop func() bool) (ids []land.Position, done bool) {
	var best []geometry.Entry
	var toBeat geometry.Entry // the zero entry, until one has been dropped
	trim := func() {
		slices.SortFunc(best, func(a, b geometry.Entry) int {
			if a.Longer(b) {
				return -1
			}
			return +1
		})
		if len(best) > limit {
			toBeat, best = best[limit], best[:limit]
		}
	}
	walked := 0
	for id, r := range q.candidates(0) {
		if walked%walkedInAStep == 0 && stop() {
			return nil, false
		}
		walked++
		if e := (geometry.Entry{Plot: r.plot, ID: id}); e.Longer(toBeat) && q.matches(id, r) {
			if best = append(best, e); len(best) > 2*limit {
				trim()
			}
		}
	}
	trim()
	for _, e := range best {
		ids = append(ids, e.ID)
	}
	return ids, true
}

// A View is some claims as they were at one position, however the store changes afterwards. It shares the store's
// records, and the store copies a block of those before it changes one. It needs no lock, and no closing.
type View struct{ query *query }

// maxListedInBox is the most matches for which a view of a box finds them in the trees. If there are more,
// it walks all the candidates.
const maxListedInBox = 1 << 14

// View returns a view of all claims.
func (s *Store) View() *View { return s.ViewOf(land.Filter{}) }

// ViewOf returns a view of the claims that match a filter.
func (s *Store) ViewOf(f land.Filter) *View {
	q, _ := s.begin(f, func(q *query) bool {
		if !f.Box.Empty() {
			q.freeze()
		}
		return false
	})
	defer q.thaw()
	if !f.Box.Empty() {
		inBox := q.search(0, q.records.revision.Position, maxListedInBox)
		if inBox.run(maxBudget); inBox.end == inBox.through {
			q.list = &idList{}
			q.list.add(inBox.found...)
		}
	}
	return &View{q}
}

// Revision is that of the last event that the view includes.
func (v *View) Revision() land.Revision { return v.query.records.revision }

// All yields the claims in order of id.
func (v *View) All() iter.Seq[land.Claim] {
	return func(yield func(land.Claim) bool) {
		for r := range v.rows() {
			if !yield(v.query.records.claimOf(r)) {
				return
			}
		}
	}
}

// rows yields rows that are each valid until the next.
func (v *View) rows() iter.Seq[*row] {
	return func(yield func(*row) bool) {
		var current row
		extraOf := v.query.records.extras.getter()
		for id, r := range v.query.candidates(0) {
			if !v.query.matches(id, r) {
				continue
			}
			if current = rowOf(id, r, extraOf(id)); !yield(&current) {
				return
			}
		}
	}
}
