package web_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"gridstake/internal/testonly/servertest"
)

const sampleResult = "White wins by 21.5"

// openBorder is a board on which Black has yet to play at (4, 0).
var openBorder = ".....O...\n" + strings.Repeat("....XO...\n", 5) + "XXXXXO...\n.X.XXO...\nXXXXXO..."

// browseTerritory opens the Territory tab, and waits for its sample game.
func browseTerritory(t *testing.T, url string) *page {
	t.Helper()
	p := browse(t, url+"/#territory")
	p.awaitExactly("#territory-result", sampleResult)
	return p
}

func (p *page) useTool(tool string) {
	p.t.Helper()
	p.click(`#territory-tool [value="` + tool + `"]`)
}

func (p *page) submitPasted(text string) {
	p.t.Helper()
	if !evaluate[bool](p, `document.querySelector("#paste-dialog").open`) {
		p.click("#territory-paste")
	}
	p.fill("#paste-text", text)
	p.press("#paste-form .primary", kb.Enter)
}

// paste shows a text that the server can read.
func (p *page) paste(text string) {
	p.t.Helper()
	p.submitPasted(text)
	p.await(`!document.querySelector("#paste-dialog").open`)
}

func TestAPositionIsInspectedEditedAndScored(t *testing.T) {
	browserTest(t)
	p := browseTerritory(t, servertest.Start(t).URL)
	p.await(`document.querySelector("#territory-warnings").childElementCount === 0`)

	goban := p.board("territory", 9, 9)
	p.clickAt(goban.at(8, 8))
	p.awaitText("#territory-status", "White owns the region of 31 points around (8, 8)")

	p.clickAt(goban.at(7, 1))
	p.awaitText("#territory-status", "Black's chain of 1 stone is now alive")
	p.await(`document.querySelector("#territory-result").textContent.match(/Black (wins|leads)/)`)
	p.click("#territory-reset")
	p.awaitExactly("#territory-result", sampleResult)

	p.useTool("W")
	p.clickAt(goban.at(8, 8))
	p.awaitExactly("#territory-result", "White wins by 20.5")
	p.useTool(".")
	p.clickAt(goban.at(8, 8))
	p.awaitExactly("#territory-result", sampleResult)

	p.tolerate("the server responded with a status of 4")
	p.submitPasted("..XO.\n.XO")
	p.awaitText("#paste-status.rejected", "row")
	p.submitPasted("game.sgf")
	p.awaitText("#paste-status.rejected", "That is neither a board nor an SGF record")
	p.paste(strings.Repeat("..XO.\n", 5))
	p.click("#territory-score")
	p.awaitText("#territory-warnings", "komi")
	p.fill("#territory-komi", "0.5", kb.Tab)
	p.awaitExactly("#territory-result", "Black wins by 4.5")
	p.press("#territory-rules", "C")
	p.awaitText("#territory-dead", "Chinese rules")
	p.awaitText("#territory-tally", "Stones\t5\t5")
}

// manualExamples returns the bodies that the manual sends to POST /territory as text.
func manualExamples(t *testing.T) (bodies []string) {
	t.Helper()
	example := regexp.MustCompile(`/territory -d '([^']+)'|printf '([^']+)' \| curl \S+/territory |` +
		`(?s:/territory [^\n]*<<'EOF'\n(.*?\n)EOF)`)
	for _, name := range []string{"README.md", "docs/territory.md"} {
		text, err := os.ReadFile(filepath.Join(servertest.Root(), name))
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range example.FindAllStringSubmatch(string(text), -1) {
			bodies = append(bodies, match[1]+strings.ReplaceAll(match[2], `\n`, "\n")+match[3])
		}
	}
	if len(bodies) < 3 {
		t.Fatalf("found only these examples in the manual: %q", bodies)
	}
	return bodies
}

func TestPastedBoardsShowWhatTheAPISays(t *testing.T) {
	browserTest(t)
	server := servertest.Start(t)
	p := browseTerritory(t, server.URL)
	p.tolerate("/territory/score Failed to load resource") // It takes neither a point nor a large board.

	for _, body := range append(manualExamples(t),
		"..B..\n.B.B.\nB.W.B\n.W.W.\n..W..",
		"2\n2 2\nB W\nW B\n",
		"1\n2 4\n.BW.\n.BW.\n3 1\n",
		"2\n2 53\n"+strings.Repeat(". X O"+strings.Repeat(" X", 49)+" .\n", 2),
		"\ufeff"+strings.Repeat(".XO"+strings.Repeat("O", 49)+".\n", 2),
	) {
		asText := server.Loose().With("Content-Type", "text/plain")
		answer := servertest.Decode[struct {
			Width, Height float64
			Territory     *struct{ Points []servertest.Point }
			Territories   map[string][]servertest.Point
		}](t, asText.Post(t, "/territory?format=json", body, http.StatusOK))
		p.paste(body)
		goban := p.board("territory", answer.Width, answer.Height)

		if answer.Territory != nil {
			p.awaitText("#territory-status", fmt.Sprintf("owns the region of %d point", len(answer.Territory.Points)))
			for _, point := range answer.Territory.Points {
				goban.awaitPaint(float64(point.X)+0.3, float64(point.Y)+0.3, "#9fd4f5")
			}
			continue
		}
		owned := answer.Territories
		p.await(`document.querySelector("#territory-result").textContent
			.match(/^Black has %d points?, White %d, and nobody %d$/)`,
			len(owned["black"]), len(owned["white"]), len(owned["none"]))
		for owner, color := range map[string]string{"black": "#000000", "white": "#ffffff", "none": "#77736a"} {
			for _, point := range owned[owner] {
				goban.awaitPaint(float64(point.X), float64(point.Y), color)
			}
		}
	}
}

func TestTheScoreShowsWhatDoesNotCountAndWhy(t *testing.T) {
	browserTest(t)
	p := browseTerritory(t, servertest.Start(t).URL)
	p.click("#territory-paste")
	for _, c := range []struct {
		board, key, color, verdict string
		x, y                       float64
	}{
		{
			".X.O.OX..\nXXXOOOX..\nOOOXXXX..\n..OOOOX..\n.....OX..",
			"In seki", "#0072b2", "but none counts: its group is in seki", 0, 0,
		},
		{"...X.XO..\n...XXOO..\n...XOO...", "False eye", "#7b2d8e", "but none counts: a false eye must be filled", 4, 0},
		{openBorder, "Open border", "#c81e1e", "as its border is open", 4, 0},
	} {
		p.paste(c.board)
		rows := strings.Fields(c.board)
		goban := p.board("territory", float64(len(rows[0])), float64(len(rows)))
		p.click("#territory-score")
		p.awaitText("#territory-count .key", c.key)
		goban.awaitPaint(c.x+0.27, c.y+0.05, c.color)
		p.clickAt(goban.at(c.x, c.y))
		p.awaitText("#territory-status", c.verdict)
	}
	p.awaitText("#territory-result", "Unfinished")
	p.awaitText("#territory-warnings", "Place stones on the points marked !")
}

func TestAPlacedBoardIsFloodedUndoneAndKept(t *testing.T) {
	browserTest(t)
	p := browseTerritory(t, servertest.Start(t).URL)
	p.click("#territory-new")
	p.click(`#new-sizes [value="9"]`)
	p.awaitExactly("#territory-result", "Black has 0 points, White 0, and nobody 81")
	goban := p.board("territory", 9, 9)
	wall := [][2]float64{{2, 0}, {2, 1}, {0, 2}, {1, 2}}
	for _, at := range wall {
		p.clickAt(goban.at(at[0], at[1]))
	}
	p.useTool("W")
	for _, at := range wall {
		p.clickAt(goban.at(8-at[0], 8-at[1]))
	}
	const corners = "Black has 4 points, White 4, and nobody 65"
	p.awaitExactly("#territory-result", corners)

	p.clickAt(goban.at(8, 8))
	p.awaitText("#territory-result", "White 3")
	p.click("#territory-undo")
	p.awaitExactly("#territory-result", corners)
	p.clickAt(goban.at(4, 4))
	p.awaitText("#territory-result", "nobody 64")
	p.press("#territory-view canvas", "z", chromedp.ModifierCtrl)
	p.awaitExactly("#territory-result", corners)

	p.reload()
	p.awaitExactly("#territory-result", corners)
	p.clickAt(goban.at(0, 0))
	p.awaitText("#territory-status", "Black owns the region of 4 points")
}

func TestADroppedRecordIsSentAsItIs(t *testing.T) {
	browserTest(t)
	p := browse(t, servertest.Start(t).URL)
	// The result is 黒勝 in Shift JIS, which would not survive being read as text.
	p.dropFile("game.sgf", "(;GM[1]CA[Shift_JIS]SZ[7]RU[Chinese]KM[5.5]RE[\x8d\x95\x8f\x9f]AB[da:dg]AW[ea:eg])")
	p.awaitText("#territory-result", "Black wins by 1.5")
	p.awaitText("#territory-remark", "The record says 黒勝")

	p.clickAt(p.board("territory", 7, 7).at(4, 3))
	p.awaitText("#territory-result", "Black wins by 43.5")
	p.reload()
	p.awaitText("#territory-result", "Black wins by 43.5")
	p.awaitText("#territory-remark", "The record says 黒勝")
}

func TestARecordsTermsAndResultAreTakenAsMeant(t *testing.T) {
	browserTest(t)
	const stones = "SZ[7]RU[Japanese]AB[da:dg]AW[ea:eg])" // Black has 21 points, and White 14.
	p := browseTerritory(t, servertest.Start(t).URL)
	p.useTool("B")
	p.dropFile("resigned.sgf", "(;KM[0.5]RE[W+R]"+stones)
	p.awaitExactly("#territory-result", "White won by resignation")
	p.await(`document.querySelector('#territory-tool [value="inspect"]').checked`)
	p.dropFile("void.sgf", "(;KM[0.5]RE[Void]"+stones)
	p.awaitExactly("#territory-result", "The game has no result")
	p.dropFile("resigned.sgf", "(;KM[0.5]RE[Black resigns]"+stones)
	p.awaitExactly("#territory-result", "White won by resignation")

	p.dropFile("game.sgf", "(;KM[26]"+stones)
	p.awaitExactly("#territory-result", "White wins by 19")
	p.press("#territory-komi", kb.ArrowUp)
	p.awaitExactly("#territory-result", "White wins by 20")
	p.fill("#territory-komi", "7,5", kb.Tab)
	p.awaitExactly("#territory-result", "White wins by 0.5")
	p.fill("#territory-by-black", "26", kb.ArrowUp)
	p.awaitExactly("#territory-result", "Black wins by 26.5")
	p.fill("#territory-by-black", "7,5", kb.Tab)
	p.awaitText("#territory-status.rejected", "Taken by Black must be a whole number")
	p.awaitValue("#territory-by-black", "27")

	p.expectRejection("", http.StatusUnprocessableEntity)
	p.fill("#territory-komi", "8.5")
	p.dropFile("odd.sgf", "(;KM[plenty]"+stones)
	p.awaitText("#territory-warnings", "The record's komi cannot be read")
	p.awaitExactly("#territory-result", "Black wins by 0.5") // The usual komi, and not that of the game before.
}
