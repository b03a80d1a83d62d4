package store

import (
	"fmt"
	"slices"
	"testing"

	"gridstake/internal/land"
	"gridstake/internal/testonly/sample"
)

// nearestByBruteForce tries every shift, in the order that breaks ties.
func nearestByBruteForce(taken []land.Plot, plot land.Plot, maxShift int32, bounds land.Plot) (found land.Plot) {
	nearest := int32(-1)
	for dy := -maxShift; dy <= maxShift; dy++ {
		for dx := -maxShift; dx <= maxShift; dx++ {
			p, distance := sample.Rectangle(plot.Min.X+dx, plot.Min.Y+dy, plot.Width(), plot.Height()), dx*dx+dy*dy
			if (nearest < 0 || distance < nearest) && bounds.Contains(p) && !slices.ContainsFunc(taken, p.Overlaps) {
				found, nearest = p, distance
			}
		}
	}
	return found
}

func TestNearestFreeAgreesWithBruteForce(t *testing.T) {
	outcomes := map[bool]int{}
	for seed := range 60 {
		random := sample.Seeded(seed)
		centre := sample.Pick[int32](random, 0, -20, land.MaxCoord-30, -land.MaxCoord+6) // The last two are at the field's edges.
		largest := sample.Pick[int32](random, 1, 4, 12, 24)
		s := New()
		d := s.Draft(nil)
		var live model
		for range 100 {
			plot := sample.Rectangle(centre+random.Int32N(12)-6, centre+random.Int32N(12)-6, 1+random.Int32N(largest), 1+random.Int32N(largest))
			maxShift := random.Int32N(45)
			bounds := land.Grid
			if random.IntN(3) == 0 { // The plot itself may be outside them.
				bounds = bounds.Intersection(sample.Rectangle(centre-random.Int32N(30), centre-random.Int32N(30), 40, 40))
			}
			var taken []land.Plot
			for _, c := range live {
				taken = append(taken, c.Plot)
			}
			want := nearestByBruteForce(taken, plot, maxShift, bounds)
			got, ok := d.NearestFree(land.DefaultAsteroid, plot, maxShift, bounds)
			sample.Same(t, fmt.Sprintf("seed %d, %v moved by %d in %v", seed, plot, maxShift, bounds), got, want)
			sample.Same(t, "ok", ok, !want.Empty())
			outcomes[ok]++

			if ok {
				live = append(live, addPlot(d, got))
			}
			if len(live) > 0 && random.IntN(8) == 0 {
				i := random.IntN(len(live))
				d.Add(land.Event{Type: land.Released, Claim: live[i]})
				live = slices.Delete(live, i, i+1)
			}
			if random.IntN(10) == 0 {
				s.Apply(d.Events())
				d = s.Draft(nil)
			}
		}
	}
	if min(outcomes[true], outcomes[false]) < 500 {
		t.Errorf("the cases are lopsided: %v", outcomes)
	}
}

func TestNearestFreeLeavesACrowd(t *testing.T) {
	const side = 100
	d := stakeAll(side*side, func(i int32) land.Claim { return land.Claim{Plot: sample.Square(i%side, i/side)} }).Draft(nil)

	found, _ := d.NearestFree(land.DefaultAsteroid, sample.Square(3, 50), 1000, land.Grid)
	sample.Same(t, "near the crowd's edge", found, sample.Square(-1, 50))

	found, _ = d.NearestFree(land.DefaultAsteroid, sample.Square(50, 50), 1000, land.Grid)
	sample.Same(t, "in its middle", found, sample.Square(100, 50))
}

func TestNearestFreeTakesTheLargestPlots(t *testing.T) {
	strip := land.Span(land.Grid.Min, land.Coord{X: land.MaxCoord, Y: -land.MaxCoord + 1000})
	d := stakePlots([]land.Plot{strip}).Draft(nil)
	found, _ := d.NearestFree(land.DefaultAsteroid, strip, 1000, land.Grid)
	sample.Same(t, "a strip across the field", found, sample.Rectangle(strip.Min.X, strip.Max.Y, strip.Width(), 1000))
	_, ok := d.NearestFree(land.DefaultAsteroid, land.Grid, 1000, land.Grid)
	sample.Same(t, "the whole field is free", ok, false)
}
