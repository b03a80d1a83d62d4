package postgres

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"gridstake/internal/journal"
)

const schema = `
CREATE TABLE gridstake_events (
	position  bigint PRIMARY KEY,   -- from 1, with no gaps; a claim's id is the position that staked it
	type      text NOT NULL,        -- staked, released, asteroid put or noop
	at        timestamptz NOT NULL,
	actor     text,
	asteroid  text,
	owner     text,
	x1 integer, y1 integer, x2 integer, y2 integer,
	claim_id  bigint,               -- of the claim released
	staked_at timestamptz,          -- of the claim released
	rules     json,                 -- of the asteroid put
	checksum  bigint NOT NULL       -- chained to the row before
);
CREATE TABLE gridstake_state (
	format     integer NOT NULL,
	unfinished boolean NOT NULL     -- while a copy is filling this journal
);`

// The keys of our advisory locks. They are the same after any restore, so old and new replicas agree on them.
const (
	lockClass  = 0x4753544B // "GSTK"
	schemaLock = 0
	appendLock = 1
)

const takeLock = "SELECT pg_advisory_xact_lock($1, $2)"

// setUp checks the schema, once, and creates it if need be.
func (j *Journal) setUp(ctx context.Context, conn *pgx.Conn) error {
	j.setUpMu.Lock()
	defer j.setUpMu.Unlock()
	if j.isSetUp {
		return nil
	}
	err := pgx.BeginTxFunc(ctx, conn, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error {
		if err := j.createIfMissing(ctx, tx); err != nil {
			return err
		}
		if err := j.checkFormat(ctx, tx); err != nil || j.role != target {
			return err
		}
		return markUnfinished(ctx, tx)
	})
	j.isSetUp = err == nil
	return err
}

func (j *Journal) createIfMissing(ctx context.Context, tx pgx.Tx) error {
	// Replicas that start together take turns, and all but the first find the tables there.
	if _, err := tx.Exec(ctx, takeLock, lockClass, schemaLock); err != nil {
		return err
	}
	// A query of the catalog, unlike to_regclass, sees what was committed while the connection waited.
	const countTables = `SELECT count(*) FROM pg_tables
		WHERE tablename IN ('gridstake_events', 'gridstake_state') AND schemaname = current_schema()`
	var tables int
	if err := tx.QueryRow(ctx, countTables).Scan(&tables); err != nil || tables == 2 {
		return err
	}
	if tables != 0 || j.role == source {
		return fmt.Errorf("%w: it lacks the table gridstake_events or gridstake_state", journal.ErrForeign)
	}
	_, err := tx.Exec(ctx, fmt.Sprintf("%s INSERT INTO gridstake_state VALUES (%d, false)", schema, journal.Format))
	return err
}

// checkFormat reads no column but the one that every format has.
func (j *Journal) checkFormat(ctx context.Context, tx pgx.Tx) error {
	var s state
	if err := tx.QueryRow(ctx, "SELECT coalesce(max(format), 0) FROM gridstake_state").Scan(&s.format); err != nil {
		return err
	}
	return j.accept(s)
}

// markUnfinished makes a journal the target of a copy. It holds the lock, so no replica appends from here on.
func markUnfinished(ctx context.Context, tx pgx.Tx) error {
	if _, err := tx.Exec(ctx, takeLock, lockClass, appendLock); err != nil {
		return err
	}
	const mark = "UPDATE gridstake_state SET unfinished = true WHERE unfinished OR NOT EXISTS (SELECT FROM gridstake_events)"
	marked, err := tx.Exec(ctx, mark)
	if err == nil && marked.RowsAffected() == 0 {
		return fmt.Errorf("%w: it holds events", journal.ErrNotEmpty)
	}
	return err
}

// A state is the row of gridstake_state. It is read with every head and under every lock,
// since a copy or a newer release may change it while this replica runs.
type state struct {
	format     int64
	unfinished bool
}

func (j *Journal) accept(s state) error {
	switch {
	case s.format == 0:
		return fmt.Errorf("%w: gridstake_state is empty", journal.ErrDamaged)
	case s.format > journal.Format:
		return journal.Newer(s.format)
	case s.unfinished && j.role != target:
		return journal.ErrUnfinished
	}
	return nil
}
