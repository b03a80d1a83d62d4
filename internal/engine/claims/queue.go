package claims

import (
	"fmt"
	"slices"
	"sync"
	"time"
)

// A request is one call that changes the registry. Its caller reads err, and the results of attempt, once it is answered.
type request struct {
	changes int
	// attempt is run by the sequencer, and again in the next round if the request, or the rest of it, is put off.
	attempt     func(*round) (putOff bool)
	putOffSince time.Time // zero until it is first put off

	unanswered sync.WaitGroup
	err        error
}

func (r *request) answer(err error) {
	r.err = err
	r.unanswered.Done()
}

// A roundTrip to the journal is what the readers of a shared one wait for, unless they give up first.
type roundTrip struct {
	done chan struct{}
	err  error // set before done is closed
}

func (t *roundTrip) end(err error) {
	t.err = err
	close(t.done)
}

// A queue is all that waits for the sequencer: requests, and the readers of a shared journal.
type queue struct {
	limit int
	wake  chan struct{} // holds a token whenever something may be waiting

	mu      sync.Mutex // guards the fields below
	arrived []*request // that no round has looked at, oldest first
	pending int        // changes in arrived
	// putOff does not count against the limit, or one asteroid's backlog would keep the others out. The round bounds it.
	putOff        []*request
	putOffChanges int
	readers       *roundTrip // nil if none is waiting
	closed        bool
}

func newQueue(limit int) *queue { return &queue{limit: limit, wake: make(chan struct{}, 1)} }

func (q *queue) add(r *request) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed {
		return errStopping
	}
	// An empty queue takes any request, or one that is larger than the limit could never be served.
	if q.pending > 0 && q.pending+r.changes > q.limit {
		return fmt.Errorf("%w: at most %d changes may wait", ErrOverloaded, q.limit)
	}
	if len(q.arrived) == 0 {
		q.signal()
	}
	q.arrived = append(q.arrived, r)
	q.pending += r.changes
	return nil
}

// addReader returns the sequencer's next round trip to the journal.
// The one under way will not do: it may have started before a commit that the reader must see.
func (q *queue) addReader() (*roundTrip, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed {
		return nil, errStopping
	}
	if q.readers == nil {
		q.readers = &roundTrip{done: make(chan struct{})}
		q.signal()
	}
	return q.readers, nil
}

func (q *queue) signal() {
	select {
	case q.wake <- struct{}{}:
	default:
	}
}

// take empties the queue. The requests that were put off come first. If no reader is waiting, readers is nil.
func (q *queue) take() (requests []*request, readers *roundTrip) {
	q.mu.Lock()
	defer q.mu.Unlock()
	requests, readers = slices.Concat(q.putOff, q.arrived), q.readers
	clear(q.arrived)
	q.arrived, q.pending, q.putOff, q.putOffChanges, q.readers = q.arrived[:0], 0, nil, 0, nil
	return requests, readers
}

// putBack keeps the requests that a round has put off for the next.
func (q *queue) putBack(requests []*request) {
	if len(requests) == 0 {
		return
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.putOff, q.putOffChanges = requests, changesIn(requests)
	q.signal()
}

func changesIn(requests []*request) (changes int) {
	for _, r := range requests {
		changes += r.changes
	}
	return changes
}

// depth is the number of changes that are waiting.
func (q *queue) depth() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.pending + q.putOffChanges
}

func (q *queue) isEmpty() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.arrived) == 0 && len(q.putOff) == 0 && q.readers == nil
}

// close refuses new requests. Those that are waiting can still be taken.
func (q *queue) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
}
