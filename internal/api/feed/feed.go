// Package feed sends the history of claims to many clients at once, as Server-Sent Events.
//
// An event is encoded once, into a block that all feeds share. A feed is only a filter and a position: it takes turns
// to copy its events out of the blocks, and the turns come slowly during a rush. So a feed may fall any distance
// behind, and catch up later, at no cost to the stakes.
package feed

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"gridstake/internal/api/wire"
	"gridstake/internal/api/wire/claimwire"
	"gridstake/internal/engine/claims"
	"gridstake/internal/land"
	"gridstake/internal/share"
)

var errShuttingDown = errors.New("the server is shutting down")

// A Source is what a Hub needs of a claims.Registry.
type Source interface {
	Head() land.Position
	Past(land.Position) <-chan struct{}
	Events(ctx context.Context, after land.Position, n int) (claims.HistoryPage, error)
}

// A Hub is all the open feeds. While there are none, it holds nothing and does nothing.
type Hub struct {
	source        Source
	writes, reads *share.Queue // for turns to write to a client, and to read the journal
	inRush        func() bool
	ctx           context.Context // ends at Shutdown
	shutdown      context.CancelCauseFunc

	mu    sync.Mutex // guards the fields below
	feeds map[*Feed]struct{}
	relay *relay // for new feeds; nil while none is open
}

// NewHub returns a hub with no feeds.
func NewHub(source Source, writes, reads *share.Queue, inRush func() bool) *Hub {
	h := &Hub{source: source, writes: writes, reads: reads, inRush: inRush, feeds: map[*Feed]struct{}{}}
	h.ctx, h.shutdown = context.WithCancelCause(context.Background())
	return h
}

// Open starts a feed after a position that the source has reached. The caller closes it.
func (h *Hub) Open(job *share.Job, filter land.Filter, after land.Position) *Feed {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.relay == nil || h.relay.ctx.Err() != nil { // An outage ends a relay, and its feeds with it.
		h.relay = startRelay(h)
	}
	f := &Feed{hub: h, job: job, relay: h.relay, filter: filter, woken: make(chan struct{}, 1)}
	f.moveTo(after)
	h.feeds[f] = struct{}{}
	return f
}

// Close ends the feed.
func (f *Feed) Close() {
	h := f.hub
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.feeds, f)
	if len(h.feeds) == 0 && h.relay != nil {
		h.relay.stop(nil)
		h.relay = nil
	}
}

// Len is the number of open feeds.
func (h *Hub) Len() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.feeds)
}

// Lag is the number of events that the feed which is furthest behind has yet to look at.
func (h *Hub) Lag() int64 {
	head := h.source.Head()
	h.mu.Lock()
	defer h.mu.Unlock()
	var lag land.Position
	for f := range h.feeds {
		lag = max(lag, head-f.position())
	}
	return int64(lag)
}

// Shutdown ends every feed, and any that is opened later.
func (h *Hub) Shutdown() { h.shutdown(errShuttingDown) }

const (
	// heartbeat is within the idle timeout of every common proxy.
	heartbeat = 10 * time.Second
	// A turn sends up to turnBytes, which is also all that a client who stalls can keep in memory.
	turnBytes = 32 << 10
	// turnBlocks is how many blocks it searches for them.
	turnBlocks = 256
)

// The CPU time that a turn is charged for what lies outside it. These are estimates, as a clock would also count the
// waits for events and for a slow client.
const (
	costOfWaking = 2 * time.Microsecond
	costOfWrite  = 15 * time.Microsecond
	costOfKiB    = 1500 * time.Nanosecond
)

func costOfSending(bytes int) time.Duration {
	if bytes == 0 {
		return costOfWaking
	}
	return costOfWaking + costOfWrite + time.Duration(bytes>>10)*costOfKiB
}

var buffers = sync.Pool{New: func() any { return new([turnBytes]byte) }}

// A Feed is one client's place in the history of claims.
type Feed struct {
	hub    *Hub
	job    *share.Job
	relay  *relay
	filter land.Filter

	// looked is the position of the last event looked at. While the feed waits in the relay, the relay moves it.
	looked atomic.Int64
	woken  chan struct{} // gets a token when the relay has an event for the feed
}

func (f *Feed) position() land.Position { return land.Position(f.looked.Load()) }
func (f *Feed) moveTo(p land.Position)  { f.looked.Store(int64(p)) }

// Greeting is the first message of the feed, which tells the client where it starts.
func (f *Feed) Greeting() []byte { return appendPosition(appendRetry(nil), f.position()) }

// Stream sends the feed's events, with no gap and no repeat, until its job's context ends or send fails. After an
// outage or at a shutdown it ends with a comment that says so, and the client resumes from its last id,
// perhaps on another replica.
func (f *Feed) Stream(send func([]byte) error) error {
	ctx := f.job.Context()
	running, stop := context.WithCancel(ctx)
	defer stop()
	defer context.AfterFunc(f.relay.ctx, stop)()

	beatAt := time.Now().Add(heartbeat)
	for {
		buffer, messages, err := f.turn(running, beatAt)
		if err == nil && len(messages) == 0 && !time.Now().Before(beatAt) {
			// The id spares a client with a filter from searching the same events again when it resumes.
			messages = appendPosition(appendComment(nil, "heartbeat"), f.position())
		}
		switch {
		case errors.Is(context.Cause(ctx), share.ErrStopped):
			return share.ErrStopped
		case ctx.Err() != nil:
			return nil
		case f.relay.ctx.Err() != nil:
			return send(appendComment(messages, context.Cause(f.relay.ctx).Error()))
		case err != nil:
			return send(appendComment(nil, err.Error()))
		case len(messages) > 0:
			if err := send(messages); err != nil {
				return err
			}
			beatAt = time.Now().Add(heartbeat)
		}
		if buffer != nil {
			buffers.Put(buffer)
		}
	}
}

// turn waits for events to look at, and then for the feed's turn, and returns those that match. It returns none
// once a deadline has passed, or ctx has ended. The messages are in a buffer that the caller puts back.
func (f *Feed) turn(ctx context.Context, deadline time.Time) (buffer *[turnBytes]byte, messages []byte, err error) {
	if !f.relay.await(ctx, f, deadline) {
		return nil, nil, nil
	}
	b := f.relay.inMemory(f.position())
	if b == nil {
		b, err = f.relay.archive.load(f.job, f.position())
	}
	if err == nil {
		err = f.job.Turn(f.hub.writes)
	}
	if err != nil {
		return nil, nil, err
	}
	defer f.job.Yield()

	buffer = buffers.Get().(*[turnBytes]byte)
	messages = buffer[:0]
	position, blocks := f.position(), 0
	for b != nil && blocks < turnBlocks {
		messages, position = b.appendMatches(messages, f.filter, position)
		blocks++
		if position < b.end { // The buffer is full.
			break
		}
		b = f.relay.inMemory(position)
	}
	f.moveTo(position)
	f.job.Charge(costOfSending(len(messages)))
	return buffer, messages, nil
}

// Postponement is a whole feed that only tells a client why it should come back later.
func Postponement(cause error) []byte {
	return appendComment(appendRetry(nil), cause.Error()).Raw("\n")
}

func appendEvent(b wire.Buffer, e *land.Event) wire.Buffer {
	b = b.Raw("event: ").Raw(string(e.Type)).Raw("\nid: ").Int(int64(e.Position)).Raw("\ndata: ")
	return claimwire.AppendEvent(b, e).Raw("\n\n")
}

// appendPosition appends a message with no data, which only tells a client where to resume.
func appendPosition(b wire.Buffer, p land.Position) wire.Buffer {
	return b.Raw("id: ").Int(int64(p)).Raw("\n\n")
}

// appendRetry tells a client to wait one to two seconds before it reconnects, so that not all come back at once.
func appendRetry(b wire.Buffer) wire.Buffer {
	return b.Raw("retry: ").Int(1000 + rand.Int64N(1000)).Raw("\n")
}

// appendComment appends a line that clients ignore. The text must have no line break.
func appendComment(b wire.Buffer, text string) wire.Buffer { return b.Raw(": ").Raw(text).Raw("\n") }
