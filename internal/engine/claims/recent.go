package claims

import (
	"sync"

	"gridstake/internal/land"
)

const recentEvents = 1 << 14

// recent is a ring buffer of the last events, so that the followers who keep up never read the journal.
// The sequencer writes to it, and any goroutine may read.
type recent struct {
	mu          sync.RWMutex
	ring        []land.Event  // grows up to recentEvents, and then wraps around
	first, last land.Position // it holds the events after first, up to last
	origin      land.Position // of the first event that ring[0] held
	changed     chan struct{} // closed by the next add or wake
}

func newRecent() *recent { return &recent{changed: make(chan struct{})} }

// startAfter empties the ring, which from then on takes the events after a position.
func (r *recent) startAfter(position land.Position) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ring, r.first, r.last, r.origin = nil, position, position, position+1
}

func (r *recent) at(p land.Position) *land.Event { return &r.ring[(p-r.origin)%recentEvents] }

func (r *recent) add(events []land.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i := range events {
		e := &events[i]
		if e.Position <= r.last {
			continue
		}
		if len(r.ring) < recentEvents {
			r.ring = append(r.ring, land.Event{})
		}
		r.last = e.Position
		*r.at(r.last) = *e
	}
	r.first = max(r.first, r.last-recentEvents)
	close(r.changed)
	r.changed = make(chan struct{})
}

// wake ends the wait of those who wait for an event, although there is none.
func (r *recent) wake() { r.add(nil) }

func (r *recent) head() land.Position {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.last
}

// notifyAfter returns a channel that is closed once there is an event after a position, or by wake.
func (r *recent) notifyAfter(position land.Position) <-chan struct{} {
	r.mu.RLock()
	defer r.mu.RUnlock()
	if r.last <= position {
		return r.changed
	}
	already := make(chan struct{})
	close(already)
	return already
}

// event returns the event at a position, unless it is forgotten.
func (r *recent) event(position land.Position) (_ land.Event, remembered bool) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	if position <= r.first || position > r.last {
		return land.Event{}, false
	}
	return *r.at(position), true
}

// search is journal.Reader's Search, unless the events after the position are forgotten.
func (r *recent) search(
	f land.EventFilter, after, through land.Position, limit int,
) (events []land.Event, end land.Position, remembered bool) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	if after < r.first {
		return nil, after, false
	}
	for end = after; end < through; end++ {
		if e := r.at(end + 1); f.Selects(e) {
			if len(events) == limit {
				break
			}
			events = append(events, *e)
		}
	}
	return events, end, true
}
