package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"sync"

	"github.com/ncruces/go-sqlite3"

	"gridstake/internal/journal"
	"gridstake/internal/land"
)

// A Reader reads a journal file, which a server may be writing.
type Reader struct {
	journal.Table
	path       string
	opened     land.Position // the head when it was opened
	unfinished bool

	readMu sync.Mutex // guards the fields below
	conn   *conn
	// awaitsWAL is set while conn treats the file as immutable, although a server may start to write it.
	awaitsWAL bool
}

// OpenReader opens a journal that exists, without locking or changing it.
func OpenReader(path string) (r *Reader, err error) {
	defer func(given string) { err = inFile(given, err) }(path)
	if path, err = resolve(path); err != nil {
		return nil, err
	}
	if exists, err := identify(path); err != nil {
		return nil, err
	} else if !exists {
		return nil, fs.ErrNotExist
	}
	if r, err = openReader(path, false); err == nil {
		r.awaitsWAL = r.conn.immutable
	}
	return r, err
}

func openReader(path string, unfinishedOK bool) (*Reader, error) {
	// With no WAL, nobody has the file open. Opening it as immutable then leaves no files behind, and works on a
	// disk that is full or read-only.
	r, err := openReaderAs(path, !hasWAL(path), unfinishedOK)
	if errors.Is(err, sqlite3.IOERR) && hasEmptyWAL(path) { // A writer leaves one on a full disk.
		return openReaderAs(path, true, unfinishedOK)
	}
	return r, err
}

func openReaderAs(path string, immutable, unfinishedOK bool) (*Reader, error) {
	noted := notedHead(path) // Read it before the head, as a running server advances both.
	c, err := connect(path, sqlite3.OPEN_READONLY, immutable)
	if err != nil {
		return nil, err
	}
	r := &Reader{path: path, conn: c}
	r.Table = journal.Table{Fetch: r.fetch, Find: r.find}
	err = r.inspect(noted)
	if err == nil && r.unfinished && !unfinishedOK {
		err = journal.ErrUnfinished
	}
	if err != nil {
		return nil, errors.Join(err, c.close())
	}
	return r, nil
}

// inspect makes sure that the journal is as long as it is known to have been.
func (r *Reader) inspect(noted land.Position) error {
	const query = "SELECT unfinished, closed_at, (SELECT max(position) FROM events) FROM state"
	var closedAt land.Position
	hasState := false
	err := r.conn.transact("BEGIN", func() error {
		return r.conn.query(query, func(row *sqlite3.Stmt) {
			hasState, r.unfinished = true, row.ColumnBool(0)
			closedAt, r.opened = land.Position(row.ColumnInt64(1)), land.Position(row.ColumnInt64(2))
		})
	})
	switch {
	case err != nil:
		return err
	case !hasState:
		return fmt.Errorf("%w: its state is missing", journal.ErrCorrupt)
	case r.opened < closedAt:
		return fmt.Errorf("%w: it ends at event %d but once reached %d", journal.ErrCorrupt, r.opened, closedAt)
	}
	return requireHead(r.path, r.opened, noted)
}

// startWriting opens a connection that writes, and replaces the one that reads, which may ignore the WAL.
func (r *Reader) startWriting() (*writer, error) {
	r.readMu.Lock()
	defer r.readMu.Unlock()
	if r.conn == nil {
		return nil, fs.ErrClosed
	}
	w, err := newWriter(r.path)
	if err != nil {
		return nil, err
	}
	if err := r.followWAL(); err != nil {
		return nil, errors.Join(err, w.close())
	}
	return w, nil
}

// followWAL replaces the connection with one that sees what is written from now on. It needs readMu.
func (r *Reader) followWAL() error {
	c, err := connect(r.path, sqlite3.OPEN_READONLY, false)
	if err != nil {
		return err
	}
	_ = r.conn.close() // It has nothing to lose.
	r.conn, r.awaitsWAL = c, false
	return nil
}

// String is the file's absolute path.
func (r *Reader) String() string { return r.path }

func (r *Reader) fetch(ctx context.Context, rows []journal.Row, from land.Position, limit int) ([]journal.Row, error) {
	err := r.read(ctx, func() (err error) {
		rows, err = r.conn.fetch(rows, from, limit)
		return err
	})
	return rows, err
}

// Head implements journal.Reader.
func (r *Reader) Head(ctx context.Context, seen land.Revision) (head land.Revision, err error) {
	err = r.read(ctx, func() error {
		stored, err := r.conn.revisionAt(seen.Position)
		if err != nil {
			return err
		}
		if stored != seen {
			return journal.Diverged(seen)
		}
		head, err = r.conn.revisionAt(math.MaxInt64)
		return err
	})
	return head, err
}

func (r *Reader) find(ctx context.Context, q journal.Query) (hits []journal.Hit, err error) {
	const before = "(SELECT checksum FROM events AS previous WHERE previous.position = events.position - 1)"
	err = r.read(ctx, func() error {
		var hit journal.Hit
		clauses, args := q.Clauses(r.conn.format)
		return r.conn.query(r.conn.selectRow()+", "+before+" FROM events "+clauses, func(s *sqlite3.Stmt) {
			scan(s, &hit.Row)
			hit.Before = s.ColumnInt64(s.ColumnCount() - 1)
			hits = append(hits, hit)
		}, args...)
	})
	return hits, err
}

// read runs do in a transaction.
func (r *Reader) read(ctx context.Context, do func() error) error {
	r.readMu.Lock()
	defer r.readMu.Unlock()
	if r.conn == nil {
		return inFile(r.path, fs.ErrClosed)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if r.awaitsWAL && hasWAL(r.path) && !hasEmptyWAL(r.path) {
		if err := r.followWAL(); err != nil {
			return inFile(r.path, err)
		}
	}
	return inFile(r.path, r.conn.transact("BEGIN", do))
}

// Close implements journal.Reader.
func (r *Reader) Close() error {
	r.readMu.Lock()
	defer r.readMu.Unlock()
	if r.conn == nil {
		return fs.ErrClosed
	}
	defer func() { r.conn = nil }()
	return r.conn.close()
}
