package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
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

	readMu sync.Mutex // guards reader
	reader *conn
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
	return openSource(path, false)
}

func openSource(path string, unfinishedOK bool) (*Source, error) {
	// With no WAL nobody has the file open. Calling it immutable then leaves no files behind, and works on a
	// disk that is full or read-only. Should a server start meanwhile, the chain catches a torn read.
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

// inspect makes sure that the journal is of our format, and as long as it is known to have been.
func (s *Source) inspect(noted land.Position) error {
	var format, unfinished, closedAt, head int64
	if err := s.reader.queryRow("PRAGMA user_version", &format); err != nil {
		return err
	}
	if format > journal.Format {
		return journal.Newer(format)
	}
	const query = "SELECT unfinished, closed_at, (SELECT max(position) FROM events) FROM state"
	if err := s.reader.queryRow(query, &unfinished, &closedAt, &head); err != nil {
		return err
	}
	if head < closedAt {
		return fmt.Errorf("%w: it ends at event %d but once reached %d", journal.ErrDamaged, head, closedAt)
	}
	s.opened, s.unfinished = land.Position(head), unfinished != 0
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
	reader, err := connect(s.path, sqlite3.OPEN_READONLY, false)
	if err != nil {
		return nil, errors.Join(err, w.close())
	}
	_ = s.reader.close() // it has nothing to lose
	s.reader = reader
	return w, nil
}

// Read implements journal.Source.
func (s *Source) Read(ctx context.Context, after land.Position) iter.Seq2[land.Event, error] {
	return journal.ReadPages(ctx, after, s.fetch)
}

func (s *Source) fetch(ctx context.Context, events []land.Event, from land.Position, limit int) ([]land.Event, error) {
	s.readMu.Lock()
	defer s.readMu.Unlock()
	if s.reader == nil {
		return nil, inFile(s.path, fs.ErrClosed)
	}
	events, err := s.reader.fetch(ctx, events, from, limit)
	return events, inFile(s.path, err)
}

// Head implements journal.Source.
func (s *Source) Head(_ context.Context, seen land.Mark) (land.Mark, error) {
	s.readMu.Lock()
	defer s.readMu.Unlock()
	if s.reader == nil {
		return land.Mark{}, inFile(s.path, fs.ErrClosed)
	}
	var position, checksum, seenChecksum int64
	err := s.reader.queryRow(fmt.Sprintf(
		"SELECT max(position), checksum, (SELECT checksum FROM events WHERE position = %d) FROM events", seen.Position),
		&position, &checksum, &seenChecksum)
	if err == nil && uint64(seenChecksum) != seen.Checksum {
		err = journal.Diverged(seen)
	}
	return land.Mark{Position: land.Position(position), Checksum: uint64(checksum)}, inFile(s.path, err)
}

// Close implements journal.Source.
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
