package journal

import (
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

// A Find runs a query. It returns ErrDiverged if the journal ends before the query does.
type Find func(ctx context.Context, q Query) ([]Hit, error)

// Search is Reader.Search for a driver that can fetch a page and run a query.
func Search(ctx context.Context, q Query, fetch Fetch, find Find) ([]land.Event, land.Position, error) {
	if q.Filter == (land.EventFilter{}) {
		return searchPage(ctx, q, fetch)
	}
	return searchSteps(ctx, q, find)
}

// searchPage reads one page whole, and so checks its whole chain. That costs no more when nearly every row is wanted.
func searchPage(ctx context.Context, q Query, fetch Fetch) (events []land.Event, end land.Position, err error) {
	end = min(q.Through, q.After+land.Position(q.Limit+spareRows))
	if end <= q.After {
		return nil, end, nil
	}
	from := max(q.After, 1)
	rows, err := fetch(ctx, nil, from, int(end-from)+1)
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
func searchSteps(ctx context.Context, q Query, find Find) (events []land.Event, end land.Position, err error) {
	end = min(q.Through, q.After+searchSpan)
	for after := q.After; after < end; after += searchStep {
		// One hit more than the limit tells where the next search should start.
		hits, err := find(ctx, Query{Filter: q.Filter, After: after, Through: min(after+searchStep, end), Limit: q.Limit - len(events) + 1})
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

// Parameters collects the values of a statement. Each method takes one, and returns the SQL that stands for it.
type Parameters interface {
	Integer(int64) string
	Text(string) string
	Time(time.Time) string
}

// Clauses returns the query's SQL from WHERE on, for a table at some format. Both databases read it alike.
func (q Query) Clauses(format int, p Parameters) string {
	f := &q.Filter
	conditions := []string{"position > " + p.Integer(int64(q.After)), "position <= " + p.Integer(int64(q.Through))}
	require := func(test, value string) { conditions = append(conditions, test+" "+value) }
	// SQLite tests conditions in their order, so those that rule out the most rows come first.
	if f.Owner != "" {
		require("owner =", p.Text(f.Owner))
	}
	if !f.Box.Empty() {
		require("x1 <", p.Integer(int64(f.Box.Max.X)))
		require("x2 >", p.Integer(int64(f.Box.Min.X)))
		require("y1 <", p.Integer(int64(f.Box.Max.Y)))
		require("y2 >", p.Integer(int64(f.Box.Min.Y)))
	}
	if !f.Since.IsZero() {
		require("at >=", p.Time(roundUp(f.Since)))
	}
	if !f.Until.IsZero() {
		require("at <", p.Time(roundUp(f.Until)))
	}
	if f.Asteroid != "" {
		require("asteroid =", p.Text(f.Asteroid))
	}
	if f.Ref != "" && format >= 2 {
		require("extra ->> 'ref' =", p.Text(f.Ref))
	} else if f.Ref != "" {
		conditions = append(conditions, "false")
	}
	types := []string{"NULL"} // which matches nothing, and keeps an empty list valid SQL
	for _, t := range f.SelectedTypes().List() {
		types = append(types, p.Text(string(t)))
	}
	require("type IN", "("+strings.Join(types, ", ")+")")
	return fmt.Sprintf("WHERE %s ORDER BY position LIMIT %s", strings.Join(conditions, " AND "), p.Integer(int64(q.Limit)))
}

// roundUp returns the first time from t on that an event can have.
func roundUp(t time.Time) time.Time { return t.Add(time.Millisecond - 1).Truncate(time.Millisecond) }
