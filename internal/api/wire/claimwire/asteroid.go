package claimwire

import (
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gridstake/internal/api/problem"
	"gridstake/internal/api/wire"
	"gridstake/internal/engine/claims"
	"gridstake/internal/land"
	"gridstake/internal/store"
)

// An Asteroid is an asteroid as both requests and responses have it.
// A request's name, claim_count, claimed_area and extent are ignored, so that what GET returns can be sent back.
type Asteroid struct {
	namedRules
	ClaimCount  wire.Int   `json:"claim_count"`
	ClaimedArea float64    `json:"claimed_area"`
	Extent      *rectangle `json:"extent,omitzero" validate:"-"`
}

// namedRules are an asteroid without its claims, as a rules_changed event has it.
type namedRules struct {
	Name              string     `json:"name"`
	Bounds            *rectangle `json:"bounds,omitzero"`
	OpensAt           *string    `json:"opens_at,omitzero" validate:"omitnil,time"`
	ClosesAt          *string    `json:"closes_at,omitzero" validate:"omitnil,time"`
	MaxSide           *wire.Int  `json:"max_side,omitzero" validate:"omitnil,min=1,max=2000000000"`
	MaxClaimsPerOwner *wire.Int  `json:"max_claims_per_owner,omitzero" validate:"omitnil,min=1,max=2000000000"`
	HoldSeconds       *wire.Int  `json:"hold_seconds,omitzero" validate:"omitnil,min=1,max=31536000"`
	AllowOverlaps     bool       `json:"allow_overlaps"`
	AdminOnly         bool       `json:"admin_only,omitzero"`
}

// DecodePut reads the name in the path, and the body, of PUT /asteroids/{name}. It is a PATCH that may create the
// asteroid, and that must name every rule which the asteroid has, so that no rule is removed by being forgotten.
func DecodePut(name string, body []byte) (claims.RulesChange, error) {
	asteroid, err := land.ParseAsteroidName(name)
	if err != nil {
		return claims.RulesChange{}, problem.Invalid.Errorf("the name of an asteroid %v, not %.80q", err, name)
	}
	patch, err := decodePatch(orEmptyObject(wire.ToUTF8(body)))
	return claims.RulesChange{Asteroid: asteroid, MayCreate: true, Change: func(now land.Rules) (land.Rules, error) {
		rules, kept := patch.applyTo(now)
		if len(kept) > 0 {
			return now, problem.Invalid.Errorf("the body omits rules that %s has: %s; "+
				"give each a value, or null to remove it, or use PATCH", asteroid, strings.Join(kept, ", "))
		}
		return rules, nil
	}}, err
}

// DecodePatch reads the body of PATCH /asteroids/{name}.
func DecodePatch(asteroid string, body []byte) (claims.RulesChange, error) {
	patch, err := decodePatch(wire.ToUTF8(body))
	return claims.RulesChange{Asteroid: asteroid, Change: func(now land.Rules) (land.Rules, error) {
		rules, _ := patch.applyTo(now)
		return rules, checkOpening(rules)
	}}, err
}

// A rulesPatch is the rules that a body names. One that is named as null is zero in given.
type rulesPatch struct {
	given  land.Rules
	fields map[string]jsontext.Value
}

func decodePatch(text []byte) (patch rulesPatch, err error) {
	if patch.given, err = new(Asteroid).decode(text); err != nil {
		return patch, err
	}
	err = json.Unmarshal(text, &patch.fields)
	return patch, err
}

// applyTo returns the new rules, and the names of the old ones that the patch keeps because it omits them.
func (p rulesPatch) applyTo(old land.Rules) (rules land.Rules, kept []string) {
	rules = p.given
	keepIfOmitted(p, "bounds", &rules.Bounds, old.Bounds, &kept)
	keepIfOmitted(p, "opens_at", &rules.OpensAt, old.OpensAt, &kept)
	keepIfOmitted(p, "closes_at", &rules.ClosesAt, old.ClosesAt, &kept)
	keepIfOmitted(p, "max_side", &rules.MaxSide, old.MaxSide, &kept)
	keepIfOmitted(p, "max_claims_per_owner", &rules.MaxClaimsPerOwner, old.MaxClaimsPerOwner, &kept)
	keepIfOmitted(p, "hold_seconds", &rules.HoldSeconds, old.HoldSeconds, &kept)
	keepIfOmitted(p, "allow_overlaps", &rules.AllowOverlaps, old.AllowOverlaps, &kept)
	keepIfOmitted(p, "admin_only", &rules.AdminOnly, old.AdminOnly, &kept)
	return rules, kept
}

func keepIfOmitted[T comparable](p rulesPatch, name string, rule *T, old T, kept *[]string) {
	var none T
	for field := range p.fields {
		if strings.EqualFold(field, name) { // as the decoder matches names
			return
		}
	}
	if old != none {
		*rule, *kept = old, append(*kept, name)
	}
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
		AdminOnly:         a.AdminOnly,
	}
	if a.Bounds != nil {
		if rules.Bounds = a.Bounds.corners().plot(); rules.Bounds.Empty() {
			return rules, problem.Invalid.At("/bounds", "must end at or before %d", land.MaxCoord)
		}
	}
	return rules, checkOpening(rules)
}

// checkOpening rejects rules under which an asteroid would never be open.
func checkOpening(rules land.Rules) error {
	if rules.ClosedAt(rules.OpensAt) {
		return problem.Invalid.At("/closes_at", "must be after opens_at")
	}
	return nil
}

func rectangleOf(p land.Plot) *rectangle {
	if p.Empty() {
		return nil
	}
	return &rectangle{new(wire.Int(p.Min.X)), new(wire.Int(p.Min.Y)), new(wire.Int(p.Width())), new(wire.Int(p.Height()))}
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

func namedRulesOf(name string, r land.Rules) namedRules {
	return namedRules{
		Name:              name,
		Bounds:            rectangleOf(r.Bounds),
		OpensAt:           formatTime(r.OpensAt),
		ClosesAt:          formatTime(r.ClosesAt),
		MaxSide:           unlessZero(r.MaxSide),
		MaxClaimsPerOwner: unlessZero(r.MaxClaimsPerOwner),
		HoldSeconds:       unlessZero(r.HoldSeconds),
		AllowOverlaps:     r.AllowOverlaps,
		AdminOnly:         r.AdminOnly,
	}
}

// AsteroidOf returns the response about an asteroid.
func AsteroidOf(s store.Summary) Asteroid {
	return Asteroid{namedRulesOf(s.Name, s.Rules), wire.Int(s.Claims), s.Area, rectangleOf(s.Extent)}
}

// An AsteroidPage is the response of GET /asteroids.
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
