package claims

import (
	"context"
	"errors"
	"time"

	"gridstake/internal/journal"
	"gridstake/internal/land"
	"gridstake/internal/store"
)

const (
	retryLoadEvery = 500 * time.Millisecond
	logWaitEvery   = 20 // tries
)

// load replays the journal, and waits for as long as its database cannot be reached.
func (r *Registry) load(ctx context.Context) error {
	for try := 0; ; try++ {
		started := time.Now()
		err := r.replay(ctx)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err == nil:
			r.config.Log.Info("journal loaded", "events", r.head.Position, "claims", r.store.Len(), "took", time.Since(started))
			// The first commit opens the journal for writing. If that fails, reads may still be served.
			r.report(r.commit(&batch{}))
			r.outage.CompareAndSwap(&errLoading, nil)
			close(r.loaded)
			return nil
		case !errors.Is(err, journal.ErrUnreachable):
			return err
		case try%logWaitEvery == 0:
			r.config.Log.Warn("waiting for the database", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(retryLoadEvery):
		}
	}
}

// replay builds the store. One goroutine reads and checks the journal while this one applies it.
func (r *Registry) replay(ctx context.Context) error {
	head, err := r.journal.Head(ctx, land.Mark{})
	if err != nil {
		return err
	}
	const inFlight, chunkSize = 16, 1024
	full, free := make(chan []land.Event, inFlight), make(chan []land.Event, inFlight)
	for range inFlight {
		free <- make([]land.Event, 0, chunkSize)
	}
	go func() {
		defer close(full) // which hands over err and r.clock
		chunk := <-free
		for e, readErr := range journal.ReadUpTo(ctx, r.journal, 0, head) {
			if err = readErr; err != nil {
				return
			}
			if chunk = append(chunk, e); len(chunk) == chunkSize || e.Mark == head {
				full <- chunk
				chunk, r.clock = <-free, e.At
			}
		}
	}()
	r.recent.start(max(0, head.Position-recentEvents))
	r.head, r.store = head, store.Load(func(yield func(land.Event) bool) {
		for chunk := range full {
			r.recent.add(chunk) // for the feeds that resume after a restart
			for _, e := range chunk {
				yield(e) // Load takes every event
			}
			free <- chunk[:0]
		}
	})
	return err
}
