package store

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"
	"testing"

	"gridstake/internal/land"
)

// apart returns a store with ada on one asteroid and bo on the other, but for the last claim.
func apart(n int32) *Store {
	return stakeAll(int(n), func(i int32) land.Claim {
		if i == n-1 {
			return land.Claim{Owner: "ada", Asteroid: "ceres", Plot: square(i, 0)}
		}
		return land.Claim{Owner: []string{"ada", "bo"}[i%2], Asteroid: asteroids[i%2], Plot: square(i, 0)}
	})
}

func TestASearchThatRunsOutOfBudgetGoesOn(t *testing.T) {
	s, f := apart(800_000), land.Filter{Owner: "ada", Asteroid: "ceres"}
	last, _ := s.Last("ceres")

	t.Run("on the next page", func(t *testing.T) {
		first := s.List(f, 0, 10)
		second := s.List(f, first.Next, 10)
		if len(first.Claims) != 0 || first.Next == 0 || len(second.Claims) != 1 || second.Next != 0 {
			t.Errorf("the pages are %+v and %+v", first, second)
		}
	})
	t.Run("in the next bulk release", func(t *testing.T) {
		claims, more := s.Draft(nil).Select(f, math.MaxInt64, 10, nil)
		same(t, "at first", fmt.Sprint(len(claims), more), "0 true")
		claims, more = s.Draft(nil).Select(f, math.MaxInt64, 10, nil)
		sameClaims(t, "then", claims, model{last})
		same(t, "more", more, false)
	})
	t.Run("past the claims that it spares", func(t *testing.T) {
		d := s.Draft(nil)
		d.Add(land.Event{Type: land.AsteroidPut, Asteroid: &land.Asteroid{Name: "ceres", Rules: rulesOf["ceres"]}})
		bo, adminOnly := land.Filter{Owner: "bo"}, func(r land.Rules) bool { return r.AdminOnly }
		claims, more := d.Select(bo, math.MaxInt64, 10, adminOnly)
		same(t, "at first", fmt.Sprint(len(claims), more), "0 true")
		claims, _ = d.Select(bo, math.MaxInt64, 10, nil)
		sameClaims(t, "sparing none", claims, s.List(bo, 0, 10).Claims)
		claims, more = d.Select(bo, math.MaxInt64, 10, adminOnly)
		same(t, "then", fmt.Sprint(len(claims), more), "0 false")
	})
	t.Run("in a view", func(t *testing.T) {
		v := s.View()
		defer v.Close()
		sameClaims(t, "Claims", slices.Collect(v.Claims(f)), model{last})
		sameClaims(t, "LongestOf", s.LongestOf(f, 10).Claims, model{last})
	})
}

func TestABulkReleaseThatIsNotCommittedSkipsNothing(t *testing.T) {
	s, f := apart(100), land.Filter{Owner: "bo"}
	failed := s.Draft(nil)
	for range 2 {
		claims, _ := failed.Select(f, math.MaxInt64, 10, nil)
		for _, c := range claims {
			failed.Add(land.Event{Type: land.Released, Claim: c})
		}
	}
	claims, _ := s.Draft(nil).Select(f, math.MaxInt64, 10, nil)
	sameClaims(t, "Select", claims, s.List(f, 0, 10).Claims)
}

func TestTheLongestOfAnOwnerWithManyShortPlots(t *testing.T) {
	random := seeded(1)
	s := stakeAll(3*maxWalked, func(i int32) land.Claim {
		c := land.Claim{Owner: "ada", Plot: rectangle(i, 0, 1, 1+random.Int32N(1000))}
		if i%2 == 0 {
			c = land.Claim{Owner: "bo", Plot: rectangle(i, 0, 1, 2000)}
		}
		return c
	})
	f := land.Filter{Owner: "ada"}
	all := listAll(t, s, f, 1000)
	page := s.LongestOf(f, 100)
	sameClaims(t, "LongestOf", page.Claims, all.longestFirst().upTo(100))
	same(t, "its position", page.Position, s.Mark().Position)
}

// TestCheckSeesABatchWholeOrNotAtAll moves a claim along a row, and transfers another, while a reader checks both.
func TestCheckSeesABatchWholeOrNotAtAll(t *testing.T) {
	const moves, between = 200, 200
	s, fixed := stakePlots([]land.Plot{square(0, 0), square(0, 9)}), square(0, 9)
	var wg sync.WaitGroup
	defer wg.Wait()
	wg.Go(func() {
		for x := range int32(moves) {
			d := s.Draft(nil)
			for _, p := range []land.Plot{square(x, 0), fixed} {
				old, _ := d.Holder(land.DefaultAsteroid, p)
				d.Add(land.Event{Type: land.Released, Claim: old})
			}
			for i := range int32(between) { // which gives the reader time to look
				addPlot(d, square(x, 10+i))
			}
			addPlot(d, fixed)
			addPlot(d, square(x+1, 0))
			s.Apply(d.Events())
		}
	})
	// Once the claim has left a square, it is on a later one.
	for x := int32(0); x < moves; {
		if !s.Check(land.DefaultAsteroid, fixed).Staked {
			t.Fatal("a plot showed as free during its transfer")
		}
		if s.Check(land.DefaultAsteroid, square(x, 0)).Staked {
			continue
		}
		x++
		if !s.Check(land.DefaultAsteroid, square(x, 0)).Staked {
			last, _ := s.Last(land.DefaultAsteroid)
			if last.Plot.Min.X <= x {
				t.Fatalf("the claim had left square %d before it came to the next", x-1)
			}
		}
	}
}

// TestTheShardsGainEveryPlotBeforeTheyLoseAny stops a batch halfway: its new plot has no asteroid, so adding it panics.
func TestTheShardsGainEveryPlotBeforeTheyLoseAny(t *testing.T) {
	a, old := &asteroid{}, entry{square(0, 0), 1}
	a.shards.put(old)
	defer func() {
		same(t, "the batch was stopped", recover() != nil, true)
		same(t, "the old plot's holder", a.shards.get(old.plot), old.id)
	}()
	updateShards([]plotChange{{entry: old, asteroid: a, removed: true}, {entry: entry{square(1, 0), 2}, asteroid: nil}})
}

func TestAStoreThatIsEmptiedKeepsNothing(t *testing.T) {
	w, s := &world{Rand: seeded(1), field: 1000}, New()
	s.Apply(w.draft(s, 2000, 0.1).Events())
	older := s.View()
	applyReleases(s, w.live[:500])
	newer := s.View()
	applyReleases(s, w.live[500:])
	older.Close()
	older.Close()
	same(t, "the versions kept for the newer view", s.past.versions.Len(), len(w.live)-500)
	newer.Close()
	for what, size := range map[string]int{
		"versions":     s.past.versions.Len() + len(s.past.byAge),
		"pages":        len(s.records.pages) + len(s.extras.pages),
		"owners":       len(s.owners.indexes) + len(s.owners.abroad),
		"refs":         len(s.refs.sole) + len(s.refs.shared) + len(s.refs.byKey),
		"holds":        s.Holds() + s.holds.earliest.Len(),
		"replacements": len(s.replacements),
	} {
		same(t, what, size, 0)
	}
}

func TestAViewIsExactWhileTheStoreChangesUnderIt(t *testing.T) {
	w, s := &world{Rand: seeded(2), field: 100_000}, New()
	s.Apply(w.draft(s, 5*viewChunk, 0).Events())
	v, want := s.View(), slices.Clone(w.live)
	defer v.Close()
	var got model
	for c := range v.Claims(land.Filter{}) {
		got = append(got, c)
		if len(got)%500 == 1 {
			s.Apply(w.draft(s, 1500, 0.6).Events())
		}
	}
	sameClaims(t, "Claims", got, want)
}

func TestATableSpansMissingPages(t *testing.T) {
	var tab table[int]
	want := map[land.Position]int{}
	for i, id := range []land.Position{1 << 50, 3, pageIDs - 1, pageIDs, 5 * pageIDs, 6*pageIDs + 70, 2} {
		tab.add(id, i)
		want[id] = i
	}
	tab.remove(pageIDs)
	delete(want, pageIDs)
	ids := slices.Sorted(maps.Keys(want))
	for i, id := range ids {
		same(t, "get", *tab.get(id), want[id])
		later := []land.Position{}
		for next := range tab.after(id) {
			later = append(later, next)
		}
		same(t, "after", later, ids[i+1:])
	}
	for _, id := range []land.Position{-1, math.MinInt64, 0, pageIDs, 4 * pageIDs, math.MaxInt64} {
		same(t, fmt.Sprint("get ", id), tab.get(id), nil)
	}
}

func TestAnIDListSpansMoreThan32Bits(t *testing.T) {
	var l idList
	ids := []land.Position{5, math.MaxUint32 + 5, math.MaxUint32 + 6, 1 << 40}
	for _, id := range ids {
		l.add(id)
	}
	same(t, "after", slices.Collect(l.after(5)), ids[1:])
	l.remove(1 << 40)
	same(t, "last", l.last(), ids[2])
}

func TestAsteroidsAreListedByName(t *testing.T) {
	s := stakeAll(0, nil)
	first, more := s.Summaries("", 1)
	second, evenMore := s.Summaries(first[0].Name, 1)
	same(t, "pages", fmt.Sprintln(first[0].Name, more, second[0].Name, evenMore), "ceres true default false\n")
}
