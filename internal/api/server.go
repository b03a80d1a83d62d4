// Package api is gridstake's HTTP interface, as openapi.yaml describes it.
package api

import (
	"log/slog"
	"net/http"
	"net/netip"
	"strings"
	"sync"

	"github.com/go-chi/chi/v5"

	"gridstake/internal/access"
	"gridstake/internal/api/problem"
	"gridstake/internal/api/wire"
	"gridstake/internal/engine/claims"
)

// Config is what a Server is made of.
type Config struct {
	Registry *claims.Registry
	Metrics  *Metrics
	Log      *slog.Logger

	Verifier       *access.Verifier // nil if no token is needed
	CORSOrigins    []string
	RateLimit      int // changes a second for each client; 0 for no limit
	TrustedProxies []netip.Prefix
}

// A Server is an http.Handler for every route.
type Server struct {
	registry *claims.Registry
	metrics  *Metrics
	log      *slog.Logger

	router  *chi.Mux
	guard   *guard
	limiter *limiter
	pool    *pool
	feeds   chan struct{} // a token for each open feed

	draining chan struct{}
	drain    sync.Once
}

// New returns a server. It fails only for a CORS origin that is not one.
func New(c Config) (*Server, error) {
	guard, err := newGuard(c.Verifier, c.CORSOrigins)
	if err != nil {
		return nil, err
	}
	s := &Server{
		registry: c.Registry,
		metrics:  c.Metrics,
		log:      c.Log,
		router:   chi.NewRouter(),
		guard:    guard,
		limiter:  newLimiter(c.RateLimit, c.TrustedProxies),
		pool:     newPool(),
		feeds:    make(chan struct{}, maxFeeds),
		draining: make(chan struct{}),
	}
	s.metrics.watch(s)
	s.router.Use(s.metrics.instrument)
	if guard.cors != nil {
		s.router.Use(guard.cors)
	}
	s.addRoutes()
	return s, nil
}

// idPattern keeps GET /claims/batch from being taken for a claim's id. Elsewhere it is written {id}.
const idPattern = "{id:[0-9]+}"

func (s *Server) addRoutes() {
	const get, post, put, del = http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete
	listing := []string{"asteroid", "owner", "bbox", "limit", "cursor"}

	s.route(post, "/territory", s.territory, "point", "dead")
	s.route(post, "/territory/score", s.score, "dead", "rules", "komi", "handicap", "captures", "estimate")
	s.route(post, "/tiling", s.tiling)

	s.route(post, "/claims", s.stake)
	s.route(post, "/claims/batch", s.stakeBatch)
	s.route(get, "/claims", s.listClaims, listing...)
	s.route(get, "/claims/check", s.checkPlot, "plot", "asteroid")
	s.route(get, "/claims/last", s.pickClaim(s.registry.Last), "asteroid")
	s.route(get, "/claims/longest", s.pickClaim(s.registry.Longest), "asteroid")
	s.route(get, "/claims/history", s.history, listing...)
	s.route(get, "/claims/events", s.feed, "asteroid", "owner", "bbox", "after")
	s.route(get, "/claims/"+idPattern, s.getClaim)
	s.route(del, "/claims/"+idPattern, s.release)

	s.route(get, "/asteroids", s.listAsteroids, "limit", "cursor")
	s.route(get, "/asteroids/{name}", s.getAsteroid)
	s.route(put, "/asteroids/{name}", s.putAsteroid)

	s.route(get, "/healthz", s.health)
	s.route(get, "/readyz", s.readiness)
	s.static("/metrics", s.metrics.handler())
	s.static("/openapi.yaml", http.HandlerFunc(serveSpec))
	s.addPages()

	s.router.NotFound(s.adapt(notFound))
	s.router.MethodNotAllowed(s.adapt(s.methodNotAllowed))
}

// A handler decodes, calls and replies. An error that it returns becomes the reply.
type handler func(w http.ResponseWriter, r *http.Request, q wire.Query) error

// route adds a route of the API, which takes the named query parameters and format.
func (s *Server) route(method, pattern string, h handler, parameters ...string) {
	parameters = append([]string{"format"}, parameters...)
	onlyJSON := !strings.HasPrefix(pattern, "/territory") && pattern != "/tiling"
	adapted := s.adapt(func(w http.ResponseWriter, r *http.Request) error {
		q, err := wire.ParseQuery(r.URL.RawQuery, parameters)
		if err == nil && onlyJSON && q != nil {
			_, err = q.Format("", wire.JSON)
		}
		if err != nil {
			return err
		}
		return h(w, r, q)
	})
	if method == http.MethodGet {
		s.static(pattern, adapted)
	} else {
		s.router.Method(method, pattern, adapted)
	}
}

// static adds a route for GET, and so for HEAD.
func (s *Server) static(pattern string, h http.Handler) {
	s.router.Method(http.MethodGet, pattern, h)
	s.router.Method(http.MethodHead, pattern, h)
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.router.ServeHTTP(w, r) }

// Drain ends the feeds, which would hold up a shutdown for ever, and fails /readyz. Other requests are still served.
func (s *Server) Drain() { s.drain.Do(func() { close(s.draining) }) }

func notFound(_ http.ResponseWriter, r *http.Request) error {
	return problem.NotFound.Errorf("there is no route %.100q; /docs lists them", r.URL.Path)
}

func (s *Server) methodNotAllowed(w http.ResponseWriter, r *http.Request) error {
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodDelete} {
		if s.router.Match(chi.NewRouteContext(), method, r.URL.Path) {
			allowed = append(allowed, method)
		}
	}
	if len(allowed) == 0 { // chi takes a method that it does not know for this case, whatever the path
		return notFound(w, r)
	}
	allow := strings.Join(allowed, ", ")
	w.Header().Set("Allow", allow)
	return problem.MethodNotAllowed.Errorf("%.100q takes %s, not %.20q", r.URL.Path, allow, r.Method)
}
