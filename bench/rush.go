package main

import (
	"path/filepath"
	"slices"
	"time"
)

const connections = 256

// The measures of a rush or an opening, as they are printed.
const (
	rate = "grants a second"
	p99  = "p99 latency, ms"
	cpu  = "the server's CPU, µs a grant"
	peak = "peak resident MiB"
)

// A rush is one way to grant random plots on empty land, with no tokens.
type rush struct {
	row
	start   func(b *bench, binary string) *server // if not gridstake on SQLite
	load    stakes
	tilings int // connections that ask for tilings meanwhile
}

// The others are compared with the first.
var rushes = []rush{
	{row: row{"bare", "the bare rush"}, load: randomStakes},
	{row: row{"append", "a handler that appends and syncs"}, load: randomStakes, start: startAppender},
	{row: row{"postgres", "a handler over PostgreSQL"}, load: randomStakes, start: startInserter},
	{row: row{"replica", "gridstake on PostgreSQL"}, load: randomStakes, start: startReplica},
	{row: row{"carts", "transactions of three plots"}, load: randomStakes.together("transaction", 3)},
	{row: row{"batches", "batches of 64"}, load: randomStakes.together("batch", 64)}, // within --max-pending
	{row: row{"tilings", "beside 16 connections that ask for tilings"}, load: randomStakes, tilings: 16},
}

func startAppender(b *bench, _ string) *server {
	return b.baseline("append", filepath.Join(b.dir, "appended"))
}

func startInserter(b *bench, _ string) *server     { return b.baseline("postgres", b.newDatabase()) }
func startReplica(b *bench, binary string) *server { return b.start(binary, b.newDatabase()) }

func runRush(b *bench) {
	chosen := slices.Concat(rushes[:1], wanted(b, rushes[1:]))
	var variants []variant
	for _, r := range chosen {
		variants = append(variants, func(binary string) sample { return r.run(b, binary) })
	}
	all := b.interleave(variants...)
	bare := all[0]
	for _, measure := range []string{rate, p99, cpu} {
		figure("the bare rush: "+measure, bare[measure])
	}
	for i := 1; i < len(chosen); i++ {
		ratio(chosen[i].about+" / the bare rush", all[i][rate], bare[rate], rate)
		ratio("the bare rush / "+chosen[i].about, bare[rate], all[i][rate], rate)
	}
}

func (r rush) run(b *bench, binary string) sample {
	var s *server
	if r.start != nil {
		s = r.start(b, binary)
	} else {
		s = b.startEmpty(binary)
	}
	defer s.remove()
	b.warmUp(r.load, s.URL, s)
	if r.tilings > 0 {
		wait := b.startWrk(s.URL, r.tilings, b.duration, posts{"/tiling", smallTiling})
		defer func() { requireResponses(wait()) }()
	}
	measured := b.rush(r.name, r.load, s.URL, s)
	requireGrants(s)
	return measured
}

// warmUp sends a second of a load to a URL, and waits until the servers behind it are idle.
func (b *bench) warmUp(what stakes, url string, servers ...*server) {
	requireResponses(b.startWrk(url, connections, time.Second, what)())
	for _, s := range servers {
		s.awaitIdle()
	}
}

// rush sends a load to a URL, and measures the servers behind it. It fails unless nearly all requests succeed.
func (b *bench) rush(row string, what stakes, url string, servers ...*server) sample {
	saveProfile := b.profile(servers[0], row)
	before := total(servers, (*server).cpuSeconds)
	result := requireResponses(b.startWrk(url, connections, b.duration, what)())
	spent := total(servers, (*server).cpuSeconds) - before
	saveProfile()
	for _, s := range servers {
		s.requireNoErrors()
	}
	if result.Rejected > result.Responses/100 { // A few random plots do overlap.
		failf("%v of %v requests were rejected", result.Rejected, result.Responses)
	}
	granted := (result.Responses - result.Rejected) * float64(what.plots)
	return sample{rate: granted / result.Seconds, p99: result.P99, cpu: 1e6 * spent / granted}
}

func total(servers []*server, measure func(*server) float64) (sum float64) {
	for _, s := range servers {
		sum += measure(s)
	}
	return sum
}

// requireGrants checks the servers' metrics, since wrk counts any response to a batch as a success.
func requireGrants(servers ...*server) {
	stakes := func(outcome string) float64 {
		return total(servers, func(s *server) float64 { return s.stakes(outcome) })
	}
	lost, rejected := stakes("shed")+stakes("failed"), stakes("refused")
	if lost > 0 || rejected > stakes("granted")/100 {
		failf("%v stakes were shed or failed, and %v were rejected", lost, rejected)
	}
}
