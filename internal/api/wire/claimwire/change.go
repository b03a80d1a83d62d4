// Package claimwire is the codec of the routes for claims and asteroids.
package claimwire

import (
	"bytes"
	"cmp"
	"strings"

	"gridstake/internal/api/problem"
	"gridstake/internal/api/wire"
	"gridstake/internal/engine/claims"
	"gridstake/internal/land"
)

// A Kind is a kind of change, by its name in a transaction.
type Kind string

// The kinds of change.
const (
	Stake    Kind = "stake"
	Confirm  Kind = "confirm"
	Release  Kind = "release"
	Transfer Kind = "transfer"
	Resize   Kind = "resize"
)

// An Item is a change as it was asked for: on its own route, in a batch, or in a transaction.
type Item struct {
	Kind   Kind
	Change claims.Change // nil if the item is invalid
	Err    error
}

// Defaults are what a request gives each of its stakes from outside its body.
type Defaults struct {
	Owner          string  // the subject of its token, if any
	IdempotencyKey *string // the header, if it is given
}

// fillIn gives a stake the owner and the ref that it lacks. The suffix tells the stakes of one request apart.
func (d Defaults) fillIn(stake *stakeRequest, suffix string) error {
	if stake.Owner == nil && d.Owner != "" {
		stake.Owner = new(d.Owner)
	}
	if d.IdempotencyKey == nil || stake.Owner == nil || stake.Ref != nil {
		return nil
	}
	key, err := land.ParseRef(strings.Trim(*d.IdempotencyKey, `"`))
	if err == nil {
		key, err = land.ParseRef(key + suffix)
	}
	if err != nil {
		return problem.Invalid.Errorf("the header Idempotency-Key becomes the stake's ref, which %v", err)
	}
	stake.Ref = &key
	return nil
}

// A changeRequest is the fields of one kind of change. Whichever route it came by, it becomes an Item through itemOf.
type changeRequest interface {
	// change is called once the request's tags hold.
	change(of target) claims.Change
}

// A target is the claim that a change is for, and what must be true of it. A stake has none.
type target struct {
	id    land.Position
	guard claims.Guard
}

type stakeRequest struct {
	Plot      corners   `json:"plot" validate:"required,plot"`
	Owner     *string   `json:"owner" validate:"omitnil,owner"`
	Asteroid  *string   `json:"asteroid" validate:"omitnil,asteroid"`
	Ref       *string   `json:"ref" validate:"omitnil,ref,owned"`
	MaxShift  *wire.Int `json:"max_shift" validate:"omitnil,shift"`
	StakedAt  *string   `json:"staked_at" validate:"omitnil,time,since_1970"`
	ExpiresAt *string   `json:"expires_at" validate:"omitnil,time"`
	Override  bool      `json:"override"`
}

func (r *stakeRequest) change(target) claims.Change {
	return &claims.Stake{
		Asteroid:  cmp.Or(nameOf(r.Asteroid, land.ParseAsteroidName), land.DefaultAsteroid),
		Owner:     nameOf(r.Owner, land.ParseOwner),
		Ref:       nameOf(r.Ref, land.ParseRef),
		Plot:      r.Plot.plot(),
		MaxShift:  int32(wire.OrZero(r.MaxShift)),
		StakedAt:  timeOf(r.StakedAt),
		ExpiresAt: timeOf(r.ExpiresAt),
		Override:  r.Override,
	}
}

type confirmRequest struct{}

func (*confirmRequest) change(of target) claims.Change {
	return &claims.Confirm{ID: of.id, If: of.guard}
}

type releaseRequest struct{}

func (*releaseRequest) change(of target) claims.Change {
	return &claims.Release{ID: of.id, If: of.guard}
}

type transferRequest struct {
	Owner    *string `json:"owner" validate:"required,owner"`
	Ref      *string `json:"ref" validate:"omitnil,ref"`
	Override bool    `json:"override"`
}

func (r *transferRequest) change(of target) claims.Change {
	owner, ref := nameOf(r.Owner, land.ParseOwner), nameOf(r.Ref, land.ParseRef)
	return &claims.Transfer{ID: of.id, If: of.guard, Owner: owner, Ref: ref, Override: r.Override}
}

type resizeRequest struct {
	Plot     corners `json:"plot" validate:"required,plot"`
	Override bool    `json:"override"`
}

func (r *resizeRequest) change(of target) claims.Change {
	return &claims.Resize{ID: of.id, If: of.guard, Plot: r.Plot.plot(), Override: r.Override}
}

// itemOf validates a request, and makes a change of it. The suffix is for fillIn.
func (d Defaults) itemOf(kind Kind, request changeRequest, id land.Position, suffix string) Item {
	if stake, ok := request.(*stakeRequest); ok {
		if err := d.fillIn(stake, suffix); err != nil {
			return Item{Kind: kind, Err: err}
		}
	}
	if err := checker.Check(request); err != nil {
		return Item{Kind: kind, Err: err}
	}
	of := target{id: id}
	if inTransaction, ok := request.(interface{ target() (target, error) }); ok {
		var err error
		if of, err = inTransaction.target(); err != nil {
			return Item{Kind: kind, Err: err}
		}
	}
	return Item{Kind: kind, Change: request.change(of)}
}

// Decode reads the body of this kind's own route, given the id in its path.
func (k Kind) Decode(id land.Position, body []byte, defaults Defaults) Item {
	request, err := k.read(wire.ToUTF8(body))
	if err != nil {
		return Item{Kind: k, Err: err}
	}
	return defaults.itemOf(k, request, id, "")
}

func (k Kind) read(text []byte) (changeRequest, error) {
	switch k {
	case Stake:
		return decode[stakeRequest](text)
	case Transfer:
		return decode[transferRequest](text)
	case Resize:
		return decode[resizeRequest](text)
	case Confirm:
		return decode[confirmRequest](orEmptyObject(text))
	default:
		return &releaseRequest{}, checkNoBody(text)
	}
}

func decode[T any](text []byte) (*T, error) {
	request := new(T)
	return request, wire.DecodeJSON(text, request)
}

// orEmptyObject is for a route whose body may be left out.
func orEmptyObject(text []byte) []byte {
	if len(bytes.TrimSpace(text)) == 0 {
		return []byte("{}")
	}
	return text
}

// checkNoBody rejects the body of a DELETE. It could only be a filter or a guard, and to ignore one would release
// land that the caller meant to keep. Many clients send {} with every request.
func checkNoBody(text []byte) error {
	if _, err := decode[struct{}](orEmptyObject(text)); err != nil {
		return problem.Malformed.Errorf("the body of a DELETE would be ignored, so nothing is released; " +
			"put filters in the query, and guards in a transaction")
	}
	return nil
}
