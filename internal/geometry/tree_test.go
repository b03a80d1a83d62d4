package geometry

import (
	"fmt"
	"slices"
	"testing"

	"gridstake/internal/land"
	"gridstake/internal/testonly/sample"
)

func TestTheOrderOfArrivalCannotUnbalanceTheTree(t *testing.T) {
	var depth func(n *Node) int
	depth = func(n *Node) int {
		if n.isLeaf() {
			return 1
		}
		return 1 + max(depth(&n.children[0]), depth(&n.children[1]))
	}
	var tree Tree
	for i := range int32(1 << 15) {
		tree.Add(Entry{sample.Square(i, i), land.Position(i + 1)})
	}
	if d := depth(&tree.root); d > 12 {
		t.Errorf("sorted plots made a tree %d deep", d)
	}
}

// work is the number of nodes and entries that a search for all that overlaps p looks at.
func (n *Node) work(p land.Plot) int {
	switch {
	case !n.mayOverlap(p):
		return 1
	case n.isLeaf():
		return 1 + len(n.entries)
	}
	return 1 + n.children[0].work(p) + n.children[1].work(p)
}

func TestARoadIsSearchedWithoutItsLots(t *testing.T) {
	const lots = 40_000
	for _, town := range towns {
		for _, arrival := range arrivals {
			t.Run(town.name+", "+arrival.name, func(t *testing.T) {
				plots, roads := town.plan(lots)
				root := arrival.stake(plots, roads).Root()
				for _, road := range roads {
					if work := root.work(road); work > 2*largeFork {
						t.Fatalf("the road %v takes %d steps", road, work)
					}
					all := func(Entry) bool { return true }
					search := IDSearch{Box: road, Through: root.last, Accept: all, Want: 10, Budget: 2 * largeFork}
					ids, _ := search.Run([]*Node{root})
					sample.Same(t, "the claims on the road", len(ids), 1)
				}
			})
		}
	}
}

// checkProjections returns the plots below n, having checked that each known projection is exactly theirs.
func checkProjections(t *testing.T, n *Node) (plots []land.Plot, known int) {
	t.Helper()
	if n.isLeaf() {
		for _, e := range n.entries {
			plots = append(plots, e.Plot)
		}
		return plots, 0
	}
	for _, child := range n.children {
		below, knownBelow := checkProjections(t, &child)
		plots, known = append(plots, below...), known+knownBelow
	}
	for _, a := range axes {
		if n.projection(a) == nil {
			continue
		}
		known++
		slices.SortFunc(plots, func(p, q land.Plot) int { return int(a.of(p).lo - a.of(q).lo) })
		want := projection{a.of(plots[0])}
		for _, p := range plots {
			if s, last := a.of(p), &want[len(want)-1]; s.lo <= last.hi {
				last.hi = max(last.hi, s.hi)
			} else {
				want = append(want, s)
			}
		}
		sample.Same(t, "a projection", n.projection(a), want)
	}
	return plots, known
}

func TestProjectionsFollowEveryChangeAndAFrozenTreeNone(t *testing.T) {
	random := sample.Seeded(1)
	var tree Tree
	var live []Entry
	held := map[land.Plot]bool{}
	checked := 0
	for batch := range 60 {
		frozen := tree.Freeze()
		before := describe(frozen, true)
		for i := range 400 {
			// Most plots keep to 30 rows. A few bridge the gaps, or lie far off.
			p := sample.Rectangle(random.Int32N(3000), 10*random.Int32N(30), 1+random.Int32N(3), 1+random.Int32N(4))
			if random.IntN(200) == 0 {
				p = sample.Rectangle(random.Int32N(9000), random.Int32N(900)-300, 1, 1+random.Int32N(30))
			}
			if removals := []int{2, 7}[batch/30]; len(live) > 0 && random.IntN(10) < removals {
				j := random.IntN(len(live))
				tree.Remove(live[j])
				delete(held, live[j].Plot)
				live = slices.Delete(live, j, j+1)
			} else if !held[p] {
				held[p] = true
				live = append(live, Entry{p, land.Position(batch*400 + i + 1)})
				tree.Add(live[len(live)-1])
			}
		}
		sample.Same(t, "the frozen tree", describe(frozen, true), before)
		tree.Thaw()
		sample.Same(t, "the shape", describe(tree.Root(), false), describe(Build(slices.Clone(live)).Root(), false))
		_, known := checkProjections(t, &tree.root)
		checked += known
	}
	if checked < 100 {
		t.Errorf("only %d projections were known", checked)
	}
}

func describe(n *Node, withProjections bool) []string {
	if n.isLeaf() {
		var ids land.Position
		for _, e := range n.entries {
			ids += e.ID
		}
		return []string{fmt.Sprint(n.box, n.count, n.area, ids)}
	}
	own := fmt.Sprint(n.box, n.count, n.area, n.longest, n.first, n.last)
	if withProjections {
		own += fmt.Sprint(n.projection(xAxis), n.projection(yAxis))
	}
	zeros, ones := describe(&n.children[0], withProjections), describe(&n.children[1], withProjections)
	return slices.Concat([]string{own}, zeros, ones)
}

func TestAreasAddUpBeyond64Bits(t *testing.T) {
	var tree Tree
	for i := range int32(100) {
		tree.Add(Entry{sample.Rectangle(-land.MaxCoord+i, -land.MaxCoord, 1<<30, 1<<30), land.Position(i + 1)})
	}
	sample.Same(t, "the area", tree.Root().Totals().Area(), 100*0x1p60)
}
