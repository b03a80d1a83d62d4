package store

import (
	"sync"

	"gridstake/internal/geometry"
	"gridstake/internal/land"
)

const shardCount = 32

// shards map each plot to the claim that holds it.
// They have locks of their own, so a lookup of a free plot never waits for a whole Apply.
type shards [shardCount]shard

type shard struct {
	mu         sync.RWMutex
	byAsteroid shrinkingMap[string, plotMap]
}

type plotMap = shrinkingMap[land.Plot, land.Position]

// shardOf spreads plots by Fibonacci hashing. Plots chosen to share a shard only share its lock.
func shardOf(p land.Plot) int {
	const golden = 0x9E3779B97F4A7C15
	return partOf((uint64(p.Min.X)*golden+uint64(p.Min.Y))*golden, shardCount)
}

// get returns 0 if nobody holds the plot.
func (s *shards) get(asteroid string, p land.Plot) land.Position {
	shard := &s[shardOf(p)]
	shard.mu.RLock()
	defer shard.mu.RUnlock()
	return shard.byAsteroid.entries[asteroid].entries[p]
}

// apply adds every plot before it removes any, which makes Apply atomic to Check. If Check finds a plot, it waits
// for the store's mutex. If it finds none, that was true before the events (while plots are still being added) or is
// true after them (once all are added).
func (s *shards) apply(events []land.Event) {
	for i := range events {
		if events[i].Type == land.Staked {
			s.put(&events[i].Claim)
		}
	}
	for i := range events {
		if events[i].Type == land.Released {
			s.remove(&events[i].Claim)
		}
	}
}

// put makes a claim the holder of its plot, in place of any other.
func (s *shards) put(c *land.Claim) {
	shard := &s[shardOf(c.Plot)]
	shard.mu.Lock()
	defer shard.mu.Unlock()
	ids := shard.byAsteroid.entries[c.Asteroid]
	ids.set(c.Plot, c.ID)
	shard.byAsteroid.set(c.Asteroid, ids)
}

// remove frees a claim's plot, unless another claim has been put there since.
func (s *shards) remove(c *land.Claim) {
	shard := &s[shardOf(c.Plot)]
	shard.mu.Lock()
	defer shard.mu.Unlock()
	ids := shard.byAsteroid.entries[c.Asteroid]
	switch {
	case ids.entries[c.Plot] != c.ID:
	case len(ids.entries) == 1:
		shard.byAsteroid.delete(c.Asteroid)
	default:
		ids.delete(c.Plot)
		shard.byAsteroid.set(c.Asteroid, ids)
	}
}

// fill adds all of an asteroid's entries to a shard that no reader has yet.
func (s *shard) fill(asteroid string, entries []geometry.Entry) {
	ids := make(map[land.Plot]land.Position, len(entries))
	for _, e := range entries {
		ids[e.Plot] = e.ID
	}
	if len(ids) > 0 {
		s.byAsteroid.set(asteroid, plotMap{ids, len(ids)})
	}
}
