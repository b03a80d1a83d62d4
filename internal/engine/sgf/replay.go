package sgf

import (
	"cmp"
	"fmt"
	"math/bits"
	"strings"

	"gridstake/internal/engine/board"
)

// A replay plays a main line as it stands, with no check of ko or of whose turn it is.
type replay struct {
	board    *board.Board // gives the size
	stones   stones
	captures board.Captures
	moves    int
	passed   bool // the last move was a pass
	opening  opening

	// The territory markup of the present position. It outlasts passes and comments, but not a new stone.
	blackMarks, whiteMarks marks
	badMark                error // an error only if this position turns out to be the last
}

// marks is the points of one node's TB, or its TW.
type marks struct {
	node   int // 0 if there are none
	points board.PointSet
}

// An opening follows the start of a game, to count Black's handicap stones.
type opening struct {
	declared int // HA
	over     bool
	setUp    int // the black stones before Black's first move, or -1 until then
	found    *Opening
}

func newReplay(record *Record) *replay {
	empty := record.Board
	r := &replay{board: empty, opening: opening{declared: record.Handicap, setUp: -1}}
	r.stones.set(rectangle{right: empty.Width(), bottom: empty.Height()}, board.Empty)
	return r
}

func (r *replay) apply(p property) error {
	switch p.name {
	case "B":
		return r.move(p, board.Black)
	case "W":
		return r.move(p, board.White)
	case "AB":
		return r.setUp(p, board.Black)
	case "AW":
		return r.setUp(p, board.White)
	case "AE":
		return r.setUp(p, board.Empty)
	case "TB":
		r.mark(p, &r.blackMarks)
	case "TW":
		r.mark(p, &r.whiteMarks)
	}
	return nil
}

func (r *replay) move(p property, c board.Color) error {
	r.moves++
	if r.moves > MaxMoves {
		return p.errorf(ErrTooLarge, "the main line has more moves than the limit of %d", MaxMoves)
	}
	written := withoutSpace(p.value)
	r.passed = r.isPass(written)
	r.followOpening(c)
	if r.passed {
		return nil
	}
	point, ok := parsePoint(written)
	if !ok {
		return p.errorf(ErrInvalid, "move %d is %s, but a point is two letters", r.moves, Quote(p.value))
	}
	if err := r.stones.play(r.board, point, c, &r.captures); err != nil {
		if o := r.opening.found; o != nil && o.Implied {
			err = fmt.Errorf("%w. HA has no AB, so its stones were put on the star points: give them as AB", err)
		}
		return p.errorf(ErrInvalid, "move %d, %s[%s], cannot be played: %v", r.moves, p.name, written, err)
	}
	r.dropMarksBefore(p.node)
	return nil
}

// followOpening is called before each move, and ends the opening at White's first.
// White may pass while Black places a declared handicap.
func (r *replay) followOpening(mover board.Color) {
	o := &r.opening
	if o.over {
		return
	}
	black := r.stones[board.Black].Len()
	if o.setUp < 0 {
		o.setUp = black
	}
	if mover == board.Black || r.passed && black < o.declared {
		return
	}
	o.over = true
	if !r.stones[board.White].Empty() {
		return
	}
	o.found = &Opening{SetUp: o.setUp, Stones: black}
	if black == 0 {
		for _, p := range fixedHandicap(r.board, o.declared) {
			r.stones.set(rectangle{p.X, p.Y, p.X + 1, p.Y + 1}, board.Black)
			o.found.Implied = true
		}
	}
}

// fixedHandicap returns the points of the Go Text Protocol's fixed_handicap, or nil where it defines none.
func fixedHandicap(on *board.Board, stones int) []board.Point {
	side := on.Width()
	hasMiddle := side%2 == 1 && side >= 9
	if side != on.Height() || side < 7 || side > 25 || stones > 9 || stones > 4 && !hasMiddle {
		return nil
	}
	near := 3
	if side < 13 {
		near = 2
	}
	middle, far := side/2, side-1-near
	points := []board.Point{
		{X: near, Y: far}, {X: far, Y: near}, {X: near, Y: near}, {X: far, Y: far},
		{X: near, Y: middle}, {X: far, Y: middle}, {X: middle, Y: far}, {X: middle, Y: near},
	}
	if stones > 4 && stones%2 == 1 {
		return append(points[:stones-1], board.Point{X: middle, Y: middle})
	}
	return points[:stones]
}

func (r *replay) isPass(written string) bool {
	ttIsPass := max(r.board.Width(), r.board.Height()) <= usualSide
	return written == "" || written == "tt" && ttIsPass || strings.EqualFold(written, "pass")
}

func (r *replay) setUp(p property, c board.Color) error {
	area, err := r.rectangle(p)
	if err != nil || area == (rectangle{}) {
		return err
	}
	r.stones.set(area, c)
	r.dropMarksBefore(p.node)
	return nil
}

func (r *replay) mark(p property, m *marks) {
	if m.node != p.node {
		*m = marks{node: p.node}
	}
	area, err := r.rectangle(p)
	r.badMark = cmp.Or(r.badMark, err)
	for y := area.top; y < area.bottom; y++ {
		m.points[y] |= area.columns()
	}
}

// dropMarksBefore spares the node's own marks, as the properties of a node come in any order.
func (r *replay) dropMarksBefore(node int) {
	for _, m := range [...]*marks{&r.blackMarks, &r.whiteMarks} {
		if m.node != 0 && m.node != node {
			*m = marks{}
		}
	}
	if !r.marked() {
		r.badMark = nil
	}
}

func (r *replay) marked() bool { return r.blackMarks.node != 0 || r.whiteMarks.node != 0 }

// finish puts the last position into record.
func (r *replay) finish(record *Record) error {
	record.Captures, record.Opening, record.EndsInPass = r.captures, r.opening.found, r.passed
	for p := range r.board.Points() {
		record.Board.Set(p, r.stones.at(p))
	}
	black, white := r.blackMarks.points, r.whiteMarks.points
	record.Marks[board.Black], record.Marks[board.White] = black, white
	record.Marked = !black.Or(white).Empty()
	record.EmptyMarks = r.marked() && !record.Marked
	record.Dead = black.And(r.stones[board.White]).Or(white.And(r.stones[board.Black])).Sorted()
	return r.badMark
}

// rectangle reads one value of a list of points: nothing, a point, or two opposite corners.
func (r *replay) rectangle(p property) (rectangle, error) {
	written := withoutSpace(p.value)
	if written == "" {
		return rectangle{}, nil
	}
	first, second, compressed := strings.Cut(written, ":")
	if !compressed {
		second = first
	}
	a, okA := parsePoint(first)
	b, okB := parsePoint(second)
	if !okA || !okB {
		return rectangle{}, p.errorf(ErrInvalid, "%s holds %s, but a point is two letters", p.name, Quote(p.value))
	}
	if err := cmp.Or(r.board.Check(a), r.board.Check(b)); err != nil {
		return rectangle{}, p.errorf(ErrInvalid, "in %s[%s], %v", p.name, written, err)
	}
	return rectangle{min(a.X, b.X), min(a.Y, b.Y), max(a.X, b.X) + 1, max(a.Y, b.Y) + 1}, nil
}

func parsePoint(written string) (p board.Point, ok bool) {
	if len(written) != 2 || !isLetter(written[0]) || !isLetter(written[1]) {
		return p, false
	}
	return board.Point{X: coordinate(written[0]), Y: coordinate(written[1])}, true
}

func coordinate(letter byte) int {
	if letter >= 'a' {
		return int(letter - 'a')
	}
	return int(letter-'A') + 26
}

// withoutSpace mends a point that was padded, or broken by a mailer's line wrap.
func withoutSpace(value string) string {
	return strings.Map(func(r rune) rune {
		if isSpace(r) {
			return -1
		}
		return r
	}, value)
}

// A rectangle includes its left column and top row, and not its right and bottom ones.
type rectangle struct{ left, top, right, bottom int }

func (r rectangle) columns() uint64 { return 1<<r.right - 1<<r.left }

// stones is the board during a replay: the points of each colour, Empty too. It works a row at a time,
// because a small record can ask 20,000 times for the liberties of a chain that fills the board.
type stones [board.White + 1]board.PointSet

func (s *stones) set(area rectangle, c board.Color) {
	columns := area.columns()
	for y := area.top; y < area.bottom; y++ {
		s[board.Empty][y] &^= columns
		s[board.Black][y] &^= columns
		s[board.White][y] &^= columns
		s[c][y] |= columns
	}
}

func (s *stones) at(p board.Point) board.Color {
	switch {
	case s[board.Black].Has(p):
		return board.Black
	case s[board.White].Has(p):
		return board.White
	default:
		return board.Empty
	}
}

// play puts a stone on p, takes off the chains left without a liberty, and adds them to captures.
// A suicide counts as a capture by the opponent. It uses grid only for its size.
func (s *stones) play(grid *board.Board, p board.Point, c board.Color, captures *board.Captures) error {
	if err := grid.Check(p); err != nil {
		return err
	}
	if s.at(p) != board.Empty {
		return fmt.Errorf("%v %w", p, board.ErrOccupied)
	}
	s.set(rectangle{p.X, p.Y, p.X + 1, p.Y + 1}, c)
	var chain board.PointSet
	for q := range grid.Neighbours(p) {
		if s.at(q) == c.Opponent() && !chain.Has(q) {
			captures.Add(c, s.takeIfSurrounded(q, &chain))
		}
	}
	captures.Add(c.Opponent(), s.takeIfSurrounded(p, &chain))
	return nil
}

// takeIfSurrounded takes off the chain on p if it has no liberty, and returns how many stones it took.
// It leaves in chain the stones that it looked at.
func (s *stones) takeIfSurrounded(p board.Point, chain *board.PointSet) (taken int) {
	own, empty := &s[s.at(p)], &s[board.Empty]
	*chain = board.PointSet{}
	chain[p.Y] = 1 << p.X
	for grew := uint64(1) << p.Y; grew != 0; {
		y := bits.TrailingZeros64(grew)
		grew &^= 1 << y
		row := chain[y]
		for before := uint64(0); row != before; {
			before = row
			row |= (row<<1 | row>>1) & own[y]
		}
		chain[y] = row
		if (row<<1|row>>1)&empty[y] != 0 {
			return 0
		}
		for next := y - 1; next <= y+1; next += 2 {
			if uint(next) >= maxSide {
				continue
			}
			if row&empty[next] != 0 {
				return 0
			}
			if joined := row & own[next] &^ chain[next]; joined != 0 {
				chain[next] |= joined
				grew |= 1 << next
			}
		}
	}
	for y, row := range chain {
		taken += bits.OnesCount64(row)
		own[y] &^= row
		empty[y] |= row
	}
	return taken
}
