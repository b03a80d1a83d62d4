package boardtext

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"gridstake/internal/engine/board"
)

// IsDiagram reports whether text of an unknown kind is meant for Read. It looks only at the first lines.
func IsDiagram(text string) bool {
	const linesToTry = 32
	var head drawing
	for line := range lines(text) {
		if !line.blank() {
			head = append(head, line)
		}
		if len(head) == linesToTry || line.line > maxLines {
			break
		}
	}
	if len(head) == 0 {
		return false
	}
	if first := strings.TrimSpace(head[0].text); isDigit(first[0]) {
		// Contest text starts with a number too, but has no row with a number before it.
		if len(head) == 1 {
			return false
		}
		second := undecorate(head[1])
		return second.isNumberedRow() && (columnsIn(head[0]) > 0 && second.isClean() || undecorate(head[0]).isNumberedRow())
	}
	if undecorate(head[0]).isClean() || slices.ContainsFunc(head, isSenseis) {
		return true
	}
	return slices.ContainsFunc(head, func(r row) bool {
		bare := undecorate(r)
		isFramed := strings.Count(r.text, "|") == 2
		return bare.isClean() && (bare.isNumberedRow() || isFramed || strings.Count(bare.text, ".") >= 2)
	})
}

// decorated reports whether there are coordinates or a frame. In a drawing with no dot, dashes may be points.
func (d drawing) decorated() bool {
	dotted := d.dotted()
	return slices.ContainsFunc(d, func(r row) bool {
		if columnsIn(r) > 0 || dotted && isFrame(r) {
			return true
		}
		bare := undecorate(r)
		return bare.isNumberedRow() || bare.isRow() && strings.Contains(r.text, "|")
	})
}

// readDecorated reads rows with coordinates or a frame around them, as GTP's showboard prints them.
// It ignores what is written above, below and to the right of the board.
func readDecorated(d drawing) (*board.Board, error) {
	var rows []bareRow
	columns := 0
	closed := false // a line of coordinates has come below the rows
	for _, r := range d {
		if n := columnsIn(r); n > 0 {
			closed = closed || slices.ContainsFunc(rows, bareRow.isClean)
			if !closed {
				rows = nil // That was a title.
			}
			columns = n
			continue
		}
		bare := undecorate(r)
		if closed && bare.number == noNumber && bare.isClean() { // checkNumbers judges the rows that have numbers.
			return nil, errMoreAt(r.line)
		}
		if !r.blank() && (len(rows) > 0 || bare.isRow()) {
			rows = append(rows, bare)
		}
	}
	for len(rows) > 0 && !rows[len(rows)-1].isRow() {
		rows = rows[:len(rows)-1]
	}
	plain := make(drawing, len(rows))
	for y, r := range rows {
		plain[y] = r.row
	}
	if len(plain) > 0 && !plain.dotted() && columns == 0 && d.hasAny(" ") {
		return nil, errorf(ErrInvalid, "the diagram has no empty point: with a frame or coordinates, "+
			"spaces only separate points, so an empty point must be a dot")
	}
	b, err := plain.board(dottedLegend, 0)
	if err != nil {
		return nil, err
	}
	if columns > 0 && columns != b.Width() {
		return nil, plain.rowErrorf(0, "has %d points, but the coordinates name %d columns", b.Width(), columns)
	}
	if err := checkNumbers(plain, rows); err != nil {
		return nil, err
	}
	return b, nil
}

// errMoreAt rejects a text that goes on after its diagram has ended.
func errMoreAt(line int) error {
	return errorf(ErrInvalid, "the diagram ends before line %d, but more follows: send one diagram", line)
}

// checkNumbers notices a row that was lost in pasting. Rows are numbered from 0 or 1, at the top or at the bottom.
func checkNumbers(plain drawing, rows []bareRow) error {
	if !slices.ContainsFunc(rows, bareRow.isNumberedRow) {
		return nil
	}
	last := len(rows) - 1
	step, lowest := 1, 0
	if rows[0].number > rows[last].number {
		step, lowest = -1, last
	}
	for y, r := range rows {
		if r.number == noNumber {
			return plain.rowErrorf(y, "has no number, unlike other rows")
		}
		if y > 0 && r.number != rows[y-1].number+step {
			return plain.rowErrorf(y, "is numbered %d, but follows %d: is a row missing?", r.number, rows[y-1].number)
		}
	}
	if rows[lowest].number > 1 {
		return plain.rowErrorf(lowest, "is numbered %d, and no row has a lower number: is the diagram cut short?",
			rows[lowest].number)
	}
	return nil
}

const (
	alphabet   = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	gtpColumns = "ABCDEFGHJKLMNOPQRSTUVWXYZ" // with no I
)

// columnsIn returns how many columns a line of coordinates names, or 0 for any other line.
func columnsIn(r row) int {
	if len(r.text) > 8*MaxSide {
		return 0
	}
	names := strings.Fields(strings.TrimPrefix(strings.TrimSpace(r.text), "="))
	letters := strings.ToUpper(strings.Join(names, ""))
	if len(letters) > 1 && (strings.HasPrefix(gtpColumns, letters) || strings.HasPrefix(alphabet, letters)) {
		return len(letters)
	}
	if len(names) < 2 || names[0] != "0" && names[0] != "1" {
		return 0
	}
	first, _ := strconv.Atoi(names[0])
	for i, name := range names {
		if n, err := strconv.Atoi(name); err != nil || n != first+i && n != (first+i)%10 {
			return 0
		}
	}
	return len(names)
}

// isFrame is true of the top and bottom of a frame, and of the fence around a block of Markdown.
func isFrame(r row) bool {
	text := strings.TrimSpace(r.text)
	return strings.HasPrefix(text, "```") || strings.Contains(text, "-") && strings.Trim(text, "+-| \u00A0") == ""
}

const noNumber = -1

// A bareRow is a line less all that may stand around a row's points.
type bareRow struct {
	row
	number int // the row's coordinate, or noNumber
}

var (
	leftMargin = regexp.MustCompile(`^\s*(?:(\d{1,4}):?\s*)?\|?`)
	// Programs put the last move in brackets, or a digit after each of the last three.
	moveMarks = strings.NewReplacer("(", " ", ")", " ", "[", " ", "]", " ",
		"X1", "X", "X2", "X", "X3", "X", "O1", "O", "O2", "O", "O3", "O")
	// Star points.
	starMarks = strings.NewReplacer(" ,", " .", "*", ".")
)

func undecorate(r row) bareRow {
	text := strings.ReplaceAll(r.text, "\u00A0", " ")
	margin := leftMargin.FindStringSubmatch(text)
	text, _, _ = strings.Cut(text[len(margin[0]):], "|")
	text = strings.TrimSpace(text)
	number := margin[1]
	if number != "" {
		text = cutRepeatedNumber(text, number)
	} else if points := strings.TrimRight(text, "0123456789"); strings.HasSuffix(points, " ") {
		text, number = points, text[len(points):]
	}
	bare := bareRow{row{starMarks.Replace(moveMarks.Replace(text)), r.line}, noNumber}
	if n, err := strconv.Atoi(number); err == nil {
		bare.text, bare.number = cutRemark(bare.text), n
	}
	return bare
}

// cutRepeatedNumber drops a row's number from its right, with all that follows.
func cutRepeatedNumber(text, number string) string {
	for _, before := range []string{" ", ")", "\t"} {
		text, _, _ = strings.Cut(text, before+number)
	}
	return strings.TrimSuffix(text, number)
}

// cutRemark drops words that stand after a wide gap.
func cutRemark(text string) string {
	word := strings.IndexFunc(text, func(c rune) bool { return c >= utf8.RuneSelf || dottedLegend[c] == foreign })
	if gap := strings.LastIndex(text[:max(word, 0)], "   "); gap >= 0 {
		return text[:gap]
	}
	return text
}

// isRow is true of a line that is mostly points, so that a row with a slip in it is not taken for prose.
func (r bareRow) isRow() bool {
	if isFrame(r.row) {
		return false
	}
	points, others := 0, 0
	for i := range len(r.text) {
		switch dottedLegend[r.text[i]] {
		case separator:
		case foreign:
			others++
		default:
			points++
		}
	}
	if r.number != noNumber {
		return points > 0 && points >= others
	}
	return points > 0 && points >= 2*others
}

func (r bareRow) isNumberedRow() bool { return r.number != noNumber && r.isRow() }

// isClean is true of a line that holds points and nothing else.
func (r bareRow) isClean() bool {
	points, err := dottedLegend.read(r.text, nil)
	return err == nil && points > 0
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
