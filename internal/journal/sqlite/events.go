package sqlite

import (
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"

	"gridstake/internal/journal"
	"gridstake/internal/land"
)

// schema is the newest format. The file's user_version is its format.
const schema = `
CREATE TABLE events (
	position  INTEGER PRIMARY KEY, -- from 1, with no gaps; a claim's id is the position that staked it
	type      TEXT NOT NULL,       -- staked, released, asteroid put, noop or confirmed
	at        INTEGER NOT NULL,    -- Unix milliseconds
	actor     TEXT,
	asteroid  TEXT,
	owner     TEXT,
	x1 INTEGER, y1 INTEGER, x2 INTEGER, y2 INTEGER,
	claim_id  INTEGER,             -- of the claim released or confirmed
	staked_at INTEGER,             -- of the same claim
	rules     TEXT,                -- of the asteroid put, as JSON
	checksum  INTEGER NOT NULL,    -- chained to the row before
	extra     TEXT                 -- JSON
) STRICT;
CREATE TABLE state (
	unfinished INTEGER NOT NULL,   -- 1 while a copy is filling this journal
	closed_at  INTEGER NOT NULL    -- the last position when the journal was last closed
) STRICT;`

// columns are those before extra, in the order of scan and bind.
const columns = "position, at, checksum, x1, y1, x2, y2, claim_id, staked_at, type, actor, asteroid, owner, rules, "

func (c *conn) selectRow() string { return "SELECT " + columns + journal.ExtraColumn(c.format) }

// scan overwrites the previous row with the current one. A replay spends most of its time here,
// so it keeps the strings that repeat, and does not read the columns that the row's type has no use for.
func scan(s *sqlite3.Stmt, row *journal.Row) {
	text := func(column int, before string) string {
		if raw := s.ColumnRawText(column); string(raw) != before {
			return string(raw)
		}
		return before
	}
	*row = journal.Row{
		Position: s.ColumnInt64(0), At: time.UnixMilli(s.ColumnInt64(1)), Checksum: s.ColumnInt64(2),
		Type: text(9, row.Type), Actor: text(10, row.Actor), Asteroid: text(11, row.Asteroid),
		Owner: text(12, row.Owner), Extra: s.ColumnText(14),
	}
	if row.HasClaim() {
		row.X1, row.Y1, row.X2, row.Y2 = s.ColumnInt64(3), s.ColumnInt64(4), s.ColumnInt64(5), s.ColumnInt64(6)
	}
	if row.RepeatsClaim() {
		row.ClaimID, row.StakedAt = s.ColumnInt64(7), time.UnixMilli(s.ColumnInt64(8))
	}
	if row.HasRules() {
		row.Rules = s.ColumnText(13)
	}
}

// bind sets an insert's parameters to what some rows store in each column.
func bind(s *sqlite3.Stmt, rows []journal.Row) error {
	err, parameter := s.ClearBindings(), 0 // One that is skipped stays NULL.
	integers := func(used bool, values ...int64) {
		for _, n := range values {
			if parameter++; used && err == nil {
				err = s.BindInt64(parameter, n)
			}
		}
	}
	texts := func(values ...string) {
		for _, text := range values {
			if parameter++; text != "" && err == nil {
				err = s.BindText(parameter, text)
			}
		}
	}
	for i := range rows {
		row := &rows[i]
		integers(true, row.Position, row.At.UnixMilli(), row.Checksum)
		integers(row.HasClaim(), row.X1, row.Y1, row.X2, row.Y2)
		integers(row.RepeatsClaim(), row.ClaimID, row.StakedAt.UnixMilli())
		texts(row.Type, row.Actor, row.Asteroid, row.Owner, row.Rules, row.Extra)
	}
	return err
}

// rowsAtOnce is how many rows insertMany takes. Most of an insert's cost is per statement, not per row.
const rowsAtOnce = 16

// With OR ROLLBACK, SQLite keeps no statement journal to undo a failed insert alone.
var (
	placeholders = "(?" + strings.Repeat(", ?", strings.Count(columns, ",")) + ")"
	insertOne    = "INSERT OR ROLLBACK INTO events (" + columns + "extra) VALUES " + placeholders
	insertMany   = insertOne + strings.Repeat(", "+placeholders, rowsAtOnce-1)
)

func (c *conn) insert(rows []journal.Row) error {
	for len(rows) > 0 {
		sql, n := insertOne, 1
		if len(rows) >= rowsAtOnce {
			sql, n = insertMany, rowsAtOnce
		}
		stmt, err := c.prepare(sql)
		if err != nil {
			return err
		}
		if err := bind(stmt, rows[:n]); err != nil {
			return err
		}
		if err := stmt.Exec(); err != nil {
			return err
		}
		rows = rows[n:]
	}
	return nil
}

// noLimit is a LIMIT that SQLite ignores.
const noLimit = -1

// fetch appends up to limit rows to a slice, from a position on.
func (c *conn) fetch(rows []journal.Row, from land.Position, limit int) ([]journal.Row, error) {
	var row journal.Row
	err := c.query(c.selectRow()+" FROM events WHERE position >= ? ORDER BY position LIMIT ?", func(s *sqlite3.Stmt) {
		scan(s, &row)
		rows = append(rows, row)
	}, int64(from), int64(limit))
	return rows, err
}

// revisionAt returns the revision of the last event up to a position.
func (c *conn) revisionAt(position land.Position) (revision land.Revision, err error) {
	const sql = "SELECT position, checksum FROM events WHERE position <= ? ORDER BY position DESC LIMIT 1"
	err = c.query(sql, func(s *sqlite3.Stmt) {
		revision = land.Revision{Position: land.Position(s.ColumnInt64(0)), Checksum: uint64(s.ColumnInt64(1))}
	}, int64(position))
	return revision, err
}
