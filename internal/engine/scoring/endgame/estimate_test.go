package endgame_test

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"gridstake/internal/engine/board"
	"gridstake/internal/engine/scoring/endgame"
)

func estimate(tb testing.TB, b *board.Board) endgame.Verdict {
	tb.Helper()
	verdict, err := endgame.Estimate(tb.Context(), b)
	if err != nil {
		tb.Fatal(err)
	}
	return verdict
}

// unsettled is a group that lives if Black plays in the middle of its eye, and dies if White does.
func unsettled() *board.Board {
	return board.Draw(
		"...BW..",
		"BBBBW..",
		"WWWWW..",
		".......",
	)
}

func TestAGroupThatDependsOnTheNextMoveIsUnsure(t *testing.T) {
	want := unsettled().Chains()[0].Stones
	if got := estimate(t, unsettled()).Unsure; !slices.Equal(got, want) {
		t.Errorf("unsure of %v, want %v", got, want)
	}
}

func TestAPlainEndingLeavesNoDoubt(t *testing.T) {
	got := estimate(t, board.Draw(
		".B.BW.W.",
		"BBBBWWWW",
		".W.BW...",
	))
	if want := (endgame.Verdict{Dead: []board.Point{{X: 1, Y: 2}}}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestNothingIsDeadWithoutAnOpponent(t *testing.T) {
	for _, rows := range [][]string{{"."}, {"B"}, {"WW", "WW"}, {"...", ".B.", "..."}} {
		if got := estimate(t, board.Draw(rows...)); got.Dead != nil || got.Unsure != nil {
			t.Errorf("%v: got %v", rows, got)
		}
	}
}

func TestAnOpeningHasDoubtsButNoDeadStones(t *testing.T) {
	for _, side := range []int{9, 19} {
		b := board.New(side, side)
		near, far := 2, side-3
		b.Set(board.Point{X: near, Y: near}, board.Black)
		b.Set(board.Point{X: far, Y: far}, board.Black)
		b.Set(board.Point{X: near, Y: far}, board.Black)
		b.Set(board.Point{X: far, Y: near}, board.White)
		if got := estimate(t, b); got.Dead != nil || got.Unsure == nil {
			t.Errorf("side %d: got %v", side, got)
		}
	}
}

func TestAChainWithoutALibertyIsDeadButUnsure(t *testing.T) {
	got := estimate(t, board.Draw(
		"WB.B.",
		"BBBBB",
	))
	smothered := []board.Point{{X: 0, Y: 0}}
	if !slices.Equal(got.Dead, smothered) || !slices.Equal(got.Unsure, smothered) {
		t.Errorf("got %v", got)
	}
}

func TestAnEndedContextIsAnError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := endgame.Estimate(ctx, unsettled()); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// Each of these groups is a toss-up, so any stray source of chance would show.
func TestEstimatesAtTheSameTimeAgree(t *testing.T) {
	b := board.Draw(
		"B...BWB...BWB...BWB...B",
		"BBBBBWBBBBBWBBBBBWBBBBB",
		"WWWWWWWWWWWWWWWWWWWWWWW",
		".W.W.W.W.W.W.W.W.W.W.W.",
	)
	verdicts := make([]endgame.Verdict, 3)
	var running sync.WaitGroup
	for i := range verdicts {
		running.Go(func() { verdicts[i], _ = endgame.Estimate(t.Context(), b) })
	}
	running.Wait()
	for _, got := range verdicts {
		if got.Unsure == nil || !reflect.DeepEqual(got, verdicts[0]) {
			t.Errorf("got %v and %v, want the same, with some doubt", got, verdicts[0])
		}
	}
}

func TestAnyBoardGetsWholeChainsInOrderAndIsLeftAlone(t *testing.T) {
	for seed := range sampled(16) {
		b := anyBoard(7).Example(seed)
		before := b.Rows()
		verdict := estimate(t, b)
		if !slices.Equal(b.Rows(), before) {
			t.Fatalf("%v became %v", before, b.Rows())
		}
		for _, stones := range [][]board.Point{verdict.Dead, verdict.Unsure} {
			var want []board.Point
			for _, chain := range b.Chains() {
				if slices.Contains(stones, chain.Stones[0]) {
					want = append(want, chain.Stones...)
				}
			}
			if slices.SortFunc(want, board.Compare); !slices.Equal(stones, want) {
				t.Errorf("%v: got %v, want %v", before, stones, want)
			}
		}
	}
}

// anyBoard strews stones without regard to the rules.
func anyBoard(maxSide int) *rapid.Generator[*board.Board] {
	return rapid.Custom(func(t *rapid.T) *board.Board {
		side := rapid.IntRange(1, maxSide)
		b := board.New(side.Draw(t, "width"), side.Draw(t, "height"))
		for p := range b.Points() {
			b.Set(p, rapid.SampledFrom([]board.Color{board.Empty, board.Black, board.White}).Draw(t, "color"))
		}
		return b
	})
}

func TestAKillThatLooksLikeASekiIsUnsure(t *testing.T) {
	for name, c := range map[string]struct {
		rows []string
		dead bool
	}{
		"four stones to give up": {[]string{"WWW.BW..", ".BBBBW..", "BBWWWW..", "WWW....."}, true},
		"five stones to give up": {[]string{"WWW.BW..", ".WBBBW..", "BBBWWW..", "WWWW...."}, false},
	} {
		got, group := estimate(t, board.Draw(c.rows...)), board.Point{X: 4}
		if slices.Contains(got.Dead, group) != c.dead || !slices.Contains(got.Unsure, group) {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
