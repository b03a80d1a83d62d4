// Package claims decides who gets which land.
//
// Changes wait in a bounded queue for one goroutine, the sequencer. It decides all that wait as one batch, commits the
// batch's events to the journal with one fsync (group commit), and only then applies them to the store and answers.
// So no response and no read ever reflects something that is not on disk.
//
// A change passes through transaction.go, queue.go, sequencer.go and batch.go. It is decided in stake.go or changes.go.
package claims

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"gridstake/internal/fair"
	"gridstake/internal/journal"
	"gridstake/internal/land"
	"gridstake/internal/store"
)

// retryStartEvery is how often a registry that is starting tries its journal again.
const retryStartEvery = 500 * time.Millisecond

// Config bounds a Registry, and says whom it reports to.
type Config struct {
	MaxClaims  int   // live claims
	MaxBytes   int64 // of memory for them; 0 for no limit
	MaxPending int   // changes in each lane of the queue, and the deferred changes of one asteroid
	// Open says that the server checks no tokens. It then never serves a journal with an event that has an actor.
	Open bool
	// SnapshotEvery is the least number of events between snapshots, and the size under which a journal
	// is replayed whole. Zero means 100,000.
	SnapshotEvery land.Position
	// BatchTime bounds the work of one commit. Zero means 200 ms.
	BatchTime time.Duration

	Log *slog.Logger
	// OnCommit, if set, is told of each commit that decided changes: how many, and how long it took.
	OnCommit func(changes int, took time.Duration)
	// OnRelease, if set, is told of each claim that this registry, and not another replica, has released.
	OnRelease func(land.Reason)
	// OnDefer, if set, is told of each request that is deferred to a later commit, once.
	OnDefer func()
}

// A Registry is safe for concurrent use. It answers only while Run runs.
type Registry struct {
	config  Config
	journal journal.Journal
	queue   *queue
	health  *health
	recent  *recent
	work    atomic.Int64 // the estimated CPU time of all changes so far, as a time.Duration
	rush    *fair.RushDetector

	loaded chan struct{} // closed once store is set
	store  *store.Store
}

// New returns a registry over a journal, which the caller closes after Run has returned.
func New(j journal.Journal, config Config) *Registry {
	config.SnapshotEvery = cmp.Or(config.SnapshotEvery, defaultSnapshotEvery)
	config.BatchTime = cmp.Or(config.BatchTime, defaultBatchTime)
	if config.OnCommit == nil {
		config.OnCommit = func(int, time.Duration) {}
	}
	if config.OnRelease == nil {
		config.OnRelease = func(land.Reason) {}
	}
	if config.OnDefer == nil {
		config.OnDefer = func() {}
	}
	recent := newRecent()
	health := &health{log: config.Log, onOutage: recent.wake}
	health.outage.Store(&errLoading)
	r := &Registry{
		config:  config,
		journal: j,
		queue:   newQueue(config.MaxPending),
		health:  health,
		recent:  recent,
		loaded:  make(chan struct{}),
	}
	r.rush = fair.NewRushDetector(r.workDone)
	return r
}

// Run loads the journal, and then is the sequencer until ctx ends. It answers all that it has accepted before it
// returns. It fails only if the journal cannot be loaded, or with ErrNeedsTokens. It outlives any other failure.
func (r *Registry) Run(ctx context.Context) error {
	s, loaded, err := r.start(ctx)
	if err != nil {
		if ctx.Err() != nil {
			return nil //nolint:nilerr // It was asked to stop, which is no failure.
		}
		return err
	}
	r.store = s.store
	r.health.outage.CompareAndSwap(&errLoading, nil) // unless the first commit has started another
	close(r.loaded)

	snapshots := r.newSnapshotter(loaded)
	ctx, stopBackground := context.WithCancel(ctx)
	var background sync.WaitGroup
	background.Go(func() { snapshots.run(ctx) })
	background.Go(func() { r.audit(ctx, loaded.snapshot) })
	err = s.run(ctx)
	stopBackground()
	healthy := r.Ready() == nil
	r.health.startOutage(errStopping)
	background.Wait()
	if healthy {
		snapshots.takeLast()
	}
	return err
}

// start returns a sequencer whose store may be served. It waits for as long as the database cannot be reached.
func (r *Registry) start(ctx context.Context) (*sequencer, loaded, error) {
	reminder := rate.Sometimes{Interval: remindEvery}
	for {
		started := time.Now()
		state, err := r.load(ctx)
		if err == nil {
			r.config.Log.Info("journal loaded", "events", state.head.Position, "claims", state.store.Len(),
				"replayed", state.head.Position-state.snapshot.Position, "took", time.Since(started))
			s := r.newSequencer(state)
			if err = s.open(ctx); err == nil {
				return s, state, nil
			}
		}
		switch {
		case errors.Is(err, journal.ErrDiverged) && r.journal.Shared():
			r.config.Log.Warn("loading again, as a failover took back events that this server had not served yet", "error", err)
		case errors.Is(err, journal.ErrUnreachable):
			reminder.Do(func() { r.config.Log.Warn("waiting for the database", "error", err) })
		default:
			return nil, loaded{}, err
		}
		if err := sleep(ctx, retryStartEvery); err != nil {
			return nil, loaded{}, err
		}
	}
}

// Loaded is closed once the journal has been loaded, and is known to be durable.
func (r *Registry) Loaded() <-chan struct{} { return r.loaded }

func (r *Registry) isLoaded() bool {
	select {
	case <-r.loaded:
		return true
	default:
		return false
	}
}

// Ready returns nil while the registry is loaded and its journal takes writes.
func (r *Registry) Ready() error {
	if err := r.health.unavailable(); err != nil {
		return err
	}
	if r.health.unhealthy.Load() {
		return errFailing
	}
	return nil
}

// Stats are the registry's gauges.
type Stats struct {
	Live            int // claims
	Holds           int // of those
	MaxClaims       int
	Bytes, MaxBytes int64 // of memory for the live claims
	Pending         int   // changes that wait for the sequencer
	Position        land.Position
}

// Stats returns the gauges as this process knows them, without asking the journal.
func (r *Registry) Stats() Stats {
	stats := Stats{MaxClaims: r.config.MaxClaims, MaxBytes: r.config.MaxBytes}
	if r.isLoaded() {
		stats.Live, stats.Holds, stats.Bytes = r.store.Len(), r.store.Holds(), r.store.Bytes()
		stats.Pending, stats.Position = r.queue.depth(), r.Head()
	}
	return stats
}

// requestTime is about the CPU time of a request outside the sequencer: HTTP, its token and its JSON.
const requestTime = 100 * time.Microsecond

// InRush reports whether changes take so much CPU time that other work should be throttled.
func (r *Registry) InRush() bool { return r.rush.InRush() }

func (r *Registry) workDone() time.Duration { return time.Duration(r.work.Load()) }

// submit has the sequencer run attempt, and waits for the commit. It takes no context:
// a request that was accepted is decided whether or not its client is still there.
func (r *Registry) submit(lane lane, changes int, attempt func(*commitBatch) (deferred bool)) error {
	r.work.Add(int64(requestTime))
	if err := r.health.unavailable(); err != nil {
		return err
	}
	request := &request{changes: changes, attempt: attempt}
	request.unanswered.Add(1)
	if err := r.queue.add(lane, request); err != nil {
		return err
	}
	request.unanswered.Wait()
	return request.err
}

// sleep waits for some time, or returns the error of a context that ends sooner.
func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
