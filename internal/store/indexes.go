package store

import (
	"hash/maphash"
	"iter"
	"math"

	"github.com/tidwall/btree"
	"gridstake/internal/land"
)

// This file has the indexes by owner, by ref and by expiry.

// owners numbers those who have a claim, and lists the claims of each.
// The claims that have no owner are listed under the empty name.
type owners struct {
	indexes map[string]ownerIndex
	claims  []idList     // by ownerIndex
	vacant  []ownerIndex // to be used again
	owned   map[ownerOnAsteroid]int32
}

func newOwners() owners {
	return owners{indexes: map[string]ownerIndex{}, owned: map[ownerOnAsteroid]int32{}}
}

func (o *owners) add(where ownerOnAsteroid, id land.Position) {
	o.claims[where.owner].add(id)
	o.owned[where]++
}

// remove returns how many claims the owner has left, on all asteroids.
func (o *owners) remove(where ownerOnAsteroid, id land.Position) (left int) {
	if o.owned[where]--; o.owned[where] == 0 {
		delete(o.owned, where)
	}
	o.claims[where.owner].remove(id)
	return o.claims[where.owner].len
}

// ensureOwner returns the index of an owner who is about to get a claim.
func (s *Store) ensureOwner(name string) ownerIndex {
	o := &s.owners
	index, known := o.indexes[name]
	if known {
		return index
	}
	if last := len(o.vacant) - 1; last >= 0 {
		index, o.vacant = o.vacant[last], o.vacant[:last]
	} else {
		index, o.claims = ownerIndex(len(o.claims)), append(o.claims, idList{})
	}
	o.indexes[name] = index
	s.records.owners.set(index, name)
	return index
}

// forgetOwner frees the index of an owner who has no claim left. A view has its own copy of the name.
func (s *Store) forgetOwner(index ownerIndex) {
	delete(s.owners.indexes, s.records.owners.remove(index))
	s.owners.vacant = append(s.owners.vacant, index)
}

// ownerOn reports false if the asteroid does not exist, or the owner has no claim anywhere.
func (s *Store) ownerOn(asteroid, owner string) (ownerOnAsteroid, bool) {
	a, exists := s.asteroids.Get(asteroid)
	o, known := s.owners.indexes[owner]
	return ownerOnAsteroid{o, a}, exists && known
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
	seed maphash.Seed
	sole map[uint64]land.Position

	// Once a second claim's ref has the same hash, it moves to these until no claim has it.
	shared map[uint64]*idList
	byKey  map[refKey]land.Position
}

func newRefs() refs {
	return refs{maphash.MakeSeed(), map[uint64]land.Position{}, map[uint64]*idList{}, map[refKey]land.Position{}}
}

// add indexes a claim whose id is greater than all before it.
func (x *refs) add(r *row, live *records) {
	hash := maphash.String(x.seed, r.ref)
	if x.shared[hash] == nil {
		id, taken := x.sole[hash]
		if !taken {
			x.sole[hash] = r.id
			return
		}
		delete(x.sole, hash)
		first, _ := live.row(id)
		x.shared[hash] = &idList{}
		x.share(hash, &first)
	}
	x.share(hash, r)
}

func (x *refs) share(hash uint64, r *row) {
	x.shared[hash].add(r.id)
	x.byKey[r.refKey()] = r.id
}

func (x *refs) remove(r *row) {
	hash := maphash.String(x.seed, r.ref)
	ids := x.shared[hash]
	if ids == nil {
		delete(x.sole, hash)
		return
	}
	delete(x.byKey, r.refKey())
	ids.remove(r.id)
	if ids.len == 0 {
		delete(x.shared, hash)
	}
}

// find returns 0 if no claim has the key.
func (x *refs) find(key refKey, live *records) land.Position {
	if id, found := x.sole[maphash.String(x.seed, key.ref)]; found {
		if r, _ := live.row(id); r.refKey() == key {
			return id
		}
	}
	return x.byKey[key]
}

// candidates lists claims that include all those with a ref.
func (x *refs) candidates(ref string) *idList {
	hash := maphash.String(x.seed, ref)
	if ids := x.shared[hash]; ids != nil {
		return ids
	}
	ids := &idList{}
	if id, found := x.sole[hash]; found {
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
	earliest *btree.BTreeG[hold]   // the first of each of those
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
