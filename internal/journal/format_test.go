package journal_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"

	"gridstake/internal/journal"
	"gridstake/internal/land"
)

// laterHistory returns n sealed events: history(12), and then every kind that format 2 added.
// The fixtures hold laterHistory(24), so it must not change.
func laterHistory(n int) []land.Event {
	events := history(12)
	for i := len(events); i < n; i++ {
		at := events[i-1].At.Add(time.Millisecond)
		plot := land.Span(land.Coord{}, land.Coord{X: int32(i), Y: 2})
		fresh := land.Claim{ID: land.Position(i + 1), Asteroid: "ceres", Owner: "ada", Plot: plot, StakedAt: at}
		earlier := events[i-1].Claim
		var e land.Event
		switch i % 12 {
		case 0:
			rules := land.Rules{MaxSide: 9, HoldSeconds: 600}
			e = land.Event{Type: land.AsteroidPut, Asteroid: &land.Asteroid{Name: "ceres", Rules: rules}}
		case 1, 7:
			fresh.Ref, fresh.ExpiresAt = "order \"№7\" \\ <&> \u2028😀", at.Add(10*time.Minute)
			e = land.Event{Type: land.Staked, By: "ada", Claim: fresh}
		case 2:
			earlier.ExpiresAt = time.Time{}
			e = land.Event{Type: land.Confirmed, By: "shop", Claim: earlier}
		case 3:
			e = land.Event{Type: land.Released, Reason: land.Transferred, Claim: earlier}
		case 4:
			fresh.Owner, fresh.Replaces, fresh.Origin = "bo", earlier.ID, land.Transferred
			e = land.Event{Type: land.Staked, Claim: fresh}
		case 5:
			e = land.Event{Type: land.Released, Reason: land.Resized, Claim: earlier}
		case 6:
			fresh.Owner, fresh.Replaces, fresh.Origin = "bo", earlier.ID, land.Resized
			e = land.Event{Type: land.Staked, Claim: fresh}
		case 8:
			e = land.Event{Type: land.Released, Reason: land.Expired, Claim: earlier}
		case 9:
			fresh.Ref, fresh.StakedAt = "7", time.Unix(0, 0).UTC()
			e = land.Event{Type: land.Staked, By: "importer", Claim: fresh}
		case 10:
			e = land.Event{Type: land.Released, Claim: earlier}
		case 11:
			e = land.Event{Type: land.Staked, Claim: fresh}
		}
		e.At = at
		events = append(events, e)
	}
	journal.Seal(land.Revision{}, events)
	return events
}

// newestHistory returns n sealed events: laterHistory(24), what format 3 added, and then more of the earlier kinds.
// The fixtures hold newestHistory(27), so it must not change.
func newestHistory(n int) []land.Event {
	events := laterHistory(24)
	for _, rules := range []land.Rules{{AdminOnly: true}, {MaxSide: 9}, {MaxSide: 9, HoldSeconds: 600, AdminOnly: true}} {
		vesta := &land.Asteroid{Name: "vesta", Rules: rules}
		events = append(events, land.Event{Type: land.AsteroidPut, At: events[23].At, By: "shop", Asteroid: vesta})
	}
	for len(events) < n {
		e := events[13]
		e.Claim.ID = land.Position(len(events) + 1)
		events = append(events, e)
	}
	journal.Seal(land.Revision{}, events)
	return events
}

// sealedByAppend gives Append events without revisions, from a writer that has missed some.
func (d driver) sealedByAppend(t *testing.T) {
	want := newestHistory(30)
	j, _ := d.holding(t, want[:4])
	events := slices.Clone(want[4:])
	for i := range events {
		events[i].Revision = land.Revision{}
	}
	appendAll(t, j, want[1].Revision, events)
	if !reflect.DeepEqual(events, want[4:]) {
		t.Error("the caller's events did not get the revisions that Seal gives")
	}
	wantEvents(t, j, 0, want)
}

func (d driver) wantFormat(t *testing.T, place, want string) {
	t.Helper()
	if got := d.sql(t, place, d.selectFormat); got != want {
		t.Fatalf("the journal's format is %s, not %s", got, want)
	}
}

func (d driver) eachFieldIsStored(t *testing.T) {
	for name, add := range map[string]func(put, staked, released *land.Event){
		"hold_seconds": func(e, _, _ *land.Event) { e.Asteroid.Rules.HoldSeconds = 1 },
		"ref":          func(_, e, _ *land.Event) { e.Claim.Ref = "7" },
		"expires_at":   func(_, e, _ *land.Event) { e.Claim.ExpiresAt = e.At },
		"staked_at":    func(_, e, _ *land.Event) { e.Claim.StakedAt = e.At.Add(-time.Millisecond) },
		"replaces":     func(_, e, _ *land.Event) { e.Claim.Replaces, e.Claim.Origin = 1, land.Resized },
		"reason":       func(_, _, e *land.Event) { e.Reason = land.Expired },
		"confirmed":    func(_, _, e *land.Event) { e.Type = land.Confirmed },
	} {
		t.Run(name, func(t *testing.T) {
			events := history(4)
			add(&events[0], &events[1], &events[3])
			if journal.Seal(land.Revision{}, events) == history(4)[3].Revision {
				t.Error("the checksum does not cover it")
			}
			j, _ := d.holding(t, events)
			wantEvents(t, j, 0, events)
		})
	}
}

func (d driver) newerOrCorrupt(t *testing.T) {
	for change, want := range map[string]error{
		"type = 'leased'":          journal.ErrNewer,
		"extra = NULL":             journal.ErrCorrupt,
		`extra = '{"ref":"8"}'`:    journal.ErrCorrupt,
		`extra = '{"rent":"due"}'`: journal.ErrCorrupt,
		// This says what was there, but in other bytes.
		`extra = '{"ref":"7", "staked_at":"1970-01-01T00:00:00Z"}'`: journal.ErrCorrupt,
	} {
		events := laterHistory(24)
		j, place := d.holding(t, events)
		d.sql(t, place, "UPDATE "+d.events+" SET "+change+" WHERE position = 22")
		_, err := readAll(j, 0)
		wantError(t, err, want)
		wantError(t, tryAppend(t, j, events[20].Revision, nil), want)
	}
}

func testdata(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	must(t, err)
	return data
}

// fixtureEvents is how many events of newestHistory the fixture of each format holds.
var fixtureEvents = map[string]int{"1": 12, "2": 24, "3": 27}

var newestFormat = fmt.Sprint(journal.NewestFormat)

// openFixture returns a journal that is open until the test ends, and its place.
func (d driver) openFixture(t *testing.T, format string) (journal.Journal, string) {
	t.Helper()
	place := d.fixture(t, "format-"+format)
	return d.mustOpen(t, place), place
}

func (d driver) startsAtNewestFormat(t *testing.T) {
	_, place := d.holding(t, nil)
	d.wantFormat(t, place, newestFormat)
}

// Since the events are sealed afresh here, this also pins each format's checksums and JSON.
func (d driver) fixtures(t *testing.T) {
	for format, stored := range fixtureEvents {
		j, place := d.openFixture(t, format)
		reader, err := d.reader(place)
		must(t, err)
		defer reader.Close()
		events := newestHistory(40)
		wantEvents(t, j, 0, events[:stored])
		wantEvents(t, reader, 0, events[:stored])
		if found, err := j.HasActor(t.Context()); !found {
			t.Errorf("format %s: found no actor: %v", format, err)
		}
		byRef := land.EventFilter{Filter: land.Filter{Ref: "7"}}
		if found := searchAll(t, j, byRef, 0, land.Position(stored), 10); (len(found) == 0) != (format == "1") {
			t.Errorf("format %s: a search by ref found %v", format, found)
		}
		d.wantFormat(t, place, format)

		for range 2 {
			must(t, j.Migrate(t.Context()))
			d.wantFormat(t, place, newestFormat)
		}
		appendAll(t, j, events[stored-1].Revision, events[stored:])
		wantEvents(t, j, 0, events)
		save(t, j, events[39].Revision, []byte("a snapshot"))
		for e, err := range reader.Read(t.Context(), 12) { // It has not seen the new format yet.
			if err != nil || e.Claim != events[e.Position-1].Claim {
				t.Fatalf("got %+v, %v", e, err)
			}
		}
	}
}

func (d driver) copyOfOlderFormat(t *testing.T) {
	for format, stored := range fixtureEvents {
		old, copied := d.fixture(t, "format-"+format), d.place(t)
		from, err := d.reader(old)
		must(t, err)
		defer from.Close()
		must(t, d.copyTo(t.Context(), from, copied, func() {}))
		d.wantFormat(t, old, format)
		d.wantFormat(t, copied, newestFormat)
		wantEvents(t, d.mustOpen(t, copied), 0, newestHistory(27)[:stored])
	}
}

func (d driver) copyIntoOlderFormat(t *testing.T) {
	events := newestHistory(30)
	from, _ := d.holding(t, events)
	place := d.fixture(t, "format-1")
	wantError(t, d.copyTo(t.Context(), from, place, func() {}), journal.ErrNotEmpty)
	d.wantFormat(t, place, "1")

	d.sql(t, place, "UPDATE "+d.state+" SET unfinished = true") // as an older release's copy was interrupted
	must(t, d.copyTo(t.Context(), from, place, func() {}))
	d.wantFormat(t, place, newestFormat)
	wantEvents(t, d.mustOpen(t, place), 0, events)
}
