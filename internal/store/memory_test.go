// These tests measure the heap, which the race detector enlarges: it turns off the packing of small objects.

//go:build !race

package store

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"runtime/metrics"
	"slices"
	"strings"
	"testing"
	"time"

	"gridstake/internal/land"
	"gridstake/internal/testonly/sample"
)

// A claimKind fills in the fields of the ith claim, other than its plot.
type claimKind struct {
	name      string
	asteroids int
	fill      func(c *land.Claim, i int)
}

var claimKinds = []claimKind{
	{"bare", 1, func(*land.Claim, int) {}},
	{"few owners", 1, func(c *land.Claim, i int) { c.Owner = fmt.Sprint("player ", i%1000) }},
	{"paid sale", 1, func(c *land.Claim, i int) {
		c.Owner, c.Ref, c.ExpiresAt = fmt.Sprintf("%036d", i), fmt.Sprintf("%066d", i), time.UnixMilli(int64(1+i))
	}},
	{"longest texts", 1, func(c *land.Claim, i int) {
		c.Owner = fmt.Sprintf("%s%08d", strings.Repeat("🪐", 126), i)
		c.Ref = c.Owner
	}},
	{"one ref", 1, func(c *land.Claim, i int) { c.Owner, c.Ref = fmt.Sprint("player ", i), "first" }},
	{"refs in pairs", 1, func(c *land.Claim, i int) { c.Owner, c.Ref = fmt.Sprint(i%2), fmt.Sprint("order ", i/2) }},
	{"padded refs", 1, func(c *land.Claim, i int) {
		c.Owner, c.Ref = "ada", strings.TrimSpace(fmt.Sprintf("%900d", i))
	}},
	{"transfers", 1, func(c *land.Claim, i int) { c.Replaces, c.Origin = land.Position(1e9+i), land.Transferred }},
	{"many asteroids", 2000, func(c *land.Claim, i int) {
		c.Owner, c.ExpiresAt = fmt.Sprint("player ", i%997), time.UnixMilli(int64(1+i))
	}},
}

// A market stakes claims of one kind, and releases random ones.
type market struct {
	claimKind
	*rand.Rand
	store  *Store
	staked int
}

func asteroidName(i int) string { return fmt.Sprint("asteroid-", i) }

func newMarket(kind claimKind) *market {
	m := &market{claimKind: kind, Rand: sample.Seeded(1), store: New()}
	d := m.store.Draft(nil)
	for i := range kind.asteroids {
		d.Add(land.Event{Type: land.AsteroidPut, Asteroid: &land.Asteroid{Name: asteroidName(i)}})
	}
	m.store.Apply(d.Events())
	return m
}

func (m *market) stake(d *Draft) {
	c := land.Claim{ID: d.Next(), Asteroid: asteroidName(m.IntN(m.asteroids))}
	c.Plot = sample.Somewhere(m.Rand, sample.Rectangle(0, 0, 1e8, 1e8), 50, 50)
	m.fill(&c, m.staked)
	m.staked++
	d.Add(land.Event{Type: land.Staked, Claim: c})
}

func (m *market) growTo(n int) {
	for m.store.Len() < n {
		d := m.store.Draft(nil)
		for range min(500, n-d.Len()) {
			m.stake(d)
		}
		m.store.Apply(d.Events())
	}
}

func (m *market) shrinkTo(n int) {
	live := slices.Collect(m.store.View().All())
	m.Shuffle(len(live), func(i, j int) { live[i], live[j] = live[j], live[i] })
	for batch := range slices.Chunk(live[n:], 500) {
		applyReleases(m.store, batch)
	}
	m.store.Draft(nil) // to let go of the last one
}

func TestBytesFollowsTheHeap(t *testing.T) {
	if testing.Short() {
		t.Skip("it fills many stores")
	}
	const n = 20_000
	for _, kind := range claimKinds {
		t.Run(kind.name, func(t *testing.T) {
			before, m := liveHeap(), newMarket(kind)
			var ratios []string
			check := func(when string) {
				ratio := float64(m.store.Bytes()) / (liveHeap() - before)
				ratios = append(ratios, fmt.Sprintf("%.2f", ratio))
				if ratio < 0.96 || ratio > 1.4 {
					t.Errorf("%s, Bytes is %.2f of the heap", when, ratio)
				}
			}
			for _, claims := range []int{n / 2, n * 2 / 3, n * 5 / 6, n} {
				m.growTo(claims)
				check(fmt.Sprint("with ", claims, " claims"))
			}
			each := m.store.Bytes() / n
			for range 5 {
				m.shrinkTo(n * 4 / 5)
				m.growTo(n)
			}
			check("after churn")
			for _, claims := range []int{n * 4 / 5, n * 3 / 5, n / 4} {
				m.shrinkTo(claims)
				check(fmt.Sprint("with ", claims, " claims left"))
			}
			m.growTo(n)
			m.store = storeFrom(t, bytes.NewReader(snapshotOf(t, m.store)))
			check("after a restart")
			runtime.KeepAlive(m)
			t.Log(each, "bytes a claim; shares of the heap:", ratios)
		})
	}
}

func TestAnEmptiedStoreGivesItsMemoryBack(t *testing.T) {
	kinds := claimKinds
	if testing.Short() {
		kinds = kinds[2:3]
	}
	for _, kind := range kinds {
		m := newMarket(kind)
		before, empty := liveHeap(), m.store.Bytes()
		m.growTo(20_000)
		m.shrinkTo(0)
		sample.Same(t, "Bytes", m.store.Bytes(), empty)
		if kept := liveHeap() - before; kept > 80_000+100*float64(kind.asteroids) {
			t.Errorf("%s: an emptied store keeps %.0f bytes", kind.name, kept)
		}
		runtime.KeepAlive(m)
	}
}

func TestTheBytesOfADraftIncludeItsEvents(t *testing.T) {
	m := newMarket(claimKinds[2])
	m.growTo(1000)
	before, d := m.store.Bytes(), m.store.Draft(nil)
	sample.Same(t, "an empty draft", d.Bytes(), before)
	first := d.Next()
	m.stake(d)
	d.Rollback(first)
	sample.Same(t, "after a rollback", d.Bytes(), before)

	for range 1000 {
		m.stake(d)
	}
	drafted := d.Bytes()
	m.store.Apply(d.Events())
	if ratio := float64(drafted-before) / float64(m.store.Bytes()-before); ratio < 0.99 || ratio > 1.01 {
		t.Errorf("the draft added %.3f of what the store did", ratio)
	}

	d = m.store.Draft(nil)
	last, _ := m.store.Last(asteroidName(0))
	d.Add(land.Event{Type: land.Released, Claim: last})
	if d.Bytes() >= m.store.Bytes() {
		t.Errorf("a release takes Bytes from %d to %d", m.store.Bytes(), d.Bytes())
	}
}

// peakHeap returns the most that the live heap grows by during a call. It collects garbage all the time to find out.
func peakHeap(run func()) (peak float64) {
	before, done := liveHeap(), make(chan struct{})
	go func() {
		defer close(done)
		run()
	}()
	for {
		runtime.GC()
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		peak = max(peak, float64(live[0].Value.Uint64())-before)
		select {
		case <-done:
			return peak
		default:
		}
	}
}

// BenchmarkPeakMemory reports the live heap at the peak of each long job, as a share of Bytes. For a snapshot and an
// export, that is on top of the store. "view" is what an open view keeps once a claim in 16 has been released, and
// "stale-view" once all have been replaced.
func BenchmarkPeakMemory(b *testing.B) {
	for _, kind := range []claimKind{claimKinds[0], claimKinds[2], claimKinds[3]} {
		b.Run(kind.name, func(b *testing.B) {
			m := newMarket(kind)
			m.growTo(*size)
			s, snapshot := m.store, snapshotOf(b, m.store)
			report := func(job string, bytes float64) { b.ReportMetric(bytes/float64(s.Bytes()), job) }
			report("snapshot", peakHeap(func() { _ = s.View().WriteSnapshot(io.Discard) }))
			report("export", peakHeap(func() {
				for c := range s.View().All() {
					runtime.KeepAlive(c)
				}
			}))
			report("load", peakHeap(func() { storeFrom(b, bytes.NewReader(snapshot)) }))
			runtime.KeepAlive(snapshot)
			report("replay", peakHeap(func() {
				loader := NewLoader()
				for c := range s.View().All() {
					loader.Add([]land.Event{{Type: land.Staked, Claim: c}})
				}
				loader.Store()
			}))
			for job, left := range map[string]int{"view": *size * 15 / 16, "stale-view": 0} {
				view := s.View()
				m.shrinkTo(left)
				m.growTo(*size)
				open := liveHeap()
				runtime.KeepAlive(view)
				report(job, open-liveHeap())
			}
		})
	}
}
