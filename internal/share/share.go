// Package share divides a server among its clients. A client may use everything while nobody else wants it, and
// when somebody does, whoever has the most gives way.
//
// A piece of work is a [Job]. What it holds, such as memory, it takes from a [Room]: when that is full, the client with
// the most loses a job to one with less. It computes in turns, which it gets from a [Queue]: there the clients get equal
// time, however many jobs each has. Changes to claims take no part in this, and every queue rests while there is a [Rush].
package share

import (
	"context"
	"errors"
	"time"
)

const (
	// Patience is how long a job waits for its first turn.
	Patience = 10 * time.Second
	// timeSlice is how long a job that asks for another turn may go on with the one that it has.
	timeSlice = 5 * time.Millisecond
	// longWait is the shortest wait that counts as giving way.
	longWait = 100 * time.Millisecond
)

var (
	// ErrRefused is for a job that found no room, or got no first turn, in time.
	ErrRefused = errors.New("the server is busy")
	// ErrStopped is the cause of the context of a job that lost its room.
	ErrStopped = errors.New("this client had the most, and gave way to another")
)

// A Way is how a job gave way to other work. It is empty for a job that did not.
type Way string

// The ways, from the mildest to the harshest.
const (
	Waited  Way = "waited"
	Refused Way = "refused"
	Stopped Way = "stopped"
)

// A Job is one piece of work for one client. It belongs to one goroutine, which must call Done.
type Job struct {
	ctx     context.Context
	cancel  context.CancelCauseFunc
	client  string
	room    *Room
	began   time.Time
	answer  chan error // ends a wait in a room or a queue: with nil if the job got what it asked for
	gaveWay Way

	held, wanted int // of the room, which guards them

	queue     *Queue // whose turn the job has now, or nil
	turnBegan time.Time
	charged   time.Duration // for this turn, beyond the time that it takes
	hadTurn   bool
}

// NewJob returns a job that has nothing so far. Its room may be nil if it never calls Take.
func NewJob(ctx context.Context, client string, room *Room) *Job {
	j := &Job{client: client, room: room, began: time.Now(), answer: make(chan error, 1)}
	j.ctx, j.cancel = context.WithCancelCause(ctx)
	return j
}

// Context ends when the job's client has gone, or the job has lost its room. All its work must then stop soon.
func (j *Job) Context() context.Context { return j.ctx }

// Take waits for an amount of the job's room, which adds to what the job has. It ends any turn first.
func (j *Job) Take(amount int) error {
	j.Yield()
	asked := time.Now()
	return j.noteWait(asked, j.room.take(j, amount))
}

// Keep gives back all but an amount of the room.
func (j *Job) Keep(amount int) {
	if j.room != nil {
		j.room.keep(j, amount)
	}
}

// Turn waits until the job may compute. The turn lasts until Yield, or until the next call, which lets others go
// first if they are due. A job should have no turn while it waits for its client.
func (j *Job) Turn(q *Queue) error {
	if j.ctx.Err() != nil {
		return context.Cause(j.ctx)
	}
	if j.queue == q && time.Since(j.turnBegan) < timeSlice {
		return nil
	}
	// It joins the line before it yields, so that it keeps the turn if its client is still the first that is due.
	asked := time.Now()
	q.join(j)
	j.Yield()
	if err := j.noteWait(asked, q.await(j)); err != nil {
		return err
	}
	j.queue, j.turnBegan, j.hadTurn = q, time.Now(), true
	return nil
}

// Charge adds to the time of this turn, for work that follows it and that no clock can measure,
// such as a write that may also wait for the client.
func (j *Job) Charge(cost time.Duration) { j.charged += cost }

// Queue returns the queue whose turn the job has now, or nil.
func (j *Job) Queue() *Queue { return j.queue }

// Yield ends the job's turn, if it has one.
func (j *Job) Yield() {
	if j.queue != nil {
		j.queue.endTurn(j.client, j.turnBegan, time.Since(j.turnBegan)+j.charged)
		j.queue, j.charged = nil, 0
	}
}

// Done gives back all that the job has, and returns the harshest way in which it gave way.
func (j *Job) Done() Way {
	j.Yield()
	j.Keep(0)
	j.cancel(nil)
	if errors.Is(context.Cause(j.ctx), ErrStopped) {
		return Stopped
	}
	return j.gaveWay
}

// noteWait remembers a wait that has ended with err, and returns err.
func (j *Job) noteWait(asked time.Time, err error) error {
	if errors.Is(err, ErrRefused) {
		j.gaveWay = Refused
	} else if j.gaveWay == "" && time.Since(asked) >= longWait {
		j.gaveWay = Waited
	}
	return err
}
