package store

import "gridstake/internal/land"

// Has reports whether an asteroid exists. One that does always will.
func (s *Store) Has(asteroid string) bool { return s.asteroid(asteroid) != nil }

// Len is the number of live claims.
func (s *Store) Len() int {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.claims.len
}

// Position is that of the last event applied.
func (s *Store) Position() land.Position {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.position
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
	a := s.asteroid(asteroid)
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
	return s.claim(s.asteroid(asteroid).claims.last())
}

// Longest returns the live claim with the longest side on an asteroid that exists: the earliest, on a tie.
func (s *Store) Longest(asteroid string) (land.Claim, bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	tree := s.asteroid(asteroid).tree
	if tree == nil {
		return land.Claim{}, false
	}
	return s.claim(tree.longest.id)
}

// A Survey is an asteroid and the number of its live claims.
type Survey struct {
	land.Asteroid
	Claims int
}

// Survey describes an asteroid that exists.
func (s *Store) Survey(asteroid string) Survey {
	s.mu.RLock()
	defer s.mu.RUnlock()
	a := s.asteroid(asteroid)
	return Survey{a.Asteroid, a.claims.len}
}

// Surveys describes up to limit asteroids whose names sort after a name, and reports whether more follow.
func (s *Store) Surveys(after string, limit int) (surveys []Survey, more bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	first, found := s.searchName(after)
	if found {
		first++
	}
	rest := s.sorted[first:]
	for _, a := range rest[:min(limit, len(rest))] {
		surveys = append(surveys, Survey{a.Asteroid, a.claims.len})
	}
	return surveys, len(rest) > limit
}
