package raster

import (
	"math"
	"math/bits"

	"gridstake/internal/land"
)

const (
	// faintest is the opacity of a pixel of which almost nothing is claimed.
	faintest = 96
	// subpixels is the number of cells along a pixel's side, for telling how much of it overlapping plots cover.
	// A row of them is one byte of a bitmap.
	subpixels = 8
	// maxOutlines is the most rectangles on a tile for which overlaps are measured in subpixels.
	maxOutlines = 1 << 15
	// wholePixel is the share of a pixel that is all claimed. Shares are integers, so that their sum does not depend
	// on the order of the plots in a leaf.
	wholePixel = 1 << 36
)

// A frame places a map tile on the land.
type frame struct {
	land       land.Plot
	scale      uint    // a pixel is 2^scale squares wide
	squareSize float64 // in pixels
}

func frameOf(z, x, y int) frame {
	scale := uint(MaxZoom - z)
	border := func(tiles int) int32 { return int32(int64(tiles)*TileSide<<scale - 1<<30) }
	tile := land.Span(land.Coord{X: border(x), Y: border(y)}, land.Coord{X: border(x + 1), Y: border(y + 1)})
	return frame{tile, scale, math.Ldexp(1, -int(scale))}
}

// pixels returns those that a plot touches, which may lie outside the tile.
func (f *frame) pixels(p land.Plot) pixelBox {
	left, top := int64(f.land.Min.X), int64(f.land.Min.Y)
	return pixelBox{
		left: (int64(p.Min.X) - left) >> f.scale, right: (int64(p.Max.X)-1-left)>>f.scale + 1,
		top: (int64(p.Min.Y) - top) >> f.scale, bottom: (int64(p.Max.Y)-1-top)>>f.scale + 1,
	}
}

// A pixelBox does not include its right and bottom.
type pixelBox struct{ left, top, right, bottom int64 }

func (b pixelBox) width() int64  { return b.right - b.left }
func (b pixelBox) height() int64 { return b.bottom - b.top }

func (b pixelBox) grown(dx, dy int64) pixelBox {
	return pixelBox{b.left - dx, b.top - dy, b.right + dx, b.bottom + dy}
}

func (b pixelBox) contains(c pixelBox) bool {
	return b.left <= c.left && c.right <= b.right && b.top <= c.top && c.bottom <= b.bottom
}

// clipped returns the part inside the tile. It may be Empty.
func (b pixelBox) clipped() land.Plot {
	clip := func(n int64) int32 { return int32(min(max(n, 0), TileSide)) }
	return land.Span(land.Coord{X: clip(b.left), Y: clip(b.top)}, land.Coord{X: clip(b.right), Y: clip(b.bottom)})
}

// A canvas adds up rectangles on a tile. Its grids are 2D difference arrays: a pixel's value is the sum of all cells
// above and to the left of it, itself included. A rectangle of any size thus changes only the cells at its corners.
type canvas struct {
	frame
	touches [TileSide + 1][TileSide + 1]int32 // how many rectangles touch a pixel
	shares  [TileSide + 2][TileSide + 2]int64 // how much of it they cover, which may round to 0

	painted  int         // rectangles
	outlines []land.Plot // of the first maxOutlines of them, in subpixels
}

// paint adds a plot that overlaps the tile, and of which some share is claimed.
func (c *canvas) paint(p land.Plot, density float64) {
	p = p.Intersection(c.land)
	b := c.pixels(p)
	c.touches[b.top][b.left]++
	c.touches[b.top][b.right]--
	c.touches[b.bottom][b.left]--
	c.touches[b.bottom][b.right]++

	left, right := c.edgeAt(p.Min.X, c.land.Min.X), c.edgeAt(p.Max.X, c.land.Min.X)
	top, bottom := c.edgeAt(p.Min.Y, c.land.Min.Y), c.edgeAt(p.Max.Y, c.land.Min.Y)
	c.addCorner(left, top, density)
	c.addCorner(right, top, -density)
	c.addCorner(left, bottom, -density)
	c.addCorner(right, bottom, density)

	c.painted++
	if c.painted <= maxOutlines {
		c.outlines = append(c.outlines, land.Plot{
			Min: land.Coord{X: int32(left.inSubpixels()), Y: int32(top.inSubpixels())},
			Max: land.Coord{X: int32(math.Ceil(right.inSubpixels())), Y: int32(math.Ceil(bottom.inSubpixels()))},
		})
	}
}

// An edge is a line that lies a fraction of the way through a column or a row of pixels.
type edge struct {
	pixel    int64
	fraction float64
}

func (e edge) inSubpixels() float64 { return (float64(e.pixel) + e.fraction) * subpixels }

func (c *canvas) edgeAt(coord, origin int32) edge {
	squares := int64(coord) - int64(origin)
	pixel := squares >> c.scale
	return edge{pixel, float64(squares-pixel<<c.scale) * c.squareSize}
}

// addCorner adds a share to all the land that is to the right of one edge and below another.
func (c *canvas) addCorner(x, y edge, share float64) {
	upper, lower := wholePixel*share*(1-y.fraction), wholePixel*share*y.fraction
	c.shares[y.pixel][x.pixel] += int64(upper * (1 - x.fraction))
	c.shares[y.pixel][x.pixel+1] += int64(upper * x.fraction)
	c.shares[y.pixel+1][x.pixel] += int64(lower * (1 - x.fraction))
	c.shares[y.pixel+1][x.pixel+1] += int64(lower * x.fraction)
}

func (c *canvas) coverage() *Coverage {
	var result Coverage
	ceiling := c.ceiling()
	var touches [TileSide]int32 // of the pixels of one row
	var shares [TileSide]int64
	for y := range TileSide {
		var touchesToLeft int32
		var shareToLeft int64
		for x := range TileSide {
			touchesToLeft += c.touches[y][x]
			shareToLeft += c.shares[y][x]
			touches[x] += touchesToLeft
			shares[x] += shareToLeft
			if touches[x] > 0 {
				result[y*TileSide+x] = c.opacity(min(float64(shares[x])/wholePixel, ceiling(x, y)))
			}
		}
	}
	return &result
}

// ceiling returns the most of a pixel that can be claimed: the share of its subpixels that any rectangle touches.
// Where plots overlap, the sum of their shares is too great.
func (c *canvas) ceiling() func(x, y int) float64 {
	if c.painted > maxOutlines {
		return func(int, int) float64 { return 1 }
	}
	touched := newBitmap(TileSide * subpixels)
	touched.fill(c.outlines)
	return func(x, y int) float64 {
		word, shift, count := x*subpixels/64, x*subpixels%64, 0
		for row := range subpixels {
			count += bits.OnesCount8(uint8(touched.row(int32(y*subpixels + row))[word] >> shift))
		}
		return float64(count) / (subpixels * subpixels)
	}
}

// opacity is that of a pixel with some claimed land. The square root keeps thinly claimed regions apart.
func (c *canvas) opacity(share float64) byte {
	if c.scale == 0 { // A square is claimed whole or not at all.
		return 255
	}
	return faintest + byte(math.Round((255-faintest)*math.Sqrt(max(share, 0))))
}
