package sqlite

import (
	"errors"
	"fmt"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"gridstake/internal/journal"
	"gridstake/internal/land"
)

// rowsAtOnce is how many rows the wide insert takes. Most of an insert's cost is per statement, not per row.
const rowsAtOnce = 16

// A writer is the connection that appends.
type writer struct {
	*conn
	begin, commit, insertOne, insertMany *sqlite3.Stmt
}

func newWriter(path string) (*writer, error) {
	c, err := connect(path, sqlite3.OPEN_READWRITE, false)
	if err != nil {
		return nil, err
	}
	// Without fullfsync, a sync on macOS does not reach the disk.
	// Setting the version changes nothing, but is a real write, so a full disk shows from the start.
	err = c.db.Exec(fmt.Sprint("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA user_version = ", journal.Format))
	prepare := func(sql string) (stmt *sqlite3.Stmt) {
		if err == nil {
			stmt, err = c.prepare(sql)
		}
		return stmt
	}
	w := &writer{c, prepare("BEGIN IMMEDIATE"), prepare("COMMIT"), prepare(insertSQL(1)), prepare(insertSQL(rowsAtOnce))}
	if err != nil {
		return nil, errors.Join(err, c.close())
	}
	return w, nil
}

func insertSQL(rows int) string {
	values := ", (?" + strings.Repeat(", ?", columns-1) + ")"
	// OR ROLLBACK spares SQLite the journal with which it could undo one statement alone.
	return "INSERT OR ROLLBACK INTO events (" + journal.Columns + ") VALUES" + strings.Repeat(values, rows)[1:]
}

// transact commits what do writes, or else rolls it back.
func (w *writer) transact(do func() error) error {
	err := w.begin.Exec()
	if err == nil {
		err = do()
	}
	if err == nil {
		err = w.commit.Exec()
	}
	if err != nil && !w.db.GetAutocommit() {
		err = errors.Join(err, w.db.Exec("ROLLBACK"))
	}
	return err
}

func (w *writer) insert(events []land.Event) error {
	for len(events) > 0 {
		stmt, n := w.insertOne, 1
		if len(events) >= rowsAtOnce {
			stmt, n = w.insertMany, rowsAtOnce
		}
		b := binder{stmt: stmt, err: stmt.ClearBindings()}
		for i := range n {
			b.event(i, &events[i])
		}
		if b.err != nil {
			return b.err
		}
		if err := stmt.Exec(); err != nil {
			return err
		}
		events = events[n:]
	}
	return nil
}

// A binder fills in an insert, and keeps the first error. What it leaves unbound is NULL.
type binder struct {
	stmt  *sqlite3.Stmt
	first int // parameter of the row in hand
	err   error
}

func (b *binder) event(nth int, e *land.Event) {
	row, err := journal.RowOf(e)
	if err != nil {
		b.err = err
	}
	b.first = nth*columns + 1
	b.int(colPosition, row.Position)
	b.text(colType, row.Type)
	b.int(colAt, row.At.UnixMilli())
	b.text(colActor, row.Actor)
	b.text(colAsteroid, row.Asteroid)
	b.text(colOwner, row.Owner)
	if e.AboutClaim() {
		b.int(colX1, int64(row.X1))
		b.int(colY1, int64(row.Y1))
		b.int(colX2, int64(row.X2))
		b.int(colY2, int64(row.Y2))
	}
	if e.Type == land.Released {
		b.int(colClaimID, row.ClaimID)
		b.int(colStakedAt, row.StakedAt.UnixMilli())
	}
	b.text(colRules, row.Rules)
	b.int(colChecksum, row.Checksum)
}

func (b *binder) int(col int, value int64) {
	if b.err == nil {
		b.err = b.stmt.BindInt64(b.first+col, value)
	}
}

func (b *binder) text(col int, value string) {
	if b.err == nil && value != "" {
		b.err = b.stmt.BindText(b.first+col, value)
	}
}
