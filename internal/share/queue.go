package share

import (
	"container/list"
	"context"
	"runtime"
	"sync"
	"time"
)

const (
	// quantum is the time that a client earns each time that it comes up.
	quantum = 100 * time.Microsecond
	// maxDebt bounds what a client owes, as what looks like a very long turn was a wait: for a database that hung,
	// or in a frozen process.
	maxDebt = time.Second

	// In a rush a queue rests for restRatio times as long as each turn took, but for maxRest at most.
	restRatio, maxRest = 5, 500 * time.Millisecond
	// Short rests are put together, to minRest. A queue that has rested too long makes up for it, by maxCredit at most.
	minRest, maxCredit = 5 * time.Millisecond, 50 * time.Millisecond
)

// A Queue hands out turns by deficit round robin. The clients come up in a circle. One that owes nothing gets a turn for
// its oldest job, and then owes the time that the turn took; one that owes something is passed over, and owes a little less.
// So a newcomer waits for one turn of each other client at most. A queue is safe for concurrent use.
type Queue struct {
	slots  int
	inRush func() bool

	mu        sync.Mutex // guards the fields below
	running   int
	waiting   int
	circle    list.List // of the *account of each client that waits or owes
	accounts  map[string]*account
	restUntil time.Time
	alarmSet  bool // for the end of a rest
}

type account struct {
	client  string
	debt    time.Duration
	waiters []*Job // oldest first
}

// NewQueue returns a queue that lets some turns run at once. While inRush reports true, they run a sixth of the time.
func NewQueue(slots int, inRush func() bool) *Queue {
	return &Queue{slots: slots, inRush: inRush, accounts: map[string]*account{}}
}

// join puts a job in line. It gets one answer, perhaps at once.
func (q *Queue) join(j *Job) {
	q.mu.Lock()
	defer q.mu.Unlock()
	a := q.account(j.client)
	a.waiters = append(a.waiters, j)
	q.waiting++
	q.startTurns()
}

// await waits for a job's answer. A job that has begun is never refused, since its reply may have begun too.
func (q *Queue) await(j *Job) error {
	var timeout <-chan time.Time
	if !j.hadTurn {
		timeout = time.After(Patience)
	}
	select {
	case err := <-j.answer:
		return err
	case <-j.ctx.Done():
		return q.leave(j, context.Cause(j.ctx))
	case <-timeout:
		return q.leave(j, ErrRefused)
	}
}

// leave takes a job out of the line and returns err, unless the job has its answer already.
func (q *Queue) leave(j *Job, err error) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if remove(&q.account(j.client).waiters, j) {
		q.waiting--
		return err
	}
	return <-j.answer
}

func (q *Queue) endTurn(client string, began time.Time, cost time.Duration) {
	inRush := q.inRush()
	q.mu.Lock()
	defer q.mu.Unlock()
	a := q.account(client)
	a.debt = min(a.debt+cost, maxDebt)
	if inRush {
		if earliest := began.Add(-maxCredit); q.restUntil.Before(earliest) {
			q.restUntil = earliest
		}
		q.restUntil = q.restUntil.Add((cost + min(restRatio*cost, maxRest)) / time.Duration(q.slots))
	}
	q.running--
	q.startTurns()
}

// account returns a client's account. A new one comes up last.
func (q *Queue) account(client string) *account {
	a := q.accounts[client]
	if a == nil {
		a = &account{client: client}
		q.accounts[client] = a
		q.circle.PushBack(a)
	}
	return a
}

// startTurns starts as many turns as may run now.
func (q *Queue) startTurns() {
	for q.running < q.slots && q.waiting > 0 && !q.alarmSet {
		if rest := time.Until(q.restUntil); rest > 0 {
			q.alarmSet = true
			time.AfterFunc(max(rest, minRest), q.endRest)
			return
		}
		q.running++
		q.waiting--
		q.next().answer <- nil
	}
}

func (q *Queue) endRest() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.alarmSet = false
	q.startTurns()
}

// next takes the job that is due out of the line, which must have one.
func (q *Queue) next() *Job {
	for {
		front := q.circle.Front()
		q.circle.MoveToBack(front)
		a := front.Value.(*account)
		a.debt = max(a.debt-quantum, 0)
		switch {
		case a.debt > 0:
		case len(a.waiters) == 0:
			q.circle.Remove(front)
			delete(q.accounts, a.client)
		default:
			j := a.waiters[0]
			a.waiters[0], a.waiters = nil, a.waiters[1:]
			return j
		}
	}
}

const (
	// rushRate is the number of changes a second, for each core, from which there is a rush.
	rushRate = 500
	// reviewEvery is how often that rate is measured.
	reviewEvery = 100 * time.Millisecond
)

// A Rush tells whether changes are arriving so fast that queues should rest. It is safe for concurrent use.
type Rush struct {
	count func() int64

	mu         sync.Mutex // guards the fields below
	reviewedAt time.Time
	countThen  int64
	underWay   bool
}

// NewRush watches a count of changes, which only rises.
func NewRush(count func() int64) *Rush {
	return &Rush{count: count, reviewedAt: time.Now(), countThen: count()}
}

// UnderWay reports whether there is a rush.
func (r *Rush) UnderWay() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if elapsed := time.Since(r.reviewedAt); elapsed >= reviewEvery {
		count := r.count()
		r.underWay = float64(count-r.countThen)/elapsed.Seconds() >= float64(rushRate*runtime.GOMAXPROCS(0))
		r.reviewedAt, r.countThen = time.Now(), count
	}
	return r.underWay
}
