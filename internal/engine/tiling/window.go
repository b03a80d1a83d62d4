package tiling

// A Window is Width x Height squares, of which X, Y is the top-left one.
type Window struct{ X, Y, Width, Height int64 }

// Contains reports whether s is one of w's squares.
func (w Window) Contains(s Square) bool {
	return within(s.X, w.X, w.Width) && within(s.Y, w.Y, w.Height)
}

// within compares a distance, which always fits a uint64, where start+length could overflow.
func within(at, start, length int64) bool {
	return at >= start && length > 0 && uint64(at-start) < uint64(length)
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

// The methods below are for windows on a board, whose sums cannot overflow.

func (w Window) right() int64  { return w.X + w.Width }
func (w Window) bottom() int64 { return w.Y + w.Height }

func (w Window) overlaps(v Window) bool {
	return v.X < w.right() && w.X < v.right() && v.Y < w.bottom() && w.Y < v.bottom()
}

func (w Window) encloses(v Window) bool {
	return w.X <= v.X && v.right() <= w.right() && w.Y <= v.Y && v.bottom() <= w.bottom()
}

// shows reports whether t covers a square of w.
func (w Window) shows(t Tile) bool {
	if w.encloses(Window{t.X, t.Y, 2, 2}) {
		return true
	}
	s := t.Squares()
	return w.Contains(s[0]) || w.Contains(s[1]) || w.Contains(s[2])
}
