package api

import (
	"context"
	"io"
	"net/http"

	"gridstake/internal/api/wire"
	"gridstake/internal/engine/board"
	"gridstake/internal/engine/territory"
	"gridstake/internal/picture"
)

func (s *Server) territory(w http.ResponseWriter, r *http.Request, q wire.Query) error {
	format, err := q.Format(r.Header.Get("Accept"), wire.JSON, wire.Text, wire.PNG, wire.SVG)
	if err != nil {
		return err
	}
	job := s.pool.job(r.Context())
	defer job.done()
	body, err := readPosition(w, r, job, format)
	if err != nil {
		return err
	}
	asked, err := wire.DecodeTerritory(body, q)
	if err != nil {
		return err
	}
	if format == "" {
		format = asked.Format
	}
	b, point := asked.Board, asked.Point
	if point != nil && !b.Contains(*point) {
		if format != wire.Text {
			return b.Check(*point)
		}
		_, err := io.WriteString(job.stream(w, format), wire.InvalidCoordinateText)
		return err
	}
	if isPicture(format) {
		if err := job.enterForPicture(format, int64(b.Width()), int64(b.Height()), "ask for json or text"); err != nil {
			return err
		}
		return drawGoban(r.Context(), job.stream(w, format), format, territoryGoban(b, point))
	}
	// Once the board is flooded, a job needs little more than the board, however slowly its client reads.
	rest := 2*b.Width()*b.Height() + streamMemory
	if point != nil {
		region := territory.At(b, *point)
		job.keep(rest)
		return wire.WriteRegion(job.stream(w, format), format, b, region)
	}
	owned := territory.Survey(b)
	job.keep(rest)
	return wire.WriteMap(job.stream(w, format), format, b, owned)
}

// readPosition reads a body that holds a board, and enters the pool if it is large.
func readPosition(w http.ResponseWriter, r *http.Request, job *job, format wire.Format) ([]byte, error) {
	body, err := readBody(w, r, wire.MaxBoardBody, func(size int) error {
		// The body and its rows; the board, a copy to flood, and what that finds; the reply.
		memory := 2*size + 3*min(size, wire.MaxBoardSide*wire.MaxBoardSide) + streamMemory
		if format == wire.PNG {
			memory += largePNG
		}
		return job.reserve(job.pool.laneFor(memory), memory)
	})
	if err != nil {
		return nil, err
	}
	return body, job.compute()
}

func territoryGoban(b *board.Board, point *board.Point) picture.Goban {
	g := picture.Goban{Board: b, Owner: territory.Survey(b).Owner, Asked: point}
	if point != nil {
		g.Highlight = territory.At(b, *point).Points.Contains
	}
	return g
}

func drawGoban(ctx context.Context, w io.Writer, format wire.Format, g picture.Goban) error {
	if format == wire.SVG {
		return picture.GobanSVG(ctx, w, g)
	}
	return picture.GobanPNG(ctx, w, g)
}
