package web_test

import (
	"fmt"
	"strings"
)

// Colors on a canvas, in the light theme.
const (
	bare      = "#ffffff" // land, or a floor, with nothing on it
	unknown   = "#d3d7de" // land that is not loaded
	skyBlue   = "#56b4e9"
	vermilion = "#d55e00"
	redacted  = "#cdbb9b" // another player's claim
	adasColor = "#cc79a7"
	wood      = "#e2b96c"
	fillTag   = "#00784f"
)

// A board finds the squares of a grid that a tab has fitted to its canvas.
type board struct {
	page          *page
	canvas        string
	width, height float64
}

func (p *page) board(tab string, width, height float64) board {
	return board{p, "#" + tab + "-view canvas", width, height}
}

// at returns the middle of a square. The margins are those of stage.js.
func (b board) at(x, y float64) pixel {
	b.page.t.Helper()
	b.page.await(`document.querySelector(%q).checkVisibility()`, b.canvas)
	box := evaluate[struct{ X, Y, Width, Height float64 }](b.page,
		`(({x, y, width, height}) => ({X: x, Y: y, Width: width, Height: height}))
			(document.querySelector(%q).getBoundingClientRect())`, b.canvas)
	scale := min((box.Width-2*18)/b.width, (box.Height-2*52)/b.height, 160)
	return pixel{box.X + box.Width/2 + (x+0.5-b.width/2)*scale, box.Y + box.Height/2 + (y+0.5-b.height/2)*scale}
}

// colorAt is an expression for the color of a canvas at a pixel of the window.
// Reading from a copy keeps Chromium from warning that the canvas is read often.
const colorAt = `((canvas, x, y) => {
	const box = canvas.getBoundingClientRect(), pen = new OffscreenCanvas(1, 1).getContext("2d");
	pen.drawImage(canvas, Math.round(box.x - x), Math.round(box.y - y));
	const rgb = pen.getImageData(0, 0, 1, 1).data.slice(0, 3);
	return "#" + rgb.reduce((hex, n) => hex + n.toString(16).padStart(2, "0"), "");
})(document.querySelector(%q), %f, %f)`

// awaitPaint waits until the middle of a square has a color such as "#56b4e9".
func (b board) awaitPaint(x, y float64, color string) {
	b.page.t.Helper()
	at := b.at(x, y)
	b.page.await(colorAt+" === %q", b.canvas, at.X, at.Y, color)
}

// awaitClaimed waits until the middle of a square is drawn, and not as free land.
func (b board) awaitClaimed(x, y float64) {
	b.page.t.Helper()
	at := b.at(x, y)
	b.page.await(`![%q, %q, "#000000"].includes(`+colorAt+")", bare, unknown, b.canvas, at.X, at.Y)
}

// awaitTag waits until a point of a Go board has a tag of a color. It tries a few places beside the tag's letter,
// since on a phone the tag is only a few pixels wide.
func (b board) awaitTag(x, y float64, color string) {
	b.page.t.Helper()
	var colors []string
	for _, dx := range []float64{-0.26, -0.22, 0.22, 0.26} {
		at := b.at(x+dx, y)
		colors = append(colors, fmt.Sprintf(colorAt, b.canvas, at.X, at.Y))
	}
	b.page.await("[%s].includes(%q)", strings.Join(colors, ", "), color)
}
