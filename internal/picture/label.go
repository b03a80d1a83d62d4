package picture

import (
	"image"
	"image/color"
	"sync"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/opentype"
)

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
