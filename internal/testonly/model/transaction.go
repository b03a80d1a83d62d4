package model

import "slices"

// MaxChanges is the length of the longest transaction that a Player sends.
const MaxChanges = 3

// A Result answers one change of a transaction that succeeded. That of a release has no claim.
type Result struct {
	Verdict Verdict
	Claim   Claim
}

// A Guard is a change's `if`. A field that is zero asks nothing.
type Guard struct {
	Owner, Ref string
	Hold       *bool
}

func (g Guard) allows(kind Kind, c Claim) bool {
	return (g.Owner == "" || g.Owner == c.Owner) && (g.Ref == "" || g.Ref == c.Ref) &&
		(g.Hold == nil || *g.Hold == c.Hold || kind == Confirm)
}

// Grants returns the claims that a transaction's answer grants.
func (a Answer) Grants() (grants []Claim) {
	for _, result := range a.Results {
		if result.Verdict == Granted {
			grants = append(grants, result.Claim)
		}
	}
	return grants
}

// Unanswered stands for the lost answer of a transaction that is known to have succeeded, and to have granted some
// claims.
func Unanswered(grants []Claim) Answer {
	answer := Answer{Verdict: lost}
	for i, claim := range grants {
		answer.Results[i] = Result{Granted, claim}
	}
	return answer
}

func (s state) transact(c Call, got Answer) (Answer, state) {
	for i, change := range c.Changes {
		if slices.ContainsFunc(c.Changes[:i], change.isSameStake) {
			return Answer{Verdict: Invalid, Index: i}, s
		}
	}
	provesRetry := func(change Call) bool {
		_, live := s.claim(change.ID)
		return change.Kind == Stake || change.Kind == Confirm || change.Kind != Release && !live
	}
	want, after := s.attempt(c.Changes, got, true)
	if madeBefore := want.Verdict == OK && after.equal(s) && slices.ContainsFunc(c.Changes, provesRetry); !madeBefore {
		want, after = s.attempt(c.Changes, got, false)
	}
	if got.Verdict == lost && want.Verdict == OK {
		want = Unanswered(want.Grants())
	}
	return want, after
}

func (c Call) isSameStake(other Call) bool {
	return c.Kind == Stake && other.Kind == Stake && c.Owner == other.Owner && c.Ref == other.Ref &&
		(c.Ref != "" || c.X == other.X && c.Width == other.Width)
}

// unissued is above every real id. It is for the grants of a transaction that will be rejected.
const unissued = 1 << 30

// attempt makes changes atomically. Only if they were made before may one be about a claim that is gone.
func (s state) attempt(changes []Call, got Answer, madeBefore bool) (Answer, state) {
	want, after, grants := Answer{Verdict: OK}, s, got.Grants()
	var named, staked []int // ids; the second are those that a stake named first
	for i, change := range changes {
		hint := Answer{Claim: Claim{ID: unissued + i}}
		if len(grants) > 0 {
			hint.Claim = grants[0]
		} else if got.Verdict == PlotTaken && got.Index == i {
			hint.Claim = after.blamed(change, got.Claim)
		}

		var answer Answer
		switch claim, live := after.claim(change.ID); {
		case change.Kind == Stake:
			answer, after = after.step(change, hint)
			if slices.Contains(staked, answer.Claim.ID) && answer.Verdict == OK { // two lines, and one claim
				answer = Answer{Verdict: Invalid}
			}
			if !slices.Contains(named, answer.Claim.ID) {
				staked = append(staked, answer.Claim.ID)
			}
		case slices.Contains(named, change.ID):
			answer = Answer{Verdict: Invalid}
		case !live && (!madeBefore || change.Kind == Release && after.isReplaced(change.ID)):
			answer = Answer{Verdict: NotFound}
		case !live && change.Kind == Release:
			answer = Answer{Verdict: OK}
		case live && !change.If.allows(change.Kind, claim):
			answer = Answer{Verdict: Mismatch, Claim: claim}
		default:
			answer, after = after.step(change, hint)
		}

		if answer.Verdict != OK && answer.Verdict != Granted {
			conflict, _ := s.claim(answer.Claim.ID) // as it stands, and none if it was never granted
			return Answer{Verdict: answer.Verdict, Claim: conflict, Index: i}, s
		}
		if answer.Verdict == Granted && len(grants) > 0 {
			grants = grants[1:]
		}
		want.Results[i] = Result{answer.Verdict, answer.Claim}
		if named = append(named, answer.Claim.ID); change.Kind != Stake {
			named = append(named, change.ID)
		}
	}
	return want, after
}

// blamed returns the claim that a rejection means by its conflict. With none, it means one of the transaction's own.
func (s state) blamed(change Call, conflict Claim) Claim {
	claim, _ := s.find(func(c Claim) bool {
		return c.ID == conflict.ID || conflict.ID == 0 && c.ID >= unissued && c.overlaps(change.X, change.Width)
	})
	return claim
}
