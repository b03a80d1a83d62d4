package boardtext

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"gridstake/internal/engine/board"
)

// maxLines leaves room for blank lines, but not for a body of nothing else to fill the memory.
const maxLines = 4 * MaxSide

// A drawing is a board as rows of text.
type drawing []row

type row struct {
	text string
	line int // in the text, from 1
}

// lines yields the lines of a text, whichever line ends it has.
func lines(text string) iter.Seq[row] {
	return func(yield func(row) bool) {
		lineEnd := "\n"
		if !strings.Contains(strings.TrimSpace(text), lineEnd) {
			lineEnd = "\r"
		}
		number := 0
		for line := range strings.SplitSeq(text, lineEnd) {
			number++
			if !yield(row{strings.Trim(line, "\r\n"), number}) {
				return
			}
		}
	}
}

// drawingOf splits a text into rows.
func drawingOf(text string) (d drawing, err error) {
	for line := range lines(text) {
		d = append(d, line)
		if len(d) > maxLines {
			return nil, ErrTooLarge
		}
	}
	return d, nil
}

// dotted reports whether empty points are drawn. If they are not, each space is one.
func (d drawing) dotted() bool { return d.hasAny(".+") }

func (d drawing) hasAny(letters string) bool {
	for _, letter := range []byte(letters) {
		if slices.ContainsFunc(d, func(r row) bool { return strings.IndexByte(r.text, letter) >= 0 }) {
			return true
		}
	}
	return false
}

func (d drawing) legend() *legend {
	if d.dotted() {
		return dottedLegend
	}
	return spacedLegend
}

func (r row) blank() bool { return strings.TrimSpace(r.text) == "" }
func (r row) empty() bool { return r.text == "" }

// trim returns the rows without some at the start and the end.
func (d drawing) trim(drop func(row) bool) drawing {
	for len(d) > 0 && drop(d[0]) {
		d = d[1:]
	}
	for len(d) > 0 && drop(d[len(d)-1]) {
		d = d[:len(d)-1]
	}
	return d
}

// What a byte of a row means, besides the three colours.
const (
	separator board.Color = 3 + iota
	foreign
)

// A legend gives the meaning of each byte.
type legend [256]board.Color

var dottedLegend, spacedLegend = newLegend(".+", " \t"), newLegend(" ", "")

func newLegend(empty, separators string) *legend {
	var l legend
	for i := range l {
		l[i] = foreign
	}
	l.define(empty, board.Empty)
	l.define("BbXx", board.Black)
	l.define("WwOo", board.White)
	l.define(separators, separator)
	return &l
}

func (l *legend) define(letters string, meaning board.Color) {
	for _, letter := range []byte(letters) {
		l[letter] = meaning
	}
}

// read fills points from a row, as far as they reach, and returns how many the row has.
func (l *legend) read(text string, points []board.Color) (n int, err error) {
	text = strings.ReplaceAll(text, "\u00A0", " ") // A board pasted from a web page has no-break spaces.
	for i := range len(text) {
		switch c := l[text[i]]; c {
		case separator:
		case foreign:
			letter, _ := utf8.DecodeRuneInString(text[i:])
			return 0, fmt.Errorf("has %q at x = %d; a point is B or X, W or O, or . or +", letter, n)
		default:
			if n < len(points) {
				points[n] = c
			}
			n++
		}
	}
	return n, nil
}

// board reads rows that must be as wide as the first or, unless it is 0, as width.
func (d drawing) board(l *legend, width int) (*board.Board, error) {
	if len(d) == 0 {
		return nil, ErrEmpty
	}
	norm := "C is"
	if width == 0 {
		first, err := l.read(d[0].text, nil)
		if err != nil {
			return nil, d.rowErrorf(0, "%v", err)
		}
		if first == 0 {
			return nil, d.rowErrorf(0, "is empty")
		}
		width, norm = first, "the first row has"
	}
	if width > MaxSide || len(d) > MaxSide {
		return nil, ErrTooLarge
	}
	if short := slices.IndexFunc(d, func(r row) bool { return len(r.text) < width }); short >= 0 {
		d = d[:short+1] // That row will be rejected, and a small body must not get the memory of a large board first.
	}
	b := board.New(width, len(d))
	for y, r := range d {
		n, err := l.read(r.text, b.Row(y))
		if err != nil {
			return nil, d.rowErrorf(y, "%v", err)
		}
		if n != width {
			return nil, d.rowErrorf(y, "has %d points, but %s %d", n, norm, width)
		}
	}
	return b, nil
}

func (d drawing) rowErrorf(y int, format string, args ...any) error {
	return &RowError{Y: y, Line: d[y].line, Reason: fmt.Sprintf(format, args...)}
}
