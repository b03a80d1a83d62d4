package api

import (
	"io"
	"net/http"

	"gridstake/internal/api/wire"
	"gridstake/internal/api/wire/boardwire"
	"gridstake/internal/engine/board"
	"gridstake/internal/engine/boardtext"
	"gridstake/internal/engine/scoring"
	"gridstake/internal/engine/territory"
	"gridstake/internal/picture"
)

func (s *Server) territory(w http.ResponseWriter, r *http.Request, q wire.Query) (err error) {
	format := q.Format
	j := s.startJob(w, r, territoryWork)
	defer j.end(&err)
	body, err := s.readPosition(j)
	if err != nil {
		return err
	}
	asked, err := boardwire.DecodeTerritory(body, q)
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
		return j.stream(format, func(out io.Writer) error {
			_, err := io.WriteString(out, boardwire.InvalidCoordinateText)
			return err
		})
	}
	if isPicture(format) {
		if err := s.enterForPicture(j, format, int64(b.Width()), int64(b.Height()), "ask for json or text"); err != nil {
			return err
		}
		return drawGoban(j, format, territoryGoban(b, point))
	}
	squares := b.Width() * b.Height()
	if j.Queue() == nil && squares > freeSquares { // A small body may have a long reply.
		if err := j.enter(3*squares+streamMemory, s.shares.shortTurns); err != nil {
			return err
		}
	}
	write := flood(b, point, format)
	if j.Queue() != nil {
		// From here on the job needs little more than the board, however slowly its client reads.
		j.Keep(2*squares + streamMemory)
		if err := j.Turn(s.shares.shortTurns); err != nil {
			return err
		}
	}
	return j.stream(format, write)
}

// flood finds the region of a point, or else all regions, and returns the function that writes them.
func flood(b *board.Board, point *board.Point, format wire.Format) func(io.Writer) error {
	if point != nil {
		region := territory.At(b, *point)
		return func(out io.Writer) error { return boardwire.WriteRegion(out, format, b, region) }
	}
	owned := territory.MapOf(b)
	return func(out io.Writer) error { return boardwire.WriteMap(out, format, b, owned) }
}

// readPosition reads a body that holds a board. For a large one it takes the memory and the turn to work on it.
func (s *Server) readPosition(j *job) ([]byte, error) {
	body, err := j.readBody(boardwire.MaxBody)
	if err != nil || len(body) <= freeBody {
		return body, err
	}
	// The body's rows; the board, a copy to flood, and what that finds; the reply.
	memory := len(body) + 3*min(len(body), boardtext.MaxSide*boardtext.MaxSide) + streamMemory
	return body, j.enter(memory, s.shares.longTurns)
}

func drawGoban(j *job, format wire.Format, g picture.Goban) error {
	return j.stream(format, func(out io.Writer) error {
		if format == wire.SVG {
			return picture.GobanSVG(j.Context(), out, g)
		}
		return picture.GobanPNG(j.Context(), out, g)
	})
}

func (s *Server) score(w http.ResponseWriter, r *http.Request, q wire.Query) (err error) {
	format := q.Format
	j := s.startJob(w, r, scoreWork)
	defer j.end(&err)
	body, err := s.readPosition(j)
	if err != nil {
		return err
	}
	game, err := boardwire.DecodeGame(body, q)
	if err != nil {
		return err
	}
	memory := 2 * len(body) // The playouts need 2 MiB too, but only during the turn, so the queue bounds that.
	if isPicture(format) {
		memory = smallPNG
	}
	if err := j.enter(memory, s.shares.longTurns); err != nil {
		return err
	}
	result, err := scoring.Score(j.Context(), game)
	if err != nil {
		return err
	}
	if isPicture(format) {
		return drawGoban(j, format, scoreGoban(game.Board, result))
	}
	j.Yield()
	return replyJSON(w, http.StatusOK, boardwire.ScoreOf(game.Board, result))
}
