package claims

import (
	"context"
	"fmt"

	"gridstake/internal/land"
)

const (
	// maxScan bounds the events that one page of history looks at.
	maxScan = 20_000
	// maxHistorians may be reading the journal, or waiting to.
	maxHistorians = 64
)

// A Chapter is a stretch of the history of claims.
type Chapter struct {
	Events []land.Event  // those that matched
	End    land.Position // the last event looked at, after which the next chapter starts
	More   bool          // the journal went on after End
}

// History returns up to limit of the stakes and releases after a position that match a filter, oldest first.
func (r *Registry) History(ctx context.Context, f land.Filter, after land.Position, limit int) (Chapter, error) {
	feed, err := r.Follow(ctx, f, &after)
	if err != nil {
		return Chapter{}, err
	}
	return feed.Next(ctx, limit)
}

// A Feed reads the history of claims on from a position, with no gap and no repeat.
// It holds nothing in the registry, so one that is slow or forgotten costs nobody anything.
type Feed struct {
	registry *Registry
	filter   land.Filter
	position land.Position
}

// Follow starts a feed after a position, or from now if that is nil.
func (r *Registry) Follow(ctx context.Context, f land.Filter, after *land.Position) (*Feed, error) {
	if err := r.catchUp(ctx, f.Asteroid); err != nil {
		return nil, err
	}
	// The store gets each batch a moment sooner, and a client may already have been told its position.
	head := r.recent.head()
	for shown := r.store.Position(); head < shown; head = r.recent.head() {
		<-r.recent.past(head)
	}
	if after == nil {
		after = &head
	}
	if *after > head {
		return nil, fmt.Errorf("%w: %d is asked for, and the last is %d", ErrPastEnd, *after, head)
	}
	return &Feed{r, f, *after}, nil
}

// Position is the last event that the feed has looked at.
func (f *Feed) Position() land.Position { return f.position }

// Ready returns a channel that is closed once Next has something to look at.
func (f *Feed) Ready() <-chan struct{} { return f.registry.recent.past(f.position) }

// Next returns up to limit events without waiting for any.
func (f *Feed) Next(ctx context.Context, limit int) (Chapter, error) {
	r := f.registry
	if err := r.readable(); err != nil {
		return Chapter{}, err
	}
	// The journal may go on past the head, but with rows that are not yet known to be durable.
	head := r.recent.head()
	chapter, end := Chapter{End: f.position}, min(head, f.position+maxScan)
	visit := func(e *land.Event) bool {
		if e.AboutClaim() && f.filter.Match(e.Claim) {
			if len(chapter.Events) == limit {
				return false
			}
			chapter.Events = append(chapter.Events, *e)
		}
		chapter.End = e.Position
		return e.Position < end
	}
	if f.position < end && !r.recent.scan(f.position, visit) {
		if err := r.scanJournal(ctx, f.position, visit); err != nil {
			return Chapter{}, err
		}
	}
	f.position, chapter.More = chapter.End, chapter.End < head
	return chapter, nil
}

// scanJournal shows visit the events after a position until it returns false.
func (r *Registry) scanJournal(ctx context.Context, after land.Position, visit func(*land.Event) bool) error {
	defer r.historians.Add(-1)
	if r.historians.Add(1) > maxHistorians {
		return errHistoryBusy
	}
	select {
	case r.historian <- struct{}{}:
		defer func() { <-r.historian }()
	case <-ctx.Done():
		return ctx.Err()
	}
	for e, err := range r.journal.Read(ctx, after) {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			r.config.Log.Error("cannot read the history", "error", err)
			return errFailing
		}
		if !visit(&e) {
			return nil
		}
	}
	return errDiverged
}
