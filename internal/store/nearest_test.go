package store

import (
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

// A wish is the arguments of one search.
type wish struct {
	plot     land.Plot
	maxShift int32
	bounds   land.Plot
}

func (w wish) search(d *Draft) (land.Plot, bool) {
	return d.NearestFree(land.DefaultAsteroid, w.plot, w.maxShift, w.bounds)
}

func (w wish) distanceTo(p land.Plot) float64 {
	return math.Hypot(float64(p.Min.X-w.plot.Min.X), float64(p.Min.Y-w.plot.Min.Y))
}

// bruteForce tries every shift, in the order that breaks ties. It returns the zero Plot if none is free.
func (w wish) bruteForce(live model) (found land.Plot) {
	nearest := int32(math.MaxInt32)
	for dy := -w.maxShift; dy <= w.maxShift; dy++ {
		row := sample.Rectangle(w.plot.Min.X-w.maxShift, w.plot.Min.Y+dy, w.plot.Width()+2*w.maxShift, w.plot.Height())
		var inRow []land.Plot
		for i := range live {
			if live[i].Plot.Overlaps(row) {
				inRow = append(inRow, live[i].Plot)
			}
		}
		for dx := -w.maxShift; dx <= w.maxShift; dx++ {
			p := sample.Rectangle(w.plot.Min.X+dx, row.Min.Y, w.plot.Width(), w.plot.Height())
			if dx*dx+dy*dy < nearest && w.bounds.Contains(p) && !slices.ContainsFunc(inRow, p.Overlaps) {
				found, nearest = p, dx*dx+dy*dy
			}
		}
	}
	return found
}

// uncached searches with a finder that has seen nothing.
func (w wish) uncached(live model) land.Plot {
	claims := func(p land.Plot, visit func(geometry.Entry) bool) {
		for i := range live {
			if live[i].Plot.Overlaps(p) && !visit(entryOf(&live[i])) {
				return
			}
		}
	}
	found, _ := new(geometry.Finder).NearestFree(claims, w.plot, w.maxShift, w.bounds)
	return found
}

// check searches, holds the result to the promise, and names the kind of result.
func (w wish) check(t *testing.T, d *Draft, live model) (got land.Plot, kind string) {
	t.Helper()
	what := fmt.Sprintf("%v moved by %d in %v", w.plot, w.maxShift, w.bounds)
	got, ok := w.search(d)
	nearest := w.bruteForce(live)
	sample.Same(t, what+" is found", ok, !nearest.Empty())
	sample.Same(t, what+" with and without the cache", got, w.uncached(live))
	switch {
	case !ok:
		return got, "none"
	case w.distanceTo(nearest) <= 64:
		sample.Same(t, what, got, nearest)
		return got, "near"
	}
	dx, dy := got.Min.X-w.plot.Min.X, got.Min.Y-w.plot.Min.Y
	if (wish{got, 0, w.bounds}).bruteForce(live) != got || max(dx, -dx, dy, -dy) > w.maxShift ||
		got.Width() != w.plot.Width() || got.Height() != w.plot.Height() ||
		w.distanceTo(got) > w.distanceTo(nearest)+44 {
		t.Fatalf("%s: got %v, and the nearest is %v", what, got, nearest)
	}
	return got, "far"
}

// A sale stakes land around one point, and frees land in every way that there is.
type sale struct {
	*rand.Rand
	store           *Store
	draft           *Draft
	committed, live model
}

func (s *sale) stake(p land.Plot) {
	c := land.Claim{ID: s.draft.Next(), Asteroid: land.DefaultAsteroid, Plot: p}
	c.ExpiresAt = time.UnixMilli(1 + s.Int64N(1000)).UTC()
	s.draft.Add(land.Event{Type: land.Staked, Claim: c})
	s.live = append(s.live, c)
}

func (s *sale) release(c land.Claim) {
	s.draft.Add(land.Event{Type: land.Released, Claim: c})
	s.live = s.live.where(func(other land.Claim) bool { return other.ID != c.ID })
}

func (s *sale) releaseAny() {
	if len(s.live) > 0 {
		s.release(sample.Pick(s.Rand, s.live...))
	}
}

func (s *sale) commit() {
	s.store.Apply(s.draft.Events())
	s.draft, s.committed = s.store.Draft(nil), slices.Clone(s.live)
}

// step takes one random step. Buy searches, and stakes what it finds.
func (s *sale) step(buy func()) {
	switch s.IntN(24) {
	case 0:
		s.releaseAny()
	case 1: // Holds expire.
		for c := range s.draft.DueHolds(land.DefaultAsteroid, time.UnixMilli(s.Int64N(100))) {
			s.release(c)
		}
	case 2, 3: // A cart is rolled back.
		next, before := s.draft.Next(), slices.Clone(s.live)
		buy()
		s.releaseAny()
		buy()
		buy()
		s.draft.Rollback(next)
		s.live = before
	case 4: // The commit fails.
		s.draft, s.live = s.store.Draft(nil), slices.Clone(s.committed)
	case 5: // Another replica commits a release first, of which no draft here knows.
		if len(s.committed) > 0 {
			released := land.Event{Type: land.Released, Claim: s.committed[0]}
			released.Position = s.store.Revision().Position + 1
			s.store.Apply([]land.Event{released})
			s.committed = s.committed[1:]
			s.draft, s.live = s.store.Draft(nil), slices.Clone(s.committed)
		}
	case 6, 7, 8, 9, 10:
		s.commit()
	default:
		buy()
	}
}

func TestNearestFreeAgreesWithBruteForce(t *testing.T) {
	seeds, kinds := 200, map[string]int{}
	if testing.Short() {
		seeds = 24
	}
	for seed := range seeds {
		s := sale{Rand: sample.Seeded(seed), store: New()}
		s.draft = s.store.Draft(nil)
		center := sample.Pick[int32](s.Rand, 0, 1000, land.MaxCoord-90, -land.MaxCoord+20) // The last two are at edges.
		widest, highest := sample.Pick[int32](s.Rand, 12, 40, 90, 600), sample.Pick[int32](s.Rand, 12, 40, 90)
		if s.IntN(2) == 0 {
			widest, highest = highest, widest
		}
		town := land.Grid.Intersection(sample.Rectangle(center-80, center-70, 170+widest, 150+highest))
		side := func(most int32) int32 { return sample.Pick(s.Rand, most/2, most, 1+s.Int32N(most)) }
		buy := func() {
			w := wish{
				sample.Rectangle(center+s.Int32N(40)-20, center+s.Int32N(40)-20, side(widest), side(highest)),
				sample.Pick(s.Rand, 100, 130, s.Int32N(130)),
				sample.Pick(s.Rand, land.Grid, town, town, town.Intersection(sample.Somewhere(s.Rand, town, 400, 400))),
			}
			got, kind := w.check(t, s.draft, s.live)
			if kinds[kind]++; !got.Empty() {
				s.stake(got)
			}
		}
		for range 150 {
			s.step(buy)
		}
	}
	if min(kinds["none"], kinds["near"], kinds["far"]) < 10*seeds {
		t.Errorf("the cases are lopsided: %v", kinds)
	}
}

// tiledTown fills a square from (0, 0) with square lots.
func tiledTown(side, lot int32) *Store {
	n := side / lot
	return stakeAll(int(n*n), func(i int32) land.Claim {
		return land.Claim{Plot: sample.Rectangle(i%n*lot, i/n*lot, lot, lot)}
	})
}

// Here a cell has more claims than one query may visit.
func TestNearestFreeFindsGapsAmongTinyClaims(t *testing.T) {
	random, s := sample.Seeded(1), tiledTown(150, 1)
	town := sample.Rectangle(0, 0, 150, 150)
	for range 12 {
		gap := town.Intersection(sample.Somewhere(random, town, 25, 25))
		applyReleases(s, slices.Collect(s.ViewOf(land.Filter{Box: gap}).All()))
		w := wish{sample.Rectangle(70, 70, gap.Width(), gap.Height()), 1000, town}
		got, ok := w.search(s.Draft(nil))
		if !ok || !isFree(s.Draft(nil), got) || w.distanceTo(got) > w.distanceTo(gap)+44 {
			t.Fatalf("got %v, %v, with %v free", got, ok, gap)
		}
	}
}

func TestNearestFreeLeavesACrowd(t *testing.T) {
	d := tiledTown(100, 1).Draft(nil)
	found, _ := wish{sample.Square(3, 50), 1000, land.Grid}.search(d)
	sample.Same(t, "near the crowd's edge", found, sample.Square(-1, 50))
	found, _ = wish{sample.Square(50, 50), 1000, land.Grid}.search(d)
	sample.Same(t, "in its middle", found, sample.Square(100, 50))
}

func TestNearestFreeTakesTheLargestPlots(t *testing.T) {
	strip := land.Span(land.Grid.Min, land.Coord{X: land.MaxCoord, Y: -land.MaxCoord + 1000})
	s := stakePlots([]land.Plot{strip})
	d := s.Draft(nil)
	found, _ := wish{strip, 1000, land.Grid}.search(d)
	sample.Same(t, "a strip across the grid", found, sample.Rectangle(strip.Min.X, strip.Max.Y, strip.Width(), 1000))
	_, ok := wish{land.Grid, 1000, land.Grid}.search(d)
	sample.Same(t, "the whole grid is found", ok, false)

	applyReleases(s, slices.Collect(s.View().All()))
	found, _ = wish{land.Grid, 1000, land.Grid}.search(s.Draft(nil))
	sample.Same(t, "the whole grid, once it is free", found, land.Grid)
}

func TestNearestFreeSeesLandFreedFarFromTheCorner(t *testing.T) {
	for _, length := range []int32{200, 256, 257, 5000} {
		s := stakePlots([]land.Plot{sample.Square(255+length-1, 0)})
		w := wish{sample.Rectangle(255, 0, length, 1), 0, land.Grid}
		_, ok := w.search(s.Draft(nil))
		sample.Same(t, "found while its far end is taken", ok, false)
		applyReleases(s, slices.Collect(s.View().All()))
		_, ok = w.search(s.Draft(nil))
		sample.Same(t, "found once that is released", ok, true)
	}
}

func TestNearestFreeSeesAHugeClaimReleased(t *testing.T) {
	s, w := stakePlots([]land.Plot{land.Grid}), wish{sample.Square(0, 0), 1000, land.Grid}
	_, ok := w.search(s.Draft(nil))
	sample.Same(t, "found while the grid is taken", ok, false)
	applyReleases(s, slices.Collect(s.View().All()))
	found, _ := w.search(s.Draft(nil))
	sample.Same(t, "once it is released", found, w.plot)
}

func TestTheCacheOfFullLandIsBounded(t *testing.T) {
	s := stakePlots([]land.Plot{land.Grid})
	for i := range int32(200) {
		_, ok := wish{sample.Square(3000*i, 0), 1000, land.Grid}.search(s.Draft(nil))
		sample.Same(t, "found", ok, false)
		if blocks := s.finders.byAsteroid[land.DefaultAsteroid].Blocks(); blocks == 0 || blocks > maxCachedBlocks+81 {
			t.Fatalf("the cache has %d blocks", blocks)
		}
	}
}

// crowdWish is for sides of 5 to 16, in a bell of width 50 around one point.
func crowdWish(random *rand.Rand, center int32, bounds land.Plot) wish {
	near := func() int32 { return center + int32(50*random.NormFloat64()) }
	return wish{sample.Rectangle(near(), near(), 5+random.Int32N(12), 5+random.Int32N(12)), 1000, bounds}
}

// openSale lets players search and stake in batches of 64, and returns how many got land. After each stake it calls
// disturb.
func openSale(s *Store, players int, next func() wish, disturb func(*Draft)) (served int) {
	var events []land.Event
	for player := 0; player < players; {
		d := s.Draft(events)
		for end := min(player+64, players); player < end; player++ {
			if found, ok := next().search(d); ok {
				addPlot(d, found)
				served++
			}
			disturb(d)
		}
		events = d.Events()
		s.Apply(events)
	}
	return served
}

func TestEveryPlayerOfACrowdedOpeningGetsLand(t *testing.T) {
	random := sample.Seeded(1)
	served := openSale(New(), 20_000, func() wish { return crowdWish(random, 0, land.Grid) }, func(*Draft) {})
	sample.Same(t, "served", served, 20_000)
}

// BenchmarkOpening times the whole of the store's work for a player: the search, the stake and its Apply.
func BenchmarkOpening(b *testing.B) {
	const players = 20_000
	random := sample.Seeded(1)
	crowd := func() wish { return crowdWish(random, 0, land.Grid) }
	run := func(name string, next func() wish, disturb func(*Draft)) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				sample.Same(b, "served", openSale(New(), players, next, disturb), players)
			}
			reportEach(b, players, "player")
		})
	}
	run("empty land", func() wish { return crowdWish(random, random.Int32N(1e8), land.Grid) }, func(*Draft) {})
	run("crowd", crowd, func(*Draft) {})
	run("crowd and a release for every second player", crowd, func(d *Draft) {
		if c, live := d.Claim(land.Position(random.Int64N(int64(d.Next())))); live && random.IntN(10) < 9 {
			d.Add(land.Event{Type: land.Released, Claim: c})
		}
	})
	run("crowd and a cart of 3 rolled back for each player", crowd, func(d *Draft) {
		defer d.Rollback(d.Next())
		for range 3 {
			if found, ok := crowd().search(d); ok {
				addPlot(d, found)
			}
		}
	})
}

// BenchmarkSoldOut searches where nothing, or next to nothing, is free: for the first time, and then again.
func BenchmarkSoldOut(b *testing.B) {
	random, town := sample.Seeded(1), sample.Rectangle(0, 0, 2000, 2000)
	crowd := func() wish { return crowdWish(random, 1000, town) }
	one := func(width, height int32) func() wish {
		return func() wish { return wish{sample.Rectangle(1000, 1000, width, height), 1000, town} }
	}
	soldTo := func(next func() wish) func() *Store {
		return func() *Store {
			s := New()
			for served := 1; served > 0; {
				served = openSale(s, 5000, next, func(*Draft) {})
			}
			return s
		}
	}
	anySize := func() wish { return one(5+random.Int32N(96), 5+random.Int32N(96))() }
	unbounded := func() wish { return wish{sample.Rectangle(0, 0, 10, 10), 1000, land.Grid} }
	streets := func() *Store { // each a square too narrow for a plot that is 4 high
		return stakeAll(500*2000, func(i int32) land.Claim {
			return land.Claim{Plot: sample.Rectangle(i/500*50, i%500*4, 49, 1)}
		})
	}
	for _, scene := range []struct {
		name  string
		store func() *Store
		next  func() wish
	}{
		{"to a crowd", soldTo(crowd), crowd},
		{"to sides of 5 to 100", soldTo(anySize), anySize},
		{"as far as max_shift", soldTo(unbounded), unbounded},
		{"one claim", func() *Store { return stakePlots([]land.Plot{town}) }, crowd},
		{"4 million squares", func() *Store { return tiledTown(2000, 1) }, crowd},
		{"4 million squares and a thin plot", func() *Store { return tiledTown(2000, 1) }, one(1, 200)},
		{"a huge plot", func() *Store { return tiledTown(2000, 10) }, one(1000, 1000)},
		{"narrow streets", streets, func() wish {
			return wish{sample.Rectangle(1000, 1000, 90_000, 4), 1000, sample.Rectangle(0, 0, 100_000, 2000)}
		}},
	} {
		b.Run(scene.name, func(b *testing.B) {
			s := scene.store()
			s.finders = newFinders()
			d, started := s.Draft(nil), time.Now()
			scene.next().search(d)
			first := time.Since(started)
			for range 5000 {
				scene.next().search(d)
			}
			for b.Loop() {
				scene.next().search(d)
			}
			b.ReportMetric(first.Seconds()*1000, "ms/first")
		})
	}
}
