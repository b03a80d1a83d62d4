// Package journal is the durable order of events: an append-only table with one row for each event, whose checksum
// is chained to the row before. The drivers are in sqlite and postgres.
package journal

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"time"

	"gridstake/internal/land"
)

// NewestFormat is the version of the tables that this binary writes. It reads every earlier one too.
const NewestFormat = 3

// The reasons to reject a journal. Each leaves it untouched.
var (
	ErrForeign = errors.New("not a gridstake journal")
	ErrNewer   = errors.New("the journal was written by a newer gridstake")
	ErrCorrupt = errors.New("the journal is corrupt")
	ErrInUse   = errors.New("the journal is in use")
	// ErrDiverged says that events which were once seen are gone, as after a restore from a backup.
	ErrDiverged = errors.New("the journal no longer holds events that it once held")
)

// CheckFormat rejects a format that this binary cannot read.
func CheckFormat(format int) error {
	switch {
	case format < 1:
		return fmt.Errorf("%w: it does not say what its format is", ErrCorrupt)
	case format > NewestFormat:
		return fmt.Errorf("%w: its format is %d, and this one reads up to %d", ErrNewer, format, NewestFormat)
	}
	return nil
}

// ErrNoSnapshot says that no snapshot is kept with the journal.
var ErrNoSnapshot = errors.New("there is no snapshot")

// ErrUnreachable marks a transient failure, such as a database that has not started yet.
var ErrUnreachable = errors.New("the database is not available")

// A Decide is given the events that its caller had not seen, and the journal's clock. It returns the events to commit
// after those. Append sets the revision of each, in place, unless it has a checksum already.
type Decide func(missed []land.Event, now time.Time) []land.Event

// A Journal is safe for concurrent use.
type Journal interface {
	Reader
	// HasActor reports whether any stored event was written under a token. It reads a journal of any format, in short
	// transactions, and changes nothing.
	HasActor(ctx context.Context) (bool, error)
	// Migrate brings an older journal to NewestFormat, atomically, and does nothing to one that is there already.
	// Everything but Append works before it. So call it once the events have been checked: a journal that turns out
	// to be corrupt is then left untouched.
	Migrate(ctx context.Context) error
	// Append takes the write lock, shows decide the events after seen, and commits what it returns.
	// After an error they may still be stored. It returns ErrDiverged if seen is no longer in the journal.
	Append(ctx context.Context, seen land.Revision, decide Decide) error
	// SaveSnapshot atomically replaces the snapshot with what write writes, which is the state at a revision.
	// Appends go on meanwhile. While another replica is saving one, it does nothing.
	SaveSnapshot(ctx context.Context, at land.Revision, write func(io.Writer) error) error
	// Shared reports whether other processes may append too.
	Shared() bool
}

// A Reader is a journal that is only read.
type Reader interface {
	// Read yields the committed events after a position, in short transactions, and checks their chain.
	Read(ctx context.Context, after land.Position) iter.Seq2[land.Event, error]
	// Head returns the last event's revision, or ErrDiverged if seen is no longer in the journal.
	// A database that has restarted or failed over may show rows that are not durable.
	// So the next Head or Append fails, and until then so does every Read and Search.
	Head(ctx context.Context, seen land.Revision) (land.Revision, error)
	// Search returns up to limit events that a filter selects, after one position and through another. It scans a
	// bounded number of rows, and end is the last of those. It checks each event that it returns.
	Search(ctx context.Context, f land.EventFilter, after, through land.Position, limit int) (
		events []land.Event, end land.Position, err error)
	// OpenSnapshot returns the bytes that were last saved, unchecked, or ErrNoSnapshot.
	OpenSnapshot(ctx context.Context) (io.ReadCloser, error)
	// SnapshotRevision returns the revision that they were saved with, or ErrNoSnapshot. It may be of another history.
	SnapshotRevision(ctx context.Context) (land.Revision, error)
	Close() error
}
