package claims

import (
	"fmt"
	"time"

	"gridstake/internal/land"
	"gridstake/internal/store"
)

// maxAsteroids is how many asteroids a registry holds.
const maxAsteroids = 10_000

// A Stake asks for a plot.
type Stake struct {
	Asteroid string
	Owner    string // empty for nobody in particular
	Plot     land.Plot
	Override bool   // skips the asteroid's rules, but never takes land that is held
	By       string // who asks, for the journal
}

// An Outcome answers a Stake: with a Claim, or else with a Refusal.
type Outcome struct {
	Claim    land.Claim
	Repeated bool // the owner held the very plot already, and nothing changed
	Refusal  error
}

// A Release gives up a claim.
type Release struct {
	ID      land.Position
	By      string
	OwnOnly bool // refuses unless By is the claim's owner
}

// A round decides the requests of one batch, in order. It touches nothing but its draft,
// in which each request sees what those before it were granted.
type round struct {
	draft     *store.Draft
	now       time.Time
	maxClaims int
}

func (r *round) stake(s Stake) Outcome {
	rules, exists := r.draft.Rules(s.Asteroid)
	if !exists {
		return Outcome{Refusal: unknownAsteroid(s.Asteroid)}
	}
	conflict, taken := r.draft.Holder(s.Asteroid, s.Plot)
	if taken && s.Owner != "" && conflict.Owner == s.Owner {
		return Outcome{Claim: conflict, Repeated: true}
	}
	if !s.Override {
		if err := r.obeys(s, rules); err != nil {
			return Outcome{Refusal: err}
		}
	}
	if !taken && !rules.AllowOverlaps {
		conflict, taken = r.draft.Overlapping(s.Asteroid, s.Plot)
	}
	if taken {
		return Outcome{Refusal: &TakenError{conflict}}
	}
	if r.draft.Len() >= r.maxClaims {
		return Outcome{Refusal: fmt.Errorf("%w: it holds its limit of %d live claims", ErrFull, r.maxClaims)}
	}
	claim := land.Claim{ID: r.draft.Next(), Asteroid: s.Asteroid, Owner: s.Owner, Plot: s.Plot, StakedAt: r.now}
	r.draft.Add(land.Event{Type: land.Staked, At: r.now, By: s.By, Claim: claim})
	return Outcome{Claim: claim}
}

func (r *round) obeys(s Stake, rules land.Rules) error {
	quota := rules.MaxClaimsPerOwner
	switch {
	case r.now.Before(rules.OpensAt):
		return fmt.Errorf("%w: %s opens at %s", ErrNotOpen, s.Asteroid, stamp(rules.OpensAt))
	case rules.ClosedAt(r.now):
		return fmt.Errorf("%w: %s closed at %s", ErrClosed, s.Asteroid, stamp(rules.ClosesAt))
	case !rules.Bounds.Empty() && !rules.Bounds.Contains(s.Plot):
		return fmt.Errorf("%w: the plot leaves the bounds of %s, %v", ErrBreaksRule, s.Asteroid, rules.Bounds)
	case rules.MaxSide > 0 && int64(s.Plot.LongestSide()) > rules.MaxSide:
		return fmt.Errorf("%w: the plot has a side of %d, and max_side on %s is %d",
			ErrBreaksRule, s.Plot.LongestSide(), s.Asteroid, rules.MaxSide)
	case quota > 0 && s.Owner == "":
		return fmt.Errorf("%w: %s has a quota, so a stake must name an owner", ErrBreaksRule, s.Asteroid)
	case quota > 0 && int64(r.draft.Owned(s.Asteroid, s.Owner)) >= quota:
		return fmt.Errorf("%w: max_claims_per_owner on %s is %d", ErrQuotaReached, s.Asteroid, quota)
	}
	return nil
}

func (r *round) release(rel Release) error {
	claim, live := r.draft.Claim(rel.ID)
	if !live {
		return notLive(rel.ID)
	}
	if rel.OwnOnly && claim.Owner != rel.By {
		return fmt.Errorf("%w: claim %d is not held by %q", ErrNotOwner, rel.ID, rel.By)
	}
	r.draft.Add(land.Event{Type: land.Released, At: r.now, By: rel.By, Claim: claim})
	return nil
}

func (r *round) put(a land.Asteroid, by string) (created bool, refusal error) {
	_, exists := r.draft.Rules(a.Name)
	if !exists && r.draft.Asteroids() >= maxAsteroids {
		return false, fmt.Errorf("%w: it holds its limit of %d asteroids", ErrFull, maxAsteroids)
	}
	r.draft.Add(land.Event{Type: land.AsteroidPut, At: r.now, By: by, Asteroid: &a})
	return !exists, nil
}
