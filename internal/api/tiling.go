package api

import (
	"net/http"

	"gridstake/internal/api/problem"
	"gridstake/internal/api/wire"
	"gridstake/internal/picture"
)

// freeSquares is the most that a tiling may cover without room in the pool.
const freeSquares = 256 * 256

func (s *Server) tiling(w http.ResponseWriter, r *http.Request, q wire.Query) error {
	format, err := q.Format(r.Header.Get("Accept"), wire.JSON, wire.Text, wire.PNG, wire.SVG)
	if err != nil {
		return err
	}
	body, err := readBody(w, r, wire.MaxSmallBody, nil)
	if err != nil {
		return err
	}
	t, err := wire.DecodeTiling(body)
	if err != nil {
		return err
	}
	if format == "" {
		format = wire.JSON
	}
	job := s.pool.job(r.Context())
	defer job.done()
	if err := job.enterForTiling(format, t.Window.Width, t.Window.Height); err != nil {
		return err
	}
	switch out := job.stream(w, format); format {
	case wire.Text:
		return t.WriteText(out)
	case wire.SVG:
		return picture.TilingSVG(r.Context(), out, t.Tiling, t.Window)
	case wire.PNG:
		return picture.TilingPNG(r.Context(), out, t.Tiling, t.Window)
	default:
		return t.WriteJSON(out)
	}
}

func (j *job) enterForTiling(format wire.Format, width, height int64) error {
	const advice = `ask for part of the board with "window":{"x":0,"y":0,"width":100,"height":100}`
	if isPicture(format) {
		if width == 0 {
			return problem.InvalidCoordinate.Errorf("Invalid coordinate: the window is off the board, so there is nothing to draw")
		}
		return j.enterForPicture(format, width, height, advice)
	}
	if err := checkReplySize(format, width, height, advice); err != nil || width*height <= freeSquares {
		return err
	}
	if format == wire.Text {
		return j.enter(4*int(width*height) + streamMemory)
	}
	return j.enter(streamMemory)
}
