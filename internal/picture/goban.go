package picture

import (
	"context"
	"fmt"
	"io"

	"gridstake/internal/engine/board"
)

// A Goban is a Go position and what to show on it. All but Board may be left out.
type Goban struct {
	Board *board.Board
	// Owner says whose territory mark a point gets. It is asked only about empty points and dead stones.
	Owner func(board.Point) board.Color
	// Highlight says which points are in the region that was asked about.
	Highlight func(board.Point) bool
	// Asked is the point that was asked about, which gets a ring.
	Asked *board.Point
	// Dead lists every stone to fade. They must still be on Board to be seen. A mosaic does not show them.
	Dead []board.Point
	// Open points get a cross, Seki points a circle, FalseEyes a triangle, ForcedFills a diamond, and Enclosed points a
	// ring. A mosaic is too small for them.
	Open, Seki, FalseEyes, ForcedFills, Enclosed []board.Point
	// Caption is lines of text below the board, the first of them a headline.
	Caption []string
}

// GobanSVG draws g, with the coordinates of the API: from 0 at the top left.
// If ctx ends or a write fails, it soon stops and returns that error.
func GobanSVG(ctx context.Context, w io.Writer, g Goban) error {
	return newDiagram(g).scene().writeSVG(ctx, w)
}

// GobanPNG is GobanSVG in pixels. Past 256 points a side there is no room for lines and round
// stones, and each point is a square of one colour, down to a single pixel.
func GobanPNG(ctx context.Context, w io.Writer, g Goban) error {
	return newDiagram(g).scene().writePNG(ctx, w)
}

// A diagram is a Goban laid out in pixels.
type diagram struct {
	Goban
	table
	dead map[board.Point]bool
}

func newDiagram(g Goban) *diagram {
	dead := make(map[board.Point]bool, len(g.Dead))
	for _, p := range g.Dead {
		dead[p] = true
	}
	return &diagram{g, newTable(g.Board.Width(), g.Board.Height(), g.Caption), dead}
}

func (d *diagram) scene() scene {
	title := fmt.Sprintf("A %d x %d Go board", d.columns, d.rows)
	return scene{title: title, size: d.size, flat: !d.detailed(), draw: d.draw}
}

func (d *diagram) draw(c canvas) {
	d.drawWood(c)
	if d.detailed() {
		d.drawGrain(c)
		d.drawRegion(c)
		d.drawLines(c)
		d.drawStones(c)
		d.drawMarks(c)
	} else {
		d.drawMosaic(c)
	}
	d.drawAsked(c)
	d.drawText(c)
}

// eachPoint visits the points in reading order, until the canvas fails.
func (d *diagram) eachPoint(c canvas, visit func(p board.Point, stone board.Color)) {
	for y := 0; y < d.rows && !c.failed(); y++ {
		for x, stone := range d.Board.Row(y) {
			visit(board.Point{X: x, Y: y}, stone)
		}
	}
}

func (d *diagram) owner(p board.Point) board.Color {
	if d.Owner == nil {
		return board.Empty
	}
	return d.Owner(p)
}

func (d *diagram) highlighted(p board.Point) bool { return d.Highlight != nil && d.Highlight(p) }

// drawRegion lays squares in the colour of the border, and then smaller ones over them.
// Those overlap, so the border is left showing only around the outside of the region.
func (d *diagram) drawRegion(c canvas) {
	if d.Highlight == nil {
		return
	}
	reach, border := (d.pitch+1)/2, 1+d.pitch/32
	for _, layer := range []shape{
		{outline: squareAround(reach + border), color: regionBorderColor},
		{outline: squareAround(reach), color: regionColor},
	} {
		put := c.cut(layer)
		d.eachPoint(c, func(p board.Point, _ board.Color) {
			if d.highlighted(p) {
				put(d.pixel(p))
			}
		})
	}
}

func (d *diagram) drawStones(c canvas) {
	live, dead, mark := cutPair(c, d.liveStone), cutPair(c, d.deadStone), cutPair(c, d.territoryMark)
	d.eachPoint(c, func(p board.Point, stone board.Color) {
		if stone != board.Empty {
			if !d.dead[p] {
				live[stone](d.pixel(p))
				return
			}
			dead[stone](d.pixel(p))
		}
		if owner := d.owner(p); owner != board.Empty {
			mark[owner](d.pixel(p))
		}
	})
}

// drawMarks marks the points that explain a count.
func (d *diagram) drawMarks(c canvas) {
	for _, kind := range []struct {
		points []board.Point
		mark   []shape
	}{
		{d.Open, d.openMark()}, {d.Seki, d.sekiMark()}, {d.FalseEyes, d.falseEyeMark()},
		{d.ForcedFills, d.forcedFillMark()}, {d.Enclosed, d.enclosedMark()},
	} {
		if len(kind.points) == 0 {
			continue
		}
		put := c.cut(kind.mark...)
		for _, p := range kind.points {
			put(d.pixel(p))
		}
	}
}

// drawMosaic gives each point the one colour that says the most about it.
func (d *diagram) drawMosaic(c canvas) {
	live, territory := cutPair(c, d.mosaicSquare(1)), cutPair(c, d.mosaicSquare(0.5))
	region := c.cut(shape{outline: d.pointSquare(), color: regionMosaicColor})
	d.eachPoint(c, func(p board.Point, stone board.Color) {
		switch {
		case stone != board.Empty:
			live[stone](d.pixel(p))
		case d.highlighted(p):
			region(d.pixel(p))
		default:
			if owner := d.owner(p); owner != board.Empty {
				territory[owner](d.pixel(p))
			}
		}
	})
}

func (d *diagram) drawAsked(c canvas) {
	if d.Asked == nil || !d.Board.Contains(*d.Asked) {
		return
	}
	shapes := d.askedRing()
	if d.cramped() {
		shapes = locator(d.size)
	}
	c.cut(shapes...)(d.pixel(*d.Asked))
}

// A pair has a stamp for each player, indexed by colour.
type pair [board.White + 1]stamp

func cutPair(c canvas, shapes func(board.Color) []shape) pair {
	return pair{board.Black: c.cut(shapes(board.Black)...), board.White: c.cut(shapes(board.White)...)}
}
