package simulation

import (
	"fmt"
	"math/rand/v2"
	"time"

	"gridstake/internal/engine/claims"
	"gridstake/internal/land"
)

// In every second seed a crowd buys holds on an asteroid that the model does not know, and lets them fall due together.
// Those seeds have batches so short that an asteroid's turn is over after two events, so both asteroids are often
// deferred.

const (
	crowded            = "crowded"
	batches, batchSize = 4, 8
)

func (w *world) hasCrowd() bool { return w.seed%2 == 0 }

func (w *world) batchTime() time.Duration {
	if w.hasCrowd() {
		return 80 * time.Microsecond
	}
	return 0
}

func (w *world) crowd(random *rand.Rand) {
	rules := func(land.Rules) (land.Rules, error) { return land.Rules{HoldSeconds: 1}, nil }
	for range batches {
		time.Sleep(upTo(random, 2*time.Second))
		r := w.replicas[random.IntN(replicas)].Load()
		if _, _, err := r.ChangeRules(claims.Actor{},
			claims.RulesChange{Asteroid: crowded, MayCreate: true, Change: rules}); err != nil {
			continue
		}
		var stakes []claims.Change
		for x := range batchSize {
			stakes = append(stakes, &claims.Stake{Asteroid: crowded, Plot: row(x, 1)})
		}
		stakes[batchSize-1].(*claims.Stake).ExpiresAt = time.Now().Add(2 * time.Second) // This one is paid for, late.
		decisions, _ := r.ApplyEach(claims.Actor{}, stakes...)
		var granted []land.Claim
		for _, decision := range decisions {
			if decision.Rejection == nil && !r.crashed.Load() {
				granted = append(granted, decision.Claim)
			}
		}
		w.mu.Lock()
		w.batches = append(w.batches, granted)
		w.mu.Unlock()
		if len(granted) > 0 {
			time.Sleep(time.Second + upTo(random, 200*time.Millisecond))
			_, _ = r.ApplyEach(claims.Actor{Name: "shop"}, &claims.Confirm{ID: granted[len(granted)-1].ID})
		}
	}
}

// checkCrowd makes sure that each batch was decided in order, and that nothing that it was granted is lost.
func (w *world) checkCrowd(rows []land.Event) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, granted := range w.batches {
		for i, claim := range granted {
			if int(claim.ID) > len(rows) || rows[claim.ID-1].Claim != claim {
				return fmt.Errorf("the claim %+v was acknowledged, and is lost", claim)
			}
			if i > 0 && claim.ID < granted[i-1].ID {
				return fmt.Errorf("claim %d was granted before the one that is ahead of it in its batch", claim.ID)
			}
		}
		if n := len(granted); n > 0 && !granted[0].StakedAt.Equal(granted[n-1].StakedAt) {
			w.seen.add(splitBatch)
		}
	}
	return nil
}
