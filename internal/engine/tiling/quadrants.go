package tiling

// quadrants is Golomb's divide and conquer for a square of side 2^k. A tile at the centre takes one
// square from each quadrant that lacks the defect, which leaves four smaller boards of the same kind.
type quadrants struct {
	side   int64
	defect Square
}

func (q quadrants) tiles(window Window, yield func(Tile) bool) {
	if q.side > 1 {
		block{0, 0, q.side, q.defect}.tilesIn(&window, yield)
	}
}

// Tiles at even coordinates fill the 2 x 2 blocks, which alternate like a chessboard. The rest are
// the centres of larger blocks, and no two of those touch.
func (quadrants) color(t Tile) int {
	if t.X&1 == 1 {
		return 2
	}
	return int((t.X/2 + t.Y/2) & 1)
}

// A block is a part of the board, of side 2^k and at least 2, whose hole is not its own to cover.
type block struct {
	x, y, side int64
	hole       Square
}

// tilesIn visits only the blocks that the window overlaps. It reports whether yield wants more.
func (b block) tilesIn(window *Window, yield func(Tile) bool) bool {
	bounds := Window{b.x, b.y, b.side, b.side}
	if !window.overlaps(bounds) {
		return true
	}
	if b.side == patternSide && window.encloses(bounds) {
		for _, t := range patterns[b.hole.Y-b.y][b.hole.X-b.x] {
			if !yield(t.moved(b.x, b.y)) {
				return false
			}
		}
		return true
	}
	centre := b.centre()
	if window.shows(centre) && !yield(centre) {
		return false
	}
	for corner := TopLeft; corner <= BottomRight && b.side > 2; corner++ {
		if !b.quadrant(corner, centre).tilesIn(window, yield) {
			return false
		}
	}
	return true
}

// centre returns the tile in the middle of b, whose gap is in the quadrant of the hole.
func (b block) centre() Tile {
	half := b.side >> 1
	t := Tile{X: b.x + half - 1, Y: b.y + half - 1}
	if b.hole.X > t.X {
		t.Gap |= TopRight
	}
	if b.hole.Y > t.Y {
		t.Gap |= BottomLeft
	}
	return t
}

func (b block) quadrant(corner Gap, centre Tile) block {
	half := b.side >> 1
	if corner != centre.Gap {
		b.hole = centre.corner(corner)
	}
	return block{b.x + int64(corner&1)*half, b.y + int64(corner>>1)*half, half, b.hole}
}

const patternSide = 8

// patterns holds the tiles of a small block at 0, 0, by the row and column of its hole.
// Nearly all tiles are in such blocks, and reading them out is much faster than dividing down to them.
var patterns = func() (byHole [patternSide][patternSide][]Tile) {
	for y := range int64(patternSide) {
		for x := range int64(patternSide) {
			byHole[y][x] = block{0, 0, patternSide, Square{x, y}}.appendTiles(nil)
		}
	}
	return byHole
}()

func (b block) appendTiles(tiles []Tile) []Tile {
	centre := b.centre()
	tiles = append(tiles, centre)
	for corner := TopLeft; corner <= BottomRight && b.side > 2; corner++ {
		tiles = b.quadrant(corner, centre).appendTiles(tiles)
	}
	return tiles
}
