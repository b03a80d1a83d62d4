package claims

import (
	"sync"

	"gridstake/internal/land"
)

const recentEvents = 1 << 14

// recent remembers the last events, so that the followers who keep up never read the journal.
type recent struct {
	mu          sync.RWMutex
	ring        []land.Event  // position p is at p % recentEvents
	first, last land.Position // it holds the events after first, up to last
	grown       chan struct{} // closed by the next add
}

// start empties the ring, which from then on takes the events after a position.
func (r *recent) start(after land.Position) {
	r.ring, r.first, r.last, r.grown = make([]land.Event, recentEvents), after, after, make(chan struct{})
}

func (r *recent) add(events []land.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i := range events {
		if events[i].Position > r.last {
			r.last = events[i].Position
			r.ring[r.last%recentEvents] = events[i]
		}
	}
	r.first = max(r.first, r.last-recentEvents)
	close(r.grown)
	r.grown = make(chan struct{})
}

func (r *recent) head() land.Position {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.last
}

// past returns a channel that is closed once there is an event after a position.
func (r *recent) past(position land.Position) <-chan struct{} {
	r.mu.RLock()
	defer r.mu.RUnlock()
	if r.last <= position {
		return r.grown
	}
	already := make(chan struct{})
	close(already)
	return already
}

// scan shows visit the events after a position until it returns false. It reports false if they are forgotten.
func (r *recent) scan(after land.Position, visit func(*land.Event) bool) bool {
	r.mu.RLock()
	defer r.mu.RUnlock()
	if after < r.first {
		return false
	}
	for p := after + 1; p <= r.last; p++ {
		if !visit(&r.ring[p%recentEvents]) {
			break
		}
	}
	return true
}
