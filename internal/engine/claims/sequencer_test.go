package claims

import (
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"gridstake/internal/land"
)

func TestNothingShowsUntilItsCommitHasReturned(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, Config{})
		stored, returned, answered := false, make(chan struct{}), make(chan error, 1)
		r.inject(func(commit func() error) error {
			err := commit()
			stored = true
			<-returned
			return err
		})
		go func() {
			_, err := r.stakeEach(stakeOf("ada", plot(0, 0, 1, 1)))
			answered <- err
		}()
		synctest.Wait()
		if !stored || len(answered) > 0 {
			t.Errorf("the stake is stored: %v, and has %d answers before its commit has returned", stored, len(answered))
		}
		if r.isStaked(t, plot(0, 0, 1, 1)) || len(r.search(t, land.Filter{}, 0, 10).Events) > 0 {
			t.Error("readers saw the stake")
		}
		close(returned)
		wantError(t, <-answered, nil)
	})
}

func TestThoseWhoWaitShareOneCommitAndTheRestAreShed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var commits []int
		r := start(t, Config{MaxClaims: 100, MaxPending: 5,
			OnCommit: func(n int, _ time.Duration) { commits = append(commits, n) }})
		stake := func(x int32) {
			_, err := r.stakeEach(stakeOf("", plot(x, 0, 1, 1)))
			wantError(t, err, nil)
		}
		resume := r.pause(func() { stake(-1) })
		for x := range int32(5) {
			go stake(x)
		}
		synctest.Wait()
		_, err := r.stakeEach(stakeOf("", plot(9, 0, 1, 1)))
		wantError(t, err, ErrOverloaded)
		wantError(t, r.change(&Release{ID: 1}).Rejection, ErrOverloaded)

		go r.stop() // which must answer all that was accepted
		synctest.Wait()
		resume()
		synctest.Wait()
		wantError(t, r.change(&Release{ID: 1}).Rejection, errStopping)
		if len(commits) != 2 || commits[1] != 5 || r.Stats().Live != 6 {
			t.Errorf("the commits were %v, and %d claims are live", commits, r.Stats().Live)
		}
	})
}

func TestAStopAnswersEveryBatchThatWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, Config{})
		const batches = 8
		resume := r.pause(func() { _, _ = r.stakeEach(stakeOf("", plot(0, -1, 1, 1))) })
		var wg sync.WaitGroup
		for y := range int32(batches) {
			wg.Go(func() {
				_, err := r.stakeEach(row(y, 4096)...)
				wantError(t, err, nil)
			})
		}
		synctest.Wait()
		wg.Go(r.stop)
		synctest.Wait()
		resume()
		wg.Wait()
		if live := r.Stats().Live; live != 1+batches*4096 {
			t.Errorf("%d claims are live", live)
		}
	})
}

func TestASmallStepBackOfTheClockIsSmoothedOver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := newPath(t)
		r := startAt(t, path, Config{})
		r.setClockError(maxStepBack)
		first := r.stake(t, stakeOf("", plot(0, 0, 1, 1))).Claim
		r.stop()
		r = startAt(t, path, Config{})
		if second := r.stake(t, stakeOf("", plot(1, 0, 1, 1))).Claim; !second.StakedAt.Equal(first.StakedAt) {
			t.Errorf("%v came after %v", second.StakedAt, first.StakedAt)
		}
		r.wantLogged(t, "the clock has been set back", 0)
	})
}

func TestRulesAndStampsFollowAClockThatIsPutRight(t *testing.T) {
	for _, restart := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			path := newPath(t)
			r := startAt(t, path, Config{})
			r.setClockError(365 * 24 * time.Hour)
			r.setRules(t, land.Rules{OpensAt: time.Now().Add(time.Hour), ClosesAt: time.Now().Add(2 * time.Hour)})
			r.setClockError(0)
			if restart {
				r.stop()
				r = startAt(t, path, Config{})
			}
			wantError(t, verdict(r.stake(t, stakeOf("", plot(0, 0, 1, 1)))), errNotOpen)
			r.wantLogged(t, "the clock has been set back", 1)
			pass(time.Hour)
			if o := r.stake(t, stakeOf("", plot(0, 0, 1, 1))); !o.Claim.StakedAt.Equal(time.Now()) {
				t.Errorf("at %v a stake got %+v", time.Now(), o)
			}
		})
	}
}

func TestAHoldExpiresWithNoTrafficAndBeforeAnyLaterChange(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var reasons []land.Reason
		r := start(t, Config{OnRelease: func(why land.Reason) { reasons = append(reasons, why) }})
		r.setRules(t, land.Rules{HoldSeconds: 10, MaxClaimsPerOwner: 1})
		late, paid := r.stake(t, stakeOf("ada", plot(0, 0, 1, 1))).Claim, r.stake(t, stakeOf("bo", plot(1, 0, 1, 1))).Claim
		r.setClockError(10*time.Second - time.Millisecond)
		wantError(t, r.change(&Confirm{ID: paid.ID}).Rejection, nil)
		r.setClockError(10 * time.Second)
		wantError(t, r.change(&Confirm{ID: late.ID}).Rejection, ErrNotFound)

		again := r.stake(t, stakeOf("ada", late.Plot))
		if again.Rejection != nil || again.IsRetry {
			t.Fatalf("the land and the quota should be free, but a stake got %+v", again)
		}
		pass(9 * time.Second)
		if r.Stats().Holds != 1 {
			t.Error("the new hold expired early")
		}
		pass(2 * time.Second)
		if stats := r.Stats(); stats.Holds != 0 || stats.Live != 1 || len(reasons) != 2 || reasons[1] != land.Expired {
			t.Errorf("got %+v, after releases for the reasons %q", stats, reasons)
		}
	})
}
