package claims

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"gridstake/internal/journal"
	"gridstake/internal/land"
	"gridstake/internal/store"
)

const (
	// tick is how often an idle sequencer looks for other replicas' events, or tries a failed journal again.
	tick = 100 * time.Millisecond
	// expiryPoll is how often it looks for holds that are due. That takes a commit, as the time is read under the lock.
	expiryPoll = 250 * time.Millisecond
	// commitTimeout outlasts the wait for a replica that froze while it held the journal's lock.
	commitTimeout = 5 * time.Second
	// maxCatchUps is how many times a replica that is behind reads on without the journal's lock, before it takes it
	// anyway.
	maxCatchUps = 5
	// These bound gather. A larger batch would save little more per change, and cores would sit idle during its commit.
	maxYields, enoughForABatch = 8, 128
	// maxStepBack is the largest step back of the journal's clock that is smoothed over, such as a correction by NTP or
	// a failover to a host whose clock is a little behind. After a larger one, the earlier time was probably the wrong
	// one.
	maxStepBack = 2 * time.Second
)

// The sequencer is the one goroutine that writes to the journal and the store. It alone uses its own fields.
// From top to bottom, this file is its loop, a commit, catching up with other replicas, and recovery from a failure.
type sequencer struct {
	config  Config
	journal journal.Journal
	queue   *queue
	health  *health
	recent  *recent
	store   *store.Store
	work    *atomic.Int64

	head        land.Revision // of the last event in store
	headAt      time.Time     // that event's time
	syncedAt    time.Time     // when the store was last known to have every event
	committedAt time.Time     // when the last commit ended
	expiring    bool          // holds may be due, so a commit is needed even if no request waits
	events      []land.Event  // of the last commit; the next reuses their memory

	exit error // ErrNeedsTokens, once another replica has written an event that this one must not serve

	failureLog, clockLog rate.Sometimes // rate-limit the log of lasting problems
}

func (r *Registry) newSequencer(state loaded) *sequencer {
	return &sequencer{
		config: r.config, journal: r.journal, queue: r.queue, health: r.health, recent: r.recent, work: &r.work,
		store: state.store, head: state.head, headAt: state.headAt,
		failureLog: rate.Sometimes{Interval: remindEvery}, clockLog: rate.Sometimes{Interval: remindEvery},
	}
}

// open makes the first commit. Nothing is served from a shared journal until a write after its rows is durable.
func (s *sequencer) open(ctx context.Context) error {
	if !s.journal.Shared() || s.head.Position == 0 {
		// What was loaded is durable. If the journal takes no writes, the sequencer goes on trying.
		_ = s.serve(nil)
		return nil
	}
	for {
		err := s.ensureDurable()
		if err == nil || isFatal(err) || errors.Is(err, journal.ErrDiverged) {
			return err
		}
		s.failureLog.Do(func() { s.config.Log.Error("serving nothing until the journal takes a write", "error", err) })
		if err := sleep(ctx, retryStartEvery); err != nil {
			return err
		}
	}
}

// run serves until ctx ends, and then answers all that was accepted.
func (s *sequencer) run(ctx context.Context) error {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for ctx.Err() == nil && s.exit == nil {
		select {
		case <-s.queue.wake:
			s.gather()
			s.step()
		case <-ticker.C:
			s.onTick()
		case <-ctx.Done():
		}
	}
	s.queue.close()
	for !s.queue.isEmpty() {
		s.step()
	}
	return s.exit
}

// gather lets the handlers that are ready to run join the batch, for as long as some do.
// Unlike a timer, this costs nothing on a server that is not busy.
func (s *sequencer) gather() {
	before := -1
	for range maxYields {
		depth := s.queue.depth()
		if depth == before || depth >= enoughForABatch {
			return
		}
		before = depth
		runtime.Gosched()
	}
}

// onTick does the periodic work: it retries a failed journal, releases due holds, and reads what other replicas wrote.
func (s *sequencer) onTick() {
	halted := s.health.isHalted()
	switch {
	case s.health.unhealthy.Load():
		if !halted {
			s.resume()
		}
	case !halted && time.Since(s.committedAt) >= expiryPoll && s.store.Holds() > 0:
		s.expiring = true
		s.step()
	case s.isBehindBy(tick / 2):
		s.noteFailure(s.sync())
	}
}

// step makes one round trip to the journal, which all the waiting requests and readers share.
func (s *sequencer) step() {
	requests, readers := s.queue.take()
	if s.health.unhealthy.Load() && s.health.unavailable() == nil {
		s.resume()
	}
	if err := s.health.unavailable(); err != nil {
		answerAll(requests, err)
		requests, s.expiring = nil, false
	}

	err := s.health.checkCurrent()
	switch {
	case len(requests) > 0 || s.expiring:
		err = s.serve(requests)
	case err == nil && readers != nil:
		err = s.sync()
		s.noteFailure(err)
	}

	if readers == nil {
		return
	}
	if err != nil {
		err = errFailing
	}
	readers.end(err)
}

// serve commits a batch, and answers the requests that it decided.
// If the commit fails, all the requests fail: a rejection may rest on a grant that is not stored.
func (s *sequencer) serve(requests []*request) error {
	started := time.Now()
	decided, deferred, err := s.commit(requests)
	if err != nil {
		s.noteFailure(err)
		s.expiring = false
		answerAll(requests, errUncertain)
		return err
	}
	if len(decided) > 0 {
		s.config.OnCommit(changesIn(decided), time.Since(started))
	}
	s.queue.putBack(deferred)
	answerAll(decided, nil)
	if s.expiring {
		s.queue.signal()
	}
	return nil
}

func answerAll(requests []*request, err error) {
	for _, r := range requests {
		r.answer(err)
	}
}

// commit runs a batch under the journal's lock, and applies its events once they are durable.
// A crash in between leaves events that nobody was told of, and that the next start replays.
func (s *sequencer) commit(requests []*request) (decided, deferred []*request, err error) {
	// A replica that is far behind must not keep the others waiting while it catches up.
	for try := 0; try < maxCatchUps && s.isBehindBy(2*tick); try++ {
		if err := s.sync(); err != nil {
			return nil, nil, err
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), commitTimeout)
	defer cancel()
	err = s.journal.Append(ctx, s.head, func(missed []land.Event, now time.Time) []land.Event {
		if s.applyOthers(missed) != nil {
			return nil
		}
		batch := newCommitBatch(s.store.Draft(s.events), s.timeAfter(s.headAt, now), &s.config)
		decided, deferred = batch.run(requests)
		s.work.Add(int64(batch.spent))
		s.events, s.expiring = batch.draft.Events(), len(batch.due) > 0
		return s.events
	})
	if err = cmp.Or(s.exit, err); err != nil {
		return nil, nil, err
	}
	s.apply(s.events)
	for i := range s.events {
		if e := &s.events[i]; e.Type == land.Released {
			s.config.OnRelease(e.Reason)
		}
	}
	s.committedAt = time.Now()
	s.syncedAt = s.committedAt
	return decided, deferred, nil
}

// timeAfter returns the time of the commit that follows one made at last, when the journal's clock says now.
func (s *sequencer) timeAfter(last, now time.Time) time.Time {
	now = wholeMilliseconds(now)
	if !now.Before(last) {
		return now
	}
	if last.Sub(now) <= maxStepBack {
		return last
	}
	s.clockLog.Do(func() {
		s.config.Log.Warn("the clock has been set back; rules and stamps follow it", "last_event", last, "now", now)
	})
	return now
}

func wholeMilliseconds(t time.Time) time.Time { return time.UnixMilli(t.UnixMilli()).UTC() }

// apply shows durable events to readers, all at once, and then to the feed.
func (s *sequencer) apply(events []land.Event) {
	if len(events) == 0 {
		return
	}
	s.store.Apply(events)
	s.recent.add(events)
	last := &events[len(events)-1]
	s.head, s.headAt = last.Revision, last.At
}

// applyOthers applies events that were read from the journal, unless this server must not serve them.
func (s *sequencer) applyOthers(events []land.Event) error {
	if s.exit = cmp.Or(s.exit, s.config.checkActors(events)); s.exit == nil {
		s.apply(events)
	}
	return s.exit
}

// isBehindBy reports whether other replicas may have been appending for some time without this one looking.
func (s *sequencer) isBehindBy(d time.Duration) bool {
	return s.journal.Shared() && time.Since(s.syncedAt) >= d
}

// sync applies what other replicas have committed, without the journal's lock.
func (s *sequencer) sync() error {
	head, err := s.journalHead()
	if err != nil {
		return err
	}
	return s.syncTo(head)
}

func (s *sequencer) journalHead() (land.Revision, error) {
	ctx, cancel := context.WithTimeout(context.Background(), commitTimeout)
	defer cancel()
	return s.journal.Head(ctx, s.head)
}

// syncTo applies the events up to a head that the journal has just had.
func (s *sequencer) syncTo(head land.Revision) error {
	started := time.Now()
	// This may take long after an outage, so it has no deadline but the driver's own for each page.
	for chunk, err := range journal.Chunks(context.Background(), s.journal, s.head, head, journal.BetweenCommits) {
		if err == nil {
			err = s.applyOthers(chunk)
		}
		if err != nil {
			return err
		}
	}
	s.syncedAt = started
	return nil
}

// noteFailure marks the registry as unhealthy if the journal has failed.
func (s *sequencer) noteFailure(err error) {
	if err == nil {
		return
	}
	wasUnhealthy := s.health.unhealthy.Swap(true)
	if !s.health.haltIfFatal(err) && !wasUnhealthy {
		s.config.Log.Error("the journal failed", "error", err)
	}
	// If it hangs, nobody should wait for a second try. A registry that has halted makes none.
	if errors.Is(err, context.DeadlineExceeded) || s.health.isHalted() {
		s.health.startOutage(errFailing)
	}
}

// resume tries to make the registry healthy again. Until it succeeds, requests fail at once.
func (s *sequencer) resume() {
	switch err := s.ensureDurable(); {
	case err == nil:
		s.health.restore()
		s.config.Log.Info("the journal takes writes again", "position", s.head.Position)
	case s.health.haltIfFatal(err):
	case !errors.Is(err, journal.ErrDiverged):
		s.health.startOutage(errFailing)
		s.failureLog.Do(func() { s.config.Log.Error("the journal is still failing", "error", err) })
	case !errors.Is(s.health.unavailable(), errLostEvents):
		s.health.startOutage(errLostEvents)
		s.config.Log.Error("serving nothing: bring back the journal that had these events, "+
			"or restart this server to accept their loss", "error", err)
	}
}

// ensureDurable makes all the journal's rows durable, and then applies them. A row that can be read may not be durable:
// a failed commit may have left it, and a database that restarts shows commits that no standby has acknowledged.
// A commit without a row waits for neither disk nor standby, so ensureDurable commits a no-op event.
func (s *sequencer) ensureDurable() error {
	head, err := s.journalHead()
	if err != nil {
		return err
	}
	// Reading first keeps a no-op from being appended after rows that are corrupt or newer.
	last := land.Event{Revision: s.head, At: s.headAt}
	for e, err := range journal.Between(context.Background(), s.journal, s.head, head) {
		if err != nil {
			return err
		}
		last = e
	}

	ctx, cancel := context.WithTimeout(context.Background(), commitTimeout)
	defer cancel()
	err = s.journal.Append(ctx, head, func(missed []land.Event, now time.Time) []land.Event {
		if len(missed) > 0 {
			last = missed[len(missed)-1]
		}
		noop := []land.Event{{Type: land.Noop, At: s.timeAfter(last.At, now)}}
		head = journal.Seal(last.Revision, noop)
		return noop
	})
	if err != nil {
		return err
	}
	return s.syncTo(head)
}
