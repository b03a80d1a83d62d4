package land

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A Claim is a plot that was granted.
type Claim struct {
	ID       Position // of the event that granted it
	Asteroid string
	Owner    string // empty if the stake named nobody
	Plot     Plot
	StakedAt time.Time

	// Most claims have none of these.
	Ref       string    // the owner's own key for it, such as an order number
	ExpiresAt time.Time // of a hold that is not confirmed yet
	Replaces  Position  // the claim that a transfer or a resize made it from
	Origin    Reason    // Transferred or Resized, if it replaces a claim
}

// IsHold reports whether c will expire unless it is confirmed.
func (c Claim) IsHold() bool { return !c.ExpiresAt.IsZero() }

// maxOwner is the length of the longest owner, in characters.
const maxOwner = 128

// ParseOwner returns the canonical form of an owner: trimmed, and in Unicode NFC.
// Its errors complete a sentence whose subject is the owner.
func ParseOwner(name string) (string, error) {
	name = norm.NFC.String(strings.TrimSpace(name))
	switch n := utf8.RuneCountInString(name); {
	case !utf8.ValidString(name):
		return "", errors.New("must be UTF-8")
	case n < 1 || n > maxOwner:
		return "", fmt.Errorf("must have 1 to %d characters, not %d", maxOwner, n)
	case strings.ContainsFunc(name, unicode.IsControl):
		return "", errors.New("must not hold a control character")
	}
	return name, nil
}

// ParseRef returns the canonical form of a ref, which is spelt like an owner.
func ParseRef(ref string) (string, error) { return ParseOwner(ref) }

// A Filter selects claims. A field that is zero selects all.
type Filter struct {
	Asteroid string
	Owner    string
	Ref      string
	Box      Plot // claims that overlap it
}

// Match reports whether f selects c.
func (f Filter) Match(c Claim) bool {
	return (f.Asteroid == "" || f.Asteroid == c.Asteroid) &&
		(f.Owner == "" || f.Owner == c.Owner) &&
		(f.Ref == "" || f.Ref == c.Ref) &&
		(f.Box.Empty() || f.Box.Overlaps(c.Plot))
}
