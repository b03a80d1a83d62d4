package store

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"gridstake/internal/land"
	"gridstake/internal/testonly/sample"
)

// A model is the plainest store there could be: the live claims, in order.
type model []land.Claim

func (m model) where(keep func(land.Claim) bool) model {
	kept := model{}
	for _, c := range m {
		if keep(c) {
			kept = append(kept, c)
		}
	}
	return kept
}

// first returns the zero claim if none is wanted.
func (m model) first(wanted func(land.Claim) bool) (land.Claim, bool) {
	if i := slices.IndexFunc(m, wanted); i >= 0 {
		return m[i], true
	}
	return land.Claim{}, false
}

func (m model) holder(asteroid string, plot land.Plot) (land.Claim, bool) {
	return m.first(func(c land.Claim) bool { return c.Plot == plot && c.Asteroid == asteroid })
}

func (m model) byRef(asteroid, owner, ref string) (land.Claim, bool) {
	return m.first(func(c land.Claim) bool { return c.Ref == ref && c.Owner == owner && c.Asteroid == asteroid })
}

func (m model) upTo(n int) model { return m[:min(n, len(m))] }

var asteroids = []string{land.DefaultAsteroid, "ceres"}

var rulesOf = map[string]land.Rules{"ceres": {AdminOnly: true}}

// A world makes random events, and keeps the model that they lead to.
type world struct {
	*rand.Rand
	field int32
	live  model
}

func (w *world) plot() land.Plot {
	side := func() int32 { return 1 + w.Int32N(1+w.field>>w.IntN(12))/2 }
	return sample.Rectangle(w.Int32N(w.field)-w.field/2, w.Int32N(w.field)-w.field/2, side(), side())
}

func (w *world) owner() string    { return sample.Pick(w.Rand, "", "ada", "bo", fmt.Sprint(w.IntN(200))) }
func (w *world) ref() string      { return sample.Pick(w.Rand, "lot 1", fmt.Sprint("order ", w.IntN(1000))) }
func (w *world) asteroid() string { return asteroids[w.IntN(5)/4] }
func (w *world) time() time.Time  { return time.UnixMilli(1 + w.Int64N(500)*1e10).UTC() }

// someLive returns the index of a live claim: often the last one.
func (w *world) someLive() int {
	if w.IntN(4) == 0 {
		return len(w.live) - 1
	}
	return w.IntN(len(w.live))
}

// change adds a release, with some probability, and else a stake, a confirm, a transfer or a resize.
func (w *world) change(d *Draft, releases float64) {
	switch kind := w.IntN(10); {
	case len(w.live) > 0 && w.Float64() < releases:
		w.release(d, w.someLive(), "")
	case len(w.live) > 0 && kind == 0:
		c := &w.live[w.someLive()]
		c.ExpiresAt = time.Time{}
		d.Add(land.Event{Type: land.Confirmed, Claim: *c})
	case len(w.live) > 0 && kind == 1:
		i := w.someLive()
		c := w.live[i]
		c.Replaces, c.Origin = c.ID, sample.Pick(w.Rand, land.Transferred, land.Resized)
		if c.Origin == land.Transferred {
			c.Owner = w.owner()
		} else {
			c.Plot = w.plot()
		}
		w.release(d, i, c.Origin)
		w.stake(d, c)
	default:
		c := land.Claim{Asteroid: w.asteroid(), Owner: w.owner(), Plot: w.plot(), StakedAt: w.time()}
		c.Ref = sample.Pick(w.Rand, "", w.ref())
		c.ExpiresAt = sample.Pick(w.Rand, time.Time{}, w.time())
		w.stake(d, c)
	}
}

func (w *world) release(d *Draft, i int, why land.Reason) {
	d.Add(land.Event{Type: land.Released, Claim: w.live[i], Reason: why})
	w.live = slices.Delete(w.live, i, i+1)
}

// stake adds a no-op instead if the plot is held, and drops a ref that the claim may not have.
func (w *world) stake(d *Draft, c land.Claim) {
	if _, held := w.live.holder(c.Asteroid, c.Plot); held {
		d.Add(land.Event{Type: land.Noop})
		return
	}
	if _, taken := w.live.byRef(c.Asteroid, c.Owner, c.Ref); taken || c.Owner == "" {
		c.Ref = ""
	}
	c.ID = d.Next()
	w.live = append(w.live, c)
	d.Add(land.Event{Type: land.Staked, Claim: c})
}

// draft returns a draft of some random changes.
func (w *world) draft(s *Store, changes int, releases float64) *Draft {
	d := s.Draft(nil)
	if !s.Has("ceres") {
		d.Add(land.Event{Type: land.AsteroidPut, Asteroid: &land.Asteroid{Name: "ceres", Rules: rulesOf["ceres"]}})
	}
	for range changes {
		w.change(d, releases)
	}
	d.Events()[len(d.Events())-1].Checksum = w.Uint64()
	return d
}

// probe returns a claim that is live half of the time.
func (w *world) probe() land.Claim {
	if len(w.live) > 0 && w.IntN(2) == 0 {
		return w.live[w.someLive()]
	}
	return land.Claim{Asteroid: w.asteroid(), Owner: w.owner(), Ref: w.ref(), Plot: w.plot()}
}

func (w *world) filter() land.Filter {
	c := w.probe()
	return land.Filter{
		Asteroid: sample.Pick(w.Rand, "", c.Asteroid),
		Owner:    sample.Pick(w.Rand, "", c.Owner),
		Ref:      sample.Pick(w.Rand, "", "", c.Ref),
		Box:      sample.Pick(w.Rand, land.Plot{}, c.Plot, c.Plot.Union(w.plot())),
	}
}

func sameClaims(t testing.TB, what string, got, want []land.Claim) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("%s: got %d claims, %.1000v, want %d, %.1000v",
			what, len(got), fmt.Sprint(got), len(want), fmt.Sprint(want))
	}
}

// stakeAll loads a store with the asteroid ceres, and then n claims, on the default asteroid unless they name one.
func stakeAll(n int, claim func(i int32) land.Claim) *Store {
	loader := NewLoader()
	events := []land.Event{{Type: land.AsteroidPut, Asteroid: &land.Asteroid{Name: "ceres"}}}
	events[0].Position = 1
	loader.Add(events)
	for i := range int32(n) {
		c := claim(i)
		c.ID = land.Position(i + 2)
		if c.Asteroid == "" {
			c.Asteroid = land.DefaultAsteroid
		}
		events[0] = land.Event{Revision: land.Revision{Position: c.ID}, Type: land.Staked, Claim: c}
		loader.Add(events)
	}
	return loader.Store()
}

func stakePlots(plots []land.Plot) *Store {
	return stakeAll(len(plots), func(i int32) land.Claim { return land.Claim{Plot: plots[i]} })
}

func addPlot(d *Draft, p land.Plot) {
	c := land.Claim{ID: d.Next(), Asteroid: land.DefaultAsteroid, Plot: p}
	d.Add(land.Event{Type: land.Staked, Claim: c})
}

func applyReleases(s *Store, claims []land.Claim) {
	d := s.Draft(nil)
	for _, c := range claims {
		d.Add(land.Event{Type: land.Released, Claim: c})
	}
	s.Apply(d.Events())
}

func isFree(d *Draft, p land.Plot) bool {
	if _, held := d.Holder(land.DefaultAsteroid, p); held {
		return false
	}
	_, overlapped := d.Overlapping(land.DefaultAsteroid, p, 0)
	return !overlapped
}

func list(s *Store, f land.Filter, after land.Position, limit int) Page {
	page, _ := s.List(context.Background(), f, after, limit)
	return page
}

func longestOf(s *Store, f land.Filter, limit int) Page {
	page, _ := s.ListLongest(context.Background(), f, limit)
	return page
}
