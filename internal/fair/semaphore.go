package fair

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"
)

// maxWaiting is how many jobs may wait for one semaphore. Past it, the client with the most waiting jobs has its
// newest one rejected.
const maxWaiting = 256

// A Semaphore is a weighted semaphore for something that jobs hold, such as bytes of memory or open feeds. When it
// runs out, it evicts the largest job of the client that holds the most. It is safe for concurrent use.
//
// A job gets all that it asks for as long as anything is free. The job that acquired last may therefore exceed Size,
// and may go on acquiring. So a large job never starves behind small ones, and jobs that each hold a part and want
// more cannot deadlock. All jobs together hold at most Size plus the amount of one job.
type Semaphore struct {
	Size    int
	Grace   time.Duration // how old a waiting job must be before others are evicted for it: they may end by themselves
	Timeout time.Duration // how long a job waits before it is rejected

	mu      sync.Mutex // guards the fields below, and each job's held and wanted
	used    int
	held    map[Client]int
	holders []*Job // oldest first
	waiters []*Job // oldest first; empty unless the semaphore is full
	last    *Job   // the job that acquired last
}

// Used is the amount that jobs hold.
func (s *Semaphore) Used() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.used
}

func (s *Semaphore) acquire(j *Job, amount int) error {
	deadline := time.Now().Add(s.Timeout)
	s.enqueue(j, amount)
	for pause := s.Grace - time.Since(j.began); ; pause = s.Grace {
		select {
		case err := <-j.answer:
			return err
		case <-j.ctx.Done():
			return s.dequeue(j, context.Cause(j.ctx))
		case <-time.After(pause):
		}
		s.evictFor(j)
		if !time.Now().Before(deadline) {
			return s.dequeue(j, ErrRejected)
		}
	}
}

// enqueue makes a job wait for an amount. It gets one answer, perhaps at once.
func (s *Semaphore) enqueue(j *Job, amount int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	j.wanted = amount
	if s.used < s.Size || j == s.last {
		s.grant(j)
		return
	}
	s.waiters = append(s.waiters, j)
	if len(s.waiters) <= maxWaiting {
		return
	}
	waiting := map[Client]int{}
	for _, w := range s.waiters {
		waiting[w.client]++
	}
	rejected := newestMax(s.waiters, func(w *Job) int { return waiting[w.client] })
	remove(&s.waiters, rejected)
	rejected.answer <- ErrRejected
}

// dequeue ends a job's wait with err, unless the job has its answer already.
func (s *Semaphore) dequeue(j *Job, err error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if remove(&s.waiters, j) {
		return err
	}
	return <-j.answer
}

// evictFor evicts the largest jobs of the client that holds the most, until a waiting job has what it wants. It evicts
// nothing for an ordinary client that would then hold as much itself, or two clients would keep evicting each other.
// Only a priority client evicts the jobs of another priority client.
func (s *Semaphore) evictFor(j *Job) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for slices.Contains(s.waiters, j) {
		victim := newestMax(s.holders, func(h *Job) int {
			outranked := j.client.Priority && !h.client.Priority
			isPeer := h.client.Priority == j.client.Priority
			if outranked || isPeer && s.held[h.client] > s.held[j.client]+j.wanted {
				return s.held[h.client]
			}
			return 0
		})
		if victim == nil {
			return
		}
		evicted := newestMax(s.holders, func(h *Job) int {
			if h.client != victim.client {
				return 0
			}
			return h.held
		})
		evicted.cancel(ErrEvicted)
		s.release(evicted, evicted.held) // It counts as gone already, since it will be in a moment.
	}
}

// releaseTo releases whatever a job holds beyond a total. It returns how much the job lacks of that total.
func (s *Semaphore) releaseTo(j *Job, total int) (missing int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if total < j.held {
		s.release(j, j.held-total)
	}
	return total - j.held
}

// release frees an amount of a job's, and grants what is then free to the waiting clients that hold the least.
func (s *Semaphore) release(j *Job, amount int) {
	s.add(j, -amount)
	rank := func(w *Job) int {
		if w.client.Priority {
			return s.held[w.client] - s.used - 1 // below that of any ordinary client
		}
		return s.held[w.client]
	}
	for s.used < s.Size && len(s.waiters) > 0 {
		next := slices.MinFunc(s.waiters, func(a, b *Job) int { return cmp.Compare(rank(a), rank(b)) })
		remove(&s.waiters, next)
		s.grant(next)
	}
}

func (s *Semaphore) grant(j *Job) {
	s.add(j, j.wanted)
	s.last = j
	j.answer <- nil
}

// add changes what a job holds, and forgets a job or a client that holds nothing.
func (s *Semaphore) add(j *Job, amount int) {
	if s.held == nil {
		s.held = map[Client]int{}
	}
	if j.held == 0 {
		s.holders = append(s.holders, j)
	}
	j.held += amount
	s.held[j.client] += amount
	s.used += amount
	if j.held == 0 {
		remove(&s.holders, j)
	}
	if s.held[j.client] == 0 {
		delete(s.held, j.client)
	}
}

// newestMax returns the job with the highest score above 0, or nil. On a tie it is the newest, which has the least
// work to lose.
func newestMax(jobs []*Job, score func(*Job) int) (best *Job) {
	highest := 1
	for _, j := range jobs {
		if s := score(j); s >= highest {
			best, highest = j, s
		}
	}
	return best
}

// remove deletes j from jobs, and reports whether it was there.
func remove(jobs *[]*Job, j *Job) bool {
	i := slices.Index(*jobs, j)
	if i >= 0 {
		*jobs = slices.Delete(*jobs, i, i+1)
	}
	return i >= 0
}
