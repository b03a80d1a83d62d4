// Package model is the claims registry as its manual describes it, written as plainly as possible, and a check that a
// history of concurrent calls agrees with it. Its land is one row of squares, so a plot is an X and a Width.
package model

import (
	"cmp"
	"fmt"
	"slices"
)

// The rules of the model's asteroid.
const (
	RowLength = 12 // its bounds are this by 1, at the origin
	Quota     = 3
)

// A Claim is a live claim. The zero Claim stands for none.
type Claim struct {
	ID, X, Width int
	Owner, Ref   string
	Hold         bool
	Replaces     int
}

func (c Claim) overlaps(x, width int) bool { return c.X < x+width && x < c.X+c.Width }

// A Verdict is the kind of an answer. The rejections are spelt as the API's codes.
type Verdict string

// The verdicts.
const (
	Granted      Verdict = "granted" // a new claim
	OK           Verdict = "ok"      // any other success
	PlotTaken    Verdict = "plot_taken"
	RefTaken     Verdict = "ref_taken"
	QuotaReached Verdict = "quota_reached"
	Invalid      Verdict = "invalid"
	Mismatch     Verdict = "mismatch"
	NotFound     Verdict = "not_found"
	lost         Verdict = "answer lost"
)

// An Answer is what a call was told.
type Answer struct {
	Verdict  Verdict
	Claim    Claim // granted, repeated, in the way, or found
	Last     bool  // for Check
	Released int   // for ReleaseAll
	More     bool
	Listed   string // for List, as Listing spells it

	Results [MaxChanges]Result // for a Transaction that succeeded
	Index   int                // of the change for which one was rejected
}

// Listing spells claims so that answers can be compared.
func Listing(claims []Claim) string { return fmt.Sprint(claims) }

// A state is never changed in place.
type state struct {
	live   []Claim // by id
	madeBy []Kind  // for each of them
	lastID int
	holds  bool // stakes become holds
}

func (s state) equal(other state) bool {
	return slices.Equal(s.live, other.live) && slices.Equal(s.madeBy, other.madeBy) && s.lastID == other.lastID &&
		s.holds == other.holds
}

func (s state) find(is func(Claim) bool) (Claim, bool) {
	if i := slices.IndexFunc(s.live, is); i >= 0 {
		return s.live[i], true
	}
	return Claim{}, false
}

func (s state) claim(id int) (Claim, bool) { return s.find(func(c Claim) bool { return c.ID == id }) }

func (s state) holder(x, width int) (Claim, bool) {
	return s.find(func(c Claim) bool { return c.X == x && c.Width == width })
}

func (s state) byRef(owner, ref string) (Claim, bool) {
	return s.find(func(c Claim) bool { return ref != "" && c.Owner == owner && c.Ref == ref })
}

func (s state) ownedBy(owner string) []Claim {
	return slices.DeleteFunc(slices.Clone(s.live), func(c Claim) bool { return c.Owner != owner })
}

func (s state) last() Claim {
	if len(s.live) == 0 {
		return Claim{}
	}
	return s.live[len(s.live)-1]
}

func (s state) longest() Claim {
	if len(s.live) == 0 {
		return Claim{}
	}
	return slices.MaxFunc(s.live, func(a, b Claim) int { return cmp.Compare(a.Width, b.Width) })
}

// inTheWay returns a claim that overlaps a plot. Any one may be named, so it prefers the one that an answer names.
func (s state) inTheWay(x, width int, named Claim) (Claim, bool) {
	overlaps := func(c Claim) bool { return c.overlaps(x, width) }
	if slices.Contains(s.live, named) && overlaps(named) {
		return named, true
	}
	return s.find(overlaps)
}

func (s state) without(id int) state {
	i := slices.IndexFunc(s.live, func(c Claim) bool { return c.ID == id })
	s.live, s.madeBy = slices.Delete(slices.Clone(s.live), i, i+1), slices.Delete(slices.Clone(s.madeBy), i, i+1)
	return s
}

// grant adds a claim. Ids only have to rise, so it takes the one that an answer names if that will do.
func (s state) grant(c Claim, kind Kind, got Answer) (Answer, state) {
	c.ID = max(got.Claim.ID, s.lastID+1)
	s.live, s.madeBy, s.lastID = append(slices.Clone(s.live), c), append(slices.Clone(s.madeBy), kind), c.ID
	return Answer{Verdict: Granted, Claim: c}, s
}

// replacement returns the live claim that a call of some kind made from an id.
func (s state) replacement(id int, kind Kind) (Claim, bool) {
	for i, c := range s.live {
		if c.Replaces == id && s.madeBy[i] == kind {
			return c, true
		}
	}
	return Claim{}, false
}

func (s state) isReplaced(id int) bool {
	return slices.ContainsFunc(s.live, func(c Claim) bool { return c.Replaces == id })
}
