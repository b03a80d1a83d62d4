package api

import (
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
	"gridstake/internal/land"
	"gridstake/internal/store"
)

// The handlers in this file serve those who watch a sale: its feed and its map.

const eventStream = "text/event-stream"

func (s *Server) feed(w http.ResponseWriter, r *http.Request, q wire.Query) error {
	err := s.streamFeed(w, r, q)
	_, recorded := record(w)
	mayPassLater := err != nil && recorded.status == 0 && problem.From(err).Status == http.StatusServiceUnavailable
	if mayPassLater && strings.Contains(r.Header.Get("Accept"), eventStream) {
		// A browser's EventSource gives up for good on any status but 200, so it gets a stream that ends at once.
		startEventStream(w)
		_, err = w.Write(feed.Postponement(err))
		return asClientGone(err)
	}
	return err
}

func (s *Server) streamFeed(w http.ResponseWriter, r *http.Request, q wire.Query) (err error) {
	filter, err := claimwire.Filter(q)
	if err != nil {
		return err
	}
	j := s.startJob(w, r, feedWork)
	defer j.end(&err)
	after, err := s.feedStart(j, q, filter.Asteroid)
	if err != nil {
		return err
	}
	if err := j.Take(1); err != nil {
		return err
	}
	f := s.feeds.Open(j.Job, filter, after)
	defer f.Close()
	send := func(messages []byte) error {
		return j.send(func() error {
			if err := j.write(messages); err != nil {
				return err
			}
			return asClientGone(http.NewResponseController(w).Flush())
		})
	}
	startEventStream(w)
	if err := send(f.Greeting()); err != nil || r.Method == http.MethodHead {
		return err
	}
	return f.Stream(send)
}

// feedStart returns the position after which a feed starts.
func (s *Server) feedStart(j *job, q wire.Query, asteroid string) (land.Position, error) {
	place, err := claimwire.FeedStart(q, j.r.Header.Get("Last-Event-ID"))
	if err != nil {
		return 0, err
	}
	reader, err := s.registry.CatchUp(j.Context(), asteroid)
	if err == nil && place.Checksum != nil { // which may have to be read from the journal
		err = j.Turn(s.shares.shortReads)
	}
	if err != nil {
		return 0, err
	}
	return reader.Locate(j.Context(), place)
}

func startEventStream(w http.ResponseWriter) {
	w.Header().Set("Content-Type", eventStream)
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Accel-Buffering", "no")
}

// costOfTileReply is the CPU time of an HTTP exchange. Even cached tiles would slow a rush, as each viewer asks for a dozen.
const costOfTileReply = 55 * time.Microsecond

func (s *Server) mapTile(w http.ResponseWriter, r *http.Request, _ wire.Query) (err error) {
	address, err := tileInPath(r)
	if err != nil {
		return err
	}
	j := s.startJob(w, r, mapTileWork)
	defer j.end(&err)
	t, err := s.tiles.Get(j.Job, address)
	if err != nil {
		return err
	}
	if err := j.Turn(s.shares.shortTurns); err != nil {
		return err
	}
	j.Charge(costOfTileReply)
	j.Yield()

	w.Header().Set("ETag", t.ETag)
	w.Header().Set("Cache-Control", "no-cache")                  // A viewer may keep the tile, but asks whether it has changed.
	if strings.Contains(r.Header.Get("If-None-Match"), t.ETag) { // also in a list, or marked as weak by a proxy
		w.WriteHeader(http.StatusNotModified)
		return nil
	}
	setContentType(w.Header(), wire.PNG)
	w.Header().Set("Content-Length", strconv.Itoa(len(t.PNG)))
	_, _ = w.Write(t.PNG) // If the client is gone, there is nobody to tell.
	return nil
}

// plotsOf is a maptile.Source.
func (s *Server) plotsOf(ctx context.Context, asteroid string) (store.Plots, error) {
	reader, err := s.registry.CatchUp(ctx, asteroid)
	if err != nil {
		return store.Plots{}, err
	}
	return reader.Plots(asteroid), nil
}

func tileInPath(r *http.Request) (a maptile.Address, err error) {
	if a.Asteroid, err = asteroidInPath(r); err != nil {
		return a, err
	}
	var errZ, errX, errY error
	a.Z, errZ = strconv.Atoi(chi.URLParam(r, "z"))
	a.X, errX = strconv.Atoi(chi.URLParam(r, "x"))
	a.Y, errY = strconv.Atoi(chi.URLParam(r, "y"))
	if errors.Join(errZ, errX, errY) != nil || !raster.IsTile(a.Z, a.X, a.Y) {
		return a, problem.NotFound.Errorf("there is no such tile: z is from 0 to %d, and x and y from 0 to 2^z - 1", raster.MaxZoom)
	}
	return a, nil
}
