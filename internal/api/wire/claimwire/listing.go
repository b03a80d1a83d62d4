package claimwire

import (
	"strings"

	"gridstake/internal/api/wire"
	"gridstake/internal/land"
)

// The sizes of a page.
const (
	DefaultPage = 100
	maxPage     = 1000
)

const wantCursor = "the next_cursor of a page"

// A Listing asks for a page of claims or of history.
type Listing struct {
	Filter  land.EventFilter // only history takes its times
	After   land.Position
	Limit   int
	Longest bool // the longest claims first, and not by id
}

// ParseListing reads the filters, limit, after, cursor and sort.
func ParseListing(q wire.Query) (l Listing, err error) {
	if l.Filter.Filter, err = Filter(q); err != nil {
		return l, err
	}
	if l.Filter.Since, err = timeParameter(q, "since"); err != nil {
		return l, err
	}
	if l.Filter.Until, err = timeParameter(q, "until"); err != nil {
		return l, err
	}
	if l.Longest, err = sortsByLength(q); err != nil {
		return l, err
	}
	after, err := positionParameter(q, "after")
	if err != nil {
		return l, err
	}
	l.After = wire.OrZero(after)
	if cursor := q.Get("cursor"); cursor != "" {
		after, ok := wire.ParseDigits([]byte(cursor))
		if !ok || after < 0 {
			return l, q.Malformed("cursor", wantCursor)
		}
		l.After = max(l.After, land.Position(after))
	}
	l.Limit, err = Limit(q)
	return l, err
}

// positionParameter returns nil if the parameter is not given.
func positionParameter(q wire.Query, name string) (*land.Position, error) {
	var n *wire.Int
	if err := q.Number(name, &n); err != nil || n == nil {
		return nil, err
	}
	if *n < 0 {
		return nil, wire.InvalidParameter(name, "must be a position, which is at least 0")
	}
	return new(land.Position(*n)), nil
}

func sortsByLength(q wire.Query) (bool, error) {
	switch {
	case !q.Has("sort"):
		return false, nil
	case !strings.EqualFold(q.Get("sort"), "longest"):
		return false, wire.InvalidParameter("sort", "must be longest, not %.60q", q.Get("sort"))
	case q.Has("cursor"):
		return false, wire.InvalidParameter("cursor", "cannot be given together with sort, whose reply is one page")
	}
	return true, nil
}

// ParseExport reads the query of GET /claims?format=csv.
func ParseExport(q wire.Query) (land.Filter, error) {
	for _, name := range []string{"limit", "cursor", "sort"} {
		if q.Has(name) {
			return land.Filter{}, wire.InvalidParameter(name, "cannot be given together with format=csv, which has every claim that matches, by id")
		}
	}
	return Filter(q)
}

// Limit returns the size of a page.
func Limit(q wire.Query) (int, error) {
	limit := new(wire.Int(DefaultPage))
	if err := q.Number("limit", &limit); err != nil {
		return 0, err
	}
	if *limit < 1 {
		return 0, wire.InvalidParameter("limit", "must be at least 1")
	}
	return min(*limit, maxPage).AsInt(), nil
}

// AsteroidCursor returns the name after which a page of asteroids starts.
func AsteroidCursor(q wire.Query) (string, error) {
	name, err := land.ParseAsteroidName(q.Get("cursor"))
	if err != nil && q.Get("cursor") != "" {
		return "", q.Malformed("cursor", wantCursor)
	}
	return name, nil
}
