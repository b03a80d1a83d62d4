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

// parameters are those of every route of the registry. The route table says which of them a route takes.
type parameters struct {
	Asteroid *string   `json:"asteroid" validate:"omitnil,asteroid"`
	Owner    *string   `json:"owner" validate:"omitnil,owner"`
	Ref      *string   `json:"ref" validate:"omitnil,ref"`
	BBox     corners   `json:"bbox" validate:"omitnil,coordinates,area"`
	Plot     corners   `json:"plot" validate:"omitnil,coordinates"`
	Since    *string   `json:"since" validate:"omitnil,query_time"`
	Until    *string   `json:"until" validate:"omitnil,query_time"`
	Sort     *string   `json:"sort" validate:"omitnil,sort"`
	After    *wire.Int `json:"after" validate:"omitnil,position"`
	Through  *wire.Int `json:"through" validate:"omitnil,position"`
	Limit    *wire.Int `json:"limit" validate:"min=1"`

	types land.EventTypes
}

func parseParameters(q wire.Query) (p parameters, err error) {
	p = parameters{
		Asteroid: q.Text("asteroid"), Owner: q.Text("owner"), Ref: q.Text("ref"),
		Since: q.Text("since"), Until: q.Text("until"), Sort: q.Text("sort"), Limit: new(wire.Int(DefaultPage)),
	}
	readCorners := func(name string, count int, field *corners) (err error) {
		if q.Has(name) {
			*field, err = q.Points(name, count)
		}
		return err
	}
	err = cmp.Or(readCorners("bbox", 2, &p.BBox), readCorners("plot", 4, &p.Plot), p.readTypes(q),
		q.Number("after", &p.After), q.Number("through", &p.Through), q.Number("limit", &p.Limit))
	if err != nil {
		return p, err
	}
	return p, checker.CheckQuery(&p)
}

func (p *parameters) readTypes(q wire.Query) error {
	if !q.Has("type") {
		return nil
	}
	public := (land.ClaimEvents | land.TypesOf(land.AsteroidPut)).List()
	for name := range strings.SplitSeq(strings.ToLower(q.Get("type")), ",") {
		i := slices.IndexFunc(public, func(t land.EventType) bool { return TypeName(t) == strings.TrimSpace(name) })
		if i < 0 {
			return wire.InvalidParameter("type",
				"must be a list of staked, confirmed, released and rules_changed, not %.60q", q.Get("type"))
		}
		p.types |= land.TypesOf(public[i])
	}
	return nil
}

func (p *parameters) filter() land.EventFilter {
	f := land.EventFilter{Since: queryTimeOf(p.Since), Until: queryTimeOf(p.Until), Types: p.types}
	f.Asteroid = nameOf(p.Asteroid, land.ParseAsteroidName)
	f.Owner, f.Ref = nameOf(p.Owner, land.ParseOwner), nameOf(p.Ref, land.ParseRef)
	if p.BBox != nil {
		f.Box = p.BBox.span()
	}
	return f
}

func (p *parameters) pageSize() int { return min(*p.Limit, maxPage).AsInt() }

// AsteroidName returns the asteroid that a query names, or else the default one.
func AsteroidName(q wire.Query) (string, error) {
	p, err := parseParameters(q)
	return cmp.Or(p.filter().Asteroid, land.DefaultAsteroid), err
}

// ParseCheck reads the query of GET /claims/check. The plot is zero if its four corners make no rectangle.
func ParseCheck(q wire.Query) (asteroid string, plot land.Plot, err error) {
	p, err := parseParameters(q)
	if err == nil && p.Plot == nil {
		err = wire.InvalidParameter("plot", "is missing; give four corners, as in plot=1,1,2,1,1,2,2,2")
	}
	return cmp.Or(p.filter().Asteroid, land.DefaultAsteroid), p.Plot.plot(), err
}

// A Listing asks for a page of claims or of history.
type Listing struct {
	Filter  land.EventFilter // only the history takes its times and types
	After   land.Position
	Limit   int
	Longest bool // the longest claims first, and not by id
}

// ParseListing reads the query of GET /claims or GET /claims/history.
func ParseListing(q wire.Query) (Listing, error) {
	p, err := parseParameters(q)
	cursor, ok := wire.ParseInt(cmp.Or(q.Get("cursor"), "0"))
	switch {
	case err != nil:
	case p.Sort != nil && q.Has("cursor"):
		err = wire.InvalidParameter("cursor", "cannot be given together with sort, whose response is one page")
	case !ok || cursor < 0:
		err = q.Malformed("cursor", wantCursor)
	}
	return Listing{p.filter(), land.Position(max(wire.OrZero(p.After), cursor)), p.pageSize(), p.Sort != nil}, err
}

// ParseAsteroidListing reads the query of GET /asteroids: the name after which a page starts, and its size.
func ParseAsteroidListing(q wire.Query) (after string, limit int, err error) {
	if after, err = land.ParseAsteroidName(q.Get("cursor")); err != nil && q.Get("cursor") != "" {
		return "", 0, q.Malformed("cursor", wantCursor)
	}
	p, err := parseParameters(q)
	return after, p.pageSize(), err
}

// ParseExport reads the query of GET /claims?format=csv.
func ParseExport(q wire.Query) (land.Filter, error) {
	for _, name := range []string{"limit", "cursor", "sort"} {
		if q.Has(name) {
			return land.Filter{}, wire.InvalidParameter(name,
				"cannot be given together with format=csv, which has every claim that matches, by id")
		}
	}
	p, err := parseParameters(q)
	return p.filter().Filter, err
}

// ParseBulkRelease reads DELETE /claims.
func ParseBulkRelease(q wire.Query, body []byte) (claims.BulkRelease, error) {
	p, err := parseParameters(q)
	if err = cmp.Or(checkNoBody(wire.ToUTF8(body)), err); err == nil && p.Owner == nil && p.Asteroid == nil {
		err = problem.Invalid.Errorf("name the claims to release with the query parameter owner or asteroid, or both")
	}
	return claims.BulkRelease{Filter: p.filter().Filter, Through: (*land.Position)(p.Through)}, err
}

// A Subscription asks for a feed.
type Subscription struct {
	Filter   land.EventFilter
	After    *land.Position // nil for now
	Checksum *uint64        // if set, what the client knows as the checksum of the event at After
}

// ParseSubscription reads the query of GET /claims/events. The header Last-Event-ID overrides after and checksum,
// and so does the parameter lastEventId, which polyfills of EventSource send in its place.
func ParseSubscription(q wire.Query, lastEventID string) (Subscription, error) {
	p, err := parseParameters(q)
	s := Subscription{p.filter(), (*land.Position)(p.After), parseChecksum(q.Get("checksum"))}
	id := strings.TrimSpace(cmp.Or(lastEventID, q.Get("lasteventid")))
	switch {
	case err != nil:
	case q.Has("checksum") && s.Checksum == nil:
		err = q.Malformed("checksum", "the checksum of an event or of a page")
	case q.Has("checksum") && s.After == nil:
		err = wire.InvalidParameter("checksum", "needs after, the position that it belongs to")
	case id != "":
		err = s.resumeAfter(id)
	}
	return s, err
}

// resumeAfter reads an event's id, or a position alone.
func (s *Subscription) resumeAfter(id string) error {
	digits, checksum, _ := strings.Cut(id, "-")
	if s.Checksum = parseChecksum(checksum); s.Checksum == nil {
		digits = id
	}
	position, ok := wire.ParseInt(digits)
	if s.After = new(land.Position(position)); !ok {
		return problem.Malformed.Errorf("Last-Event-ID must be the id of an event, not %.60q", id)
	} else if position < 0 {
		return problem.Invalid.Errorf("a feed cannot start after %d: positions start at 0", position)
	}
	return nil
}

// parseChecksum returns nil for a text that is no checksum.
func parseChecksum(text string) *uint64 {
	checksum, err := strconv.ParseUint(text, 16, 64)
	if err != nil || len(text) != checksumDigits {
		return nil
	}
	return &checksum
}
