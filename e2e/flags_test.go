//go:build unix

package e2e

import (
	"encoding/json"
	"net/http"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"gridstake/internal/testonly/servertest"
)

func TestTheAccessLogKeepsUsersTextAsTextAndHoldsNoToken(t *testing.T) {
	t.Parallel()
	const owner, id = `ada" level=ERROR {"x":1}`, `a"b\c`
	token := strings.TrimSpace(run(t, 0, "ey", "token", "--admin", "--owner", owner, "--jwt-secret", secret))
	s := servertest.Start(t, "--log-format=json", "--access-log", "--jwt-secret", secret)
	response := s.As(token).With("X-Request-Id", id).Post(t, "/claims", stake{Width: 1, Height: 1}.String(), 201)
	status(s.Client, http.MethodGet, "/claims/%0A?access_token="+token, "")
	must(t, s.Stop())

	found := 0
	for line := range strings.Lines(s.Log()) {
		var entry struct {
			Method, Route, Sub string
			Status             int
			RequestID          string `json:"request_id"`
		}
		if err := json.Unmarshal([]byte(line), &entry); err != nil || strings.Contains(line, token) {
			t.Errorf("%v: %s", err, line)
		}
		if entry.RequestID == id && entry.Method == http.MethodPost && entry.Route == "/claims" && entry.Status == 201 &&
			entry.Sub == owner {
			found++
		}
	}
	if found != 1 || response.Header.Get("X-Request-Id") != id {
		t.Errorf("the response's id is %q, and %d lines tell of the stake", response.Header.Get("X-Request-Id"), found)
	}
}

func TestByDefaultNoRequestIsLogged(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t)
	response := s.Get(t, "/healthz")
	must(t, s.Stop())
	if response.Header.Get("X-Request-Id") != "" || strings.Contains(s.Log(), "/healthz") {
		t.Errorf("got the headers %v", response.Header)
	}
}

func TestAJSONLogEndsInJSON(t *testing.T) {
	t.Parallel()
	if output := run(t, 1, `"level":"ERROR"`, "--log-format=json", "--store=missing/j.db"); !json.Valid([]byte(output)) {
		t.Error(output)
	}
}

func TestTheProfilerHasAListenerOfItsOwnAndShowsNoSecret(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, "--debug-addr=127.0.0.1:0", "--jwt-secret", secret)
	profiler := servertest.Client{URL: regexp.MustCompile(`http://[0-9.:]+`).FindString(s.Log())}
	for path, want := range map[string]int{"/debug/pprof/heap": 200, "/debug/pprof/trace?seconds=0.01": 200,
		"/debug/pprof/cmdline": 404, "/claims": 404} {
		if got := status(profiler, http.MethodGet, path, ""); got != want {
			t.Errorf("%s: got %d, want %d", path, got, want)
		}
	}
	if got := status(s.Client, http.MethodGet, "/debug/pprof/heap", ""); got != 404 {
		t.Errorf("the public listener answers %d", got)
	}
}

func TestDuringTheShutdownDelayOnlyReadinessFails(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, "--shutdown-delay=1h")
	defer s.Kill()
	feed, err := s.Follow("/claims/events")
	must(t, err)
	defer feed.Close()
	must(t, s.Signal(syscall.SIGTERM))
	servertest.Eventually(t, "/readyz fails", func() bool {
		return status(s.Client, http.MethodGet, "/readyz", "") == 503
	})

	s.Get(t, "/healthz")
	granted := s.Stake(t, stake{Width: 1, Height: 1})
	if event, err := feed.Next(); err != nil || event.Claim != granted {
		t.Errorf("the feed gave %v, %v", event, err)
	}
	servertest.Eventually(t, "a second signal ends the server", func() bool { return s.Signal(syscall.SIGTERM) != nil })
}

func TestAfterTheShutdownDelayTheServerStopsCleanly(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, "--shutdown-delay=200ms")
	signalled := time.Now()
	must(t, s.Stop())
	if took := time.Since(signalled); took < 200*time.Millisecond {
		t.Errorf("it stopped after %v", took)
	}
}
