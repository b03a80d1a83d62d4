package endgame_test

import (
	"slices"
	"strings"
	"testing"
	"unicode"

	"gridstake/internal/engine/board"
)

// The boards are model-labelled: a stone in lower case is dead.
var shapes = map[string]string{
	"stray stones in territory": `
		...BW....
		...BW....
		..wBWb...
		...BWb...
		...BW....
		...BW....
		...BW....`,
	"stones in atari that die if they connect": `
		..W.B.B..
		..WbWBB..
		..WbWWB..
		..WbWBB..
		..WWWB...
		...WBB...
		...WB....`,
	"a second eye under dead stones": `
		.........
		BBBBBBBBB
		WWWWWWWWW
		......W..
		BBBBBBW..
		B.BBBBW..
		BBBwwBWW.
		BBBw.W.W.`,
	"seki without eyes": `
		..WB.WB..
		..WB.WB..
		..WBBWB..
		..WWWBB..
		....WB...`,
	"seki with an eye each": `
		..WB.B.W.WB..
		..WBBBWWWWB..
		..WWWWBBBBB..
		.....WB......
		.....WB......`,
	"seki inside an eye": `
		B.WWW.BW..
		BBBBBBBW..
		WWWWWWWW..
		..........`,
	"seki between two groups with an eye each": `
		..WB.B.WW.B.BW..
		..WBBBBWWBBBBW..
		..WWWWWBBWWWWW..
		......WBBW......
		WWWWWWWBBWWWWWWW
		BBBBBBBBBBBBBBBB
		................`,
	"corner seki around the 1-2 and 2-2 points": `
		.WWB....
		BBWB....
		.W.WB...
		WWWWB...
		BBBBB...
		........`,
	"corner seki with two false eyes": `
		.B.BW...
		WWBBW...
		.B.BW...
		BBBWW...
		WWWW....
		........`,
	"corner seki around three stones": `
		.BB.WB..
		WBWWWB..
		.WWWBB..
		WWBB....
		BBB.....
		........`,
	"corner seki with the false eye on the edge": `
		..BW.WW
		..BWWB.
		..BBW.B
		...BWWW
		...BBBB
		.......`,
	"the corner once its false eye is filled": `
		.wwB....
		BBwB....
		.wwwB...
		wwwwB...
		BBBBB...
		........`,
	"bent four that has yet to be joined": `
		B.Bww.B.
		BBBwwwwB
		..BBwww.
		...BBBww
		.....BBB
		........`,
	"nakade of three": `
		.W.bW..
		bbbbW..
		WWWWW..
		.......`,
	"nakade of five": `
		.W.bW..
		.WbbW..
		bbbWW..
		WWWW...
		.......`,
	"nakade of six": `
		.........
		.WWWWWW..
		.WbbbbWW.
		.Wb..bbW.
		.Wb.W.bW.
		.Wbb.bbW.
		.WWbbbWW.
		..WWWWW..
		.........`,
	"square four is one eye": `
		..bW..
		..bW..
		bbbW..
		WWWW..
		......`,
	"straight four is two eyes": `
		....BW..
		BBBBBW..
		WWWWWW..
		........`,
	"bent four in the corner": `
		WWW.bW..
		.bbbbW..
		bbWWWW..
		WWW.....
		........`,
	"false eye": `
		.b.bW..
		bbbWW..
		WWWW...
		.......`,
	"two real eyes": `
		.B.BW..
		BBBBW..
		WWWWW..
		.......`,
	"two false eyes that live as a ring": `
		.BBBBBB
		BWWWWWB
		BW.W.WB
		BWWWWWB
		BBBBBB.`,
	"large group with one eye": `
		.............
		.WWWWWWWWW...
		.Wbbbbbbb.W..
		.Wb..bWWbbW..
		.WbbbbW.Wb.W.
		.W.bWWW.WbbW.
		.Wbb.W..W.bW.
		.WbbbbW.WbbW.
		.WW.bbW..WW..
		...WWW.......
		WWWWWWWWWWWWW
		BBBBBBBBBBBBB
		.............`,
	"capturing race won by an eye": `
		..WB.B.wwB..
		..WBBB.wwB..
		..WWWBBwwB..
		....WWWBBB..
		......WB....`,
	"capturing race won by liberties": `
		..W.Bww.B..
		..W.Bww.B..
		..W.BwwBB..
		..W.BwwB...
		..WWWBBB...
		....WB.....`,
}

func TestShapesAreJudgedAlikeHoweverTheyAreTurned(t *testing.T) {
	for name, drawing := range shapes {
		t.Run(name, func(t *testing.T) {
			rows := strings.Fields(drawing)
			for turn := range sampled(symmetries) {
				// Every other symmetry also swaps the colours.
				colors := [2]*strings.Replacer{
					strings.NewReplacer("b", "B", "w", "W"),
					strings.NewReplacer("b", "W", "B", "W", "w", "B", "W", "B"),
				}[turn%2]
				drawn := board.Draw(strings.Fields(colors.Replace(drawing))...)
				dead := slices.DeleteFunc(slices.Collect(drawn.Points()), func(p board.Point) bool {
					return !unicode.IsLower(rune(rows[p.Y][p.X]))
				})
				b, want := turned(drawn, dead, turn)
				if got := estimate(t, b).Dead; !slices.Equal(got, want) {
					t.Errorf("dead stones are %v, want %v, in\n%s", got, want, strings.Join(b.Rows(), "\n"))
				}
			}
		})
	}
}

const symmetries = 8

// turned returns a board and some of its points under one of the symmetries, of which 0 changes nothing.
func turned(b *board.Board, points []board.Point, symmetry int) (*board.Board, []board.Point) {
	turn := func(p board.Point) board.Point {
		if symmetry&1 != 0 {
			p.X = b.Width() - 1 - p.X
		}
		if symmetry&2 != 0 {
			p.Y = b.Height() - 1 - p.Y
		}
		if symmetry&4 != 0 {
			p.X, p.Y = p.Y, p.X
		}
		return p
	}
	image := board.New(b.Width(), b.Height())
	if symmetry&4 != 0 {
		image = board.New(b.Height(), b.Width())
	}
	for p := range b.Points() {
		image.Set(turn(p), b.At(p))
	}
	var moved []board.Point
	for _, p := range points {
		moved = append(moved, turn(p))
	}
	slices.SortFunc(moved, board.Compare)
	return image, moved
}

// sampled returns how many of n cases to try.
func sampled(n int) int {
	if testing.Short() {
		return max(1, n/8)
	}
	return n
}
