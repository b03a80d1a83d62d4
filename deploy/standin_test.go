package deploy_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"gridstake/internal/testonly/servertest"
)

// proxyToStandIn runs the proxy with one handler as all three replicas.
func proxyToStandIn(t *testing.T, handler http.HandlerFunc) servertest.Client {
	t.Helper()
	standIn := httptest.NewServer(handler)
	t.Cleanup(standIn.Close)
	return startProxy(t, standIn.URL, standIn.URL, standIn.URL)
}

func TestProxyRetriesOnlyReads(t *testing.T) {
	t.Parallel()
	failures := map[string]func(http.ResponseWriter){
		"hangs up":    func(http.ResponseWriter) { panic(http.ErrAbortHandler) },
		"answers 503": func(w http.ResponseWriter) { w.WriteHeader(http.StatusServiceUnavailable) },
	}
	requests := []struct {
		method, body string
		status       int
		deliveries   int32
	}{
		{"GET", "", 200, 2},
		{"POST", "{}", 503, 1},
		{"PUT", "{}", 503, 1},
		{"PATCH", "{}", 503, 1},
		{"DELETE", "", 503, 1},
	}
	for failure, fail := range failures {
		for _, want := range requests {
			t.Run(want.method+" to a replica that "+failure, func(t *testing.T) {
				var deliveries atomic.Int32
				proxy := proxyToStandIn(t, func(w http.ResponseWriter, r *http.Request) {
					if r.URL.Path == "/fails-once" && deliveries.Add(1) == 1 {
						fail(w)
					}
				})
				// nginx is more willing to retry on a connection that it has used before.
				if _, err := proxy.Try("GET", "/", ""); err != nil {
					t.Fatal(err)
				}
				response, err := proxy.Try(want.method, "/fails-once", want.body)
				if err != nil || response.Status != want.status || deliveries.Load() != want.deliveries {
					t.Errorf("got %d after %d deliveries, %v; want %d after %d",
						response.Status, deliveries.Load(), err, want.status, want.deliveries)
				}
			})
		}
	}
}

// startNamed runs a stand-in that answers with its name, and leaves /readyz to a handler.
func startNamed(t *testing.T, name string, readyz http.HandlerFunc) *httptest.Server {
	t.Helper()
	routes := http.NewServeMux()
	routes.HandleFunc("/readyz", readyz)
	routes.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprint(w, name, string(body))
	})
	standIn := httptest.NewServer(routes)
	t.Cleanup(standIn.Close)
	return standIn
}

func ready(http.ResponseWriter, *http.Request)       {}
func loading(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }
func frozen(_ http.ResponseWriter, r *http.Request)  { <-r.Context().Done() }
func hangsUp(http.ResponseWriter, *http.Request)     { panic(http.ErrAbortHandler) }

// takerOf sends a change, and returns the name of the stand-in that got all of it.
func takerOf(t *testing.T, proxy servertest.Client, method, path string) string {
	t.Helper()
	body := strings.Repeat(" ", 256<<10) // the largest transaction
	response, err := proxy.Try(method, path, body)
	name, whole := strings.CutSuffix(response.Body, body)
	if err != nil || !whole {
		t.Fatalf("%s %s: got %d %.100q, %v", method, path, response.Status, response.Body, err)
	}
	return name
}

func TestProxySendsEveryChangeToTheFirstReadyReplica(t *testing.T) {
	t.Parallel()
	spec, err := servertest.Spec()
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		a, b   http.HandlerFunc
		writer string
	}{
		"all are ready":        {ready, ready, "a"},
		"the first is loading": {loading, ready, "b"},
		"the first is frozen":  {frozen, ready, "b"},
		"only the last is":     {hangsUp, loading, "c"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			proxy := startProxy(t, startNamed(t, "a", c.a).URL, startNamed(t, "b", c.b).URL, startNamed(t, "c", ready).URL)
			for path, item := range spec.Paths.Map() {
				for method := range item.Operations() {
					if method == "GET" || !strings.HasPrefix(path, "/claims") && !strings.HasPrefix(path, "/asteroids") {
						continue
					}
					if got := takerOf(t, proxy, method, path); got != c.writer {
						t.Errorf("%s %s went to %s", method, path, got)
					}
				}
			}
		})
	}
}

func TestProxyFollowsAChangeOfWriter(t *testing.T) {
	t.Parallel()
	var probes atomic.Int32
	a := startNamed(t, "a", func(w http.ResponseWriter, r *http.Request) {
		if probes.Add(1) == 1 {
			loading(w, r)
		}
	})
	b := startNamed(t, "b", ready)
	proxy := startProxy(t, a.URL, b.URL, startNamed(t, "c", ready).URL)
	changes := 0
	servertest.Eventually(t, "the first replica takes over once it has loaded", func() bool {
		changes++
		return takerOf(t, proxy, "POST", "/claims") == "a"
	})
	if changes < 3 || probes.Load() != 2 {
		t.Errorf("%d changes cost %d probes", changes, probes.Load())
	}
	a.Close()
	b.Close()
	if got := takerOf(t, proxy, "POST", "/claims"); got != "c" {
		t.Errorf("before the next probe, a change went to %s", got)
	}
}

func TestChangesThatMeetAColdProxyShareOneProbe(t *testing.T) {
	t.Parallel()
	var probes atomic.Int32
	slow := startNamed(t, "a", func(http.ResponseWriter, *http.Request) {
		probes.Add(1)
		time.Sleep(300 * time.Millisecond) // for the other changes to arrive
	})
	proxy := startProxy(t, slow.URL, slow.URL, slow.URL)
	var changes sync.WaitGroup
	for range 50 {
		changes.Go(func() {
			if response, err := proxy.Try("POST", "/claims", ""); err != nil || response.Status != 200 {
				t.Errorf("got %d, %v", response.Status, err)
			}
		})
	}
	changes.Wait()
	if probes.Load() > 5 { // On a busy machine, the choice may expire meanwhile.
		t.Errorf("50 changes sent %d probes", probes.Load())
	}
}

func TestProxyNamesTheClientAndKeepsItsConnection(t *testing.T) {
	t.Parallel()
	proxy := proxyToStandIn(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.Header.Get("X-Forwarded-For"), " via ", r.RemoteAddr)
	}).With("X-Forwarded-For", "192.0.2.1")
	// Each worker has connections of its own, so it may take a few requests to meet one again.
	seen := map[string]bool{}
	for range 100 {
		response, err := proxy.Try("GET", "/", "")
		if err != nil || !strings.HasPrefix(response.Body, "192.0.2.1, 127.0.0.1 via ") {
			t.Fatalf("got %q, %v", response.Body, err)
		}
		if seen[response.Body] {
			return
		}
		seen[response.Body] = true
	}
	t.Error("each request had a connection of its own")
}

// Neither the request's body nor the response ever ends, so the echo comes back only if neither is buffered.
func TestProxyStreamsBothWays(t *testing.T) {
	t.Parallel()
	proxy := proxyToStandIn(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", fmt.Sprint(r.ContentLength))
		control := http.NewResponseController(w)
		_ = control.EnableFullDuplex()
		_, _ = io.CopyN(w, r.Body, int64(len("start\n")))
		_ = control.Flush()
		_, _ = io.Copy(io.Discard, r.Body)
	})
	if response := firstLine(t, proxy, "/territory", 1<<20, "start\n"); response.Body != "start\n" {
		t.Errorf("got %d %q", response.Status, response.Body)
	}
}

func TestProxyBreaksOffAnExportThatItsReplicaDoes(t *testing.T) {
	t.Parallel()
	begun := make(chan struct{})
	proxy := proxyToStandIn(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintln(w, "id,asteroid")
		_ = http.NewResponseController(w).Flush()
		<-begun
		panic(http.ErrAbortHandler)
	})
	response, err := proxy.Open("GET", "/claims?format=csv", "")
	close(begun)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if text, err := io.ReadAll(response.Body); string(text) != "id,asteroid\n" || !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %q, %v", text, err)
	}
}

func TestProxyRejectsABodyThatNoReplicaWouldTake(t *testing.T) {
	t.Parallel()
	proxy := proxyToStandIn(t, func(http.ResponseWriter, *http.Request) { t.Error("the request reached a replica") })
	for path, limit := range map[string]int{"/territory": 40 << 20, "/claims/batch": 2 << 20} {
		response := firstLine(t, proxy, path, limit+1, "")
		if response.Status != 413 || response.Header.Get("Content-Type") != "application/problem+json" {
			t.Fatalf("%s: got %d %v", path, response.Status, response.Header)
		}
		wantProblem(t, response, "too_large")
	}
}

// firstLine announces a body of some length, sends only its start, and reads one line of the response.
func firstLine(t *testing.T, proxy servertest.Client, path string, length int, start string) servertest.Response {
	t.Helper()
	conn, err := net.Dial("tcp", hostOf(proxy.URL))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(time.Minute)) // only to end a test that would hang
	fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: %s\r\nContent-Length: %d\r\n\r\n%s",
		path, conn.RemoteAddr(), length, start)
	response, err := http.ReadResponse(bufio.NewReader(conn), nil) //nolint:bodyclose // that would wait for its end
	if err != nil {
		t.Fatal(err)
	}
	line, err := bufio.NewReader(response.Body).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	return servertest.Response{Status: response.StatusCode, Header: response.Header, Body: line}
}
