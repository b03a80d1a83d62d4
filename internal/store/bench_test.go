package store

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"io"
	"runtime"
	"sync"
	"testing"
	"time"

	"gridstake/internal/land"
	"gridstake/internal/testonly/sample"
)

var size = flag.Int("claims", 1_000_000, "how many claims the benchmarks put in a store")

// rushField is where the claims of a rush fall.
var rushField = sample.Rectangle(0, 0, 1_000_000, 1_000_000)

var rushOwners = func() []string {
	names := make([]string, 100_000)
	for i := range names {
		names[i] = fmt.Sprint("player ", i)
	}
	return names
}()

// rushClaims returns a source of small random plots, for random owners.
func rushClaims(seed int) func(int32) land.Claim {
	random := sample.Seeded(seed)
	return func(int32) land.Claim {
		owner, plot := sample.Pick(random, rushOwners...), sample.Somewhere(random, rushField, 50, 50)
		return land.Claim{Asteroid: land.DefaultAsteroid, Owner: owner, Plot: plot}
	}
}

// asHolds gives each claim a ref of its own, and one expiry.
func asHolds(claims func(int32) land.Claim) func(int32) land.Claim {
	return func(i int32) land.Claim {
		c := claims(i)
		c.Ref, c.ExpiresAt = fmt.Sprint("order ", i), time.UnixMilli(1)
		return c
	}
}

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

func reportEach(b *testing.B, n int, unit string) {
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/"+unit)
}

// BenchmarkRush decides and applies stakes in batches, from an empty store.
func BenchmarkRush(b *testing.B) {
	kinds := map[string]func(int32) land.Claim{"bare": rushClaims(1), "holds with refs": asHolds(rushClaims(1))}
	for name, claims := range kinds {
		b.Run(name, func(b *testing.B) {
			before := liveHeap()
			var s *Store
			for b.Loop() {
				s = New()
				var buffer []land.Event
				for i := int32(0); i < int32(*size); {
					d := s.Draft(buffer)
					for end := i + 128; i < end; i++ {
						stakeIfFree(d, claims(i))
					}
					buffer = d.Events()
					s.Apply(buffer)
				}
			}
			reportEach(b, *size, "stake")
			b.ReportMetric((liveHeap()-before)/float64(s.Len()), "B/claim")
		})
	}
}

func stakeIfFree(d *Draft, c land.Claim) {
	if c.Ref != "" {
		if _, taken := d.ByRef(c.Asteroid, c.Owner, c.Ref); taken {
			return
		}
	}
	if isFree(d, c.Plot) {
		c.ID = d.Next()
		d.Add(land.Event{Type: land.Staked, Claim: c})
	}
}

// BenchmarkAwkwardLand decides small stakes that mostly fall in the gaps of some shape, where no search stops early.
func BenchmarkAwkwardLand(b *testing.B) {
	const n = 200_000
	for name, shape := range map[string]func(i int32) land.Plot{
		"random plots": func(i int32) land.Plot {
			return sample.Somewhere(sample.Seeded(int(i)), sample.Rectangle(0, 0, n, n), 50, 50)
		},
		"sorted plots": func(i int32) land.Plot { return sample.Square(2*i, 2*i) },
		"crossing strips": func(i int32) land.Plot {
			return []land.Plot{sample.Rectangle(0, i, n, 1), sample.Rectangle(i-1, 0, 1, n)}[i%2]
		},
		"rings": func(i int32) land.Plot {
			const middle = n / 2
			r := 2 * (1 + i/4)
			near, far := middle-r, middle+r
			return []land.Plot{
				sample.Rectangle(near, near, 2*r, 1), sample.Rectangle(far, near, 1, 2*r),
				sample.Rectangle(near+1, far, 2*r, 1), sample.Rectangle(near, near+1, 1, 2*r),
			}[i%4]
		},
	} {
		b.Run(name, func(b *testing.B) {
			s, started := New(), time.Now()
			for i := int32(0); i < n; {
				d := s.Draft(nil)
				for end := i + 100; i < end; i++ {
					addPlot(d, shape(i))
				}
				s.Apply(d.Events())
			}
			staking := time.Since(started)
			d, random := s.Draft(nil), sample.Seeded(1)
			for b.Loop() {
				isFree(d, sample.Square(random.Int32N(n)|1, random.Int32N(n)|1))
			}
			b.ReportMetric(float64(staking.Nanoseconds())/n, "ns/stake")
		})
	}
}

// BenchmarkHotSpot has everybody ask for one spot, until long after all within reach is taken.
func BenchmarkHotSpot(b *testing.B) {
	const stakes = 4096
	for _, maxShift := range []int32{200, 1000} {
		for _, sides := range [][2]int32{{1, 1}, {10, 10}, {50, 50}, {1, 20}, {1, 50}} {
			b.Run(fmt.Sprintf("max_shift %d/sides %d to %d", maxShift, sides[0], sides[1]), func(b *testing.B) {
				random := sample.Seeded(1)
				side := func() int32 { return sides[0] + random.Int32N(1+sides[1]-sides[0]) }
				next := func() wish { return wish{sample.Rectangle(0, 0, side(), side()), maxShift, land.Grid} }
				for b.Loop() {
					openSale(New(), stakes, next, func(*Draft) {})
				}
				reportEach(b, stakes, "stake")
			})
		}
	}
}

// BenchmarkExpiry releases holds that all fall due together.
func BenchmarkExpiry(b *testing.B) {
	for b.Loop() {
		b.StopTimer()
		s := stakeAll(*size, asHolds(rushClaims(1)))
		b.StartTimer()
		for s.Holds() > 0 {
			d := s.Draft(nil)
			for c := range d.DueHolds(land.DefaultAsteroid, time.UnixMilli(1)) {
				if d.Add(land.Event{Type: land.Released, Claim: c}); len(d.Events()) == 4096 {
					break
				}
			}
			s.Apply(d.Events())
		}
	}
	reportEach(b, *size, "hold")
}

func BenchmarkSnapshot(b *testing.B) {
	s := stakeAll(*size, rushClaims(1))
	snapshot := snapshotOf(b, s)
	b.Run("write", func(b *testing.B) {
		b.ReportAllocs()
		v := s.View()
		for b.Loop() {
			sample.Same(b, "WriteSnapshot", v.WriteSnapshot(io.Discard), nil)
		}
		reportEach(b, *size, "claim")
		b.ReportMetric(float64(len(snapshot))/float64(*size), "B/claim")
	})
	b.Run("write in a rush", func(b *testing.B) { benchmarkSnapshotInARush(b, s) })
	s = nil
	b.Run("read", func(b *testing.B) {
		for b.Loop() {
			_, err := ReadSnapshot(bytes.NewReader(snapshot))
			sample.Same(b, "ReadSnapshot", err, nil)
		}
		reportEach(b, *size, "claim")
	})
	b.Run("start", func(b *testing.B) {
		before := liveHeap()
		for b.Loop() {
			s = nil
			s = storeFrom(b, bytes.NewReader(snapshot))
		}
		reportEach(b, *size, "claim")
		b.ReportMetric((liveHeap()-before)/float64(s.Len()), "B/claim")
	})
}

// benchmarkSnapshotInARush replaces claims as fast as it can while a snapshot is written. It reports the longest
// time that a batch took to apply, and the memory that only the view kept.
func benchmarkSnapshotInARush(b *testing.B, s *Store) {
	claims, random := rushClaims(2), sample.Seeded(2)
	var pause time.Duration
	var kept float64
	for b.Loop() {
		v, written := s.View(), make(chan error, 1)
		go func() { written <- v.WriteSnapshot(io.Discard) }()
		for len(written) == 0 {
			d := s.Draft(nil)
			for range 64 {
				if c, live := d.Claim(land.Position(random.IntN(*size))); live {
					d.Add(land.Event{Type: land.Released, Claim: c})
				}
				stakeIfFree(d, claims(0))
			}
			started := time.Now()
			s.Apply(d.Events())
			pause = max(pause, time.Since(started))
		}
		sample.Same(b, "WriteSnapshot", <-written, nil)
		open := liveHeap()
		runtime.KeepAlive(v)
		kept = max(kept, open-liveHeap())
	}
	b.ReportMetric(pause.Seconds()*1000, "ms/pause")
	b.ReportMetric(kept/(1<<20), "MiB/view")
}

func BenchmarkListLongest(b *testing.B) {
	for _, n := range []int{10_000, *size} {
		claims := rushClaims(1)
		s := stakeAll(n, func(i int32) land.Claim {
			c := claims(i)
			if i%50 == 0 {
				c.Owner = "whale"
			}
			return c
		})
		for name, f := range map[string]land.Filter{
			"all":                   {},
			"a quarter of the land": {Box: sample.Rectangle(0, 0, 500_000, 500_000)},
			"an owner":              {Owner: rushOwners[0]},
			"the owner of 2%":       {Owner: "whale"},
		} {
			b.Run(fmt.Sprint(n, "/", name), func(b *testing.B) {
				for b.Loop() {
					longestOf(s, f, 100)
				}
			})
		}
	}
}

// BenchmarkApplyBesideLongReads applies a stake now and then, while 150 readers keep asking for the longest of an
// owner's 200,000 small plots. It reports the longest that one took.
func BenchmarkApplyBesideLongReads(b *testing.B) {
	s := stakeAll(400_000, func(i int32) land.Claim {
		return land.Claim{Owner: []string{"ada", "bo"}[i%2], Plot: sample.Rectangle(i, 0, 1, 1+i%2)}
	})
	ctx, cancel := context.WithCancel(b.Context())
	var readers sync.WaitGroup
	defer readers.Wait()
	defer cancel()
	for range 150 {
		readers.Go(func() {
			for ctx.Err() == nil {
				_, _ = s.ListLongest(ctx, land.Filter{Owner: "ada"}, 100)
			}
		})
	}
	var slowest time.Duration
	for x := int32(0); b.Loop(); x++ {
		time.Sleep(10 * time.Millisecond)
		d := s.Draft(nil)
		addPlot(d, sample.Square(x, 10))
		started := time.Now()
		s.Apply(d.Events())
		slowest = max(slowest, time.Since(started))
	}
	b.ReportMetric(slowest.Seconds()*1000, "ms/slowest")
}
