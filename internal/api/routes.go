package api

import (
	"net/http"
	"slices"
	"strings"

	"github.com/go-chi/chi/v5"

	"gridstake/internal/api/problem"
	"gridstake/internal/api/wire"
	"gridstake/internal/api/wire/claimwire"
)

// idPattern keeps GET /claims/batch from being taken for a claim's id. Elsewhere it is written {id}.
const idPattern = "{id:[0-9]+}"

// methods are all those that some route takes.
var methods = []string{http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}

// A handler decodes, calls and replies. An error that it returns becomes the reply.
type handler func(w http.ResponseWriter, r *http.Request, q wire.Query) error

// A route is one operation of openapi.yaml.
type route struct {
	method, pattern string
	handle          handler
	formats         formats
	parameters      string // of the query, besides format, with spaces between them
}

// The formats of a route are the forms that its reply can take.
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
	return []route{
		{post, "/territory", s.territory, grid, "point dead"},
		{post, "/territory/score", s.score, game, "dead rules komi handicap captures estimate fill_dame"},
		{post, "/tiling", s.tiling, grid, ""},

		{post, "/claims", s.changeOne(claimwire.Stake), json, ""},
		{post, "/claims/batch", s.writeRoute(s.batch, claimwire.MaxBatchBody, "send a batch"), json, ""},
		{post, "/claims/transaction", s.writeRoute(s.transaction, claimwire.MaxTransactionBody, anybody), json, ""},
		{get, "/claims", s.listClaims, list, "asteroid owner ref bbox limit cursor sort"},
		{del, "/claims", s.writeRoute(s.releaseMany, noBody, anybody), json, "asteroid owner bbox through"},
		{get, "/claims/check", s.checkPlot, json, "plot asteroid"},
		{get, "/claims/last", s.pickClaim(s.registry.Last), json, "asteroid"},
		{get, "/claims/longest", s.pickClaim(s.registry.Longest), json, "asteroid"},
		{get, "/claims/history", s.history, json, "asteroid owner ref bbox after since until limit cursor"},
		{get, "/claims/events", s.feed, json, "asteroid owner ref bbox after checksum"},
		{get, "/claims/" + idPattern, s.getClaim, json, ""},
		{del, "/claims/" + idPattern, s.changeOne(claimwire.Release), json, ""},
		{post, "/claims/" + idPattern + "/confirm", s.changeOne(claimwire.Confirm), json, ""},
		{post, "/claims/" + idPattern + "/transfer", s.changeOne(claimwire.Transfer), json, ""},
		{post, "/claims/" + idPattern + "/resize", s.changeOne(claimwire.Resize), json, ""},

		{get, "/asteroids", s.listAsteroids, json, "limit cursor"},
		{get, "/asteroids/{name}", s.getAsteroid, json, ""},
		{put, "/asteroids/{name}", s.amend(decodePut), json, ""},
		{patch, "/asteroids/{name}", s.amend(decodePatch), json, ""},
		{get, "/asteroids/{name}/map/{z}/{x}/{y}.png", s.mapTile, png, "v"},

		{get, "/healthz", s.health, json, ""},
		{get, "/readyz", s.readiness, json, ""},
	}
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

// add serves a route. Its handler gets a query that has been checked, with the format that the client chose.
func (s *Server) add(route route) {
	known := slices.Concat([]string{"format"}, strings.Fields(route.parameters))
	adapted := s.adapt(func(w http.ResponseWriter, r *http.Request) error {
		q, err := wire.ParseQuery(r.URL.RawQuery, known)
		if err != nil {
			return err
		}
		if q.Format, err = route.formats.choose(w, r, q); err != nil {
			return err
		}
		return route.handle(w, r, q)
	})
	if route.method == http.MethodGet {
		s.addGet(route.pattern, adapted)
	} else {
		s.router.Method(route.method, route.pattern, adapted)
	}
}

func (f formats) choose(w http.ResponseWriter, r *http.Request, q wire.Query) (wire.Format, error) {
	if f.negotiable {
		w.Header().Add("Vary", "Accept")
	}
	switch {
	case q.Has("format"):
		return q.NamedFormat(f.offered)
	case f.negotiable:
		return wire.Negotiate(r.Header.Get("Accept"), f.offered), nil
	}
	return "", nil
}

// addGet serves GET, and so HEAD.
func (s *Server) addGet(pattern string, h http.Handler) {
	s.router.Method(http.MethodGet, pattern, h)
	s.router.Method(http.MethodHead, pattern, h)
}

func notFound(_ http.ResponseWriter, r *http.Request) error {
	return problem.NotFound.Errorf("there is no route %.100q; /docs lists them", r.URL.Path)
}

func (s *Server) methodNotAllowed(w http.ResponseWriter, r *http.Request) error {
	var allowed []string
	for _, method := range methods {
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
