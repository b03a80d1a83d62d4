package claimwire

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/go-playground/validator/v10"

	"gridstake/internal/api/problem"
	"gridstake/internal/api/wire"
	"gridstake/internal/land"
)

const wantPlot = `four corners, such as [[0,0],[5,0],[0,3],[5,3]], ` +
	`or a rectangle, such as {"x":0,"y":0,"width":5,"height":3}`

// corners are the points that a request gives for a plot or a box.
type corners []wire.Point

// UnmarshalJSONFrom reads either form of a plot. A rectangle that is incomplete or has no area becomes no corners,
// which the validator then rejects.
func (c *corners) UnmarshalJSONFrom(dec *jsontext.Decoder) (err error) {
	switch dec.PeekKind() {
	case 'n':
		return dec.SkipValue()
	case '{':
		var r rectangle
		err = json.UnmarshalDecode(dec, &r)
		*c = r.corners()
	case '[':
		*c = make(corners, 0, 4)
		err = wire.EachElement(dec, func(i int) error {
			*c = append(*c, wire.Point{})
			return (*c)[i].UnmarshalJSONFrom(dec)
		})
	default:
		return wire.WrongType(dec, wantPlot)
	}
	if err != nil {
		return wire.WithAdvice(err, "a plot is "+wantPlot)
	}
	return nil
}

// A rectangle is the other form of a plot, and the only form of an asteroid's bounds.
type rectangle struct {
	X      *wire.Int `json:"x" validate:"required,coordinate"`
	Y      *wire.Int `json:"y" validate:"required,coordinate"`
	Width  *wire.Int `json:"width" validate:"required,min=1,max=2000000000"`
	Height *wire.Int `json:"height" validate:"required,min=1,max=2000000000"`
}

func (r *rectangle) corners() corners {
	if r.X == nil || r.Y == nil || wire.OrZero(r.Width) < 1 || wire.OrZero(r.Height) < 1 {
		return corners{}
	}
	left, top, right, bottom := *r.X, *r.Y, *r.X+*r.Width, *r.Y+*r.Height
	c := corners{{X: left, Y: top}, {X: right, Y: top}, {X: left, Y: bottom}, {X: right, Y: bottom}}
	if !c.inRange() {
		return corners{}
	}
	return c
}

func cornersIn(f validator.FieldLevel) corners { return *f.Field().Addr().Interface().(*corners) }

func isCoordinate(n wire.Int) bool { return -land.MaxCoord <= n && n <= land.MaxCoord }

func (c corners) inRange() bool {
	return !slices.ContainsFunc(c, func(p wire.Point) bool { return !isCoordinate(p.X) || !isCoordinate(p.Y) })
}

func (c corners) coord(i int) land.Coord { return land.Coord{X: int32(c[i].X), Y: int32(c[i].Y)} }

func (c corners) coords() [4]land.Coord {
	return [4]land.Coord{c.coord(0), c.coord(1), c.coord(2), c.coord(3)}
}

// span returns the box between two opposite corners.
func (c corners) span() land.Plot { return land.Span(c.coord(0), c.coord(1)) }

// plot returns the plot that has these corners, or the zero Plot if there is none.
func (c corners) plot() (plot land.Plot) {
	if len(c) == 4 && c.inRange() {
		plot, _ = land.PlotOf(c.coords())
	}
	return plot
}

// fieldErrors says why the corners make no plot.
func (c corners) fieldErrors() (fieldErrors []problem.Field) {
	switch {
	case len(c) == 0:
		return []problem.Field{{Detail: "must be " + wantPlot + ", with an area and with coordinates " + coordinateRange}}
	case len(c) != 4:
		return []problem.Field{{Detail: fmt.Sprintf("must have 4 corners, not %d; a plot is %s", len(c), wantPlot)}}
	}
	if c.inRange() {
		const want = "must be the four corners of an axis-aligned rectangle with an area, not %v; a plot is %s"
		return []problem.Field{{Detail: fmt.Sprintf(want, c.coords(), wantPlot)}}
	}
	for i, corner := range c {
		for axis, n := range [...]wire.Int{corner.X, corner.Y} {
			pointer := fmt.Sprintf("/%d/%c", i, "xy"[axis])
			if n == wire.Absent {
				fieldErrors = append(fieldErrors, problem.Field{Pointer: pointer, Detail: "is missing"})
			} else if !isCoordinate(n) {
				fieldErrors = append(fieldErrors, problem.Field{Pointer: pointer, Detail: wantCoordinate})
			}
		}
	}
	return fieldErrors
}
