package endgame

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"gridstake/internal/engine/board"
	"gridstake/internal/testonly/gorules"
)

func libertiesOf(b *board.Board, chain board.Chain) []board.Point {
	var liberties []board.Point
	for _, p := range chain.Stones {
		for q := range b.Neighbours(p) {
			if b.At(q) == board.Empty && !slices.Contains(liberties, q) {
				liberties = append(liberties, q)
			}
		}
	}
	return liberties
}

func TestPositionAgreesWithThePlainBoard(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		plain := board.New(rapid.IntRange(1, 6).Draw(t, "width"), rapid.IntRange(1, 6).Draw(t, "height"))
		pos := newPlayBoard(plain)
		points := rapid.SampledFrom(slices.Collect(plain.Points()))
		for range 80 {
			p, c := points.Draw(t, "point"), firstPlayer(rapid.IntRange(0, 1).Draw(t, "player"))
			next, captures := plain.Clone(), board.Captures{}
			if gorules.Play(next, p, c, &captures) != nil {
				continue
			}
			pos.play(pass, c) // the plain board knows no ko
			suicide := next.At(p) == board.Empty
			if pos.legal(pos.index(p), c) == suicide {
				t.Fatalf("%v on %v in %v: suicide is %t, and so is legal", c, p, plain.Rows(), suicide)
			}
			if suicide {
				continue
			}
			foreseen := pos.selfAtari(pos.index(p), c)
			pos.play(pos.index(p), c)
			plain = next

			want := pass
			if played := pos.chainAt(pos.index(p)); played.liberties == 1 && captures == (board.Captures{}) {
				want = played.libertyXor
			}
			if foreseen != want {
				t.Fatalf("%v in %v: selfAtari gave %d, want %d", p, plain.Rows(), foreseen, want)
			}
			checkChains(t, pos, plain)
		}
	})
}

func checkChains(t *rapid.T, pos *playBoard, plain *board.Board) {
	for p := range plain.Points() {
		if pos.at(pos.index(p)) != plain.At(p) || slices.Contains(pos.empty, pos.index(p)) != (plain.At(p) == board.Empty) {
			t.Fatalf("%v is wrong in %v", p, plain.Rows())
		}
	}
	for _, plainChain := range plain.Chains() {
		want := chain{stones: int16(len(plainChain.Stones))}
		for _, p := range libertiesOf(plain, plainChain) {
			want.gain(pos.index(p))
		}
		for _, p := range plainChain.Stones {
			if got := *pos.chainAt(pos.index(p)); got != want {
				t.Fatalf("%v in %v: got %+v, want %+v", p, plain.Rows(), got, want)
			}
		}
	}
}

func TestAKoMayNotBeRetakenAtOnce(t *testing.T) {
	pos := newPlayBoard(board.Draw(
		"BW.W",
		".BW.",
	))
	taken, taker := pos.index(board.Point{X: 1}), pos.index(board.Point{X: 2})
	pos.play(taker, board.Black)
	if pos.legal(taken, board.White) {
		t.Error("White may retake at once")
	}
	pos.play(pass, board.White)
	if !pos.legal(taken, board.White) {
		t.Error("White may not retake later")
	}
}

func TestOnlyKillingShapesAreNakade(t *testing.T) {
	for name, c := range map[string]struct {
		rows []string
		want bool
	}{
		"straight three": {[]string{"BBB"}, true},
		"bent three":     {[]string{"BB", "B."}, true},
		"square four":    {[]string{"BB", "BB"}, true},
		"pyramid four":   {[]string{"BBB", ".B."}, true},
		"bulky five":     {[]string{"BBB", "BB."}, true},
		"crossed five":   {[]string{".B.", "BBB", ".B."}, true},
		"rabbity six":    {[]string{"BB.", "BBB", ".B."}, true},
		"straight four":  {[]string{"BBBB"}, false},
		"bent four":      {[]string{"BBB", "B.."}, false},
		"twisted four":   {[]string{"BB.", ".BB"}, false},
		"long five":      {[]string{"BBBB", ".B.."}, false},
		"rectangle six":  {[]string{"BBB", "BBB"}, false},
	} {
		b := board.Draw(c.rows...)
		pos := newPlayBoard(b)
		shape := slices.Collect(pos.stones(pos.index(b.Chains()[0].Stones[0])))
		if got := pos.isNakade(shape); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
