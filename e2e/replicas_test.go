//go:build unix

package e2e

import (
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"gridstake/internal/testonly/pgtest"
	"gridstake/internal/testonly/servertest"
)

// A database is one registry in a cluster.
type database struct {
	*pgtest.Cluster
	url string
}

func (d database) sql(t *testing.T, statements string) string {
	t.Helper()
	output, err := d.SQL(d.url, statements)
	must(t, err)
	return output
}

// replicas starts some together, named in pg_stat_activity by their index.
func (d database) replicas(t *testing.T, n int) (replicas []*servertest.Process) {
	t.Helper()
	for i := range n {
		r := servertest.StartUnready(t, "--store", fmt.Sprint(d.url, "&application_name=", i))
		t.Cleanup(func() {
			if strings.Contains(r.Log(), d.Password) {
				t.Error("the log holds the password")
			}
		})
		replicas = append(replicas, r)
	}
	for _, r := range replicas {
		must(t, r.AwaitReady())
	}
	return replicas
}

func TestReplicas(t *testing.T) {
	t.Parallel()
	cluster := pgtest.Start(t)
	for name, test := range map[string]func(database, *testing.T){
		"a rush on the same land":            database.rushOnOneField,
		"one history":                        database.oneHistory,
		"a replica is killed, or freezes":    database.lostReplicas,
		"the database crashes":               database.crash,
		"the database starts last":           database.lateStart,
		"a connection is cut during COMMIT":  database.cutCommit,
		"the database is restored":           database.restore,
		"an event is edited":                 database.edited,
		"an event is of an unknown type":     database.unknownType,
		"a copy there and back is identical": database.copyBothWays,
	} {
		t.Run(name, func(t *testing.T) { test(database{cluster, cluster.Database(t)}, t) })
	}
}

func (r *rush) checkAll(replicas []*servertest.Process) {
	r.t.Helper()
	first := r.check(replicas[0])
	for _, other := range replicas[1:] {
		if !slices.Equal(other.All(r.t, "/claims?limit=1000").Claims, first) {
			r.t.Error("the replicas' lists differ")
		}
	}
}

func (d database) rushOnOneField(t *testing.T) {
	replicas, r := d.replicas(t, 3), newRush(t, 2000)
	stop := r.at(32, replicas...)
	r.awaitGrants(500, replicas...)
	stop()
	r.checkAll(replicas)
	for url, wins := range r.wins {
		t.Logf("%s granted %d", url, wins)
		if wins < len(r.granted)/10 {
			t.Errorf("%s starved", url)
		}
	}
	if r.statuses[409] == 0 || len(r.statuses) != 2 {
		t.Errorf("the responses were %v", r.statuses)
	}
}

func (d database) oneHistory(t *testing.T) {
	replicas := d.replicas(t, 3)
	a, b, c := replicas[0], replicas[1], replicas[2]
	servertest.CheckLinearizable(t, 150, a.Client, b.Client, c.Client, a.Client, b.Client, c.Client)

	feed, err := c.Follow("/claims/events")
	must(t, err)
	defer feed.Close()
	var slowest time.Duration
	for i := range 10 {
		granted := a.Stake(t, stake{X: i, Y: 5, Width: 1, Height: 1})
		told := time.Now()
		b.Get(t, fmt.Sprint("/claims/", granted.ID))
		if e, err := feed.Next(); e.Claim != granted { // although nothing makes that replica look
			t.Fatalf("the feed has %v, %v", e, err)
		}
		slowest = max(slowest, time.Since(told))
	}
	t.Logf("the slowest event reached another replica's feed in %v", slowest)

	// A feed resumes on a replica that has not yet heard of its last event.
	resumed, err := b.Follow(fmt.Sprint("/claims/events?after=", a.Stake(t, stake{Y: 9, Width: 1, Height: 1}).ID))
	must(t, err)
	resumed.Close()
}

func (d database) lostReplicas(t *testing.T) {
	replicas, r := d.replicas(t, 3), newRush(t, 100_000)
	victim, others := replicas[0], replicas[1:]
	stop := r.at(8, replicas...)
	for _, signal := range []syscall.Signal{syscall.SIGSTOP, syscall.SIGKILL} {
		r.awaitGrants(20, replicas...)
		var frozen time.Time
		servertest.Eventually(t, "it is frozen while it holds the lock", func() bool {
			must(t, victim.Signal(syscall.SIGSTOP))
			frozen = time.Now()
			holder := d.sql(t, `SELECT application_name FROM pg_locks JOIN pg_stat_activity USING (pid)
				WHERE locktype = 'advisory' AND granted`)
			if holder != "0" {
				must(t, victim.Signal(syscall.SIGCONT))
			}
			return holder == "0"
		})
		must(t, victim.Signal(signal))
		r.awaitGrants(1, others...)
		t.Logf("%v: the others granted again after %v", signal, time.Since(frozen))
		_ = victim.Signal(syscall.SIGCONT)
	}
	stop()
	r.checkAll(others)
}

func (d database) crash(t *testing.T) {
	replicas, r := d.replicas(t, 2), newRush(t, 100_000)
	stop := r.at(8, replicas...)
	r.awaitGrants(100, replicas...)
	must(t, d.Crash())
	for _, s := range replicas {
		servertest.Eventually(t, "it is not ready", func() bool {
			return status(s.Client, http.MethodGet, "/readyz", "") == 503
		})
		s.Get(t, "/healthz")
		s.Post(t, "/claims", stake{X: -5, Width: 1, Height: 1}.String(), 503)
		s.Do(t, http.MethodGet, "/claims/last", "", 503)
		s.Post(t, "/tiling", `{"size":6}`, 200)
	}
	must(t, d.Resume())
	r.awaitGrants(100, replicas...)
	stop()
	r.checkAll(replicas)
}

func (d database) lateStart(t *testing.T) {
	must(t, d.Crash())
	s := servertest.StartUnready(t, "--store", d.url)
	s.Get(t, "/healthz")
	s.Do(t, http.MethodGet, "/readyz", "", 503)
	s.Do(t, http.MethodGet, "/claims/events", "", 503)
	if s.Metric(t, "gridstake_ready") != 0 || s.Metric(t, "gridstake_live_claims") != 0 {
		t.Error("a replica that waits should say so in its metrics")
	}
	must(t, servertest.StartUnready(t, "--store", d.url).Stop()) // Waiting does not keep one from stopping cleanly.
	must(t, d.Resume())
	must(t, s.AwaitReady())
	s.Stake(t, stake{Width: 1, Height: 1})
	if log := s.Log(); !strings.Contains(log, "waiting for the database") || strings.Contains(log, d.Password) {
		t.Error(log)
	}
	run(t, 1, "password authentication failed", "--store", strings.Replace(d.url, d.Password, "wrong", 1))
}

func (d database) cutCommit(t *testing.T) {
	var proxy cutter
	address := listen(t, func(conn net.Conn) { proxy.relay(conn, d.Address()) })
	s := servertest.Start(t, "--store", strings.Replace(d.url, d.Address(), address, 1))
	for i, retry := range []int{201, 200} {
		// The rows of a batch go out in one write with its COMMIT.
		mine := stake{X: i, Width: 1, Height: 1, Owner: fmt.Sprint("cut off ", i)}
		proxy.deliver.Store(retry == 200)
		proxy.marker.Store(&mine.Owner)
		s.Post(t, "/claims", mine.String(), 503)
		must(t, s.AwaitReady())
		s.Post(t, "/claims", mine.String(), retry)
		mine.Owner = "rival"
		s.Post(t, "/claims", mine.String(), 409)
	}
}

func (d database) restore(t *testing.T) {
	old := d.replicas(t, 1)[0]
	old.Stake(t, stake{Width: 1, Height: 1})
	lost := old.Stake(t, stake{X: 1, Width: 1, Height: 1, Owner: "lost"})
	feed, err := old.Follow("/claims/events")
	must(t, err)
	defer feed.Close()

	must(t, old.Signal(syscall.SIGSTOP))
	d.sql(t, "DELETE FROM gridstake_events WHERE position > 1")
	fresh := d.replicas(t, 1)[0]
	for x := range 3 { // which grows it past where it was
		fresh.Stake(t, stake{X: 1 + x, Width: 1, Height: 1})
	}
	must(t, old.Signal(syscall.SIGCONT))

	for _, read := range []string{fmt.Sprint("/claims/", lost.ID), "/claims", "/claims/history", "/readyz"} {
		old.Do(t, http.MethodGet, read, "", 503)
	}
	old.Post(t, "/claims", stake{X: 9, Width: 1, Height: 1}.String(), 503)
	awaitLog(t, old, "restart this server to accept their loss")
	if e, err := feed.Next(); err == nil {
		t.Errorf("the feed went on with %v", e)
	}
}

func (d database) edited(t *testing.T) {
	d.tampered(t, "owner = 'thief'", "stopped writing")
}

func (d database) unknownType(t *testing.T) {
	d.tampered(t, "type = 'leased'", "newer gridstake")
}

// tampered changes an event that a replica has not seen yet. The replica must then write nothing more, and say why.
func (d database) tampered(t *testing.T, change, words string) {
	replicas := d.replicas(t, 2)
	frozen, other := replicas[0], replicas[1]
	must(t, frozen.Signal(syscall.SIGSTOP))
	var ids []int
	for x := range 4 {
		ids = append(ids, other.Stake(t, stake{X: x, Width: 1, Height: 1}).ID)
	}
	d.sql(t, fmt.Sprintf("UPDATE gridstake_events SET %s WHERE position = %d", change, ids[1]))
	must(t, frozen.Signal(syscall.SIGCONT))

	awaitLog(t, frozen, words)
	frozen.Post(t, "/claims", stake{X: 1, Width: 1, Height: 1, Owner: "bo"}.String(), 503)
	frozen.Do(t, http.MethodGet, fmt.Sprint("/claims/", ids[1]), "", 503)
	frozen.Do(t, http.MethodGet, "/readyz", "", 503)
	d.sql(t, "SELECT pg_sleep(0.5)") // for several of its ticks
	if head := d.sql(t, "SELECT max(position) FROM gridstake_events"); head != fmt.Sprint(ids[3]) {
		t.Errorf("the journal grew from %d events to %s", ids[3], head)
	}
	run(t, 1, fmt.Sprint("event ", ids[1], " "), "verify", "--store", d.url)
}

func (d database) copyBothWays(t *testing.T) {
	first, last := filepath.Join(t.TempDir(), "first.db"), filepath.Join(t.TempDir(), "last.db")
	s, r := servertest.Start(t, "--store", first), newRush(t, 1000)
	s.Do(t, http.MethodPut, "/asteroids/ceres", `{"opens_at":"2020-01-01T00:00:00.123456789Z","max_side":9}`, 201)
	s.Stake(t, stake{Width: 1, Height: 1, Asteroid: "ceres", Owner: "Zoë"})
	s.Do(t, http.MethodDelete, "/claims/2", "", 204)
	stop := r.at(8, s)
	r.awaitGrants(300, s)
	stop()
	everything := func(s *servertest.Process, noops int) []any {
		claims, history := s.All(t, "/claims?limit=1000"), s.All(t, "/claims/history?limit=1000")
		return []any{claims.Claims, claims.Position - noops, history.Events, s.Get(t, "/asteroids").Body}
	}
	want := everything(s, 0)

	run(t, 1, "not a gridstake journal", "copy", "--from", d.url, "--to", last)
	run(t, 0, "copied", "copy", "--from", first, "--to", d.url)
	run(t, 1, "not empty", "copy", "--from", first, "--to", d.url)
	run(t, 0, "copied", "copy", "--from", d.url, "--to", last)
	for store, noops := range map[string]int{d.url: 1, last: 0} { // A replica commits a no-op when it starts.
		if !reflect.DeepEqual(everything(servertest.Start(t, "--store", store), noops), want) {
			t.Errorf("a copy differs")
		}
	}
}
