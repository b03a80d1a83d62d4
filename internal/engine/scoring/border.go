package scoring

import (
	"context"

	"gridstake/internal/engine/board"
	"gridstake/internal/engine/scoring/endgame"
)

const (
	// sealCost is what a stone must enclose, in points, before it is worth playing to close a border.
	sealCost = 2
	// leastGain is what a border must enclose beyond that cost. Less is found in dame and in the liberties of a seki.
	leastGain = 3
)

// A leak is territory that counts for nobody because its border is open.
type leak struct {
	gaps   board.PointSet // where stones would close the border
	behind board.PointSet // the points that they would enclose
}

func (l leak) or(m leak) leak { return leak{l.gaps.Or(m.gaps), l.behind.Or(m.behind)} }

func (l leak) gain() int { return l.behind.Len() - sealCost*l.gaps.Len() }

// neutral is the open points that lead to live stones of both colours.
func (pos *finalBoard) neutral() board.PointSet {
	return pos.live[board.Black].Spread(pos.open).And(pos.live[board.White].Spread(pos.open))
}

// openBorders looks in each neutral region for the few stones with which a player would enclose much of it.
// It leaves out a border that playing the dame has closed, so that most of what lies behind it is counted.
func (pos *finalBoard) openBorders(counted board.PointSet) (all leak) {
	for region := range pos.neutral().Pieces() {
		if region.Len() <= sealCost+leastGain {
			continue
		}
		black, white := pos.leakOf(board.Black, region, counted), pos.leakOf(board.White, region, counted)
		// Where both could enclose the same points, the border is that of the player who gains more.
		contested := black.behind.Meets(white.behind)
		if !contested || black.gain() >= white.gain() {
			all = all.or(black)
		}
		if !contested || white.gain() >= black.gain() {
			all = all.or(white)
		}
	}
	return all
}

// leakOf returns the parts of a neutral region that c would gain enough by sealing off.
func (pos *finalBoard) leakOf(c board.Color, region, counted board.PointSet) (all leak) {
	behind := bestEnclosure(region, region.And(pos.live[c.Opponent()].Grown()))
	for part := range behind.Grown().And(region).Pieces() {
		l := leak{gaps: part.Without(behind), behind: part.And(behind)}
		if l.gain() >= leastGain && 2*l.behind.And(counted).Len() < l.behind.Len() {
			all = all.or(l)
		}
	}
	return all
}

// bestEnclosure returns the points of a region, none of them exposed, whose number most exceeds the cost of the
// stones that would wall them off from the rest of it. Of equally good answers it returns the smallest.
//
// That is a minimum cut. Each point sends one unit of flow towards the exposed points, and no point passes on more than
// sealCost units of the others' flow. The points that are cut off once no more can flow are the answer.
func bestEnclosure(region, exposed board.PointSet) (enclosed board.PointSet) {
	const unlimited = 1 << 30
	points := region.Sorted()
	index := make(map[board.Point]int, len(points))
	for i, p := range points {
		index[p] = i
	}
	// Each point is two nodes, with the limit on what it passes on between them.
	entry, exit := func(i int) int { return 2 * i }, func(i int) int { return 2*i + 1 }
	n := network{nodes: make([]flowNode, 2*len(points))}
	for i, p := range points {
		n.connect(entry(i), exit(i), sealCost)
		n.nodes[exit(i)].isSink = exposed.Has(p)
		for _, step := range board.Steps {
			if j, inRegion := index[p.Plus(step)]; inRegion {
				n.connect(exit(i), entry(j), unlimited)
			}
		}
	}
	for i := range points {
		n.send(exit(i))
	}
	for i, p := range points {
		if n.nodes[exit(i)].cutOff {
			enclosed.Add(p)
		}
	}
	return enclosed
}

// A network is a flow network with any number of sinks.
type network struct {
	nodes  []flowNode
	arcs   []arc // each is next to its reverse, so that arcs[i^1] undoes arcs[i]
	search int   // counts the calls of send
}

type flowNode struct {
	arcs     []int // those that leave it
	isSink   bool
	cutOff   bool // it can reach no sink, and never will
	searched int  // the last search to reach it
	via      int  // the arc by which that search came
}

type arc struct{ to, capacity int }

func (n *network) connect(from, to, capacity int) {
	n.nodes[from].arcs = append(n.nodes[from].arcs, len(n.arcs))
	n.nodes[to].arcs = append(n.nodes[to].arcs, len(n.arcs)+1)
	n.arcs = append(n.arcs, arc{to, capacity}, arc{from, 0})
}

// send moves one unit from a node to the nearest sink. If it can reach none, all that it can reach is cut off.
func (n *network) send(from int) {
	n.search++
	n.nodes[from].searched = n.search
	reached := []int{from}
	for i := 0; i < len(reached); i++ {
		at := reached[i]
		if n.nodes[at].isSink {
			for at != from {
				via := n.nodes[at].via
				n.arcs[via].capacity--
				n.arcs[via^1].capacity++
				at = n.arcs[via^1].to
			}
			return
		}
		for _, a := range n.nodes[at].arcs {
			if next := &n.nodes[n.arcs[a].to]; n.arcs[a].capacity > 0 && !next.cutOff && next.searched != n.search {
				next.searched, next.via = n.search, a
				reached = append(reached, n.arcs[a].to)
			}
		}
	}
	for _, at := range reached {
		n.nodes[at].cutOff = true
	}
}

// The estimate favours dead stones that leave every border closed. Where a wall really lacks a stone, that can hide
// the gap: it calls the wall dead, or the stones behind it alive. So the rival verdicts are searched for gaps too.

const (
	// leastHidden is the fewest points that a hidden gap must bear on. Smaller ones are the teire of a finished game.
	leastHidden = 10
	// mostTrials bounds the further estimates that one count may make.
	mostTrials = 2
)

// A hiddenGap is a point on which the fate of some chains turns.
type hiddenGap struct {
	leak
	atStake board.PointSet // the stones whose fate differs once it is closed
}

// findHiddenGap looks for one stone that would close a border under a rival verdict, and make that the estimate.
func findHiddenGap(
	ctx context.Context, counted *finalBoard, final *board.Board, rivals [][]board.Point,
) (hiddenGap, error) {
	var tried board.PointSet
	for _, dead := range rivals {
		rival := newFinalBoard(final, board.SetOf(dead...))
		for _, c := range players {
			l := rival.leakOf(c, rival.neutral(), board.PointSet{})
			if l.gaps.Len() != 1 || l.behind.Len() < leastHidden || counted.gives(l.behind, c) {
				continue
			}
			gap := l.gaps.Sorted()[0]
			if final.At(gap) != board.Empty || tried.Has(gap) || tried.Len() == mostTrials {
				continue
			}
			tried.Add(gap)
			closed := final.Clone()
			closed.Set(gap, c)
			verdict, err := endgame.Estimate(ctx, closed)
			if err != nil {
				return hiddenGap{}, err
			}
			was, is := counted.allDead(), board.SetOf(verdict.Dead...)
			if newFinalBoard(closed, is).gives(l.behind, c) {
				return hiddenGap{l, was.Without(is).Or(is.Without(was))}, nil
			}
		}
	}
	return hiddenGap{}, nil
}

// gives reports whether c surrounds all of the points.
func (pos *finalBoard) gives(points board.PointSet, c board.Color) bool {
	return points.Without(pos.surrounded(c)).Empty()
}
