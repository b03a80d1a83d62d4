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

// Target implements Change.
func (*Stake) Target() (land.Position, bool) { return 0, false }

// stake decides a stake. It is an idempotent retry if its owner already holds the claim that it asks for.
func (b *commitBatch) stake(by Actor, s *Stake) Decision {
	a, exists := b.asteroid(s.Asteroid)
	if !exists {
		return rejected(unknownAsteroid(s.Asteroid))
	}
	earlier, held := b.earlierStake(s)
	if held && s.matchesWithinShift(earlier.Plot) {
		return retried(earlier)
	}
	if err := checkMayTakeLand(a, by); err != nil {
		return rejected(err)
	}
	if held {
		return rejected(refTaken(earlier))
	}
	if err := b.checkTimes(s); err != nil {
		return rejected(err)
	}
	if !s.Override {
		if err := b.checkPlot(a, s.Plot); err != nil {
			return rejected(err)
		}
		if err := b.checkQuota(a, s.Owner); err != nil {
			return rejected(err)
		}
	}
	plot := s.Plot
	if taken := b.checkVacant(a.Name, plot, a.Rules.AllowOverlaps, 0); taken != nil {
		var found bool
		if plot, found = b.nearestFree(a, s); !found {
			taken.maxShift = s.MaxShift
			return rejected(taken)
		}
	}
	if err := b.checkCapacity(1); err != nil {
		return rejected(err)
	}

	claim := land.Claim{Asteroid: a.Name, Owner: s.Owner, Ref: s.Ref, Plot: plot, StakedAt: b.now}
	if !s.StakedAt.IsZero() {
		claim.StakedAt = wholeMilliseconds(s.StakedAt)
	}
	if !s.ExpiresAt.IsZero() {
		claim.ExpiresAt = wholeMilliseconds(s.ExpiresAt)
	} else if a.Rules.HoldSeconds > 0 && !s.Override && s.StakedAt.IsZero() {
		claim.ExpiresAt = b.now.Add(time.Duration(a.Rules.HoldSeconds) * time.Second)
	}
	return b.grant(claim, by)
}

// earlierStake returns the owner's claim that has the stake's ref, or without a ref their claim on an identical plot.
func (b *commitBatch) earlierStake(s *Stake) (_ land.Claim, held bool) {
	switch {
	case s.Owner == "":
		return land.Claim{}, false
	case s.Ref != "":
		return b.draft.ByRef(s.Asteroid, s.Owner, s.Ref)
	}
	claim, held := b.draft.Holder(s.Asteroid, s.Plot)
	return claim, held && claim.Owner == s.Owner
}

// matchesWithinShift reports whether a plot is the one asked for, moved by no more than MaxShift.
func (s *Stake) matchesWithinShift(plot land.Plot) bool {
	dx, dy := plot.Min.X-s.Plot.Min.X, plot.Min.Y-s.Plot.Min.Y
	return plot.Width() == s.Plot.Width() && plot.Height() == s.Plot.Height() && max(dx, -dx, dy, -dy) <= s.MaxShift
}

// nearestFree looks for the plot to grant in place of one that is taken.
func (b *commitBatch) nearestFree(a land.Asteroid, s *Stake) (_ land.Plot, found bool) {
	if s.MaxShift == 0 {
		return land.Plot{}, false
	}
	bounds := a.Rules.Bounds
	if bounds.Empty() || !bounds.Contains(s.Plot) { // Only an override can have asked for land outside them.
		bounds = land.Grid
	}
	return b.draft.NearestFree(a.Name, s.Plot, s.MaxShift, bounds)
}

// ApplyEach check below returns the rejection, or nil. Transfers, resizes and releases use some of them too.

func (b *commitBatch) checkTimes(s *Stake) error {
	if !s.StakedAt.IsZero() && wholeMilliseconds(s.StakedAt).After(b.now) {
		return fmt.Errorf("%w: it is %s, and the time is %s", ErrFuture, stamp(s.StakedAt), stamp(b.now))
	}
	if s.ExpiresAt.IsZero() {
		return nil
	}
	if ahead := wholeMilliseconds(s.ExpiresAt).Sub(b.now); ahead <= 0 || ahead > maxHold {
		return fmt.Errorf("%w: it is %s, and the time is %s", ErrExpiry, stamp(s.ExpiresAt), stamp(b.now))
	}
	return nil
}

func checkAdminOnly(a land.Asteroid, by Actor) error {
	if by.Player && a.Rules.AdminOnly {
		return fmt.Errorf("%w: %s has the rule admin_only", ErrAdminOnly, a.Name)
	}
	return nil
}

// checkMayTakeLand also keeps players off the default asteroid while it has no rules. No admin has opened a sale
// there, and one player could take all of its land, or fill the registry.
func checkMayTakeLand(a land.Asteroid, by Actor) error {
	if by.Player && a.Name == land.DefaultAsteroid && a.Rules == (land.Rules{}) {
		return ErrNoRules
	}
	return checkAdminOnly(a, by)
}

// checkCapacity says whether the registry can take some more claims.
func (b *commitBatch) checkCapacity(claims int) error {
	if b.draft.Len()+claims > b.config.MaxClaims {
		return fmt.Errorf("%w: it holds its limit of %d live claims", ErrFull, b.config.MaxClaims)
	}
	return b.checkMemory()
}

func (b *commitBatch) checkMemory() error {
	if limit := b.config.MaxBytes; limit > 0 && b.draft.Bytes() >= limit {
		return fmt.Errorf("%w: its claims take all of the %d MiB of memory that they may", ErrFull, limit>>20)
	}
	return nil
}

// checkPlot applies the rules that say when and where land may be had.
func (b *commitBatch) checkPlot(a land.Asteroid, plot land.Plot) error {
	switch rules := &a.Rules; {
	case b.now.Before(rules.OpensAt):
		return &NotOpenError{a.Name, rules.OpensAt}
	case rules.ClosedAt(b.now):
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
func (b *commitBatch) checkQuota(a land.Asteroid, owner string) error {
	switch quota := a.Rules.MaxClaimsPerOwner; {
	case quota == 0:
		return nil
	case owner == "":
		return fmt.Errorf("%w: %s has a quota, so a stake must name an owner", ErrBreaksRule, a.Name)
	case int64(b.draft.Owned(a.Name, owner)) >= quota:
		return fmt.Errorf("%w: max_claims_per_owner on %s is %d", ErrQuotaReached, a.Name, quota)
	}
	return nil
}

// checkVacant rejects a plot if a claim is in its way. Even where claims may overlap, two claims never have
// an identical plot. The claim that is being resized, if any, is never in the way.
func (b *commitBatch) checkVacant(asteroid string, plot land.Plot, mayOverlap bool, resized land.Position) *TakenError {
	claim, taken := b.draft.Holder(asteroid, plot)
	if !taken && !mayOverlap {
		claim, taken = b.draft.Overlapping(asteroid, plot, resized)
	}
	if taken {
		return &TakenError{conflict: conflict{Conflict: claim}}
	}
	return nil
}
