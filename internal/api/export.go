package api

import (
	"fmt"
	"io"
	"net/http"
	"strconv"

	"gridstake/internal/api/pool"
	"gridstake/internal/api/wire"
	"gridstake/internal/api/wire/claimwire"
)

// These headers give the position that an export is as of, and the checksum that belongs to it.
const positionHeader, checksumHeader = "Gridstake-Position", "Gridstake-Checksum"

// exportClaims streams every claim that matches, from a view that later changes do not touch.
func (s *Server) exportClaims(w http.ResponseWriter, r *http.Request, q wire.Query) error {
	filter, err := claimwire.ParseExport(q)
	if err != nil {
		return err
	}
	job := s.pool.Job(r.Context())
	defer job.Done()
	if err := job.Reserve(pool.Exports, pool.ExportMemory); err != nil {
		return err
	}
	view, err := s.registry.View(r.Context(), filter.Asteroid)
	if err != nil {
		return err
	}
	defer view.Close()
	if err := job.Compute(); err != nil {
		return err
	}
	w.Header().Set(positionHeader, strconv.FormatInt(int64(view.Mark().Position), 10))
	w.Header().Set(checksumHeader, fmt.Sprintf("%016x", view.Mark().Checksum))
	w.Header().Set("Content-Disposition", `attachment; filename="claims.csv"`)
	return streamReply(w, job, wire.CSV, func(out io.Writer) error {
		if r.Method == http.MethodHead {
			return nil
		}
		return claimwire.WriteCSV(out, view.Claims(filter))
	})
}
