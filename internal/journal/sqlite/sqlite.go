// Package sqlite keeps the journal in one SQLite file, which one server owns and anybody may read.
//
// A writable connection checkpoints the WAL into the file, which would destroy the evidence in a corrupt journal. So a
// journal is only read until its first write, by when its owner has checked every event that no snapshot covers.
package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"time"

	"github.com/ncruces/go-sqlite3"

	"gridstake/internal/journal"
	"gridstake/internal/land"
)

// A Journal is a journal file that this process has locked.
type Journal struct {
	*Reader
	lock     *lockFile
	file     pinned
	outdated bool // it had an older format when it was opened

	snapshotMu sync.Mutex // held while a snapshot is saved

	writeMu sync.Mutex // guards the fields below
	writer  *writer    // nil until the first write
	head    land.Position
	idle    *time.Timer // runs checkpoint; set with writer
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
	if err := rejectHardLink(path); err != nil {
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
	// A killed server may have left a commit that is written but not synced. It must be durable before it is served.
	if err := syncFile(path+"-wal", os.O_RDWR); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if j.Reader, err = openReader(path, asTarget); err != nil {
		return err
	}
	j.head, j.outdated = j.opened, j.conn.format < journal.NewestFormat
	_ = os.Remove(snapshotDraftPath(path)) // A killed server may have left one, which only takes up space.
	return nil
}

// Shared is false: the lock file keeps other writers out.
func (j *Journal) Shared() bool { return false }

// HasActor implements journal.Journal.
func (j *Journal) HasActor(ctx context.Context) (found bool, err error) {
	for next := int64(1); next != 0 && !found && err == nil; {
		err = j.read(ctx, func() error {
			return j.conn.query(journal.ActorQuery("events"), func(row *sqlite3.Stmt) {
				found, next = row.ColumnBool(0), row.ColumnInt64(1)
			}, next)
		})
	}
	return found, err
}

// Migrate implements journal.Journal.
func (j *Journal) Migrate(context.Context) error {
	if !j.outdated {
		return nil
	}
	return j.write(func(*writer) error { return nil }) // Opening the writer migrates.
}

// Append implements journal.Journal, with one fsync.
func (j *Journal) Append(ctx context.Context, seen land.Revision, decide journal.Decide) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return j.write(func(w *writer) error {
		err := w.transact("BEGIN IMMEDIATE", func() error {
			stored, err := w.fetch(nil, seen.Position, noLimit)
			if err != nil {
				return err
			}
			if w.rows, err = decide.Rows(seen, stored, time.Now(), w.rows); err != nil {
				return err
			}
			return w.insert(w.rows)
		})
		if err == nil && len(w.rows) > 0 {
			j.head = land.Position(w.rows[len(w.rows)-1].Position)
			j.lock.note(j.head)
			j.idle.Reset(checkpointAfter)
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
		createWAL(j.file)
		if j.writer, err = j.startWriting(); err == nil {
			j.idle = time.AfterFunc(checkpointAfter, j.checkpoint)
		}
	}
	if err == nil {
		err = j.writer.wal.check()
	}
	if err == nil {
		err = do(j.writer)
	}
	return inFile(j.path, err)
}

// checkpointAfter is how long after the last commit the WAL is checkpointed.
const checkpointAfter = time.Second

// checkpoint copies the WAL into the file, so that a plain copy of an idle server's file has every event.
// It waits for no reader, and tries again if one was in its way or the disk was full.
func (j *Journal) checkpoint() {
	j.writeMu.Lock()
	defer j.writeMu.Unlock()
	if j.writer == nil {
		return
	}
	frames, copied, err := j.writer.db.WALCheckpoint("main", sqlite3.CHECKPOINT_PASSIVE)
	if err != nil || copied < frames {
		j.idle.Reset(checkpointAfter)
	}
}

// Close leaves the whole journal in the one file, if it was written to and nobody else has it open.
func (j *Journal) Close() error {
	j.writeMu.Lock()
	defer j.writeMu.Unlock()
	err := j.Reader.Close() // first, as only the last connection to close moves the WAL into the file
	if j.writer != nil {
		j.idle.Stop()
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
	rows []journal.Row // of the current commit; the next reuses their memory
}

func newWriter(path string) (*writer, error) {
	c, err := connect(path, sqlite3.OPEN_READWRITE, false)
	if err != nil {
		return nil, err
	}
	w := &writer{conn: c}
	err = w.db.Exec(writerSettings)
	if err == nil {
		err = w.transact("BEGIN IMMEDIATE", w.migrate)
	}
	if err == nil {
		w.wal, err = pin(path + "-wal")
	}
	if err != nil {
		return nil, errors.Join(err, c.close())
	}
	return w, nil
}

// migrate is a real write even at the newest format, so a full disk shows from the start.
func (w *writer) migrate() error {
	sql := fmt.Sprint("PRAGMA user_version = ", journal.NewestFormat)
	if w.format == 1 {
		sql += "; ALTER TABLE events ADD COLUMN extra TEXT"
	}
	return w.db.Exec(sql)
}
