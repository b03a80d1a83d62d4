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
	noon        = time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)
	errNotOpen  = errors.New("not open")
	errTaken    = errors.New("taken")
	errRefTaken = errors.New("ref taken")
)

// verdict names a decision: nil for a grant.
func verdict(o Decision) error {
	if _, taken := errors.AsType[*TakenError](o.Rejection); taken {
		return errTaken
	}
	if _, taken := errors.AsType[*RefTakenError](o.Rejection); taken {
		return errRefTaken
	}
	if _, early := errors.AsType[*NotOpenError](o.Rejection); early {
		return errNotOpen
	}
	return o.Rejection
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
		"the rules come before a conflict":   {rules: strict, stake: stakeOf("bo", held), want: errNotOpen},
		"a conflict comes before being full": {full: true, stake: stakeOf("bo", overlapping), want: errTaken},
		"full":                               {full: true, stake: stakeOf("bo", free), want: ErrFull},
		"an owner's own land is in the way":  {stake: stakeOf("ada", overlapping), want: errTaken},
		"with no owner there is no repeat":   {stake: stakeOf("", plot(8, 8, 1, 1)), want: errTaken},
		"a shared edge is no overlap":        {stake: stakeOf("bo", plot(2, 0, 2, 2))},
		"open from the very instant":         {rules: land.Rules{OpensAt: noon}, stake: stakeOf("bo", free)},
		"closed from the very instant": {
			rules: land.Rules{ClosesAt: noon}, stake: stakeOf("bo", free), want: ErrClosed,
		},
		"touching the bounds": {rules: land.Rules{Bounds: free}, stake: stakeOf("bo", free)},
		"leaving the bounds": {
			rules: land.Rules{Bounds: plot(5, 5, 2, 1)}, stake: stakeOf("bo", free), want: ErrBreaksRule,
		},
		"the longest side allowed": {rules: land.Rules{MaxSide: 2}, stake: stakeOf("bo", free)},
		"a side too long": {
			rules: land.Rules{MaxSide: 2}, stake: stakeOf("bo", plot(5, 5, 1, 3)), want: ErrBreaksRule,
		},
		"within the quota": {rules: land.Rules{MaxClaimsPerOwner: 2}, stake: stakeOf("ada", free)},
		"past the quota": {
			rules: land.Rules{MaxClaimsPerOwner: 1}, stake: stakeOf("ada", free), want: ErrQuotaReached,
		},
		"a quota needs an owner": {
			rules: land.Rules{MaxClaimsPerOwner: 9}, stake: stakeOf("", free), want: ErrBreaksRule,
		},
		"overlaps allowed": {rules: land.Rules{AllowOverlaps: true}, stake: stakeOf("bo", overlapping)},
		"overlaps allowed, but not the same": {
			rules: land.Rules{AllowOverlaps: true}, stake: stakeOf("bo", held), want: errTaken,
		},
		"an override skips the rules": {rules: strict, stake: Stake{Asteroid: "default", Plot: free, Override: true}},
		"an override takes nobody's land": {
			stake: Stake{Asteroid: "default", Plot: overlapping, Override: true}, want: errTaken,
		},
		"an asteroid that does not exist": {stake: Stake{Asteroid: "ceres", Plot: free}, want: ErrUnknownAsteroid},
	} {
		// What went before must count alike, whether it is committed or only earlier in the same batch.
		for _, sameBatch := range []bool{false, true} {
			t.Run(fmt.Sprint(name, map[bool]string{true: ", in one batch"}[sameBatch]), func(t *testing.T) {
				s := store.New()
				r := batchOn(s, 10)
				r.stakeAsAdmin(stakeOf("ada", held))
				r.stakeAsAdmin(stakeOf("", plot(8, 8, 1, 1)))
				_, _, err := r.changeRules(admin, put(land.DefaultAsteroid, c.rules))
				wantError(t, err, nil)
				if !sameBatch {
					s.Apply(r.draft.Events())
					r.draft = s.Draft(nil)
				}
				if c.full {
					r.config.MaxClaims = 2
				}
				next := r.draft.Next()
				o := r.stakeAsAdmin(c.stake)
				wantError(t, verdict(o), c.want)
				if granted := r.draft.Next() > next; o.IsRetry != c.repeated || granted != (c.want == nil && !c.repeated) {
					t.Errorf("got %+v; an event was added: %v", o, granted)
				}
			})
		}
	}
}

func TestAReleaseFreesLandAndQuotaAtOnce(t *testing.T) {
	r := batchOn(store.New(), 1)
	_, _, err := r.changeRules(admin, put(land.DefaultAsteroid, land.Rules{MaxClaimsPerOwner: 1}))
	wantError(t, err, nil)
	id := r.stakeAsAdmin(stakeOf("ada", plot(0, 0, 2, 2))).Claim.ID
	wantError(t, r.release(player("bo"), &Release{ID: id}).Rejection, ErrNotOwner)
	wantError(t, r.release(player("ada"), &Release{ID: id}).Rejection, nil)
	for _, notLive := range []land.Position{0, id - 1, id, id + 1, id + 2} {
		wantError(t, r.release(admin, &Release{ID: notLive}).Rejection, ErrNotFound)
	}
	if o := r.stakeAsAdmin(stakeOf("ada", plot(0, 0, 2, 2))); o.Rejection != nil || o.IsRetry || o.Claim.ID <= id {
		t.Errorf("got %+v", o)
	}
}

func TestAFullRegistryStillTakesNewRules(t *testing.T) {
	r := batchOn(store.New(), 0)
	for i := range maxAsteroids - 1 {
		if _, created, err := r.changeRules(admin, put(fmt.Sprint(i), land.Rules{})); !created {
			t.Fatal(i, err)
		}
	}
	_, _, err := r.changeRules(admin, put("one-more", land.Rules{}))
	wantError(t, err, ErrFull)
	_, _, err = r.changeRules(admin, put("0", land.Rules{}))
	wantError(t, err, nil)
}

func batchOn(s *store.Store, maxClaims int) *commitBatch {
	return newCommitBatch(s.Draft(nil), noon, &Config{MaxClaims: maxClaims, BatchTime: time.Hour})
}

func (b *commitBatch) stakeAsAdmin(s Stake) Decision { return b.stake(admin, &s) }

// batchWith returns a batch in which some stakes were granted, with the ids 1, 2..., and then some rules were put.
func batchWith(t *testing.T, rules land.Rules, stakes ...Stake) *commitBatch {
	t.Helper()
	r := batchOn(store.New(), 100)
	for _, s := range stakes {
		wantError(t, r.stakeAsAdmin(s).Rejection, nil)
	}
	_, _, err := r.changeRules(admin, put(land.DefaultAsteroid, rules))
	wantError(t, err, nil)
	return r
}

func (s Stake) with(edit func(*Stake)) Stake {
	edit(&s)
	return s
}

func order(owner, ref string, p land.Plot, maxShift int32) Stake {
	return Stake{Asteroid: land.DefaultAsteroid, Owner: owner, Ref: ref, Plot: p, MaxShift: maxShift}
}

func TestARefOrAShiftChangesWhatAStakeGets(t *testing.T) {
	held := plot(0, 0, 2, 2)
	overriding := func(s *Stake) { s.Override = true }
	for name, c := range map[string]struct {
		rules    land.Rules
		stake    Stake
		want     error
		plot     land.Plot
		repeated bool
	}{
		"the same order again": {
			rules: land.Rules{ClosesAt: noon}, stake: order("ada", "1", held, 0), plot: held, repeated: true,
		},
		"an order that was shifted, again": {stake: order("ada", "1", plot(3, -3, 2, 2), 3), plot: held, repeated: true},
		"a ref that is further off":        {stake: order("ada", "1", plot(3, -4, 2, 2), 3), want: errRefTaken},
		"a ref of another size":            {stake: order("ada", "1", plot(0, 0, 2, 3), 9), want: errRefTaken},
		"two orders never buy one plot":    {stake: order("ada", "2", held, 0), want: errTaken},
		"without a ref, step 1 is as ever": {stake: order("ada", "", held, 5), plot: held, repeated: true},
		"a ref is its owner's alone":       {stake: order("bo", "1", plot(5, 5, 1, 1), 0), plot: plot(5, 5, 1, 1)},
		"a shift goes up before left":      {stake: order("bo", "", held, 2), plot: plot(0, -2, 2, 2)},
		"a shift that is too short":        {stake: order("bo", "", held, 1), want: errTaken},
		"a shift stays in the bounds": {
			rules: land.Rules{Bounds: plot(0, 0, 9, 9)}, stake: order("bo", "", held, 2), plot: plot(2, 0, 2, 2),
		},
		"so does an override's": {
			rules: land.Rules{Bounds: plot(0, 0, 9, 9)}, stake: order("bo", "", held, 2).with(overriding),
			plot: plot(2, 0, 2, 2),
		},
		"unless it asks for land outside": {
			rules: land.Rules{Bounds: plot(9, 9, 9, 9)}, stake: order("bo", "", held, 2).with(overriding),
			plot: plot(0, -2, 2, 2),
		},
		"the plot asked for obeys": {
			rules: land.Rules{Bounds: plot(1, 0, 9, 9)}, stake: order("bo", "", held, 5), want: ErrBreaksRule,
		},
		"an overlap that is allowed stays": {
			rules: land.Rules{AllowOverlaps: true}, stake: order("bo", "", plot(1, 1, 2, 2), 5), plot: plot(1, 1, 2, 2),
		},
		"but a shifted plot overlaps none": {
			rules: land.Rules{AllowOverlaps: true}, stake: order("bo", "", held, 5), plot: plot(0, -2, 2, 2),
		},
	} {
		t.Run(name, func(t *testing.T) {
			o := batchWith(t, c.rules, order("ada", "1", held, 0)).stakeAsAdmin(c.stake)
			wantError(t, verdict(o), c.want)
			if o.Claim.Plot != c.plot || o.IsRetry != c.repeated {
				t.Errorf("got %+v", o)
			}
		})
	}
}

func TestOnlyAnOrdinaryStakeIsAHold(t *testing.T) {
	r := batchWith(t, land.Rules{HoldSeconds: 600})
	epoch := time.Unix(0, 0).UTC()
	at := func(when time.Time) func(*Stake) { return func(s *Stake) { s.StakedAt = when } }
	for x, c := range []struct {
		edit                func(*Stake)
		stakedAt, expiresAt time.Time
		want                error
	}{
		{edit: func(*Stake) {}, stakedAt: noon, expiresAt: noon.Add(10 * time.Minute)},
		{edit: func(s *Stake) { s.Override = true }, stakedAt: noon},
		{edit: at(epoch), stakedAt: epoch},
		{edit: at(noon.Add(999 * time.Microsecond)), stakedAt: noon},
		{edit: at(noon.Add(time.Millisecond)), want: ErrFuture},
	} {
		o := r.stakeAsAdmin(stakeOf("ada", plot(int32(x), 0, 1, 1)).with(c.edit))
		wantError(t, o.Rejection, c.want)
		if !o.Claim.StakedAt.Equal(c.stakedAt) || !o.Claim.ExpiresAt.Equal(c.expiresAt) {
			t.Errorf("stake %d got %+v", x, o.Claim)
		}
	}
}

func TestAStakesOwnExpiryMustLieAhead(t *testing.T) {
	r := batchWith(t, land.Rules{HoldSeconds: 600})
	for x, c := range []struct {
		ahead, kept time.Duration
		want        error
	}{
		{ahead: 1999 * time.Microsecond, kept: time.Millisecond},
		{ahead: maxHold, kept: maxHold},
		{ahead: 999 * time.Microsecond, want: ErrExpiry},
		{ahead: -time.Hour, want: ErrExpiry},
		{ahead: maxHold + time.Millisecond, want: ErrExpiry},
	} {
		stake := stakeOf("ada", plot(int32(x), 0, 1, 1))
		stake.ExpiresAt, stake.Override, stake.StakedAt = noon.Add(c.ahead), true, noon.Add(-time.Hour)
		o := r.stakeAsAdmin(stake)
		if wantError(t, o.Rejection, c.want); c.want == nil && !o.Claim.ExpiresAt.Equal(noon.Add(c.kept)) {
			t.Errorf("stake %d got %+v", x, o.Claim)
		}
	}
	late := stakeOf("ada", plot(0, 0, 1, 1))
	if late.ExpiresAt = noon.Add(-time.Hour); !r.stakeAsAdmin(late).IsRetry {
		t.Error("a repeat should come before the check of expires_at")
	}
}

func TestOnlyAnAdminChangesTheClaimsOfAnAdminOnlyAsteroid(t *testing.T) {
	held := order("ada", "1", plot(0, 0, 2, 2), 0)
	r := batchWith(t, land.Rules{AdminOnly: true, HoldSeconds: 60, MaxSide: 2}, held)
	ada := player("ada")
	for _, change := range []Change{
		new(order("ada", "2", plot(5, 5, 1, 1), 0)), new(order("ada", "1", plot(5, 5, 1, 1), 0)),
		&Release{ID: 1}, &Resize{ID: 1, Plot: plot(0, 0, 1, 1)},
	} {
		wantError(t, r.decide(ada, change).Rejection, ErrAdminOnly)
	}
	if !r.stake(ada, &held).IsRetry || !r.stakeAsAdmin(stakeOf("ada", plot(5, 5, 1, 1))).Claim.IsHold() {
		t.Error("a player's repeat should pass, and an admin's stake should be a hold")
	}
	wantError(t, r.stakeAsAdmin(stakeOf("ada", plot(9, 9, 3, 3))).Rejection, ErrBreaksRule)

	_, _, err := r.releaseMany(ada, BulkRelease{Filter: land.Filter{Asteroid: land.DefaultAsteroid, Owner: "ada"}})
	wantError(t, err, ErrAdminOnly)
	_, _, err = r.changeRules(admin, put("vesta", land.Rules{}))
	wantError(t, err, nil)
	r.stakeAsAdmin(Stake{Asteroid: "vesta", Owner: "ada", Plot: held.Plot})
	for _, c := range []struct {
		by   Actor
		want int
	}{{ada, 1}, {admin, 2}} {
		if released, more, err := r.releaseMany(c.by, BulkRelease{Filter: land.Filter{Owner: "ada"}}); released != c.want ||
			more || err != nil {
			t.Errorf("%+v released %d, with more: %v and %v", c.by, released, more, err)
		}
	}
}

func TestABulkReleaseIsBounded(t *testing.T) {
	r := batchOn(store.New(), 1<<20)
	for x := range int32(maxBulkRelease + 1) {
		r.stakeAsAdmin(stakeOf("bot", plot(x, 0, 1, 1)))
	}
	for _, want := range []int{maxBulkRelease, 1} {
		if released, more, err := r.releaseMany(admin, BulkRelease{Filter: land.Filter{Owner: "bot"}}); released != want ||
			more != (want > 1) || err != nil {
			t.Errorf("got %d, %v and %v, want %d", released, more, err, want)
		}
	}
	_, _, err := r.releaseMany(admin, BulkRelease{Filter: land.Filter{Asteroid: "vesta"}})
	wantError(t, err, ErrUnknownAsteroid)
}
