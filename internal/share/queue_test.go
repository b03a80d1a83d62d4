package share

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

// keepBusy has a client send one job after another on some connections, each of one turn, until the test ends.
// It returns a function for the time that they have had.
func keepBusy(t *testing.T, q *Queue, client string, connections int, turn time.Duration) func() time.Duration {
	var used atomic.Int64
	var ended sync.WaitGroup
	t.Cleanup(ended.Wait)
	for range connections {
		ended.Go(func() {
			for t.Context().Err() == nil {
				j := NewJob(t.Context(), client, nil)
				if j.Turn(q) == nil {
					time.Sleep(turn)
					used.Add(int64(turn))
				}
				j.Done()
			}
		})
	}
	return func() time.Duration { return time.Duration(used.Load()) }
}

func TestALoneClientGetsEverySlot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		used := keepBusy(t, NewQueue(4, atRest), "ada", 20, 10*ms)
		time.Sleep(time.Second)
		wantAbout(t, "its time", used(), 4*time.Second)
	})
}

func TestClientsGetEqualTimeHoweverManyAndLongTheirJobs(t *testing.T) {
	for _, slots := range []int{1, 3} {
		synctest.Test(t, func(t *testing.T) {
			q := NewQueue(slots, atRest)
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

func TestANewcomerWaitsForOneTurnOfAGreedyClient(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := NewQueue(1, atRest)
		keepBusy(t, q, "greedy", 64, 500*ms)
		time.Sleep(3*time.Second + 100*ms)
		j, asked := NewJob(t.Context(), "ada", nil), time.Now()
		for range 20 { // It keeps its turn for as long as the other owes more.
			wantError(t, j.Turn(q), nil)
			time.Sleep(10 * ms)
		}
		want(t, time.Since(asked), 400*ms+20*10*ms)
		want(t, j.Done(), Waited)
	})
}

func TestEverNewClientsStarveNobodyAndAreForgotten(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := NewQueue(1, atRest)
		used := keepBusy(t, q, "ada", 2, ms)
		var strangers sync.WaitGroup
		for connection := range 3 {
			strangers.Go(func() {
				for i := range 1000 {
					j := NewJob(t.Context(), fmt.Sprint(connection, "/", i), nil)
					wantError(t, j.Turn(q), nil)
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

func TestOnlyAJobThatHasNotBegunIsRefusedATurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := NewQueue(1, atRest)
		begun, hog, fresh := NewJob(t.Context(), "a", nil), NewJob(t.Context(), "b", nil), NewJob(t.Context(), "c", nil)
		wantError(t, begun.Turn(q), nil)
		begun.Yield()
		wantError(t, hog.Turn(q), nil)
		time.AfterFunc(time.Hour, func() { hog.Done() })

		asked := time.Now()
		wantError(t, fresh.Turn(q), ErrRefused)
		want(t, time.Since(asked), Patience)
		want(t, fresh.Done(), Refused)
		wantError(t, begun.Turn(q), nil)
	})
}

func TestAJobWhoseClientHasGoneLeavesTheLineAndGetsNoMoreTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := NewQueue(1, atRest)
		ctx, leave := context.WithCancel(t.Context())
		running, waiting := NewJob(ctx, "a", nil), NewJob(ctx, "a", nil)
		wantError(t, running.Turn(q), nil)
		time.AfterFunc(ms, leave)
		wantError(t, waiting.Turn(q), context.Canceled)
		wantError(t, running.Turn(q), context.Canceled)
		want(t, [2]Way{waiting.Done(), running.Done()}, [2]Way{})
		want(t, [2]int{q.running, q.waiting}, [2]int{})
	})
}

func TestInARushAQueueWorksASixthOfTheTime(t *testing.T) {
	for _, turn := range []time.Duration{200 * time.Microsecond, 20 * ms} {
		for _, slots := range []int{1, 4} {
			synctest.Test(t, func(t *testing.T) {
				used := keepBusy(t, NewQueue(slots, inARush), "ada", 10, turn)
				time.Sleep(3 * time.Second)
				wantAbout(t, fmt.Sprint(slots, " slots, turns of ", turn), used(), time.Duration(slots)*time.Second/2)
			})
		}
	}
}

func TestAChargeCountsAsWorkButAStallDoesNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, j := NewQueue(1, inARush), NewJob(t.Context(), "", nil)
		began := time.Now()
		for range 1000 {
			wantError(t, j.Turn(q), nil)
			j.Charge(ms)
			j.Yield()
		}
		wantAbout(t, "a second of charges", time.Since(began), 6*time.Second)

		wantError(t, j.Turn(q), nil)
		time.Sleep(time.Hour)
		began = time.Now()
		wantError(t, j.Turn(q), nil)
		if rest := time.Since(began); rest > maxRest {
			t.Errorf("it rested for %v", rest)
		}
	})
}

func TestARushBeginsAndEndsWithItsRate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var count int64
		r, threshold := NewRush(func() int64 { return count }), int64(rushRate*runtime.GOMAXPROCS(0))
		for _, changes := range []int64{0, threshold - 1, threshold, 50 * threshold, 1} {
			count += changes
			time.Sleep(time.Second)
			if got := r.UnderWay(); got != (changes >= threshold) {
				t.Errorf("after %d changes in a second, got %v", changes, got)
			}
		}
	})
}
