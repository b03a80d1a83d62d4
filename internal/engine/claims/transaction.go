package claims

import (
	"fmt"
	"slices"
	"time"

	"gridstake/internal/land"
)

// maxTransactionTime is the timeout for deciding one transaction, which is atomic and so may overrun its batch.
// Confirms are exempt: they are quick, so only a stall of the process could make them late.
const maxTransactionTime = 500 * time.Millisecond

// An Actor is who asks for a change. The zero Actor is an admin without a name.
type Actor struct {
	Name   string // for the journal; a player's is also the owner of their claims
	Player bool   // not an admin
}

// A Change is a *Stake, *Confirm, *Release, *Transfer or *Resize.
type Change interface {
	// Target returns the id that the change names. A stake names none.
	Target() (id land.Position, named bool)
}

// A Decision answers a change with a Claim, or else with a Rejection. The claim of a release is the one that it ended.
type Decision struct {
	Claim     land.Claim
	IsRetry   bool // an idempotent retry: the change had been made already, so nothing changed
	Rejection error
	Asteroid  string // of a change that was rejected, if it has one
}

func rejected(why error) Decision       { return Decision{Rejection: why} }
func retried(claim land.Claim) Decision { return Decision{Claim: claim, IsRetry: true} }

// ApplyEach makes changes in order, each on its own, and returns a decision for each once all are durable.
// They may take several commits. If every one is shed, that is the error.
func (r *Registry) ApplyEach(by Actor, changes ...Change) ([]Decision, error) {
	decisions := make([]Decision, len(changes))
	next, shed := 0, 0
	err := r.submit(laneOf(changes), len(changes), func(b *commitBatch) (deferred bool) {
		for ; next < len(changes); next++ {
			if _, decided := b.transact(by, changes[next:next+1], decisions[next:next+1]); decided {
				continue
			}
			if b.mayDefer() {
				return true
			}
			decisions[next] = rejected(errBusy)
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
	return decisions, nil
}

// Transact makes changes in order and atomically, and returns once they are durable.
// A rejection is a *TransactionError.
func (r *Registry) Transact(by Actor, changes ...Change) ([]Decision, error) {
	if err := checkDistinctStakes(changes); err != nil {
		return nil, err
	}
	decisions := make([]Decision, len(changes))
	var rejectedAt int
	var decided bool
	err := r.submit(laneOf(changes), len(changes), func(b *commitBatch) (deferred bool) {
		rejectedAt, decided = b.transact(by, changes, decisions)
		return !decided && b.mayDefer()
	})
	switch {
	case err != nil:
		return nil, err
	case !decided:
		return nil, errBusy
	case rejectedAt != none:
		return nil, &TransactionError{rejectedAt, decisions[rejectedAt]}
	}
	return decisions, nil
}

// checkDistinctStakes rejects a stake that would pass for a retry of an earlier one in the same transaction.
func checkDistinctStakes(changes []Change) error {
	indexOf := map[Stake]int{}
	for i, change := range changes {
		stake, isStake := change.(*Stake)
		if !isStake || stake.Owner == "" {
			continue
		}
		key := Stake{Asteroid: stake.Asteroid, Owner: stake.Owner, Ref: stake.Ref}
		if stake.Ref == "" {
			key.Plot = stake.Plot
		}
		if earlier, seen := indexOf[key]; seen {
			return &TransactionError{i, rejected(sameStake(earlier))}
		}
		indexOf[key] = i
	}
	return nil
}

func sameStake(earlier int) error {
	return fmt.Errorf("%w: this stake would get the claim of change %d, so give each its own ref", ErrNamedTwice, earlier)
}

// HasPriority reports whether a request has nothing but confirms. Their holds could expire while they waited.
func HasPriority(changes ...Change) bool {
	return !slices.ContainsFunc(changes, func(c Change) bool { return !is[*Confirm](c) })
}

func laneOf(changes []Change) lane {
	if HasPriority(changes...) {
		return priorityLane
	}
	return normalLane
}

func is[T Change](c Change) bool {
	_, is := c.(T)
	return is
}

// none is the index of no change.
const none = -1

// transact decides changes atomically, unless they must be deferred. A single change is a transaction of one.
func (b *commitBatch) transact(by Actor, changes []Change, decisions []Decision) (rejectedAt int, decided bool) {
	switch {
	case HasPriority(changes...):
		b.expireTargets(changes)
	case b.mayDecide(b.asteroidsOf(changes, make([]string, 0, 4))...):
		b.freeCapacity(len(changes))
	default:
		return none, false
	}

	t := transaction{batch: b, by: by, changes: changes, decisions: decisions, first: b.draft.Next()}
	rejectedAt = t.run()
	if rejectedAt != none && b.draft.Next() != t.first {
		t.rollBack(decisions[rejectedAt].Rejection)
	}
	return rejectedAt, true
}

// asteroidsOf appends the asteroids that changes touch, each once.
func (b *commitBatch) asteroidsOf(changes []Change, asteroids []string) []string {
	for _, change := range changes {
		if name := b.asteroidOf(change); name != "" && !slices.Contains(asteroids, name) {
			asteroids = append(asteroids, name)
		}
	}
	return asteroids
}

// asteroidOf returns "" for a change to a claim that is gone and has no replacement.
func (b *commitBatch) asteroidOf(change Change) string {
	id, named := change.Target()
	if !named {
		return change.(*Stake).Asteroid
	}
	claim, live := b.draft.Claim(id)
	if !live {
		claim, _ = b.draft.Replacement(id)
	}
	return claim.Asteroid
}

// expireTargets releases the claims that some confirms name, if they are due holds. Confirms do not wait for the
// other due holds of their asteroid to be released, since no other claim affects them.
func (b *commitBatch) expireTargets(confirms []Change) {
	for _, confirm := range confirms {
		id, _ := confirm.Target()
		if claim, live := b.draft.Claim(id); live && b.isDue(claim) {
			b.expire(claim)
		}
	}
}

// A transaction applies the rules that are about several changes together.
type transaction struct {
	batch     *commitBatch
	by        Actor
	changes   []Change
	decisions []Decision
	first     land.Position // of its first event
	asteroid  string        // of the current change
}

// run decides the changes in order, and returns the index of the first that is rejected, or none.
//
// A transaction is idempotent. After a successful first attempt, the claims that it released, transferred or resized
// are gone, so a change to such a claim passes provisionally. It stands if the whole transaction turns out to be a
// retry: nothing in it changes anything, and at least one change proves that it was made before. If not, the first
// change to a claim that is gone is rejected as not found.
func (t *transaction) run() (rejectedAt int) {
	firstGone, provenRetry, began := none, false, t.batch.chargedAt
	rejectGone := func() int {
		id, _ := t.changes[firstGone].Target()
		t.decisions[firstGone] = rejected(notLive(id))
		return firstGone
	}
	for i, change := range t.changes {
		if i > 0 && !is[*Confirm](change) && t.batch.chargedAt.Sub(began) > maxTransactionTime {
			t.decisions[i] = rejected(errTooExpensive)
			return i
		}
		t.asteroid = t.batch.asteroidOf(change)
		decision, gone := t.decide(i)
		t.batch.charge(t.asteroid) // only its own, or an expensive change could use up the time of any asteroid
		if decision.Rejection != nil {
			decision.Asteroid = t.asteroid
		}
		t.decisions[i] = decision
		if gone && firstGone == none {
			firstGone = i
		}
		switch {
		case firstGone != none && (decision.Rejection != nil || t.batch.draft.Next() != t.first):
			return rejectGone()
		case decision.Rejection != nil:
			return i
		}
		provenRetry = provenRetry || provesRetry(change, decision, gone)
	}
	if firstGone != none && !provenRetry {
		return rejectGone()
	}
	return none
}

// decide decides one change, and reports whether it passed although its claim is gone.
func (t *transaction) decide(i int) (_ Decision, gone bool) {
	change, draft := t.changes[i], t.batch.draft
	id, named := change.Target()
	if named {
		if earlier := t.changeAbout(id, i); earlier != none {
			return rejected(fmt.Errorf("%w: change %d is about claim %d too", ErrNamedTwice, earlier, id)), false
		}
		_, live := draft.Claim(id)
		gone = !live && 0 < id && id < t.first
	}
	if gone && is[*Release](change) {
		// If the claim was transferred or resized, its land is still held, and no release has freed it.
		if _, replaced := draft.Replacement(id); !replaced {
			return retried(land.Claim{}), true
		}
	}
	decision := t.batch.decide(t.by, change)
	if !named && decision.IsRetry { // It may be for the plot that an earlier stake was shifted to.
		if earlier := t.changeAbout(decision.Claim.ID, i); earlier != none && is[*Stake](t.changes[earlier]) {
			return rejected(sameStake(earlier)), false
		}
	}
	return decision, gone && decision.Rejection == nil
}

// changeAbout returns the first of the changes before an index that named, granted or returned a claim, or none.
func (t *transaction) changeAbout(id land.Position, before int) int {
	for i, change := range t.changes[:before] {
		if target, named := change.Target(); named && target == id || id != 0 && t.decisions[i].Claim.ID == id {
			return i
		}
	}
	return none
}

// provesRetry reports whether a decision shows that the same change has been made before.
func provesRetry(change Change, d Decision, gone bool) bool {
	switch c := change.(type) {
	case *Stake:
		return d.IsRetry && (c.ExpiresAt.IsZero() || d.Claim.ExpiresAt.Equal(wholeMilliseconds(c.ExpiresAt)))
	case *Confirm:
		return d.IsRetry
	case *Release: // Anything may have ended its claim.
		return false
	default:
		return gone
	}
}

// rollBack undoes the transaction's events. The conflict in its rejection must not show any of them either.
func (t *transaction) rollBack(rejection error) {
	t.batch.draft.Rollback(t.first)
	t.batch.charge(t.asteroid)
	switch c := conflictOf(rejection); {
	case c == nil:
	case c.Conflict.ID >= t.first:
		*c = conflict{change: t.changeAbout(c.Conflict.ID, len(t.changes))}
	default: // An earlier change may have confirmed it.
		c.Conflict, _ = t.batch.draft.Claim(c.Conflict.ID)
	}
}
