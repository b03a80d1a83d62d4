package api

import (
	"net/http"

	"github.com/go-chi/chi/v5"

	"gridstake/internal/api/problem"
	"gridstake/internal/api/wire"
	"gridstake/internal/api/wire/claimwire"
	"gridstake/internal/engine/claims"
	"gridstake/internal/land"
)

func decodePut(in write) (claims.Amendment, error) {
	return claimwire.DecodePut(chi.URLParam(in.r, "name"), in.body)
}

func decodePatch(in write) (claims.Amendment, error) {
	name, err := asteroidInPath(in.r)
	if err != nil {
		return claims.Amendment{}, err
	}
	return claimwire.DecodePatch(name, in.body)
}

// amend returns the handler that makes the change to an asteroid that decode finds in a request.
func (s *Server) amend(decode func(write) (claims.Amendment, error)) handler {
	return s.writeRoute(func(in write) error {
		amendment, err := decode(in)
		if err != nil {
			return err
		}
		by, err := s.admit(in, 1, 0)
		if err != nil {
			return err
		}
		summary, created, err := s.registry.SetRules(by, amendment)
		if err != nil {
			return err
		}
		status := http.StatusOK
		if created {
			status = http.StatusCreated
			in.w.Header().Set("Location", "/asteroids/"+summary.Name)
		}
		return replyJSON(in.w, status, claimwire.AsteroidOf(summary))
	}, wire.MaxSmallBody, "change an asteroid")
}

// asteroidInPath returns the name of an asteroid that should exist already.
func asteroidInPath(r *http.Request) (string, error) {
	name, err := land.ParseAsteroidName(chi.URLParam(r, "name"))
	if err != nil {
		return "", problem.UnknownAsteroid.Errorf("no such asteroid: a name %v", err)
	}
	return name, nil
}

func (s *Server) getAsteroid(w http.ResponseWriter, r *http.Request, _ wire.Query) error {
	name, err := asteroidInPath(r)
	if err != nil {
		return err
	}
	summary, err := s.registry.Summary(r.Context(), name)
	if err != nil {
		return err
	}
	return replyJSON(w, http.StatusOK, claimwire.AsteroidOf(summary))
}

func (s *Server) listAsteroids(w http.ResponseWriter, r *http.Request, q wire.Query) error {
	after, err := claimwire.AsteroidCursor(q)
	if err != nil {
		return err
	}
	limit, err := claimwire.Limit(q)
	if err != nil {
		return err
	}
	summaries, more, err := s.registry.Summaries(r.Context(), after, limit)
	if err != nil {
		return err
	}
	return s.withRoomForPage(w, r, len(summaries), func() error {
		return replyJSON(w, http.StatusOK, claimwire.AsteroidPageOf(summaries, more))
	})
}
