package sqlite

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"

	"gridstake/internal/journal"
	"gridstake/internal/land"
)

// The places of journal.Columns, from 0.
const (
	colPosition = iota
	colType
	colAt
	colActor
	colAsteroid
	colOwner
	colX1
	colY1
	colX2
	colY2
	colClaimID
	colStakedAt
	colRules
	colChecksum
	columns
)

// busyTimeout is how long to wait for another process, such as the sqlite3 shell, to let go of the file.
const busyTimeout = 2 * time.Second

// A conn is a connection that reads events. One goroutine may use it at a time.
type conn struct {
	db   *sqlite3.Conn
	page *sqlite3.Stmt // prepared at its first use, after the format has been checked
}

func connect(path string, mode sqlite3.OpenFlag, immutable bool) (*conn, error) {
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	if immutable {
		uri.RawQuery = "immutable=1"
	}
	db, err := sqlite3.OpenFlags(uri.String(), mode|sqlite3.OPEN_URI)
	if err != nil {
		return nil, err
	}
	if err := db.BusyTimeout(busyTimeout); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &conn{db: db}, nil
}

func (c *conn) close() error {
	for _, stmt := range slices.Collect(c.db.Stmts()) {
		_ = stmt.Close() // it would only repeat the error of its last step
	}
	return c.db.Close()
}

// prepare takes a statement of ours that does not fit the tables as a sign of damage.
func (c *conn) prepare(sql string) (*sqlite3.Stmt, error) {
	stmt, _, err := c.db.Prepare(sql)
	if errors.Is(err, sqlite3.ERROR) {
		err = fmt.Errorf("%w: %w", journal.ErrDamaged, err)
	}
	return stmt, err
}

// queryRow reads the one row of a query. NULL is 0.
func (c *conn) queryRow(sql string, values ...*int64) error {
	stmt, err := c.prepare(sql)
	if err != nil {
		return err
	}
	found := stmt.Step()
	for i, value := range values {
		*value = stmt.ColumnInt64(i)
	}
	if err := stmt.Close(); err != nil || found {
		return err
	}
	return fmt.Errorf("%w: its state is missing", journal.ErrDamaged)
}

// fetch is a journal.Fetch. A negative limit is none.
func (c *conn) fetch(ctx context.Context, events []land.Event, from land.Position, limit int) (_ []land.Event, err error) {
	if c.page == nil {
		c.page, err = c.prepare("SELECT " + journal.Columns + " FROM events WHERE position >= ? ORDER BY position LIMIT ?")
		if err != nil {
			return nil, err
		}
	}
	if err := errors.Join(ctx.Err(), c.page.BindInt64(1, int64(from)), c.page.BindInt(2, limit)); err != nil {
		return nil, err
	}
	var row journal.Row
	for err == nil && c.page.Step() {
		scan(c.page, &row)
		var e land.Event
		e, err = row.Event()
		events = append(events, e)
	}
	return events, errors.Join(err, c.page.Reset())
}

// scan overwrites the row before with the current one. Start-up spends most of its time here,
// so it keeps the strings that repeat, and leaves out the columns that a stake does not have.
func scan(s *sqlite3.Stmt, row *journal.Row) {
	text := func(col int, field *string) {
		if raw := s.ColumnRawText(col); string(raw) != *field {
			*field = string(raw)
		}
	}
	row.Position, row.Checksum = s.ColumnInt64(colPosition), s.ColumnInt64(colChecksum)
	row.At = time.UnixMilli(s.ColumnInt64(colAt))
	text(colType, &row.Type)
	text(colActor, &row.Actor)
	text(colAsteroid, &row.Asteroid)
	text(colOwner, &row.Owner)
	row.X1, row.Y1 = int32(s.ColumnInt64(colX1)), int32(s.ColumnInt64(colY1))
	row.X2, row.Y2 = int32(s.ColumnInt64(colX2)), int32(s.ColumnInt64(colY2))
	if row.Type != string(land.Staked) {
		row.ClaimID, row.StakedAt = s.ColumnInt64(colClaimID), time.UnixMilli(s.ColumnInt64(colStakedAt))
		text(colRules, &row.Rules)
	}
}
