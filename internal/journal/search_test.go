package journal_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"gridstake/internal/journal"
	"gridstake/internal/land"
)

var epoch = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func pick[T any](r *rand.Rand, values ...T) T { return values[r.IntN(len(values))] }

func randomPlot(r *rand.Rand) land.Plot {
	corner := land.Coord{X: r.Int32N(12) - 6, Y: r.Int32N(12) - 6}
	return land.Span(corner, land.Coord{X: corner.X + 1 + r.Int32N(3), Y: corner.Y + 1 + r.Int32N(3)})
}

// randomHistory has a clock that jumps both ways, and some of the refs given.
func randomHistory(r *rand.Rand, n int, refs ...string) []land.Event {
	events := make([]land.Event, n)
	for i := range events {
		e := &events[i]
		e.Type = pick(r, land.Staked, land.Staked, land.Released, land.Confirmed, land.Noop, land.AsteroidPut)
		e.At = epoch.Add(time.Duration(r.IntN(50)) * time.Millisecond)
		if e.Type == land.AsteroidPut {
			e.Asteroid = &land.Asteroid{Name: pick(r, "ceres", "vesta")}
		} else if e.AboutClaim() {
			e.Claim = land.Claim{
				ID: land.Position(i + 1), Asteroid: pick(r, "ceres", "vesta"), Owner: pick(r, "", "ada", "Ada", "' OR 1=1 --"),
				Ref: pick(r, refs...), Plot: randomPlot(r), StakedAt: e.At,
			}
		}
	}
	journal.Seal(land.Revision{}, events)
	return events
}

func randomFilter(r *rand.Rand) land.EventFilter {
	someTime := func() time.Time {
		return pick(r, time.Time{}, time.Time{}, epoch.Add(time.Duration(r.IntN(100))*time.Millisecond/2))
	}
	if r.IntN(8) == 0 {
		return land.EventFilter{}
	}
	types := pick(r, 0, land.EventTypes(r.IntN(16))) // any set of the four
	if r.IntN(4) == 0 {                              // A change of rules can match only such a filter.
		return land.EventFilter{Since: someTime(), Types: types, Filter: land.Filter{Asteroid: pick(r, "", "ceres")}}
	}
	return land.EventFilter{Since: someTime(), Until: someTime(), Types: types, Filter: land.Filter{
		Asteroid: pick(r, "", "", "ceres"), Owner: pick(r, "", "", "ada", "' OR 1=1 --"),
		Ref: pick(r, "", "", "", "7", `"é\`), Box: pick(r, land.Plot{}, randomPlot(r)),
	}}
}

// searchAll follows a search to its end.
func searchAll(tb testing.TB, from journal.Reader, f land.EventFilter, after, through land.Position, limit int) (
	all []land.Event) {
	tb.Helper()
	for after < through {
		events, end, err := from.Search(tb.Context(), f, after, through, limit)
		if err != nil || len(events) > limit || end <= after || end > through {
			tb.Fatalf("after %d: %d events up to %d, %v", after, len(events), end, err)
		}
		all, after = append(all, events...), end
	}
	return all
}

func (d driver) searchAgrees(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, refs := range [][]string{{""}, {"", "7", "70", `"é\`}} { // without and with the extra column in use
		events := randomHistory(r, 400, refs...)
		j, _ := d.holding(t, events)
		found := map[land.EventType]int{}
		for range 150 {
			f, after, limit := randomFilter(r), pick(r, 0, r.IntN(200)), pick(r, 3, 20, 1000)
			through := pick(r, len(events), after+r.IntN(200))
			var want []land.Event
			for _, e := range events[after:through] {
				if f.Selects(&e) {
					want = append(want, e)
					found[e.Type]++
				}
			}
			if got := searchAll(t, j, f, land.Position(after), land.Position(through), limit); !reflect.DeepEqual(got, want) {
				t.Fatalf("%+v from %d through %d: got %d events, want %d", f, after, through, len(got), len(want))
			}
		}
		if found[land.Staked] < 1000 || found[land.AsteroidPut] < 100 || found[land.Confirmed] < 100 {
			t.Errorf("the filters selected only %v", found)
		}
	}
}

func (d driver) searchChecks(t *testing.T) {
	j, place := d.holding(t, history(12))
	for _, f := range []land.EventFilter{{}, {Filter: land.Filter{Asteroid: "ceres"}}} {
		_, _, err := j.Search(t.Context(), f, 5, 13, 100)
		wantError(t, err, journal.ErrDiverged)
	}
	d.sql(t, place, "UPDATE "+d.events+" SET owner = 'bo' WHERE position = 8")
	for _, f := range []land.EventFilter{{}, {Filter: land.Filter{Owner: "bo"}}} {
		_, _, err := j.Search(t.Context(), f, 0, 12, 100)
		wantError(t, err, journal.ErrCorrupt)
	}
}

func TestALongSearchIsCutIntoStepsThatLeaveNoGap(t *testing.T) {
	const head = 2_500_000
	next, longest := land.Position(0), land.Position(0)
	find := func(_ context.Context, q journal.Query) ([]journal.Hit, error) {
		if q.After != next {
			return nil, fmt.Errorf("a step starts after %d, not %d", q.After, next)
		}
		next, longest = q.Through, max(longest, q.Through-q.After)
		return nil, nil
	}
	fetch := func(context.Context, []journal.Row, land.Position, int) ([]journal.Row, error) {
		return []journal.Row{{Position: head}}, nil
	}
	table, calls := journal.Table{Fetch: fetch, Find: find}, 0
	for after := land.Position(0); after < head; calls++ {
		_, end, err := table.Search(t.Context(), land.EventFilter{Since: epoch}, after, head, 100)
		if err != nil || end != next {
			t.Fatalf("a search ended at %d, and its last step at %d: %v", end, next, err)
		}
		after = end
	}
	if next != head || calls != 3 || longest > 100_000 {
		t.Errorf("%d searches got to %d, in steps of up to %d", calls, next, longest)
	}
}

// hasActor fills the table behind the driver's back, as only the positions and the actors count.
func (d driver) hasActor(t *testing.T) {
	j, place := d.holding(t, nil)
	want := func(want bool, when string) {
		t.Helper()
		if got, err := j.HasActor(t.Context()); got != want || err != nil {
			t.Errorf("%s: got %t, %v", when, got, err)
		}
	}
	want(false, "in an empty journal")
	appendAll(t, j, land.Revision{}, []land.Event{{Type: land.Noop, At: time.UnixMilli(1)}})
	positions := []string{"1", "65536", "65537", "131072", "131073", "4000000000000"} // at the edges of its steps
	for _, position := range positions[1:] {
		d.sql(t, place, "INSERT INTO "+d.events+" (position, type, at, checksum) "+
			"SELECT "+position+", type, at, checksum FROM "+d.events+" WHERE position = 1")
	}
	want(false, "with no actor")
	for _, position := range positions {
		d.sql(t, place, "UPDATE "+d.events+" SET actor = CASE position WHEN "+position+" THEN 'ada' END")
		want(true, "with an actor at "+position)
	}
}
