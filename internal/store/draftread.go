package store

import (
	"slices"

	"gridstake/internal/land"
)

// Len is the number of live claims.
func (d *Draft) Len() int { return d.live }

// Asteroids is the number of asteroids.
func (d *Draft) Asteroids() int { return len(d.store.asteroids) + d.created }

// Claim returns a live claim.
func (d *Draft) Claim(id land.Position) (land.Claim, bool) {
	if id <= 0 || id >= d.Next() || d.removed[id] {
		return land.Claim{}, false
	}
	if at := d.changed[id]; at != 0 {
		return d.events[at-d.first].Claim, true
	}
	if id < d.first {
		return d.store.claim(id)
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
	return d.Claim(d.store.replacements[id])
}

// ByRef returns the live claim that an owner has under a ref on an asteroid.
func (d *Draft) ByRef(asteroid, owner, ref string) (land.Claim, bool) {
	if added, found := d.refs[draftRef{asteroid, owner, ref}]; found {
		return d.Claim(added)
	}
	h, known := d.store.holdingOf(asteroid, owner)
	if !known {
		return land.Claim{}, false
	}
	return d.Claim(d.store.refs.find(refKey{ref, h}, &d.store.rows))
}

// Rules returns the rules of an asteroid, and false if there is none. The methods below need one that exists.
func (d *Draft) Rules(asteroid string) (land.Rules, bool) {
	if a := d.asteroid(asteroid); a != nil {
		return a.rules, true
	}
	return land.Rules{}, false
}

// Holder returns the live claim on this very plot.
func (d *Draft) Holder(asteroid string, plot land.Plot) (land.Claim, bool) {
	a := d.asteroid(asteroid)
	id := a.added.root.find(plot)
	if id == 0 && a.stored != nil {
		id = a.stored.shards.get(plot)
	}
	return d.Claim(id)
}

// Overlapping returns one of the live claims that share land with a plot.
func (d *Draft) Overlapping(asteroid string, plot land.Plot) (land.Claim, bool) {
	return d.OverlappingOther(asteroid, plot, 0)
}

// OverlappingOther is Overlapping, but passes over one claim.
func (d *Draft) OverlappingOther(asteroid string, plot land.Plot, except land.Position) (land.Claim, bool) {
	var found land.Position
	d.eachOverlapping(asteroid, plot, func(e entry) bool {
		if e.id != except {
			found = e.id
		}
		return found == 0
	})
	return d.Claim(found)
}

// eachOverlapping visits the live claims that share land with a plot, until visit returns false.
func (d *Draft) eachOverlapping(asteroid string, plot land.Plot, visit func(entry) bool) {
	a := d.asteroid(asteroid)
	if a.added.root.eachOverlapping(plot, visit) {
		a.storedRoot().eachOverlapping(plot, func(e entry) bool { return d.removed[e.id] || visit(e) })
	}
}

// Owned is the number of live claims that an owner has on an asteroid.
func (d *Draft) Owned(asteroid, owner string) int {
	for ; d.counted < len(d.events); d.counted++ {
		mutate(d.gains, &d.events[d.counted])
	}
	owned := d.gains[draftHolding{asteroid, owner}]
	if h, known := d.store.holdingOf(asteroid, owner); known {
		owned += d.store.owners.held(h)
	}
	return owned
}

// Summary describes an asteroid.
func (d *Draft) Summary(asteroid string) Summary {
	a := d.asteroid(asteroid)
	all := a.storedRoot().totalsWithout(slices.Clone(a.removed)).plus(a.added.root.totals())
	return summaryOf(land.Asteroid{Name: asteroid, Rules: a.rules}, all)
}
