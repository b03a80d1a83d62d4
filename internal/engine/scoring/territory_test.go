package scoring_test

import (
	"slices"
	"strings"
	"testing"

	"gridstake/internal/engine/board"
	"gridstake/internal/engine/scoring"
)

// drawn is a game on a board in which X and O are live stones, and x and o dead ones.
func drawn(rules scoring.Rules, rows ...string) scoring.Game {
	game := scoring.Game{Rules: &rules, Dead: []board.Point{}}
	var plain []string
	for y, row := range rows {
		plain = append(plain, strings.NewReplacer("X", "B", "x", "B", "O", "W", "o", "W").Replace(row))
		for x, letter := range row {
			if letter == 'x' || letter == 'o' {
				game.Dead = append(game.Dead, board.Point{X: x, Y: y})
			}
		}
	}
	game.Board = board.Draw(plain...)
	return game
}

// shapes shows a board on the left, and on the right its territory under Japanese rules. They are model-labelled.
var shapes = map[string]string{
	"dame score for nobody": `
		..X.O..   BB...WW
		..XXO..   BB...WW
		..X.O..   BB...WW`,
	"the points under dead stones count": `
		.o.XO...   BBB..WWW
		...XO.x.   BBB..WWW
		...XO...   BBB..WWW`,
	"an empty board is nobody's": `
		...   ...
		...   ...`,
	"seki without eyes": `
		.XOX...   ....BBB
		.XOX...   ....BBB
		OOOX...   ....BBB
		XXXX...   ....BBB`,
	"the eyes of a seki are not territory": `
		.X.O.OX..   .......BB
		XXXOOOX..   .......BB
		OOOXXXX..   .......BB
		..OOOOX..   WW.....BB
		.....OX..   WWWWW..BB`,
	"two small eyes live": `
		.X.XO..   B.B..WW
		XXXXO..   .....WW
		OOOOO..   .....WW`,
	"three in a row live with the first move": `
		...XO..   BBB..WW
		XXXXO..   .....WW
		OOOOO..   .....WW`,
	"a square of four is one eye": `
		..XO..   ....WW
		..XO..   ....WW
		XXXO..   ....WW`,
	"three stones in five points are a seki, though marked dead": `
		.ooo.XO..   .......WW
		XXXXXXO..   .......WW
		OOOOOOO..   .......WW`,
	"four stones in six points are captured into a live shape": `
		.oooo.XO..   BBBBBB..WW
		XXXXXXXO..   ........WW
		OOOOOOOO..   ........WW`,
	"a false eye must be filled": `
		...X.XO..   BBB....WW
		...XXOO..   BBB....WW
		...XOO...   BBB...WWW`,
	"an eye whose corner is a dame is real": `
		...X.XO..   BBB.B..WW
		...XX.O..   BBB....WW
		...XOOO..   BBB....WW`,
	"a chain of false eyes must be filled": `
		...X.X.XO..   BBB......WW
		...XXOXOO..   BBB......WW
		...XOOOO...   BBB.....WWW`,
	"a false eye between two real ones need not be filled": `
		.XX.XX.XO..   B..B..B..WW
		XXXXOXXXO..   .........WW
		OOOOOOOOO..   .........WW`,
	"a throw-in costs the point that captures it": `
		.....oXO..   BBBB....WW
		XXXXXXOO..   ........WW
		OOOOOOO...   .......WWW`,
	"taking dead stones at a dame gives a second eye": `
		OOOOOOO..   .......WW
		XXXXXXO..   .......WW
		X.XXXXO..   .B.....WW
		XXXooXOO.   ........W
		XXXo.O.O.   ........W`,
	"a ring lives on two false-looking eyes": `
		.XXXXXX   B......
		XOOOOOX   .......
		XO.O.OX   ..W.W..
		XOOOOOX   .......
		XXXXXX.   ......B`,
	"a gap that cannot be pushed through leaves an eye behind it": `
		.X...X.O..   B.......WW
		XX.....O..   ........WW
		XXXXXXXO..   ........WW`,
}

func sideBySide(picture string) (left, right []string) {
	for pair := range slices.Chunk(strings.Fields(picture), 2) {
		left, right = append(left, pair[0]), append(right, pair[1])
	}
	return left, right
}

func TestTerritory(t *testing.T) {
	for name, picture := range shapes {
		t.Run(name, func(t *testing.T) {
			rows, want := sideBySide(picture)
			if got := score(t, drawn(scoring.Japanese, rows...)).Ownership.Rows(); !slices.Equal(got, want) {
				t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
			}
		})
	}
}

func TestAreaIncludesFalseEyesAndEyesInSeki(t *testing.T) {
	rows, want := sideBySide(`
		.X.O.OX..   BB.WWWBBB
		XXXOOOX.o   BBBWWWBBB
		OOOXXXX..   WWWBBBBBB
		..OOOOOXX   WWWWWWWBB
		......OX.   WWWWWWWBB
		......OOX   WWWWWWWWB`)
	if got := score(t, drawn(scoring.Chinese, rows...)).Ownership.Rows(); !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}

// BenchmarkManyFights counts a 49 x 49 board full of groups whose eye spaces each take long to read.
func BenchmarkManyFights(b *testing.B) {
	var rows []string
	for range 7 {
		for _, row := range []string{"XXXXXXO", "X.oooXO", "XooooXO", "Xo.ooXO", "X...XXO", "XXXXXXO", "OOOOOOO"} {
			rows = append(rows, strings.Repeat(row, 7))
		}
	}
	game := drawn(scoring.Japanese, rows...)
	for b.Loop() {
		score(b, game)
	}
}

func TestUncountedPointsAreExplained(t *testing.T) {
	for name, picture := range map[string]string{
		"seki": `
			sX.OsOX..
			XXXOOOX..
			OOOXXXX..
			..OOOOX..
			.....OX..`,
		"false eyes": `
			...XfXfXO..
			...XXOXOO..
			...XOOOO...`,
	} {
		rows, plain := strings.Fields(picture), strings.Fields(strings.NewReplacer("s", ".", "f", ".").Replace(picture))
		got := score(t, drawn(scoring.Japanese, plain...))
		if !slices.Equal(got.SekiPoints, marked(rows, 's')) || !slices.Equal(got.FalseEyes, marked(rows, 'f')) {
			t.Errorf("%s: seki at %v, and false eyes at %v", name, got.SekiPoints, got.FalseEyes)
		}
		if got := score(t, drawn(scoring.Chinese, plain...)); got.SekiPoints != nil || got.FalseEyes != nil {
			t.Errorf("%s: area rules leave out %v and %v", name, got.SekiPoints, got.FalseEyes)
		}
	}
}
