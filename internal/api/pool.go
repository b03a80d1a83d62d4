package api

import (
	"cmp"
	"context"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"gridstake/internal/api/problem"
)

const (
	mib = 1 << 20
	// modestJob is the most memory that a job may need and still stay out of the way of the largest.
	modestJob = 8 * mib
	// maxWaiting jobs wait for room in a lane, for at most patience. Any more are turned away at once.
	maxWaiting = 64
)

// The pool bounds what large jobs may take from the rest of the service. It has two kinds of room.
// Memory is held from start to end. A core is held only while computing, and never while waiting for a client,
// so a slow client holds up nobody, and long replies take turns chunk by chunk.
type pool struct {
	cores                         chan struct{} // half of them, which leaves the rest to the rush and to small boards
	large, modest, batches, pages *lane
}

func newPool() *pool {
	return &pool{
		cores:   make(chan struct{}, max(1, runtime.GOMAXPROCS(0)/2)),
		large:   newLane(192 * mib),
		modest:  newLane(64 * mib),
		batches: newLane(64 * mib),
		pages:   newLane(96 * mib),
	}
}

// A lane is memory that is handed out first come, first served.
type lane struct {
	size    int
	room    *semaphore.Weighted
	waiting atomic.Int32
}

func newLane(size int) *lane { return &lane{size: size, room: semaphore.NewWeighted(int64(size))} }

var errPoolFull = problem.Overloaded.Errorf("too many large jobs are under way")

// A job is one request's share of the pool. It starts with nothing, as small jobs stay.
type job struct {
	pool    *pool
	ctx     context.Context
	lane    *lane
	memory  int
	hasCore bool
}

func (p *pool) job(ctx context.Context) *job { return &job{pool: p, ctx: ctx} }

// enter waits for memory and then for a core. A job that has memory already keeps just that.
func (j *job) enter(memory int) error {
	if err := j.reserve(j.pool.laneFor(memory), memory); err != nil {
		return err
	}
	return j.compute()
}

func (p *pool) laneFor(memory int) *lane {
	if memory <= modestJob {
		return p.modest
	}
	return p.large
}

// reserve waits for memory, once: a job that held some while it waited for more could deadlock with another.
func (j *job) reserve(l *lane, memory int) error {
	if j.lane != nil {
		return nil
	}
	memory = min(memory, l.size)
	if !l.room.TryAcquire(int64(memory)) {
		defer l.waiting.Add(-1)
		if l.waiting.Add(1) > maxWaiting {
			return errPoolFull
		}
		ctx, cancel := context.WithTimeout(j.ctx, patience)
		defer cancel()
		if l.room.Acquire(ctx, int64(memory)) != nil {
			return cmp.Or(j.ctx.Err(), error(errPoolFull))
		}
	}
	j.lane, j.memory = l, memory
	return nil
}

// keep gives back all but some of the job's memory.
func (j *job) keep(memory int) {
	if memory < j.memory {
		j.lane.room.Release(int64(j.memory - memory))
		j.memory = memory
	}
}

// compute waits for a core, if the job is large enough to have memory.
func (j *job) compute() error {
	if j.lane == nil || j.hasCore {
		return nil
	}
	select {
	case j.pool.cores <- struct{}{}:
		j.hasCore = true
		return nil
	case <-j.ctx.Done():
		return j.ctx.Err()
	}
}

// yield gives up the job's core, and reports whether it had one.
func (j *job) yield() bool {
	had := j.hasCore
	if j.hasCore = false; had {
		<-j.pool.cores
	}
	return had
}

func (j *job) done() {
	j.yield()
	j.keep(0)
}
