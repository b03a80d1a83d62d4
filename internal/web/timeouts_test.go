package web_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"gridstake/internal/testonly/servertest"
)

const timedOut = "The server did not answer in time."

func TestATilingThatNeverComesIsNotShown(t *testing.T) {
	browserTest(t)
	proxy := startProxy(t, servertest.Start(t))
	p := browse(t, proxy.URL)
	p.awaitText("#tiling-status", "85 tiles")
	floor := p.board("tiling", 16, 16)

	proxy.freeze("^POST")
	p.clickAt(floor.at(12, 13))
	p.awaitExactly("#tiling-status.busy", "Tiling 16 × 16 less (12, 13)…")
	floor.awaitPaint(5.35, 3, "#000000") // The old tiling keeps its own defect.
	p.timeOut(http.MethodPost)
	p.awaitText("#tiling-status.rejected:not(.busy)", timedOut)
	floor.awaitPaint(0, 0, bare)

	proxy.resume()
	p.click(p.offer("tiling", "Try again"))
	p.awaitText("#tiling-status", "less (12, 13): 85 tiles")
	floor.awaitPaint(0, 0, skyBlue)
}

func TestAFailedToggleOrStoneIsTakenBack(t *testing.T) {
	browserTest(t)
	proxy := startProxy(t, servertest.Start(t))
	p := browseTerritory(t, proxy.URL)
	goban := p.board("territory", 9, 9)
	fail := func() {
		t.Helper()
		p.awaitText("#territory-status.busy", "Counting…")
		p.timeOut(http.MethodPost)
		p.awaitText("#territory-status.rejected:not(.busy)", timedOut+" Nothing was changed.")
	}

	proxy.freeze("^POST")
	p.clickAt(goban.at(7, 1))
	fail()
	p.useTool("W")
	p.clickAt(goban.at(8, 7))
	fail()
	goban.awaitPaint(7.75, 7.25, wood)

	proxy.resume()
	p.clickAt(goban.at(8, 8))
	p.awaitExactly("#territory-result", "White wins by 20.5")
}

func TestAFailedKomiIsTriedAgainAsItWasEntered(t *testing.T) {
	browserTest(t)
	proxy := startProxy(t, servertest.Start(t))
	p := browseTerritory(t, proxy.URL)
	proxy.freeze("^POST")
	p.fill("#territory-komi", "0.5", kb.Tab)
	proxy.awaitCaught()
	p.timeOut(http.MethodPost)
	p.awaitValue("#territory-komi", "6.5")

	proxy.resume()
	p.click(p.offer("territory", "Try again"))
	p.awaitExactly("#territory-result", "White wins by 15.5")
}

func TestAClickDoesNotCancelAFile(t *testing.T) {
	browserTest(t)
	proxy := startProxy(t, servertest.Start(t))
	p := browseTerritory(t, proxy.URL)
	proxy.freeze("^POST")
	p.dropFile("game.sgf", "(;SZ[7]RU[Chinese]KM[5.5]AB[da:dg]AW[ea:eg])")
	proxy.awaitCaught()
	p.clickAt(p.board("territory", 9, 9).at(7, 1))
	p.awaitText("#territory-status.busy", "Opening game.sgf…")
	proxy.resume()
	p.awaitExactly("#territory-status", "Opened game.sgf. Black wins by 1.5.")

	// Cancel does give up a pasted text, and frees the board.
	proxy.freeze("^POST")
	p.submitPasted("B.W")
	proxy.awaitCaught()
	p.click("#paste-cancel")
	p.await(`document.querySelector("#territory-view canvas").ariaBusy === "false"`)
}

func TestTheSampleGameDoesNotHideTheRejectionOfADroppedFile(t *testing.T) {
	browserTest(t)
	proxy := startProxy(t, servertest.Start(t))
	p := browse(t, proxy.URL)
	proxy.freeze("^POST /territory")
	p.dropFile("film.sgf", strings.Repeat("x", 5<<20))
	p.awaitText("#territory-status.rejected", "That is too large")
	proxy.resume()
	p.awaitExactly("#territory-result", sampleResult)
	p.awaitText("#territory-status.rejected:not(.busy)", "That is too large")
}

func TestAChangeIsRetriedUntilItsOutcomeIsKnown(t *testing.T) {
	browserTest(t)
	server := startField(t, "")
	proxy := startProxy(t, server)
	p, land := browseClaims(t, proxy.URL)
	loseResponse := func(method string, act func()) {
		t.Helper()
		proxy.withholdResponses("^" + method)
		act()
		proxy.awaitCaught()
		p.awaitText("#claims-status.busy", "…")
		p.timeOut(method)
		p.awaitText("#claims-status.busy", "which may have gone through")
		proxy.resume()
	}

	loseResponse(http.MethodPost, func() { p.drag(land.at(1, 1), land.at(3, 3)) })
	p.awaitExactly("#claims-status", "Staked 3 × 3 at (1, 1) for ada.")
	wantClaims(t, server, "ada 3x3 at 1,1")

	p.click("#claims-release")
	loseResponse(http.MethodPost, func() { p.click("#release-dialog .danger") })
	p.awaitExactly("#claims-status", "Released claim 2.")

	proxy.freeze("^(GET|POST)")
	p.drag(land.at(1, 1), land.at(3, 3))
	p.awaitText("#claims-status.busy", "Staking")
	p.timeOut(http.MethodPost)
	p.click(p.offer("claims", "Stop asking"))
	p.awaitText("#claims-status.rejected:not(.busy)",
		"It is not known whether the stake of 3 × 3 at (1, 1) went through")
}

func TestAMessageGoesWhenItNoLongerHolds(t *testing.T) {
	browserTest(t)
	server := startField(t, "")
	proxy := startProxy(t, server)
	p, land := browseClaims(t, proxy.URL)

	p.clickAt(land.at(5, 5))
	p.awaitExactly("#claims-status", "(5, 5) is free.")
	server.Stake(t, servertest.Stake{X: 4, Y: 4, Width: 3, Height: 3, Owner: "bo"})
	p.awaitExactly("#claims-status", "")

	p.clickAt(land.at(5, 5))
	p.awaitText("#claims-status", "held by bo")
	proxy.freeze("^GET /asteroids/")
	proxy.awaitCaught()
	p.timeOut(http.MethodGet)
	p.awaitExactly("#claims-link", "Reconnecting…")
	p.awaitExactly("#claims-status", "")
	proxy.resume()
	p.awaitExactly("#claims-link", "Live")
}

func TestAMessageGoesIfTheServerFrozeDuringATripToAnotherTab(t *testing.T) {
	browserTest(t)
	server := startField(t, "")
	server.Stake(t, servertest.Stake{X: 4, Y: 4, Width: 3, Height: 3, Owner: "bo"})
	proxy := startProxy(t, server)
	p, land := browseClaims(t, proxy.URL)
	p.clickAt(land.at(5, 5))
	p.awaitText("#claims-status", "held by bo")

	p.click("#tiling-tab")
	p.awaitText("#tiling-status", "85 tiles")
	proxy.freeze("^GET /asteroids/")
	p.click("#claims-tab")
	p.awaitExactly("#claims-link", "Connecting…")
	p.timeOut(http.MethodGet)
	p.awaitExactly("#claims-link", "Reconnecting…")
	p.awaitExactly("#claims-status", "")
}

func TestASlowLookUpDoesNotOverwriteWhatCameAfterIt(t *testing.T) {
	browserTest(t)
	proxy := startProxy(t, startField(t, ""))
	p, land := browseClaims(t, proxy.URL)
	proxy.freeze(`^GET /claims\?.*limit=100$`)
	lookThen := func(act func(), message string) {
		t.Helper()
		p.clickAt(land.at(40, 5))
		p.awaitText("#claims-status.busy", "Looking at (40, 5)…")
		act()
		p.awaitText("#claims-status:not(.busy)", message) // No response is awaited any more.
	}
	lookThen(func() { p.drag(land.at(1, 1), land.at(3, 3)) }, "Staked 3 × 3 at (1, 1)")
	lookThen(func() { p.fillPlot(5, 5, 2, 2) }, "Staked 2 × 2 at (5, 5)")
	lookThen(func() { p.click("#claims-longest") }, "3 × 3 at (1, 1), is held by ada")
}
