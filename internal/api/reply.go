package api

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"runtime/debug"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gridstake/internal/api/problem"
	"gridstake/internal/api/wire"
	"gridstake/internal/api/wire/claimwire"
)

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

// replyJSON sends a tagged struct. Replies that come in a rush use reply instead, which needs no reflection.
func replyJSON[T any](w http.ResponseWriter, status int, value T) error {
	text, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	return reply(w, status, func(b wire.Buffer) wire.Buffer { return append(b, text...) })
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

// statusClientGone is, by nginx's convention, what the metrics show for a client that left before its reply.
const statusClientGone = 499

// adapt makes a problem document of a handler's error or panic.
func (s *Server) adapt(h func(http.ResponseWriter, *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w, recorded := record(w)
		if err := recovering(h, w, r); err != nil {
			s.refuse(w, recorded, r, err)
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

func (s *Server) refuse(w http.ResponseWriter, recorded *recorder, r *http.Request, err error) {
	p := problem.From(err)
	if p.Kind == problem.Internal {
		if !clientIsGone(r, err) {
			s.log.Error("a request failed", "method", r.Method, "route", routeOf(r), "request_id", recorded.requestID, "error", err)
		} else if recorded.status == 0 {
			recorded.status = statusClientGone
		}
	}
	if recorded.status != 0 {
		panic(http.ErrAbortHandler) // It cuts the connection, so that part of a reply cannot pass for all of it.
	}
	s.metrics.countRefusal(p)
	header := w.Header()
	switch p.Status {
	case http.StatusServiceUnavailable:
		header.Set("Retry-After", strconv.Itoa(1+rand.IntN(3))) // jittered, or the crowd would all come back at once
	case http.StatusTooManyRequests:
		header.Set("Retry-After", strconv.Itoa(1+rand.IntN(2)))
	case http.StatusUnauthorized:
		header.Set("WWW-Authenticate", `Bearer realm="gridstake"`)
	}
	header["Content-Type"] = problemType
	send(w, p.Status, func(b wire.Buffer) wire.Buffer { return claimwire.AppendProblem(b, p) })
}

// clientIsGone reports whether an error only says that nobody is left to read the reply.
func clientIsGone(r *http.Request, err error) bool {
	ended := r.Context().Err()
	return errors.Is(err, errClientGone) || ended != nil && errors.Is(err, ended)
}
