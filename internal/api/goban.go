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
		Open: result.OpenPoints, Seki: result.SekiPoints, FalseEyes: result.FalseEyes,
		ForcedFills: result.ForcedFills, Enclosed: result.Enclosed,
	}
}

func caption(r *scoring.Result) []string {
	headline := r.String()
	if headline == "0" {
		headline = "Draw"
	}
	lines := []string{headline}
	for _, line := range []struct {
		shown bool
		text  string
	}{
		{r.Uncounted, "count: " + r.Count.String()},
		{true, fmt.Sprintf("Black %g, White %g", r.Black.Total, r.White.Total)},
		{true, fmt.Sprintf("rules %v, komi %g", r.Rules, r.Komi)},
		{r.OpenPoints != nil, "cross: open border"},
		{r.SekiPoints != nil, "circle: eye in seki"},
		{r.FalseEyes != nil, "triangle: false eye"},
		{r.ForcedFills != nil, "diamond: forced fill"},
		{r.Enclosed != nil, "ring: enclosed by fills"},
		{r.Count != r.BeforeFills, "before fills: " + r.BeforeFills.String()},
		{r.Count != r.AfterFills, "after fills: " + r.AfterFills.String()},
	} {
		if line.shown {
			lines = append(lines, line.text)
		}
	}
	return lines
}
