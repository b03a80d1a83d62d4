package claims

import (
	"slices"
	"time"

	"gridstake/internal/land"
	"gridstake/internal/store"
)

const (
	defaultBatchTime = 200 * time.Millisecond
	// eventTime is about what it takes to commit and apply one event. A batch counts it as time spent.
	eventTime = 20 * time.Microsecond
	// maxDeferral is how long a request may be deferred before it is shed.
	maxDeferral = 5 * time.Second
)

// A commitBatch decides the requests of one group commit. It changes nothing but its draft of the store, in which
// each request sees what those before it were granted. It belongs to the sequencer's goroutine.
//
// A batch has a time budget, which the asteroids share fairly: an asteroid is served while it has used less time than
// the batch has left. So the first busy asteroid gets half of the budget, the next one half of the rest, and so on.
// Once an asteroid has had its share, its other requests are deferred to the next batch.
//
// The deferred queue is shared by the same rule. One asteroid may fill at most half of its free space, so one
// asteroid's backlog cannot cause load shedding on the others.
type commitBatch struct {
	draft  *store.Draft
	now    time.Time // by the journal's clock; every event of the batch has it
	config *Config

	due      map[string]bool // the asteroids that still have holds that are due
	used     map[string]time.Duration
	spent    time.Duration // on all asteroids
	timeLeft time.Duration
	// The time and the events since these two have not been charged to an asteroid yet.
	chargedAt time.Time
	chargedTo land.Position

	backlogged map[string]bool // the asteroids with a request that is deferred for a second time or more
	deferred   map[string]int  // changes, by asteroid
	spaceLeft  int             // for more deferred changes

	// These are about the current request.
	deferredSince time.Time // zero if no batch has deferred it yet
	blockedOn     []string  // those of its asteroids that had no time left
}

// A rank orders deferred requests in the next batch. It depends only on a request's asteroids, so the requests for
// one asteroid stay in order of arrival, and asteroids with a backlog are served round robin.
type rank int

const (
	notReached rank = iota // The batch ran out of time before it served the asteroid, which had no backlog.
	skipped                // The same, but the asteroid had a backlog.
	served                 // The asteroid has had its share of this batch.
	ranks
)

func newCommitBatch(draft *store.Draft, now time.Time, config *Config) *commitBatch {
	b := &commitBatch{
		draft: draft, now: now, config: config,
		due: map[string]bool{}, used: map[string]time.Duration{}, timeLeft: config.BatchTime,
		chargedAt: time.Now(), chargedTo: draft.Next(),
		backlogged: map[string]bool{}, deferred: map[string]int{}, spaceLeft: 2 * config.MaxPending,
	}
	for _, asteroid := range draft.AsteroidsWithDueHolds(now) {
		b.due[asteroid] = true
	}
	return b
}

// run decides requests in order, and then releases due holds on the asteroids that no request was for.
func (b *commitBatch) run(requests []*request) (decided, deferred []*request) {
	decided = make([]*request, 0, len(requests))
	var byRank [ranks][]*request
	for _, request := range requests {
		b.deferredSince = request.deferredSince
		if !request.attempt(b) {
			decided = append(decided, request)
			continue
		}
		rank := b.deferRequest(request)
		byRank[rank] = append(byRank[rank], request)
	}

	// Nobody waits for these expiries, so they get little time: a request that arrives now waits for this commit.
	b.timeLeft = b.config.BatchTime / 4
	for asteroid := range b.due {
		b.releaseDueHolds(asteroid)
	}
	return decided, slices.Concat(byRank[:]...)
}

// mayDecide reports whether a change on some asteroids may be decided now. Each must have time left after releasing
// its due holds, so that no decision depends on a hold that has expired.
func (b *commitBatch) mayDecide(asteroids ...string) bool {
	b.blockedOn = b.blockedOn[:0]
	for _, asteroid := range asteroids {
		if b.due[asteroid] {
			b.releaseDueHolds(asteroid)
		}
		if !b.hasTime(asteroid) || b.due[asteroid] {
			b.blockedOn = append(b.blockedOn, asteroid)
		}
	}
	if len(b.blockedOn) > 0 {
		b.chargedAt = time.Now() // No asteroid is charged for skipping over a backlog.
	}
	return len(b.blockedOn) == 0
}

func (b *commitBatch) hasTime(asteroid string) bool { return b.used[asteroid] < b.timeLeft }

// mayDefer reports whether the current request, which may not be decided now, can wait for the next batch.
// If not, it is shed: this is load shedding for one asteroid, while queue.add does it for the whole registry.
func (b *commitBatch) mayDefer() bool {
	inTime := b.deferredSince.IsZero() || b.chargedAt.Sub(b.deferredSince) < maxDeferral
	isFull := func(asteroid string) bool { return b.deferred[asteroid] >= b.spaceLeft }
	return inTime && !slices.ContainsFunc(b.blockedOn, isFull)
}

// deferRequest counts the current request as deferred, and returns its rank in the next batch.
func (b *commitBatch) deferRequest(r *request) (worst rank) {
	for _, asteroid := range b.blockedOn {
		b.deferred[asteroid] += r.changes
		if !r.deferredSince.IsZero() {
			b.backlogged[asteroid] = true
		}
		if b.used[asteroid] > 0 {
			worst = served
		} else if b.backlogged[asteroid] {
			worst = max(worst, skipped)
		}
	}
	b.spaceLeft -= r.changes
	if r.deferredSince.IsZero() {
		r.deferredSince = b.chargedAt
		b.config.OnDefer()
	}
	return worst
}

// charge counts the work since the last charge against the batch, and against an asteroid.
func (b *commitBatch) charge(asteroid string) {
	now, next := time.Now(), b.draft.Next()
	took := now.Sub(b.chargedAt) + time.Duration(max(0, next-b.chargedTo))*eventTime // A rollback refunds nothing.
	b.chargedAt, b.chargedTo = now, next
	b.timeLeft -= took
	b.spent += took
	b.used[asteroid] += took
}

// releaseDueHolds does so on one asteroid, for as long as that has time left.
func (b *commitBatch) releaseDueHolds(asteroid string) {
	if !b.hasTime(asteroid) {
		return
	}
	for hold := range b.draft.DueHolds(asteroid, b.now) {
		if !b.hasTime(asteroid) {
			return
		}
		b.expire(hold)
		b.charge(asteroid)
	}
	delete(b.due, asteroid)
}

// freeCapacity releases due holds, on any asteroid, until the registry can take some more claims.
func (b *commitBatch) freeCapacity(claims int) {
	if len(b.due) == 0 || b.checkCapacity(claims) == nil {
		return
	}
	for asteroid := range b.due {
		for hold := range b.draft.DueHolds(asteroid, b.now) {
			if b.expire(hold); b.checkCapacity(claims) == nil {
				return
			}
		}
		delete(b.due, asteroid)
	}
}

func (b *commitBatch) isDue(claim land.Claim) bool {
	return claim.IsHold() && !b.now.Before(claim.ExpiresAt)
}

func (b *commitBatch) expire(hold land.Claim) { b.free(hold, land.Expired, Actor{}) }

// grant gives a claim its id, and makes it live.
func (b *commitBatch) grant(claim land.Claim, by Actor) Decision {
	claim.ID = b.draft.Next()
	b.draft.Add(land.Event{Type: land.Staked, At: b.now, By: by.Name, Claim: claim})
	return Decision{Claim: claim}
}

// free ends a live claim.
func (b *commitBatch) free(claim land.Claim, reason land.Reason, by Actor) {
	b.draft.Add(land.Event{Type: land.Released, At: b.now, By: by.Name, Claim: claim, Reason: reason})
}
