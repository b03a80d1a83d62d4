package api

import (
	"crypto/rand"
	"log/slog"
	"net/http"
	"regexp"
	"time"
)

// A recorder notes what the metrics and the log need to know about a request and its reply.
type recorder struct {
	http.ResponseWriter
	status    int    // 0 until the reply has begun
	subject   string // of the caller's token, once that is verified
	requestID string // only with the access log
}

// record returns the recorder that w is or wraps, and the writer to go on with.
// If there is none, or a middleware hides it, that writer is a new recorder around w.
func record(w http.ResponseWriter) (http.ResponseWriter, *recorder) {
	inner := w
	for {
		switch writer := inner.(type) {
		case *recorder:
			return w, writer
		case interface{ Unwrap() http.ResponseWriter }:
			inner = writer.Unwrap()
		default:
			recorded := &recorder{ResponseWriter: w}
			return recorded, recorded
		}
	}
}

// finalStatus is the status of a reply whose handler has returned.
func (r *recorder) finalStatus() int { return max(r.status, http.StatusOK) }

func (r *recorder) WriteHeader(status int) {
	r.status = status
	r.ResponseWriter.WriteHeader(status)
}

func (r *recorder) Write(p []byte) (int, error) {
	if r.status == 0 {
		r.status = http.StatusOK
	}
	return r.ResponseWriter.Write(p)
}

// Unwrap lets an http.ResponseController reach the connection.
func (r *recorder) Unwrap() http.ResponseWriter { return r.ResponseWriter }

const requestIDHeader = "X-Request-Id"

// usableRequestID matches the ids that proxies and tracers make. It keeps a client from filling the log with text of its own.
var usableRequestID = regexp.MustCompile(`^[!-~]{1,128}$`)

// logRequests gives each request an id, and logs one line when it has been answered.
// The line has the route and not the URL, which may hold whatever a client put there.
func (s *Server) logRequests(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w, recorded := record(w)
		recorded.requestID = r.Header.Get(requestIDHeader)
		if !usableRequestID.MatchString(recorded.requestID) {
			recorded.requestID = rand.Text()
		}
		w.Header().Set(requestIDHeader, recorded.requestID)
		started := time.Now()
		defer func() { // also for a reply that is cut off
			s.log.LogAttrs(r.Context(), slog.LevelInfo, "request",
				slog.String("method", methodOf(r)),
				slog.String("route", routeOf(r)),
				slog.Int("status", recorded.finalStatus()),
				slog.Float64("duration_ms", float64(time.Since(started).Microseconds())/1000),
				slog.String("sub", recorded.subject),
				slog.String("request_id", recorded.requestID))
		}()
		next.ServeHTTP(w, r)
	})
}
