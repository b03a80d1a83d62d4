package fair

import (
	"container/list"
	"context"
	"runtime"
	"sync"
	"time"
)

const (
	// quantum is the CPU time that a client is credited with each time that the round robin reaches it.
	quantum = 100 * time.Microsecond
	// maxDebt bounds what a client owes. What looks like a very long slice was really a wait: for a database that
	// hung, or in a frozen process.
	maxDebt = time.Second

	// In a rush a scheduler pauses for pauseRatio times as long as each slice took, but for maxPause at most.
	pauseRatio, maxPause = 5, 500 * time.Millisecond
	// Short pauses are combined into one of minPause. Time that was paused in excess is made up, to maxCredit.
	minPause, maxCredit = 5 * time.Millisecond, 50 * time.Millisecond
)

// A Scheduler hands out time slices by deficit round robin. It visits the clients in a circle. A client with no debt
// gets a slice for its oldest job, and then owes the time that the slice took. A client with a debt is skipped, and
// owes one quantum less. So a newcomer waits for at most one slice of each other client.
// A Scheduler is safe for concurrent use.
type Scheduler struct {
	slots    int
	inRush   func() bool
	priority *Scheduler // runs the jobs of priority clients, and ignores a rush

	mu         sync.Mutex // guards the fields below
	running    int
	waiting    int
	circle     list.List // of the *account of each client that waits or owes
	accounts   map[string]*account
	pauseUntil time.Time
	timerSet   bool // for the end of a pause
}

type account struct {
	client  string
	debt    time.Duration
	waiters []*Job // oldest first
}

// NewScheduler returns a scheduler that runs up to slots jobs at once. While inRush reports true, it uses only half
// of the slots, and those for a sixth of the time.
func NewScheduler(slots int, inRush func() bool) *Scheduler {
	priority := &Scheduler{slots: slots, inRush: func() bool { return false }, accounts: map[string]*account{}}
	return &Scheduler{slots: slots, inRush: inRush, priority: priority, accounts: map[string]*account{}}
}

func (s *Scheduler) slotsInRush() int { return max(1, s.slots/2) }

// enqueue makes a job wait for a slice. It gets one answer, perhaps at once.
func (s *Scheduler) enqueue(j *Job) {
	s.mu.Lock()
	defer s.mu.Unlock()
	a := s.account(j.client.Name)
	a.waiters = append(a.waiters, j)
	s.waiting++
	s.dispatch()
}

// await waits for a job's answer. A job that has had a slice never times out, since its response may have begun.
func (s *Scheduler) await(j *Job) error {
	var timeout <-chan time.Time
	if !j.hadSlice {
		timeout = time.After(Timeout)
	}
	select {
	case err := <-j.answer:
		return err
	case <-j.ctx.Done():
		return s.dequeue(j, context.Cause(j.ctx))
	case <-timeout:
		return s.dequeue(j, ErrRejected)
	}
}

// dequeue ends a job's wait with err, unless the job has its answer already.
func (s *Scheduler) dequeue(j *Job, err error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if remove(&s.account(j.client.Name).waiters, j) {
		s.waiting--
		return err
	}
	return <-j.answer
}

func (s *Scheduler) endSlice(client string, began time.Time, cost time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	a := s.account(client)
	a.debt = min(a.debt+cost, maxDebt)
	if s.inRush() {
		if earliest := began.Add(-maxCredit); s.pauseUntil.Before(earliest) {
			s.pauseUntil = earliest
		}
		s.pauseUntil = s.pauseUntil.Add((cost + min(pauseRatio*cost, maxPause)) / time.Duration(s.slotsInRush()))
	}
	s.running--
	s.dispatch()
}

// account returns a client's account. A new one is visited last.
func (s *Scheduler) account(client string) *account {
	a := s.accounts[client]
	if a == nil {
		a = &account{client: client}
		s.accounts[client] = a
		s.circle.PushBack(a)
	}
	return a
}

// dispatch starts as many slices as may run now.
func (s *Scheduler) dispatch() {
	slots := s.slots
	if s.inRush() {
		slots = s.slotsInRush()
	}
	for s.running < slots && s.waiting > 0 && !s.timerSet {
		if pause := time.Until(s.pauseUntil); pause > 0 {
			s.timerSet = true
			time.AfterFunc(max(pause, minPause), s.endPause)
			return
		}
		s.running++
		s.waiting--
		s.next().answer <- nil
	}
}

func (s *Scheduler) endPause() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.timerSet = false
	s.dispatch()
}

// next removes and returns the job that runs next. Some job must be waiting.
func (s *Scheduler) next() *Job {
	for {
		front := s.circle.Front()
		s.circle.MoveToBack(front)
		a := front.Value.(*account)
		a.debt = max(a.debt-quantum, 0)
		switch {
		case a.debt > 0:
		case len(a.waiters) == 0:
			s.circle.Remove(front)
			delete(s.accounts, a.client)
		default:
			j := a.waiters[0]
			a.waiters[0], a.waiters = nil, a.waiters[1:]
			return j
		}
	}
}

const (
	// rushLoad is the share of all cores that changes must take for there to be a rush.
	rushLoad = 0.1
	// sampleEvery is how often that share is measured.
	sampleEvery = 100 * time.Millisecond
)

// A RushDetector tells whether changes to claims need so much CPU time that the schedulers should throttle all other
// work. It is safe for concurrent use.
type RushDetector struct {
	work  func() time.Duration
	cores int

	mu        sync.Mutex // guards the fields below
	sampledAt time.Time
	workThen  time.Duration
	inRush    bool
}

// NewRushDetector watches the total CPU time that changes have taken.
func NewRushDetector(work func() time.Duration) *RushDetector {
	return &RushDetector{work: work, cores: runtime.GOMAXPROCS(0), sampledAt: time.Now(), workThen: work()}
}

// InRush reports whether there is a rush.
func (d *RushDetector) InRush() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if elapsed := time.Since(d.sampledAt); elapsed >= sampleEvery {
		work := d.work()
		d.inRush = (work-d.workThen).Seconds()/elapsed.Seconds() >= rushLoad*float64(d.cores)
		d.sampledAt, d.workThen = time.Now(), work
	}
	return d.inRush
}
