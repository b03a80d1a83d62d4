package api

import (
	"fmt"
	"net/http"

	"gridstake/internal/api/wire"
	"gridstake/internal/engine/scoring"
	"gridstake/internal/picture"
)

// estimateMemory is what an estimate of the dead stones needs of the pool's memory.
const estimateMemory = 2 * mib

func (s *Server) score(w http.ResponseWriter, r *http.Request, q wire.Query) error {
	format, err := q.Format(r.Header.Get("Accept"), wire.JSON, wire.PNG, wire.SVG)
	if err != nil {
		return err
	}
	job := s.pool.job(r.Context())
	defer job.done()
	body, err := readPosition(w, r, job, format)
	if err != nil {
		return err
	}
	game, err := wire.DecodeGame(body, q)
	if err != nil {
		return err
	}
	if isPicture(format) {
		err = job.enter(modestJob)
	} else if game.NeedsEstimate() {
		err = job.enter(estimateMemory)
	}
	if err != nil {
		return err
	}
	result, err := scoring.Score(r.Context(), game)
	if err != nil {
		return err
	}
	if isPicture(format) {
		return drawGoban(r.Context(), job.stream(w, format), format, picture.Goban{
			Board: game.Board, Owner: result.Ownership.At, Dead: result.Dead, Caption: caption(result),
		})
	}
	job.done()
	w.Header().Add("Vary", "Accept")
	return reply(w, http.StatusOK, func(b wire.Buffer) wire.Buffer { return b.Score(game.Board, result) })
}

func caption(r *scoring.Result) []string {
	headline := r.String()
	if headline == "0" {
		headline = "Draw"
	}
	return []string{
		headline,
		fmt.Sprintf("Black %g, White %g", r.Black.Total, r.White.Total),
		fmt.Sprintf("rules %v, komi %g", r.Rules, r.Komi),
	}
}
