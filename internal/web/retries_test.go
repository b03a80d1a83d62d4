package web_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"gridstake/internal/testonly/servertest"
)

// loseResponse has the server make the change that act asks for, and then does something meanwhile.
// The page gets no response, and its request times out.
func (p *page) loseResponse(proxy *proxy, method string, act, meanwhile func()) {
	p.t.Helper()
	proxy.withholdResponses("^" + method)
	act()
	proxy.awaitCaught()
	meanwhile()
	p.timeOut(method)
	proxy.resume()
}

// recordStatus records every message of the Claims tab from now on, for awaitSaid.
func (p *page) recordStatus() {
	p.t.Helper()
	p.run(`window.said = [];
		new MutationObserver(changes => said.push(...changes.map(({addedNodes}) => addedNodes[0]?.data ?? "")))
			.observe(document.querySelector("#claims-status"), {childList: true})`)
}

// awaitSaid waits until the status line has had a message, which newer news may have replaced.
func (p *page) awaitSaid(message string) {
	p.t.Helper()
	p.await(`said.some(text => text%s === %q)`, asRead, message)
}

func TestAChangeWhoseResponseIsLostIsFoundInTheHistory(t *testing.T) {
	onEachScreen(t, func(t *testing.T, p *page) {
		server := startField(t, "")
		proxy := startProxy(t, server)
		land := p.openClaims(proxy.URL)
		p.recordStatus()
		moveLastTo := func(x int) func() {
			return func() {
				last := servertest.Decode[servertest.Claim](t, server.Get(t, "/claims/last"))
				moved := servertest.Stake{X: x, Y: 1, Width: 2, Height: 2}
				server.Post(t, last.Path()+"/resize", moved.Resize(), http.StatusCreated)
			}
		}

		p.loseResponse(proxy, http.MethodPost, func() { land.stake(1, 1, 4) }, moveLastTo(10))
		p.awaitSaid("Staked 4 × 4 at (1, 1) for ada.")
		p.awaitExactly("#claims-status", "Claim 2 is now claim 4: 2 × 2 at (10, 1), still held by ada.")

		p.click("#claims-resize")
		p.loseResponse(proxy, http.MethodPost, func() { p.fill("#resize-width", "5", kb.Enter) }, moveLastTo(20))
		p.awaitSaid("The plot of ada is now 5 × 2 at (10, 1), as claim 6.")
		p.awaitExactly("#claims-status", "Claim 6 is now claim 8: 2 × 2 at (20, 1), still held by ada.")

		// A new stake of a plot that was released is no retry of the old stake, although its first try never arrives.
		land.stake(30, 10, 4)
		p.awaitText("#claims-status", "Staked 4 × 4 at (30, 10)")
		p.click("#claims-release")
		p.click("#release-dialog .danger")
		p.awaitExactly("#claims-status", "Released claim 9.")
		proxy.freeze("^POST")
		land.stake(30, 10, 4)
		proxy.awaitCaught()
		p.timeOut(http.MethodPost)
		p.offer("claims", "Stop asking")
		proxy.resume()
		p.awaitExactly("#claims-status", "Staked 4 × 4 at (30, 10) for ada.")
		wantClaims(t, server, "ada 2x2 at 20,1", "ada 4x4 at 30,10")
	})
}

func TestRulesWhoseResponseIsLostAreSavedAsTheFormHasThem(t *testing.T) {
	onEachScreen(t, func(t *testing.T, p *page) {
		server := startField(t, `,"max_side":5`)
		proxy := startProxy(t, server)
		p.openClaims(proxy.URL)

		p.click("#asteroid-edit")
		proxy.withholdResponses("^PATCH")
		p.fill("#asteroid-side", "9", kb.Enter)
		proxy.awaitCaught()
		proxy.freeze("^GET /asteroids/")
		p.timeOut(http.MethodPatch)
		p.click(p.offer("asteroid", "Stop asking"))
		p.awaitText("#asteroid-status.rejected:not(.busy)", "It is not known")
		proxy.resume()
		p.fill("#asteroid-side", "5", kb.Enter) // This is what the form first showed, and no longer what the server has.
		p.awaitText("#claims-status", "Saved the rules of default")
		if rules := server.Get(t, "/asteroids/default").Body; !strings.Contains(rules, `"max_side":5`) {
			t.Errorf("the rules are %s", rules)
		}

		save := func() {
			p.click("#asteroid-edit")
			p.fill("#asteroid-side", "7", kb.Enter)
		}
		p.loseResponse(proxy, http.MethodPatch, save, func() {})
		p.await(`!document.querySelector("#asteroid-dialog").open`)
		p.awaitText("#claims-rules", "sides up to 7")

		// Another admin's later edit stays.
		p.click("#asteroid-edit")
		p.loseResponse(proxy, http.MethodPatch, func() { p.fill("#asteroid-side", "8", kb.Enter) }, func() {
			server.Do(t, http.MethodPatch, "/asteroids/default", `{"max_side":5}`, http.StatusOK)
		})
		p.awaitText("#asteroid-status.rejected:not(.busy)", "It is not known")
		p.press("#asteroid-side", kb.Escape)

		p.click("#asteroid-new")
		p.loseResponse(proxy, http.MethodPut, func() { p.fill("#asteroid-name", "vesta", kb.Enter) }, func() {})
		p.awaitExactly("#claims-status", "Created vesta.")
		p.awaitAddress("#claims/vesta")

		p.click("#asteroid-new")
		p.fill("#asteroid-name", "default", kb.Enter)
		p.awaitText("#asteroid-status.rejected", "There is already an asteroid called default")
		p.click(p.offer("asteroid", "Go to it"))
		p.awaitText("#claims-rules", "48 × 32 squares · sides up to 5")
	})
}

func TestARepeatedChangeIsMadeOnceAndSaysSo(t *testing.T) {
	browserTest(t)
	server := startField(t, "")
	proxy := startProxy(t, server)
	p, _ := browseClaims(t, proxy.URL)
	stopAsking := func(act func()) {
		t.Helper()
		proxy.withholdResponses("^POST")
		act()
		proxy.awaitCaught()
		proxy.freeze("^GET /claims/history")
		p.timeOut(http.MethodPost)
		p.click(p.offer("claims", "Stop asking"))
		p.awaitText("#claims-status.rejected:not(.busy)", "It is not known")
		proxy.resume()
	}

	proxy.withholdResponses("^POST")
	p.fillPlot(1, 1, 3, 3)
	proxy.awaitCaught()
	p.press("#claims-height", kb.Enter)
	servertest.Eventually(t, "both are sent", func() bool { return len(proxy.requests("^POST /claims")) == 2 })
	proxy.resume()
	p.awaitText("#claims-status:not(.busy)", "Staked 3 × 3 at (1, 1) for ada.")

	stopAsking(func() { p.fillPlot(10, 1, 2, 2) })
	p.press("#claims-height", kb.Enter)
	p.awaitText("#claims-status:not(.busy)", "Staked 2 × 2 at (10, 1) for ada.")
	wantClaims(t, server, "ada 3x3 at 1,1", "ada 2x2 at 10,1")

	seller := servertest.Decode[servertest.Claim](t, server.Get(t, "/claims/last"))
	p.click("#claims-transfer")
	p.fill("#transfer-owner", "bo", kb.Enter)
	p.awaitText("#claims-status:not(.busy)", "is now held by bo")
	if buyer := server.Get(t, "/claims/last").Body; strings.Contains(buyer, seller.Ref) {
		t.Errorf("the buyer sees the seller's ref: %s", buyer)
	}

	// A release that has already been made is no failure.
	p.expectRejection("/claims/transaction", http.StatusNotFound)
	p.click("#claims-release")
	last := servertest.Decode[servertest.Claim](t, server.Get(t, "/claims/last"))
	server.Post(t, "/claims/transaction", fmt.Sprintf(`{"changes":[{"release":{"id":%d}}]}`, last.ID), http.StatusOK)
	p.recordStatus()
	p.click("#release-dialog .danger")
	p.awaitSaid(fmt.Sprintf("Released claim %d.", last.ID))
}
