package store

import "gridstake/internal/land"

// A Draft is the store as it will be after some events that are not yet committed, and that no reader may see.
// Only the goroutine that writes the store may use one, and the store must not change meanwhile.
type Draft struct {
	store     *Store
	first     land.Position // of events[0]
	events    []land.Event
	released  map[land.Position]bool
	asteroids map[string]*draftAsteroid // those that were asked for
	live      int
	created   int
}

// A draftAsteroid is what a draft's events change on one asteroid.
type draftAsteroid struct {
	stored *asteroid // nil if the draft creates it
	rules  land.Rules
	tree   *node
	added  int            // claims, less those released
	owned  map[string]int // the same by owner; nil until there is a quota
}

// Draft starts a draft, whose events overwrite a buffer, which may be nil.
func (s *Store) Draft(buffer []land.Event) *Draft {
	return &Draft{
		store:     s,
		first:     s.position + 1,
		events:    buffer[:0],
		released:  map[land.Position]bool{},
		asteroids: map[string]*draftAsteroid{},
		live:      s.claims.len,
	}
}

// Events returns the events that were added.
func (d *Draft) Events() []land.Event { return d.events }

// Next is the position that the next event will have.
func (d *Draft) Next() land.Position { return d.first + land.Position(len(d.events)) }

// Len is the number of live claims.
func (d *Draft) Len() int { return d.live }

// Asteroids is the number of asteroids.
func (d *Draft) Asteroids() int { return len(d.store.asteroids) + d.created }

// Add gives an event the next position, and takes it into account from now on.
func (d *Draft) Add(e land.Event) {
	e.Position = d.Next()
	d.events = append(d.events, e)
	switch c := e.Claim; e.Type {
	case land.Staked:
		a := d.asteroid(c.Asteroid)
		a.tree = a.tree.with(entry{c.Plot, c.ID})
		a.count(c.Owner, +1)
		d.live++
	case land.Released:
		a := d.asteroid(c.Asteroid)
		if c.ID >= d.first {
			a.tree = a.tree.without(c.Plot)
		}
		d.released[c.ID] = true
		a.count(c.Owner, -1)
		d.live--
	case land.AsteroidPut:
		a := d.asteroid(e.Asteroid.Name)
		if a == nil {
			a = d.track(e.Asteroid.Name, nil)
			d.created++
		}
		a.rules = e.Asteroid.Rules
	case land.Noop:
	}
}

func (a *draftAsteroid) count(owner string, change int) {
	if a.added += change; a.owned != nil {
		a.owned[owner] += change
	}
}

// asteroid returns nil if there is none of that name.
func (d *Draft) asteroid(name string) *draftAsteroid {
	if a := d.asteroids[name]; a != nil {
		return a
	}
	stored := d.store.asteroid(name)
	if stored == nil {
		return nil
	}
	a := d.track(name, stored)
	if a.rules = stored.Rules; a.rules.MaxClaimsPerOwner > 0 {
		a.owned = map[string]int{} // Otherwise Owned would go through all the draft's events for each asteroid.
	}
	return a
}

func (d *Draft) track(name string, stored *asteroid) *draftAsteroid {
	a := &draftAsteroid{stored: stored}
	d.asteroids[name] = a
	return a
}

// Rules returns the rules of an asteroid, and false if there is none. The methods below need one that exists.
func (d *Draft) Rules(asteroid string) (land.Rules, bool) {
	if a := d.asteroid(asteroid); a != nil {
		return a.rules, true
	}
	return land.Rules{}, false
}

// Claim returns a live claim.
func (d *Draft) Claim(id land.Position) (land.Claim, bool) {
	switch {
	case d.released[id] || id >= d.Next():
		return land.Claim{}, false
	case id >= d.first:
		e := &d.events[id-d.first]
		return e.Claim, e.Type == land.Staked
	}
	return d.store.claim(id)
}

// Holder returns the live claim on this very plot.
func (d *Draft) Holder(asteroid string, plot land.Plot) (land.Claim, bool) {
	a := d.asteroid(asteroid)
	id := a.tree.find(plot)
	if id == 0 && a.stored != nil {
		id = a.stored.shards.get(plot)
	}
	return d.Claim(id)
}

// Overlapping returns one of the live claims that share land with a plot.
func (d *Draft) Overlapping(asteroid string, plot land.Plot) (land.Claim, bool) {
	a := d.asteroid(asteroid)
	id := a.tree.overlapping(plot, nil)
	if id == 0 && a.stored != nil {
		id = a.stored.tree.overlapping(plot, d.released)
	}
	return d.Claim(id)
}

// Owned is the number of live claims that an owner has on an asteroid.
func (d *Draft) Owned(asteroid, owner string) int {
	a := d.asteroid(asteroid)
	if a.owned == nil { // The quota came with this draft.
		a.owned = map[string]int{}
		for i := range d.events {
			if e := &d.events[i]; e.Claim.Asteroid == asteroid && e.Type == land.Staked {
				a.owned[e.Claim.Owner]++
			} else if e.Claim.Asteroid == asteroid {
				a.owned[e.Claim.Owner]--
			}
		}
	}
	n := a.owned[owner]
	if ref, known := d.store.owners.refs[owner]; known && a.stored != nil {
		n += d.store.owners.held(holding{ref, a.stored.ref})
	}
	return n
}

// Count is the number of live claims on an asteroid.
func (d *Draft) Count(asteroid string) int {
	a := d.asteroid(asteroid)
	if a.stored == nil {
		return a.added
	}
	return a.stored.claims.len + a.added
}
