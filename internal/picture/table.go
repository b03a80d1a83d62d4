package picture

import (
	"image"
	"math/rand/v2"
	"strconv"

	"gridstake/internal/engine/board"
)

var (
	woodColor     = rgb(0xe2b96c)
	grainColor    = rgb(0x9a5f1c)
	lineColor     = rgb(0x3d2c14)
	plaqueColor   = rgb(0x22252b)
	headlineColor = white
	captionColor  = rgb(0xc9cdd4)
)

// A table is what stays the same whatever the position: the wood with its lines and coordinates,
// and below it a plaque for the caption.
type table struct {
	columns, rows int
	pitch         int             // from one line to the next
	fontSize      int             // of the coordinates
	field         image.Rectangle // the points, each a square of side pitch
	wood          image.Rectangle
	captions      []label
	size          image.Point
}

func newTable(columns, rows int, caption []string) table {
	t := table{columns: columns, rows: rows, pitch: pitchFor(columns, rows, 45)}
	field := image.Pt(columns, rows).Mul(t.pitch)
	// Text grows with a picture that will be shrunk to fit a screen.
	t.fontSize = max(14, max(field.X, field.Y)/70)

	margin := t.coordinateWidth() + t.fontSize
	t.wood = image.Rect(0, 0, field.X+2*margin, field.Y+2*margin)
	if len(caption) > 0 {
		t.wood.Max.X = max(t.wood.Max.X, 20*t.fontSize)
	}
	t.field = image.Rectangle{Max: field}.Add(t.wood.Max.Sub(field).Div(2))
	t.size = t.wood.Max
	t.addCaption(caption)
	return t
}

func (t *table) addCaption(lines []string) {
	if len(lines) == 0 {
		return
	}
	padding := t.fontSize * 2 / 3
	t.size.Y += padding
	for i, text := range lines {
		l := label{text: text, size: t.fontSize * 8 / 7, color: captionColor}
		if i == 0 {
			l.size, l.color = t.fontSize*12/7, headlineColor
		}
		height := l.size * 3 / 2
		l.centre = image.Pt(t.size.X/2, t.size.Y+height/2)
		if width, room := l.width(), t.size.X*7/8; width > room {
			l.size = max(1, l.size*room/width)
		}
		t.captions = append(t.captions, l)
		t.size.Y += height
	}
	t.size.Y += padding
}

func (t *table) detailed() bool { return t.pitch >= detailPitch }

// cramped reports whether shading and rims would only blur the stones and marks.
func (t *table) cramped() bool { return t.pitch < roomyPitch }

// pixel returns where the lines of a point cross.
func (t *table) pixel(p board.Point) image.Point {
	return t.field.Min.Add(image.Pt(p.X*t.pitch+t.pitch/2, p.Y*t.pitch+t.pitch/2))
}

func (t *table) drawWood(c canvas) {
	c.fill(image.Rectangle{Max: t.size}, plaqueColor)
	c.fill(t.wood, woodColor)
	if !t.detailed() {
		// With no lines, nothing else shows where the points end.
		c.fill(t.field.Inset(-t.fontSize/12), lineColor)
		c.fill(t.field, woodColor)
	}
}

// drawGrain gives the wood the straight grain of a quarter-sawn board, the same in every picture.
func (t *table) drawGrain(c canvas) {
	random := rand.New(rand.NewPCG(19, 19))
	for x := 0; x < t.wood.Max.X; x += 2 + random.IntN(9) {
		streak := image.Rect(x, 0, x+1+random.IntN(7), t.wood.Max.Y)
		c.fill(streak, faded(grainColor, 0.015+0.04*random.Float64()))
	}
}

func (t *table) drawLines(c canvas) {
	first, last := t.pixel(board.Point{}), t.pixel(board.Point{X: t.columns - 1, Y: t.rows - 1})
	grid := image.Rectangle{first, last.Add(image.Pt(1, 1))}
	ink := lineColor
	if t.cramped() {
		ink = faded(ink, 0.45) // or close lines would darken the whole board
	}
	for x := first.X; x <= last.X; x += t.pitch {
		c.fill(image.Rect(x, grid.Min.Y, x+1, grid.Max.Y), ink)
	}
	for y := first.Y; y <= last.Y; y += t.pitch {
		c.fill(image.Rect(grid.Min.X, y, grid.Max.X, y+1), ink)
	}

	// The outermost lines are twice as thick.
	rim := grid.Inset(-1)
	c.fill(image.Rect(rim.Min.X, rim.Min.Y, rim.Max.X, grid.Min.Y), ink)
	c.fill(image.Rect(rim.Min.X, grid.Max.Y, rim.Max.X, rim.Max.Y), ink)
	c.fill(image.Rect(rim.Min.X, grid.Min.Y, grid.Min.X, grid.Max.Y), ink)
	c.fill(image.Rect(grid.Max.X, grid.Min.Y, rim.Max.X, grid.Max.Y), ink)

	if t.cramped() {
		return // a star point would pass for one of Black's territory marks
	}
	star := c.cut(shape{outline: circle{radius: float64(t.pitch) / 11}, color: lineColor})
	for _, p := range starPoints(t.columns, t.rows) {
		star(t.pixel(p))
	}
}

// starPoints follows custom: nine on 19 x 19, and the corners and the centre on 9 x 9 and 13 x 13.
func starPoints(columns, rows int) []board.Point {
	var stars []board.Point
	shorter := min(columns, rows)
	if shorter >= 5 && columns%2 == 1 && rows%2 == 1 {
		stars = append(stars, board.Point{X: columns / 2, Y: rows / 2})
	}
	if shorter < 8 {
		return stars
	}
	near := 2
	if shorter >= 12 {
		near = 3
	}
	for _, x := range []int{near, columns - 1 - near} {
		stars = append(stars, board.Point{X: x, Y: near}, board.Point{X: x, Y: rows - 1 - near})
	}
	if columns >= 15 && columns%2 == 1 {
		stars = append(stars, board.Point{X: columns / 2, Y: near}, board.Point{X: columns / 2, Y: rows - 1 - near})
	}
	if rows >= 15 && rows%2 == 1 {
		stars = append(stars, board.Point{X: near, Y: rows / 2}, board.Point{X: columns - 1 - near, Y: rows / 2})
	}
	return stars
}

func (t *table) drawText(c canvas) {
	step := t.coordinateStep()
	// coordinate puts a number off the edge of the field, in the direction out.
	coordinate := func(n int, edge, out image.Point, distance int) {
		c.write(label{text: strconv.Itoa(n), centre: edge.Add(out.Mul(distance)), size: t.fontSize, color: lineColor})
		if step > 1 { // a tick shows which line is meant
			spread := t.fontSize / 24
			dot := image.Rect(0, 0, 1, 1).Inset(-spread).Add(edge.Add(out.Mul(spread)))
			c.fill(dot.Union(dot.Add(out.Mul(t.fontSize/5))), lineColor)
		}
	}
	beside, above := (t.coordinateWidth()+t.fontSize)/2, t.fontSize
	for x := 0; x < t.columns; x += step {
		line := t.pixel(board.Point{X: x}).X
		coordinate(x, image.Pt(line, t.field.Min.Y-1), image.Pt(0, -1), above)
		coordinate(x, image.Pt(line, t.field.Max.Y), image.Pt(0, 1), above)
	}
	for y := 0; y < t.rows; y += step {
		line := t.pixel(board.Point{Y: y}).Y
		coordinate(y, image.Pt(t.field.Min.X-1, line), image.Pt(-1, 0), beside)
		coordinate(y, image.Pt(t.field.Max.X, line), image.Pt(1, 0), beside)
	}
	for _, l := range t.captions {
		c.write(l)
	}
}

// coordinateWidth is that of the longest coordinate.
func (t *table) coordinateWidth() int {
	return label{text: strconv.Itoa(max(t.columns, t.rows, 11) - 1), size: t.fontSize}.width()
}

// coordinateStep returns the first of 1, 2, 5, 10, 20... lines that keeps coordinates well apart.
func (t *table) coordinateStep() int {
	room := t.coordinateWidth() * 3 / 2
	for power := 1; ; power *= 10 {
		for _, step := range []int{power, 2 * power, 5 * power} {
			if step*t.pitch >= room {
				return step
			}
		}
	}
}
