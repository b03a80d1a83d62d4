package claims

import (
	"testing"
	"time"

	"gridstake/internal/land"
)

// Claim 1 is Ada's, and claim 2, beside it, is Bo's. Both have the ref "lot".
var neighbours = []Stake{order("ada", "lot", plot(0, 0, 4, 4), 0), order("bo", "lot", plot(4, 0, 4, 4), 0)}

// wantReplaced checks that a decision replaced claim 1 with two events, or else that it changed nothing.
func wantReplaced(t *testing.T, r *commitBatch, o Decision, reason land.Reason, replaced bool) {
	t.Helper()
	events := r.draft.Events()[len(neighbours)+1:]
	if _, live := r.draft.Claim(1); live == replaced || (!replaced && len(events) > 0) {
		t.Fatalf("claim 1 is live: %v, after %+v", live, events)
	}
	if replaced && (len(events) != 2 || events[0].Reason != reason || events[1].Claim != o.Claim ||
		o.Claim.Replaces != 1) {
		t.Errorf("got %+v, by the events %+v", o, events)
	}
}

func TestAResizeFollowsTheContract(t *testing.T) {
	closed := land.Rules{ClosesAt: noon, MaxSide: 1}
	for name, c := range map[string]struct {
		rules  land.Rules
		by     Actor
		resize Resize
		want   error
	}{
		"it is not in its own way":    {resize: Resize{Plot: plot(-1, 0, 5, 5)}},
		"it may move":                 {resize: Resize{Plot: plot(50, 50, 1, 1)}},
		"one square into a neighbour": {resize: Resize{Plot: plot(0, 0, 5, 4)}, want: errTaken},
		"even with an override":       {resize: Resize{Plot: plot(0, 0, 5, 4), Override: true}, want: errTaken},
		"one square out of the bounds": {
			rules: land.Rules{Bounds: plot(0, 0, 8, 4)}, resize: Resize{Plot: plot(0, 0, 4, 5)}, want: ErrBreaksRule,
		},
		"the quota does not apply":    {rules: land.Rules{MaxClaimsPerOwner: 1}, resize: Resize{Plot: plot(0, 0, 4, 5)}},
		"growing after the close":     {rules: closed, resize: Resize{Plot: plot(0, 0, 4, 5)}, want: ErrClosed},
		"an override skips the rules": {rules: closed, resize: Resize{Plot: plot(0, 0, 4, 5), Override: true}},
		"shrinking skips the rules":   {rules: closed, resize: Resize{Plot: plot(1, 1, 2, 2)}},
		"overlaps allowed":            {rules: land.Rules{AllowOverlaps: true}, resize: Resize{Plot: plot(0, 0, 5, 4)}},
		"but not a neighbour's own plot": {
			rules: land.Rules{AllowOverlaps: true}, resize: Resize{Plot: plot(4, 0, 4, 4)}, want: errTaken,
		},
		"by its owner": {
			by: player("ada"), rules: land.Rules{MaxSide: 9}, resize: Resize{Plot: plot(0, 0, 1, 1)},
		},
		"on default with no rules": {by: player("ada"), resize: Resize{Plot: plot(0, 0, 1, 1)}, want: ErrNoRules},
		"by somebody else":         {by: player("bo"), resize: Resize{Plot: plot(0, 0, 1, 1)}, want: ErrNotOwner},
		"by its owner, where land is sold": {
			rules: land.Rules{HoldSeconds: 1}, by: player("ada"), resize: Resize{Plot: plot(0, 0, 1, 1)}, want: ErrPaidFor,
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := batchWith(t, c.rules, neighbours...)
			r.config.MaxClaims, c.resize.ID = len(neighbours), 1
			o := r.resize(c.by, &c.resize)
			wantError(t, verdict(o), c.want)
			wantReplaced(t, r, o, land.Resized, c.want == nil)
		})
	}
}

func TestShrinkingSkipsTheOverlapTestButNotAnothersVeryPlot(t *testing.T) {
	r := batchWith(t, land.Rules{AllowOverlaps: true}, neighbours...)
	r.stakeAsAdmin(stakeOf("cy", plot(1, 1, 1, 1)))
	_, _, err := r.changeRules(admin, put(land.DefaultAsteroid, land.Rules{}))
	wantError(t, err, nil)
	wantError(t, verdict(r.resize(admin, &Resize{ID: 1, Plot: plot(1, 1, 1, 1)})), errTaken)
	wantError(t, verdict(r.resize(admin, &Resize{ID: 1, Plot: plot(0, 0, 3, 3)})), nil)
}

func TestATransferFollowsTheContract(t *testing.T) {
	quota := land.Rules{MaxClaimsPerOwner: 1}
	for name, c := range map[string]struct {
		rules     land.Rules
		transfer  Transfer
		want      error
		unchanged bool
	}{
		"no other rule applies":     {rules: land.Rules{ClosesAt: noon, MaxSide: 1}, transfer: Transfer{Owner: "cy"}},
		"the new owner has the ref": {transfer: Transfer{Owner: "bo"}, want: errRefTaken},
		"so it is given another":    {transfer: Transfer{Owner: "bo", Ref: "resale"}},
		"the new owner's quota": {
			rules: quota, transfer: Transfer{Owner: "bo", Ref: "resale"}, want: ErrQuotaReached,
		},
		"an override skips it":          {rules: quota, transfer: Transfer{Owner: "bo", Ref: "resale", Override: true}},
		"a new ref alone needs none":    {rules: quota, transfer: Transfer{Owner: "ada", Ref: "other"}},
		"one that would change nothing": {transfer: Transfer{Owner: "ada"}, unchanged: true},
	} {
		t.Run(name, func(t *testing.T) {
			r := batchWith(t, c.rules, neighbours...)
			r.config.MaxClaims, c.transfer.ID = len(neighbours), 1
			o := r.transfer(admin, &c.transfer)
			wantError(t, verdict(o), c.want)
			wantReplaced(t, r, o, land.Transferred, c.want == nil && !c.unchanged)
		})
	}
}

func TestOnlyTheSameChangeFindsWhatReplacedAClaim(t *testing.T) {
	r := batchWith(t, land.Rules{}, neighbours...)
	small := plot(0, 0, 1, 1)
	resized := r.resize(admin, &Resize{ID: 1, Plot: small}).Claim
	sold := r.transfer(admin, &Transfer{ID: 2, Owner: "cy"}).Claim
	for n, c := range []struct {
		got  Decision
		want land.Claim // none for a 404
	}{
		{got: r.resize(player("ada"), &Resize{ID: 1, Plot: small}), want: resized},
		{got: r.resize(player("bo"), &Resize{ID: 1, Plot: small})},
		{got: r.resize(admin, &Resize{ID: 1, Plot: plot(0, 0, 2, 2)})},
		{got: r.transfer(admin, &Transfer{ID: 1, Owner: "ada"})},
		{got: r.transfer(admin, &Transfer{ID: 2, Owner: "cy", Ref: "lot"}), want: sold},
		{got: r.transfer(admin, &Transfer{ID: 2, Owner: "cy", Ref: "other"})},
		{got: r.resize(admin, &Resize{ID: 2, Plot: sold.Plot})},
	} {
		if c.want.ID == 0 {
			wantError(t, c.got.Rejection, ErrNotFound)
		} else if c.got != retried(c.want) {
			t.Errorf("call %d got %+v", n, c.got)
		}
	}
}

func TestAHoldThatIsReplacedKeepsItsDeadline(t *testing.T) {
	r := batchWith(t, land.Rules{HoldSeconds: 60})
	hold := r.stakeAsAdmin(neighbours[0]).Claim
	_, _, err := r.changeRules(admin, put(land.DefaultAsteroid, land.Rules{}))
	wantError(t, err, nil)
	r.now = noon.Add(time.Second)
	wantError(t, r.resize(player("ada"), &Resize{ID: hold.ID, Plot: plot(0, 0, 1, 1)}).Rejection, ErrPaidFor)
	sold := r.transfer(admin, &Transfer{ID: hold.ID, Owner: "bo"}).Claim
	if got := r.resize(admin, &Resize{ID: sold.ID, Plot: plot(0, 0, 1, 1)}).Claim; got.ExpiresAt != hold.ExpiresAt ||
		got.Ref != "lot" || got.StakedAt != r.now {
		t.Errorf("%+v became %+v", hold, got)
	}
}
