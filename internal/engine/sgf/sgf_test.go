package sgf_test

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"gridstake/internal/engine/board"
	"gridstake/internal/engine/sgf"
	"gridstake/internal/testonly/gorules"
)

func read(t *testing.T, text string) *sgf.Record {
	t.Helper()
	record, err := sgf.Read([]byte(text))
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return record
}

func TestLooseFormsReadAsThePlainOne(t *testing.T) {
	want := read(t, "(;SZ[3]KM[6.5]RU[Chinese]AB[aa][ba];W[cc];B[bb])")
	if rows := want.Board.Rows(); !slices.Equal(rows, []string{"BB.", ".B.", "..W"}) {
		t.Fatalf("the plain form gives %q", rows)
	}
	for name, text := range map[string]string{
		"size after the stones":     "(;AB[aa][ba]KM[6.5]RU[Chinese]SZ[3];W[cc];B[bb])",
		"game info in a later node": "(;AB[aa][ba];SZ[3];W[cc]KM[6.5];B[bb]RU[Chinese])",
		"blank, then repeated, info": "(;GM[]SZ[ 3x3 ]KM[]KM[6.5]KM[0]RU[]HA[]RU[ Chinese " +
			"]AB[aa]AB[ba]AW[];W[cc];B[bb])",
		"info in a side variation":   "(;SZ[3]KM[6.5]RU[Chinese]AB[aa][ba];W[cc](;B[bb])(;RE[W+R]B[cc]))",
		"no first semicolon":         "(SZ[3]KM[6.5]RU[Chinese]AB[aa][ba](;W[cc];B[bb])(;W[bb]))",
		"empty first node":           "(;(;SZ[3]KM[6.5]RU[Chinese]AB[aa][ba];;W[cc];B[bb];))",
		"names in lower case":        "(;sz[3]km[6.5]ru[Chinese]ab[aa][ba];w[cc];b[bb])",
		"private names":              "(;SZ[3]KM[6.5]RU[Chinese]X_1[a]KGSDE[aa]AB[aa][ba];W[cc];B[bb])",
		"corners in the other order": "(;SZ[3]KM[6.5]RU[Chinese]AB[ba:aa];W[cc];B[bb])",
		"wrapped lines":              "(;SZ[3]KM[6.5]RU[Chi\\\r\nnese]AB[aa][b\na];W[ cc ];B[bb])",
		"passes in words and spaces": "(;SZ[3]KM[6.5]RU[Chinese]AB[aa][ba];W[cc];B[pass];W[ ];B[bb])",
		"brackets left unescaped": "(;SZ[3]KM[6.5]RU[Chinese]PB[[x]y]AB[aa][ba];W[cc]C[a [3k]: hi " +
			"[sic]];B[bb])",
		"a bracket and a parenthesis": "(;SZ[3]KM[6.5]RU[Chinese]AB[aa][ba];W[cc]C[hi (I am [5k]) :]) good " +
			"luck];B[bb])",
		"brackets side by side": "(;SZ[3]KM[6.5]RU[Chinese]AB[aa][ba];W[cc]C[[1][2] and [3]; [4] " +
			"(x)]\n;B[bb]C[bye :]])",
		"a backslash escaped instead": "(;SZ[3]KM[6.5]RU[Chinese]AB[aa][ba];W[cc]C[a \\\\[3k\\\\]: " +
			"\\\\\\[\\\\]\n]\n;B[bb])",
		"a bracket after a sound value":           "(;PB[x]KM[6.5]gn[y]SZ[3]PW[:] z]RU[Chinese]AB[aa][ba];W[cc];B[bb])",
		"an escape after Chinese text":            "(;SZ[3]KM[6.5]RU[Chinese]AB[aa][ba];W[cc]C[(图\\]);W[ab\\]];B[bb])",
		"a full-width space in a legacy encoding": "(;CA[GBK]SZ[3]KM[6.5]RU[Chinese]\xa1\xa1AB[aa][ba];W[cc];B[bb])",
		"a space before each value": "(;SZ [3] KM [6.5] RU [Chinese] GN [x] AB [aa] [ba] C [a \\[3k\\]: " +
			"hi];W[cc];B[bb])",
		"a bracket left open": "(;SZ[3]KM[6.5]RU[Chinese]AB[aa][ba];W[cc]C[:-[];B[bb])",
		"smileys in the mail": "Well played (;-) " +
			"(see[1])\n(;SZ[3]KM[6.5]RU[Chinese]AB[aa][ba];W[cc];B[bb])\nBye (;",
		"pasted from a web " +
			"page": "\u00a0(;SZ[3]\u200bKM[6.5]\u3000RU[Chinese]AB[aa][ba];W[cc];B[bb])\x1a\x00",
		"cut short in a later branch": "(;SZ[3]KM[6.5]RU[Chinese]AB[aa][ba];W[cc](;B[bb])(;B[ab]",
	} {
		t.Run(name, func(t *testing.T) {
			if got := read(t, text); !reflect.DeepEqual(got, want) {
				t.Errorf("got %+v with %q", got, got.Board.Rows())
			}
		})
	}
}

func TestKomi(t *testing.T) {
	for properties, want := range map[string]float64{
		"KM[6,5]": 6.5, "KM[ +7. ]": 7, "KM[.5]": 0.5, "KM[-30.00]": -30, "KM[−5.5]": -5.5, "KM[2.75]": 2.75,
		"KM[6.5 points]": 6.5, "KM[６．５]": 6.5, "KM[6目半]": 6.5, "KM[6집반]": 6.5, "KM[5½]": 5.5,
		"KM[275]": 5.5, "KM[550]": 5.5, "KM[325]": 6.5, "KM[350]": 7, "KM[700]": 7, "KM[750]": 7.5,
		"KM[50]": 50, "KM[50]AP[foxwq]": 0.5, "KM[0]AP[foxwq]": 0, "KM[6.5]AP[foxwq]": 6.5,
		"KM[-375]": -7.5, "KM[-650]": -6.5, "KM[-50]AP[foxwq]": -0.5, "KM[425]AP[foxwq]": 4.25, "KM[-10000]": -10000,
		"KM[3.75子]": 7.5, "KM[3又3/4子]": 7.5, "KM[2¾ stones]": 5.5, "KM[三又四分之三子]": 7.5, "KM[五目半]": 5.5, "KM[半目]": 0.5,
		"KM[6 1/2]":  6.5,
		"KM[黑贴6.5目]": 6.5, "KM[黑贴3又3/4子]": 7.5, "KM[コミ6目半]": 6.5, "KM[덤 6집반]": 6.5,
	} {
		if got := read(t, "(;"+properties+")"); got.Komi == nil || *got.Komi != want || got.BadKomi != nil {
			t.Errorf("%s: got %+v, want komi %v", properties, got, want)
		}
	}
	for _, properties := range []string{"", "KM[]", "KM[ ]"} {
		if got := read(t, "(;"+properties+")"); got.Komi != nil || got.BadKomi != nil {
			t.Errorf("%q: got %+v, want no komi", properties, got)
		}
	}
}

func TestHandicap(t *testing.T) {
	for value, want := range map[string]int{"": 0, "-1": 0, "0": 0, "1": 0, "2": 2, "9.0": 9, "3 stones": 3, "４子": 4,
		"让三子": 3, "互先": 0, "定先": 0, "先相先": 0} {
		if got := read(t, "(;HA["+value+"])"); got.Handicap != want || got.BadHandicap != nil {
			t.Errorf("HA[%s]: got %+v, want %d", value, got, want)
		}
	}
}

func TestUnreadableTermsLeaveThePositionReadable(t *testing.T) {
	for _, value := range []string{"six", "先二", "白贴6目", "NaN", "1e9", "6.5.5", "10001", strings.Repeat("9", 400)} {
		got := read(t, "(;SZ[1:2]KM["+value+"]HA["+value+"];B[aa])")
		if got.Komi != nil || !errors.Is(got.BadKomi, sgf.ErrInvalid) || !errors.Is(got.BadHandicap, sgf.ErrInvalid) {
			t.Errorf("%s: got %+v", value, got)
		}
		if rows := got.Board.Rows(); !slices.Equal(rows, []string{"B", "."}) {
			t.Errorf("%s: board %q", value, rows)
		}
	}
}

func TestOutcome(t *testing.T) {
	for want, results := range map[string]string{
		"BLACK 3.5": "B+3.5|b + 3,50|Black wins by 3.5 points|Black+3 1/2|B+3½|B+3.5 (moves after 200 not " +
			"recorded)|黑胜3.5目|黒3目半勝ち|先番三目半勝|흑 3집반승|254수 흑3집 반 승|白负3目半",
		"WHITE 0.5": "W+.5|W+0.5.|W+0.5 (overtime)|W+0.5 (Black would not resign)|W+0.5 (almost a " +
			"draw)|白半目勝ち|共231手，白胜半目|백 반집승",
		"WHITE 12": "W+12|W+12pts|W+by 12|W+12, Japanese rules|W+12 after 250 moves|柯洁执白胜12目（黑贴6.5目）|White won by " +
			"12|白胜十二点|白１２目勝",
		"BLACK 0.75 stones": "B+0.75 stones|黑胜3/4子|黑胜四分之三子|黑¾子勝",
		"WHITE 2.25 stones": "W+2.25子|白胜2又1/4子|白胜二又四分之一子|白胜2子1/4",
		"BLACK 2.5":         "흑 2.5점승|B+2.5점|B+2.5P|흑 2.5호승|흑 2점반승",
		"WHITE 2.5 stones":  "白胜2子半",
		"BLACK": "B|B+|B+?|B+Score|Black wins|Black wins on points|B+Five|B+Twelve|B+Twenty-one and a half " +
			"points|B+Unknown|黑胜|黑方获胜|黒の勝ち|흑승",
		"drawn":             "0|0 (jigo)|Draw|Jigo|和棋|持碁|무승부",
		"uncounted BLACK R": "B+R|B+Resign before counting|White resigns|黑中盘胜|中盘黑胜|白投子|白洪淅执黑中盘胜|흑 불계승|흑 불계승 (10집 우세)",
		"uncounted WHITE R": "W+R (no count)|W+Res|Black resigned|黑投子认输|黒の投了により白の勝ち",
		"uncounted BLACK T": "B+Timeout 30s|B+T (draw refused)|White lost on time|白超时负",
		"uncounted WHITE T": "W+Time|W+Time (B ahead by 3 points)|白時間切れ勝ち|백 시간승|白时间胜|黑超时，白胜|黑超时负，盘面10目",
		"uncounted BLACK F": "B+F|B+Forfeit|White forfeits",
		"uncounted BLACK ":  "B+Illegal|B+Offline|黒反則勝ち|흑 반칙승|白3次掉线负",
		"uncounted WHITE ":  "White wins by default|W+Withdrawal|W+Left|W+Two illegal moves|백 기권승|黑掉线负",
		"uncounted NONE ": "Void|Both lost|No result|打ち掛け|中断|打掛|Unfinished, no score|Void (draw " +
			"agreed)|三コウ無勝負|三劫循环无胜负",
		"unknown": "|?|Unknown|3.5|B 2.5|B2.5|Weiss+2.5|N/A|unknown result|不明|黑棋弃权|1-0 (time)",
	} {
		for result := range strings.SplitSeq(results, "|") {
			outcome := read(t, "(;RE["+result+"])").Outcome
			got := [...]string{
				sgf.Unknown: "unknown", sgf.Won: outcome.Winner.String(), sgf.Drawn: "drawn",
				sgf.Uncounted: fmt.Sprintf("uncounted %v %s", outcome.Winner, outcome.Reason),
			}[outcome.Ending]
			if outcome.Margin != nil {
				got += fmt.Sprint(" ", *outcome.Margin)
			}
			if outcome.InStones {
				got += " stones"
			}
			if got != want {
				t.Errorf("RE[%s] is read as %s, want %s", result, got, want)
			}
		}
	}
}

func TestMarkup(t *testing.T) {
	black, white := board.Point{X: 0, Y: 0}, board.Point{X: 2, Y: 2}
	for _, c := range []struct {
		name, nodes string
		marked      bool
		dead        []board.Point
	}{
		{"none", "", false, nil},
		{"both colours", "TB[cc]TW[aa:ab]", true, []board.Point{black, white}},
		{"on one's own stones", "TB[aa]TW[cc]", true, nil},
		{"empty", ";TB[]", false, nil},
		{"before passes and comments", ";TB[cc];B[];C[thanks]", true, []board.Point{white}},
		{"in two nodes", ";TB[cc];TW[aa]", true, []board.Point{black, white}},
		{"revised", ";TB[cc]TW[aa];B[];W[]TB[ba]TW[aa]", true, []board.Point{black}},
		{"ahead of the move in its node", ";TB[cc]B[bb]", true, []board.Point{white}},
		{"before play resumed", ";TB[cc][zz];B[bb]", false, nil},
		{"before a stone was set up", ";TB[cc];AW[bb]", false, nil},
		{"in a side variation", "(;B[])(;TB[cc])", false, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := read(t, "(;SZ[3];B[aa];W[cc]"+c.nodes+")"); got.Marked != c.marked || !slices.Equal(got.Dead, c.dead) {
				t.Errorf("marked %v, dead %v; want %v, %v", got.Marked, got.Dead, c.marked, c.dead)
			}
		})
	}
}

func TestWhatFollowsTheGame(t *testing.T) {
	for text, want := range map[string]struct{ moreGames, strayMoves, unclosed bool }{
		"(;B[aa])\n":                       {},
		"(;B[aa](;W[bb])(;))":              {},
		"(;B[aa]) and (;B[bb])":            {moreGames: true},
		"(;B[aa];W[bb]\n":                  {unclosed: true},
		"(;B[aa]);W[bb])":                  {strayMoves: true},
		"(;B[aa]C[[5k]) :[;W[bb])(;B[aa])": {strayMoves: true, moreGames: true},
	} {
		if got := read(t, text); got.MoreGames != want.moreGames || got.StrayMoves != want.strayMoves ||
			got.Unclosed != want.unclosed {
			t.Errorf("%q: got %+v, want %+v", text, got, want)
		}
	}
}

func TestErrorsSayWhereAndWhy(t *testing.T) {
	for _, c := range []struct {
		text string
		kind error
		says string
	}{
		{"hello", sgf.ErrMalformed, `holds no game`},
		{"(;B[aa]\r\n;W[b", sgf.ErrMalformed, `line 2, column 3: the value of "W" has no closing "]"`},
		{"(;C[é]\r\r;B;W[aa])", sgf.ErrMalformed, `line 3, column 3: expected "[" after the property name "B"`},
		{"\uFEFF(;C[é]?)", sgf.ErrMalformed, `line 1, column 7: expected a property`},
		{"(;B[aa](W[bb]))", sgf.ErrMalformed, `expected ";" to start the variation, but found "W[bb]))"`},
		{"(;B[aa](;W[bb]);W[cc])", sgf.ErrMalformed, `expected "(" or ")" after a variation`},
		{"(;PC[x]\x1b[0m KM[6.5])", sgf.ErrMalformed, `but found "\x1b[0m`},
		{"(;B[aa];W", sgf.ErrMalformed, `but found the end of the text`},
		{"(;GM[3])", sgf.ErrInvalid, `GM is "3", which is another game`},
		{"(;SZ[53])", sgf.ErrTooLarge, `SZ is "53", but must be a side from 1 to 52`},
		{"(;SZ[9:0])", sgf.ErrInvalid, `SZ is "9:0"`},
		{"(;SZ[99999999999999999999])", sgf.ErrTooLarge, `SZ is "9999`},
		{"(;B[aa];W[];B[aa])", sgf.ErrInvalid, `column 14: move 3, B[aa], cannot be played: (0, 0) already holds a stone`},
		{"(;SZ[9];B[ja])", sgf.ErrInvalid, `move 1, B[ja], cannot be played: (9, 0) is off the board, which is 9 x 9`},
		{"(;SZ[25:9];B[tt])", sgf.ErrInvalid, `(19, 19) is off the board`},
		{"(;B[Q16])", sgf.ErrInvalid, `move 1 is "Q16", but a point is two letters`},
		{"(;AB[aa:])", sgf.ErrInvalid, `AB holds "aa:"`},
		{"(;SZ[9]TW[aa:aj])", sgf.ErrInvalid, `in TW[aa:aj], (0, 9) is off the board`},
		{"(;B[\x1b" + strings.Repeat("x", 999) + "])", sgf.ErrInvalid, `is "\x1bxxxxxxxxxxxxxxxxxxxxxxx...", but`},
	} {
		if _, err := sgf.Read([]byte(c.text)); !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%.40q: got %v\nwant %v: %s", c.text, err, c.kind, c.says)
		}
	}
}

func TestLimitsAreExact(t *testing.T) {
	for _, c := range []struct {
		name   string
		limit  int
		says   string
		record func(n int) string
	}{
		{"bytes", sgf.MaxBytes, "4 MiB", func(n int) string { return "(;C[" + strings.Repeat("x", n-6) + "])" }},
		{"moves", sgf.MaxMoves, "20000", func(n int) string { return "(" + strings.Repeat(";B[]", n) + ")" }},
		{"nesting", sgf.MaxNesting, "20000", func(n int) string { return strings.Repeat("(;", n) + strings.Repeat(")", n) }},
	} {
		t.Run(c.name, func(t *testing.T) {
			if _, err := sgf.Read([]byte(c.record(c.limit))); err != nil {
				t.Errorf("at the limit: %v", err)
			}
			_, bytesErr := sgf.Read([]byte(c.record(c.limit + 1)))
			_, textErr := sgf.ReadText(c.record(c.limit + 1))
			for _, err := range []error{bytesErr, textErr} {
				if !errors.Is(err, sgf.ErrTooLarge) || !strings.Contains(err.Error(), c.says) {
					t.Errorf("past the limit: %v", err)
				}
			}
		})
	}
}

func TestIndex(t *testing.T) {
	for text, want := range map[string]bool{
		"(;)": true, " (\n; broken": true, "From: ada\n\n(;B[aa])": true,
		"": false, "2\n1 3\nB.W\n": false, "hello (;-)": false, "(1, 2)": false,
	} {
		if got := sgf.Index([]byte(text)) >= 0; got != want {
			t.Errorf("Index(%q) >= 0 is %v", text, got)
		}
	}
}

// BenchmarkCostliestRecords reads records that are built to take as long as the limits allow.
func BenchmarkCostliestRecords(b *testing.B) {
	fill := func(head, unit string) string { return head + strings.Repeat(unit, (sgf.MaxBytes-len(head))/len(unit)) }
	for name, text := range map[string]string{
		"rectangles":         fill("(;SZ[52]AB", "[aa:ZZ]"),
		"marks":              fill("(;SZ[52]", ";TB[aa:ZZ]"),
		"unknown charset":    fill("(;", "C[\x95\x95]"),
		"long names":         fill("(;", "Comment[]"),
		"unsure ends":        fill("(;", "C [] "),
		"false starts":       fill("\xff", "(;a"),
		"suicides in a maze": "(;SZ[52]" + maze() + "AE[aa][Zz]" + strings.Repeat(";W[Zz]", sgf.MaxMoves),
		"suicides":           "(;SZ[52]AB[aa:ZZ]AE[ZZ][cc]" + strings.Repeat(";W[cc]", sgf.MaxMoves),
	} {
		b.Run(name, func(b *testing.B) {
			data := []byte(text)
			for b.Loop() {
				if _, err := sgf.Read(data); err != nil && !errors.Is(err, sgf.ErrMalformed) {
					b.Fatal(err)
				}
			}
		})
	}
}

// maze fills a 52 x 52 board with one black chain that winds up and down between white walls.
func maze() string {
	text := "AB[aa:ZZ]AW"
	for x := 1; x < 51; x += 2 {
		text += fmt.Sprintf([]string{"[%ca:%[1]cY]", "[%cb:%[1]cZ]"}[x/2%2], coordinates[x])
	}
	return text
}

const coordinates = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

func TestReplayAgreesWithThePlainBoard(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width, height := rapid.SampledFrom([]int{1, 3, 6, 52}).
			Draw(t, "width"),
			rapid.SampledFrom([]int{1, 4, 52}).
				Draw(t, "height")
		want, captures := board.New(width, height), board.Captures{}
		text := fmt.Appendf(nil, "(;SZ[%d:%d]", width, height)
		for range 100 {
			// Play stays in the far corner, so that there are captures on a large board too.
			p := board.Point{
				X: rapid.IntRange(max(width-5, 0), width-1).Draw(t, "x"),
				Y: rapid.IntRange(max(height-5, 0), height-1).Draw(t, "y"),
			}
			c := rapid.SampledFrom([]board.Color{board.Black, board.White}).Draw(t, "colour")
			if gorules.Play(want, p, c, &captures) == nil {
				text = fmt.Appendf(text, ";%.1s[%c%c]", c, coordinates[p.X], coordinates[p.Y])
			}
		}
		got, err := sgf.Read(append(text, ')'))
		if err != nil || !slices.Equal(got.Board.Rows(), want.Rows()) || got.Captures != captures {
			t.Fatalf("%s gives %+v, %v", text, got, err)
		}
	})
}

// The stones are those that GNU Go 3.8 places for fixed_handicap, and "" is a handicap that it rejects.
func TestAHandicapWithoutStonesIsPlaced(t *testing.T) {
	for properties, stones := range map[string]string{
		"HA[2]": "[dp][pd]", "HA[3]": "[dp][pd][dd]", "HA[5]": "[dp][pd][dd][pp][jj]",
		"HA[7]": "[dp][pd][dd][pp][dj][pj][jj]", "HA[8]": "[dp][pd][dd][pp][dj][pj][jd][jp]",
		"SZ[13]HA[2]": "[dj][jd]", "SZ[9]HA[5]": "[cc][cg][gc][gg][ee]", "SZ[7]HA[4]": "[cc][ce][ec][ee]",
		"HA[10]": "", "SZ[7]HA[5]": "", "SZ[12]HA[5]": "", "SZ[6]HA[2]": "", "SZ[9:11]HA[2]": "", "HA[1]": "",
	} {
		got := read(t, "(;"+properties+";W[aa])").Board.Rows()
		want := read(t, "(;"+properties+"AW[aa]AB[]"+stones+")").Board.Rows()
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", properties, got, want)
		}
	}
	if _, err := sgf.ReadText("(;HA[2];W[dp])"); err == nil || !strings.Contains(err.Error(), "HA has no AB") {
		t.Errorf("a move on a placed stone: %v", err)
	}
}
