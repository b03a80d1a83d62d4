package boardwire

import (
	"fmt"
	"io"

	"gridstake/internal/api/wire"
	"gridstake/internal/engine/board"
	"gridstake/internal/engine/territory"
)

type territoryRequest struct {
	positionFields
	Point *wire.Point `json:"point"`
}

// A Territory is what POST /territory asks.
type Territory struct {
	Board  *board.Board // with the dead stones lifted
	Point  *board.Point // nil for the whole board; it may be off the board
	Format wire.Format  // the default for this kind of body
}

// DecodeTerritory reads the body and the options of POST /territory.
func DecodeTerritory(body []byte, q wire.Query) (Territory, error) {
	var r territoryRequest
	p, err := readPosition(body, &r, &r.positionFields)
	if err != nil {
		return Territory{}, err
	}
	t := Territory{Board: p.board, Format: wire.JSON}
	if p.contest {
		t.Format = wire.Text
	}
	if p.asked != nil {
		r.Point = &wire.Point{X: wire.Int(p.asked.X), Y: wire.Int(p.asked.Y)}
	}
	err = readOptions(q, r.deadOption(q), option{"point", r.Point != nil, func() error {
		points, err := q.Points("point", 1)
		if err == nil {
			r.Point = &points[0]
		}
		return err
	}})
	if err != nil {
		return t, err
	}
	if err := checker.Check(&r); err != nil {
		return t, err
	}
	if r.Point != nil {
		t.Point = new(onBoard(*r.Point))
	}
	if r.Dead == nil && p.record != nil {
		r.Dead = p.record.Dead
	}
	if err := t.Board.Lift(r.Dead); err != nil {
		return t, fmt.Errorf("the dead point %w", err)
	}
	return t, nil
}

// InvalidCoordinateText is the whole text response for a point that is off the board.
const InvalidCoordinateText = "Invalid coordinate\n"

// WriteRegion streams the response about one point, as JSON or Text.
func WriteRegion(w io.Writer, format wire.Format, on *board.Board, r territory.Region) error {
	if format == wire.Text {
		b, err := appendPoints(wire.Buffer(nil).Raw(r.Owner.String()).Raw("\n"), w, textPoints, on, r.Points)
		if err != nil {
			return err
		}
		return b.Flush(w)
	}
	b := appendSize(wire.Buffer("{"), on).Raw(`,"territory":{"owner":`).Quote(r.Owner.String()).Raw(`,"points":[`)
	b, err := appendPoints(b, w, jsonPoints, on, r.Points)
	if err != nil {
		return err
	}
	return b.Raw("]}}\n").Flush(w)
}

// WriteMap streams the response about a whole board, as JSON or Text.
func WriteMap(w io.Writer, format wire.Format, on *board.Board, m territory.Map) (err error) {
	var b wire.Buffer
	style, headings, end := textPoints, [...]string{"BLACK:\n", "WHITE:\n", "NONE:\n"}, ""
	if format == wire.JSON {
		b = appendSize(b.Raw("{"), on).Raw(`,"counts":{"black":`).Int(int64(m[board.Black].Len())).
			Raw(`,"white":`).Int(int64(m[board.White].Len())).Raw(`,"none":`).Int(int64(m[board.Empty].Len())).
			Raw(`},"territories":{`)
		style, headings, end = jsonPoints, [...]string{`"black":[`, `],"white":[`, `],"none":[`}, "]}}\n"
	}
	for i, owner := range [...]board.Color{board.Black, board.White, board.Empty} {
		if b, err = appendPoints(b.Raw(headings[i]), w, style, on, m[owner]); err != nil {
			return err
		}
	}
	return b.Raw(end).Flush(w)
}

func appendSize(b wire.Buffer, of *board.Board) wire.Buffer {
	return b.Raw(`"width":`).Int(int64(of.Width())).Raw(`,"height":`).Int(int64(of.Height()))
}

// A pointStyle is what goes before, between and after the two numbers of a point, and between points.
type pointStyle struct{ open, middle, close, between string }

var (
	jsonPoints = pointStyle{`{"x":`, `,"y":`, "}", ","}
	textPoints = pointStyle{"", " ", "\n", ""}
)

// appendPoints appends a list of points, and spills to w as it goes.
func appendPoints(
	b wire.Buffer, w io.Writer, style pointStyle, on *board.Board, set *territory.Set,
) (_ wire.Buffer, err error) {
	// The text of a point is a half that its column shares, and a half that its row shares.
	var column wire.Buffer
	rows := make([]wire.Buffer, on.Height())
	x := -1
	skip := len(style.between) // Nothing goes before the first point.
	for p := range set.All() {
		if p.X != x {
			x = p.X
			column = column[:0].Raw(style.between).Raw(style.open).Int(int64(p.X)).Raw(style.middle)
			if b, err = b.Spill(w); err != nil {
				return nil, err
			}
		}
		if rows[p.Y] == nil {
			rows[p.Y] = rows[p.Y].Int(int64(p.Y)).Raw(style.close)
		}
		b = append(b, column[skip:]...)
		b = append(b, rows[p.Y]...)
		skip = 0
	}
	return b, nil
}
