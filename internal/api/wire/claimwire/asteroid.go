package claimwire

import (
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gridstake/internal/api/problem"
	"gridstake/internal/api/wire"
	"gridstake/internal/engine/claims"
	"gridstake/internal/land"
	"gridstake/internal/store"
)

// An Asteroid is an asteroid as both requests and replies have it.
// A request's name, claim_count, claimed_area and extent are ignored, so that what GET returns can be sent back.
type Asteroid struct {
	Name string `json:"name"`

	Bounds            *box      `json:"bounds,omitzero"`
	OpensAt           *string   `json:"opens_at,omitzero" validate:"omitnil,time"`
	ClosesAt          *string   `json:"closes_at,omitzero" validate:"omitnil,time"`
	MaxSide           *wire.Int `json:"max_side,omitzero" validate:"omitnil,min=1,max=2000000000"`
	MaxClaimsPerOwner *wire.Int `json:"max_claims_per_owner,omitzero" validate:"omitnil,min=1,max=2000000000"`
	HoldSeconds       *wire.Int `json:"hold_seconds,omitzero" validate:"omitnil,min=1,max=31536000"`
	AllowOverlaps     bool      `json:"allow_overlaps"`
	AdminOnly         *bool     `json:"admin_only,omitzero"`

	ClaimCount  wire.Int `json:"claim_count"`
	ClaimedArea float64  `json:"claimed_area"`
	Extent      *box     `json:"extent,omitzero" validate:"-"`
}

type box struct {
	X      *wire.Int `json:"x" validate:"required,coordinate"`
	Y      *wire.Int `json:"y" validate:"required,coordinate"`
	Width  *wire.Int `json:"width" validate:"required,min=1,max=2000000000"`
	Height *wire.Int `json:"height" validate:"required,min=1,max=2000000000"`
}

// DecodePut reads the name in the path, and the body, of PUT /asteroids/{name}.
func DecodePut(name string, body []byte) (claims.Amendment, error) {
	parsed, err := land.ParseAsteroidName(name)
	if err != nil {
		return claims.Amendment{}, problem.Invalid.Errorf("the name of an asteroid %v, not %.80q", err, name)
	}
	put := claims.Amendment{Asteroid: parsed, MayCreate: true}
	text := wire.ToUTF8(body)
	if wire.FirstByte(text) == 0 {
		// An empty body may create an asteroid, but must not open a sale by accident.
		put.Change = func(now land.Rules) (land.Rules, error) {
			if now != (land.Rules{AdminOnly: now.AdminOnly}) {
				return now, problem.Malformed.Errorf("the body is empty; to remove all the rules of %s, send {}", parsed)
			}
			return now, nil
		}
		return put, nil
	}
	var a Asteroid
	given, err := a.decode(text)
	put.Change = func(now land.Rules) (land.Rules, error) {
		rules := given
		if a.AdminOnly == nil { // A client that does not know this rule must not remove it.
			rules.AdminOnly = now.AdminOnly
		}
		return rules, nil
	}
	return put, err
}

// namedRules says which rules the body of a PATCH names, even if as null.
type namedRules struct {
	Bounds            named `json:"bounds"`
	OpensAt           named `json:"opens_at"`
	ClosesAt          named `json:"closes_at"`
	MaxSide           named `json:"max_side"`
	MaxClaimsPerOwner named `json:"max_claims_per_owner"`
	HoldSeconds       named `json:"hold_seconds"`
	AllowOverlaps     named `json:"allow_overlaps"`
	AdminOnly         named `json:"admin_only"`
}

type named bool

func (n *named) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	*n = true
	return dec.SkipValue()
}

// DecodePatch reads the body of PATCH /asteroids/{name}. The body must be sound on its own, so its bounds are complete.
func DecodePatch(asteroid string, body []byte) (claims.Amendment, error) {
	text := wire.ToUTF8(body)
	given, err := new(Asteroid).decode(text)
	if err != nil {
		return claims.Amendment{}, err
	}
	var names namedRules
	if err := json.Unmarshal(text, &names, json.MatchCaseInsensitiveNames(true)); err != nil {
		return claims.Amendment{}, err
	}
	return claims.Amendment{Asteroid: asteroid, Change: func(now land.Rules) (land.Rules, error) {
		rules := land.Rules{
			Bounds:            choose(names.Bounds, given.Bounds, now.Bounds),
			OpensAt:           choose(names.OpensAt, given.OpensAt, now.OpensAt),
			ClosesAt:          choose(names.ClosesAt, given.ClosesAt, now.ClosesAt),
			MaxSide:           choose(names.MaxSide, given.MaxSide, now.MaxSide),
			MaxClaimsPerOwner: choose(names.MaxClaimsPerOwner, given.MaxClaimsPerOwner, now.MaxClaimsPerOwner),
			HoldSeconds:       choose(names.HoldSeconds, given.HoldSeconds, now.HoldSeconds),
			AllowOverlaps:     choose(names.AllowOverlaps, given.AllowOverlaps, now.AllowOverlaps),
			AdminOnly:         choose(names.AdminOnly, given.AdminOnly, now.AdminOnly),
		}
		return rules, checkOpening(rules)
	}}, nil
}

func choose[T any](isNamed named, given, now T) T {
	if isNamed {
		return given
	}
	return now
}

// decode reads a body into a, and returns the rules that it gives.
func (a *Asteroid) decode(text []byte) (rules land.Rules, err error) {
	if err := wire.DecodeJSON(text, a); err != nil {
		return rules, err
	}
	if err := checker.Check(a); err != nil {
		return rules, err
	}
	rules = land.Rules{
		OpensAt:           timeOf(a.OpensAt),
		ClosesAt:          timeOf(a.ClosesAt),
		MaxSide:           int64(wire.OrZero(a.MaxSide)),
		MaxClaimsPerOwner: int64(wire.OrZero(a.MaxClaimsPerOwner)),
		HoldSeconds:       int64(wire.OrZero(a.HoldSeconds)),
		AllowOverlaps:     a.AllowOverlaps,
		AdminOnly:         wire.OrZero(a.AdminOnly),
	}
	if b := a.Bounds; b != nil {
		diagonal := corners{{X: *b.X, Y: *b.Y}, {X: *b.X + *b.Width, Y: *b.Y + *b.Height}}
		if !diagonal.inRange() {
			return rules, problem.Invalid.At("/bounds", "must end at or before %d", land.MaxCoord)
		}
		rules.Bounds = diagonal.span()
	}
	return rules, checkOpening(rules)
}

// checkOpening refuses rules under which an asteroid would never be open.
func checkOpening(rules land.Rules) error {
	if rules.ClosedAt(rules.OpensAt) {
		return problem.Invalid.At("/closes_at", "must be after opens_at")
	}
	return nil
}

func boxOf(p land.Plot) *box {
	if p.Empty() {
		return nil
	}
	return &box{new(wire.Int(p.Min.X)), new(wire.Int(p.Min.Y)), new(wire.Int(p.Width())), new(wire.Int(p.Height()))}
}

func unlessZero(n int64) *wire.Int {
	if n == 0 {
		return nil
	}
	return new(wire.Int(n))
}

func formatTime(t time.Time) *string {
	if t.IsZero() {
		return nil
	}
	return new(t.Format(time.RFC3339Nano))
}

// AsteroidOf returns the reply about an asteroid.
func AsteroidOf(s store.Summary) Asteroid {
	a := Asteroid{
		Name:              s.Name,
		Bounds:            boxOf(s.Rules.Bounds),
		OpensAt:           formatTime(s.Rules.OpensAt),
		ClosesAt:          formatTime(s.Rules.ClosesAt),
		MaxSide:           unlessZero(s.Rules.MaxSide),
		MaxClaimsPerOwner: unlessZero(s.Rules.MaxClaimsPerOwner),
		HoldSeconds:       unlessZero(s.Rules.HoldSeconds),
		AllowOverlaps:     s.Rules.AllowOverlaps,
		ClaimCount:        wire.Int(s.Claims),
		ClaimedArea:       s.Area,
		Extent:            boxOf(s.Extent),
	}
	if s.Rules.AdminOnly {
		a.AdminOnly = new(true)
	}
	return a
}

// An AsteroidPage is the reply of GET /asteroids.
type AsteroidPage struct {
	Asteroids  []Asteroid `json:"asteroids"`
	NextCursor string     `json:"next_cursor,omitzero"`
}

// AsteroidPageOf returns a page of asteroids, after which there may be more.
func AsteroidPageOf(summaries []store.Summary, more bool) AsteroidPage {
	var page AsteroidPage
	for _, s := range summaries {
		page.Asteroids = append(page.Asteroids, AsteroidOf(s))
	}
	if more {
		page.NextCursor = summaries[len(summaries)-1].Name
	}
	return page
}
