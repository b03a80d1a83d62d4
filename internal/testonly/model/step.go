package model

import "slices"

// step returns the answer that a call should get, and the state after it.
// Where several answers are right, it returns the one that the call got if that is among them.
func (s state) step(c Call, got Answer) (Answer, state) {
	switch c.Kind {
	case Stake:
		return s.stake(c, got)
	case Transfer:
		return s.transfer(c, got)
	case Resize:
		return s.resize(c, got)
	case Transaction:
		return s.transact(c, got)
	case Confirm:
		return s.confirm(c)
	case Release, Expire:
		if claim, live := s.claim(c.ID); live && (c.Kind == Release || claim.Hold) {
			return Answer{Verdict: OK}, s.without(c.ID)
		}
		return Answer{Verdict: NotFound}, s
	case ReleaseAll:
		return s.releaseAll(c, got)
	case Amend:
		s.holds = c.Holds
		return Answer{Verdict: OK}, s
	case Check:
		claim, staked := s.holder(c.X, c.Width)
		return Answer{Verdict: OK, Claim: claim, Last: staked && claim == s.last()}, s
	case Last:
		return found(s.last()), s
	case Longest:
		return found(s.longest()), s
	case List:
		return Answer{Verdict: OK, Listed: Listing(s.live)}, s
	}
	panic("a call of an unknown kind: " + c.Kind)
}

func found(c Claim) Answer {
	if c == (Claim{}) {
		return Answer{Verdict: NotFound}
	}
	return Answer{Verdict: OK, Claim: c}
}

func inBounds(x, width int) bool { return x >= 0 && x+width <= RowLength }

func (s state) stake(c Call, got Answer) (Answer, state) {
	if claim, held := s.byRef(c.Owner, c.Ref); held {
		if claim.Width == c.Width && max(claim.X-c.X, c.X-claim.X) <= c.MaxShift {
			return found(claim), s
		}
		return Answer{Verdict: RefTaken, Claim: claim}, s
	}
	if claim, held := s.holder(c.X, c.Width); held && c.Ref == "" && claim.Owner == c.Owner {
		return found(claim), s
	}
	if !inBounds(c.X, c.Width) {
		return Answer{Verdict: Invalid}, s
	}
	if len(s.ownedBy(c.Owner)) >= Quota {
		return Answer{Verdict: QuotaReached}, s
	}
	for shift := range c.MaxShift + 1 {
		for _, x := range []int{c.X - shift, c.X + shift} {
			if _, taken := s.inTheWay(x, c.Width, Claim{}); !taken && inBounds(x, c.Width) {
				return s.grant(Claim{X: x, Width: c.Width, Owner: c.Owner, Ref: c.Ref, Hold: s.holds}, Stake, got)
			}
		}
	}
	conflict, _ := s.inTheWay(c.X, c.Width, got.Claim)
	return Answer{Verdict: PlotTaken, Claim: conflict}, s
}

func (s state) transfer(c Call, got Answer) (Answer, state) {
	isDone := func(claim Claim) bool { return claim.Owner == c.Owner && (c.Ref == "" || claim.Ref == c.Ref) }
	old, live := s.claim(c.ID)
	if !live {
		if claim, replaced := s.replacement(c.ID, Transfer); replaced && isDone(claim) {
			return found(claim), s
		}
		return Answer{Verdict: NotFound}, s
	}
	if isDone(old) {
		return found(old), s
	}
	claim, rest := old, s.without(old.ID)
	claim.Owner, claim.Replaces = c.Owner, old.ID
	if c.Ref != "" {
		claim.Ref = c.Ref
	}
	if conflict, taken := rest.byRef(claim.Owner, claim.Ref); taken {
		return Answer{Verdict: RefTaken, Claim: conflict}, s
	}
	if len(rest.ownedBy(claim.Owner)) >= Quota {
		return Answer{Verdict: QuotaReached}, s
	}
	return rest.grant(claim, Transfer, got)
}

func (s state) resize(c Call, got Answer) (Answer, state) {
	isDone := func(claim Claim) bool { return claim.X == c.X && claim.Width == c.Width }
	old, live := s.claim(c.ID)
	if !live {
		if claim, replaced := s.replacement(c.ID, Resize); replaced && isDone(claim) {
			return found(claim), s
		}
		return Answer{Verdict: NotFound}, s
	}
	if isDone(old) {
		return found(old), s
	}
	if !inBounds(c.X, c.Width) {
		return Answer{Verdict: Invalid}, s
	}
	claim, rest := old, s.without(old.ID)
	if conflict, taken := rest.inTheWay(c.X, c.Width, got.Claim); taken {
		return Answer{Verdict: PlotTaken, Claim: conflict}, s
	}
	claim.X, claim.Width, claim.Replaces = c.X, c.Width, old.ID
	return rest.grant(claim, Resize, got)
}

func (s state) confirm(c Call) (Answer, state) {
	claim, live := s.claim(c.ID)
	if !live {
		return Answer{Verdict: NotFound}, s
	}
	i := slices.Index(s.live, claim)
	s.live = slices.Clone(s.live)
	s.live[i].Hold = false
	return found(s.live[i]), s
}

// releaseAll may stop early, if it says that there is more.
func (s state) releaseAll(c Call, got Answer) (Answer, state) {
	matches := slices.DeleteFunc(s.ownedBy(c.Owner), func(claim Claim) bool {
		return c.Through != 0 && claim.ID > c.Through
	})
	if got.More {
		matches = matches[:min(len(matches), got.Released)]
	}
	for _, claim := range matches {
		s = s.without(claim.ID)
	}
	return Answer{Verdict: OK, Released: len(matches), More: got.More}, s
}
