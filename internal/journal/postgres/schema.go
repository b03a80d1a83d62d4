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

// lockClass is the first key of our advisory locks. The second is 0 for creating the schema,
// and for appending it is the table's OID, so that the registries in one database do not wait for each other.
const lockClass = 0x4753544B // "GSTK"

// setUp checks the schema, once, and creates it if need be.
func (j *Journal) setUp(ctx context.Context, conn *pgx.Conn) error {
	j.setUpMu.Lock()
	defer j.setUpMu.Unlock()
	if j.lockID != 0 {
		return nil
	}
	var lockID int32
	err := pgx.BeginTxFunc(ctx, conn, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error {
		if err := j.createIfMissing(ctx, tx); err != nil {
			return err
		}
		if err := j.checkState(ctx, tx); err != nil {
			return err
		}
		return tx.QueryRow(ctx, "SELECT 'gridstake_events'::regclass::oid::integer").Scan(&lockID)
	})
	if err == nil {
		j.lockID = lockID
	}
	return err
}

func (j *Journal) createIfMissing(ctx context.Context, tx pgx.Tx) error {
	// Replicas that start together take turns, and all but the first find the tables there.
	if _, err := tx.Exec(ctx, "SELECT pg_advisory_xact_lock($1, 0)", lockClass); err != nil {
		return err
	}
	// A query of the catalog, unlike to_regclass, sees what was committed while this session waited.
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

func (j *Journal) checkState(ctx context.Context, tx pgx.Tx) error {
	var format, events int64
	if err := tx.QueryRow(ctx, "SELECT coalesce(max(format), 0) FROM gridstake_state").Scan(&format); err != nil {
		return err
	}
	if format == 0 {
		return fmt.Errorf("%w: gridstake_state is empty", journal.ErrDamaged)
	}
	if format > journal.Format {
		return journal.Newer(format)
	}
	var unfinished bool
	const query = "SELECT unfinished, (SELECT coalesce(max(position), 0) FROM gridstake_events) FROM gridstake_state"
	err := tx.QueryRow(ctx, query).Scan(&unfinished, &events)
	switch {
	case err != nil:
		return err
	case unfinished && j.role != target:
		return journal.ErrUnfinished
	case !unfinished && j.role == target && events > 0:
		return fmt.Errorf("%w: it holds %d events", journal.ErrNotEmpty, events)
	case j.role == target:
		_, err = tx.Exec(ctx, "UPDATE gridstake_state SET unfinished = true")
	}
	return err
}
