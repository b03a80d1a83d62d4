package claims

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"gridstake/internal/land"
)

func TestARushThroughFaultsGrantsNothingTwiceAndLosesNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "j.db")
	r := startAt(t, path, Config{})
	dice, faults := rand.New(rand.NewPCG(1, 0)), 0 // only the sequencer touches them
	r.inject(func(commit func() error) error {
		if roll := dice.IntN(8); roll < 2 {
			faults++
			return []fault{notStored, butStored}[roll](commit)
		}
		return commit()
	})
	granted := make([][]land.Claim, 8)
	var wg sync.WaitGroup
	for n := range granted {
		wg.Go(func() {
			random := rand.New(rand.NewPCG(2, uint64(n)))
			for i := range 40 {
				stake := stakeOf(fmt.Sprint(n, "/", i), plot(random.Int32N(30), random.Int32N(30), 1+random.Int32N(4), 1+random.Int32N(4)))
				outcomes, err := r.Stake(stake)
				for ; err != nil; outcomes, err = r.Stake(stake) {
					wantError(t, err, ErrUnavailable)
					time.Sleep(time.Millisecond)
				}
				if outcomes[0].Refusal == nil {
					granted[n] = append(granted[n], outcomes[0].Claim)
				}
			}
		})
	}
	wg.Wait()
	r.stop()

	told := slices.SortedFunc(slices.Values(slices.Concat(granted...)), func(a, b land.Claim) int { return int(a.ID - b.ID) })
	page, err := startAt(t, path, Config{}).List(t.Context(), land.Filter{}, 0, 1000)
	if !slices.Equal(page.Claims, told) || faults < 5 {
		t.Fatalf("after %d faults, owners were told of %d claims and the journal has %d: %v", faults, len(told), len(page.Claims), err)
	}
	for i, a := range told {
		for _, b := range told[:i] {
			if a.Plot.Overlaps(b.Plot) {
				t.Errorf("%v overlaps %v", a, b)
			}
		}
	}
}
