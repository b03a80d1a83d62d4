package api

import (
	"crypto/rand"
	"fmt"
	"log/slog"
	"regexp"
	"time"

	"gridstake/internal/api/problem"
	"gridstake/internal/engine/claims"
	"gridstake/internal/land"
)

const requestIDHeader = "X-Request-Id"

// usableRequestID matches the ids that proxies and tracers make. It keeps a client from filling the log with its own
// text.
var usableRequestID = regexp.MustCompile(`^[!-~]{1,128}$`)

func (c *call) assignRequestID() {
	if c.requestID = c.r.Header.Get(requestIDHeader); !usableRequestID.MatchString(c.requestID) {
		c.requestID = rand.Text()
	}
	c.Header().Set(requestIDHeader, c.requestID)
}

// logCall writes a call's line of the access log. It has the route and not the URL, which may hold anything.
func (s *Server) logCall(c *call, started time.Time) {
	line := []slog.Attr{
		slog.String("method", methodOf(c.r)),
		slog.String("route", routeOf(c.r)),
		slog.Int("status", c.finalStatus()),
		slog.Float64("duration_ms", float64(time.Since(started).Microseconds())/1000),
		slog.String("client", s.proxies.addressOf(c.r).String()),
		slog.String("sub", c.caller.Subject),
		slog.String("request_id", c.requestID),
	}
	if c.rejection != nil {
		line = c.attempt.appendRejection(line, c.rejection)
	}
	s.log.LogAttrs(c.r.Context(), slog.LevelInfo, "request", line...)
}

// logBatchRejection writes a line for one stake of a batch, whose own line says only that the batch got 200.
func (s *Server) logBatchRejection(c *call, index int, p *problem.Error, stake attempt) {
	if !s.accessLog {
		return
	}
	line := []slog.Attr{slog.String("request_id", c.requestID), slog.Int("index", index)}
	if stake, ok := stake.change.(*claims.Stake); ok {
		line = append(line, slog.String("owner", stake.Owner))
	}
	s.log.LogAttrs(c.r.Context(), slog.LevelInfo, "rejected in a batch", stake.appendRejection(line, p)...)
}

// An attempt is what a call asked to change, as far as that is known.
type attempt struct {
	change   claims.Change
	asteroid string
}

// appendRejection appends what an operator needs to answer a complaint: what was asked for, and what was in the way.
func (a attempt) appendRejection(line []slog.Attr, p *problem.Error) []slog.Attr {
	line = append(line, slog.String("code", p.Code))
	if p.Conflict != nil {
		line = append(line, slog.Int64("conflict", int64(p.Conflict.ID)))
	}
	asteroid, plot := a.asteroid, land.Plot{}
	switch change := a.change.(type) {
	case *claims.Stake:
		asteroid, plot = change.Asteroid, change.Plot
	case *claims.Resize:
		plot = change.Plot
	}
	if a.change != nil {
		if id, named := a.change.Target(); named {
			line = append(line, slog.Int64("claim", int64(id)))
		}
	}
	if asteroid != "" {
		line = append(line, slog.String("asteroid", asteroid))
	}
	if !plot.Empty() { // in the form of the query parameter bbox
		line = append(line, slog.String("plot", fmt.Sprintf("%d,%d,%d,%d", plot.Min.X, plot.Min.Y, plot.Max.X, plot.Max.Y)))
	}
	return line
}
