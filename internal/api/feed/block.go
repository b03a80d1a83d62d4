package feed

import (
	"iter"
	"slices"
	"sort"
	"sync"

	"gridstake/internal/engine/claims"
	"gridstake/internal/land"
)

// blockEvents is the most positions that a block covers.
const blockEvents = 512

// A block is a stretch of the history, encoded and indexed. It never changes, so any goroutine may use it.
type block struct {
	after, end land.Position // it covers the positions after the one, up to the other
	text       []byte
	entries    []entry

	// byOwner lists entries by their place in the block. It is built when a feed first needs it, and is what lets
	// thousands of players follow their own claims through a rush.
	byOwner func() map[string][]int
}

// An entry is an event, and the part of the block's text that has its message.
type entry struct {
	position land.Position
	claim    land.Claim
	from, to int
}

// What a block takes in memory beside its text: for itself, and for each entry with its share of the index.
const blockOverhead, entryOverhead = 1 << 10, 250

func newBlock(after land.Position, page claims.HistoryPage) *block {
	b := &block{after: after, end: page.End, entries: make([]entry, len(page.Events))}
	for i := range page.Events {
		e, from := &page.Events[i], len(b.text)
		b.text = appendEvent(b.text, e)
		b.entries[i] = entry{e.Position, e.Claim, from, len(b.text)}
		if i == 0 { // The others are likely to be about as long.
			b.text = slices.Grow(b.text, len(b.text)*len(page.Events)*17/16)
		}
	}
	b.byOwner = sync.OnceValue(b.indexByOwner)
	return b
}

func (b *block) size() int { return blockOverhead + cap(b.text) + len(b.entries)*entryOverhead }

func (b *block) indexByOwner() map[string][]int {
	index := map[string][]int{}
	for i := range b.entries {
		owner := b.entries[i].claim.Owner
		index[owner] = append(index[owner], i)
	}
	return index
}

func isIndexed(f land.Filter) bool { return f.Owner != "" }

// everyEntry stands in for the index of a filter that has none.
var everyEntry = func() []int {
	all := make([]int, blockEvents)
	for i := range all {
		all[i] = i
	}
	return all
}()

// candidates lists, in order, the entries that a filter may select.
func (b *block) candidates(f land.Filter) []int {
	if isIndexed(f) {
		return b.byOwner()[f.Owner]
	}
	return everyEntry[:len(b.entries)]
}

// matches yields the entries after a position that a filter selects.
func (b *block) matches(f land.Filter, after land.Position) iter.Seq[*entry] {
	return func(yield func(*entry) bool) {
		candidates := b.candidates(f)
		first := sort.Search(len(candidates), func(n int) bool { return b.entries[candidates[n]].position > after })
		for _, i := range candidates[first:] {
			if e := &b.entries[i]; f.Match(e.claim) && !yield(e) {
				return
			}
		}
	}
}

func (b *block) hasMatch(f land.Filter, after land.Position) bool {
	for range b.matches(f, after) {
		return true
	}
	return false
}

// appendMatches appends the messages of matches, while they fit in a turn. It returns the last position looked at.
func (b *block) appendMatches(messages []byte, f land.Filter, after land.Position) ([]byte, land.Position) {
	for e := range b.matches(f, after) {
		message := b.text[e.from:e.to]
		if len(messages) > 0 && len(messages)+len(message) > turnBytes {
			return messages, e.position - 1
		}
		messages = append(messages, message...)
	}
	return messages, max(after, b.end)
}
