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
	values     []value                  // of the last insert; the next reuses their memory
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

// prepare returns a statement, which it keeps for the next time. One that does not fit the tables is a sign of damage.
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

// query runs a statement, and calls visit at each row of its result.
func (c *conn) query(sql string, visit func(*sqlite3.Stmt), values ...value) error {
	stmt, err := c.prepare(sql)
	if err != nil {
		return err
	}
	for i, v := range values {
		if err := v.bind(stmt, i+1); err != nil {
			return err
		}
	}
	for stmt.Step() {
		visit(stmt)
	}
	return stmt.Reset() // which returns the error of the last step
}

func (c *conn) exec(sql string, values ...value) error {
	return c.query(sql, func(*sqlite3.Stmt) {}, values...)
}

// transact runs do in one transaction, and tells it the journal's format, which any commit may raise.
func (c *conn) transact(begin string, do func(format int) error) error {
	var format int
	err := c.exec(begin)
	if err == nil {
		err = c.query("PRAGMA user_version", func(s *sqlite3.Stmt) { format = s.ColumnInt(0) })
	}
	if err == nil {
		err = journal.CheckFormat(format)
	}
	if err == nil {
		err = do(format)
	}
	if err == nil {
		err = c.exec("COMMIT")
	}
	if err != nil && !c.db.GetAutocommit() {
		err = errors.Join(err, c.db.Exec("ROLLBACK"))
	}
	return err
}

// A value is an integer or a text for a statement's parameter. The zero value is NULL.
type value struct {
	kind    sqlite3.Datatype
	integer int64
	text    string
}

func integer(n int64) value { return value{kind: sqlite3.INTEGER, integer: n} }
func text(s string) value   { return value{kind: sqlite3.TEXT, text: s} }

func (v value) bind(stmt *sqlite3.Stmt, parameter int) error {
	switch v.kind {
	case sqlite3.INTEGER:
		return stmt.BindInt64(parameter, v.integer)
	case sqlite3.TEXT:
		return stmt.BindText(parameter, v.text)
	default:
		return stmt.BindNull(parameter)
	}
}
