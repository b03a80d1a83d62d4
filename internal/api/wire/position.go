package wire

import (
	"bytes"
	"strings"

	"gridstake/internal/api/problem"
	"gridstake/internal/engine/board"
	"gridstake/internal/engine/sgf"
)

// positionMembers are the members that the two routes for Go boards share.
type positionMembers struct {
	Board *boardMember `json:"board" validate:"-"`
	SGF   *string      `json:"sgf"`
	Dead  []point      `json:"dead" validate:"dive"`
}

// A position is a board, and what its body told besides.
type position struct {
	board   *board.Board
	record  *sgf.Record // if it came as SGF
	contest bool        // it came as contest text
	asked   *point      // by a contest text
}

// readPosition recognises a body by its content. It reads a JSON one into request, which embeds members.
func readPosition[T any](body []byte, request *T, members *positionMembers) (p position, err error) {
	text := utf8Text(body)
	switch first := firstByte(text); {
	case first == '{':
		if err := decode(text, request); err != nil {
			return p, err
		}
		return members.position()
	case sgf.Detect(body):
		return recorded(sgf.Read(body))
	case '0' <= first && first <= '9':
		p.board, p.asked, err = readContest(string(text))
		p.contest = true
		return p, err
	case first == 0:
		return p, problem.Malformed.Errorf("the body is empty, and should be JSON, an SGF file or contest text")
	case strings.IndexByte(".+BbWwXxOo", first) >= 0:
		return p, problem.Malformed.Errorf(`the body is not JSON, an SGF file or contest text. If it is a board, send it as ` +
			`{"board":["row","row"]}, or put the lines "2" and "ROWS COLUMNS" before it and send it with curl --data-binary`)
	}
	return p, problem.Malformed.Errorf("the body is not a JSON object, an SGF file or contest text: it starts with %.20q", bytes.TrimSpace(text))
}

func (m *positionMembers) position() (p position, err error) {
	switch {
	case m.Board != nil && m.SGF != nil:
		return p, problem.Invalid.At("/sgf", "cannot be given together with board")
	case m.SGF != nil:
		return recorded(sgf.ReadText(*m.SGF))
	case m.Board == nil:
		return p, problem.Invalid.At("/board", "is missing; give a board or an sgf")
	}
	p.board, err = m.Board.board()
	return p, err
}

func recorded(record *sgf.Record, err error) (position, error) {
	if err != nil {
		return position{}, err
	}
	return position{board: record.Board, record: record}, nil
}

// deadPoints is nil unless dead is given.
func (m *positionMembers) deadPoints() []board.Point {
	if m.Dead == nil {
		return nil
	}
	points := make([]board.Point, len(m.Dead))
	for i, p := range m.Dead {
		points[i] = p.onBoard()
	}
	return points
}

// An option is a member that may be given in the query instead, as it must be beside an SGF file.
type option struct {
	name   string
	inBody bool
	read   func() error // from the query into the member
}

func (m *positionMembers) deadOption(q Query) option {
	return option{"dead", m.Dead != nil, func() (err error) {
		m.Dead, err = q.points("dead", -1)
		return err
	}}
}

func (q Query) readOptions(options ...option) error {
	for _, o := range options {
		if !q.has(o.name) {
			continue
		}
		if o.inBody {
			return problem.Malformed.Errorf("%s is repeated: it is in both the body and the query", o.name)
		}
		if err := o.read(); err != nil {
			return err
		}
	}
	return nil
}
