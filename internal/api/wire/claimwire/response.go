package claimwire

import (
	"encoding/binary"
	"encoding/hex"
	"net/http"

	"github.com/go-json-experiment/json"

	"gridstake/internal/api/problem"
	"gridstake/internal/api/wire"
	"gridstake/internal/engine/claims"
	"gridstake/internal/land"
	"gridstake/internal/store"
)

// AppendClaim appends a claim.
func (v Viewer) AppendClaim(b wire.Buffer, c *land.Claim) wire.Buffer {
	b = b.Raw(`{"id":`).Int(int64(c.ID)).Raw(`,"asteroid":`).Quote(c.Asteroid)
	owner, ref, inFull := v.redact(c)
	if owner != "" {
		b = b.Raw(`,"owner":`).Quote(owner)
	}
	if ref != "" {
		b = b.Raw(`,"ref":`).Quote(ref)
	}
	if !inFull {
		b = b.Raw(`,"redacted":true`)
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

// AppendStanding appends the response to a check.
func (v Viewer) AppendStanding(b wire.Buffer, s *store.Standing) wire.Buffer {
	b = b.Raw(`{"staked":`).Bool(s.Staked).Raw(`,"last":`).Bool(s.Last)
	if s.Staked {
		b = v.AppendClaim(b.Raw(`,"claim":`), &s.Claim)
	}
	return b.Raw("}")
}

// AppendPage appends a page of claims, given the event at its position.
func (v Viewer) AppendPage(b wire.Buffer, p *store.Page, asOf *land.Event) wire.Buffer {
	b = b.Raw(`{"claims":[`)
	for i := range p.Claims {
		b = v.AppendClaim(b.Comma(i), &p.Claims[i])
	}
	b = b.Raw(`],"position":`).Int(int64(p.Position))
	b = appendChecksum(b.Raw(`,"checksum":"`), v.Revision(asOf).Checksum).Raw(`"`)
	return appendCursor(b, p.Next != 0, p.Next).Raw("}")
}

func appendCursor(b wire.Buffer, more bool, after land.Position) wire.Buffer {
	if !more {
		return b
	}
	return b.Raw(`,"next_cursor":"`).Int(int64(after)).Raw(`"`)
}

// Status returns the status of a change of this kind that was not rejected.
func (k Kind) Status(d *claims.Decision) int {
	switch {
	case k == Release:
		return http.StatusNoContent
	case k == Confirm || d.IsRetry:
		return http.StatusOK
	}
	return http.StatusCreated
}

// AppendResults appends the response to a batch or a transaction, given the decision of each of its items.
func (v Viewer) AppendResults(b wire.Buffer, items []Item, decisions []claims.Decision) wire.Buffer {
	b = b.Raw(`{"results":[`)
	for i := range decisions {
		b = v.appendResult(b.Comma(i), items[i].Kind, &decisions[i])
	}
	return b.Raw("]}")
}

func (v Viewer) appendResult(b wire.Buffer, kind Kind, d *claims.Decision) wire.Buffer {
	b = b.Raw(`{"status":`)
	if d.Rejection != nil {
		p := problem.From(d.Rejection)
		return v.AppendProblem(b.Int(int64(p.Status)).Raw(`,"problem":`), p).Raw("}")
	}
	b = b.Int(int64(kind.Status(d)))
	if kind != Release {
		b = v.AppendClaim(b.Raw(`,"claim":`), &d.Claim)
	}
	return b.Raw("}")
}

// Released is the response of DELETE /claims.
type Released struct {
	Released int  `json:"released"`
	More     bool `json:"more"`
}

// AppendEvent appends an event, as the history and the feed have it.
func (v Viewer) AppendEvent(b wire.Buffer, e *land.Event) wire.Buffer {
	b = b.Raw(`{"position":`).Int(int64(e.Position)).Raw(`,"type":`).Quote(TypeName(e.Type)).Raw(`,"at":`).Time(e.At)
	if by := v.actor(e); by != "" {
		b = b.Raw(`,"by":`).Quote(by)
	}
	if e.Reason != "" {
		b = b.Raw(`,"reason":`).Quote(string(e.Reason))
	}
	if e.Type == land.AsteroidPut {
		rules, _ := json.Marshal(namedRulesOf(e.Asteroid.Name, e.Asteroid.Rules)) // Numbers and ASCII cannot fail.
		b = append(b.Raw(`,"asteroid":`), rules...)
	} else {
		b = v.AppendClaim(b.Raw(`,"claim":`), &e.Claim)
	}
	return appendChecksum(b.Raw(`,"checksum":"`), v.Revision(e).Checksum).Raw(`"}`)
}

// TypeName returns the name that the history and the feed have for a type of event.
func TypeName(t land.EventType) string {
	if t == land.AsteroidPut {
		return "rules_changed"
	}
	return string(t)
}

// AppendReady appends the data of a feed's first event.
func AppendReady(b wire.Buffer, after land.Revision) wire.Buffer {
	b = b.Raw(`{"type":"ready","position":`).Int(int64(after.Position))
	return appendChecksum(b.Raw(`,"checksum":"`), after.Checksum).Raw(`"}`)
}

// AppendEventID appends a revision as the id of a feed's event.
func AppendEventID(b wire.Buffer, r land.Revision) wire.Buffer {
	return appendChecksum(b.Int(int64(r.Position)).Raw("-"), r.Checksum)
}

// AppendHistory appends a page of history.
func (v Viewer) AppendHistory(b wire.Buffer, c *claims.HistoryPage) wire.Buffer {
	b = b.Raw(`{"events":[`)
	for i := range c.Events {
		b = v.AppendEvent(b.Comma(i), &c.Events[i])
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
func (v Viewer) AppendProblem(b wire.Buffer, p *problem.Error) wire.Buffer {
	b = b.Raw(`{"title":`).Quote(http.StatusText(p.Status)).Raw(`,"status":`).Int(int64(p.Status)).
		Raw(`,"code":`).Quote(p.Code).Raw(`,"detail":`).Quote(p.Detail)
	if !p.OpensAt.IsZero() {
		b = b.Raw(`,"opens_at":`).Quote(*formatTime(p.OpensAt))
	}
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
		b = v.AppendClaim(b.Raw(`,"conflict":`), p.Conflict)
	}
	return b.Raw("}")
}
