package web_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"gridstake/internal/testonly/servertest"
)

// noteTaps notes each press and click that gets as far as an element, whatever that element would make of it.
const noteTaps = `for (const type of ["pointerdown", "click"]) {
	document.addEventListener(type, () => window.taps?.push(type), true);
}`

// onShow is an expression for all that a tap could change on the page.
const onShow = `JSON.stringify([location.hash, String(getSelection()), document.activeElement.id,
	document.querySelector("dialog[open]")?.id,
	...[...document.querySelectorAll(".status, .offers, #claims-card-title")].map(e => e.textContent),
	...[...document.querySelectorAll("input")].map(e => [e.value, e.checked])])`

// A doubleTapper taps buttons twice, and requires that the second tap does nothing.
type doubleTapper struct {
	*page
	gap    time.Duration
	wander float64 // pixels between the two taps
	tapped []string
}

// nameOfButton is a function that names a button of a dialog.
const nameOfButton = `(e => e.closest("dialog")?.id + " " + (e.id || e.className))`

// tap double-taps a button, and waits until an element holds a text. A quick second tap comes while the first
// is still being dealt with, and a slow one meets whatever the first has brought about.
func (d *doubleTapper) tap(button, outcome, text string) {
	d.t.Helper()
	at := d.locate(button)
	name := evaluate[string](d.page, "window.taps = [], %s(document.querySelector(%q))", nameOfButton, button)
	d.tapped = append(d.tapped, name)
	again := func() { d.stroke(d.gap, 2, pixel{at.X + d.wander, at.Y}) }
	d.clickAt(at)
	if d.gap < 300*time.Millisecond {
		again()
		d.awaitText(outcome, text)
	} else {
		d.awaitText(outcome, text)
		before := evaluate[string](d.page, onShow)
		again()
		if after := evaluate[string](d.page, onShow); after != before {
			d.t.Fatalf("a second tap on %s changed\n%s\nto\n%s", button, before, after)
		}
	}
	if taps := evaluate[string](d.page, "taps.join()"); taps != "pointerdown,click" {
		d.t.Fatalf("a double tap on %s came through as %s", button, taps)
	}
}

// dismiss double-taps a button that only closes its dialog.
func (d *doubleTapper) dismiss(button string) {
	d.t.Helper()
	d.tap(button, "body:not(:has(dialog[open]))", "")
}

func TestADoubleTapDoesNoMoreThanASingleOne(t *testing.T) {
	browserTest(t)
	// The slow tap meets what the first has uncovered, and on a phone that is most often the map.
	gaps := map[string]time.Duration{"desktop": 120 * time.Millisecond, "phone": 500 * time.Millisecond}
	for screen, gap := range gaps {
		t.Run(fmt.Sprint(screen, " ", gap), func(t *testing.T) {
			t.Parallel()
			d := &doubleTapper{page: newPage(t), gap: gap}
			defer d.close()
			d.do(chromedp.EmulateViewport(1280, 900))
			if screen == "phone" {
				d.emulatePhone(360, 740)
				d.pointer, d.wander = "pen", 15 // On a slow machine, a finger's tap would turn into a long press.
			}
			d.tolerate("the server responded with a status of 4")
			d.stakeAndChange()
			d.enterATokenAndPaste()

			const buttons = `[...document.querySelectorAll("dialog button:not(.offers *)")].map(%s)`
			for _, button := range evaluate[[]string](d.page, buttons, nameOfButton) {
				if !slices.Contains(d.tapped, button) {
					t.Errorf("the test does not tap %s", button)
				}
			}
		})
	}
}

func (d *doubleTapper) visit(url string) {
	d.t.Helper()
	d.do(chromedp.Navigate(url + "/#claims"))
	d.awaitExactly("#claims-link", "Live")
	d.run(noteTaps)
}

// markPlot marks a plot of 3 by 3 by typing it, and returns the button that stakes it.
func (d *doubleTapper) markPlot(x, y string) string {
	d.t.Helper()
	for id, value := range map[string]string{"x": x, "y": y, "width": "3", "height": "3"} {
		d.fill("#claims-"+id, value)
	}
	return d.offer("claims", "Stake it")
}

func (d *doubleTapper) stakeAndChange() {
	const status = "#claims-status"
	t := d.t
	server := startField(t, `,"max_side":6`)
	rivals := []servertest.Stake{{X: 10, Y: 10, Width: 6, Height: 6, Owner: "bo"}}
	for i := range 55 {
		rivals = append(rivals, servertest.Stake{X: i % 40, Y: 30 + i/40, Width: 1, Height: 1, Owner: "cy"})
	}
	server.Post(t, "/claims/batch", servertest.Batch(rivals...), http.StatusOK)
	proxy := startProxy(t, server)
	d.visit(proxy.URL)

	d.tap(d.markPlot("1", "1")+":last-child", "#claims-view:has(.status:empty)", "")
	d.tap(d.markPlot("1", "1"), "#owner-dialog", "Whose land")
	d.tap("#owner-dialog .cancel", status, "Nothing was staked")
	d.click(d.markPlot("8", "11"))
	d.fill("#owner-name", "ada")
	d.tap("#owner-dialog .primary", status, "That land is taken")
	d.tap(d.markPlot("8", "11"), status, "That land is taken")
	d.tap(d.offer("claims", "Take the nearest free plot"), status, "Staked 3 × 3 at (7, 11)")

	for _, change := range []string{"resize", "transfer", "release"} {
		d.tap("#claims-"+change, "#"+change+"-dialog", "held by ada")
		d.dismiss("#" + change + "-dialog .cancel")
	}
	d.click("#claims-resize")
	d.fill("#resize-height", "7")
	d.tap("#resize-dialog .primary", status, "the longest allowed")
	d.tap(d.offer("resize", "Override the rules"), status, "is now 3 × 7")
	d.click("#claims-transfer")
	d.fill("#transfer-owner", "di")
	d.tap("#transfer-dialog .primary", status, "now held by di")
	d.click("#claims-release")
	d.tap("#release-dialog .danger", status, "Released claim")

	d.click("#find-open")
	d.fill("#find-owner", "cy")
	d.tap("#find-form .primary", "#find-status", "The first 50 claims of cy")
	d.tap("#find-more", "#find-status", "55 claims of cy")
	d.tap("#find-csv", "#find-status:not(.busy)", "The first 50 claims of cy")
	d.tap("#find-list button", status, "is held by cy")
	d.click("#find-top")
	d.dismiss("#find-dialog .cancel")

	d.click("#asteroid-new")
	d.dismiss("#asteroid-dialog .cancel")
	d.click("#asteroid-new")
	d.fill("#asteroid-name", "vesta")
	d.tap("#asteroid-save", status, "Created vesta")

	proxy.freeze("^(POST|GET /claims/history|GET /claims\\?.*limit=100$)")
	d.click(d.markPlot("1", "1"))
	proxy.awaitCaught()
	d.timeOut(http.MethodPost)
	d.tap(d.offer("claims", "Stop asking"), status, "It is not known")

	var changes []string
	for _, request := range proxy.requests("^(POST|PUT|PATCH|DELETE) /(claims$|claims/transaction|asteroids)") {
		changes = append(changes, request[strings.LastIndex(request, "/")+1:])
	}
	const want = "claims claims claims transaction transaction transaction transaction vesta claims"
	if got := strings.Join(changes, " "); got != want {
		t.Errorf("the page sent %q, not %q", got, want)
	}
}

func (d *doubleTapper) enterATokenAndPaste() {
	proxy := startProxy(d.t, servertest.Start(d.t, secret))
	d.visit(proxy.URL)
	d.click(d.markPlot("1", "1"))
	d.tap(d.offer("claims", "Enter a token…"), "#token-dialog", "Token")
	d.dismiss("#token-dialog .cancel")
	d.click("#token-enter")
	d.fill("#token-text", makeToken(d.t, "--owner=ada", secret))
	d.tap("#token-form .primary", "#claims-view:has(.status:empty) #token-enter", "Token: ada")
	d.click("#token-enter")
	d.tap("#token-forget", "#token-enter", "Token…")

	proxy.freeze("^POST /territory")
	d.click("#territory-tab")
	proxy.awaitCaught()
	d.timeOut(http.MethodPost)
	retry := d.offer("territory", "Try again")
	proxy.resume()
	d.tap(retry, "#territory-view:not(:has(.busy))", sampleResult)
	d.click("#territory-new")
	d.dismiss("#new-dialog .cancel")
	d.click("#territory-new")
	d.tap(`#new-sizes [value="9"]`, "#territory-view:not(:has(.busy))", "nobody 81")
	d.click("#territory-paste")
	d.dismiss("#paste-cancel")
	d.click("#territory-paste")
	d.fill("#paste-text", "B.W\nB.W")
	d.tap("#paste-form .primary", "#territory-status", "Opened")
}

func TestADoubleTapPlacesOneStoneAndMarksAChainOnce(t *testing.T) {
	browserTest(t)
	p := browseTerritory(t, servertest.Start(t).URL)
	corner := p.board("territory", 9, 9).at(8, 8)
	for _, step := range [][2]string{{"W", "White wins by 20.5."}, {"inspect", "White's chain of 1 stone is now dead."}} {
		tool, outcome := step[0], step[1]
		p.useTool(tool)
		p.clickAt(corner)
		p.awaitText("#territory-status", outcome)
		p.stroke(500*time.Millisecond, 2, corner)
		p.awaitText("#territory-status:not(.busy)", outcome)
	}
	p.click("#territory-undo")
	p.awaitExactly("#territory-status", "Undone. White wins by 20.5.")
}

func TestQuickTapsThatAreMeantAllCount(t *testing.T) {
	browserTest(t)
	const quickly = 120 * time.Millisecond
	p := browse(t, servertest.Start(t).URL+"/#tiling/16x16/5,3?step=10")
	p.pointer = "pen"
	p.awaitExactly("#tiling-laid", "10 of 85")
	back, forward := p.locate("#tiling-back"), p.locate("#tiling-forward")
	between := (back.X + forward.X) / 2
	for _, x := range []float64{between + 12, between + 12, between + 12, between - 12} {
		p.stroke(quickly, 1, pixel{x, back.Y})
	}
	p.awaitAddress("#tiling/16x16/5,3?step=12")

	p.click("#territory-tab")
	p.awaitExactly("#territory-result", sampleResult)
	// The points of this board are within a double tap's reach of each other.
	p.paste(strings.Repeat(strings.Repeat(".", 40)+"\n", 40))
	p.useTool("B")
	goban := p.board("territory", 40, 40)
	for x := range 3 {
		p.stroke(quickly, 1, goban.at(float64(20+x), 20))
	}
	p.awaitText("#territory-result", "Black has 1,597 points")
}

func TestSelectedTextDoesNotStopADrag(t *testing.T) {
	browserTest(t)
	p, land := browseClaims(t, startField(t, "").URL)
	p.drag(land.at(1, 1), land.at(3, 3))
	p.awaitText("#claims-status", "Staked 3 × 3 at (1, 1)")
	p.run(`getSelection().selectAllChildren(document.body)`)
	p.drag(land.at(5, 5), land.at(7, 7))
	p.awaitText("#claims-status", "Staked 3 × 3 at (5, 5)")
	p.press("#claims-view canvas", kb.Escape)
	p.await(`getSelection().isCollapsed`)
}
