// Package journal is the durable order of events: an append-only table with one row an event, each with a
// checksum that is chained to the row before. The drivers are in sqlite and postgres.
package journal

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"gridstake/internal/land"
)

// Format is the version of the rows and their checksums. A journal of a later format is refused.
const Format = 1

// The ways in which a journal is refused. Each leaves it untouched.
var (
	ErrForeign = errors.New("not a gridstake journal")
	ErrNewer   = errors.New("the journal was written by a newer gridstake")
	ErrDamaged = errors.New("the journal is damaged")
	ErrInUse   = errors.New("the journal is in use")
	// ErrDiverged says that events which were once seen are gone, as after a restore from a backup.
	ErrDiverged = errors.New("the journal no longer holds events that it once held")
)

// Newer returns the ErrNewer for a journal of some format.
func Newer(format int64) error {
	return fmt.Errorf("%w: its format is %d, and this one reads up to %d", ErrNewer, format, Format)
}

// ErrUnreachable marks a failure that waiting may cure, such as a database that has not started yet.
var ErrUnreachable = errors.New("the database cannot be reached")

// A Decide is shown the events that its caller had not seen, and the journal's clock.
// It returns the events to commit, which it has sealed to follow them.
type Decide func(missed []land.Event, now time.Time) []land.Event

// A Journal is safe for concurrent use.
type Journal interface {
	Source
	// Append takes the write lock, shows decide the events after seen, and commits what it returns.
	// After an error they may still be stored. It returns ErrDiverged if seen is no longer in the journal.
	Append(ctx context.Context, seen land.Mark, decide Decide) error
	// Shared reports whether other processes may append too.
	Shared() bool
}

// A Source is a journal that is only read.
type Source interface {
	// Read yields the committed events after a position, in short transactions, and checks their chain.
	Read(ctx context.Context, after land.Position) iter.Seq2[land.Event, error]
	// Head returns the last event's mark, or ErrDiverged if seen is no longer in the journal.
	Head(ctx context.Context, seen land.Mark) (land.Mark, error)
	Close() error
}
