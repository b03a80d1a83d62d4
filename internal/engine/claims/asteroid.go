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

// An Amendment changes the rules of an asteroid.
type Amendment struct {
	Asteroid  string
	MayCreate bool
	// Change is given the rules as they stand, or none for a new asteroid, and returns the new rules or a refusal.
	// The sequencer runs it under the journal's lock, so that no other change can come between. It must be quick.
	Change func(land.Rules) (land.Rules, error)
}

// SetRules creates an asteroid or changes its rules, and returns once that is durable.
// It is never put off, so that an admin can close an asteroid that is swamped.
func (r *Registry) SetRules(by Actor, a Amendment) (summary store.Summary, created bool, refusal error) {
	err := r.submit(1, func(round *round) (putOff bool) {
		round.takeTurn(a.Asteroid) // only so that the summary leaves out the holds that are due
		summary, created, refusal = round.amend(by, a)
		round.charge(a.Asteroid)
		return false
	})
	if err != nil {
		return store.Summary{}, false, err
	}
	return summary, created, refusal
}

func (r *round) amend(by Actor, amendment Amendment) (_ store.Summary, created bool, err error) {
	a, exists := r.asteroid(amendment.Asteroid)
	if !exists && !amendment.MayCreate {
		return store.Summary{}, false, unknownAsteroid(a.Name)
	}
	if !exists && r.draft.Asteroids() >= maxAsteroids {
		return store.Summary{}, false, fmt.Errorf("%w: it holds its limit of %d asteroids", ErrFull, maxAsteroids)
	}
	if a.Rules, err = amendment.Change(a.Rules); err != nil {
		return store.Summary{}, false, err
	}
	r.draft.Add(land.Event{Type: land.AsteroidPut, At: r.now, By: by.Name, Asteroid: &a})
	return r.draft.Summary(a.Name), !exists, nil
}

func (r *round) asteroid(name string) (_ land.Asteroid, exists bool) {
	rules, exists := r.draft.Rules(name)
	return land.Asteroid{Name: name, Rules: rules}, exists
}

// A BulkRelease gives up the claims that match a filter.
type BulkRelease struct {
	Filter  land.Filter
	Through *land.Position // if set, later ids are spared
}

// ReleaseMany releases the oldest claims that match, in one commit. It does bounded work, and reports whether to ask again.
// Those that name no asteroid take their turns as if they were on one of their own.
func (r *Registry) ReleaseMany(by Actor, bulk BulkRelease) (released int, more bool, refusal error) {
	err := r.submit(1, func(round *round) (putOff bool) {
		if !round.takeTurn(bulk.Filter.Asteroid) {
			refusal = errBusy
			return round.mayWait()
		}
		released, more, refusal = round.releaseMany(by, bulk)
		round.charge(bulk.Filter.Asteroid)
		return false
	})
	if err != nil {
		return 0, false, err
	}
	return released, more, refusal
}

func (r *round) releaseMany(by Actor, bulk BulkRelease) (released int, more bool, err error) {
	if name := bulk.Filter.Asteroid; name != "" {
		a, exists := r.asteroid(name)
		if !exists {
			return 0, false, unknownAsteroid(name)
		}
		if err := checkAdminOnly(a, by); err != nil {
			return 0, false, err
		}
	}
	through := r.draft.Next() - 1
	if bulk.Through != nil {
		through = min(through, *bulk.Through)
	}
	var spare func(land.Rules) bool
	if by.Player {
		spare = func(rules land.Rules) bool { return rules.AdminOnly }
	}
	claims, more := r.draft.Select(bulk.Filter, through, maxBulkRelease, spare)
	for _, claim := range claims {
		if r.isDue(claim) { // It has ended by itself, so it is not this request that releases it.
			r.expire(claim)
		}
	}
	for _, claim := range claims {
		if !r.isDue(claim) {
			r.free(claim, "", by)
			released++
		}
	}
	return released, more, nil
}
