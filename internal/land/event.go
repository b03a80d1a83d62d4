package land

import "time"

// A Position is an event's place in the journal. The first is 1, and there are no gaps.
type Position int64

// A Mark names a whole history: the checksum of an event covers every event before it.
// The zero Mark is the empty history.
type Mark struct {
	Position Position
	Checksum uint64
}

// An EventType is spelt as the journal stores it.
type EventType string

// The types of event. A Noop changes nothing: committing one proves that all before it is durable.
const (
	Staked      EventType = "staked"
	Released    EventType = "released"
	Confirmed   EventType = "confirmed"
	AsteroidPut EventType = "asteroid put"
	Noop        EventType = "noop"
)

// A Reason says why a claim was released. A plain release has none.
type Reason string

// The reasons, spelt as the journal stores them.
const (
	Expired     Reason = "expired"
	Transferred Reason = "transferred"
	Resized     Reason = "resized"
)

// An Event is one change to the registry.
type Event struct {
	Mark
	Type EventType
	At   time.Time // whole milliseconds, in UTC
	By   string    // the subject of the token that asked for it, if any

	// Claim is the whole claim: as it was granted, as it stood when it was released, or as it stands once confirmed.
	Claim    Claim
	Reason   Reason    // for Released
	Asteroid *Asteroid // for AsteroidPut
}

// AboutClaim reports whether e is part of a claim's history.
func (e *Event) AboutClaim() bool {
	return e.Type == Staked || e.Type == Released || e.Type == Confirmed
}

// An EventFilter selects from the history of claims. A field that is zero selects all.
type EventFilter struct {
	Filter
	Since, Until time.Time // events with Since <= At < Until
}

// Selects reports whether f selects e.
func (f *EventFilter) Selects(e *Event) bool {
	return e.AboutClaim() && f.Match(e.Claim) &&
		(f.Since.IsZero() || !e.At.Before(f.Since)) &&
		(f.Until.IsZero() || e.At.Before(f.Until))
}
