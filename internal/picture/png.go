package picture

import (
	"bytes"
	"context"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"math"
	"slices"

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

// A paletted image learns its colours as they are drawn. Once it has 256, a new one becomes the
// nearest of those, so a scene should draw its soft edges, which need many, last.
type paletted struct {
	*image.Paletted
	indexes map[color.RGBA]uint8
}

func newPaletted(frame image.Rectangle) paletted {
	p := paletted{image.NewPaletted(frame, nil), map[color.RGBA]uint8{}}
	p.index(black) // what every pixel starts as
	return p
}

func (p paletted) index(c color.Color) uint8 {
	key := color.RGBAModel.Convert(c).(color.RGBA)
	i, known := p.indexes[key]
	if !known {
		if len(p.Palette) < 256 {
			p.Palette = append(p.Palette, key)
		}
		i = uint8(p.Palette.Index(key))
		p.indexes[key] = i
	}
	return i
}

func (p paletted) Set(x, y int, c color.Color) { p.SetColorIndex(x, y, p.index(c)) }

func (p paletted) SetRGBA64(x, y int, c color.RGBA64) { p.Set(x, y, c) }

// setRow copies indexes into a row, from a pixel rightwards, less any that fall outside the image.
func (p paletted) setRow(from image.Point, indexes []uint8) {
	left, right := max(from.X, 0), min(from.X+len(indexes), p.Rect.Max.X)
	if left < right && 0 <= from.Y && from.Y < p.Rect.Max.Y {
		copy(p.Pix[from.Y*p.Stride+left:], indexes[left-from.X:right-from.X])
	}
}

// A palettedCanvas copies palette indexes wherever it need not blend. Package draw would look up
// the colour of every pixel, and there can be 16 million.
type palettedCanvas struct {
	pngCanvas
	pixels paletted
}

func (c palettedCanvas) fill(r image.Rectangle, ink color.NRGBA) {
	if ink.A != 0xff {
		c.pngCanvas.fill(r, ink)
		return
	}
	row := bytes.Repeat([]uint8{c.pixels.index(ink)}, r.Dx())
	for y := r.Min.Y; y < r.Max.Y; y++ {
		c.pixels.setRow(image.Pt(r.Min.X, y), row)
	}
}

func (c palettedCanvas) cut(shapes ...shape) stamp {
	runs, hardEdged := c.runs(rasterize(shapes))
	if !hardEdged {
		return c.pngCanvas.cut(shapes...)
	}
	return func(at image.Point) {
		for _, r := range runs {
			c.pixels.setRow(at.Add(r.from), r.indexes)
		}
	}
}

// A run is opaque pixels side by side.
type run struct {
	from    image.Point
	indexes []uint8
}

// runs takes a sprite apart, unless it has a pixel that is neither opaque nor clear.
func (c palettedCanvas) runs(sprite *image.RGBA) (runs []run, hardEdged bool) {
	for pixel := range slices.Chunk(sprite.Pix, 4) {
		if alpha := pixel[3]; alpha != 0 && alpha != 0xff {
			return nil, false
		}
	}
	for y := sprite.Rect.Min.Y; y < sprite.Rect.Max.Y; y++ {
		for x := sprite.Rect.Min.X; x < sprite.Rect.Max.X; x++ {
			r := run{from: image.Pt(x, y)}
			for ; sprite.RGBAAt(x, y).A != 0; x++ {
				r.indexes = append(r.indexes, c.pixels.index(sprite.RGBAAt(x, y)))
			}
			if r.indexes != nil {
				runs = append(runs, r)
			}
		}
	}
	return runs, true
}
