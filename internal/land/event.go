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
	AsteroidPut EventType = "asteroid put"
	Noop        EventType = "noop"
)

// An Event is one change to the registry.
type Event struct {
	Mark
	Type     EventType
	At       time.Time // whole milliseconds, in UTC
	By       string    // the subject of the token that asked for it, if any
	Claim    Claim     // for Staked and Released
	Asteroid *Asteroid // for AsteroidPut
}

// AboutClaim reports whether e is part of a claim's history.
func (e *Event) AboutClaim() bool { return e.Type == Staked || e.Type == Released }
