package endgame

import "slices"

// A standoff is a chain with few liberties, which lives only because the chains that share them die. It looks like a
// seki. Playouts are worst at these: they cannot tell when the right move is to pass.
type standoff struct {
	inner     *fate
	liberties []point // of inner
	outer     []*fate // the dead chains that touch inner or share a liberty with it
}

const (
	// mostStandoffLiberties leaves room for an eye beside the two shared liberties.
	mostStandoffLiberties = 3
	// leastStandoffStones is the fewest that can hold a seki around another chain.
	leastStandoffStones = 4
)

// findStandoffs goes by the risks so far.
func (e *estimator) findStandoffs() []standoff {
	var found []standoff
	for i := range e.fates {
		inner := &e.fates[i]
		if inner.risk.dead() || e.start.chainAt(inner.stones[0]).liberties > mostStandoffLiberties {
			continue
		}
		s := standoff{inner: inner, liberties: e.start.appendLiberties(nil, inner.stones[0])}
		s.outer = e.deadOpponentsBeside(slices.Concat(inner.stones, s.liberties), inner)
		if e.looksLikeSeki(s) && e.isCutOff(s) {
			found = append(found, s)
		}
	}
	return found
}

// looksLikeSeki asks for two shared liberties, or for one where each side is large enough to have an eye.
func (e *estimator) looksLikeSeki(s standoff) bool {
	shared, stones := 0, 0
	for _, p := range s.liberties {
		if len(e.deadOpponentsBeside([]point{p}, s.inner)) > 0 {
			shared++
		}
	}
	for _, outer := range s.outer {
		stones += len(outer.stones)
	}
	return stones >= leastStandoffStones && (shared >= 2 || shared == 1 && len(s.inner.stones) >= leastStandoffStones)
}

// isCutOff reports whether no liberty of the inner chain leads to a stronger chain of its own colour.
func (e *estimator) isCutOff(s standoff) bool {
	for _, p := range s.liberties {
		for _, step := range &e.start.sides {
			if q := p + step; e.start.at(q) == s.inner.color && e.start.chainAt(q).liberties > mostStandoffLiberties {
				return false
			}
		}
	}
	return true
}

// deadOpponentsBeside returns the dead chains of the other colour than s that touch any of the points.
func (e *estimator) deadOpponentsBeside(points []point, s *fate) []*fate {
	var opponents []*fate
	for _, p := range points {
		for _, step := range &e.start.sides {
			opponent := e.fateAt[p+step]
			if opponent != nil && opponent.color != s.color && opponent.risk.dead() && !slices.Contains(opponents, opponent) {
				opponents = append(opponents, opponent)
			}
		}
	}
	return opponents
}

// contestStandoffs has every standoff searched, however sure the playouts were.
func (e *estimator) contestStandoffs() {
	for _, s := range e.findStandoffs() {
		s.inner.safe, s.inner.contested = false, true
	}
}

// doubtUnplayedKills finds the groups that have no liberty but two, both shared with three or more stones inside them.
// Such a group dies only if the attacker adds a stone and gives them all up, and players often overlook that and
// count a seki. So it is never beyond doubt. Where five or more must be given up, players usually do, and it is spared.
func (e *estimator) doubtUnplayedKills() {
	for _, s := range e.findStandoffs() {
		if len(s.inner.stones) < 3 || len(s.liberties) != 2 || !e.isDeadlocked(s) {
			continue
		}
		highest := risk(doubt - 1)
		makesNakade := func(p point) bool { return e.start.isNakade(append([]point{p}, s.inner.stones...)) }
		if len(s.inner.stones) >= 4 && slices.ContainsFunc(s.liberties, makesNakade) {
			highest = evenRisk
		}
		for _, outer := range s.outer {
			outer.risk = min(outer.risk, highest)
		}
	}
}

// isDeadlocked reports whether the outer chains have the liberties of the inner one, and no others.
func (e *estimator) isDeadlocked(s standoff) bool {
	var liberties []point
	for _, outer := range s.outer {
		liberties = e.start.appendLiberties(liberties, outer.stones[0])
	}
	slices.Sort(liberties)
	return slices.Equal(liberties, slices.Sorted(slices.Values(s.liberties)))
}
