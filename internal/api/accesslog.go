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
		line = appendRejection(line, c.rejection, c.change)
	}
	s.log.LogAttrs(c.r.Context(), slog.LevelInfo, "request", line...)
}

// appendRejection appends what an operator needs to answer a complaint: what was asked for, and what was in the way.
func appendRejection(line []slog.Attr, p *problem.Error, change claims.Change) []slog.Attr {
	line = append(line, slog.String("code", p.Code))
	var asteroid string
	var plot land.Plot
	if p.Conflict != nil {
		asteroid = p.Conflict.Asteroid
		line = append(line, slog.Int64("conflict", int64(p.Conflict.ID)))
	}
	switch change := change.(type) {
	case *claims.Stake:
		asteroid, plot = change.Asteroid, change.Plot
	case *claims.Resize:
		plot = change.Plot
	}
	if change != nil {
		if id, named := change.Target(); named {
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
