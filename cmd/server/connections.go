package main

import (
	"cmp"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

const (
	// reservedDescriptors are kept from clients, for the journal's files or database connections, and for fetching keys.
	reservedDescriptors = 64
	// minIdle is how long a connection must have been idle before it is closed for a new one. One that has just been
	// opened or used probably has a request on its way.
	minIdle = time.Second
	// minStalled is the same for a connection with a request under way, such as a response that is not being read.
	minStalled = 5 * time.Second
	// evictEvery is how often connections are evicted while a new one waits.
	evictEvery = 100 * time.Millisecond
)

// maxConnections returns how many clients may be connected at once.
func maxConnections() int {
	descriptors := maxDescriptors()
	return descriptors - min(reservedDescriptors, descriptors/2)
}

// A connectionLimiter is a listener that keeps the open connections under a limit. At the limit a new connection waits,
// while idle ones are closed and busy ones are told to close after their response.
type connectionLimiter struct {
	net.Listener
	slots   chan struct{} // a semaphore, with a token for each open connection
	waiting atomic.Bool   // true while an accepted connection waits for a slot
	sweep   rate.Sometimes
	closed  chan struct{}
	once    sync.Once

	open sync.Map // whose keys are each *connection
}

// A connection knows when its current request began, or when it became idle. It is idle until the whole header of a
// request has arrived.
type connection struct {
	*net.TCPConn
	active atomic.Bool
	since  atomic.Int64 // in Unix nanoseconds
}

func (c *connection) age() time.Duration { return time.Since(time.Unix(0, c.since.Load())) }

// limitConnections returns the listener that a server must serve.
func limitConnections(server *http.Server, listener net.Listener, limit int) net.Listener {
	l := &connectionLimiter{
		Listener: listener, slots: make(chan struct{}, limit), sweep: rate.Sometimes{Interval: evictEvery},
		closed: make(chan struct{}),
	}
	handler := server.Handler
	server.ConnState = l.track
	server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if l.waiting.Load() {
			w.Header().Set("Connection", "close")
		}
		handler.ServeHTTP(w, r)
	})
	return l
}

func (l *connectionLimiter) Accept() (net.Conn, error) {
	tcp, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	conn := &connection{TCPConn: tcp.(*net.TCPConn)}
	select {
	case l.slots <- struct{}{}:
		return conn, nil
	default:
	}
	l.waiting.Store(true)
	defer l.waiting.Store(false)
	for arrived := time.Now(); ; {
		l.sweep.Do(func() { l.evict(time.Since(arrived)) })
		select {
		case l.slots <- struct{}{}:
			return conn, nil
		case <-l.closed:
			_ = conn.Close()
			return nil, net.ErrClosed
		case <-time.After(evictEvery):
		}
	}
}

func (l *connectionLimiter) Close() error {
	l.once.Do(func() { close(l.closed) })
	return l.Listener.Close()
}

// track is the server's ConnState.
func (l *connectionLimiter) track(conn net.Conn, state http.ConnState) {
	c := conn.(*connection)
	c.since.Store(time.Now().UnixNano())
	c.active.Store(state == http.StateActive)
	switch state {
	case http.StateNew:
		l.open.Store(c, nil)
	case http.StateClosed, http.StateHijacked:
		l.open.Delete(c)
		<-l.slots
	default:
	}
}

// evict closes some connections for a new one that has waited for some time: those that have been idle longest. If
// no slot has come free for a while, it closes the stalled ones that began last, which have the least to lose.
func (l *connectionLimiter) evict(waited time.Duration) {
	var idle, stalled []*connection
	for key := range l.open.Range {
		c := key.(*connection)
		if active := c.active.Load(); !active && c.age() >= minIdle {
			idle = append(idle, c)
		} else if active && c.age() >= minStalled && waited >= minIdle {
			stalled = append(stalled, c)
		}
	}
	oldestFirst := func(a, b *connection) int { return cmp.Compare(a.since.Load(), b.since.Load()) }
	slices.SortFunc(idle, oldestFirst)
	slices.SortFunc(stalled, oldestFirst)
	slices.Reverse(stalled)
	victims := slices.Concat(idle, stalled)
	for _, c := range victims[:min(len(victims), 1+cap(l.slots)/8)] {
		_ = c.Close() // net/http then reports it as closed.
	}
}
