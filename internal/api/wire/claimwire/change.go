package claimwire

import (
	"gridstake/internal/api/problem"
	"gridstake/internal/api/wire"
	"gridstake/internal/engine/claims"
	"gridstake/internal/land"
)

// CheckConfirm checks the body of POST /claims/{id}/confirm. It has none, but many clients send {} with every POST.
func CheckConfirm(body []byte) error {
	text := wire.ToUTF8(body)
	if wire.FirstByte(text) == 0 {
		return nil
	}
	return wire.DecodeJSON(text, &struct{}{})
}

type transferRequest struct {
	Owner    *string `json:"owner" validate:"required"`
	Ref      *string `json:"ref"`
	Override bool    `json:"override"`
}

// DecodeTransfer reads the body of POST /claims/{id}/transfer.
func DecodeTransfer(id land.Position, body []byte) (t claims.Transfer, err error) {
	var r transferRequest
	if err := wire.DecodeJSON(wire.ToUTF8(body), &r); err != nil {
		return t, err
	}
	if err := checker.Check(&r); err != nil {
		return t, err
	}
	t = claims.Transfer{ID: id, Override: r.Override}
	if t.Owner, err = nameMember("/owner", r.Owner, land.ParseOwner, ""); err != nil {
		return t, err
	}
	t.Ref, err = nameMember("/ref", r.Ref, land.ParseRef, "")
	return t, err
}

type resizeRequest struct {
	Plot     []corner `json:"plot"`
	Override bool     `json:"override"`
}

// DecodeResize reads the body of POST /claims/{id}/resize.
func DecodeResize(id land.Position, body []byte) (claims.Resize, error) {
	var r resizeRequest
	if err := wire.DecodeJSON(wire.ToUTF8(body), &r); err != nil {
		return claims.Resize{}, err
	}
	plot, err := plotMember(r.Plot)
	return claims.Resize{ID: id, Plot: plot, Override: r.Override}, err
}

// ParseBulkRelease reads the query of DELETE /claims.
func ParseBulkRelease(q wire.Query) (bulk claims.BulkRelease, err error) {
	if bulk.Filter, err = Filter(q); err != nil {
		return bulk, err
	}
	if bulk.Through, err = positionParameter(q, "through"); err != nil {
		return bulk, err
	}
	if bulk.Filter.Owner == "" && bulk.Filter.Asteroid == "" {
		return bulk, problem.Invalid.Errorf("name the claims to release with the query parameter owner or asteroid, or both")
	}
	return bulk, nil
}

// Released is the reply of DELETE /claims.
type Released struct {
	Released int  `json:"released"`
	More     bool `json:"more"`
}
