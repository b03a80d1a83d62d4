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

// A HistoryPage is one page of the history.
type HistoryPage struct {
	Events []land.Event  // those that matched
	End    land.Position // the last event looked at, after which the next page starts
	More   bool          // the journal went on after End
}

// SearchHistory returns up to limit of the events after a position that a filter selects, oldest first.
// Its work is bounded, but may take a core and a connection for a second, so the caller schedules such calls.
func (r Reader) SearchHistory(
	ctx context.Context, f land.EventFilter, after land.Position, limit int,
) (HistoryPage, error) {
	if err := r.registry.checkReached(after); err != nil {
		return HistoryPage{}, err
	}
	return r.registry.historyPage(ctx, f, after, math.MaxInt64, limit)
}

// Events returns the n events after a position, of every type, or as many of them as there are yet.
func (r *Registry) Events(ctx context.Context, after land.Position, n int) ([]land.Event, error) {
	if err := r.checkReadable(); err != nil {
		return nil, err
	}
	page, err := r.historyPage(ctx, land.EventFilter{Types: land.AllEvents}, after, after+land.Position(n), n)
	return page.Events, err
}

func (r *Registry) historyPage(
	ctx context.Context, f land.EventFilter, after, through land.Position, limit int,
) (HistoryPage, error) {
	head := r.Head()
	through = min(through, head)
	events, end, remembered := r.recent.search(f, after, through, limit)
	if !remembered {
		var err error
		if events, end, err = r.journal.Search(ctx, f, after, through, limit); err != nil {
			return HistoryPage{}, r.clientError(ctx, err)
		}
	}
	return HistoryPage{events, end, end < head}, nil
}

// Head is the position of the last event that followers may see.
func (r *Registry) Head() land.Position { return r.recent.head() }

// NotifyAfter returns a channel that is closed once there is an event after a position, or when an outage starts.
func (r *Registry) NotifyAfter(position land.Position) <-chan struct{} {
	return r.recent.notifyAfter(position)
}

// Position is that of the last event that any client may have been told of.
func (r Reader) Position() land.Position { return r.registry.store.Revision().Position }

// EventAt returns the event at a position, or ErrPastEnd. At position 0 it returns the zero Event.
func (r Reader) EventAt(ctx context.Context, position land.Position) (land.Event, error) {
	if err := r.registry.checkReached(position); err != nil || position == 0 {
		return land.Event{}, err
	}
	if e, remembered := r.registry.recent.event(position); remembered {
		return e, nil
	}
	e, err := eventAt(ctx, r.registry.journal, position)
	if err != nil {
		return e, r.registry.clientError(ctx, err)
	}
	return e, nil
}

// checkReached returns ErrPastEnd for a position that the journal has not reached.
func (r *Registry) checkReached(position land.Position) error {
	// The store gets each commit a moment before recent does, and a client may already have been told its position.
	shown := r.store.Revision().Position
	for r.Head() < shown {
		<-r.NotifyAfter(shown - 1)
	}
	if head := r.Head(); position > head {
		return fmt.Errorf("%w: %d is asked for, and it ends at %d", ErrPastEnd, position, head)
	}
	return nil
}

// clientError logs a failure of the journal, and returns what the client is told instead.
func (r *Registry) clientError(ctx context.Context, err error) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case r.health.haltIfFatal(err):
		return r.health.unavailable()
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
