package simulation

import (
	"context"
	"errors"

	"gridstake/internal/engine/claims"
	"gridstake/internal/land"
	"gridstake/internal/testonly/model"
)

// A request is an operation as its client saw it.
type request struct {
	model.Operation
	name     string // which its events have as their By
	answered bool   // else it may or may not have taken effect
	shed     bool   // so it must not have
}

// send makes a call, and notes it for the checks.
func (w *world) send(r *replica, name string, call model.Call) model.Answer {
	sent := request{Operation: model.Operation{Call: call, Start: w.now()}, name: name}
	answer, err := perform(r.Registry, name, call)
	sent.End = w.now()
	sent.shed = errors.Is(err, claims.ErrOverloaded)
	if !sent.shed && !errors.Is(err, claims.ErrUnavailable) && !r.crashed.Load() {
		sent.Answer, sent.answered = withRejection(answer, err), true
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.requests = append(w.requests, sent)
	return sent.Answer
}

func row(x, width int) land.Plot {
	return land.Span(land.Coord{X: int32(x)}, land.Coord{X: int32(x + width), Y: 1})
}

func changeOf(c model.Call) claims.Change {
	id, plot, guard := land.Position(c.ID), row(c.X, c.Width), claims.Guard{Hold: c.If.Hold}
	if c.If.Owner != "" {
		guard.Owner = &c.If.Owner
	}
	if c.If.Ref != "" {
		guard.Ref = &c.If.Ref
	}
	switch c.Kind {
	case model.Stake:
		return &claims.Stake{Asteroid: land.DefaultAsteroid, Owner: c.Owner, Ref: c.Ref, Plot: plot,
			MaxShift: int32(c.MaxShift)}
	case model.Transfer:
		return &claims.Transfer{ID: id, If: guard, Owner: c.Owner, Ref: c.Ref}
	case model.Resize:
		return &claims.Resize{ID: id, If: guard, Plot: plot}
	case model.Confirm:
		return &claims.Confirm{ID: id, If: guard}
	default:
		return &claims.Release{ID: id, If: guard}
	}
}

func perform(r *claims.Registry, name string, c model.Call) (model.Answer, error) {
	const asteroid = land.DefaultAsteroid
	ctx, by, plot := context.Background(), claims.Actor{Name: name}, row(c.X, c.Width)
	switch c.Kind {
	case model.Stake, model.Transfer, model.Resize, model.Confirm, model.Release:
		decisions, err := r.ApplyEach(by, changeOf(c))
		if err != nil {
			return model.Answer{}, err
		}
		result := resultOf(c.Kind, decisions[0])
		return model.Answer{Verdict: result.Verdict, Claim: result.Claim}, decisions[0].Rejection
	case model.Transaction:
		var changes []claims.Change
		for _, change := range c.Changes {
			changes = append(changes, changeOf(change))
		}
		decisions, err := r.Transact(by, changes...)
		answer := model.Answer{Verdict: model.OK}
		for i, decision := range decisions {
			answer.Results[i] = resultOf(c.Changes[i].Kind, decision)
		}
		return answer, err
	case model.ReleaseAll:
		bulk := claims.BulkRelease{Filter: land.Filter{Owner: c.Owner}}
		if c.Through != 0 {
			bulk.Through = new(land.Position(c.Through))
		}
		released, more, err := r.ReleaseMany(by, bulk)
		return model.Answer{Verdict: model.OK, Released: released, More: more}, err
	case model.Amend:
		rules := land.Rules{Bounds: row(0, model.RowLength), MaxClaimsPerOwner: model.Quota}
		if c.Holds {
			rules.HoldSeconds = 2
		}
		_, _, err := r.ChangeRules(by,
			claims.RulesChange{Asteroid: asteroid, Change: func(land.Rules) (land.Rules, error) { return rules, nil }})
		return model.Answer{Verdict: model.OK}, err
	case model.Check:
		standing, err := r.Check(ctx, asteroid, plot)
		return model.Answer{Verdict: model.OK, Claim: modelOf(standing.Claim), Last: standing.Last}, err
	case model.Last:
		return found(r.Last(ctx, asteroid))
	case model.Longest:
		return found(r.Longest(ctx, asteroid))
	default:
		reader, err := r.CatchUp(ctx, asteroid)
		if err != nil {
			return model.Answer{}, err
		}
		page, err := reader.List(ctx, land.Filter{Asteroid: asteroid}, 0, 100)
		var listed []model.Claim
		for _, claim := range page.Claims {
			listed = append(listed, modelOf(claim))
		}
		return model.Answer{Verdict: model.OK, Listed: model.Listing(listed)}, err
	}
}

func modelOf(c land.Claim) model.Claim {
	return model.Claim{
		ID: int(c.ID), X: int(c.Plot.Min.X), Width: int(c.Plot.Width()),
		Owner: c.Owner, Ref: c.Ref, Hold: c.IsHold(), Replaces: int(c.Replaces),
	}
}

func found(c land.Claim, err error) (model.Answer, error) {
	return model.Answer{Verdict: model.OK, Claim: modelOf(c)}, err
}

func resultOf(kind model.Kind, o claims.Decision) model.Result {
	switch {
	case kind == model.Release:
		return model.Result{Verdict: model.OK}
	case kind == model.Confirm || o.IsRetry:
		return model.Result{Verdict: model.OK, Claim: modelOf(o.Claim)}
	}
	return model.Result{Verdict: model.Granted, Claim: modelOf(o.Claim)}
}

// withRejection returns an answer, or what stands for an error in its place. The model knows no other error.
func withRejection(answer model.Answer, err error) model.Answer {
	if rejected, ok := errors.AsType[*claims.TransactionError](err); ok {
		answer = withRejection(answer, rejected.Rejection)
		answer.Index = rejected.Index
		return answer
	}
	if mismatch, ok := errors.AsType[*claims.MismatchError](err); ok {
		return model.Answer{Verdict: model.Mismatch, Claim: modelOf(mismatch.Conflict)}
	}
	if taken, ok := errors.AsType[*claims.TakenError](err); ok {
		return model.Answer{Verdict: model.PlotTaken, Claim: modelOf(taken.Conflict)}
	}
	if taken, ok := errors.AsType[*claims.RefTakenError](err); ok {
		return model.Answer{Verdict: model.RefTaken, Claim: modelOf(taken.Conflict)}
	}
	switch {
	case err == nil:
		return answer
	case errors.Is(err, claims.ErrQuotaReached):
		return model.Answer{Verdict: model.QuotaReached}
	case errors.Is(err, claims.ErrBreaksRule), errors.Is(err, claims.ErrNamedTwice):
		return model.Answer{Verdict: model.Invalid}
	case errors.Is(err, claims.ErrNotFound):
		return model.Answer{Verdict: model.NotFound}
	}
	return model.Answer{Verdict: model.Verdict(err.Error())}
}
