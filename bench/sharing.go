package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"gridstake/internal/testonly/servertest"
)

// sharing runs each scenario once. A request that fails in one is counted, and does not fail the suite.
func sharing(b *bench) {
	for _, sc := range wanted(b, scenarios) {
		measured := b.once(func(binary string) sample { return b.runScenario(sc, binary) })
		printTitle(sc.row)
		for _, name := range slices.Sorted(maps.Keys(measured)) {
			figure(name, measured[name])
		}
	}
}

// The two clients of a scenario have loopback addresses of their own.
const (
	greedyAddress = 2
	secondAddress = 3
)

// A trial is one run of a scenario: a server, a greedy client, and a second client that is timed.
type trial struct {
	*server
	bench          *bench
	provider       *provider       // if the server is protected
	ctx            context.Context // ends with the trial
	end            context.CancelCauseFunc
	greedy, second *http.Client
	load           sync.WaitGroup // the goroutines that run until the trial ends
	timed          sync.WaitGroup // the goroutines that the trial waits for

	sent, shed, broken atomic.Int64 // of the greedy client's requests

	mu       sync.Mutex // guards measured
	measured sample
}

func (b *bench) runScenario(sc scenario, binary string) sample {
	t := &trial{bench: b, greedy: clientAt(greedyAddress), second: clientAt(secondAddress), measured: sample{}}
	t.ctx, t.end = context.WithCancelCause(b.ctx)
	defer t.end(nil)
	flags := []string{"--trusted-proxy=127.0.0.1"}
	if sc.protected {
		t.provider = b.startProvider()
		defer t.provider.Close()
		flags = append(flags, t.provider.serverFlags()...)
	}
	t.server = b.startFor(sc, binary, flags)
	defer t.remove()
	saveProfile := b.profile(t.server, sc.name)
	sc.run(t)
	t.timed.Wait()
	_ = attempt(saveProfile) // A scenario may have restarted the server.
	check(context.Cause(t.ctx))
	t.end(nil)
	t.load.Wait()
	if sent := t.sent.Load(); sent > 0 {
		t.record("the greedy client: requests", float64(sent))
		t.record("the greedy client: requests that got 503", float64(t.shed.Load()))
		t.record("the greedy client: requests that were cut off, or could not connect", float64(t.broken.Load()))
	}
	if bytes, err := t.Memory("VmHWM"); err == nil {
		t.record("the server: "+peak, float64(bytes)/mib)
	}
	logged := loggedErrors.FindAllString(t.Log(), -1)
	if logged != nil {
		log.Printf("%s logged %s", binary, logged[0])
	}
	t.record("the server: errors in its log", float64(len(logged)))
	return t.measured
}

func (b *bench) startFor(sc scenario, binary string, flags []string) *server {
	var dir string
	if sc.data != nil {
		dir = b.copyOf(sc.data)
	} else {
		dir = b.scratch()
	}
	store := journalIn(dir)
	if sc.postgres {
		store = b.newDatabase()
	}
	if sc.postgres && sc.data != nil {
		output, err := servertest.Command(binary, "copy", "--from", journalIn(dir), "--to", store).CombinedOutput()
		if err != nil {
			failf("gridstake copy: %w\n%s", err, output)
		}
	}
	command := b.command(binary, store, flags...)
	if sc.maxFiles > 0 {
		command = append([]string{"prlimit", fmt.Sprint("--nofile=", sc.maxFiles)}, command...)
	}
	s := startServer(command)
	s.dir = dir
	return s
}

func (t *trial) record(name string, value float64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.measured[name] = value
}

// rampUp is how long a load takes to fill the server's queues and the sockets' buffers.
const rampUp = 2 * time.Second

// flood has the greedy client keep some connections busy until the trial ends. After a failure, a connection
// waits for a second. It returns after rampUp.
func (t *trial) flood(connections int, next requests) {
	for range connections {
		t.load.Go(func() {
			for t.ctx.Err() == nil {
				if !t.sendGreedily(next) {
					sleep(t.ctx, time.Second)
				}
			}
		})
	}
	sleep(t.ctx, rampUp)
}

// sendGreedily sends and counts the greedy client's next request, and reports whether it went as expected.
func (t *trial) sendGreedily(next requests) bool {
	err := next(int(t.sent.Add(1)-1)).send(t.ctx, t.greedy, t.URL)
	wrong, isStatus := errors.AsType[statusError](err)
	switch {
	case isStatus && wrong.status == http.StatusServiceUnavailable:
		t.shed.Add(1)
	case isStatus:
		t.end(fmt.Errorf("the greedy client got %w", err))
	case err != nil && t.ctx.Err() == nil && !errors.Is(err, context.DeadlineExceeded): // It did not hang up itself.
		t.broken.Add(1)
	}
	return err == nil
}

// probeTimeout is when the second client gives up on a request.
const probeTimeout = 10 * time.Second

// An outcome is how one request of the second client went.
type outcome struct {
	milliseconds float64
	err          error
}

func (t *trial) time(r request) outcome {
	r.timeout = probeTimeout
	started := time.Now()
	err := r.send(t.ctx, t.second, t.URL)
	return outcome{milliseconds(time.Since(started)), err}
}

// probe has the second client send requests one by one, 0.1 s apart, for -duration. It returns at once.
func (t *trial) probe(what string, next requests) {
	t.timed.Go(func() {
		var outcomes []outcome
		for began := time.Now(); time.Since(began) < t.bench.duration && len(outcomes) < rowLength; {
			outcomes = append(outcomes, t.time(next(len(outcomes))))
			sleep(t.ctx, 100*time.Millisecond)
		}
		t.recordOutcomes(what, outcomes)
	})
}

// recordOutcomes logs the first failure.
func (t *trial) recordOutcomes(what string, outcomes []outcome) {
	var latencies []float64
	failures := 0
	for _, o := range outcomes {
		latencies = append(latencies, o.milliseconds)
		if o.err == nil {
			continue
		}
		if failures++; failures == 1 {
			log.Printf("%s: %v", what, o.err)
		}
	}
	t.record(what+": requests", float64(len(outcomes)))
	t.record(what+": requests that failed", float64(failures))
	t.record(what+": median ms", median(latencies))
	t.record(what+": slowest ms", slices.Max(latencies))
}

// slowRate is in bytes a second.
const slowRate = 20_000

// readSlowly reads a response at slowRate for -slow-for, and then the rest at full speed. If the server has closed
// the connection meanwhile, the rest breaks off after what the sockets had buffered. It returns at once.
func (t *trial) readSlowly(what, url, path string, rest reader) {
	r := request{path: path, timeout: t.bench.slowFor + time.Minute}
	r.read = func(ctx context.Context, body io.Reader) error {
		slowly, cancel := context.WithTimeout(ctx, t.bench.slowFor)
		defer cancel()
		if err := atRate(slowRate)(slowly, body); err != nil {
			return err
		}
		return rest(ctx, body)
	}
	t.timed.Go(func() {
		t.record(what+": cut off", 0)
		if err := r.send(t.ctx, t.greedy, url); err != nil {
			log.Printf("%s: %v", what, err)
			t.record(what+": cut off", 1)
		}
	})
}
