//go:build unix

package e2e

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"gridstake/internal/journal"
	"gridstake/internal/journal/sqlite"
	"gridstake/internal/land"
	"gridstake/internal/testonly/pgtest"
	"gridstake/internal/testonly/servertest"
)

// manyClaims is enough for a server to take a snapshot.
const manyClaims = 100_000

// largeJournal is the bytes of a journal with manyClaims, far from where a rush stakes, and no snapshot.
var largeJournal = sync.OnceValues(func() ([]byte, error) {
	at, events := time.Now().UTC().Truncate(time.Millisecond), make([]land.Event, manyClaims)
	for i := range events {
		plot := land.Span(land.Coord{X: int32(i), Y: -9}, land.Coord{X: int32(i + 1), Y: -8})
		events[i] = land.Event{Type: land.Staked, At: at, Claim: land.Claim{
			Asteroid: land.DefaultAsteroid, Owner: fmt.Sprint("settler ", i+1, "."), Plot: plot, StakedAt: at,
		}}
	}
	journal.Seal(land.Revision{}, events)
	dir, err := os.MkdirTemp("", "gridstake-journal-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	j, err := sqlite.Open(filepath.Join(dir, "j.db"))
	if err != nil {
		return nil, err
	}
	err = j.Append(context.Background(), land.Revision{}, func([]land.Event, time.Time) []land.Event { return events })
	if err := errors.Join(err, j.Close()); err != nil {
		return nil, err
	}
	return os.ReadFile(j.String())
})

func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("it takes seconds")
	}
}

func largeFile(t *testing.T) string {
	t.Helper()
	skipIfShort(t)
	data, err := largeJournal()
	must(t, err)
	store := filepath.Join(t.TempDir(), "j.db")
	must(t, os.WriteFile(store, data, 0o600))
	return store
}

func largeDatabase(t *testing.T, cluster *pgtest.Cluster) database {
	t.Helper()
	d := database{cluster, cluster.Database(t)}
	run(t, 0, "copied", "copy", "--from", largeFile(t), "--to", d.url)
	return d
}

func awaitLog(t *testing.T, s *servertest.Process, words string) {
	t.Helper()
	servertest.Eventually(t, "the log says "+words, func() bool { return strings.Contains(s.Log(), words) })
}

// startWith starts a server, which must have some number of live claims, and have said something of its start.
func startWith(t *testing.T, store string, claims int, words string) *servertest.Process {
	t.Helper()
	s := servertest.Start(t, "--store", store)
	if live := s.Metric(t, "gridstake_live_claims"); int(live) != claims || !strings.Contains(s.Log(), words) {
		t.Fatalf("it has %v claims, and should have %d and say %q", live, claims, words)
	}
	return s
}

// stakeMany stakes enough for a clean stop to take a snapshot, and returns how many that is.
func stakeMany(t *testing.T, s *servertest.Process, y int) int {
	t.Helper()
	stakes := make([]stake, 600)
	for half := range 2 {
		for i := range stakes {
			stakes[i] = stake{X: 2*i + half, Y: y, Width: 1, Height: 1}
		}
		if got := status(s.Client, http.MethodPost, "/claims/batch", servertest.Batch(stakes...)); got != 200 {
			t.Fatalf("a batch got %d", got)
		}
	}
	return 2 * len(stakes)
}

func TestAFileStartsFromItsSnapshotOrDoesWithoutIt(t *testing.T) {
	t.Parallel()
	store := largeFile(t)
	s := startWith(t, store, manyClaims, "replayed=100000")
	awaitLog(t, s, "snapshot saved")
	last := s.Stake(t, stake{Width: 1, Height: 1, Owner: "ada"})
	run(t, 0, "100001 events are sound, and so is its snapshot at event 100000", "verify", "--store", store)
	s.Kill()

	s = startWith(t, store, manyClaims+1, "replayed=1 ")
	s.Get(t, last.Path())
	must(t, s.Stop())

	edit := func(path, from, to string) {
		data, err := os.ReadFile(path)
		must(t, err)
		must(t, os.WriteFile(path, bytes.Replace(data, []byte(from), []byte(to), 1), 0o600))
	}
	edit(store+".snapshot", "settler 7.", "settler 0.")
	run(t, 1, "its snapshot should be deleted", "verify", "--store", store)
	must(t, startWith(t, store, manyClaims+1, "replaying the whole journal").Stop())
	run(t, 0, "snapshot at event 100001", "verify", "--store", store)

	edit(store, "settler 70.", "settler 00.")
	run(t, 1, "event 70 is missing or does not match its checksum", "verify", "--store", store)
	s = servertest.StartUnready(t, "--store", store)
	awaitLog(t, s, "stopped writing")
	s.Post(t, "/claims", stake{X: 5, Width: 1, Height: 1}.String(), 503)
}

func TestAKillDuringASnapshotLeavesTheOldOne(t *testing.T) {
	t.Parallel()
	store := largeFile(t)
	must(t, startWith(t, store, manyClaims, "").Stop())
	s := startWith(t, store, manyClaims, "replayed=0 ")
	more := stakeMany(t, s, 0)

	// A pipe in the draft's place holds the server in the middle of its snapshot, for as long as nobody reads on.
	draft := store + ".snapshot.tmp"
	must(t, syscall.Mkfifo(draft, 0o600))
	must(t, s.Signal(syscall.SIGTERM))
	pipe, err := os.Open(draft)
	must(t, err)
	defer pipe.Close()
	written := make([]byte, 1000)
	_, err = io.ReadFull(pipe, written)
	must(t, err)
	s.Kill()
	must(t, errors.Join(os.Remove(draft), os.WriteFile(draft, written, 0o600)))

	run(t, 0, "snapshot at event 100000", "verify", "--store", store)
	startWith(t, store, manyClaims+more, fmt.Sprint("replayed=", more, " "))
	if _, err := os.Stat(draft); err == nil {
		t.Error("the unfinished snapshot was left to take up space")
	}
}

func TestASnapshotOnAFullDiskHarmsNothing(t *testing.T) {
	t.Parallel()
	prlimit, store := servertest.Need(t, "prlimit"), largeFile(t)
	must(t, startWith(t, store, manyClaims, "").Stop())
	s := startWith(t, store, manyClaims, "replayed=0 ")
	more := stakeMany(t, s, 0)
	must(t, exec.Command(prlimit, "--pid", fmt.Sprint(s.PID()), "--fsize=500000:").Run())
	must(t, s.Stop())
	if _, err := os.Stat(store + ".snapshot.tmp"); err == nil || !strings.Contains(s.Log(), "no snapshot was saved") {
		t.Error("it should have abandoned the snapshot, and deleted its draft")
	}
	run(t, 0, "snapshot at event 100000", "verify", "--store", store)
	startWith(t, store, manyClaims+more, fmt.Sprint("replayed=", more, " "))
}

func TestReplicasShareASnapshotThatAKillCannotCorrupt(t *testing.T) {
	t.Parallel()
	d := largeDatabase(t, pgtest.Start(t))
	first := startWith(t, d.url, manyClaims, "replayed=100000")
	awaitLog(t, first, "snapshot saved")
	second := startWith(t, d.url, manyClaims, "replayed=0 ")
	more := stakeMany(t, second, 0)
	run(t, 0, "snapshot at event 100001", "verify", "--store", d.url)

	// A trigger holds the next snapshot up once it has deleted the old one and written a part.
	d.sql(t, `CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(60); RETURN NEW; END';
		CREATE TRIGGER stall BEFORE INSERT ON gridstake_snapshot
		FOR EACH ROW WHEN (NEW.part = 1) EXECUTE FUNCTION stall()`)
	must(t, second.Signal(syscall.SIGTERM))
	servertest.Eventually(t, "the snapshot is under way", func() bool {
		return d.sql(t, "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'") == "1"
	})
	first.Stake(t, stake{Y: 5, Width: 1, Height: 1})
	second.Kill()
	first.Kill()

	run(t, 0, "snapshot at event 100001", "verify", "--store", d.url)
	const noops = 1 // of the second replica's start
	startWith(t, d.url, manyClaims+more+1, fmt.Sprint("replayed=", noops+more+1, " ")).Kill()
}
