package web_test

import (
	"bytes"
	"fmt"
	"image/png"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"gridstake/internal/testonly/servertest"
)

func TestTilingFollowsTheDefectStepByStep(t *testing.T) {
	browserTest(t)
	server := servertest.Start(t)
	p := browse(t, server.URL)
	p.awaitText("#tiling-status", "16 × 16 less (5, 3): 85 tiles")

	floor := p.board("tiling", 16, 16)
	p.clickAt(floor.at(12, 13))
	p.awaitText("#tiling-status", "less (12, 13): 85 tiles")
	floor.awaitPaint(0, 0, skyBlue)

	p.await(`document.querySelector("#tiling-forward").disabled`)
	p.click("#tiling-clear")
	p.click("#tiling-forward")
	p.awaitExactly("#tiling-laid", "1 of 85")
	floor.awaitPaint(0, 0, bare)
	floor.awaitPaint(7, 7, vermilion)
	floor.awaitPaint(8, 8, bare) // The center tile's gap faces the defect.
	p.click("#tiling-play")
	floor.awaitPaint(0, 0, skyBlue)

	p.press("#tiling-view canvas", "0"+kb.ArrowLeft+kb.ArrowUp+kb.Enter)
	p.awaitText("#tiling-status", "less (7, 7): 85 tiles")

	p.expectRejection("/tiling", http.StatusUnprocessableEntity)
	p.click(`#tiling-samples [value="5x5/1,2"]`)
	reason := server.Post(t, "/tiling", `{"size":5,"defect":{"x":1,"y":2}}`, http.StatusUnprocessableEntity)
	p.awaitText("#tiling-status.rejected", servertest.Decode[servertest.Problem](t, reason).Detail[1:])

	p.run(`location.hash = "tiling/4x4"`)
	p.awaitExactly("#tiling-status", "The 4 x 4 board cannot be tiled: a tile covers 3 squares, "+
		"and the number to cover is not a multiple of 3 (it would be with a defect).")
	p.fill("#tiling-width", "7,5", kb.Enter)
	p.awaitText("#tiling-status.rejected", "Width must be a whole number")
}

func TestTheFarCornerOfTheLargestBoardIsExact(t *testing.T) {
	browserTest(t)
	p := browse(t, servertest.Start(t).URL)
	p.awaitText("#tiling-status", "85 tiles")
	p.fill("#tiling-width", "2^52")
	p.fill("#tiling-height", "2^52")
	p.fill("#tiling-x", "4503599627370495")
	p.fill("#tiling-y", "4503599627370495", kb.Enter)
	p.awaitText("#tiling-notice", "each L is made of 4^47 tiles")

	p.click("#tiling-find")
	p.awaitExactly("#tiling-notice", "")
	corner := p.board("tiling", 13, 13)
	p.drag(corner.at(3, 3), corner.at(8, 4))
	p.clickAt(corner.at(6, 6))
	p.awaitText("#tiling-status", "less (4503599627370484, 4503599627370488)")
}

func TestTheAddressTheFormAndTheTilingAgree(t *testing.T) {
	browserTest(t)
	p := browse(t, servertest.Start(t).URL)
	agree := func(side, x, y int) {
		t.Helper()
		p.awaitAddress(fmt.Sprintf("#tiling/%[1]dx%[1]d/%d,%d", side, x, y))
		p.awaitText("#tiling-status", fmt.Sprintf("%[1]d × %[1]d less (%d, %d): ", side, x, y))
		p.awaitValue("#tiling-width", fmt.Sprint(side))
		p.awaitValue("#tiling-x", fmt.Sprint(x))
		p.board("tiling", float64(side), float64(side)).awaitPaint(float64(x)+0.35, float64(y), "#000000")
	}
	agree(16, 5, 3)
	p.click(`#tiling-samples [value="8x8/2,5"]`)
	agree(8, 2, 5)
	p.clickAt(p.board("tiling", 8, 8).at(6, 1))
	agree(8, 6, 1)
	p.reload()
	agree(8, 6, 1)

	p.click("#territory-tab")
	p.click("#tiling-tab")
	agree(8, 6, 1)
	p.run("history.go(-3)")
	agree(8, 2, 5)
	p.run("history.back()")
	agree(16, 5, 3)

	p.run(`location.hash = "tiling/8x8/9,9"`)
	p.awaitText("#tiling-status", "The address names no board, so this is 16 × 16 less (5, 3)")
	p.awaitAddress("#tiling/8x8/9,9")
	p.run(`location.hash = "tiling/8X8/2%%2C5/"`)
	agree(8, 2, 5)
}

func TestWhatIsSavedIsWhatIsOnScreen(t *testing.T) {
	browserTest(t)
	p := browse(t, servertest.Start(t).URL)
	p.awaitText("#tiling-status", "85 tiles")
	p.click("#tiling-clear")
	p.press("#tiling-forward", strings.Repeat(kb.Enter, 5))
	p.awaitExactly("#tiling-laid", "5 of 85")

	picture, err := png.Decode(bytes.NewReader(p.download("#tiling-png", "tiling-16x16-step-5-of-85.png")))
	if err != nil {
		t.Fatal(err)
	}
	floor, pitch, covered := p.board("tiling", 16, 16), picture.Bounds().Dx()/4, 0
	for square := range 16 * 16 {
		x, y := square%16, square/16
		r, g, b, _ := picture.At((2*x+1)*pitch/8, (2*y+1)*pitch/8).RGBA()
		if color := fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8); color != bare {
			floor.awaitPaint(float64(x), float64(y), color)
			covered++
		}
	}
	if covered != 5*3 {
		t.Errorf("the PNG has %d squares covered", covered)
	}

	svg := string(p.download("#tiling-svg", "tiling-16x16-step-5-of-85.svg"))
	centerTiles := regexp.MustCompile(`d="[^"]*" fill="` + vermilion).FindString(svg)
	const title = "<title>A tiling of 16 × 16 less (5, 3), step 5 of 85</title>"
	if bars := strings.Count(centerTiles, "M"); bars != 3*2 || !strings.Contains(svg, title) {
		t.Errorf("the SVG has %d bars for the three center tiles: %s", bars, svg)
	}

	p.run(`location.hash = "tiling/1024x1024/0,0"`)
	p.awaitText("#tiling-notice", "each L is made of 1,024 tiles")
	svg = string(p.download("#tiling-svg", "tiling-1024x1024-blocks-of-32.svg"))
	if !strings.Contains(svg, "<title>A tiling of 1,024 × 1,024") {
		t.Errorf("the SVG from afar begins %.300s", svg)
	}

	p.run(`location.hash = "tiling/1000x1000/0,0"`)
	p.awaitText("#tiling-status", "333,333 tiles")
	p.press("#tiling-view canvas", "0")
	p.awaitText("#tiling-notice", "Zoom in to make out the tiles")
	svg = string(p.download("#tiling-svg", "tiling-1000x1000.svg"))
	if !strings.Contains(svg, `href="data:image/png`) {
		t.Errorf("the SVG of the whole begins %.300s", svg)
	}
}

func TestSteppingKeepsItsPlaceAndStaysInView(t *testing.T) {
	browserTest(t)
	p := browse(t, servertest.Start(t).URL+"/#tiling/1024x1024/1000,1000")
	p.awaitExactly("#tiling-laid", "341 of 341")
	p.click("#tiling-clear")
	p.press("#tiling-forward", strings.Repeat(kb.Enter, 5))
	p.awaitExactly("#tiling-laid", "5 of 341")
	p.press("#tiling-view canvas", "+")
	p.awaitText("#tiling-notice", "made of 256 tiles")
	p.await(`document.querySelector("#tiling-laid").textContent.match(/^[1-5] of /)`)
	p.press("#tiling-view canvas", "0")
	p.awaitExactly("#tiling-laid", "5 of 341")

	// The first tiles of the whole are far from this corner, and each step must still change the picture.
	p.run(`location.hash = "tiling/128x128/127,127"`)
	p.awaitExactly("#tiling-laid", "5,461 of 5,461")
	p.click("#tiling-find")
	const picture = `document.querySelector("#tiling-view canvas").toDataURL()`
	p.click("#tiling-clear")
	for range 3 {
		p.run("new Promise(requestAnimationFrame).then(() => { window.before = %s })", picture)
		p.click("#tiling-forward")
		p.await("before !== %s", picture)
	}
}

func TestTheAddressHoldsTheStepAndTheView(t *testing.T) {
	browserTest(t)
	p := browse(t, servertest.Start(t).URL+"/#tiling/16x16/5,3?step=29")
	p.awaitExactly("#tiling-laid", "29 of 85")
	p.doubleClick("#tiling-forward")
	p.click("#tiling-back")
	p.awaitAddress("#tiling/16x16/5,3?step=30")

	// This corner is laid already, so there is no next tile to lay in it.
	p.run(`location.hash += "&view=0,0,3,3"`)
	p.await(`document.querySelector("#tiling-forward").disabled`)
	p.press("#tiling-view canvas", "0")
	p.awaitExactly("#tiling-laid", "30 of 85")

	p.press("#tiling-view canvas", "++")
	p.await(`location.hash.match(/step=30&view=[4-6],[4-6],/)`)
	zoomed := evaluate[string](p, "location.hash")
	p.reload()
	p.await(`document.querySelector("#tiling-laid").textContent.match(/^\d+ of [1-3]\d$/)`)
	p.awaitAddress(zoomed)

	p.run(`location.hash = "tiling/16x16/15,15?step=3"`)
	p.awaitExactly("#tiling-laid", "3 of 85")
	p.board("tiling", 16, 16).awaitPaint(15.35, 15, "#000000")
	p.click("#tiling-form button")
	p.awaitExactly("#tiling-laid", "85 of 85")
	p.awaitAddress("#tiling/16x16/15,15")

	p.run(`location.hash = "tiling/9x5?step=7"`)
	p.awaitExactly("#tiling-laid", "7 of 15")
}

func TestASavedPictureIsWhole(t *testing.T) {
	browserTest(t)
	proxy := startProxy(t, servertest.Start(t))
	p := browse(t, proxy.URL+"/#tiling/4x4/1,1")
	p.awaitText("#tiling-status", "5 tiles")
	picture, err := png.Decode(bytes.NewReader(p.download("#tiling-png", "tiling-4x4.png")))
	if err != nil {
		t.Fatal(err)
	}
	// border measures the grout from a pixel on the edge inwards.
	border := func(x, y, dx, dy int) (width int) {
		for picture.At(x+width*dx, y+width*dy) == picture.At(x, y) {
			width++
		}
		return width
	}
	size := picture.Bounds().Size()
	top, left := border(50, 0, 0, 1), border(0, 50, 1, 0)
	bottom, right := border(50, size.Y-1, 0, -1), border(size.X-1, 50, -1, 0)
	if top < 2 || left != top || bottom != top || right != top {
		t.Errorf("the borders are %d, %d, %d and %d pixels wide", top, left, bottom, right)
	}

	p.run(`location.hash = "tiling/4096x4096/0,0?view=0,0,30,30"`)
	p.locate("#tiling-png")
	p.awaitText("#tiling-status:not(.busy)", "4,096")
	proxy.freeze("^POST")
	p.press("#tiling-view canvas", "0")
	proxy.awaitCaught()
	p.timeOut(http.MethodPost)
	p.awaitText("#tiling-status.rejected", timedOut)
	p.await(`document.querySelector("#tiling-png").disabled && document.querySelector("#tiling-svg").disabled`)
}

func TestTheTilingControlsSayWhatTheyDid(t *testing.T) {
	onEachScreen(t, func(t *testing.T, p *page) {
		p.open(servertest.Start(t).URL + "/#tiling/64x64/5,3")
		p.awaitText("#tiling-status", "1,365 tiles")
		p.download("#tiling-svg", "tiling-64x64.svg")
		p.awaitExactly("#tiling-status", "64 × 64 less (5, 3): 1,365 tiles. Saved tiling-64x64.svg.")

		// The address gets a step that is past the slow start, while tiles are still being laid.
		p.click("#tiling-play")
		p.await(`/step=\d\d/.test(location.hash) && document.querySelector("#tiling-play").textContent === "Pause"`)

		p.fill("#tiling-x", "40")
		p.fill("#tiling-y", "30")
		p.click("#tiling-find")
		p.awaitText("#tiling-status", "less (40, 30)")
		p.awaitAddress("#tiling/64x64/40,30?view=28,18,25,25")

		p.awaitExactly("#tiling-notice", "")
		p.click("#tiling-back")
		p.awaitText("#tiling-notice", "tiles out of view come and go too")
		p.screenshot("steps")
	})
}
