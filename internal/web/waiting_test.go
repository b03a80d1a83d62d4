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
	t.Parallel()
	relay := startRelay(t, servertest.Start(t))
	p := browse(t, relay.URL)
	p.awaitText("#tiling-status", "85 tiles")
	floor := p.board("tiling", 16, 16)

	relay.freeze("^POST")
	p.clickAt(floor.at(12, 13))
	p.awaitExactly("#tiling-status.busy", "Tiling 16 × 16 less (12, 13)…")
	floor.awaitPaint(5.35, 3, "#000000") // The old tiling keeps its own defect.
	p.timeOut(http.MethodPost)
	p.awaitText("#tiling-status.refused:not(.busy)", timedOut)
	floor.awaitPaint(0, 0, bare)

	relay.resume()
	p.click(p.offer("tiling", "Try again"))
	p.awaitText("#tiling-status", "less (12, 13): 85 tiles")
	floor.awaitPaint(0, 0, skyBlue)
}

func TestAFailedToggleOrStoneIsTakenBack(t *testing.T) {
	t.Parallel()
	relay := startRelay(t, servertest.Start(t))
	p := browseTerritory(t, relay.URL)
	goban := p.board("territory", 9, 9)
	fail := func() {
		t.Helper()
		p.awaitText("#territory-status.busy", "Counting…")
		p.timeOut(http.MethodPost)
		p.awaitText("#territory-status.refused:not(.busy)", timedOut+" Nothing was changed.")
	}

	relay.freeze("^POST")
	p.clickAt(goban.at(7, 1))
	fail()
	p.click(`#territory-tool [value="W"]`)
	p.clickAt(goban.at(8, 7))
	fail()
	goban.awaitPaint(7.75, 7.25, wood)

	relay.resume()
	p.clickAt(goban.at(8, 8))
	p.awaitExactly("#territory-result", "White wins by 20.5")
}

func TestAFailedKomiIsTriedAgainAsItWasEntered(t *testing.T) {
	t.Parallel()
	relay := startRelay(t, servertest.Start(t))
	p := browseTerritory(t, relay.URL)
	relay.freeze("^POST")
	p.fill("#territory-komi", "0.5", kb.Tab)
	relay.awaitCaught()
	p.timeOut(http.MethodPost)
	p.awaitValue("#territory-komi", "6.5")

	relay.resume()
	p.click(p.offer("territory", "Try again"))
	p.awaitExactly("#territory-result", "White wins by 15.5")
}

func TestAClickDoesNotCancelAFile(t *testing.T) {
	t.Parallel()
	relay := startRelay(t, servertest.Start(t))
	p := browseTerritory(t, relay.URL)
	relay.freeze("^POST")
	p.dropFile("game.sgf", "(;SZ[7]RU[Chinese]KM[5.5]AB[da:dg]AW[ea:eg])")
	relay.awaitCaught()
	p.clickAt(p.board("territory", 9, 9).at(7, 1))
	p.awaitText("#territory-status.busy", "Opening game.sgf…")
	relay.resume()
	p.awaitExactly("#territory-status", "Opened game.sgf. Black wins by 1.5.")

	// Cancel does give up a pasted text, and frees the board.
	relay.freeze("^POST")
	p.submitPasted("B.W")
	relay.awaitCaught()
	p.click("#paste-cancel")
	p.await(`document.querySelector("#territory-view canvas").ariaBusy === "false"`)
}

func TestTheSampleGameDoesNotHideTheRefusalOfADroppedFile(t *testing.T) {
	t.Parallel()
	relay := startRelay(t, servertest.Start(t))
	p := browse(t, relay.URL)
	relay.freeze("^POST /territory")
	p.dropFile("film.sgf", strings.Repeat("x", 5<<20))
	p.awaitText("#territory-status.refused", "That is too large")
	relay.resume()
	p.awaitExactly("#territory-result", sampleResult)
	p.awaitText("#territory-status.refused:not(.busy)", "That is too large")
}

func TestAChangeWhoseReplyIsLostFindsOutTheTruth(t *testing.T) {
	t.Parallel()
	server := startField(t, "")
	relay := startRelay(t, server)
	p, land := browseClaims(t, relay.URL)
	loseReply := func(method string, act func()) {
		t.Helper()
		relay.withholdReplies("^" + method)
		act()
		relay.awaitCaught()
		p.awaitText("#claims-status.busy", "…")
		p.timeOut(method)
		p.awaitText("#claims-status.busy", "which may have gone through")
		relay.resume()
	}

	loseReply(http.MethodPost, func() { p.drag(land.at(1, 1), land.at(3, 3)) })
	p.awaitExactly("#claims-status", "Staked 3 × 3 at (1, 1) for ada.")
	wantClaims(t, server, "ada 3x3 at 1,1")

	p.expectRefusal("/claims/transaction", http.StatusNotFound)
	p.click("#claims-release")
	loseReply(http.MethodPost, func() { p.click("#release-dialog .danger") })
	p.awaitExactly("#claims-status", "Claim 2 is no longer held.")

	relay.freeze("^(GET|POST)")
	p.drag(land.at(1, 1), land.at(3, 3))
	p.awaitText("#claims-status.busy", "Staking")
	p.timeOut(http.MethodPost)
	p.click(p.offer("claims", "Stop asking"))
	p.awaitText("#claims-status.refused:not(.busy)", "It is not known whether the stake of 3 × 3 at (1, 1) went through")
}

func TestAMessageGoesWhenItNoLongerHolds(t *testing.T) {
	t.Parallel()
	server := startField(t, "")
	relay := startRelay(t, server)
	p, land := browseClaims(t, relay.URL)

	p.clickAt(land.at(5, 5))
	p.awaitExactly("#claims-status", "(5, 5) is free.")
	server.Stake(t, servertest.Stake{X: 4, Y: 4, Width: 3, Height: 3, Owner: "bo"})
	p.awaitExactly("#claims-status", "")

	p.clickAt(land.at(5, 5))
	p.awaitText("#claims-status", "held by bo")
	relay.freeze("^GET /asteroids/")
	relay.awaitCaught()
	p.timeOut(http.MethodGet)
	p.awaitExactly("#claims-link", "Reconnecting…")
	p.awaitExactly("#claims-status", "")
	relay.resume()
	p.awaitExactly("#claims-link", "Live")
}

func TestAMessageGoesIfTheServerFrozeDuringATripToAnotherTab(t *testing.T) {
	t.Parallel()
	server := startField(t, "")
	server.Stake(t, servertest.Stake{X: 4, Y: 4, Width: 3, Height: 3, Owner: "bo"})
	relay := startRelay(t, server)
	p, land := browseClaims(t, relay.URL)
	p.clickAt(land.at(5, 5))
	p.awaitText("#claims-status", "held by bo")

	p.click("#tiling-tab")
	p.awaitText("#tiling-status", "85 tiles")
	relay.freeze("^GET /asteroids/")
	p.click("#claims-tab")
	p.awaitExactly("#claims-link", "Connecting…")
	p.timeOut(http.MethodGet)
	p.awaitExactly("#claims-link", "Reconnecting…")
	p.awaitExactly("#claims-status", "")
}

func TestASlowLookUpDoesNotOverwriteWhatCameAfterIt(t *testing.T) {
	t.Parallel()
	relay := startRelay(t, startField(t, ""))
	p, land := browseClaims(t, relay.URL)
	relay.freeze(`^GET /claims\?.*limit=100$`)
	lookThen := func(act func(), message string) {
		t.Helper()
		p.clickAt(land.at(40, 5))
		p.awaitText("#claims-status.busy", "Looking at (40, 5)…")
		act()
		p.awaitText("#claims-status:not(.busy)", message) // No reply is awaited any more.
	}
	lookThen(func() { p.drag(land.at(1, 1), land.at(3, 3)) }, "Staked 3 × 3 at (1, 1)")
	lookThen(func() { p.fillPlot(5, 5, 2, 2) }, "Staked 2 × 2 at (5, 5)")
	lookThen(func() { p.click("#claims-longest") }, "3 × 3 at (1, 1), is held by ada")
}
