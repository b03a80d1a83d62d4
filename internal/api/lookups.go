package api

import (
	"context"
	"io"
	"net/http"
	"strconv"

	"gridstake/internal/api/wire"
	"gridstake/internal/api/wire/claimwire"
	"gridstake/internal/engine/claims"
	"gridstake/internal/land"
	"gridstake/internal/share"
	"gridstake/internal/store"
)

func (s *Server) getClaim(w http.ResponseWriter, r *http.Request, _ wire.Query) error {
	claim, err := s.registry.Claim(r.Context(), claimID(r))
	if err != nil {
		return err
	}
	return replyClaim(w, http.StatusOK, &claim)
}

// pickClaim returns the handler for one claim of an asteroid, such as the last.
func (s *Server) pickClaim(pick func(ctx context.Context, asteroid string) (land.Claim, error)) handler {
	return func(w http.ResponseWriter, r *http.Request, q wire.Query) error {
		asteroid, err := claimwire.AsteroidName(q)
		if err != nil {
			return err
		}
		claim, err := pick(r.Context(), asteroid)
		if err != nil {
			return err
		}
		return replyClaim(w, http.StatusOK, &claim)
	}
}

func (s *Server) checkPlot(w http.ResponseWriter, r *http.Request, q wire.Query) error {
	asteroid, err := claimwire.AsteroidName(q)
	if err != nil {
		return err
	}
	plot, err := claimwire.Plot(q)
	if err != nil {
		return err
	}
	standing, err := s.registry.Check(r.Context(), asteroid, plot)
	if err != nil {
		return err
	}
	return reply(w, http.StatusOK, func(b wire.Buffer) wire.Buffer { return claimwire.AppendStanding(b, &standing) })
}

func (s *Server) listClaims(w http.ResponseWriter, r *http.Request, q wire.Query) error {
	if q.Format == wire.CSV {
		return s.exportClaims(w, r, q)
	}
	l, err := claimwire.ParseListing(q)
	if err != nil {
		return err
	}
	page, err := s.searchStore(w, r, l)
	if err != nil {
		return err
	}
	return s.withRoomForPage(w, r, len(page.Claims), func() error {
		return reply(w, http.StatusOK, func(b wire.Buffer) wire.Buffer { return claimwire.AppendPage(b, &page) })
	})
}

func (s *Server) searchStore(w http.ResponseWriter, r *http.Request, l claimwire.Listing) (page store.Page, err error) {
	j := s.startJob(w, r, listWork)
	defer j.end(&err)
	queue := s.shares.shortTurns
	if l.Longest || !l.Filter.Box.Empty() { // These may look at far more claims than they return.
		queue = s.shares.longTurns
	}
	reader, err := s.readerInTurn(j, l.Filter.Asteroid, queue)
	if err != nil {
		return page, err
	}
	if l.Longest {
		return reader.ListLongest(j.Context(), l.Filter.Filter, l.Limit)
	}
	return reader.List(j.Context(), l.Filter.Filter, l.After, l.Limit)
}

func (s *Server) history(w http.ResponseWriter, r *http.Request, q wire.Query) error {
	l, err := claimwire.ParseListing(q)
	if err != nil {
		return err
	}
	page, err := s.searchHistory(w, r, l)
	if err != nil {
		return err
	}
	return s.withRoomForPage(w, r, len(page.Events), func() error {
		return reply(w, http.StatusOK, func(b wire.Buffer) wire.Buffer { return claimwire.AppendHistory(b, &page) })
	})
}

func (s *Server) searchHistory(w http.ResponseWriter, r *http.Request, l claimwire.Listing) (page claims.HistoryPage, err error) {
	j := s.startJob(w, r, historyWork)
	defer j.end(&err)
	queue := s.shares.longReads
	if l.Filter == (land.EventFilter{}) {
		queue = s.shares.shortReads
	}
	reader, err := s.readerInTurn(j, l.Filter.Asteroid, queue)
	if err != nil {
		return page, err
	}
	return reader.SearchHistory(j.Context(), l.Filter, l.After, l.Limit)
}

// readerInTurn catches up with the journal, which is a wait and no work, and only then takes a turn.
func (s *Server) readerInTurn(j *job, asteroid string, queue *share.Queue) (claims.Reader, error) {
	reader, err := s.registry.CatchUp(j.Context(), asteroid)
	if err != nil {
		return reader, err
	}
	return reader, j.Turn(queue)
}

// withRoomForPage sends a page of some items. A long one takes memory for as long as its client reads,
// or thousands of clients that ask and do not read could take it all.
func (s *Server) withRoomForPage(w http.ResponseWriter, r *http.Request, items int, sendPage func() error) (err error) {
	if items <= claimwire.DefaultPage {
		return sendPage()
	}
	j := s.startJob(w, r, listWork)
	defer j.end(&err)
	if err := j.Take(items * itemMemory); err != nil {
		return err
	}
	return j.send(sendPage)
}

// These headers give the position that an export is as of, and the checksum that belongs to it.
const positionHeader, checksumHeader = "Gridstake-Position", "Gridstake-Checksum"

// exportClaims streams every claim that matches, from a view that later changes do not touch.
func (s *Server) exportClaims(w http.ResponseWriter, r *http.Request, q wire.Query) (err error) {
	filter, err := claimwire.ParseExport(q)
	if err != nil {
		return err
	}
	j := s.startJob(w, r, exportWork)
	defer j.end(&err)
	reader, err := s.registry.CatchUp(j.Context(), filter.Asteroid)
	if err != nil {
		return err
	}
	queue := s.shares.longTurns // A filter may pass over many claims between two writes.
	if filter == (land.Filter{}) {
		queue = s.shares.shortTurns
	}
	if err := j.enter(1, queue); err != nil {
		return err
	}
	view := reader.View(filter)
	w.Header().Set(positionHeader, strconv.FormatInt(int64(view.Revision().Position), 10))
	w.Header().Set(checksumHeader, claimwire.FormatChecksum(view.Revision().Checksum))
	w.Header().Set("Content-Disposition", `attachment; filename="claims.csv"`)
	return j.stream(wire.CSV, func(out io.Writer) error {
		if r.Method == http.MethodHead {
			return nil
		}
		return claimwire.WriteCSV(out, view.All())
	})
}
