package postgres

import (
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"gridstake/internal/journal"
	"gridstake/internal/land"
)

// Append implements journal.Journal in two round trips: one locks and reads, the other writes and commits.
func (j *Journal) Append(ctx context.Context, seen land.Revision, decide journal.Decide) error {
	return j.use(ctx, func(c conn) error {
		held, err := j.lock(ctx, c, seen)
		for hasCode(err, lockNotAvailable) {
			if err = evictStalled(ctx, c); err == nil {
				held, err = j.lock(ctx, c, seen)
			}
		}
		if err != nil {
			return err
		}
		rows, needed, err := decide.Rows(seen, held.rows, held.now, nil)
		if err != nil {
			return err
		}
		return commit(ctx, c, held.format, needed, rows)
	})
}

// locked is what a transaction reads once it holds the write lock.
type locked struct {
	state
	now  time.Time     // by the database's clock
	rows []journal.Row // from the caller's last one on
}

// lock begins a transaction that holds the write lock.
func (j *Journal) lock(ctx context.Context, c conn, seen land.Revision) (held locked, err error) {
	queueRows := func(b *batch, format int) {
		b.queue(selectRows(format), int64(seen.Position)).Query(func(result pgx.Rows) (err error) {
			held.rows, err = scanRows(result, nil)
			return err
		})
	}
	assumed := int(j.format.Load())
	b := c.begin(readCommitted, j.reportRestart)
	b.queue(takeLock, lockClass, appendLock)
	j.queueState(b, &held.state)
	b.queue("SELECT clock_timestamp()").QueryRow(func(row pgx.Row) error { return row.Scan(&held.now) })
	queueRows(b, assumed)
	err = b.send(ctx)
	if err == nil && held.format != assumed {
		again := c.batch()
		queueRows(again, held.format)
		err = again.send(ctx)
	}
	return held, err
}

// commit adds rows to a journal that is at some format, which it raises if they need a later one.
func commit(ctx context.Context, c conn, format, needed int, rows []journal.Row) error {
	if format < needed {
		if err := raise(ctx, c, needed); err != nil {
			return fmt.Errorf("raising the journal to format %d: %w", needed, err)
		}
	}
	b := c.batch()
	if len(rows) > 0 {
		queueInsert(b, needed, rows)
	}
	b.queue("COMMIT")
	if err := b.send(ctx); err != nil {
		return err
	}
	return c.takeCancelledWait()
}

// The inserts take an array for each column. A table at format 1 may lack the last.
const (
	insertFormat1 = `INSERT INTO {schema}.gridstake_events
		(position, type, at, actor, asteroid, owner, x1, y1, x2, y2, claim_id, staked_at, rules, checksum)
		SELECT ` + unnestFormat1
	insertWithExtra = `INSERT INTO {schema}.gridstake_events
		(position, type, at, actor, asteroid, owner, x1, y1, x2, y2, claim_id, staked_at, rules, checksum, extra)
		SELECT ` + unnestFormat1 + `, unnest($15::text[])::json`
	unnestFormat1 = `unnest($1::bigint[]), unnest($2::text[]), unnest($3::timestamptz[]),
		unnest($4::text[]), unnest($5::text[]), unnest($6::text[]),
		unnest($7::bigint[]), unnest($8::bigint[]), unnest($9::bigint[]), unnest($10::bigint[]),
		unnest($11::bigint[]), unnest($12::timestamptz[]), unnest($13::text[])::json, unnest($14::bigint[])`
)

// queueInsert inserts rows that some format can hold.
func queueInsert(b *batch, format int, rows []journal.Row) {
	type row = *journal.Row
	integer := func(n int64, used bool) pgtype.Int8 { return pgtype.Int8{Int64: n, Valid: used} }
	text := func(s string) pgtype.Text { return pgtype.Text{String: s, Valid: s != ""} }
	moment := func(t time.Time, used bool) pgtype.Timestamptz { return pgtype.Timestamptz{Time: t, Valid: used} }
	arrays := []any{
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
	}
	if format == 1 {
		b.queue(insertFormat1, arrays...)
	} else {
		b.queue(insertWithExtra, append(arrays, column(rows, func(r row) pgtype.Text { return text(r.Extra) }))...)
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
	const format1 = `position, type, at, coalesce(actor, ''), coalesce(asteroid, ''), coalesce(owner, ''),
		coalesce(x1, 0), coalesce(y1, 0), coalesce(x2, 0), coalesce(y2, 0),
		coalesce(claim_id, 0), coalesce(staked_at, 'epoch'), coalesce(rules::text, ''), checksum`
	if format == 1 {
		return format1 + ", ''"
	}
	return format1 + ", coalesce(extra::text, '')"
}

// fieldsOf returns where to scan the columns of columnsAt.
func fieldsOf(r *journal.Row) []any {
	return []any{
		&r.Position, &r.Type, &r.At, &r.Actor, &r.Asteroid, &r.Owner, &r.X1, &r.Y1, &r.X2, &r.Y2,
		&r.ClaimID, &r.StakedAt, &r.Rules, &r.Checksum, &r.Extra,
	}
}

// selectRows reads the rows from a position on.
func selectRows(format int) string {
	return "SELECT " + columnsAt(format) + " FROM {schema}.gridstake_events WHERE position >= $1 ORDER BY position"
}

// scanRows appends the result of selectRows to rows.
func scanRows(result pgx.Rows, rows []journal.Row) ([]journal.Row, error) {
	var row journal.Row
	_, err := pgx.ForEachRow(result, fieldsOf(&row), func() error {
		rows = append(rows, row)
		return nil
	})
	return rows, err
}

// Head implements journal.Reader.
func (j *Journal) Head(ctx context.Context, seen land.Revision) (head land.Revision, err error) {
	const query = `SELECT format, unfinished, coalesce(last.position, 0), coalesce(last.checksum, 0),
			coalesce((SELECT checksum FROM {schema}.gridstake_events WHERE position = $1), 0)
		FROM {schema}.gridstake_state
		LEFT JOIN (SELECT position, checksum FROM {schema}.gridstake_events ORDER BY position DESC LIMIT 1) AS last ON true`
	err = j.read(ctx, func(ctx context.Context, c conn) error {
		var s state
		var position, checksum, seenChecksum int64
		b := c.begin(implicit, j.reportRestart)
		b.queue(query, int64(seen.Position)).QueryRow(func(row pgx.Row) error {
			return row.Scan(&s.format, &s.unfinished, &position, &checksum, &seenChecksum)
		})
		if err := b.send(ctx); err != nil {
			return err
		}
		if err := j.accept(s); err != nil {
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

// Read implements journal.Reader.
func (j *Journal) Read(ctx context.Context, after land.Position) iter.Seq2[land.Event, error] {
	return journal.ReadPages(ctx, after, j.fetch)
}

func (j *Journal) fetch(ctx context.Context, rows []journal.Row, from land.Position, limit int) (all []journal.Row, err error) {
	err = j.readRows(ctx, func(b *batch, format int) {
		b.queue(selectRows(format)+" LIMIT $2", int64(from), limit).Query(func(result pgx.Rows) (err error) {
			all, err = scanRows(result, rows)
			return err
		})
	})
	return all, err
}

// Search implements journal.Reader.
func (j *Journal) Search(ctx context.Context, f land.EventFilter, after, through land.Position, limit int) ([]land.Event, land.Position, error) {
	return journal.Search(ctx, journal.Query{Filter: f, After: after, Through: through, Limit: limit}, j.fetch, j.find)
}

func (j *Journal) find(ctx context.Context, q journal.Query) (hits []journal.Hit, err error) {
	const before = "coalesce((SELECT checksum FROM {schema}.gridstake_events AS previous WHERE previous.position = events.position - 1), 0)"
	err = j.readRows(ctx, func(b *batch, format int) {
		b.queue("SELECT coalesce(max(position), 0) FROM {schema}.gridstake_events").QueryRow(func(row pgx.Row) error {
			var head land.Position
			if err := row.Scan(&head); err != nil || head >= q.Through {
				return err
			}
			return journal.Diverged(land.Revision{Position: q.Through})
		})
		var values parameters
		sql := "SELECT " + columnsAt(format) + ", " + before + " FROM {schema}.gridstake_events AS events " + q.Clauses(format, &values)
		b.queue(sql, values...).Query(func(result pgx.Rows) error {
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
			b.queue(journal.ActorQuery("{schema}.gridstake_events"), next).QueryRow(func(row pgx.Row) error {
				return row.Scan(&found, &next)
			})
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
			var s state
			assumed := int(j.format.Load())
			b := c.begin(implicit, j.requireReportedRun)
			queue(b, assumed)
			j.queueState(b, &s)
			if err := b.send(ctx); err != nil || s.format == assumed {
				return err
			}
		}
	})
}

// parameters implements journal.Parameters.
type parameters []any

func (p *parameters) Integer(n int64) string  { return p.add(n, "bigint") }
func (p *parameters) Text(s string) string    { return p.add(s, "text") }
func (p *parameters) Time(t time.Time) string { return p.add(t, "timestamptz") }

func (p *parameters) add(value any, sqlType string) string {
	*p = append(*p, value)
	return fmt.Sprintf("$%d::%s", len(*p), sqlType)
}
