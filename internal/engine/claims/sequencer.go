package claims

import (
	"context"
	"errors"
	"runtime"
	"time"

	"gridstake/internal/journal"
	"gridstake/internal/land"
)

const (
	// tick is how often an idle sequencer looks for other replicas' events, or tries a failed journal again.
	tick = 100 * time.Millisecond
	// commitTimeout outlasts the wait for a replica that froze while it held the journal's lock.
	commitTimeout = 5 * time.Second
	// Past these, a commit's fixed cost is spread thin, and waiting for more would only leave cores idle during it.
	maxYields, enoughForABatch = 8, 128
)

// Run loads the journal, and then is the sequencer until ctx ends. It answers all that it has accepted before it
// returns. It fails only if the journal cannot be loaded: later failures it outlives.
func (r *Registry) Run(ctx context.Context) error {
	if err := r.load(ctx); errors.Is(err, context.Canceled) {
		return nil
	} else if err != nil {
		return err
	}
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for {
		select {
		case <-r.queue.wake:
			r.gather()
			if b := r.queue.take(); b != nil {
				r.serve(b)
			}
		case <-ticker.C:
			if r.inDoubt.Load() {
				r.resume()
			} else if r.isBehindBy(tick / 2) {
				r.report(r.sync())
			}
		case <-ctx.Done():
			r.queue.close()
			for b := r.queue.take(); b != nil; b = r.queue.take() {
				r.serve(b)
			}
			r.setOutage(errStopping)
			return nil
		}
	}
}

// gather lets the handlers that are ready to run join the batch, for as long as some do.
// Unlike a timer, this costs nothing on a server that is not busy.
func (r *Registry) gather() {
	for yields, before := 0, -1; yields < maxYields; yields++ {
		depth := r.queue.depth()
		if depth == before || depth >= enoughForABatch {
			return
		}
		before = depth
		runtime.Gosched()
	}
}

// isBehindBy reports whether other replicas may have been appending for some time without this one looking.
func (r *Registry) isBehindBy(d time.Duration) bool {
	return r.journal.Shared() && time.Since(r.syncedAt) >= d
}

// serve answers one batch. If its commit fails, all of it fails: a refusal may rest on a grant that is not stored.
func (r *Registry) serve(b *batch) {
	defer close(b.done)
	if r.inDoubt.Load() && r.turnedAway() == nil {
		r.resume()
	}
	if b.err = r.turnedAway(); b.err != nil {
		return
	}
	var err error
	if started := time.Now(); b.size == 0 {
		err = r.sync()
	} else if err = r.commit(b); err == nil && r.config.OnCommit != nil {
		r.config.OnCommit(b.size, time.Since(started))
	}
	if r.report(err); err != nil {
		b.err = errUncertain
	}
}

// commit decides a batch under the journal's lock, and applies it once it is durable.
// A crash in between leaves events that nobody was told of, and that the next start replays.
func (r *Registry) commit(b *batch) error {
	// A replica that is far behind must not keep the others waiting while it catches up.
	for try := 0; try < 5 && r.isBehindBy(2*tick); try++ {
		if err := r.sync(); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), commitTimeout)
	defer cancel()
	err := r.journal.Append(ctx, r.head, func(missed []land.Event, now time.Time) []land.Event {
		r.apply(missed)
		round := &round{draft: r.store.Draft(r.events), now: notBefore(r.clock, now), maxClaims: r.config.MaxClaims}
		for _, request := range b.requests {
			request(round)
		}
		r.events = round.draft.Events()
		journal.Seal(r.head, r.events)
		return r.events
	})
	if err == nil {
		r.apply(r.events)
		r.syncedAt = time.Now()
	}
	return err
}

// notBefore returns the time for the next event: now, unless the clock has been set back.
func notBefore(last, now time.Time) time.Time {
	return time.UnixMilli(max(last.UnixMilli(), now.UnixMilli())).UTC()
}

// apply shows durable events to readers, and then to the feed.
func (r *Registry) apply(events []land.Event) {
	if len(events) == 0 {
		return
	}
	r.store.Apply(events)
	r.recent.add(events)
	last := &events[len(events)-1]
	r.head, r.clock = last.Mark, last.At
}

// sync applies what other replicas have committed, without the journal's lock.
func (r *Registry) sync() error {
	ctx, cancel := context.WithTimeout(context.Background(), commitTimeout)
	defer cancel()
	head, err := r.journal.Head(ctx, r.head)
	if err != nil {
		return err
	}
	return r.syncTo(head)
}

// syncTo applies the events up to a head that the journal has just had.
func (r *Registry) syncTo(head land.Mark) error {
	started := time.Now()
	// This may take long after an outage, so it has no deadline but the driver's own for each page.
	for events, err := range journal.ReadBatches(context.Background(), r.journal, r.head.Position, head, maxBatch) {
		if err != nil {
			return err
		}
		if !journal.Follows(r.head, &events[0]) {
			return journal.Diverged(r.head)
		}
		r.apply(events)
	}
	r.syncedAt = started
	return nil
}
