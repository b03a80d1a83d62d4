// Package store holds the live claims in memory. docs/store.md is a guide to it.
//
// A store applies events without validating them. One goroutine writes; any number may read.
package store

import (
	"strings"
	"sync"

	"github.com/tidwall/btree"
	"gridstake/internal/geometry"
	"gridstake/internal/land"
)

// A Store is the registry as of one journal position: a sharded map, with a mutex-protected last-claim and
// longest-side index.
type Store struct {
	shards shards // from a plot to the claim on that exact plot. Each shard has its own lock.

	// mu protects the fields down to shardMaps. Apply holds it for all its events, and the goroutine that calls Apply
	// may read them without it.
	mu          sync.RWMutex
	lastClaim   []idList         // for each asteroid: its claims in order, since the last may be released
	longestSide []*geometry.Tree // for each asteroid: finds the longest side, and what overlaps a plot

	asteroids    btree.Map[string, asteroidIndex]
	owners       owners
	refs         refs
	holds        holds
	replacements hashMap[land.Position, land.Position] // from a replaced claim to its live replacement
	records      records                               // the data that the indexes above refer to
	shardMaps    int                                   // an upper bound on the maps in shards, for Bytes

	published sync.Map   // the names of the asteroids, which Has finds without waiting for mu
	copying   sync.Mutex // held by a reader to copy the records, as that marks them as shared

	// Caches that pass from one draft to the next. Only the goroutine that writes uses them.
	cursors releaseCursors
	finders finders
}

// New returns a store that holds the default asteroid and no claims.
func New() *Store {
	s := &Store{holds: holds{earliest: newHoldTree()}, cursors: releaseCursors{}, finders: newFinders()}
	s.ensureAsteroid(land.DefaultAsteroid)
	return s
}

// Apply applies the next events of the journal. To a reader, one call is atomic.
func (s *Store) Apply(events []land.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := range events {
		e := &events[i]
		s.records.revision = e.Revision
		switch e.Type {
		case land.Staked:
			s.stake(&e.Claim)
		case land.Released:
			s.release(e.Claim.ID)
			if !s.finders.released[e.Claim.ID] {
				s.finders.invalidate(&e.Claim)
			}
		case land.Confirmed:
			s.confirm(&e.Claim)
		case land.AsteroidPut:
			s.putAsteroid(e.Asteroid)
		case land.Noop:
		}
	}
	s.shards.apply(events)
}

func (s *Store) stake(c *land.Claim) {
	r := s.insert(c)
	s.appendClaim(r.asteroid, r.id)
	s.longestSide[r.asteroid].Add(r.entry())
	s.owners.byName.get(c.Owner).claims.add(r.id)
	s.owners.addOwned(r.ownerOnAsteroid, +1)
	s.indexExtra(&r)
}

// appendClaim makes a claim the last on its asteroid.
func (s *Store) appendClaim(a asteroidIndex, id land.Position) {
	if s.lastClaim[a].add(id); s.lastClaim[a].len <= shardCount {
		s.shardMaps++
	}
}

// insert adds a claim to the records, and to no index.
func (s *Store) insert(c *land.Claim) row {
	where := ownerOnAsteroid{s.ensureOwner(c.Owner), s.ensureAsteroid(c.Asteroid)}
	ref := strings.Clone(c.Ref) // It may be part of a large buffer.
	r := row{c.ID, record{c.Plot, c.StakedAt.UnixMilli(), where}, extra{ref, expiryOf(c), c.Replaces, c.Origin}}
	s.records.insert(&r)
	return r
}

func (s *Store) indexExtra(r *row) {
	s.holds.add(r.hold())
	if r.ref != "" {
		s.refs.add(r, &s.records)
	}
	if r.replaces != 0 {
		s.replacements.set(r.replaces, r.id)
	}
}

func (s *Store) release(id land.Position) {
	r := s.records.delete(id)
	if s.lastClaim[r.asteroid].remove(id); s.lastClaim[r.asteroid].len < shardCount {
		s.shardMaps--
	}
	s.longestSide[r.asteroid].Remove(r.entry())
	s.owners.addOwned(r.ownerOnAsteroid, -1)
	owned := &s.owners.byName.get(*s.records.owners.get(r.owner)).claims
	if owned.remove(id); owned.len == 0 {
		s.forgetOwner(r.owner)
	}
	s.holds.remove(r.hold())
	if r.ref != "" {
		s.refs.remove(&r, &s.records)
	}
	if r.replaces != 0 {
		s.replacements.delete(r.replaces)
	}
}

// confirm changes a claim's expiry. The indexes rely on its other fields never changing.
func (s *Store) confirm(c *land.Claim) {
	before, after := s.records.setExpiry(c)
	s.holds.remove(before.hold())
	s.holds.add(after.hold())
}

func (s *Store) putAsteroid(a *land.Asteroid) { s.records.asteroids.set(s.ensureAsteroid(a.Name), *a) }

// ensureAsteroid finds an asteroid, or creates it without rules.
func (s *Store) ensureAsteroid(name string) asteroidIndex {
	a, exists := s.asteroids.Get(name)
	if !exists {
		a = asteroidIndex(s.asteroids.Len())
		s.asteroids.Set(name, a)
		s.records.asteroids.set(a, land.Asteroid{Name: name})
		s.lastClaim = append(s.lastClaim, idList{})
		s.longestSide = append(s.longestSide, &geometry.Tree{})
		s.holds.on = append(s.holds.on, newHoldTree())
	}
	return a
}

// Has reports whether an asteroid exists. Asteroids are never deleted.
// The other methods treat an asteroid that does not exist as one without claims or rules.
func (s *Store) Has(asteroid string) bool {
	if _, known := s.published.Load(asteroid); known {
		return true
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	a, exists := s.asteroids.Get(asteroid)
	if exists {
		s.published.Store(s.records.asteroids.get(a).Name, nil) // The caller's string may be part of a large buffer.
	}
	return exists
}

// Len is the number of live claims.
func (s *Store) Len() int {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.records.claims.len
}

// Holds is the number of live claims that are holds.
func (s *Store) Holds() int {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.holds.len
}

// Revision is that of the last event applied.
func (s *Store) Revision() land.Revision {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.records.revision
}

// Claim returns a live claim.
func (s *Store) Claim(id land.Position) (land.Claim, bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.records.claim(id)
}

// A Standing is the result of Check.
type Standing struct {
	Staked bool
	Last   bool       // its claim is the last on its asteroid
	Claim  land.Claim // if Staked
}

// Check finds the claim on an identical plot. If there is none, it takes only the lock of one shard.
func (s *Store) Check(asteroid string, plot land.Plot) Standing {
	if s.shards.get(asteroid, plot) == 0 {
		return Standing{}
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	claim, staked := s.records.claim(s.shards.get(asteroid, plot)) // again, as an Apply may have come between
	return Standing{staked, staked && claim.ID == s.lastOn(asteroid), claim}
}

// Last returns the live claim that was granted last on an asteroid.
func (s *Store) Last(asteroid string) (land.Claim, bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.records.claim(s.lastOn(asteroid))
}

func (s *Store) lastOn(asteroid string) land.Position {
	if a, exists := s.asteroids.Get(asteroid); exists {
		return s.lastClaim[a].last()
	}
	return 0
}

// Longest returns the live claim with the longest side on an asteroid: the earliest, on a tie.
func (s *Store) Longest(asteroid string) (land.Claim, bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.records.claim(s.treeOf(asteroid).Root().Longest().ID)
}

func (s *Store) treeOf(asteroid string) *geometry.Tree {
	if a, exists := s.asteroids.Get(asteroid); exists {
		return s.longestSide[a]
	}
	return &geometry.Tree{}
}

// A Summary is an asteroid and the totals of its live claims.
type Summary struct {
	land.Asteroid
	Claims int
	Area   float64   // the sum of their areas, exact up to 2^53
	Extent land.Plot // the smallest box around them; empty if there are none
}

func summaryOf(a land.Asteroid, t geometry.Totals) Summary {
	return Summary{a, t.Count, t.Area(), t.Box}
}

func (s *Store) summary(a asteroidIndex) Summary {
	return summaryOf(*s.records.asteroids.get(a), s.longestSide[a].Root().Totals())
}

// Summary describes an asteroid.
func (s *Store) Summary(asteroid string) Summary {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if a, exists := s.asteroids.Get(asteroid); exists {
		return s.summary(a)
	}
	return Summary{Asteroid: land.Asteroid{Name: asteroid}}
}

// Summaries describes up to limit asteroids whose names sort after a name, and reports whether more follow.
func (s *Store) Summaries(after string, limit int) (summaries []Summary, more bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	s.asteroids.Ascend(after, func(name string, a asteroidIndex) bool {
		if name == after {
			return true
		}
		more = len(summaries) == limit
		if !more {
			summaries = append(summaries, s.summary(a))
		}
		return !more
	})
	return summaries, more
}

// Plots is a handle on one asteroid's plot tree, for long reads such as drawing a map tile. It holds no resources.
type Plots struct {
	store    *Store
	asteroid string
}

// Plots returns the plots of an asteroid.
func (s *Store) Plots(asteroid string) Plots { return Plots{s, asteroid} }

// Read passes the plots, as they are now, to a function, and holds no lock while that runs.
// They are valid until it returns.
func (p Plots) Read(read func(*geometry.Node)) {
	p.store.mu.RLock()
	tree := p.store.treeOf(p.asteroid)
	root := tree.Freeze()
	p.store.mu.RUnlock()
	defer tree.Thaw()
	read(root)
}
