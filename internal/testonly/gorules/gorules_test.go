package gorules

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"gridstake/internal/engine/board"
)

func drawn(rows string) *board.Board { return board.Draw(strings.Fields(rows)...) }

func TestPlay(t *testing.T) {
	for name, c := range map[string]struct {
		before, after string
		at            board.Point
		captures      board.Captures
	}{
		"takes a chain that loses its last liberty": {"WW. BB.", "..B BB.", board.Point{X: 2, Y: 0},
			board.Captures{Black: 2}},
		"takes two chains at once": {"W.W B.B", ".B. B.B", board.Point{X: 1, Y: 0},
			board.Captures{Black: 2}},
		"leaves a chain that has a liberty": {"WW. B..", "WWB B..", board.Point{X: 2, Y: 0}, board.Captures{}},
		"captures before it is a suicide": {".WB WB.", "B.B .B.", board.Point{X: 0, Y: 0},
			board.Captures{Black: 2}},
		"gives a suicide to the opponent": {".BW WW.", "..W WW.", board.Point{X: 0, Y: 0},
			board.Captures{White: 2}},
	} {
		t.Run(name, func(t *testing.T) {
			b, want := drawn(c.before), drawn(c.after)
			var captures board.Captures
			if err := Play(b, c.at, board.Black, &captures); err != nil || !slices.Equal(b.Rows(), want.Rows()) ||
				captures != c.captures {
				t.Errorf("got %q, %+v, %v", b.Rows(), captures, err)
			}
		})
	}
}

func TestAMoveOnAStoneChangesNothing(t *testing.T) {
	b := drawn("BB. .WB")
	err := Play(b, board.Point{}, board.White, &board.Captures{})
	if !errors.Is(err, board.ErrOccupied) || !slices.Equal(b.Rows(), []string{"BB.", ".WB"}) {
		t.Errorf("got %q, %v", b.Rows(), err)
	}
}
