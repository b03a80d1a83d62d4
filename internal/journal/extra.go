package journal

import (
	"time"

	"github.com/go-json-experiment/json"

	"gridstake/internal/land"
)

// Format 2 adds one type of row, and the column extra: a JSON object with whatever has no column of its own.
// A row that uses neither is a row of format 1, and has the same checksum.
//
// Format 3 adds only the field admin_only to that object.

const typeConfirmed = "confirmed"

// hasKnownType reports whether some format up to NewestFormat has the row's type.
func (row *Row) hasKnownType() bool { return row.HasClaim() || row.HasRules() || row.Type == typeNoop }

// ExtraColumn returns the SQL for the extra column of a table at some format. Format 1 has none.
func ExtraColumn(format int) string {
	if format == 1 {
		return "CAST(NULL AS json)"
	}
	return "extra"
}

// format2 appends to the digest of format 1. The extra column is hashed as its stored bytes.
func (d digest) format2(row *Row) digest {
	if row.Type == typeConfirmed {
		d = d.claim(row, row.ClaimID, row.StakedAt)
	}
	if row.Extra != "" {
		d = d.text(row.Extra)
	}
	return d
}

// extra is the JSON of the extra column. A copy encodes each event again under its old checksum, so an event must give
// the same bytes in every release: keep the fields' names and order, and add new ones last.
type extra struct {
	Ref         string        `json:"ref,omitzero"`
	StakedAt    *time.Time    `json:"staked_at,omitzero"` // of a stake whose claim is older than its event
	ExpiresAt   time.Time     `json:"expires_at,omitzero"`
	Replaces    land.Position `json:"replaces,omitzero"`
	Origin      land.Reason   `json:"origin,omitzero"`
	Reason      land.Reason   `json:"reason,omitzero"`
	HoldSeconds int64         `json:"hold_seconds,omitzero"`
	AdminOnly   bool          `json:"admin_only,omitzero"`
}

func extraOf(e *land.Event) extra {
	c := &e.Claim
	x := extra{Ref: c.Ref, ExpiresAt: c.ExpiresAt.UTC(), Replaces: c.Replaces, Origin: c.Origin, Reason: e.Reason}
	if e.Type == land.Staked && !c.StakedAt.Equal(e.At) {
		x.StakedAt = new(c.StakedAt.UTC())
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

// text returns the column, which is empty if there is nothing to store.
func (x extra) text() (string, error) {
	if x == (extra{}) {
		return "", nil
	}
	text, err := json.Marshal(x)
	return string(text), err
}
