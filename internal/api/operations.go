package api

import (
	"net/http"

	"gridstake"
	"gridstake/internal/api/problem"
	"gridstake/internal/api/wire"
)

func (s *Server) health(w http.ResponseWriter, _ *http.Request, _ wire.Query) error {
	return reply(w, http.StatusOK, func(b wire.Buffer) wire.Buffer { return append(b, `{"status":"ok"}`...) })
}

func (s *Server) readiness(w http.ResponseWriter, r *http.Request, q wire.Query) error {
	if err := s.ready(); err != nil {
		return err
	}
	return s.health(w, r, q)
}

func (s *Server) ready() error {
	select {
	case <-s.draining:
		return problem.Unavailable.Errorf("the server is shutting down")
	default:
		return s.registry.Ready()
	}
}

func serveSpec(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/yaml")
	_, _ = w.Write(gridstake.OpenAPI)
}
