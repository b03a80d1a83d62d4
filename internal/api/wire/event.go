package wire

import (
	"time"

	"gridstake/internal/engine/claims"
	"gridstake/internal/land"
)

func (b Buffer) event(e *land.Event) Buffer {
	b = b.raw(`{"position":`).int(int64(e.Position)).raw(`,"type":`).string(string(e.Type)).raw(`,"at":`).time(e.At)
	if e.By != "" {
		b = b.raw(`,"by":`).string(e.By)
	}
	return b.raw(`,"claim":`).Claim(&e.Claim).raw("}")
}

// History appends a page of history.
func (b Buffer) History(c *claims.Chapter) Buffer {
	b = b.raw(`{"events":[`)
	for i := range c.Events {
		b = b.comma(i).event(&c.Events[i])
	}
	return b.raw("]").cursor(c.More, c.End).raw("}")
}

// FeedEvents appends events as Server-Sent Events.
func (b Buffer) FeedEvents(events []land.Event) Buffer {
	for i := range events {
		e := &events[i]
		b = b.raw("event: ").raw(string(e.Type)).raw("\nid: ").int(int64(e.Position)).raw("\ndata: ").event(e).raw("\n\n")
	}
	return b
}

// FeedPosition appends a message with no data, which only tells a client where to resume.
func (b Buffer) FeedPosition(p land.Position) Buffer { return b.raw("id: ").int(int64(p)).raw("\n\n") }

// FeedRetry appends a line that tells a client how long to wait before it reconnects.
func (b Buffer) FeedRetry(wait time.Duration) Buffer {
	return b.raw("retry: ").int(wait.Milliseconds()).raw("\n")
}

// FeedComment appends a line that clients ignore. The text must have no line break.
func (b Buffer) FeedComment(text string) Buffer { return b.raw(": ").raw(text).raw("\n") }
