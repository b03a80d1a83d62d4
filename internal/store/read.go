package store

import "gridstake/internal/land"

// Has reports whether an asteroid exists. One that does always will.
func (s *Store) Has(asteroid string) bool { return s.lookUp(asteroid) != nil }

// lookUp returns nil if there is no asteroid of that name. It takes no lock to find one.
func (s *Store) lookUp(name string) *asteroid {
	if a, found := s.published.Load(name); found {
		return a.(*asteroid)
	}
	s.mu.RLock() // The batch that is being applied may create it.
	defer s.mu.RUnlock()
	return s.named[name]
}

// Len is the number of live claims.
func (s *Store) Len() int {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.records.len
}

// Mark is that of the last event applied.
func (s *Store) Mark() land.Mark {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.mark
}

// Claim returns a live claim.
func (s *Store) Claim(id land.Position) (land.Claim, bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.claim(id)
}

// A Standing is what is known of one very plot.
type Standing struct {
	Staked bool
	Last   bool       // its claim is the last on its asteroid
	Claim  land.Claim // if Staked
}

// Check says who holds a plot of an asteroid that exists.
func (s *Store) Check(asteroid string, plot land.Plot) Standing {
	a := s.lookUp(asteroid)
	if a.shards.get(plot) == 0 {
		return Standing{}
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	claim, staked := s.claim(a.shards.get(plot)) // again, as a batch may have come between
	return Standing{staked, staked && claim.ID == a.claims.last(), claim}
}

// Last returns the live claim that was granted last on an asteroid that exists.
func (s *Store) Last(asteroid string) (land.Claim, bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.claim(s.named[asteroid].claims.last())
}

// Longest returns the live claim with the longest side on an asteroid that exists: the earliest, on a tie.
func (s *Store) Longest(asteroid string) (land.Claim, bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.claim(s.named[asteroid].tree.root.longest.id)
}

// A Page is some of the live claims.
type Page struct {
	Claims   []land.Claim
	Position land.Position // of the journal, when the page was made
	Checksum uint64        // of the event at Position
	Next     land.Position // the next page starts after it; 0 on the last page
}

func pageAt(m land.Mark, claims []land.Claim) Page {
	return Page{Claims: claims, Position: m.Position, Checksum: m.Checksum}
}

// List returns up to limit of the claims after an id that match a filter, in order of id.
// A page is short and yet not the last only where a filter passes over hundreds of thousands of claims.
func (s *Store) List(f land.Filter, after land.Position, limit int) Page {
	s.mu.RLock()
	defer s.mu.RUnlock()
	// One more than the limit shows whether a next page exists.
	ids, end := s.find(query{filter: f, after: after, through: s.mark.Position, want: limit + 1, budget: maxBudget})
	page := pageAt(s.mark, s.claims(ids[:min(limit, len(ids))]))
	if len(ids) > limit {
		page.Next = ids[limit-1]
	} else if end < s.mark.Position {
		page.Next = end
	}
	return page
}

// A Summary is an asteroid and the totals of its live claims.
type Summary struct {
	land.Asteroid
	Claims int
	Area   float64   // the sum of their areas, exact up to 2^53
	Extent land.Plot // the smallest box around them; empty if there are none
}

func summaryOf(a land.Asteroid, t totals) Summary { return Summary{a, t.count, t.area, t.box} }

// Summary describes an asteroid that exists.
func (s *Store) Summary(asteroid string) Summary {
	s.mu.RLock()
	defer s.mu.RUnlock()
	a := s.named[asteroid]
	return summaryOf(a.Asteroid, a.tree.root.totals())
}

// Summaries describes up to limit asteroids whose names sort after a name, and reports whether more follow.
func (s *Store) Summaries(after string, limit int) (summaries []Summary, more bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	first, found := s.searchName(after)
	if found {
		first++
	}
	rest := s.sorted[first:]
	for _, a := range rest[:min(limit, len(rest))] {
		summaries = append(summaries, summaryOf(a.Asteroid, a.tree.root.totals()))
	}
	return summaries, len(rest) > limit
}
