package web_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"gridstake/internal/testonly/servertest"
)

func TestNoClaimIsReleasedByAccident(t *testing.T) {
	browserTest(t)
	server := startField(t, "")
	server.Stake(t, servertest.Stake{X: 30, Y: 20, Width: 6, Height: 6, Owner: "bo"})
	p, land := browseClaims(t, server.URL)
	p.expectRejection("/claims", http.StatusConflict)
	places := p.placesOfControls()
	stayPut := func() {
		t.Helper()
		if now := p.placesOfControls(); now != places {
			t.Fatalf("the controls moved from\n%s\nto\n%s", places, now)
		}
	}

	for _, button := range []string{"#claims-last", "#claims-longest"} {
		p.doubleClick(button)
		p.awaitExactly("#claims-card-owner", "bo")
		stayPut()
	}
	p.drag(land.at(28, 18), land.at(31, 21))
	p.awaitText("#claims-card", "is in the way")
	p.await(`document.querySelector("#claims-release").disabled`) // The user has not selected it.
	stayPut()

	p.clickAt(land.at(33, 23))
	p.doubleClick("#claims-release")
	p.awaitText("#release-dialog", "Release the claim of bo?")
	p.click("#release-dialog .cancel")
	p.press("#claims-release", kb.Enter+kb.Enter) // The focus starts on the safe answer.
	p.await(`!document.querySelector("#release-dialog").open`)
	p.clickAt(land.at(31, 21))
	p.awaitText("#claims-status", "(31, 21) is in claim")
	wantClaims(t, server, "bo 6x6 at 30,20")
}

func TestNoLandIsStakedByAccident(t *testing.T) {
	browserTest(t)
	server := startField(t, "")
	p := browse(t, server.URL+"/#claims")
	p.awaitExactly("#claims-link", "Live")
	land := p.board("claims", 48, 32)

	p.fill("#look-x", "7")
	p.fill("#look-y", "8", kb.Enter)
	p.awaitExactly("#claims-status", "(7, 8) is free.")

	slip := land.at(20, 20)
	p.drag(slip, pixel{slip.X + 7, slip.Y})
	p.awaitText("#claims-status", "Marked 1 × 1 at (20, 20)")

	p.drag(land.at(1, 1), land.at(3, 3))
	p.click("#owner-dialog .cancel")
	p.awaitText("#claims-status", "Nothing was staked")
	wantClaims(t, server)

	p.drag(land.at(1, 1), land.at(3, 3))
	p.fill("#owner-name", "ada", kb.Enter)
	p.awaitText("#claims-status", "Staked 3 × 3 at (1, 1) for ada")
	p.reload()
	p.awaitExactly("#claims-link", "Live")
	p.drag(land.at(5, 5), land.at(7, 7))
	p.awaitText("#claims-status", "Staked 3 × 3 at (5, 5) for ada")
	p.awaitValue("#claims-x", "")
	p.awaitExactly("#claims-card-title", "Your claim 3")

	// From afar, a drag cannot be aimed.
	p.press("#claims-view canvas", "------")
	p.drag(land.at(10, 10), land.at(12, 12))
	p.awaitText("#claims-status", "Marked ")
	p.press("#claims-view canvas", kb.Escape)
	p.awaitExactly("#claims-status", "")
	wantClaims(t, server, "ada 3x3 at 1,1", "ada 3x3 at 5,5")
}

func TestTheMouseDoesNotStretchAPlotThatTheKeyboardMarks(t *testing.T) {
	browserTest(t)
	server := startField(t, "")
	p, land := browseClaims(t, server.URL)
	p.hover(land.at(5, 5))
	p.press("#claims-view canvas", kb.ArrowRight+kb.ArrowDown, chromedp.ModifierShift)
	p.hover(land.at(40, 30))
	p.press("#claims-view canvas", kb.Enter)
	p.awaitText("#claims-status", "Staked")
	wantClaims(t, server, "ada 2x2 at 5,5")
}

func TestOnlyAnActionThatSaysStakeStakes(t *testing.T) {
	onEachScreen(t, func(t *testing.T, p *page) {
		server := startField(t, "")
		land := p.openClaims(server.URL)
		// nameOwner does what My land asks for, and then presses Enter in the form for a stake too.
		nameOwner := func() {
			t.Helper()
			p.fill("#claims-owner", "")
			p.click("#find-mine")
			p.awaitText("#claims-status", "Give your name as Owner")
			p.fill("#claims-owner", "ada", kb.Enter)
			p.press("#claims-height", kb.Enter)
			p.awaitText("#claims-status.rejected", "x must be a whole number")
		}

		p.touch(land.at(20, 30), land.at(20, 15), land.at(21, 1))
		p.click(p.offer("claims", "Stake it") + ":last-child") // Cancel
		nameOwner()
		p.clickAt(land.at(5, 5))
		p.awaitExactly("#claims-status", "(5, 5) is free.")
		nameOwner()

		p.touch(land.at(2, 2), land.at(7, 5))
		p.awaitValue("#claims-width", "6")
		p.fill("#claims-owner", "bo", kb.Enter)
		p.fill("#claims-owner", "cy")
		p.click("#claims-stake")
		p.awaitText("#claims-status", "Staked 6 × 4")
		wantClaims(t, server, "cy 6x4 at 2,2")
	})
}

func TestAButtonThatHasJustAppearedIsNotPressed(t *testing.T) {
	onEachScreen(t, func(t *testing.T, p *page) {
		server := startField(t, "")
		server.Stake(t, servertest.Stake{X: 10, Y: 10, Width: 6, Height: 6, Owner: "bo"})
		proxy := startProxy(t, server)
		land := p.openClaims(proxy.URL)
		p.expectRejection("/claims", http.StatusConflict)

		p.touch(land.at(8, 11), land.at(10, 13))
		stakeIt := p.locate(p.offer("claims", "Stake it"))
		proxy.withholdResponses("^POST")
		p.clickAt(stakeIt)
		proxy.awaitCaught()
		p.run("eventTime += 600")
		proxy.resume()
		nearest := p.offer("claims", "Take the nearest free plot")
		p.screenshot("taken")

		at := p.locate(nearest)
		p.run(noteTaps + "; window.taps = []")
		p.stroke(250*time.Millisecond, 1, stakeIt)
		p.stroke(100*time.Millisecond, 1, at) // A tap elsewhere on the button comes too soon as well.
		p.stroke(300*time.Millisecond, 1, stakeIt)
		if taps := evaluate[string](p, "taps.join()"); taps != "" {
			t.Fatalf("the taps came through as %s", taps)
		}
		p.click(nearest)
		p.awaitText("#claims-status", "Staked 3 × 3 at (7, 11)")
	})
}
