package api

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"runtime/debug"
	"strconv"
	"sync"
	"time"

	"gridstake/internal/api/problem"
	"gridstake/internal/api/wire"
)

// statusClientGone is, by nginx's convention, what the metrics show for a client that left before its reply.
const statusClientGone = 499

// Header values that all replies share, and that nothing changes.
var (
	jsonType    = []string{"application/json"}
	problemType = []string{"application/problem+json"}
)

var buffers = sync.Pool{New: func() any { return new(wire.Buffer) }}

// reply sends the JSON that body appends.
func reply(w http.ResponseWriter, status int, body func(wire.Buffer) wire.Buffer) error {
	w.Header()["Content-Type"] = jsonType
	send(w, status, body)
	return nil
}

// replyPage is reply for a page of some items. A long one needs room in the pool for as long as its client reads,
// or thousands of clients that ask and do not read could fill the memory.
func (s *Server) replyPage(w http.ResponseWriter, r *http.Request, items int, body func(wire.Buffer) wire.Buffer) error {
	if items > wire.DefaultPage {
		job := s.pool.job(r.Context())
		defer job.done()
		if err := job.reserve(s.pool.pages, items*itemMemory); err != nil {
			return err
		}
		if err := http.NewResponseController(w).SetWriteDeadline(time.Now().Add(patience)); err != nil {
			return fmt.Errorf("%w: %w", errClientGone, err)
		}
	}
	return reply(w, http.StatusOK, body)
}

func send(w http.ResponseWriter, status int, body func(wire.Buffer) wire.Buffer) {
	b := buffers.Get().(*wire.Buffer)
	defer buffers.Put(b)
	*b = append(body((*b)[:0]), '\n')
	if len(*b) > 1024 { // net/http works out the length only of a small reply
		w.Header().Set("Content-Length", strconv.Itoa(len(*b)))
	}
	w.WriteHeader(status)
	_, _ = w.Write(*b) // If the client is gone, there is nobody to tell.
}

// adapt makes a problem document of a handler's error or panic.
func (s *Server) adapt(h func(http.ResponseWriter, *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if err := recovering(h, w, r); err != nil {
			s.refuse(w.(*recorder), r, err)
		}
	}
}

func recovering(h func(http.ResponseWriter, *http.Request) error, w http.ResponseWriter, r *http.Request) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return h(w, r)
}

func (s *Server) refuse(w *recorder, r *http.Request, err error) {
	p := problem.From(err)
	clientGone := p.Kind == problem.Internal && (errors.Is(err, errClientGone) || r.Context().Err() != nil && errors.Is(err, r.Context().Err()))
	if p.Kind == problem.Internal && !clientGone {
		s.log.Error("a request failed", "method", r.Method, "route", routeOf(r), "error", err)
	}
	if clientGone && w.status == 0 {
		w.status = statusClientGone
	}
	if w.status != 0 {
		panic(http.ErrAbortHandler) // which cuts the connection, so that part of a reply cannot pass for all of it
	}
	switch header := w.Header(); p.Status {
	case http.StatusServiceUnavailable:
		header.Set("Retry-After", strconv.Itoa(1+rand.IntN(3))) // jittered, or the crowd would all come back at once
	case http.StatusTooManyRequests:
		header.Set("Retry-After", strconv.Itoa(1+rand.IntN(2)))
	case http.StatusUnauthorized:
		header.Set("WWW-Authenticate", `Bearer realm="gridstake"`)
	}
	w.Header()["Content-Type"] = problemType
	send(w, p.Status, func(b wire.Buffer) wire.Buffer { return b.Problem(p) })
}
