// Package claims decides who gets which land.
//
// Changes wait in a bounded queue for one goroutine, the sequencer. It takes them a batch at a time, decides each in
// order of arrival, commits the batch to the journal with one fsync, and only then applies it to the store and
// answers. So no reply and no read ever reflects something that is not on disk.
package claims

import (
	"log/slog"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"gridstake/internal/journal"
	"gridstake/internal/land"
	"gridstake/internal/store"
)

// Config bounds a Registry, and says whom it reports to.
type Config struct {
	MaxClaims  int // live claims
	MaxPending int // changes in the queue
	Log        *slog.Logger
	// OnCommit, if set, is told of each batch of changes: how many there were, and how long it took.
	OnCommit func(changes int, took time.Duration)
}

// A Registry is safe for concurrent use. It answers only while Run runs.
type Registry struct {
	config  Config
	journal journal.Journal
	queue   queue
	recent  recent
	// historian is held while old history is read, so that such readers take one core and one connection at most.
	historian  chan struct{}
	historians atomic.Int32 // who hold it or wait for it

	loaded chan struct{} // closed once store is set
	store  *store.Store

	// outage is why requests are turned away without being queued, or nil.
	outage atomic.Pointer[error]
	// inDoubt is set from a failure of the journal until the next commit succeeds.
	inDoubt atomic.Bool

	// Only the sequencer touches these.
	head     land.Mark      // of the last event in store
	clock    time.Time      // of the last event in store
	syncedAt time.Time      // when the store was last known to have every event
	events   []land.Event   // of the batch in hand; the next reuses their memory
	reminder rate.Sometimes // paces the log while the journal keeps failing, perhaps for a new reason
}

// New returns a registry over a journal, which the caller closes after Run has returned.
func New(j journal.Journal, config Config) *Registry {
	r := &Registry{
		config:    config,
		journal:   j,
		queue:     queue{limit: config.MaxPending, wake: make(chan struct{}, 1)},
		loaded:    make(chan struct{}),
		historian: make(chan struct{}, 1),
		reminder:  rate.Sometimes{Interval: 30 * time.Second},
	}
	r.outage.Store(&errLoading)
	return r
}

// Loaded is closed once the journal has been replayed.
func (r *Registry) Loaded() <-chan struct{} { return r.loaded }

// Ready returns nil while the registry is loaded and its journal takes writes.
func (r *Registry) Ready() error {
	if err := r.turnedAway(); err != nil {
		return err
	}
	if r.inDoubt.Load() {
		return errFailing
	}
	return nil
}

func (r *Registry) turnedAway() error {
	if outage := r.outage.Load(); outage != nil {
		return *outage
	}
	return nil
}

func (r *Registry) isLoaded() bool {
	select {
	case <-r.loaded:
		return true
	default:
		return false
	}
}

// Stats are the registry's gauges.
type Stats struct {
	Live     int // claims
	Pending  int // changes in the queue
	Position land.Position
}

// Stats returns the gauges as this process knows them, without asking the journal.
func (r *Registry) Stats() Stats {
	if !r.isLoaded() {
		return Stats{}
	}
	return Stats{Live: r.store.Len(), Pending: r.queue.depth(), Position: r.recent.head()}
}

// Stake decides stakes in order, each on its own, and returns an outcome for each once all are durable.
func (r *Registry) Stake(stakes ...Stake) ([]Outcome, error) {
	outcomes := make([]Outcome, len(stakes))
	err := r.submit(len(stakes), func(round *round) {
		for i, s := range stakes {
			outcomes[i] = round.stake(s)
		}
	})
	if err != nil {
		return nil, err
	}
	return outcomes, nil
}

// Release frees the land of a claim, and returns once that is durable.
func (r *Registry) Release(release Release) error {
	var refusal error
	if err := r.submit(1, func(round *round) { refusal = round.release(release) }); err != nil {
		return err
	}
	return refusal
}

// Put creates an asteroid or replaces its rules, and returns once that is durable.
func (r *Registry) Put(a land.Asteroid, by string) (survey store.Survey, created bool, err error) {
	var refusal error
	err = r.submit(1, func(round *round) {
		if created, refusal = round.put(a, by); refusal == nil {
			survey = store.Survey{Asteroid: a, Claims: round.draft.Count(a.Name)}
		}
	})
	if err != nil {
		return store.Survey{}, false, err
	}
	return survey, created, refusal
}

// submit has the sequencer run a request, and waits for its commit. It takes no context:
// a request that was accepted is decided whether or not its client is still there.
func (r *Registry) submit(changes int, request func(*round)) error {
	if err := r.turnedAway(); err != nil {
		return err
	}
	b, err := r.queue.add(changes, request)
	if err != nil {
		return err
	}
	<-b.done
	return b.err
}
