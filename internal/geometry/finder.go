package geometry

import (
	"iter"
	"slices"

	"gridstake/internal/land"
)

// A Finder looks for free land on one asteroid, and caches which cells it has found full. A new claim leaves that
// true, but the caller must report all land that becomes free to Invalidate. The zero Finder is ready for use.
type Finder struct {
	blocks map[land.Coord][]fullCells // by the block's origin, the oldest first
	// A plot that is longer than a block can be let in by land that is freed far away. So rather than look for the
	// entries that it affects, Invalidate drops those of all such sizes. These are the blocks that have any.
	withLongSizes map[land.Coord]bool
}

// maxEntries limits the entries of one block, and so its memory, to 4 KiB.
const maxEntries = 128

// A fullCells is an entry of the cache. It says that no plot of this size is free with its corner in these cells of a
// block, and so no plot that is at least as wide and as high.
type fullCells struct {
	size
	within land.Plot // the corners that this holds for: the whole block, unless maxShift or the bounds cut a cell
	cells  uint64    // a byte for each row, the lowest for the top
}

// implies reports whether a cell that is full in the sense of e is also full in the sense of other.
func (e *fullCells) implies(other *fullCells) bool {
	return e.width <= other.width && e.height <= other.height && e.within.Contains(other.within)
}

func (s size) isLong() bool { return max(s.width, s.height) > blockSide }

// Blocks is the number of blocks in the cache. It never falls.
func (f *Finder) Blocks() int { return len(f.blocks) }

// lookUp returns the cells of a block that are known to be full, for the size and the corners of a query.
func (f *Finder) lookUp(origin land.Coord, query fullCells) (cells uint64) {
	entries := f.blocks[origin]
	for i := range entries {
		if entries[i].implies(&query) {
			cells |= entries[i].cells
		}
	}
	return cells
}

// add puts an entry in a block, in place of what it implies.
func (f *Finder) add(origin land.Coord, full fullCells) {
	if f.blocks == nil {
		f.blocks, f.withLongSizes = map[land.Coord][]fullCells{}, map[land.Coord]bool{}
	}
	entries := f.blocks[origin]
	kept := entries[:0]
	for _, e := range entries {
		if e.size == full.size && e.within == full.within {
			full.cells |= e.cells
		}
		if full.implies(&e) {
			e.cells &^= full.cells
		}
		if e.cells != 0 {
			kept = append(kept, e)
		}
	}
	if len(kept) == maxEntries {
		kept = slices.Delete(kept, 0, 1)
	}
	f.blocks[origin] = append(kept, full)
	if full.isLong() {
		f.withLongSizes[origin] = true
	}
}

// Invalidate drops from the cache the cells in which a plot may fit now that some land is free. The finder may be nil.
func (f *Finder) Invalidate(freed land.Plot) {
	if f == nil {
		return
	}
	for origin := range f.withLongSizes {
		f.blocks[origin] = slices.DeleteFunc(f.blocks[origin], fullCells.isLong)
	}
	clear(f.withLongSizes)

	affected := size{blockSide, blockSide}.cornersOverlapping(freed)
	if affected.LongestSide() > 8*blockSide { // It may have more blocks than the cache.
		for origin := range f.blocks {
			if affected.Overlaps(square(origin, blockSide)) {
				f.invalidateBlock(origin, freed)
			}
		}
		return
	}
	for origin := range blocksOf(affected) {
		f.invalidateBlock(origin, freed)
	}
}

func (f *Finder) invalidateBlock(origin land.Coord, freed land.Plot) {
	entries := f.blocks[origin]
	for i := range entries {
		entries[i].cells &^= cellsOverlapping(origin, entries[i].cornersOverlapping(freed))
	}
}

// blocksOf yields the origins of the blocks that have any of these corners.
func blocksOf(corners land.Plot) iter.Seq[land.Coord] {
	return func(yield func(land.Coord) bool) {
		first := alignDown(corners.Min, blockSide)
		for y := first.Y; y < corners.Max.Y; y += blockSide {
			for x := first.X; x < corners.Max.X; x += blockSide {
				if !yield(land.Coord{X: x, Y: y}) {
					return
				}
			}
		}
	}
}

// cellsOverlapping returns the cells of a block that have any of these corners.
func cellsOverlapping(origin land.Coord, corners land.Plot) uint64 {
	p := corners.Intersection(square(origin, blockSide))
	if p.Empty() {
		return 0
	}
	from, to := offset(p.Min, -origin.X, -origin.Y), offset(p.Max, cellSide-1-origin.X, cellSide-1-origin.Y)
	columns := uint64(bitRange(from.X/cellSide, to.X/cellSide)) * 0x0101010101010101 // in every row
	return columns & (1<<(to.Y/cellSide*blockCells) - 1<<(from.Y/cellSide*blockCells))
}

// cellsInside returns the cells of a block that have no other corners than these.
func cellsInside(origin land.Coord, corners land.Plot) uint64 {
	return cellsOverlapping(origin, land.Plot{
		Min: alignDown(offset(corners.Min, cellSide-1, cellSide-1), cellSide),
		Max: alignDown(corners.Max, cellSide),
	})
}
