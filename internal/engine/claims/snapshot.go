package claims

import (
	"context"
	"io"
	"log/slog"
	"time"

	"gridstake/internal/fair"
	"gridstake/internal/journal"
	"gridstake/internal/land"
	"gridstake/internal/store"
)

const (
	// defaultSnapshotEvery is about as many events as are replayed in a fifth of a second.
	defaultSnapshotEvery = 100_000
	// snapshotPoll is how often the snapshotter looks whether one is due.
	snapshotPoll = time.Second
	// lastSnapshotTimeout bounds the snapshot at a stop. To be killed before then harms nothing.
	lastSnapshotTimeout = 15 * time.Second
)

// A snapshotter saves the store beside the journal, so that the next start need not replay every event.
// A snapshot is only a cache: a failure to save one is logged, and changes nothing else.
type snapshotter struct {
	journal   journal.Journal
	store     *store.Store
	health    *health
	log       *slog.Logger
	every     land.Position
	scheduler *fair.Scheduler

	saved    land.Position // of the newest snapshot that is known to be good
	unusable land.Revision // of one that is known not to be
}

func (r *Registry) newSnapshotter(state loaded) *snapshotter {
	return &snapshotter{
		journal: r.journal, store: state.store, health: r.health, log: r.config.Log, every: r.config.SnapshotEvery,
		scheduler: fair.NewScheduler(1, r.InRush), saved: state.snapshot.Position, unusable: state.unusable,
	}
}

// run takes snapshots as events gather, until ctx ends. A larger store waits for more events,
// so that the cost of snapshots for each event stays the same.
func (s *snapshotter) run(ctx context.Context) {
	for wait := snapshotPoll; sleep(ctx, wait) == nil; {
		wait = snapshotPoll
		if s.health.unavailable() != nil || !s.isBehindBy(ctx, max(s.every, land.Position(s.store.Len()/4))) {
			continue
		}
		if err := s.take(ctx); err != nil && ctx.Err() == nil {
			s.warn(err)
			wait = remindEvery
		}
	}
}

// takeLast takes the snapshot of a clean stop, unless replaying the events since the one before takes next to no time.
func (s *snapshotter) takeLast() {
	ctx, cancel := context.WithTimeout(context.Background(), lastSnapshotTimeout)
	defer cancel()
	if !s.isBehindBy(ctx, max(1, land.Position(s.store.Len()/100))) {
		return
	}
	if err := s.take(ctx); err != nil {
		s.warn(err)
	}
}

func (s *snapshotter) warn(err error) {
	s.log.Warn("no snapshot was saved, so the next start replays more events", "error", err)
}

// isBehindBy reports whether the journal is large enough for snapshots, and the newest lacks some number of events.
func (s *snapshotter) isBehindBy(ctx context.Context, events land.Position) bool {
	head := s.store.Revision().Position
	if head < s.every || head-s.saved < events {
		return false
	}
	if s.journal.Shared() {
		s.noteOthersSnapshot(ctx)
	}
	return head-s.saved >= events
}

func (s *snapshotter) take(ctx context.Context) error {
	job := fair.NewJob(ctx, fair.Client{}, nil)
	defer job.Done()
	started, written := time.Now(), false
	view := s.store.View()
	err := s.journal.SaveSnapshot(ctx, view.Revision(), func(w io.Writer) error {
		written = true // It is not while another replica is saving one.
		return view.WriteSnapshot(throttledWriter{w, job, s.scheduler})
	})
	if err == nil && written {
		s.saved = view.Revision().Position
		s.log.Info("snapshot saved", "position", s.saved, "took", time.Since(started))
	}
	return err
}

// A throttledWriter waits for a time slice before each write.
type throttledWriter struct {
	w         io.Writer
	job       *fair.Job
	scheduler *fair.Scheduler
}

func (w throttledWriter) Write(p []byte) (int, error) {
	if err := w.job.Schedule(w.scheduler); err != nil {
		return 0, err
	}
	return w.w.Write(p)
}

// noteOthersSnapshot spares this replica a snapshot if another has just saved one.
func (s *snapshotter) noteOthersSnapshot(ctx context.Context) {
	revision, err := s.journal.SnapshotRevision(ctx)
	if err != nil || revision == s.unusable || revision.Position <= s.saved {
		return
	}
	// Do not call Head here: it reports a failover only once, and the sequencer must be the one to hear of it.
	if e, err := eventAt(ctx, s.journal, revision.Position); err == nil && e.Revision == revision {
		s.saved = revision.Position
	}
}
