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

	"github.com/go-chi/chi/v5/middleware"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gridstake/internal/access"
	"gridstake/internal/api/problem"
	"gridstake/internal/api/wire"
	"gridstake/internal/api/wire/claimwire"
	"gridstake/internal/fair"
)

// A call is one request and its response. It is the http.ResponseWriter that every handler gets.
type call struct {
	middleware.WrapResponseWriter
	r *http.Request

	// These are set before a route's handler runs.
	caller access.Token     // zero for an anonymous caller
	viewer claimwire.Viewer // what the caller may see
	query  wire.Query
	body   []byte
	job    *fair.Job // nil on a route that is never expensive

	scheduler *fair.Scheduler // of the last call of schedule

	// These are for the metrics and the access log.
	requestID  string
	attempt    attempt
	rejection  *problem.Error
	clientGone bool
}

// A handler decodes, calls and responds. An error that it returns becomes the response.
type handler func(*call) error

// observe is the outermost middleware. It starts each call, and counts and logs it, whoever sends the response.
func (s *Server) observe(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c, started := &call{WrapResponseWriter: middleware.NewWrapResponseWriter(w, r.ProtoMajor), r: r}, time.Now()
		if s.accessLog {
			c.assignRequestID()
			defer s.logCall(c, started)
		}
		defer s.metrics.observeCall(c, started) // deferred, to count a response that is cut off too
		next.ServeHTTP(c, r)
	})
}

// statusClientGone is, by nginx's convention, the status of a request whose client left before the response.
const statusClientGone = 499

// finalStatus is the status of a call whose handler has returned.
func (c *call) finalStatus() int {
	if c.clientGone && c.Status() == 0 {
		return statusClientGone
	}
	return max(c.Status(), http.StatusOK)
}

// takeBody returns the body and forgets it, so that a large one is not kept in memory during a slow response.
func (c *call) takeBody() (body []byte) {
	body, c.body = c.body, nil
	return body
}

// Header values that all responses share, and that nothing changes.
var (
	jsonType    = []string{"application/json"}
	problemType = []string{"application/problem+json"}
	noStore     = []string{"no-store"}
)

var buffers = sync.Pool{New: func() any { return new(wire.Buffer) }}

// An encoder appends the JSON of a response.
type encoder func(wire.Buffer) wire.Buffer

func (c *call) respond(status int, body encoder) error {
	c.writeWhole(status, jsonType, body)
	return nil
}

// respondJSON sends a tagged struct. Responses that come in a rush use respond instead, which needs no reflection.
func respondJSON[T any](c *call, status int, value T) error {
	text, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	return c.respond(status, func(b wire.Buffer) wire.Buffer { return append(b, text...) })
}

func (c *call) writeWhole(status int, contentType []string, body encoder) {
	c.yield()
	b := buffers.Get().(*wire.Buffer)
	defer buffers.Put(b)
	*b = append(body((*b)[:0]), '\n')
	c.Header()["Content-Type"] = contentType
	if len(*b) > 1024 { // net/http works out the length only of a small response
		c.Header().Set("Content-Length", strconv.Itoa(len(*b)))
	}
	c.WriteHeader(status)
	_, _ = c.Write(*b) // If the client is gone, there is nobody to tell.
}

// adapt makes a problem document of a handler's error or panic.
func (s *Server) adapt(h handler) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		c := w.(*call)
		if err := recovering(h, c); err != nil {
			s.reject(c, err)
		}
	}
}

func recovering(h handler, c *call) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return h(c)
}

func (s *Server) reject(c *call, err error) {
	p := problem.From(err)
	if p.Kind == problem.Internal {
		ended := c.r.Context().Err()
		if c.clientGone = errors.Is(err, errClientGone) || ended != nil && errors.Is(err, ended); !c.clientGone {
			s.log.Error("a request failed",
				"method", c.r.Method, "route", routeOf(c.r), "request_id", c.requestID, "error", err)
		}
	}
	if c.Status() != 0 || c.clientGone {
		panic(http.ErrAbortHandler) // It cuts the connection, so that part of a response cannot pass for all of it.
	}
	c.rejection = p
	c.Header()["Cache-Control"] = noStore
	s.metrics.countRejection(p)
	switch p.Status {
	case http.StatusServiceUnavailable:
		c.Header().Set("Retry-After", strconv.Itoa(1+rand.IntN(3))) // jittered, or the crowd would all come back at once
	case http.StatusTooManyRequests:
		c.Header().Set("Retry-After", strconv.Itoa(1+rand.IntN(2)))
	case http.StatusUnauthorized:
		c.Header().Set("WWW-Authenticate", `Bearer realm="gridstake"`)
	}
	c.writeWhole(p.Status, problemType, func(b wire.Buffer) wire.Buffer { return c.viewer.AppendProblem(b, p) })
}
