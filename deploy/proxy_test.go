package deploy_test

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"gridstake/internal/testonly/pgtest"
	"gridstake/internal/testonly/servertest"
)

var upstreamServer = regexp.MustCompile(`\bserver (\S+:\d+)`)

// startProxy runs nginx.conf with three URLs in the place of the replicas' addresses in the Compose file.
// Its first read goes to the first of them.
func startProxy(t *testing.T, urls ...string) servertest.Client {
	t.Helper()
	address, cmd := proxyCommand(t, urls...)
	return daemon(t, address, cmd)
}

func proxyCommand(t *testing.T, urls ...string) (string, *exec.Cmd) {
	t.Helper()
	if testing.Short() {
		t.Skip("it needs nginx")
	}
	nginx, address := servertest.Need(t, "nginx"), freeAddress(t)
	// t.TempDir's path can be too long for a socket, and is closed to the workers, which are not root.
	dir, err := os.MkdirTemp("", "nginx") //nolint:usetesting // see above
	if err := errors.Join(err, os.Chmod(dir, 0o755)); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	config := substitute(t, read(t, "nginx.conf"), "/tmp/", dir+"/")
	config = substitute(t, config, "listen 8080", "listen "+address)
	services := servicesOf(t, replicasCompose)
	for i, name := range replicaNames {
		config = substitute(t, config, "server "+services[name].Networks.Default.Address+":8080", "server "+hostOf(urls[i]))
	}
	for _, server := range upstreamServer.FindAllStringSubmatch(config, -1) {
		if !strings.HasPrefix(server[1], "127.0.0.1:") {
			t.Fatalf("nginx.conf names %s, which is not a replica in %s", server[1], replicasCompose)
		}
	}
	path := write(t, dir, "nginx.conf", config)
	return address, exec.Command(nginx, "-e", "stderr", "-g", "daemon off;", "-c", path)
}

// startReplica runs a server that trusts the proxy, and that takes the Compose file's hosts for local.
func startReplica(t *testing.T, store string, args ...string) *servertest.Process {
	t.Helper()
	environment, _ := servicesOf(t, replicasCompose)[replicaNames[0]].Environment.(map[string]any)
	hosts := fmt.Sprint(environment["GRIDSTAKE_NO_AUTH_HOST"])
	return servertest.Start(t, append(args, "--store", store, "--trusted-proxy=127.0.0.1", "--no-auth-host", hosts)...)
}

func square(x int) servertest.Stake { return servertest.Stake{X: x, Width: 1, Height: 1} }

const tiling = `{"size":2,"defect":{"x":0,"y":0}}`

// wantServed requires that a replica has answered one read, one tiling, and a number of stakes.
func wantServed(t *testing.T, replica *servertest.Process, stakes float64) {
	t.Helper()
	for series, want := range map[string]float64{
		`gridstake_claims_total{outcome="granted"}`:                                     stakes,
		`gridstake_http_requests_total{method="GET",route="/claims/last",status="200"}`: 1,
		`gridstake_http_requests_total{method="POST",route="/tiling",status="200"}`:     1,
	} {
		if got := replica.Metric(t, series); got != want {
			t.Errorf("%s has %v of %s, not %v", replica.URL, got, series, want)
		}
	}
}

func wantProblem(t *testing.T, response servertest.Response, code string) {
	t.Helper()
	if got := servertest.Decode[servertest.Problem](t, response).Code; got != code {
		t.Errorf("the problem is %q, not %q", got, code)
	}
}

// wantStatusUnder lists the claims with some Host header.
func wantStatusUnder(t *testing.T, proxy servertest.Client, host string, want int) {
	t.Helper()
	request, _ := http.NewRequest(http.MethodGet, proxy.URL+"/claims", nil)
	request.Host = host
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if response.StatusCode != want {
		t.Errorf("%s got %d, not %d", host, response.StatusCode, want)
	}
}

func TestProxyWithReplicas(t *testing.T) {
	t.Parallel()
	servertest.Need(t, "nginx")
	cluster := pgtest.Start(t)
	store := cluster.Database(t)
	start := func(args ...string) *servertest.Process { return startReplica(t, store, args...) }
	a, b, c := start(), start(), start()
	proxy := startProxy(t, a.URL, b.URL, c.URL)

	t.Run("the first replica takes the changes, and all take the rest", func(t *testing.T) {
		for x := range 3 {
			proxy.Stake(t, square(x))
			proxy.Get(t, "/claims/last")
		}
		for range 3 {
			proxy.Post(t, "/tiling", tiling, 200)
		}
		wantServed(t, a, 3)
		wantServed(t, b, 0)
		wantServed(t, c, 0)
	})

	t.Run("an event arrives while the feed is open", func(t *testing.T) {
		feed, err := proxy.Follow("/claims/events")
		if err != nil {
			t.Fatal(err)
		}
		defer feed.Close()
		claim := proxy.Stake(t, square(10))
		if event, err := feed.Next(); err != nil || event.Claim != claim {
			t.Errorf("got %+v, %v; want %+v", event, err, claim)
		}
	})

	t.Run("without tokens, claims are served only under a local name", func(t *testing.T) {
		wantStatusUnder(t, proxy, "localhost:8080", 200)
		wantStatusUnder(t, proxy, "127.0.0.1:8080", 200)
		wantStatusUnder(t, proxy, "rebound.example:8080", 403)
	})

	t.Run("only a page of the same origin may stake", func(t *testing.T) {
		proxy.With("Origin", proxy.URL).Stake(t, square(20))
		proxy.With("Origin", "http://127.0.0.1").Post(t, "/claims", square(21).String(), 403)
	})

	t.Run("queries, headers and every method pass", func(t *testing.T) {
		proxy.Do(t, "PUT", "/asteroids/vesta", `{}`, 201)
		proxy.Do(t, "PATCH", "/asteroids/vesta", `{"hold_seconds":600}`, 200)
		hold := proxy.Stake(t, servertest.Stake{Width: 1, Height: 1, Asteroid: "vesta", Owner: "ada"})
		proxy.Post(t, fmt.Sprint("/claims/", hold.ID, "/confirm"), "", 200)
		proxy.Get(t, "/asteroids/vesta/map/0/0/0.png")
		export := proxy.Get(t, "/claims?format=csv&asteroid=vesta")
		if export.Header.Get("Gridstake-Position") == "" || !strings.Contains(export.Body, "ada") {
			t.Errorf("the export is %v", export)
		}
		response := proxy.Do(t, "DELETE", "/claims?asteroid=vesta", "", 200)
		if !strings.Contains(response.Body, `"released":1,`) {
			t.Errorf("got %s", response.Body)
		}
	})

	t.Run("the metrics are not public, however they are spelt", func(t *testing.T) {
		for _, path := range []string{"/metrics", "/metrics?x", "/%6detrics", "//metrics", "/metrics/", "/x/../metrics"} {
			response, err := proxy.Try("GET", path, "")
			if err != nil || response.Status != 404 || !json.Valid([]byte(response.Body)) {
				t.Errorf("%s: got %d %.100s, %v", path, response.Status, response.Body, err)
			}
		}
	})

	t.Run("a body of 40 MiB passes", func(t *testing.T) {
		const board = `{"board":["B "]}`
		response, err := proxy.Try("POST", "/territory", board+strings.Repeat(" ", 40<<20-len(board)))
		if err != nil || response.Status != 200 {
			t.Errorf("got %d %s, %v", response.Status, response.Body, err)
		}
	})

	t.Run("a header that a replica accepts passes", func(t *testing.T) {
		cookie := "a=" + strings.Repeat("b", 32<<10)
		a.With("Cookie", cookie).Get(t, "/asteroids")
		proxy.With("Cookie", cookie).Get(t, "/asteroids")
		proxy.With("Cookie", cookie).Stake(t, square(24))
	})

	t.Run("a batch of 2 MiB passes", func(t *testing.T) {
		batch := servertest.Batch(square(25))
		proxy.Post(t, "/claims/batch", batch+strings.Repeat(" ", 2<<20-len(batch)), 200)
	})

	t.Run("killed replicas are skipped", func(t *testing.T) {
		doomed := b.Stake(t, square(30))
		a.Kill()
		b.Kill()
		proxy.Stake(t, square(32))
		// Each request has a new proxy, which has yet to learn that they are dead.
		unaware := func() servertest.Client { return startProxy(t, a.URL, b.URL, c.URL) }
		unaware().Get(t, "/claims/last")
		unaware().Stake(t, square(31))
		unaware().Do(t, "PUT", "/asteroids/ceres", `{"max_claims_per_owner":3}`, 201)
		unaware().Do(t, "DELETE", fmt.Sprint("/claims/", doomed.ID), "", 204)
		proxy.Get(t, "/claims/last")
	})

	t.Run("a restarted replica is used again", func(t *testing.T) {
		a = start("--addr", hostOf(a.URL))
		c.Kill()
		servertest.Eventually(t, "the proxy reaches the restarted replica", func() bool {
			response, err := proxy.Try("GET", "/readyz", "")
			return err == nil && response.Status == 200
		})
		proxy.Stake(t, square(40))
	})

	t.Run("tilings outlive the database", func(t *testing.T) {
		if err := cluster.Crash(); err != nil {
			t.Fatal(err)
		}
		proxy := startProxy(t, a.URL, a.URL, a.URL)
		for range replicaNames {
			wantProblem(t, proxy.Do(t, "GET", "/claims/last", "", 503), "unavailable")
		}
		proxy.Post(t, "/tiling", tiling, 200)
	})

	t.Run("with no replica the proxy answers as one would", func(t *testing.T) {
		a.Kill()
		wantProblem(t, proxy.Post(t, "/claims", square(50).String(), 503), "unavailable")
		wantProblem(t, proxy.Do(t, "DELETE", "/claims/1", "", 503), "unavailable")
		wantProblem(t, proxy.Do(t, "GET", "/claims/events", "", 503), "unavailable")
	})

	t.Run("with no replica a browser is told to ask for its feed again", func(t *testing.T) {
		response, err := proxy.With("Accept", "text/event-stream").Try("GET", "/claims/events?after=1", "")
		if err != nil || response.Status != 200 || response.Header.Get("Content-Type") != "text/event-stream" ||
			response.Header.Get("Access-Control-Allow-Origin") != "*" ||
			!regexp.MustCompile(`^retry: \d+\n`).MatchString(response.Body) {
			t.Errorf("got %v, %v", response, err)
		}
	})
}

func TestProxyWithProtectedReplicas(t *testing.T) {
	t.Parallel()
	servertest.Need(t, "nginx")
	store := pgtest.Start(t).Database(t)
	start := func() string { return startReplica(t, store, "--jwt-secret", secret).URL }
	proxy := startProxy(t, start(), start(), start())
	admin, ada := proxy.As(token(t, "--owner=shop", "--admin")), proxy.As(token(t, "--owner=ada"))

	proxy.Post(t, "/claims", square(0).String(), 401) // although its Host is one of GRIDSTAKE_NO_AUTH_HOST
	admin.Do(t, "PUT", "/asteroids/default", `{"max_claims_per_owner":3}`, 200)
	claim := ada.Stake(t, square(0))
	for range replicaNames {
		if mine := ada.Get(t, claim.Path()); !strings.Contains(mine.Body, `"owner":"ada"`) {
			t.Errorf("the owner sees %s", mine.Body)
		}
	}
	if public := proxy.Get(t, claim.Path()); strings.Contains(public.Body, "ada") {
		t.Errorf("a stranger sees %s", public.Body)
	}
	admin.Get(t, "/claims?format=csv")
	proxy.Get(t, "/readyz")
}

// At the opening of a sale, nginx has not chosen a writer yet.
func TestAColdProxyGrantsStakesThatArriveAtOnce(t *testing.T) {
	t.Parallel()
	servertest.Need(t, "nginx")
	store := pgtest.Start(t).Database(t)
	start := func() *servertest.Process { return startReplica(t, store) }
	address, nginx := proxyCommand(t, start().URL, start().URL, start().URL)
	nginx.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // so that one signal reaches its workers too
	proxy := daemon(t, address, nginx)

	conns := make([]net.Conn, 2000)
	for i := range conns {
		conn, err := net.Dial("tcp", hostOf(proxy.URL))
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		_ = conn.SetDeadline(time.Now().Add(2 * time.Minute)) // only to end a test that would hang
		conns[i] = conn
	}
	proxy.Get(t, "/healthz") // by when nginx has accepted them

	// nginx is frozen while they are sent, so that it finds them all at once.
	frozen := syscall.Kill(-nginx.Process.Pid, syscall.SIGSTOP)
	for i, conn := range conns {
		body := square(i).String()
		fmt.Fprintf(conn, "POST /claims HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s", len(body), body)
	}
	if err := errors.Join(frozen, syscall.Kill(-nginx.Process.Pid, syscall.SIGCONT)); err != nil {
		t.Fatal(err)
	}
	statuses := map[int]int{}
	for _, conn := range conns {
		response, err := http.ReadResponse(bufio.NewReader(conn), nil)
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		statuses[response.StatusCode]++
	}
	if statuses[http.StatusCreated] != len(conns) {
		t.Errorf("the responses by status are %v", statuses)
	}
}

// Each stake has max_shift and no ref, so one that was sent twice would get two plots.
func TestARushOutlivesItsWriter(t *testing.T) {
	t.Parallel()
	servertest.Need(t, "nginx")
	store := pgtest.Start(t).Database(t)
	start := func() *servertest.Process { return startReplica(t, store) }
	a, b, c := start(), start(), start()
	proxy := startProxy(t, a.URL, b.URL, c.URL)

	const clients = 8
	var (
		sent, grants, failures atomic.Int64
		stopped                atomic.Bool
		rush                   sync.WaitGroup
	)
	stop := func() {
		stopped.Store(true)
		rush.Wait()
	}
	defer stop()
	for range clients {
		rush.Go(func() {
			for !stopped.Load() {
				n := int(sent.Add(1))
				stake := servertest.Stake{X: 10 * n, Width: 1, Height: 1, Owner: fmt.Sprint("p", n), MaxShift: 2}
				if response, err := proxy.Try("POST", "/claims", stake.String()); err == nil && response.Status == 201 {
					grants.Add(1)
				} else {
					failures.Add(1)
				}
			}
		})
	}
	awaitGrants := func(n int64) {
		target := grants.Load() + n
		servertest.Eventually(t, "stakes are granted", func() bool { return grants.Load() >= target })
	}
	awaitGrants(100)
	killed := time.Now()
	a.Kill()
	awaitGrants(clients + 1) // more than can have been on their way
	t.Logf("grants resumed %v after the kill", time.Since(killed))
	awaitGrants(100)
	stop()

	// A client can lose the stake that was under way, and one that met a connection which was just closing.
	if failures.Load() > 2*clients {
		t.Errorf("%d stakes of %d clients failed", failures.Load(), clients)
	}
	owners := map[string]bool{}
	for _, claim := range proxy.All(t, "/claims?limit=1000").Claims {
		if owners[claim.Owner] {
			t.Errorf("the stake of %s was made twice", claim.Owner)
		}
		owners[claim.Owner] = true
	}
	if len(owners) < int(grants.Load()) {
		t.Errorf("%d stakes were granted, and %d are there", grants.Load(), len(owners))
	}
}
