package wire

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gridstake/internal/engine/board"
	"gridstake/internal/land"
)

// A point is {"x":1,"y":2} or [1,2].
type point struct {
	X Int `json:"x" validate:"given"`
	Y Int `json:"y" validate:"given"`
}

// A corner is a point within the range of a claim's coordinates.
type corner struct {
	X Int `json:"x" validate:"coordinate"`
	Y Int `json:"y" validate:"coordinate"`
}

const wantPoint = `a point, such as {"x":1,"y":2} or [1,2]`

func (p *point) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	*p = point{absent, absent}
	switch dec.PeekKind() {
	case '{':
		type members point // without this method
		return json.UnmarshalDecode(dec, (*members)(p))
	case '[':
		return eachElement(dec, func(i int) error {
			if i > 1 {
				return mismatch(dec, "left out, as a point has only x and y")
			}
			return [...]*Int{&p.X, &p.Y}[i].UnmarshalJSONFrom(dec)
		})
	case 'n':
		return dec.SkipValue()
	default:
		return mismatch(dec, wantPoint)
	}
}

func (c *corner) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	return (*point)(c).UnmarshalJSONFrom(dec)
}

func (p point) onBoard() board.Point { return board.Point{X: p.X.int(), Y: p.Y.int()} }

// coord is for a corner that has been validated.
func (c corner) coord() land.Coord { return land.Coord{X: int32(c.X), Y: int32(c.Y)} }

func isCoordinate(n Int) bool { return -land.MaxCoord <= n && n <= land.MaxCoord }
