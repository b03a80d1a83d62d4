// Package fair is fair scheduling of a server's CPU time and memory among its clients. A client may use everything
// while nobody else wants it. When somebody does, the client that uses the most is throttled.
//
// Each request that may be expensive is a [Job]. A job reserves what it holds, such as memory, from a [Semaphore], and
// computes in time slices that it gets from a [Scheduler]. Changes to claims are not jobs: they always come first, and
// while a [RushDetector] reports a rush of them, the schedulers leave them most of the CPU.
package fair

import (
	"context"
	"errors"
	"time"
)

const (
	// Timeout is how long a job waits for its first time slice.
	Timeout = 10 * time.Second
	// timeSlice is how long a job may keep computing before Schedule lets other jobs go first.
	timeSlice = 5 * time.Millisecond
	// longWait is the shortest wait that counts as throttling.
	longWait = 100 * time.Millisecond
)

var (
	// ErrRejected is load shedding: the job did not get its reservation, or its first time slice, in time.
	ErrRejected = errors.New("too many large requests or feeds are under way")
	// ErrEvicted is the cause of the context of a job whose reservation was given to another client.
	ErrEvicted = errors.New("this client was using the most of the server, so its request was cancelled")
)

// A Throttling is how a job was held back for other work. It is empty for a job that was not.
type Throttling string

// The kinds of throttling, from the mildest to the harshest. Their values are the labels of a metric.
const (
	Delayed  Throttling = "waited"
	Rejected Throttling = "refused"
	Evicted  Throttling = "stopped"
)

// A Client is who a job is for. Clients get equal shares, however many jobs each has.
type Client struct {
	Name     string
	Priority bool // its jobs do not wait behind those of ordinary clients, and are not throttled in a rush
}

// A Job is one piece of work for one client. It belongs to one goroutine, which must call Done.
type Job struct {
	ctx        context.Context
	cancel     context.CancelCauseFunc
	client     Client
	semaphore  *Semaphore
	began      time.Time
	answer     chan error // ends a wait for a semaphore or a scheduler: with nil if the job got what it asked for
	throttling Throttling

	held, wanted int // of the semaphore, whose mutex guards them

	scheduler  *Scheduler // whose time slice the job has now, or nil
	sliceBegan time.Time
	charged    time.Duration // to this slice, beyond the time that it takes
	hadSlice   bool
}

// NewJob returns a job that holds nothing so far. Its semaphore may be nil if it never calls Reserve.
func NewJob(ctx context.Context, client Client, semaphore *Semaphore) *Job {
	j := &Job{client: client, semaphore: semaphore, began: time.Now(), answer: make(chan error, 1)}
	j.ctx, j.cancel = context.WithCancelCause(ctx)
	return j
}

// Context ends when the job's client has gone, or the job is evicted. All its work must then stop soon.
func (j *Job) Context() context.Context { return j.ctx }

// Reserve sets how much of its semaphore the job holds, by acquiring or releasing the difference.
// Acquiring may have to wait, so it ends the job's time slice.
func (j *Job) Reserve(total int) error {
	if j.semaphore == nil {
		return nil
	}
	missing := j.semaphore.releaseTo(j, total)
	if missing == 0 {
		return nil
	}
	j.Yield()
	asked := time.Now()
	return j.noteWait(asked, j.semaphore.acquire(j, missing))
}

// Schedule waits for a time slice, in which the job may compute. The slice lasts until Yield, or until a later call
// finds that it is used up. A job should yield before it waits for its client.
func (j *Job) Schedule(s *Scheduler) error {
	if j.ctx.Err() != nil {
		return context.Cause(j.ctx)
	}
	if j.client.Priority {
		s = s.priority
	}
	if j.scheduler == s && time.Since(j.sliceBegan) < timeSlice {
		return nil
	}
	// The job joins the queue before it yields, so that it runs on if its client is still the next in order.
	asked := time.Now()
	s.enqueue(j)
	j.Yield()
	if err := j.noteWait(asked, s.await(j)); err != nil {
		return err
	}
	j.scheduler, j.sliceBegan, j.hadSlice = s, time.Now(), true
	return nil
}

// Charge adds CPU time to the current slice. It is for work that follows the slice and that no clock can measure,
// such as a write that may also wait for the client.
func (j *Job) Charge(cost time.Duration) { j.charged += cost }

// Yield ends the job's time slice, if it has one.
func (j *Job) Yield() {
	if j.scheduler != nil {
		j.scheduler.endSlice(j.client.Name, j.sliceBegan, time.Since(j.sliceBegan)+j.charged)
		j.scheduler, j.charged = nil, 0
	}
}

// Done releases all that the job holds, and returns the harshest throttling that it met.
func (j *Job) Done() Throttling {
	j.Yield()
	_ = j.Reserve(0) // Releasing cannot fail.
	j.cancel(nil)
	if errors.Is(context.Cause(j.ctx), ErrEvicted) {
		return Evicted
	}
	return j.throttling
}

// noteWait records a wait that has ended with err, and returns err.
func (j *Job) noteWait(asked time.Time, err error) error {
	if errors.Is(err, ErrRejected) {
		j.throttling = Rejected
	} else if j.throttling == "" && time.Since(asked) >= longWait {
		j.throttling = Delayed
	}
	return err
}
