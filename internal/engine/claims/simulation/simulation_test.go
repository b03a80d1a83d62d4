// Package simulation runs three real registries on one journal in memory, in simulated time, through random faults,
// and then checks all that their clients were told.
package simulation

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"gridstake/internal/land"
	"gridstake/internal/testonly/memdb"
	"gridstake/internal/testonly/model"
)

var (
	seeds     = flag.Uint64("seeds", 1000, "how many seeds to simulate")
	firstSeed = flag.Uint64("seed", 1, "the first seed")
)

const (
	replicas, players = 3, 5
	callsEach         = 24
)

// What the checks count, besides faults and answers.
const (
	sentAgain           = "transaction: its response is lost, and it is sent again"
	deferred            = "sharing: a request is deferred"
	splitBatch          = "sharing: a batch takes several commits"
	grantedBesideExpiry = "sharing: a grant while holds are due on another asteroid"
	confirmedAmidExpiry = "sharing: a confirm while holds are due on its asteroid"
)

func TestSimulation(t *testing.T) {
	if testing.Short() {
		*seeds = min(*seeds, 150)
	}
	seen := &tally{counts: map[string]int{}}
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		var err error
		synctest.Test(t, func(*testing.T) { err = simulate(seed, seen) })
		if err != nil {
			t.Fatalf("%v\nTo repeat it: go test ./internal/engine/claims/simulation -seed %d -seeds 1", err, seed)
		}
	}
	for _, what := range slices.Sorted(maps.Keys(seen.counts)) {
		t.Logf("%7d %s", seen.counts[what], what)
	}
	if *seeds < 100 {
		return
	}
	// A simulation in which nothing happens would pass too.
	for _, what := range []string{
		failedUnstored, failedStored, takenBack, crashed, stalled, clockJumped, corrupt, startedFromSnapshot, startedOver,
		"stake: granted", "stake: plot_taken", "stake: ref_taken", "stake: quota_reached", "confirm: ok", "expire: ok",
		"transfer: granted", "transfer: ok", "resize: granted", "resize: ok", "release: ok", "release all: ok",
		"transaction: ok", "transaction: mismatch", "transaction: invalid", "transaction: rejected at 1",
		"transaction: rejected at 2",
		sentAgain, deferred, splitBatch, grantedBesideExpiry, confirmedAmidExpiry,
	} {
		if seen.counts[what] == 0 {
			t.Errorf("no seed had this: %s", what)
		}
	}
}

// A tally counts what happened in all the seeds.
type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

func (t *tally) add(what string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.counts[what]++
}

// A world is one seed's run.
type world struct {
	seed     uint64
	seen     *tally
	db       *memdb.Database
	replicas [replicas]atomic.Pointer[replica]
	running  sync.WaitGroup // every replica that was ever started

	streams atomic.Uint64 // counts the sources of randomness
	calm    atomic.Bool   // no more faults are injected
	ticks   atomic.Int64  // orders what happens, as simulated time often stands still

	mu        sync.Mutex // guards the fields below
	requests  []request
	batches   [][]land.Claim // what each of the crowd's batches was granted
	durableAt map[land.Position]int64
	failure   error // of a replica's Run
}

// random returns a new source of randomness. Each actor has its own, and sleeps for random nanoseconds between its
// steps. So two seldom run at the same instant, and a seed nearly always plays out the same way.
func (w *world) random() *rand.Rand { return rand.New(rand.NewPCG(w.seed, w.streams.Add(1))) }

func (w *world) now() int64 { return w.ticks.Add(1) }

func upTo(random *rand.Rand, d time.Duration) time.Duration {
	return time.Duration(1 + random.Int64N(int64(d)))
}

func simulate(seed uint64, seen *tally) error {
	w := &world{seed: seed, seen: seen, durableAt: map[land.Position]int64{}}
	w.db = &memdb.Database{OnDurable: w.noteDurable}
	defer w.stopAll()
	w.calm.Store(true)
	for n := range w.replicas {
		w.replicas[n].Store(w.startReplica(snapshotEvery))
	}
	if err := w.awaitReady(); err != nil {
		return err
	}
	w.send(w.replicas[0].Load(), "setup", model.Call{Kind: model.Amend, Holds: true})

	w.calm.Store(false)
	var playing, disrupting sync.WaitGroup
	for n := range players {
		random := w.random()
		playing.Go(func() { w.play(n, random) })
	}
	if w.hasCrowd() {
		random := w.random()
		playing.Go(func() { w.crowd(random) })
	}
	random := w.random()
	disrupting.Go(func() { w.disrupt(random) })
	playing.Wait()
	w.calm.Store(true)
	disrupting.Wait()

	if err := w.check(); err != nil {
		return fmt.Errorf("seed %d: %w", seed, err)
	}
	return nil
}

func (w *world) play(n int, random *rand.Rand) {
	player := model.NewPlayer(random)
	for i := range callsEach {
		time.Sleep(upTo(random, []time.Duration{5 * time.Millisecond, time.Second}[random.IntN(2)]))
		r := w.replicas[random.IntN(replicas)].Load()
		player.Hear(w.send(r, fmt.Sprint(n, "/", i), player.Next()))
	}
}

func (w *world) noteDurable(position land.Position) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.durableAt[position] = w.now()
}
