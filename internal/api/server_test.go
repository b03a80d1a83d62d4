package api

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-chi/chi/v5"

	"gridstake/internal/engine/claims"
	"gridstake/internal/journal/sqlite"
	"gridstake/internal/testonly/servertest"
)

type (
	stake = servertest.Stake
	claim = servertest.Claim
)

// A service is a Server on loopback, over a real journal.
type service struct {
	servertest.Client
	*Server
}

func start(t *testing.T, config Config) service {
	t.Helper()
	return startLimited(t, config, 1<<20)
}

func startLimited(t *testing.T, config Config, maxClaims int) service {
	t.Helper()
	return serve(t, newServer(t, config, maxClaims))
}

func serve(t *testing.T, s *Server) service {
	server := httptest.NewServer(s)
	t.Cleanup(func() {
		s.Drain()
		server.Close()
	})
	return service{servertest.Client{URL: server.URL}, s}
}

func newServer(t *testing.T, config Config, maxClaims int) *Server {
	t.Helper()
	j, err := sqlite.Open(filepath.Join(t.TempDir(), "j.db"))
	if err != nil {
		t.Fatal(err)
	}
	config.Metrics, config.Log = NewMetrics(""),
		slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	config.Registry = claims.New(j, claims.Config{
		MaxClaims: maxClaims, MaxPending: 1 << 20, Open: config.Verifier == nil, Log: config.Log,
		OnCommit: config.Metrics.ObserveCommit, OnRelease: config.Metrics.ObserveRelease,
	})
	ctx, stop := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- config.Registry.Run(ctx) }()
	<-config.Registry.Loaded()
	s, err := New(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		stop()
		if err := errors.Join(<-ended, j.Close()); err != nil {
			t.Error(err)
		}
	})
	return s
}

// A rejection is a request, and the problem that it must get: its detail holds each of the words.
type rejection struct {
	request, body string
	status        int
	code          string
	words         string // with | between them
}

func wantRejections(t *testing.T, c servertest.Client, rejections ...rejection) {
	t.Helper()
	for _, r := range rejections {
		method, path, _ := strings.Cut(r.request, " ")
		p := servertest.Decode[servertest.Problem](t, c.Do(t, method, path, r.body, r.status))
		for word := range strings.SplitSeq(r.words, "|") {
			if p.Code != r.code || !strings.Contains(p.Detail, word) {
				t.Errorf("%s %.100q: got %s %q, want %s with %q", r.request, r.body, p.Code, p.Detail, r.code, word)
			}
		}
	}
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestTheRouterAndTheSpecHaveTheSameRoutes(t *testing.T) {
	spec, err := servertest.Spec()
	if err != nil {
		t.Fatal(err)
	}
	sides := map[string]string{}
	for path, item := range spec.Paths.Map() {
		for method := range item.Operations() {
			sides[method+" "+path] += "spec"
		}
	}
	_ = chi.Walk(start(t, Config{}).router,
		func(method, route string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
			if method != http.MethodHead && !servertest.IsPage(route) { // HEAD goes with GET.
				sides[method+" "+strings.Replace(route, idPattern, "{id}", 1)] += "router"
			}
			return nil
		})
	for _, route := range slices.Sorted(maps.Keys(sides)) {
		if sides[route] != "specrouter" {
			t.Errorf("%s is only in the %s", route, sides[route])
		}
	}
}

func TestTheRoutersOwnErrorsAreProblems(t *testing.T) {
	s := start(t, Config{})
	wantRejections(t, s.Client,
		rejection{"GET /nowhere", "", 404, "not_found", "/nowhere"},
		rejection{"GET /claims/seven", "", 404, "not_found", "/claims/seven"},
		rejection{"BREW /nowhere", "", 404, "not_found", "/nowhere"},
		rejection{"GET /healthz?verbose=1", "", 400, "malformed", "verbose"},
		rejection{"GET /claims?format=svg", "", 422, "invalid", "format|svg"},
	)
	for request, allow := range map[string]string{
		"GET /tiling": "POST", "GET /claims/batch": "POST", "PUT /claims": "GET, HEAD, POST, DELETE",
		"DELETE /claims/last": "GET, HEAD", "BREW /claims/1": "GET, HEAD, DELETE",
	} {
		method, path, _ := strings.Cut(request, " ")
		equal(t, s.Do(t, method, path, "", 405).Header.Get("Allow"), allow)
	}
}

func TestOperations(t *testing.T) {
	s := start(t, Config{})
	s.Get(t, "/healthz")
	s.Get(t, "/readyz")
	if spec := s.Get(t, "/openapi.yaml").Body; !strings.HasPrefix(spec, "openapi: 3.1") {
		t.Errorf("the spec starts with %.20q", spec)
	}
	if head, err := s.Try(http.MethodHead, "/claims/events", ""); err != nil || head.Status != 200 {
		t.Errorf("HEAD got %v, %v", head, err)
	}
	s.Unready()
	wantRejections(t, s.Client, rejection{"GET /readyz", "", 503, "unavailable", "shutting down"})
	s.Stake(t, plotA)

	s = start(t, Config{})
	s.Drain()
	s.Get(t, "/healthz")
	wantRejections(t, s.Client, rejection{"GET /readyz", "", 503, "unavailable", "shutting down"})
}

func TestMetricsCountWhatClientsSaw(t *testing.T) {
	s := start(t, Config{})
	a := stake{Width: 1, Height: 1, Owner: "ada"}
	s.Stake(t, a)
	s.Post(t, "/claims/batch", servertest.Batch(a, stake{Width: 2, Height: 2}, stake{X: 5, Width: 1, Height: 1}), 200)
	s.Post(t, "/claims", "{", 400)
	s.Get(t, "/claims/1")
	s.Do(t, "BREW", "/secret/path", "", 404)
	for series, want := range map[string]float64{
		`gridstake_claims_total{outcome="granted"}`:  2,
		`gridstake_claims_total{outcome="repeated"}`: 1,
		`gridstake_claims_total{outcome="refused"}`:  1,
		`gridstake_claims_total{outcome="shed"}`:     0,
		`gridstake_claims_total{outcome="failed"}`:   0,

		`gridstake_http_requests_total{method="POST",route="/claims",status="400"}`:                     1,
		`gridstake_http_requests_total{method="other",route="unmatched",status="404"}`:                  1,
		`gridstake_http_request_duration_seconds_count{method="GET",route="/claims/{id}",status="200"}`: 1,

		`gridstake_refusals_total{code="malformed"}`: 1, `gridstake_refusals_total{code="not_found"}`: 1,
		`gridstake_refusals_total{code="plot_taken"}`: 1, `gridstake_refusals_total{code="registry_full"}`: 0,
		`gridstake_releases_total{reason="released"}`: 0, `gridstake_releases_total{reason="resized"}`: 0,

		"gridstake_max_claims":  1 << 20,
		"gridstake_live_claims": 2, "gridstake_queue_depth": 0, "gridstake_journal_position": 2, "gridstake_ready": 1,
		"gridstake_batch_size_sum": 4, "gridstake_commit_duration_seconds_count": 2,
	} {
		if got := s.Metric(t, series); got != want {
			t.Errorf("%s is %v, not %v", series, got, want)
		}
	}
}

func TestABugIsLoggedAndNotShown(t *testing.T) {
	s := start(t, Config{})
	var log strings.Builder
	s.log = slog.New(slog.NewTextHandler(&log, nil))
	s.add(route{method: http.MethodGet, pattern: "/early", handle: func(*call) error { panic("inner secret") }})
	s.add(route{method: http.MethodGet, pattern: "/late", handle: func(w *call) error {
		_, _ = io.WriteString(w, strings.Repeat("part of a response", 1000))
		return errors.New("inner secret")
	}})
	if response, _ := s.Try(http.MethodGet, "/early", ""); response.Status != 500 ||
		!strings.Contains(response.Body, `"internal"`) || strings.Contains(response.Body, "secret") {
		t.Errorf("got %v", response)
	}
	if _, err := s.Try(http.MethodGet, "/late", ""); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("part of a response should not pass for all of it, but got %v", err)
	}
	s.Get(t, "/metrics") // after which the log is ours to read
	equal(t, strings.Count(log.String(), "inner secret"), 2)
}
