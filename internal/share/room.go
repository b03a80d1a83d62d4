package share

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"
)

// maxWaiting jobs may wait for one room. Past that, the client with the most of them has its latest refused.
const maxWaiting = 256

// A Room is an amount of something that jobs hold, such as bytes of memory or open feeds. It is safe for concurrent use.
//
// Any job gets what it asks for until the room is full. The last to get some may thus go over the size, and may
// go on taking more. So a large job never waits behind small ones, jobs that each hold a part and want more cannot
// deadlock, and all jobs together hold at most the size and one job's amount.
type Room struct {
	Size     int
	Grace    time.Duration // how old a job must be before others are stopped for it, as they may end by themselves
	Patience time.Duration // how long a job waits before it is refused

	mu      sync.Mutex // guards the fields below, and each job's held and wanted
	used    int
	held    map[string]int // by client
	holders []*Job         // oldest first
	waiters []*Job         // oldest first. There are none unless the room is full.
	last    *Job           // that got some
}

// Used is the amount that jobs hold.
func (r *Room) Used() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.used
}

func (r *Room) take(j *Job, amount int) error {
	deadline := time.Now().Add(r.Patience)
	r.join(j, amount)
	for pause := r.Grace - time.Since(j.began); ; pause = r.Grace {
		select {
		case err := <-j.answer:
			return err
		case <-j.ctx.Done():
			return r.leave(j, context.Cause(j.ctx))
		case <-time.After(pause):
		}
		r.makeWayFor(j)
		if !time.Now().Before(deadline) {
			return r.leave(j, ErrRefused)
		}
	}
}

// join puts a job in line. It gets one answer, perhaps at once.
func (r *Room) join(j *Job, amount int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	j.wanted = amount
	if r.used < r.Size || j == r.last {
		r.grant(j)
		return
	}
	r.waiters = append(r.waiters, j)
	if len(r.waiters) <= maxWaiting {
		return
	}
	waiting := map[string]int{}
	for _, w := range r.waiters {
		waiting[w.client]++
	}
	refused := latestMax(r.waiters, func(w *Job) int { return waiting[w.client] })
	remove(&r.waiters, refused)
	refused.answer <- ErrRefused
}

// leave takes a job out of the line and returns err, unless the job has its answer already.
func (r *Room) leave(j *Job, err error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if remove(&r.waiters, j) {
		return err
	}
	return <-j.answer
}

// makeWayFor stops the largest jobs of the client with the most, until a waiting job has what it wants.
// It stops none for a client that would then have as much itself, or two clients would stop each other by turns.
func (r *Room) makeWayFor(j *Job) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for slices.Contains(r.waiters, j) {
		most := latestMax(r.holders, func(h *Job) int { return r.held[h.client] }).client
		if r.held[most] <= r.held[j.client]+j.wanted {
			return
		}
		stopped := latestMax(r.holders, func(h *Job) int {
			if h.client != most {
				return 0
			}
			return h.held
		})
		stopped.cancel(ErrStopped)
		r.shrink(stopped, 0) // It counts as gone already, since it will be in a moment.
	}
}

func (r *Room) keep(j *Job, amount int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if amount < j.held {
		r.shrink(j, amount)
	}
}

// shrink leaves a job with an amount. What is then free goes to the waiting clients that have the least.
func (r *Room) shrink(j *Job, amount int) {
	r.add(j, amount-j.held)
	for r.used < r.Size && len(r.waiters) > 0 {
		next := slices.MinFunc(r.waiters, func(a, b *Job) int { return cmp.Compare(r.held[a.client], r.held[b.client]) })
		remove(&r.waiters, next)
		r.grant(next)
	}
}

func (r *Room) grant(j *Job) {
	r.add(j, j.wanted)
	r.last = j
	j.answer <- nil
}

// add changes what a job holds, and forgets a job or a client that holds nothing.
func (r *Room) add(j *Job, amount int) {
	if r.held == nil {
		r.held = map[string]int{}
	}
	if j.held == 0 {
		r.holders = append(r.holders, j)
	}
	j.held += amount
	r.held[j.client] += amount
	r.used += amount
	if j.held == 0 {
		remove(&r.holders, j)
	}
	if r.held[j.client] == 0 {
		delete(r.held, j.client)
	}
}

// latestMax returns the job with the highest score, and on a tie the latest, which has the least work to lose.
func latestMax(jobs []*Job, score func(*Job) int) (best *Job) {
	highest := 0
	for _, j := range jobs {
		if s := score(j); s >= highest {
			best, highest = j, s
		}
	}
	return best
}

// remove reports whether a job was among some, and takes it out.
func remove(jobs *[]*Job, j *Job) bool {
	i := slices.Index(*jobs, j)
	if i >= 0 {
		*jobs = slices.Delete(*jobs, i, i+1)
	}
	return i >= 0
}
