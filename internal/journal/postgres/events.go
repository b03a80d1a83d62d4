package postgres

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"gridstake/internal/journal"
	"gridstake/internal/land"
)

// Append implements journal.Journal in two round trips: one locks and reads, the other writes and commits.
func (j *Journal) Append(ctx context.Context, seen land.Revision, decide journal.Decide) error {
	return j.use(ctx, func(c conn) error {
		stored, now, err := j.lock(ctx, c, seen)
		for hasCode(err, lockNotAvailable) {
			if err = evictStalled(ctx, c); err == nil {
				stored, now, err = j.lock(ctx, c, seen)
			}
		}
		if err != nil {
			return err
		}
		rows, err := decide.Rows(seen, stored, now, nil)
		if err != nil {
			return err
		}
		b := c.batch()
		if len(rows) > 0 {
			b.queue(insertRows, columnsOf(rows)...)
		}
		b.queue("COMMIT")
		if err := b.send(ctx); err != nil {
			return err
		}
		return c.takeCancelledWait()
	})
}

// lock begins a transaction that holds the write lock. It reads the rows from seen's own on, and the database's clock.
func (j *Journal) lock(ctx context.Context, c conn, seen land.Revision) (rows []journal.Row, now time.Time, err error) {
	b := c.begin(readCommitted, j.reportRestart)
	b.queue(takeLock, lockClass, appendLock)
	j.queueState(b)
	b.scan([]any{&now}, "SELECT clock_timestamp()")
	queueRows(b, &rows, journal.NewestFormat, seen.Position, math.MaxInt)
	if err = b.send(ctx); err == nil && j.format.Load() != journal.NewestFormat {
		err = errors.New("the journal has an older format; restart this server to migrate it")
	}
	return rows, now, err
}

// insertRows takes an array for each column.
const insertRows = `INSERT INTO {schema}.gridstake_events
	(position, type, at, actor, asteroid, owner, x1, y1, x2, y2, claim_id, staked_at, rules, checksum, extra)
	SELECT unnest($1::bigint[]), unnest($2::text[]), unnest($3::timestamptz[]), unnest($4::text[]), unnest($5::text[]),
	unnest($6::text[]), unnest($7::bigint[]), unnest($8::bigint[]), unnest($9::bigint[]), unnest($10::bigint[]),
	unnest($11::bigint[]), unnest($12::timestamptz[]), unnest($13::text[])::json, unnest($14::bigint[]),
	unnest($15::text[])::json`

// columnsOf returns the arrays for insertRows.
func columnsOf(rows []journal.Row) []any {
	type row = *journal.Row
	integer := func(n int64, used bool) pgtype.Int8 { return pgtype.Int8{Int64: n, Valid: used} }
	text := func(s string) pgtype.Text { return pgtype.Text{String: s, Valid: s != ""} }
	moment := func(t time.Time, used bool) pgtype.Timestamptz { return pgtype.Timestamptz{Time: t, Valid: used} }
	return []any{
		column(rows, func(r row) pgtype.Int8 { return integer(r.Position, true) }),
		column(rows, func(r row) pgtype.Text { return text(r.Type) }),
		column(rows, func(r row) pgtype.Timestamptz { return moment(r.At, true) }),
		column(rows, func(r row) pgtype.Text { return text(r.Actor) }),
		column(rows, func(r row) pgtype.Text { return text(r.Asteroid) }),
		column(rows, func(r row) pgtype.Text { return text(r.Owner) }),
		column(rows, func(r row) pgtype.Int8 { return integer(r.X1, r.HasClaim()) }),
		column(rows, func(r row) pgtype.Int8 { return integer(r.Y1, r.HasClaim()) }),
		column(rows, func(r row) pgtype.Int8 { return integer(r.X2, r.HasClaim()) }),
		column(rows, func(r row) pgtype.Int8 { return integer(r.Y2, r.HasClaim()) }),
		column(rows, func(r row) pgtype.Int8 { return integer(r.ClaimID, r.RepeatsClaim()) }),
		column(rows, func(r row) pgtype.Timestamptz { return moment(r.StakedAt, r.RepeatsClaim()) }),
		column(rows, func(r row) pgtype.Text { return text(r.Rules) }),
		column(rows, func(r row) pgtype.Int8 { return integer(r.Checksum, true) }),
		column(rows, func(r row) pgtype.Text { return text(r.Extra) }),
	}
}

// column returns a value for each row.
func column[T any](rows []journal.Row, value func(*journal.Row) T) pgtype.FlatArray[T] {
	values := make([]T, len(rows))
	for i := range rows {
		values[i] = value(&rows[i])
	}
	return values
}

// columnsAt selects the fields of a row from a table at some format, with a zero in place of NULL.
func columnsAt(format int) string {
	return `position, type, at, coalesce(actor, ''), coalesce(asteroid, ''), coalesce(owner, ''),
		coalesce(x1, 0), coalesce(y1, 0), coalesce(x2, 0), coalesce(y2, 0),
		coalesce(claim_id, 0), coalesce(staked_at, 'epoch'), coalesce(rules::text, ''), checksum,
		coalesce(` + journal.ExtraColumn(format) + `::text, '')`
}

// fieldsOf returns where to scan the columns of columnsAt.
func fieldsOf(r *journal.Row) []any {
	return []any{
		&r.Position, &r.Type, &r.At, &r.Actor, &r.Asteroid, &r.Owner, &r.X1, &r.Y1, &r.X2, &r.Y2,
		&r.ClaimID, &r.StakedAt, &r.Rules, &r.Checksum, &r.Extra,
	}
}

// queueRows appends up to limit rows to a slice, from a position on.
func queueRows(b *batch, rows *[]journal.Row, format int, from land.Position, limit int) {
	sql := "SELECT " + columnsAt(format) + " FROM {schema}.gridstake_events WHERE position >= $1 ORDER BY 1 LIMIT $2"
	b.queue(sql, int64(from), limit).Query(func(result pgx.Rows) error {
		var row journal.Row
		_, err := pgx.ForEachRow(result, fieldsOf(&row), func() error {
			*rows = append(*rows, row)
			return nil
		})
		return err
	})
}

// Head implements journal.Reader.
func (j *Journal) Head(ctx context.Context, seen land.Revision) (head land.Revision, err error) {
	const query = `SELECT format, unfinished, coalesce(last.position, 0), coalesce(last.checksum, 0),
			coalesce((SELECT checksum FROM {schema}.gridstake_events WHERE position = $1), 0)
		FROM {schema}.gridstake_state
		LEFT JOIN (SELECT position, checksum FROM {schema}.gridstake_events ORDER BY 1 DESC LIMIT 1) AS last ON true`
	err = j.read(ctx, func(ctx context.Context, c conn) error {
		var format int
		var unfinished bool
		var position, checksum, seenChecksum int64
		b := c.begin(implicit, j.reportRestart)
		b.scan([]any{&format, &unfinished, &position, &checksum, &seenChecksum}, query, int64(seen.Position))
		if err := b.send(ctx); err != nil {
			return err
		}
		if err := j.accept(format, unfinished); err != nil {
			return err
		}
		if uint64(seenChecksum) != seen.Checksum {
			return journal.Diverged(seen)
		}
		head = land.Revision{Position: land.Position(position), Checksum: uint64(checksum)}
		return nil
	})
	return head, err
}

func (j *Journal) fetch(ctx context.Context, rows []journal.Row, from land.Position, limit int) ([]journal.Row, error) {
	var all []journal.Row
	err := j.readRows(ctx, func(b *batch, format int) {
		all = rows
		queueRows(b, &all, format, from, limit)
	})
	return all, err
}

func (j *Journal) find(ctx context.Context, q journal.Query) (hits []journal.Hit, err error) {
	const before = `coalesce((SELECT checksum FROM {schema}.gridstake_events AS previous
		WHERE previous.position = events.position - 1), 0)`
	err = j.readRows(ctx, func(b *batch, format int) {
		clauses, args := q.Clauses(format)
		sql := "SELECT " + columnsAt(format) + ", " + before + " FROM {schema}.gridstake_events AS events " + clauses
		b.queue(sql, args...).Query(func(result pgx.Rows) error {
			var hit journal.Hit
			hits = nil
			_, err := pgx.ForEachRow(result, append(fieldsOf(&hit.Row), &hit.Before), func() error {
				hits = append(hits, hit)
				return nil
			})
			return err
		})
	})
	return hits, err
}

// HasActor implements journal.Journal.
func (j *Journal) HasActor(ctx context.Context) (found bool, err error) {
	for next := int64(1); next != 0 && !found && err == nil; {
		err = j.read(ctx, func(ctx context.Context, c conn) error {
			b := c.begin(implicit, anyRun)
			b.scan([]any{&found, &next}, journal.ActorQuery("{schema}.gridstake_events"), next)
			return b.send(ctx)
		})
	}
	return found, err
}

// readRows runs queries whose columns depend on the journal's format. It reads the format after them, in the same
// round trip, and runs them again if that is not the one that they were written for.
func (j *Journal) readRows(ctx context.Context, queue func(b *batch, format int)) error {
	return j.read(ctx, func(ctx context.Context, c conn) error {
		for {
			assumed := j.format.Load()
			b := c.begin(implicit, j.requireReportedRun)
			queue(b, int(assumed))
			j.queueState(b)
			if err := b.send(ctx); err != nil || j.format.Load() == assumed {
				return err
			}
		}
	})
}
