package tiling

import (
	"errors"
	"fmt"
)

// A rectangle is a board that may or may not have a tiling.
type rectangle struct {
	width, height int64
	defect        Square
	hasDefect     bool
}

func (r rectangle) whole() Window { return Window{0, 0, r.width, r.height} }

func (r rectangle) clip(w Window) Window {
	w.X, w.Width = clip(w.X, w.Width, r.width)
	w.Y, w.Height = clip(w.Y, w.Height, r.height)
	if w.Width == 0 || w.Height == 0 {
		w.Width, w.Height = 0, 0
	}
	return w
}

// clip returns the part of a span that lies in [0, side). Its length is 0 if there is none.
func clip(start, length, side int64) (int64, int64) {
	length = max(length, 0)
	if start < 0 {
		start, length = 0, max(start+length, 0)
	}
	start = min(start, side)
	return start, min(length, side-start)
}

// part returns w as a board of its own. If r has a defect, w must hold it.
func (r rectangle) part(w Window) rectangle {
	return rectangle{w.Width, w.Height, Square{r.defect.X - w.X, r.defect.Y - w.Y}, r.hasDefect}
}

// The ways in which New rejects a board.
var (
	ErrOffBoard   = errors.New("the defect is off the board")
	ErrUntileable = errors.New("the board has no tiling")
)

// A reasonError matches one of the sentinels, but its text is the reason alone.
type reasonError struct {
	kind   error
	reason string
}

func (e *reasonError) Error() string { return e.reason }
func (e *reasonError) Unwrap() error { return e.kind }

func (r rectangle) check() error {
	if min(r.width, r.height) < 1 || max(r.width, r.height) > MaxSide {
		return r.untileable("each side must be from 1 to %d", MaxSide)
	}
	if r.hasDefect && !r.whole().Contains(r.defect) {
		return &reasonError{ErrOffBoard, fmt.Sprintf(
			"the defect %v is off the %d x %d board: x runs from 0 to %d, and y from 0 to %d",
			r.defect, r.width, r.height, r.width-1, r.height-1)}
	}
	if err := r.checkArea(); err != nil {
		return err
	}
	return r.checkShape()
}

func (r rectangle) checkArea() error {
	const notThrees = "a tile covers 3 squares, and the number to cover is not a multiple of 3"
	// The area itself can overflow.
	switch spare := (r.width % 3) * (r.height % 3) % 3; {
	case spare == 0 && r.hasDefect:
		return r.untileable(notThrees + " (it would be without the defect)")
	case spare == 1 && !r.hasDefect:
		return r.untileable(notThrees + " (it would be with a defect)")
	case spare == 2:
		return r.untileable(notThrees + ", with a defect or without")
	}
	return nil
}

// checkShape knows every board whose area is right and that still has no tiling. The list is
// complete by the theorems of Chu and Johnsonbaugh (1986) and of Ash and Golomb (2004).
func (r rectangle) checkShape() error {
	long, short, defect := r.width, r.height, r.defect
	if short > long {
		long, short, defect = short, long, defect.transposed()
	}
	switch {
	case short == 1 && long > 1:
		return r.untileable("no tile fits on a board that is one square thick")
	case short == 2 && r.hasDefect && defect.X%3 == 2:
		return r.untileable("the defect and the tile beside it cut the board in two, " +
			"and neither part has a multiple of 3 squares")
	case short == 3 && long%2 == 1:
		return r.untileable("%d squares have an even x and an even y, "+
			"and each of the %d tiles can cover only one of them", long+1, long)
	case short == 5 && long == 5 && (defect.X%2 == 1 || defect.Y%2 == 1):
		return r.untileable("9 squares have an even x and an even y, " +
			"and each of the 8 tiles can cover only one of them, so the defect must be one too")
	case short == 5 && r.hasDefect && defect.Y == 2 && (defect.X == 1 || defect.X == long-2):
		return r.untileable("any tile on the square between the defect and the edge " +
			"strands a corner of the board")
	}
	return nil
}

func (r rectangle) untileable(format string, args ...any) error {
	board := fmt.Sprintf("the %d x %d board", r.width, r.height)
	if r.hasDefect {
		board += fmt.Sprintf(" with its defect at %v", r.defect)
	}
	return &reasonError{ErrUntileable, board + " cannot be tiled: " + fmt.Sprintf(format, args...)}
}
