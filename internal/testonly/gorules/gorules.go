// Package gorules states the rules of capture plainly. The quicker players in sgf and endgame are tested against it.
package gorules

import (
	"fmt"

	"gridstake/internal/engine/board"
)

// Play puts a stone on p, takes off the chains left without a liberty, and adds them to captures.
// It knows neither ko nor turns, and a suicide counts as a capture by the opponent.
func Play(b *board.Board, p board.Point, c board.Color, captures *board.Captures) error {
	if err := b.Check(p); err != nil {
		return err
	}
	if b.At(p) != board.Empty {
		return fmt.Errorf("%v %w", p, board.ErrOccupied)
	}
	b.Set(p, c)
	for q := range b.Neighbours(p) {
		if b.At(q) == c.Opponent() {
			captures.Add(c, takeIfSurrounded(b, q))
		}
	}
	captures.Add(c.Opponent(), takeIfSurrounded(b, p))
	return nil
}

// takeIfSurrounded takes off the chain on p if it has no liberty, and returns how many stones it took.
func takeIfSurrounded(b *board.Board, p board.Point) int {
	stones, seen := []board.Point{p}, map[board.Point]bool{p: true}
	for i := 0; i < len(stones); i++ {
		for q := range b.Neighbours(stones[i]) {
			if b.At(q) == board.Empty {
				return 0
			}
			if b.At(q) == b.At(p) && !seen[q] {
				seen[q] = true
				stones = append(stones, q)
			}
		}
	}
	for _, q := range stones {
		b.Set(q, board.Empty)
	}
	return len(stones)
}
