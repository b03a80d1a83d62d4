// Package feed sends the history of claims to many clients at once, as Server-Sent Events.
//
// An event is encoded once, into a block that all anonymous feeds share. A feed is only a filter and a position: it
// copies its events out of the blocks in time slices, which are throttled during a rush. So a feed may fall any
// distance behind, and catch up later, at no cost to the stakes.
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
	"gridstake/internal/fair"
	"gridstake/internal/land"
)

var errShuttingDown = errors.New("the server is shutting down")

// An EventLog is what a Hub needs of a claims.Registry.
type EventLog interface {
	Head() land.Position
	NotifyAfter(land.Position) <-chan struct{}
	Events(ctx context.Context, after land.Position, n int) ([]land.Event, error)
}

// A Hub is all the open feeds. While there are none, it holds nothing and does nothing.
type Hub struct {
	log           EventLog
	writes, reads *fair.Scheduler  // for writing to a client, and for reading the journal
	public        claimwire.Viewer // of a feed without a token
	inRush        func() bool
	ctx           context.Context // ends at Shutdown
	shutdown      context.CancelCauseFunc

	mu    sync.Mutex // guards the fields below
	feeds map[*Feed]struct{}
	relay *relay // for new feeds; nil while none is open
}

// NewHub returns a hub with no feeds.
func NewHub(log EventLog, public claimwire.Viewer, writes, reads *fair.Scheduler, inRush func() bool) *Hub {
	h := &Hub{log: log, public: public, writes: writes, reads: reads, inRush: inRush, feeds: map[*Feed]struct{}{}}
	h.ctx, h.shutdown = context.WithCancelCause(context.Background())
	return h
}

// Open starts a feed after a revision that the log has reached. The caller closes it.
func (h *Hub) Open(job *fair.Job, viewer claimwire.Viewer, filter land.EventFilter, after land.Revision) *Feed {
	if !viewer.Admin && filter.Owner != viewer.Subject { // Such a player gets the shared, redacted messages.
		viewer = h.public
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.relay == nil || h.relay.ctx.Err() != nil { // An outage ends a relay, and its feeds with it.
		h.relay = startRelay(h)
	}
	f := &Feed{hub: h, job: job, relay: h.relay, viewer: viewer, filter: filter, woken: make(chan struct{}, 1)}
	f.cursor.Store(&after)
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
	head := h.log.Head()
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
	// writeBytes is about how much one time slice sends, which is also all that a stalled client can keep in memory.
	writeBytes = 32 << 10
	// sliceBlocks is how many blocks one time slice searches.
	sliceBlocks = 256
)

// The CPU time that a slice is charged for the work that follows it. These are estimates, as a clock would also count
// the waits for events and for a slow client.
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

// A buffer has space for one write, and for the message that takes it past writeBytes.
type buffer [writeBytes + 4<<10]byte

var buffers = sync.Pool{New: func() any { return new(buffer) }}

// A Feed is one client's place in the history of claims.
type Feed struct {
	hub    *Hub
	job    *fair.Job
	relay  *relay
	viewer claimwire.Viewer
	filter land.EventFilter

	// cursor is the revision of the last event looked at. While the feed waits in the relay, the relay advances it.
	cursor atomic.Pointer[land.Revision]
	woken  chan struct{} // gets a token when the relay has an event for the feed
}

func (f *Feed) position() land.Position { return f.cursor.Load().Position }

// Ready is the first message of the feed, which tells the client where it starts.
// It has data, since some clients ignore the id of a message that has none.
func (f *Feed) Ready() []byte {
	after := *f.cursor.Load()
	b := appendID(appendRetry(nil).Raw("event: ready\n"), after)
	return claimwire.AppendReady(b.Raw("data: "), after).Raw("\n\n")
}

// Stream sends the feed's events, with no gap and no duplicate, until its job's context ends or send fails. After an
// outage, at a shutdown, or once until has ended, it stops with a comment that says why. The client then resumes from
// its last id, perhaps on another replica.
func (f *Feed) Stream(until context.Context, send func([]byte) error) error {
	ctx := f.job.Context()
	running, stop := context.WithCancel(ctx)
	defer stop()
	defer context.AfterFunc(f.relay.ctx, stop)()
	defer context.AfterFunc(until, stop)()

	beatAt := time.Now().Add(heartbeat)
	for {
		buffer, messages, err := f.next(running, beatAt)
		if err == nil && len(messages) == 0 && !time.Now().Before(beatAt) {
			// The id spares a client with a filter from searching the same events again when it resumes.
			messages = appendID(appendComment(nil, "heartbeat"), *f.cursor.Load()).Raw("\n")
		}
		switch {
		case errors.Is(context.Cause(ctx), fair.ErrEvicted):
			return fair.ErrEvicted
		case ctx.Err() != nil:
			return nil
		case until.Err() != nil:
			return send(appendComment(nil, context.Cause(until).Error()))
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

// next waits for events to look at, and then for a time slice, and returns those that match. It returns none once a
// deadline has passed, or ctx has ended. The messages are in a buffer that the caller puts back.
func (f *Feed) next(ctx context.Context, deadline time.Time) (pooled *buffer, messages []byte, err error) {
	if !f.relay.await(ctx, f, deadline) {
		return nil, nil, nil
	}
	b := f.relay.inMemory(f.position())
	if b == nil {
		b, err = f.relay.archive.load(f.job, f.position())
	}
	if err == nil {
		err = f.job.Schedule(f.hub.writes)
	}
	if err != nil {
		return nil, nil, err
	}
	defer f.job.Yield()

	pooled = buffers.Get().(*buffer)
	messages, position := b.appendMatches(pooled[:0], f, f.position())
	for blocks := 1; blocks < sliceBlocks && len(messages) < writeBytes; blocks++ {
		following := f.relay.inMemory(position)
		if following == nil {
			break
		}
		b = following
		messages, position = b.appendMatches(messages, f, position)
	}
	f.cursor.Store(new(b.revisionAt(position)))
	f.job.Charge(costOfSending(len(messages)))
	return pooled, messages, nil
}

// Reconnect is a whole feed that only tells a client why it should come back later.
func Reconnect(cause error) []byte {
	return appendComment(appendRetry(nil), cause.Error()).Raw("\n")
}

func appendEvent(b wire.Buffer, e *land.Event, v claimwire.Viewer) wire.Buffer {
	b = appendID(b.Raw("event: ").Raw(claimwire.TypeName(e.Type)).Raw("\n"), v.Revision(e))
	return v.AppendEvent(b.Raw("data: "), e).Raw("\n\n")
}

// appendID appends the line that tells a client where to resume.
func appendID(b wire.Buffer, r land.Revision) wire.Buffer {
	return claimwire.AppendEventID(b.Raw("id: "), r).Raw("\n")
}

// appendRetry tells a client to wait one to two seconds before it reconnects, so that not all come back at once.
func appendRetry(b wire.Buffer) wire.Buffer {
	return b.Raw("retry: ").Int(1000 + rand.Int64N(1000)).Raw("\n")
}

// appendComment appends a line that clients ignore. The text must have no line break.
func appendComment(b wire.Buffer, text string) wire.Buffer { return b.Raw(": ").Raw(text).Raw("\n") }
