package claims

import (
	"fmt"
	"sync"
)

// maxBatch caps the changes in one commit, which bounds how long the journal's lock and the store's are held.
const maxBatch = 4096

// A batch is requests that are decided, committed and answered together.
type batch struct {
	requests []func(*round) // run by the sequencer; their callers read the results only after done
	size     int            // in changes; 0 if only readers wait for it
	done     chan struct{}
	err      error // set before done is closed
}

// A queue is the batches that wait for the sequencer, oldest first.
type queue struct {
	limit int
	wake  chan struct{} // holds a token whenever a batch may be waiting

	mu      sync.Mutex // guards the fields below
	batches []*batch
	pending int // changes in batches
	closed  bool
}

// add puts a request of some number of changes into the last batch, or a new one, and returns that batch.
func (q *queue) add(changes int, request func(*round)) (*batch, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed {
		return nil, errStopping
	}
	// An empty queue takes any request, or one that is larger than the limit could never be served.
	if q.pending > 0 && q.pending+changes > q.limit {
		return nil, fmt.Errorf("%w: at most %d changes may wait", ErrOverloaded, q.limit)
	}
	if n := len(q.batches); n == 0 || q.batches[n-1].size+changes > maxBatch {
		q.startBatch()
	}
	b := q.batches[len(q.batches)-1]
	b.requests = append(b.requests, request)
	b.size += changes
	q.pending += changes
	return b, nil
}

// next returns the batch that the sequencer will start next. All that it sees, it will see after this call.
func (q *queue) next() (*batch, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed {
		return nil, errStopping
	}
	if len(q.batches) == 0 {
		q.startBatch()
	}
	return q.batches[0], nil
}

func (q *queue) startBatch() {
	q.batches = append(q.batches, &batch{done: make(chan struct{})})
	q.signal()
}

func (q *queue) signal() {
	select {
	case q.wake <- struct{}{}:
	default:
	}
}

// take removes the oldest batch, which nobody can then join. It returns nil if there is none.
func (q *queue) take() *batch {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.batches) == 0 {
		return nil
	}
	b := q.batches[0]
	q.batches[0], q.batches = nil, q.batches[1:]
	q.pending -= b.size
	if len(q.batches) > 0 {
		q.signal()
	}
	return b
}

func (q *queue) depth() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.pending
}

// close refuses new requests. Those that are waiting can still be taken.
func (q *queue) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
}
