package sqlite

import (
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"

	"gridstake/internal/journal"
	"gridstake/internal/land"
)

// schema is format 1, at which every journal starts. The file's user_version is its format.
const schema = `
CREATE TABLE events (
	position  INTEGER PRIMARY KEY, -- from 1, with no gaps; a claim's id is the position that staked it
	type      TEXT NOT NULL,       -- staked, released, asteroid put or noop
	at        INTEGER NOT NULL,    -- Unix milliseconds
	actor     TEXT,
	asteroid  TEXT,
	owner     TEXT,
	x1 INTEGER, y1 INTEGER, x2 INTEGER, y2 INTEGER,
	claim_id  INTEGER,             -- of the claim released
	staked_at INTEGER,             -- of the claim released
	rules     TEXT,                -- of the asteroid put, as JSON
	checksum  INTEGER NOT NULL     -- chained to the row before
) STRICT;
CREATE TABLE state (
	unfinished INTEGER NOT NULL,   -- 1 while a copy is filling this journal
	closed_at  INTEGER NOT NULL    -- the last position when the journal was last closed
) STRICT;`

// upgrades add the columns of each later format, if it has any.
var upgrades = map[int]string{
	2: "ALTER TABLE events ADD COLUMN extra TEXT",
}

// columnsAt lists the columns that the table has at a format, in the order of scan and appendValues.
func columnsAt(format int) string {
	const format1 = "position, type, at, actor, asteroid, owner, x1, y1, x2, y2, claim_id, staked_at, rules, checksum"
	if format == 1 {
		return format1
	}
	return format1 + ", extra"
}

// scan overwrites the row before with the current one. A replay spends most of its time here,
// so it keeps the strings that repeat, and does not read the columns that the row's type has no use for.
func scan(s *sqlite3.Stmt, format int, row *journal.Row) {
	text := func(column int, before string) string {
		if raw := s.ColumnRawText(column); string(raw) != before {
			return string(raw)
		}
		return before
	}
	*row = journal.Row{
		Position: s.ColumnInt64(0), Type: text(1, row.Type), At: time.UnixMilli(s.ColumnInt64(2)),
		Actor: text(3, row.Actor), Asteroid: text(4, row.Asteroid), Owner: text(5, row.Owner), Checksum: s.ColumnInt64(13),
	}
	if row.HasClaim() {
		row.X1, row.Y1, row.X2, row.Y2 = s.ColumnInt64(6), s.ColumnInt64(7), s.ColumnInt64(8), s.ColumnInt64(9)
	}
	if row.RepeatsClaim() {
		row.ClaimID, row.StakedAt = s.ColumnInt64(10), time.UnixMilli(s.ColumnInt64(11))
	}
	if row.HasRules() {
		row.Rules = s.ColumnText(12)
	}
	if format > 1 {
		row.Extra = s.ColumnText(14)
	}
}

// appendValues appends what a row stores in each column.
func appendValues(values []value, format int, row *journal.Row) []value {
	var null value
	textOrNull := func(s string) value {
		if s == "" {
			return null
		}
		return text(s)
	}
	values = append(values, integer(row.Position), text(row.Type), integer(row.At.UnixMilli()),
		textOrNull(row.Actor), textOrNull(row.Asteroid), textOrNull(row.Owner))
	if row.HasClaim() {
		values = append(values, integer(row.X1), integer(row.Y1), integer(row.X2), integer(row.Y2))
	} else {
		values = append(values, null, null, null, null)
	}
	if row.RepeatsClaim() {
		values = append(values, integer(row.ClaimID), integer(row.StakedAt.UnixMilli()))
	} else {
		values = append(values, null, null)
	}
	values = append(values, textOrNull(row.Rules), integer(row.Checksum))
	if format > 1 {
		values = append(values, textOrNull(row.Extra))
	}
	return values
}

// rowsAtOnce is how many rows the wide insert takes. Most of an insert's cost is per statement, not per row.
const rowsAtOnce = 16

// insert adds rows to a table that is at some format.
func (c *conn) insert(format int, rows []journal.Row) error {
	placeholders := "(?" + strings.Repeat(", ?", strings.Count(columnsAt(format), ",")) + ")"
	// With OR ROLLBACK, SQLite keeps no statement journal to undo a failed insert alone.
	insertOne := "INSERT OR ROLLBACK INTO events (" + columnsAt(format) + ") VALUES " + placeholders
	insertMany := insertOne + strings.Repeat(", "+placeholders, rowsAtOnce-1)
	for len(rows) > 0 {
		sql, n := insertOne, 1
		if len(rows) >= rowsAtOnce {
			sql, n = insertMany, rowsAtOnce
		}
		c.values = c.values[:0]
		for i := range n {
			c.values = appendValues(c.values, format, &rows[i])
		}
		if err := c.exec(sql, c.values...); err != nil {
			return err
		}
		rows = rows[n:]
	}
	return nil
}

// noLimit is a LIMIT that SQLite ignores.
const noLimit = -1

// fetch appends up to limit rows to a slice, from a position on.
func (c *conn) fetch(format int, rows []journal.Row, from land.Position, limit int) ([]journal.Row, error) {
	var row journal.Row
	err := c.query("SELECT "+columnsAt(format)+" FROM events WHERE position >= ? ORDER BY position LIMIT ?", func(s *sqlite3.Stmt) {
		scan(s, format, &row)
		rows = append(rows, row)
	}, integer(int64(from)), integer(int64(limit)))
	return rows, err
}

// find runs a query.
func (c *conn) find(format int, q journal.Query) (hits []journal.Hit, err error) {
	const before = "(SELECT checksum FROM events AS previous WHERE previous.position = events.position - 1)"
	var values parameters
	sql := "SELECT " + columnsAt(format) + ", " + before + " FROM events " + q.Clauses(format, &values)
	var hit journal.Hit
	err = c.query(sql, func(s *sqlite3.Stmt) {
		scan(s, format, &hit.Row)
		hit.Before = s.ColumnInt64(s.ColumnCount() - 1)
		hits = append(hits, hit)
	}, values...)
	return hits, err
}

// revisionAt returns the revision of the last event up to a position.
func (c *conn) revisionAt(position land.Position) (revision land.Revision, err error) {
	err = c.query("SELECT position, checksum FROM events WHERE position <= ? ORDER BY position DESC LIMIT 1", func(s *sqlite3.Stmt) {
		revision = land.Revision{Position: land.Position(s.ColumnInt64(0)), Checksum: uint64(s.ColumnInt64(1))}
	}, integer(int64(position)))
	return revision, err
}

// parameters implements journal.Parameters.
type parameters []value

func (p *parameters) Integer(n int64) string  { return p.add(integer(n)) }
func (p *parameters) Text(s string) string    { return p.add(text(s)) }
func (p *parameters) Time(t time.Time) string { return p.add(integer(t.UnixMilli())) }

func (p *parameters) add(v value) string {
	*p = append(*p, v)
	return "?"
}
