package api

import (
	"errors"
	"net/http"
	"slices"
	"strconv"

	"github.com/go-chi/chi/v5"

	"gridstake/internal/api/problem"
	"gridstake/internal/api/wire"
	"gridstake/internal/api/wire/claimwire"
	"gridstake/internal/engine/claims"
	"gridstake/internal/land"
)

// The handlers in this file change claims. Each decodes, authorizes, applies the rate limit, calls the registry and
// responds.

const idempotencyKeyHeader = "Idempotency-Key"

func (c *call) defaults() claimwire.Defaults {
	defaults := claimwire.Defaults{Owner: c.caller.Subject}
	if key := c.r.Header[idempotencyKeyHeader]; key != nil {
		defaults.IdempotencyKey = &key[0]
	}
	return defaults
}

// admit counts a call's changes against the rate limit, and returns who makes them.
// The metrics count those of them that are stakes.
func (s *Server) admit(c *call, changes, stakes int) (claims.Actor, error) {
	err := s.limiter.admit(c.client, changes)
	if err != nil {
		s.metrics.countStakes(stakes, nil, err)
	}
	return claims.Actor{Name: c.caller.Subject, Player: !c.caller.Admin}, err
}

// changeOne returns the handler of the route that one kind of change has for itself.
func (s *Server) changeOne(kind claimwire.Kind) handler {
	stakes := 0
	if kind == claimwire.Stake {
		stakes = 1
	}
	return func(c *call) error {
		item := kind.Decode(c.claimID(), c.body, c.defaults())
		c.change = item.Change
		if err := c.authorize(item); err != nil {
			return err
		}
		by, err := s.admit(c, 1, stakes)
		if err != nil {
			return err
		}
		decisions, err := s.registry.Each(by, item.Change)
		if kind == claimwire.Stake {
			s.metrics.countStakes(1, decisions, err)
		}
		if err != nil {
			return err
		}
		return c.respondDecision(kind, &decisions[0])
	}
}

// claimID returns the id in the path, or 0 if there is none.
func (c *call) claimID() land.Position {
	if digits := chi.URLParam(c.r, "id"); digits != "" {
		return claimwire.ClaimID(digits)
	}
	return 0
}

func (c *call) respondDecision(kind claimwire.Kind, d *claims.Decision) error {
	switch {
	case d.Rejection != nil:
		return d.Rejection
	case kind == claimwire.Release:
		c.WriteHeader(kind.Status(d))
		return nil
	case kind != claimwire.Confirm:
		c.Header()["Location"] = []string{"/claims/" + strconv.FormatInt(int64(d.Claim.ID), 10)}
	}
	return c.respondClaim(kind.Status(d), &d.Claim)
}

func (c *call) respondClaim(status int, claim *land.Claim) error {
	return c.respond(status, func(b wire.Buffer) wire.Buffer { return c.viewer.AppendClaim(b, claim) })
}

func (c *call) respondResults(items []claimwire.Item, decisions []claims.Decision) error {
	return c.respond(http.StatusOK, func(b wire.Buffer) wire.Buffer { return c.viewer.AppendResults(b, items, decisions) })
}

// batch makes stakes that each succeed or fail alone. Invalid ones count for the rate limit too.
func (s *Server) batch(c *call) error {
	if err := c.requireAdmin("send a batch"); err != nil {
		return err
	}
	items, err := claimwire.DecodeBatch(c.takeBody(), c.defaults())
	if err != nil {
		return err
	}
	if err := c.schedule(pageCost(len(items))); err != nil {
		return err
	}
	by, err := s.admit(c, len(items), len(items))
	if err != nil {
		return err
	}

	valid := make([]claims.Change, 0, len(items))
	for _, item := range items {
		if item.Err == nil {
			valid = append(valid, item.Change)
		}
	}
	var decisions []claims.Decision
	if len(valid) > 0 {
		decisions, err = s.registry.Each(by, valid...)
	}
	s.metrics.countStakes(len(items), decisions, err)
	if err != nil {
		return err
	}
	for i, item := range items {
		if item.Err != nil {
			decisions = slices.Insert(decisions, i, claims.Decision{Rejection: item.Err})
		}
		if rejection := decisions[i].Rejection; rejection != nil {
			s.metrics.countRejection(problem.From(rejection))
		}
	}
	return c.respondResults(items, decisions)
}

// transaction makes changes atomically.
func (s *Server) transaction(c *call) error {
	items, err := claimwire.DecodeTransaction(c.takeBody(), c.defaults())
	if err != nil {
		return err
	}
	changes, stakes := make([]claims.Change, len(items)), 0
	for i, item := range items {
		if err := c.authorize(item); err != nil {
			c.change = item.Change
			return problem.From(err).InChange(i)
		}
		changes[i] = item.Change
		if item.Kind == claimwire.Stake {
			stakes++
		}
	}
	c.change = changes[0]
	by, err := s.admit(c, len(items), stakes)
	if err != nil {
		return err
	}

	decisions, err := s.registry.Transact(by, changes...)
	if rejected, ok := errors.AsType[*claims.TransactionError](err); ok { // Every stake shares the one rejection.
		c.change = changes[rejected.Index]
		s.metrics.countStakes(stakes, slices.Repeat([]claims.Decision{{Rejection: rejected.Err}}, stakes), nil)
		return err
	}
	s.metrics.countStakes(stakes, decisionsOfStakes(items, decisions), err)
	if err != nil {
		return err
	}
	return c.respondResults(items, decisions)
}

func decisionsOfStakes(items []claimwire.Item, decisions []claims.Decision) []claims.Decision {
	ofStakes := make([]claims.Decision, 0, len(decisions))
	for i, decision := range decisions {
		if items[i].Kind == claimwire.Stake {
			ofStakes = append(ofStakes, decision)
		}
	}
	return ofStakes
}

func (s *Server) releaseMany(c *call) error {
	bulk, err := claimwire.ParseBulkRelease(c.query, c.body)
	if err == nil && bulk.Filter.Owner != c.caller.Subject {
		err = c.requireAdmin("release other owners' claims; to release your own, name yourself in the query parameter owner")
	}
	if err != nil {
		return err
	}
	by, err := s.admit(c, 1, 0)
	if err != nil {
		return err
	}
	released, more, err := s.registry.ReleaseMany(by, bulk)
	if err != nil {
		return err
	}
	return respondJSON(c, http.StatusOK, claimwire.Released{Released: released, More: more})
}
