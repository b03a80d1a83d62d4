package store

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"gridstake/internal/geometry"
	"gridstake/internal/land"
)

// A Draft is the store as it will be after some events that are not yet committed, and that no reader may see.
// Only the goroutine that writes the store may use one, and the store must not change meanwhile.
type Draft struct {
	store  *Store
	first  land.Position // of events[0]
	events []land.Event

	asteroids    map[string]*draftAsteroid // filled on first use
	removed      map[land.Position]bool
	confirmed    map[land.Position]land.Position // from a claim to the event that first confirmed it
	refs         map[draftRef]land.Position      // of the claims that the draft stakes
	replacements map[land.Position]land.Position // likewise
	live         int
	created      int // asteroids
	addedBytes   int

	// How many claims each owner gains. Only a quota needs it, so Owned counts the events lazily.
	gains   map[draftOwner]int
	counted int // events
}

type draftRef struct{ asteroid, owner, ref string }

type draftOwner struct{ asteroid, owner string }

// A draftAsteroid is an asteroid as it was stored, and what a draft's events change on it.
type draftAsteroid struct {
	exists, stored bool
	rules          land.Rules

	before  *geometry.Node   // the stored claims
	removed []geometry.Entry // the stored claims that the draft releases, in order
	added   geometry.Tree
	dueFrom hold // the draft has released or confirmed every stored hold before this one
}

func entryOf(c *land.Claim) geometry.Entry { return geometry.Entry{Plot: c.Plot, ID: c.ID} }

// Draft starts a draft, and ends the one before. Its events overwrite buffer, which may be nil.
func (s *Store) Draft(buffer []land.Event) *Draft {
	d := &Draft{
		store:        s,
		first:        s.records.revision.Position + 1,
		events:       buffer[:0],
		asteroids:    map[string]*draftAsteroid{},
		removed:      map[land.Position]bool{},
		confirmed:    map[land.Position]land.Position{},
		refs:         map[draftRef]land.Position{},
		replacements: map[land.Position]land.Position{},
		gains:        map[draftOwner]int{},
		live:         s.records.claims.len,
	}
	s.finders.startDraft(d)
	return d
}

// Events returns the events that were added.
func (d *Draft) Events() []land.Event { return d.events }

// Next is the position that the next event will have.
func (d *Draft) Next() land.Position { return d.first + land.Position(len(d.events)) }

// Add gives an event the next position, and takes it into account from now on.
func (d *Draft) Add(e land.Event) {
	e.Position = d.Next()
	d.events = append(d.events, e)
	d.addedBytes += draftBytes(&e)
	switch e.Type {
	case land.Staked:
		d.stake(&e.Claim)
	case land.Released:
		d.release(&e.Claim)
	case land.Confirmed:
		d.confirmed[e.Claim.ID] = cmp.Or(d.confirmed[e.Claim.ID], e.Position)
	case land.AsteroidPut:
		d.putAsteroid(e.Asteroid)
	case land.Noop:
	}
}

func (d *Draft) stake(c *land.Claim) {
	d.asteroid(c.Asteroid).added.Add(entryOf(c))
	if c.Ref != "" {
		d.refs[draftRef{c.Asteroid, c.Owner, c.Ref}] = c.ID
	}
	if c.Replaces != 0 {
		d.replacements[c.Replaces] = c.ID
	}
	d.live++
}

// undoStake is the inverse of stake.
func (d *Draft) undoStake(c *land.Claim) {
	d.asteroid(c.Asteroid).added.Remove(entryOf(c))
	d.store.finders.invalidate(c)
	delete(d.refs, draftRef{c.Asteroid, c.Owner, c.Ref})
	delete(d.replacements, c.Replaces)
	d.live--
}

func (d *Draft) release(c *land.Claim) {
	d.removed[c.ID] = true
	if c.ID >= d.first {
		d.undoStake(c)
		return
	}
	a := d.asteroid(c.Asteroid)
	a.removed = append(a.removed, entryOf(c))
	d.store.finders.invalidate(c)
	d.live--
}

// undoRelease is the inverse of the last release.
func (d *Draft) undoRelease(c *land.Claim) {
	delete(d.removed, c.ID)
	if c.ID >= d.first {
		d.stake(c)
		return
	}
	a := d.asteroid(c.Asteroid)
	a.removed = a.removed[:len(a.removed)-1]
	d.live++
	d.mayBeDueAgain(c)
}

// mayBeDueAgain lets DueHolds find a hold whose release or confirm has been rolled back.
func (d *Draft) mayBeDueAgain(c *land.Claim) {
	a := d.asteroid(c.Asteroid)
	if r, stored := d.store.records.row(c.ID); stored && r.expiresAt != 0 && r.hold().expiresBefore(a.dueFrom) {
		a.dueFrom = r.hold()
	}
}

func (d *Draft) putAsteroid(put *land.Asteroid) {
	a := d.asteroid(put.Name)
	if !a.exists {
		d.created++
	}
	a.exists, a.rules = true, put.Rules
}

// asteroid returns the draft's state of an asteroid, which is empty if the asteroid does not exist.
func (d *Draft) asteroid(name string) *draftAsteroid {
	if a := d.asteroids[name]; a != nil {
		return a
	}
	a := &draftAsteroid{before: d.store.treeOf(name).Root(), added: geometry.Tree{ShortLived: true}}
	if index, stored := d.store.asteroids.Get(name); stored {
		a.exists, a.stored = true, true
		a.rules, a.dueFrom = d.store.records.asteroids.get(index).Rules, beforeAllOn(index)
	}
	d.asteroids[name] = a
	return a
}

// Rollback undoes the events that were added since Next returned a position. None of them may be an AsteroidPut.
func (d *Draft) Rollback(next land.Position) {
	for i := len(d.events) - 1; i >= int(next-d.first); i-- {
		e := &d.events[i]
		d.addedBytes -= draftBytes(e)
		switch e.Type {
		case land.Staked:
			d.undoStake(&e.Claim)
		case land.Released:
			d.undoRelease(&e.Claim)
		case land.Confirmed:
			if d.confirmed[e.Claim.ID] == e.Position {
				delete(d.confirmed, e.Claim.ID)
				d.mayBeDueAgain(&e.Claim)
			}
		case land.AsteroidPut:
			panic("store: the put of an asteroid cannot be rolled back")
		case land.Noop:
		}
		if i < d.counted {
			d.count(e, -1)
			d.counted = i
		}
		d.events = d.events[:i]
	}
}

// Len is the number of live claims.
func (d *Draft) Len() int { return d.live }

// Asteroids is the number of asteroids.
func (d *Draft) Asteroids() int { return d.store.asteroids.Len() + d.created }

// Claim returns a live claim.
func (d *Draft) Claim(id land.Position) (land.Claim, bool) {
	if id <= 0 || id >= d.Next() || d.removed[id] {
		return land.Claim{}, false
	}
	if at := d.confirmed[id]; at != 0 {
		return d.events[at-d.first].Claim, true
	}
	if id < d.first {
		return d.store.records.claim(id)
	}
	// A claim's id is the position of the event that granted it.
	if c := &d.events[id-d.first].Claim; c.ID == id {
		return *c, true
	}
	return land.Claim{}, false
}

// Replacement returns the live claim that replaces another.
func (d *Draft) Replacement(id land.Position) (land.Claim, bool) {
	if added, found := d.replacements[id]; found {
		return d.Claim(added)
	}
	return d.Claim(d.store.replacements.get(id))
}

// ByRef returns the live claim that an owner has under a ref on an asteroid.
func (d *Draft) ByRef(asteroid, owner, ref string) (land.Claim, bool) {
	if added, found := d.refs[draftRef{asteroid, owner, ref}]; found {
		return d.Claim(added)
	}
	where, known := d.store.ownerOn(asteroid, owner)
	if !known {
		return land.Claim{}, false
	}
	return d.Claim(d.store.refs.find(refKey{ref, where}, &d.store.records))
}

// Rules returns the rules of an asteroid, and false if there is none.
func (d *Draft) Rules(asteroid string) (land.Rules, bool) {
	a := d.asteroid(asteroid)
	return a.rules, a.exists
}

// Holder returns the live claim on an identical plot.
func (d *Draft) Holder(asteroid string, plot land.Plot) (land.Claim, bool) {
	id := d.asteroid(asteroid).added.Root().Find(plot)
	if id == 0 {
		id = d.store.shards.get(asteroid, plot)
	}
	return d.Claim(id)
}

// Overlapping returns any live claim that shares land with a plot. It ignores the claim except, which may be 0.
func (d *Draft) Overlapping(asteroid string, plot land.Plot, except land.Position) (land.Claim, bool) {
	var found land.Position
	d.eachOverlapping(d.asteroid(asteroid), plot, func(e geometry.Entry) bool {
		if e.ID != except {
			found = e.ID
		}
		return found == 0
	})
	return d.Claim(found)
}

// eachOverlapping visits the live claims that share land with a plot, until visit returns false.
func (d *Draft) eachOverlapping(a *draftAsteroid, plot land.Plot, visit func(geometry.Entry) bool) {
	if a.added.Root().EachOverlapping(plot, visit) {
		a.before.EachOverlapping(plot, func(e geometry.Entry) bool { return d.removed[e.ID] || visit(e) })
	}
}

// Owned is the number of live claims that an owner has on an asteroid.
func (d *Draft) Owned(asteroid, owner string) int {
	for ; d.counted < len(d.events); d.counted++ {
		d.count(&d.events[d.counted], +1)
	}
	owned := d.gains[draftOwner{asteroid, owner}]
	if where, known := d.store.ownerOn(asteroid, owner); known {
		owned += int(d.store.owners.owned.get(where))
	}
	return owned
}

// count adds an event to the gains, or with a sign of -1 takes it out.
func (d *Draft) count(e *land.Event, sign int) {
	switch owner := (draftOwner{e.Claim.Asteroid, e.Claim.Owner}); e.Type {
	case land.Staked:
		d.gains[owner] += sign
	case land.Released:
		d.gains[owner] -= sign
	default:
	}
}

// Summary describes an asteroid.
func (d *Draft) Summary(asteroid string) Summary {
	a := d.asteroid(asteroid)
	all := a.before.TotalsWithout(slices.Clone(a.removed)).Plus(a.added.Root().Totals())
	return summaryOf(land.Asteroid{Name: asteroid, Rules: a.rules}, all)
}

// AsteroidsWithDueHolds names the asteroids on which a stored hold expires at or before now, the longest overdue first.
// It ignores the draft's events.
func (d *Draft) AsteroidsWithDueHolds(now time.Time) []string {
	var names []string
	d.store.holds.earliest.Scan(func(h hold) bool {
		due := h.expiresAt <= now.UnixMilli()
		if due {
			names = append(names, d.store.records.asteroids.get(h.asteroid).Name)
		}
		return due
	})
	return names
}

// DueHolds yields the stored holds of an asteroid that expire at or before now, the earliest first. It skips those
// that the draft has released or confirmed. The caller may add events meanwhile.
func (d *Draft) DueHolds(asteroid string, now time.Time) iter.Seq[land.Claim] {
	return func(yield func(land.Claim) bool) {
		a := d.asteroid(asteroid)
		if !a.stored {
			return
		}
		allGone := true // so far
		for h := range d.store.holds.from(a.dueFrom) {
			if h.expiresAt > now.UnixMilli() {
				return
			}
			if allGone {
				a.dueFrom = h
			}
			if c, live := d.Claim(h.id); live && c.IsHold() && !yield(c) {
				return
			}
			allGone = allGone && (d.removed[h.id] || d.confirmed[h.id] != 0)
		}
	}
}
