package api

import (
	"cmp"
	"io"
	"net/http"

	"gridstake/internal/api/problem"
	"gridstake/internal/api/wire"
	"gridstake/internal/api/wire/tilingwire"
	"gridstake/internal/picture"
)

func (s *Server) tiling(w http.ResponseWriter, r *http.Request, q wire.Query) (err error) {
	format := cmp.Or(q.Format, wire.JSON)
	body, err := readSmallBody(r)
	if err != nil {
		return err
	}
	t, err := tilingwire.DecodeTiling(body)
	if err != nil {
		return err
	}
	j := s.startJob(w, r, tilingWork)
	defer j.end(&err)
	if err := s.enterForTiling(j, format, t.Window.Width, t.Window.Height); err != nil {
		return err
	}
	return j.stream(format, func(out io.Writer) error {
		switch format {
		case wire.Text:
			return t.WriteText(out)
		case wire.SVG:
			return picture.TilingSVG(j.Context(), out, t.Tiling, t.Window)
		case wire.PNG:
			return picture.TilingPNG(j.Context(), out, t.Tiling, t.Window)
		default:
			return t.WriteJSON(out)
		}
	})
}

func (s *Server) enterForTiling(j *job, format wire.Format, width, height int64) error {
	const advice = `ask for part of the board with "window":{"x":0,"y":0,"width":100,"height":100}`
	if isPicture(format) {
		if width == 0 {
			return problem.InvalidCoordinate.Errorf("Invalid coordinate: the window is off the board, so there is nothing to draw")
		}
		return s.enterForPicture(j, format, width, height, advice)
	}
	if err := checkReplySize(format, width, height, advice); err != nil {
		return err
	}
	squares := int(width * height)
	if squares <= freeSquares {
		return nil
	}
	memory := streamMemory
	if format == wire.Text { // It needs a number for each square until its last line is sent.
		memory += 4 * squares
	}
	return j.enter(memory, s.shares.shortTurns)
}
