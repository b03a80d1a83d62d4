package feed

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"gridstake/internal/api/wire/claimwire"
	"gridstake/internal/engine/claims"
	"gridstake/internal/fair"
	"gridstake/internal/land"
)

// These tests are in simulated time, in which what a time slice is charged is the only cost that there is.

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A registry is an EventLog whose events the test adds.
type registry struct {
	inARush atomic.Bool

	mu       sync.Mutex
	events   []land.Event
	changed  chan struct{}
	outage   error
	reads    int
	readTime time.Duration
}

var everything = claimwire.Viewer{Admin: true, OpenServer: true}

func newHub(t *testing.T) (*Hub, *registry) {
	r := &registry{changed: make(chan struct{})}
	h := NewHub(r, everything, fair.NewScheduler(1, r.inARush.Load), fair.NewScheduler(1, r.inARush.Load), r.inARush.Load)
	t.Cleanup(h.Shutdown)
	return h, r
}

func (r *registry) change(do func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	do()
	close(r.changed)
	r.changed = make(chan struct{})
}

// stake adds n events, whose claims come from a function.
func (r *registry) stake(n int, claim func() land.Claim) {
	r.change(func() {
		for range n {
			e := land.Event{Revision: land.Revision{Position: land.Position(len(r.events) + 1)}, Type: land.Staked,
				Claim: claim()}
			if e.Claim.Plot.Empty() {
				e.Type = land.Noop
			}
			r.events = append(r.events, e)
		}
	})
}

func (r *registry) Head() land.Position {
	r.mu.Lock()
	defer r.mu.Unlock()
	return land.Position(len(r.events))
}

func (r *registry) NotifyAfter(land.Position) <-chan struct{} {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.changed
}

func (r *registry) Events(_ context.Context, after land.Position, n int) ([]land.Event, error) {
	time.Sleep(r.readTime)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.reads++
	return slices.Clone(r.events[after:min(int(after)+n, len(r.events))]), r.outage
}

func square(x, y, side int32) land.Plot {
	return land.Span(land.Coord{X: x, Y: y}, land.Coord{X: x + side, Y: y + side})
}

func claimOf(owner string) func() land.Claim {
	return func() land.Claim { return land.Claim{Asteroid: "ceres", Owner: owner, Plot: square(0, 0, 1)} }
}

// follow streams a feed to a function until the test ends.
func follow(t *testing.T, h *Hub, filter land.Filter, after land.Position, receive func([]byte)) {
	t.Helper()
	followAs(t, h, "", filter, after, receive)
}

func followAs(t *testing.T, h *Hub, client string, filter land.Filter, after land.Position, receive func([]byte)) {
	t.Helper()
	job := fair.NewJob(t.Context(), fair.Client{Name: client, Priority: client == "shop"}, nil)
	f := h.Open(job, everything, land.EventFilter{Filter: filter}, land.Revision{Position: after})
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		defer f.Close()
		err := f.Stream(context.Background(), func(messages []byte) error {
			receive(messages)
			return nil
		})
		if err != nil {
			t.Error(err)
		}
	}()
	t.Cleanup(func() { <-ended })
}

// record follows a feed, and returns a function for all that it has been sent.
func record(t *testing.T, h *Hub, filter land.Filter, after land.Position) func() string {
	t.Helper()
	var mu sync.Mutex
	var text strings.Builder
	follow(t, h, filter, after, func(messages []byte) {
		mu.Lock()
		defer mu.Unlock()
		text.Write(messages)
	})
	return func() string {
		synctest.Wait()
		mu.Lock()
		defer mu.Unlock()
		return text.String()
	}
}

func TestEveryFeedGetsJustItsEventsOnceAndInOrder(t *testing.T) {
	heartbeats := regexp.MustCompile(": heartbeat\nid: [0-9]+-0+\n\n")
	for seed := range uint64(2) {
		synctest.Test(t, func(t *testing.T) {
			h, r := newHub(t)
			r.inARush.Store(seed == 1)
			random := rand.New(rand.NewPCG(seed, 0))
			pick := func(names ...string) string { return names[random.IntN(len(names))] }
			box := func(maxSide int32) land.Plot {
				return square(random.Int32N(200)-100, random.Int32N(200)-100, random.Int32N(maxSide))
			}
			claim := func() land.Claim {
				return land.Claim{Asteroid: pick("ceres", "vesta"), Owner: pick("", "ada", "bo"), Ref: pick("", "", "a"),
					Plot: box(12)}
			}
			var checks []func()
			for range 30 {
				r.stake(random.IntN([]int{3, 1000}[random.IntN(2)]), claim)
				filter := land.Filter{Asteroid: pick("", "ceres"), Owner: pick("", "", "ada"), Ref: pick("", "", "", "a")}
				if random.IntN(2) == 0 {
					filter.Box = box(100)
				}
				after := land.Position(random.IntN(int(r.Head()) + 1))
				got := record(t, h, filter, after)
				checks = append(checks, func() {
					var want []byte
					for _, e := range r.events[after:] {
						if e.AboutClaim() && filter.Match(e.Claim) {
							want = appendEvent(want, &e, everything)
						}
					}
					if heartbeats.ReplaceAllString(got(), "") != string(want) {
						t.Errorf("seed %d: the feed of %+v after %d is wrong", seed, filter, after)
					}
				})
				time.Sleep(time.Duration(random.IntN(2) * random.IntN(int(2*time.Second))))
			}
			time.Sleep(5 * time.Second)
			for _, check := range checks {
				check()
			}
		})
	}
}

func TestAQuietFeedBeatsAndMovesOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, r := newHub(t)
		got := record(t, h, land.Filter{Owner: "nobody"}, 0)
		r.stake(1, claimOf("ada"))
		time.Sleep(heartbeat - time.Millisecond)
		if got() != "" {
			t.Errorf("got %q too early", got())
		}
		time.Sleep(heartbeat + time.Millisecond)
		if want := strings.Repeat(": heartbeat\nid: 1-0000000000000000\n\n", 2); got() != want {
			t.Errorf("got %q", got())
		}
	})
}

// rush adds 20,000 events a second.
func rush(r *registry, d time.Duration) {
	r.inARush.Store(true)
	for range d / (5 * time.Millisecond) {
		r.stake(100, claimOf("bo"))
		time.Sleep(5 * time.Millisecond)
	}
}

func countInto(events *atomic.Int64) func([]byte) {
	return func(messages []byte) { events.Add(int64(bytes.Count(messages, []byte("\n\n")))) }
}

func TestInARushACrowdFallsBehindButHoldsUpNoOwner(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, r := newHub(t)
		const crowd = 1000
		var sent atomic.Int64
		for range crowd {
			follow(t, h, land.Filter{Asteroid: "ceres"}, 0, func(messages []byte) {
				sent.Add(int64(costOfSending(len(messages))))
			})
		}
		adas := record(t, h, land.Filter{Owner: "ada"}, 0)
		rush(r, time.Second/2)
		sent.Store(0)
		r.stake(1, claimOf("ada"))
		rush(r, time.Second)

		if !strings.Contains(adas(), `"owner":"ada"`) {
			t.Error("Ada's event is a second late")
		}
		if took := time.Duration(sent.Load()); took > time.Second/5 || h.Lag() == 0 {
			t.Errorf("the crowd took %v of a second, and is %d events behind", took, h.Lag())
		}
	})
}

func TestAFollowerKeepsUpWithARushBesideAnotherClientsCrowd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, r := newHub(t)
		for range 500 {
			followAs(t, h, "greedy", land.Filter{}, 0, func([]byte) {})
		}
		var events atomic.Int64
		followAs(t, h, "ada", land.Filter{}, 0, countInto(&events))
		rush(r, time.Second)
		time.Sleep(2 * pace)
		if events.Load() != int64(r.Head()) || h.Lag() < int64(r.Head())/2 {
			t.Errorf("she has %d of %d events, and the crowd is %d behind", events.Load(), r.Head(), h.Lag())
		}
	})
}

func TestAnAdminKeepsUpWithARushBesideAThousandSpectators(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, r := newHub(t)
		for i := range 1000 {
			followAs(t, h, fmt.Sprint(i), land.Filter{}, 0, func([]byte) {})
		}
		var events atomic.Int64
		followAs(t, h, "shop", land.Filter{}, 0, countInto(&events))
		rush(r, time.Second)
		time.Sleep(2 * pace)
		if events.Load() != int64(r.Head()) || h.Lag() < int64(r.Head())/2 {
			t.Errorf("the shop has %d of %d events, and the crowd is %d behind", events.Load(), r.Head(), h.Lag())
		}
	})
}

func TestAFeedCatchesUpAtHalfSpeedBesideAnotherClientsHundred(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, r := newHub(t)
		const blocks, hers = 130, 20
		r.stake(blocks*blockEvents, claimOf("bo"))
		r.readTime = 2 * time.Millisecond
		for i := range 100 {
			followAs(t, h, "greedy", land.Filter{}, land.Position(i*blockEvents), func([]byte) {})
		}
		var events atomic.Int64
		followAs(t, h, "ada", land.Filter{}, (blocks-hers)*blockEvents, countInto(&events))
		time.Sleep(2 * (hers + 2) * r.readTime)
		if events.Load() != hers*blockEvents {
			t.Errorf("she has %d events", events.Load())
		}
		h.Shutdown()
	})
}

func TestALoneFollowerKeepsUpWithARush(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, r := newHub(t)
		var events atomic.Int64
		follow(t, h, land.Filter{}, 0, countInto(&events))
		rush(r, time.Second)
		time.Sleep(2 * pace)
		if events.Load() != int64(r.Head()) || h.Lag() != 0 {
			t.Errorf("it has %d of %d events", events.Load(), r.Head())
		}
	})
}

func TestAClientThatStallsHoldsUpNobodyAndCatchesUpFromTheJournal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, r := newHub(t)
		var slow, quick atomic.Int64
		resumed := make(chan struct{})
		follow(t, h, land.Filter{}, 0, func(messages []byte) {
			<-resumed
			countInto(&slow)(messages)
		})
		follow(t, h, land.Filter{}, 0, countInto(&quick))
		const events = 2 * liveBytes / 1000 // of a good 1,000 bytes each
		r.stake(events, claimOf(strings.Repeat("𝕏", 128)))
		time.Sleep(heartbeat / 2)
		if quick.Load() != events || h.Lag() < events-blockEvents {
			t.Errorf("the quick client has %d events, and the lag is %d", quick.Load(), h.Lag())
		}
		close(resumed)
		time.Sleep(heartbeat / 4)
		if slow.Load() != events {
			t.Errorf("the slow client has %d events", slow.Load())
		}
	})
}

func TestFeedsThatCatchUpShareTheirReads(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, r := newHub(t)
		const feeds, blocks = 100, 10
		r.stake(blocks*blockEvents, claimOf("bo"))
		var events atomic.Int64
		for range feeds {
			follow(t, h, land.Filter{}, 0, countInto(&events))
		}
		time.Sleep(heartbeat / 2)
		synctest.Wait()
		if got := events.Load(); got != feeds*blocks*blockEvents || r.reads > blocks+1 {
			t.Errorf("%d events were sent, from %d reads", got, r.reads)
		}
	})
}

func TestAnOutageOrAShutdownEndsTheFeedsAndSaysWhy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, r := newHub(t)
		first := record(t, h, land.Filter{}, 0)
		synctest.Wait()
		r.change(func() { r.outage = claims.ErrUnavailable })
		if want := fmt.Sprintf(": %v\n", claims.ErrUnavailable); first() != want || h.Len() != 0 {
			t.Errorf("got %q, and %d feeds are open", first(), h.Len())
		}

		r.change(func() { r.outage = nil })
		second := record(t, h, land.Filter{}, 0)
		r.stake(1, claimOf("ada"))
		synctest.Wait()
		h.Shutdown()
		if got := second(); !strings.HasPrefix(got, "event: staked\nid: 1-0000000000000000\n") ||
			!strings.HasSuffix(got, "\n\n: the server is shutting down\n") {
			t.Errorf("got %q", got)
		}
	})
}
