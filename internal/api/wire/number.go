package wire

import (
	"math"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gridstake/internal/number"
)

// An Int is a whole number however it is written: 2, 2.0 or 2e0.
// One that does not fit an int64 becomes the nearest that does, which every range then rejects.
type Int int64

// Absent is what an Int holds for null. No number decodes to it.
const Absent Int = math.MinInt64

const wantWhole = "a whole number"

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (n *Int) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	value, err := dec.ReadValue()
	if err != nil {
		return err
	}
	if value.Kind() == 'n' {
		*n = Absent
		return nil
	}
	parsed, ok := ParseInt(string(value))
	if !ok {
		return hadWrongType(dec, wantWhole)
	}
	*n = parsed
	return nil
}

// ParseInt parses an Int.
func ParseInt(text string) (Int, bool) {
	n, ok := number.ParseInt(text)
	return max(Int(n), Absent+1), ok
}

// AsInt returns n, or the nearest int where that is narrower.
func (n Int) AsInt() int { return int(max(min(n, math.MaxInt), math.MinInt)) }

// OrZero returns what an optional field holds.
func OrZero[T any](field *T) (value T) {
	if field != nil {
		value = *field
	}
	return value
}

// A Point is {"x":1,"y":2} or [1,2].
type Point struct {
	X Int `json:"x" validate:"given"`
	Y Int `json:"y" validate:"given"`
}

const wantPoint = `a point, such as {"x":1,"y":2} or [1,2]`

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (p *Point) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	*p = Point{Absent, Absent}
	switch dec.PeekKind() {
	case '{':
		type fields Point // without this method
		return json.UnmarshalDecode(dec, (*fields)(p))
	case '[':
		return EachElement(dec, func(i int) error {
			switch i {
			case 0:
				return p.X.UnmarshalJSONFrom(dec)
			case 1:
				return p.Y.UnmarshalJSONFrom(dec)
			default:
				return WrongType(dec, "left out, as a point has only x and y")
			}
		})
	case 'n':
		return dec.SkipValue()
	default:
		return WrongType(dec, wantPoint)
	}
}
