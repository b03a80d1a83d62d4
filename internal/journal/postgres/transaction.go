package postgres

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"gridstake/internal/journal"
)

// Nothing in this package relies on a session, since a pooler may run each transaction on another, and lend that to
// other clients in between. Each transaction makes its own settings, asks which server it has reached, names its
// tables' schema, and takes only locks that end with it.

// A conn is a connection that has been lent to one goroutine.
type conn struct {
	*pgx.Conn
	pooled       *pgxpool.Conn
	schema       string // that holds the journal
	needsPrimary bool
}

// qualify puts the journal's schema in a statement, so that no search path can lead to other tables.
func (c conn) qualify(sql string) string {
	return strings.ReplaceAll(sql, "{schema}", pgx.Identifier{c.schema}.Sanitize())
}

// A batch is statements that take one round trip together.
type batch struct {
	conn    conn
	queries pgx.Batch
}

func (c conn) batch() *batch { return &batch{conn: c} }

func (b *batch) queue(sql string, args ...any) *pgx.QueuedQuery {
	return b.queries.Queue(b.conn.qualify(sql), args...)
}

// send returns the first error of a statement, or of a function that reads one's result.
func (b *batch) send(ctx context.Context) error { return b.conn.SendBatch(ctx, &b.queries).Close() }

// A beginning is the statement that starts a transaction.
type beginning string

const (
	// implicit needs none, and the transaction ends with its first batch.
	implicit beginning = ""
	// readCommitted lets each statement see what was committed while the one before it waited for a lock.
	readCommitted  beginning = "BEGIN ISOLATION LEVEL READ COMMITTED"
	repeatableRead beginning = "BEGIN ISOLATION LEVEL REPEATABLE READ"
)

// prologue is the first query of every transaction.
//
// It names one run of the database server. When one of its processes crashes, the server recovers without a new start
// time, but it does reset its statistics.
//
// Its settings make a commit wait for the disk and for any synchronous standby, whatever the database's default is,
// let noteCancelledWait hear if that wait is cut short, and bound the waits for the lock. They also rule out a plan
// that scans the events, which stale statistics could favour. PostgreSQL then overestimates the cost of scanning
// gridstake_state and JIT-compiles that, so JIT is off too.
const prologue = `SELECT
	concat_ws(' ', extract(epoch FROM pg_postmaster_start_time()), extract(epoch FROM pg_stat_get_bgwriter_stat_reset_time())),
	pg_is_in_recovery(),
	set_config('synchronous_commit', CASE current_setting('synchronous_commit') WHEN 'remote_apply' THEN 'remote_apply' ELSE 'on' END, true),
	set_config('client_min_messages', 'warning', true),
	set_config('lock_timeout', '500ms', true),
	set_config('idle_in_transaction_session_timeout', '4s', true),
	set_config('enable_seqscan', 'off', true),
	set_config('jit', 'off', true)`

var (
	errStandby   = errors.New("it is a standby, which would serve stale reads")
	errRestarted = fmt.Errorf("%w: it has restarted, or another host has taken over", journal.ErrUnreachable)
)

// begin returns the first batch of a transaction. The batch fails if checkRun refuses the server's run, but only once
// all its statements have run, so it must not commit.
func (c conn) begin(how beginning, checkRun func(run string) error) *batch {
	b := c.batch()
	if how != implicit {
		b.queue(string(how))
	}
	b.queue(prologue).QueryRow(func(row pgx.Row) error {
		var run string
		var standby bool
		if err := row.Scan(&run, &standby, nil, nil, nil, nil, nil, nil); err != nil {
			return err
		}
		if standby && c.needsPrimary {
			return errStandby
		}
		return checkRun(run)
	})
	return b
}

// reportRestart fails once for each restart or failover, even one that a pool rode out. A commit that is waiting for
// a synchronous standby is hidden only until a restart, so the caller must not trust new rows until it has written.
func (j *Journal) reportRestart(run string) error {
	if before := j.run.Swap(&run); before != nil && *before != run {
		return errRestarted
	}
	return nil
}

// requireReportedRun fails from a restart until reportRestart has told of it.
func (j *Journal) requireReportedRun(run string) error {
	if reported := j.run.Load(); reported != nil && *reported != run {
		return errRestarted
	}
	return nil
}

// anyRun is for a transaction that shows nobody any events.
func anyRun(string) error { return nil }

const cancelledWaitKey = "cancelled wait"

// noteCancelledWait hears a connection's notices. If somebody cancels a commit's wait for a synchronous standby,
// PostgreSQL reports success, and only warns. The warning's text may be translated, but its routine's name is not.
func noteCancelledWait(c *pgconn.PgConn, notice *pgconn.Notice) {
	if notice.Routine == "SyncRepWaitForLSN" {
		c.CustomData()[cancelledWaitKey] = true
	}
}

// takeCancelledWait fails if a commit's wait for a standby has been cancelled since the last call.
func (c conn) takeCancelledWait() error {
	notes := c.PgConn().CustomData()
	if _, cancelled := notes[cancelledWaitKey]; !cancelled {
		return nil
	}
	delete(notes, cancelledWaitKey)
	return fmt.Errorf("%w: a commit's wait for its standby was cancelled", journal.ErrUnreachable)
}

// The keys of our advisory locks. They are the same after any restore, so old and new replicas agree on them.
const (
	lockClass    = 0x4753544B // "GSTK"
	schemaLock   = 0
	appendLock   = 1
	snapshotLock = 2
)

const takeLock = "SELECT pg_advisory_xact_lock($1, $2)"

// evictStalled ends the session that holds the lock, if it has long been waiting for its own client.
// No timeout of PostgreSQL's ends one whose client froze in the middle of a reply.
// A holder that waits for anything else, such as its disk or a standby, is left alone.
func evictStalled(ctx context.Context, c conn) error {
	const evict = `SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid)
		WHERE locktype = 'advisory' AND granted AND datname = current_database()
		AND classid = $1::integer::oid AND objid = $2::integer::oid AND objsubid = 2
		AND wait_event_type = 'Client' AND state_change < clock_timestamp() - interval '1.5 seconds'`
	if _, err := c.Exec(ctx, "ROLLBACK"); err != nil {
		return err
	}
	_, err := c.Exec(ctx, evict, lockClass, appendLock)
	return err
}
