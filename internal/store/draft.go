package store

import "gridstake/internal/land"

// A Draft is the store as it will be after some events that are not yet committed, and that no reader may see.
// Only the goroutine that writes the store may use one, and the store must not change meanwhile.
type Draft struct {
	store  *Store
	first  land.Position // of events[0]
	events []land.Event

	asteroids    map[string]*draftAsteroid // those that were asked for
	removed      map[land.Position]bool
	changed      map[land.Position]land.Position // from a claim to the event that first confirmed it
	refs         map[draftRef]land.Position      // of the claims that it adds
	replacements map[land.Position]land.Position // likewise
	live         int
	created      int // asteroids
	searches     int // by Matching

	// Only a quota needs the claims that each owner gains, so the events are counted when Owned asks.
	gains   gains
	counted int // events

	// Buffers for NearestFree.
	blocked []land.Plot
	shifts  bitmap
}

type draftRef struct{ asteroid, owner, ref string }

type draftHolding struct{ asteroid, owner string }

// gains is the mutator that counts the claims added, less those removed.
type gains map[draftHolding]int

func (g gains) addClaim(c *land.Claim)    { g[draftHolding{c.Asteroid, c.Owner}]++ }
func (g gains) removeClaim(c *land.Claim) { g[draftHolding{c.Asteroid, c.Owner}]-- }
func (gains) changeClaim(*land.Claim)     {}
func (gains) putAsteroid(*land.Asteroid)  {}

// A draftAsteroid is what a draft's events change on one asteroid.
type draftAsteroid struct {
	stored  *asteroid // nil if the draft creates it
	rules   land.Rules
	added   tree
	removed []entry // of stored claims, in order of release
	dueFrom hold    // the draft has released or confirmed every stored hold before this one
}

// storedRoot returns the tree of the claims that were there before the draft.
func (a *draftAsteroid) storedRoot() *node {
	if a.stored == nil {
		return &node{}
	}
	return &a.stored.tree.root
}

// Draft starts a draft, whose events overwrite a buffer, which may be nil.
func (s *Store) Draft(buffer []land.Event) *Draft {
	return &Draft{
		store:        s,
		first:        s.mark.Position + 1,
		events:       buffer[:0],
		asteroids:    map[string]*draftAsteroid{},
		removed:      map[land.Position]bool{},
		changed:      map[land.Position]land.Position{},
		refs:         map[draftRef]land.Position{},
		replacements: map[land.Position]land.Position{},
		gains:        gains{},
		live:         s.records.len,
	}
}

// Events returns the events that were added.
func (d *Draft) Events() []land.Event { return d.events }

// Next is the position that the next event will have.
func (d *Draft) Next() land.Position { return d.first + land.Position(len(d.events)) }

// Add gives an event the next position, and takes it into account from now on.
func (d *Draft) Add(e land.Event) {
	e.Position = d.Next()
	d.events = append(d.events, e)
	mutate(d, &d.events[len(d.events)-1])
}

func (d *Draft) addClaim(c *land.Claim) {
	d.asteroid(c.Asteroid).added.add(entryOf(c))
	if c.Ref != "" {
		d.refs[draftRef{c.Asteroid, c.Owner, c.Ref}] = c.ID
	}
	if c.Replaces != 0 {
		d.replacements[c.Replaces] = c.ID
	}
	d.live++
}

// dropAdded is the inverse of addClaim.
func (d *Draft) dropAdded(c *land.Claim) {
	d.asteroid(c.Asteroid).added.remove(entryOf(c))
	delete(d.refs, draftRef{c.Asteroid, c.Owner, c.Ref})
	delete(d.replacements, c.Replaces)
	d.live--
}

func (d *Draft) removeClaim(c *land.Claim) {
	d.removed[c.ID] = true
	if c.ID >= d.first {
		d.dropAdded(c)
		return
	}
	a := d.asteroid(c.Asteroid)
	a.removed = append(a.removed, entryOf(c))
	d.live--
}

// restore is the inverse of the last removeClaim.
func (d *Draft) restore(c *land.Claim) {
	delete(d.removed, c.ID)
	if c.ID >= d.first {
		d.addClaim(c)
		return
	}
	a := d.asteroid(c.Asteroid)
	a.removed = a.removed[:len(a.removed)-1]
	d.live++
	d.mayBeDueAgain(c)
}

func (d *Draft) changeClaim(c *land.Claim) {
	if d.changed[c.ID] == 0 {
		d.changed[c.ID] = d.Next() - 1
	}
}

// A Savepoint is a moment in the making of a draft.
type Savepoint struct{ events int }

// Savepoint returns the present moment, for Rollback.
func (d *Draft) Savepoint() Savepoint { return Savepoint{len(d.events)} }

// Rollback takes back the events that were added since a savepoint. None of them may put an asteroid.
func (d *Draft) Rollback(to Savepoint) {
	for i := len(d.events) - 1; i >= to.events; i-- {
		e, gain := &d.events[i], 0
		switch e.Type {
		case land.Staked:
			d.dropAdded(&e.Claim)
			gain = +1
		case land.Released:
			d.restore(&e.Claim)
			gain = -1
		case land.Confirmed:
			if d.changed[e.Claim.ID] == e.Position {
				delete(d.changed, e.Claim.ID)
				d.mayBeDueAgain(&e.Claim)
			}
		case land.AsteroidPut:
			panic("store: the put of an asteroid cannot be rolled back")
		case land.Noop:
		}
		if i < d.counted {
			d.gains[draftHolding{e.Claim.Asteroid, e.Claim.Owner}] -= gain
			d.counted = i
		}
		d.events = d.events[:i]
	}
}

func (d *Draft) putAsteroid(put *land.Asteroid) {
	a := d.asteroid(put.Name)
	if a == nil {
		a = &draftAsteroid{added: tree{shortLived: true}}
		d.asteroids[put.Name] = a
		d.created++
	}
	a.rules = put.Rules
}

// asteroid returns nil if there is none of that name.
func (d *Draft) asteroid(name string) *draftAsteroid {
	if a := d.asteroids[name]; a != nil {
		return a
	}
	stored := d.store.named[name]
	if stored == nil {
		return nil
	}
	a := &draftAsteroid{stored: stored, rules: stored.Rules, dueFrom: beforeAllOn(stored.index), added: tree{shortLived: true}}
	d.asteroids[name] = a
	return a
}
