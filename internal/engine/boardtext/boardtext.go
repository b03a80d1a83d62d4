// Package boardtext reads Go boards that are drawn in text: plain rows, pasted diagrams, and contest text.
// It forgives how the text was saved or typed, and rejects what it would have to guess.
package boardtext

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gridstake/internal/engine/board"
)

// MaxSide is the longest side of a board.
const MaxSide = 4096

// Every error of this package wraps one of these, and its message is fit to show to the text's sender.
var (
	// ErrMalformed is text whose syntax is broken.
	ErrMalformed = errors.New("malformed board")
	// ErrInvalid is text that draws no rectangle of points.
	ErrInvalid = errors.New("invalid board")
	// ErrTooLarge is a board with a side past MaxSide.
	ErrTooLarge = fmt.Errorf("a board may have at most %d points a side", MaxSide)
)

// Two kinds of ErrInvalid, for callers that can say more about them.
var (
	ErrEmpty       = errorf(ErrInvalid, "the board is empty")
	ErrRunTogether = errorf(ErrInvalid, "the board has no line break, but as many points as a square board")
)

// A kindError has a message of its own, without the words of its kind.
type kindError struct {
	kind    error
	message string
}

func errorf(kind error, format string, args ...any) error {
	return &kindError{kind, fmt.Sprintf(format, args...)}
}

func (e *kindError) Error() string { return e.message }
func (e *kindError) Unwrap() error { return e.kind }

// A RowError is an ErrInvalid in one row.
type RowError struct {
	Y      int    // on the board
	Line   int    // in the text, from 1
	Reason string // completes a sentence whose subject is the row
}

func (e *RowError) Error() string {
	return fmt.Sprintf("row %d of the board (y = %d) %s", e.Y+1, e.Y, e.Reason)
}

func (e *RowError) Unwrap() error { return ErrInvalid }

// WithLine adds the line to the message of a RowError, and returns any other error as it is.
func WithLine(err error) error {
	if inRow, ok := errors.AsType[*RowError](err); ok {
		return fmt.Errorf("line %d: %w", inRow.Line, err)
	}
	return err
}

// ReadRows reads the lines of a diagram, or plain rows, of which none is left out.
func ReadRows(rows []string) (*board.Board, error) {
	d := make(drawing, len(rows))
	for i, text := range rows {
		d[i] = row{text, i + 1}
	}
	return d.plainOrDiagram(d)
}

// Read reads a diagram, or plain rows with line breaks between them.
func Read(text string) (*board.Board, error) {
	d, err := drawingOf(text)
	if err != nil {
		return nil, err
	}
	if len(d) == 1 && looksRunTogether(d[0], d.legend()) {
		return nil, ErrRunTogether
	}
	plain := d.trim(row.empty)
	if d.dotted() {
		plain = slices.DeleteFunc(slices.Clone(plain), row.blank)
	}
	return d.plainOrDiagram(plain)
}

// plainOrDiagram reads the plain rows that d would be, and only if they are not plain, d as a diagram.
func (d drawing) plainOrDiagram(plain drawing) (*board.Board, error) {
	b, err := plain.board(plain.legend(), 0)
	switch {
	case err == nil:
		return b, nil
	case slices.ContainsFunc(d, isSenseis):
		return readSenseis(d)
	case d.decorated():
		return readDecorated(d)
	default:
		return nil, err
	}
}

// looksRunTogether reports whether a row is more likely a whole board, of at least 5 x 5, that lost its line breaks.
func looksRunTogether(r row, l *legend) bool {
	points, _ := l.read(r.text, nil)
	side := int(math.Sqrt(float64(points)))
	return side >= 5 && side*side == points
}
