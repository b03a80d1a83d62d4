package main

import (
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

const (
	// reservedDescriptors are kept from clients, for the journal's files or database connections, and for fetching keys.
	reservedDescriptors = 64
	// minIdle is how long a connection must have been idle before it is closed for a newcomer. One that has just been
	// opened or used probably has a request on its way.
	minIdle = time.Second
	// closeIdleEvery is how often idle connections are looked for while a newcomer waits.
	closeIdleEvery = 100 * time.Millisecond
)

// maxConnections returns how many clients may be connected at once.
func maxConnections() int {
	descriptors := maxDescriptors()
	return descriptors - min(reservedDescriptors, descriptors/2)
}

// A connectionLimiter is a listener that keeps the open connections under a limit. At the limit a newcomer waits,
// while idle connections are closed and busy ones are told to close after their response.
type connectionLimiter struct {
	net.Listener
	slots   chan struct{} // a semaphore, with a token for each open connection
	waiting atomic.Bool   // a newcomer is
	sweep   rate.Sometimes
	closed  chan struct{}
	once    sync.Once

	mu        sync.Mutex // guards idleSince
	idleSince map[net.Conn]time.Time
}

// limitConnections returns the listener that a server must serve.
func limitConnections(server *http.Server, listener net.Listener, limit int) net.Listener {
	l := &connectionLimiter{
		Listener: listener, slots: make(chan struct{}, limit), sweep: rate.Sometimes{Interval: closeIdleEvery},
		closed: make(chan struct{}), idleSince: map[net.Conn]time.Time{},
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
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	select {
	case l.slots <- struct{}{}:
		return conn, nil
	default:
	}
	l.waiting.Store(true)
	defer l.waiting.Store(false)
	for {
		l.sweep.Do(l.closeIdle)
		select {
		case l.slots <- struct{}{}:
			return conn, nil
		case <-l.closed:
			_ = conn.Close()
			return nil, net.ErrClosed
		case <-time.After(closeIdleEvery):
		}
	}
}

func (l *connectionLimiter) Close() error {
	l.once.Do(func() { close(l.closed) })
	return l.Listener.Close()
}

// track is the server's ConnState. A connection counts as idle until the whole header of a request has arrived.
func (l *connectionLimiter) track(conn net.Conn, state http.ConnState) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch state {
	case http.StateNew, http.StateIdle:
		l.idleSince[conn] = time.Now()
	case http.StateActive:
		delete(l.idleSince, conn)
	case http.StateClosed, http.StateHijacked:
		delete(l.idleSince, conn)
		<-l.slots
	}
}

func (l *connectionLimiter) closeIdle() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for conn, since := range l.idleSince {
		if time.Since(since) >= minIdle {
			_ = conn.Close() // net/http then reports it as closed.
		}
	}
}
