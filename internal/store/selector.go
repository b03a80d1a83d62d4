package store

import (
	"iter"

	"gridstake/internal/land"
)

// A selector is a filter in the ledger's own terms.
type selector struct {
	land.Filter
	spared   asteroidSet
	ledger   *ledger
	asteroid *asteroid  // nil for all
	owner    ownerIndex // if the filter has one
	list     *idList    // the shortest that holds every match; nil if that is all claims
	size     int        // of that list
}

// selectorOf reports false if nothing can match.
func (l *ledger) selectorOf(f land.Filter) (selector, bool) {
	s := selector{Filter: f, ledger: l, size: l.records.len}
	consider := func(list *idList) {
		if list.len < s.size {
			s.list, s.size = list, list.len
		}
	}
	if f.Asteroid != "" {
		s.asteroid = l.named[f.Asteroid]
		if s.asteroid == nil {
			return s, false
		}
		consider(&s.asteroid.claims)
	}
	if f.Owner != "" {
		owner, known := l.owners.indexes[f.Owner]
		if !known || s.asteroid != nil && l.owners.held(holding{owner, s.asteroid.index}) == 0 {
			return s, false
		}
		s.owner = owner
		consider(&l.owners.all[owner].claims)
	}
	if f.Ref != "" {
		consider(l.refs.candidates(f.Ref))
	}
	return s, s.size > 0
}

func (s *selector) matches(id land.Position, r *record) bool {
	return (s.Box.Empty() || s.Box.Overlaps(r.plot)) &&
		(s.asteroid == nil || s.asteroid.index == r.asteroid) &&
		!s.spared.has(r.asteroid) &&
		(s.Owner == "" || s.owner == r.owner) &&
		(s.Ref == "" || s.hasRef(id))
}

func (s *selector) hasRef(id land.Position) bool {
	x := s.ledger.extras.get(id)
	return x != nil && x.ref == s.Ref
}

// matchesEntry is matches for an entry of one of s.asteroids. It reads the record only if it must.
func (s *selector) matchesEntry(e entry) bool {
	if !s.Box.Empty() && !s.Box.Overlaps(e.plot) {
		return false
	}
	return s.Owner == "" && s.Ref == "" || s.matches(e.id, s.ledger.records.get(e.id))
}

// asteroids returns those on which there may be a match.
func (s *selector) asteroids() []*asteroid {
	if s.asteroid != nil {
		return []*asteroid{s.asteroid}
	}
	return s.ledger.asteroids
}

// candidates yields, in order, claims after an id that include every match.
func (s *selector) candidates(after land.Position) iter.Seq2[land.Position, *record] {
	if s.list == nil {
		return s.ledger.records.after(after)
	}
	return func(yield func(land.Position, *record) bool) {
		for id := range s.list.after(after) {
			if !yield(id, s.ledger.records.get(id)) {
				return
			}
		}
	}
}
