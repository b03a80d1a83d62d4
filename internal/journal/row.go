package journal

import (
	"fmt"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/go-json-experiment/json"

	"gridstake/internal/land"
)

// A Row is an event as both drivers store it. An empty text is stored as NULL, and so is a number or a time that the
// row's type has no use for.
type Row struct {
	Position       int64
	Type           string
	At             time.Time
	Actor          string
	Asteroid       string
	Owner          string
	X1, Y1, X2, Y2 int64
	// A later row about a claim repeats it. A staked row has these two as its Position and At.
	ClaimID  int64
	StakedAt time.Time
	Rules    string // JSON
	Checksum int64
	Extra    string // JSON, from format 2
}

// HasClaim reports whether the row uses X1, Y1, X2 and Y2.
func (row *Row) HasClaim() bool { return row.Type == typeStaked || row.RepeatsClaim() }

// RepeatsClaim reports whether the row uses ClaimID and StakedAt.
func (row *Row) RepeatsClaim() bool { return row.Type == typeReleased || row.Type == typeConfirmed }

// HasRules reports whether the row uses Rules.
func (row *Row) HasRules() bool { return row.Type == typeAsteroidPut }

// Seal gives events the positions and checksums with which they follow a revision, and returns the last revision.
// It is for a caller who needs them before Append has run.
func Seal(after land.Revision, events []land.Event) land.Revision {
	for i := range events {
		e := &events[i]
		e.Position = after.Position + 1
		e.Checksum = checksumOfEvent(after.Checksum, e)
		after = e.Revision
	}
	return after
}

func checksumOfEvent(before uint64, e *land.Event) uint64 {
	row, rules := rowOf(e)
	row.Extra, _ = extraOf(e).text() // sealedRow meets the same error, so such an event is never stored.
	return checksum(before, &row, rules)
}

func checksum(before uint64, row *Row, rules *storedRules) uint64 {
	return xxhash.Sum64(make(digest, 0, 256).format1(before, row, rules).format2(row))
}

// Rows is the part of Append that all drivers share. It checks the stored rows, which start with seen's own, and calls
// decide. It returns the rows to insert, for which it reuses the memory of spare.
func (decide Decide) Rows(seen land.Revision, stored []Row, now time.Time, spare []Row) ([]Row, error) {
	missed, err := EventsSince(seen, stored)
	if err != nil {
		return nil, err
	}
	if len(missed) > 0 {
		seen = missed[len(missed)-1].Revision
	}
	events := decide(missed, now)
	rows := slices.Grow(spare[:0], len(events))
	for i := range events {
		row, err := sealedRow(seen, &events[i])
		if err != nil {
			return nil, fmt.Errorf("event %d: %w", seen.Position+1, err)
		}
		rows, seen = append(rows, row), events[i].Revision
	}
	return rows, nil
}

// sealedRow returns the row that stores an event. If the event has no checksum yet, it seals both to follow a revision.
// That is Seal's result, without encoding the event a second time while the journal is locked.
func sealedRow(before land.Revision, e *land.Event) (_ Row, err error) {
	row, rules := rowOf(e)
	if !row.hasKnownType() {
		return Row{}, fmt.Errorf("no format has the type %q", row.Type)
	}
	if rules != nil {
		text, err := json.Marshal(rules)
		if err != nil {
			return Row{}, fmt.Errorf("the rules of %s: %w", row.Asteroid, err)
		}
		row.Rules = string(text)
	}
	if row.Extra, err = extraOf(e).text(); err != nil {
		return Row{}, err
	}
	if e.Checksum == 0 {
		row.Position = int64(before.Position + 1)
		row.Checksum = int64(checksum(before.Checksum, &row, rules))
		e.Revision = row.revision()
	}
	return row, nil
}

// rowOf returns an event's row without its two JSON columns, and the values for its rules.
func rowOf(e *land.Event) (Row, *storedRules) {
	row := Row{Position: int64(e.Position), Type: string(e.Type), At: e.At, Actor: e.By, Checksum: int64(e.Checksum)}
	c := &e.Claim
	if row.HasClaim() {
		row.Asteroid, row.Owner = c.Asteroid, c.Owner
		row.X1, row.Y1 = int64(c.Plot.Min.X), int64(c.Plot.Min.Y)
		row.X2, row.Y2 = int64(c.Plot.Max.X), int64(c.Plot.Max.Y)
	}
	if row.RepeatsClaim() {
		row.ClaimID, row.StakedAt = int64(c.ID), c.StakedAt
	}
	if !row.HasRules() {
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

func (row *Row) revision() land.Revision {
	return land.Revision{Position: land.Position(row.Position), Checksum: uint64(row.Checksum)}
}

// eventAfter checks that the row is the one that was sealed after a revision, and returns its event.
func (row *Row) eventAfter(before land.Revision) (land.Event, error) {
	if !row.hasKnownType() {
		return land.Event{}, fmt.Errorf("%w: event %d has the unknown type %.40q", ErrNewer, row.Position, row.Type)
	}
	var rules *storedRules
	if row.HasRules() {
		rules = new(storedRules)
		if err := json.Unmarshal([]byte(row.Rules), rules); err != nil {
			return land.Event{}, fmt.Errorf("%w: event %d has invalid rules: %w", ErrCorrupt, row.Position, err)
		}
	}
	if row.Position != int64(before.Position+1) || uint64(row.Checksum) != checksum(before.Checksum, row, rules) {
		return land.Event{}, corruptAt(before.Position + 1)
	}
	e := row.event(rules)
	if row.Extra != "" {
		var x extra
		// The checksum matches, so an unknown field comes from a newer release and not from corruption.
		if err := json.Unmarshal([]byte(row.Extra), &x, json.RejectUnknownMembers(true)); err != nil {
			return land.Event{}, fmt.Errorf("%w: event %d cannot be read: %w", ErrNewer, row.Position, err)
		}
		x.addTo(&e)
	}
	return e, nil
}

// event returns what the columns of format 1 say.
func (row *Row) event(r *storedRules) land.Event {
	e := land.Event{Revision: row.revision(), Type: land.EventType(row.Type), At: row.At.UTC(), By: row.Actor}
	if row.HasClaim() {
		e.Claim = land.Claim{
			ID: e.Position, Asteroid: row.Asteroid, Owner: row.Owner, StakedAt: e.At,
			Plot: plot(int32(row.X1), int32(row.Y1), int32(row.X2), int32(row.Y2)),
		}
	}
	if row.RepeatsClaim() {
		e.Claim.ID, e.Claim.StakedAt = land.Position(row.ClaimID), row.StakedAt.UTC()
	}
	if row.HasRules() {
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
