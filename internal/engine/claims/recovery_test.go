package claims

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"gridstake/internal/journal"
	"gridstake/internal/land"
	"gridstake/internal/testonly/memdb"
)

func TestAfterAFailedCommitARetryGetsTheTruth(t *testing.T) {
	t.Run("failed, not stored", func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) { retryAfter(t, notStored, false) })
	})
	t.Run("failed, but stored", func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) { retryAfter(t, butStored, true) })
	})
}

func retryAfter(t *testing.T, failure fault, stored bool) {
	path := newPath(t)
	r := startAt(t, path, Config{})
	before := r.stake(t, stakeOf("cy", plot(9, 9, 1, 1))).Claim
	ada, bo := stakeOf("ada", plot(0, 0, 2, 2)), stakeOf("bo", plot(1, 1, 2, 2))
	r.inject(func(commit func() error) error {
		r.inject(notStored)
		return failure(commit)
	})
	_, err := r.stakeEach(ada, bo) // Bo's rejection would rest on a grant that may not be stored.
	wantError(t, err, ErrUnavailable)
	wantError(t, r.Ready(), ErrUnavailable)
	_, err = r.stakeEach(bo)
	wantError(t, err, ErrUnavailable)
	last, err := r.Last(t.Context(), land.DefaultAsteroid)
	if page := r.search(t, land.Filter{}, 0, 10); last != before || len(page.Events) != 1 {
		t.Errorf("during the outage readers got %v, %v and %v", last, err, page)
	}

	r.inject(nil)
	pass(tick)
	wantError(t, r.Ready(), nil)
	retry := r.stake(t, ada)
	if retry.Rejection != nil || retry.IsRetry != stored || r.stake(t, bo).Rejection == nil {
		t.Errorf("the retry got %+v", retry)
	}
	r.stop()
	if claims := startAt(t, path, Config{}).list(t); len(claims) != 2 || claims[1] != retry.Claim {
		t.Errorf("after a restart the claims are %v", claims)
	}
}

func TestRowsThatNoStandbyHasAreNeverServed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := new(memdb.Database)
		running := startOn(t, db.Connect(nil), Config{})
		db.StopStandby()
		_, err := running.stakeEach(stakeOf("ada", plot(0, 0, 1, 1)))
		wantError(t, err, ErrUnavailable)
		db.Restart()

		starting := launch(t, db.Connect(nil), Config{})
		pass(time.Minute)
		starting.wantLogged(t, "journal loaded", 1)
		for _, r := range []*rig{running, starting} {
			_, err = r.stakeEach(stakeOf("ada", plot(0, 0, 1, 1)))
			wantError(t, err, ErrUnavailable)
			_, err = r.Last(t.Context(), land.DefaultAsteroid)
			wantError(t, err, ErrUnavailable)
		}

		db.FailOver()
		pass(3 * time.Second)
		starting.wantLogged(t, "loading again", 1)
		granted := starting.stake(t, stakeOf("bo", plot(0, 0, 1, 1))).Claim
		if claims := running.list(t); len(claims) != 1 || claims[0] != granted {
			t.Errorf("Bo was granted %+v, and the claims are %+v", granted, claims)
		}
	})
}

func TestAReplicaThatCannotReadARowStopsWritingAndSaysWhy(t *testing.T) {
	for name, c := range map[string]struct {
		edit func(*journal.Row)
		want error
	}{
		"corrupt": {func(row *journal.Row) { row.Owner = "eve" }, errCorrupt},
		"newer":   {func(row *journal.Row) { row.Type = "mortgaged" }, errNewer},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				db := new(memdb.Database)
				frozen, writer := startOn(t, db.Connect(nil), Config{}), startOn(t, db.Connect(nil), Config{})
				writer.stake(t, row(0, 4)...)
				writer.stop()
				db.Edit(2, c.edit)
				db.Restart() // after which a replica commits a no-op
				pass(time.Minute)

				_, err := frozen.stakeEach(stakeOf("ada", plot(9, 9, 1, 1)))
				wantError(t, err, c.want)
				wantError(t, frozen.Ready(), c.want)
				frozen.wantLogged(t, `msg="stopped`, 1)
				if db.Len() != 4 {
					t.Errorf("the journal has grown to %d rows", db.Len())
				}
			})
		})
	}
}

func TestARushThroughFaultsGrantsNothingTwiceAndLosesNothing(t *testing.T) {
	synctest.Test(t, rushThroughFaults)
}

func rushThroughFaults(t *testing.T) {
	path := newPath(t)
	r := startAt(t, path, Config{})
	dice, faults := rand.New(rand.NewPCG(1, 0)), 0 // only the sequencer touches them
	r.inject(func(commit func() error) error {
		if roll := dice.IntN(8); roll < 2 {
			faults++
			return []fault{notStored, butStored}[roll](commit)
		}
		return commit()
	})
	granted := make([][]land.Claim, 8)
	var wg sync.WaitGroup
	for n := range granted {
		wg.Go(func() {
			random := rand.New(rand.NewPCG(2, uint64(n)))
			for i := range 40 {
				stake := stakeOf(fmt.Sprint(n, "/", i),
					plot(random.Int32N(30), random.Int32N(30), 1+random.Int32N(4), 1+random.Int32N(4)))
				decisions, err := r.stakeEach(stake)
				for ; err != nil; decisions, err = r.stakeEach(stake) {
					wantError(t, err, ErrUnavailable)
					time.Sleep(time.Millisecond)
				}
				if decisions[0].Rejection == nil {
					granted[n] = append(granted[n], decisions[0].Claim)
				}
			}
		})
	}
	wg.Wait()
	r.stop()

	told := slices.SortedFunc(slices.Values(slices.Concat(granted...)), func(a, b land.Claim) int {
		return int(a.ID - b.ID)
	})
	page, err := startAt(t, path, Config{}).reader(t).List(t.Context(), land.Filter{}, 0, 1000)
	if !slices.Equal(page.Claims, told) || faults < 5 {
		t.Fatalf("after %d faults, owners were told of %d claims and the journal has %d: %v", faults, len(told),
			len(page.Claims), err)
	}
	for i, a := range told {
		for _, b := range told[:i] {
			if a.Plot.Overlaps(b.Plot) {
				t.Errorf("%v overlaps %v", a, b)
			}
		}
	}
}
