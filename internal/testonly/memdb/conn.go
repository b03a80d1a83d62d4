package memdb

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"iter"
	"slices"
	"time"

	"gridstake/internal/journal"
	"gridstake/internal/land"
)

// A Step is a point in a call at which a Hook runs.
type Step int

// The steps. A commit that fails at Decided is not stored, and one that fails at Committed is.
const (
	Calling Step = iota // before any call
	Decided
	Stored // on the primary only; the commit goes on whatever the hook returns
	Committed
)

// A Hook may sleep, and makes a call fail by returning an error.
type Hook func(Step) error

// A Conn is one replica's journal.Journal.
type Conn struct {
	db    *Database
	hook  Hook
	boots int // of the database, as last noticed
}

// Connect returns a journal whose calls run a hook, which may be nil.
func (db *Database) Connect(hook Hook) *Conn {
	if hook == nil {
		hook = func(Step) error { return nil }
	}
	db.mu.Lock()
	defer db.mu.Unlock()
	return &Conn{db, hook, db.boots}
}

var errRebooted = fmt.Errorf("%w: it has restarted or failed over", journal.ErrUnreachable)

// at runs the hook of a step, and then do under the database's mutex.
func (c *Conn) at(ctx context.Context, step Step, do func() error) error {
	if err := c.hook(step); err != nil {
		return fmt.Errorf("%w: %w", journal.ErrUnreachable, err)
	}
	return c.locked(ctx, do)
}

func (c *Conn) locked(ctx context.Context, do func() error) error {
	if err := ctx.Err(); err != nil {
		return fmt.Errorf("%w: %w", journal.ErrUnreachable, err)
	}
	c.db.mu.Lock()
	defer c.db.mu.Unlock()
	return do()
}

// noticeReboot fails once after each restart or failover.
func (c *Conn) noticeReboot() error {
	if c.boots != c.db.boots {
		c.boots = c.db.boots
		return errRebooted
	}
	return nil
}

// await polls until a condition holds. It fails if the database reboots first.
func (c *Conn) await(ctx context.Context, condition func() bool) error {
	for wait := time.Millisecond; ; wait = min(2*wait, 100*time.Millisecond) {
		done := false
		err := c.locked(ctx, func() error {
			if err := c.noticeReboot(); err != nil {
				return err
			}
			done = condition()
			return nil
		})
		if done || err != nil {
			return err
		}
		time.Sleep(wait)
	}
}

// Append implements journal.Journal.
func (c *Conn) Append(ctx context.Context, seen land.Revision, decide journal.Decide) error {
	db := c.db
	if err := c.at(ctx, Calling, func() error { return nil }); err != nil {
		return err
	}
	var rows []journal.Row
	var now time.Time
	err := c.await(ctx, func() bool {
		if db.holder != nil || db.visible < len(db.rows) {
			return false
		}
		db.holder, rows, now = c, db.from(seen.Position, len(db.rows)), time.Now().Add(db.clockError)
		return true
	})
	if err != nil {
		return err
	}
	defer c.unlock()
	if rows, err = decide.Rows(seen, rows, now, nil); err != nil {
		return err
	}
	err = c.at(ctx, Decided, func() error {
		if err := c.noticeReboot(); err != nil {
			return err
		}
		db.rows = append(db.rows, rows...)
		return nil
	})
	if err != nil || len(rows) == 0 { // An empty commit waits for no standby.
		return err
	}
	return c.awaitStandby(ctx, land.Position(rows[len(rows)-1].Position))
}

func (c *Conn) awaitStandby(ctx context.Context, last land.Position) error {
	db := c.db
	_ = c.hook(Stored)
	db.mu.Lock()
	if db.holder == c {
		db.replicate()
		db.holder = nil
	}
	db.mu.Unlock()
	if err := c.await(ctx, func() bool { return db.durable >= int(last) }); err != nil {
		return err
	}
	return c.at(ctx, Committed, func() error { return nil })
}

func (c *Conn) unlock() {
	c.db.mu.Lock()
	defer c.db.mu.Unlock()
	if c.db.holder == c {
		c.db.holder = nil
	}
}

// from returns up to limit of the visible rows, from a position on.
func (db *Database) from(position land.Position, limit int) []journal.Row {
	first := min(max(int(position)-1, 0), db.visible)
	return slices.Clone(db.rows[first:min(first+limit, db.visible)])
}

// Head implements journal.Reader.
func (c *Conn) Head(ctx context.Context, seen land.Revision) (head land.Revision, err error) {
	err = c.at(ctx, Calling, func() error {
		if err := c.noticeReboot(); err != nil {
			return err
		}
		if _, err := journal.EventsSince(seen, c.db.from(seen.Position, min(1, int(seen.Position)))); err != nil {
			return err
		}
		if c.db.visible > 0 {
			last := &c.db.rows[c.db.visible-1]
			head = land.Revision{Position: land.Position(last.Position), Checksum: uint64(last.Checksum)}
		}
		return nil
	})
	return head, err
}

// Read implements journal.Reader.
func (c *Conn) Read(ctx context.Context, after land.Position) iter.Seq2[land.Event, error] {
	return journal.Table{Fetch: c.fetch}.Read(ctx, after)
}

func (c *Conn) fetch(ctx context.Context, rows []journal.Row, from land.Position, limit int) ([]journal.Row, error) {
	err := c.at(ctx, Calling, func() error {
		rows = append(rows, c.db.from(from, limit)...)
		return nil
	})
	return rows, err
}

// Search implements journal.Reader.
func (c *Conn) Search(ctx context.Context, f land.EventFilter, after, through land.Position, limit int) (
	events []land.Event, end land.Position, err error) {
	end = after
	for e, err := range c.Read(ctx, after) {
		if err != nil {
			return nil, 0, err
		}
		if f.Selects(&e) {
			events = append(events, e)
		}
		end = e.Position
		if end == through || len(events) == limit {
			break
		}
	}
	return events, end, nil
}

// HasActor implements journal.Journal.
func (c *Conn) HasActor(ctx context.Context) (found bool, err error) {
	err = c.locked(ctx, func() error {
		found = slices.ContainsFunc(c.db.rows[:c.db.visible], func(row journal.Row) bool { return row.Actor != "" })
		return nil
	})
	return found, err
}

// Migrate implements journal.Journal. A Database is always at the newest format.
func (c *Conn) Migrate(context.Context) error { return nil }

// SaveSnapshot implements journal.Journal.
func (c *Conn) SaveSnapshot(ctx context.Context, at land.Revision, write func(io.Writer) error) error {
	var snapshot bytes.Buffer
	if err := write(&snapshot); err != nil {
		return err
	}
	return c.at(ctx, Calling, func() error {
		c.db.snapshot, c.db.snapshotAt = snapshot.Bytes(), at
		return nil
	})
}

// OpenSnapshot implements journal.Reader.
func (c *Conn) OpenSnapshot(ctx context.Context) (io.ReadCloser, error) {
	snapshot, _, err := c.snapshot(ctx)
	return io.NopCloser(bytes.NewReader(snapshot)), err
}

// SnapshotRevision implements journal.Reader.
func (c *Conn) SnapshotRevision(ctx context.Context) (land.Revision, error) {
	_, revision, err := c.snapshot(ctx)
	return revision, err
}

func (c *Conn) snapshot(ctx context.Context) (snapshot []byte, revision land.Revision, err error) {
	err = c.at(ctx, Calling, func() error {
		if c.db.snapshot == nil {
			return journal.ErrNoSnapshot
		}
		snapshot, revision = c.db.snapshot, c.db.snapshotAt
		return nil
	})
	return snapshot, revision, err
}

// Shared implements journal.Journal.
func (c *Conn) Shared() bool { return true }

// Close implements journal.Reader.
func (c *Conn) Close() error { return nil }
