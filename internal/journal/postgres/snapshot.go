package postgres

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/jackc/pgx/v5"

	"gridstake/internal/journal"
	"gridstake/internal/land"
)

// createSnapshotTable runs with a new journal, or else with its first snapshot. The first release ignores the table.
const createSnapshotTable = `
CREATE TABLE IF NOT EXISTS {schema}.gridstake_snapshot (
	part     integer PRIMARY KEY,   -- from 0
	position bigint NOT NULL,       -- of the last event that the snapshot covers
	checksum bigint NOT NULL,       -- of that event
	data     bytea NOT NULL
)`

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

// do runs one statement.
func (s *snapshotConn) do(step func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(s.ctx, snapshotStepTimeout)
	defer cancel()
	if err := step(ctx); err != nil {
		return explain(s.name, err)
	}
	return nil
}

func (s *snapshotConn) exec(sql string, args ...any) error {
	return s.do(func(ctx context.Context) error {
		_, err := s.conn.Exec(ctx, s.conn.qualify(sql), args...)
		return err
	})
}

// Close rolls back whatever is not committed. It waits for that, so that the next snapshot finds the lock free.
func (s *snapshotConn) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	const idle = 'I'
	if s.conn.PgConn().TxStatus() != idle {
		_, _ = s.conn.Exec(ctx, "ROLLBACK") // If this fails, closing does the same a moment later.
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
	var ourTurn, hasTable bool
	err = s.do(func(ctx context.Context) error {
		const query = "SELECT pg_try_advisory_xact_lock($1, $2), to_regclass($3) IS NOT NULL"
		return s.conn.QueryRow(ctx, query, lockClass, snapshotLock, s.conn.qualify("{schema}.gridstake_snapshot")).Scan(&ourTurn, &hasTable)
	})
	if err != nil || !ourTurn {
		return err
	}
	if !hasTable { // IF NOT EXISTS alone would need the right to create tables, even when this one is there.
		if err := s.exec(createSnapshotTable); err != nil {
			return fmt.Errorf("creating the table gridstake_snapshot: %w", err)
		}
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
		err := w.exec("INSERT INTO {schema}.gridstake_snapshot VALUES ($1, $2, $3, $4)", w.next, int64(w.at.Position), int64(w.at.Checksum), part)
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
		_ = s.Close() // The first error is the one to tell.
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
	err := r.do(func(ctx context.Context) error {
		return r.conn.QueryRow(ctx, r.conn.qualify("SELECT data FROM {schema}.gridstake_snapshot WHERE part = $1"), r.next).Scan(&r.unread)
	})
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
		b.queue("SELECT position, checksum FROM {schema}.gridstake_snapshot WHERE part = 0").QueryRow(func(row pgx.Row) error {
			return row.Scan(&position, &checksum)
		})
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
