package postgres

import (
	"time"

	"github.com/jackc/pgx/v5"

	"gridstake/internal/journal"
	"gridstake/internal/land"
)

// A journal.Row has zero where the table has NULL. These two statements translate.
const (
	selectEvents = `SELECT position, type, at, coalesce(actor, ''), coalesce(asteroid, ''), coalesce(owner, ''),
			coalesce(x1, 0), coalesce(y1, 0), coalesce(x2, 0), coalesce(y2, 0),
			coalesce(claim_id, 0), coalesce(staked_at, at), coalesce(rules::text, ''), checksum
		FROM gridstake_events WHERE position >= $1 ORDER BY position`

	insertEvents = `INSERT INTO gridstake_events (` + journal.Columns + `)
		SELECT position, type, at, nullif(actor, ''), nullif(asteroid, ''), nullif(owner, ''),
			CASE WHEN x1 < x2 THEN x1 END, CASE WHEN x1 < x2 THEN y1 END,
			CASE WHEN x1 < x2 THEN x2 END, CASE WHEN x1 < x2 THEN y2 END,
			nullif(claim_id, 0), CASE WHEN claim_id > 0 THEN staked_at END, nullif(rules, '')::json, checksum
		FROM unnest($1::bigint[], $2::text[], $3::timestamptz[], $4::text[], $5::text[], $6::text[],
			$7::integer[], $8::integer[], $9::integer[], $10::integer[],
			$11::bigint[], $12::timestamptz[], $13::text[], $14::bigint[]) AS row (` + journal.Columns + `)`
)

// scanEvents appends the rows of selectEvents to events.
func scanEvents(rows pgx.Rows, events []land.Event) ([]land.Event, error) {
	var r journal.Row
	_, err := pgx.ForEachRow(rows, []any{
		&r.Position, &r.Type, &r.At, &r.Actor, &r.Asteroid, &r.Owner, &r.X1, &r.Y1, &r.X2, &r.Y2,
		&r.ClaimID, &r.StakedAt, &r.Rules, &r.Checksum,
	}, func() error {
		e, err := r.Event()
		events = append(events, e)
		return err
	})
	return events, err
}

// columnsOf returns the arguments of insertEvents: an array for each column.
func columnsOf(events []land.Event) ([]any, error) {
	rows := make([]journal.Row, len(events))
	for i := range events {
		var err error
		if rows[i], err = journal.RowOf(&events[i]); err != nil {
			return nil, err
		}
	}
	return []any{
		column(rows, func(r *journal.Row) int64 { return r.Position }),
		column(rows, func(r *journal.Row) string { return r.Type }),
		column(rows, func(r *journal.Row) time.Time { return r.At }),
		column(rows, func(r *journal.Row) string { return r.Actor }),
		column(rows, func(r *journal.Row) string { return r.Asteroid }),
		column(rows, func(r *journal.Row) string { return r.Owner }),
		column(rows, func(r *journal.Row) int32 { return r.X1 }),
		column(rows, func(r *journal.Row) int32 { return r.Y1 }),
		column(rows, func(r *journal.Row) int32 { return r.X2 }),
		column(rows, func(r *journal.Row) int32 { return r.Y2 }),
		column(rows, func(r *journal.Row) int64 { return r.ClaimID }),
		column(rows, func(r *journal.Row) time.Time { return r.StakedAt }),
		column(rows, func(r *journal.Row) string { return r.Rules }),
		column(rows, func(r *journal.Row) int64 { return r.Checksum }),
	}, nil
}

func column[T any](rows []journal.Row, field func(*journal.Row) T) []T {
	values := make([]T, len(rows))
	for i := range rows {
		values[i] = field(&rows[i])
	}
	return values
}
