package land

import (
	"fmt"
	"strings"
	"time"
)

// DefaultAsteroid always exists, and is where a stake goes unless it names another.
const DefaultAsteroid = "default"

// An Asteroid is a field of land of its own, with the rules under which it is sold.
type Asteroid struct {
	Name  string
	Rules Rules
}

// Rules bind the stakes on an asteroid. A field that is zero sets no limit.
type Rules struct {
	Bounds            Plot
	OpensAt, ClosesAt time.Time
	MaxSide           int64
	MaxClaimsPerOwner int64
	AllowOverlaps     bool
	HoldSeconds       int64 // makes each stake a hold that lasts this long
	AdminOnly         bool  // only an admin may change its claims
}

// ClosedAt reports whether the sale is over by some time.
func (r Rules) ClosedAt(t time.Time) bool { return !r.ClosesAt.IsZero() && !t.Before(r.ClosesAt) }

const maxAsteroidName = 64

var errAsteroidName = fmt.Errorf("must be 1 to %d of the characters a-z, 0-9, - and _", maxAsteroidName)

// ParseAsteroidName returns the canonical form of a name, in lower case.
// Its error completes a sentence whose subject is the name.
func ParseAsteroidName(name string) (string, error) {
	foreign := func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '-' && r != '_'
	}
	if name == "" || len(name) > maxAsteroidName || strings.ContainsFunc(name, foreign) {
		return "", errAsteroidName
	}
	return strings.ToLower(name), nil
}
