package web_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"gridstake/internal/testonly/servertest"
)

const (
	secret = "--jwt-secret=a secret that is long enough for HS256"
	// field is the bounds of an asteroid as large as the view of an empty one.
	field = `"bounds":{"x":0,"y":0,"width":48,"height":32}`
)

// startField starts a server whose default asteroid has the bounds of field, and more rules, each after a comma.
func startField(t *testing.T, rules string) *servertest.Process {
	t.Helper()
	server := servertest.Start(t)
	server.Do(t, http.MethodPut, "/asteroids/default", "{"+field+rules+"}", http.StatusOK)
	return server
}

// browseClaims opens the Claims tab as ada, and returns it with its map of a field.
func browseClaims(t *testing.T, url string) (*page, board) {
	t.Helper()
	p := newPage(t)
	p.do(chromedp.EmulateViewport(1280, 900))
	return p, p.openClaims(url)
}

// openClaims is browseClaims for a page on any screen.
func (p *page) openClaims(url string) board {
	p.t.Helper()
	p.open(url + "/#claims")
	p.awaitExactly("#claims-link", "Live")
	p.fill("#claims-owner", "ada")
	return p.board("claims", 48, 32)
}

// stake drags out a square plot, and on a phone confirms it.
func (b board) stake(x, y, side float64) {
	b.page.t.Helper()
	b.page.drag(b.at(x, y), b.at(x+side-1, y+side-1))
	if b.page.pointer != "mouse" {
		b.page.click(b.page.offer("claims", "Stake it"))
	}
}

// fillPlot types x, y, width and height into the form for a stake, and submits it.
func (p *page) fillPlot(x, y, width, height int) {
	p.t.Helper()
	p.fill("#claims-x", fmt.Sprint(x))
	p.fill("#claims-y", fmt.Sprint(y))
	p.fill("#claims-width", fmt.Sprint(width))
	p.fill("#claims-height", fmt.Sprint(height), kb.Enter)
}

// wantClaims requires the live claims to be these, each as "OWNER WIDTHxHEIGHT at X,Y".
func wantClaims(t *testing.T, server *servertest.Process, want ...string) {
	t.Helper()
	var got []string
	for _, c := range server.All(t, "/claims?limit=100").Claims {
		near, far := c.Plot[0], c.Plot[3]
		got = append(got, fmt.Sprintf("%s %dx%d at %d,%d", c.Owner, far.X-near.X, far.Y-near.Y, near.X, near.Y))
	}
	if strings.Join(got, "\n") != strings.Join(want, "\n") {
		t.Fatalf("the server has %q, not %q", got, want)
	}
}

func makeToken(t *testing.T, args ...string) string {
	t.Helper()
	output, err := servertest.Command(servertest.Binary(t), append([]string{"token"}, args...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(string(output))
}

func TestPlotsAreStakedRejectedAndReleased(t *testing.T) {
	browserTest(t)
	const markup = "<img src=x onerror=alert(1)>"
	server := servertest.Start(t)
	p, land := browseClaims(t, server.URL)

	p.fill("#claims-owner", markup)
	p.drag(land.at(13, 9), land.at(4, 5))
	p.awaitText("#claims-status", "Staked 10 × 5 at (4, 5)")
	p.awaitExactly("#claims-card-owner", markup)
	p.awaitExactly("#claims-longest-name", "10 × 5, "+markup)
	land.awaitClaimed(5, 6)
	if evaluate[bool](p, `document.querySelector("main img") !== null`) {
		t.Error("an owner's name became an element")
	}
	wantClaims(t, server, markup+" 10x5 at 4,5")

	rival := server.Stake(t, servertest.Stake{X: 30, Y: 20, Width: 6, Height: 6, Owner: "bo"})
	p.awaitExactly("#claims-last-name", "6 × 6, bo")
	p.expectRejection("/claims", http.StatusConflict)
	p.drag(land.at(28, 18), land.at(31, 21))
	p.awaitText("#claims-card", fmt.Sprintf("Claim %d is in the way", rival.ID))

	p.clickAt(land.at(5, 6))
	p.awaitExactly("#claims-card-owner", markup)
	p.click("#claims-release")
	p.click("#release-dialog .danger")
	p.awaitExactly("#claims-longest-name", "6 × 6, bo")
	land.awaitPaint(5, 6, bare)

	p.clickAt(land.at(40, 5))
	p.awaitText("#claims-status", "(40, 5) is free")
	p.press("#claims-view canvas", kb.ArrowUp)
	p.press("#claims-view canvas", kb.ArrowRight+kb.ArrowRight+kb.ArrowDown, chromedp.ModifierShift)
	p.press("#claims-view canvas", kb.Enter)
	p.awaitText("#claims-status", "Staked 3 × 2 at (40, 4)")
}

func TestANameThatRunsRightToLeftDoesNotTurnASizeAround(t *testing.T) {
	browserTest(t)
	server := startField(t, "")
	server.Stake(t, servertest.Stake{Width: 10, Height: 5, Owner: "דנה"})
	p, _ := browseClaims(t, server.URL)
	for _, label := range []string{"#claims-last-name", "#claims-longest-name"} {
		p.awaitExactly(label, "10 × 5, דנה")
		direction := evaluate[string](p, `getComputedStyle(document.querySelector(%q)).direction`, label)
		if direction != "ltr" {
			t.Errorf("%s runs %s", label, direction)
		}
	}
}

func TestRejectionsSpeakToThePlayerInLocalTime(t *testing.T) {
	browserTest(t)
	server := startField(t, `,"opens_at":"2999-01-01T00:00:00Z"`)
	p, land := browseClaims(t, server.URL)
	p.expectRejection("/claims", http.StatusConflict)
	p.expectRejection("/claims", http.StatusUnprocessableEntity)

	p.drag(land.at(1, 1), land.at(3, 3))
	p.await(`document.querySelector("#claims-status").textContent
		.match(/^Staking on default opens on Jan 1, 2999, 9:00:00\sAM\.$/)`)
	p.awaitExactly("#claims-phase", "until it opens")
	const opened = `{"opens_at":null,"max_side":5,"max_claims_per_owner":1}`
	server.Do(t, http.MethodPatch, "/asteroids/default", opened, http.StatusOK)
	p.awaitExactly("#claims-status", "")

	p.fillPlot(1, 1, 6, 2)
	p.awaitExactly("#claims-status", "That plot has a side of 6, and the longest allowed on default is 5.")
	p.fillPlot(47, 1, 2, 2)
	p.awaitExactly("#claims-status", "That plot runs off the edge of default, whose land is 48 × 32 at (0, 0).")
	p.fillPlot(1, 1, 2_000_000_000, 2)
	p.awaitText("#claims-status", "That plot runs off the edge of all land")
	server.Stake(t, servertest.Stake{X: 20, Y: 20, Width: 1, Height: 1, Owner: "ada"})
	p.fillPlot(1, 1, 2, 2)
	p.awaitExactly("#claims-status", "An owner may hold only 1 claim on default, and ada has no room for another.")
}

func TestTheTokenButtonSaysWhoseTokenItIs(t *testing.T) {
	browserTest(t)
	server, _ := startProtected(t)
	rival := makeToken(t, "--owner=bo", secret)
	server.As(rival).Stake(t, servertest.Stake{X: 0, Y: 0, Width: 3, Height: 3})
	p := browse(t, server.URL+"/#claims")
	p.expectRejection("/asteroids/default", http.StatusUnauthorized)

	p.click("#token-enter")
	p.fill("#token-text", "garbage", kb.Enter)
	p.awaitText("#token-status.rejected", "That is not a token")
	p.fill("#token-text", makeToken(t, "--owner=ada", secret+" but another"), kb.Enter)
	p.awaitText("#token-status.rejected", "does not accept that token")
	p.awaitExactly("#token-enter", "Token…")

	p.fill("#token-text", "Bearer "+makeToken(t, "--owner=åsa", secret), kb.Enter)
	p.awaitExactly("#token-enter", "Token: åsa")
	p.reload()
	p.awaitExactly("#token-enter", "Token: åsa")
	p.click("#claims-last")
	p.awaitExactly("#claims-card-owner", "another player")
	p.await(`document.querySelector("#claims-release").disabled && document.querySelector("#claims-owner").readOnly`)
	p.fillPlot(5, 5, 2, 2)
	p.awaitText("#claims-status", "Staked 2 × 2 at (5, 5) for åsa")
	p.locate("#claims-release")
}

func TestTheAddressHoldsTheAsteroid(t *testing.T) {
	browserTest(t)
	server := servertest.Start(t)
	server.Do(t, http.MethodPut, "/asteroids/vesta", "{"+field+"}", http.StatusCreated)
	p, _ := browseClaims(t, server.URL)
	agree := func(name, rules string) {
		t.Helper()
		p.awaitAddress("#claims/" + name)
		p.awaitValue("#claims-asteroid", name)
		p.awaitText("#claims-rules", rules)
	}
	agree("default", "Endless land")
	p.await(`document.querySelector("#claims-asteroid").length === 2`)
	p.press("#claims-asteroid", "v")
	agree("vesta", "48 × 32")
	p.click("#tiling-tab")
	p.click("#claims-tab")
	p.reload()
	agree("vesta", "48 × 32")
	p.run("history.go(-3)")
	agree("default", "Endless land")
}
