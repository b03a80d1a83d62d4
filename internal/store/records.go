package store

import (
	"time"

	"gridstake/internal/geometry"
	"gridstake/internal/land"
)

// records are the asteroids and the live claims at one position, without any index. A copy takes constant time.
type records struct {
	revision  land.Revision
	asteroids table[asteroidIndex, land.Asteroid]
	owners    table[ownerIndex, string]
	claims    table[land.Position, record]
	extras    table[land.Position, extra] // only those that are not zero
	textBytes int                         // the memory of the owners' names and the refs
}

type (
	asteroidIndex uint32 // numbers the asteroids in order of creation
	ownerIndex    uint32 // numbers an owner, for as long as they have a claim
)

// An ownerOnAsteroid is the scope of a quota, and of a ref.
type ownerOnAsteroid struct {
	owner    ownerIndex
	asteroid asteroidIndex
}

// A record is a live claim in 32 bytes. It holds no pointer, so the garbage collector never reads it.
type record struct {
	plot     land.Plot
	stakedAt int64 // Unix milliseconds
	ownerOnAsteroid
}

// An extra holds the optional fields of a claim. Most claims have none.
type extra struct {
	ref       string
	expiresAt int64 // Unix milliseconds; 0 unless the claim is a hold
	replaces  land.Position
	origin    land.Reason
}

func expiryOf(c *land.Claim) int64 {
	if !c.IsHold() {
		return 0
	}
	return c.ExpiresAt.UnixMilli()
}

// A row is all that is stored of one claim.
type row struct {
	id land.Position
	record
	extra
}

func (r *row) hasExtra() bool { return r.extra != extra{} }

func (r *row) entry() geometry.Entry { return geometry.Entry{Plot: r.plot, ID: r.id} }

// copy returns records that later changes do not affect.
func (t *records) copy() *records {
	return &records{t.revision, t.asteroids.copy(), t.owners.copy(), t.claims.copy(), t.extras.copy(), t.textBytes}
}

// row reports false unless the claim is live.
func (t *records) row(id land.Position) (row, bool) {
	if stored := t.claims.get(id); stored != nil {
		return rowOf(id, stored, t.extras.get(id)), true
	}
	return row{}, false
}

// rowOf joins a record and its extra, which may be nil.
func rowOf(id land.Position, stored *record, x *extra) row {
	if x == nil {
		return row{id: id, record: *stored}
	}
	return row{id, *stored, *x}
}

// claim reports false unless the claim is live.
func (t *records) claim(id land.Position) (land.Claim, bool) {
	r, live := t.row(id)
	if !live {
		return land.Claim{}, false
	}
	return t.claimOf(&r), true
}

func (t *records) claimOf(r *row) land.Claim {
	c := land.Claim{
		ID:       r.id,
		Asteroid: t.asteroids.get(r.asteroid).Name,
		Owner:    *t.owners.get(r.owner),
		Plot:     r.plot,
		StakedAt: time.UnixMilli(r.stakedAt).UTC(),
		Ref:      r.ref,
		Replaces: r.replaces,
		Origin:   r.origin,
	}
	if r.expiresAt != 0 {
		c.ExpiresAt = time.UnixMilli(r.expiresAt).UTC()
	}
	return c
}

func (t *records) insert(r *row) {
	t.claims.set(r.id, r.record)
	t.textBytes += textBytes(r.ref)
	if r.hasExtra() {
		t.extras.set(r.id, r.extra)
	}
}

// delete takes out a live claim, and returns it.
func (t *records) delete(id land.Position) row {
	r := row{id: id, record: t.claims.remove(id)}
	if t.extras.get(id) != nil {
		r.extra = t.extras.remove(id)
	}
	t.textBytes -= textBytes(r.ref)
	return r
}

// setExpiry stores the expiry of a live claim.
func (t *records) setExpiry(c *land.Claim) (before, after row) {
	before, _ = t.row(c.ID)
	after = before
	after.expiresAt = expiryOf(c)
	switch {
	case after.hasExtra():
		t.extras.set(c.ID, after.extra)
	case before.hasExtra():
		t.extras.remove(c.ID)
	}
	return before, after
}
