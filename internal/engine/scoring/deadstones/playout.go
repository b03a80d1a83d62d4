package deadstones

import "gridstake/internal/engine/board"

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

// A playout plays a position to the bitter end, with moves that are random but not absurd.
type playout struct {
	position
	dice    dice
	moves   int     // played so far, over all runs: the measure of work
	replies []point // room for urgentReply
}

// run plays from start until both sides pass, or for so long that they must be going round in a cycle.
func (g *playout) run(start *position, c board.Color) {
	g.copyFrom(start)
	last := pass
	for passes, limit := 0, g.moves+3*len(g.cells); passes < 2 && g.moves < limit; c = c.Opponent() {
		p := g.urgentReply(last, c)
		if p == pass {
			p = g.randomMove(c)
		}
		if p == pass && g.ko == pass {
			passes++
		} else {
			passes = 0
		}
		g.play(p, c)
		g.moves++
		last = p
	}
}

// urgentReply returns a move that the opponent's last one calls for, or else pass.
func (g *playout) urgentReply(last point, c board.Color) point {
	if last == pass {
		return pass
	}
	g.replies = g.replies[:0]
	if played := g.chainAt(last); played.liberties == 1 {
		g.consider(played.libertyXor, c)
	}
	for _, q := range g.sides(last) {
		if g.at(q) == c && g.chainAt(q).liberties == 1 {
			g.considerRescues(q, c)
		}
	}
	if len(g.replies) == 0 {
		for _, q := range g.sides(last) {
			if g.at(q) == board.Empty {
				g.consider(g.vitalPoint(q, c.Opponent()), c)
			}
		}
	}
	if len(g.replies) == 0 {
		return pass
	}
	return g.replies[g.dice.roll(len(g.replies))]
}

// considerRescues considers each way out of atari for the chain on p: to capture a neighbour, or to extend.
func (g *playout) considerRescues(p point, c board.Color) {
	for s := range g.stones(p) {
		for _, q := range g.sides(s) {
			if g.at(q) == c.Opponent() && g.chainAt(q).liberties == 1 {
				g.consider(g.chainAt(q).libertyXor, c)
			}
		}
	}
	if liberty := g.chainAt(p).libertyXor; g.selfAtari(liberty, c) == 0 {
		g.consider(liberty, c)
	}
}

func (g *playout) consider(p point, c board.Color) {
	if p != pass && g.legal(p, c) {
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
		g.cells[q].slot, g.cells[p].slot = int32(i), int32(n-1)
	}
	return pass
}

// sensible reports whether a move is legal, spares c's eyes, and gives up no stones but to kill an eye.
// The last is what keeps a seki standing.
func (g *playout) sensible(p point, c board.Color) bool {
	if g.isEye(p, c) || !g.legal(p, c) {
		return false
	}
	size := g.selfAtari(p, c)
	return size <= 3 || size <= largestNakade && g.makesNakade(p, c)
}
