package sqlite

import (
	"strings"

	"github.com/ncruces/go-sqlite3"

	"gridstake/internal/journal"
	"gridstake/internal/land"
)

// An insert is a statement for some number of rows. Its parameters keep their values between uses, so it binds
// only those that change: in a rush, half of a row is the same as the row that was there before.
type insert struct {
	stmt  *sqlite3.Stmt
	rows  int
	bound []value // to each parameter
}

// A value is text, an integer, or else NULL.
type value struct {
	text      string
	integer   int64
	isInteger bool
}

func newInsert(prepare func(sql string) *sqlite3.Stmt, rows int) *insert {
	values := ", (?" + strings.Repeat(", ?", columns-1) + ")"
	// OR ROLLBACK spares SQLite the journal with which it could undo one statement alone.
	sql := "INSERT OR ROLLBACK INTO events (" + journal.Columns + ") VALUES" + strings.Repeat(values, rows)[1:]
	return &insert{prepare(sql), rows, make([]value, rows*columns)}
}

func (in *insert) exec(events []land.Event) error {
	for i := range events {
		row, err := journal.RowOf(&events[i])
		if err != nil {
			return err
		}
		var values [columns]value
		spread(&row, events[i].AboutClaim(), &values)
		for col := range values {
			if err := in.bind(i*columns+col, values[col]); err != nil {
				return err
			}
		}
	}
	return in.stmt.Exec()
}

// spread gives each column its value.
func spread(row *journal.Row, hasPlot bool, v *[columns]value) {
	integer := func(n int64) value { return value{integer: n, isInteger: true} }
	v[colPosition], v[colAt], v[colChecksum] = integer(row.Position), integer(row.At.UnixMilli()), integer(row.Checksum)
	v[colType].text, v[colActor].text, v[colAsteroid].text = row.Type, row.Actor, row.Asteroid
	v[colOwner].text, v[colRules].text = row.Owner, row.Rules
	if hasPlot {
		v[colX1], v[colY1] = integer(int64(row.X1)), integer(int64(row.Y1))
		v[colX2], v[colY2] = integer(int64(row.X2)), integer(int64(row.Y2))
	}
	if row.ClaimID != 0 {
		v[colClaimID], v[colStakedAt] = integer(row.ClaimID), integer(row.StakedAt.UnixMilli())
	}
}

func (in *insert) bind(index int, v value) (err error) {
	switch parameter := index + 1; {
	case v == in.bound[index]:
		return nil
	case v.isInteger:
		err = in.stmt.BindInt64(parameter, v.integer)
	case v.text != "":
		err = in.stmt.BindText(parameter, v.text)
	default:
		err = in.stmt.BindNull(parameter)
	}
	if in.bound[index] = v; err != nil {
		in.bound[index] = value{integer: 1} // which equals no value, so the next use binds afresh
	}
	return err
}
