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
// begins. A large heap keeps Go's default, and an operator's GOGC is left alone.
func paceGC(ctx context.Context) {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for current := 100; ; {
		metrics.Read(live)
		if wanted := gcPercent(live[0].Value.Uint64()); wanted != current {
			debug.SetGCPercent(wanted)
			current = wanted
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(100 * time.Millisecond):
		}
	}
}

func gcPercent(live uint64) int {
	return int(min(max(gcHeadroom/max(live, 1), 1), 4)) * 100
}
