// Package deadstones estimates which stones of a finished game of Go are dead.
package deadstones

import (
	"context"
	"slices"

	"gridstake/internal/engine/board"
)

// A Verdict lists every stone of the chains that are dead, and of those that are in doubt, each sorted by X and
// then Y. A chain in doubt may be dead or not.
type Verdict struct{ Dead, Unsure []board.Point }

const (
	playouts   = 512
	moveBudget = 1_000_000
)

// Estimate judges every chain of b, which it does not change. The same board always gets the same verdict.
// It fails only if ctx ends first.
func Estimate(ctx context.Context, b *board.Board) (Verdict, error) {
	chains := b.Chains()
	legal := b.Clone()
	for _, chain := range chains {
		if !hasLiberty(b, chain) {
			legal.Fill(chain.Stones[0], board.Empty, nil)
		}
	}
	start := newPosition(legal)
	var game playout
	held := make([]int, len(chains))
	runs := 0
	for ; runs < playouts && game.moves < moveBudget; runs++ {
		if err := ctx.Err(); err != nil {
			return Verdict{}, err
		}
		game.run(start, board.Black+board.Color(runs%2))
		for i, chain := range chains {
			for _, p := range chain.Stones {
				if game.owner(start.index(p)) != chain.Color.Opponent() {
					held[i]++
				}
			}
		}
	}
	var verdict Verdict
	for i, chain := range chains {
		percent := 100 * held[i] / (runs * len(chain.Stones))
		if percent < 50 {
			verdict.Dead = append(verdict.Dead, chain.Stones...)
		}
		if 30 < percent && percent < 70 {
			verdict.Unsure = append(verdict.Unsure, chain.Stones...)
		}
	}
	slices.SortFunc(verdict.Dead, board.Compare)
	slices.SortFunc(verdict.Unsure, board.Compare)
	return verdict, nil
}

func hasLiberty(b *board.Board, chain board.Chain) bool {
	for _, p := range chain.Stones {
		for q := range b.Neighbours(p) {
			if b.At(q) == board.Empty {
				return true
			}
		}
	}
	return false
}
