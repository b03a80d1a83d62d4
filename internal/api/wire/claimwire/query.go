package claimwire

import (
	"cmp"
	"strconv"
	"strings"

	"gridstake/internal/api/problem"
	"gridstake/internal/api/wire"
	"gridstake/internal/engine/claims"
	"gridstake/internal/land"
)

// The sizes of a page.
const (
	DefaultPage = 100
	maxPage     = 1000
)

const (
	wantCursor     = "the next_cursor of a page"
	checksumDigits = 16 // in hexadecimal
)

// ClaimID reads the id in a path, which the router has found to be digits.
func ClaimID(digits string) land.Position {
	id, _ := wire.ParseInt(digits)
	return land.Position(id)
}

type asteroidQuery struct {
	Asteroid *string `json:"asteroid" validate:"omitnil,asteroid"`
}

// AsteroidName returns the asteroid that a query names, or else the default one.
func AsteroidName(q wire.Query) (string, error) {
	given := asteroidQuery{q.Text("asteroid")}
	if err := checker.CheckQuery(&given); err != nil {
		return "", err
	}
	return cmp.Or(nameOf(given.Asteroid, land.ParseAsteroidName), land.DefaultAsteroid), nil
}

type plotQuery struct {
	Plot corners `json:"plot" validate:"coordinates"`
}

// Plot returns the plot to check, which is zero if its four corners make no rectangle.
func Plot(q wire.Query) (land.Plot, error) {
	if !q.Has("plot") {
		return land.Plot{}, wire.InvalidParameter("plot", "is missing; give four corners, as in plot=1,1,2,1,1,2,2,2")
	}
	points, err := q.Points("plot", 4)
	if err != nil {
		return land.Plot{}, err
	}
	given := plotQuery{points}
	return given.Plot.plot(), checker.CheckQuery(&given)
}

type filterQuery struct {
	Asteroid *string `json:"asteroid" validate:"omitnil,asteroid"`
	Owner    *string `json:"owner" validate:"omitnil,owner"`
	Ref      *string `json:"ref" validate:"omitnil,ref"`
	BBox     corners `json:"bbox" validate:"omitnil,coordinates,area"`
}

// Filter reads the parameters asteroid, owner, ref and bbox.
func Filter(q wire.Query) (f land.Filter, err error) {
	given := filterQuery{Asteroid: q.Text("asteroid"), Owner: q.Text("owner"), Ref: q.Text("ref")}
	if q.Has("bbox") {
		if given.BBox, err = q.Points("bbox", 2); err != nil {
			return f, err
		}
	}
	if err := checker.CheckQuery(&given); err != nil {
		return f, err
	}
	f.Asteroid = nameOf(given.Asteroid, land.ParseAsteroidName)
	f.Owner, f.Ref = nameOf(given.Owner, land.ParseOwner), nameOf(given.Ref, land.ParseRef)
	if given.BBox != nil {
		f.Box = given.BBox.span()
	}
	return f, nil
}

// A Listing asks for a page of claims or of history.
type Listing struct {
	Filter  land.EventFilter // only history takes its times
	After   land.Position
	Limit   int
	Longest bool // the longest claims first, and not by id
}

type listingQuery struct {
	Since *string   `json:"since" validate:"omitnil,query_time"`
	Until *string   `json:"until" validate:"omitnil,query_time"`
	Sort  *string   `json:"sort" validate:"omitnil,sort"`
	After *wire.Int `json:"after" validate:"omitnil,position"`
}

// ParseListing reads the filters, limit, after, cursor and sort.
func ParseListing(q wire.Query) (l Listing, err error) {
	if l.Filter.Filter, err = Filter(q); err != nil {
		return l, err
	}
	given := listingQuery{Since: q.Text("since"), Until: q.Text("until"), Sort: q.Text("sort")}
	if err := q.Number("after", &given.After); err != nil {
		return l, err
	}
	if err := checker.CheckQuery(&given); err != nil {
		return l, err
	}
	l.Filter.Since, l.Filter.Until = queryTimeOf(given.Since), queryTimeOf(given.Until)
	l.After, l.Longest = land.Position(wire.OrZero(given.After)), given.Sort != nil
	if l.Longest && q.Has("cursor") {
		return l, wire.InvalidParameter("cursor", "cannot be given together with sort, whose reply is one page")
	}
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

type limitQuery struct {
	Limit *wire.Int `json:"limit" validate:"min=1"`
}

// Limit returns the size of a page.
func Limit(q wire.Query) (int, error) {
	given := limitQuery{new(wire.Int(DefaultPage))}
	if err := q.Number("limit", &given.Limit); err != nil {
		return 0, err
	}
	return min(*given.Limit, maxPage).AsInt(), checker.CheckQuery(&given)
}

// AsteroidCursor returns the name after which a page of asteroids starts.
func AsteroidCursor(q wire.Query) (string, error) {
	name, err := land.ParseAsteroidName(q.Get("cursor"))
	if err != nil && q.Get("cursor") != "" {
		return "", q.Malformed("cursor", wantCursor)
	}
	return name, nil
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

type bulkReleaseQuery struct {
	Through *wire.Int `json:"through" validate:"omitnil,position"`
}

// ParseBulkRelease reads the query of DELETE /claims.
func ParseBulkRelease(q wire.Query) (bulk claims.BulkRelease, err error) {
	if bulk.Filter, err = Filter(q); err != nil {
		return bulk, err
	}
	var given bulkReleaseQuery
	if err := q.Number("through", &given.Through); err != nil {
		return bulk, err
	}
	if err := checker.CheckQuery(&given); err != nil {
		return bulk, err
	}
	if bulk.Filter.Owner == "" && bulk.Filter.Asteroid == "" {
		return bulk, problem.Invalid.Errorf("name the claims to release with the query parameter owner or asteroid, or both")
	}
	bulk.Through = (*land.Position)(given.Through)
	return bulk, nil
}

// FeedStart reads where a feed starts. The header Last-Event-ID overrides the parameters after and checksum.
func FeedStart(q wire.Query, lastEventID string) (claims.Place, error) {
	var after *wire.Int
	if err := q.Number("after", &after); err != nil {
		return claims.Place{}, err
	}
	checksum, err := checksumParameter(q)
	if err != nil {
		return claims.Place{}, err
	}
	if lastEventID = strings.TrimSpace(lastEventID); lastEventID != "" {
		id, ok := wire.ParseInt(lastEventID)
		if !ok {
			return claims.Place{}, problem.Malformed.Errorf("the header Last-Event-ID must be the id of an event, not %.60q", lastEventID)
		}
		after, checksum = &id, nil
	}
	if after != nil && *after < 0 {
		return claims.Place{}, problem.Invalid.Errorf("a feed cannot start after %d: positions start at 0", *after)
	}
	return claims.Place{After: (*land.Position)(after), Checksum: checksum}, nil
}

// checksumParameter reads the checksum that goes with after. It returns nil if there is none.
func checksumParameter(q wire.Query) (*uint64, error) {
	if !q.Has("checksum") {
		return nil, nil
	}
	checksum, err := strconv.ParseUint(q.Get("checksum"), 16, 64)
	if err != nil || len(q.Get("checksum")) != checksumDigits {
		return nil, q.Malformed("checksum", "the checksum of an event or of a page")
	}
	if !q.Has("after") {
		return nil, wire.InvalidParameter("checksum", "needs after, the position that it belongs to")
	}
	return &checksum, nil
}
