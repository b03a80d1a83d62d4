package claims

import (
	"slices"
	"time"

	"gridstake/internal/land"
	"gridstake/internal/store"
)

const (
	defaultRoundTime = 200 * time.Millisecond
	// eventTime is about what it takes to commit and apply one event. A round counts it as time spent.
	eventTime = 20 * time.Microsecond
	// maxPutOff is how long a request may be put off, before it is shed.
	maxPutOff = 5 * time.Second
)

// A round decides the requests of one commit. It touches nothing but its draft,
// in which each request sees what those before it were granted.
//
// A round has one bound, its time, which the asteroids share: an asteroid has a turn for as long as it has used less
// than the round has left. So one alone can take half of the round, and leaves the rest to the others. A request for an
// asteroid whose turn is over is put off to the next round. Releasing the holds that are due is work like any other,
// and an asteroid does that first.
//
// The room for changes that are put off is shared in the same way: an asteroid may have more wait for as long as it has
// fewer waiting than there is room left. So one backlog does not get the requests of other asteroids shed.
type round struct {
	draft  *store.Draft
	now    time.Time // by the journal's clock; every event of the round has it
	config *Config

	due     map[string]bool // the asteroids that still have holds that are due
	backlog map[string]bool // those with a request that is put off again
	used    map[string]time.Duration
	left    time.Duration
	// The work since these has not been charged to any asteroid yet.
	lapStart time.Time
	lapNext  land.Position

	waiting map[string]int // changes that are put off
	room    int            // for more of them

	// These are about the request in hand.
	putOffSince time.Time // zero if no round has put it off yet
	waitsOn     []string  // those of its asteroids that had no turn
	line        line      // where it would wait
}

// A line is where a request waits for the next round, which takes the lines in order. The line depends on the
// request's asteroid, so the requests for one asteroid stay in order, and asteroids with a backlog take turns.
type line int

const (
	newcomers line = iota // The round ended before it reached the asteroid, which had no backlog.
	skipped               // The same, but it had one.
	served                // The asteroid has had its turn.
	lines
)

func newRound(draft *store.Draft, now time.Time, config *Config) *round {
	r := &round{
		draft: draft, now: now, config: config,
		due: map[string]bool{}, backlog: map[string]bool{}, used: map[string]time.Duration{}, left: config.RoundTime,
		lapStart: time.Now(), lapNext: draft.Next(),
		waiting: map[string]int{}, room: 2 * config.MaxPending,
	}
	for _, asteroid := range draft.AsteroidsWithDueHolds(now) {
		r.due[asteroid] = true
	}
	return r
}

// run decides requests in order, and then releases the holds that are due where nobody has asked for anything.
func (r *round) run(requests []*request) (decided, putOff []*request) {
	decided = make([]*request, 0, len(requests))
	var waitingIn [lines][]*request
	for _, request := range requests {
		r.putOffSince = request.putOffSince
		if !request.attempt(r) {
			decided = append(decided, request)
			continue
		}
		if request.putOffSince.IsZero() {
			request.putOffSince = r.lapStart
			r.config.OnGiveWay()
		}
		for _, asteroid := range r.waitsOn {
			r.waiting[asteroid] += request.changes
		}
		r.room -= request.changes
		waitingIn[r.line] = append(waitingIn[r.line], request)
	}

	// Nobody waits for these expiries, so they get little time: a request that arrives now waits for this commit.
	r.left = r.config.RoundTime / 4
	for asteroid := range r.due {
		r.takeTurn(asteroid)
	}
	return decided, slices.Concat(waitingIn[:]...)
}

// takeTurn reports whether a change on some asteroids may be decided now: each has time left, and no hold that is due.
func (r *round) takeTurn(asteroids ...string) bool {
	r.waitsOn = r.waitsOn[:0]
	for _, asteroid := range asteroids {
		if r.due[asteroid] {
			r.releaseDueHolds(asteroid)
		}
		if r.used[asteroid] >= r.left || r.due[asteroid] {
			r.waitsOn = append(r.waitsOn, asteroid)
		}
	}
	if len(r.waitsOn) == 0 {
		return true
	}
	r.chooseLine()
	r.lapStart = time.Now() // Passing over a backlog is nobody's work.
	return false
}

// mayWait reports whether the request that had no turn is put off. If not, it is shed.
func (r *round) mayWait() bool {
	inTime := r.putOffSince.IsZero() || r.lapStart.Sub(r.putOffSince) < maxPutOff
	return inTime && !slices.ContainsFunc(r.waitsOn, func(asteroid string) bool { return r.waiting[asteroid] >= r.room })
}

func (r *round) chooseLine() {
	r.line = newcomers
	for _, asteroid := range r.waitsOn {
		if !r.putOffSince.IsZero() {
			r.backlog[asteroid] = true
		}
		if r.used[asteroid] > 0 {
			r.line = served
		} else if r.backlog[asteroid] {
			r.line = max(r.line, skipped)
		}
	}
}

// charge counts the work since the last charge against the round, and against an asteroid.
func (r *round) charge(asteroid string) {
	now, next := time.Now(), r.draft.Next()
	took := now.Sub(r.lapStart) + time.Duration(max(0, next-r.lapNext))*eventTime // A rollback refunds nothing.
	r.lapStart, r.lapNext = now, next
	r.left -= took
	r.used[asteroid] += took
}

// releaseDueHolds does so on one asteroid, until its turn is over.
func (r *round) releaseDueHolds(asteroid string) {
	if r.used[asteroid] >= r.left {
		return
	}
	for hold := range r.draft.DueHolds(asteroid, r.now) {
		if r.used[asteroid] >= r.left {
			return
		}
		r.expire(hold)
		r.charge(asteroid)
	}
	delete(r.due, asteroid)
}

// makeRoom releases holds that are due, on any asteroid, until the registry has room for some more claims.
func (r *round) makeRoom(claims int) {
	isFull := func() bool { return r.draft.Len()+claims > r.config.MaxClaims }
	if !isFull() {
		return
	}
	for asteroid := range r.due {
		for hold := range r.draft.DueHolds(asteroid, r.now) {
			if r.expire(hold); !isFull() {
				return
			}
		}
		delete(r.due, asteroid)
	}
}

func (r *round) isDue(claim land.Claim) bool { return claim.IsHold() && !r.now.Before(claim.ExpiresAt) }

func (r *round) expire(hold land.Claim) { r.free(hold, land.Expired, Actor{}) }

// grant gives a claim its id, and makes it live.
func (r *round) grant(claim land.Claim, by Actor) Outcome {
	claim.ID = r.draft.Next()
	r.draft.Add(land.Event{Type: land.Staked, At: r.now, By: by.Name, Claim: claim})
	return Outcome{Claim: claim}
}

// free ends a live claim.
func (r *round) free(claim land.Claim, reason land.Reason, by Actor) {
	r.draft.Add(land.Event{Type: land.Released, At: r.now, By: by.Name, Claim: claim, Reason: reason})
}
