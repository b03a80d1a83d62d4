package claims

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"gridstake/internal/fair"
	"gridstake/internal/journal"
	"gridstake/internal/land"
	"gridstake/internal/store"
)

// loaded is a journal's state at its head.
type loaded struct {
	store  *store.Store
	head   land.Revision
	headAt time.Time

	snapshot land.Revision // where the replay started. The rows up to there have not been checked.
	unusable land.Revision // of a snapshot that was ignored
}

// load builds a store from the journal: from its snapshot and the events after that, or else from every event.
func (r *Registry) load(ctx context.Context) (loaded, error) {
	var state loaded
	head, err := r.journal.Head(ctx, land.Revision{})
	if err != nil {
		return state, err
	}
	builder := store.NewLoader()
	if head.Position >= r.config.SnapshotEvery { // A smaller journal is quick to check whole.
		switch restored, err := r.readSnapshot(ctx); {
		case err == nil:
			builder = restored
		case errors.Is(err, journal.ErrUnreachable) || ctx.Err() != nil:
			return state, err
		default:
			r.config.Log.Warn("replaying the whole journal, as it has no snapshot that can be used", "cause", err)
			// If even that cannot be read, there is none to tell from a new one.
			state.unusable, _ = r.journal.SnapshotRevision(ctx)
		}
	}
	state.snapshot = builder.Revision()
	// Another replica may have saved the snapshot after the head was read.
	if state.head, err = r.journal.Head(ctx, state.snapshot); err != nil {
		return state, err
	}
	if err := r.replay(ctx, builder, state.head); err != nil {
		return state, err
	}
	if state.head.Position > 0 {
		last, err := eventAt(ctx, r.journal, state.head.Position)
		if err != nil {
			return state, err
		}
		state.headAt = last.At
		r.recent.add([]land.Event{last}) // in case the snapshot left nothing to replay
	}
	state.store = builder.Store()
	return state, r.prepareJournal(ctx)
}

// prepareJournal migrates a journal that has loaded well to the newest format, unless this server must not serve it.
func (r *Registry) prepareJournal(ctx context.Context) error {
	if r.config.Open {
		if hasActor, err := r.journal.HasActor(ctx); err != nil {
			return err
		} else if hasActor {
			return ErrNeedsTokens
		}
	}
	// A migration may have to wait for a long reader, which is no reason to load the journal again.
	reminder := rate.Sometimes{Interval: remindEvery}
	for {
		err := r.journal.Migrate(ctx)
		if !errors.Is(err, journal.ErrUnreachable) {
			return err
		}
		reminder.Do(func() { r.config.Log.Warn("waiting for the database", "error", err) })
		if err := sleep(ctx, retryStartEvery); err != nil {
			return err
		}
	}
}

// checkActors is the same check for events that another replica has written since.
func (c *Config) checkActors(events []land.Event) error {
	if c.Open && slices.ContainsFunc(events, func(e land.Event) bool { return e.By != "" }) {
		return ErrNeedsTokens
	}
	return nil
}

// readSnapshot returns the state in the journal's snapshot, if that is whole and of this journal's history.
func (r *Registry) readSnapshot(ctx context.Context) (*store.Loader, error) {
	snapshot, err := r.journal.OpenSnapshot(ctx)
	if err != nil {
		return nil, err
	}
	builder, err := store.ReadSnapshot(snapshot)
	if err = errors.Join(err, snapshot.Close()); err != nil {
		return nil, err
	}
	if _, err := r.journal.Head(ctx, builder.Revision()); err != nil {
		return nil, err
	}
	return builder, nil
}

// replay adds the events up to a head. The last ones are also kept for the feeds that resume after a restart.
func (r *Registry) replay(ctx context.Context, builder *store.Loader, head land.Revision) error {
	r.recent.startAfter(max(min(builder.Revision().Position, head.Position-1), head.Position-recentEvents, 0))
	for chunk, err := range journal.Chunks(ctx, r.journal, builder.Revision(), head, journal.Anywhere) {
		if err != nil {
			return err
		}
		builder.Add(chunk)
		r.recent.add(chunk)
	}
	return nil
}

// audit checks the rows that a start from a snapshot has skipped, in the background.
// Corruption halts the registry, like corruption that is found in any other way.
func (r *Registry) audit(ctx context.Context, through land.Revision) {
	var checked land.Revision
	for checked != through {
		var err error
		if checked, err = r.auditFrom(ctx, checked, through); err == nil {
			r.config.Log.Info("the events before the snapshot are valid", "events", through.Position)
			return
		}
		if ctx.Err() != nil || r.health.haltIfFatal(err) {
			return
		}
		r.config.Log.Warn("the check of old events will go on later", "position", checked.Position, "error", err)
		if sleep(ctx, remindEvery) != nil {
			return
		}
	}
}

// auditFrom returns the last revision that it found valid.
func (r *Registry) auditFrom(ctx context.Context, checked, through land.Revision) (land.Revision, error) {
	job, scheduler := fair.NewJob(ctx, fair.Client{}, nil), fair.NewScheduler(1, r.InRush)
	defer job.Done()
	for e, err := range journal.Between(ctx, r.journal, checked, through) {
		if err != nil {
			return checked, err
		}
		checked = e.Revision
		if err := job.Schedule(scheduler); err != nil {
			return checked, err
		}
	}
	return checked, nil
}
