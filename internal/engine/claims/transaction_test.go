package claims

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"gridstake/internal/land"
)

var inAnHour = noon.Add(time.Hour)

// shopBatch has Ada's claim 1, Bo's claim 2, and Cy's hold 3.
func shopBatch(t *testing.T) *commitBatch {
	t.Helper()
	hold := order("cy", "cart", plot(0, 9, 1, 1), 0)
	hold.ExpiresAt = inAnHour
	return batchWith(t, land.Rules{}, neighbours[0], neighbours[1], hold)
}

// try returns the decisions of a transaction, or else the index of the change that is rejected, and why.
func (b *commitBatch) try(by Actor, changes ...Change) (decisions []Decision, rejectedAt int, rejection error) {
	decisions = make([]Decision, len(changes))
	if rejectedAt, _ = b.transact(by, changes, decisions); rejectedAt != none {
		return nil, rejectedAt, decisions[rejectedAt].Rejection
	}
	return decisions, none, nil
}

func freePlot(owner string, x int32) *Stake { return new(stakeOf(owner, plot(x, 20, 1, 1))) }

func extension(until time.Time) *Stake {
	stake := order("cy", "cart", plot(0, 9, 1, 1), 0)
	stake.ExpiresAt = until
	return &stake
}

func TestATransactionIsRejectedWholeAtItsFirstRejection(t *testing.T) {
	const nextID = 5
	for name, c := range map[string]struct {
		by       Actor
		changes  []Change
		index    int
		want     error
		conflict land.Position
		detail   string
	}{
		"taken land": {
			changes: []Change{freePlot("di", 0), &Release{ID: 1}, new(stakeOf("di", neighbours[1].Plot))}, index: 2,
			want: errTaken, conflict: 2,
		},
		"its own land": {
			changes: []Change{&Confirm{ID: 3}, freePlot("di", 0), freePlot("ed", 0)}, index: 2, want: errTaken,
			detail: "change 1",
		},
		"its own resize": {
			changes: []Change{&Resize{ID: 1, Plot: plot(0, 20, 2, 2)}, freePlot("ed", 0)}, index: 1, want: errTaken,
			detail: "change 0",
		},
		"its own ref": {
			changes: []Change{&Transfer{ID: 1, Owner: "di"}, &Transfer{ID: 2, Owner: "di"}}, index: 1, want: errRefTaken,
			detail: "change 0",
		},
		"a hold that it confirmed": {
			changes: []Change{&Confirm{ID: 3}, new(stakeOf("di", plot(0, 9, 2, 2)))}, index: 1, want: errTaken, conflict: 3,
		},
		"a claim named twice":  {changes: []Change{&Confirm{ID: 3}, &Release{ID: 3}}, index: 1, want: ErrNamedTwice},
		"one that it released": {changes: []Change{&Release{ID: 3}, &Release{ID: 3}}, index: 1, want: ErrNamedTwice},
		"one that it granted": {
			changes: []Change{freePlot("di", 0), &Confirm{ID: nextID}}, index: 1, want: ErrNamedTwice,
		},
		"one that it returned": {changes: []Change{&neighbours[0], &Release{ID: 1}}, index: 1, want: ErrNamedTwice},
		"another's claim": {
			by: player("ada"), changes: []Change{&Release{ID: 1}, &Release{ID: 2, If: Guard{Owner: new("x")}}}, index: 1,
			want: ErrNotOwner,
		},
		"two lines, one claim": {
			changes: []Change{new(order("di", "a", plot(0, 20, 1, 1), 0)), freePlot("di", 0)}, index: 1, want: ErrNamedTwice,
		},
		"an id that never was": {changes: []Change{&neighbours[0], &Release{ID: 99}}, index: 1, want: ErrNotFound},
	} {
		t.Run(name, func(t *testing.T) {
			r := shopBatch(t)
			before := slices.Clone(r.draft.Events())
			_, index, rejection := r.try(c.by, c.changes...)
			wantError(t, verdict(rejected(rejection)), c.want)
			if index != c.index || !slices.Equal(r.draft.Events(), before) || !strings.Contains(rejection.Error(), c.detail) {
				t.Errorf("change %d got %q, and left %+v", index, rejection, r.draft.Events()[len(before):])
			}
			if want, _ := r.draft.Claim(c.conflict); conflictOf(rejection) != nil && conflictOf(rejection).Conflict != want {
				t.Errorf("the conflict is %+v, want %+v", conflictOf(rejection).Conflict, want)
			}
			if o := r.stake(admin, freePlot("fay", 0)); o.Claim.ID != nextID {
				t.Errorf("the next request got %+v", o)
			}
		})
	}
}

func TestAPlayerMayReleaseAndStakeTogether(t *testing.T) {
	for owner, id := range map[string]land.Position{"ada": 1, "cy": 3} {
		b := shopBatch(t)
		_, _, err := b.changeRules(admin, put(land.DefaultAsteroid, land.Rules{MaxSide: 9}))
		wantError(t, err, nil)
		_, _, rejection := b.try(player(owner), &Release{ID: id}, freePlot(owner, 0))
		wantError(t, rejection, nil)
	}
}

func TestAGuardMustMatchInEveryField(t *testing.T) {
	right := Guard{Owner: new("cy"), Ref: new("cart"), Plot: plot(0, 9, 1, 1), Hold: new(true)}
	for field, guard := range map[string]Guard{
		"": right, "owner": {Owner: new("bo")}, "ref": {Ref: new("lot")}, "plot": {Plot: plot(0, 9, 500, 500)},
		"hold": {Hold: new(false)},
	} {
		for _, change := range []Change{
			&Confirm{3, guard}, &Release{ID: 3, If: guard}, &Transfer{ID: 3, If: guard, Owner: "cy"},
			&Resize{ID: 3, If: guard, Plot: plot(0, 9, 2, 2)},
		} {
			_, _, rejection := shopBatch(t).try(admin, change)
			mismatch, rejected := errors.AsType[*MismatchError](rejection)
			if passes := field == "" || field == "hold" && is[*Confirm](change); passes {
				wantError(t, rejection, nil)
			} else if !rejected || mismatch.Conflict.ID != 3 || mismatch.field != field {
				t.Errorf("%T with a wrong %s got %v", change, field, rejection)
			}
		}
	}
}

func TestATransactionThatIsRetriedPassesOnlyIfItWasMadeWhole(t *testing.T) {
	wrong := Guard{Owner: new("nobody")}
	swap := []Change{&Transfer{ID: 1, Owner: "bo", Ref: "swapped"}, &Transfer{ID: 2, Owner: "ada", Ref: "swapped"}}
	split := []Change{&Resize{ID: 1, Plot: plot(0, 0, 2, 4)}, new(order("ada", "half", plot(2, 0, 2, 4), 0))}
	merge := []Change{&Release{ID: 2}, &Resize{ID: 1, Plot: plot(0, 0, 8, 4)}}
	extend := []Change{&Release{ID: 3, If: Guard{Hold: new(true)}}, extension(inAnHour.Add(time.Hour))}
	pay := []Change{&Release{ID: 1}, &Confirm{ID: 3, If: Guard{Hold: new(true)}}}
	for name, c := range map[string]struct {
		first, second []Change
		rejectedAt    int
	}{
		"a swap":                        {swap, swap, none},
		"a split":                       {split, split, none},
		"a merge":                       {merge, merge, none},
		"more time":                     {extend, extend, none},
		"a confirm and a release":       {pay, pay, none},
		"the if of a claim that's gone": {merge, []Change{&Release{ID: 2, If: wrong}, merge[1]}, none},
		"one side of a swap":            {swap[:1], swap, 0},
		"the other side":                {swap[1:], swap, 1},
		"a release of a claim sold on":  {[]Change{swap[0], pay[1]}, pay, 0},
		"releases alone":                {merge[:1], merge[:1], 0},
		"another length of time":        {extend, []Change{extend[0], extension(inAnHour.Add(time.Minute))}, 0},
		"a transfer that is no repeat":  {swap, []Change{swap[0], &Transfer{ID: 2, Owner: "cy"}}, 0},
		"a change that changes nothing": {merge[:1], []Change{merge[0], &Transfer{ID: 1, Owner: "ada"}}, 0},
		"a confirm of a claim gone":     {extend, []Change{&neighbours[0], &Confirm{ID: 3}}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			r := shopBatch(t)
			_, _, rejection := r.try(admin, c.first...)
			wantError(t, rejection, nil)
			next := r.draft.Next()
			decisions, rejectedAt, rejection := r.try(admin, c.second...)
			if rejectedAt != none {
				wantError(t, rejection, ErrNotFound)
			}
			if rejectedAt != c.rejectedAt || r.draft.Next() != next ||
				slices.ContainsFunc(decisions, func(o Decision) bool { return !o.IsRetry }) {
				t.Errorf("got %+v, or at change %d %v", decisions, rejectedAt, rejection)
			}
		})
	}
}

func TestATransactionThatTakesTooLongIsGivenUp(t *testing.T) {
	for name, c := range map[string]struct {
		changes []Change
		want    error
	}{
		"a cart":                    {[]Change{freePlot("di", 0), freePlot("di", 1)}, ErrOverloaded},
		"one that may be a repeat":  {[]Change{&Release{ID: 4}, &neighbours[0]}, ErrOverloaded}, // Claim 4 is gone.
		"but never one of confirms": {[]Change{&Confirm{ID: 1}, &Confirm{ID: 3}}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			r := shopBatch(t)
			r.chargedAt = time.Now().Add(-2 * maxTransactionTime)
			_, _, rejection := r.try(admin, c.changes...)
			if wantError(t, rejection, c.want); r.draft.Len() != 3 {
				t.Errorf("%d claims are live", r.draft.Len())
			}
		})
	}
}
