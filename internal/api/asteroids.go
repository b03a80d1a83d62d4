package api

import (
	"cmp"
	"net/http"

	"github.com/go-chi/chi/v5"

	"gridstake/internal/api/problem"
	"gridstake/internal/api/wire/claimwire"
	"gridstake/internal/engine/claims"
	"gridstake/internal/land"
)

func (c *call) decodeRules() (claims.RulesChange, error) {
	if c.r.Method == http.MethodPut {
		return claimwire.DecodePut(chi.URLParam(c.r, "name"), c.body)
	}
	name, err := c.asteroidInPath()
	if err != nil {
		return claims.RulesChange{}, err
	}
	return claimwire.DecodePatch(name, c.body)
}

func (s *Server) changeRules(c *call) error {
	change, err := c.decodeRules()
	c.attempt.asteroid = change.Asteroid
	if err := cmp.Or(c.requireAdmin("change an asteroid"), err); err != nil {
		return err
	}
	by, err := s.actor(c, 1, true)
	if err != nil {
		return err
	}
	summary, created, err := s.registry.ChangeRules(by, change)
	if err != nil {
		return err
	}
	status := http.StatusOK
	if created {
		status = http.StatusCreated
		c.Header().Set("Location", "/asteroids/"+summary.Name)
	}
	return respondJSON(c, status, claimwire.AsteroidOf(summary))
}

// asteroidInPath returns the name of an asteroid that should exist already.
func (c *call) asteroidInPath() (string, error) {
	name, err := land.ParseAsteroidName(chi.URLParam(c.r, "name"))
	if err != nil {
		return "", problem.UnknownAsteroid.Errorf("no such asteroid: a name %v", err)
	}
	return name, nil
}

func (s *Server) getAsteroid(c *call) error {
	name, err := c.asteroidInPath()
	if err != nil {
		return err
	}
	summary, err := s.registry.Summary(c.context(), name)
	if err != nil {
		return err
	}
	return respondJSON(c, http.StatusOK, claimwire.AsteroidOf(summary))
}

func (s *Server) listAsteroids(c *call) error {
	after, limit, err := claimwire.ParseAsteroidListing(c.query)
	if err != nil {
		return err
	}
	summaries, more, err := s.registry.Summaries(c.context(), after, limit)
	if err != nil {
		return err
	}
	return c.sendPage(len(summaries), func() error {
		return respondJSON(c, http.StatusOK, claimwire.AsteroidPageOf(summaries, more))
	})
}
