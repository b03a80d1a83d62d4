package raster

import (
	"math/bits"

	"gridstake/internal/land"
)

// A bitmap has a bit for each cell of a square, row by row from the top. The lowest bit of a word is its leftmost.
type bitmap struct {
	stride int // words in a row
	words  []uint64
}

func newBitmap(side int) *bitmap {
	stride := (side + 63) / 64
	return &bitmap{stride, make([]uint64, stride*side)}
}

// rows returns the words of the rows from one up to another.
func (b *bitmap) rows(from, to int32) []uint64 { return b.words[int(from)*b.stride : int(to)*b.stride] }

// row returns the words of one row.
func (b *bitmap) row(y int32) []uint64 { return b.words[int(y)*b.stride:][:b.stride] }

// wordsOf returns the range of a row's words that has the columns of p.
func wordsOf(p land.Plot) (from, to int) { return int(p.Min.X) / 64, int(p.Max.X+63) / 64 }

// leftOf returns the bits of a row's word that are to the left of a column.
func leftOf(x int32, word int) uint64 { return 1<<min(max(int(x)-64*word, 0), 64) - 1 }

// columnsOf returns the bits of a row's word that are in the columns of p.
func columnsOf(p land.Plot, word int) uint64 { return leftOf(p.Max.X, word) &^ leftOf(p.Min.X, word) }

// set sets the cells of a rectangle inside the square.
func (b *bitmap) set(p land.Plot) {
	rows := b.rows(p.Min.Y, p.Max.Y)
	for word, end := wordsOf(p); word < end; word++ {
		columns := columnsOf(p, word)
		for i := word; i < len(rows); i += b.stride {
			rows[i] |= columns
		}
	}
}

// hasAll reports whether all the cells of a rectangle inside the square are set.
func (b *bitmap) hasAll(p land.Plot) bool {
	rows := b.rows(p.Min.Y, p.Max.Y)
	for word, end := wordsOf(p); word < end; word++ {
		columns := columnsOf(p, word)
		for i := word; i < len(rows); i += b.stride {
			if columns&^rows[i] != 0 {
				return false
			}
		}
	}
	return true
}

// fill does to a clear bitmap what set would for each rectangle, but in a time that does not grow with their heights.
//
// A rectangle is two bands, at its top and its bottom, whose height is a power of two. Going from the tallest bands
// to the shortest, a bit stands for the cells of a whole band below it, and is doubled each time the height is halved.
func (b *bitmap) fill(rectangles []land.Plot) {
	var byLevel [32][]int32 // the rectangles whose bands are 2^level high
	tallest := 0
	for i, p := range rectangles {
		level := bits.Len32(uint32(p.Height())) - 1
		byLevel[level] = append(byLevel[level], int32(i))
		tallest = max(tallest, level)
	}
	for level := tallest; level >= 0; level-- {
		height := int32(1) << level
		if level < tallest {
			below := b.words[int(height)*b.stride:]
			for i := len(below) - 1; i >= 0; i-- {
				below[i] |= b.words[i]
			}
		}
		for _, i := range byLevel[level] {
			p := rectangles[i]
			top, bottom := b.row(p.Min.Y), b.row(p.Max.Y-height)
			for word, end := wordsOf(p); word < end; word++ {
				columns := columnsOf(p, word)
				top[word] |= columns
				bottom[word] |= columns
			}
		}
	}
}
