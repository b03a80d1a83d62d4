package api

import (
	"context"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"gridstake/internal/access"
	"gridstake/internal/fair"
	"gridstake/internal/testonly/servertest"
)

const largeTiling = `{"size":4096,"defect":{"x":0,"y":0}}`

// The addresses of two clients.
const greedy, ada = "192.0.2.1", "192.0.2.2"

// A simulation is a Server in simulated time, behind a real http.Server whose connections have no buffers.
type simulation struct {
	*Server
	t      *testing.T
	dialed chan net.Conn
}

func simulate(t *testing.T, test func(t *testing.T, s simulation)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		test(t, listenInSimulation(t, Config{NoAuthHosts: []string{"test", "example.com"}}))
	})
}

func listenInSimulation(t *testing.T, config Config) simulation {
	t.Helper()
	s := simulation{newServer(t, config, 1<<20), t, make(chan net.Conn)}
	server := &http.Server{Handler: s.Server, ReadTimeout: 15 * time.Second, WriteTimeout: 30 * time.Second}
	go func() { _ = server.Serve(s) }()
	t.Cleanup(func() {
		_ = server.Close()
		time.Sleep(time.Second) // until the handlers have returned
	})
	return s
}

func (s simulation) Accept() (net.Conn, error) {
	if conn, open := <-s.dialed; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (s simulation) Close() error   { close(s.dialed); return nil }
func (s simulation) Addr() net.Addr { return &net.TCPAddr{} }

type connFrom struct {
	net.Conn
	address string
}

func (c connFrom) RemoteAddr() net.Addr { return &net.TCPAddr{IP: net.ParseIP(c.address)} }

// open sends a request such as "GET /claims" from an address, and returns once the header of the response has come.
func (s simulation) open(address, request string, body io.Reader, header ...string) (*http.Response, error) {
	method, path, _ := strings.Cut(request, " ")
	r, _ := http.NewRequestWithContext(s.t.Context(), method, "http://test"+path, body)
	for i := 0; i < len(header); i += 2 {
		r.Header.Set(header[i], header[i+1])
	}
	transport := &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) {
		near, far := net.Pipe()
		s.dialed <- connFrom{far, address}
		return near, nil
	}}
	return transport.RoundTrip(r)
}

// do reads the whole response to a request, and requires a status.
func (s simulation) do(address, request, body string, status int, header ...string) servertest.Response {
	s.t.Helper()
	response, err := s.open(address, request, strings.NewReader(body), header...)
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != status {
		s.t.Fatalf("%s: got %s, %.200s, %v", request, response.Status, text, err)
	}
	return servertest.Response{Status: status, Header: response.Header, Body: string(text)}
}

// stall has the greedy client send a request n times at once, and read no more than the header of each response.
func (s simulation) stall(n int, request string, body func() io.Reader) {
	for range n {
		go s.open(greedy, request, body()) //nolint:errcheck // It ends with the test.
	}
	synctest.Wait()
}

func whole(body string) func() io.Reader { return func() io.Reader { return strings.NewReader(body) } }

// unfinished is a body that stops coming after some bytes.
func (s simulation) unfinished(size int) func() io.Reader {
	return func() io.Reader {
		rest, sender := io.Pipe()
		context.AfterFunc(s.t.Context(), func() { sender.CloseWithError(context.Canceled) })
		return io.MultiReader(strings.NewReader(strings.Repeat(" ", size)), rest)
	}
}

// fill stakes some thousands of claims, which make 200 KB of an export for each thousand.
func (s simulation) fill(thousands int) {
	for y := range thousands {
		s.do(ada, "POST /claims/batch", rowOfStakes(y), 200)
		time.Sleep(2 * time.Second) // or it would be a rush
	}
}

// rowOfStakes is a batch of a thousand.
func rowOfStakes(y int) string {
	row := make([]stake, 1000)
	for x := range row {
		row[x] = stake{X: x, Y: y, Width: 1, Height: 1, Owner: strings.Repeat("a", 100)}
	}
	return servertest.Batch(row...)
}

func (s simulation) wantThrottled(work jobKind, how fair.Throttling, n int) {
	s.t.Helper()
	synctest.Wait()
	series := fmt.Sprintf("\ngridstake_gave_way_total{how=%q,work=%q} ", how, work)
	_, rest, _ := strings.Cut(s.do(ada, "GET /metrics", "", 200).Body, series)
	got, _, _ := strings.Cut(rest, "\n")
	equal(s.t, series+got, fmt.Sprint(series, n))
}

// occupy takes an amount of a semaphore for an address, until the test ends.
func (s simulation) occupy(address string, semaphore *fair.Semaphore, amount int) {
	equal(s.t, fair.NewJob(s.t.Context(), fair.Client{Name: address}, semaphore).Reserve(amount), nil)
}

func (s *Server) holdsNothing() bool {
	return s.resources.memory.Used()+s.resources.exports.Used()+s.resources.feeds.Used() == 0
}

func TestAClientThatHoldsEverythingIsEvictedForAnother(t *testing.T) {
	const text = `{"size":1024,"defect":[0,0]}`
	for _, scene := range []struct {
		work          jobKind
		request, body string
		fit           int // how many of them fill the semaphore
		others        string
	}{
		{exportJob, "GET /claims?format=csv", "", maxExports, "GET /claims?format=csv&owner=ada"},
		{feedJob, "GET /claims/events?owner=nobody", "", 20, "HEAD /claims/events"},
		{tilingJob, "POST /tiling?format=text", text, 3, "POST /tiling?format=text"},
		{listJob, "GET /claims?limit=1000", "", 5, "GET /claims/history?limit=1000"},
		{territoryJob, "POST /territory", "", 3, "POST /tiling"},
	} {
		t.Run(string(scene.work), func(t *testing.T) {
			simulate(t, func(t *testing.T, s simulation) {
				s.resources.memory.Size = 9 * mib
				s.fill(1)
				for range maxFeeds - 20 {
					s.occupy(greedy, s.resources.feeds, 1)
				}
				body := whole(scene.body)
				if scene.work == territoryJob {
					body = s.unfinished(3*mib + freeBody/2)
				}
				s.stall(scene.fit, scene.request, body)
				time.Sleep(5 * time.Second)
				s.wantThrottled(scene.work, fair.Evicted, 0)

				asked := time.Now()
				s.do(ada, scene.others, `{"size":64,"defect":[0,0]}`, 200)
				equal(t, time.Since(asked) <= grace, true)
				s.wantThrottled(scene.work, fair.Evicted, 1)
			})
		})
	}
}

func TestATokenHasAShareOfItsOwnBehindABusyAddress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		verifier, _ := access.NewVerifier(t.Context(), tokens, nil)
		s := listenInSimulation(t, Config{Verifier: verifier})
		bearer := func(subject string, admin bool) []string {
			token, _ := tokens.Sign(access.Caller{Subject: subject, Admin: admin}, time.Now().Add(time.Hour))
			return []string{"Authorization", "Bearer " + token}
		}
		s.occupy("sub bot", s.resources.exports, maxExports)
		s.occupy(greedy, s.resources.feeds, maxFeeds)
		s.do(greedy, "GET /claims?format=csv", "", 200, bearer("shop", true)...)
		s.do(greedy, "GET /claims/events", "", 503)
		s.do(greedy, "HEAD /claims/events", "", 200, bearer("ada", false)...)

		defer crowd(t, s.resources.longTasks, time.Second)()
		synctest.Wait()
		asked := time.Now()
		s.do(greedy, "POST /territory/score", `{"board":["B.W"]}`, 200, bearer("shop", true)...)
		equal(t, time.Since(asked), 0)
	})
}

func TestARequestWaitsForOneTimeSliceOfAClientThatFillsItsQueue(t *testing.T) {
	const slice = 300 * time.Millisecond
	simulate(t, func(t *testing.T, s simulation) {
		s.fill(1)
		checksum := s.do(ada, "HEAD /claims?format=csv", "", 200).Header.Get(checksumHeader)
		requests := []struct {
			queue         *fair.Scheduler // the only one that may hold it up
			request, body string
		}{
			{s.resources.longReads, "GET /claims/history?owner=nobody", ""},
			{s.resources.shortReads, "GET /claims/history", ""},
			{s.resources.shortReads, "HEAD /claims/events?after=1000&checksum=" + checksum, ""},
			{s.resources.longTasks, "POST /territory/score", `{"board":["B.W"]}`},
			{s.resources.longTasks, "GET /claims?sort=longest&owner=ada", ""},
			{s.resources.longTasks, "POST /tiling?format=png", `{"size":4,"defect":[0,0]}`},
			{s.resources.longTasks, "POST /territory/score?format=svg", `{"board":["B.W"]}`},
			{s.resources.longTasks, "GET /claims?format=csv&owner=ada", ""},
			{s.resources.shortTasks, "GET /claims", ""},
			{s.resources.shortTasks, "POST /tiling", `{"size":40,"defect":[0,0]}`},
			{nil, "POST /tiling", `{"size":32,"defect":[0,0]}`},
			{nil, "POST /claims", stake{Y: -1, Width: 1, Height: 1, Owner: "ada"}.String()},
		}
		for i, busy := range []*fair.Scheduler{
			s.resources.longReads, s.resources.shortReads, s.resources.longTasks, s.resources.shortTasks,
		} {
			stop := crowd(t, busy, slice)
			for _, r := range requests {
				time.Sleep(slice / 7)
				asked := time.Now()
				response, err := s.open(ada, r.request, strings.NewReader(r.body))
				if err != nil {
					t.Fatal(err)
				}
				_, err = io.Copy(io.Discard, response.Body)
				response.Body.Close()
				if took := time.Since(asked); err != nil || response.StatusCode >= 300 || took > slice ||
					(took > 0) != (r.queue == busy) {
					t.Errorf("%s beside queue %d: got %s and %v after %v", r.request, i, response.Status, err, took)
				}
			}
			stop()
		}
	})
}

func TestConfirmsAreDecodedAheadOfAFloodOfCarts(t *testing.T) {
	simulate(t, func(t *testing.T, s simulation) {
		s.fill(1)
		var cart, confirms []string
		for i := range 100 {
			cart = append(cart, stake{X: i, Y: -1, Width: 1, Height: 1}.Item())
			confirms = append(confirms, claim{ID: i + 1}.Item("confirm"))
		}
		defer crowd(t, s.resources.decodes, time.Second)()
		synctest.Wait()
		asked := time.Now()
		s.do(greedy, "POST /claims/transaction", servertest.Transaction(confirms...), 200)
		equal(t, time.Since(asked), 0)
		s.do(ada, "POST /claims/transaction", servertest.Transaction(cart...), 200)
		equal(t, time.Since(asked), time.Second)
	})
}

func TestAPageDoesNotWaitForTheFeedsOfARush(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // so that one batch makes a rush, in which a few feeds fall behind
	simulate(t, func(t *testing.T, s simulation) {
		for i := range 20 {
			feed, err := s.open(fmt.Sprint("198.51.100.", i), "GET /claims/events", nil)
			if err != nil {
				t.Fatal(err)
			}
			defer feed.Body.Close()
			go io.Copy(io.Discard, feed.Body) //nolint:errcheck // It ends with the test.
		}
		time.Sleep(time.Second / 10)
		s.do(ada, "GET /claims", "", 200)
		s.do(ada, "POST /claims/batch", rowOfStakes(0), 200)
		time.Sleep(time.Second / 10)
		s.do(ada, "POST /claims/batch", rowOfStakes(1), 200)
		synctest.Wait()

		asked := time.Now()
		s.do(ada, "GET /claims?owner=ada", "", 200)
		equal(t, time.Since(asked), 0)
		equal(t, s.feeds.Lag() > 0, true)
	})
}

func TestScoresThatWaitForATimeSliceLeaveTheMemoryToOthers(t *testing.T) {
	simulate(t, func(t *testing.T, s simulation) {
		stop := crowd(t, s.resources.longTasks, time.Second)
		synctest.Wait()
		var scores sync.WaitGroup
		for range 500 {
			scores.Go(func() {
				response := httptest.NewRecorder()
				s.ServeHTTP(response,
					httptest.NewRequest(http.MethodPost, "/territory/score", strings.NewReader(`{"board":["B."],"dead":[]}`)))
				equal(t, response.Code, 200)
			})
		}
		synctest.Wait()
		equal(t, s.resources.memory.Used() < mib, true)
		stop()
		scores.Wait()
	})
}

// crowd keeps a queue full of the greedy client's jobs, until the function that it returns is called.
func crowd(t *testing.T, q *fair.Scheduler, slice time.Duration) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var jobs sync.WaitGroup
	for range 64 * runtime.GOMAXPROCS(0) {
		jobs.Go(func() {
			j := fair.NewJob(ctx, fair.Client{Name: greedy}, nil)
			defer j.Done()
			for j.Schedule(q) == nil {
				time.Sleep(slice)
			}
		})
	}
	return func() {
		cancel()
		jobs.Wait()
	}
}

// A burstyReader takes a megabyte and a half at once, and then nothing, as a socket does whose client reads 20 KB a
// second.
type burstyReader struct {
	io.Reader
	taken int
}

func (r *burstyReader) Read(p []byte) (int, error) {
	if r.taken >= 1_500_000 {
		time.Sleep(time.Duration(r.taken) * time.Second / 20_000)
		r.taken = 0
	}
	n, err := r.Reader.Read(p)
	r.taken += n
	return n, err
}

func TestAClientThatReadsSlowlyGetsAllOfAFeedOrAnExport(t *testing.T) {
	simulate(t, func(t *testing.T, s simulation) {
		s.fill(10)
		for request, last := range map[string]string{
			"GET /claims?format=csv": "\n10000,", "GET /claims/events?after=0": "\nid: 10000-",
		} {
			response, err := s.open(ada, request, nil)
			if err != nil {
				t.Fatal(err)
			}
			began, slowly := time.Now(), &burstyReader{Reader: response.Body}
			var text strings.Builder
			for !strings.Contains(text.String()[max(0, text.Len()-8000):], last) && err == nil {
				_, err = io.CopyN(&text, slowly, 100)
			}
			if response.Body.Close(); err != nil || time.Since(began) < time.Minute {
				t.Errorf("%s: got %d bytes in %v, and then %v", request, text.Len(), time.Since(began), err)
			}
		}
	})
}

func TestStalledClientsHoldUpNobodyAndAreDropped(t *testing.T) {
	simulate(t, func(t *testing.T, s simulation) {
		s.fill(1)
		s.stall(1, "GET /claims/events?after=0", whole(""))
		s.stall(1, "POST /territory", s.unfinished(100_000))
		s.stall(runtime.GOMAXPROCS(0), "POST /tiling", whole(largeTiling))

		asked := time.Now()
		s.do(greedy, "POST /claims", stake{Y: -1, Width: 1, Height: 1}.String(), 201)
		s.do(greedy, "POST /tiling", `{"size":256,"defect":{"x":0,"y":0}}`, 200)
		equal(t, time.Since(asked), 0)

		time.Sleep(writeTimeout - time.Second)
		equal(t, [2]int{s.feeds.Len(), s.resources.memory.Used()}, [2]int{1, runtime.GOMAXPROCS(0) * streamMemory})
		time.Sleep(2 * time.Second)
		equal(t, s.feeds.Len() == 0 && s.holdsNothing(), true)
	})
}

func TestAnUploadHoldsOnlyWhatItHasSentAndIsToldWhyItEnds(t *testing.T) {
	simulate(t, func(t *testing.T, s simulation) {
		upload := func(words string) {
			response, err := s.open(greedy, "POST /territory", s.unfinished(mib+1)())
			if err != nil {
				t.Fatal(err)
			}
			defer response.Body.Close()
			if response, _ := io.ReadAll(response.Body); !strings.Contains(string(response), words) {
				t.Errorf("got %s", response)
			}
		}
		s.resources.memory.Size = mib
		time.AfterFunc(time.Second, func() { equal(t, s.resources.memory.Used(), mib) })
		upload("came too slowly")

		time.AfterFunc(time.Second, func() { s.occupy(ada, s.resources.memory, 1) })
		upload(`"code":"overloaded","detail":"this client was using the most`)
	})
}

func TestAClientThatHasAllTheMemoryIsRejectedLargeJobsAndServedSmallOnes(t *testing.T) {
	simulate(t, func(t *testing.T, s simulation) {
		s.fill(1)
		s.occupy(greedy, s.resources.memory, math.MaxInt32)
		s.occupy(greedy, s.resources.exports, maxExports)
		s.occupy(greedy, s.resources.feeds, maxFeeds)
		for _, r := range [][2]string{
			{"POST /tiling", largeTiling},
			{"POST /tiling?format=png", largeTiling},
			{"POST /tiling", `{"size":64,"defect":[0,0]}`},
			{"POST /tiling?format=text", `{"size":64,"defect":[0,0]}`},
			{"POST /territory", `{"board":["."]}` + strings.Repeat(" ", freeBody)},
			{"POST /territory", "2\n40 40\n" + strings.Repeat(strings.Repeat(".", 40)+"\n", 40)},
			{"POST /territory/score", `{"board":["B"]}`},
			{"POST /territory/score", `{"board":["B."],"dead":[]}`},
			{"POST /claims/batch", servertest.Batch(make([]stake, 101)...)},
			{"GET /claims?format=csv"}, {"GET /claims?limit=101"}, {"GET /claims/history?limit=101"}, {"GET /claims/events"},
		} {
			p := servertest.Decode[servertest.Problem](t, s.do(greedy, r[0], r[1], 503))
			equal(t, p.Code+": "+p.Detail, "overloaded: too many large requests or feeds are under way")
		}
		s.wantThrottled(tilingJob, fair.Rejected, 4)

		asked := time.Now()
		browser := s.do(greedy, "GET /claims/events", "", 200, "Accept", eventStream)
		equal(t, strings.HasPrefix(browser.Body, "retry: ") && strings.Contains(browser.Body, "feeds"), true)
		s.do(greedy, "GET /claims", "", 200)
		s.do(greedy, "POST /territory", `{"board":["."]}`, 200)
		s.do(greedy, "POST /tiling", `{"size":16,"defect":{"x":0,"y":0}}`, 200)
		s.do(greedy, "POST /claims", stake{Y: -1, Width: 1, Height: 1}.String(), 201)
		equal(t, time.Since(asked), 0)
	})
}

func TestARequestThatWaitsEndsWhenItsClientHangsUp(t *testing.T) {
	simulate(t, func(t *testing.T, s simulation) {
		defer crowd(t, s.resources.longTasks, time.Minute)()
		synctest.Wait()
		for _, path := range []string{"/claims?sort=longest&owner=ada", "/claims?format=csv&owner=ada", originTile} {
			ctx, hangUp := context.WithTimeout(t.Context(), time.Second)
			asked := time.Now()
			func() {
				defer func() { equal[any](t, recover(), http.ErrAbortHandler) }()
				s.ServeHTTP(httptest.NewRecorder(), httptest.NewRequestWithContext(ctx, http.MethodGet, path, nil))
			}()
			equal(t, time.Since(asked) == time.Second && s.holdsNothing(), true)
			hangUp()
		}
	})
}

// A leavingClient takes one write, and is gone for the rest.
type leavingClient struct {
	*httptest.ResponseRecorder
	writes int
}

func (c *leavingClient) SetWriteDeadline(time.Time) error { return nil }

func (c *leavingClient) Write(p []byte) (int, error) {
	if c.writes++; c.writes > 1 {
		return 0, net.ErrClosed
	}
	return len(p), nil
}

func TestWorkStopsWhenTheClientGoesAway(t *testing.T) {
	s := start(t, Config{})
	for path, body := range map[string]string{
		"/tiling":             largeTiling,
		"/tiling?format=text": `{"size":1024,"defect":[0,0]}`,
		"/tiling?format=svg":  `{"size":256,"defect":[0,0]}`,
		"/territory":          "2\n200 200\n" + strings.Repeat(strings.Repeat(".", 200)+"\n", 200),
	} {
		client := &leavingClient{ResponseRecorder: httptest.NewRecorder()}
		func() {
			defer func() { equal[any](t, recover(), http.ErrAbortHandler) }()
			s.ServeHTTP(client, httptest.NewRequest(http.MethodPost, path, strings.NewReader(body)))
		}()
		if client.writes != 2 || !s.holdsNothing() {
			t.Errorf("%s went on for %d writes", path, client.writes)
		}
	}
}
