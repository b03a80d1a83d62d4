package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"gridstake/internal/testonly/servertest"
)

// sharing plays each scenario once. A request that fails in one is a figure, and not a failure of the suite.
func sharing(b *bench) {
	for _, sc := range wanted(b, scenarios) {
		r := b.once(func(binary string) sample { return b.play(sc, binary) })
		printTitle(sc.row)
		for _, name := range slices.Sorted(maps.Keys(r)) {
			figure(name, r[name])
		}
	}
}

// A scenarioRun is a server and the two clients of a scenario, each of which has a loopback address of its own.
type scenarioRun struct {
	*server
	bench          *bench
	ctx            context.Context // ends with the scenario
	end            context.CancelCauseFunc
	greedy, second *http.Client
	flooding       sync.WaitGroup
	timed          sync.WaitGroup // the probes and the slow readers

	sent, rejected, broken atomic.Int64 // of the greedy client's requests

	mu      sync.Mutex // guards figures
	figures sample
}

func (b *bench) play(sc scenario, binary string) sample {
	ctx, end := context.WithCancelCause(b.ctx)
	defer end(nil)
	s := &scenarioRun{server: b.startFor(sc, binary), bench: b, ctx: ctx, end: end, greedy: clientAt(2), second: clientAt(3), figures: sample{}}
	defer s.remove()
	sc.play(s)
	s.timed.Wait()
	check(context.Cause(ctx))
	end(nil)
	s.flooding.Wait()
	if sent := s.sent.Load(); sent > 0 {
		s.note("the greedy client: requests", float64(sent))
		s.note("the greedy client: requests that got 503", float64(s.rejected.Load()))
		s.note("the greedy client: requests that were cut off, or could not connect", float64(s.broken.Load()))
	}
	s.note("the server: "+peak, s.peakMiB())
	s.note("the server: errors in its log", float64(len(loggedErrors.FindAllString(s.Log(), -1))))
	return s.figures
}

func (b *bench) startFor(sc scenario, binary string) *server {
	if sc.land == nil {
		return b.startEmpty(binary)
	}
	dir := b.copyOf(sc.land)
	store := journalIn(dir)
	if sc.postgres {
		store = b.newDatabase()
		if output, err := servertest.Command(binary, "copy", "--from", journalIn(dir), "--to", store).CombinedOutput(); err != nil {
			failf("gridstake copy: %w\n%s", err, output)
		}
	}
	s := b.start(binary, store, "--trusted-proxy=127.0.0.1")
	s.dir = dir
	return s
}

// clientAt returns a client whose address is 127.0.0.host.
func clientAt(host byte) *http.Client {
	dialer := &net.Dialer{LocalAddr: &net.TCPAddr{IP: net.IPv4(127, 0, 0, host)}}
	return &http.Client{Transport: &http.Transport{DialContext: dialer.DialContext, MaxIdleConnsPerHost: 4096}}
}

func (s *scenarioRun) note(name string, value float64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.figures[name] = value
}

// flood has the greedy client keep some connections busy until the scenario ends. After a failure, one rests for a second.
// It returns once the server's queues and the sockets' buffers have had time to fill.
func (s *scenarioRun) flood(connections int, next requests) {
	for range connections {
		s.flooding.Go(func() {
			for s.ctx.Err() == nil {
				err := next(int(s.sent.Add(1)-1)).send(s.ctx, s.greedy, s.URL)
				if wrong, isStatus := errors.AsType[statusError](err); isStatus && wrong.status == http.StatusServiceUnavailable {
					s.rejected.Add(1)
				} else if isStatus {
					s.end(fmt.Errorf("the greedy client got %w", err))
				} else if hungUp := s.ctx.Err() != nil || errors.Is(err, context.DeadlineExceeded); err != nil && !hungUp {
					s.broken.Add(1)
				}
				if err != nil {
					sleep(s.ctx, time.Second)
				}
			}
		})
	}
	sleep(s.ctx, 2*time.Second)
}

// probe has the second client send requests one by one, with a short pause, for -duration. It returns at once.
func (s *scenarioRun) probe(what string, next requests) {
	const timeout = 20 * time.Second
	s.timed.Go(func() {
		var waits []float64
		var failures []error
		for began := time.Now(); time.Since(began) < s.bench.duration && len(waits) < rowLength; sleep(s.ctx, 100*time.Millisecond) {
			r, started := next(len(waits)), time.Now()
			r.timeout = timeout
			if err := r.send(s.ctx, s.second, s.URL); err != nil {
				failures = append(failures, err)
			}
			waits = append(waits, milliseconds(time.Since(started)))
		}
		if failures != nil {
			log.Printf("%s: %v", what, failures[0])
		}
		s.note(what+": tries", float64(len(waits)))
		s.note(what+": tries that failed", float64(len(failures)))
		s.note(what+": median ms", median(waits))
		s.note(what+": slowest ms", slices.Max(waits))
	})
}

// slowRate is in bytes a second.
const slowRate = 20_000

// readSlowly reads a response at slowRate for -slow-for, and then the rest at full speed. Had the server given up on it
// meanwhile, the rest would break off after what the sockets had buffered. It returns at once.
func (s *scenarioRun) readSlowly(what, url, path string, rest reader) {
	r := request{path: path, timeout: s.bench.slowFor + time.Minute, read: func(ctx context.Context, body io.Reader) error {
		slowly, hurry := context.WithTimeout(ctx, s.bench.slowFor)
		defer hurry()
		if err := atRate(slowRate)(slowly, body); err != nil {
			return err
		}
		return rest(ctx, body)
	}}
	s.timed.Go(func() {
		s.note(what+": cut off", 0)
		if err := r.send(s.ctx, s.greedy, url); err != nil {
			log.Printf("%s: %v", what, err)
			s.note(what+": cut off", 1)
		}
	})
}

// A request is what a client of a scenario sends, and how it reads the response.
type request struct {
	path    string
	body    string        // makes it a POST
	status  int           // that is expected, if not 200
	read    reader        // if not whole
	timeout time.Duration // after which the client hangs up, if it ever does
}

// requests gives a client's requests, from number 0 on.
type requests func(n int) request

// A statusError is a response with another status than was expected.
type statusError struct {
	status int
	body   []byte
}

func (e statusError) Error() string { return fmt.Sprintf("%d %.200s", e.status, e.body) }

func (r request) send(ctx context.Context, client *http.Client, url string) error {
	ctx, hangUp := context.WithTimeout(ctx, cmp.Or(r.timeout, time.Hour))
	defer hangUp()
	method := http.MethodGet
	if r.body != "" {
		method = http.MethodPost
	}
	response, err := client.Do(must(http.NewRequestWithContext(ctx, method, url+r.path, strings.NewReader(r.body))))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != cmp.Or(r.status, http.StatusOK) {
		body, _ := io.ReadAll(response.Body)
		return statusError{response.StatusCode, body}
	}
	if r.read == nil {
		return whole(ctx, response.Body)
	}
	return r.read(ctx, response.Body)
}

// A reader is a way to read the body of a response.
type reader func(context.Context, io.Reader) error

func whole(_ context.Context, body io.Reader) error {
	_, err := io.Copy(io.Discard, body)
	return err
}

func never(ctx context.Context, _ io.Reader) error {
	<-ctx.Done()
	return nil
}

func firstBytes(n int64) reader {
	return func(_ context.Context, body io.Reader) error {
		_, err := io.CopyN(io.Discard, body, n)
		return err
	}
}

// atRate reads some bytes a second, until the body or the context ends.
func atRate(perSecond int64) reader {
	return func(ctx context.Context, body io.Reader) error {
		for ; ctx.Err() == nil; sleep(ctx, time.Second/10) {
			if err := firstBytes(perSecond/10)(ctx, body); errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				return err
			}
		}
		return nil
	}
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
