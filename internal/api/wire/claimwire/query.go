package claimwire

import (
	"cmp"
	"slices"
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

// EventFilter reads the parameter type too.
func EventFilter(q wire.Query) (f land.EventFilter, err error) {
	if f.Filter, err = Filter(q); err != nil || !q.Has("type") {
		return f, err
	}
	public := (land.ClaimEvents | land.TypesOf(land.AsteroidPut)).List()
	for name := range strings.SplitSeq(q.Get("type"), ",") {
		i := slices.IndexFunc(public, func(t land.EventType) bool {
			return strings.EqualFold(TypeName(t), strings.TrimSpace(name))
		})
		if i < 0 {
			return f, wire.InvalidParameter("type",
				"must be a list of staked, confirmed, released and rules_changed, not %.60q", q.Get("type"))
		}
		f.Types |= land.TypesOf(public[i])
	}
	return f, nil
}

// A Listing asks for a page of claims or of history.
type Listing struct {
	Filter  land.EventFilter // only the history takes its times and types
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
	if l.Filter, err = EventFilter(q); err != nil {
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
		return l, wire.InvalidParameter("cursor", "cannot be given together with sort, whose response is one page")
	}
	if cursor := q.Get("cursor"); cursor != "" {
		after, ok := wire.ParseInt(cursor)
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
			return land.Filter{}, wire.InvalidParameter(name,
				"cannot be given together with format=csv, which has every claim that matches, by id")
		}
	}
	return Filter(q)
}

type bulkReleaseQuery struct {
	Through *wire.Int `json:"through" validate:"omitnil,position"`
}

// ParseBulkRelease reads DELETE /claims.
func ParseBulkRelease(q wire.Query, body []byte) (bulk claims.BulkRelease, err error) {
	if err := checkNoBody(wire.ToUTF8(body)); err != nil {
		return bulk, err
	}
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

// A FeedStart is where a client asks its feed to start.
type FeedStart struct {
	After    *land.Position // nil for now
	Checksum *uint64        // if set, what the client knows as the checksum of the event at After
}

// ParseFeedStart reads the parameters after and checksum. The header Last-Event-ID overrides them, and so does the
// parameter lastEventId, which polyfills of EventSource send in its place.
func ParseFeedStart(q wire.Query, lastEventID string) (start FeedStart, err error) {
	var after *wire.Int
	if err := q.Number("after", &after); err != nil {
		return start, err
	}
	if q.Has("checksum") {
		if start.Checksum = parseChecksum(q.Get("checksum")); start.Checksum == nil {
			return start, q.Malformed("checksum", "the checksum of an event or of a page")
		}
		if after == nil {
			return start, wire.InvalidParameter("checksum", "needs after, the position that it belongs to")
		}
	}
	if id := strings.TrimSpace(cmp.Or(lastEventID, q.Get("lasteventid"))); id != "" {
		digits, checksum, _ := strings.Cut(id, "-")
		if start.Checksum = parseChecksum(checksum); start.Checksum == nil {
			digits = id
		}
		position, ok := wire.ParseInt(digits)
		if after = &position; !ok {
			return start, problem.Malformed.Errorf("Last-Event-ID must be the id of an event, not %.60q", id)
		}
	}
	if after != nil && *after < 0 {
		return start, problem.Invalid.Errorf("a feed cannot start after %d: positions start at 0", *after)
	}
	start.After = (*land.Position)(after)
	return start, nil
}

// parseChecksum returns nil for a text that is no checksum.
func parseChecksum(text string) *uint64 {
	checksum, err := strconv.ParseUint(text, 16, 64)
	if err != nil || len(text) != checksumDigits {
		return nil
	}
	return &checksum
}
