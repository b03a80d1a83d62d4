package sqlite

import (
	"errors"
	"fmt"

	"github.com/ncruces/go-sqlite3"

	"gridstake/internal/journal"
	"gridstake/internal/land"
)

// rowsAtOnce is how many rows the wide insert takes. Most of an insert's cost is per statement, not per row.
const rowsAtOnce = 16

// A writer is the connection that appends.
type writer struct {
	*conn
	begin, commit *sqlite3.Stmt
	one, many     *insert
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
	w := &writer{c, prepare("BEGIN IMMEDIATE"), prepare("COMMIT"), newInsert(prepare, 1), newInsert(prepare, rowsAtOnce)}
	if err != nil {
		return nil, errors.Join(err, c.close())
	}
	return w, nil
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
		statement := w.one
		if len(events) >= rowsAtOnce {
			statement = w.many
		}
		if err := statement.exec(events[:statement.rows]); err != nil {
			return err
		}
		events = events[statement.rows:]
	}
	return nil
}
