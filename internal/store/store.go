// Package store holds the live claims in memory: a sharded map from plot to claim, and under one mutex the
// indexes for the last claim, the longest side, overlaps and owners.
//
// A store only applies events, and never judges them. One goroutine writes; any number may read.
package store

import (
	"iter"
	"slices"
	"strings"
	"sync"
	"time"

	"gridstake/internal/land"
)

// A Store is the state of the registry as of one journal position.
type Store struct {
	// byName maps a name to its *asteroid without mu, so that a Check that misses takes only its shard's lock.
	byName sync.Map

	// mu guards the fields below, and those of each asteroid but its shards. Apply holds it for a whole batch.
	// The writing goroutine may read without it.
	mu        sync.RWMutex
	position  land.Position
	claims    table
	owners    owners
	asteroids []*asteroid // by asteroidRef
	sorted    []*asteroid // by name
}

// An asteroidRef stands for an asteroid in a record.
type asteroidRef uint32

type asteroid struct {
	land.Asteroid
	ref    asteroidRef
	shards shards
	tree   *node  // the overlap and longest-side index
	claims idList // the last-claim index
}

// New returns a store that holds the default asteroid and no claims.
func New() *Store {
	s := &Store{owners: owners{refs: map[string]ownerRef{}, abroad: map[holding]int32{}}}
	s.put(land.Asteroid{Name: land.DefaultAsteroid})
	return s
}

// Load returns the store after a whole journal. It is several times quicker than Apply,
// as it indexes only the plots that are left at the end, and all at once.
func Load(events iter.Seq[land.Event]) *Store {
	s := New()
	for e := range events {
		s.record(&e)
	}
	var wg sync.WaitGroup
	wg.Go(func() {
		for _, a := range s.asteroids {
			a.shards.reserve(a.claims.len)
		}
		for id, r := range s.claims.after(0) {
			s.asteroids[r.asteroid].shards.add(entry{r.plot, id})
		}
	})
	for _, a := range s.asteroids {
		entries := make([]entry, 0, a.claims.len)
		for id := range a.claims.after(0) {
			entries = append(entries, entry{s.claims.get(id).plot, id})
		}
		a.tree = build(entries)
	}
	wg.Wait()
	return s
}

// parallelApply is the number of events from which a second goroutine is worth its start.
const parallelApply = 512

// Apply moves the store on by the next events of the journal.
func (s *Store) Apply(events []land.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(events) > 0 {
		// A run ends with any put, so that each of its claims is on an asteroid that exists at its start.
		n := 1
		for n < len(events) && events[n-1].Type != land.AsteroidPut {
			n++
		}
		s.applyRun(events[:n])
		events = events[n:]
	}
}

// applyRun waits on cache misses for most of its time. Its two halves touch nothing in common.
func (s *Store) applyRun(events []land.Event) {
	var wg sync.WaitGroup
	if len(events) >= parallelApply {
		wg.Go(func() { s.growTrees(events) })
	} else {
		s.growTrees(events)
	}
	for i := range events {
		e := &events[i]
		if a := s.record(e); e.Type == land.Staked {
			a.shards.add(entry{e.Claim.Plot, e.Claim.ID})
		} else if e.Type == land.Released {
			a.shards.remove(e.Claim.Plot)
		}
	}
	wg.Wait()
}

func (s *Store) growTrees(events []land.Event) {
	for i := range events {
		e := &events[i]
		if a := s.asteroid(e.Claim.Asteroid); e.Type == land.Staked {
			a.tree = a.tree.with(entry{e.Claim.Plot, e.Claim.ID})
		} else if e.Type == land.Released {
			a.tree = a.tree.without(e.Claim.Plot)
		}
	}
}

// record applies an event to all but the plot indexes. It returns the asteroid of the event's claim, if it has one.
func (s *Store) record(e *land.Event) (a *asteroid) {
	s.position = e.Position
	switch c := &e.Claim; e.Type {
	case land.Staked:
		a = s.asteroid(c.Asteroid)
		owner := s.owners.add(c.Owner, c.ID, a.ref)
		s.claims.add(c.ID, record{c.Plot, c.StakedAt.UnixMilli(), owner, a.ref})
		a.claims.add(c.ID)
	case land.Released:
		a = s.asteroid(c.Asteroid)
		s.owners.remove(holding{s.claims.get(c.ID).owner, a.ref}, c.ID)
		s.claims.remove(c.ID)
		a.claims.remove(c.ID)
	case land.AsteroidPut:
		s.put(*e.Asteroid)
	case land.Noop:
	}
	return a
}

func (s *Store) put(put land.Asteroid) {
	if a := s.asteroid(put.Name); a != nil {
		a.Rules = put.Rules
		return
	}
	a := &asteroid{Asteroid: put, ref: asteroidRef(len(s.asteroids))}
	s.asteroids = append(s.asteroids, a)
	i, _ := s.searchName(a.Name)
	s.sorted = slices.Insert(s.sorted, i, a)
	s.byName.Store(a.Name, a)
}

// asteroid returns nil if there is none of that name.
func (s *Store) asteroid(name string) *asteroid {
	found, _ := s.byName.Load(name)
	a, _ := found.(*asteroid)
	return a
}

func (s *Store) searchName(name string) (int, bool) {
	return slices.BinarySearchFunc(s.sorted, name, func(a *asteroid, name string) int {
		return strings.Compare(a.Name, name)
	})
}

// claim returns a copy of a claim, and false unless it is live.
func (s *Store) claim(id land.Position) (land.Claim, bool) {
	r := s.claims.get(id)
	if r == nil {
		return land.Claim{}, false
	}
	return land.Claim{
		ID:       id,
		Asteroid: s.asteroids[r.asteroid].Name,
		Owner:    s.owners.all[r.owner].name,
		Plot:     r.plot,
		StakedAt: time.UnixMilli(r.stakedAt).UTC(),
	}, true
}
