package store

import (
	"iter"
	"math/bits"
	"slices"

	"gridstake/internal/land"
)

// A record is a live claim in 32 bytes. It holds no pointer, so the garbage collector never reads it.
type record struct {
	plot     land.Plot
	stakedAt int64 // Unix milliseconds
	owner    ownerRef
	asteroid asteroidRef
}

// A table holds the records by id. Ids are journal positions, so they are dense enough to index an array,
// but only a live claim takes up room: a position that was released, or is no claim, costs 4 bits.
type table struct {
	blocks []block
	len    int
}

const blockSize = 64

// A block covers blockSize consecutive ids.
type block struct {
	live    uint64   // a bit for each id
	records []record // one for each bit that is set, in order
}

// locate returns the block of an id, its bit, and where its record is or would be.
func (t *table) locate(id land.Position) (b *block, bit uint64, index int) {
	b, bit = &t.blocks[id/blockSize], 1<<(id%blockSize)
	return b, bit, bits.OnesCount64(b.live & (bit - 1))
}

// get returns nil unless id is live.
func (t *table) get(id land.Position) *record {
	if id < 0 || id/blockSize >= land.Position(len(t.blocks)) {
		return nil
	}
	if b, bit, i := t.locate(id); b.live&bit != 0 {
		return &b.records[i]
	}
	return nil
}

// add stores a record under an id that is greater than all before it.
func (t *table) add(id land.Position, r record) {
	for int(id/blockSize) >= len(t.blocks) {
		if n := len(t.blocks); n > 0 {
			t.blocks[n-1].records = fit(t.blocks[n-1].records)
		}
		t.blocks = append(t.blocks, block{})
	}
	b, bit, _ := t.locate(id)
	if b.records == nil {
		b.records = make([]record, 0, blockSize)
	}
	b.live |= bit
	b.records = append(b.records, r)
	t.len++
}

func (t *table) remove(id land.Position) {
	b, bit, i := t.locate(id)
	b.live &^= bit
	b.records = fit(slices.Delete(b.records, i, i+1))
	t.len--
}

// after yields the live claims whose id is greater than id, in order.
func (t *table) after(id land.Position) iter.Seq2[land.Position, *record] {
	return func(yield func(land.Position, *record) bool) {
		for n := id / blockSize; n < land.Position(len(t.blocks)); n++ {
			b := &t.blocks[n]
			for i, live := 0, b.live; live != 0; i, live = i+1, live&(live-1) {
				next := n*blockSize + land.Position(bits.TrailingZeros64(live))
				if next > id && !yield(next, &b.records[i]) {
					return
				}
			}
		}
	}
}

// fit gives back the room of a slice that is at most half full.
func fit[T any](s []T) []T {
	if len(s) > cap(s)/2 {
		return s
	}
	return append([]T(nil), s...)
}
