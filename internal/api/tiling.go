package api

import (
	"cmp"
	"io"

	"gridstake/internal/api/problem"
	"gridstake/internal/api/wire"
	"gridstake/internal/api/wire/tilingwire"
	"gridstake/internal/picture"
)

func (s *Server) tiling(c *call) error {
	t, err := tilingwire.DecodeTiling(c.body)
	if err != nil {
		return err
	}
	format, width, height := cmp.Or(c.query.Format, wire.JSON), t.Window.Width, t.Window.Height
	if isPicture(format) && width == 0 {
		return problem.InvalidCoordinate.Errorf(
			"Invalid coordinate: the window is off the board, so there is nothing to draw")
	}
	const advice = `ask for part of the board with "window":{"x":0,"y":0,"width":100,"height":100}`
	if err := checkResponseSize(format, width, height, advice); err != nil {
		return err
	}
	if err := c.schedule(s.resources.tilingCost(format, width, height)); err != nil {
		return err
	}
	return c.stream(format, func(out io.Writer) error {
		switch format {
		case wire.Text:
			return t.WriteText(out)
		case wire.SVG:
			return picture.TilingSVG(c.context(), out, t.Tiling, t.Window)
		case wire.PNG:
			return picture.TilingPNG(c.context(), out, t.Tiling, t.Window)
		default:
			return t.WriteJSON(out)
		}
	})
}
