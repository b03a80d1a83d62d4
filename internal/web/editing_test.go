package web_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"gridstake/internal/testonly/corpus"
	"gridstake/internal/testonly/servertest"
)

// A count is what the tests use of a response of POST /territory/score.
type count struct {
	Board        []string
	Rules        string
	Komi         float64
	Handicap     int
	Result       string
	FillDame     bool `json:"fill_dame"`
	Ownership    []string
	Captures     map[string]int
	Dead         []servertest.Point
	OpenPoints   []servertest.Point `json:"open_points"`
	Black, White struct{ Total float64 }
}

func countOf(t *testing.T, server *servertest.Process, body string) count {
	t.Helper()
	return servertest.Decode[count](t, server.Loose().Post(t, "/territory/score", body, http.StatusOK))
}

func (p *page) goban(rows []string) board {
	return p.board("territory", float64(len(rows[0])), float64(len(rows)))
}

func (p *page) awaitCount(c count) {
	p.t.Helper()
	p.awaitText(`#territory-sheet[aria-busy="false"] tbody tr:last-child`,
		fmt.Sprintf("Total\t%v\t%v", c.Black.Total, c.White.Total))
	p.awaitText("#territory-dead", fmt.Sprintf(" %d dead stone", len(c.Dead)))
}

// withOpenBorder returns a game's record without the first stone whose loss opens a border, and that stone's color.
func withOpenBorder(t *testing.T, server *servertest.Process, game corpus.Game) (record, color string) {
	t.Helper()
	whole := string(corpus.Read(t, "go/"+game.File))
	for y, row := range game.Board {
		for x, stone := range row {
			if stone == '.' || slices.Contains(game.Dead, [2]int{x, y}) {
				continue
			}
			board := slices.Clone(game.Board)
			board[y] = row[:x] + "." + row[x+1:]
			if len(countOf(t, server, asJSON(t, map[string]any{"board": board, "dead": game.Dead})).OpenPoints) > 0 {
				return fmt.Sprintf("%s;AE[%c%c])", whole[:strings.LastIndex(whole, ")")], 'a'+x, 'a'+y), string(stone)
			}
		}
	}
	return "", ""
}

func asJSON(t *testing.T, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestClosingABorderInRealGamesGivesWhatTheAPIGives(t *testing.T) {
	browserTest(t)
	games := corpus.Lines[corpus.Game](t, "go/games.jsonl")
	server := servertest.Start(t)
	p := browseTerritory(t, server.URL)
	// closeBorder reports whether the record has a border to close.
	closeBorder := func(record, color string) bool {
		t.Helper()
		open := countOf(t, server, record)
		if len(open.OpenPoints) == 0 {
			return false
		}
		p.dropFile("game.sgf", record)
		p.awaitText("#territory-status", "Opened game.sgf")
		p.awaitCount(open)
		gap := open.OpenPoints[0]
		p.useTool(color)
		p.clickAt(p.goban(open.Board).at(float64(gap.X), float64(gap.Y)))

		row := open.Board[gap.Y]
		open.Board[gap.Y] = row[:gap.X] + color + row[gap.X+1:]
		p.awaitCount(countOf(t, server, asJSON(t, map[string]any{
			"board": open.Board, "rules": open.Rules, "komi": open.Komi, "handicap": open.Handicap,
			"captures": open.Captures, "fill_dame": open.FillDame,
		})))
		p.awaitText("#territory-dead", "by estimate.")
		return true
	}

	// Without its last stone, all of Black looks dead.
	closeBorder(strings.Replace(string(corpus.Read(t, "go/games/gnugo-120.sgf")), ";B[ca]", "", 1), "B")
	p.awaitExactly("#territory-result", "White wins by 31.5")

	left := 6
	for _, game := range games {
		if left > 0 && len(game.Dead) > 0 && len(game.Board) < 19 {
			if record, color := withOpenBorder(t, server, game); record != "" && closeBorder(record, color) {
				left--
			}
		}
	}
	if left > 0 {
		t.Errorf("%d games too few had a border to close", left)
	}
}

func TestOnlyTheUsersMarksOutlastAnEdit(t *testing.T) {
	browserTest(t)
	p := browseTerritory(t, servertest.Start(t).URL)
	goban := p.board("territory", 9, 9)
	p.useTool("B")
	p.clickAt(goban.at(7, 7))
	p.awaitText("#territory-dead", "3 dead stones, by estimate.") // The new stone is judged too.
	p.useTool("inspect")
	p.clickAt(goban.at(7, 7))
	p.awaitText("#territory-dead", "2 dead stones, by estimate but for 1 chain that you marked.")
	p.useTool("B")
	p.clickAt(goban.at(0, 8))
	p.awaitText(`#territory-sheet[aria-busy="false"]`, "2 dead stones")
	p.useTool("inspect")
	p.clickAt(goban.at(0, 8))
	p.awaitText("#territory-dead", "3 dead stones, by estimate but for 2 chains that you marked.")

	p.useTool("B")
	p.clickAt(goban.at(1, 8)) // This joins the dead stone to Black's wall.
	p.awaitText("#territory-dead", "2 dead stones, by estimate but for 1 chain that you marked.")
}

func TestAnEditKeepsWhatTheFileSaid(t *testing.T) {
	browserTest(t)
	p := browseTerritory(t, servertest.Start(t).URL)
	p.tolerate("/territory?format=json Failed to load resource") // It takes no terms.
	p.dropFile("resigned.sgf", "(;SZ[7]KM[2.5]RE[W+R]AB[da:dg][ba]AW[ea:eg][aa][gb];B[ab];W[fa];B[ga];W[])")
	p.awaitExactly("#territory-result", "White won by resignation")
	p.awaitValue("#territory-by-black", "1")
	for id, value := range map[string]string{"komi": "9", "by-black": "5", "by-white": "7"} {
		p.fill("#territory-"+id, value, kb.Tab)
	}
	p.awaitText(`#territory-sheet[aria-busy="false"] tbody`, "Komi, handicap\t0\t9")
	p.fill("#territory-komi", "", kb.Tab)
	p.fill("#territory-by-black", "", kb.Tab)
	p.useTool("B")
	p.clickAt(p.board("territory", 7, 7).at(2, 6))
	p.awaitText(`#territory-sheet[aria-busy="false"] tbody`, "Territory\t18")
	p.awaitExactly("#territory-result", "White won by resignation")
	p.awaitText("#territory-warnings", "No rules were given")
	for id, value := range map[string]string{"komi": "2.5", "by-black": "1", "by-white": "7"} {
		p.awaitValue("#territory-"+id, value)
	}

	p.paste(`{"rules":"chinese","komi":0.5,"board":[` + strings.Repeat(`"..BW.",`, 4) + `"..BW."]}`)
	p.awaitExactly("#territory-result", "Black wins by 4.5")
	p.awaitValue("#territory-rules", "chinese")
}

func TestARecordUnderOtherRulesGivesWhatTheAPIGives(t *testing.T) {
	browserTest(t)
	const walls = "SZ[7]RU[Japanese]AB[da:dg];W[ea];AW[eb:eg])"
	server := servertest.Start(t)
	p := browseTerritory(t, server.URL)
	p.tolerate("the server responded with a status of 4")
	openAsChinese := func(name, record string) {
		t.Helper()
		p.dropFile(name, record)
		p.awaitText("#territory-status", "Opened "+name)
		p.reload()
		p.awaitText("#territory-dead", "Japanese rules")
		p.run(`document.querySelector("#territory-rules").value = "chinese"`)
		p.run(`document.querySelector("#territory-rules").dispatchEvent(new Event("change", {bubbles: true}))`)
		p.awaitText("#territory-dead", "Chinese rules")
	}

	// Chinese rules take this komi as stones, and pay White for the stones that Black began with.
	openAsChinese("stones.sgf", "(;KM[3.75]"+walls)
	p.awaitCount(countOf(t, server, asJSON(t, map[string]any{"sgf": "(;KM[3.75]" + walls, "rules": "chinese"})))
	p.awaitValue("#territory-komi", "7.5")
	p.awaitText("#territory-warnings", "Check Handicap")
	p.await(`!document.querySelector("#territory-warnings").textContent.includes("Check Komi")`)
	p.click("#territory-undo")
	p.awaitValue("#territory-komi", "3.75")

	openAsChinese("unreadable.sgf", "(;KM[plenty]SZ[7]RU[Japanese]AB[da:dg]AW[ea:eg])")
	p.awaitValue("#territory-komi", "7.5") // The usual komi of these rules.

	openAsChinese("wrapped.json", asJSON(t, map[string]any{"sgf": "(;KM[5]" + walls, "rules": "japanese"}))
	p.awaitValue("#territory-komi", "5")
}

func TestABoardThatAsksForNoEstimateGetsNone(t *testing.T) {
	browserTest(t)
	server := servertest.Start(t)
	p := browseTerritory(t, server.URL)
	p.tolerate("/territory?format=json Failed to load resource") // It takes no terms.
	const board = `{"estimate":false,"komi":0,"board":["...BW..","...BW..",".W.BW..","...BW..","...BW.."]}`
	p.paste(board)
	p.awaitCount(countOf(t, server, board))
}

func TestAGameThatAnOlderPageStoredDoesNotBreakTheTab(t *testing.T) {
	browserTest(t)
	p := browseTerritory(t, servertest.Start(t).URL)
	p.run(`sessionStorage.clear(),
		sessionStorage.setItem("gridstake-territory", '{"rows":["B.W"],"scored":true,"terms":{},"dead":[]}')`)
	p.reload()
	p.awaitExactly("#territory-result", sampleResult)
}

func TestForcedFillsAndUnsettledPlayAreShown(t *testing.T) {
	browserTest(t)
	p := browseTerritory(t, servertest.Start(t).URL)
	goban := p.board("territory", 9, 9)
	p.useTool(".")
	p.clickAt(goban.at(4, 1))
	p.awaitExactly("#territory-result", "Unsettled: White leads by 21.5")
	p.awaitText("#territory-warnings", "Play has not ended")
	p.awaitText("#territory-count .key", "Forced fill")
	goban.awaitPaint(4.27, 1.05, "#00784f")
}
