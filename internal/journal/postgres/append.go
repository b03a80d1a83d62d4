package postgres

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"gridstake/internal/journal"
	"gridstake/internal/land"
)

// Append implements journal.Journal in two round trips: one locks and reads, the other writes and commits.
func (j *Journal) Append(ctx context.Context, seen land.Mark, decide journal.Decide) error {
	return j.use(ctx, func(ctx context.Context, conn *pgx.Conn) error {
		missed, now, err := j.lock(ctx, conn, seen)
		for isLockTimeout(err) {
			if err = evictStalled(ctx, conn); err == nil {
				missed, now, err = j.lock(ctx, conn, seen)
			}
		}
		if err != nil {
			return err
		}
		var finish pgx.Batch
		if events := decide(missed, now); len(events) > 0 {
			columns, err := columnsOf(events)
			if err != nil {
				return err
			}
			finish.Queue(insertEvents, columns...)
		}
		finish.Queue("COMMIT")
		return conn.SendBatch(ctx, &finish).Close()
	})
}

// lock begins a transaction that holds the write lock, and returns the events after seen and the database's time.
func (j *Journal) lock(ctx context.Context, conn *pgx.Conn, seen land.Mark) (missed []land.Event, now time.Time, err error) {
	var begin pgx.Batch
	// Each statement must see what was committed while the one before it waited for the lock.
	begin.Queue("BEGIN ISOLATION LEVEL READ COMMITTED, READ WRITE")
	begin.Queue(takeLock, lockClass, appendLock)
	begin.Queue("SELECT clock_timestamp(), format, unfinished FROM gridstake_state").QueryRow(func(row pgx.Row) error {
		var s state
		if err := row.Scan(&now, &s.format, &s.unfinished); err != nil {
			return err
		}
		return j.accept(s)
	})
	begin.Queue(selectEvents, int64(seen.Position)).Query(func(rows pgx.Rows) (err error) {
		missed, err = scanEvents(rows, nil)
		return err
	})
	if err := conn.SendBatch(ctx, &begin).Close(); err != nil {
		return nil, now, err
	}
	missed, err = journal.Since(seen, missed)
	return missed, now, err
}

func isLockTimeout(err error) bool {
	pgErr, ok := errors.AsType[*pgconn.PgError](err)
	return ok && pgErr.Code == "55P03"
}

// evictStalled ends the session that holds the lock, if it has long been waiting for its own client.
// No timeout of PostgreSQL's ends one whose client froze in the middle of a reply.
// A holder that waits for anything else, such as its disk or a standby, is left alone.
func evictStalled(ctx context.Context, conn *pgx.Conn) error {
	const evict = `SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid)
		WHERE locktype = 'advisory' AND granted AND datname = current_database()
		AND classid = $1::integer::oid AND objid = $2::integer::oid AND objsubid = 2
		AND wait_event_type = 'Client' AND state_change < clock_timestamp() - interval '1.5 seconds'`
	if _, err := conn.Exec(ctx, "ROLLBACK"); err != nil {
		return err
	}
	_, err := conn.Exec(ctx, evict, lockClass, appendLock)
	return err
}
