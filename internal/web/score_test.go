package web_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"gridstake/internal/testonly/corpus"
	"gridstake/internal/testonly/servertest"
)

// setUp returns the SGF properties that place the stones of a board.
func setUp(rows []string) string {
	points := map[rune]string{}
	for y, row := range rows {
		for x, stone := range strings.NewReplacer("X", "B", "O", "W").Replace(row) {
			points[stone] += fmt.Sprintf("[%c%c]", 'a'+x, 'a'+y)
		}
	}
	return fmt.Sprintf("SZ[%d]AB%sAW%s", len(rows), points['B'], points['W'])
}

// inWords is the headline for a result such as B+3.5.
func inWords(result string) string {
	return strings.NewReplacer("B+", "Black wins by ", "W+", "White wins by ").Replace(result)
}

// wantRowsAddUp requires that each column of the score's table adds up to its total.
func (p *page) wantRowsAddUp() {
	p.t.Helper()
	p.await(`[1, 2].every(column => {
		const points = [...document.querySelector("#territory-tally").rows].map(row => +row.cells[column].textContent);
		return points.pop() === points.reduce((sum, n) => sum + n);
	})`)
}

func TestProfessionalGamesShowOneResult(t *testing.T) {
	onEachScreen(t, func(t *testing.T, p *page) {
		games := corpus.Lines[corpus.Game](t, "go/professional.jsonl")
		server := servertest.Start(t)
		p.open(server.URL + "/#territory")
		p.awaitExactly("#territory-result", sampleResult)

		for _, name := range []string{"pro-0020", "pro-0026", "pro-0013", "pro-0001"} {
			game := games[slices.IndexFunc(games, func(g corpus.Game) bool { return g.Name == name })]
			request := map[string]any{
				"sgf":      fmt.Sprintf("(;RU[Japanese]KM[%v]RE[%s]%s)", game.Komi, game.Result, setUp(game.Board)),
				"captures": map[string]int{"black": game.Captures.Black, "white": game.Captures.White},
			}
			counted := countOf(t, server, asJSON(t, request))
			p.dropFile(name+".json", asJSON(t, request))
			p.awaitText("#territory-status", "Opened "+name)
			p.awaitCount(counted)
			p.wantRowsAddUp()
			p.screenshot(name)
			if counted.Result != game.Result {
				p.awaitText("#territory-remark", "differs from the record, "+game.Result)
				continue
			}
			p.awaitExactly("#territory-result", inWords(game.Result))
			p.awaitExactly("#territory-remark", "That matches the record, "+game.Result+".")

			request["fill_dame"] = !counted.FillDame
			other := countOf(t, server, asJSON(t, request))
			p.click("#territory-fill")
			p.awaitCount(other)
			p.wantRowsAddUp()
			for y, row := range counted.Ownership {
				for x := range row {
					if row[x] != other.Ownership[y][x] {
						p.goban(game.Board).awaitTag(float64(x), float64(y), fillTag)
					}
				}
			}
		}
	})
}

func TestTheScoreKeepsItsTermsAndItsToolsDoWhatTheySay(t *testing.T) {
	onEachScreen(t, func(t *testing.T, p *page) {
		server := servertest.Start(t)
		p.open(server.URL + "/#territory")
		p.awaitExactly("#territory-result", sampleResult)
		goban := p.board("territory", 9, 9)
		awaitFills := func(status string, checked bool) {
			t.Helper()
			p.awaitText("#territory-status:not(.busy)", status)
			p.await(`document.querySelector("#territory-fill").checked === %t`, checked)
		}

		// A request that names its dead stones would by default be counted without fills.
		p.clickAt(goban.at(7, 1))
		awaitFills("is now alive", true)
		p.click("#territory-fill")
		p.clickAt(goban.at(7, 1))
		awaitFills("is now dead", false)

		rows := strings.Fields(openBorder)
		record := func(komi, result string) string {
			return fmt.Sprintf("(;RU[Japanese]KM[%s]RE[%s]%s;B[];W[])", komi, result, setUp(rows))
		}
		p.dropFile("resigned.sgf", record("6.5", "B+R"))
		awaitFills("Opened resigned.sgf. Black won by resignation. On the board: White leads by", false)
		p.screenshot("resigned")

		result := countOf(t, server, record("6.5", "?")).Result
		p.dropFile("open.sgf", record("6.5", result))
		p.awaitExactly("#territory-result", inWords(result))
		p.awaitText("#territory-warnings", "marked !, probably Black at (4, 0)")
		goban.awaitPaint(4.42, 0, "#000000")
		p.screenshot("border")

		p.click("#territory-paste")
		p.click("#paste-form .primary")
		p.await(`!document.querySelector("#paste-dialog").open`)
		p.useTool("W")
		p.clickAt(goban.at(4, 1)) // This is a black stone.
		p.awaitText("#territory-remark", "the record, "+result+".")
		p.await(`JSON.parse(sessionStorage["gridstake-game"]).rows[1] === "....WW..."`)

		p.dropFile("draw.sgf", "(;SZ[7]RU[Japanese]KM[7]RE[0]AB[da:dg]AW[ea:eg])")
		p.awaitExactly("#territory-status", "Opened draw.sgf. A draw. That matches the record, a draw.")
		p.press("#territory-new", kb.ArrowDown) // This must leave the board alone.
		p.fill("#territory-komi", "8", kb.Tab)
		p.awaitExactly("#territory-status", "White wins by 1. That differs from the record, a draw.")
		p.awaitExactly("#territory-warnings", "")
	})
}

func TestOnlyAWinnersMarginOrADrawMatchesTheRecord(t *testing.T) {
	browserTest(t)
	p := browseTerritory(t, servertest.Start(t).URL)
	const game = "(;SZ[7]RU[Japanese]KM[10.5]%sAB[da:dg]AW[ea:eg])"

	p.dropFile("fox.sgf", fmt.Sprintf(game, "AP[foxwq]RE[B+0.02]"))
	p.awaitText("#territory-status", "Opened fox.sgf. Black won without a count. On the board: White leads by 3.5.")
	p.fill("#territory-komi", "8", kb.Tab)
	p.awaitExactly("#territory-status", "Black won without a count. On the board: White leads by 1.")

	p.dropFile("margin.sgf", fmt.Sprintf(game, "RE[2.5]"))
	p.awaitText("#territory-status", "Opened margin.sgf. White wins by 3.5. The record says 2.5.")
	p.dropFile("words.sgf", fmt.Sprintf(game, "RE[白3目半勝ち]"))
	p.awaitText("#territory-status", "Opened words.sgf. White wins by 3.5. That matches the record")
}
