package web_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"gridstake/internal/testonly/servertest"
)

func TestRulesAreChangedInAFormThatShowsThem(t *testing.T) {
	browserTest(t)
	server := startField(t, `,"max_side":5,"max_claims_per_owner":2,"closes_at":"2999-01-01T00:00:00.123Z"`)
	p, _ := browseClaims(t, server.URL)
	p.click("#asteroid-edit")
	p.awaitText("#asteroid-title", "The rules of default")
	shown := map[string]string{"width": "48", "side": "5", "quota": "2", "hold": "", "closes": "2999-01-01T09:00"}
	for id, value := range shown {
		p.awaitValue("#asteroid-"+id, value)
	}

	server.Do(t, http.MethodPatch, "/asteroids/default", `{"max_side":7}`, http.StatusOK) // Another admin is at work.
	p.fill("#asteroid-quota", "")
	p.fill("#asteroid-hold", "600", kb.Enter)
	p.awaitExactly("#claims-rules", "48 × 32 squares · sides up to 7 · holds of 10 minutes · no overlaps")
	if rules := server.Get(t, "/asteroids/default").Body; !strings.Contains(rules, "2999-01-01T00:00:00.123Z") {
		t.Errorf("a rule that was not edited has changed: %s", rules)
	}
}

func TestAHoldIsConfirmedResizedAndTransferred(t *testing.T) {
	browserTest(t)
	server := startField(t, `,"hold_seconds":3000`)
	server.Stake(t, servertest.Stake{X: 10, Y: 1, Width: 3, Height: 3, Owner: "cy", Override: true})
	p, land := browseClaims(t, server.URL)
	p.drag(land.at(1, 1), land.at(3, 3))
	p.awaitText("#claims-status", "Holding 3 × 3 at (1, 1) for ada until")
	p.await(`document.querySelector("#claims-card-time").textContent.match(/^On hold: 4\d:\d\d left/)`)
	p.click("#claims-confirm")
	p.awaitText("#claims-card-time", "Staked on")
	if hold := servertest.Decode[servertest.Claim](t, server.Get(t, "/claims/last")); hold.ExpiresAt != "" {
		t.Errorf("the claim is still a hold: %+v", hold)
	}

	p.expectRejection("/claims/transaction", http.StatusConflict)
	p.click("#claims-resize")
	p.fill("#resize-width", "12", kb.Enter)
	p.awaitText("#resize-status.rejected", "held by cy, is in the way")
	p.fill("#resize-width", "6", kb.Enter)
	p.awaitExactly("#claims-card-plot", "6 × 3 at (1, 1)")
	land.awaitClaimed(6, 1)

	p.click("#claims-transfer")
	p.fill("#transfer-owner", "bo", kb.Enter)
	p.awaitExactly("#claims-card-owner", "bo")
	wantClaims(t, server, "cy 3x3 at 10,1", "bo 6x3 at 1,1")

	server.Do(t, http.MethodPatch, "/asteroids/default", `{"hold_seconds":1}`, http.StatusOK)
	p.drag(land.at(20, 20), land.at(23, 23))
	p.awaitText("#claims-status", "has expired")
	land.awaitPaint(21, 21, bare)
}

func TestTheNearestFreePlotIsTakenOnceAfterARejection(t *testing.T) {
	browserTest(t)
	server := startField(t, "")
	server.Stake(t, servertest.Stake{X: 10, Y: 10, Width: 6, Height: 6, Owner: "bo"})
	proxy := startProxy(t, server)
	p, land := browseClaims(t, proxy.URL)
	p.expectRejection("/claims", http.StatusConflict)
	p.drag(land.at(8, 11), land.at(10, 13))
	offer := p.offer("claims", "Take the nearest free plot")

	proxy.withholdResponses("^POST")
	p.click(offer)
	proxy.awaitCaught()
	p.timeOut(http.MethodPost)
	proxy.resume()
	p.awaitText("#claims-status", "Staked 3 × 3 at (7, 11) for ada")
	wantClaims(t, server, "bo 6x6 at 10,10", "ada 3x3 at 7,11")
}

func TestClaimsAreFoundListedAndDownloaded(t *testing.T) {
	browserTest(t)
	server := startField(t, "")
	server.Do(t, http.MethodPut, "/asteroids/vesta", "{}", http.StatusCreated)
	stakes := []servertest.Stake{
		{Y: 31, Width: 40, Height: 1, Owner: "ada"},
		{X: 500, Y: 500, Width: 2, Height: 2, Owner: "ada", Asteroid: "vesta"},
	}
	for i := range 60 {
		stakes = append(stakes, servertest.Stake{X: i % 30, Y: i / 30 * 12, Width: 1, Height: 1 + i%11, Owner: "bo"})
	}
	server.Post(t, "/claims/batch", servertest.Batch(stakes...), http.StatusOK)
	p, _ := browseClaims(t, server.URL)

	want := server.Get(t, "/claims?asteroid=default&format=csv").Body
	if got := string(p.download("#claims-csv", "claims.csv")); got != want {
		t.Errorf("the CSV is\n%s\nand not\n%s", got, want)
	}

	p.click("#find-top")
	p.awaitExactly("#find-status", "The longest 10 claims on default.")
	p.awaitText("#find-list li:first-child", "40 × 1 at (0, 31)")
	p.awaitText("#find-list li:nth-child(2)", "1 × 11 at (10, 0)")
	p.awaitEnabled(false, "#find-csv") // It would hold every claim.
	p.click("#find-dialog .cancel")

	p.click("#find-open")
	p.fill("#find-owner", "bo", kb.Enter)
	p.awaitExactly("#find-status", "The first 50 claims of bo on default.")
	p.click("#find-more")
	p.awaitExactly("#find-status", "60 claims of bo on default.")
	if lines := strings.Count(string(p.download("#find-csv", "claims.csv")), "\n"); lines != 1+60 {
		t.Errorf("the owner's CSV has %d lines", lines)
	}
	p.click("#find-dialog .cancel")

	p.click("#find-mine")
	p.awaitExactly("#find-status", "1 claim of ada on default.")
	p.click("#find-everywhere")
	p.awaitExactly("#find-status", "2 claims of ada on any asteroid.")
	p.click("#find-list li:last-child button")
	p.awaitAddress("#claims/vesta")
	p.awaitExactly("#claims-card-plot", "2 × 2 at (500, 500)")
	p.board("claims", 26, 26).awaitClaimed(12, 12)
}

func TestARejectedChangeSaysSoAndKeepsWhatWasTyped(t *testing.T) {
	onEachScreen(t, func(t *testing.T, p *page) {
		server := startField(t, `,"max_claims_per_owner":1`)
		claim := server.Stake(t, servertest.Stake{X: 1, Y: 1, Width: 4, Height: 4, Owner: "ada"})
		server.Stake(t, servertest.Stake{X: 10, Y: 1, Width: 3, Height: 3, Owner: "cy"})
		land := p.openClaims(server.URL)
		p.expectRejection("/claims/transaction", http.StatusConflict)
		p.expectRejection("/claims/transaction", http.StatusNotFound)

		p.clickAt(land.at(2, 2))
		p.click("#claims-resize")
		p.fill("#resize-width", "12", kb.Enter)
		p.awaitText("#resize-status.rejected", "held by cy, is in the way")
		p.awaitValue("#resize-width", "12")
		p.screenshot("resize")
		p.click("#resize-dialog .cancel")
		p.awaitExactly("#claims-status", "")

		p.click("#claims-transfer")
		p.fill("#transfer-owner", "cy", kb.Enter)
		p.awaitText("#transfer-status.rejected", "cy has no room for another")
		p.awaitValue("#transfer-owner", "cy")
		p.click("#transfer-dialog .cancel")

		p.click("#claims-release")
		server.Post(t, claim.Path()+"/transfer", `{"owner":"bo"}`, http.StatusCreated)
		p.click("#release-dialog .danger")
		p.awaitText("#claims-status.rejected", "has been transferred to another owner. The release was not made.")

		p.click("#find-open")
		p.awaitExactly("#find-status", "2 claims on default.")
		p.fill("#find-owner", "cy") // It is typed, and not yet searched for.
		want := server.Get(t, "/claims?asteroid=default&owner=cy&format=csv").Body
		if got := string(p.download("#find-csv", "claims.csv")); got != want {
			t.Errorf("the CSV is\n%s\nand not\n%s", got, want)
		}
		p.awaitExactly("#find-status", "1 claim of cy on default.")
	})
}
