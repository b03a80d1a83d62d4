package share

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func newRoom(size int) *Room { return &Room{Size: size, Grace: 500 * ms, Patience: Patience} }

// hold starts a job of a client for each amount.
func hold(t *testing.T, r *Room, client string, amounts ...int) (jobs []*Job) {
	t.Helper()
	for _, amount := range amounts {
		j := NewJob(t.Context(), client, r)
		wantError(t, j.Take(amount), nil)
		jobs = append(jobs, j)
	}
	return jobs
}

// stopped lists the places of the jobs that have been stopped.
func stopped(jobs []*Job) string {
	places := []int{}
	for i, j := range jobs {
		if j.Context().Err() != nil {
			places = append(places, i)
		}
	}
	return fmt.Sprint(places)
}

func TestWhoeverHasTheMostLosesItsLargestJob(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRoom(100)
		modest, greedy := hold(t, r, "modest", 40), hold(t, r, "greedy", 10, 20, 20, 10)
		asked := time.Now()
		hold(t, r, "ada", 1)
		want(t, time.Since(asked), r.Grace)
		want(t, stopped(modest)+stopped(greedy), "[][2]")
		wantError(t, context.Cause(greedy[2].Context()), ErrStopped)
		want(t, greedy[2].Done(), Stopped)
		want(t, r.Used(), 81)
	})
}

func TestNoJobIsStoppedForItsOwnClientOrForOneThatWouldHaveAsMuch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRoom(100)
		jobs := append(hold(t, r, "ada", 30, 30), hold(t, r, "bo", 40)...)
		for client, amount := range map[string]int{"ada": 1, "bo": 20, "cy": 60} {
			j, asked := NewJob(t.Context(), client, r), time.Now()
			wantError(t, j.Take(amount), ErrRefused)
			want(t, time.Since(asked), r.Patience)
			want(t, j.Done(), Refused)
		}
		want(t, stopped(jobs), "[]")
	})
}

func TestWhatEndsWithinTheGraceGoesToTheClientWithTheLeast(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRoom(3)
		greedy := hold(t, r, "greedy", 1, 1, 1)
		for range 10 {
			go func() { wantError(t, NewJob(t.Context(), "greedy", r).Take(1), context.Canceled) }()
		}
		synctest.Wait()
		time.AfterFunc(r.Grace/2, func() { greedy[0].Keep(0) })
		hold(t, r, "ada", 1)
		want(t, stopped(greedy), "[]")
	})
}

func TestClientsThatWantEverythingEndUpWithEqualParts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, began := &Room{Size: 120}, time.Now()
		for i := range 4 {
			for NewJob(t.Context(), fmt.Sprint(i), r).Take(1) == nil {
				want(t, r.Used() <= r.Size, true)
			}
			for client := range i + 1 {
				want(t, r.held[fmt.Sprint(client)], 120/(i+1))
			}
		}
		want(t, time.Since(began), 0)
	})
}

func TestAFullLineRefusesTheClientThatFillsIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRoom(2)
		hold(t, r, "greedy", 1, 1)
		var refused atomic.Int32
		for range maxWaiting + 10 {
			go func() {
				j := NewJob(t.Context(), "greedy", r)
				if j.Take(1) != nil && j.Done() == Refused {
					refused.Add(1)
				}
			}()
		}
		synctest.Wait()
		want(t, refused.Load(), 10)
		hold(t, r, "ada", 1)
		want(t, refused.Load(), 11)
	})
}

func TestJobsThatGrowPastTheRoomAllFinish(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const size = 40
		r := newRoom(100)
		var uploads sync.WaitGroup
		for range 8 {
			uploads.Go(func() {
				j := NewJob(t.Context(), "ada", r)
				defer j.Done()
				for range size {
					wantError(t, j.Take(1), nil)
					want(t, r.Used() <= r.Size+size, true)
					time.Sleep(ms)
				}
			})
		}
		uploads.Wait()
	})
}

func TestWhateverJobsDoTheLimitsHoldAndAllIsGivenBack(t *testing.T) {
	for seed := range uint64(20) {
		synctest.Test(t, func(t *testing.T) {
			const steps, maxTake = 8, 10
			r, q := &Room{Size: 60, Grace: 5 * ms, Patience: 50 * ms}, NewQueue(2, func() bool { return seed%2 == 0 })
			var computing atomic.Int32
			step := func(j *Job, random *rand.Rand) (err error) {
				switch random.IntN(4) {
				case 0:
					j.Keep(random.IntN(maxTake))
				case 1:
					if err = j.Turn(q); err == nil {
						want(t, computing.Add(1) <= 2, true)
						time.Sleep(time.Duration(random.IntN(8)) * ms)
						computing.Add(-1)
					}
				default:
					err = j.Take(random.IntN(maxTake + 1))
				}
				want(t, r.Used() <= r.Size+steps*maxTake, true)
				return err
			}
			var jobs sync.WaitGroup
			for i := range uint64(100) {
				jobs.Go(func() {
					random := rand.New(rand.NewPCG(seed, i))
					time.Sleep(time.Duration(random.IntN(100)) * ms)
					ctx, leave := context.WithTimeout(t.Context(), time.Duration(random.IntN(200))*ms)
					defer leave()
					j := NewJob(ctx, fmt.Sprint(random.IntN(1+random.IntN(5))), r)
					defer j.Done()
					for range steps {
						if step(j, random) != nil {
							return
						}
					}
				})
			}
			jobs.Wait()
			time.Sleep(time.Second)
			q.mu.Lock()
			defer q.mu.Unlock()
			want(t, [...]int{r.used, len(r.held), len(r.holders), len(r.waiters), q.running, q.waiting}, [6]int{})
		})
	}
}
