package web_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"gridstake/internal/testonly/servertest"
)

func TestAChangeToAClaimThatHasChangedMeanwhileIsRejected(t *testing.T) {
	browserTest(t)
	server := startField(t, `,"hold_seconds":3000`)
	plot := servertest.Stake{X: 4, Y: 4, Width: 3, Height: 3, Owner: "bo"}
	hold := server.Stake(t, plot)
	proxy := startProxy(t, server)
	p, land := browseClaims(t, proxy.URL)
	p.expectRejection("/claims/transaction", http.StatusConflict)
	p.expectRejection("/claims/transaction", http.StatusNotFound)

	p.clickAt(land.at(5, 5))
	p.click("#claims-release")
	server.Post(t, hold.Path()+"/confirm", "", http.StatusOK) // The buyer pays while the dialog is open.
	p.click("#release-dialog .danger")
	p.awaitText("#claims-status.rejected", "has been confirmed, and no longer expires. The release was not made.")
	wantClaims(t, server, "bo 3x3 at 4,4")

	server.Do(t, http.MethodDelete, hold.Path(), "", http.StatusNoContent)
	hold = server.Stake(t, plot)
	p.clickAt(land.at(5, 5))
	p.awaitExactly("#claims-card-title", fmt.Sprint("Claim ", hold.ID))
	proxy.freeze("^GET /asteroids/") // The page learns nothing more.
	proxy.awaitCaught()
	server.Do(t, http.MethodDelete, hold.Path(), "", http.StatusNoContent)
	plot.Owner = "cy"
	rival := server.Stake(t, plot)
	p.click("#claims-confirm")
	p.awaitText("#claims-status.rejected", fmt.Sprintf("Claim %d is no longer held.", hold.ID))
	p.awaitExactly("#claims-card-title", "No claim is selected")
	if servertest.Decode[servertest.Claim](t, server.Get(t, rival.Path())).ExpiresAt == "" {
		t.Error("the rival's hold was confirmed")
	}
}

func TestABuyerIsToldWhatBecomesOfHerHold(t *testing.T) {
	browserTest(t)
	server := startField(t, `,"hold_seconds":3000`)
	p, land := browseClaims(t, server.URL)
	p.drag(land.at(1, 1), land.at(3, 3))
	p.awaitText("#claims-status", "Holding 3 × 3")
	claim := servertest.Decode[servertest.Claim](t, server.Get(t, "/claims/last"))
	first := claim.ID

	p.click("#tiling-tab")
	p.awaitText("#tiling-status", "85 tiles")
	for _, x := range []int{10, 20} {
		moved := servertest.Stake{X: x, Y: 1, Width: 5, Height: 3}
		resized := server.Post(t, claim.Path()+"/resize", moved.Resize(), http.StatusCreated)
		claim = servertest.Decode[servertest.Claim](t, resized)
	}
	p.click("#claims-tab")
	p.awaitExactly("#claims-status",
		fmt.Sprintf("Claim %d is now claim %d: 5 × 3 at (20, 1), still held by ada.", first, claim.ID))
	p.awaitExactly("#claims-card-title", fmt.Sprint("Your claim ", claim.ID))

	server.Post(t, claim.Path()+"/confirm", "", http.StatusOK)
	p.awaitExactly("#claims-status", fmt.Sprintf("Claim %d has been confirmed, and no longer expires.", claim.ID))
	server.Post(t, claim.Path()+"/transfer", `{"owner":"bo"}`, http.StatusCreated)
	p.awaitExactly("#claims-status", fmt.Sprintf("Claim %d has been transferred to another owner.", claim.ID))
	p.awaitExactly("#claims-card-title", "No claim is selected")
}

func TestAStakeThatIsSentAgainUndoesNoRelease(t *testing.T) {
	browserTest(t)
	server := startField(t, "")
	proxy := startProxy(t, server)
	p, land := browseClaims(t, proxy.URL)
	proxy.withholdResponses("^POST")
	p.drag(land.at(1, 1), land.at(3, 3))
	proxy.awaitCaught()
	server.Do(t, http.MethodDelete, "/claims?owner=ada", "", http.StatusOK)
	p.timeOut(http.MethodPost)
	p.awaitText("#claims-status", "Claim 2 is no longer held.")
	wantClaims(t, server)

	proxy.resume()
	proxy.freeze("^POST")
	p.drag(land.at(5, 5), land.at(7, 7))
	p.drag(land.at(9, 9), land.at(11, 11))
	p.await(`requests.filter(({method}) => method === "POST").length === 3`)
	p.timeOut(http.MethodPost)
	p.click(p.offer("claims", "Stop asking"))
	p.awaitText("#claims-status.rejected:not(.busy)",
		"whether the stake of 3 × 3 at (5, 5) and the stake of 3 × 3 at (9, 9) went through")
}

func TestTheLatestOfTwoEqualRejectionsKeepsItsOffer(t *testing.T) {
	browserTest(t)
	server := startField(t, "")
	server.Stake(t, servertest.Stake{X: 4, Y: 4, Width: 8, Height: 8, Owner: "bo"})
	p, land := browseClaims(t, server.URL)
	p.expectRejection("/claims", http.StatusConflict)
	p.run(`window.held = [], window.sendNow = fetch,
		window.fetch = (url, options) => options.method === "POST"
			? new Promise(go => held.push(go)).then(() => sendNow(url, options)) : sendNow(url, options)`)
	p.drag(land.at(2, 2), land.at(5, 5))
	p.drag(land.at(10, 10), land.at(13, 13))
	p.run("held[0]()")
	p.awaitText("#claims-status.rejected", "That land is taken")
	p.run("window.fetch = sendNow, held[1]()")
	p.click(p.offer("claims", "Take the nearest free plot"))
	p.awaitText("#claims-status", "Staked 4 × 4")
}

func TestWhatIsTypedIsWhatIsSent(t *testing.T) {
	browserTest(t)
	server := startField(t, "")
	p, land := browseClaims(t, server.URL)
	slip := land.at(20, 20)
	p.drag(slip, pixel{slip.X + 7, slip.Y})
	p.fill("#claims-width", "4", kb.ArrowUp)
	p.click(p.offer("claims", "Stake it"))
	p.awaitText("#claims-status", "Staked")
	wantClaims(t, server, "ada 5x1 at 20,20")

	p.click("#asteroid-new")
	p.fill("#asteroid-name", "vesta")
	p.fill("#asteroid-width", "")
	p.fill("#asteroid-height", "")
	p.fill("#asteroid-x", "50", kb.Enter)
	p.awaitText("#asteroid-status.rejected", "both a width and a height")
	p.run(`document.querySelector("#asteroid-closes").value = "20271-01-01T00:00"`)
	p.fill("#asteroid-x", "", kb.Enter)
	p.await(`document.activeElement.id === "asteroid-closes" && document.activeElement.validationMessage`)
}

func TestATokenReplacesTheOldOneAndNamesOnlyItsOwnTab(t *testing.T) {
	browserTest(t)
	server := servertest.Start(t, secret)
	p := browse(t, server.URL+"/#claims")
	p.tolerate("the server responded with a status of 40")
	enter := func(label string, args ...string) {
		t.Helper()
		p.click("#token-enter")
		p.awaitValue("#token-text", "")
		p.fill("#token-text", makeToken(t, append(args, secret)...), kb.Enter)
		p.awaitExactly("#token-enter", label)
	}
	enter("Admin: shop", "--owner=shop", "--admin")
	p.run(`localStorage.setItem("gridstake-owner", "bo")`) // A player types her name in another tab.
	p.reload()
	p.awaitExactly("#token-enter", "Admin: shop")
	p.fillPlot(1, 1, 2, 2)
	p.awaitText("#claims-status", "Staked 2 × 2 at (1, 1) for shop")

	p.click("#asteroid-edit")
	p.click("#asteroid-admin-only")
	p.click("#asteroid-save")
	p.awaitText("#claims-rules", "admins only")
	enter("Token: ada", "--owner=ada")
	p.awaitText("#claims-notice", "sold elsewhere")
	p.fillPlot(5, 5, 2, 2)
	p.awaitText("#claims-status.rejected", "Land on default is sold elsewhere")
	p.await(`localStorage.getItem("gridstake-owner") === "bo"`)
}
