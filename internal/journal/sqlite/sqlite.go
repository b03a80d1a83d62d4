// Package sqlite keeps the journal in one SQLite file, which one server owns and anybody may read.
//
// Closing a writable connection moves the WAL into the file, which would destroy the evidence in a journal that is
// damaged. So a journal is only read until its first Append, by when its owner has checked every event
// that no snapshot covers.
package sqlite

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/ncruces/go-sqlite3"

	"gridstake/internal/journal"
	"gridstake/internal/land"
)

// A Journal is a journal file that this process has locked.
type Journal struct {
	*Source
	lock *lockFile
	file pinned

	snapshotMu sync.Mutex // held while a snapshot is saved

	writeMu sync.Mutex // guards the fields below
	writer  *writer    // nil until the first write
	head    land.Position
}

// Open opens the journal in a file, and creates it if there is none.
func Open(path string) (*Journal, error) {
	return open(path, false)
}

// OpenTarget opens a journal that is new, empty or an unfinished copy, and marks it as an unfinished copy.
func OpenTarget(path string) (*Journal, error) {
	j, err := open(path, true)
	if err != nil {
		return nil, err
	}
	if !j.unfinished {
		err = fmt.Errorf("%s: %w: it holds %d events", path, journal.ErrNotEmpty, j.head)
		if j.head == 0 {
			err = j.update("UPDATE state SET unfinished = 1")
		}
	}
	if err != nil {
		return nil, errors.Join(err, j.Close())
	}
	return j, nil
}

func open(path string, asTarget bool) (_ *Journal, err error) {
	defer func(given string) { err = inFile(given, err) }(path)
	if path, err = resolve(path); err != nil {
		return nil, err
	}
	// Before the lock, so that a file which is not ours gets no lock file beside it.
	if _, err := identify(path); err != nil {
		return nil, err
	}
	if err := refuseHardLink(path); err != nil {
		return nil, err
	}
	j := &Journal{}
	if j.lock, err = acquire(path); err != nil {
		return nil, err
	}
	if err := j.start(path, asTarget); err != nil {
		return nil, errors.Join(err, j.lock.release())
	}
	return j, nil
}

func (j *Journal) start(path string, asTarget bool) error {
	exists, err := identify(path)
	if err != nil {
		return err
	}
	if !exists {
		if asTarget { // A restore in place of a journal that was deleted is meant to go back in time.
			j.lock.note(0)
		}
		if err := requireHead(path, 0, notedHead(path)); err != nil {
			return err
		}
		if err := create(path, asTarget); err != nil {
			return err
		}
	}
	if err := j.lock.lockJournal(path); err != nil {
		return err
	}
	if j.file, err = pin(path); err != nil {
		return err
	}
	// A killed server may have left a commit that is written but not synced. It is about to be served as true.
	if err := syncWAL(path); err != nil {
		return err
	}
	if j.Source, err = openSource(path, asTarget); err != nil {
		return err
	}
	j.head = j.opened
	_ = os.Remove(snapshotDraftPath(path)) // A killed server may have left one, which only takes up room.
	return nil
}

// Shared is false: the lock file keeps other writers out.
func (j *Journal) Shared() bool { return false }

// HasActor implements journal.Journal.
func (j *Journal) HasActor(ctx context.Context) (found bool, err error) {
	for next := int64(1); next != 0 && !found && err == nil; {
		err = j.read(ctx, func(int) error {
			return j.reader.query(journal.ActorQuery("events"), func(row *sqlite3.Stmt) {
				found, next = row.ColumnBool(0), row.ColumnInt64(1)
			}, integer(next))
		})
	}
	return found, err
}

// Migrate implements journal.Journal.
func (j *Journal) Migrate(ctx context.Context) error {
	var stored int
	err := j.read(ctx, func(format int) error {
		stored = format
		return nil
	})
	if err != nil || stored == journal.NewestFormat {
		return err
	}
	return j.write(func(w *writer) error {
		return w.transact("BEGIN IMMEDIATE", func(format int) error { return w.add(format, journal.NewestFormat, nil) })
	})
}

// Append implements journal.Journal, with one fsync.
func (j *Journal) Append(ctx context.Context, seen land.Revision, decide journal.Decide) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return j.write(func(w *writer) error {
		err := w.transact("BEGIN IMMEDIATE", func(format int) error {
			stored, err := w.fetch(format, nil, seen.Position, noLimit)
			if err != nil {
				return err
			}
			var needed int
			if w.rows, needed, err = decide.Rows(seen, stored, time.Now(), w.rows); err != nil {
				return err
			}
			return w.add(format, needed, w.rows)
		})
		if err == nil && len(w.rows) > 0 {
			j.head = land.Position(w.rows[len(w.rows)-1].Position)
			j.lock.note(j.head)
		}
		return err
	})
}

// Finish implements journal.Target.
func (j *Journal) Finish(context.Context) error {
	return j.update("UPDATE state SET unfinished = 0")
}

func (j *Journal) update(sql string) error {
	return j.write(func(w *writer) error { return w.db.Exec(sql) })
}

// write lends the writer, unless the journal's files are no longer where the next start would look for them.
func (j *Journal) write(do func(*writer) error) error {
	j.writeMu.Lock()
	defer j.writeMu.Unlock()
	err := j.file.check()
	if err == nil && j.writer == nil {
		j.writer, err = j.startWriting()
	}
	if err == nil {
		err = j.writer.wal.check()
	}
	if err == nil {
		err = do(j.writer)
	}
	return inFile(j.path, err)
}

// Close leaves the whole journal in the one file, if it was written to and nobody else has it open.
func (j *Journal) Close() error {
	j.writeMu.Lock()
	defer j.writeMu.Unlock()
	err := j.Source.Close() // first, as only the last connection to close moves the WAL into the file
	if j.writer != nil {
		// With this, a file that is moved without its lock file still knows its own length. On a full disk it may fail.
		_ = j.writer.db.Exec(fmt.Sprintf("UPDATE state SET closed_at = %d WHERE closed_at < %[1]d", j.head))
		err = errors.Join(err, j.writer.close())
		j.writer = nil
	}
	return errors.Join(err, j.lock.release())
}

// writerSettings make each commit durable: without fullfsync, a sync on macOS does not reach the disk.
// A slow reader makes the WAL grow, and journal_size_limit shrinks it to 16 MiB again afterwards.
const writerSettings = `PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
	PRAGMA journal_size_limit = 16777216`

// A writer is the connection that appends.
type writer struct {
	*conn
	wal  pinned
	rows []journal.Row // of the commit in hand; the next reuses their memory
}

func newWriter(path string) (*writer, error) {
	c, err := connect(path, sqlite3.OPEN_READWRITE, false)
	if err != nil {
		return nil, err
	}
	w := &writer{conn: c}
	err = w.db.Exec(writerSettings)
	if err == nil {
		// Setting the format to what it is changes nothing, but is a real write, so a full disk shows from the start.
		err = w.transact("BEGIN IMMEDIATE", w.setFormat)
	}
	if err == nil {
		w.wal, err = pin(path + "-wal")
	}
	if err != nil {
		return nil, errors.Join(err, c.close())
	}
	return w, nil
}

func (w *writer) setFormat(format int) error {
	return w.db.Exec(fmt.Sprint("PRAGMA user_version = ", format))
}

// add inserts rows into a journal that is at some format, which it raises if they need a later one.
func (w *writer) add(format, needed int, rows []journal.Row) error {
	for format < needed {
		format++
		if err := errors.Join(w.db.Exec(upgrades[format]), w.setFormat(format)); err != nil {
			return err
		}
	}
	return w.insert(format, rows)
}
