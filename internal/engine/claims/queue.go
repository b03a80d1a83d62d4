package claims

import (
	"fmt"
	"slices"
	"sync"
	"time"
)

// A request is one call that changes the registry. Once it is answered, its caller may read err, and whatever attempt
// has written.
type request struct {
	changes int
	// attempt is run by the sequencer, and again in the next batch if the request, or the rest of it, is deferred.
	attempt       func(*commitBatch) (deferred bool)
	deferredSince time.Time // zero until it is first deferred

	unanswered sync.WaitGroup
	err        error
}

func (r *request) answer(err error) {
	r.err = err
	r.unanswered.Done()
}

// A roundTrip to the journal is what the readers of a shared journal wait for.
type roundTrip struct {
	done chan struct{}
	err  error // set before done is closed
}

func (t *roundTrip) end(err error) {
	t.err = err
	close(t.done)
}

// A lane is one first-in, first-out list of the queue. A batch takes the lanes in this order.
type lane int

const (
	priorityLane lane = iota // confirms and changes of rules, which no load of stakes may delay or shed
	deferredLane             // requests that the last batch deferred; the batch bounds this lane
	normalLane
	lanes
)

// A queue is all that waits for the sequencer: requests, and the readers of a shared journal. It is the registry's
// backpressure: each lane is bounded on its own, and a request that does not fit is shed.
type queue struct {
	limit int           // of the changes in a lane
	wake  chan struct{} // holds a token whenever something may be waiting

	mu       sync.Mutex // guards the fields below
	requests [lanes][]*request
	changes  [lanes]int
	readers  *roundTrip // nil if none is waiting
	closed   bool
}

func newQueue(limit int) *queue { return &queue{limit: limit, wake: make(chan struct{}, 1)} }

// add queues a request, or sheds it if its lane is full. This is the load shedding behind 503 overloaded.
func (q *queue) add(lane lane, r *request) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed {
		return errStopping
	}
	// An empty lane takes any request, or one that is larger than the limit could never be served.
	if q.changes[lane] > 0 && q.changes[lane]+r.changes > q.limit {
		return fmt.Errorf("%w: at most %d changes may wait", ErrOverloaded, q.limit)
	}
	if len(q.requests[lane]) == 0 {
		q.signal()
	}
	q.requests[lane] = append(q.requests[lane], r)
	q.changes[lane] += r.changes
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

// take empties the queue. If no reader is waiting, readers is nil.
func (q *queue) take() (requests []*request, readers *roundTrip) {
	q.mu.Lock()
	defer q.mu.Unlock()
	requests, readers = slices.Concat(q.requests[:]...), q.readers
	for lane := range lanes {
		clear(q.requests[lane])
		q.requests[lane], q.changes[lane] = q.requests[lane][:0], 0
	}
	q.readers = nil
	return requests, readers
}

// putBack keeps the requests that a batch has deferred for the next batch.
func (q *queue) putBack(deferred []*request) {
	if len(deferred) == 0 {
		return
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.requests[deferredLane], q.changes[deferredLane] = deferred, changesIn(deferred)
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
	return q.changes[priorityLane] + q.changes[deferredLane] + q.changes[normalLane]
}

func (q *queue) isEmpty() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.changes == [lanes]int{} && q.readers == nil
}

// close rejects new requests. Those that are waiting can still be taken.
func (q *queue) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
}
