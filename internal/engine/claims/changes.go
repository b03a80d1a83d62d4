package claims

import (
	"fmt"
	"time"

	"gridstake/internal/land"
)

// This file has the changes to a claim that has been granted.
//
// A transfer or a resize replaces a claim with a new one. The old id is thereby a precondition:
// of two changes to one claim, only the first finds it live. An idempotent retry finds the replacement instead.

// A Confirm makes a hold a lasting claim. Any other live claim it returns as it is.
type Confirm struct {
	ID land.Position
	If Guard
}

// A Release gives up a claim.
type Release struct {
	ID land.Position
	If Guard
}

// A Transfer gives a claim to another owner. The land is at no moment free.
type Transfer struct {
	ID       land.Position
	If       Guard
	Owner    string
	Ref      string // empty to keep the claim's own
	Override bool   // skips the new owner's quota
}

// A Resize gives a claim another plot. A rejection leaves the claim as it was.
type Resize struct {
	ID       land.Position
	If       Guard
	Plot     land.Plot
	Override bool // skips the asteroid's rules, but never takes land that is held
}

// Target implements Change.
func (c *Confirm) Target() (land.Position, bool) { return c.ID, true }

// Target implements Change.
func (c *Release) Target() (land.Position, bool) { return c.ID, true }

// Target implements Change.
func (c *Transfer) Target() (land.Position, bool) { return c.ID, true }

// Target implements Change.
func (c *Resize) Target() (land.Position, bool) { return c.ID, true }

// A Guard is a precondition: what a live claim must be like for a change to be made. A zero field requires nothing.
type Guard struct {
	Owner, Ref *string
	Plot       land.Plot
	Hold       *bool
}

func (g Guard) check(claim land.Claim) error {
	var field string
	switch {
	case g.Owner != nil && *g.Owner != claim.Owner:
		field = "owner"
	case g.Ref != nil && *g.Ref != claim.Ref:
		field = "ref"
	case !g.Plot.Empty() && g.Plot != claim.Plot:
		field = "plot"
	case g.Hold != nil && *g.Hold != claim.IsHold():
		field = "hold"
	default:
		return nil
	}
	return &MismatchError{claim, field}
}

// decide decides one change, whichever route it came by. Due holds have been released before.
func (b *commitBatch) decide(by Actor, change Change) Decision {
	switch c := change.(type) {
	case *Stake:
		return b.stake(by, c)
	case *Confirm:
		return b.confirm(by, c)
	case *Release:
		return b.release(by, c)
	case *Transfer:
		return b.transfer(by, c)
	default:
		return b.resize(by, c.(*Resize))
	}
}

func (b *commitBatch) confirm(by Actor, c *Confirm) Decision {
	claim, live := b.draft.Claim(c.ID)
	if !live {
		return rejected(notLive(c.ID))
	}
	guard := c.If
	guard.Hold = nil // After the first confirm the claim is no hold, so an idempotent retry would fail that guard.
	if err := guard.check(claim); err != nil {
		return rejected(err)
	}
	if !claim.IsHold() {
		return retried(claim)
	}
	claim.ExpiresAt = time.Time{}
	b.draft.Add(land.Event{Type: land.Confirmed, At: b.now, By: by.Name, Claim: claim})
	return Decision{Claim: claim}
}

func (b *commitBatch) release(by Actor, c *Release) Decision {
	claim, live := b.draft.Claim(c.ID)
	if !live {
		return rejected(notLive(c.ID))
	}
	if err := b.checkOwner(by, claim); err != nil {
		return rejected(err)
	}
	if err := c.If.check(claim); err != nil {
		return rejected(err)
	}
	b.free(claim, "", by)
	return Decision{Claim: claim}
}

func (b *commitBatch) transfer(by Actor, c *Transfer) Decision {
	old, live := b.draft.Claim(c.ID)
	if !live {
		if claim, found := b.draft.Replacement(c.ID); found && claim.Origin == land.Transferred && c.describes(claim) {
			return retried(claim)
		}
		return rejected(notLive(c.ID))
	}
	if err := c.If.check(old); err != nil {
		return rejected(err)
	}
	if c.describes(old) {
		return retried(old)
	}

	claim := old
	claim.Owner = c.Owner
	if c.Ref != "" {
		claim.Ref = c.Ref
	}
	if claim.Ref != "" {
		if other, taken := b.draft.ByRef(claim.Asteroid, claim.Owner, claim.Ref); taken {
			return rejected(refTaken(other))
		}
	}
	if !c.Override && claim.Owner != old.Owner {
		a, _ := b.asteroid(old.Asteroid)
		if err := b.checkQuota(a, claim.Owner); err != nil {
			return rejected(err)
		}
	}
	if len(claim.Owner)+len(claim.Ref) > len(old.Owner)+len(old.Ref) {
		if err := b.checkMemory(); err != nil {
			return rejected(err)
		}
	}
	return b.replace(old, claim, land.Transferred, by)
}

// describes reports whether a claim has every value that the transfer names.
func (c *Transfer) describes(claim land.Claim) bool {
	return claim.Owner == c.Owner && (c.Ref == "" || claim.Ref == c.Ref)
}

func (b *commitBatch) resize(by Actor, c *Resize) Decision {
	old, live := b.draft.Claim(c.ID)
	if !live {
		claim, found := b.draft.Replacement(c.ID)
		if found && claim.Origin == land.Resized && claim.Plot == c.Plot && b.checkResizer(by, claim) == nil {
			return retried(claim)
		}
		return rejected(notLive(c.ID))
	}
	if err := b.checkResizer(by, old); err != nil {
		return rejected(err)
	}
	if err := c.If.check(old); err != nil {
		return rejected(err)
	}
	if c.Plot == old.Plot {
		return retried(old)
	}

	a, _ := b.asteroid(old.Asteroid)
	if err := checkMayTakeLand(a, by); err != nil {
		return rejected(err)
	}
	shrinks := old.Plot.Contains(c.Plot) // so it takes no new land
	if !c.Override && !shrinks {
		if err := b.checkPlot(a, c.Plot); err != nil {
			return rejected(err)
		}
	}
	if taken := b.checkVacant(a.Name, c.Plot, a.Rules.AllowOverlaps || shrinks, old.ID); taken != nil {
		return rejected(taken)
	}
	claim := old
	claim.Plot = c.Plot
	return b.replace(old, claim, land.Resized, by)
}

// checkOwner rejects a player's change to a claim that is not theirs. It comes before any guard is checked, or a guard
// could confirm a guess at a claim's owner or ref.
func (b *commitBatch) checkOwner(by Actor, claim land.Claim) error {
	if by.Player && claim.Owner != by.Name {
		return fmt.Errorf("%w: claim %d is not held by %q", ErrNotOwner, claim.ID, by.Name)
	}
	a, _ := b.asteroid(claim.Asteroid)
	return checkAdminOnly(a, by)
}

// checkResizer also rejects a player's resize of land that is paid for.
func (b *commitBatch) checkResizer(by Actor, claim land.Claim) error {
	if err := b.checkOwner(by, claim); err != nil || !by.Player {
		return err
	}
	if a, _ := b.asteroid(claim.Asteroid); claim.IsHold() || a.Rules.HoldSeconds > 0 {
		return fmt.Errorf("%w: claim %d is a hold, or %s has hold_seconds", ErrPaidFor, claim.ID, a.Name)
	}
	return nil
}

// replace ends one claim and grants another, in two events that follow each other.
func (b *commitBatch) replace(old, claim land.Claim, reason land.Reason, by Actor) Decision {
	b.free(old, reason, by)
	claim.StakedAt, claim.Replaces, claim.Origin = b.now, old.ID, reason
	return b.grant(claim, by)
}
