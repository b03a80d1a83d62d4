package store

import "gridstake/internal/land"

// What each thing takes of the heap, in bytes, with its share of the spare capacity in maps, slices and trees.
// TestBytesFollowsTheHeap checks these against the real heap.
const (
	bytesPerClaim       = 142 // its record, and its entries in a shard, a plot tree and two lists of ids
	bytesPerBlock       = 90  // of records or of extras
	bytesPerExtra       = 62
	bytesPerHold        = 56
	bytesPerReplacement = 32
	bytesPerOwner       = 160
	bytesPerQuota       = 25 // the count of an owner's claims on one asteroid
	bytesPerSoleRef     = 32
	bytesPerSharedRef   = 64  // for each claim that has it
	bytesPerRefList     = 110 // for each ref that is shared
	bytesPerAsteroid    = 800
	bytesPerShardMap    = 310 // An asteroid has one in each shard that has any of its plots.
)

// textBytes is the memory of a string, which the allocator rounds up.
func textBytes(text string) int {
	if len(text) > 256 {
		return (len(text) + 31) &^ 31
	}
	return (len(text) + 15) &^ 15
}

// Bytes estimates the heap that the asteroids and the live claims take, with all their indexes. It takes constant
// time, and depends only on what is live, so it is the same after a restart and on every replica.
func (s *Store) Bytes() int64 {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.bytes()
}

func (s *Store) bytes() int64 {
	r := &s.records
	return int64(r.textBytes +
		bytesPerClaim*r.claims.len +
		bytesPerBlock*(r.claims.blocks.Len()+r.extras.blocks.Len()) +
		bytesPerExtra*r.extras.len +
		bytesPerHold*s.holds.len +
		bytesPerReplacement*s.replacements.len +
		bytesPerOwner*r.owners.len +
		bytesPerQuota*s.owners.owned.len +
		bytesPerSoleRef*s.refs.sole.len +
		bytesPerSharedRef*s.refs.byKey.len +
		bytesPerRefList*s.refs.shared.len +
		bytesPerAsteroid*r.asteroids.len +
		bytesPerShardMap*s.shardMaps)
}

// Bytes is about what [Store.Bytes] will be once the draft is committed. It errs on the high side, as it takes each
// stake for that of a new owner, and each release for that of an owner who has other claims.
func (d *Draft) Bytes() int64 {
	return d.store.bytes() + int64(d.addedBytes+bytesPerAsteroid*d.created)
}

// draftBytes is what an event adds to [Draft.Bytes].
func draftBytes(e *land.Event) int {
	c := &e.Claim
	bytes := bytesPerClaim + textBytes(c.Ref)
	if c.Ref != "" {
		bytes += bytesPerSoleRef
	}
	if c.Ref != "" || c.IsHold() || c.Replaces != 0 {
		bytes += bytesPerExtra
	}
	if c.IsHold() {
		bytes += bytesPerHold
	}
	switch e.Type {
	case land.Staked:
		return bytes + bytesPerOwner + bytesPerQuota + textBytes(c.Owner)
	case land.Released:
		return -bytes
	default:
		return 0
	}
}
