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
	"gridstake/internal/engine/claims"
)

// Config is what a Server is made of.
type Config struct {
	Registry  *claims.Registry
	Metrics   *Metrics
	Log       *slog.Logger
	AccessLog bool // log each request, and give it an id

	Verifier       *access.Verifier // nil for an open server
	NoAuthHosts    []string         // whose requests count as local on an open server
	PublicOwners   bool
	CORSOrigins    []string
	RateLimit      int // changes a second for each client; 0 for no limit
	TrustedProxies []netip.Prefix

	MaxJobMemory, MaxFeeds int // if set, they lower the limits in costs.go for a small machine
}

// A Server is an http.Handler for every route.
type Server struct {
	registry  *claims.Registry
	metrics   *Metrics
	log       *slog.Logger
	accessLog bool

	router    *chi.Mux
	auth      *authenticator
	limiter   *limiter
	proxies   trustedProxies
	resources resources
	feeds     *feed.Hub
	tiles     *maptile.Cache

	unready atomic.Bool
}

// New returns a server. It fails only for a malformed CORS origin.
func New(c Config) (*Server, error) {
	auth, err := newAuthenticator(c)
	if err != nil {
		return nil, err
	}
	inRush := c.Registry.InRush
	s := &Server{
		registry:  c.Registry,
		metrics:   c.Metrics,
		log:       c.Log,
		accessLog: c.AccessLog,
		router:    chi.NewRouter(),
		auth:      auth,
		limiter:   newLimiter(c.RateLimit),
		proxies:   c.TrustedProxies,
		resources: newResources(c, inRush),
	}
	withoutToken := auth.viewer(access.Caller{Admin: c.Verifier == nil})
	s.feeds = feed.NewHub(s.registry, withoutToken, s.resources.feedWrites, s.resources.shortReads, inRush)
	s.tiles = maptile.NewCache(s.plotsOf, s.resources.longTasks)
	s.metrics.watch(s)
	s.router.Use(s.observe)
	if auth.cors != nil {
		s.router.Use(auth.cors)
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

func (s *Server) health(c *call) error {
	return respondJSON(c, http.StatusOK, probe{Status: "ok"})
}

func (s *Server) readiness(c *call) error {
	if err := s.ready(); err != nil {
		return err
	}
	return s.health(c)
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
