package fair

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

func newSemaphore(size int) *Semaphore {
	return &Semaphore{Size: size, Grace: 500 * ms, Timeout: Timeout}
}

// hold starts a job of a client for each amount.
func hold(t *testing.T, r *Semaphore, client string, amounts ...int) (jobs []*Job) {
	t.Helper()
	for _, amount := range amounts {
		j := NewJob(t.Context(), Client{Name: client}, r)
		wantError(t, j.Reserve(amount), nil)
		jobs = append(jobs, j)
	}
	return jobs
}

// evicted lists the places of the jobs that have been evicted.
func evicted(jobs []*Job) string {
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
		r := newSemaphore(100)
		modest, greedy := hold(t, r, "modest", 40), hold(t, r, "greedy", 10, 20, 20, 10)
		asked := time.Now()
		hold(t, r, "ada", 1)
		want(t, time.Since(asked), r.Grace)
		want(t, evicted(modest)+evicted(greedy), "[][2]")
		wantError(t, context.Cause(greedy[2].Context()), ErrEvicted)
		want(t, greedy[2].Done(), Evicted)
		want(t, r.Used(), 81)
	})
}

func TestNoJobIsEvictedForItsOwnClientOrForOneThatWouldHaveAsMuch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newSemaphore(100)
		jobs := append(hold(t, r, "ada", 30, 30), hold(t, r, "bo", 40)...)
		for client, amount := range map[string]int{"ada": 1, "bo": 20, "cy": 60} {
			j, asked := NewJob(t.Context(), Client{Name: client}, r), time.Now()
			wantError(t, j.Reserve(amount), ErrRejected)
			want(t, time.Since(asked), r.Timeout)
			want(t, j.Done(), Rejected)
		}
		want(t, evicted(jobs), "[]")
	})
}

func TestAPriorityClientEvictsOrdinaryOnesAndIsNotEvictedByThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newSemaphore(3)
		crowd := append(append(hold(t, r, "ada", 1), hold(t, r, "bo", 1)...), hold(t, r, "cy", 1)...)
		for range 3 {
			wantError(t, NewJob(t.Context(), Client{Name: "shop", Priority: true}, r).Reserve(1), nil)
		}
		want(t, evicted(crowd), "[0 1 2]")
		wantError(t, NewJob(t.Context(), Client{Name: "di"}, r).Reserve(1), ErrRejected)
	})
}

func TestWhatEndsWithinTheGraceGoesToTheClientWithTheLeast(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newSemaphore(3)
		greedy := hold(t, r, "greedy", 1, 1, 1)
		for range 10 {
			go func() { wantError(t, NewJob(t.Context(), Client{Name: "greedy"}, r).Reserve(1), context.Canceled) }()
		}
		synctest.Wait()
		time.AfterFunc(r.Grace/2, func() { wantError(t, greedy[0].Reserve(0), nil) })
		hold(t, r, "ada", 1)
		want(t, evicted(greedy), "[]")
	})
}

func TestClientsThatWantEverythingEndUpWithEqualParts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, began := &Semaphore{Size: 120}, time.Now()
		for i := range 4 {
			for NewJob(t.Context(), Client{Name: fmt.Sprint(i)}, r).Reserve(1) == nil {
				want(t, r.Used() <= r.Size, true)
			}
			for client := range i + 1 {
				want(t, r.held[Client{Name: fmt.Sprint(client)}], 120/(i+1))
			}
		}
		want(t, time.Since(began), 0)
	})
}

func TestAFullQueueRejectsTheClientThatFillsIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newSemaphore(2)
		hold(t, r, "greedy", 1, 1)
		var rejected atomic.Int32
		for range maxWaiting + 10 {
			go func() {
				j := NewJob(t.Context(), Client{Name: "greedy"}, r)
				if j.Reserve(1) != nil && j.Done() == Rejected {
					rejected.Add(1)
				}
			}()
		}
		synctest.Wait()
		want(t, rejected.Load(), 10)
		hold(t, r, "ada", 1)
		want(t, rejected.Load(), 11)
	})
}

func TestJobsThatGrowPastTheSizeAllFinish(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const size = 40
		r := newSemaphore(100)
		var uploads sync.WaitGroup
		for range 8 {
			uploads.Go(func() {
				j := NewJob(t.Context(), Client{Name: "ada"}, r)
				defer j.Done()
				for held := range size {
					wantError(t, j.Reserve(held+1), nil)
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
			const steps, maxAmount = 8, 30
			r, q := &Semaphore{Size: 60, Grace: 5 * ms, Timeout: 50 * ms}, NewScheduler(2, func() bool { return seed%2 == 0 })
			var computing atomic.Int32
			step := func(j *Job, random *rand.Rand) (err error) {
				switch random.IntN(4) {
				case 1:
					if err = j.Schedule(q); err == nil {
						want(t, computing.Add(1) <= 2, true)
						time.Sleep(time.Duration(random.IntN(8)) * ms)
						computing.Add(-1)
					}
				default:
					err = j.Reserve(random.IntN(maxAmount + 1))
				}
				want(t, r.Used() <= r.Size+maxAmount, true)
				return err
			}
			var jobs sync.WaitGroup
			for i := range uint64(100) {
				jobs.Go(func() {
					random := rand.New(rand.NewPCG(seed, i))
					time.Sleep(time.Duration(random.IntN(100)) * ms)
					ctx, leave := context.WithTimeout(t.Context(), time.Duration(random.IntN(200))*ms)
					defer leave()
					j := NewJob(ctx, Client{Name: fmt.Sprint(random.IntN(1 + random.IntN(5)))}, r)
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
