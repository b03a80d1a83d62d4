package journal

import (
	"fmt"

	"github.com/go-json-experiment/json"

	"gridstake/internal/land"
)

// formatOfType is the format that added each type of row.
var formatOfType = map[string]int{typeStaked: 1, typeReleased: 1, typeAsteroidPut: 1, typeNoop: 1, typeConfirmed: 2}

// AppendRows appends the rows that store events. It also returns the oldest format that can hold them.
func AppendRows(rows []Row, events []land.Event) (_ []Row, format int, err error) {
	format = 1
	for i := range events {
		row, rules := rowOf(&events[i])
		if rules != nil {
			text, err := json.Marshal(rules)
			if err != nil {
				return nil, 0, fmt.Errorf("the rules of %s: %w", row.Asteroid, err)
			}
			row.Rules = string(text)
		}
		needed, known := formatOfType[row.Type]
		if !known {
			return nil, 0, fmt.Errorf("no format has events of the type %q", row.Type)
		}
		if row.Extra != "" {
			needed = max(needed, 2)
		}
		if row.hasRules() && events[i].Asteroid.Rules.AdminOnly {
			needed = 3
		}
		format = max(format, needed)
		rows = append(rows, row)
	}
	return rows, format, nil
}

// rowOf returns an event's row without its rules column, and the values for that.
func rowOf(e *land.Event) (Row, *storedRules) {
	x := extraOf(e)
	row := Row{Position: int64(e.Position), Type: string(e.Type), At: e.At, Actor: e.By, Checksum: int64(e.Checksum), Extra: x.text()}
	c := &e.Claim
	if row.hasClaim() {
		row.Asteroid, row.Owner = c.Asteroid, c.Owner
		row.X1, row.Y1 = int64(c.Plot.Min.X), int64(c.Plot.Min.Y)
		row.X2, row.Y2 = int64(c.Plot.Max.X), int64(c.Plot.Max.Y)
	}
	if row.repeatsClaim() {
		row.ClaimID, row.StakedAt = int64(c.ID), c.StakedAt
	}
	if !row.hasRules() {
		return row, nil
	}
	row.Asteroid = e.Asteroid.Name
	r := &e.Asteroid.Rules
	return row, &storedRules{
		Bounds:  [4]int32{r.Bounds.Min.X, r.Bounds.Min.Y, r.Bounds.Max.X, r.Bounds.Max.Y},
		OpensAt: r.OpensAt, ClosesAt: r.ClosesAt,
		MaxSide: r.MaxSide, MaxClaimsPerOwner: r.MaxClaimsPerOwner, AllowOverlaps: r.AllowOverlaps,
	}
}

func (row *Row) mark() land.Mark {
	return land.Mark{Position: land.Position(row.Position), Checksum: uint64(row.Checksum)}
}

// eventAfter checks that the row is the one that was sealed after a mark, and returns its event.
func (row *Row) eventAfter(before land.Mark) (land.Event, error) {
	if _, known := formatOfType[row.Type]; !known {
		return land.Event{}, fmt.Errorf("%w: event %d has the unknown type %.40q", ErrNewer, row.Position, row.Type)
	}
	var rules *storedRules
	if row.hasRules() {
		rules = new(storedRules)
		if err := json.Unmarshal([]byte(row.Rules), rules); err != nil {
			return land.Event{}, fmt.Errorf("%w: the rules in event %d cannot be read: %w", ErrDamaged, row.Position, err)
		}
	}
	if row.mark() != (land.Mark{Position: before.Position + 1, Checksum: checksum(before.Checksum, row, rules)}) {
		return land.Event{}, damagedAt(before.Position + 1)
	}
	e := row.event(rules)
	if row.Extra != "" {
		var x extra
		// The checksum holds, so this is what its writer meant.
		if err := json.Unmarshal([]byte(row.Extra), &x, json.RejectUnknownMembers(true)); err != nil {
			return land.Event{}, fmt.Errorf("%w: event %d cannot be read: %w", ErrNewer, row.Position, err)
		}
		x.addTo(&e)
	}
	return e, nil
}

// event returns what the columns of format 1 say.
func (row *Row) event(r *storedRules) land.Event {
	e := land.Event{Mark: row.mark(), Type: land.EventType(row.Type), At: row.At.UTC(), By: row.Actor}
	if row.hasClaim() {
		e.Claim = land.Claim{
			ID: e.Position, Asteroid: row.Asteroid, Owner: row.Owner, StakedAt: e.At,
			Plot: plot(int32(row.X1), int32(row.Y1), int32(row.X2), int32(row.Y2)),
		}
	}
	if row.repeatsClaim() {
		e.Claim.ID, e.Claim.StakedAt = land.Position(row.ClaimID), row.StakedAt.UTC()
	}
	if row.hasRules() {
		e.Asteroid = &land.Asteroid{Name: row.Asteroid, Rules: land.Rules{
			Bounds:  plot(r.Bounds[0], r.Bounds[1], r.Bounds[2], r.Bounds[3]),
			OpensAt: r.OpensAt, ClosesAt: r.ClosesAt,
			MaxSide: r.MaxSide, MaxClaimsPerOwner: r.MaxClaimsPerOwner, AllowOverlaps: r.AllowOverlaps,
		}}
	}
	return e
}

func plot(x1, y1, x2, y2 int32) land.Plot {
	return land.Plot{Min: land.Coord{X: x1, Y: y1}, Max: land.Coord{X: x2, Y: y2}}
}
