package fair

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// These tests are in simulated time, in which a sleep stands for work.

const ms = time.Millisecond

func atRest() bool  { return false }
func inARush() bool { return true }

func want[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func wantError(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func wantAbout(t *testing.T, what string, got, want time.Duration) {
	t.Helper()
	if math.Abs(got.Seconds()/want.Seconds()-1) > 0.1 {
		t.Errorf("%s: got %v, want about %v", what, got, want)
	}
}

// keepBusy has a client send one job after another on some connections, each of one slice, until the test ends.
// It returns a function for the time that they have had.
func keepBusy(t *testing.T, q *Scheduler, client string, connections int, slice time.Duration) func() time.Duration {
	var used atomic.Int64
	var ended sync.WaitGroup
	t.Cleanup(ended.Wait)
	for range connections {
		ended.Go(func() {
			for t.Context().Err() == nil {
				j := NewJob(t.Context(), Client{Name: client}, nil)
				if j.Schedule(q) == nil {
					time.Sleep(slice)
					used.Add(int64(slice))
				}
				j.Done()
			}
		})
	}
	return func() time.Duration { return time.Duration(used.Load()) }
}

func TestALoneClientGetsEverySlot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		used := keepBusy(t, NewScheduler(4, atRest), "ada", 20, 10*ms)
		time.Sleep(time.Second)
		wantAbout(t, "its time", used(), 4*time.Second)
	})
}

func TestClientsGetEqualTimeHoweverManyAndLongTheirJobs(t *testing.T) {
	for _, slots := range []int{1, 3} {
		synctest.Test(t, func(t *testing.T) {
			q := NewScheduler(slots, atRest)
			clients := map[string]func() time.Duration{
				"many": keepBusy(t, q, "many", 300, 2*ms),
				"long": keepBusy(t, q, "long", 20, 50*ms),
				"few":  keepBusy(t, q, "few", slots+1, ms),
			}
			time.Sleep(6 * time.Second)
			for client, used := range clients {
				wantAbout(t, client, used(), time.Duration(slots)*2*time.Second)
			}
		})
	}
}

func TestANewcomerWaitsForOneSliceOfAGreedyClient(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := NewScheduler(1, atRest)
		keepBusy(t, q, "greedy", 64, 500*ms)
		time.Sleep(3*time.Second + 100*ms)
		j, asked := NewJob(t.Context(), Client{Name: "ada"}, nil), time.Now()
		for range 20 { // It keeps its slice for as long as the other owes more.
			wantError(t, j.Schedule(q), nil)
			time.Sleep(10 * ms)
		}
		want(t, time.Since(asked), 400*ms+20*10*ms)
		want(t, j.Done(), Delayed)
	})
}

func TestEverNewClientsStarveNobodyAndAreForgotten(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := NewScheduler(1, atRest)
		used := keepBusy(t, q, "ada", 2, ms)
		var strangers sync.WaitGroup
		for connection := range 3 {
			strangers.Go(func() {
				for i := range 1000 {
					j := NewJob(t.Context(), Client{Name: fmt.Sprint(connection, "/", i)}, nil)
					wantError(t, j.Schedule(q), nil)
					time.Sleep(quantum)
					j.Done()
				}
			})
		}
		strangers.Wait()
		q.mu.Lock()
		defer q.mu.Unlock()
		if used() < 90*ms || len(q.accounts) > 10 {
			t.Errorf("beside 300 ms of strangers Ada had %v, and %d accounts are left", used(), len(q.accounts))
		}
	})
}

func TestOnlyAJobThatHasNotBegunIsRejectedASlice(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := NewScheduler(1, atRest)
		begun, hog, fresh := NewJob(t.Context(), Client{Name: "a"}, nil), NewJob(t.Context(), Client{Name: "b"}, nil),
			NewJob(t.Context(), Client{Name: "c"}, nil)
		wantError(t, begun.Schedule(q), nil)
		begun.Yield()
		wantError(t, hog.Schedule(q), nil)
		time.AfterFunc(time.Hour, func() { hog.Done() })

		asked := time.Now()
		wantError(t, fresh.Schedule(q), ErrRejected)
		want(t, time.Since(asked), Timeout)
		want(t, fresh.Done(), Rejected)
		wantError(t, begun.Schedule(q), nil)
	})
}

func TestAJobWhoseClientHasGoneLeavesTheQueueAndGetsNoMoreSlices(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := NewScheduler(1, atRest)
		ctx, leave := context.WithCancel(t.Context())
		running, waiting := NewJob(ctx, Client{Name: "a"}, nil), NewJob(ctx, Client{Name: "a"}, nil)
		wantError(t, running.Schedule(q), nil)
		time.AfterFunc(ms, leave)
		wantError(t, waiting.Schedule(q), context.Canceled)
		wantError(t, running.Schedule(q), context.Canceled)
		want(t, [2]Throttling{waiting.Done(), running.Done()}, [2]Throttling{})
		want(t, [2]int{q.running, q.waiting}, [2]int{})
	})
}

func TestInARushHalfTheSlotsWorkASixthOfTheTime(t *testing.T) {
	for _, slice := range []time.Duration{200 * time.Microsecond, 20 * ms} {
		for _, slots := range []int{1, 4} {
			synctest.Test(t, func(t *testing.T) {
				used := keepBusy(t, NewScheduler(slots, inARush), "ada", 10, slice)
				time.Sleep(3 * time.Second)
				half := time.Duration(max(1, slots/2))
				wantAbout(t, fmt.Sprint(slots, " slots, slices of ", slice), used(), half*time.Second/2)
			})
		}
	}
}

func TestAChargeCountsAsWorkButAStallDoesNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, j := NewScheduler(1, inARush), NewJob(t.Context(), Client{Name: ""}, nil)
		began := time.Now()
		for range 1000 {
			wantError(t, j.Schedule(q), nil)
			j.Charge(ms)
			j.Yield()
		}
		wantAbout(t, "a second of charges", time.Since(began), 6*time.Second)

		wantError(t, j.Schedule(q), nil)
		time.Sleep(time.Hour)
		began = time.Now()
		wantError(t, j.Schedule(q), nil)
		if rest := time.Since(began); rest > maxPause {
			t.Errorf("it rested for %v", rest)
		}
	})
}

func TestAPriorityClientIsNotThrottledInARush(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := NewScheduler(1, inARush)
		keepBusy(t, s, "crowd", 100, 20*ms)
		time.Sleep(time.Second)
		j, began := NewJob(t.Context(), Client{Name: "shop", Priority: true}, nil), time.Now()
		for range 100 {
			wantError(t, j.Schedule(s), nil)
			time.Sleep(10 * ms)
		}
		want(t, time.Since(began), time.Second)
		want(t, j.Done(), "")
	})
}

func TestARushBeginsAndEndsWithItsLoad(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var total time.Duration
		d, threshold := NewRushDetector(func() time.Duration { return total }), time.Duration(runtime.GOMAXPROCS(0))*100*ms
		for _, work := range []time.Duration{0, threshold - ms, threshold + ms, 5 * threshold, ms} {
			total += work
			time.Sleep(time.Second)
			if got := d.InRush(); got != (work > threshold) {
				t.Errorf("after %v of work in a second, got %v", work, got)
			}
		}
	})
}
