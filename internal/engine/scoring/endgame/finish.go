package endgame

import (
	"context"
	"slices"

	"gridstake/internal/engine/board"
)

// A Count is a final position as it was counted.
type Count struct {
	Board     *board.Board
	Dead      board.PointSet
	Neutral   board.PointSet // the empty points and dead stones that lead to live stones of both colours
	Territory [board.White + 1]board.PointSet
	FalseEyes [board.White + 1]board.PointSet // already deducted, so it costs nothing to fill them
}

// A Finish is what becomes of a count once the dame have been played, whoever starts. Its arrays are indexed by colour.
type Finish struct {
	Fills [board.White + 1]board.PointSet // territory on which its owner must play
	Gains [board.White + 1]board.PointSet // neutral points that the opponent cannot keep from becoming territory

	Kos        board.PointSet // live stones that can be taken in a ko
	Capturable board.PointSet // a stone of each live chain near which the opponent can capture now
	Valuable   board.PointSet // dame that force a fill, but only if the opponent gets there first
	TooLong    bool           // the budget ran out, so the fills and gains may be wrong or missing
}

const (
	// LargestDame is the most points of a neutral region that are played out. A larger one is an unfinished game.
	LargestDame = 40
	// longestDefence is how many moves in a row a player may make against one threat, such as to take dead stones off.
	longestDefence = 3
)

// PlayDame finishes a game as its players would. It fails only if ctx ends first.
//
// For each player in turn, the owner, the opponent fills every dame that is safe to fill, and the owner answers each
// threat to capture as cheaply as possible. That may cost fills which the owner could have avoided by taking a dame
// first, so each point near a fill is then tried as the owner's first move, and kept if it saves one.
func PlayDame(ctx context.Context, count Count) (Finish, error) {
	f := newFinisher(ctx, count)
	finish := f.threatsNow()
	var worst [board.White + 1]*ending
	for _, f.owner = range players {
		if worst[f.owner] = f.playOut(nil); worst[f.owner] == nil {
			finish.TooLong = true
			return finish, ctx.Err()
		}
	}
	for _, f.owner = range players {
		best, valuable := f.contest(f.improve(worst[f.owner]))
		finish.Fills[f.owner], finish.Gains[f.owner] = f.setOf(best.fills), f.setOf(worst[f.owner].gains)
		finish.Valuable = finish.Valuable.Or(f.setOf(valuable))
	}
	finish.TooLong = !f.mayGoOn()
	return finish, ctx.Err()
}

// FindCapturable finds only Kos and Capturable, for rules under which a fill costs nothing.
func FindCapturable(ctx context.Context, count Count) (Finish, error) {
	return newFinisher(ctx, count).threatsNow(), ctx.Err()
}

// A ground is what a point was counted as.
type ground struct {
	owner   board.Color // of territory or a false eye
	costs   bool        // it is territory
	neutral bool
}

type move struct {
	at point
	by board.Color
}

// An ending is one way to play the dame, and what it does to the owner's territory.
type ending struct {
	first        []move // what was played before the opponent set about the dame
	fills, gains []point
	lost         []point // the owner's chains that could no longer be saved after the last dame
	nearFills    []point // the other moves that might have met the same threats
}

// price puts a lost chain above any likely number of fills, since the players would not have let it happen.
func (e *ending) price() int { return len(e.fills) + 10*len(e.lost) }

type finisher struct {
	reader
	ctx context.Context //nolint:containedctx // a finisher lasts for one call

	start      *playBoard
	grounds    []ground // by point
	dame       []point
	falseEyes  []point
	capturable []point

	owner   board.Color              // the player whose fills are being looked for
	watched [board.White + 1][]point // each player's stones that deep reading found a threat to

	pos     playBoard // the game that is being played out
	ending  *ending   // and its result so far
	scratch [longestDefence + 1]playBoard
	region  []point
}

func newFinisher(ctx context.Context, count Count) *finisher {
	// A chain without a liberty cannot be played around, so it is lifted.
	legal, _ := liftSmothered(count.Board)
	f := &finisher{ctx: ctx, start: newPlayBoard(legal)}
	f.grounds = make([]ground, len(f.start.cells))
	for _, c := range players {
		for p := range count.Territory[c].Points() {
			f.grounds[f.start.index(p)] = ground{owner: c, costs: true}
		}
		for p := range count.FalseEyes[c].Points() {
			f.grounds[f.start.index(p)] = ground{owner: c}
			f.falseEyes = append(f.falseEyes, f.start.index(p))
		}
	}
	for region := range count.Neutral.Pieces() {
		isDame := region.Len() <= LargestDame
		for p := range region.Points() {
			f.grounds[f.start.index(p)].neutral = true
			if isDame {
				f.dame = append(f.dame, f.start.index(p))
			}
		}
	}
	slices.Sort(f.dame)
	f.markWalls(legal, &count.Dead)
	for _, c := range players {
		for _, head := range f.start.weakChains(c, atariOnly) {
			if f.mayGoOn() && f.threat(f.start, c.Opponent(), atariOnly, head) != nil {
				f.capturable = append(f.capturable, head)
			}
		}
	}
	return f
}

// markWalls marks as live the chains that must not be lost. A few stones deep in their owner's territory may be, as
// when they kill an eye: each that is taken leaves a point of territory in its place.
func (f *finisher) markWalls(b *board.Board, dead *board.PointSet) {
	for p := range b.Points() {
		if b.At(p) == board.Empty || dead.Has(p) || f.start.isLive(f.start.index(p)) {
			continue
		}
		isWall := f.start.chainAt(f.start.index(p)).stones > largestNakade
		for q := range b.Neighbours(p) {
			isWall = isWall || f.grounds[f.start.index(q)].neutral || b.At(q) == b.At(p).Opponent() && !dead.Has(q)
		}
		if isWall {
			f.start.markLive(f.start.index(p))
		}
	}
}

func (f *finisher) threatsNow() Finish {
	kos := slices.DeleteFunc(slices.Clone(f.capturable), func(p point) bool { return !f.start.isKo(p) })
	return Finish{Kos: f.setOf(kos), Capturable: f.setOf(f.capturable)}
}

func (f *finisher) mayGoOn() bool { return f.work < readingBudget && f.ctx.Err() == nil }

func (f *finisher) setOf(points []point) (set board.PointSet) {
	for _, p := range points {
		set.Add(f.start.pointAt(p))
	}
	return set
}

// improve gives the owner, one after another, each first move that saves a fill or a chain.
func (f *finisher) improve(best *ending) *ending {
	var tried []point
	for i := 0; i < len(best.nearFills) && f.mayGoOn(); i++ {
		p := best.nearFills[i]
		if slices.Contains(tried, p) || f.grounds[p].costs && best.price() < 2 {
			continue
		}
		tried = append(tried, p)
		if e := f.playOut(append(slices.Clone(best.first), move{p, f.owner})); e != nil && e.price() < best.price() {
			best, i = e, -1
		}
	}
	return best
}

// contest gives the opponent each of the owner's first moves instead, and returns as valuable those that nothing makes
// up for. The opponent keeps such a dame in two cases, unless a capture is more urgent or no other dame is left. If it
// is a threat, players take it for granted. And if it seems to save two fills, they saw something that this reading
// missed.
func (f *finisher) contest(best *ending) (likeliest *ending, valuable []point) {
	likeliest, opponent := best, f.owner.Opponent()
	for _, m := range best.first {
		if !f.grounds[m.at].neutral {
			continue
		}
		e := f.playOut([]move{{m.at, opponent}})
		if e == nil {
			continue
		}
		if e = f.improve(e); len(e.fills) > len(best.fills) && len(e.lost) <= len(best.lost) {
			valuable = append(valuable, m.at)
			isThreat := f.threat(f.try(f.start, m.at, opponent, 0), opponent, atariOnly, m.at) != nil
			if (isThreat || len(e.fills) > len(best.fills)+1) && len(f.dame) > 1 && f.capturable == nil {
				likeliest = e
			}
		}
	}
	return likeliest, valuable
}

// playOut plays some first moves, and then all the dame. It returns nil if one of those moves is illegal or unsafe,
// or if the budget runs out.
//
// Deep reading costs too much to do after each move, so it waits for the last. With no first moves it looks at all
// the owner's weak chains, and otherwise only at those that it found in danger then.
func (f *finisher) playOut(first []move) *ending {
	f.pos.copyFrom(f.start)
	f.ending = &ending{first: first}
	for _, m := range first {
		if !f.mayPlay(&f.pos, m.at, m.by) || f.grounds[m.at].neutral && !f.isSafe(m.at, m.by) {
			return nil
		}
		f.play(m.at, m.by)
		f.protect(m.by.Opponent(), m.at, atariOnly)
	}
	for played := true; played && f.mayGoOn(); {
		played = f.fillDame(f.owner.Opponent()) || f.fillDame(f.owner) || f.prepareDame() || f.fillFalseEyes()
	}
	for _, head := range f.pos.weakChains(f.owner, atariOnly) {
		f.protect(f.owner, head, atariOnly)
	}
	if len(first) == 0 {
		isSafe := func(p point) bool { return !f.protect(f.owner, p, deep) }
		saved := slices.DeleteFunc(f.pos.weakChains(f.owner, deep), isSafe)
		f.watched[f.owner] = append(saved, f.ending.lost...)
	} else {
		for _, p := range f.watched[f.owner] {
			f.protect(f.owner, p, deep)
		}
	}
	for _, p := range f.dame {
		if !f.pos.isLive(p) && f.border(p) == f.owner {
			f.ending.gains = append(f.ending.gains, p)
		}
	}
	if !f.mayGoOn() {
		return nil
	}
	return f.ending
}

// fillDame has c fill one dame, if one is safe, and the other player answer.
func (f *finisher) fillDame(c board.Color) bool {
	// The dame that stops the other player from enclosing the most comes first. Then the opponent goes for the owner's
	// weakest chain, before an answer elsewhere happens to mend it.
	const strong = 4 // liberties
	p := f.bestDame(c, func(p point) int {
		stops := f.encloses(p, c.Opponent())
		if stops == 0 && !f.pos.touchesLive(p, c) && (c != f.owner || f.encloses(p, c) == 0) {
			return 0
		}
		fewest := int16(strong)
		for _, step := range &f.pos.sides {
			if c != f.owner && f.pos.at(p+step) == f.owner {
				fewest = min(fewest, f.pos.chainAt(p+step).liberties)
			}
		}
		return 1 + strong*stops + int(strong-fewest)
	})
	if p == pass {
		return false
	}
	f.play(p, c)
	if f.protect(c.Opponent(), p, atariOnly) || c == f.owner {
		return true
	}
	block := f.bestDame(f.owner, func(q point) int {
		if f.pos.distance(p, q) > 1 {
			return 0
		}
		return f.encloses(q, f.owner)
	})
	if block != pass {
		f.play(block, f.owner)
		f.protect(c, block, atariOnly)
	}
	return true
}

// bestDame returns the dame of the highest positive value that c can fill with no threat against it, or else pass.
func (f *finisher) bestDame(c board.Color, value func(point) int) point {
	type option struct {
		at    point
		value int
	}
	options := make([]option, 0, 32)
	for _, p := range f.dame {
		if f.pos.at(p) != board.Empty {
			continue
		}
		if v := value(p); v > 0 {
			options = append(options, option{p, v})
		}
	}
	f.work += len(f.dame)/8 + len(options)
	slices.SortStableFunc(options, func(a, b option) int { return b.value - a.value })
	for _, o := range options {
		if f.mayGoOn() && f.isOpenDame(o.at, c) && f.isSafe(o.at, c) {
			return o.at
		}
	}
	return pass
}

// prepareDame has the opponent fill a dame that is safe for neither player, after one move that makes it safe.
func (f *finisher) prepareDame() bool {
	c := f.owner.Opponent()
	for _, p := range f.dame {
		if !f.mayGoOn() || !f.isOpenDame(p, c) {
			continue
		}
		moves, _ := f.defence(f.try(&f.pos, p, c, 0), c, 1, atariOnly, []point{p})
		if len(moves) == 0 || !f.mayPlay(&f.pos, moves[0], c) {
			continue
		}
		f.play(moves[0], c)
		if f.mayPlay(&f.pos, p, c) {
			f.play(p, c)
			f.protect(f.owner, p, atariOnly)
		}
		return true
	}
	return false
}

// fillFalseEyes has the opponent connect wherever that is free, since some dame take several such moves to prepare.
func (f *finisher) fillFalseEyes() (filled bool) {
	c := f.owner.Opponent()
	for _, p := range f.falseEyes {
		if f.grounds[p].owner == c && f.mayPlay(&f.pos, p, c) && f.pos.selfAtari(p, c) == pass {
			f.play(p, c)
			filled = true
		}
	}
	return filled
}

// protect has c meet any threat near a point, and reports whether there was one that could be met.
func (f *finisher) protect(c board.Color, near point, quiet int) bool {
	if !f.mayGoOn() {
		return false
	}
	proof := f.threat(&f.pos, c.Opponent(), quiet, near)
	for n := 1; proof != nil && n <= longestDefence; n++ {
		moves, found := f.answer(&f.pos, c, n, quiet, []point{near}, proof)
		if !found {
			continue
		}
		if c == f.owner && f.cost(moves) > 0 {
			f.noteNearFill(proof)
		}
		for _, p := range moves {
			f.play(p, c)
		}
		for _, p := range moves {
			f.protect(c.Opponent(), p, atariOnly)
		}
		return true
	}
	if proof != nil && quiet == deep {
		f.ending.lost = append(f.ending.lost, near)
		f.noteNearFill(proof)
	}
	return false
}

// defence returns the best of the ways to leave no threat near some points in at most n moves.
func (f *finisher) defence(pos *playBoard, c board.Color, n, quiet int, near []point) (moves []point, found bool) {
	proof := f.threat(pos, c.Opponent(), quiet, near...)
	if proof == nil || n == 0 {
		return nil, proof == nil
	}
	return f.answer(pos, c, n, quiet, near, proof)
}

// answer is defence against a known threat. The best is the cheapest, then a capture, then the most solid.
func (f *finisher) answer(pos *playBoard, c board.Color, n, quiet int, near, proof []point) (best []point, found bool) {
	const perFill, perGain, perCapture, perChain = 1000, 100, 50, 10
	bestValue := 0
	for _, p := range pos.appendDefences(nil, proof, c, false) {
		if !f.mayPlay(pos, p, c) || !f.mayGoOn() {
			continue
		}
		next := f.try(pos, p, c, n)
		value := perChain*pos.countChainsBeside(p, c) + int(min(next.chainAt(p).liberties, perChain-1))
		value -= perFill * f.cost([]point{p})
		if captures := len(next.empty) >= len(pos.empty); captures {
			value += perCapture
		}
		if pos == &f.pos {
			value += perGain * f.encloses(p, c)
		}
		if found && value <= bestValue {
			continue
		}
		rest, works := f.defence(next, c, n-1, quiet, append(slices.Clip(near), p))
		if value -= perFill * f.cost(rest); works && (!found || value > bestValue) {
			best, bestValue, found = append([]point{p}, rest...), value, true
		}
	}
	return best, found
}

// noteNearFill notes what else the owner might have played against a threat that costs a fill: its other defences,
// and the dame and false eyes that are beside its moves or its weak chains.
func (f *finisher) noteNearFill(proof []point) {
	pos := &f.pos
	var weak []point
	for _, p := range proof {
		var buffer [4]point
		for _, head := range pos.chainsBeside(p, &buffer) {
			if pos.chainAt(head).liberties <= fewLiberties(deep) {
				weak = appendNew(weak, head)
			}
		}
	}
	for _, p := range slices.Concat(f.dame, f.falseEyes) {
		if slices.ContainsFunc(proof, func(q point) bool { return pos.distance(p, q) <= 1 }) ||
			slices.ContainsFunc(weak, func(head point) bool { return pos.touches(p, head) }) {
			f.ending.nearFills = appendNew(f.ending.nearFills, p)
		}
	}
	for _, p := range pos.appendDefences(nil, proof, f.owner, false) {
		f.ending.nearFills = appendNew(f.ending.nearFills, p)
	}
}

// mayPlay keeps the players to the count: they take no live stones, and stay out of each other's territory.
func (f *finisher) mayPlay(pos *playBoard, p point, c board.Color) bool {
	return pos.at(p) == board.Empty && f.grounds[p].owner != c.Opponent() && pos.legal(p, c) && !pos.takesLive(p, c)
}

// isOpenDame reports whether c may play on p, and nobody has surrounded it yet.
func (f *finisher) isOpenDame(p point, c board.Color) bool {
	return f.mayPlay(&f.pos, p, c) && f.border(p) == both
}

func (f *finisher) isSafe(p point, c board.Color) bool {
	return f.threat(f.try(&f.pos, p, c, 0), c.Opponent(), atariOnly, p) == nil
}

// try plays a move on one of the scratch positions.
func (f *finisher) try(pos *playBoard, p point, c board.Color, scratch int) *playBoard {
	next := &f.scratch[scratch]
	next.copyFrom(pos)
	next.playLive(p, c)
	f.work += pos.copyWork()
	return next
}

func (f *finisher) play(p point, c board.Color) {
	f.pos.playLive(p, c)
	if c == f.owner && f.grounds[p].costs {
		f.ending.fills = append(f.ending.fills, p)
	}
}

// cost counts the moves that are in territory.
func (f *finisher) cost(moves []point) (n int) {
	for _, p := range moves {
		if f.grounds[p].costs {
			n++
		}
	}
	return n
}

// border returns the colours of the live stones that p leads to. Unless that is both, f.region is the way there.
func (f *finisher) border(p point) (colors board.Color) {
	f.region = append(f.region[:0], p)
	for i := 0; i < len(f.region) && colors != both; i++ {
		for _, step := range &f.pos.sides {
			if q := f.region[i] + step; f.pos.isLive(q) {
				colors |= f.pos.at(q)
			} else if f.grounds[q].neutral {
				f.region = appendNew(f.region, q)
			}
		}
	}
	f.work += len(f.region) / 4
	return colors
}

// encloses counts the neutral points that a stone of c on the empty point p would surround.
func (f *finisher) encloses(p point, c board.Color) int {
	if _, isDame := slices.BinarySearch(f.dame, p); !isDame {
		return 0
	}
	// Only border looks at this stone, so it need not join its neighbours.
	saved := f.pos.cells[p]
	f.pos.cells[p] = cell{color: c, live: true, head: p}
	var enclosed []point
	for _, step := range &f.pos.sides {
		if q := p + step; f.grounds[q].neutral && !f.pos.isLive(q) && !slices.Contains(enclosed, q) && f.border(q) == c {
			enclosed = append(enclosed, f.region...)
		}
	}
	f.pos.cells[p] = saved
	return len(enclosed)
}
