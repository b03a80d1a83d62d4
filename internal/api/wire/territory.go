package wire

import (
	"fmt"
	"io"

	"gridstake/internal/engine/board"
	"gridstake/internal/engine/territory"
)

type territoryRequest struct {
	positionMembers
	Point *point `json:"point"`
}

// A Territory is what POST /territory asks.
type Territory struct {
	Board  *board.Board // with the dead stones lifted
	Point  *board.Point // nil for the whole board; it may be off the board
	Format Format       // the default for this kind of body
}

// DecodeTerritory reads the body and the options of POST /territory.
func DecodeTerritory(body []byte, q Query) (Territory, error) {
	var r territoryRequest
	p, err := readPosition(body, &r, &r.positionMembers)
	if err != nil {
		return Territory{}, err
	}
	t := Territory{Board: p.board, Format: JSON}
	if p.contest {
		r.Point, t.Format = p.asked, Text
	}
	err = q.readOptions(r.deadOption(q), option{"point", r.Point != nil, func() error {
		points, err := q.points("point", 1)
		if err == nil {
			r.Point = &points[0]
		}
		return err
	}})
	if err != nil {
		return t, err
	}
	if err := validate(&r); err != nil {
		return t, err
	}
	if r.Point != nil {
		t.Point = new(r.Point.onBoard())
	}
	if err := t.Board.Lift(r.Dead); err != nil {
		return t, fmt.Errorf("the dead point %w", err)
	}
	return t, nil
}

// InvalidCoordinateText is the whole text reply for a point that is off the board.
const InvalidCoordinateText = "Invalid coordinate\n"

// WriteRegion streams the reply about one point, as JSON or Text.
func WriteRegion(w io.Writer, format Format, on *board.Board, r territory.Region) error {
	if format == Text {
		b, err := Buffer(nil).raw(r.Owner.String()).raw("\n").points(w, textPoints, on, r.Points)
		if err != nil {
			return err
		}
		return b.flush(w)
	}
	b := Buffer("{").size(on).raw(`,"territory":{"owner":`).string(r.Owner.String()).raw(`,"points":[`)
	b, err := b.points(w, jsonPoints, on, r.Points)
	if err != nil {
		return err
	}
	return b.raw("]}}\n").flush(w)
}

// WriteMap streams the reply about a whole board, as JSON or Text.
func WriteMap(w io.Writer, format Format, on *board.Board, m territory.Map) (err error) {
	var b Buffer
	style, around := textPoints, [...]string{"BLACK:\n", "WHITE:\n", "NONE:\n", ""}
	if format == JSON {
		b = b.raw("{").size(on).raw(`,"counts":{"black":`).int(int64(m[board.Black].Len())).
			raw(`,"white":`).int(int64(m[board.White].Len())).raw(`,"none":`).int(int64(m[board.Empty].Len()))
		style, around = jsonPoints, [...]string{`},"territories":{"black":[`, `],"white":[`, `],"none":[`, "]}}\n"}
	}
	for i, owner := range [...]board.Color{board.Black, board.White, board.Empty} {
		if b, err = b.raw(around[i]).points(w, style, on, m[owner]); err != nil {
			return err
		}
	}
	return b.raw(around[3]).flush(w)
}

func (b Buffer) size(of *board.Board) Buffer {
	return b.raw(`"width":`).int(int64(of.Width())).raw(`,"height":`).int(int64(of.Height()))
}

// A pointStyle is what goes before, between and after the two numbers of a point, and between points.
type pointStyle struct{ open, middle, close, between string }

var (
	jsonPoints = pointStyle{`{"x":`, `,"y":`, "}", ","}
	textPoints = pointStyle{"", " ", "\n", ""}
)

// points appends a list of points, and spills to w as it goes.
func (b Buffer) points(w io.Writer, style pointStyle, on *board.Board, set *territory.Set) (_ Buffer, err error) {
	// The text of a point is a half that its column shares, and a half that its row shares.
	var column Buffer
	rows := make([]Buffer, on.Height())
	x, skip := -1, len(style.between)
	for p := range set.All() {
		if p.X != x {
			x, column = p.X, column[:0].raw(style.between).raw(style.open).int(int64(p.X)).raw(style.middle)
			if b, err = b.spill(w); err != nil {
				return nil, err
			}
		}
		if rows[p.Y] == nil {
			rows[p.Y] = rows[p.Y].int(int64(p.Y)).raw(style.close)
		}
		b, skip = append(append(b, column[skip:]...), rows[p.Y]...), 0
	}
	return b, nil
}
