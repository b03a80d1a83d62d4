package store

import (
	"iter"
	"math"
	"time"

	"github.com/tidwall/btree"

	"gridstake/internal/land"
)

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
	all      *btree.BTreeG[hold] // one asteroid's after another's
	earliest *btree.BTreeG[hold] // of each asteroid
}

func newHolds() holds {
	byAsteroid := func(a, b hold) bool { return a.asteroid < b.asteroid || a.asteroid == b.asteroid && a.expiresBefore(b) }
	options := btree.Options{NoLocks: true}
	return holds{btree.NewBTreeGOptions(byAsteroid, options), btree.NewBTreeGOptions(hold.expiresBefore, options)}
}

// from yields the holds of one asteroid, beginning at one that need not exist.
func (x holds) from(first hold) iter.Seq[hold] {
	return func(yield func(hold) bool) {
		x.all.Ascend(first, func(h hold) bool { return h.asteroid == first.asteroid && yield(h) })
	}
}

func (x holds) earliestOn(a asteroidIndex) (hold, bool) {
	for h := range x.from(beforeAllOn(a)) {
		return h, true
	}
	return hold{}, false
}

func (x holds) add(h hold) {
	if h.expiresAt == 0 {
		return
	}
	if earliest, found := x.earliestOn(h.asteroid); !found || h.expiresBefore(earliest) {
		x.earliest.Delete(earliest)
		x.earliest.Set(h)
	}
	x.all.Load(h) // Load is Set, but quicker where the new hold is the last.
}

func (x holds) remove(h hold) {
	if h.expiresAt == 0 {
		return
	}
	x.all.Delete(h)
	if _, wasEarliest := x.earliest.Delete(h); wasEarliest {
		if next, found := x.earliestOn(h.asteroid); found {
			x.earliest.Set(next)
		}
	}
}

// Holds is the number of live claims that are holds.
func (s *Store) Holds() int {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.holds.all.Len()
}

// AsteroidsWithDueHolds names the asteroids on which a stored hold expires at or before now, the longest overdue first.
// It takes no notice of the draft's events.
func (d *Draft) AsteroidsWithDueHolds(now time.Time) []string {
	var names []string
	d.store.holds.earliest.Scan(func(h hold) bool {
		due := h.expiresAt <= now.UnixMilli()
		if due {
			names = append(names, d.store.asteroids[h.asteroid].Name)
		}
		return due
	})
	return names
}

// DueHolds yields the stored holds of an asteroid that expire at or before now, the earliest first, but for those
// that the draft has released or confirmed. The caller may add events meanwhile.
func (d *Draft) DueHolds(asteroid string, now time.Time) iter.Seq[land.Claim] {
	return func(yield func(land.Claim) bool) {
		a := d.asteroid(asteroid)
		if a == nil || a.stored == nil {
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
			allGone = allGone && (d.removed[h.id] || d.changed[h.id] != 0)
		}
	}
}

// mayBeDueAgain lets DueHolds find a claim whose release or confirm has been taken back.
func (d *Draft) mayBeDueAgain(c *land.Claim) {
	a := d.asteroid(c.Asteroid)
	if r, stored := d.store.row(c.ID); stored && r.expiresAt != 0 && r.hold().expiresBefore(a.dueFrom) {
		a.dueFrom = r.hold()
	}
}
