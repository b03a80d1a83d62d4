//go:build unix

package main

import (
	"math"
	"syscall"
)

// maxDescriptors is the process's limit on open files, which Go has raised to the hard limit.
func maxDescriptors() int {
	limit := syscall.Rlimit{Cur: math.MaxInt32}
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) // If it fails, no limit is known.
	return int(min(limit.Cur, math.MaxInt32))
}
