package simulation

import (
	"errors"
	"math/rand/v2"
	"time"

	"gridstake/internal/testonly/memdb"
)

// The faults.
const (
	failedUnstored = "fault: a commit fails, and is not stored"
	failedStored   = "fault: a commit fails, but is stored"
	failedCall     = "fault: a call does not reach the database"
	takenBack      = "fault: a failover takes back commits"
	crashed        = "fault: a replica crashes"
	stalled        = "fault: a replica stalls"
	clockJumped    = "fault: the clock jumps"
	standbyStopped = "fault: the standby stops"
	dbRestarted    = "fault: the database restarts"
	spoiltSnapshot = "fault: the snapshot is corrupt"
	corrupt        = "fault: a row is corrupt"
)

var errInjected = errors.New("injected")

// faultsOf returns what befalls a replica at each step of its calls to the database.
func (w *world) faultsOf(r *replica) memdb.Hook {
	return func(step memdb.Step) error {
		r.randomMu.Lock()
		latency, stall, roll := upTo(r.random, 3*time.Millisecond), upTo(r.random, 7*time.Second), r.random.IntN(1000)
		r.randomMu.Unlock()
		if step == memdb.Calling { // Most calls are an idle replica's, where a fault shows little.
			roll *= 10
		}

		time.Sleep(latency)
		for r.frozen.Load() {
			time.Sleep(100 * time.Millisecond)
		}
		switch {
		case r.crashed.Load():
			return errInjected
		case w.calm.Load():
		case roll < 3:
			w.seen.add(stalled)
			time.Sleep(stall)
		case roll < 10:
			w.seen.add(crashed)
			r.crash()
			return errInjected
		case roll < 40 && step != memdb.Stored:
			w.seen.add(map[memdb.Step]string{memdb.Calling: failedCall, memdb.Decided: failedUnstored,
				memdb.Committed: failedStored}[step])
			return errInjected
		case roll < 20:
			w.failOver()
		}
		return nil
	}
}

// disrupt does what operators and machines do, until the world is calm, and then puts things right.
func (w *world) disrupt(random *rand.Rand) {
	pause := func() {
		time.Sleep(upTo(random, 1500*time.Millisecond))
		w.replaceEnded()
	}
	anyReplica := func() *replica { return w.replicas[random.IntN(replicas)].Load() }
	crashAny := func() {
		w.seen.add(crashed)
		anyReplica().crash()
	}
	restartDatabase := func() {
		w.seen.add(dbRestarted)
		w.db.Restart()
	}
	faults := []func(){
		crashAny,
		restartDatabase,
		w.failOver,
		func() { anyReplica().stop() },
		func() {
			w.seen.add(clockJumped)
			jumps := []time.Duration{0, -time.Second, time.Second, -time.Hour, 365 * 24 * time.Hour}
			w.db.SetClockError(jumps[random.IntN(len(jumps))])
		},
		func() {
			w.seen.add(spoiltSnapshot)
			w.db.EditSnapshot(func(snapshot []byte) []byte {
				if len(snapshot) > 0 {
					snapshot[random.IntN(len(snapshot))] ^= 1
				}
				return snapshot
			})
		},
	}
	// While the standby is down, other faults follow. In the end it comes back, or is promoted.
	loseStandby := func() {
		w.seen.add(standbyStopped)
		w.db.StopStandby()
		for range random.IntN(5) {
			pause()
			[]func(){crashAny, restartDatabase}[random.IntN(2)]()
		}
		pause()
		pause()
		[]func(){w.db.StartStandby, w.failOver, w.failOver}[random.IntN(3)]()
	}
	faults = append(faults, loseStandby, loseStandby)

	for pause(); !w.calm.Load(); pause() {
		faults[random.IntN(len(faults))]()
	}
	w.db.SetClockError(0)
}

func (w *world) failOver() {
	if w.db.FailOver() > 0 {
		w.seen.add(takenBack)
	}
}
