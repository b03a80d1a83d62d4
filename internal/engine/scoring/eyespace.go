package scoring

import (
	"iter"
	"math/bits"
	"slices"

	"gridstake/internal/engine/board"
)

const (
	// livingSpace is how many flawless, empty points make a space two eyes unread: with the first move, any six live.
	livingSpace = 6
	// readingDepth is how many moves the owner gets: enough to capture a nakade and then divide its space.
	readingDepth = 7
	// maxCells is the most points that a fight can hold.
	maxCells = 16
	// readingBudget is how many turns may be read for all of one player's groups together.
	readingBudget = 50_000
)

// canMakeEyes reads out whether the group, moving first, can make so many eyes in one of its spaces.
// The doubt goes to the group, since the players agreed that it lives: the stones around the space never
// run short of liberties, the opponent never takes a ko back, and what is too much to read is a success.
func (g *group) canMakeEyes(space board.PointSet, eyes int) bool {
	openings := space.Grown().And(g.outside)
	flaws := openings.Or(g.withThrowIns(g.falsePoints).And(space))
	if eyes == 1 && flaws.Empty() {
		return true
	}
	flawless := space.Without(flaws.Grown()).Without(g.intruders)
	if flawless.Len() >= livingSpace || space.Or(openings).Len() > maxCells {
		return true
	}
	f, start := g.newEyeFight(space, openings, eyes)
	for moves := range readingDepth + 1 {
		if f.ownerWins(start, moves) {
			return true
		}
	}
	return false
}

// cells is a set of the few points of a fight, by their index.
type cells uint16

// each yields the sets of one cell.
func (c cells) each() iter.Seq[cells] {
	return func(yield func(cells) bool) {
		for c != 0 && yield(c&-c) {
			c &= c - 1
		}
	}
}

// An eyeFight is one eye space and its openings, as a tiny board of its own.
type eyeFight struct {
	neighbours []cells
	all        cells
	byWall     cells // the owner's stones here are joined to the group
	openings   cells // the opponent's stones here are joined to the outside
	flawed     cells // no eye can include these
	goal       int
	read       map[turn]bool
	budget     *int
}

type stones struct{ owner, intruder cells }

// A turn holds the moves left, so that what is read does not depend on the order of reading.
type turn struct {
	stones
	movesLeft int32
}

func (g *group) newEyeFight(space, openings board.PointSet, goal int) (*eyeFight, stones) {
	points := slices.Collect(space.Or(openings).Points())
	// The vital point of a shape is the one with most neighbours, so trying those first ends a search soonest.
	slices.SortStableFunc(points, func(p, q board.Point) int { return space.SidesIn(q) - space.SidesIn(p) })
	cellsIn := func(set board.PointSet) (c cells) {
		for i, p := range points {
			if set.Has(p) {
				c |= 1 << i
			}
		}
		return c
	}
	f := &eyeFight{
		all:      1<<len(points) - 1,
		byWall:   cellsIn(g.stones.Grown()),
		openings: cellsIn(openings),
		flawed:   cellsIn(openings.Or(g.falsePoints)),
		goal:     goal,
		read:     map[turn]bool{},
		budget:   g.budget,
	}
	for i, p := range points {
		f.neighbours = append(f.neighbours, cellsIn(board.SetOf(p).Grown())&^(1<<i))
	}
	return f, stones{intruder: cellsIn(g.intruders)}
}

// ownerWins has the owner to move.
func (f *eyeFight) ownerWins(s stones, movesLeft int) bool {
	if f.eyes(s) >= f.goal {
		return true
	}
	if movesLeft == 0 {
		return false
	}
	key := turn{s, int32(movesLeft)}
	wins, known := f.read[key]
	if known {
		return wins
	}
	*f.budget--
	if *f.budget < 0 {
		return true
	}
	for move := range f.empty(s).each() {
		owner, intruder, legal := f.play(move, s.owner, s.intruder, f.byWall, f.openings)
		if legal && f.holds(stones{owner, intruder}, s, movesLeft-1) {
			wins = true
			break
		}
	}
	f.read[key] = wins
	return wins
}

// holds reports whether the owner wins whatever the intruder replies, short of restoring the position before.
func (f *eyeFight) holds(s, before stones, movesLeft int) bool {
	if f.eyes(s) >= f.goal {
		return true
	}
	for move := range f.empty(s).each() {
		intruder, owner, legal := f.play(move, s.intruder, s.owner, f.openings, f.byWall)
		if after := (stones{owner, intruder}); legal && after != before && !f.ownerWins(after, movesLeft) {
			return false
		}
	}
	return f.ownerWins(s, movesLeft)
}

func (f *eyeFight) empty(s stones) cells { return f.all &^ (s.owner | s.intruder) }

// play adds a stone to mine and makes its captures. A chain on one of its side's safe cells is never taken.
func (f *eyeFight) play(move, mine, theirs, mySafe, theirSafe cells) (_, _ cells, legal bool) {
	mine |= move
	breathing := func(stones, safe cells) cells {
		return f.spread(stones&(safe|f.around(f.all&^(mine|theirs))), stones)
	}
	theirs = breathing(theirs, theirSafe)
	return mine, theirs, breathing(mine, mySafe) == mine
}

// eyes counts the flawless regions that the owner's safe stones have walled off. A chain is safe if it is
// joined to the group or, as in Benson's algorithm, has two such regions that are all its liberties.
func (f *eyeFight) eyes(s stones) int {
	empty := f.empty(s)
	for safe := s.owner; ; {
		var regions [maxCells]cells
		count := 0
		for region := range f.pieces(f.all &^ safe) {
			if region&f.flawed == 0 {
				regions[count] = region
				count++
			}
		}
		if count < f.goal {
			return count
		}
		var unsafe cells
		for chain := range f.pieces(safe &^ f.spread(safe&f.byWall, safe)) {
			liberties, vital := f.around(chain), 0
			for _, region := range regions[:count] {
				if region&liberties != 0 && region&(empty|s.owner)&^liberties == 0 {
					vital++
				}
			}
			if vital < 2 {
				unsafe |= chain
			}
		}
		if unsafe == 0 {
			return count
		}
		safe &^= unsafe
	}
}

func (f *eyeFight) around(c cells) (neighbours cells) {
	for ; c != 0; c &= c - 1 {
		neighbours |= f.neighbours[bits.TrailingZeros16(uint16(c))]
	}
	return neighbours
}

func (f *eyeFight) spread(from, paths cells) cells {
	for front := from; front != 0; from |= front {
		front = f.around(front) & paths &^ from
	}
	return from
}

func (f *eyeFight) pieces(c cells) iter.Seq[cells] {
	return func(yield func(cells) bool) {
		for c != 0 {
			piece := f.spread(c&-c, c)
			c &^= piece
			if !yield(piece) {
				return
			}
		}
	}
}
