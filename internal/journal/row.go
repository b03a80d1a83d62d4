package journal

import (
	"fmt"
	"time"

	"github.com/go-json-experiment/json"

	"gridstake/internal/land"
)

// Columns lists the columns of the events table, in the order of Row's fields.
const Columns = "position, type, at, actor, asteroid, owner, x1, y1, x2, y2, claim_id, staked_at, rules, checksum"

// A Row is an event as both drivers store it. A field that the event's type has no use for is zero.
type Row struct {
	Position       int64
	Type           string
	At             time.Time
	Actor          string
	Asteroid       string
	Owner          string
	X1, Y1, X2, Y2 int32
	// A released row repeats its claim. A staked row has these two as its Position and At.
	ClaimID  int64
	StakedAt time.Time
	Rules    string // JSON
	Checksum int64
}

// storedRules is the JSON of the rules column.
type storedRules struct {
	Bounds            [4]int32  `json:"bounds,omitzero"` // x1, y1, x2, y2
	OpensAt           time.Time `json:"opens_at,omitzero"`
	ClosesAt          time.Time `json:"closes_at,omitzero"`
	MaxSide           int64     `json:"max_side,omitzero"`
	MaxClaimsPerOwner int64     `json:"max_claims_per_owner,omitzero"`
	AllowOverlaps     bool      `json:"allow_overlaps,omitzero"`
}

// RowOf returns the row that stores an event.
func RowOf(e *land.Event) (Row, error) {
	row := Row{Position: int64(e.Position), Type: string(e.Type), At: e.At, Actor: e.By, Checksum: int64(e.Checksum)}
	if c := &e.Claim; e.AboutClaim() {
		row.Asteroid, row.Owner = c.Asteroid, c.Owner
		row.X1, row.Y1, row.X2, row.Y2 = c.Plot.Min.X, c.Plot.Min.Y, c.Plot.Max.X, c.Plot.Max.Y
		if e.Type == land.Released {
			row.ClaimID, row.StakedAt = int64(c.ID), c.StakedAt
		}
	}
	if a := e.Asteroid; a != nil {
		r, b := a.Rules, a.Rules.Bounds
		rules, err := json.Marshal(storedRules{
			[4]int32{b.Min.X, b.Min.Y, b.Max.X, b.Max.Y}, r.OpensAt, r.ClosesAt, r.MaxSide, r.MaxClaimsPerOwner, r.AllowOverlaps,
		})
		if err != nil {
			return Row{}, fmt.Errorf("the rules of %s: %w", a.Name, err)
		}
		row.Asteroid, row.Rules = a.Name, string(rules)
	}
	return row, nil
}

// Event returns the event that a row stores. It does not check the checksum.
func (row *Row) Event() (land.Event, error) {
	e := land.Event{
		Mark: land.Mark{Position: land.Position(row.Position), Checksum: uint64(row.Checksum)},
		Type: land.EventType(row.Type), At: row.At.UTC(), By: row.Actor,
	}
	switch e.Type {
	case land.Staked:
		e.Claim = row.claim(e.Position, e.At)
	case land.Released:
		e.Claim = row.claim(land.Position(row.ClaimID), row.StakedAt.UTC())
	case land.AsteroidPut:
		var r storedRules
		if err := json.Unmarshal([]byte(row.Rules), &r); err != nil {
			return e, fmt.Errorf("%w: the rules in event %d cannot be read: %w", ErrDamaged, row.Position, err)
		}
		e.Asteroid = &land.Asteroid{Name: row.Asteroid, Rules: land.Rules{
			Bounds:  plot(r.Bounds[0], r.Bounds[1], r.Bounds[2], r.Bounds[3]),
			OpensAt: r.OpensAt, ClosesAt: r.ClosesAt,
			MaxSide: r.MaxSide, MaxClaimsPerOwner: r.MaxClaimsPerOwner, AllowOverlaps: r.AllowOverlaps,
		}}
	case land.Noop:
	default:
		return e, fmt.Errorf("%w: event %d has the unknown type %.40q", ErrDamaged, row.Position, row.Type)
	}
	return e, nil
}

func (row *Row) claim(id land.Position, stakedAt time.Time) land.Claim {
	return land.Claim{ID: id, Asteroid: row.Asteroid, Owner: row.Owner, Plot: plot(row.X1, row.Y1, row.X2, row.Y2), StakedAt: stakedAt}
}

func plot(x1, y1, x2, y2 int32) land.Plot {
	return land.Plot{Min: land.Coord{X: x1, Y: y1}, Max: land.Coord{X: x2, Y: y2}}
}
