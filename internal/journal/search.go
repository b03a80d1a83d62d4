package journal

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"gridstake/internal/land"
)

const (
	// searchSpan is how many events one search looks at, at most.
	searchSpan = 1 << 20
	// searchStep is how many of them one statement looks at, so that no transaction lasts long.
	searchStep = 1 << 16
	// spareRows are read beyond the limit of a search without a filter, as some rows are not about claims.
	spareRows = 128
)

// A Query asks a database for the first Limit rows that a filter selects, after one position and through another.
type Query struct {
	Filter         land.EventFilter
	After, Through land.Position
	Limit          int
}

// A Hit is a row that a query found, with the checksum of the row before it.
type Hit struct {
	Row
	Before int64
}

// Search implements Reader.
func (t Table) Search(ctx context.Context, f land.EventFilter, after, through land.Position, limit int) (
	[]land.Event, land.Position, error) {
	q := Query{Filter: f, After: after, Through: through, Limit: limit}
	if f == (land.EventFilter{}) {
		return t.searchPage(ctx, q)
	}
	if last, err := t.Fetch(ctx, nil, through, 1); err != nil || len(last) == 0 && through > 0 {
		return nil, 0, cmp.Or(err, Diverged(land.Revision{Position: through}))
	}
	return t.searchSteps(ctx, q)
}

// searchPage reads one page whole, and so checks its whole chain. That costs no more when nearly every row is wanted.
func (t Table) searchPage(ctx context.Context, q Query) (events []land.Event, end land.Position, err error) {
	end = min(q.Through, q.After+land.Position(q.Limit+spareRows))
	if end <= q.After {
		return nil, end, nil
	}
	from := max(q.After, 1)
	rows, err := t.Fetch(ctx, nil, from, int(end-from)+1)
	if err != nil {
		return nil, 0, err
	}
	events, err = EventsSince(revisionOfFirst(q.After, rows), rows)
	if err != nil {
		return nil, 0, err
	}
	if q.After+land.Position(len(events)) < end {
		return nil, 0, Diverged(land.Revision{Position: end})
	}
	events = slices.DeleteFunc(events, func(e land.Event) bool { return !e.AboutClaim() })
	if len(events) > q.Limit {
		return events[:q.Limit], events[q.Limit].Position - 1, nil
	}
	return events, end, nil
}

// searchSteps leaves the filtering to the database.
func (t Table) searchSteps(ctx context.Context, q Query) (events []land.Event, end land.Position, err error) {
	end = min(q.Through, q.After+searchSpan)
	for after := q.After; after < end; after += searchStep {
		limit := q.Limit - len(events) + 1 // One hit more than is wanted tells where the next search should start.
		hits, err := t.Find(ctx, Query{Filter: q.Filter, After: after, Through: min(after+searchStep, end), Limit: limit})
		if err != nil {
			return nil, 0, err
		}
		for _, hit := range hits {
			before := land.Revision{Position: land.Position(hit.Position - 1), Checksum: uint64(hit.Before)}
			if len(events) == q.Limit {
				return events, before.Position, nil
			}
			e, err := hit.eventAfter(before)
			if err != nil {
				return nil, 0, err
			}
			events = append(events, e)
		}
	}
	return events, end, nil
}

// ActorQuery returns the SQL that looks for an actor in a bounded number of rows, from the position $1 on.
// It selects whether it found one, and the position to go on from, which is 0 at the end of the table.
func ActorQuery(table string) string {
	return fmt.Sprintf(`SELECT
		EXISTS (SELECT 1 FROM %[1]s WHERE position >= $1 AND position < $1 + %[2]d AND actor <> ''),
		coalesce((SELECT min(position) FROM %[1]s WHERE position >= $1 + %[2]d), 0)`, table, searchStep)
}

// Clauses returns the query's SQL from WHERE on, for a table at some format in either database, and the values of its
// parameters. Each is an int64, a string or a time.Time.
func (q Query) Clauses(format int) (sql string, args []any) {
	parameter := func(value any) string {
		args = append(args, value)
		return fmt.Sprint("$", len(args))
	}
	sql = "WHERE position > " + parameter(int64(q.After))
	require := func(applies bool, test string, value any) {
		if applies {
			sql += " AND " + test + " " + parameter(value)
		}
	}
	f := &q.Filter
	require(true, "position <=", int64(q.Through))
	// SQLite tests conditions in their order, so those that rule out the most rows come first.
	require(f.Owner != "", "owner =", f.Owner)
	require(!f.Box.Empty(), "x1 <", int64(f.Box.Max.X))
	require(!f.Box.Empty(), "x2 >", int64(f.Box.Min.X))
	require(!f.Box.Empty(), "y1 <", int64(f.Box.Max.Y))
	require(!f.Box.Empty(), "y2 >", int64(f.Box.Min.Y))
	require(!f.Since.IsZero(), "at >=", roundUp(f.Since))
	require(!f.Until.IsZero(), "at <", roundUp(f.Until))
	require(f.Asteroid != "", "asteroid =", f.Asteroid)
	require(f.Ref != "", ExtraColumn(format)+" ->> 'ref' =", f.Ref)
	types := []string{"NULL"} // which matches nothing, and keeps an empty list valid SQL
	for _, t := range f.SelectedTypes().List() {
		types = append(types, parameter(string(t)))
	}
	sql += " AND type IN (" + strings.Join(types, ", ") + ") ORDER BY position LIMIT " + parameter(int64(q.Limit))
	return sql, args
}

// roundUp returns the first time from t on that an event can have.
func roundUp(t time.Time) time.Time { return t.Add(time.Millisecond - 1).Truncate(time.Millisecond) }
