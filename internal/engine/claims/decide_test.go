package claims

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"gridstake/internal/land"
	"gridstake/internal/store"
)

var (
	noon     = time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)
	errTaken = errors.New("taken")
)

// verdict names an outcome: nil for a grant.
func verdict(o Outcome) error {
	if _, taken := errors.AsType[*TakenError](o.Refusal); taken {
		return errTaken
	}
	return o.Refusal
}

func TestAStakeIsDecidedInTheContractsOrder(t *testing.T) {
	held, free, overlapping := plot(0, 0, 2, 2), plot(5, 5, 2, 2), plot(1, 1, 2, 2)
	strict := land.Rules{OpensAt: noon.Add(1), Bounds: plot(90, 90, 1, 1), MaxSide: 1, MaxClaimsPerOwner: 1}
	for name, c := range map[string]struct {
		rules    land.Rules
		stake    Stake
		full     bool
		want     error
		repeated bool
	}{
		"a repeat comes before the rules":    {rules: strict, full: true, stake: stakeOf("ada", held), repeated: true},
		"the rules come before a conflict":   {rules: strict, stake: stakeOf("bo", held), want: ErrNotOpen},
		"a conflict comes before being full": {full: true, stake: stakeOf("bo", overlapping), want: errTaken},
		"full":                               {full: true, stake: stakeOf("bo", free), want: ErrFull},
		"an owner's own land is in the way":  {stake: stakeOf("ada", overlapping), want: errTaken},
		"with no owner there is no repeat":   {stake: stakeOf("", plot(8, 8, 1, 1)), want: errTaken},
		"a shared edge is no overlap":        {stake: stakeOf("bo", plot(2, 0, 2, 2))},
		"open from the very instant":         {rules: land.Rules{OpensAt: noon}, stake: stakeOf("bo", free)},
		"closed from the very instant":       {rules: land.Rules{ClosesAt: noon}, stake: stakeOf("bo", free), want: ErrClosed},
		"touching the bounds":                {rules: land.Rules{Bounds: free}, stake: stakeOf("bo", free)},
		"leaving the bounds":                 {rules: land.Rules{Bounds: plot(5, 5, 2, 1)}, stake: stakeOf("bo", free), want: ErrBreaksRule},
		"the longest side allowed":           {rules: land.Rules{MaxSide: 2}, stake: stakeOf("bo", free)},
		"a side too long":                    {rules: land.Rules{MaxSide: 2}, stake: stakeOf("bo", plot(5, 5, 1, 3)), want: ErrBreaksRule},
		"within the quota":                   {rules: land.Rules{MaxClaimsPerOwner: 2}, stake: stakeOf("ada", free)},
		"past the quota":                     {rules: land.Rules{MaxClaimsPerOwner: 1}, stake: stakeOf("ada", free), want: ErrQuotaReached},
		"a quota needs an owner":             {rules: land.Rules{MaxClaimsPerOwner: 9}, stake: stakeOf("", free), want: ErrBreaksRule},
		"overlaps allowed":                   {rules: land.Rules{AllowOverlaps: true}, stake: stakeOf("bo", overlapping)},
		"overlaps allowed, but not the same": {rules: land.Rules{AllowOverlaps: true}, stake: stakeOf("bo", held), want: errTaken},
		"an override skips the rules":        {rules: strict, stake: Stake{Asteroid: "default", Plot: free, Override: true}},
		"an override takes nobody's land":    {stake: Stake{Asteroid: "default", Plot: overlapping, Override: true}, want: errTaken},
		"an asteroid that does not exist":    {stake: Stake{Asteroid: "ceres", Plot: free}, want: ErrUnknownAsteroid},
	} {
		// What went before must count alike, whether it is committed or only earlier in the same batch.
		for _, sameBatch := range []bool{false, true} {
			t.Run(fmt.Sprint(name, map[bool]string{true: ", in one batch"}[sameBatch]), func(t *testing.T) {
				s := store.New()
				r := &round{draft: s.Draft(nil), now: noon, maxClaims: 10}
				r.stake(stakeOf("ada", held))
				r.stake(stakeOf("", plot(8, 8, 1, 1)))
				_, err := r.put(land.Asteroid{Name: land.DefaultAsteroid, Rules: c.rules}, "")
				wantError(t, err, nil)
				if !sameBatch {
					s.Apply(r.draft.Events())
					r.draft = s.Draft(nil)
				}
				if c.full {
					r.maxClaims = 2
				}
				next := r.draft.Next()
				o := r.stake(c.stake)
				wantError(t, verdict(o), c.want)
				if granted := r.draft.Next() > next; o.Repeated != c.repeated || granted != (c.want == nil && !c.repeated) {
					t.Errorf("got %+v; an event was added: %v", o, granted)
				}
			})
		}
	}
}

func TestAReleaseFreesLandAndQuotaAtOnce(t *testing.T) {
	r := &round{draft: store.New().Draft(nil), now: noon, maxClaims: 1}
	_, _ = r.put(land.Asteroid{Name: land.DefaultAsteroid, Rules: land.Rules{MaxClaimsPerOwner: 1}}, "")
	id := r.stake(stakeOf("ada", plot(0, 0, 2, 2))).Claim.ID
	wantError(t, r.release(Release{ID: id, By: "bo", OwnOnly: true}), ErrNotOwner)
	wantError(t, r.release(Release{ID: id, By: "ada", OwnOnly: true}), nil)
	for _, notLive := range []land.Position{0, id - 1, id, id + 1, id + 2} {
		wantError(t, r.release(Release{ID: notLive}), ErrNotFound)
	}
	if o := r.stake(stakeOf("ada", plot(0, 0, 2, 2))); o.Refusal != nil || o.Repeated || o.Claim.ID <= id {
		t.Errorf("got %+v", o)
	}
}

func TestAFullRegistryStillTakesNewRules(t *testing.T) {
	r := &round{draft: store.New().Draft(nil)}
	for i := range maxAsteroids - 1 {
		if created, err := r.put(land.Asteroid{Name: fmt.Sprint(i)}, ""); !created {
			t.Fatal(i, err)
		}
	}
	_, err := r.put(land.Asteroid{Name: "one-more"}, "")
	wantError(t, err, ErrFull)
	_, err = r.put(land.Asteroid{Name: "0"}, "")
	wantError(t, err, nil)
}
