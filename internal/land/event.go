package land

import (
	"cmp"
	"slices"
	"time"
)

// A Position is an event's place in the journal. The first is 1, and there are no gaps.
type Position int64

// A Revision is a position with its checksum. It identifies a whole history, as a commit hash does in git, because
// the checksum of an event covers every event before it. The zero Revision is the empty history.
type Revision struct {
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
	Revision
	Type EventType
	At   time.Time // whole milliseconds, in UTC
	By   string    // the subject of the token that asked for it, if any

	// Claim is the whole claim: as it was granted, as it stood when it was released, or as it stands once confirmed.
	Claim    Claim
	Reason   Reason    // for Released
	Asteroid *Asteroid // for AsteroidPut
}

// AboutClaim reports whether e is part of a claim's history.
func (e *Event) AboutClaim() bool { return ClaimEvents.Has(e.Type) }

// EventTypes is a set of types of event.
type EventTypes uint8

// eventTypes has the type that each bit of an EventTypes stands for.
var eventTypes = []EventType{Staked, Confirmed, Released, AsteroidPut, Noop}

// ClaimEvents are the types that are about one claim.
var ClaimEvents = TypesOf(Staked, Confirmed, Released)

// AllEvents is every type.
var AllEvents = TypesOf(eventTypes...)

// TypesOf returns the set of some types.
func TypesOf(types ...EventType) (set EventTypes) {
	for _, t := range types {
		if bit := slices.Index(eventTypes, t); bit >= 0 {
			set |= 1 << bit
		}
	}
	return set
}

// Has reports whether t is in the set.
func (set EventTypes) Has(t EventType) bool { return set&TypesOf(t) != 0 }

// List returns the types in the set.
func (set EventTypes) List() []EventType {
	return slices.DeleteFunc(slices.Clone(eventTypes), func(t EventType) bool { return !set.Has(t) })
}

// An EventFilter selects from the history. The zero EventFilter selects every event about a claim.
type EventFilter struct {
	Filter
	Since, Until time.Time  // events with Since <= At < Until; a zero time sets no limit
	Types        EventTypes // zero for ClaimEvents
}

// SelectedTypes returns the types of event that f can select. A change of rules has no owner, ref or plot,
// so a filter on one of those never selects it.
func (f *EventFilter) SelectedTypes() EventTypes {
	types := cmp.Or(f.Types, ClaimEvents)
	if f.Filter != (Filter{Asteroid: f.Asteroid}) {
		types &= ClaimEvents
	}
	return types
}

// Selects reports whether f selects e.
func (f *EventFilter) Selects(e *Event) bool {
	switch {
	case !f.SelectedTypes().Has(e.Type), e.At.Before(f.Since), !f.Until.IsZero() && !e.At.Before(f.Until):
		return false
	case e.Type == AsteroidPut:
		return f.Asteroid == "" || f.Asteroid == e.Asteroid.Name
	}
	return f.Match(e.Claim)
}
