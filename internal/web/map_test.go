package web_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"gridstake/internal/testonly/servertest"
)

func TestTheMapCatchesUpAfterARestart(t *testing.T) {
	browserTest(t)
	store := "--store=" + filepath.Join(t.TempDir(), "gridstake.db")
	server := servertest.Start(t, store)
	server.Do(t, http.MethodPut, "/asteroids/default", `{"bounds":{"x":0,"y":0,"width":40,"height":40}}`, http.StatusOK)
	gone := server.Stake(t, servertest.Stake{X: 2, Y: 2, Width: 8, Height: 8})
	p := browse(t, server.URL+"/#claims")
	land := p.board("claims", 40, 40)
	land.awaitPaint(35, 5, bare)
	land.awaitClaimed(5, 5)

	p.tolerate("Failed to load resource: net::ERR_")
	p.tolerate("status of 503")
	server.Kill()
	p.awaitExactly("#claims-link", "Reconnecting…")

	unseen := servertest.Start(t, store)
	unseen.Stake(t, servertest.Stake{X: 20, Y: 20, Width: 8, Height: 8})
	unseen.Do(t, http.MethodDelete, gone.Path(), "", http.StatusNoContent)
	if err := unseen.Stop(); err != nil {
		t.Fatal(err)
	}

	servertest.Start(t, store, "--addr="+strings.TrimPrefix(server.URL, "http://"))
	p.awaitExactly("#claims-link", "Live")
	land.awaitPaint(5, 5, bare)
	land.awaitClaimed(23, 23)
}

func TestACrowdedAsteroidIsDrawnWholeFromTiles(t *testing.T) {
	browserTest(t)
	const width, height, filled = 250, 120, 84
	server := servertest.Start(t)
	rules := fmt.Sprintf(`{"bounds":{"x":0,"y":0,"width":%d,"height":%d}}`, width, height)
	server.Do(t, http.MethodPut, "/asteroids/default", rules, http.StatusOK)
	proxy := startProxy(t, server)
	p, _ := browseClaims(t, proxy.URL)

	batch := make([]servertest.Stake, 1000)
	for first := 0; first < width*filled; first += len(batch) {
		for i := range batch {
			batch[i] = servertest.Stake{X: (first + i) % width, Y: (first + i) / width, Width: 1, Height: 1, Owner: "bo"}
		}
		response, err := server.Try(http.MethodPost, "/claims/batch", servertest.Batch(batch...))
		if err != nil || response.Status != http.StatusOK {
			t.Fatal(response.Status, err)
		}
	}
	p.awaitExactly("#claims-count", "21,000")
	p.awaitText("#claims-notice", "Claimed land is shaded")
	land := p.board("claims", width, height)
	for _, y := range []float64{5, 45, filled - 5} {
		land.awaitClaimed(125, y)
	}
	land.awaitPaint(125, filled+11, bare)
	servertest.Eventually(t, "the page has left the feed", func() bool {
		return server.Metric(t, "gridstake_open_feeds") == 0
	})

	p.click("#claims-longest")
	p.awaitExactly("#claims-notice", "")
	p.awaitExactly("#claims-link", "Live")
	p.click(`#claims-view [title="Fit the whole in view"]`)
	p.awaitText("#claims-notice", "Claimed land is shaded")
	for _, request := range proxy.requests("^GET /claims/events") {
		if !strings.Contains(request, "bbox=") {
			t.Errorf("the page followed more than its view: %s", request)
		}
	}
}

func TestADistantClaimDoesNotWidenTheOpeningView(t *testing.T) {
	browserTest(t)
	server := servertest.Start(t)
	server.Stake(t, servertest.Stake{X: 0, Y: 0, Width: 4, Height: 4, Owner: "bo"})
	server.Stake(t, servertest.Stake{X: 900_000, Y: 900_000, Width: 4, Height: 4, Owner: "cy"})
	p, _ := browseClaims(t, server.URL)
	p.awaitText("#claims-status", "Some claims lie out of view")

	view := p.board("claims", 28, 28) // The first claim, and 12 squares around it.
	p.drag(view.at(2, 2), view.at(4, 4))
	p.awaitText("#claims-status", "Staked 3 × 3 at (-10, -10)")

	p.fill("#look-x", "900,001")
	p.fill("#look-y", "900001", kb.Enter)
	p.awaitText("#claims-status", "held by cy")
	view.awaitClaimed(14, 14)
}

func TestTheCardIsTrueAfterATripToAnotherTab(t *testing.T) {
	browserTest(t)
	server := startField(t, "")
	plot := servertest.Stake{X: 4, Y: 4, Width: 3, Height: 3, Owner: "bo"}
	old := server.Stake(t, plot)
	p, land := browseClaims(t, server.URL)
	p.clickAt(land.at(5, 5))
	p.awaitExactly("#claims-card-owner", "bo")

	p.click("#tiling-tab")
	p.awaitText("#tiling-status", "85 tiles")
	server.Do(t, http.MethodDelete, old.Path(), "", http.StatusNoContent)
	plot.Owner = "cy"
	next := server.Stake(t, plot)
	p.click("#claims-tab")
	p.awaitExactly("#claims-status", fmt.Sprintf("Claim %d is no longer held.", old.ID))
	p.awaitExactly("#claims-card-title", "No claim is selected")
	p.clickAt(land.at(5, 5))
	p.awaitExactly("#claims-card-owner", "cy")

	server.Do(t, http.MethodDelete, next.Path(), "", http.StatusNoContent)
	p.awaitExactly("#claims-card-title", "No claim is selected")
	p.awaitExactly("#claims-status", fmt.Sprintf("Claim %d is no longer held.", next.ID))
}
