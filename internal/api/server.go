// Package api is gridstake's HTTP interface, as openapi.yaml describes it.
package api

import (
	"log/slog"
	"net/http"
	"net/netip"
	"sync/atomic"

	"github.com/go-chi/chi/v5"

	"gridstake"
	"gridstake/internal/access"
	"gridstake/internal/api/feed"
	"gridstake/internal/api/maptile"
	"gridstake/internal/api/problem"
	"gridstake/internal/api/wire"
	"gridstake/internal/engine/claims"
	"gridstake/internal/share"
)

// Config is what a Server is made of.
type Config struct {
	Registry  *claims.Registry
	Metrics   *Metrics
	Log       *slog.Logger
	AccessLog bool // log each request, and give it an id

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
	gate    *gate
	limiter *limiter
	proxies trustedProxies
	shares  shares
	feeds   *feed.Hub
	tiles   *maptile.Cache

	unready atomic.Bool
}

// New returns a server. It fails only for a CORS origin that is not one.
func New(c Config) (*Server, error) {
	gate, err := newGate(c.Verifier, c.CORSOrigins)
	if err != nil {
		return nil, err
	}
	inRush := share.NewRush(c.Registry.Submitted).UnderWay
	s := &Server{
		registry: c.Registry,
		metrics:  c.Metrics,
		log:      c.Log,
		router:   chi.NewRouter(),
		gate:     gate,
		limiter:  newLimiter(c.RateLimit, c.TrustedProxies),
		proxies:  c.TrustedProxies,
		shares:   newShares(inRush),
	}
	s.feeds = feed.NewHub(s.registry, s.shares.feedTurns, s.shares.shortReads, inRush)
	s.tiles = maptile.NewCache(s.plotsOf, s.shares.longTurns)
	s.metrics.watch(s)
	s.router.Use(s.metrics.instrument)
	if c.AccessLog {
		s.router.Use(s.logRequests)
	}
	if gate.cors != nil {
		s.router.Use(gate.cors)
	}
	s.addRoutes()
	return s, nil
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.router.ServeHTTP(w, r) }

// Unready fails /readyz and changes nothing else, so that a load balancer can take the server out before it stops.
func (s *Server) Unready() { s.unready.Store(true) }

// Drain ends the feeds, which would hold up a shutdown for ever, and fails /readyz. Other requests are still served.
func (s *Server) Drain() {
	s.Unready()
	s.feeds.Shutdown()
}

type probe struct {
	Status string `json:"status"`
}

func (s *Server) health(w http.ResponseWriter, _ *http.Request, _ wire.Query) error {
	return replyJSON(w, http.StatusOK, probe{Status: "ok"})
}

func (s *Server) readiness(w http.ResponseWriter, r *http.Request, q wire.Query) error {
	if err := s.ready(); err != nil {
		return err
	}
	return s.health(w, r, q)
}

func (s *Server) ready() error {
	if s.unready.Load() {
		return problem.Unavailable.Errorf("the server is shutting down")
	}
	return s.registry.Ready()
}

func serveSpec(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/yaml")
	_, _ = w.Write(gridstake.OpenAPI)
}
