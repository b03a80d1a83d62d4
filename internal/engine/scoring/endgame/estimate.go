// Package endgame plays on from the last position of a game of Go, to answer what a count cannot see.
//
// Estimate says which stones are dead, in three steps. Playouts of the whole board decide most chains. Each chain left
// in doubt is cut out with its surroundings as a fight, and read more closely by playouts and a tree search (fight.go).
// The scenarios of a fight are then weighed by their loose ends, because players who have both passed have closed their
// borders. What looks like a seki always gets a fight of its own (standoff.go).
//
// PlayDame says which points must be filled once the dame are played (finish.go), by reading out captures (capture.go).
//
// Every decision is made in integers, from a fixed seed, and within a budget of work rather than of time.
// So a board gets the same verdict on any machine.
package endgame

import (
	"context"
	"slices"

	"gridstake/internal/engine/board"
)

// A Verdict lists every stone of the chains that are dead, and of those that are in doubt, each sorted by X and
// then Y. A chain in doubt may be dead or not.
type Verdict struct {
	Dead, Unsure []board.Point
	// Rivals are what Dead would be under scenarios that were likely, but lost weight because they leave a border open.
	Rivals [][]board.Point
}

const (
	// mostRivals bounds the work of whoever looks into them.
	mostRivals = 16
	// mostLostChains bounds what a playout looks at before each move.
	mostLostChains = 8
)

// Estimate judges every chain of b, which it does not change. It fails only if ctx ends first.
func Estimate(ctx context.Context, b *board.Board) (Verdict, error) {
	verdict, _ := judge(ctx, b)
	if err := ctx.Err(); err != nil {
		return Verdict{}, err
	}
	return verdict, nil
}

// judge also returns the work that it did. If ctx ends it stops early, with a verdict that is worth nothing.
func judge(ctx context.Context, b *board.Board) (verdict Verdict, work int) {
	if !hasBothColors(b) {
		return Verdict{}, 0
	}
	// A chain without a liberty is dead, and the players are asked about it.
	legal, smothered := liftSmothered(b)
	verdict.Dead, verdict.Unsure = smothered, slices.Clone(smothered)
	chains := legal.Chains()

	e := newEstimator(legal, chains)
	e.game.lost = e.findLostChains(ctx)
	e.playWholeBoard(ctx)
	e.contestStandoffs()
	fights := e.findFights()
	e.read(ctx, fights)
	e.doubtUnplayedKills()
	e.spareKoStones()
	for i, chain := range chains {
		risk := e.fates[i].risk
		if risk.dead() {
			verdict.Dead = append(verdict.Dead, chain.Stones...)
		}
		if !risk.beyond(doubt) {
			verdict.Unsure = append(verdict.Unsure, chain.Stones...)
		}
	}
	slices.SortFunc(verdict.Dead, board.Compare)
	slices.SortFunc(verdict.Unsure, board.Compare)
	for _, f := range fights {
		for _, o := range f.rivals() {
			if len(verdict.Rivals) < mostRivals {
				verdict.Rivals = append(verdict.Rivals, e.amend(verdict.Dead, f, o))
			}
		}
	}
	return verdict, e.game.work
}

// findLostChains returns a stone of each chain in atari that looks able to connect, but would be captured if it did.
func (e *estimator) findLostChains(ctx context.Context) (lost []point) {
	var r reader
	var pos playBoard
	for _, s := range e.fates {
		stone := s.stones[0]
		if !e.start.mayConnectOutOfAtari(stone) {
			continue
		}
		if len(lost) == mostLostChains || r.work >= readingBudget || ctx.Err() != nil {
			break
		}
		pos.copyFrom(e.start)
		pos.markLive(stone)
		if r.isLost(&pos, stone) {
			lost = append(lost, stone)
		}
	}
	return lost
}

// spareKoStones leaves an open ko to the player who took it last, as records do, if the stones around it all live.
func (e *estimator) spareKoStones() {
	isDead := func(p point) bool { return e.fateAt[p] != nil && e.fateAt[p].risk.dead() }
	for i := range e.fates {
		s := &e.fates[i]
		if stone := s.stones[0]; e.start.isKo(stone) {
			liberty := e.start.chainAt(stone).libertyXor
			if !slices.ContainsFunc(e.start.sides[:], func(step point) bool {
				return isDead(stone+step) || liberty+step != stone && isDead(liberty+step)
			}) {
				s.risk = min(s.risk, evenRisk)
			}
		}
	}
}

// amend returns the dead stones with the chains of one fight as they are in a scenario.
func (e *estimator) amend(dead []board.Point, f *fight, o scenario) []board.Point {
	amended := slices.DeleteFunc(slices.Clone(dead), func(p board.Point) bool {
		return slices.Contains(f.fates, e.fateAt[e.start.index(p)])
	})
	for i, s := range f.fates {
		if o.died(i) {
			amended = append(amended, s.chain.Stones...)
		}
	}
	return amended
}

func hasBothColors(b *board.Board) bool {
	var seen board.Color
	for p := range b.Points() {
		seen |= b.At(p)
	}
	return seen == both
}

// Work is counted in points looked at, and a move costs about as much as moveWork of them. The budget is many
// times what a usual ending on 19 x 19 takes.
const (
	moveWork = 32
	budget   = 300_000 * moveWork
)

// A risk is the chance, in percent, that a chain is dead.
type risk int

const evenRisk risk = 50

// The levels of confidence, in percent: a chain is in doubt below the first, and needs no more reading at the second.
const (
	doubt     = 90
	certainty = 95
)

func (r risk) dead() bool { return r > evenRisk }

// beyond reports whether the chain is dead, or else alive, with at least this confidence.
func (r risk) beyond(confidence risk) bool { return max(r, 100-r) >= confidence }

// A fate is what is believed of one chain.
type fate struct {
	chain     board.Chain
	color     board.Color
	stones    []point
	risk      risk
	safe      bool // the playouts of the whole board found it alive, and not in seki
	contested bool // it is in a standoff
}

// An estimator holds all that is known so far about one board.
type estimator struct {
	start      *playBoard
	fates      []fate
	fateAt     []*fate    // by point; nil where there is no stone
	forecasts  []forecast // by point
	game       playout
	fightBoard playBoard // the fight that is being read
	seen       pointSet  // scratch
}

func newEstimator(b *board.Board, chains []board.Chain) *estimator {
	start := newPlayBoard(b)
	cells := len(start.cells)
	e := &estimator{
		start:     start,
		fates:     make([]fate, len(chains)),
		fateAt:    make([]*fate, cells),
		forecasts: make([]forecast, cells),
		game:      playout{scratch: [2]pointSet{newPointSet(cells), newPointSet(cells)}},
		seen:      newPointSet(cells),
	}
	for i, chain := range chains {
		s := &e.fates[i]
		s.chain, s.color = chain, chain.Color
		for _, stone := range chain.Stones {
			p := start.index(stone)
			s.stones = append(s.stones, p)
			e.fateAt[p] = s
		}
	}
	return e
}

// mayGoOn is asked before each playout.
func (e *estimator) mayGoOn(ctx context.Context) bool {
	return e.game.work < budget && ctx.Err() == nil
}

// died reports whether the last playout left most of the chain's points to the opponent. To be captured is not
// enough: the stones may have been given up to kill an eye, or taken back at once.
func (e *estimator) died(s *fate) bool {
	lost := 0
	for _, p := range s.stones {
		if e.game.owner(p) == s.color.Opponent() {
			lost++
		}
	}
	return 2*lost > len(s.stones)
}

// flood returns the points of the board that can be reached from seed, and adds them to e.seen.
// It never enters a point that is already there.
func (e *estimator) flood(seed point, spreads func(from, to point) bool) []point {
	if !e.seen.add(seed) {
		return nil
	}
	points := []point{seed}
	for i := 0; i < len(points); i++ {
		for _, step := range &e.start.sides {
			if q := points[i] + step; e.start.at(q) != frame && spreads(points[i], q) && e.seen.add(q) {
				points = append(points, q)
			}
		}
	}
	return points
}

// firstPlayer lets the two sides take turns to start, since a final position does not say whose move it is.
func firstPlayer(playout int) board.Color { return board.Black + board.Color(playout%2) }

// The whole board is played out in batches, until every chain is certain or the most playouts have been played.
const (
	firstBatch         = 24
	laterBatch         = 8
	wholeBoardPlayouts = 96
)

// A forecast is what the playouts of the whole board expect of a point.
type forecast struct {
	owner   board.Color // the likelier one; never Empty
	settled bool        // it is beyond doubt, and no part of a seki
}

// playWholeBoard plays the whole board out, to give every chain a risk and every point a forecast.
func (e *estimator) playWholeBoard(ctx context.Context) {
	held := make([][both + 1]int, len(e.start.cells))
	deaths := make([]int, len(e.fates))
	playouts := 0
	for ; playouts == 0 || playouts < wholeBoardPlayouts && !e.isClear(playouts) && e.mayGoOn(ctx); playouts++ {
		e.game.begin(e.start)
		e.game.finish(firstPlayer(playouts))
		e.countHeld(held)
		for i := range e.fates {
			if e.died(&e.fates[i]) {
				deaths[i]++
			}
			e.fates[i].risk = risk(100 * deaths[i] / (playouts + 1))
		}
	}

	for p, times := range held {
		owner := board.Black
		if times[board.White] > times[board.Black] {
			owner = board.White
		}
		e.forecasts[p] = forecast{owner: owner, settled: 100*times[owner] >= doubt*playouts}
	}
	for i := range e.fates {
		s := &e.fates[i]
		s.safe = true
		for _, p := range s.stones {
			s.safe = s.safe && e.forecasts[p] == forecast{owner: s.color, settled: true}
		}
	}
}

// isClear reports whether a batch has ended with every chain certain, and nothing that looks like a seki.
func (e *estimator) isClear(playouts int) bool {
	return playouts >= firstBatch && playouts%laterBatch == 0 &&
		!slices.ContainsFunc(e.fates, func(s fate) bool { return !s.risk.beyond(certainty) }) && e.findStandoffs() == nil
}

// countHeld credits each point to its owner in the last playout, unless it is part of a seki. A chain is in seki if
// it still shares a liberty with the opponent when both sides have run out of moves.
func (e *estimator) countHeld(held [][both + 1]int) {
	g, inSeki := &e.game, &e.seen
	inSeki.clear()
	var buffer [4]point
	for _, p := range g.empty {
		if g.owner(p) == board.Empty {
			for _, head := range g.chainsBeside(p, &buffer) {
				inSeki.add(head)
			}
		}
	}
	for p := range g.cells {
		if stone := &g.cells[p]; stone.head != pass && !inSeki.has(stone.head) {
			held[p][stone.color]++
		}
	}
	for _, p := range g.empty {
		if heads := g.chainsBeside(p, &buffer); len(heads) == 0 || !inSeki.has(heads[0]) {
			held[p][g.owner(p)]++
		}
	}
	g.work += len(held)
}
