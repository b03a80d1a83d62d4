package picture

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"
	"strings"
)

// A shape is an outline filled with a colour.
type shape struct {
	outline outline
	color   color.NRGBA
	// sheen, if set, is the opaque colour where light strikes the shape. It fades into color.
	sheen color.NRGBA
}

// Where the light strikes and how far it reaches, as fractions of a shape's bounding box.
const sheenX, sheenY, sheenReach = 0.35, 0.3, 0.7

func (s shape) shines() bool { return s.sheen.A != 0 }

// An outline can describe itself to either canvas.
type outline interface {
	// path is the outline in SVG's path syntax.
	path() string
	// contours are closed loops of straight lines. A hole winds the other way.
	contours() []polygon
}

type vertex struct{ x, y float64 }

type polygon []vertex

func box(r image.Rectangle) polygon {
	left, top, right, bottom := float64(r.Min.X), float64(r.Min.Y), float64(r.Max.X), float64(r.Max.Y)
	return polygon{{left, top}, {right, top}, {right, bottom}, {left, bottom}}
}

func (p polygon) contours() []polygon { return []polygon{p} }

func (p polygon) path() string {
	corners := make([]string, len(p))
	for i, v := range p {
		corners[i] = fmt.Sprintf("%.5g %.5g", v.x, v.y)
	}
	return "M" + strings.Join(corners, "L") + "z"
}

// A circle's x and y count from the middle of the pixel at the origin,
// so that it sits evenly on lines that cross there.
type circle struct{ x, y, radius float64 }

func (c circle) centre() vertex { return vertex{c.x + 0.5, c.y + 0.5} }

func (c circle) path() string { return c.arcs(1) }

// arcs goes round in two halves, clockwise if sweep is 1 and the other way if it is 0.
func (c circle) arcs(sweep int) string {
	centre := c.centre()
	half := fmt.Sprintf("A%.5g %.5g 0 0 %d", c.radius, c.radius, sweep)
	left := fmt.Sprintf("%.5g %.5g", centre.x-c.radius, centre.y)
	right := fmt.Sprintf("%.5g %.5g", centre.x+c.radius, centre.y)
	return "M" + left + half + " " + right + half + " " + left + "z"
}

func (c circle) contours() []polygon {
	// Enough sides to stay within a twentieth of a pixel of the largest circle drawn.
	loop := make(polygon, 96)
	centre := c.centre()
	for i := range loop {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(len(loop)))
		loop[i] = vertex{centre.x + c.radius*cos, centre.y + c.radius*sin}
	}
	return []polygon{loop}
}

// A ring is the outermost part of a circle.
type ring struct {
	outer     circle
	thickness float64
}

func (r ring) hole() circle { return circle{r.outer.x, r.outer.y, r.outer.radius - r.thickness} }

func (r ring) path() string { return r.outer.arcs(1) + r.hole().arcs(0) }

func (r ring) contours() []polygon {
	hole := r.hole().contours()[0]
	slices.Reverse(hole)
	return append(r.outer.contours(), hole)
}

// bounds returns the pixels that an outline can touch.
func bounds(o outline) image.Rectangle {
	corners := slices.Concat(o.contours()...)
	low, high := corners[0], corners[0]
	for _, v := range corners {
		low = vertex{min(low.x, v.x), min(low.y, v.y)}
		high = vertex{max(high.x, v.x), max(high.y, v.y)}
	}
	return image.Rect(int(math.Floor(low.x)), int(math.Floor(low.y)), int(math.Ceil(high.x)), int(math.Ceil(high.y)))
}
