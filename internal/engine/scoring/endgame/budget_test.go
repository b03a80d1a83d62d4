package endgame

import (
	"context"
	"errors"
	"testing"

	"gridstake/internal/engine/board"
)

// tiled repeats a drawing over the largest board that can be scored.
func tiled(rows ...string) *board.Board {
	tile, b := board.Draw(rows...), board.New(52, 52)
	for p := range b.Points() {
		b.Set(p, tile.At(board.Point{X: p.X % tile.Width(), Y: p.Y % tile.Height()}))
	}
	return b
}

var hardBoards = []struct {
	name  string
	board *board.Board
}{
	{"many unsettled groups", tiled("BBBBBWWW", "B...BW.W", "BBBBBWWW", "WWWWWW.W", "WWWWWWWW")},
	{"kos everywhere", tiled(".BW.", "BW.W", ".BW.")},
	{"wide open", tiled("B.......", "........", "........", "....W...", "........", "........")},
	{"no liberties", tiled("BW", "WB")},
}

func TestWorkIsBoundedOnTheLargestBoards(t *testing.T) {
	boards := hardBoards
	if testing.Short() {
		boards = boards[:1]
	}
	for _, hard := range boards {
		// The budget is checked between playouts, so the one under way may overrun it.
		if _, work := judge(t.Context(), hard.board); work > budget+budget/10 {
			t.Errorf("%s: work is %d, with a budget of %d", hard.name, work, budget)
		}
	}
}

// A fuse is a context that ends once it has been asked a number of times.
type fuse struct {
	context.Context
	left int
}

func (f *fuse) Err() error {
	if f.left--; f.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestEveryStepStopsWhenTheContextEnds(t *testing.T) {
	b := board.Draw(
		"...BW..",
		"BBBBW..",
		"WWWWW..",
		".......",
	)
	for step, playouts := range map[string]int{
		"whole board": 1,
		"sample":      wholeBoardPlayouts + 1,
		"search":      wholeBoardPlayouts + plainPlayouts + 1,
	} {
		ctx := &fuse{t.Context(), playouts}
		_, work := judge(ctx, b)
		_, later := judge(&fuse{t.Context(), playouts + 1}, b)
		if ctx.left >= 0 || work >= later {
			t.Errorf("%s: work is %d, and %d if the context lasts for one more playout", step, work, later)
		}
	}
}

// manyDame is a wall with a cutting point for each of its dame.
func manyDame() Count {
	count := Count{Board: tiled("..B.W....", "..B.W....", "..BBBW...", "....BW...", "BBBBBWWWW")}
	var black, white, empty board.PointSet
	for p := range count.Board.Points() {
		[]*board.PointSet{&empty, &black, &white}[count.Board.At(p)].Add(p)
	}
	black, white = black.Spread(empty).And(empty), white.Spread(empty).And(empty)
	count.Neutral, count.Territory[board.Black], count.Territory[board.White] = black.And(
		white,
	), black.Without(
		white,
	), white.Without(
		black,
	)
	return count
}

func TestPlayingTheDameGivesUpAtItsBudget(t *testing.T) {
	if got, err := PlayDame(t.Context(), manyDame()); err != nil || !got.TooLong || !got.Fills[board.White].Empty() {
		t.Errorf("too long is %t, with fills at %v and error %v", got.TooLong, got.Fills[board.White].Sorted(), err)
	}
}

func TestPlayingTheDameStopsWhenTheContextEnds(t *testing.T) {
	f := newFinisher(&fuse{t.Context(), 200}, manyDame())
	f.owner = board.White
	if f.playOut(nil) != nil || f.work > readingBudget/2 {
		t.Errorf("work is %d, of a budget of %d", f.work, readingBudget)
	}
	if _, err := PlayDame(&fuse{t.Context(), 200}, manyDame()); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkLargestBoards(b *testing.B) {
	for _, hard := range hardBoards {
		b.Run(hard.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				judge(b.Context(), hard.board)
			}
		})
	}
}
