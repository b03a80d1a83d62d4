package postgres

import (
	"bufio"
	"context"
	"errors"
	"io"
	"time"

	"github.com/jackc/pgx/v5"

	"gridstake/internal/journal"
	"gridstake/internal/land"
)

// createSnapshotTable makes the table for a snapshot's parts, from 0 on. Each has the revision of the whole snapshot.
const createSnapshotTable = `CREATE TABLE {schema}.gridstake_snapshot
	(part integer PRIMARY KEY, position bigint NOT NULL, checksum bigint NOT NULL, data bytea NOT NULL)`

const (
	partSize = 1 << 20
	// snapshotStepTimeout bounds one statement. The longest deletes the old snapshot.
	snapshotStepTimeout = 30 * time.Second
)

// A snapshotConn is a connection that has left the pool, so that commits never wait for it.
// A snapshot is written or read in one transaction on it, which its client may take its time over.
type snapshotConn struct {
	ctx  context.Context
	conn conn
	name string
}

func (j *Journal) beginSnapshot(ctx context.Context, how beginning) (*snapshotConn, error) {
	s := &snapshotConn{ctx: ctx, name: j.String()}
	err := j.read(ctx, func(ctx context.Context, c conn) error {
		b := c.begin(how, anyRun)
		b.queue("SET LOCAL idle_in_transaction_session_timeout = '1min'")
		b.queue("SET LOCAL synchronous_commit = local") // A snapshot can be made again, so it waits for no standby.
		if err := b.send(ctx); err != nil {
			return err
		}
		c.pooled.Hijack()
		s.conn = c
		return nil
	})
	return s, err
}

// query runs one statement. If that selects a row, it scans it into dest.
func (s *snapshotConn) query(dest any, sql string, args ...any) (err error) {
	ctx, cancel := context.WithTimeout(s.ctx, snapshotStepTimeout)
	defer cancel()
	if dest == nil {
		err = s.conn.exec(ctx, sql, args...)
	} else {
		err = s.conn.QueryRow(ctx, s.conn.qualify(sql), args...).Scan(dest)
	}
	if err != nil {
		return explain(s.name, err)
	}
	return nil
}

func (s *snapshotConn) exec(sql string, args ...any) error { return s.query(nil, sql, args...) }

// Close rolls back whatever is not committed. It waits for that, so that the next snapshot finds the lock free.
func (s *snapshotConn) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	if s.conn.inTransaction() {
		_ = s.conn.exec(ctx, "ROLLBACK") // If this fails, closing does the same a moment later.
	}
	return s.conn.Close(ctx)
}

// SaveSnapshot implements journal.Journal.
func (j *Journal) SaveSnapshot(ctx context.Context, at land.Revision, write func(io.Writer) error) error {
	s, err := j.beginSnapshot(ctx, readCommitted)
	if err != nil {
		return err
	}
	defer s.Close()
	var locked bool
	if err := s.query(&locked, "SELECT pg_try_advisory_xact_lock($1, $2)", lockClass, snapshotLock); !locked {
		return err
	}
	if err := s.exec("DELETE FROM {schema}.gridstake_snapshot"); err != nil {
		return err
	}
	out := bufio.NewWriterSize(&partWriter{snapshotConn: s, at: at}, partSize)
	if err := write(out); err != nil {
		return err
	}
	if err := out.Flush(); err != nil {
		return err
	}
	return s.exec("COMMIT")
}

// A partWriter stores what it is given as the next parts.
type partWriter struct {
	*snapshotConn
	at   land.Revision
	next int
}

func (w *partWriter) Write(data []byte) (written int, err error) {
	for written < len(data) {
		part := data[written:min(written+partSize, len(data))]
		err := w.exec("INSERT INTO {schema}.gridstake_snapshot VALUES ($1, $2, $3, $4)",
			w.next, int64(w.at.Position), int64(w.at.Checksum), part)
		if err != nil {
			return written, err
		}
		w.next++
		written += len(part)
	}
	return written, nil
}

// OpenSnapshot implements journal.Reader. The reader keeps to one snapshot, also if another replaces it.
func (j *Journal) OpenSnapshot(ctx context.Context) (io.ReadCloser, error) {
	s, err := j.beginSnapshot(ctx, repeatableRead)
	if err != nil {
		return nil, err
	}
	r := &partReader{snapshotConn: s}
	if err := noSnapshot(r.nextPart()); err != nil {
		_ = s.Close() // The first error is the one to report.
		return nil, err
	}
	return r, nil
}

// A partReader reads the parts one after another.
type partReader struct {
	*snapshotConn
	next   int
	unread []byte
}

func (r *partReader) Read(buffer []byte) (int, error) {
	if len(r.unread) == 0 {
		if err := r.nextPart(); errors.Is(err, pgx.ErrNoRows) {
			return 0, io.EOF
		} else if err != nil {
			return 0, err
		}
	}
	n := copy(buffer, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

func (r *partReader) nextPart() error {
	err := r.query(&r.unread, "SELECT data FROM {schema}.gridstake_snapshot WHERE part = $1", r.next)
	if err == nil {
		r.next++
	}
	return err
}

// SnapshotRevision implements journal.Reader.
func (j *Journal) SnapshotRevision(ctx context.Context) (land.Revision, error) {
	var position, checksum int64
	err := j.read(ctx, func(ctx context.Context, c conn) error {
		b := c.begin(implicit, anyRun)
		b.scan([]any{&position, &checksum}, "SELECT position, checksum FROM {schema}.gridstake_snapshot WHERE part = 0")
		return b.send(ctx)
	})
	return land.Revision{Position: land.Position(position), Checksum: uint64(checksum)}, noSnapshot(err)
}

// noSnapshot turns the errors of reading a first part that is not there into journal.ErrNoSnapshot.
func noSnapshot(err error) error {
	if errors.Is(err, pgx.ErrNoRows) || hasCode(err, undefinedTable) {
		return journal.ErrNoSnapshot
	}
	return err
}
