package e2e

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"gridstake/internal/testonly/pgtest"
	"gridstake/internal/testonly/servertest"
)

func TestFiveThousandConnectionsAtOnce(t *testing.T) {
	if testing.Short() {
		t.Skip("it opens 10,000 connections")
	}
	const connections, stakesEach = 5000, 3
	var files syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files))
	if files.Cur < connections+1000 {
		t.Skipf("a process may open only %d files", files.Cur)
	}
	for name, args := range map[string][]string{"the default queue": nil, "a queue that overflows": {"--max-pending=20"}} {
		t.Run(name, func(t *testing.T) {
			s := servertest.Start(t, args...)
			statuses := make(chan int, connections*stakesEach)
			opening := make(chan struct{})
			var wg sync.WaitGroup
			for i := range connections {
				conn, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
				must(t, err)
				defer conn.Close()
				// or it would time out as silent on a slow machine
				fmt.Fprint(conn, "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
				wg.Go(func() {
					responses := bufio.NewReaderSize(conn, 1024)
					readStatus(t, responses)
					<-opening
					for round := range stakesEach {
						body := stake{X: i / 2, Y: round, Width: 1, Height: 1, Owner: fmt.Sprint(i)}.String()
						fmt.Fprintf(conn, "POST /claims HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s", len(body), body)
						statuses <- readStatus(t, responses)
					}
				})
			}
			close(opening)
			wg.Wait()
			close(statuses)
			saw := map[int]float64{}
			for status := range statuses {
				saw[status]++
			}
			if saw[201]+saw[409]+saw[503] != connections*stakesEach || (saw[503] > 0) != (args != nil) {
				t.Errorf("the responses were %v", saw)
			}
			for outcome, status := range map[string]int{"granted": 201, "refused": 409, "shed": 503} {
				if got := s.Metric(t, `gridstake_claims_total{outcome="`+outcome+`"}`); got != saw[status] {
					t.Errorf("%v were counted as %s, and clients saw %v", got, outcome, saw[status])
				}
			}
			if live := s.Metric(t, "gridstake_live_claims"); live != saw[201] {
				t.Errorf("%v claims are live, and clients saw %v", live, saw[201])
			}
			peak, err := s.Memory("VmHWM")
			must(t, err)
			t.Logf("responses %v, peak memory %d MiB", saw, peak>>20)
			if peak > 600<<20 {
				t.Error("the server took more than 600 MiB")
			}
		})
	}
}

func readStatus(t *testing.T, responses *bufio.Reader) int {
	t.Helper()
	response, err := http.ReadResponse(responses, nil)
	if err != nil {
		return 0
	}
	response.Body.Close()
	if wait, _ := strconv.Atoi(response.Header.Get("Retry-After")); response.StatusCode == http.StatusServiceUnavailable &&
		wait < 1 {
		t.Error("a 503 has no Retry-After")
	}
	return response.StatusCode
}

func TestByDefaultNoProfilerListens(t *testing.T) {
	t.Parallel()
	if plain, profiled := listeners(t, servertest.Start(t)),
		listeners(t, servertest.Start(t, "--debug-addr=127.0.0.1:0")); plain != 1 || profiled != 2 {
		t.Errorf("the server listens on %d ports, and with --debug-addr on %d", plain, profiled)
	}
}

// listeners counts the TCP sockets on which a process listens.
func listeners(t *testing.T, p *servertest.Process) (n int) {
	t.Helper()
	const stateColumn, inodeColumn, listening = 3, 9, "0A"
	proc, open := fmt.Sprint("/proc/", p.PID()), map[string]bool{}
	descriptors, err := filepath.Glob(proc + "/fd/*")
	must(t, err)
	for _, descriptor := range descriptors {
		target, _ := os.Readlink(descriptor) // It may have been closed since.
		open[target] = true
	}
	for _, table := range []string{"/net/tcp", "/net/tcp6"} {
		sockets, _ := os.ReadFile(proc + table) // A kernel may lack IPv6.
		for line := range strings.Lines(string(sockets)) {
			if columns := strings.Fields(line); columns[stateColumn] == listening && open["socket:["+columns[inodeColumn]+"]"] {
				n++
			}
		}
	}
	return n
}

// startWithFewDescriptors starts a server as if after ulimit -n 256.
func startWithFewDescriptors(t *testing.T, args ...string) *servertest.Process {
	t.Helper()
	if testing.Short() {
		t.Skip("it waits for connections to become idle")
	}
	args = append([]string{"--nofile=256:256", servertest.Binary(t), "--addr=127.0.0.1:0"}, args...)
	s, err := servertest.Launch(servertest.Command(servertest.Need(t, "prlimit"), args...))
	must(t, err)
	t.Cleanup(s.Kill)
	return s
}

func TestIdleConnectionsMakeSpaceForANewcomer(t *testing.T) {
	t.Parallel()
	s := startWithFewDescriptors(t, "--store", filepath.Join(t.TempDir(), "j.db"))
	for i := range 400 {
		conn, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
		must(t, err)
		defer conn.Close()
		if i%4 > 0 { // These would be kept alive for two minutes.
			fmt.Fprint(conn, "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
		}
	}
	response, err := (&http.Client{Timeout: 12 * time.Second}).Get(s.URL + "/healthz") // before any of them times out
	must(t, err)
	must(t, response.Body.Close())
	if strings.Contains(s.Log(), "too many open files") {
		t.Errorf("the log is:\n%s", s.Log())
	}
}

func TestUnreadResponsesDoNotKeepEveryConnection(t *testing.T) {
	t.Parallel()
	s := startWithFewDescriptors(t, "--store", filepath.Join(t.TempDir(), "j.db"))
	const tiling = `{"width":600,"height":600}`
	for range 200 {
		conn, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
		must(t, err)
		defer conn.Close()
		fmt.Fprintf(conn, "POST /tiling HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s", len(tiling), tiling)
	}
	s.Stake(t, square) // They would have 10 minutes, which is longer than this waits.
}

func TestMorePlayersThanDescriptorsLeaveTheJournalItsOwn(t *testing.T) {
	t.Parallel()
	cluster := pgtest.Start(t)
	s := startWithFewDescriptors(t, "--store", cluster.Database(t))
	must(t, s.AwaitReady())
	r := newRush(t, 100_000)
	stop := r.at(300, s)
	r.awaitGrants(600, s)
	must(t, cluster.Crash())
	must(t, cluster.Resume())
	r.awaitGrants(600, s)
	stop()
	r.check(s)
	if strings.Contains(s.Log(), "too many open files") {
		t.Errorf("the log is:\n%s", s.Log())
	}
}
