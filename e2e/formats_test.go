//go:build unix

package e2e

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"gridstake/internal/journal"
	"gridstake/internal/journal/postgres"
	"gridstake/internal/journal/sqlite"
	"gridstake/internal/land"
	"gridstake/internal/testonly/pgtest"
	"gridstake/internal/testonly/servertest"
)

// testdata/releases has a journal that each release's server wrote under tokens, as an SQLite file and as a dump of
// PostgreSQL. Beside each is what that server listed at the end, as JSON. From 0.2.0 on they have a snapshot too, which
// the release wrote with its threshold lowered, and a few events after it.

// A fixture is one of those journals, in a place where a test may change it.
type fixture struct {
	name, store string
	hasSnapshot bool
	open        func() (journal.Journal, error)
	format      func() string
	dump        func() string // of all that is stored
}

func readFixture(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", "releases", name))
	must(t, err)
	return string(data)
}

func fileFixture(t *testing.T, version string) fixture {
	t.Helper()
	f := fixture{name: version + ".db", store: filepath.Join(t.TempDir(), "j.db"), hasSnapshot: version != "0.1.0"}
	must(t, os.WriteFile(f.store, []byte(readFixture(t, f.name)), 0o600))
	if f.hasSnapshot {
		must(t, os.WriteFile(f.store+".snapshot", []byte(readFixture(t, f.name+".snapshot")), 0o600))
	}
	f.open = func() (journal.Journal, error) { return sqlite.Open(f.store) }
	f.dump = func() (all string) {
		for _, suffix := range []string{"", "-wal", ".snapshot"} {
			data, err := os.ReadFile(f.store + suffix)
			if !errors.Is(err, fs.ErrNotExist) {
				must(t, err)
			}
			all += string(data)
		}
		return all
	}
	const userVersion = 63 // the offset of its lowest byte in the file's header
	f.format = func() string { return fmt.Sprint(f.dump()[userVersion]) }
	return f
}

func databaseFixture(t *testing.T, cluster *pgtest.Cluster, version string) fixture {
	t.Helper()
	d := database{cluster, cluster.Database(t)}
	f := fixture{name: version + ".sql", store: d.url, hasSnapshot: version != "0.1.0"}
	d.sql(t, readFixture(t, f.name))
	f.open = func() (journal.Journal, error) { return postgres.Open(f.store) }
	f.format = func() string { return d.sql(t, "SELECT format FROM gridstake_state") }
	f.dump = func() string {
		return d.sql(t, `TABLE gridstake_state; TABLE gridstake_events;
			SELECT relname, relreplident FROM pg_class WHERE relname LIKE 'gridstake%' ORDER BY 1`)
	}
	return f
}

func TestWhatEachReleaseStoredOpensWhole(t *testing.T) {
	t.Parallel()
	versions := []string{"0.1.0", "0.2.0", "0.3.0"}
	check := func(t *testing.T, load func(*testing.T, string) fixture) {
		for _, version := range versions {
			t.Run(version+" is read unchanged, and then migrated", func(t *testing.T) { load(t, version).upgrades(t) })
		}
		for _, version := range versions[1:] {
			t.Run(version+" starts from its snapshot", func(t *testing.T) { load(t, version).startsFromSnapshot(t) })
		}
	}
	t.Run("SQLite", func(t *testing.T) { check(t, fileFixture) })
	t.Run("PostgreSQL", func(t *testing.T) {
		cluster := pgtest.Start(t)
		check(t, func(t *testing.T, version string) fixture { return databaseFixture(t, cluster, version) })
	})
}

// startProtected starts a server that asks for tokens, and whose client sends an admin's.
func startProtected(t *testing.T, store string) *servertest.Process {
	t.Helper()
	s := servertest.Start(t, "--store", store, "--jwt-secret", secret)
	s.Client = s.As(tokenFor(t, "shop", true))
	return s
}

// wantListed requires that a server lists what the release did. It may have added fields, and it shows checksums
// differently; verify checks those.
func (f fixture) wantListed(t *testing.T, s *servertest.Process) {
	t.Helper()
	type lists = struct{ Asteroids, Claims, Events []map[string]any }
	listed := func(path string) lists { return servertest.Decode[lists](t, s.Get(t, path)) }
	want := servertest.Decode[lists](t, servertest.Response{Body: readFixture(t, f.name+".json")})
	for _, list := range []struct{ got, want []map[string]any }{
		{listed("/asteroids").Asteroids, want.Asteroids},
		{listed("/claims").Claims, want.Claims},
		{listed("/claims/history").Events, want.Events},
	} {
		if len(list.got) != len(list.want) || len(list.want) == 0 {
			t.Fatalf("got %v, want %v", list.got, list.want)
		}
		for i, item := range list.want {
			for field, value := range item {
				if field != "checksum" && !reflect.DeepEqual(list.got[i][field], value) {
					t.Errorf("got %v, want %v", list.got[i], item)
				}
			}
		}
	}
}

func (f fixture) upgrades(t *testing.T) {
	verdict := "it has no snapshot"
	if f.hasSnapshot {
		verdict = "and so is its snapshot"
	}
	before, backup := f.dump(), filepath.Join(t.TempDir(), "backup.db")
	run(t, 0, verdict, "verify", "--store", f.store)
	run(t, 0, "copied", "copy", "--from", f.store, "--to", backup)
	run(t, 1, "--jwt-secret", "--store", f.store) // A server without tokens may not have it.
	if f.dump() != before {
		t.Error("the journal was changed before a server had accepted it")
	}
	f.wantListed(t, startProtected(t, backup))

	s := startProtected(t, f.store)
	f.wantListed(t, s)
	must(t, s.Stop())
	if got := f.format(); got != fmt.Sprint(journal.NewestFormat) {
		t.Errorf("a server left the journal at format %s", got)
	}
	s = startProtected(t, f.store)
	granted := s.Stake(t, stake{X: 99, Width: 1, Height: 1, Owner: "ada", Ref: "after the upgrade"})
	s.Kill()
	if got := servertest.Decode[claim](t, startProtected(t, f.store).Get(t, granted.Path())); got != granted {
		t.Errorf("got %v, want %v", got, granted)
	}
	run(t, 0, verdict, "verify", "--store", f.store)
}

// startsFromSnapshot pads the journal with no-ops, since a server ignores the snapshot of a short one.
func (f fixture) startsFromSnapshot(t *testing.T) {
	skipIfShort(t)
	j, err := f.open()
	must(t, err)
	must(t, j.Migrate(t.Context()))
	snapshot, err := j.SnapshotRevision(t.Context())
	must(t, err)
	replayed := manyClaims - int(snapshot.Position)
	err = j.Append(t.Context(), land.Revision{}, func(stored []land.Event, now time.Time) []land.Event {
		noops := make([]land.Event, manyClaims-len(stored))
		for i := range noops {
			noops[i] = land.Event{Type: land.Noop, At: now.Truncate(time.Millisecond)}
		}
		return noops
	})
	must(t, errors.Join(err, j.Close()))

	s := startProtected(t, f.store)
	awaitLog(t, s, fmt.Sprint("replayed=", replayed, " "))
	f.wantListed(t, s)
}
