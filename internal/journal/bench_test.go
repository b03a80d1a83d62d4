package journal_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"gridstake/internal/journal"
	"gridstake/internal/land"
	"gridstake/internal/testonly/pgtest"
)

// rushBatch is about what one commit of a rush holds.
const rushBatch = 128

// appendRush commits n stakes of random plots, by 100,000 owners.
func appendRush(tb testing.TB, j journal.Journal, head land.Revision, n int) land.Revision {
	tb.Helper()
	r, events := rand.New(rand.NewPCG(uint64(head.Position), 0)), make([]land.Event, n)
	must(tb, j.Append(tb.Context(), head, func(_ []land.Event, now time.Time) []land.Event {
		now = now.Truncate(time.Millisecond)
		for i := range events {
			corner := land.Coord{X: r.Int32N(1_000_000), Y: r.Int32N(1_000_000)}
			events[i] = land.Event{Type: land.Staked, At: now, Claim: land.Claim{
				Asteroid: land.DefaultAsteroid, Owner: fmt.Sprint("player ", r.IntN(100_000)), StakedAt: now,
				Plot: land.Span(corner, land.Coord{X: corner.X + 10, Y: corner.Y + 10}),
			}}
		}
		return events
	}))
	return events[n-1].Revision
}

func BenchmarkSQLite(b *testing.B)   { sqliteDriver.benchmarks(b) }
func BenchmarkPostgres(b *testing.B) { postgresDriver(pgtest.Start(b)).benchmarks(b) }

func (d driver) benchmarks(b *testing.B) {
	b.Run("append", func(b *testing.B) {
		j, _ := d.holding(b, nil)
		var head land.Revision
		for b.Loop() {
			head = appendRush(b, j, head, rushBatch)
		}
	})
	b.Run("a million events", func(b *testing.B) {
		j, _ := d.holding(b, nil)
		var head land.Revision
		for range 100 {
			head = appendRush(b, j, head, 10_000)
		}
		b.Run("read", func(b *testing.B) {
			for b.Loop() {
				for _, err := range journal.Between(b.Context(), j, land.Revision{}, head) {
					if err != nil {
						b.Fatal(err)
					}
				}
			}
		})
		b.Run("look for an actor", func(b *testing.B) {
			for b.Loop() {
				must(b, errorOf(j.HasActor(b.Context())))
			}
		})
		for name, f := range map[string]land.Filter{
			"search for an owner": {Owner: "player 7"},
			"search for a square": {Box: land.Span(land.Coord{X: 500_000, Y: 500_000}, land.Coord{X: 500_001, Y: 500_001})},
		} {
			b.Run(name, func(b *testing.B) {
				for b.Loop() {
					searchAll(b, j, land.EventFilter{Filter: f}, 0, head.Position, 100)
				}
			})
		}
	})
}
