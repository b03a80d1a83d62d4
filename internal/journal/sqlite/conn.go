package sqlite

import (
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"

	"gridstake/internal/journal"
)

// busyTimeout is how long to wait for another process, such as the sqlite3 shell, to let go of the file.
const busyTimeout = 2 * time.Second

// A conn is a connection to a journal. One goroutine may use it at a time.
type conn struct {
	db         *sqlite3.Conn
	statements map[string]*sqlite3.Stmt // by their SQL
	immutable  bool                     // It takes no locks, and ignores the WAL.
	format     int                      // of the journal, in the current transaction
}

func connect(path string, mode sqlite3.OpenFlag, immutable bool) (*conn, error) {
	uri := fileURI(filepath.ToSlash(path))
	if immutable {
		uri += "?immutable=1"
	}
	db, err := sqlite3.OpenFlags(uri, mode|sqlite3.OPEN_URI)
	if err != nil {
		return nil, err
	}
	if err := db.BusyTimeout(busyTimeout); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &conn{db: db, statements: map[string]*sqlite3.Stmt{}, immutable: immutable}, nil
}

// fileURI names an absolute path that has forward slashes.
// The driver opens file:C:/journal.db on Windows, but not the usual file:///C:/journal.db.
func fileURI(path string) string {
	escaped := (&url.URL{Path: path}).EscapedPath()
	if strings.HasPrefix(path, "/") {
		return "file://" + escaped
	}
	return "file:" + escaped
}

func (c *conn) close() error {
	for _, stmt := range slices.Collect(c.db.Stmts()) {
		_ = stmt.Close() // It would only repeat the error of its last step.
	}
	return c.db.Close()
}

// prepare returns a cached statement. If one does not fit the tables, the journal is corrupt.
func (c *conn) prepare(sql string) (*sqlite3.Stmt, error) {
	if stmt, ok := c.statements[sql]; ok {
		return stmt, nil
	}
	stmt, _, err := c.db.Prepare(sql)
	if errors.Is(err, sqlite3.ERROR) {
		return nil, fmt.Errorf("%w: %w", journal.ErrCorrupt, err)
	} else if err != nil {
		return nil, err
	}
	c.statements[sql] = stmt
	return stmt, nil
}

// query runs a statement, and calls visit at each row of its result. Each argument is an int64, a string or a time.
func (c *conn) query(sql string, visit func(*sqlite3.Stmt), args ...any) error {
	stmt, err := c.prepare(sql)
	for i := 0; i < len(args) && err == nil; i++ {
		switch arg := args[i].(type) {
		case string:
			err = stmt.BindText(i+1, arg)
		case time.Time:
			err = stmt.BindInt64(i+1, arg.UnixMilli())
		default:
			err = stmt.BindInt64(i+1, arg.(int64))
		}
	}
	if err != nil {
		return err
	}
	for stmt.Step() {
		visit(stmt)
	}
	return stmt.Reset() // which returns the error of the last step
}

func (c *conn) exec(sql string) error { return c.query(sql, func(*sqlite3.Stmt) {}) }

// transact runs do in one transaction. It reads the format first, as a server may migrate the journal at any time.
func (c *conn) transact(begin string, do func() error) error {
	err := c.exec(begin)
	if err == nil {
		err = c.query("PRAGMA user_version", func(s *sqlite3.Stmt) { c.format = s.ColumnInt(0) })
	}
	if err == nil {
		err = journal.CheckFormat(c.format)
	}
	if err == nil {
		err = do()
	}
	if err == nil {
		err = c.exec("COMMIT")
	}
	if err != nil && !c.db.GetAutocommit() {
		err = errors.Join(err, c.db.Exec("ROLLBACK"))
	}
	return err
}
