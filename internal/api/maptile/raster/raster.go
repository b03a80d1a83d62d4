// Package raster works out how much of each pixel of a map tile is claimed.
package raster

import "gridstake/internal/geometry"

const (
	// TileSide is the width and the height of a map tile, in pixels.
	TileSide = 256
	// MaxZoom is the zoom at which a pixel is one square. At zoom 0, one tile covers -2^30 to 2^30 both ways.
	MaxZoom = 23

	// crowdedTile is the number of rectangles after which a tile takes shortcuts with long plots.
	crowdedTile = 1 << 18
	// maxSmoothing is the most pixels by which those shortcuts spread the shade of a thin plot sideways.
	maxSmoothing = 16
)

// A Coverage is the opacity of each pixel of a map tile, row by row from the top.
// It is 0 where the land is free, and rises with the share that is claimed, up to 255.
type Coverage = [TileSide * TileSide]byte

// IsTile reports whether the XYZ scheme has such a tile.
func IsTile(z, x, y int) bool {
	return 0 <= z && z <= MaxZoom && 0 <= min(x, y) && max(x, y) < 1<<z
}

// Draw draws a tile of some plots, or returns nil if there is no such tile. It is exact at MaxZoom. Further out, a
// pixel next to a claimed one may show as claimed too. The pixels depend only on the plots, and not on their history.
func Draw(plots *geometry.Node, z, x, y int) *Coverage {
	if !IsTile(z, x, y) {
		return nil
	}
	return drawTile(plots, z, x, y, crowdedTile)
}

func drawTile(root *geometry.Node, z, x, y, crowdedFrom int) *Coverage {
	frame := frameOf(z, x, y)
	if root.Box().Empty() || !root.Box().Overlaps(frame.land) {
		return &Coverage{}
	}
	p := tilePainter{canvas: &canvas{frame: frame}, crowdedFrom: crowdedFrom, nearClaimed: newBitmap(TileSide)}
	if z < MaxZoom {
		p.blur = 1
	}
	p.visit(root)
	return p.canvas.coverage()
}

// A tilePainter paints a whole subtree as its bounding box wherever that looks the same as its plots would,
// so its work follows the number of pixels more than the number of claims.
type tilePainter struct {
	canvas      *canvas
	blur        int64 // how many pixels from claimed land a box may reach
	crowdedFrom int
	nearClaimed *bitmap // some of the pixels that are within blur of claimed land
}

func (p *tilePainter) visit(n *geometry.Node) {
	tile := p.canvas.land
	switch {
	case !n.Box().Overlaps(tile):
	case p.canPaintAsBox(n):
		p.canvas.paint(n.Box(), min(1, n.Totals().Area()/float64(n.Box().Area())))
	case n.Children() == nil:
		for _, e := range n.Entries() {
			if e.Plot.Overlaps(tile) {
				p.canvas.paint(e.Plot, 1)
			}
		}
	default:
		p.visit(&n.Children()[0])
		p.visit(&n.Children()[1])
	}
}

// canPaintAsBox reports whether painting the box of n looks the same as painting its plots.
func (p *tilePainter) canPaintAsBox(n *geometry.Node) bool {
	box, sample := p.canvas.pixels(n.Box()), p.canvas.pixels(n.Longest().Plot)
	near := sample.grown(p.blur, p.blur)
	if near.contains(box) {
		return true
	}
	if p.canvas.painted < p.crowdedFrom {
		return false
	}
	// Millions of long plots differ by more than a pixel. A box around some that are roughly alike will do
	// if all of it is near claimed land: that smooths their shade, but shows no more land as claimed.
	slack := min(max(sample.width(), sample.height())-1, maxSmoothing)
	if slack == 0 || !sample.grown(max(slack, sample.width()/2), max(slack, sample.height()/2)).contains(box) {
		return false
	}
	if p.nearClaimed.hasAll(box.clipped()) {
		return true
	}
	if inTile := near.clipped(); !inTile.Empty() {
		p.nearClaimed.set(inTile)
	}
	return false
}
