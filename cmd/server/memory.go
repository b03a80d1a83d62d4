package main

import (
	"github.com/KimMachineGun/automemlimit/memlimit"
)

// A memoryBudget divides the memory that the process may use. What it leaves over is for connections, feeds, caches,
// a snapshot under way and the garbage collector, so that a full server can still release, confirm and restart.
type memoryBudget struct {
	total  int64
	claims int64 // past which stakes get 507
	jobs   int64 // for large requests
}

// budgetMemory gives the garbage collector a limit, and divides it. The limit is GOMEMLIMIT if that is set, and
// otherwise 90% of the cgroup's limit or of the machine's memory. No more is divided than there is.
func budgetMemory() (memoryBudget, error) {
	available := memlimit.ApplyFallback(memlimit.FromCgroup, memlimit.FromSystem)
	total, err := memlimit.Set(memlimit.WithProvider(available))
	if bytes, unknown := available(); unknown == nil && bytes < uint64(total) { // as with GOMEMLIMIT=off
		total = int64(bytes)
	}
	return memoryBudget{total: total, claims: total / 5 * 3, jobs: total / 8}, err
}
