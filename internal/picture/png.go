package picture

import (
	"context"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"math"

	"golang.org/x/image/font"
	"golang.org/x/image/math/fixed"
	"golang.org/x/image/vector"
)

// writePNG draws the whole scene in memory, at one byte a pixel if it is flat and four if not.
func (s scene) writePNG(ctx context.Context, w io.Writer) error {
	out := &sink{ctx: ctx, to: w}
	frame := image.Rectangle{Max: s.size}
	if s.flat {
		pixels := newPaletted(frame)
		s.draw(palettedCanvas{pngCanvas{out, pixels}, pixels})
		return png.Encode(out, pixels.Paletted)
	}
	pixels := image.NewRGBA(frame)
	s.draw(pngCanvas{out, pixels})
	return png.Encode(out, pixels)
}

type pngCanvas struct {
	*sink
	pixels draw.Image
}

func (c pngCanvas) fill(r image.Rectangle, ink color.NRGBA) {
	draw.Draw(c.pixels, r, image.NewUniform(ink), image.Point{}, draw.Over)
}

func (c pngCanvas) cut(shapes ...shape) stamp {
	sprite := rasterize(shapes)
	return func(at image.Point) {
		draw.Draw(c.pixels, sprite.Rect.Add(at), sprite, sprite.Rect.Min, draw.Over)
	}
}

func (c pngCanvas) write(l label) {
	pen := font.Drawer{Dst: c.pixels, Src: image.NewUniform(l.color), Face: newFace(l.size)}
	pen.Dot = fixed.P(l.centre.X-pen.MeasureString(l.text).Round()/2, l.baseline())
	pen.DrawString(l.text)
}

// rasterize draws shapes, anti-aliased, on a clear image that is just large enough.
func rasterize(shapes []shape) *image.RGBA {
	var frame image.Rectangle
	for _, s := range shapes {
		frame = frame.Union(bounds(s.outline))
	}
	sprite := image.NewRGBA(frame)
	for _, s := range shapes {
		area := bounds(s.outline)
		var ink image.Image = image.NewUniform(s.color)
		if s.shines() {
			ink = gradient(s, area)
		}
		trace(s.outline, area).Draw(sprite, area, ink, area.Min)
	}
	return sprite
}

func trace(o outline, area image.Rectangle) *vector.Rasterizer {
	pen := vector.NewRasterizer(area.Dx(), area.Dy())
	inArea := func(v vertex) (x, y float32) {
		return float32(v.x) - float32(area.Min.X), float32(v.y) - float32(area.Min.Y)
	}
	for _, loop := range o.contours() {
		pen.MoveTo(inArea(loop[0]))
		for _, v := range loop[1:] {
			pen.LineTo(inArea(v))
		}
		pen.ClosePath()
	}
	return pen
}

func gradient(s shape, area image.Rectangle) image.Image {
	ink := image.NewNRGBA(area)
	for y := range area.Dy() {
		for x := range area.Dx() {
			across, down := (float64(x)+0.5)/float64(area.Dx()), (float64(y)+0.5)/float64(area.Dy())
			shade := min(1, math.Hypot(across-sheenX, down-sheenY)/sheenReach)
			ink.SetNRGBA(area.Min.X+x, area.Min.Y+y, mix(s.sheen, s.color, shade))
		}
	}
	return ink
}

// mix returns the opaque colour that is a fraction of the way from one to another.
func mix(from, to color.NRGBA, fraction float64) color.NRGBA {
	channel := func(a, b uint8) uint8 { return uint8(math.Round(float64(a) + (float64(b)-float64(a))*fraction)) }
	return color.NRGBA{channel(from.R, to.R), channel(from.G, to.G), channel(from.B, to.B), 0xff}
}
