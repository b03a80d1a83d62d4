package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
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

func (c conn) exec(ctx context.Context, sql string, args ...any) error {
	_, err := c.Exec(ctx, c.qualify(sql), args...)
	return err
}

// A batch is statements that take one round trip together.
type batch struct {
	conn    conn
	how     beginning // of the transaction, if this batch is its first
	queries pgx.Batch
}

func (c conn) batch() *batch { return &batch{conn: c} }

func (c conn) inTransaction() bool { return c.PgConn().TxStatus() != 'I' }

func (b *batch) queue(sql string, args ...any) *pgx.QueuedQuery {
	return b.queries.Queue(b.conn.qualify(sql), args...)
}

// scan queues a query that selects one row into dest.
func (b *batch) scan(dest []any, sql string, args ...any) {
	b.queue(sql, args...).QueryRow(func(row pgx.Row) error { return row.Scan(dest...) })
}

// send returns the first error of a statement, or of a function that reads one's result.
//
// pgx prepares the statements that are new to a connection, or that failed last time, before it runs any. That waits
// for locked tables, and with no lock_timeout yet the session would wait on long after we have hung up. So such a batch
// gets its transaction and the timeout in a round trip of their own.
func (b *batch) send(ctx context.Context) error {
	prepared := b.conn.PgConn().CustomData() // by SQL
	isNew := func(q *pgx.QueuedQuery) bool { return prepared[q.SQL] != true }
	if !b.conn.inTransaction() && slices.ContainsFunc(b.queries.QueuedQueries, isNew) {
		begin := cmp.Or(b.how, readCommitted)
		if err := b.conn.exec(ctx, string(begin)+"; SET LOCAL lock_timeout = "+lockTimeout); err != nil {
			return err
		}
		if b.how == implicit {
			b.queue("COMMIT")
		}
	} else if b.how != implicit {
		b.queries.QueuedQueries = slices.Insert(b.queries.QueuedQueries, 0, &pgx.QueuedQuery{SQL: string(b.how)})
	}
	err := b.conn.SendBatch(ctx, &b.queries).Close()
	for _, q := range b.queries.QueuedQueries {
		prepared[q.SQL] = err == nil
	}
	return err
}

// A beginning is the statement that starts a transaction.
type beginning string

const (
	// implicit needs none, and the transaction ends with its first batch.
	implicit beginning = ""
	// readCommitted lets each statement see what was committed while the one before it waited for a lock.
	readCommitted  beginning = "BEGIN ISOLATION LEVEL READ COMMITTED"
	repeatableRead beginning = "BEGIN ISOLATION LEVEL REPEATABLE READ"
)

const lockTimeout = "'500ms'"

// prologue is the first query of every transaction.
//
// It identifies a run of the database server, from one start or recovery to the next. When one of its processes
// crashes, the server recovers without a new start time, but it does reset its statistics.
//
// Its settings make a commit wait for the disk and for any synchronous standby, whatever the database's default is,
// let noteCancelledWait hear if that wait is cut short, and bound the waits for the lock. They also rule out a plan
// that scans the events, which stale statistics could favour. PostgreSQL then overestimates the cost of scanning
// gridstake_state and JIT-compiles that, so JIT is off too.
const prologue = `SELECT
	concat_ws(' ', extract(epoch FROM pg_postmaster_start_time()),
		extract(epoch FROM pg_stat_get_bgwriter_stat_reset_time())),
	pg_is_in_recovery(),
	set_config('synchronous_commit',
		CASE current_setting('synchronous_commit') WHEN 'remote_apply' THEN 'remote_apply' ELSE 'on' END, true),
	set_config('client_min_messages', 'warning', true),
	set_config('lock_timeout', ` + lockTimeout + `, true),
	set_config('idle_in_transaction_session_timeout', '4s', true),
	set_config('enable_seqscan', 'off', true),
	set_config('jit', 'off', true)`

var (
	errStandby   = errors.New("it is a standby, which would serve stale reads")
	errRestarted = fmt.Errorf("%w: it has restarted, or another host has taken over", journal.ErrUnreachable)
)

// begin returns the first batch of a transaction. The batch fails if checkRun rejects the server's run, but only once
// all its statements have run, so it must not commit.
func (c conn) begin(how beginning, checkRun func(run string) error) *batch {
	b := &batch{conn: c, how: how}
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

// reportRestart fails once for each restart or failover, even one that a pooler hid. A commit that is waiting for
// a synchronous standby is hidden only until a restart, so the caller must not trust new rows until it has written.
func (j *Journal) reportRestart(run string) error {
	if before := j.run.Swap(&run); before != nil && *before != run {
		return errRestarted
	}
	return nil
}

// requireReportedRun fails from a restart until reportRestart has reported it.
func (j *Journal) requireReportedRun(run string) error {
	if reported := j.run.Load(); reported != nil && *reported != run {
		return errRestarted
	}
	return nil
}

// anyRun is for a transaction that shows nobody any events.
func anyRun(string) error { return nil }

const cancelledWaitKey = "cancelled wait"

// noteCancelledWait receives a connection's notices. If somebody cancels a commit's wait for a synchronous standby,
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
// No timeout of PostgreSQL's ends one whose client froze in the middle of a response.
// A holder that waits for anything else, such as its disk or a standby, is left alone.
func evictStalled(ctx context.Context, c conn) error {
	const evict = `SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid)
		WHERE locktype = 'advisory' AND granted AND datname = current_database()
		AND classid = %d AND objid = %d AND objsubid = 2
		AND wait_event_type = 'Client' AND state_change < clock_timestamp() - interval '1.5 seconds'`
	return c.exec(ctx, "ROLLBACK;"+fmt.Sprintf(evict, lockClass, appendLock))
}
