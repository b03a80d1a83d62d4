package endgame

import "gridstake/internal/engine/board"

// largestEyeSpace is the most points that an eye space can have for a playout to look for its vital point.
const largestEyeSpace = largestNakade + 1

// A playout plays a position to the bitter end, with moves that are random but not absurd.
type playout struct {
	playBoard
	moves   []point // since begin, by the two sides in turn
	passes  int     // in a row
	dice    dice
	work    int     // over all games
	lost    []point // stones to capture at once, or random play would give their owner time to prepare a connection
	replies []point // the candidates for the next move
	scratch [2]pointSet
}

func (g *playout) begin(start *playBoard) {
	g.copyFrom(start)
	g.moves, g.passes = g.moves[:0], 0
	g.work += g.copyWork()
}

// over reports whether both sides have passed, or have played for so long that they must be going round in a cycle.
func (g *playout) over() bool { return g.passes >= 2 || len(g.moves) > 3*g.area+30 }

func (g *playout) move(p point, c board.Color) {
	// A pass for want of a ko threat is not an offer to stop.
	if p == pass && g.ko == pass {
		g.passes++
	} else {
		g.passes = 0
	}
	g.play(p, c)
	g.moves = append(g.moves, p)
	g.work += moveWork
}

// finish plays the rest of the game, starting with c.
func (g *playout) finish(c board.Color) {
	for ; !g.over(); c = c.Opponent() {
		g.findReplies(c)
		if len(g.replies) > 0 {
			g.move(g.replies[g.dice.roll(len(g.replies))], c)
		} else {
			g.move(g.randomMove(c), c)
		}
	}
}

// findReplies gathers the most urgent kind of answer that the opponent's last move has. In a finished game nearly
// every move has an answer close by, and it is a move left unanswered that kills a live group.
func (g *playout) findReplies(c board.Color) {
	g.replies = g.replies[:0]
	for _, p := range g.lost {
		g.considerCapture(p, c)
	}
	if len(g.moves) == 0 || g.moves[len(g.moves)-1] == pass {
		return
	}
	last := g.moves[len(g.moves)-1]
	g.considerAtaris(last, c)
	if len(g.replies) == 0 && g.dice.mostly() {
		g.considerEyeSpaces(last, c)
	}
	if len(g.replies) == 0 && g.dice.mostly() {
		g.considerContact(last, c)
	}
}

// considerAtaris considers capturing the chain just played, and saving each chain that it put in atari.
func (g *playout) considerAtaris(last point, c board.Color) {
	g.considerCapture(last, c)
	for _, step := range &g.sides {
		p := last + step
		if g.at(p) != c || g.chainAt(p).liberties > 1 {
			continue
		}
		g.consider(g.chainAt(p).libertyXor, c)
		for s := range g.stones(p) {
			for _, step := range &g.sides {
				g.considerCapture(s+step, c)
			}
			g.work++
		}
	}
}

func (g *playout) considerCapture(p point, c board.Color) {
	if g.at(p) == c.Opponent() && g.chainAt(p).liberties == 1 {
		g.consider(g.chainAt(p).libertyXor, c)
	}
}

// considerEyeSpaces considers defending the eye space that the last move entered, and attacking those that it made.
func (g *playout) considerEyeSpaces(last point, c board.Color) {
	if g.chainAt(last).stones < largestNakade {
		g.considerVitalPoints(last, c, c)
	}
	for _, step := range &g.sides {
		// A single point has no vital point, and late in a playout most spaces are that.
		if p := last + step; g.at(p) == board.Empty && !g.isEnclosed(p, c.Opponent()) {
			g.considerVitalPoints(p, c.Opponent(), c)
		}
	}
}

// considerVitalPoints looks at the space around p that owner encloses, with any of the attacker's stones in it.
// If that is small, its vital points are the empty ones with the most neighbours inside, and at least two.
// A corner of the board loses a tie.
func (g *playout) considerVitalPoints(p point, owner, c board.Color) {
	var space [largestEyeSpace]point
	var merit [largestEyeSpace]int
	seen := &g.scratch[0]
	seen.clear()
	seen.add(p)
	space[0] = p
	size, most := 1, 3
	for i := 0; i < size; i++ {
		for _, step := range &g.sides {
			q := space[i] + step
			if g.at(q)&owner != 0 {
				continue
			}
			merit[i] += 2
			if !seen.add(q) {
				continue
			}
			if size == largestEyeSpace || g.at(q) != board.Empty && g.chainAt(q).stones >= largestNakade {
				return
			}
			space[size] = q
			size++
		}
		if g.isCorner(space[i]) {
			merit[i]--
		}
		if g.at(space[i]) == board.Empty {
			most = max(most, merit[i])
		}
	}
	for i, q := range space[:size] {
		if merit[i] == most && g.at(q) == board.Empty {
			g.consider(q, c)
		}
	}
}

// considerContact considers the points beside the last move, which block it or take its liberties.
func (g *playout) considerContact(last point, c board.Color) {
	for _, step := range &g.sides {
		if g.at(last+step) == board.Empty {
			g.consider(last+step, c)
		}
	}
}

// consider makes the empty point p a candidate, unless it is illegal or a self-atari.
func (g *playout) consider(p point, c board.Color) {
	if g.legal(p, c) && g.selfAtari(p, c) == pass {
		g.replies = append(g.replies, p)
	}
}

// randomMove returns any sensible move, each as likely as the next, or pass if there is none.
func (g *playout) randomMove(c board.Color) point {
	for n := len(g.empty); n > 0; n-- {
		i := g.dice.roll(n)
		p, q := g.empty[i], g.empty[n-1]
		if g.sensible(p, c) {
			return p
		}
		g.empty[i], g.empty[n-1] = q, p
		g.cells[q].slot, g.cells[p].slot = int16(i), int16(n-1)
		g.work++
	}
	return pass
}

// dice is a SplitMix64 generator. It is written out so that no release of Go can change a verdict.
type dice uint64

// roll returns a number in [0, n).
func (d *dice) roll(n int) int {
	*d += 0x9e3779b97f4a7c15
	z := uint64(*d)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return int(z >> 32 * uint64(n) >> 32)
}

// mostly is true nine times in ten. A rule of thumb that always fired would hide the cases in which it is wrong.
func (d *dice) mostly() bool { return d.roll(10) > 0 }
