package journal

import (
	"context"
	"errors"
	"fmt"
	"time"

	"gridstake/internal/land"
)

// The reasons to reject a copy.
var (
	ErrNotEmpty   = errors.New("the target is not empty")
	ErrUnfinished = errors.New("the journal is a copy that was interrupted; run the same copy again to finish it")
)

// A Target is a journal that is marked as an unfinished copy. Nothing but Copy will open it until Finish.
type Target interface {
	Journal
	Finish(ctx context.Context) error
}

// A Progress is told how many events of a total are done.
type Progress func(done, total land.Position)

// Copy copies every event that a source has committed by now, and returns how many that is.
// It resumes an interrupted copy of the same source, and calls progress after each commit.
func Copy(ctx context.Context, from Reader, to Target, progress Progress) (land.Position, error) {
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
		var intruded error
		err = to.Append(ctx, done, func(missed []land.Event, _ time.Time) []land.Event {
			if len(missed) > 0 {
				intruded, chunk = fmt.Errorf("%w: another process is writing to it", ErrNotEmpty), nil
			}
			return chunk
		})
		if err := errors.Join(intruded, err); err != nil {
			return 0, err
		}
		done = chunk[len(chunk)-1].Revision
		progress(done.Position, head.Position)
	}
	return head.Position, to.Finish(ctx)
}
