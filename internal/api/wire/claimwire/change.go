// Package claimwire is the codec of the routes for claims and asteroids.
package claimwire

import (
	"cmp"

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
	Change claims.Change // nil if the item has a fault
	Fault  error
}

// A changeRequest is the members of one kind of change. Whichever route it came by, it becomes an Item through itemOf.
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
	Plot          corners `json:"plot" validate:"required,plot"`
	Owner         *string `json:"owner" validate:"omitnil,owner"`
	Asteroid      *string `json:"asteroid" validate:"omitnil,asteroid"`
	*StakeOptions `validate:"omitnil"`
}

// StakeOptions are the members that most stakes in a rush lack. The validator's time goes by the fields that it visits,
// and it does not visit these while they are nil. The type is exported so that the JSON decoder can allocate it.
type StakeOptions struct {
	Ref       *string   `json:"ref" validate:"omitnil,ref,owned"`
	MaxShift  *wire.Int `json:"max_shift" validate:"omitnil,shift"`
	StakedAt  *string   `json:"staked_at" validate:"omitnil,time,since_1970"`
	ExpiresAt *string   `json:"expires_at" validate:"omitnil,time"`
	Override  bool      `json:"override"`
}

func (r *stakeRequest) change(target) claims.Change {
	stake := &claims.Stake{
		Asteroid: cmp.Or(nameOf(r.Asteroid, land.ParseAsteroidName), land.DefaultAsteroid),
		Owner:    nameOf(r.Owner, land.ParseOwner),
		Plot:     r.Plot.plot(),
	}
	if r.StakeOptions != nil {
		stake.Ref, stake.MaxShift, stake.Override = nameOf(r.Ref, land.ParseRef), int32(wire.OrZero(r.MaxShift)), r.Override
		stake.StakedAt, stake.ExpiresAt = timeOf(r.StakedAt), timeOf(r.ExpiresAt)
	}
	return stake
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

// itemOf checks a request, and makes a change of it. A stake that names no owner is the caller's.
func itemOf(kind Kind, request changeRequest, id land.Position, caller string) Item {
	if stake, ok := request.(*stakeRequest); ok && stake.Owner == nil && caller != "" {
		stake.Owner = new(caller)
	}
	if err := checker.Check(request); err != nil {
		return Item{Kind: kind, Fault: err}
	}
	of := target{id: id}
	if inTransaction, ok := request.(interface{ target() target }); ok {
		of = inTransaction.target()
	}
	return Item{Kind: kind, Change: request.change(of)}
}

// Decode reads the body of this kind's own route, given the id in its path.
func (k Kind) Decode(id land.Position, body []byte, caller string) Item {
	request, err := k.read(body)
	if err != nil {
		return Item{Kind: k, Fault: err}
	}
	return itemOf(k, request, id, caller)
}

func (k Kind) read(body []byte) (changeRequest, error) {
	switch k {
	case Stake:
		request := new(stakeRequest)
		return request, decodeQuickly(body, request, quickStake)
	case Transfer:
		return decode[transferRequest](body)
	case Resize:
		return decode[resizeRequest](body)
	case Confirm:
		if wire.FirstByte(wire.ToUTF8(body)) == 0 {
			return &confirmRequest{}, nil
		}
		return decode[confirmRequest](body) // Many clients send {} with every POST.
	default:
		return &releaseRequest{}, nil
	}
}

func decode[T any](body []byte) (*T, error) {
	request := new(T)
	return request, wire.DecodeJSON(wire.ToUTF8(body), request)
}
