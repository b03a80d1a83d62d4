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
}

// maxOwner is the length of the longest owner, in characters.
const maxOwner = 128

// ParseOwner returns the one spelling of an owner: trimmed, and in Unicode NFC.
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

// A Filter selects claims. A field that is zero selects all.
type Filter struct {
	Asteroid string
	Owner    string
	Box      Plot // claims that overlap it
}

// Match reports whether f selects c.
func (f Filter) Match(c Claim) bool {
	return (f.Asteroid == "" || f.Asteroid == c.Asteroid) &&
		(f.Owner == "" || f.Owner == c.Owner) &&
		(f.Box.Empty() || f.Box.Overlaps(c.Plot))
}
