package boardwire

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"gridstake/internal/api/problem"
	"gridstake/internal/api/wire"
	"gridstake/internal/engine/board"
	"gridstake/internal/engine/boardtext"
	"gridstake/internal/engine/sgf"
)

// positionFields are the fields that the two routes for Go boards share.
type positionFields struct {
	Board *boardField `json:"board" validate:"-"`
	SGF   *string     `json:"sgf"`
	Dead  deadList    `json:"dead"`
}

// maxDead is far more than any board needs, since one stone stands for its chain.
const maxDead = 1 << 20

// A deadList checks its points as it reads them. The validator would first make an error for each of millions.
type deadList []board.Point

func (l *deadList) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	return wire.ReadList(dec, (*[]board.Point)(l), "/dead", maxDead, func(i int, stone *board.Point) error {
		var p wire.Point
		if err := p.UnmarshalJSONFrom(dec); err != nil {
			return err
		}
		*stone = onBoard(p)
		if p.X == wire.Absent || p.Y == wire.Absent {
			return problem.From(checker.Check(&p)).Under("/dead/" + strconv.Itoa(i))
		}
		return nil
	})
}

// A postedBoard is a board, and what its body told besides.
type postedBoard struct {
	board   *board.Board
	record  *sgf.Record  // if it came as SGF
	contest bool         // it came as contest text
	asked   *board.Point // by a contest text
}

// readPosition recognises a body by its content. It reads a JSON one into request, which embeds fields.
func readPosition[T any](body []byte, request *T, fields *positionFields) (p postedBoard, err error) {
	text := wire.ToUTF8(body)
	game := sgf.Index(text)
	switch first := wire.FirstByte(text); {
	case bytes.IndexByte(text[:min(len(text), 4)], 0) >= 0:
		return p, problem.Malformed.Errorf(
			"the body's encoding is UTF-32, or UTF-16 with no byte order mark: save it as UTF-8")
	case first == '"' && isMeantAsJSON(text, game):
		return p, problem.Malformed.Errorf("the body is a JSON object inside a string: encode it only once")
	case first == '{' || isMeantAsJSON(text, game):
		if err := wire.DecodeJSON(text, request); err != nil {
			return p, err
		}
		return fields.position()
	case game >= 0:
		if name := strayOption(text, game); name != "" {
			return p, problem.Malformed.Errorf("%s is in the body beside the SGF file; "+
				"options go in the query, as in ?%[1]s=...", name)
		}
		return recorded(sgf.Read(text))
	case wire.LooksLikeFileName(text):
		return p, unrecognised(text)
	}
	return drawn(text)
}

// drawn reads a body that is a diagram or contest text.
func drawn(body []byte) (p postedBoard, err error) {
	text := string(body)
	switch first := wire.FirstByte(body); {
	case boardtext.IsDiagram(text) && strings.ContainsAny(text, "\r\n"):
		p.board, err = boardtext.Read(text)
		return p, boardtext.WithLine(err)
	case '0' <= first && first <= '9':
		p.board, p.asked, err = boardtext.ReadContest(text)
		p.contest = true
		if errors.Is(err, boardtext.ErrMalformed) && startsWithTitle(body) {
			err = fmt.Errorf("%w. %s", err, otherFormats)
		}
		return p, err
	default:
		return p, unrecognised(body)
	}
}

func (m *positionFields) position() (p postedBoard, err error) {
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

func recorded(record *sgf.Record, err error) (postedBoard, error) {
	if err != nil {
		return postedBoard{}, err
	}
	return postedBoard{board: record.Board, record: record}, nil
}

// A boardField is the field "board": one string, or an array of rows that are strings or arrays of numbers.
type boardField struct {
	rows []string
	text *string // if it is one string
}

func (m *boardField) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	switch dec.PeekKind() {
	case '"':
		token, err := dec.ReadToken()
		m.text = new(token.String())
		return err
	case '[':
		return wire.EachElement(dec, func(y int) error {
			if y == boardtext.MaxSide {
				return problem.From(boardtext.ErrTooLarge)
			}
			text, err := readRow(dec, y)
			m.rows = append(m.rows, text)
			return err
		})
	default:
		return wire.WrongType(dec, "an array of rows, or one string with line breaks")
	}
}

func readRow(dec *jsontext.Decoder, y int) (string, error) {
	switch dec.PeekKind() {
	case '"':
		token, err := dec.ReadToken()
		return strings.TrimRight(token.String(), "\r\n"), err
	case '[':
		var text strings.Builder
		err := wire.EachElement(dec, func(x int) error {
			if dec.PeekKind() != '0' {
				return wire.WrongType(dec, "0, 1 or 2; a row of letters is one string")
			}
			var n wire.Int
			if err := n.UnmarshalJSONFrom(dec); err != nil {
				return err
			}
			if x == boardtext.MaxSide {
				return problem.From(boardtext.ErrTooLarge)
			}
			if n < -1 || n > 2 {
				return problem.Invalid.At(fmt.Sprintf("/board/%d/%d", y, x),
					"must be 0 for empty, 1 for black, or 2 or -1 for white")
			}
			return text.WriteByte("W.BW"[n+1])
		})
		return text.String(), err
	default:
		return "", wire.WrongType(dec, "a string, or an array of numbers")
	}
}

func (m *boardField) read() (*board.Board, error) {
	if m.text != nil {
		return boardtext.Read(*m.text)
	}
	return boardtext.ReadRows(m.rows)
}

// board reads the field, and points at the part of it that is wrong.
func (m *boardField) board() (*board.Board, error) {
	b, err := m.read()
	if inRow, ok := errors.AsType[*boardtext.RowError](err); ok {
		pointer := "/board"
		if m.text == nil {
			pointer += "/" + strconv.Itoa(inRow.Line-1)
		}
		rejection := problem.Invalid.At(pointer, "%s", inRow.Reason)
		rejection.Detail = inRow.Error()
		return nil, rejection
	}
	switch {
	case errors.Is(err, boardtext.ErrEmpty):
		return nil, problem.Invalid.At("/board", "is empty")
	case errors.Is(err, boardtext.ErrRunTogether):
		return nil, problem.Invalid.At("/board", `has no line break, but as many points as a square board. Write \n `+
			"between its rows: JSON allows no real line break in a string, even with --data-binary, "+
			"and curl -d drops them. For one row, use an array")
	default:
		return b, err
	}
}

// positionField matches the start of a JSON object's sgf or board, whatever has become of its quotes.
var positionField = regexp.MustCompile(`(?is)\{.*(sgf|board)\S{0,8}\s*:`)

// isMeantAsJSON recognises JSON that a shell or a second encoding has wrapped. Its sgf field could otherwise pass for
// a record with text around it, and its options would be dropped. game is where that record starts, or -1.
func isMeantAsJSON(text []byte, game int) bool {
	const reach = 64 << 10
	head := text[:min(len(text), reach)]
	if game >= 0 {
		head = text[:min(game, reach)]
	}
	return bytes.Contains(head, []byte("{")) && positionField.Match(head)
}

// formField matches what a second curl -d or -F adds to a body.
var formField = regexp.MustCompile(
	`(?:^|&|; name=")(point|dead|rules|komi|handicap|captures|estimate|fill_dame|format)[="]`)

// strayOption returns the name of an option that was sent before or after a game record, or else "".
func strayOption(text []byte, game int) string {
	const reach = 4096
	before, after := text[:game], text[bytes.LastIndexAny(text, ")]")+1:]
	for _, around := range [][]byte{before, after} {
		if match := formField.FindSubmatch(around[:min(len(around), reach)]); match != nil {
			return string(match[1])
		}
	}
	return ""
}

const otherFormats = "A record in another format, such as .gib, .ngf or .ugf, must be converted to SGF"

// lostLineBreaks matches the start of a diagram that is all on one line.
var lostLineBreaks = regexp.MustCompile(`^[\s=]*(?:\$\$|(?i:a ?b ?c)\b.*\.|[.+BbWwXxOo \t]+$)`)

// unrecognised rejects a body that holds no position, with its likeliest cause.
func unrecognised(text []byte) error {
	text = bytes.TrimSpace(text)
	if !bytes.ContainsAny(text, "\r\n") && lostLineBreaks.Match(text[:min(len(text), 1024)]) {
		return problem.Malformed.Errorf("the diagram is all on one line; " +
			"curl -d drops the line breaks of a file, so send it with --data-binary")
	}
	err := wire.Unrecognised(text, "a JSON object, an SGF file, a diagram or contest text")
	if len(text) == 0 || wire.LooksLikeFileName(text) {
		return err
	}
	return problem.Malformed.Errorf("%v. %s", err, otherFormats)
}

// startsWithTitle reports whether a text of several lines has letters in its first, as contest text never does.
func startsWithTitle(text []byte) bool {
	first, _, found := bytes.Cut(bytes.TrimSpace(text), []byte("\n"))
	return found && bytes.ContainsFunc(first, func(r rune) bool { return unicode.IsLetter(r) || r == utf8.RuneError })
}
