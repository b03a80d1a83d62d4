package claims

import (
	"fmt"

	"gridstake/internal/land"
	"gridstake/internal/store"
)

// This file has the two changes that are about a whole asteroid: new rules, and a release of many claims.

const (
	// maxAsteroids is how many asteroids a registry holds.
	maxAsteroids = 10_000
	// maxBulkRelease is how many claims one bulk release releases.
	maxBulkRelease = 4000
)

// A RulesChange changes the rules of an asteroid.
type RulesChange struct {
	Asteroid  string
	MayCreate bool
	// Change is given the rules as they stand, or none for a new asteroid, and returns the new rules or a rejection.
	// The sequencer runs it under the journal's lock, so that no other change can come between. It must be quick.
	Change func(land.Rules) (land.Rules, error)
}

// ChangeRules creates an asteroid or changes its rules, and returns once that is durable.
// It has priority and is never deferred, so that an admin can close an asteroid that is swamped.
func (r *Registry) ChangeRules(by Actor, a RulesChange) (summary store.Summary, created bool, rejection error) {
	err := r.submit(priorityLane, 1, func(b *commitBatch) (deferred bool) {
		b.mayDecide(a.Asteroid) // only so that the summary leaves out the holds that are due
		summary, created, rejection = b.changeRules(by, a)
		b.charge(a.Asteroid)
		return false
	})
	if err != nil {
		return store.Summary{}, false, err
	}
	return summary, created, rejection
}

func (b *commitBatch) changeRules(by Actor, change RulesChange) (_ store.Summary, created bool, err error) {
	a, exists := b.asteroid(change.Asteroid)
	if !exists && !change.MayCreate {
		return store.Summary{}, false, unknownAsteroid(a.Name)
	}
	if !exists && b.draft.Asteroids() >= maxAsteroids {
		return store.Summary{}, false, fmt.Errorf("%w: it holds its limit of %d asteroids", ErrFull, maxAsteroids)
	}
	if a.Rules, err = change.Change(a.Rules); err != nil {
		return store.Summary{}, false, err
	}
	b.draft.Add(land.Event{Type: land.AsteroidPut, At: b.now, By: by.Name, Asteroid: &a})
	return b.draft.Summary(a.Name), !exists, nil
}

func (b *commitBatch) asteroid(name string) (_ land.Asteroid, exists bool) {
	rules, exists := b.draft.Rules(name)
	return land.Asteroid{Name: name, Rules: rules}, exists
}

// A BulkRelease gives up the claims that match a filter.
type BulkRelease struct {
	Filter  land.Filter
	Through *land.Position // if set, later ids are spared
}

// ReleaseMany releases the oldest claims that match, in one commit. It does bounded work, and reports whether to ask
// again. Bulk releases that name no asteroid share the time of one asteroid among them.
func (r *Registry) ReleaseMany(by Actor, bulk BulkRelease) (released int, more bool, rejection error) {
	err := r.submit(normalLane, 1, func(b *commitBatch) (deferred bool) {
		if !b.mayDecide(bulk.Filter.Asteroid) {
			rejection = errBusy
			return b.mayDefer()
		}
		released, more, rejection = b.releaseMany(by, bulk)
		b.charge(bulk.Filter.Asteroid)
		return false
	})
	if err != nil {
		return 0, false, err
	}
	return released, more, rejection
}

func (b *commitBatch) releaseMany(by Actor, bulk BulkRelease) (released int, more bool, err error) {
	if name := bulk.Filter.Asteroid; name != "" {
		a, exists := b.asteroid(name)
		if !exists {
			return 0, false, unknownAsteroid(name)
		}
		if err := checkAdminOnly(a, by); err != nil {
			return 0, false, err
		}
	}
	through := b.draft.Next() - 1
	if bulk.Through != nil {
		through = min(through, *bulk.Through)
	}
	var spare func(land.Rules) bool
	if by.Player {
		spare = func(rules land.Rules) bool { return rules.AdminOnly }
	}
	claims, more := b.draft.Select(bulk.Filter, through, maxBulkRelease, spare)
	for _, claim := range claims {
		if b.isDue(claim) { // It has ended by itself, so it is not this request that releases it.
			b.expire(claim)
		}
	}
	for _, claim := range claims {
		if !b.isDue(claim) {
			b.free(claim, "", by)
			released++
		}
	}
	return released, more, nil
}
