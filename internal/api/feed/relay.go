package feed

import (
	"context"
	"sort"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"gridstake/internal/fair"
	"gridstake/internal/land"
)

const (
	// pace lets events gather between two blocks. Without it, each follower of a rush would cost a write for every commit.
	pace = 20 * time.Millisecond
	// liveBytes bounds the newest blocks, which hold a second or two of a rush.
	liveBytes = 32 << 20
)

// A relay makes blocks of the events as they happen, and wakes the feeds that have an event in them.
type relay struct {
	hub     *Hub
	archive *archive
	ctx     context.Context // ends with the cause that the feeds are told
	stop    context.CancelCauseFunc

	mu      sync.RWMutex // guards the fields below
	live    []*block     // in order and with no gap, up to head
	bytes   int          // in live
	head    land.Position
	waiting map[*Feed]struct{} // those that have looked at every event up to head
}

func startRelay(h *Hub) *relay {
	r := &relay{hub: h, archive: newArchive(h), head: h.log.Head(), waiting: map[*Feed]struct{}{}}
	r.ctx, r.stop = context.WithCancelCause(h.ctx)
	go r.run(r.head)
	return r
}

func (r *relay) run(head land.Position) {
	for {
		// This comes before the read, so that an outage that starts in between is not missed.
		changed := r.hub.log.NotifyAfter(head)
		events, err := r.hub.log.Events(r.ctx, head, blockEvents)
		if err != nil {
			r.stop(err)
			return
		}
		if len(events) == 0 {
			select {
			case <-r.ctx.Done():
				return
			case <-changed:
				continue
			}
		}
		r.publish(newBlock(events, r.hub.public))
		head += land.Position(len(events))
		pause := pace
		if len(events) == blockEvents {
			pause = 0
		}
		select {
		case <-r.ctx.Done():
			return
		case <-time.After(pause):
		}
	}
}

// publish adds the next block. A waiting feed that has no event in it is moved past it without being woken.
// In a rush that search is too expensive to do unscheduled, so a feed that has no index is woken to do it itself.
func (r *relay) publish(b *block) {
	inRush, end := r.hub.inRush(), b.revisionAt(b.end())
	r.mu.Lock()
	defer r.mu.Unlock()
	r.live = append(r.live, b)
	r.bytes += b.size()
	r.head = b.end()
	for r.bytes > liveBytes {
		r.bytes -= r.live[0].size()
		r.live[0] = nil
		r.live = r.live[1:]
	}
	for f := range r.waiting {
		switch {
		case f.position() >= end.Position: // It started after this block.
		case inRush && !isIndexed(&f.filter) || b.hasMatch(&f.filter, f.position()):
			delete(r.waiting, f)
			f.woken <- struct{}{}
		default:
			f.cursor.Store(&end)
		}
	}
}

// await waits until a feed has events to look at. It reports false if a deadline passes or ctx ends first.
func (r *relay) await(ctx context.Context, f *Feed, deadline time.Time) bool {
	if !r.startWaiting(f) {
		return true
	}
	select {
	case <-f.woken:
		return true
	case <-ctx.Done():
	case <-time.After(time.Until(deadline)):
	}
	r.stopWaiting(f)
	return false
}

// startWaiting reports false if the feed has events to look at already.
func (r *relay) startWaiting(f *Feed) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if f.position() < r.head {
		return false
	}
	r.waiting[f] = struct{}{}
	return true
}

func (r *relay) stopWaiting(f *Feed) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.waiting, f)
	select {
	case <-f.woken: // It came just too late, and must not end the next wait.
	default:
	}
}

// inMemory returns the block with the event after a position, or nil if that is not at hand.
func (r *relay) inMemory(position land.Position) *block {
	r.mu.RLock()
	defer r.mu.RUnlock()
	if position >= r.head {
		return nil
	}
	if len(r.live) == 0 || position < r.live[0].after() {
		return r.archive.cached(position)
	}
	return r.live[sort.Search(len(r.live), func(i int) bool { return r.live[i].end() > position })]
}

// archivedBlocks take about 25 MiB, or four times that with the longest owners and refs.
const archivedBlocks = 96

// An archive has the blocks of older events, for the feeds that are catching up. Each starts at a multiple
// of blockEvents, so that feeds at about the same place share one read of the journal.
type archive struct {
	hub    *Hub
	blocks *lru.Cache[land.Position, *block] // by the position after which they start
}

func newArchive(h *Hub) *archive {
	blocks, _ := lru.New[land.Position, *block](archivedBlocks) // which fails only for a size of 0
	return &archive{h, blocks}
}

func blockStart(position land.Position) land.Position { return position - position%blockEvents }

// cached returns the block with the event after a position, or nil if that must be read.
func (a *archive) cached(position land.Position) *block {
	// A block that was read at the journal's end is short.
	if b, found := a.blocks.Get(blockStart(position)); found && position < b.end() {
		return b
	}
	return nil
}

// load returns the block with the event after a position. That event must exist.
func (a *archive) load(job *fair.Job, position land.Position) (*block, error) {
	if err := job.Schedule(a.hub.reads); err != nil {
		return nil, err
	}
	defer job.Yield()
	if b := a.cached(position); b != nil { // A feed before this one has read it.
		return b, nil
	}
	// The read is short, and other feeds may be waiting for the same block, so it goes on even if the client goes.
	after := blockStart(position)
	events, err := a.hub.log.Events(context.WithoutCancel(job.Context()), after, blockEvents)
	if err != nil {
		return nil, err
	}
	b := newBlock(events, a.hub.public)
	a.blocks.Add(after, b)
	return b, nil
}
