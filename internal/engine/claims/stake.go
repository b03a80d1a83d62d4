package claims

import (
	"fmt"
	"time"

	"gridstake/internal/land"
)

// maxHold is how far ahead a stake's own expiry may lie.
const maxHold = 31_536_000 * time.Second

// A Stake asks for a plot.
type Stake struct {
	Asteroid  string
	Owner     string // empty for nobody in particular
	Ref       string // the owner's key for the claim, if any
	Plot      land.Plot
	MaxShift  int32     // how far the plot may be moved, along each axis, if its land is taken
	StakedAt  time.Time // only for a claim that comes from another system
	ExpiresAt time.Time // makes it a hold that ends then, on any asteroid
	Override  bool      // skips the asteroid's rules, but never takes land that is held
}

func (*Stake) target() (land.Position, bool) { return 0, false }

func (r *round) stake(by Actor, s *Stake) Outcome {
	a, exists := r.asteroid(s.Asteroid)
	if !exists {
		return refused(unknownAsteroid(s.Asteroid))
	}
	earlier, held := r.earlierStake(s)
	if held && s.couldGet(earlier.Plot) {
		return repeated(earlier)
	}
	if err := checkAdminOnly(a, by); err != nil {
		return refused(err)
	}
	if held {
		return refused(refTaken(earlier))
	}
	if err := r.checkTimes(s); err != nil {
		return refused(err)
	}
	if !s.Override {
		if err := r.checkPlot(a, s.Plot); err != nil {
			return refused(err)
		}
		if err := r.checkQuota(a, s.Owner); err != nil {
			return refused(err)
		}
	}
	plot := s.Plot
	if taken := r.checkVacant(a.Name, plot, a.Rules.AllowOverlaps, 0); taken != nil {
		var found bool
		if plot, found = r.nearestFree(a, s); !found {
			return refused(taken)
		}
	}
	if r.draft.Len() >= r.config.MaxClaims {
		return refused(fmt.Errorf("%w: it holds its limit of %d live claims", ErrFull, r.config.MaxClaims))
	}

	claim := land.Claim{Asteroid: a.Name, Owner: s.Owner, Ref: s.Ref, Plot: plot, StakedAt: r.now}
	if !s.StakedAt.IsZero() {
		claim.StakedAt = wholeMilliseconds(s.StakedAt)
	}
	if !s.ExpiresAt.IsZero() {
		claim.ExpiresAt = wholeMilliseconds(s.ExpiresAt)
	} else if a.Rules.HoldSeconds > 0 && !s.Override && s.StakedAt.IsZero() {
		claim.ExpiresAt = r.now.Add(time.Duration(a.Rules.HoldSeconds) * time.Second)
	}
	return r.grant(claim, by)
}

// earlierStake returns the owner's claim that has the stake's ref, or without a ref their claim on the very plot.
func (r *round) earlierStake(s *Stake) (_ land.Claim, held bool) {
	switch {
	case s.Owner == "":
		return land.Claim{}, false
	case s.Ref != "":
		return r.draft.ByRef(s.Asteroid, s.Owner, s.Ref)
	}
	claim, held := r.draft.Holder(s.Asteroid, s.Plot)
	return claim, held && claim.Owner == s.Owner
}

// couldGet reports whether a plot is the one asked for, moved by no more than MaxShift.
func (s *Stake) couldGet(plot land.Plot) bool {
	dx, dy := plot.Min.X-s.Plot.Min.X, plot.Min.Y-s.Plot.Min.Y
	return plot.Width() == s.Plot.Width() && plot.Height() == s.Plot.Height() && max(dx, -dx, dy, -dy) <= s.MaxShift
}

// nearestFree looks for the plot to grant in place of one that is taken.
func (r *round) nearestFree(a land.Asteroid, s *Stake) (_ land.Plot, found bool) {
	if s.MaxShift == 0 {
		return land.Plot{}, false
	}
	bounds := a.Rules.Bounds
	if bounds.Empty() || !bounds.Contains(s.Plot) { // Only an override can have asked for land outside them.
		bounds = land.Grid
	}
	return r.draft.NearestFree(a.Name, s.Plot, s.MaxShift, bounds)
}

// Each check below returns the refusal, or nil. Transfers, resizes and releases use some of them too.

func (r *round) checkTimes(s *Stake) error {
	if !s.StakedAt.IsZero() && wholeMilliseconds(s.StakedAt).After(r.now) {
		return fmt.Errorf("%w: it is %s, and the time is %s", ErrFuture, stamp(s.StakedAt), stamp(r.now))
	}
	if s.ExpiresAt.IsZero() {
		return nil
	}
	if ahead := wholeMilliseconds(s.ExpiresAt).Sub(r.now); ahead <= 0 || ahead > maxHold {
		return fmt.Errorf("%w: it is %s, and the time is %s", ErrExpiry, stamp(s.ExpiresAt), stamp(r.now))
	}
	return nil
}

func checkAdminOnly(a land.Asteroid, by Actor) error {
	if by.Player && a.Rules.AdminOnly {
		return fmt.Errorf("%w: %s has the rule admin_only", ErrAdminOnly, a.Name)
	}
	return nil
}

// checkPlot applies the rules that say when and where land may be had.
func (r *round) checkPlot(a land.Asteroid, plot land.Plot) error {
	switch rules := &a.Rules; {
	case r.now.Before(rules.OpensAt):
		return fmt.Errorf("%w: %s opens at %s", ErrNotOpen, a.Name, stamp(rules.OpensAt))
	case rules.ClosedAt(r.now):
		return fmt.Errorf("%w: %s closed at %s", ErrClosed, a.Name, stamp(rules.ClosesAt))
	case !rules.Bounds.Empty() && !rules.Bounds.Contains(plot):
		return fmt.Errorf("%w: the plot leaves the bounds of %s, %v", ErrBreaksRule, a.Name, rules.Bounds)
	case rules.MaxSide > 0 && int64(plot.LongestSide()) > rules.MaxSide:
		return fmt.Errorf("%w: the plot has a side of %d, and max_side on %s is %d",
			ErrBreaksRule, plot.LongestSide(), a.Name, rules.MaxSide)
	}
	return nil
}

// checkQuota says whether an owner may have one more claim.
func (r *round) checkQuota(a land.Asteroid, owner string) error {
	switch quota := a.Rules.MaxClaimsPerOwner; {
	case quota == 0:
		return nil
	case owner == "":
		return fmt.Errorf("%w: %s has a quota, so a stake must name an owner", ErrBreaksRule, a.Name)
	case int64(r.draft.Owned(a.Name, owner)) >= quota:
		return fmt.Errorf("%w: max_claims_per_owner on %s is %d", ErrQuotaReached, a.Name, quota)
	}
	return nil
}

// checkVacant refuses a plot if a claim is in its way. Even where claims may overlap, a very plot has one holder.
// The claim that is being resized, if any, is never in the way.
func (r *round) checkVacant(asteroid string, plot land.Plot, mayOverlap bool, resized land.Position) error {
	claim, taken := r.draft.Holder(asteroid, plot)
	if !taken && !mayOverlap {
		claim, taken = r.draft.Overlapping(asteroid, plot, resized)
	}
	if taken {
		return plotTaken(claim)
	}
	return nil
}
