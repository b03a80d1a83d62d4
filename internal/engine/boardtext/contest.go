package boardtext

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"gridstake/internal/engine/board"
	"gridstake/internal/number"
)

// lineOfXY matches a line of one or two fields that starts with a number, as no row does.
var lineOfXY = regexp.MustCompile(`^[\s\xA0]*[-+]?\d\S*(\s+\S+)?\s*$`)

// ReadContest reads Q, then R C, then R rows of C cells, then X Y if Q is 1. The point is nil if Q is 2.
func ReadContest(text string) (*board.Board, *board.Point, error) {
	if !strings.ContainsAny(strings.TrimSpace(text), "\r\n") {
		return nil, nil, errorf(ErrMalformed, "the contest text is all on one line; "+
			"curl -d drops the line breaks of a file, so send it with --data-binary")
	}
	text = strings.TrimSuffix(text, "\x1a") // the end-of-file mark of some Windows tools
	rest, err := drawingOf(strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r"))
	if err != nil {
		return nil, nil, err
	}
	header, rest, err := takeNumbers(rest, "Q", "R", "C")
	if err != nil {
		return nil, nil, err
	}
	q, height, width := header[0], header[1], header[2]
	switch {
	case q != 1 && q != 2:
		return nil, nil, errorf(ErrInvalid,
			"Q, the first number, must be 1 for one point or 2 for the whole board, not %d", q)
	case height < 1 || width < 1:
		return nil, nil, errorf(ErrInvalid, "the board is empty: R and C must be at least 1, not %d and %d", height, width)
	case height > MaxSide || width > MaxSide:
		return nil, nil, ErrTooLarge
	}
	end := slices.IndexFunc(rest, func(r row) bool { return q == 1 && lineOfXY.MatchString(r.text) })
	if end < 0 {
		end = len(rest)
	}
	b, err := contestBoard(rest[:end], width, height)
	if err != nil || q == 2 {
		return b, nil, err
	}
	xy, rest, err := takeNumbers(rest[end:], "X", "Y")
	if err != nil {
		return nil, nil, err
	}
	if extra := slices.DeleteFunc(rest, row.blank); len(extra) > 0 {
		return nil, nil, errorf(ErrMalformed, "line %d: nothing may follow X Y", extra[0].line)
	}
	return b, &board.Point{X: xy[0], Y: xy[1]}, nil
}

// takeNumbers reads some named numbers from as many whole lines as they take, and returns the lines after them.
func takeNumbers(lines drawing, names ...string) ([]int, drawing, error) {
	var numbers []int
	for ; len(numbers) < len(names); lines = lines[1:] {
		if len(lines) == 0 {
			return nil, nil, errorf(ErrMalformed, "the contest text ends before %s", strings.Join(names[len(numbers):], " "))
		}
		for field := range strings.FieldsSeq(lines[0].text) {
			if len(numbers) == len(names) {
				return nil, nil, errorf(ErrMalformed, "line %d should end after %s, but goes on with %.20q",
					lines[0].line, names[len(names)-1], field)
			}
			n, ok := number.ParseInt(field)
			if !ok && names[0] == "Q" && undecorate(lines[0]).isClean() {
				return nil, nil, errorf(ErrMalformed, "line %d is a row, but contest text has three numbers before its "+
					"rows, Q R C. If the text starts with only the board's size, delete that line", lines[0].line)
			}
			if !ok {
				return nil, nil, errorf(ErrMalformed, "line %d: %s must be a whole number, not %.20q",
					lines[0].line, names[len(numbers)], field)
			}
			numbers = append(numbers, int(max(-math.MaxInt, min(n, math.MaxInt))))
		}
	}
	return numbers, lines, nil
}

func contestBoard(rows drawing, width, height int) (*board.Board, error) {
	legend := dottedLegend
	if rows.dotted() || rows.full(width, height) {
		rows = slices.DeleteFunc(slices.Clone(rows), row.blank)
	} else {
		legend, rows = spacedLegend, rows.restoreSpaces(width, height)
	}
	if len(rows) > height {
		return nil, errorf(ErrInvalid, "line %d: the board goes on, but R is %d", rows[height].line, height)
	}
	if len(rows) < height {
		return nil, errorf(ErrInvalid, "row %d of the board is missing: R is %d", len(rows)+1, height)
	}
	b, err := rows.board(legend, width)
	return b, WithLine(err)
}

// full reports whether there is a stone for every point, so that any spaces can only be separators.
func (d drawing) full(width, height int) bool {
	stones := 0
	for _, r := range d {
		n, _ := dottedLegend.read(r.text, nil)
		stones += n
	}
	return stones == width*height
}

// maxRestored is the largest board whose trimmed rows are padded. A larger one is not from an editor,
// and a body of a few line breaks must not become a board of millions of points.
const maxRestored = 256 * 256

// restoreSpaces undoes what people and editors do to a board whose empty points are spaces:
// they put blank lines around it, leave spaces after its rows, or trim the ends of all of them.
func (d drawing) restoreSpaces(width, height int) drawing {
	rows := slices.DeleteFunc(slices.Clone(d), row.empty)
	hasSpace := slices.ContainsFunc(d, func(r row) bool { return strings.Contains(r.text, " ") })
	trimmed := hasSpace && width*height <= maxRestored &&
		!slices.ContainsFunc(d, func(r row) bool { return strings.HasSuffix(r.text, " ") })
	if trimmed && len(rows) < height { // Some of the empty lines are rows with no stone.
		rows = slices.Clone(d)
	}
	for len(rows) > height && rows[len(rows)-1].blank() {
		rows = rows[:len(rows)-1]
	}
	for i, r := range rows[:min(len(rows), height)] {
		if trimmed || len(r.text) > width {
			rows[i].text = fmt.Sprintf("%-*s", width, strings.TrimRight(r.text, " \t"))
		}
	}
	return rows
}
