package api

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"

	"gridstake/internal/api/feed"
	"gridstake/internal/api/maptile"
	"gridstake/internal/api/maptile/raster"
	"gridstake/internal/api/problem"
	"gridstake/internal/api/wire"
	"gridstake/internal/api/wire/claimwire"
	"gridstake/internal/engine/claims"
	"gridstake/internal/land"
	"gridstake/internal/store"
)

// The handlers in this file serve those who watch a sale: its feed and its map.

const eventStream = "text/event-stream"

var errTokenExpired = errors.New("the token has expired")

func (s *Server) feed(c *call) error {
	f, err := s.openFeed(c)
	if err != nil {
		return c.askToReconnect(err)
	}
	defer f.Close()
	c.startEventStream()
	if err := c.flush(f.Ready()); err != nil || c.r.Method == http.MethodHead {
		return err
	}
	authorized := context.Background()
	if c.caller.Subject != "" {
		var cancel context.CancelFunc
		authorized, cancel = context.WithDeadlineCause(authorized, c.caller.Expires, errTokenExpired)
		defer cancel()
	}
	return f.Stream(authorized, c.flush)
}

func (s *Server) openFeed(c *call) (*feed.Feed, error) {
	asked, err := claimwire.ParseSubscription(c.query, c.r.Header.Get("Last-Event-ID"))
	if err != nil {
		return nil, err
	}
	reader, err := s.reader(c, asked.Filter.Asteroid, s.resources.feedCost(asked))
	if err != nil {
		return nil, err
	}
	after, err := c.feedStart(reader, asked)
	if err != nil {
		return nil, err
	}
	return s.feeds.Open(c.job, c.viewer, asked.Filter, c.viewer.Revision(&after)), nil
}

// feedStart returns the event after which a feed starts, unless the client remembers another history than the
// journal's.
func (c *call) feedStart(reader claims.Reader, asked claimwire.Subscription) (land.Event, error) {
	const diverged = "the journal's history is not the one that this checksum names"
	if asked.After == nil {
		return reader.EventAt(c.context(), reader.Position())
	}
	after, err := reader.EventAt(c.context(), *asked.After)
	switch {
	case asked.Checksum == nil:
	case errors.Is(err, claims.ErrPastEnd):
		err = problem.Diverged.Errorf("%s: %v", diverged, err)
	case err == nil && !c.viewer.Recognizes(&after, *asked.Checksum):
		err = problem.Diverged.Errorf("%s: event %d has another checksum", diverged, after.Position)
	}
	return after, err
}

// askToReconnect returns the error for which a feed did not open. But a browser's EventSource never retries after any
// status but 200, so in place of a 503 it gets a stream that ends at once.
func (c *call) askToReconnect(err error) error {
	isTemporary := problem.From(err).Status == http.StatusServiceUnavailable
	if !isTemporary || !strings.Contains(c.r.Header.Get("Accept"), eventStream) {
		return err
	}
	c.startEventStream()
	return c.write(feed.Reconnect(err))
}

func (c *call) startEventStream() {
	c.Header().Set("Content-Type", eventStream)
	c.Header().Set("X-Accel-Buffering", "no")
}

func (s *Server) mapTile(c *call) error {
	address, err := c.tileInPath()
	if err != nil {
		return err
	}
	tile, err := s.tiles.Get(c.job, address)
	if err != nil {
		return err
	}
	if err := c.schedule(s.resources.tileCost()); err != nil {
		return err
	}
	return c.respondTile(tile)
}

func (c *call) respondTile(tile maptile.Tile) error {
	c.yield()
	setContentType(c.Header(), wire.PNG)
	c.Header().Set("ETag", tile.ETag)
	c.Header().Set("Cache-Control", "no-cache") // A viewer may keep the tile, but asks whether it has changed.
	// Only this condition is documented. Others, and Range, would get errors that are not problem documents.
	conditional := &http.Request{Method: c.r.Method, Header: http.Header{"If-None-Match": c.r.Header["If-None-Match"]}}
	http.ServeContent(c, conditional, "", time.Time{}, bytes.NewReader(tile.PNG))
	return nil
}

// plotsOf is a maptile.PlotLoader.
func (s *Server) plotsOf(ctx context.Context, asteroid string) (store.Plots, error) {
	reader, err := s.registry.CatchUp(ctx, asteroid)
	if err != nil {
		return store.Plots{}, err
	}
	return reader.Plots(asteroid), nil
}

func (c *call) tileInPath() (a maptile.Address, err error) {
	if a.Asteroid, err = c.asteroidInPath(); err != nil {
		return a, err
	}
	var errZ, errX, errY error
	a.Z, errZ = strconv.Atoi(chi.URLParam(c.r, "z"))
	a.X, errX = strconv.Atoi(chi.URLParam(c.r, "x"))
	a.Y, errY = strconv.Atoi(chi.URLParam(c.r, "y"))
	if errors.Join(errZ, errX, errY) != nil || !raster.IsTile(a.Z, a.X, a.Y) {
		return a, problem.NotFound.Errorf(
			"there is no such tile: z is from 0 to %d, and x and y from 0 to 2^z - 1", raster.MaxZoom)
	}
	return a, nil
}
