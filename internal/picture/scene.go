// Package picture draws tilings and Go boards, as SVG or PNG.
//
// Each drawing is written once, as a scene, and each format is a canvas that can take any scene.
// Callers bound the size: a PNG holds its pixels in memory, and an SVG has an element for each
// tile or stone.
package picture

import (
	"context"
	"image"
	"image/color"
	"io"
	"sync"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/opentype"
)

// A scene is a picture that is yet to be drawn.
type scene struct {
	title string
	size  image.Point
	// flat says that nearly all of the picture is in a few plain colours, so that a palette will do.
	flat bool
	// draw may stop early once the canvas has failed.
	draw func(canvas)
}

// A canvas takes marks in pixels from its top-left corner, later ones over earlier ones,
// and drops what falls outside it.
type canvas interface {
	fill(image.Rectangle, color.NRGBA)
	// cut makes a stamp of shapes that are laid out around the origin.
	cut(shapes ...shape) stamp
	write(label)
	// failed reports whether nobody will see any further marks.
	failed() bool
}

// A stamp puts its shapes on the canvas that cut it, with their origin at a pixel.
// A picture is a few stamps used many times, so each canvas does its costly work once a stamp.
type stamp func(at image.Point)

// A sink is a writer that fails for good once its context ends or a write fails.
type sink struct {
	ctx     context.Context
	to      io.Writer
	failure error
}

func (s *sink) err() error {
	if s.failure == nil {
		s.failure = s.ctx.Err()
	}
	return s.failure
}

func (s *sink) failed() bool { return s.err() != nil }

func (s *sink) Write(p []byte) (n int, err error) {
	if !s.failed() {
		n, s.failure = s.to.Write(p)
	}
	return n, s.failure
}

// The fewest pixels from one square to the next that leave room for...
const (
	groutPitch  = 4  // a line around each tile
	detailPitch = 8  // round stones, grid lines and marks
	roomyPitch  = 16 // shading, and a single square that the eye can find unaided
)

// pitchFor returns the pixels from one square to the next on a board of these sides. Small boards
// fit a screen. Larger ones outgrow it to keep their detail, and only then shrink to a pixel a square.
func pitchFor(width, height, largest int) int {
	const screen, poster = 960, 2048
	squares := max(width, height, 1)
	return max(min(largest, screen/squares), min(detailPitch, poster/squares), 1)
}

// locator circles a square that would be too small to find in a picture of this size.
// It is black and white, so one of the two stands out from whatever is under it.
func locator(size image.Point) []shape {
	radius := max(12, float64(max(size.X, size.Y))/64)
	return []shape{
		{outline: ring{circle{radius: radius}, radius * 0.4}, color: white},
		{outline: ring{circle{radius: radius * 0.9}, radius * 0.2}, color: black},
	}
}

var (
	black = rgb(0x000000)
	white = rgb(0xffffff)
)

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 0xff}
}

func faded(c color.NRGBA, opacity float64) color.NRGBA {
	c.A = uint8(float64(c.A) * opacity)
	return c
}

// A label is one line of text.
type label struct {
	text   string
	centre image.Point
	size   int // of the font, in pixels
	color  color.NRGBA
}

// baseline is where the text stands so that its digits and capitals are centred.
func (l label) baseline() int { return l.centre.Y + (l.size*36+50)/100 }

// width is exact for a PNG. An SVG is shown in the viewer's own font, so leave it some room.
func (l label) width() int { return font.MeasureString(newFace(l.size), l.text).Ceil() }

var typeface = sync.OnceValue(func() *opentype.Font { return must(opentype.Parse(gomedium.TTF)) })

// newFace returns a face for one goroutine.
func newFace(size int) font.Face {
	return must(opentype.NewFace(typeface(), &opentype.FaceOptions{Size: float64(size), DPI: 72}))
}

// must is for the font that is compiled in, which no input can make fail.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
