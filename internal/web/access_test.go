package web_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"
	"github.com/golang-jwt/jwt/v5"

	"gridstake/internal/testonly/servertest"
)

// startProtected is startField for a server with tokens. It also returns the token of an admin, whose name is shop.
func startProtected(t *testing.T, args ...string) (server *servertest.Process, admin string) {
	t.Helper()
	server, admin = servertest.Start(t, append(args, secret)...), makeToken(t, "--owner=shop", "--admin", secret)
	server.As(admin).Do(t, http.MethodPut, "/asteroids/default", "{"+field+"}", http.StatusOK)
	return server, admin
}

func (p *page) enterToken(token, label string) {
	p.t.Helper()
	p.click("#token-enter")
	p.fill("#token-text", token, kb.Enter)
	p.awaitExactly("#token-enter", label)
	p.awaitExactly("#claims-link", "Live")
}

var cardButtons = []string{"#claims-resize", "#claims-transfer", "#claims-release"}

func TestAProtectedServerKeepsOwnersPrivate(t *testing.T) {
	onEachScreen(t, func(t *testing.T, p *page) { visitProtected(t, p, false) })
}

func TestAProtectedServerWithPublicOwnersNamesThem(t *testing.T) {
	onEachScreen(t, func(t *testing.T, p *page) { visitProtected(t, p, true) })
}

// visitProtected uses the Claims tab with no token, with a player's, with one that has expired, and with an admin's.
// Any search or export that the server rejects fails the test, as an error in the console.
func visitProtected(t *testing.T, p *page, publicOwners bool) {
	args, bo, name := []string{}, "another player", "private"
	if publicOwners {
		args, bo, name = []string{"--public-owners"}, "bo", "public"
	}
	server, admin := startProtected(t, args...)
	shop := server.As(admin)
	shop.Stake(t, servertest.Stake{X: 2, Y: 2, Width: 12, Height: 8, Owner: "bo", Ref: "order-1"})
	proxy := startProxy(t, server)
	p.open(proxy.URL + "/#claims")
	land := p.board("claims", 48, 32)
	selectBo := func() {
		t.Helper()
		p.clickAt(land.at(4, 4))
		p.awaitExactly("#claims-status", "(4, 4) is in claim 2, held by "+bo+".")
		p.awaitExactly("#claims-card-owner", bo)
		p.awaitEnabled(false, append(cardButtons, "#claims-csv")...)
		p.awaitEnabled(publicOwners, "#find-open")
	}

	p.awaitExactly("#claims-link", "Live")
	selectBo()
	if !publicOwners {
		land.awaitPaint(4, 4, redacted)
	}
	p.click("#find-top")
	p.awaitText("#find-list", bo)
	p.await(`document.querySelector("#find-owner").readOnly !== %t`, publicOwners)
	p.click("#find-longest")
	p.awaitExactly("#find-status", "1 claim on default.")
	p.awaitEnabled(false, "#find-csv")
	p.click("#find-dialog .cancel")
	p.click("#find-mine")
	p.awaitText("#claims-status", "wants a token")

	// The page gets a token that has expired, which the proxy swaps for a valid one until it is time for it to expire.
	claims := jwt.MapClaims{"sub": "ada", "exp": time.Now().Add(-time.Hour).Unix()}
	_, key, _ := strings.Cut(secret, "=")
	expired, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(key))
	if err != nil {
		t.Fatal(err)
	}
	proxy.swapToken(expired, makeToken(t, "--owner=ada", secret))
	p.enterToken(expired, "Token: ada")
	selectBo()
	shop.Stake(t, servertest.Stake{X: 20, Y: 12, Width: 14, Height: 9, Owner: "ada"}) // The map learns of it by the feed.
	land.awaitPaint(22, 14, adasColor)
	p.clickAt(land.at(22, 14))
	p.awaitExactly("#claims-card-title", "Your claim 3")
	p.awaitEnabled(true, "#claims-resize", "#claims-release")
	p.screenshot(name + "-player")
	p.click("#find-mine")
	p.awaitExactly("#find-status", "1 claim of ada on default.")
	csv := string(p.download("#find-csv", "claims.csv"))
	if !strings.Contains(csv, "ada") || strings.Contains(csv, "bo,") {
		t.Errorf("ada's CSV is %s", csv)
	}
	if publicOwners {
		p.fill("#find-owner", "bo", kb.Enter)
		p.awaitExactly("#find-status", "1 claim of bo on default.")
		p.awaitEnabled(false, "#find-csv")
	}
	p.click("#find-dialog .cancel")

	p.checkConsole()
	p.tolerate("status of 401")
	proxy.swapToken(expired, expired)
	p.awaitExactly("#token-enter", "Token expired")
	p.awaitExactly("#claims-status", "Your token has expired.")
	p.awaitExactly("#claims-link", "Live")
	p.screenshot(name + "-expired")
	shop.Stake(t, servertest.Stake{X: 38, Y: 24, Width: 6, Height: 6, Owner: "cy"})
	land.awaitClaimed(39, 25)
	selectBo()

	p.enterToken(admin, "Admin: shop")
	p.awaitExactly("#claims-card-owner", "bo")
	p.awaitEnabled(true, append(cardButtons, "#find-open")...)
	if csv := string(p.download("#claims-csv", "claims.csv")); !strings.Contains(csv, "order-1") {
		t.Errorf("the admin's CSV is %s", csv)
	}
	p.fill("#claims-owner", "di")
	p.fillPlot(2, 20, 3, 3)
	p.awaitText("#claims-status", "Staked 3 × 3 at (2, 20) for di")
	p.awaitExactly("#claims-card-title", "Claim 5") // It is not the admin's own.
}

func TestAServerWithoutTokensSaysWhoIsAnAdmin(t *testing.T) {
	onEachScreen(t, func(t *testing.T, p *page) {
		server := startField(t, `,"admin_only":true`)
		p.openClaims(server.URL)
		p.awaitText("#claims-notice", "everyone is an admin here")
		p.screenshot("open")

		p.expectRejection("/asteroids/default", http.StatusUnauthorized)
		p.click("#token-enter")
		p.fill("#token-text", makeToken(t, "--owner=ada", secret), kb.Enter)
		p.awaitText("#token-status.rejected", "This server needs no token")

		// Chromium takes any name under localhost for loopback, and the server does not take this one for local.
		p.tolerate("status of 403")
		p.open(strings.Replace(server.URL, "127.0.0.1", "elsewhere.localhost", 1) + "/#claims")
		p.awaitExactly("#claims-link", "No access")
		p.awaitText("#claims-notice", "only to its own machine")
	})
}
