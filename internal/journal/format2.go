package journal

import (
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"gridstake/internal/land"
)

// Format 2 adds one type of row, and the column extra: a JSON object with whatever has no column of its own.
// A row that uses neither is a row of format 1, and has the same checksum.
//
// Format 3 adds only the member admin_only. An older replica would not enforce that rule, so it must stop.

const typeConfirmed = "confirmed"

// format2 appends to the digest of format 1. The extra column counts by its stored bytes.
func (d digest) format2(row *Row) digest {
	if row.Type == typeConfirmed {
		d = d.claim(row, row.ClaimID, row.StakedAt)
	}
	if row.Extra != "" {
		d = d.text(row.Extra)
	}
	return d
}

// extra is the JSON of the extra column.
type extra struct {
	Ref         string        `json:"ref,omitzero"`
	StakedAt    *time.Time    `json:"staked_at,omitzero"` // of a stake whose claim is older than its event
	ExpiresAt   time.Time     `json:"expires_at,omitzero"`
	Replaces    land.Position `json:"replaces,omitzero"`
	Origin      land.Reason   `json:"origin,omitzero"`
	Reason      land.Reason   `json:"reason,omitzero"`
	HoldSeconds int64         `json:"hold_seconds,omitzero"`
	AdminOnly   bool          `json:"admin_only,omitzero"` // from format 3
}

func extraOf(e *land.Event) extra {
	c := &e.Claim
	x := extra{Ref: c.Ref, ExpiresAt: c.ExpiresAt, Replaces: c.Replaces, Origin: c.Origin, Reason: e.Reason}
	if e.Type == land.Staked && !c.StakedAt.Equal(e.At) {
		x.StakedAt = &c.StakedAt
	}
	if e.Asteroid != nil {
		x.HoldSeconds, x.AdminOnly = e.Asteroid.Rules.HoldSeconds, e.Asteroid.Rules.AdminOnly
	}
	return x
}

// addTo completes an event that was read from the other columns.
func (x *extra) addTo(e *land.Event) {
	c := &e.Claim
	c.Ref, c.ExpiresAt = x.Ref, x.ExpiresAt
	c.Replaces, c.Origin = x.Replaces, x.Origin
	e.Reason = x.Reason
	if x.StakedAt != nil {
		c.StakedAt = *x.StakedAt
	}
	if e.Asteroid != nil {
		e.Asteroid.Rules.HoldSeconds, e.Asteroid.Rules.AdminOnly = x.HoldSeconds, x.AdminOnly
	}
}

// text returns the column, which is empty if there is nothing to store. A copy encodes each event again under its old
// checksum, so an event must give the same bytes in every release. They are therefore spelt out here.
func (x *extra) text() string {
	if *x == (extra{}) {
		return ""
	}
	o := make(object, 0, 128)
	o = o.text("ref", x.Ref)
	if x.StakedAt != nil {
		o = o.time("staked_at", *x.StakedAt)
	}
	if !x.ExpiresAt.IsZero() {
		o = o.time("expires_at", x.ExpiresAt)
	}
	o = o.int("replaces", int64(x.Replaces))
	o = o.text("origin", string(x.Origin))
	o = o.text("reason", string(x.Reason))
	o = o.int("hold_seconds", x.HoldSeconds)
	if x.AdminOnly {
		o = append(o.name("admin_only"), "true"...)
	}
	return string(append(o, '}'))
}

// An object is a JSON object that is not closed yet. An empty text or a 0 adds no member to it.
type object []byte

func (o object) name(name string) object {
	opening := `,"`
	if len(o) == 0 {
		opening = `{"`
	}
	o = append(o, opening...)
	o = append(o, name...)
	return append(o, `":`...)
}

func (o object) text(name, value string) object {
	if value == "" {
		return o
	}
	o, _ = jsontext.AppendQuote(o.name(name), value) // Its only error is invalid UTF-8, which land refuses.
	return o
}

func (o object) int(name string, value int64) object {
	if value == 0 {
		return o
	}
	return strconv.AppendInt(o.name(name), value, 10)
}

func (o object) time(name string, value time.Time) object {
	o = append(o.name(name), '"')
	o = value.UTC().AppendFormat(o, time.RFC3339Nano)
	return append(o, '"')
}
