package simulation

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"time"

	"gridstake/internal/journal"
	"gridstake/internal/land"
	"gridstake/internal/testonly/model"
)

// check runs once the faults have ended.
func (w *world) check() error {
	time.Sleep(8 * time.Second) // for stalls to end, and holds to expire
	if err := w.awaitReady(); err != nil {
		return err
	}
	for n := range w.replicas {
		w.send(w.replicas[n].Load(), "", model.Call{Kind: model.List})
	}
	rows, err := w.db.Events()
	if err != nil {
		return err
	}
	if err := errors.Join(checkJournal(rows), w.checkDueHoldsWentFirst(rows), w.checkCrowd(rows)); err != nil {
		return err
	}
	history, err := w.history(rows)
	if err != nil {
		return err
	}
	if err := model.CheckLinearizable(history); err != nil {
		return err
	}
	for _, op := range history {
		w.seen.add(fmt.Sprint(op.Call.Kind, ": ", op.Answer.Verdict))
		if op.Answer.Index > 0 {
			w.seen.add(fmt.Sprint("transaction: rejected at ", op.Answer.Index))
		}
	}
	if err := w.checkReplicasEqualAFullReplay(); err != nil {
		return err
	}
	return w.checkCorruptionStopsWrites()
}

// checkJournal makes sure that no land is ever held twice, and that holds expire when they are due and not before.
func checkJournal(rows []land.Event) error {
	live := map[land.Position]land.Claim{}
	for i, e := range rows {
		if claim := live[e.Claim.ID]; e.By != "" && isDue(claim, e.At) {
			return fmt.Errorf("event %d changes hold %d, which was due", e.Position, claim.ID)
		}
		for _, claim := range live {
			if e.Type == land.Staked && claim.Asteroid == e.Claim.Asteroid && claim.Plot.Overlaps(e.Claim.Plot) {
				return fmt.Errorf("claims %d and %d share land", claim.ID, e.Claim.ID)
			}
		}
		switch {
		case e.Type == land.Staked || e.Type == land.Confirmed:
			live[e.Claim.ID] = e.Claim
		case e.Type != land.Released:
		case live[e.Claim.ID] != e.Claim:
			return fmt.Errorf("event %d releases a claim that is not live as it has it", e.Position)
		case e.Reason == land.Expired && !isDue(e.Claim, e.At):
			return fmt.Errorf("claim %d expired before it was due", e.Claim.ID)
		case (e.Reason == land.Transferred || e.Reason == land.Resized) &&
			(i+1 == len(rows) || rows[i+1].Claim.Replaces != e.Claim.ID):
			return fmt.Errorf("claim %d was %s, but nothing replaces it", e.Claim.ID, e.Reason)
		default:
			delete(live, e.Claim.ID)
		}
	}
	return nil
}

func isDue(c land.Claim, now time.Time) bool { return c.IsHold() && !now.Before(c.ExpiresAt) }

// checkDueHoldsWentFirst makes sure that only a request with a confirm is granted land while a hold on its asteroid is
// due.
func (w *world) checkDueHoldsWentFirst(rows []land.Event) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	confirms := map[string]bool{}
	for _, r := range w.requests {
		confirms[r.name] = slices.ContainsFunc(r.Call.Changes, func(c model.Call) bool { return c.Kind == model.Confirm })
	}
	holds := map[land.Position]land.Claim{}
	for _, e := range rows {
		for _, hold := range holds {
			switch here := hold.Asteroid == e.Claim.Asteroid; {
			case !isDue(hold, e.At):
			case e.Type == land.Confirmed && here:
				w.seen.add(confirmedAmidExpiry)
			case e.Type == land.Staked && !here:
				w.seen.add(grantedBesideExpiry)
			case e.Type == land.Staked && !confirms[e.By]:
				return fmt.Errorf("event %d was decided while hold %d was due", e.Position, hold.ID)
			}
		}
		if delete(holds, e.Claim.ID); e.Type == land.Staked && e.Claim.IsHold() {
			holds[e.Claim.ID] = e.Claim
		}
	}
	return nil
}

// history returns every operation that took effect or was answered. The journal tells what became of a request that
// got no answer, and when holds expired: those take effect at the moment when their rows become durable.
func (w *world) history(rows []land.Event) ([]model.Operation, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.failure != nil {
		return nil, fmt.Errorf("a replica gave up: %w", w.failure)
	}
	var history []model.Operation
	addStored := func(call model.Call, events []land.Event) {
		at := w.durableAt[events[0].Position]
		history = append(history, model.Operation{Call: call, Answer: storedAnswer(call, events), Start: at, End: at})
	}
	eventsBy := map[string][]land.Event{}
	for _, e := range rows {
		if e.Claim.Asteroid == crowded {
			continue
		}
		if e.Reason == land.Expired {
			addStored(model.Call{Kind: model.Expire, ID: int(e.Claim.ID)}, []land.Event{e})
		} else if e.By != "" {
			eventsBy[e.By] = append(eventsBy[e.By], e)
		}
	}
	for i, r := range w.requests {
		events := eventsBy[r.name]
		if r.Call.Kind == model.Transaction {
			if err := checkTransaction(r, events); err != nil {
				return nil, err
			}
			if r.Answer.Verdict == model.OK && slices.ContainsFunc(w.requests[:i], func(first request) bool {
				return !first.answered && len(eventsBy[first.name]) > 0 && reflect.DeepEqual(first.Call, r.Call)
			}) {
				w.seen.add(sentAgain)
			}
		}
		switch {
		case r.shed && len(events) > 0:
			return nil, fmt.Errorf("%+v was shed, and yet has events", r.Call)
		case r.Answer.Verdict == model.Granted && (len(events) == 0 || storedAnswer(r.Call, events) != r.Answer):
			return nil, fmt.Errorf("the claim %+v was acknowledged, and is lost", r.Answer.Claim)
		case r.answered:
			history = append(history, r.Operation)
		case len(events) > 0:
			addStored(r.Call, events)
		}
	}
	return history, nil
}

// checkTransaction makes sure that a transaction's events are next to each other, and are what its answer says.
func checkTransaction(r request, events []land.Event) error {
	if r.answered && (!slices.Equal(grantsOf(events), r.Answer.Grants()) || r.Answer.Verdict != model.OK &&
		len(events) > 0) {
		return fmt.Errorf("a transaction was answered with %+v, and has the events %+v", r.Answer, events)
	}
	for i, e := range events {
		if e.Position != events[0].Position+land.Position(i) || !e.At.Equal(events[0].At) {
			return fmt.Errorf("event %d is apart from the rest of its transaction", e.Position)
		}
	}
	return nil
}

func grantsOf(events []land.Event) (grants []model.Claim) {
	for _, e := range events {
		if e.Type == land.Staked {
			grants = append(grants, modelOf(e.Claim))
		}
	}
	return grants
}

// storedAnswer is the answer that goes with the events of a call.
func storedAnswer(call model.Call, events []land.Event) model.Answer {
	switch last := events[len(events)-1]; {
	case call.Kind == model.Transaction:
		return model.Unanswered(grantsOf(events))
	case last.Type == land.Staked:
		return model.Answer{Verdict: model.Granted, Claim: modelOf(last.Claim)}
	case last.Type == land.Confirmed:
		return model.Answer{Verdict: model.OK, Claim: modelOf(last.Claim)}
	case call.Kind == model.ReleaseAll:
		return model.Answer{Verdict: model.OK, Released: len(events), More: true}
	}
	return model.Answer{Verdict: model.OK}
}

// checkReplicasEqualAFullReplay compares the replicas, most of which started from a snapshot, with one that does not.
func (w *world) checkReplicasEqualAFullReplay() error {
	replayed := w.startReplica(math.MaxInt64)
	defer replayed.stop()
	select {
	case <-replayed.Loaded():
	case <-replayed.stopped:
	}
	want, err := stateOf(replayed)
	for n := range w.replicas {
		got, gotErr := stateOf(w.replicas[n].Load())
		if err = errors.Join(err, gotErr); err == nil && !bytes.Equal(got, want) {
			err = fmt.Errorf("replica %d differs from a full replay", n)
		}
	}
	return err
}

func stateOf(r *replica) ([]byte, error) {
	reader, err := r.CatchUp(context.Background(), "")
	if err != nil {
		return nil, err
	}
	var state bytes.Buffer
	err = reader.View(land.Filter{}).WriteSnapshot(&state)
	return state.Bytes(), err
}

// checkCorruptionStopsWrites freezes a replica, lets another add four events, edits one of them, and thaws the first.
func (w *world) checkCorruptionStopsWrites() error {
	frozen, writer := w.replicas[0].Load(), w.replicas[1].Load()
	change := model.Call{Kind: model.Amend}
	if _, err := perform(frozen.Registry, "", change); err != nil { // after which it holds no lock
		return err
	}
	frozen.frozen.Store(true)
	for range 4 {
		if _, err := perform(writer.Registry, "", change); err != nil {
			return err
		}
	}
	random, before := w.random(), w.db.Len()
	w.seen.add(corrupt)
	w.db.Edit(land.Position(before-random.IntN(4)), func(row *journal.Row) { row.Actor = "somebody else" })
	if random.IntN(2) == 0 { // so that it meets the corruption while it recovers from another failure
		w.db.Restart()
		for n := 1; n < replicas; n++ {
			w.replicas[n].Load().crash()
		}
	}
	frozen.frozen.Store(false)

	time.Sleep(time.Second)
	if _, err := perform(frozen.Registry, "", change); err == nil || frozen.Ready() == nil {
		return errors.New("a replica goes on serving a corrupt journal")
	}
	if after := w.db.Len(); after != before {
		return fmt.Errorf("a replica appended %d rows to a corrupt journal", after-before)
	}
	return nil
}
