package endgame

import (
	"math"
	"slices"

	"gridstake/internal/engine/board"
)

const (
	// wholeFight is the reward for owning every point of a fight. A share of the points earns that share of it.
	wholeFight = 1 << 10
	// expandAfter is how many playouts pass through a move before the replies to it get nodes.
	expandAfter = 3
	// amafWorth is the most playouts of its own that a move's amaf record counts for.
	amafWorth = 50
	// exploration is the reward that draws the search to moves which it has seldom tried.
	exploration = 10
	// A new node starts as if it had been in priorPlayouts playouts, which earned what the position has earned so
	// far, or priorPenalty less if a playout would not have made the move.
	priorPlayouts = 8
	priorPenalty  = 100
)

// A record sums the rewards of playouts, for the player who made the move.
type record struct{ playouts, reward int32 }

func (r *record) add(reward int32) {
	r.playouts++
	r.reward += reward
}

type node struct {
	move     point
	from, to int32  // the replies are tree.nodes[from:to]
	here     record // of playouts in which the move was made at this turn
	amaf     record // "all moves as first": of those in which it was made at this turn or later, which fills far sooner
}

// A tree is a Monte Carlo tree search, with rapid action value estimation, for the larger share of a fight.
// Its zero value is ready to use.
type tree struct {
	nodes []node  // the first is the root
	path  []int32 // of the latest playout, from the root
}

// explore plays one game: by the tree as far as it reaches, and from there as a playout. c must be the same each time.
func (t *tree) explore(g *playout, c board.Color, points []point) {
	if t.nodes == nil {
		t.nodes = make([]node, 1)
	}
	t.path = append(t.path[:0], 0)
	mover := c
	for at := int32(0); !g.over() && t.nodes[at].here.playouts >= expandAfter; mover = mover.Opponent() {
		if t.nodes[at].to == 0 {
			t.expand(at, g, mover)
		}
		g.work += int(t.nodes[at].to - t.nodes[at].from)
		at = t.choose(at)
		t.path = append(t.path, at)
		g.move(t.nodes[at].move, mover)
	}
	g.finish(mover)

	halves := len(points)
	for _, p := range points {
		switch g.owner(p) {
		case c:
			halves++
		case c.Opponent():
			halves--
		default:
		}
	}
	t.learn(g, int32(wholeFight*halves/(2*len(points))))
}

// expand adds the replies to a node. They include the sacrifices that playouts shun, but never the filling of an eye.
func (t *tree) expand(at int32, g *playout, c board.Color) {
	sofar := t.nodes[at].here
	expected := wholeFight - sofar.reward/sofar.playouts
	add := func(p point, reward int32) {
		t.nodes = append(t.nodes, node{move: p, amaf: record{priorPlayouts, priorPlayouts * reward}})
	}
	t.nodes[at].from = int32(len(t.nodes))
	for _, p := range g.empty {
		switch {
		case g.sensible(p, c):
			add(p, expected)
		case g.legal(p, c) && !g.isEye(p, c):
			add(p, expected-priorPenalty)
		}
	}
	add(pass, expected-priorPenalty)
	t.nodes[at].to = int32(len(t.nodes))
}

// choose returns the most promising reply to a node.
func (t *tree) choose(at int32) int32 {
	const precision = 16
	parent := &t.nodes[at]
	// A square root is rounded alike on every machine, unlike a logarithm.
	bonus := precision * exploration * int64(math.Sqrt(float64(parent.here.playouts)))
	best, bestValue := parent.from, int64(math.MinInt64)
	for i := parent.from; i < parent.to; i++ {
		here, amaf := t.nodes[i].here, t.nodes[i].amaf
		weight := int64(amaf.playouts) + amafWorth
		reward := weight*int64(here.reward) + amafWorth*int64(amaf.reward)
		playouts := weight*int64(here.playouts) + amafWorth*int64(amaf.playouts)
		if value := precision*reward/playouts + bonus/int64(here.playouts+1); value > bestValue {
			best, bestValue = i, value
		}
	}
	return best
}

// learn enters a playout in the records along its path. The reward is the first player's.
func (t *tree) learn(g *playout, reward int32) {
	rewards := [2]int32{reward, wholeFight - reward}
	for turn, at := range t.path {
		t.nodes[at].here.add(rewards[(turn+1)%2])
	}

	// Going backwards, takenNext holds for each player the points that they were the next to play on.
	takenNext := &g.scratch
	takenNext[0].clear()
	takenNext[1].clear()
	for turn, p := range slices.Backward(g.moves) {
		player := turn % 2
		if p != pass {
			takenNext[player].add(p)
			takenNext[1-player].remove(p)
		}
		if turn >= len(t.path) {
			continue
		}
		parent := t.nodes[t.path[turn]]
		for i := parent.from; i < parent.to; i++ {
			if reply := &t.nodes[i]; takenNext[player].has(reply.move) {
				reply.amaf.add(rewards[player])
			}
		}
	}
}
