package store

import (
	"context"
	"fmt"
	"maps"
	"math"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"gridstake/internal/geometry"
	"gridstake/internal/land"
	"gridstake/internal/testonly/sample"
)

// apart returns a store with ada on one asteroid and bo on the other, but for the last claim. Bo's plots are longer.
func apart(n int32) *Store {
	return stakeAll(int(n), func(i int32) land.Claim {
		if i == n-1 {
			return land.Claim{Owner: "ada", Asteroid: "ceres", Plot: sample.Square(i, 0)}
		}
		owner := []string{"ada", "bo"}[i%2]
		return land.Claim{Owner: owner, Asteroid: asteroids[i%2], Plot: sample.Rectangle(i, 0, 1, 1+i%2)}
	})
}

func TestASearchThatRunsOutOfBudgetGoesOn(t *testing.T) {
	s, f := apart(800_000), land.Filter{Owner: "ada", Asteroid: "ceres"}
	last, _ := s.Last("ceres")

	t.Run("on the next page", func(t *testing.T) {
		first := list(s, f, 0, 10)
		second := list(s, f, first.Next, 10)
		if len(first.Claims) != 0 || first.Next == 0 || len(second.Claims) != 1 || second.Next != 0 {
			t.Errorf("the pages are %+v and %+v", first, second)
		}
	})
	t.Run("in the next bulk release", func(t *testing.T) {
		claims, more := s.Draft(nil).Select(f, math.MaxInt64, 10, nil)
		sample.Same(t, "at first", fmt.Sprint(len(claims), more), "0 true")
		claims, more = s.Draft(nil).Select(f, math.MaxInt64, 10, nil)
		sameClaims(t, "then", claims, model{last})
		sample.Same(t, "more", more, false)
	})
	t.Run("past the claims that it spares", func(t *testing.T) {
		d := s.Draft(nil)
		d.Add(land.Event{Type: land.AsteroidPut, Asteroid: &land.Asteroid{Name: "ceres", Rules: rulesOf["ceres"]}})
		bo, adminOnly := land.Filter{Owner: "bo"}, func(r land.Rules) bool { return r.AdminOnly }
		claims, more := d.Select(bo, math.MaxInt64, 10, adminOnly)
		sample.Same(t, "at first", fmt.Sprint(len(claims), more), "0 true")
		claims, _ = d.Select(bo, math.MaxInt64, 10, nil)
		sameClaims(t, "sparing none", claims, list(s, bo, 0, 10).Claims)
		claims, more = d.Select(bo, math.MaxInt64, 10, adminOnly)
		sample.Same(t, "then", fmt.Sprint(len(claims), more), "0 false")
	})
	t.Run("in a view", func(t *testing.T) {
		sameClaims(t, "Claims", slices.Collect(s.ViewOf(f).All()), model{last})
		sameClaims(t, "ListLongest", longestOf(s, f, 10).Claims, model{last})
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
	sameClaims(t, "Select", claims, list(s, f, 0, 10).Claims)
}

func TestTheLongestOfAnOwnerWithManyShortPlots(t *testing.T) {
	random := sample.Seeded(1)
	s := stakeAll(12*walkedInAStep, func(i int32) land.Claim {
		c := land.Claim{Owner: "ada", Plot: sample.Rectangle(i, 0, 1, 1+random.Int32N(1000))}
		if i%2 == 0 {
			c = land.Claim{Owner: "bo", Plot: sample.Rectangle(i, 0, 1, 2000)}
		}
		return c
	})
	f := land.Filter{Owner: "ada"}
	all := listAll(t, s, f, 1000)
	page := longestOf(s, f, 100)
	sameClaims(t, "ListLongest", page.Claims, all.longestFirst().upTo(100))
	sample.Same(t, "its position", page.Position, s.Revision().Position)
}

// TestApplyIsAtomicToCheck moves a claim along a row, and transfers another, while a reader checks both.
func TestApplyIsAtomicToCheck(t *testing.T) {
	const moves, between = 200, 200
	s, fixed := stakePlots([]land.Plot{sample.Square(0, 0), sample.Square(0, 9)}), sample.Square(0, 9)
	var wg sync.WaitGroup
	defer wg.Wait()
	wg.Go(func() {
		for x := range int32(moves) {
			d := s.Draft(nil)
			for _, p := range []land.Plot{sample.Square(x, 0), fixed} {
				old, _ := d.Holder(land.DefaultAsteroid, p)
				d.Add(land.Event{Type: land.Released, Claim: old})
			}
			for i := range int32(between) { // which gives the reader time to look
				addPlot(d, sample.Square(x, 10+i))
			}
			addPlot(d, fixed)
			addPlot(d, sample.Square(x+1, 0))
			s.Apply(d.Events())
		}
	})
	// Once the claim has left a square, it is on a later one.
	for x := int32(0); x < moves; {
		if !s.Check(land.DefaultAsteroid, fixed).Staked {
			t.Fatal("a plot showed as free during its transfer")
		}
		if s.Check(land.DefaultAsteroid, sample.Square(x, 0)).Staked {
			continue
		}
		x++
		if !s.Check(land.DefaultAsteroid, sample.Square(x, 0)).Staked {
			last, _ := s.Last(land.DefaultAsteroid)
			if last.Plot.Min.X <= x {
				t.Fatalf("the claim had left square %d before it came to the next", x-1)
			}
		}
	}
}

// The test stops a batch at its new plot, by holding the lock of that plot's shard as a reader.
func TestTheShardsGainEveryPlotBeforeTheyLoseAny(t *testing.T) {
	old, next := sample.Square(0, 0), sample.Square(1, 0)
	s := stakePlots([]land.Plot{old})
	d := s.Draft(nil)
	holder, _ := d.Holder(land.DefaultAsteroid, old)
	d.Add(land.Event{Type: land.Released, Claim: holder})
	addPlot(d, next)

	var wg sync.WaitGroup
	defer wg.Wait()
	lock := &s.shards[shardOf(next)].mu
	lock.RLock()
	defer lock.RUnlock()
	wg.Go(func() { s.Apply(d.Events()) })
	for lock.TryRLock() { // It fails once a writer waits.
		lock.RUnlock()
		runtime.Gosched()
	}
	sample.Same(t, "the old plot's holder", s.shards.get(land.DefaultAsteroid, old), holder.ID)
	sample.Same(t, "a free plot, during Apply", s.Check(land.DefaultAsteroid, sample.Square(2, 0)), Standing{})
}

func TestAStoreThatIsEmptiedKeepsNothing(t *testing.T) {
	w, s := &world{Rand: sample.Seeded(1), field: 1000}, New()
	s.Apply(w.draft(s, 2000, 0.1).Events())
	applyReleases(s, w.live)
	for what, size := range map[string]int{
		"blocks":       s.records.claims.blocks.Len() + s.records.extras.blocks.Len() + s.records.owners.blocks.Len(),
		"owners":       s.owners.byName.len + s.owners.owned.len,
		"refs":         s.refs.sole.len + s.refs.shared.len + s.refs.byKey.len,
		"holds":        s.Holds() + s.holds.earliest.Len() + s.holds.on[0].Len() + s.holds.on[1].Len(),
		"replacements": s.replacements.len,
	} {
		sample.Same(t, what, size, 0)
	}
}

func TestAnOpenViewKeepsNothingOfClaimsThatCameAndWent(t *testing.T) {
	s := apart(1000)
	churn := func(batches int) {
		for range batches {
			d := s.Draft(nil)
			for i := range int32(1000) {
				owner := fmt.Sprint("player ", i)
				c := land.Claim{ID: d.Next(), Asteroid: "ceres", Owner: owner, Plot: sample.Square(i, 1)}
				d.Add(land.Event{Type: land.Staked, Claim: c})
				d.Add(land.Event{Type: land.Released, Claim: c})
			}
			s.Apply(d.Events())
		}
	}
	churn(1)
	v, before := s.View(), liveHeap()
	churn(50)
	if grown := liveHeap() - before; grown > 200_000 {
		t.Errorf("50,000 stakes and releases left %.0f bytes", grown)
	}
	sample.Same(t, "the claims in the view", slices.Collect(v.All()), slices.Collect(s.View().All()))
}

// A stepper is a context that acts each time that a long read asks whether it has ended.
type stepper struct {
	context.Context
	step func()
}

func (s stepper) Err() error {
	s.step()
	return s.Context.Err()
}

func TestALongReadHoldsNoLockAndStopsWhenCancelled(t *testing.T) {
	const n = 40_000
	for name, read := range map[string]func(context.Context, *Store) (Page, error){
		"the longest of an owner of small plots": func(ctx context.Context, s *Store) (Page, error) {
			return s.ListLongest(ctx, land.Filter{Owner: "ada"}, 10)
		},
		"a page with few matches": func(ctx context.Context, s *Store) (Page, error) {
			return s.List(ctx, land.Filter{Owner: "ada", Asteroid: "ceres"}, 0, 10)
		},
		"a page of a box with few matches": func(ctx context.Context, s *Store) (Page, error) {
			return s.List(ctx, land.Filter{Owner: "ada", Asteroid: "ceres", Box: sample.Rectangle(0, 0, n, 1)}, 0, 10)
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := apart(n)
			want, err := read(t.Context(), s)
			sample.Same(t, "it found claims", err == nil && len(want.Claims) > 0, true)

			ctx, cancel := context.WithCancel(t.Context())
			_, err = read(stepper{ctx, cancel}, s)
			sample.Same(t, "the error", err, context.Canceled)

			steps := 0
			got, err := read(stepper{t.Context(), func() {
				if steps++; steps == 1 { // This would wait for ever if the read held the lock.
					applyReleases(s, want.Claims)
				}
			}}, s)
			sample.Same(t, "the error", err, nil)
			sample.Same(t, "the page, though its claims were released meanwhile", got, want)
			sample.Same(t, "the claims left", s.Len(), n-len(want.Claims))
		})
	}
}

func TestAnUnknownAsteroidIsAnEmptyOne(t *testing.T) {
	const name = "nowhere"
	s, plot := apart(10), sample.Square(0, 0)
	d, f, empty := s.Draft(nil), land.Filter{Asteroid: name}, Summary{Asteroid: land.Asteroid{Name: name}}
	found := func(_ land.Claim, found bool) bool { return found }
	_, exists := d.Rules(name)
	selected, more := d.Select(f, math.MaxInt64, 10, nil)
	for what, yes := range map[string]bool{
		"Has":         s.Has(name),
		"Rules":       exists,
		"Check":       s.Check(name, plot).Staked,
		"Last":        found(s.Last(name)),
		"Longest":     found(s.Longest(name)),
		"List":        len(list(s, f, 0, 10).Claims) > 0,
		"ListLongest": len(longestOf(s, f, 10).Claims) > 0,
		"ViewOf":      slices.Collect(s.ViewOf(f).All()) != nil,
		"Holder":      found(d.Holder(name, plot)),
		"Overlapping": found(d.Overlapping(name, plot, 0)),
		"ByRef":       found(d.ByRef(name, "ada", "lot 1")),
		"Owned":       d.Owned(name, "ada") > 0,
		"DueHolds":    slices.Collect(d.DueHolds(name, time.Now())) != nil,
		"Select":      len(selected) > 0 || more,
	} {
		sample.Same(t, what, yes, false)
	}
	sample.Same(t, "the summaries", []Summary{s.Summary(name), d.Summary(name)}, []Summary{empty, empty})
	nearest, _ := d.NearestFree(name, plot, 10, land.Grid)
	sample.Same(t, "NearestFree", nearest, plot)
	s.Plots(name).Read(func(root *geometry.Node) { sample.Same(t, "Plots", root.Totals().Count, 0) })
}

func TestPlotsShowEachBatchWholeOrNotAtAll(t *testing.T) {
	const claims, side = 1000, 256
	s := stakeAll(claims, func(i int32) land.Claim { return land.Claim{Plot: sample.Square(i%side, i/side)} })
	var wg sync.WaitGroup
	defer wg.Wait()
	wg.Go(func() {
		random := sample.Seeded(1)
		for range 5000 { // The oldest claim moves elsewhere.
			d := s.Draft(nil)
			if p := sample.Square(random.Int32N(side), random.Int32N(side)); isFree(d, p) {
				d.Add(land.Event{Type: land.Released, Claim: list(s, land.Filter{}, 0, 1).Claims[0]})
				addPlot(d, p)
			}
			s.Apply(d.Events())
		}
	})
	for range 50 {
		shown := 0
		s.Plots(land.DefaultAsteroid).Read(func(root *geometry.Node) {
			root.EachOverlapping(land.Grid, func(geometry.Entry) bool {
				if shown++; shown%100 == 0 {
					runtime.Gosched()
				}
				return true
			})
		})
		sample.Same(t, "the claims shown", shown, claims)
	}
}

func TestAViewIsExactWhileTheStoreChangesUnderIt(t *testing.T) {
	w, s := &world{Rand: sample.Seeded(2), field: 100_000}, New()
	s.Apply(w.draft(s, 5000, 0).Events())
	v, want := s.View(), slices.Clone(w.live)
	var got model
	for c := range v.All() {
		got = append(got, c)
		if len(got)%500 == 1 {
			s.Apply(w.draft(s, 1500, 0.6).Events())
		}
	}
	sameClaims(t, "Claims", got, want)
}

// Readers copy the records concurrently with each other and with a draft, which takes no lock. Run it with -race too.
func TestViewsAreExactBesideEachOtherAndADraft(t *testing.T) {
	const claims, batches, transfers = 500, 30, 20
	ownerOf := func(id land.Position) string { return fmt.Sprint("owner of ", id) } // so their indexes are used again
	s := stakeAll(claims, func(i int32) land.Claim {
		return land.Claim{Owner: ownerOf(land.Position(i + 2)), Plot: sample.Square(i, 0)}
	})
	ctx, stop := context.WithCancel(t.Context())
	var readers sync.WaitGroup
	defer readers.Wait()
	defer stop()
	for _, f := range []land.Filter{{}, {Asteroid: land.DefaultAsteroid}, {Box: land.Grid}} {
		readers.Go(func() {
			for ; ctx.Err() == nil; runtime.Gosched() {
				v := s.ViewOf(f)
				runtime.Gosched()
				shown := model(slices.Collect(v.All()))
				right := shown.where(func(c land.Claim) bool {
					return c.Owner == ownerOf(c.ID) && c.ID <= v.Revision().Position
				})
				if len(shown) != claims || len(right) != claims {
					t.Errorf("a view of %v shows %d claims, of which %d are right", f, len(shown), len(right))
					return
				}
			}
		})
	}
	random := sample.Seeded(1)
	for range batches {
		d := s.Draft(nil)
		for range transfers {
			c, _ := d.Holder(land.DefaultAsteroid, sample.Square(random.Int32N(claims), 0))
			d.Add(land.Event{Type: land.Released, Claim: c})
			c.ID, c.Owner = d.Next(), ownerOf(d.Next())
			d.Add(land.Event{Type: land.Staked, Claim: c})
		}
		runtime.Gosched()
		s.Apply(d.Events())
	}
}

func TestATableSpansMissingBlocks(t *testing.T) {
	var tab table[land.Position, int]
	want := map[land.Position]int{}
	for i, id := range []land.Position{1 << 50, 3, blockKeys - 1, blockKeys, 5 * blockKeys, 7*blockKeys + 6, 2} {
		tab.set(id, i)
		want[id] = i
	}
	tab.remove(blockKeys)
	delete(want, blockKeys)
	ids := slices.Sorted(maps.Keys(want))
	for i, id := range ids {
		sample.Same(t, "get", *tab.get(id), want[id])
		later := []land.Position{}
		for next := range tab.from(id + 1) {
			later = append(later, next)
		}
		sample.Same(t, "after", later, ids[i+1:])
	}
	for _, id := range []land.Position{-1, math.MinInt64, 0, blockKeys, 4 * blockKeys, math.MaxInt64} {
		sample.Same(t, fmt.Sprint("get ", id), tab.get(id), nil)
	}
}

func TestAnIDListSpansMoreThan32Bits(t *testing.T) {
	var l idList
	ids := []land.Position{5, math.MaxUint32 + 5, math.MaxUint32 + 6, 1 << 40}
	for _, id := range ids {
		l.add(id)
	}
	sample.Same(t, "after", slices.Collect(l.after(5)), ids[1:])
	l.remove(1 << 40)
	sample.Same(t, "last", l.last(), ids[2])
}

// A shop's holds mostly expire, and leave a few claims among many ids.
func TestAnIDListThatIsThinnedOutHasFewRuns(t *testing.T) {
	ids := make([]land.Position, 100*runSize)
	for i := range ids {
		ids[i] = land.Position(i + 1)
	}
	shuffled := slices.Clone(ids)
	sample.Seeded(1).Shuffle(len(ids), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	for name, order := range map[string][]land.Position{"in order": ids, "at random": shuffled} {
		t.Run(name, func(t *testing.T) {
			var l idList
			l.add(ids...)
			copies := map[*idList][]land.Position{}
			for i, id := range order {
				if i%2000 == 0 {
					copies[l.copy()] = slices.Collect(l.after(0))
				}
				if id%50 != 0 {
					l.remove(id)
				}
			}
			if most := 1 + 4*l.len/runSize; len(l.runs) > most {
				t.Errorf("%d ids take %d runs, and not at most %d", l.len, len(l.runs), most)
			}
			kept := slices.DeleteFunc(slices.Clone(ids), func(id land.Position) bool { return id%50 != 0 })
			sample.Same(t, "the ids", slices.Collect(l.after(0)), kept)
			for old, want := range copies {
				sample.Same(t, "an old copy", slices.Collect(old.after(0)), want)
			}
		})
	}
}

func TestAsteroidsAreListedByName(t *testing.T) {
	s := stakeAll(0, nil)
	first, more := s.Summaries("", 1)
	second, evenMore := s.Summaries(first[0].Name, 1)
	sample.Same(t, "pages", fmt.Sprintln(first[0].Name, more, second[0].Name, evenMore), "ceres true default false\n")
}
