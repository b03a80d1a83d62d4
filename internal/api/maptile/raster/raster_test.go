package raster

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"gridstake/internal/geometry"
	"gridstake/internal/land"
	"gridstake/internal/testonly/sample"
)

// A scatter makes a plot in or near a region.
type scatter struct {
	name string
	plot func(r *rand.Rand, region land.Plot) land.Plot
}

var scatters = []scatter{
	{"small plots", func(r *rand.Rand, in land.Plot) land.Plot { return sample.Somewhere(r, in, 50, 50) }},
	{"strips across", func(r *rand.Rand, in land.Plot) land.Plot { return sample.Somewhere(r, in, in.Width()/2, 1) }},
	{"strips down", func(r *rand.Rand, in land.Plot) land.Plot { return sample.Somewhere(r, in, 1, in.Height()/2) }},
	{"large plots that overlap", func(r *rand.Rand, in land.Plot) land.Plot {
		return sample.Somewhere(r, in, in.Width()/2, in.Height()/2)
	}},
	{"all sizes", func(r *rand.Rand, in land.Plot) land.Plot {
		return sample.Somewhere(r, in, in.Width()>>(1+r.IntN(16)), in.Height()>>(1+r.IntN(16)))
	}},
}

// pixelLand works out a pixel's land from the contract, and apart from frame.
func pixelLand(z, x, y, column, row int) land.Plot {
	side := 1 << 31 / (256 << z)
	return sample.Rectangle(int32((x*256+column)*side-1<<30), int32((y*256+row)*side-1<<30), int32(side), int32(side))
}

func TestATileShowsClaimedLandAndNoOther(t *testing.T) {
	for _, z := range []int{0, 9, 20, 22, MaxZoom} {
		for seed, scatter := range scatters {
			random := sample.Seeded(z*100 + seed)
			x, y := 1<<z/3, 1<<z/2
			// Clusters make the subtrees small enough to be painted whole. Some lie on the tile's edge.
			var plots []land.Plot
			for range 4 {
				column, row, size := random.IntN(230)-10, random.IntN(230)-10, 2+random.IntN(30)
				if z == 0 {
					column, row = 30+column/2, 30+row/2
				}
				region := pixelLand(z, x, y, column, row).Union(pixelLand(z, x, y, column+size, row+size))
				for range 1000 {
					plots = append(plots, scatter.plot(random, region))
				}
			}
			root := treeOf(plots)
			claimed := claimedPixels(plots, z, x, y)
			for _, crowdedFrom := range []int{crowdedTile, 0} {
				t.Run(fmt.Sprintf("%s at zoom %d, crowded from %d", scatter.name, z, crowdedFrom), func(t *testing.T) {
					checkTile(t, drawTile(root, z, x, y, crowdedFrom), claimed, z == MaxZoom)
				})
			}
		}
	}
}

// claimedPixels includes a margin of one pixel around the tile, so a pixel's row and column are 1 greater.
func claimedPixels(plots []land.Plot, z, x, y int) *[TileSide + 2][TileSide + 2]bool {
	var claimed [TileSide + 2][TileSide + 2]bool
	for _, p := range plots {
		var columns, rows []int
		for i := range TileSide + 2 {
			pixel := pixelLand(z, x, y, i-1, i-1)
			if pixel.Min.X < p.Max.X && p.Min.X < pixel.Max.X {
				columns = append(columns, i)
			}
			if pixel.Min.Y < p.Max.Y && p.Min.Y < pixel.Max.Y {
				rows = append(rows, i)
			}
		}
		for _, row := range rows {
			for _, column := range columns {
				claimed[row][column] = true
			}
		}
	}
	return &claimed
}

func checkTile(t *testing.T, tile *Coverage, claimed *[TileSide + 2][TileSide + 2]bool, exact bool) {
	t.Helper()
	for i, opacity := range tile {
		column, row := i%TileSide, i/TileSide
		isClaimed, isNear := claimed[row+1][column+1], false
		for neighbor := range 9 {
			isNear = isNear || claimed[row+neighbor/3][column+neighbor%3]
		}
		switch {
		case isClaimed && (opacity == 0 || exact && opacity != 255):
			t.Fatalf("(%d, %d) is claimed, and its opacity is %d", column, row, opacity)
		case !isClaimed && opacity != 0 && (exact || !isNear):
			t.Fatalf("(%d, %d) is free, and its opacity is %d", column, row, opacity)
		}
	}
}

func TestAPixelIsMoreOpaqueTheMoreOfItIsClaimed(t *testing.T) {
	const z, x, y = 19, 5000 + 1<<18, 1 << 18 // A pixel is 16 squares wide.
	var plots []land.Plot
	for step := range 16 { // Every eighth pixel gets one more row of squares than the last.
		pixel := pixelLand(z, x, y, 8*step, 0)
		for i := range 16 * int32(step+1) {
			plots = append(plots, sample.Square(pixel.Min.X+i%16, pixel.Min.Y+i/16))
		}
	}
	tile := Draw(treeOf(plots), z, x, y)
	for step := range 16 {
		want := byte(math.Round(faintest + (255-faintest)*math.Sqrt(float64(step+1)/16)))
		sample.Same(t, fmt.Sprint("pixel ", 8*step), tile[8*step], want)
	}

	speck := Draw(treeOf([]land.Plot{sample.Square(0, 0)}), 0, 0, 0)
	sample.Same(t, "one square in a pixel of 2^46", speck[128*TileSide+128], faintest)
	for i, opacity := range Draw(treeOf([]land.Plot{land.Grid, sample.Square(0, 0)}), 3, 4, 4) {
		sample.Same(t, fmt.Sprint("pixel ", i, " inside a plot"), opacity, 255)
	}
}

func TestLandUnderSeveralClaimsCountsOnce(t *testing.T) {
	const z, x, y = 17, 1 << 16, 1 << 16 // A pixel is 64 squares wide, and the first starts at (0, 0).
	plots := []land.Plot{sample.Rectangle(640, 0, 32, 32)}
	for i := range int32(20) {
		plots = append(plots, sample.Rectangle(i, 0, 32-i, 32))
	}
	tile := Draw(treeOf(plots), z, x, y)
	sample.Same(t, "a quarter under 20 claims, and under one", tile[0], tile[10])
}

func TestATileOutsideTheSchemeIsNil(t *testing.T) {
	for _, zxy := range [][3]int{{-1, 0, 0}, {24, 0, 0}, {0, 1, 0}, {3, 0, 8}, {3, -1, 0}} {
		sample.Same(t, fmt.Sprint(zxy), Draw(treeOf(nil), zxy[0], zxy[1], zxy[2]), nil)
	}
	sample.Same(t, "the last tile", Draw(treeOf(nil), MaxZoom, 1<<MaxZoom-1, 1<<MaxZoom-1), &Coverage{})
}

func entriesOf(plots []land.Plot) []geometry.Entry {
	entries := make([]geometry.Entry, len(plots))
	for i, p := range plots {
		entries[i] = geometry.Entry{Plot: p, ID: land.Position(i + 1)}
	}
	return entries
}

func treeOf(plots []land.Plot) *geometry.Node { return geometry.Build(entriesOf(plots)).Root() }

// One tree is built at once, as after a restart. The other gets twice the plots in random order, and loses half.
func TestTheSameClaimsGiveTheSameTileWhateverTheirHistory(t *testing.T) {
	for _, z := range []int{2, 12, 20} {
		for seed, scatter := range scatters {
			random, at := sample.Seeded(z*100+seed), 1<<z/2
			region := pixelLand(z, at, at, -5, -5).Union(pixelLand(z, at, at, 10, 10))
			var plots []land.Plot
			for taken := map[land.Plot]bool{}; len(plots) < 6000; {
				if p := scatter.plot(random, region); !taken[p] {
					taken[p], plots = true, append(plots, p)
				}
			}
			entries, kept := entriesOf(plots), len(plots)/2
			var churned geometry.Tree
			for _, i := range random.Perm(len(entries)) {
				churned.Add(entries[i])
			}
			for _, e := range entries[kept:] {
				churned.Remove(e)
			}
			for _, crowdedFrom := range []int{crowdedTile, 100} {
				got := drawTile(churned.Root(), z, at, at, crowdedFrom)
				if *got != *drawTile(treeOf(plots[:kept]), z, at, at, crowdedFrom) {
					t.Errorf("%s at zoom %d, crowded from %d: the tiles differ", scatter.name, z, crowdedFrom)
				}
			}
		}
	}
}

var size = flag.Int("plots", 1_000_000, "how many plots BenchmarkTile draws")

// BenchmarkTile reports the slowest of the tiles around the middle of the claims, at any zoom.
func BenchmarkTile(b *testing.B) {
	for _, scatter := range scatters {
		b.Run(scatter.name, func(b *testing.B) {
			const middle = 1 << 23 // of one tile at zoom 7
			random, region := sample.Seeded(1), sample.Rectangle(0, 0, 2*middle, 2*middle)
			plots := make([]land.Plot, *size)
			for i := range plots {
				plots[i] = scatter.plot(random, region)
			}
			root := treeOf(plots)
			var took [MaxZoom + 1]time.Duration
			for b.Loop() {
				for z := range took {
					started, at := time.Now(), (1<<30+middle)>>(31-z)
					drawTile(root, z, at, at, crowdedTile)
					took[z] += time.Since(started)
				}
			}
			slowest := slices.Max(took[:])
			b.ReportMetric(slowest.Seconds()*1000/float64(b.N), "ms/slowest")
			b.ReportMetric(float64(slices.Index(took[:], slowest)), "zoom")
		})
	}
}

func TestFillAgreesWithSet(t *testing.T) {
	random := sample.Seeded(1)
	for range 200 {
		side := 1 + random.Int32N(400)
		frame := sample.Rectangle(0, 0, side, side)
		filled, set := newBitmap(int(side)), newBitmap(int(side))
		var rectangles []land.Plot
		for range random.IntN(20) {
			p := frame.Intersection(sample.Somewhere(random, frame, 800>>random.IntN(8), 800>>random.IntN(8)))
			rectangles = append(rectangles, p)
			set.set(p)
		}
		filled.fill(rectangles)
		sample.Same(t, "the words", filled.words, set.words)
	}
}
