package geometry

import (
	"math"
	"math/bits"

	"gridstake/internal/land"
)

// The search for free land knows a plot by its top-left corner, so most rectangles in this file are sets of corners.
// Corners are grouped into cells, which are examined one at a time, and cells into blocks, which are cached.
const (
	cellSide   = 32 // corners, so that a row of a cell is a uint32
	blockCells = 8  // along each side, so that a set of a block's cells is a uint64
	blockSide  = blockCells * cellSide

	// exactWithin is the distance up to which the search returns the very nearest plot.
	exactWithin = 64
)

// An OverlapSearch visits the entries that overlap a plot, until visit returns false.
type OverlapSearch func(p land.Plot, visit func(Entry) bool)

// NearestFree returns a plot of the same size that overlaps no claim, is moved by at most maxShift along each axis,
// and lies inside the bounds. It reports false only if there is none. The greatest maxShift is 16,000.
//
// If the nearest such plot is at most 64 squares away, it returns that: the one with the least dx² + dy², then the
// least y, then the least x. Otherwise it returns the nearest in the nearest cell that has one, which is less than
// 44 squares farther, the diagonal of a cell. The cache only skips cells that are full, so it never alters the choice.
func (f *Finder) NearestFree(claims OverlapSearch, p land.Plot, maxShift int32, bounds land.Plot) (land.Plot, bool) {
	s := &search{cache: f, claims: claims, from: p.Min, size: size{p.Width(), p.Height()}}
	if s.width > bounds.Width() || s.height > bounds.Height() {
		return land.Plot{}, false
	}
	inBounds := land.Plot{Min: bounds.Min, Max: offset(bounds.Max, 1-s.width, 1-s.height)}
	if s.allowed = inBounds.Intersection(square(offset(p.Min, -maxShift, -maxShift), 2*maxShift+1)); s.allowed.Empty() {
		return land.Plot{}, false
	}
	blocks := make([]block, 0, 81) // enough for a maxShift of 1,000
	for origin := range blocksOf(s.allowed) {
		blocks = append(blocks, block{origin: origin, nearest: s.nearestInRow(1, origin, blockSide)})
	}
	best, limit := noShift, noShift
	for b := s.nearestBlock(blocks, limit); b != nil; b = s.nearestBlock(blocks, limit) {
		if best = min(best, s.examineNearestCell(b)); best != noShift {
			limit = min(best, shiftOf(0, exactWithin)+1) // That is the last shift of its length.
		}
	}
	if best == noShift {
		return land.Plot{}, false
	}
	return s.covered(square(best.apply(s.from), 1)), true
}

// A search is one call of NearestFree.
type search struct {
	cache  *Finder
	claims OverlapSearch
	from   land.Coord // the corner that was asked for
	size
	allowed land.Plot // the corners within maxShift and the bounds
}

type size struct{ width, height int32 }

// A block is what a search has left to do in one. It is loaded from the cache only if it may have the nearest cell.
type block struct {
	origin  land.Coord
	loaded  bool
	cells   uint64 // that may have a free corner, and have not been examined
	nearest shift  // to any corner of those cells or, until it is loaded, of the whole block
}

// nearestBlock returns the block with the nearest cell, or nil if none is nearer than a limit.
func (s *search) nearestBlock(blocks []block, limit shift) (nearest *block) {
	for i := range blocks {
		b := &blocks[i]
		if b.nearest < limit && !b.loaded {
			query := fullCells{size: s.size, within: square(b.origin, blockSide).Intersection(s.allowed)}
			s.setCells(b, cellsOverlapping(b.origin, s.allowed)&^s.cache.lookUp(b.origin, query))
		}
		if b.nearest < limit {
			nearest, limit = b, b.nearest
		}
	}
	return nearest
}

func (s *search) setCells(b *block, cells uint64) {
	b.loaded, b.cells, b.nearest = true, cells, noShift
	for origin := b.origin; cells != 0; origin.Y, cells = origin.Y+cellSide, cells>>blockCells {
		if row := uint8(cells); row != 0 {
			b.nearest = min(b.nearest, s.nearestInRow(uint32(row), origin, cellSide))
		}
	}
}

// examineNearestCell returns the least shift to a free corner of that cell. If there is none, it tells the cache.
func (s *search) examineNearestCell(b *block) shift {
	cell := square(alignDown(b.nearest.apply(s.from), cellSide), cellSide)
	found, blockedByOne := s.nearestFreeIn(cell.Intersection(s.allowed))
	examined := cellsOverlapping(b.origin, cell) | cellsInside(b.origin, blockedByOne)
	s.setCells(b, b.cells&^examined)
	if found == noShift {
		full := fullCells{s.size, square(b.origin, blockSide), examined}
		if !s.allowed.Contains(cell) { // The rest of the cell may be free.
			full.within = full.within.Intersection(s.allowed)
		}
		s.cache.add(b.origin, full)
	}
	return found
}

// nearestFreeIn returns the least shift to a free corner, among some that share a cell. If it comes upon a claim that
// blocks them all, it also returns every corner that this claim blocks.
func (s *search) nearestFreeIn(corners land.Plot) (found shift, blockedByOne land.Plot) {
	free := make([]uint32, corners.Height()) // a bit for each corner that no claim is known to block
	for y := range free {
		free[y] = bitRange(0, corners.Width())
	}
	// One query for all the corners is usually quickest. But a large plot may overlap millions of claims, of which a
	// few block as much as all. So past this many claims, it tests one corner at a time, for which one is enough.
	budget := 64 + 16384/(int64(s.width)*int64(s.height))
	markBlocked := func(e Entry) bool {
		blocked := s.cornersOverlapping(e.Plot)
		part := blocked.Intersection(corners)
		keep := ^bitRange(part.Min.X-corners.Min.X, part.Max.X-corners.Min.X)
		rows := free[part.Min.Y-corners.Min.Y : part.Max.Y-corners.Min.Y]
		for y := range rows {
			rows[y] &= keep
		}
		if budget--; part == corners {
			blockedByOne, budget = blocked, 0
		}
		return budget > 0
	}
	for tested := corners; ; tested, budget = square(found.apply(s.from), 1), 1 {
		s.claims(s.covered(tested), markBlocked)
		found = noShift
		for y, row := range free {
			if row != 0 {
				found = min(found, s.nearestInRow(row, offset(corners.Min, 0, int32(y)), 1))
			}
		}
		if budget > 0 || found == noShift { // The query saw every claim, or no corner is left.
			return found, blockedByOne
		}
	}
}

// nearestInRow returns the least shift into a row of squares that starts at origin. The row has a bit for each square
// that counts, the lowest for the leftmost, and at least one is set.
func (s *search) nearestInRow(row uint32, origin land.Coord, side int32) shift {
	start := offset(origin, -s.from.X, -s.from.Y)
	dy := min(max(0, start.Y), start.Y+side-1)
	into := func(square int) shift {
		dx := start.X + int32(square)*side
		return shiftOf(min(max(0, dx), dx+side-1), dy)
	}
	nearest, toTheLeft := noShift, bitRange(0, min(max(-start.X>>bits.TrailingZeros32(uint32(side)), 0), 32))
	if left := row & toTheLeft; left != 0 {
		nearest = into(bits.Len32(left) - 1)
	}
	if right := row &^ toTheLeft; right != 0 {
		nearest = min(nearest, into(bits.TrailingZeros32(right)))
	}
	return nearest
}

// covered returns the land that a plot of this size covers with its corner at any of these.
func (s size) covered(corners land.Plot) land.Plot {
	return land.Plot{Min: corners.Min, Max: offset(corners.Max, s.width-1, s.height-1)}
}

// cornersOverlapping returns the corners on the grid at which a plot of this size overlaps p.
func (s size) cornersOverlapping(p land.Plot) land.Plot {
	x, y := max(p.Min.X, s.width-1-land.MaxCoord), max(p.Min.Y, s.height-1-land.MaxCoord) // to prevent an overflow
	return land.Plot{Min: land.Coord{X: x - s.width + 1, Y: y - s.height + 1}, Max: p.Max}
}

// A shift is a move by (dx, dy), packed so that shifts compare by dx² + dy², then by dy, then by dx.
type shift uint64

const (
	noShift   shift = math.MaxUint64
	shiftBias       = 1 << 15 // makes dx and dy positive
)

func shiftOf(dx, dy int32) shift {
	return shift(dx*dx+dy*dy)<<32 | shift(dy+shiftBias)<<16 | shift(dx+shiftBias)
}

func (s shift) apply(c land.Coord) land.Coord {
	return offset(c, int32(uint16(s))-shiftBias, int32(uint16(s>>16))-shiftBias)
}

func offset(c land.Coord, dx, dy int32) land.Coord { return land.Coord{X: c.X + dx, Y: c.Y + dy} }

func square(origin land.Coord, side int32) land.Plot {
	return land.Plot{Min: origin, Max: offset(origin, side, side)}
}

// alignDown rounds down to a multiple of n, which is a power of two.
func alignDown(c land.Coord, n int32) land.Coord { return land.Coord{X: c.X & -n, Y: c.Y & -n} }

// bitRange sets the bits from one up to another, which are from 0 to 32.
func bitRange(from, to int32) uint32 { return uint32(uint64(1)<<(to&63) - uint64(1)<<(from&63)) }
