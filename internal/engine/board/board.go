// Package board is a Go board: stones on a grid, their chains, and sets of points.
package board

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
)

// A Color is what stands on a point, or who owns it.
type Color uint8

// The colours are bits, so a set of them is their union.
const (
	Empty Color = iota
	Black
	White
)

// Opponent returns the other player's colour. c must be Black or White.
func (c Color) Opponent() Color { return c ^ (Black | White) }

// String names c as an owner: BLACK, WHITE or NONE.
func (c Color) String() string { return [...]string{"NONE", "BLACK", "WHITE"}[c] }

// A Point counts columns from the left and rows from the top, both from 0.
type Point struct{ X, Y int }

func (p Point) String() string { return fmt.Sprintf("(%d, %d)", p.X, p.Y) }

// Steps lead from a point to its four neighbours, clockwise.
var Steps = [...]Point{{X: 1}, {Y: 1}, {X: -1}, {Y: -1}}

// Plus returns the point one step on.
func (p Point) Plus(step Point) Point { return Point{p.X + step.X, p.Y + step.Y} }

// Minus returns the point one step back.
func (p Point) Minus(step Point) Point { return Point{p.X - step.X, p.Y - step.Y} }

// A Board is a rectangle of points. It is not safe to change one while another goroutine reads it.
type Board struct {
	width, height int
	cells         []Color // row after row
}

// New returns an empty board. Both sides must be at least 1.
func New(width, height int) *Board {
	return &Board{width, height, make([]Color, width*height)}
}

// Draw is the inverse of Rows, for boards that are written in source code.
// It panics unless the rows are equally long and hold only 'B', 'W' and '.'.
func Draw(rows ...string) *Board {
	b := New(len(rows[0]), len(rows))
	for y, row := range rows {
		if len(row) != b.width {
			panic(fmt.Sprintf("board: row %d has %d points, not %d", y, len(row), b.width))
		}
		for x := range len(row) {
			c := slices.Index(letters, row[x])
			if c < 0 {
				panic(fmt.Sprintf("board: row %d holds %q", y, row[x]))
			}
			b.Set(Point{x, y}, Color(c))
		}
	}
	return b
}

var letters = []byte{Empty: '.', Black: 'B', White: 'W'}

// Rows draws the board from the top down, in 'B', 'W' and '.'.
func (b *Board) Rows() []string {
	rows := make([]string, b.height)
	text := make([]byte, b.width)
	for y := range rows {
		for x, c := range b.Row(y) {
			text[x] = letters[c]
		}
		rows[y] = string(text)
	}
	return rows
}

// Width is the number of columns.
func (b *Board) Width() int { return b.width }

// Height is the number of rows.
func (b *Board) Height() int { return b.height }

// Contains reports whether p is on the board.
func (b *Board) Contains(p Point) bool {
	return uint(p.X) < uint(b.width) && uint(p.Y) < uint(b.height)
}

// At returns what stands on p, which must be on the board.
func (b *Board) At(p Point) Color { return b.cells[p.Y*b.width+p.X] }

// Set puts c on p, which must be on the board, and captures nothing.
func (b *Board) Set(p Point, c Color) { b.cells[p.Y*b.width+p.X] = c }

// Row returns row y itself, not a copy.
func (b *Board) Row(y int) []Color { return b.cells[y*b.width : (y+1)*b.width] }

// Clone returns a copy that shares nothing with b.
func (b *Board) Clone() *Board { return &Board{b.width, b.height, slices.Clone(b.cells)} }

// Points yields every point, sorted by X and then Y.
func (b *Board) Points() iter.Seq[Point] {
	return func(yield func(Point) bool) {
		for x := range b.width {
			for y := range b.height {
				if !yield(Point{x, y}) {
					return
				}
			}
		}
	}
}

// Neighbours yields the two to four points that are side by side with p.
func (b *Board) Neighbours(p Point) iter.Seq[Point] {
	return func(yield func(Point) bool) {
		for _, q := range [...]Point{{p.X - 1, p.Y}, {p.X, p.Y - 1}, {p.X, p.Y + 1}, {p.X + 1, p.Y}} {
			if b.Contains(q) && !yield(q) {
				return
			}
		}
	}
}

// The ways in which a point can be wrong for what is asked of it.
var (
	ErrOffBoard = errors.New("off the board")
	ErrOccupied = errors.New("already holds a stone")
	ErrNoStone  = errors.New("holds no stone")
)

// Captures counts the stones taken by each player.
type Captures struct{ Black, White int }

// Add credits n stones to the player who took them.
func (c *Captures) Add(taker Color, n int) {
	if taker == Black {
		c.Black += n
	} else {
		c.White += n
	}
}

// A Chain is stones of one colour that are joined side by side.
type Chain struct {
	Color  Color
	Stones []Point // sorted by X, then Y
}

// Compare orders points by X, then Y.
func Compare(p, q Point) int { return cmp.Or(cmp.Compare(p.X, q.X), cmp.Compare(p.Y, q.Y)) }

// Chains returns every chain, in the order of their first stones.
func (b *Board) Chains() []Chain {
	var chains []Chain
	rest := b.Clone()
	chainOf := make([]int32, len(b.cells))
	for p := range b.Points() { // In this order, each chain's stones come out sorted.
		if b.At(p) == Empty {
			continue
		}
		if rest.At(p) != Empty {
			rest.Fill(p, Empty, func(run Run) {
				for x := run.Left; x < run.Right; x++ {
					chainOf[run.Y*b.width+x] = int32(len(chains))
				}
			})
			chains = append(chains, Chain{Color: b.At(p)})
		}
		chain := &chains[chainOf[p.Y*b.width+p.X]]
		chain.Stones = append(chain.Stones, p)
	}
	return chains
}

// Check returns an error that wraps ErrOffBoard unless p is on the board.
func (b *Board) Check(p Point) error {
	if !b.Contains(p) {
		return fmt.Errorf("%v is %w, which is %d x %d", p, ErrOffBoard, b.width, b.height)
	}
	return nil
}

// Lift takes off the whole chain of each of the stones. After an error the board is unchanged.
func (b *Board) Lift(stones []Point) error {
	for _, p := range stones {
		if err := b.Check(p); err != nil {
			return err
		}
		if b.At(p) == Empty {
			return fmt.Errorf("%v %w", p, ErrNoStone)
		}
	}
	for _, p := range stones {
		b.Fill(p, Empty, nil)
	}
	return nil
}

// A Run is the points of row Y from column Left up to, but not including, column Right.
type Run struct{ Y, Left, Right int }

// Fill recolours p and all that is joined to it in the same colour: a chain, or an empty region.
// It shows visit, which may be nil, each run that it recoloured, and returns the union of the
// colours that border them, less the bits of to.
//
// It works run by run and breadth first, so its time is linear and it holds only the front of the fill.
func (b *Board) Fill(p Point, to Color, visit func(Run)) (border Color) {
	from := b.At(p)
	if from == to {
		return Empty
	}
	// seeds are the first cells of runs that are yet to fill. They start out on the stack, as most fills are tiny.
	seeds := append(make([]int32, 0, 16), int32(p.Y*b.width+p.X))
	next := make([]int32, 0, 16)
	for len(seeds) > 0 {
		for _, seed := range seeds {
			if b.cells[seed] != from {
				continue
			}
			run := b.fillRun(int(seed), to)
			if visit != nil {
				visit(run)
			}
			var around Color
			next, around = b.lookAround(run, from, next)
			border |= around
		}
		seeds, next = next, seeds[:0]
	}
	return border &^ to
}

// lookAround returns the union of the colours beside a run, but for the colour from.
// Where it finds that, it appends a seed for each stretch.
func (b *Board) lookAround(run Run, from Color, seeds []int32) (_ []int32, around Color) {
	row := b.Row(run.Y)
	if run.Left > 0 {
		around |= row[run.Left-1]
	}
	if run.Right < len(row) {
		around |= row[run.Right]
	}
	for _, y := range [...]int{run.Y - 1, run.Y + 1} {
		if uint(y) >= uint(b.height) {
			continue
		}
		start, inStretch := y*b.width+run.Left, false
		for i, c := range b.Row(y)[run.Left:run.Right] {
			if c == from && !inStretch {
				seeds = append(seeds, int32(start+i))
			}
			inStretch = c == from
			if !inStretch {
				around |= c
			}
		}
	}
	return seeds, around
}

// fillRun recolours the longest run of one colour through a cell.
func (b *Board) fillRun(cell int, to Color) Run {
	y := cell / b.width
	row := b.Row(y)
	left := cell - y*b.width
	from, right := row[left], left
	for ; right < len(row) && row[right] == from; right++ {
		row[right] = to
	}
	for ; left > 0 && row[left-1] == from; left-- {
		row[left-1] = to
	}
	return Run{y, left, right}
}
