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

// actor returns who makes a call's changes, once the rate limit has counted them.
func (s *Server) actor(c *call, changes int, priority bool) (claims.Actor, error) {
	by := claims.Actor{Name: c.caller.Subject, Player: !c.caller.Admin}
	if s.limiter == nil {
		return by, nil
	}
	client := s.proxies.clientOf(c.r, c.caller.Caller)
	if priority { // These have a bucket of their own, so that a shop's stakes cannot use up its confirms.
		client.Name = "priority " + client.Name
	}
	return by, s.limiter.admit(client, changes)
}

// A submit is Registry.ApplyEach or Registry.Transact.
type submit func(claims.Actor, ...claims.Change) ([]claims.Decision, error)

// apply has the registry decide changes, if the rate limit allows. Invalid changes, which are left out, count too.
func (s *Server) apply(c *call, submit submit, changes []claims.Change, invalid int) ([]claims.Decision, error) {
	var decisions []claims.Decision
	by, err := s.actor(c, len(changes)+invalid, len(changes) > 0 && claims.HasPriority(changes...))
	if err == nil && len(changes) > 0 {
		decisions, err = submit(by, changes...)
	}
	s.metrics.countStakes(changes, decisions, err)
	return decisions, err
}

// changeOne returns the handler of the route that one kind of change has for itself.
func (s *Server) changeOne(kind claimwire.Kind) handler {
	return func(c *call) error {
		item := kind.Decode(c.claimID(), c.body, c.defaults())
		c.attempt.change = item.Change
		if err := c.authorize(item); err != nil {
			return err
		}
		decisions, err := s.apply(c, s.registry.ApplyEach, []claims.Change{item.Change}, 0)
		if err != nil {
			return err
		}
		c.attempt.asteroid = decisions[0].Asteroid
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

// decodeItems decodes a batch or a transaction in a time slice, and reserves the memory for its response.
func (s *Server) decodeItems(
	c *call, decode func([]byte, claimwire.Defaults) ([]claimwire.Item, error),
) ([]claimwire.Item, error) {
	if err := c.schedule(s.resources.decodeCost(c.body, c.caller.Admin)); err != nil {
		return nil, err
	}
	items, err := decode(c.takeBody(), c.defaults())
	if err != nil {
		return nil, err
	}
	return items, c.schedule(pageCost(len(items)))
}

// batch makes stakes that each succeed or fail alone.
func (s *Server) batch(c *call) error {
	if err := c.requireAdmin("send a batch"); err != nil {
		return err
	}
	items, err := s.decodeItems(c, claimwire.DecodeBatch)
	if err != nil {
		return err
	}
	valid := make([]claims.Change, 0, len(items))
	for _, item := range items {
		if item.Err == nil {
			valid = append(valid, item.Change)
		}
	}
	decisions, err := s.apply(c, s.registry.ApplyEach, valid, len(items)-len(valid))
	if err != nil {
		return err
	}
	for i, item := range items {
		if item.Err != nil {
			decisions = slices.Insert(decisions, i, claims.Decision{Rejection: item.Err})
		}
		if rejection := decisions[i].Rejection; rejection != nil {
			p := problem.From(rejection)
			s.metrics.countRejection(p)
			s.logBatchRejection(c, i, p, attempt{change: item.Change})
		}
	}
	return c.respondResults(items, decisions)
}

// transaction makes changes atomically.
func (s *Server) transaction(c *call) error {
	items, err := s.decodeItems(c, claimwire.DecodeTransaction)
	if err != nil {
		return err
	}
	changes := make([]claims.Change, len(items))
	for i, item := range items {
		changes[i], c.attempt.change = item.Change, item.Change
		if err := c.authorize(item); err != nil {
			return problem.From(err).InChange(i)
		}
	}
	decisions, err := s.apply(c, s.registry.Transact, changes, 0)
	if rejected, ok := errors.AsType[*claims.TransactionError](err); ok {
		c.attempt = attempt{changes[rejected.Index], rejected.Asteroid}
	}
	if err != nil {
		return err
	}
	return c.respondResults(items, decisions)
}

func (s *Server) releaseMany(c *call) error {
	bulk, err := claimwire.ParseBulkRelease(c.query, c.body)
	c.attempt.asteroid = bulk.Filter.Asteroid
	if err == nil && bulk.Filter.Owner != c.caller.Subject {
		err = c.requireAdmin("release other owners' claims; to release your own, name yourself in the query parameter owner")
	}
	if err != nil {
		return err
	}
	by, err := s.actor(c, 1, false)
	if err != nil {
		return err
	}
	released, more, err := s.registry.ReleaseMany(by, bulk)
	if err != nil {
		return err
	}
	return respondJSON(c, http.StatusOK, claimwire.Released{Released: released, More: more})
}
