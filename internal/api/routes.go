package api

import (
	"net/http"
	"slices"
	"strings"

	"github.com/go-chi/chi/v5"

	"gridstake/internal/api/problem"
	"gridstake/internal/api/wire"
	"gridstake/internal/api/wire/boardwire"
	"gridstake/internal/api/wire/claimwire"
)

// idPattern keeps GET /claims/batch from being taken for a claim's id. Elsewhere it is written {id}.
const idPattern = "{id:[0-9]+}"

// methods are all those that some route takes.
var methods = []string{
	http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete,
}

// A route is one operation of openapi.yaml.
type route struct {
	method, pattern string
	handle          handler
	work            jobKind // the kind of job that it is, if it may be expensive
	maxBody         int     // in bytes; 0 if it reads none
	formats         formats
	parameters      string // of the query, besides format, with spaces between them
}

// The formats of a route are the forms that its response can take.
type formats struct {
	offered    []wire.Format // to ?format=
	negotiable bool          // Accept chooses among them too
}

func (s *Server) routes() []route {
	const get, post, put, patch, del = http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete
	var (
		json = formats{offered: []wire.Format{wire.JSON}}
		list = formats{offered: []wire.Format{wire.JSON, wire.CSV}}
		png  = formats{offered: []wire.Format{wire.PNG}}
		grid = formats{offered: []wire.Format{wire.JSON, wire.Text, wire.PNG, wire.SVG}, negotiable: true}
		game = formats{offered: []wire.Format{wire.JSON, wire.PNG, wire.SVG}, negotiable: true}
	)
	const (
		small   = wire.MaxSmallBody
		claim   = "/claims/" + idPattern
		filters = "asteroid owner ref bbox "
		scoring = "dead rules komi handicap captures estimate fill_dame"
	)
	return []route{
		{post, "/territory", s.territory, territoryJob, boardwire.MaxBody, grid, "point dead"},
		{post, "/territory/score", s.score, scoreJob, boardwire.MaxBody, game, scoring},
		{post, "/tiling", s.tiling, tilingJob, small, grid, ""},

		{post, "/claims", s.changeOne(claimwire.Stake), cheap, small, json, ""},
		{post, "/claims/batch", s.batch, batchJob, claimwire.MaxBatchBody, json, ""},
		{post, "/claims/transaction", s.transaction, batchJob, claimwire.MaxTransactionBody, json, ""},
		{get, "/claims", s.listClaims, listJob, 0, list, filters + "limit cursor sort"},
		{del, "/claims", s.releaseMany, cheap, small, json, "asteroid owner bbox through"},
		{get, "/claims/check", s.checkPlot, cheap, 0, json, "plot asteroid"},
		{get, "/claims/last", pickClaim(s.registry.Last), cheap, 0, json, "asteroid"},
		{get, "/claims/longest", pickClaim(s.registry.Longest), cheap, 0, json, "asteroid"},
		{get, "/claims/history", s.history, historyJob, 0, json, filters + "type after since until limit cursor"},
		{get, "/claims/events", s.feed, feedJob, 0, json, filters + "type after checksum lastEventId"},
		{get, claim, s.getClaim, cheap, 0, json, ""},
		{del, claim, s.changeOne(claimwire.Release), cheap, small, json, ""},
		{post, claim + "/confirm", s.changeOne(claimwire.Confirm), cheap, small, json, ""},
		{post, claim + "/transfer", s.changeOne(claimwire.Transfer), cheap, small, json, ""},
		{post, claim + "/resize", s.changeOne(claimwire.Resize), cheap, small, json, ""},

		{get, "/asteroids", s.listAsteroids, listJob, 0, json, "limit cursor"},
		{get, "/asteroids/{name}", s.getAsteroid, cheap, 0, json, ""},
		{put, "/asteroids/{name}", s.changeRules, cheap, small, json, ""},
		{patch, "/asteroids/{name}", s.changeRules, cheap, small, json, ""},
		{get, "/asteroids/{name}/map/{z}/{x}/{y}.png", s.mapTile, mapTileJob, 0, png, "v"},

		{get, "/healthz", s.health, cheap, 0, json, ""},
		{get, "/readyz", s.readiness, cheap, 0, json, ""},
	}
}

// isRegistry reports whether a path is under /claims or /asteroids. It goes by the path, and not by a column of the
// route table, so that a new route cannot be left without authentication.
func isRegistry(path string) bool {
	return strings.HasPrefix(path, "/claims") || strings.HasPrefix(path, "/asteroids")
}

func (s *Server) addRoutes() {
	s.router.Use(unescapePath)
	for _, route := range s.routes() {
		s.add(route)
	}
	s.addGet("/metrics", s.metrics.handler())
	s.addGet("/openapi.yaml", http.HandlerFunc(serveSpec))
	s.addPages()

	s.router.NotFound(s.adapt(notFound))
	s.router.MethodNotAllowed(s.adapt(s.methodNotAllowed))
}

// unescapePath has chi route by the unescaped path, so that /asteroids/%64efault is /asteroids/default.
// A path with an escaped slash is left as it is, or that would pass for the end of a name.
func unescapePath(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if u := r.URL; u.RawPath != "" && strings.Count(u.RawPath, "/") == strings.Count(u.Path, "/") {
			chi.RouteContext(r.Context()).RoutePath = u.Path
		}
		next.ServeHTTP(w, r)
	})
}

// add serves a route. Every request takes the same steps before its handler runs.
func (s *Server) add(route route) {
	known := slices.Concat([]string{"format"}, strings.Fields(route.parameters))
	adapted := s.adapt(func(c *call) (err error) {
		if err := s.authenticate(c, route.pattern); err != nil {
			return err
		}
		if c.query, err = wire.ParseQuery(c.r.URL.RawQuery, known); err != nil {
			return err
		}
		if c.query.Format, err = route.formats.choose(c); err != nil {
			return err
		}
		if route.method == http.MethodGet {
			if err := c.viewer.Authorize(c.query); err != nil {
				return err
			}
		}
		if route.work != cheap {
			defer s.startJob(c, route.work)(&err)
		}
		if route.maxBody > 0 {
			if c.body, err = c.readBody(route.maxBody); err != nil {
				return err
			}
		}
		return route.handle(c)
	})
	if route.method == http.MethodGet {
		s.addGet(route.pattern, adapted)
	} else {
		s.router.Method(route.method, route.pattern, adapted)
	}
}

// authenticate finds a call's caller, and what they may see.
func (s *Server) authenticate(c *call, path string) (err error) {
	if isRegistry(path) {
		c.Header()["Cache-Control"] = noStore // A response depends on the token, so no cache may keep it.
		c.caller, err = s.auth.authenticate(c.r)
	} else {
		c.caller = s.auth.identify(c.r)
	}
	c.viewer = s.auth.viewer(c.caller.Caller)
	return err
}

func (f formats) choose(c *call) (wire.Format, error) {
	if f.negotiable {
		c.Header().Add("Vary", "Accept")
	}
	switch {
	case c.query.Has("format"):
		return c.query.NamedFormat(f.offered)
	case f.negotiable:
		return wire.Negotiate(c.r.Header.Get("Accept"), f.offered), nil
	}
	return "", nil
}

// addGet serves GET, and so HEAD.
func (s *Server) addGet(pattern string, h http.Handler) {
	s.router.Method(http.MethodGet, pattern, h)
	s.router.Method(http.MethodHead, pattern, h)
}

func notFound(c *call) error {
	return problem.NotFound.Errorf("there is no route %.100q; /docs lists them", c.r.URL.Path)
}

func (s *Server) methodNotAllowed(c *call) error {
	r := c.r
	var allowed []string
	for _, method := range methods {
		if s.router.Match(chi.NewRouteContext(), method, r.URL.Path) {
			allowed = append(allowed, method)
		}
	}
	if len(allowed) == 0 { // chi takes a method that it does not know for this case, whatever the path
		return notFound(c)
	}
	allow := strings.Join(allowed, ", ")
	c.Header().Set("Allow", allow)
	return problem.MethodNotAllowed.Errorf("%.100q takes %s, not %.20q", r.URL.Path, allow, r.Method)
}
