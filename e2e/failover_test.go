//go:build unix

package e2e

import (
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"gridstake/internal/testonly/pgtest"
	"gridstake/internal/testonly/servertest"
)

// A pair is a primary and its synchronous standby.
type pair struct {
	primary, standby *pgtest.Cluster
	url              string // names both, the primary first
}

func startPair(t *testing.T) pair {
	t.Helper()
	primary := pgtest.Start(t)
	url := primary.Database(t)
	standby := primary.StartStandby(t)
	return pair{primary, standby, strings.Replace(url, primary.Address(), primary.Address()+","+standby.Address(), 1)}
}

// timed logs how long something takes, which depends too much on the machine to be required.
func timed(t *testing.T, what string, do func()) {
	t.Helper()
	started := time.Now()
	do()
	t.Logf("%s after %.1f s", what, time.Since(started).Seconds())
}

func TestAClaimThatNoStandbyHasIsNeverServed(t *testing.T) {
	t.Parallel()
	p := startPair(t)
	first, bystander := servertest.Start(t, "--store", p.url), servertest.Start(t, "--store", p.url)
	durable := first.Stake(t, stake{X: 9, Width: 1, Height: 1})
	mine, rival := stake{Width: 1, Height: 1, Owner: "ada"}, stake{Width: 1, Height: 1, Owner: "bo"}

	must(t, bystander.Signal(syscall.SIGSTOP)) // so that it sleeps through the restart
	must(t, p.standby.Crash())
	first.Post(t, "/claims", mine.String(), 503)
	first.Kill()
	must(t, p.primary.Crash())
	must(t, p.primary.Resume())
	rows := database{p.primary, p.url}.sql(t, "SELECT count(*) FROM gridstake_events WHERE owner = 'ada'")
	if rows != "1" {
		t.Fatalf("the restart should have made the stake visible, but there are %s rows", rows)
	}
	must(t, bystander.Signal(syscall.SIGCONT))
	restarted := servertest.StartUnready(t, "--store", p.url)
	replicas := []*servertest.Process{restarted, bystander}
	for _, s := range replicas {
		s.Do(t, http.MethodGet, mine.Check(), "", 503)
		s.Post(t, "/claims", mine.String(), 503)
		s.Do(t, http.MethodGet, "/readyz", "", 503)
	}

	must(t, p.primary.Crash())
	must(t, p.standby.Resume())
	must(t, p.standby.Promote())
	for _, s := range replicas { // Neither needs a restart.
		must(t, s.AwaitReady())
		s.Get(t, durable.Path())
	}
	restarted.Stake(t, rival)
	for _, s := range replicas {
		s.Post(t, "/claims", mine.String(), 409)
	}
}

func TestAPromotionUnderLoadLosesNothingAlthoughTheOldPrimaryComesBack(t *testing.T) {
	t.Parallel()
	p, r := startPair(t), newRush(t, 100_000)
	replicas := database{p.primary, p.url}.replicas(t, 3)
	sleeper, awake := replicas[0], replicas[1:]
	stop := r.at(4, replicas...)
	r.awaitGrants(50, replicas...)

	must(t, sleeper.Signal(syscall.SIGSTOP)) // It will reconnect when both hosts call themselves the primary.
	must(t, p.primary.Crash())
	must(t, p.standby.Promote())
	timed(t, "the replicas granted again", func() { r.awaitGrants(1, awake...) })
	r.awaitGrants(50, awake...)
	must(t, p.primary.Resume())

	must(t, sleeper.Signal(syscall.SIGCONT))
	timed(t, "a replica that reconnected granted again", func() { r.awaitGrants(1, sleeper) })
	timed(t, "a new replica was ready", func() { replicas = append(replicas, servertest.Start(t, "--store", p.url)) })
	r.awaitGrants(50, replicas[:3]...)
	stop()
	r.checkAll(replicas)
}

func TestAPromotionUnderLoadLosesNothingWhenThePrimaryFallsSilent(t *testing.T) {
	t.Parallel()
	p, r := startPair(t), newRush(t, 100_000)
	var proxy cutter
	address := listen(t, func(conn net.Conn) { proxy.relay(conn, p.primary.Address()) })
	replicas := database{p.primary, strings.Replace(p.url, p.primary.Address(), address, 1)}.replicas(t, 2)
	stop := r.at(4, replicas...)
	r.awaitGrants(50, replicas...)

	proxy.silent.Store(true)
	must(t, p.standby.Promote())
	timed(t, "the replicas granted again", func() { r.awaitGrants(10, replicas...) })
	stop()
	r.checkAll(replicas)
}

func TestAnIdleReplicaLeavesAnOldPrimaryThatNeverWentDown(t *testing.T) {
	t.Parallel()
	p := startPair(t)
	idle := servertest.Start(t, "--store", p.url)
	sold := idle.Stake(t, stake{Width: 1, Height: 1, Owner: "ada"})
	onStandby := strings.Replace(p.url, p.primary.Address()+",", "", 1)
	servertest.Eventually(t, "the standby shows the claim", func() bool {
		rows, _ := p.standby.SQL(onStandby, "SELECT count(*) FROM gridstake_events")
		return rows == "1"
	})
	run(t, 0, "events are sound", "verify", "--store", onStandby) // Unlike a server, a reader may use a standby.
	// A pooler may move a connection to a standby, so the check on connecting, which this passes, is not the only one.
	misled := servertest.StartUnready(t, "--store", onStandby+"&target_session_attrs=standby")
	awaitLog(t, misled, "it is a standby")
	misled.Do(t, http.MethodGet, sold.Path(), "", 503)
	misled.Kill()

	must(t, p.standby.Promote())
	timed(t, "it read from the new primary", func() {
		servertest.Start(t, "--store", p.url).Do(t, http.MethodDelete, sold.Path(), "", 204)
		servertest.Eventually(t, "it sees the release", func() bool {
			return status(idle.Client, http.MethodGet, sold.Path(), "") == 404
		})
	})
	idle.Stake(t, stake{Width: 1, Height: 1, Owner: "bo"})
}

func TestAReplicaConnectsPastHostsThatAreSilentOrSlow(t *testing.T) {
	t.Parallel()
	cluster := pgtest.Start(t)
	silent := func() string { return listen(t, func(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) }) }
	slow := listen(t, func(conn net.Conn) {
		time.Sleep(3500 * time.Millisecond) // longer than a query may take
		new(cutter).relay(conn, cluster.Address())
	})
	cases := map[string]struct{ hosts, query string }{
		"one silent host":                   {silent() + "," + cluster.Address(), "&connect_timeout=3"},
		"one silent host, and long waiting": {silent() + "," + cluster.Address(), "&connect_timeout=600"},
		"two silent hosts":                  {silent() + "," + silent() + "," + cluster.Address(), ""},
		"one slow host":                     {slow, "&connect_timeout=10"},
	}
	var wg sync.WaitGroup
	for name, c := range cases {
		url := strings.Replace(cluster.Database(t), cluster.Address(), c.hosts, 1) + c.query
		wg.Go(func() { // They mostly wait, so they all run at once, beyond the limit on parallel tests.
			t.Run(name, func(t *testing.T) {
				timed(t, "it granted a claim", func() {
					servertest.Start(t, "--store", url).Stake(t, stake{Width: 1, Height: 1})
				})
			})
		})
	}
	wg.Wait()
}
