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
	"gridstake/internal/store"
)

// The handlers in this file read claims and their history.

func (s *Server) getClaim(c *call) error {
	claim, err := s.registry.Claim(c.context(), c.claimID())
	if err != nil {
		return err
	}
	return c.respondClaim(http.StatusOK, &claim)
}

// pickClaim returns the handler for one claim of an asteroid, such as the last.
func pickClaim(pick func(ctx context.Context, asteroid string) (land.Claim, error)) handler {
	return func(c *call) error {
		asteroid, err := claimwire.AsteroidName(c.query)
		if err != nil {
			return err
		}
		claim, err := pick(c.context(), asteroid)
		if err != nil {
			return err
		}
		return c.respondClaim(http.StatusOK, &claim)
	}
}

func (s *Server) checkPlot(c *call) error {
	asteroid, plot, err := claimwire.ParseCheck(c.query)
	if err != nil {
		return err
	}
	standing, err := s.registry.Check(c.context(), asteroid, plot)
	if err != nil {
		return err
	}
	return c.respond(http.StatusOK, func(b wire.Buffer) wire.Buffer { return c.viewer.AppendStanding(b, &standing) })
}

// reader catches up with the journal before it schedules a read, since catching up is a wait and not work.
func (s *Server) reader(c *call, asteroid string, read cost) (claims.Reader, error) {
	reader, err := s.registry.CatchUp(c.context(), asteroid)
	if err != nil {
		return reader, err
	}
	return reader, c.schedule(read)
}

func (s *Server) listClaims(c *call) error {
	if c.query.Format == wire.CSV {
		return s.exportClaims(c)
	}
	l, err := claimwire.ParseListing(c.query)
	if err != nil {
		return err
	}
	reader, err := s.reader(c, l.Filter.Asteroid, s.resources.listCost(l))
	if err != nil {
		return err
	}
	var page store.Page
	if l.Longest {
		page, err = reader.ListLongest(c.context(), l.Filter.Filter, l.Limit)
	} else {
		page, err = reader.List(c.context(), l.Filter.Filter, l.After, l.Limit)
	}
	if err != nil {
		return err
	}
	asOf, err := reader.EventAt(c.context(), page.Position)
	if err != nil {
		return err
	}
	return c.sendPage(len(page.Claims), func() error {
		return c.respond(http.StatusOK, func(b wire.Buffer) wire.Buffer { return c.viewer.AppendPage(b, &page, &asOf) })
	})
}

func (s *Server) history(c *call) error {
	l, err := claimwire.ParseListing(c.query)
	if err != nil {
		return err
	}
	reader, err := s.reader(c, l.Filter.Asteroid, s.resources.historyCost(l.Filter))
	if err != nil {
		return err
	}
	page, err := reader.SearchHistory(c.context(), l.Filter, l.After, l.Limit)
	if err != nil {
		return err
	}
	return c.sendPage(len(page.Events), func() error {
		return c.respond(http.StatusOK, func(b wire.Buffer) wire.Buffer { return c.viewer.AppendHistory(b, &page) })
	})
}

// These headers give the position that an export is as of, and the checksum that belongs to it.
const positionHeader, checksumHeader = "Gridstake-Position", "Gridstake-Checksum"

// exportClaims streams every claim that matches, from a view that later changes do not touch.
func (s *Server) exportClaims(c *call) error {
	filter, err := claimwire.ParseExport(c.query)
	if err != nil {
		return err
	}
	reader, err := s.reader(c, filter.Asteroid, s.resources.exportCost(filter))
	if err != nil {
		return err
	}
	view := reader.View(filter)
	asOf, err := reader.EventAt(c.context(), view.Revision().Position)
	if err != nil {
		return err
	}
	c.Header().Set(positionHeader, strconv.FormatInt(int64(asOf.Position), 10))
	c.Header().Set(checksumHeader, claimwire.FormatChecksum(c.viewer.Revision(&asOf).Checksum))
	c.Header().Set("Content-Disposition", `attachment; filename="claims.csv"`)
	return c.stream(wire.CSV, func(out io.Writer) error {
		if c.r.Method == http.MethodHead {
			return nil
		}
		return c.viewer.WriteCSV(out, view.All())
	})
}
