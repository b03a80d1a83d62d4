package claims

import (
	"fmt"
	"time"

	"gridstake/internal/land"
)

// This file has the changes to a claim that has been granted.
//
// A transfer or a resize replaces a claim with a new one. The old id is thereby a precondition:
// of two changes to one claim, only the first finds it live.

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

// A Resize gives a claim another plot. A refusal leaves the claim as it was.
type Resize struct {
	ID       land.Position
	If       Guard
	Plot     land.Plot
	Override bool // skips the asteroid's rules, but never takes land that is held
}

func (c *Confirm) target() (land.Position, bool)  { return c.ID, true }
func (c *Release) target() (land.Position, bool)  { return c.ID, true }
func (c *Transfer) target() (land.Position, bool) { return c.ID, true }
func (c *Resize) target() (land.Position, bool)   { return c.ID, true }

// A Guard is what a live claim must be like for a change to be made. A field that is zero asks nothing.
type Guard struct {
	Owner, Ref *string
	Plot       land.Plot
	Hold       *bool
}

func (g Guard) check(claim land.Claim) error {
	var member string
	switch {
	case g.Owner != nil && *g.Owner != claim.Owner:
		member = "owner"
	case g.Ref != nil && *g.Ref != claim.Ref:
		member = "ref"
	case !g.Plot.Empty() && g.Plot != claim.Plot:
		member = "plot"
	case g.Hold != nil && *g.Hold != claim.IsHold():
		member = "hold"
	default:
		return nil
	}
	return &MismatchError{claim, member}
}

// decide decides one change, whichever route it came by. No claim that it is about is a hold that is due.
func (r *round) decide(by Actor, change Change) Outcome {
	switch c := change.(type) {
	case *Stake:
		return r.stake(by, c)
	case *Confirm:
		return r.confirm(by, c)
	case *Release:
		return r.release(by, c)
	case *Transfer:
		return r.transfer(by, c)
	default:
		return r.resize(by, c.(*Resize))
	}
}

func (r *round) confirm(by Actor, c *Confirm) Outcome {
	claim, live := r.draft.Claim(c.ID)
	if !live {
		return refused(notLive(c.ID))
	}
	guard := c.If
	guard.Hold = nil // or a confirm that is sent again would be refused
	if err := guard.check(claim); err != nil {
		return refused(err)
	}
	if !claim.IsHold() {
		return repeated(claim)
	}
	claim.ExpiresAt = time.Time{}
	r.draft.Add(land.Event{Type: land.Confirmed, At: r.now, By: by.Name, Claim: claim})
	return Outcome{Claim: claim}
}

func (r *round) release(by Actor, c *Release) Outcome {
	claim, live := r.draft.Claim(c.ID)
	if !live {
		return refused(notLive(c.ID))
	}
	if err := r.checkOwner(by, claim); err != nil {
		return refused(err)
	}
	if err := c.If.check(claim); err != nil {
		return refused(err)
	}
	r.free(claim, "", by)
	return Outcome{Claim: claim}
}

func (r *round) transfer(by Actor, c *Transfer) Outcome {
	old, live := r.draft.Claim(c.ID)
	if !live {
		if claim, found := r.draft.Replacement(c.ID); found && claim.Origin == land.Transferred && c.describes(claim) {
			return repeated(claim)
		}
		return refused(notLive(c.ID))
	}
	if err := c.If.check(old); err != nil {
		return refused(err)
	}
	if c.describes(old) {
		return repeated(old)
	}

	claim := old
	claim.Owner = c.Owner
	if c.Ref != "" {
		claim.Ref = c.Ref
	}
	if claim.Ref != "" {
		if other, taken := r.draft.ByRef(claim.Asteroid, claim.Owner, claim.Ref); taken {
			return refused(refTaken(other))
		}
	}
	if !c.Override && claim.Owner != old.Owner {
		a, _ := r.asteroid(old.Asteroid)
		if err := r.checkQuota(a, claim.Owner); err != nil {
			return refused(err)
		}
	}
	return r.replace(old, claim, land.Transferred, by)
}

// describes reports whether a claim has every value that the transfer names.
func (c *Transfer) describes(claim land.Claim) bool {
	return claim.Owner == c.Owner && (c.Ref == "" || claim.Ref == c.Ref)
}

func (r *round) resize(by Actor, c *Resize) Outcome {
	old, live := r.draft.Claim(c.ID)
	if !live {
		claim, found := r.draft.Replacement(c.ID)
		if found && claim.Origin == land.Resized && claim.Plot == c.Plot && r.checkResizer(by, claim) == nil {
			return repeated(claim)
		}
		return refused(notLive(c.ID))
	}
	if err := r.checkResizer(by, old); err != nil {
		return refused(err)
	}
	if err := c.If.check(old); err != nil {
		return refused(err)
	}
	if c.Plot == old.Plot {
		return repeated(old)
	}

	a, _ := r.asteroid(old.Asteroid)
	shrinks := old.Plot.Contains(c.Plot) // so it takes no new land
	if !c.Override && !shrinks {
		if err := r.checkPlot(a, c.Plot); err != nil {
			return refused(err)
		}
	}
	if err := r.checkVacant(a.Name, c.Plot, a.Rules.AllowOverlaps || shrinks, old.ID); err != nil {
		return refused(err)
	}
	claim := old
	claim.Plot = c.Plot
	return r.replace(old, claim, land.Resized, by)
}

// checkOwner refuses a player a claim that is not theirs to change.
func (r *round) checkOwner(by Actor, claim land.Claim) error {
	if by.Player && claim.Owner != by.Name {
		return fmt.Errorf("%w: claim %d is not held by %q", ErrNotOwner, claim.ID, by.Name)
	}
	a, _ := r.asteroid(claim.Asteroid)
	return checkAdminOnly(a, by)
}

// checkResizer also refuses a player land that is paid for.
func (r *round) checkResizer(by Actor, claim land.Claim) error {
	if err := r.checkOwner(by, claim); err != nil || !by.Player {
		return err
	}
	if a, _ := r.asteroid(claim.Asteroid); claim.IsHold() || a.Rules.HoldSeconds > 0 {
		return fmt.Errorf("%w: claim %d is a hold, or %s has hold_seconds", ErrPaidFor, claim.ID, a.Name)
	}
	return nil
}

// replace ends one claim and grants another, in two events that follow each other.
func (r *round) replace(old, claim land.Claim, reason land.Reason, by Actor) Outcome {
	r.free(old, reason, by)
	claim.StakedAt, claim.Replaces, claim.Origin = r.now, old.ID, reason
	return r.grant(claim, by)
}
