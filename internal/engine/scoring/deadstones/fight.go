package deadstones

import (
	"context"
	"slices"

	"gridstake/internal/engine/board"
)

const (
	// plainPlayouts are played in a fight before any search, and decide most fights.
	plainPlayouts = 128
	// firstRound is the size of the search's first round, in playouts. Each round is twice the one before.
	firstRound = 128
	// trustedRound is the first round that may end a search by itself. Smaller ones overlook too much.
	trustedRound = 1024
)

// A fight is a part of the board that holds a chain in doubt, and can be played out by itself.
type fight struct {
	points    []point
	subjects  []*subject
	plain     tally   // of playouts without search
	trees     [2]tree // with Black to move, and with White
	looseEnds map[outcome]int
}

// readFights revises the risks of the chains that the survey left in doubt. The fights take turns, so that a hard
// one cannot use up the budget of the others.
func (e *estimator) readFights(ctx context.Context) {
	fights := slices.DeleteFunc(e.findFights(), func(f *fight) bool { return e.spareIfOpen(f) || e.sample(ctx, f) })
	for round := firstRound; len(fights) > 0; round *= 2 {
		fights = slices.DeleteFunc(fights, func(f *fight) bool { return e.search(ctx, f, round) })
	}
}

// findFights grows a fight from each chain in doubt. It ends at safe stones, and one point into settled territory.
func (e *estimator) findFights() []*fight {
	inTerritory := func(p point) bool { return e.subjectAt[p] == nil && e.prospects[p].settled }
	spreads := func(p, q point) bool {
		if s := e.subjectAt[q]; s != nil {
			return !s.safe
		}
		return !inTerritory(p) || !inTerritory(q)
	}
	var fights []*fight
	e.seen.clear()
	for _, seed := range e.subjects {
		if seed.safe || seed.risk.beyond(doubt) || e.seen.has(seed.stones[0]) {
			continue
		}
		f := &fight{points: e.flood(seed.stones[0], spreads), looseEnds: map[outcome]int{}}
		for _, p := range f.points {
			if s := e.subjectAt[p]; s != nil && s.stones[0] == p {
				f.subjects = append(f.subjects, s)
			}
		}
		fights = append(fights, f)
	}
	return fights
}

// spareIfOpen reports whether the fight holds an undecided space that is most of the board. Such a game is far from
// its end and cannot be read, so its chains get the benefit of the doubt.
func (e *estimator) spareIfOpen(f *fight) bool {
	undecided := func(p point) bool { return e.start.at(p) == board.Empty && !e.prospects[p].settled }
	e.seen.clear()
	isOpen := slices.ContainsFunc(f.points, func(p point) bool {
		return undecided(p) && 2*len(e.flood(p, func(_, q point) bool { return undecided(q) })) > e.start.area
	})
	if !isOpen {
		return false
	}
	for _, s := range f.subjects {
		if !s.risk.beyond(doubt) {
			s.risk = min(s.risk, evenRisk)
		}
	}
	return true
}

// sample plays the fight out without search, and reports whether its reading is over.
func (e *estimator) sample(ctx context.Context, f *fight) bool {
	e.stage(f)
	f.plain = tally{}
	for i := range plainPlayouts {
		if !e.mayGoOn(ctx) {
			return true
		}
		e.game.begin(&e.arena)
		e.game.finish(firstPlayer(i))
		f.plain[e.outcome(f)]++
	}
	return f.revise(e.weigh(f, f.plain))
}

// search grows the fight's trees by a round of playouts, and reports whether its reading is over. Only the latest
// round is counted, as it is the best played.
//
// The plain playouts keep half of the say. They stand for what the players would take for granted, and they decide
// a fight in which whoever moves first wins.
func (e *estimator) search(ctx context.Context, f *fight, playouts int) bool {
	e.stage(f)
	searched := tally{}
	for i := range playouts {
		if !e.mayGoOn(ctx) {
			return true
		}
		e.game.begin(&e.arena)
		f.trees[i%2].explore(&e.game, firstPlayer(i), f.points)
		searched[e.outcome(f)]++
	}
	unanimous := playouts >= trustedRound && certain(searched.risks(len(f.subjects)))
	for o, times := range f.plain {
		searched[o] += times * int64(playouts/plainPlayouts)
	}
	return f.revise(e.weigh(f, searched)) || unanimous
}

// revise takes the risks from a tally, and reports whether they are certain and confirm what was thought before.
func (f *fight) revise(t tally) bool {
	risks := t.risks(len(f.subjects))
	confirmed := certain(risks)
	for i, s := range f.subjects {
		confirmed = confirmed && risks[i].dead() == s.risk.dead()
		s.risk = risks[i]
	}
	return confirmed
}

func certain(risks []risk) bool {
	return !slices.ContainsFunc(risks, func(r risk) bool { return !r.beyond(certainty) })
}

// stage sets the fight up in e.arena. The rest of the board becomes two walls that cannot be captured.
func (e *estimator) stage(f *fight) {
	e.seen.clear()
	for _, p := range f.points {
		e.seen.add(p)
	}
	e.arena.wallIn(e.start, func(p point) board.Color {
		if e.seen.has(p) {
			return board.Empty
		}
		return e.prospects[p].owner
	})
	e.game.work += len(e.start.cells)
}
