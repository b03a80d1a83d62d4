package claims

import (
	"context"
	"errors"
	"time"

	"gridstake/internal/journal"
	"gridstake/internal/land"
)

// This file is what the sequencer does from a failure of the journal until it takes writes again.

// report puts the registry in doubt if the journal has failed.
func (r *Registry) report(err error) {
	if err != nil && !r.inDoubt.Swap(true) {
		r.config.Log.Error("the journal failed", "error", err)
	}
	if errors.Is(err, context.DeadlineExceeded) { // It hangs, so nobody should wait for a second try.
		r.setOutage(errFailing)
	}
}

// resume tries to end the doubt. Until it does, requests are turned away at once.
func (r *Registry) resume() {
	err := r.settle()
	if err == nil {
		r.inDoubt.Store(false)
		r.setOutage(nil)
		r.config.Log.Info("the journal takes writes again", "position", r.head.Position)
		return
	}
	if !errors.Is(err, journal.ErrDiverged) {
		r.setOutage(errFailing)
		r.reminder.Do(func() { r.config.Log.Error("the journal is still failing", "error", err) })
	} else if !errors.Is(r.turnedAway(), errDiverged) {
		r.setOutage(errDiverged)
		r.config.Log.Error("refusing to serve: bring back the journal that had these events, "+
			"or restart this server to accept their loss", "error", err)
	}
}

// settle learns what became of a failed commit. The rows that it may have left are not known to be durable,
// so settle commits a no-op after them before it applies them. That also proves that the journal takes writes.
func (r *Registry) settle() error {
	ctx, cancel := context.WithTimeout(context.Background(), commitTimeout)
	defer cancel()
	head, err := r.journal.Head(ctx, r.head)
	if err != nil {
		return err
	}
	last := land.Event{Mark: r.head, At: r.clock}
	if head != r.head { // The event before the no-op tells how early the no-op may be.
		for last, err = range journal.ReadUpTo(ctx, r.journal, head.Position-1, head) {
			if err != nil {
				return err
			}
		}
	}
	err = r.journal.Append(ctx, head, func(missed []land.Event, now time.Time) []land.Event {
		if len(missed) > 0 {
			last = missed[len(missed)-1]
		}
		noop := []land.Event{{Type: land.Noop, At: notBefore(last.At, now)}}
		head = journal.Seal(last.Mark, noop)
		return noop
	})
	if err != nil {
		return err
	}
	return r.syncTo(head)
}

func (r *Registry) setOutage(err error) {
	if err == nil {
		r.outage.Store(nil)
	} else {
		r.outage.Store(&err)
		r.recent.add(nil) // which wakes the feeds, so that they learn of it
	}
}
