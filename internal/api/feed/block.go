package feed

import (
	"iter"
	"slices"
	"sort"
	"sync"

	"gridstake/internal/api/wire/claimwire"
	"gridstake/internal/land"
)

// blockEvents is the most events in a block.
const blockEvents = 512

// A block is a run of consecutive events, encoded and indexed. It never changes, so any goroutine may use it.
type block struct {
	events []land.Event // at least one
	// text has each event's message for the hub's public viewer. That of event i is from offsets[i] to offsets[i+1].
	text    []byte
	offsets []int
	public  claimwire.Viewer

	// byOwner lists the indexes of each owner's events. It is built when a feed first needs it, and is what lets
	// thousands of players follow their own claims through a rush.
	byOwner func() map[string][]int
}

// What a block takes in memory beside its text: for itself, and for each event with its share of the index.
const blockOverhead, eventOverhead = 1 << 10, 320

func newBlock(events []land.Event, public claimwire.Viewer) *block {
	b := &block{events: events, offsets: make([]int, len(events)+1), public: public}
	for i := range events {
		if events[i].Type != land.Noop {
			b.text = appendEvent(b.text, &events[i], public)
		}
		b.offsets[i+1] = len(b.text)
		if i == 0 { // The others are likely to be about as long.
			b.text = slices.Grow(b.text, len(b.text)*len(events)*17/16)
		}
	}
	b.byOwner = sync.OnceValue(b.indexByOwner)
	return b
}

// A block has the positions from after()+1 to end().
func (b *block) after() land.Position { return b.events[0].Position - 1 }
func (b *block) end() land.Position   { return b.events[len(b.events)-1].Position }

// revisionAt returns a position in the block as clients know it.
func (b *block) revisionAt(position land.Position) land.Revision {
	return b.public.Revision(&b.events[position-b.after()-1])
}

func (b *block) size() int { return blockOverhead + cap(b.text) + cap(b.events)*eventOverhead }

func (b *block) indexByOwner() map[string][]int {
	index := map[string][]int{}
	for i := range b.events {
		owner := b.events[i].Claim.Owner
		index[owner] = append(index[owner], i)
	}
	return index
}

func isIndexed(f *land.EventFilter) bool { return f.Owner != "" }

// everyEvent stands in for the index of a filter that has none.
var everyEvent = func() []int {
	all := make([]int, blockEvents)
	for i := range all {
		all[i] = i
	}
	return all
}()

// matches yields the indexes of the events after a position that a filter selects.
func (b *block) matches(f *land.EventFilter, after land.Position) iter.Seq[int] {
	return func(yield func(int) bool) {
		candidates := everyEvent[:len(b.events)]
		if isIndexed(f) {
			candidates = b.byOwner()[f.Owner]
		}
		for _, i := range candidates[sort.SearchInts(candidates, int(after-b.after())):] {
			if f.Selects(&b.events[i]) && !yield(i) {
				return
			}
		}
	}
}

func (b *block) hasMatch(f *land.EventFilter, after land.Position) bool {
	for range b.matches(f, after) {
		return true
	}
	return false
}

// appendMatches appends a feed's messages after a position, until there are enough for one write.
// It returns the last position that it looked at.
func (b *block) appendMatches(messages []byte, f *Feed, after land.Position) ([]byte, land.Position) {
	shared := f.viewer == b.public
	for i := range b.matches(&f.filter, after) {
		if shared {
			messages = append(messages, b.text[b.offsets[i]:b.offsets[i+1]]...)
		} else {
			messages = appendEvent(messages, &b.events[i], f.viewer)
		}
		if len(messages) >= writeBytes {
			return messages, b.events[i].Position
		}
	}
	return messages, b.end()
}
