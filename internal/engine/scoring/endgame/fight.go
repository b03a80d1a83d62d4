package endgame

import (
	"cmp"
	"context"
	"slices"

	"gridstake/internal/engine/board"
)

const (
	// plainPlayouts are played in a fight before any search, and decide most fights.
	plainPlayouts = 128
	// firstSearchBatch is the size of the search's first batch, in playouts. Each batch is twice the one before.
	firstSearchBatch = 128
	// trustedSearchBatch is the first in which unanimous trees end a search. Smaller ones overlook too much.
	trustedSearchBatch = 1024
	// secondSearchBatch is the first that may end a search by agreeing with the one before.
	secondSearchBatch = 2 * firstSearchBatch
	// steadyShift is the most, in percent, that a risk may move between two batches that agree.
	steadyShift = 7
	// closeCall is the confidence below which a chain is worth reading until the budget runs out.
	closeCall = 65
)

// A fight is a part of the board that holds a chain in doubt, and can be played out by itself.
type fight struct {
	points    []point
	fates     []*fate
	contested bool    // it holds a standoff, on which plain playouts are not believed
	plain     tally   // of playouts without search
	unweighed tally   // what the risks were last taken from
	trees     [2]tree // with Black to move, and with White
	looseEnds map[scenario]int
}

// read revises the risks of the chains that are still in doubt. The fights take turns, so that a hard
// one cannot use up the budget of the others.
func (e *estimator) read(ctx context.Context, fights []*fight) {
	var unread []*fight
	for _, f := range fights {
		if e.isOpen(f) {
			f.spare()
		} else if over := e.sample(ctx, f); !over {
			unread = append(unread, f)
		}
	}
	for batch := firstSearchBatch; len(unread) > 0; batch *= 2 {
		pending := unread
		unread = nil
		for _, f := range pending {
			if over := e.search(ctx, f, batch); !over {
				unread = append(unread, f)
			}
		}
	}
}

// findFights grows a fight from each chain in doubt or in a standoff. It ends at safe stones, and one point into
// settled territory.
func (e *estimator) findFights() []*fight {
	inTerritory := func(p point) bool { return e.fateAt[p] == nil && e.forecasts[p].settled }
	spreads := func(p, q point) bool {
		if s := e.fateAt[q]; s != nil {
			return !s.safe
		}
		return !inTerritory(p) || !inTerritory(q)
	}
	var fights []*fight
	e.seen.clear()
	for _, seed := range e.fates {
		if seed.safe || seed.risk.beyond(doubt) && !seed.contested || e.seen.has(seed.stones[0]) {
			continue
		}
		f := &fight{points: e.flood(seed.stones[0], spreads), looseEnds: map[scenario]int{}}
		for _, p := range f.points {
			if s := e.fateAt[p]; s != nil && s.stones[0] == p {
				f.fates = append(f.fates, s)
				f.contested = f.contested || s.contested
			}
		}
		fights = append(fights, f)
	}
	return fights
}

// isOpen reports whether the fight holds an undecided space that is most of the board. Such a game is far from
// its end and cannot be read.
func (e *estimator) isOpen(f *fight) bool {
	undecided := func(p point) bool { return e.start.at(p) == board.Empty && !e.forecasts[p].settled }
	e.seen.clear()
	return slices.ContainsFunc(f.points, func(p point) bool {
		return undecided(p) && 2*len(e.flood(p, func(_, q point) bool { return undecided(q) })) > e.start.area
	})
}

// spare gives the fight's chains the benefit of the doubt.
func (f *fight) spare() {
	for _, s := range f.fates {
		if !s.risk.beyond(doubt) {
			s.risk = min(s.risk, evenRisk)
		}
	}
}

// sample plays the fight out without search, and reports whether its reading is over.
func (e *estimator) sample(ctx context.Context, f *fight) bool {
	e.setUp(f)
	f.plain = tally{}
	for i := range plainPlayouts {
		if !e.mayGoOn(ctx) {
			return true
		}
		e.game.begin(&e.fightBoard)
		e.game.finish(firstPlayer(i))
		f.plain[e.scenario(f)]++
	}
	confirmed, _ := e.revise(f, f.plain)
	return confirmed && !f.contested
}

// search grows the fight's trees by a batch of playouts, and reports whether its reading is over. Only the latest
// batch is counted, as it is the best played.
//
// The plain playouts keep a quarter of the say. They stand for what the players would take for granted, and they decide
// a fight in which whoever moves first wins.
func (e *estimator) search(ctx context.Context, f *fight, playouts int) bool {
	const searchWeight = 3
	e.setUp(f)
	byTree := [2]tally{{}, {}}
	for i := range playouts {
		if !e.mayGoOn(ctx) {
			return true
		}
		e.game.begin(&e.fightBoard)
		f.trees[i%2].explore(&e.game, firstPlayer(i), f.points)
		byTree[i%2][e.scenario(f)]++
	}
	all, solved := tally{}, playouts >= trustedSearchBatch
	for _, t := range byTree {
		all.add(t, searchWeight)
		solved = solved && certain(t.risks(len(f.fates)))
	}
	all.add(f.plain, int64(playouts/plainPlayouts))
	confirmed, steady := e.revise(f, all)
	return solved || confirmed && !f.contested || (confirmed || steady) && playouts >= secondSearchBatch
}

// revise takes the risks from a tally. If no chain changes its fate they are confirmed when they are certain, and
// steady when they have hardly moved and none is a close call. A single stone is excused from that, since a ko stays
// a toss-up however long it is read.
func (e *estimator) revise(f *fight, t tally) (confirmed, steady bool) {
	f.unweighed = t
	risks := e.weigh(f, t).risks(len(f.fates))
	confirmed, steady = certain(risks), true
	for i, s := range f.fates {
		sameFate := risks[i].dead() == s.risk.dead()
		confirmed = confirmed && sameFate
		steady = steady && sameFate && max(risks[i]-s.risk, s.risk-risks[i]) <= steadyShift &&
			(len(s.stones) == 1 || risks[i].beyond(closeCall))
		s.risk = risks[i]
	}
	return confirmed, steady
}

func certain(risks []risk) bool {
	return !slices.ContainsFunc(risks, func(r risk) bool { return !r.beyond(certainty) })
}

// setUp copies the fight to e.fightBoard. The rest of the board becomes two walls that cannot be captured.
func (e *estimator) setUp(f *fight) {
	e.seen.clear()
	for _, p := range f.points {
		e.seen.add(p)
	}
	e.fightBoard.wallIn(e.start, func(p point) board.Color {
		if e.seen.has(p) {
			return board.Empty
		}
		return e.forecasts[p].owner
	})
	e.game.work += len(e.start.cells)
}

// A scenario says how a playout of a fight ended, with a byte for each of its chains: 1 if it died, and else 0.
// Scenarios are counted whole, so that chains which live and die together are judged together.
type scenario string

func (o scenario) died(i int) bool { return o[i] == 1 }

func (e *estimator) scenario(f *fight) scenario {
	deaths := make([]byte, len(f.fates))
	for i, s := range f.fates {
		if e.died(s) {
			deaths[i] = 1
		}
	}
	e.game.work += len(f.points)
	return scenario(deaths)
}

// A tally gives each scenario a weight.
type tally map[scenario]int64

func (t tally) add(other tally, times int64) {
	for o, weight := range other {
		t[o] += times * weight
	}
}

func (t tally) risks(chains int) []risk {
	var total int64
	deaths := make([]int64, chains)
	for o, weight := range t {
		total += weight
		for i := range deaths {
			if o.died(i) {
				deaths[i] += weight
			}
		}
	}
	risks := make([]risk, chains)
	for i := range risks {
		risks[i] = risk(100 * deaths[i] / total)
	}
	return risks
}

// mostLooseEnds is where counting stops. If a border is open whatever the scenario, all scenarios then weigh the same.
const mostLooseEnds = 8

// manyStones is how many dead stones halve the weight of a scenario. More count as this many.
const manyStones = 8

// weigh discounts each scenario by its loose ends: had the players believed in it, they would have played on.
// It also leans to the scenario with fewer dead stones, since playouts defend a wide territory worse than players do.
func (e *estimator) weigh(f *fight, t tally) tally {
	const precision = 1 << 10
	weighed := make(tally, len(t))
	for o, times := range t {
		loose, known := f.looseEnds[o]
		if !known {
			loose = min(e.looseEnds(f, o), mostLooseEnds)
			f.looseEnds[o] = loose
		}
		dead := min(f.deadStones(o), manyStones)
		weighed[o] = precision * times * manyStones / int64((1+loose)*(manyStones+dead))
	}
	return weighed
}

// rivalShare is the least share of a fight's playouts, in percent, that makes a scenario a rival.
const rivalShare = 5

// rivals returns the frequent scenarios that have the most loose ends, the likeliest first.
func (f *fight) rivals() []scenario {
	var total int64
	for _, times := range f.unweighed {
		total += times
	}
	var rivals []scenario
	for o, times := range f.unweighed {
		if f.looseEnds[o] == mostLooseEnds && 100*times >= rivalShare*total {
			rivals = append(rivals, o)
		}
	}
	slices.SortFunc(rivals, func(a, b scenario) int {
		return cmp.Or(cmp.Compare(f.unweighed[b], f.unweighed[a]), cmp.Compare(a, b))
	})
	return rivals
}

func (f *fight) deadStones(o scenario) (n int) {
	for i, s := range f.fates {
		if o.died(i) {
			n += len(s.stones)
		}
	}
	return n
}

// looseEnds lifts the stones that are dead in a scenario, and counts the points around the fight that are then
// neither territory nor dame. Dame were empty all along, and they or an empty neighbour touch live stones of both
// colours. A dead stone in atari is no loose end either, since its last liberty is filled with the dame.
func (e *estimator) looseEnds(f *fight, o scenario) int {
	live := e.liveStones(f, o)
	touched := func(p point) (colors board.Color) {
		for _, step := range &e.start.sides {
			colors |= live[p+step]
		}
		return colors
	}
	isBetween := func(p point) bool { return e.start.at(p) == board.Empty && touched(p) == both }
	e.seen.clear()
	loose := 0
	for _, seed := range f.points {
		if live[seed] != board.Empty {
			continue
		}
		region := e.flood(seed, func(_, q point) bool { return live[q] == board.Empty })
		border, dame := board.Empty, 0
		for _, p := range region {
			border |= touched(p)
			isDame := e.fateAt[p] == nil &&
				(isBetween(p) || slices.ContainsFunc(e.start.sides[:], func(step point) bool { return isBetween(p + step) }))
			isTakenWithDame := e.fateAt[p] != nil && touched(p) != both && e.start.chainAt(p).liberties == 1
			if isDame || isTakenWithDame {
				dame++
			}
		}
		if border == both {
			loose += len(region) - dame
		}
	}
	e.game.work += len(live)
	return loose
}

// liveStones returns, by point, the stones that live in a scenario, or outside the fight are thought to.
func (e *estimator) liveStones(f *fight, o scenario) []board.Color {
	live := make([]board.Color, len(e.start.cells))
	show := func(s *fate, dead bool) {
		color := s.color
		if dead {
			color = board.Empty
		}
		for _, p := range s.stones {
			live[p] = color
		}
	}
	for i := range e.fates {
		show(&e.fates[i], e.fates[i].risk.dead())
	}
	for i, s := range f.fates {
		show(s, o.died(i))
	}
	return live
}
