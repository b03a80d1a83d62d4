package simulation

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"gridstake/internal/engine/claims"
	"gridstake/internal/land"
)

// snapshotEvery is so small that most restarts are from a snapshot.
const snapshotEvery = 5

// A replica is one life of a server's process.
type replica struct {
	*claims.Registry
	stop    context.CancelFunc
	stopped chan struct{}
	// A replica that has crashed no longer reaches the database, and its responses reach nobody.
	crashed atomic.Bool
	frozen  atomic.Bool

	randomMu sync.Mutex // as the sequencer, the snapshotter and the audit all call the journal
	random   *rand.Rand
}

func (w *world) startReplica(snapshotEvery land.Position) *replica {
	r := &replica{random: w.random(), stopped: make(chan struct{})}
	r.Registry = claims.New(w.db.Connect(w.faultsOf(r)), claims.Config{
		MaxClaims: 1000, MaxPending: 1000, SnapshotEvery: snapshotEvery,
		Log:       slog.New(logReader{slog.DiscardHandler, w.seen}),
		BatchTime: w.batchTime(), OnDefer: func() { w.seen.add(deferred) },
	})
	ctx, stop := context.WithCancel(context.Background())
	r.stop = stop
	w.running.Go(func() {
		defer close(r.stopped)
		if err := r.Run(ctx); err != nil {
			w.mu.Lock()
			defer w.mu.Unlock()
			w.failure = errors.Join(w.failure, err)
		}
	})
	return r
}

func (r *replica) crash() {
	r.crashed.Store(true)
	r.stop()
}

// replaceEnded starts a replica in the place of each that has crashed or stopped.
func (w *world) replaceEnded() {
	for n := range w.replicas {
		select {
		case <-w.replicas[n].Load().stopped:
			w.replicas[n].Store(w.startReplica(snapshotEvery))
		default:
		}
	}
}

func (w *world) stopAll() {
	for n := range w.replicas {
		r := w.replicas[n].Load()
		r.frozen.Store(false)
		r.stop()
	}
	w.running.Wait()
}

// awaitReady fails unless every replica is soon ready, with no help but a restart for those that have ended.
func (w *world) awaitReady() (err error) {
	for range 300 {
		time.Sleep(50 * time.Millisecond)
		w.replaceEnded()
		err = nil
		for n := range w.replicas {
			err = errors.Join(err, w.replicas[n].Load().Ready())
		}
		if err == nil {
			return nil
		}
	}
	return fmt.Errorf("a replica did not recover: %w", err)
}

// What the replicas' logs say that they did.
const startedFromSnapshot, startedOver = "start from a snapshot", "start over after a failover"

// A logReader counts those.
type logReader struct {
	slog.Handler
	seen *tally
}

func (logReader) Enabled(context.Context, slog.Level) bool { return true }

func (l logReader) Handle(_ context.Context, record slog.Record) error {
	switch {
	case strings.HasPrefix(record.Message, "the events before the snapshot are valid"):
		l.seen.add(startedFromSnapshot)
	case strings.HasPrefix(record.Message, "loading again"):
		l.seen.add(startedOver)
	}
	return nil
}
