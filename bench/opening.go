package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net"
	"net/http"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"gridstake/internal/testonly/servertest"
)

const (
	players         = 20_000
	openingAsteroid = "ceres"
	openingRules    = `{"max_side":16,"max_claims_per_owner":3}`
)

// An opening is the start of a sale. Each player stakes once, with a token that the server has not seen.
type opening struct {
	row
	algorithm  string               // of the tokens
	coordinate func(*rand.Rand) int // of the corner that a player asks for
	spectators int                  // anonymous clients on the asteroid's feed; an admin then follows it too
}

func inTheMiddle(random *rand.Rand) int { return fieldSide/2 + int(50*random.NormFloat64()) }
func anywhere(random *rand.Rand) int    { return random.IntN(fieldSide) }

var openings = []opening{
	{row{"middle", "in the middle"}, "ES256", inTheMiddle, 0},
	{row{"spectators", "in the middle, with 1,000 spectators"}, "ES256", inTheMiddle, 1000},
	{row{"empty", "on empty land"}, "ES256", anywhere, 0},
	{row{"rs256", "in the middle, with RS256"}, "RS256", inTheMiddle, 0},
}

// More measures of an opening, as they are printed.
const (
	served        = "percent of the players served"
	p50           = "median latency, ms"
	clientCPU     = "the load generator's CPU, µs a player"
	adminShare    = "percent of the events that the admin's feed had at the end"
	adminLag      = "ms from the end until the admin's feed had every event"
	spectatorRate = "events a second for each spectator, until the end"
	spectatorLag  = "seconds from the end until all spectators had every event"
)

var openingMeasures = []string{
	served, rate, p50, p99, cpu, clientCPU, peak, adminShare, adminLag, spectatorRate, spectatorLag,
}

func runOpening(b *bench) {
	p := b.startProvider()
	defer p.Close()
	chosen, tokens := wanted(b, openings), map[string][]string{}
	var variants []variant
	for _, o := range chosen {
		if tokens[o.algorithm] == nil {
			tokens[o.algorithm] = p.playerTokens(o.algorithm, players)
		}
		requests := o.requests(tokens[o.algorithm])
		variants = append(variants, func(binary string) sample { return o.run(b, binary, p, requests) })
	}
	byName := map[string]results{}
	for i, measured := range b.interleave(variants...) {
		byName[chosen[i].name] = measured
		printTitle(chosen[i].row)
		for _, measure := range openingMeasures {
			if measured[measure] != nil {
				figure(measure, measured[measure])
			}
		}
	}
	for _, pair := range [][2]string{{"middle", "empty"}, {"spectators", "middle"}, {"rs256", "middle"}} {
		if over, under := byName[pair[0]], byName[pair[1]]; over != nil && under != nil {
			ratio(fmt.Sprintf("**%s / %s**", pair[0], pair[1]), over[rate], under[rate], rate)
		}
	}
}

// requests returns each player's HTTP request as bytes, so that sending it costs only a write.
// A player's plot has the same size in every opening.
func (o opening) requests(tokens []string) (requests [][]byte) {
	const format = "POST /claims HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n" +
		"Content-Type: application/json\r\nContent-Length: %d\r\n\r\n%s"
	sizes, places := rand.New(rand.NewPCG(1, 2)), rand.New(rand.NewPCG(3, 4))
	for i, token := range tokens {
		body := servertest.Stake{
			X: o.coordinate(places), Y: o.coordinate(places), Width: 5 + sizes.IntN(12), Height: 5 + sizes.IntN(12),
			Asteroid: openingAsteroid, MaxShift: 1000, Ref: fmt.Sprint("order-", i+1),
		}.String()
		requests = append(requests, fmt.Appendf(nil, format, token, len(body), body))
	}
	return requests
}

func (o opening) run(b *bench, binary string, p *provider, requests [][]byte) sample {
	s := b.startEmpty(binary, append(p.serverFlags(), "--rate-limit=20")...)
	defer s.remove()
	admin := s.As(p.adminToken())
	send(admin, http.MethodPut, "/asteroids/"+openingAsteroid, openingRules)
	const feed = "/claims/events?asteroid=" + openingAsteroid
	var adminFeed *follower
	if o.spectators > 0 {
		adminFeed = follow(admin, feed)
		defer adminFeed.close()
	}
	audience := watchAll(s.URL+feed, o.spectators)
	defer audience.close()

	runtime.GC() // so that the load generator is less likely to collect garbage during the opening
	saveProfile := b.profile(s, o.name)
	serverBefore, clientBefore, began := s.cpuSeconds(), ownCPUSeconds(), time.Now()
	granted, latencies := sendAll(b.ctx, s.address(), requests)
	ended, grants := time.Now(), float64(granted)
	seconds := ended.Sub(began).Seconds()
	measured := sample{served: 100 * grants / players, rate: grants / seconds}
	if o.spectators > 0 {
		measured[adminShare] = 100 * float64(adminFeed.events.Load()) / grants
		measured[spectatorRate] = float64(audience.events()) / float64(o.spectators) / seconds
	}
	measured[cpu] = 1e6 * (s.cpuSeconds() - serverBefore) / grants
	measured[clientCPU] = 1e6 * (ownCPUSeconds() - clientBefore) / players
	if o.spectators > 0 {
		await(b.ctx, "the feeds have every event", func() bool { return audience.haveAll(granted) && adminFeed.has(granted) })
		measured[spectatorLag] = time.Since(ended).Seconds()
		measured[adminLag] = max(0, milliseconds(adminFeed.lastEvent.Load().Sub(ended)))
	}
	slices.Sort(latencies)
	measured[p50], measured[p99], measured[peak] = latencies[players/2], latencies[players*99/100], s.peakMiB()
	saveProfile()
	s.requireNoErrors()
	if counted := s.stakes("granted"); counted != grants {
		failf("%d players got 201, but the server counts %v grants", granted, counted)
	}
	return measured
}

// sendAll sends each request once, over a pool of keep-alive connections, as a proxy would.
// It returns how many got 201, and the latency of each in milliseconds. It logs the first rejection.
func sendAll(ctx context.Context, address string, requests [][]byte) (granted int64, latencies []float64) {
	var next, grants atomic.Int64
	var firstRejection sync.Once
	latencies = make([]float64, len(requests))
	pool, ctx := errgroup.WithContext(ctx)
	for range connections {
		pool.Go(func() error {
			conn, err := net.Dial("tcp", address)
			if err != nil {
				return err
			}
			context.AfterFunc(ctx, func() { _ = conn.Close() })
			responses := bufio.NewReader(conn)
			for i := next.Add(1) - 1; i < int64(len(requests)); i = next.Add(1) - 1 {
				sent := time.Now()
				if _, err := conn.Write(requests[i]); err != nil {
					return err
				}
				response, err := http.ReadResponse(responses, nil)
				if err != nil {
					return err
				}
				if response.StatusCode == http.StatusCreated {
					grants.Add(1)
				} else {
					firstRejection.Do(func() {
						problem, _ := io.ReadAll(response.Body)
						log.Printf("player %d got %.200s", i+1, problem)
					})
				}
				if err := response.Body.Close(); err != nil { // which reads the rest
					return err
				}
				latencies[i] = milliseconds(time.Since(sent))
			}
			return nil
		})
	}
	check(pool.Wait())
	return grants.Load(), latencies
}

func ownCPUSeconds() float64 {
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}
