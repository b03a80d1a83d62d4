package wire

import (
	"strings"

	"gridstake/internal/api/problem"
	"gridstake/internal/land"
)

// The sizes of a page.
const (
	DefaultPage = 100
	maxPage     = 1000
)

// Asteroid returns the asteroid that a query names, or else the default one.
func (q Query) Asteroid() (string, error) {
	if !q.has("asteroid") {
		return land.DefaultAsteroid, nil
	}
	name, err := land.ParseAsteroidName(q["asteroid"])
	if err != nil {
		return "", invalidParameter("asteroid", "%v", err)
	}
	return name, nil
}

// Plot returns the plot to check, which is zero if its four corners make no rectangle.
func (q Query) Plot() (land.Plot, error) {
	if !q.has("plot") {
		return land.Plot{}, invalidParameter("plot", "is missing; give four corners, as in plot=1,1,2,1,1,2,2,2")
	}
	corners, err := q.coords("plot", 4)
	if err != nil {
		return land.Plot{}, err
	}
	plot, _ := land.PlotOf([4]land.Coord(corners))
	return plot, nil
}

func (q Query) coords(name string, count int) ([]land.Coord, error) {
	points, err := q.points(name, count)
	coords := make([]land.Coord, len(points))
	for i, p := range points {
		if !isCoordinate(p.X) || !isCoordinate(p.Y) {
			return nil, invalidParameter(name, "must have coordinates from %d to %d", -land.MaxCoord, land.MaxCoord)
		}
		coords[i] = corner(p).coord()
	}
	return coords, err
}

// Filter reads the parameters asteroid, owner and bbox.
func (q Query) Filter() (f land.Filter, err error) {
	if q.has("asteroid") {
		if f.Asteroid, err = q.Asteroid(); err != nil {
			return f, err
		}
	}
	if q.has("owner") {
		if f.Owner, err = land.ParseOwner(q["owner"]); err != nil {
			return f, invalidParameter("owner", "%v", err)
		}
	}
	if q.has("bbox") {
		corners, err := q.coords("bbox", 2)
		if err != nil {
			return f, err
		}
		if f.Box = land.Span(corners[0], corners[1]); f.Box.Empty() {
			return f, invalidParameter("bbox", "must have an area; to ask about one square, write 5,5,6,6")
		}
	}
	return f, nil
}

// Limit returns the size of a page.
func (q Query) Limit() (int, error) {
	limit := new(Int(DefaultPage))
	if err := q.number("limit", &limit); err != nil {
		return 0, err
	}
	if *limit < 1 {
		return 0, invalidParameter("limit", "must be at least 1")
	}
	return min(*limit, maxPage).int(), nil
}

// A Listing asks for a page of claims or of history.
type Listing struct {
	Filter land.Filter
	After  land.Position
	Limit  int
}

// Listing reads the filters, limit and cursor.
func (q Query) Listing() (l Listing, err error) {
	if l.Filter, err = q.Filter(); err != nil {
		return l, err
	}
	if cursor := q["cursor"]; cursor != "" {
		after, ok := parseDigits([]byte(cursor))
		if !ok || after < 0 {
			return l, q.malformed("cursor", wantCursor)
		}
		l.After = land.Position(after)
	}
	l.Limit, err = q.Limit()
	return l, err
}

const wantCursor = "the next_cursor of a page"

// AsteroidCursor returns the name after which a page of asteroids starts.
func (q Query) AsteroidCursor() (string, error) {
	name, err := land.ParseAsteroidName(q["cursor"])
	if err != nil && q["cursor"] != "" {
		return "", q.malformed("cursor", wantCursor)
	}
	return name, nil
}

// FeedStart returns the position after which a feed starts, or nil for one that starts now.
func (q Query) FeedStart(lastEventID string) (*land.Position, error) {
	var after *Int
	if err := q.number("after", &after); err != nil {
		return nil, err
	}
	if lastEventID = strings.TrimSpace(lastEventID); lastEventID != "" {
		n, ok := parseInt(lastEventID)
		if !ok {
			return nil, problem.Malformed.Errorf("the header Last-Event-ID must be the id of an event, not %.60q", lastEventID)
		}
		after = &n
	}
	if after == nil {
		return nil, nil
	}
	if *after < 0 {
		return nil, problem.Invalid.Errorf("a feed cannot start after %d: positions start at 0", *after)
	}
	return new(land.Position(*after)), nil
}

// ClaimID reads the id in a path, which the router has found to be digits.
func ClaimID(digits string) land.Position {
	id, _ := parseInt(digits)
	return land.Position(id)
}
