//go:build unix

// Package e2e tests the real binary: its commands, and what it does when processes, disks and databases fail.
package e2e

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"gridstake/internal/testonly/servertest"
)

func TestMain(m *testing.M) { servertest.Main(m) }

type (
	stake = servertest.Stake
	claim = servertest.Claim
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// run runs a command of the binary to its end, and requires an exit code and some words in its output.
func run(t *testing.T, exitCode int, words string, args ...string) string {
	t.Helper()
	cmd := servertest.Command(servertest.Binary(t), args...)
	cmd.Dir, cmd.Env = t.TempDir(), append(cmd.Env, "GRIDSTAKE_ADDR=127.0.0.1:0")
	var output strings.Builder
	cmd.Stdout, cmd.Stderr = &output, &output
	must(t, cmd.Start())
	// a server that should have rejected to start
	defer time.AfterFunc(30*time.Second, func() { _ = cmd.Process.Kill() }).Stop()
	_ = cmd.Wait()
	if cmd.ProcessState.ExitCode() != exitCode || !strings.Contains(output.String(), words) {
		t.Fatalf("%v ended with %v, and should have said %q:\n%s", args, cmd.ProcessState, words, &output)
	}
	return output.String()
}

func status(c servertest.Client, method, path, body string) int {
	response, _ := c.Try(method, path, body)
	return response.Status
}

// A rush is clients that stake random plots in one field, and remember what they were told.
// It is bounded: it stops by itself after maxRush stakes.
type rush struct {
	t     *testing.T
	field int
	sent  atomic.Int64

	mu       sync.Mutex
	granted  map[int]claim
	wins     map[string]int // by the server's URL
	statuses map[int]int    // 0 for no response
}

const maxRush = 2_000_000

func newRush(t *testing.T, field int) *rush {
	t.Helper()
	return &rush{t: t, field: field, granted: map[int]claim{}, wins: map[string]int{}, statuses: map[int]int{}}
}

// at sends some clients at each server, until stop is called.
func (r *rush) at(clientsEach int, servers ...*servertest.Process) (stop func()) {
	var stopped atomic.Bool
	var wg sync.WaitGroup
	for i := range clientsEach * len(servers) {
		wg.Go(func() {
			for !stopped.Load() && r.sent.Load() < maxRush {
				if got := r.stakeOnce(servers[i%len(servers)].Client); got == 0 || got >= 500 {
					time.Sleep(10 * time.Millisecond)
				}
			}
		})
	}
	stop = func() {
		stopped.Store(true)
		wg.Wait()
	}
	r.t.Cleanup(stop)
	return stop
}

func (r *rush) stakeOnce(c servertest.Client) int {
	n := r.sent.Add(1)
	random := rand.New(rand.NewPCG(uint64(n), 0))
	s := stake{X: random.IntN(r.field), Y: random.IntN(r.field), Width: 1 + random.IntN(20), Height: 1 + random.IntN(20),
		Owner: fmt.Sprint("p", n)}
	response, err := c.Try(http.MethodPost, "/claims", s.String())
	if err != nil {
		response.Status = 0
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.statuses[response.Status]++
	if response.Status == http.StatusCreated {
		granted := servertest.Decode[claim](r.t, response)
		if earlier, used := r.granted[granted.ID]; used {
			r.t.Errorf("one id was given to %v and to %v", earlier, granted)
		}
		r.granted[granted.ID] = granted
		r.wins[c.URL]++
	}
	return response.Status
}

// awaitGrants waits until each server has granted n more claims.
func (r *rush) awaitGrants(n int, servers ...*servertest.Process) {
	r.t.Helper()
	wins := func(s *servertest.Process) int {
		r.mu.Lock()
		defer r.mu.Unlock()
		return r.wins[s.URL]
	}
	for _, s := range servers {
		before := wins(s)
		servertest.Eventually(r.t, s.URL+" grants claims", func() bool { return wins(s) >= before+n })
	}
}

// check requires, of a rush that has stopped, that a server has every claim that got a 201, and no two that overlap.
func (r *rush) check(s *servertest.Process) []claim {
	r.t.Helper()
	claims := s.All(r.t, "/claims?limit=1000").Claims
	holder, found := map[servertest.Point]int{}, 0
	for _, c := range claims {
		if r.granted[c.ID] == c {
			found++
		}
		for x := c.Plot[0].X; x < c.Plot[3].X; x++ {
			for y := c.Plot[0].Y; y < c.Plot[3].Y; y++ {
				square := servertest.Point{X: x, Y: y}
				if holder[square] != 0 {
					r.t.Fatalf("claims %d and %d both hold %v", holder[square], c.ID, square)
				}
				holder[square] = c.ID
			}
		}
	}
	if found != len(r.granted) || found == 0 {
		r.t.Fatalf("%d claims got a 201, and %d of them are there unchanged", len(r.granted), found)
	}
	r.t.Logf("responses by status: %v; %d claims are live", r.statuses, len(claims))
	return claims
}
