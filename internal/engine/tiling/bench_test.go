package tiling

import (
	"testing"
	"time"
)

// compare runs two jobs by turns, so that a busy machine slows both alike,
// and reports the time of the first as a ratio to that of the second.
func compare(b *testing.B, firstName string, first func(), secondName string, second func()) {
	b.Helper()
	b.ReportAllocs()
	var firstTime, secondTime time.Duration
	for b.Loop() {
		start := time.Now()
		first()
		middle := time.Now()
		second()
		firstTime += middle.Sub(start)
		secondTime += time.Since(middle)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(firstTime.Seconds()*1e3/float64(b.N), firstName+"-ms")
	b.ReportMetric(secondTime.Seconds()*1e3/float64(b.N), secondName+"-ms")
	b.ReportMetric(float64(firstTime)/float64(secondTime), firstName+"/"+secondName)
}

// checksum keeps the compiler from dropping the work of consume.
var checksum int64

// consume reads every part of every tile, as an encoder would.
func consume(tiling *Tiling, w Window) {
	var sum int64
	for tile := range tiling.Tiles(w) {
		sum += tile.X ^ tile.Y ^ int64(tile.Gap)
	}
	checksum += sum
}

// A textbook is the usual recursion, which numbers the squares of a board by their tiles.
type textbook struct {
	side, tiles int
	numbers     []int
}

func (t *textbook) fill(x, y, side, holeX, holeY int) {
	t.tiles++
	number, half := t.tiles, side/2
	for quadrant := range 4 {
		right, down := quadrant&1, quadrant>>1
		left, top := x+right*half, y+down*half
		hx, hy := holeX, holeY
		if hx < left || hx >= left+half || hy < top || hy >= top+half {
			hx, hy = x+half-1+right, y+half-1+down
			t.numbers[hy*t.side+hx] = number
		}
		if half > 1 {
			t.fill(left, top, half, hx, hy)
		}
	}
}

func TestTheTextbookRecursionAgrees(t *testing.T) {
	const side = 256
	book := textbook{side: side, numbers: make([]int, side*side)}
	book.fill(0, 0, side, 100, 33)
	tiling := mustNew(t, side, side, &Square{100, 33})
	number := 0
	for tile := range tiling.Tiles(tiling.Whole()) {
		number++
		for _, s := range tile.Squares() {
			if got := book.numbers[s.Y*side+s.X]; got != number {
				t.Fatalf("%v is under tile %d, but the textbook has %d", s, number, got)
			}
		}
	}
	if number != book.tiles {
		t.Errorf("%d tiles, but the textbook has %d", number, book.tiles)
	}
}

// The textbook is given its array ready made, so that it does not pay for 128 MiB of fresh pages.
func BenchmarkAgainstTextbook(b *testing.B) {
	const side = 4096
	tiling := mustNew(b, side, side, &Square{1234, 2345})
	book := textbook{side: side, numbers: make([]int, side*side)}
	fill := func() { book.fill(0, 0, side, 1234, 2345) }
	fill()
	compare(b, "engine", func() { consume(tiling, tiling.Whole()) }, "textbook", fill)
}

// layouts says how far short of 2^k a side must fall to have each layout.
var layouts = []struct {
	name  string
	short int64
}{{"quadrants", 0}, {"bands", 3}}

// Each window lies across the middle of its board, where it cuts the most blocks.
// Making the tiling is part of the cost, as it is in a request.
func BenchmarkWindowOfVastBoard(b *testing.B) {
	for _, l := range layouts {
		b.Run(l.name, func(b *testing.B) {
			window := func(side int64) func() {
				return func() {
					consume(mustNew(b, side, side, &Square{500, 500}), Window{side/2 - 101, side/2 - 101, 256, 256})
				}
			}
			compare(b, "2^52", window(MaxSide-l.short), "2^10", window(1<<10-l.short))
		})
	}
}

// A ratio near 16 is time in proportion to the window.
func BenchmarkThinWindow(b *testing.B) {
	for _, l := range layouts {
		b.Run(l.name, func(b *testing.B) {
			tiling := mustNew(b, MaxSide-l.short, MaxSide-l.short, &Square{500, 500})
			column := func(length int64) func() {
				return func() { consume(tiling, Window{MaxSide / 2, 12345, 1, length}) }
			}
			compare(b, "16M", column(16<<20), "1M", column(1<<20))
		})
	}
}
