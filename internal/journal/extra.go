package journal

import (
	"time"

	"github.com/go-json-experiment/json"

	"gridstake/internal/land"
)

// Format 2 adds one type of row, and the column extra: a JSON object with whatever has no column of its own.
// A row that uses neither is a row of format 1, and has the same checksum.
//
// Format 3 adds only the member admin_only. An older replica would not enforce that rule, so it must stop.

const typeConfirmed = "confirmed"

// formatOfType is the format that added each type of row.
var formatOfType = map[string]int{typeStaked: 1, typeReleased: 1, typeAsteroidPut: 1, typeNoop: 1, typeConfirmed: 2}

// formatOf returns the oldest format that can hold an event and its row.
func formatOf(e *land.Event, row *Row) int {
	switch {
	case row.HasRules() && e.Asteroid.Rules.AdminOnly:
		return 3
	case row.Extra != "":
		return 2
	default:
		return formatOfType[row.Type]
	}
}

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

// extra is the JSON of the extra column. A copy encodes each event again under its old checksum, so an event must give
// the same bytes in every release: keep the members' names and order, and add new ones last.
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
