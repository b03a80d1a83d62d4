//go:build unix

package e2e

import (
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gridstake/internal/testonly/pgtest"
	"gridstake/internal/testonly/servertest"
)

// A release is an older binary.
type release struct {
	commit string
	format int // the newest that it reads
	binary string
}

var releases = []release{
	{commit: "ef0d6dece82c08826be262e470b8795b4ca293ad", format: 1},
	{commit: "0656df4703b7df9ec73222d4dc7e18b8578d3c8e", format: 2},
}

// build skips the test in a checkout that lacks the history or the modules.
func (old *release) build(t *testing.T) {
	t.Helper()
	git, tar, dir := servertest.Need(t, "git"), servertest.Need(t, "tar"), t.TempDir()
	step := func(fail func(string, ...any), program string, args ...string) {
		cmd := exec.Command(program, args...)
		cmd.Dir = dir
		if output, err := cmd.CombinedOutput(); err != nil {
			fail("the release cannot be built: %s: %v\n%s", cmd, err, output)
		}
	}
	step(t.Skipf, git, "-C", servertest.Root(), "archive", "-o", filepath.Join(dir, "source.tar"), old.commit)
	step(t.Fatalf, tar, "-xf", "source.tar")
	step(t.Skipf, "go", "list", "-deps", "./cmd/server")
	step(t.Fatalf, "go", "build", "-ldflags=-w", "-o", "released", "./cmd/server")
	old.binary = filepath.Join(dir, "released")
}

func (old release) start(t *testing.T, store string) *servertest.Process {
	t.Helper()
	s, err := servertest.Launch(servertest.Command(old.binary, "--addr=127.0.0.1:0", "--store", store))
	must(t, err)
	t.Cleanup(s.Kill)
	must(t, s.AwaitReady())
	return s
}

func (old release) refuses(t *testing.T, store string) {
	t.Helper()
	s, err := servertest.Launch(servertest.Command(old.binary, "--addr=127.0.0.1:0", "--store", store))
	if err == nil { // It listens after a second, whether or not it has got an answer from its database.
		defer s.Kill()
		err = s.AwaitReady()
	}
	if err == nil || !strings.Contains(err.Error(), fmt.Sprint("written by a newer gridstake: its format is ", old.format+1)) {
		t.Errorf("the release should have refused the journal as newer, but got %v", err)
	}
}

func TestBesideEachRelease(t *testing.T) {
	t.Parallel()
	for _, old := range releases {
		t.Run(old.commit[:7], func(t *testing.T) {
			old.build(t)
			t.Run("its flags and metrics are still there", old.keepsNames)
			t.Run("on SQLite", func(t *testing.T) {
				old.besideOn(t, func() string { return filepath.Join(t.TempDir(), "j.db") }, largeFile(t))
			})
			t.Run("on PostgreSQL", func(t *testing.T) {
				cluster := pgtest.Start(t)
				old.besideOn(t, func() string { return cluster.Database(t) }, largeDatabase(t, cluster).url)
				t.Run("they run side by side", func(t *testing.T) { old.runsBeside(t, database{cluster, cluster.Database(t)}) })
			})
		})
	}
}

func (old release) besideOn(t *testing.T, newStore func() string, largeStore string) {
	t.Run("the same calls get the same answers", func(t *testing.T) { old.answersAlike(t, newStore(), newStore()) })
	t.Run("they take turns", func(t *testing.T) { old.takesTurns(t, newStore()) })
	t.Run("they meet each other's snapshots", func(t *testing.T) {
		if old.format == 1 {
			old.ignoresSnapshot(t, largeStore)
		} else {
			old.sharesSnapshots(t, largeStore)
		}
	})
}

// expect sends a request to a server whose replies need not fit today's spec.
func expect(t *testing.T, s *servertest.Process, method, path, body string, want int) servertest.Reply {
	t.Helper()
	reply, err := s.Try(method, path, body)
	if err != nil || reply.Status != want {
		t.Fatalf("%s %s: %d %s, %v", method, path, reply.Status, reply.Body, err)
	}
	return reply
}

// useItsFormat has a server make each kind of change that the release knows.
func (old release) useItsFormat(t *testing.T, s *servertest.Process, asteroid string) {
	t.Helper()
	mine := stake{Width: 1, Height: 1, Asteroid: asteroid, Owner: "Zoë"}
	stakeMine := func() string {
		return servertest.Decode[claim](t, expect(t, s, http.MethodPost, "/claims", mine.String(), 201)).Path()
	}
	expect(t, s, http.MethodPut, "/asteroids/"+asteroid, `{"opens_at":"2020-01-01T00:00:00.123456789Z","max_side":9,"allow_overlaps":true}`, 201)
	expect(t, s, http.MethodDelete, stakeMine(), "", 204)
	stakeMine()
	if old.format == 1 {
		return
	}
	expect(t, s, http.MethodPatch, "/asteroids/"+asteroid, `{"hold_seconds":3600}`, 200)
	mine.X, mine.Ref = 5, `order "№1"`
	held := stakeMine()
	expect(t, s, http.MethodPost, held+"/confirm", "", 200)
	expect(t, s, http.MethodPost, held+"/transfer", `{"owner":"bo"}`, 201)
	mine.X, mine.Ref = 7, "unpaid"
	stakeMine()
}

// useWhatIsNew makes the changes that the release lacks the calls for, but that its format holds.
func (old release) useWhatIsNew(t *testing.T, s *servertest.Process) {
	t.Helper()
	s.Do(t, http.MethodPut, "/asteroids/public", `{"admin_only":false}`, 201)
	s.Post(t, "/claims/transaction", servertest.Transaction(stake{X: 20, Width: 1, Height: 1}.Item(), stake{X: 21, Width: 1, Height: 1}.Item()), 200)
	if old.format > 1 {
		s.Stake(t, stake{X: 22, Width: 1, Height: 1, ExpiresAt: time.Now().Add(time.Hour).Format(time.RFC3339)})
	}
}

// outgrow makes the first change that needs the format after the release's.
func (old release) outgrow(t *testing.T, s *servertest.Process) {
	t.Helper()
	if old.format == 1 {
		s.Stake(t, stake{X: -7, Width: 1, Height: 1, Owner: "ada", Ref: "order 1"})
	} else {
		s.Do(t, http.MethodPut, "/asteroids/shop", `{"admin_only":true}`, 201)
	}
}

// historyOf leaves out what the first release does not tell.
func historyOf(t *testing.T, s *servertest.Process) []servertest.Event {
	t.Helper()
	events := s.All(t, "/claims/history?limit=1000").Events
	for i := range events {
		events[i].Checksum = ""
	}
	return events
}

func (old release) takesTurns(t *testing.T, store string) {
	var history []servertest.Event
	turn := func(s *servertest.Process, asteroid string) {
		t.Helper()
		if !slices.Equal(historyOf(t, s), history) {
			t.Fatalf("before %s, the history differs", asteroid)
		}
		old.useItsFormat(t, s, asteroid)
		history = historyOf(t, s)
		must(t, s.Stop())
	}
	turn(old.start(t, store), "released")
	turn(servertest.Start(t, "--store", store), "upgraded")
	s := servertest.Start(t, "--store", store)
	old.useWhatIsNew(t, s)
	history = historyOf(t, s)
	must(t, s.Stop())
	turn(old.start(t, store), "rolled-back")

	s = servertest.Start(t, "--store", store)
	old.outgrow(t, s)
	history = historyOf(t, s)
	s.Kill() // so that an SQLite file has its new format only in the WAL
	old.refuses(t, store)
	turn(servertest.Start(t, "--store", store), "raised")
	old.refuses(t, store)
}

func (old release) ignoresSnapshot(t *testing.T, store string) {
	must(t, servertest.Start(t, "--store", store).Stop())
	s := old.start(t, store)
	old.useItsFormat(t, s, "rolled-back")
	must(t, s.Stop())
	startWith(t, store, manyClaims+1, "replayed=4 ")
}

func (old release) sharesSnapshots(t *testing.T, store string) {
	// stopWithSnapshot returns what the next server must show.
	stopWithSnapshot := func(s *servertest.Process, y int) (claims int, shown string) {
		t.Helper()
		stakeMany(t, s, y)
		claims, shown = int(s.Metric(t, "gridstake_live_claims")), ceresAt(t, s)
		must(t, s.Stop())
		run(t, 0, "and so is its snapshot", "verify", "--store", store)
		return claims, shown
	}
	startsFrom := func(s *servertest.Process, claims int, shown string) {
		t.Helper()
		if got := ceresAt(t, s); got != shown || int(s.Metric(t, "gridstake_live_claims")) != claims || strings.Contains(s.Log(), "replaying the whole") {
			t.Fatalf("from a snapshot, it shows\n%s\nand not\n%s\n%s", got, shown, s.Log())
		}
	}
	s := old.start(t, store)
	old.useItsFormat(t, s, "ceres")
	claims, shown := stopWithSnapshot(s, 0)

	s = servertest.Start(t, "--store", store)
	startsFrom(s, claims, shown)
	claims, shown = stopWithSnapshot(s, 1)
	s = old.start(t, store)
	startsFrom(s, claims, shown)
	s.Kill()

	s = servertest.Start(t, "--store", store)
	s.Do(t, http.MethodPatch, "/asteroids/ceres", `{"admin_only":true}`, 200)
	claims, shown = stopWithSnapshot(s, 2)
	old.refuses(t, store)
	startsFrom(servertest.Start(t, "--store", store), claims, shown)
}

// ceresAt returns that asteroid's rules and claims.
func ceresAt(t *testing.T, s *servertest.Process) string {
	t.Helper()
	return fmt.Sprint(expect(t, s, http.MethodGet, "/asteroids/ceres", "", 200).Body, s.All(t, "/claims?asteroid=ceres").Claims)
}

func (old release) runsBeside(t *testing.T, d database) {
	current := d.replicas(t, 1)[0] // This time it is the new build that creates the journal.
	released, r := old.start(t, d.url), newRush(t, 2000)
	stop := r.at(4, released, current)
	r.awaitGrants(100, released, current)

	shared := current.Stake(t, stake{X: -5, Width: 1, Height: 1, Owner: "ada"})
	expect(t, released, http.MethodGet, shared.Path(), "", 200)
	old.outgrow(t, current)
	for _, request := range [][3]string{
		{http.MethodGet, shared.Path()},
		{http.MethodPost, "/claims", stake{X: -7, Width: 1, Height: 1, Owner: "bo"}.String()},
		{http.MethodGet, "/readyz"},
	} {
		if got := status(released.Client, request[0], request[1], request[2]); got != 503 {
			t.Errorf("the release answered %v with %d", request, got)
		}
	}
	r.awaitGrants(100, current)
	stop()
	r.check(current)
	must(t, current.Stop())

	// Alone with the journal, it goes on trying.
	countEvents := func() string { return d.sql(t, "SELECT count(*) FROM gridstake_events") }
	before := countEvents()
	d.sql(t, "SELECT pg_sleep(0.5)")
	if after := countEvents(); after != before || !strings.Contains(released.Log(), "newer gridstake") {
		t.Errorf("the release took the journal from %s events to %s:\n%s", before, after, released.Log())
	}
}
