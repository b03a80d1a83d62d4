package tiling

// period is the thickness that 3 x 2 and 2 x 3 bricks both fill.
const period = 6

// bands tiles any board as a small core around the defect, found by search, and up to four bands of
// bricks, each a multiple of period thick. So the tile on any square is known in constant time.
//
//	+------+-------+-------+
//	|      | above |       |
//	|      +-------+       |
//	| left | core  | right |
//	|      +-------+       |
//	|      | below |       |
//	+------+-------+-------+
type bands struct {
	board rectangle
	core  Window
	cover *cover // of the core, counted from its top-left square
}

// newBands takes a board that has a tiling.
func newBands(board rectangle) *bands {
	var core Window
	core.X, core.Width = coreSpan(board.width, board.defect.X)
	core.Y, core.Height = coreSpan(board.height, board.defect.Y)

	// A core that is 5 thick can have the defect one square in from its near end, where the board
	// does not. A period further back, the defect is still inside it and harmless.
	if board.part(core).checkShape() != nil {
		if core.Width > core.Height {
			core.X -= period
		} else {
			core.Y -= period
		}
	}
	return &bands{board, core, search(board.part(core))}
}

// coreSpan places the core along one side so that it holds the defect, and leaves a multiple of
// period both before and after it.
func coreSpan(side, defect int64) (start, length int64) {
	length = min(side, period+side%period)
	return min(defect-defect%period, side-length), length
}

func (b *bands) tiles(window Window, yield func(Tile) bool) {
	// A tile's first square can be a row above its others, and a column to either side.
	scan := b.board.clip(Window{window.X - 1, window.Y - 1, window.Width + 2, window.Height + 1})
	for y := scan.Y; y < scan.bottom(); y++ {
		for x := scan.X; x < scan.right(); x++ {
			s := Square{x, y}
			if b.board.hasDefect && s == b.board.defect {
				continue
			}
			if t := b.tileOn(s); t.first() == s && window.shows(t) && !yield(t) {
				return
			}
		}
	}
}

// Tiles that share an edge have boxes at most 2 apart each way, and not 2 apart both ways.
// No such offset is 0 under this sum.
func (*bands) color(t Tile) int { return int((t.X + 3*t.Y) % MaxColors) }

func (b *bands) tileOn(s Square) Tile {
	core := &b.core
	switch {
	case s.X < core.X:
		return bandTile(s, b.board.height)
	case s.X >= core.right():
		return bandTile(Square{s.X - core.right(), s.Y}, b.board.height).moved(core.right(), 0)
	case s.Y < core.Y:
		return bandTile(Square{s.Y, s.X - core.X}, core.Width).transposed().moved(core.X, 0)
	case s.Y >= core.bottom():
		return bandTile(Square{s.Y - core.bottom(), s.X - core.X}, core.Width).transposed().moved(core.X, core.bottom())
	default:
		return b.cover[s.Y-core.Y][s.X-core.X].moved(core.X, core.Y)
	}
}

// bandTile returns the tile on s in an upright band whose top-left square is 0, 0. The bricks lie
// flat, two rows to a course. An odd height starts with one course of three rows, stood on end.
func bandTile(s Square, height int64) Tile {
	flatFrom := 3 * (height & 1)
	if s.Y < flatFrom {
		return brickTile(s.transposed()).transposed()
	}
	return brickTile(Square{s.X, s.Y - flatFrom}).moved(0, flatFrom)
}

// brickTile returns the tile on s in a plane of 3 x 2 bricks, each of two tiles:
//
//	a a b
//	a b b
func brickTile(s Square) Tile {
	column, row := s.X%3, s.Y&1
	if column+row < 2 {
		return Tile{s.X - column, s.Y - row, BottomRight}
	}
	return Tile{s.X - column + 1, s.Y - row, TopLeft}
}

// maxCore is the longest side of a core.
const maxCore = 2*period - 1

// A cover holds the tile on each square of a core, by row and then column.
type cover [maxCore][maxCore]Tile

// An occupancy has a bit for each square of a core that needs no further tile.
type occupancy [maxCore]uint16

func (o *occupancy) has(s Square) bool { return o[s.Y]>>s.X&1 == 1 }
func (o *occupancy) add(s Square)      { o[s.Y] |= 1 << s.X }

// search tiles a core that has a tiling, depth first. The order in which it tries tiles decides
// which tiling it finds, and so must never change.
func search(core rectangle) *cover {
	var taken occupancy
	if core.hasDefect {
		taken.add(core.defect)
	}
	s := searcher{core: core.whole(), deadEnds: map[occupancy]bool{}}
	if !s.extend(taken, Square{}) {
		panic("tiling: the rule allows a core that has no tiling")
	}
	return &s.cover
}

type searcher struct {
	core     Window
	deadEnds map[occupancy]bool
	cover    cover
}

// extend covers what is not yet taken, all of which lies at or after next in reading order.
func (s *searcher) extend(taken occupancy, next Square) bool {
	for s.core.Contains(next) && taken.has(next) {
		next.X++
		if next.X == s.core.Width {
			next = Square{0, next.Y + 1}
		}
	}
	if !s.core.Contains(next) {
		return true
	}
	if s.deadEnds[taken] {
		return false
	}
	for _, tile := range tilesStartingAt(next) {
		if after, fits := s.place(tile, taken); fits && s.extend(after, next) {
			for _, square := range tile.Squares() {
				s.cover[square.Y][square.X] = tile
			}
			return true
		}
	}
	s.deadEnds[taken] = true
	return false
}

func (s *searcher) place(tile Tile, taken occupancy) (after occupancy, fits bool) {
	for _, square := range tile.Squares() {
		if !s.core.Contains(square) || taken.has(square) {
			return taken, false
		}
		taken.add(square)
	}
	return taken, true
}

func tilesStartingAt(s Square) [4]Tile {
	return [4]Tile{{s.X, s.Y, BottomRight}, {s.X, s.Y, BottomLeft}, {s.X, s.Y, TopRight}, {s.X - 1, s.Y, TopLeft}}
}
