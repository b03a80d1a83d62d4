package api

import (
	"cmp"
	"io"
	"net/http"

	"gridstake/internal/api/wire"
	"gridstake/internal/api/wire/boardwire"
	"gridstake/internal/engine/board"
	"gridstake/internal/engine/scoring"
	"gridstake/internal/engine/territory"
	"gridstake/internal/picture"
)

func (s *Server) territory(c *call) error {
	if err := c.schedule(s.resources.parseCost(len(c.body))); err != nil {
		return err
	}
	asked, err := boardwire.DecodeTerritory(c.takeBody(), c.query)
	if err != nil {
		return err
	}
	format, b, point := cmp.Or(c.query.Format, asked.Format), asked.Board, asked.Point
	isOffBoard := point != nil && !b.Contains(*point)
	switch {
	case isOffBoard && format == wire.Text: // In a contest that is an answer, and no error.
		return c.stream(format, func(out io.Writer) error {
			_, err := io.WriteString(out, boardwire.InvalidCoordinateText)
			return err
		})
	case isOffBoard:
		return b.Check(*point)
	case isPicture(format):
		return s.drawTerritory(c, format, b, point)
	}
	return s.listTerritory(c, format, b, point)
}

// listTerritory responds with the region of a point, or else with all regions.
func (s *Server) listTerritory(c *call, format wire.Format, b *board.Board, point *board.Point) error {
	squares := b.Width() * b.Height()
	if err := c.schedule(s.resources.floodCost(squares)); err != nil {
		return err
	}
	var write func(io.Writer) error
	if point != nil {
		region := territory.At(b, *point)
		write = func(out io.Writer) error { return boardwire.WriteRegion(out, format, b, region) }
	} else {
		owned := territory.MapOf(b)
		write = func(out io.Writer) error { return boardwire.WriteMap(out, format, b, owned) }
	}
	if err := c.schedule(s.resources.gridCost(squares, 2)); err != nil {
		return err
	}
	return c.stream(format, write)
}

func (s *Server) drawTerritory(c *call, format wire.Format, b *board.Board, point *board.Point) error {
	width, height := int64(b.Width()), int64(b.Height())
	if err := checkResponseSize(format, width, height, "ask for json or text"); err != nil {
		return err
	}
	drawing := s.resources.pictureCost(format, max(width, height))
	drawing.reserve += s.resources.floodCost(int(width * height)).reserve
	if err := c.schedule(drawing); err != nil {
		return err
	}
	return c.drawGoban(format, territoryGoban(b, point))
}

func (c *call) drawGoban(format wire.Format, g picture.Goban) error {
	return c.stream(format, func(out io.Writer) error {
		if format == wire.SVG {
			return picture.GobanSVG(c.context(), out, g)
		}
		return picture.GobanPNG(c.context(), out, g)
	})
}

func (s *Server) score(c *call) error {
	format, bodySize := c.query.Format, len(c.body)
	if err := c.schedule(s.resources.parseCost(bodySize)); err != nil {
		return err
	}
	game, err := boardwire.DecodeGame(c.takeBody(), c.query)
	if err != nil {
		return err
	}
	if err := c.schedule(s.resources.scoreCost(format, bodySize)); err != nil {
		return err
	}
	result, err := scoring.Score(c.context(), game)
	if err != nil {
		return err
	}
	if isPicture(format) {
		return c.drawGoban(format, scoreGoban(game.Board, result))
	}
	return respondJSON(c, http.StatusOK, boardwire.ScoreOf(game.Board, result))
}
