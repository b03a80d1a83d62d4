package journal

import (
	"context"
	"fmt"
	"iter"
	"sync"

	"gridstake/internal/land"
)

// EventsSince checks rows that were read from seen's own position on, and returns the events after it.
func EventsSince(seen land.Revision, rows []Row) ([]land.Event, error) {
	rows, err := rowsAfter(seen, rows)
	if err != nil {
		return nil, err
	}
	events := make([]land.Event, len(rows))
	for i := range rows {
		if events[i], err = rows[i].eventAfter(seen); err != nil {
			return nil, err
		}
		seen = events[i].Revision
	}
	return events, nil
}

// rowsAfter drops the first of some rows, which must be seen's own.
func rowsAfter(seen land.Revision, rows []Row) ([]Row, error) {
	if seen.Position == 0 {
		return rows, nil
	}
	if len(rows) > 0 && rows[0].revision().Position > seen.Position { // No restore or failover leaves a gap.
		return nil, corruptAt(seen.Position)
	}
	if len(rows) == 0 || rows[0].revision() != seen {
		return nil, Diverged(seen)
	}
	return rows[1:], nil
}

// Diverged returns the ErrDiverged for a revision that is gone.
func Diverged(seen land.Revision) error {
	return fmt.Errorf("%w: event %d is gone or is another", ErrDiverged, seen.Position)
}

func corruptAt(position land.Position) error {
	return fmt.Errorf("%w: event %d is missing or does not match its checksum", ErrCorrupt, position)
}

// A Table implements Reader.Read and Reader.Search with a driver's queries, each of which is one short transaction.
type Table struct {
	// Fetch appends up to limit rows to a slice, from a position on and in order.
	Fetch func(ctx context.Context, rows []Row, from land.Position, limit int) ([]Row, error)
	Find  func(ctx context.Context, q Query) ([]Hit, error)
}

// Pages start small, as most readers want few events, and double up to lastPage.
const firstPage, lastPage = 128, 4096

// Read implements Reader.
func (t Table) Read(ctx context.Context, after land.Position) iter.Seq2[land.Event, error] {
	return func(yield func(land.Event, error) bool) {
		var page []Row
		seen := land.Revision{Position: after} // whose checksum the first page will tell
		for size := firstPage; ; size = min(2*size, lastPage) {
			// Each page repeats the last row of the one before, which ties their chains together.
			rows, err := t.Fetch(ctx, page[:0], max(seen.Position, 1), size)
			if page = rows; size == firstPage {
				seen = revisionOfFirst(after, page)
			}
			if err == nil {
				rows, err = rowsAfter(seen, page)
			}
			if err != nil {
				yield(land.Event{}, err)
				return
			}
			for i := range rows {
				e, err := rows[i].eventAfter(seen)
				if !yield(e, err) || err != nil {
					return
				}
				seen = e.Revision
			}
			if len(page) < size {
				return
			}
		}
	}
}

// revisionOfFirst returns the revision at a position, taking its checksum on trust from the rows that start there.
func revisionOfFirst(position land.Position, rows []Row) land.Revision {
	if position == 0 || len(rows) == 0 {
		return land.Revision{Position: position}
	}
	return land.Revision{Position: position, Checksum: rows[0].revision().Checksum}
}

// Between yields the events that lead from one revision to another, and fails unless the journal has just those.
func Between(ctx context.Context, source Reader, from, to land.Revision) iter.Seq2[land.Event, error] {
	return func(yield func(land.Event, error) bool) {
		if from == to {
			return
		}
		for e, err := range source.Read(ctx, from.Position) {
			switch {
			case err != nil:
			case e.Position == from.Position+1 && e.Checksum != checksumOfEvent(from.Checksum, &e):
				err = Diverged(from)
			case e.Position == to.Position && e.Revision != to:
				err = Diverged(to)
			}
			if !yield(e, err) || err != nil || e.Revision == to {
				return
			}
		}
		yield(land.Event{}, Diverged(to))
	}
}

// A Cut says where a chunk of events may end.
type Cut int

const (
	// Anywhere bounds a chunk at ChunkSize events.
	Anywhere Cut = iota
	// BetweenCommits lets a full chunk run on until the time changes. The journal does not mark where a commit ends,
	// but all its events have the same time.
	BetweenCommits
)

const (
	// ChunkSize is how many events fill a chunk.
	ChunkSize = 4096
	// chunksInFlight is how many chunks are in memory at once.
	chunksInFlight = 4
)

// Chunks is Between, a slice at a time. A second goroutine reads ahead and checks the next chunks while the caller
// works on one. No chunk is empty, and its memory is reused once the caller asks for the next.
func Chunks(ctx context.Context, source Reader, from, to land.Revision, cut Cut) iter.Seq2[[]land.Event, error] {
	return func(yield func([]land.Event, error) bool) {
		if from == to {
			return
		}
		ctx, cancel := context.WithCancel(ctx)
		full, spare := make(chan []land.Event, chunksInFlight), make(chan []land.Event, chunksInFlight)
		for range chunksInFlight {
			spare <- nil
		}
		var err error // belongs to the reader until it has closed full
		var reader sync.WaitGroup
		reader.Go(func() {
			defer close(full)
			err = cut.fill(Between(ctx, source, from, to), spare, full)
		})
		defer func() {
			cancel()
			close(spare)
			reader.Wait()
		}()
		for chunk := range full {
			if !yield(chunk, nil) {
				return
			}
			spare <- chunk[:0]
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

// fill takes empty chunks from spare, until that is closed, fills them with events and sends them to full.
func (c Cut) fill(events iter.Seq2[land.Event, error], spare <-chan []land.Event, full chan<- []land.Event) error {
	chunk := <-spare
	for e, err := range events {
		if err != nil {
			return err
		}
		if len(chunk) >= ChunkSize && (c == Anywhere || !e.At.Equal(chunk[len(chunk)-1].At)) {
			full <- chunk
			var wanted bool
			if chunk, wanted = <-spare; !wanted {
				return nil
			}
		}
		chunk = append(chunk, e)
	}
	if len(chunk) > 0 {
		full <- chunk
	}
	return nil
}
