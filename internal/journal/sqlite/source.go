package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"math"
	"sync"

	"github.com/ncruces/go-sqlite3"

	"gridstake/internal/journal"
	"gridstake/internal/land"
)

// A Source reads a journal file, which a server may be writing.
type Source struct {
	path       string
	opened     land.Position // the head when it was opened
	unfinished bool

	readMu sync.Mutex // guards the fields below
	reader *conn
	// awaitsWAL is set while the reader takes the file for immutable, although a server may start to write it.
	awaitsWAL bool
}

// OpenSource opens a journal that exists, without locking or changing it.
func OpenSource(path string) (s *Source, err error) {
	defer func(given string) { err = inFile(given, err) }(path)
	if path, err = resolve(path); err != nil {
		return nil, err
	}
	if exists, err := identify(path); err != nil {
		return nil, err
	} else if !exists {
		return nil, fs.ErrNotExist
	}
	if s, err = openSource(path, false); err == nil {
		s.awaitsWAL = s.reader.immutable
	}
	return s, err
}

func openSource(path string, unfinishedOK bool) (*Source, error) {
	// With no WAL nobody has the file open. Calling it immutable then leaves no files behind, and works on a
	// disk that is full or read-only.
	s, err := openSourceAs(path, !hasWAL(path), unfinishedOK)
	if errors.Is(err, sqlite3.IOERR) && hasEmptyWAL(path) { // which is what a writer that found no room leaves
		return openSourceAs(path, true, unfinishedOK)
	}
	return s, err
}

func openSourceAs(path string, immutable, unfinishedOK bool) (*Source, error) {
	noted := notedHead(path) // before the head, which a running server moves on
	reader, err := connect(path, sqlite3.OPEN_READONLY, immutable)
	if err != nil {
		return nil, err
	}
	s := &Source{path: path, reader: reader}
	err = s.inspect(noted)
	if err == nil && s.unfinished && !unfinishedOK {
		err = journal.ErrUnfinished
	}
	if err != nil {
		return nil, errors.Join(err, reader.close())
	}
	return s, nil
}

// inspect makes sure that the journal is as long as it is known to have been.
func (s *Source) inspect(noted land.Position) error {
	var closedAt land.Position
	hasState := false
	err := s.reader.transact("BEGIN", func(int) error {
		return s.reader.query("SELECT unfinished, closed_at, (SELECT max(position) FROM events) FROM state", func(row *sqlite3.Stmt) {
			hasState = true
			s.unfinished = row.ColumnBool(0)
			closedAt = land.Position(row.ColumnInt64(1))
			s.opened = land.Position(row.ColumnInt64(2))
		})
	})
	switch {
	case err != nil:
		return err
	case !hasState:
		return fmt.Errorf("%w: its state is missing", journal.ErrCorrupt)
	case s.opened < closedAt:
		return fmt.Errorf("%w: it ends at event %d but once reached %d", journal.ErrCorrupt, s.opened, closedAt)
	}
	return requireHead(s.path, s.opened, noted)
}

// startWriting opens a connection that writes, and replaces the reader, which may take the file for immutable.
func (s *Source) startWriting() (*writer, error) {
	s.readMu.Lock()
	defer s.readMu.Unlock()
	if s.reader == nil {
		return nil, fs.ErrClosed
	}
	w, err := newWriter(s.path)
	if err != nil {
		return nil, err
	}
	if err := s.followWAL(); err != nil {
		return nil, errors.Join(err, w.close())
	}
	return w, nil
}

// followWAL replaces the reader with one that sees what is written from now on. It needs readMu.
func (s *Source) followWAL() error {
	reader, err := connect(s.path, sqlite3.OPEN_READONLY, false)
	if err != nil {
		return err
	}
	_ = s.reader.close() // It has nothing to lose.
	s.reader, s.awaitsWAL = reader, false
	return nil
}

// String is the file's absolute path.
func (s *Source) String() string { return s.path }

// Read implements journal.Reader.
func (s *Source) Read(ctx context.Context, after land.Position) iter.Seq2[land.Event, error] {
	return journal.ReadPages(ctx, after, s.fetch)
}

func (s *Source) fetch(ctx context.Context, rows []journal.Row, from land.Position, limit int) ([]journal.Row, error) {
	err := s.read(ctx, func(format int) (err error) {
		rows, err = s.reader.fetch(format, rows, from, limit)
		return err
	})
	return rows, err
}

// Head implements journal.Reader.
func (s *Source) Head(ctx context.Context, seen land.Revision) (head land.Revision, err error) {
	err = s.read(ctx, func(int) error {
		stored, err := s.reader.revisionAt(seen.Position)
		if err != nil {
			return err
		}
		if stored != seen {
			return journal.Diverged(seen)
		}
		head, err = s.reader.revisionAt(math.MaxInt64)
		return err
	})
	return head, err
}

// Search implements journal.Reader.
func (s *Source) Search(ctx context.Context, f land.EventFilter, after, through land.Position, limit int) ([]land.Event, land.Position, error) {
	return journal.Search(ctx, journal.Query{Filter: f, After: after, Through: through, Limit: limit}, s.fetch, s.find)
}

func (s *Source) find(ctx context.Context, q journal.Query) (hits []journal.Hit, err error) {
	err = s.read(ctx, func(format int) error {
		head, err := s.reader.revisionAt(math.MaxInt64)
		if err != nil {
			return err
		}
		if head.Position < q.Through {
			return journal.Diverged(land.Revision{Position: q.Through})
		}
		hits, err = s.reader.find(format, q)
		return err
	})
	return hits, err
}

// read runs do in a transaction of the reader.
func (s *Source) read(ctx context.Context, do func(format int) error) error {
	s.readMu.Lock()
	defer s.readMu.Unlock()
	if s.reader == nil {
		return inFile(s.path, fs.ErrClosed)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if s.awaitsWAL && hasWAL(s.path) && !hasEmptyWAL(s.path) {
		if err := s.followWAL(); err != nil {
			return inFile(s.path, err)
		}
	}
	return inFile(s.path, s.reader.transact("BEGIN", do))
}

// Close implements journal.Reader.
func (s *Source) Close() error {
	s.readMu.Lock()
	defer s.readMu.Unlock()
	if s.reader == nil {
		return fs.ErrClosed
	}
	reader := s.reader
	s.reader = nil
	return reader.close()
}
