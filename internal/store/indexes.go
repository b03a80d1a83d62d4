package store

import (
	"hash/maphash"
	"iter"
	"math"
	"strings"

	"github.com/tidwall/btree"
	"gridstake/internal/land"
)

// This file has the indexes by owner, by ref and by expiry.

// owners numbers those who have a claim, and lists the claims of each.
// The claims that have no owner are listed under the empty name.
type owners struct {
	byName hashMap[string, *owner]
	owned  hashMap[ownerOnAsteroid, int32]
	next   ownerIndex // where the search for an unused index starts
}

type owner struct {
	index  ownerIndex
	claims idList
}

// addOwned changes the number of an owner's claims on an asteroid.
func (o *owners) addOwned(where ownerOnAsteroid, change int32) {
	if n := o.owned.get(where) + change; n > 0 {
		o.owned.set(where, n)
	} else {
		o.owned.delete(where)
	}
}

// ensureOwner returns the index of an owner who is about to get a claim.
func (s *Store) ensureOwner(name string) ownerIndex {
	o := &s.owners
	if known := o.byName.get(name); known != nil {
		return known.index
	}
	// Indexes are used again, to keep them dense. At least half of those below the limit are unused.
	for limit := ownerIndex(2*o.byName.len + 1); o.next >= limit || s.records.owners.get(o.next) != nil; {
		if o.next++; o.next >= limit {
			o.next = 0
		}
	}
	name = strings.Clone(name) // It may be part of a large buffer.
	o.byName.set(name, &owner{index: o.next})
	s.records.owners.set(o.next, name)
	s.records.textBytes += textBytes(name)
	return o.next
}

// forgetOwner frees the index of an owner who has no claim left. A view has its own copy of the name.
func (s *Store) forgetOwner(index ownerIndex) {
	name := s.records.owners.remove(index)
	s.records.textBytes -= textBytes(name)
	s.owners.byName.delete(name)
}

// ownerOn reports false if the asteroid does not exist, or the owner has no claim anywhere.
func (s *Store) ownerOn(asteroid, name string) (ownerOnAsteroid, bool) {
	a, exists := s.asteroids.Get(asteroid)
	if o := s.owners.byName.get(name); exists && o != nil {
		return ownerOnAsteroid{o.index, a}, true
	}
	return ownerOnAsteroid{}, false
}

// A refKey names at most one live claim.
type refKey struct {
	ref string
	ownerOnAsteroid
}

func (r *row) refKey() refKey { return refKey{r.ref, r.ownerOnAsteroid} }

// refs finds claims by their ref, with or without the owner. Most refs are order numbers that only one claim has.
// Each of those takes one entry in a map from its hash, which holds no pointer for the garbage collector to follow.
type refs struct {
	sole hashMap[uint64, land.Position]

	// While several claims have refs with the same hash, they are in these instead.
	shared hashMap[uint64, *idList]
	byKey  hashMap[refKey, land.Position]
}

func hashOf(ref string) uint64 { return maphash.String(hashSeed, ref) }

// add indexes a claim whose id is greater than all before it.
func (x *refs) add(r *row, live *records) {
	hash := hashOf(r.ref)
	ids := x.shared.get(hash)
	if ids == nil {
		id := x.sole.get(hash)
		if id == 0 {
			x.sole.set(hash, r.id)
			return
		}
		first, _ := live.row(id)
		ids = &idList{}
		ids.add(id)
		x.sole.delete(hash)
		x.shared.set(hash, ids)
		x.byKey.set(first.refKey(), id)
	}
	ids.add(r.id)
	x.byKey.set(r.refKey(), r.id)
}

func (x *refs) remove(r *row, live *records) {
	hash := hashOf(r.ref)
	ids := x.shared.get(hash)
	if ids == nil {
		x.sole.delete(hash)
		return
	}
	x.byKey.delete(r.refKey())
	if ids.remove(r.id); ids.len == 1 {
		last, _ := live.row(ids.last())
		x.byKey.delete(last.refKey())
		x.shared.delete(hash)
		x.sole.set(hash, last.id)
	}
}

// find returns 0 if no claim has the key.
func (x *refs) find(key refKey, live *records) land.Position {
	if id := x.sole.get(hashOf(key.ref)); id != 0 {
		if r, _ := live.row(id); r.refKey() == key {
			return id
		}
	}
	return x.byKey.get(key)
}

// candidates lists claims that include all those with a ref.
func (x *refs) candidates(ref string) *idList {
	hash := hashOf(ref)
	if ids := x.shared.get(hash); ids != nil {
		return ids
	}
	ids := &idList{}
	if id := x.sole.get(hash); id != 0 {
		ids.add(id)
	}
	return ids
}

// A hold is a claim that expires, as the index of holds knows it.
type hold struct {
	expiresAt int64 // Unix milliseconds
	id        land.Position
	asteroid  asteroidIndex
}

func (r *row) hold() hold { return hold{r.expiresAt, r.id, r.asteroid} }

func (h hold) expiresBefore(other hold) bool {
	return h.expiresAt < other.expiresAt || h.expiresAt == other.expiresAt && h.id < other.id
}

// beforeAllOn sorts before the holds of an asteroid.
func beforeAllOn(a asteroidIndex) hold { return hold{expiresAt: math.MinInt64, asteroid: a} }

// holds orders the claims that are holds by expiry, and then by id. It ignores a claim whose expiry is 0.
type holds struct {
	on       []*btree.BTreeG[hold] // by asteroidIndex
	earliest *btree.BTreeG[hold]   // the earliest hold of each asteroid
	len      int
}

func newHoldTree() *btree.BTreeG[hold] {
	return btree.NewBTreeGOptions(hold.expiresBefore, btree.Options{NoLocks: true})
}

// from yields the holds of one asteroid, beginning at one that need not exist.
func (x *holds) from(first hold) iter.Seq[hold] {
	return func(yield func(hold) bool) { x.on[first.asteroid].Ascend(first, yield) }
}

func (x *holds) add(h hold) {
	if h.expiresAt == 0 {
		return
	}
	tree := x.on[h.asteroid]
	if first, found := tree.Min(); !found || h.expiresBefore(first) {
		x.earliest.Set(h)
		x.earliest.Delete(first)
	}
	tree.Load(h) // Load is Set, but quicker where the new hold is the last.
	x.len++
}

func (x *holds) remove(h hold) {
	if h.expiresAt == 0 {
		return
	}
	tree := x.on[h.asteroid]
	tree.Delete(h)
	if first, found := tree.Min(); found && h.expiresBefore(first) {
		x.earliest.Set(first)
	}
	x.earliest.Delete(h)
	x.len--
}
