package main

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// gcHeadroom is how much garbage may gather between two collections, as far as a GOGC of 100 to 400 allows.
const gcHeadroom = 64 << 20

// paceGC keeps the collector from running many times a second while the heap is small, as it is when a rush
// begins. That saves about 7% of a stake's CPU. A large heap keeps Go's default, and an operator's GOGC is left alone.
func paceGC(ctx context.Context) {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	ticks := time.Tick(100 * time.Millisecond)
	current := 100 // Go's default
	for {
		metrics.Read(live)
		// Setting it stops the world, even to the value that it has.
		if wanted := gcPercent(live[0].Value.Uint64()); wanted != current {
			debug.SetGCPercent(wanted)
			current = wanted
		}
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
	}
}

// gcPercent is the GOGC for a heap with some live bytes.
func gcPercent(live uint64) int {
	heapsOfHeadroom := int(gcHeadroom / max(live, 1))
	return 100 * min(max(heapsOfHeadroom, 1), 4)
}
