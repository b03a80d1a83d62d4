package picture

import (
	"bytes"
	"image"
	"image/color"
	"slices"
)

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
