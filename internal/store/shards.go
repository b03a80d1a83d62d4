package store

import (
	"sync"

	"gridstake/internal/land"
)

const shardBits = 5

// shards map each plot of an asteroid to the claim that holds it.
// They have locks of their own, so asking for a plot that nobody holds never waits for a whole batch.
type shards [1 << shardBits]shard

type shard struct {
	mu  sync.RWMutex
	ids map[land.Plot]land.Position
}

// of spreads plots by Fibonacci hashing. Plots chosen to share a shard only share its lock.
func (s *shards) of(p land.Plot) *shard {
	const golden = 0x9E3779B97F4A7C15
	return &s[(uint64(p.Min.X)*golden+uint64(p.Min.Y))*golden>>(64-shardBits)]
}

// get returns 0 if nobody holds the plot.
func (s *shards) get(p land.Plot) land.Position {
	shard := s.of(p)
	shard.mu.RLock()
	defer shard.mu.RUnlock()
	return shard.ids[p]
}

func (s *shards) add(e entry) {
	shard := s.of(e.plot)
	shard.mu.Lock()
	defer shard.mu.Unlock()
	if shard.ids == nil {
		shard.ids = map[land.Plot]land.Position{}
	}
	shard.ids[e.plot] = e.id
}

func (s *shards) remove(p land.Plot) {
	shard := s.of(p)
	shard.mu.Lock()
	defer shard.mu.Unlock()
	delete(shard.ids, p)
}

// reserve makes room for n plots in shards that are empty and not yet shared.
func (s *shards) reserve(n int) {
	if each := n / len(s); each > 0 {
		for i := range s {
			s[i].ids = make(map[land.Plot]land.Position, each)
		}
	}
}
