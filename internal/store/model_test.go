package store

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"testing"
	"time"

	"gridstake/internal/land"
	"gridstake/internal/testonly/sample"
)

func TestAgreesWithABruteForceModel(t *testing.T) {
	fields := []int32{12, 300, 100_000, land.MaxCoord}
	if testing.Short() {
		fields = fields[1:2]
	}
	for seed, field := range fields {
		t.Run(fmt.Sprint("in a field of ", field), func(t *testing.T) {
			w, s := &world{Rand: sample.Seeded(seed), field: field}, New()
			var journal []land.Event
			var views []openView
			// The store grows past several leaves and runs, shrinks to nothing, and grows again.
			growing, shrinking := slices.Repeat([]float64{0.1}, 16), slices.Repeat([]float64{0.95}, 16)
			for _, releases := range slices.Concat(growing, shrinking, []float64{0, 0.5}) {
				draft := w.draft(s, []int{100 + w.IntN(200), 512}[w.IntN(8)/7], releases)
				w.checkDraft(t, draft)
				journal = append(journal, draft.Events()...)
				s.Apply(draft.Events())
				w.checkStore(t, s)

				views = append(views, w.openView(t, s))
				if len(views) > 3 {
					i := w.IntN(len(views))
					w.checkView(t, views[i])
					views = slices.Delete(views, i, i+1)
				}
				if w.IntN(5) == 0 {
					s = w.restart(t, s, journal, sample.Pick(w.Rand, views...).snapshot)
				}
			}
		})
	}
}

// restart checks that a full replay, and an old snapshot with the events after it, both equal the running store.
// It returns one of them.
func (w *world) restart(t *testing.T, running *Store, journal []land.Event, snapshot []byte) *Store {
	t.Helper()
	resumed, err := ReadSnapshot(bytes.NewReader(snapshot))
	if err != nil {
		t.Fatal(err)
	}
	var stores []*Store
	for _, loader := range []*Loader{NewLoader(), resumed} {
		loader.Add(journal[loader.Revision().Position:])
		s := loader.Store()
		sample.Same(t, "Revision", s.Revision(), journal[len(journal)-1].Revision)
		sample.Same(t, "the snapshot", snapshotOf(t, s), snapshotOf(t, running))
		sample.Same(t, "Bytes", s.Bytes(), running.Bytes())
		w.checkStore(t, s)
		w.checkDraft(t, s.Draft(nil))
		stores = append(stores, s)
	}
	return sample.Pick(w.Rand, stores...)
}

// An openView is a view with what was true when it was opened.
type openView struct {
	*View
	live     model
	snapshot []byte
	filtered map[land.Filter]*View
}

func (w *world) openView(t *testing.T, s *Store) openView {
	v := openView{s.View(), slices.Clone(w.live), snapshotOf(t, s), map[land.Filter]*View{}}
	for _, f := range []land.Filter{{}, w.filter(), w.filter(), w.filter()} {
		v.filtered[f] = s.ViewOf(f)
	}
	return v
}

func (w *world) checkView(t *testing.T, v openView) {
	t.Helper()
	for f, view := range v.filtered {
		sameClaims(t, fmt.Sprint("the view of ", f), slices.Collect(view.All()), v.live.where(f.Match))
	}
	var late bytes.Buffer
	sample.Same(t, "WriteSnapshot", v.WriteSnapshot(&late), nil)
	sample.Same(t, "a snapshot that is written late", late.Bytes(), v.snapshot)
}

func (m model) summary(asteroid string) Summary {
	s := Summary{Asteroid: land.Asteroid{Name: asteroid, Rules: rulesOf[asteroid]}}
	for _, c := range m.where(land.Filter{Asteroid: asteroid}.Match) {
		s.Claims++
		s.Area += float64(c.Plot.Area())
		s.Extent = cmp.Or(s.Extent, c.Plot).Union(c.Plot)
	}
	return s
}

func sameSummary(t *testing.T, got, want Summary) {
	t.Helper()
	if ratio := got.Area / want.Area; want.Area > 1<<53 && 1-1e-12 < ratio && ratio < 1+1e-12 {
		got.Area = want.Area
	}
	sample.Same(t, "Summary", got, want)
}

func (w *world) checkDraft(t *testing.T, d *Draft) {
	t.Helper()
	sample.Same(t, "Len", d.Len(), len(w.live))
	for range 20 {
		probe := w.probe()
		holder, _ := w.live.holder(probe.Asteroid, probe.Plot)
		got, _ := d.Holder(probe.Asteroid, probe.Plot)
		sample.Same(t, "Holder", got, holder)

		inTheWay := w.live.where(land.Filter{Asteroid: probe.Asteroid, Box: probe.Plot}.Match)
		got, found := d.Overlapping(probe.Asteroid, probe.Plot, 0)
		sample.Same(t, "Overlapping finds a claim", found, len(inTheWay) > 0)
		sample.Same(t, "that claim overlaps", slices.Contains(inTheWay, got), found)
		others := inTheWay.where(func(c land.Claim) bool { return c != holder })
		got, found = d.Overlapping(probe.Asteroid, probe.Plot, holder.ID)
		sample.Same(t, "Overlapping finds a claim", found, len(others) > 0)
		sample.Same(t, "that claim overlaps", slices.Contains(others, got), found)

		ref := cmp.Or(probe.Ref, "lot 1")
		want, _ := w.live.byRef(probe.Asteroid, probe.Owner, ref)
		got, _ = d.ByRef(probe.Asteroid, probe.Owner, ref)
		sample.Same(t, "ByRef", got, want)

		id := cmp.Or(sample.Pick(w.Rand, probe.ID, probe.Replaces), 1+land.Position(w.Int64N(int64(d.Next()))))
		want, _ = w.live.first(func(c land.Claim) bool { return c.ID == id })
		got, _ = d.Claim(id)
		sample.Same(t, "Claim", got, want)
		want, _ = w.live.first(func(c land.Claim) bool { return c.Replaces == id })
		got, _ = d.Replacement(id)
		sample.Same(t, "Replacement", got, want)
	}
	for range 4 {
		f, through, limit := w.filter(), d.Next()-land.Position(w.IntN(400)), 1+w.IntN(300)
		spared := sample.Pick(w.Rand, "", "", land.DefaultAsteroid, "ceres")
		spare := func(r land.Rules) bool { return r == rulesOf[spared] }
		if spared == "" {
			spare = nil
		}
		want := w.live.where(func(c land.Claim) bool { return f.Match(c) && c.ID <= through && c.Asteroid != spared })
		got, more := d.Select(f, through, limit, spare)
		sameClaims(t, fmt.Sprint("Select ", f), got, want.upTo(limit))
		sample.Same(t, "Select has more", more, len(want) > limit)
	}
	f := land.Filter{Asteroid: w.asteroid(), Owner: cmp.Or(w.owner(), "ada")}
	now, stored := w.time(), w.live.where(func(c land.Claim) bool { return c.Asteroid == f.Asteroid && c.ID < d.first })
	sameClaims(t, "DueHolds", slices.Collect(d.DueHolds(f.Asteroid, now)), stored.due(now))
	sample.Same(t, "Owned", d.Owned(f.Asteroid, f.Owner), len(w.live.where(f.Match)))
	sameSummary(t, d.Summary(f.Asteroid), w.live.summary(f.Asteroid))
}

func (m model) longestFirst() model {
	sorted := slices.Clone(m)
	slices.SortStableFunc(sorted, func(a, b land.Claim) int {
		return cmp.Compare(b.Plot.LongestSide(), a.Plot.LongestSide())
	})
	return sorted
}

func (w *world) checkStore(t *testing.T, s *Store) {
	t.Helper()
	sample.Same(t, "Len", s.Len(), len(w.live))
	last := map[string]land.Claim{}
	for _, name := range asteroids {
		var longest land.Claim
		for _, c := range w.live.where(land.Filter{Asteroid: name}.Match) {
			last[name] = c
			if c.Plot.LongestSide() > longest.Plot.LongestSide() {
				longest = c
			}
		}
		got, _ := s.Last(name)
		sample.Same(t, "Last", got, last[name])
		got, _ = s.Longest(name)
		sample.Same(t, "Longest", got, longest)
		sameSummary(t, s.Summary(name), w.live.summary(name))
	}
	for range 10 {
		probe := w.probe()
		claim, held := w.live.holder(probe.Asteroid, probe.Plot)
		isLast := held && claim == last[probe.Asteroid]
		sample.Same(t, "Check", s.Check(probe.Asteroid, probe.Plot), Standing{held, isLast, claim})

		f, limit := w.filter(), 1+w.IntN(150)
		matches := w.live.where(f.Match)
		sameClaims(t, fmt.Sprint("List ", f), listAll(t, s, f, limit), matches)
		sameClaims(t, fmt.Sprint("ListLongest ", f), longestOf(s, f, limit).Claims, matches.longestFirst().upTo(limit))
	}

	holds := w.live.where(land.Claim.IsHold)
	sample.Same(t, "Holds", s.Holds(), len(holds))
	now := sample.Pick(w.Rand, w.time(), time.UnixMilli(1))
	var overdue []string
	for _, c := range holds.due(now) {
		if !slices.Contains(overdue, c.Asteroid) {
			overdue = append(overdue, c.Asteroid)
		}
	}
	sample.Same(t, "AsteroidsWithDueHolds", s.Draft(nil).AsteroidsWithDueHolds(now), overdue)
}

func (m model) due(now time.Time) model {
	due := m.where(func(c land.Claim) bool { return c.IsHold() && !c.ExpiresAt.After(now) })
	slices.SortStableFunc(due, func(a, b land.Claim) int { return a.ExpiresAt.Compare(b.ExpiresAt) })
	return due
}

func TestRollbackLeavesADraftAsItWas(t *testing.T) {
	for seed, field := range []int32{6, 300, 100_000} {
		w, s := &world{Rand: sample.Seeded(seed), field: field}, New()
		for range 5 {
			d := w.draft(s, 1+w.IntN(150), 0.1)
			for range 8 {
				w.tryAndRollBack(t, d, 2)
				w.changeAndExpire(d)
			}
			s.Apply(d.Events())
			w.checkStore(t, s)
		}
	}
}

// tryAndRollBack makes random changes, among which are further tries down to some depth, and takes them all back.
func (w *world) tryAndRollBack(t *testing.T, d *Draft, depth int) {
	t.Helper()
	live, events, next := slices.Clone(w.live), slices.Clone(d.Events()), d.Next()
	w.changeAndExpire(d)
	if w.IntN(2) == 0 { // Reads leave traces in a draft.
		w.checkDraft(t, d)
	}
	if depth > 1 {
		w.tryAndRollBack(t, d, depth-1)
		w.changeAndExpire(d)
	}
	d.Rollback(next)
	w.live = live
	sample.Same(t, "Events", d.Events(), events)
	sample.Same(t, "Next", d.Next(), next)
	w.checkDraft(t, d)
}

func (w *world) changeAndExpire(d *Draft) {
	for range w.IntN(40) {
		w.change(d, 0.2)
	}
	for c := range d.DueHolds(w.asteroid(), w.time()) {
		if w.IntN(4) == 0 {
			break
		}
		if w.IntN(4) > 0 {
			w.release(d, slices.Index(w.live, c), land.Expired)
		}
	}
}

func listAll(t *testing.T, s *Store, f land.Filter, limit int) model {
	t.Helper()
	all := model{}
	for after := land.Position(0); ; {
		page := list(s, f, after, limit)
		if len(page.Claims) > limit || page.Next != 0 && len(page.Claims) < limit ||
			after != 0 && len(page.Claims) == 0 {
			t.Fatalf("a page of %d for a limit of %d, with the cursor %d", len(page.Claims), limit, page.Next)
		}
		if all, after = append(all, page.Claims...), page.Next; after == 0 {
			return all
		}
	}
}
