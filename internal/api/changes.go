package api

import (
	"errors"
	"net/http"
	"slices"
	"strconv"

	"github.com/go-chi/chi/v5"

	"gridstake/internal/access"
	"gridstake/internal/api/problem"
	"gridstake/internal/api/wire"
	"gridstake/internal/api/wire/claimwire"
	"gridstake/internal/engine/claims"
	"gridstake/internal/land"
)

// A write is a request to change the registry, once its caller is known and its body has arrived.
type write struct {
	w      http.ResponseWriter
	r      *http.Request
	query  wire.Query
	caller access.Caller
	body   []byte
	job    *job // only on a route that takes a large body
}

// Arguments of writeRoute.
const (
	noBody  = 0
	anybody = ""
)

// writeRoute returns the handler of a route that changes the registry. All take the same steps. It finds the caller and
// reads the body, and then handle decodes, authorizes, admits, calls the registry and replies.
// For a route that is only for admins, adminOnly says what it does.
func (s *Server) writeRoute(handle func(write) error, maxBody int, adminOnly string) handler {
	return func(w http.ResponseWriter, r *http.Request, q wire.Query) (err error) {
		in := write{w: w, r: r, query: q}
		if in.caller, err = s.gate.caller(w, r); err != nil {
			return err
		}
		if err := requireAdmin(in.caller, adminOnly); err != nil {
			return err
		}
		if maxBody > wire.MaxSmallBody {
			in.job = s.startJob(w, r, batchWork)
			defer in.job.end(&err)
		} else { // Only a job stops when its client has gone.
			ignoreHangUp(r, true)
			defer ignoreHangUp(r, false)
		}
		if in.body, err = in.readBody(maxBody); err != nil {
			return err
		}
		return handle(in)
	}
}

func (in write) readBody(limit int) ([]byte, error) {
	switch limit {
	case noBody:
		return nil, nil
	case wire.MaxSmallBody:
		return readSmallBody(in.r)
	}
	return in.job.readBody(limit)
}

// admit counts the changes of a write against the rate limit, and returns who makes them.
// Of those changes, some are stakes, which the metrics count.
func (s *Server) admit(in write, changes, stakes int) (claims.Actor, error) {
	err := s.limiter.admit(in.r, in.caller, changes)
	if err != nil {
		s.metrics.countStakes(stakes, nil, err)
	}
	return claims.Actor{Name: in.caller.Subject, Player: !in.caller.Admin}, err
}

// changeOne returns the handler of the route that one kind of change has for itself.
func (s *Server) changeOne(kind claimwire.Kind) handler {
	maxBody, stakes := wire.MaxSmallBody, 0
	if kind == claimwire.Release {
		maxBody = noBody
	}
	if kind == claimwire.Stake {
		stakes = 1
	}
	return s.writeRoute(func(in write) error {
		item := kind.Decode(claimID(in.r), in.body, in.caller.Subject)
		if err := authorize(in.caller, item); err != nil {
			return err
		}
		by, err := s.admit(in, 1, stakes)
		if err != nil {
			return err
		}
		outcomes, err := s.registry.Each(by, item.Change)
		if kind == claimwire.Stake {
			s.metrics.countStakes(1, outcomes, err)
		}
		if err != nil {
			return err
		}
		return replyOutcome(in.w, kind, &outcomes[0])
	}, maxBody, adminKinds[kind])
}

// claimID returns the id in the path, or 0 if there is none.
func claimID(r *http.Request) land.Position {
	if digits := chi.URLParam(r, "id"); digits != "" {
		return claimwire.ClaimID(digits)
	}
	return 0
}

func replyOutcome(w http.ResponseWriter, kind claimwire.Kind, outcome *claims.Outcome) error {
	if outcome.Refusal != nil {
		return outcome.Refusal
	}
	if kind == claimwire.Release {
		w.WriteHeader(kind.Status(outcome))
		return nil
	}
	if kind != claimwire.Confirm {
		w.Header()["Location"] = []string{"/claims/" + strconv.FormatInt(int64(outcome.Claim.ID), 10)}
	}
	return replyClaim(w, kind.Status(outcome), &outcome.Claim)
}

func replyClaim(w http.ResponseWriter, status int, claim *land.Claim) error {
	return reply(w, status, func(b wire.Buffer) wire.Buffer { return claimwire.AppendClaim(b, claim) })
}

func replyResults(w http.ResponseWriter, items []claimwire.Item, outcomes []claims.Outcome) error {
	return reply(w, http.StatusOK, func(b wire.Buffer) wire.Buffer { return claimwire.AppendResults(b, items, outcomes) })
}

// batch makes stakes that each succeed or fail alone. Those that have a fault count for the rate limit too.
func (s *Server) batch(in write) error {
	items, err := claimwire.DecodeBatch(in.body, in.caller.Subject)
	if err != nil {
		return err
	}
	if len(items) > claimwire.DefaultPage { // A small body may have a long reply.
		if err := in.job.Take(len(items) * itemMemory); err != nil {
			return err
		}
	}
	faults, sound := make([]error, len(items)), make([]claims.Change, 0, len(items))
	for i, item := range items {
		if faults[i] = authorize(in.caller, item); faults[i] == nil {
			sound = append(sound, item.Change)
		}
	}
	by, err := s.admit(in, len(items), len(items))
	if err != nil {
		return err
	}

	var outcomes []claims.Outcome
	if len(sound) > 0 {
		outcomes, err = s.registry.Each(by, sound...)
	}
	s.metrics.countStakes(len(items), outcomes, err)
	if err != nil {
		return err
	}
	for i, fault := range faults {
		if fault != nil {
			outcomes = slices.Insert(outcomes, i, claims.Outcome{Refusal: fault})
		}
		if refusal := outcomes[i].Refusal; refusal != nil {
			s.metrics.countRefusal(problem.From(refusal))
		}
	}
	return replyResults(in.w, items, outcomes)
}

// transaction makes changes all or none.
func (s *Server) transaction(in write) error {
	items, err := claimwire.DecodeTransaction(in.body, in.caller.Subject)
	if err != nil {
		return err
	}
	changes, stakes := make([]claims.Change, len(items)), 0
	for i, item := range items {
		if err := authorize(in.caller, item); err != nil {
			return problem.From(err).InChange(i)
		}
		changes[i] = item.Change
		if item.Kind == claimwire.Stake {
			stakes++
		}
	}
	by, err := s.admit(in, len(items), stakes)
	if err != nil {
		return err
	}

	outcomes, err := s.registry.Transact(by, changes...)
	if refused, ok := errors.AsType[*claims.TransactionError](err); ok { // Every stake shares the one refusal.
		s.metrics.countStakes(stakes, slices.Repeat([]claims.Outcome{{Refusal: refused.Err}}, stakes), nil)
		return err
	}
	s.metrics.countStakes(stakes, outcomesOfStakes(items, outcomes), err)
	if err != nil {
		return err
	}
	return replyResults(in.w, items, outcomes)
}

func outcomesOfStakes(items []claimwire.Item, outcomes []claims.Outcome) []claims.Outcome {
	ofStakes := make([]claims.Outcome, 0, len(outcomes))
	for i, outcome := range outcomes {
		if items[i].Kind == claimwire.Stake {
			ofStakes = append(ofStakes, outcome)
		}
	}
	return ofStakes
}

func (s *Server) releaseMany(in write) error {
	bulk, err := claimwire.ParseBulkRelease(in.query)
	if err == nil && bulk.Filter.Owner != in.caller.Subject {
		err = requireAdmin(in.caller, "release other owners' claims; to release your own, name yourself in the query parameter owner")
	}
	if err != nil {
		return err
	}
	by, err := s.admit(in, 1, 0)
	if err != nil {
		return err
	}
	released, more, err := s.registry.ReleaseMany(by, bulk)
	if err != nil {
		return err
	}
	return replyJSON(in.w, http.StatusOK, claimwire.Released{Released: released, More: more})
}
