package claims

import (
	"context"
	"fmt"
	"math"

	"gridstake/internal/journal"
	"gridstake/internal/land"
)

// This file reads past events: the last ones from memory, and older ones from the journal.
// It never reads past the last event in memory, as later rows are not yet known to be durable.

// A HistoryPage is a stretch of the history of claims.
type HistoryPage struct {
	Events []land.Event  // those that matched
	End    land.Position // the last event looked at, after which the next page starts
	More   bool          // the journal went on after End
}

// SearchHistory returns up to limit of the events after a position that a filter selects, oldest first.
// Its work is bounded, but may take a core and a connection for a second, so the caller shares such calls out.
func (r Reader) SearchHistory(ctx context.Context, f land.EventFilter, after land.Position, limit int) (HistoryPage, error) {
	if _, err := r.Locate(ctx, Place{After: &after}); err != nil {
		return HistoryPage{}, err
	}
	return r.registry.historyPage(ctx, f, after, math.MaxInt64, limit)
}

// Events returns the history of claims over the n positions after one, or as many of them as there are yet.
func (r *Registry) Events(ctx context.Context, after land.Position, n int) (HistoryPage, error) {
	if err := r.readable(); err != nil {
		return HistoryPage{}, err
	}
	return r.historyPage(ctx, land.EventFilter{}, after, after+land.Position(n), n)
}

func (r *Registry) historyPage(ctx context.Context, f land.EventFilter, after, through land.Position, limit int) (HistoryPage, error) {
	head := r.Head()
	through = min(through, head)
	events, end, remembered := r.recent.search(f, after, through, limit)
	if !remembered {
		var err error
		if events, end, err = r.journal.Search(ctx, f, after, through, limit); err != nil {
			return HistoryPage{}, r.explain(ctx, err)
		}
	}
	return HistoryPage{events, end, end < head}, nil
}

// Head is the position of the last event that followers may see.
func (r *Registry) Head() land.Position { return r.recent.head() }

// Past returns a channel that is closed once there is an event after a position, or when an outage starts.
func (r *Registry) Past(position land.Position) <-chan struct{} { return r.recent.past(position) }

// A Place is where a follower asks to start.
type Place struct {
	After    *land.Position // nil for now
	Checksum *uint64        // if set, what the follower knows as the checksum of the event at After
}

// Locate returns the position after which a follower starts.
func (r Reader) Locate(ctx context.Context, place Place) (land.Position, error) {
	// The store gets each commit a moment sooner, and a client may already have been told its position.
	shown := r.registry.store.Revision().Position
	for r.registry.Head() < shown {
		<-r.registry.Past(shown - 1)
	}
	head := r.registry.Head()
	switch {
	case place.After == nil:
		return head, nil
	case *place.After > head && place.Checksum != nil:
		return 0, fmt.Errorf("%w: it ends at %d, before %d", ErrDiverged, head, *place.After)
	case *place.After > head:
		return 0, fmt.Errorf("%w: %d is asked for, and the last is %d", ErrPastEnd, *place.After, head)
	case place.Checksum != nil:
		return *place.After, r.registry.checkRevision(ctx, land.Revision{Position: *place.After, Checksum: *place.Checksum})
	}
	return *place.After, nil
}

// checkRevision returns ErrDiverged unless a revision, whose position the journal has reached, is part of its history.
func (r *Registry) checkRevision(ctx context.Context, revision land.Revision) error {
	checksum, remembered := r.recent.checksum(revision.Position)
	if !remembered && revision.Position > 0 {
		e, err := eventAt(ctx, r.journal, revision.Position)
		if err != nil {
			return r.explain(ctx, err)
		}
		checksum = e.Checksum
	}
	if checksum != revision.Checksum {
		return fmt.Errorf("%w: event %d has another checksum", ErrDiverged, revision.Position)
	}
	return nil
}

// explain logs a failure of the journal, and returns what the client is told instead.
func (r *Registry) explain(ctx context.Context, err error) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case r.health.haltIfFatal(err):
		return r.health.turnedAway()
	}
	r.config.Log.Error("cannot read the history", "error", err)
	return errFailing
}

// eventAt reads the event at a position that the journal is known to have reached.
func eventAt(ctx context.Context, source journal.Reader, position land.Position) (land.Event, error) {
	for e, err := range source.Read(ctx, position-1) {
		return e, err
	}
	return land.Event{}, journal.Diverged(land.Revision{Position: position})
}
