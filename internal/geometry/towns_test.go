package geometry

import (
	"cmp"
	"flag"
	"math"
	"slices"
	"testing"

	"gridstake/internal/land"
	"gridstake/internal/testonly/sample"
)

// A town is about n lots along roads that are 2 wide. One more plot blocks the far end of each road.
type town struct {
	name string
	plan func(n int32) (plots, roads []land.Plot)
}

var towns = []town{
	{"a road", func(n int32) (plots, roads []land.Plot) { return streets(n, 1, 0) }},
	{"a road southwards", func(n int32) (plots, roads []land.Plot) { return transposed(streets(n, 1, 0)) }},
	{"ragged lots", func(n int32) (plots, roads []land.Plot) { return streets(n, 1, 200) }},
	{"twenty streets", func(n int32) (plots, roads []land.Plot) { return streets(n, 20, 30) }},
	{"200 streets southwards", func(n int32) (plots, roads []land.Plot) { return transposed(streets(n, 200, 3)) }},
	{"a city grid", cityGrid},
}

// streets plans parallel streets one after another, with lots of depths from 10 to 10 + raggedness.
func streets(n, count, raggedness int32) (plots, roads []land.Plot) {
	const frontage = 3
	random := sample.Seeded(1)
	length := n / count / 2 * frontage
	for street := range count {
		y := 1001 + street*(2*raggedness+23)
		for x := int32(0); x < length; x += frontage {
			north, south := 10+random.Int32N(raggedness+1), 10+random.Int32N(raggedness+1)
			plots = append(plots,
				sample.Rectangle(x, y-north, frontage, north), sample.Rectangle(x, y+2, frontage, south))
		}
		plots = append(plots, sample.Rectangle(length-1, y, 1, 2))
		roads = append(roads, sample.Rectangle(0, y, length, 2))
	}
	return plots, roads
}

// cityGrid plans blocks of 2 by 2 lots, with roads both ways.
func cityGrid(n int32) (plots, roads []land.Plot) {
	const lot, block = 5, 12
	side := int32(math.Sqrt(float64(n))) / 2
	for row := range 2 * side {
		for column := range 2 * side {
			plots = append(plots, sample.Rectangle(column/2*block+column%2*lot, row/2*block+row%2*lot, lot, lot))
		}
	}
	for i := range side - 1 {
		at, length := i*block+2*lot, side*block
		plots = append(plots, sample.Rectangle(length-1, at, 1, 2), sample.Rectangle(at, length-1, 2, 1))
		roads = append(roads, sample.Rectangle(0, at, length, 2), sample.Rectangle(at, 0, 2, length))
	}
	return plots, roads
}

func transposed(plots, roads []land.Plot) (_, _ []land.Plot) {
	for _, list := range [][]land.Plot{plots, roads} {
		for i, p := range list {
			list[i] = sample.Rectangle(p.Min.Y, p.Min.X, p.Height(), p.Width())
		}
	}
	return plots, roads
}

// An arrival is a way for a town's plots to get into a tree.
type arrival struct {
	name  string
	stake func(plots, roads []land.Plot) *Tree
}

var arrivals = []arrival{
	{"in order", func(plots, _ []land.Plot) *Tree { return addAll(&Tree{}, plots) }},
	{"row by row", func(plots, _ []land.Plot) *Tree {
		slices.SortStableFunc(plots, func(p, q land.Plot) int { return cmp.Compare(p.Max.Y, q.Max.Y) })
		return addAll(&Tree{}, plots)
	}},
	{"shuffled", func(plots, _ []land.Plot) *Tree {
		sample.Seeded(1).Shuffle(len(plots), func(i, j int) { plots[i], plots[j] = plots[j], plots[i] })
		return addAll(&Tree{}, plots)
	}},
	{"after a restart", func(plots, _ []land.Plot) *Tree { return buildFrom(plots) }},
	{"once the roads are cleared", func(plots, roads []land.Plot) *Tree {
		var litter []land.Plot
		random := sample.Seeded(1)
		for range len(plots) / 50 {
			road := sample.Pick(random, roads...)
			x, y := random.Int32N(road.Width()-1), random.Int32N(road.Height()-1)
			litter = append(litter, sample.Square(road.Min.X+x, road.Min.Y+y))
		}
		tree := addAll(buildFrom(plots), litter)
		for _, p := range litter {
			if id := tree.root.Find(p); id != 0 {
				tree.Remove(Entry{p, id})
			}
		}
		return tree
	}},
}

func buildFrom(plots []land.Plot) *Tree {
	entries := make([]Entry, len(plots))
	for i, p := range plots {
		entries[i] = Entry{p, land.Position(i + 1)}
	}
	return Build(entries)
}

// addAll adds those of the plots that are free.
func addAll(tree *Tree, plots []land.Plot) *Tree {
	for _, p := range plots {
		if isFree(tree, p) {
			tree.Add(Entry{p, tree.root.last + 1})
		}
	}
	return tree
}

func isFree(tree *Tree, p land.Plot) bool {
	return tree.root.EachOverlapping(p, func(Entry) bool { return false })
}

var townSize = flag.Int("plots", 1_000_000, "how many plots BenchmarkRoad puts in a town")

// BenchmarkRoad decides a stake of a whole road, which is blocked only at its far end.
func BenchmarkRoad(b *testing.B) {
	for _, town := range towns {
		for _, arrival := range arrivals {
			b.Run(town.name+"/"+arrival.name, func(b *testing.B) {
				plots, roads := town.plan(int32(*townSize))
				tree, random := arrival.stake(plots, roads), sample.Seeded(1)
				for b.Loop() {
					if isFree(tree, sample.Pick(random, roads...)) {
						b.Fatal("a road is free")
					}
				}
			})
		}
	}
}
