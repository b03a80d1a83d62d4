package api

import (
	"fmt"

	"gridstake/internal/engine/board"
	"gridstake/internal/engine/scoring"
	"gridstake/internal/engine/territory"
	"gridstake/internal/picture"
)

// This file says what the pictures of a Go board show.

func territoryGoban(b *board.Board, point *board.Point) picture.Goban {
	g := picture.Goban{Board: b, Owner: territory.MapOf(b).Owner, Asked: point}
	if point != nil {
		g.Highlight = territory.At(b, *point).Points.Contains
	}
	return g
}

func scoreGoban(b *board.Board, result *scoring.Result) picture.Goban {
	return picture.Goban{
		Board: b, Owner: result.Ownership.At, Dead: result.Dead, Caption: caption(result),
		Open: result.OpenPoints, Seki: result.SekiPoints, FalseEyes: result.FalseEyes, ForcedFills: result.ForcedFills,
	}
}

func caption(r *scoring.Result) []string {
	headline := r.String()
	if headline == "0" {
		headline = "Draw"
	}
	lines := []string{
		headline,
		fmt.Sprintf("Black %g, White %g", r.Black.Total, r.White.Total),
		fmt.Sprintf("rules %v, komi %g", r.Rules, r.Komi),
	}
	if r.OpenPoints != nil {
		lines = append(lines, "cross: open border")
	}
	if r.SekiPoints != nil {
		lines = append(lines, "circle: eye in seki")
	}
	if r.FalseEyes != nil {
		lines = append(lines, "triangle: false eye")
	}
	if r.ForcedFills != nil {
		lines = append(lines, "diamond: forced fill")
	}
	if r.AfterFills != r.Outcome {
		lines = append(lines, "after fills: "+r.AfterFills.String())
	}
	return lines
}
