package journal

import (
	"context"
	"iter"

	"gridstake/internal/land"
)

// A Fetch appends up to limit events to a slice, from a position on and in order, in one short transaction.
type Fetch func(ctx context.Context, events []land.Event, from land.Position, limit int) ([]land.Event, error)

// Pages start small, as most readers want few events, and double up to lastPage.
const firstPage, lastPage = 128, 4096

// ReadPages is Source.Read for a driver that can fetch a page.
func ReadPages(ctx context.Context, after land.Position, fetch Fetch) iter.Seq2[land.Event, error] {
	return func(yield func(land.Event, error) bool) {
		var page []land.Event
		seen := land.Mark{Position: after}
		for size := firstPage; ; size = min(2*size, lastPage) {
			// Each page repeats the last event of the one before, which ties their chains together.
			var err error
			if page, err = fetch(ctx, page[:0], max(seen.Position, 1), size); err != nil {
				yield(land.Event{}, err)
				return
			}
			if size == firstPage && after > 0 && len(page) > 0 {
				seen.Checksum = page[0].Checksum
			}
			events, err := Since(seen, page)
			if err != nil {
				yield(land.Event{}, err)
				return
			}
			for _, e := range events {
				if seen = e.Mark; !yield(e, nil) {
					return
				}
			}
			if len(page) < size {
				return
			}
		}
	}
}

// ReadUpTo yields the events after a position up to a head that the journal had, and fails unless it gets there.
func ReadUpTo(ctx context.Context, from Source, after land.Position, head land.Mark) iter.Seq2[land.Event, error] {
	return func(yield func(land.Event, error) bool) {
		if after == head.Position {
			return
		}
		for e, err := range from.Read(ctx, after) {
			if err == nil && e.Position == head.Position && e.Mark != head {
				break
			}
			if !yield(e, err) || err != nil || e.Mark == head {
				return
			}
		}
		yield(land.Event{}, Diverged(head))
	}
}

// ReadBatches is ReadUpTo, some events at a time. Each batch overwrites the one before.
func ReadBatches(ctx context.Context, from Source, after land.Position, head land.Mark, size int) iter.Seq2[[]land.Event, error] {
	return func(yield func([]land.Event, error) bool) {
		var batch []land.Event
		for e, err := range ReadUpTo(ctx, from, after, head) {
			if err != nil {
				yield(nil, err)
				return
			}
			if batch = append(batch, e); len(batch) == size || e.Mark == head {
				if !yield(batch, nil) {
					return
				}
				batch = batch[:0]
			}
		}
	}
}
