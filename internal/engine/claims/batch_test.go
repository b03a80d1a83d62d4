package claims

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"gridstake/internal/land"
	"gridstake/internal/testonly/memdb"
)

// commitTime is how long each commit of these tests takes.
const commitTime = 100 * time.Millisecond

// startSharing returns a registry with the asteroid vesta too, and a function that makes each later commit slow.
func startSharing(t *testing.T, config Config) (r *rig, slowDown func()) {
	t.Helper()
	r = startOn(t, new(memdb.Database).Connect(nil), config)
	_, _, err := r.ChangeRules(admin, put("vesta", land.Rules{}))
	wantError(t, err, nil)
	return r, func() {
		r.inject(func(commit func() error) error {
			time.Sleep(commitTime)
			return commit()
		})
	}
}

// expensive asks for a change that takes some time to decide, as a search amid many claims does.
func (r *rig) expensive(asteroid string, takes time.Duration) (err error) {
	failure := r.submit(normalLane, 1, func(batch *commitBatch) (deferred bool) {
		if err = nil; !batch.mayDecide(asteroid) {
			err = errBusy
			return batch.mayDefer()
		}
		time.Sleep(takes)
		batch.charge(asteroid)
		return false
	})
	if failure != nil {
		return failure
	}
	return err
}

func onVesta(x int32) *Stake { return &Stake{Asteroid: "vesta", Owner: "cy", Plot: plot(x, 0, 1, 1)} }

// wantSoon checks that a change is made within some time, which is simulated.
func (r *rig) wantSoon(t *testing.T, limit time.Duration, changes ...Change) {
	t.Helper()
	started := time.Now()
	if _, err := r.Transact(admin, changes...); err != nil || time.Since(started) > limit {
		t.Errorf("%+v got %v after %v", changes[0], err, time.Since(started))
	}
}

func TestAnExpensiveAsteroidIsDeferredAloneAndThenShed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const crowd = 4000
		r, slowDown := startSharing(t, Config{MaxClaims: 100, MaxPending: crowd})
		hold := r.stake(t, stakeOf("ada",
			plot(0, 0, 1, 1)).with(func(s *Stake) { s.ExpiresAt = time.Now().Add(2 * time.Second) })).Claim
		slowDown()
		answers := make(chan error, crowd)
		for range crowd {
			go func() { answers <- r.expensive(land.DefaultAsteroid, 3*time.Millisecond) }()
		}
		pass(time.Second)
		twoBatches := 2 * (commitTime + defaultBatchTime/2 + 3*time.Millisecond)
		r.wantSoon(t, twoBatches, onVesta(0))
		r.wantSoon(t, twoBatches, &Confirm{ID: hold.ID})
		started := time.Now()
		if _, _, err := r.ChangeRules(admin, put(land.DefaultAsteroid, land.Rules{})); err != nil ||
			time.Since(started) > twoBatches {
			t.Errorf("new rules got %v after %v", err, time.Since(started))
		}

		pass(maxDeferral)
		counts := map[error]int{}
		for range len(answers) {
			counts[<-answers]++
		}
		if counts[nil] < 500 || counts[nil]+counts[errBusy] != crowd || counts[errBusy] == 0 {
			t.Errorf("the crowd was told %v", counts)
		}
	})
}

func TestManyExpensiveAsteroidsAreServedRoundRobinAndLetANewcomerIn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, _ := startSharing(t, Config{})
		const asteroids, each = 50, 100
		var served [asteroids]chan error
		for a := range served {
			served[a] = make(chan error, each)
			for range each {
				go func() { served[a] <- r.expensive(fmt.Sprint(a), 3*time.Millisecond) }()
			}
		}
		pass(time.Second)
		r.wantSoon(t, 3*defaultBatchTime, onVesta(0))
		pass(2 * time.Second)
		for a := range served {
			if len(served[a]) == 0 {
				t.Errorf("asteroid %d has not been served", a)
			}
		}
	})
}

func TestTheBacklogOfOneAsteroidDoesNotFillTheQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, _ := startSharing(t, Config{MaxClaims: 100, MaxPending: 20})
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		go func() { // twice as many as are decided
			for sleep(ctx, 25*time.Millisecond) == nil {
				go func() { _ = r.expensive(land.DefaultAsteroid, 50*time.Millisecond) }()
			}
		}()
		pass(3 * time.Second)
		if pending := r.Stats().Pending; pending > 2*20 {
			t.Errorf("%d changes wait", pending)
		}
		r.wantSoon(t, 2*defaultBatchTime, onVesta(0))
	})
}

func TestAFullBacklogOfChangesThatEachOutlastABatchShedsOnlyItsOwn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const overrun = 2 * defaultBatchTime // as a transaction may
		r, _ := startSharing(t, Config{MaxClaims: 100, MaxPending: 20})
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		go func() {
			for sleep(ctx, overrun/10) == nil {
				go func() { _ = r.expensive(land.DefaultAsteroid, overrun) }()
			}
		}()
		pass(3*time.Second + overrun/4)
		var buyers sync.WaitGroup
		for x := range int32(10) {
			buyers.Go(func() { r.wantSoon(t, 4*overrun, onVesta(x)) })
			pass(overrun / 2)
		}
		buyers.Wait()
	})
}

func TestAFullQueueShedsNeitherAConfirmNorAChangeOfRules(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, Config{MaxClaims: 100, MaxPending: 3})
		r.setRules(t, land.Rules{HoldSeconds: 60})
		hold := r.stake(t, stakeOf("ada", plot(0, 9, 1, 1))).Claim
		resume := r.pause(func() { r.change(freePlot("bo", 0)) })
		var wg sync.WaitGroup
		wg.Go(func() { // These arrive first, but the sale is stopped before they are decided.
			decisions, _ := r.stakeEach(row(0, 3)...)
			wantError(t, decisions[0].Rejection, ErrClosed)
		})
		synctest.Wait()
		wantError(t, r.change(freePlot("cy", 1)).Rejection, ErrOverloaded)
		_, err := r.Transact(admin, &Confirm{ID: hold.ID}, freePlot("cy", 1))
		wantError(t, err, ErrOverloaded)

		wg.Go(func() { wantError(t, r.change(&Confirm{ID: hold.ID}).Rejection, nil) })
		wg.Go(func() { r.setRules(t, land.Rules{ClosesAt: time.Now().Add(-time.Hour)}) })
		synctest.Wait()
		_, err = r.Transact(admin, &Confirm{ID: hold.ID}, &Confirm{ID: hold.ID + 1}) // The priority lane is bounded too.
		wantError(t, err, ErrOverloaded)
		resume()
		wg.Wait()
	})
}

func TestARejectedTransactionCountsForTheWorkThatItTook(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, Config{})
		r.stake(t, row(0, 1)...)
		var cart []Change
		for _, stake := range row(0, 100) {
			cart = append(cart, new(stakeOf("cy", stake.Plot)))
		}
		before := r.workDone()
		if _, err := r.Transact(admin, cart...); err == nil || r.workDone()-before != requestTime {
			t.Errorf("got %v, and %v of work", err, r.workDone()-before)
		}
		if _, err := r.Transact(admin, cart[1:]...); err != nil || r.workDone()-before != 2*requestTime+99*eventTime {
			t.Errorf("got %v, and %v of work", err, r.workDone()-before)
		}
	})
}

func TestATransactionThatIsRetriedDoesNotWaitBehindBulkReleases(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, slowDown := startSharing(t, Config{})
		old := r.change(onVesta(0)).Claim
		move := []Change{&Release{ID: old.ID}, onVesta(1)}
		r.wantSoon(t, commitTime, move...)
		slowDown()
		for range 100 {
			go func() { _ = r.expensive("", 50*time.Millisecond) }() // as one does that names no asteroid
		}
		pass(time.Second)
		r.wantSoon(t, 2*(commitTime+defaultBatchTime), move...)
	})
}

// startMassExpiry returns a registry in which more holds have just fallen due than a hundred commits release, and
// in which Ada's hold has a second left.
func startMassExpiry(t *testing.T) (r *rig, due []Decision, adas land.Claim) {
	t.Helper()
	r, slowDown := startSharing(t, Config{BatchTime: 20 * eventTime})
	r.setRules(t, land.Rules{HoldSeconds: 60})
	due, err := r.stakeEach(row(0, 1500)...)
	wantError(t, err, nil)
	r.setClockError(time.Second)
	adas = r.stake(t, stakeOf("ada", plot(0, 1, 1, 1))).Claim
	r.setClockError(time.Minute)
	slowDown()
	return r, due, adas
}

func TestAMassExpiryHoldsUpOnlyItsOwnAsteroidAndNoConfirm(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, due, adas := startMassExpiry(t)
		last := due[len(due)-1].Claim
		var wg sync.WaitGroup
		wg.Go(func() { wantError(t, r.change(new(stakeOf("cy", last.Plot))).Rejection, errBusy) })
		wg.Go(func() {
			decisions, err := r.ApplyEach(admin, new(stakeOf("cy", last.Plot)), onVesta(1))
			if err != nil || !errors.Is(decisions[0].Rejection, errBusy) || decisions[1].Rejection != nil {
				t.Errorf("only the batch's first stake should be shed, but it got %+v and %v", decisions, err)
			}
		})
		r.wantSoon(t, 2*commitTime, &Confirm{ID: adas.ID})
		r.wantSoon(t, 2*commitTime, onVesta(0))
		wantError(t, r.change(&Confirm{ID: last.ID}).Rejection, ErrNotFound)
		if r.list(t); r.Stats().Holds < len(due)/2 || r.Ready() != nil {
			t.Errorf("a read should be answered during the expiry, but %d holds were left, and Ready is %v", r.Stats().Holds,
				r.Ready())
		}
		wg.Wait()

		r.inject(nil)
		wantError(t, r.change(new(stakeOf("cy", due[len(due)-2].Claim.Plot))).Rejection, nil)
	})
}

func TestADueHoldThatIsNotReleasedYetIsInNobodysWay(t *testing.T) {
	for name, c := range map[string]struct {
		quota int64
		stake func(due land.Claim) Stake
	}{
		"its land":          {stake: func(due land.Claim) Stake { return stakeOf("cy", due.Plot) }},
		"the nearest plot":  {stake: func(due land.Claim) Stake { return order("cy", "", due.Plot, 5) }},
		"a repeat":          {stake: func(due land.Claim) Stake { return stakeOf(due.Owner, due.Plot) }},
		"its owner's quota": {quota: 1, stake: func(due land.Claim) Stake { return stakeOf(due.Owner, plot(9, 9, 1, 1)) }},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r, due, adas := startMassExpiry(t)
				r.inject(nil)
				r.setClockError(0)
				r.setRules(t, land.Rules{MaxClaimsPerOwner: c.quota})
				r.setClockError(time.Minute)
				stake := c.stake(due[len(due)-1].Claim)
				decisions, err := r.Transact(admin, &Confirm{ID: adas.ID}, &stake)
				if err != nil || decisions[1].IsRetry || decisions[1].Claim.Plot != stake.Plot {
					t.Errorf("got %+v and %v", decisions, err)
				}
			})
		})
	}
}

func TestDueHoldsFillNoRegistryAndCountInNoBulkRelease(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const holds = 100
		r, slowDown := startSharing(t, Config{MaxClaims: holds, MaxPending: 1000, BatchTime: 20 * eventTime})
		r.setRules(t, land.Rules{HoldSeconds: 60})
		r.stake(t, row(0, holds)...)
		r.setClockError(time.Minute)
		slowDown()
		r.wantSoon(t, 2*commitTime, onVesta(0), onVesta(1))
		if released, more, err := r.ReleaseMany(admin, BulkRelease{Filter: land.Filter{Owner: "bo"}}); released != 0 ||
			more || err != nil {
			t.Errorf("got %d, %v and %v", released, more, err)
		}
	})
}

func TestEachChangeOfATransactionCountsAgainstItsOwnAsteroid(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := batchWith(t, land.Rules{})
		_, _, err := r.changeRules(admin, put("vesta", land.Rules{}))
		wantError(t, err, nil)
		r.charge("")
		changes := []Change{onVesta(0)}
		for _, stake := range row(0, 98) {
			changes = append(changes, &stake)
		}
		_, _, rejection := r.try(admin, append(changes, new(stakeOf("cy", plot(0, 0, 2, 2))))...)
		wantError(t, verdict(rejected(rejection)), errTaken)
		r.timeLeft = 98 * eventTime
		if !r.mayDecide("vesta") || r.mayDecide(land.DefaultAsteroid) || r.mayDecide("vesta", land.DefaultAsteroid) {
			t.Errorf("the asteroids have used %v", r.used)
		}
	})
}
