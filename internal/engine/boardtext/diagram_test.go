package boardtext

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// Each of these draws the same board.
var diagrams = map[string]string{
	"bare rows":     ".XO..\n.XO..\n.XO..\n",
	"indented rows": "\n    . X O . .\n    . X O + .\n    . X O . .\n\n",
	"GNU Go": `= 
   A B C D E
 3 . X O . . 3
 2 . X O + . 2     WHITE (O) has captured 0 stones
 1 . X O . . 1     BLACK (X) has captured 12 stones
   A B C D E
`,
	"KataGo": `= MoveNum: 6 HASH: 0B2F
   A B C D E
 3 . X O1. .
 2 . X2O . .
 1 . X O3. .
Next player: Black
B stones captured: 0
`,
	"Leela Zero": `Passes: 0            Black (X) Prisoners: 0
Black (X) to move    White (O) Prisoners: 0

   a b c d e 
 3 . X O . .  3
 2 . X(O)+ .  2
 1 . X O .(.) 1
   a b c d e 

Hash: 9A93 Ko-Hash: A14C
`,
	"Pachi": `Move:   6  Komi: 7.5  Handicap: 0  Captures B: 0 W: 0
      A B C D E  
    +-----------+
  3 | . X O . . |
  2 | . X O). . |
  1 | . X O . . |
    +-----------+
`,
	"numbers only":          "3 . X O . .\n2 . X O , .\n1 . X O . .",
	"wide spaces":           "3   .   X   O   .   .   3\n2   .   X   O   .   .   2\n1   .   X   O   .   .   1\n",
	"numbers on the right":  ". X O . . 3\n. X O . . 2\n. X O . . 1\nA B C D E",
	"numbered from zero":    "  0 1 2 3 4\n0 . B W . .\n1 . B W . .\n2 . B W . .\n",
	"no spaces":             "Round two\n ABCDE\n3.XO..3\n2.XO..2\n1.XO..1\n",
	"a remark beside a row": "3 . X O . .\n2 . X O . .    Black to play\n1 . X O . .\n",
	"a block of Markdown":   "Who won?\n```text\n.XO..\n.XO..\n.XO..\n```\n",
	"Sensei's":              "$$ -----------\n$$ | . X O . . |\n$$ | . X O , . |\n$$ | . X O . . |\n$$ -----------\n",
	"Sensei's with marks": `See this:
$$Wcm31 Black is at b, 2 points behind
$$ +-----------+
$$ | a # @ b C |
$$ | x 2 1 , . |
$$ | . B W w o |
$$ +-----------+
$$ [a|SomePage]
`,
	"Sensei's with no edges": "$$ A title\n$$ . X O . .\n$$ . X O . .\n$$ . X O . .",
	"Sensei's in lower case": "$$B\n$$ . x o . .\n$$ . x o . .\n$$ . x o . .\n$$",
}

func TestEveryFormOfADiagramGivesTheSameBoard(t *testing.T) {
	want := []string{".BW..", ".BW..", ".BW.."}
	for name, diagram := range diagrams {
		for _, text := range []string{
			diagram, strings.ReplaceAll(diagram, "\n", "\r\n"), strings.ReplaceAll(diagram, "\n", " \n\n"),
			strings.ReplaceAll(diagram, " ", "\u00A0"),
		} {
			if b, err := Read(text); err != nil || !slices.Equal(b.Rows(), want) || !IsDiagram(text) {
				t.Errorf("%s: %q gives %v, %v, and IsDiagram is %t", name, text, b, err, IsDiagram(text))
			}
		}
		if b, err := ReadRows(strings.Split(strings.TrimSpace(diagram), "\n")); err != nil || !slices.Equal(b.Rows(), want) {
			t.Errorf("%s as rows: got %v, %v", name, b, err)
		}
	}
}

func TestADamagedDiagramIsRefused(t *testing.T) {
	for text, says := range map[string]string{
		"3 . X O\n1 . X O":                              "line 2: row 2 of the board (y = 1) is numbered 1, but follows 3",
		"  A B C\n3 . X O\n2 . X O":                     "cut short",
		"  A B C D\n2 . X O\n1 . X O":                   "has 3 points, but the coordinates name 4 columns",
		"  A B C\n2 ? X O\n1 . X O":                     "line 2: row 1 of the board (y = 0) has '?' at x = 0",
		"2 . X O\n1 . X":                                "has 2 points, but the first row has 3",
		"2 . X O\n. X O":                                "has no number",
		"3 . X O\nand so on\n1 . X O":                   "line 2",
		"2 . X O\n1 . X O\n\n2 . X O\n1 . X O":          "is numbered 2, but follows 1",
		"A B C\n. X O\n\nA B C\n. X .":                  "before line 5, but more follows",
		"2 . 1 O\n1 . X O":                              "has '1'",
		"XOX\n---":                                      "has '-'",
		"+---+\n|.XO|\n+---+\n|.XO|\n+---+":             "line 3",
		"$$ ---\n$$ . X\n$$ ---\n$$ ---\n$$ . O":        "send one diagram",
		"$$ . X\n$$B Second\n$$ . O":                    "line 2",
		"$$ | O 1 . |\n$$ | X . . |":                    "numbered moves capture",
		"$$ | . X O |\n$$ | . X |":                      "has 2 points",
		"$$B Nothing but a title\n$$ -----\n$$ -------": "empty",
	} {
		if _, err := Read(text); !errors.Is(err, ErrInvalid) || !strings.Contains(WithLine(err).Error(), says) {
			t.Errorf("%q: got %v, want %q", text, WithLine(err), says)
		}
	}
}

func TestOtherTextIsNoDiagram(t *testing.T) {
	for _, text := range []string{
		"", "hello", "2\n1 x\n.\n", "1 2 3\n...\n...\n0 0\n", "1 2\n3\n.B.\n", "22 4.BW..BW.", "2 x 4\n.BW.\n.BW.\n",
		"Title\n-----\nSome words...\n", "\\HS\n2 1 0\n19 0 &4\nSTO 0 2 1 4 0\n", "Game\n9\nbob\n0\nPMABBFBBF\n",
	} {
		if IsDiagram(text) {
			t.Errorf("%q is taken for a diagram", text)
		}
	}
}

func FuzzDiagram(f *testing.F) {
	for _, diagram := range diagrams {
		f.Add(diagram)
	}
	f.Fuzz(func(t *testing.T, text string) {
		IsDiagram(text)
		b, err := Read(text)
		if err != nil {
			if known := errors.Is(err, ErrInvalid) || errors.Is(err, ErrTooLarge); !known || !utf8.ValidString(err.Error()) {
				t.Fatalf("%q is not fit to show", err)
			}
			return
		}
		if b.Width()*b.Height() > len(text) {
			t.Fatalf("%q has more points than the text has bytes", b.Rows())
		}
		framed := "$$ | " + strings.Join(b.Rows(), " |\n$$ | ") + " |"
		if again, err := Read(framed); err != nil || !slices.Equal(again.Rows(), b.Rows()) {
			t.Fatalf("%q was misread: %v", framed, err)
		}
	})
}
