package journal

import (
	"context"
	"errors"
	"fmt"
	"time"

	"gridstake/internal/land"
)

// The ways in which a copy is refused.
var (
	ErrNotEmpty   = errors.New("the target is not empty")
	ErrUnfinished = errors.New("the journal is a copy that was interrupted; run the same copy again to finish it")
)

// A Target is a journal that is marked as an unfinished copy. Nothing but Copy will open it until Finish.
type Target interface {
	Journal
	Finish(ctx context.Context) error
}

// Copy copies every event that a source has committed by now, and returns how many that is.
// A target that an interrupted copy of the same source left behind is carried on with.
// After each commit progress is told the positions reached and aimed at.
func Copy(ctx context.Context, from Reader, to Target, progress func(done, total land.Position)) (land.Position, error) {
	done, err := to.Head(ctx, land.Revision{})
	if err != nil {
		return 0, err
	}
	head, err := from.Head(ctx, done)
	if errors.Is(err, ErrDiverged) {
		return 0, fmt.Errorf("%w: it holds part of a copy of another journal", ErrNotEmpty)
	} else if err != nil {
		return 0, err
	}
	for chunk, err := range Chunks(ctx, from, done, head, Anywhere) {
		if err != nil {
			return 0, err
		}
		if err := appendAlone(ctx, to, done, chunk); err != nil {
			return 0, err
		}
		done = chunk[len(chunk)-1].Revision
		progress(done.Position, head.Position)
	}
	return head.Position, to.Finish(ctx)
}

// appendAlone commits events that follow seen, unless somebody else has appended since.
func appendAlone(ctx context.Context, to Journal, seen land.Revision, events []land.Event) error {
	var intruded error
	err := to.Append(ctx, seen, func(missed []land.Event, _ time.Time) []land.Event {
		if len(missed) > 0 {
			intruded = fmt.Errorf("%w: another process is writing to it", ErrNotEmpty)
			return nil
		}
		return events
	})
	return errors.Join(intruded, err)
}
