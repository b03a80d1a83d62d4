package store

import (
	"iter"
	"math"
	"math/bits"
	"slices"
	"sort"

	"github.com/tidwall/btree"
	"gridstake/internal/land"
)

// A table maps keys to values, in order. It is a B-tree of blocks of neighboring keys: ids are journal positions, and
// so dense, and a B-tree of single records would take more than twice the memory.
type table[K ~int64 | ~uint32, V any] struct {
	blocks btree.Map[K, *block[K, V]] // by their first key
	len    int

	epoch  uint64       // incremented by each copy, for copy-on-write
	recent *block[K, V] // changed last, and so likely to be changed next
}

const blockKeys = 64

// A block covers blockKeys consecutive keys. One from an earlier epoch may belong to a copy too, and must not change.
type block[K ~int64 | ~uint32, V any] struct {
	first   K
	epoch   uint64
	present uint64 // a bit for each key
	values  []V    // one for each bit that is set, in order
}

func firstInBlock[K ~int64 | ~uint32](key K) K { return key &^ (blockKeys - 1) }

// locate returns the bit of a key, and where its value is or would be.
func (b *block[K, V]) locate(key K) (bit uint64, index int) {
	bit = 1 << (key - b.first)
	return bit, bits.OnesCount64(b.present & (bit - 1))
}

// get returns nil unless the key has a value. The block may be nil.
func (b *block[K, V]) get(key K) *V {
	if b != nil {
		if bit, i := b.locate(key); b.present&bit != 0 {
			return &b.values[i]
		}
	}
	return nil
}

// copy returns a read-only table that later changes do not affect. It may run concurrently with reads, but not with
// another copy.
func (t *table[K, V]) copy() table[K, V] {
	t.epoch++
	return table[K, V]{blocks: *t.blocks.Copy(), len: t.len}
}

// get returns nil unless the key has a value. The caller must not change the value.
func (t *table[K, V]) get(key K) *V { return t.blockAt(firstInBlock(key)).get(key) }

// blockAt returns nil unless a block starts at a key.
func (t *table[K, V]) blockAt(first K) *block[K, V] {
	if t.recent != nil && t.recent.first == first {
		return t.recent
	}
	b, _ := t.blocks.Get(first)
	return b
}

// getter returns a get that is quicker where a key is near the one before. It is valid until the table changes.
func (t *table[K, V]) getter() func(K) *V {
	var b *block[K, V]
	first := K(1) // which is the first key of no block
	return func(key K) *V {
		if first != firstInBlock(key) {
			first = firstInBlock(key)
			b = t.blockAt(first)
		}
		return b.get(key)
	}
}

// writable returns the block of a key, after creating or copying it if necessary.
func (t *table[K, V]) writable(key K) *block[K, V] {
	first := firstInBlock(key)
	b := t.blockAt(first)
	switch {
	case b == nil:
		b = &block[K, V]{first: first, epoch: t.epoch}
		if before := t.blockAt(first - blockKeys); before != nil {
			// Keys mostly come in order: the block before is complete, and this one will be about as full.
			b.values = make([]V, 0, len(before.values))
			if before.epoch == t.epoch {
				before.values = fit(before.values)
			}
		}
		t.blocks.Set(first, b)
	case b.epoch != t.epoch:
		b = &block[K, V]{first, t.epoch, b.present, slices.Clone(b.values)}
		t.blocks.Set(first, b)
	}
	t.recent = b
	return b
}

func (t *table[K, V]) set(key K, value V) {
	b := t.writable(key)
	bit, i := b.locate(key)
	if b.present&bit != 0 {
		b.values[i] = value
		return
	}
	b.present |= bit
	b.values = slices.Insert(b.values, i, value)
	t.len++
}

// remove takes out a key that has a value, and returns that.
func (t *table[K, V]) remove(key K) V {
	b := t.writable(key)
	bit, i := b.locate(key)
	value := b.values[i]
	b.present &^= bit
	b.values = fit(slices.Delete(b.values, i, i+1))
	t.len--
	if b.present == 0 {
		t.blocks.Delete(b.first)
		t.recent = nil
	}
	return value
}

// from yields the keys that are not less than one, in order, with their values.
func (t *table[K, V]) from(least K) iter.Seq2[K, *V] {
	return func(yield func(K, *V) bool) {
		t.blocks.Ascend(firstInBlock(least), func(first K, b *block[K, V]) bool {
			for i, present := 0, b.present; present != 0; i, present = i+1, present&(present-1) {
				if key := first + K(bits.TrailingZeros64(present)); key >= least && !yield(key, &b.values[i]) {
					return false
				}
			}
			return true
		})
	}
}

// fit copies a slice to a smaller one, if a quarter or more of its capacity is unused.
func fit[T any](s []T) []T {
	if 4*len(s) > 3*cap(s) {
		return s
	}
	return append([]T(nil), s...)
}

// An idList is a set of ids in rising order, at 4 bytes each.
// It is cut into runs so that a removal copies few of them. No id is ever overwritten, so copies can share the runs.
type idList struct {
	runs []idRun // none is empty
	len  int
}

const runSize = 256

type idRun struct {
	base    land.Position
	offsets []uint32
}

func (r idRun) id(i int) land.Position { return r.base + land.Position(r.offsets[i]) }

func (r idRun) last() land.Position { return r.id(len(r.offsets) - 1) }

// copy returns a list, for reading, that later changes do not affect.
func (l *idList) copy() *idList { return &idList{slices.Clone(l.runs), l.len} }

// add appends ids, each of which is greater than all before it.
func (l *idList) add(ids ...land.Position) {
	for i, id := range ids {
		if n := len(l.runs); n == 0 || len(l.runs[n-1].offsets) == runSize || id-l.runs[n-1].base > math.MaxUint32 {
			l.runs = append(l.runs, idRun{id, make([]uint32, 0, min(len(ids)-i, runSize))})
		}
		run := &l.runs[len(l.runs)-1]
		run.offsets = append(run.offsets, uint32(id-run.base))
	}
	l.len += len(ids)
}

// runOf returns the index of the run in which id is or would be.
func (l *idList) runOf(id land.Position) int {
	return max(0, sort.Search(len(l.runs), func(i int) bool { return l.runs[i].base > id })-1)
}

// remove takes out an id that is in the list.
func (l *idList) remove(id land.Position) {
	n := l.runOf(id)
	run := &l.runs[n]
	i, _ := slices.BinarySearch(run.offsets, uint32(id-run.base))
	if i == 0 && len(run.offsets)%16 > 2 { // as when holds expire. An occasional copy frees what is sliced off.
		run.offsets = run.offsets[1:]
	} else {
		run.offsets = slices.Concat(run.offsets[:i], run.offsets[i+1:])
	}
	if len(run.offsets) == 0 {
		l.runs = fit(slices.Delete(l.runs, n, n+1))
	}
	l.joinIfShort(n)
	l.joinIfShort(n - 1)
	l.len--
}

// joinIfShort merges a run with the next if both are short. That keeps the number of runs, and so the cost of a copy,
// proportional to the ids that are left.
func (l *idList) joinIfShort(n int) {
	if n < 0 || n+1 >= len(l.runs) {
		return
	}
	run, next := &l.runs[n], l.runs[n+1]
	if len(run.offsets)+len(next.offsets) > runSize/2 || next.last()-run.base > math.MaxUint32 {
		return
	}
	for i := range next.offsets {
		run.offsets = append(run.offsets, uint32(next.id(i)-run.base))
	}
	l.runs = fit(slices.Delete(l.runs, n+1, n+2))
}

// last returns the greatest id, or 0 if there is none.
func (l *idList) last() land.Position {
	if l.len == 0 {
		return 0
	}
	return l.runs[len(l.runs)-1].last()
}

// after yields the ids that are greater than id, in order.
func (l *idList) after(id land.Position) iter.Seq[land.Position] {
	return func(yield func(land.Position) bool) {
		for _, run := range l.runs[l.runOf(id):] {
			first := sort.Search(len(run.offsets), func(i int) bool { return run.id(i) > id })
			for i := first; i < len(run.offsets); i++ {
				if !yield(run.id(i)) {
					return
				}
			}
		}
	}
}
