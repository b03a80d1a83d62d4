package claimwire

import (
	"encoding/binary"
	"encoding/hex"
	"net/http"

	"gridstake/internal/api/problem"
	"gridstake/internal/api/wire"
	"gridstake/internal/engine/claims"
	"gridstake/internal/land"
	"gridstake/internal/store"
)

// AppendClaim appends a claim.
func AppendClaim(b wire.Buffer, c *land.Claim) wire.Buffer {
	b = b.Raw(`{"id":`).Int(int64(c.ID)).Raw(`,"asteroid":`).Quote(c.Asteroid)
	if c.Owner != "" {
		b = b.Raw(`,"owner":`).Quote(c.Owner)
	}
	if c.Ref != "" {
		b = b.Raw(`,"ref":`).Quote(c.Ref)
	}
	b = b.Raw(`,"plot":[`)
	for i, corner := range c.Plot.Corners() {
		b = b.Comma(i).XY(int64(corner.X), int64(corner.Y))
	}
	b = b.Raw(`],"longest_side":`).Int(int64(c.Plot.LongestSide())).Raw(`,"staked_at":`).Time(c.StakedAt)
	if c.IsHold() {
		b = b.Raw(`,"expires_at":`).Time(c.ExpiresAt)
	}
	if c.Replaces != 0 {
		b = b.Raw(`,"replaces":`).Int(int64(c.Replaces))
	}
	return b.Raw("}")
}

// AppendStanding appends the reply to a check.
func AppendStanding(b wire.Buffer, s *store.Standing) wire.Buffer {
	b = b.Raw(`{"staked":`).Bool(s.Staked).Raw(`,"last":`).Bool(s.Last)
	if s.Staked {
		b = AppendClaim(b.Raw(`,"claim":`), &s.Claim)
	}
	return b.Raw("}")
}

// AppendPage appends a page of claims.
func AppendPage(b wire.Buffer, p *store.Page) wire.Buffer {
	b = b.Raw(`{"claims":[`)
	for i := range p.Claims {
		b = AppendClaim(b.Comma(i), &p.Claims[i])
	}
	b = b.Raw(`],"position":`).Int(int64(p.Position))
	b = appendChecksum(b.Raw(`,"checksum":"`), p.Checksum).Raw(`"`)
	return appendCursor(b, p.Next != 0, p.Next).Raw("}")
}

func appendCursor(b wire.Buffer, more bool, after land.Position) wire.Buffer {
	if !more {
		return b
	}
	return b.Raw(`,"next_cursor":"`).Int(int64(after)).Raw(`"`)
}

// Status returns the status of a change of this kind that was not refused.
func (k Kind) Status(o *claims.Outcome) int {
	switch {
	case k == Release:
		return http.StatusNoContent
	case k == Confirm || o.Repeated:
		return http.StatusOK
	}
	return http.StatusCreated
}

// AppendResults appends the reply to a batch or a transaction, given the outcome of each of its items.
func AppendResults(b wire.Buffer, items []Item, outcomes []claims.Outcome) wire.Buffer {
	b = b.Raw(`{"results":[`)
	for i := range outcomes {
		b = appendResult(b.Comma(i), items[i].Kind, &outcomes[i])
	}
	return b.Raw("]}")
}

func appendResult(b wire.Buffer, kind Kind, o *claims.Outcome) wire.Buffer {
	b = b.Raw(`{"status":`)
	if o.Refusal != nil {
		p := problem.From(o.Refusal)
		return AppendProblem(b.Int(int64(p.Status)).Raw(`,"problem":`), p).Raw("}")
	}
	b = b.Int(int64(kind.Status(o)))
	if kind != Release {
		b = AppendClaim(b.Raw(`,"claim":`), &o.Claim)
	}
	return b.Raw("}")
}

// Released is the reply of DELETE /claims.
type Released struct {
	Released int  `json:"released"`
	More     bool `json:"more"`
}

// AppendEvent appends an event, as the history and the feed have it.
func AppendEvent(b wire.Buffer, e *land.Event) wire.Buffer {
	b = b.Raw(`{"position":`).Int(int64(e.Position)).Raw(`,"type":`).Quote(string(e.Type)).Raw(`,"at":`).Time(e.At)
	if e.By != "" {
		b = b.Raw(`,"by":`).Quote(e.By)
	}
	if e.Reason != "" {
		b = b.Raw(`,"reason":`).Quote(string(e.Reason))
	}
	b = AppendClaim(b.Raw(`,"claim":`), &e.Claim)
	return appendChecksum(b.Raw(`,"checksum":"`), e.Checksum).Raw(`"}`)
}

// AppendHistory appends a page of history.
func AppendHistory(b wire.Buffer, c *claims.HistoryPage) wire.Buffer {
	b = b.Raw(`{"events":[`)
	for i := range c.Events {
		b = AppendEvent(b.Comma(i), &c.Events[i])
	}
	return appendCursor(b.Raw("]"), c.More, c.End).Raw("}")
}

// appendChecksum appends the checksum of a history, in hexadecimal.
func appendChecksum(b wire.Buffer, checksum uint64) wire.Buffer {
	var bytes [8]byte
	binary.BigEndian.PutUint64(bytes[:], checksum)
	return hex.AppendEncode(b, bytes[:])
}

// FormatChecksum returns the checksum of a history, for a header.
func FormatChecksum(checksum uint64) string { return string(appendChecksum(nil, checksum)) }

// AppendProblem appends a problem document. It has no type, so by RFC 9457 its title is that of its status.
func AppendProblem(b wire.Buffer, p *problem.Error) wire.Buffer {
	b = b.Raw(`{"title":`).Quote(http.StatusText(p.Status)).Raw(`,"status":`).Int(int64(p.Status)).
		Raw(`,"code":`).Quote(p.Code).Raw(`,"detail":`).Quote(p.Detail)
	if p.Index != nil {
		b = b.Raw(`,"index":`).Int(int64(*p.Index))
	}
	if len(p.Fields) > 0 {
		b = b.Raw(`,"errors":[`)
		for i, f := range p.Fields {
			b = b.Comma(i).Raw(`{"pointer":`).Quote(f.Pointer).Raw(`,"detail":`).Quote(f.Detail).Raw("}")
		}
		b = b.Raw("]")
	}
	if p.Conflict != nil {
		b = AppendClaim(b.Raw(`,"conflict":`), p.Conflict)
	}
	return b.Raw("}")
}
