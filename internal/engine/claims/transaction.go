package claims

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"gridstake/internal/land"
)

// maxTransactionTime bounds the deciding of one transaction, which cannot be cut in two and so may overrun its round.
// Confirms are quick, so only a stall of the process could make them late, and they are not given up.
const maxTransactionTime = 500 * time.Millisecond

// An Actor is who asks for a change. The zero Actor is an admin without a name.
type Actor struct {
	Name   string // for the journal; a player's is also the owner of their claims
	Player bool   // not an admin
}

// A Change is a *Stake, *Confirm, *Release, *Transfer or *Resize.
type Change interface {
	// target returns the id that the change names. A stake names none.
	target() (id land.Position, named bool)
}

// An Outcome answers a change: with a Claim, or else with a Refusal. That of a release is the claim that it ended, if any.
type Outcome struct {
	Claim    land.Claim
	Repeated bool // it had been done already, and nothing changed
	Refusal  error
}

func refused(why error) Outcome         { return Outcome{Refusal: why} }
func repeated(claim land.Claim) Outcome { return Outcome{Claim: claim, Repeated: true} }

// Each makes changes in order, each on its own, and returns an outcome for each once all are durable.
// They may take several commits. If every one is shed, that is the error.
func (r *Registry) Each(by Actor, changes ...Change) ([]Outcome, error) {
	outcomes := make([]Outcome, len(changes))
	next, shed := 0, 0
	err := r.submit(len(changes), func(round *round) (putOff bool) {
		for ; next < len(changes); next++ {
			if _, decided := round.transact(by, changes[next:next+1], outcomes[next:next+1]); decided {
				continue
			}
			if round.mayWait() {
				return true
			}
			outcomes[next] = refused(errBusy)
			shed++
		}
		return false
	})
	switch {
	case err != nil:
		return nil, err
	case shed > 0 && shed == len(changes):
		return nil, errBusy
	}
	return outcomes, nil
}

// Transact makes changes in order, all or none, and returns once that is durable. A refusal is a *TransactionError.
func (r *Registry) Transact(by Actor, changes ...Change) ([]Outcome, error) {
	outcomes := make([]Outcome, len(changes))
	var refusedAt int
	var decided bool
	err := r.submit(len(changes), func(round *round) (putOff bool) {
		refusedAt, decided = round.transact(by, changes, outcomes)
		return !decided && round.mayWait()
	})
	switch {
	case err != nil:
		return nil, err
	case !decided:
		return nil, errBusy
	case refusedAt != none:
		return nil, &TransactionError{refusedAt, outcomes[refusedAt].Refusal}
	}
	return outcomes, nil
}

// none is the index of no change.
const none = -1

// transact fills in the outcomes of changes that are made all or none, unless they must wait for a later round.
// A change on its own is a transaction of one.
//
// Changes with a confirm among them need no turn, as their hold might expire while they waited. So they may find holds
// that are due and not yet released, and they wait after all only if an outcome could rest on one of those.
func (r *round) transact(by Actor, changes []Change, outcomes []Outcome) (refusedAt int, decided bool) {
	asteroids := r.asteroidsOf(changes, make([]string, 0, 4))
	hasTurn := r.takeTurn(asteroids...)
	if !hasTurn && !slices.ContainsFunc(changes, is[*Confirm]) {
		return none, false
	}
	r.makeRoom(len(changes))
	if !hasTurn {
		r.expireTargets(changes)
	}

	t := transaction{round: r, by: by, changes: changes, outcomes: outcomes, first: r.draft.Next()}
	refusedAt = t.run()
	if !hasTurn && slices.ContainsFunc(asteroids, func(a string) bool { return r.due[a] }) && t.mayRestOnDueHold() {
		t.rollBack()
		return none, false
	}
	if refusedAt != none && r.draft.Next() != t.first {
		t.rollBack()
		t.restateConflict(outcomes[refusedAt].Refusal)
	}
	return refusedAt, true
}

func is[T Change](c Change) bool {
	_, is := c.(T)
	return is
}

// asteroidsOf appends the asteroids that changes touch, each once.
func (r *round) asteroidsOf(changes []Change, asteroids []string) []string {
	for _, change := range changes {
		if name := r.asteroidOf(change); name != "" && !slices.Contains(asteroids, name) {
			asteroids = append(asteroids, name)
		}
	}
	return asteroids
}

// asteroidOf returns "" for a change to a claim that is gone.
func (r *round) asteroidOf(change Change) string {
	id, named := change.target()
	if !named {
		return change.(*Stake).Asteroid
	}
	claim, _ := r.claimOrReplacement(id)
	return claim.Asteroid
}

func (r *round) claimOrReplacement(id land.Position) (land.Claim, bool) {
	if claim, live := r.draft.Claim(id); live {
		return claim, true
	}
	return r.draft.Replacement(id)
}

// expireTargets releases the claims that changes are about, if those are holds that are due.
func (r *round) expireTargets(changes []Change) {
	for _, change := range changes {
		if id, named := change.target(); named {
			if claim, found := r.claimOrReplacement(id); found && r.isDue(claim) {
				r.expire(claim)
			}
		}
	}
}

// A transaction holds the rules that are about several changes together.
type transaction struct {
	round    *round
	by       Actor
	changes  []Change
	outcomes []Outcome
	first    land.Position // of its first event
	asteroid string        // of the change in hand
}

// run decides the changes in order, and returns the index of the first that is refused, or none.
//
// A release, transfer or resize of a claim that is gone passes only if the whole transaction has been made before:
// nothing in it changes anything, and some change is known to be a repeat.
func (t *transaction) run() (refusedAt int) {
	clear(t.outcomes)
	firstGone, knownRepeat, began := none, false, t.round.lapStart
	refuseGone := func() int {
		id, _ := t.changes[firstGone].target()
		t.outcomes[firstGone] = refused(notLive(id))
		return firstGone
	}
	for i, change := range t.changes {
		if i > 0 && !is[*Confirm](change) && t.round.lapStart.Sub(began) > maxTransactionTime {
			t.outcomes[i] = refused(errTooDear)
			return i
		}
		t.asteroid = t.round.asteroidOf(change)
		outcome, gone := t.outcomeOf(i)
		t.round.charge(t.asteroid) // and no other, or a dear change could use up the turn of any asteroid
		t.outcomes[i] = outcome
		if gone && firstGone == none {
			firstGone = i
		}
		switch {
		case firstGone != none && (outcome.Refusal != nil || t.round.draft.Next() != t.first):
			return refuseGone()
		case outcome.Refusal != nil:
			return i
		}
		knownRepeat = knownRepeat || provesRepeat(change, outcome, gone)
	}
	if firstGone != none && !knownRepeat {
		return refuseGone()
	}
	return none
}

// outcomeOf returns the outcome of one change, and whether it passed although its claim is gone.
func (t *transaction) outcomeOf(i int) (_ Outcome, gone bool) {
	change := t.changes[i]
	id, named := change.target()
	if named {
		if earlier := t.changeAbout(id, i); earlier != none {
			return refused(fmt.Errorf("%w: change %d is about claim %d too", ErrNamedTwice, earlier, id)), false
		}
		_, live := t.round.draft.Claim(id)
		gone = !live && 0 < id && id < t.first
	}
	if gone && is[*Release](change) {
		return repeated(land.Claim{}), true
	}
	outcome := t.round.decide(t.by, change)
	if t.by.Player && t.renewsAHold(i, outcome) {
		return refused(ErrRenewal), false
	}
	return outcome, gone && outcome.Refusal == nil
}

func (t *transaction) rollBack() {
	t.round.draft.Rollback(t.first)
	t.round.charge(t.asteroid)
}

// changeAbout returns the first of some changes that named, granted or returned a claim, or none.
func (t *transaction) changeAbout(id land.Position, changes int) int {
	for i, change := range t.changes[:changes] {
		if target, named := change.target(); named && target == id || id != 0 && t.outcomes[i].Claim.ID == id {
			return i
		}
	}
	return none
}

// renewsAHold reports whether the changes up to one, whose outcome is given, both release a hold and stake.
func (t *transaction) renewsAHold(last int, outcome Outcome) bool {
	releasesHold := is[*Release](t.changes[last]) && outcome.Claim.IsHold()
	for i, change := range t.changes[:last] {
		releasesHold = releasesHold || is[*Release](change) && t.outcomes[i].Claim.IsHold()
	}
	return releasesHold && slices.ContainsFunc(t.changes[:last+1], is[*Stake])
}

// provesRepeat reports whether an outcome shows that its very change has been made before.
func provesRepeat(change Change, outcome Outcome, gone bool) bool {
	switch c := change.(type) {
	case *Stake:
		return outcome.Repeated && (c.ExpiresAt.IsZero() || outcome.Claim.ExpiresAt.Equal(wholeMilliseconds(c.ExpiresAt)))
	case *Confirm:
		return outcome.Repeated
	case *Release: // Anything may have ended its claim.
		return false
	default:
		return gone
	}
}

// mayRestOnDueHold reports whether an outcome could be another if the holds that are due had been released.
func (t *transaction) mayRestOnDueHold() bool {
	for i, outcome := range t.outcomes {
		stake, isStake := t.changes[i].(*Stake)
		shifted := isStake && !outcome.Repeated && outcome.Claim.ID != 0 && outcome.Claim.Plot != stake.Plot
		if shifted || t.round.isDue(outcome.Claim) || errors.Is(outcome.Refusal, ErrQuotaReached) {
			return true
		}
		if c := conflictOf(outcome.Refusal); c != nil && (t.round.isDue(c.Conflict) || isStake && stake.MaxShift > 0) {
			return true
		}
	}
	return false
}

// restateConflict keeps a refusal, after the rollback, from showing what an earlier change would have made.
func (t *transaction) restateConflict(refusal error) {
	c := conflictOf(refusal)
	switch {
	case c == nil:
	case c.Conflict.ID >= t.first:
		*c = conflict{change: t.changeAbout(c.Conflict.ID, len(t.changes))}
	default: // An earlier change may have confirmed it.
		c.Conflict, _ = t.round.draft.Claim(c.Conflict.ID)
	}
}
