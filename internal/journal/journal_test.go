package journal_test

import (
	"context"
	"errors"
	"path/filepath"
	"reflect"
	"sync"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"

	"gridstake/internal/journal"
	"gridstake/internal/journal/postgres"
	"gridstake/internal/journal/sqlite"
	"gridstake/internal/land"
	"gridstake/internal/testonly/pgtest"
)

// A driver makes places for journals, and opens them. One suite runs against each.
type driver struct {
	place  func(tb testing.TB) string
	open   func(place string) (journal.Journal, error)
	reader func(place string) (journal.Reader, error)
	target func(place string) (journal.Target, error)

	// fixture returns a place that holds the journal in testdata of some name.
	fixture func(t *testing.T, name string) string
	// sql runs a statement behind the driver's back, and returns the one value that it selects, if any.
	sql func(t *testing.T, place, statement string) string

	events, state string // the tables' names
	selectFormat  string
}

var sqliteDriver = driver{
	place:  func(tb testing.TB) string { tb.Helper(); return filepath.Join(tb.TempDir(), "a journal?#%.db") },
	open:   func(place string) (journal.Journal, error) { return sqlite.Open(place) },
	reader: func(place string) (journal.Reader, error) { return sqlite.OpenReader(place) },
	target: func(place string) (journal.Target, error) { return sqlite.OpenTarget(place) },
	fixture: func(t *testing.T, name string) string {
		t.Helper()
		return files{"": testdata(t, name+".db")}.write(t)
	},
	sql: sqliteSQL, events: "events", state: "state", selectFormat: "PRAGMA user_version",
}

func sqliteSQL(t *testing.T, path, statement string) (result string) {
	t.Helper()
	db, err := sqlite3.OpenFlags(path, sqlite3.OPEN_READWRITE)
	must(t, err)
	stmt, _, err := db.Prepare(statement)
	must(t, err)
	if stmt.Step() {
		result = stmt.ColumnText(0)
	}
	must(t, errors.Join(stmt.Close(), db.Close()))
	return result
}

func postgresDriver(cluster *pgtest.Cluster) driver {
	return driver{
		place:  cluster.Database,
		open:   func(place string) (journal.Journal, error) { return postgres.Open(place) },
		reader: func(place string) (journal.Reader, error) { return postgres.OpenReader(place) },
		target: func(place string) (journal.Target, error) { return postgres.OpenTarget(place) },
		sql: func(t *testing.T, url, statement string) string {
			t.Helper()
			output, err := cluster.SQL(url, statement)
			must(t, err)
			return output
		},
		fixture: func(t *testing.T, name string) string {
			t.Helper()
			url := cluster.Database(t)
			_, err := cluster.SQL(url, string(testdata(t, name+".sql")))
			must(t, err)
			return url
		},
		events: "gridstake_events", state: "gridstake_state", selectFormat: "SELECT format FROM gridstake_state",
	}
}

func TestSQLite(t *testing.T)   { sqliteDriver.suite(t) }
func TestPostgres(t *testing.T) { postgresDriver(pgtest.Start(t)).suite(t) }

func (d driver) suite(t *testing.T) {
	t.Helper()
	for name, test := range map[string]func(*testing.T){
		"every kind of event comes back as it went in":    d.roundTrip,
		"a writer is shown what it missed":                d.missed,
		"concurrent writers make one chain":               d.concurrent,
		"a revision that is gone is noticed":              d.diverged,
		"a gap is corruption wherever a read starts":      d.gap,
		"a new journal has the newest format":             d.startsAtNewestFormat,
		"a commit seals its events":                       d.sealedByAppend,
		"each field of extra is checksummed and stored":   d.eachFieldIsStored,
		"a copy leaves an older source unchanged":         d.copyOfOlderFormat,
		"an unknown type is newer, an edit is corruption": d.newerOrCorrupt,
		"a copy migrates an older target":                 d.copyIntoOlderFormat,
		"a search finds what the filter selects":          d.searchAgrees,
		"a search notices corruption and a restore":       d.searchChecks,
		"a snapshot is replaced atomically":               d.snapshotIsAtomic,
		"a snapshot holds up no commit":                   d.snapshotBesideAppend,
		"a journal of each format opens and migrates":     d.fixtures,
		"an actor is found wherever it is":                d.hasActor,
		"a copy is whole":                                 d.copyIsWhole,
		"a copy rejects a target that is not empty":       d.copyRejectsTarget,
		"an interrupted copy is rejected, and resumes":    d.copyInterrupted,
		"a copy of a corrupt journal is never whole":      d.copyRejectsCorruption,
	} {
		t.Run(name, test)
	}
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func wantError(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got %v, want %v", err, want)
	}
}

// history returns n sealed events of every kind that format 1 has.
// The fixtures hold history(12), so it must not change.
func history(n int) []land.Event {
	at := time.Date(2026, 1, 2, 3, 4, 5, 678e6, time.UTC)
	whole := land.Span(land.Coord{X: -land.MaxCoord, Y: -land.MaxCoord}, land.Coord{X: land.MaxCoord, Y: land.MaxCoord})
	events := make([]land.Event, n)
	for i := range events {
		at = at.Add(time.Millisecond)
		plot := land.Span(land.Coord{}, land.Coord{X: int32(i), Y: 1})
		claim := land.Claim{ID: land.Position(i + 1), Asteroid: "ceres", Plot: plot, StakedAt: at}
		switch i % 6 {
		case 0:
			ceres := &land.Asteroid{Name: "ceres", Rules: land.Rules{
				Bounds: whole, OpensAt: at.Add(1), ClosesAt: at.AddDate(100, 0, 0),
				MaxSide: 50, MaxClaimsPerOwner: 3, AllowOverlaps: true,
			}}
			events[i] = land.Event{Type: land.AsteroidPut, By: "admin", Asteroid: ceres}
		case 1:
			claim.Owner, claim.Plot = `Zoë'); DROP TABLE events; -- "007" \`, whole
			events[i] = land.Event{Type: land.Staked, By: "007", Claim: claim}
		case 2:
			events[i] = land.Event{Type: land.Staked, Claim: claim}
		case 3:
			events[i] = land.Event{Type: land.Released, By: "ada", Claim: events[i-2].Claim}
		case 4:
			events[i] = land.Event{Type: land.Noop}
		case 5:
			events[i] = land.Event{Type: land.AsteroidPut, Asteroid: &land.Asteroid{Name: land.DefaultAsteroid}}
		}
		events[i].At = at
	}
	journal.Seal(land.Revision{}, events)
	return events
}

func appendAll(tb testing.TB, j journal.Journal, seen land.Revision, events []land.Event) {
	tb.Helper()
	must(tb, tryAppend(tb, j, seen, events))
}

func tryAppend(tb testing.TB, j journal.Journal, seen land.Revision, events []land.Event) error {
	return j.Append(tb.Context(), seen, func([]land.Event, time.Time) []land.Event { return events })
}

// readAll reads a journal as a server does at its start.
func readAll(from journal.Reader, after land.Position) (events []land.Event, err error) {
	head, err := from.Head(context.Background(), land.Revision{})
	if err != nil {
		return nil, err
	}
	read := journal.Between(context.Background(), from, land.Revision{}, head)
	if after > 0 { // as a feed does, which knows no checksum
		read = from.Read(context.Background(), after)
	}
	for e, err := range read {
		if err != nil {
			return nil, err
		}
		events = append(events, e)
	}
	return events, nil
}

func wantEvents(t *testing.T, from journal.Reader, after land.Position, want []land.Event) {
	t.Helper()
	got, err := readAll(from, after)
	must(t, err)
	if len(got) != len(want) {
		t.Fatalf("got %d events, want %d", len(got), len(want))
	}
	for i := range want {
		if !reflect.DeepEqual(got[i], want[i]) {
			t.Fatalf("got %+v, want %+v", got[i], want[i])
		}
	}
}

// holding returns a journal that is open until the test ends, and its place.
func (d driver) holding(tb testing.TB, events []land.Event) (journal.Journal, string) {
	tb.Helper()
	place := d.place(tb)
	j := d.mustOpen(tb, place)
	appendAll(tb, j, land.Revision{}, events)
	return j, place
}

// mustOpen returns a journal that is open until the test ends.
func (d driver) mustOpen(tb testing.TB, place string) journal.Journal {
	tb.Helper()
	j, err := d.open(place)
	must(tb, err)
	tb.Cleanup(func() { j.Close() })
	return j
}

// load opens a place as a server does, and closes it again.
func (d driver) load(place string) ([]land.Event, error) {
	j, err := d.open(place)
	if err != nil {
		return nil, err
	}
	defer j.Close()
	return readAll(j, 0)
}

func (d driver) roundTrip(t *testing.T) {
	events := laterHistory(1000)
	j, place := d.holding(t, events)
	for _, after := range []land.Position{0, 1, 873, 999, 1000} {
		wantEvents(t, j, after, events[after:])
	}
	must(t, j.Close())
	j, err := d.open(place)
	must(t, err)
	defer j.Close()
	wantEvents(t, j, 0, events)
}

func (d driver) missed(t *testing.T) {
	events := history(10)
	j, _ := d.holding(t, events)
	must(t, j.Append(t.Context(), events[6].Revision, func(missed []land.Event, now time.Time) []land.Event {
		if !reflect.DeepEqual(missed, events[7:]) || time.Since(now).Abs() > time.Hour {
			t.Errorf("shown %+v at %v", missed, now)
		}
		return nil
	}))
}

func (d driver) concurrent(t *testing.T) {
	j, _ := d.holding(t, nil)
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			var seen land.Revision
			for range 10 {
				if err := j.Append(t.Context(), seen, func(missed []land.Event, now time.Time) []land.Event {
					if len(missed) > 0 {
						seen = missed[len(missed)-1].Revision
					}
					events := []land.Event{{Type: land.Noop, At: now.Truncate(time.Millisecond)}}
					seen = journal.Seal(seen, events)
					return events
				}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	wg.Wait()
	if events, err := readAll(j, 0); len(events) != 40 {
		t.Errorf("got %d events, %v", len(events), err)
	}
}

func (d driver) diverged(t *testing.T) {
	events := history(12)
	j, _ := d.holding(t, events[:10])
	if head, err := j.Head(t.Context(), events[3].Revision); err != nil || head != events[9].Revision {
		t.Fatalf("got %v, %v", head, err)
	}
	for _, gone := range []land.Revision{events[11].Revision, {Position: 4, Checksum: 1}} {
		_, err := j.Head(t.Context(), gone)
		wantError(t, err, journal.ErrDiverged)
		wantError(t, tryAppend(t, j, gone, events[10:]), journal.ErrDiverged)
		for _, err = range journal.Between(t.Context(), j, land.Revision{}, gone) { // as if it had gone during the read
			if err != nil {
				break
			}
		}
		wantError(t, err, journal.ErrDiverged)
	}
	wantEvents(t, j, 0, events[:10])
}

func (d driver) gap(t *testing.T) {
	j, place := d.holding(t, history(6))
	d.sql(t, place, "DELETE FROM "+d.events+" WHERE position = 4")
	for after := range land.Position(5) {
		_, err := readAll(j, after)
		wantError(t, err, journal.ErrCorrupt)
		_, _, err = j.Search(t.Context(), land.EventFilter{}, after, 6, 10)
		wantError(t, err, journal.ErrCorrupt)
	}
}
