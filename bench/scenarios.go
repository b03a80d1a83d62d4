package main

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"gridstake/internal/testonly/servertest"
)

// A scenario has one client or one asteroid take all that it can of a server, while another client is timed.
type scenario struct {
	row
	run       func(*trial)
	data      *dataset // that the server starts with, if any
	postgres  bool     // instead of SQLite
	protected bool     // by tokens
	maxFiles  int      // the server's ulimit -n, if it is lowered
}

var scenarios = []scenario{
	{row: row{"confirms", "2,000 connections send carts of 100 plots"}, run: confirmUnderFlood},
	{row: row{"shop", "16 exports from the shop's address are never read"}, run: exportBehindNAT,
		data: estate, protected: true},
	{row: row{"scoring", "8 connections score a game"}, run: scoreBesideRejections},
	{row: row{"restart", "300 players stay through a restart, under ulimit -n 256"}, run: restartAmidPlayers,
		data: estate, maxFiles: 256},
	{row: row{"outage", "the same through an outage of PostgreSQL"}, run: outageAmidPlayers,
		postgres: true, maxFiles: 256},
	{row: row{"idle", "300 connections stay idle, under ulimit -n 256"}, run: holdIdleConnections, maxFiles: 256},
	{row: row{"history", "64 connections search the history for nobody"}, run: searchHistory, data: million},
	{row: row{"exports", "16 exports are read at 300 KB/s"}, run: throttleExports, data: million},
	{row: row{"feeds", "4,096 quiet feeds are never read"}, run: holdFeeds},
	{row: row{"catchups", "300 feeds catch up from different positions"}, run: catchUpFeeds, data: million},
	{row: row{"tilings", "8 text tilings are read at 160 KB/s"}, run: throttleTilings},
	{row: row{"scores", "20 connections score 52 x 52 boards"}, run: scoreLargeBoards},
	{row: row{"longest", "150 connections ask for a large owner's longest claims"}, run: sortAndHangUp, data: estate},
	{row: row{"expiry", "840,000 holds fell due during an outage"}, run: expireHolds, data: overdue},
	{row: row{"street", "4,000 connections stake a blocked street"}, run: stakeTheStreet, data: streets},
	{row: row{"street-postgres", "the same on PostgreSQL"}, run: stakeTheStreet, data: streets, postgres: true},
	{row: row{"town", "512 connections ask for the middle of a sold-out town"}, run: stakeTheTown, data: soldOut},
	{row: row{"slow", "feeds and exports are read at 20 KB/s"}, run: readVerySlowly, data: million},
}

// confirmUnderFlood confirms 24 holds, each a second before it expires, and changes the rules of their asteroid.
// The carts in flight have more changes than the default --max-pending, so the queue stays full.
func confirmUnderFlood(t *trial) {
	const holds = 24
	var confirms sync.WaitGroup
	outcomes, start := make([]outcome, holds), time.Now().Add(rampUp)
	for i := range outcomes {
		due := start.Add(t.bench.duration * time.Duration(i) / holds)
		hold := servertest.Stake{X: i, Y: -10, Width: 1, Height: 1, Owner: "buyer"}
		hold.ExpiresAt = due.Add(time.Second).Format(time.RFC3339Nano)
		var claim servertest.Claim
		check(json.Unmarshal([]byte(send(t.Client, http.MethodPost, "/claims", hold.String())), &claim))
		confirms.Go(func() {
			sleep(t.ctx, time.Until(due))
			outcomes[i] = t.time(request{path: claim.Path() + "/confirm", body: "{}"})
		})
	}
	wait := t.bench.startWrk(t.URL, 2000, rampUp+t.bench.duration, randomStakes.together("transaction", 100))
	sleep(t.ctx, time.Until(start))
	t.probe("an admin's PATCH", func(n int) request {
		return request{method: http.MethodPatch, path: "/asteroids/default", body: fmt.Sprintf(`{"max_side":%d}`, 100+n)}
	})
	confirms.Wait()
	t.recordOutcomes("a confirm", outcomes)
	t.record("the carts: requests", wait().Responses)
	t.record("the carts: stakes that were shed", t.stakes("shed"))
}

func exportBehindNAT(t *trial) {
	player := t.provider.sign("ES256", largeOwner, playerScope)
	t.flood(16, same(request{path: "/claims?format=csv&owner=" + largeOwner, token: player, read: never}))
	t.second = clientAt(greedyAddress)
	t.probe("the shop's export", same(request{path: "/claims?format=csv", token: t.provider.adminToken()}))
}

// scoreBesideRejections measures scoring on an idle server, and then beside twenty transactions a second
// that are rejected at the last of their 100 changes.
func scoreBesideRejections(t *trial) {
	game := posts{"/territory/score", string(must(json.Marshal(map[string]string{"sgf": exampleGame()})))}
	score := func(when string) (perSecond float64) {
		before := t.cpuSeconds()
		result := requireResponses(t.bench.startWrk(t.URL, 8, t.bench.duration, game)())
		perSecond = (result.Responses - result.Rejected) / result.Seconds
		t.record(when+": scores a second", perSecond)
		t.record(when+": cores used", (t.cpuSeconds()-before)/result.Seconds)
		return perSecond
	}
	alone := score("on an idle server")

	var changes []string
	for x := range 100 {
		changes = append(changes, servertest.Stake{X: x, Width: 1, Height: 1, Owner: "buyer"}.Item())
	}
	send(t.Client, http.MethodPost, "/claims", servertest.Stake{X: 99, Width: 1, Height: 1}.String())
	cart := request{path: "/claims/transaction", body: servertest.Transaction(changes...), status: http.StatusConflict}
	t.load.Go(func() {
		for tick := time.Tick(time.Second / 20); t.ctx.Err() == nil; <-tick {
			t.sendGreedily(same(cart))
		}
	})
	sleep(t.ctx, time.Second)
	t.record("scores beside rejections / on an idle server", score("beside rejections")/alone)
}

func restartAmidPlayers(t *trial) { disruptPlayers(t, t.restart) }

func outageAmidPlayers(t *trial) {
	disruptPlayers(t, func() error {
		check(t.bench.cluster.Crash())
		sleep(t.ctx, time.Second)
		check(t.bench.cluster.Resume())
		return nil
	})
}

// disruptPlayers has 300 players each stake four times a second, on a keep-alive connection, and disrupts the server.
// It measures for -duration from the first grant after that, or from probeTimeout if there is none.
func disruptPlayers(t *trial, disrupt func() error) {
	const pause = 250 * time.Millisecond
	var grants, failures atomic.Int64
	isServed, url := make([]atomic.Bool, 300), t.URL
	for player := range isServed {
		t.load.Go(func() {
			client := clientAt(256 + player)
			defer client.CloseIdleConnections()
			sleep(t.ctx, pause*time.Duration(player)/time.Duration(len(isServed)))
			for x := 0; t.ctx.Err() == nil; x++ {
				r := stake(servertest.Stake{X: x, Y: -100 - player, Width: 1, Height: 1}, http.StatusCreated)
				if r.send(t.ctx, client, url) == nil {
					grants.Add(1)
					isServed[player].Store(true)
				} else {
					failures.Add(1)
				}
				sleep(t.ctx, pause)
			}
		})
	}
	sleep(t.ctx, rampUp)
	if err := disrupt(); err != nil {
		log.Print(err)
	}
	grants.Store(0)
	disrupted := time.Now()
	waited := await(t.ctx, "a grant", func() bool { return grants.Load() > 0 || time.Since(disrupted) > probeTimeout })
	if grants.Swap(0) == 0 {
		waited = math.Inf(1)
	}
	failures.Store(0)
	for player := range isServed {
		isServed[player].Store(false)
	}
	sleep(t.ctx, t.bench.duration)
	playersServed := 0
	for player := range isServed {
		if isServed[player].Load() {
			playersServed++
		}
	}
	t.record("seconds until the first grant", waited)
	t.record("then: grants", float64(grants.Load()))
	t.record("then: requests that failed", float64(failures.Load()))
	t.record("then: players with a grant", float64(playersServed))
}

// holdIdleConnections sends one request on each of 300 connections, and keeps them open.
func holdIdleConnections(t *trial) {
	for range 300 {
		conn := must(dialerAt(greedyAddress).Dial("tcp", t.address()))
		defer conn.Close()
		must(io.WriteString(conn, "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"))
	}
	sleep(t.ctx, rampUp)
	t.probe("a newcomer's /healthz", func(int) request {
		t.second.CloseIdleConnections()
		return request{path: "/healthz"}
	})
	t.timed.Wait()
}

func searchHistory(t *trial) {
	first := get[servertest.Page](t.Client, "/claims/history?limit=1").Events[0]
	resume := fmt.Sprintf("/claims/events?after=%d&checksum=%s", first.Position, first.Checksum)
	t.flood(64, same(request{path: "/claims/history?owner=nobody"}))
	t.probe("a page of history", func(n int) request { return request{path: fmt.Sprint("/claims/history?cursor=", 10*n)} })
	t.probe("a feed's resume", same(request{path: resume, read: firstBytes(4 << 10)}))
}

func throttleExports(t *trial) {
	t.flood(16, same(request{path: "/claims?format=csv", read: atRate(300_000)}))
	t.probe("one owner's export", same(request{path: "/claims?format=csv&owner=p1"}))
}

func holdFeeds(t *trial) {
	t.flood(4096, same(request{path: "/claims/events?owner=nobody", read: never}))
	await(t.ctx, "all are open", func() bool { return t.metric("gridstake_open_feeds") == 4096 })
	t.probe("opening a feed", same(request{path: "/claims/events", read: firstBytes(0)}))
}

func catchUpFeeds(t *trial) {
	apart := t.bench.sizeOf(million) / 600
	t.flood(300, func(n int) request { return request{path: fmt.Sprint("/claims/events?after=", n%300*apart)} })
	t.probe("catching up on 2 MiB of events", same(request{path: "/claims/events?after=100", read: firstBytes(2 * mib)}))
}

const smallTiling = `{"size":256,"defect":[0,0]}`

func throttleTilings(t *trial) {
	t.flood(8, same(request{path: "/tiling?format=text", body: `{"size":1024,"defect":[0,0]}`, read: atRate(160_000)}))
	t.probe("a small text tiling", same(request{path: "/tiling?format=text", body: smallTiling}))
}

func scoreLargeBoards(t *trial) {
	t.flood(20, same(request{path: "/territory/score", body: boardBody(52, scattered(), "")}))
	t.probe("a game's score", same(request{path: "/territory/score", body: exampleGame()}))
	t.probe("a small tiling", same(request{path: "/tiling", body: smallTiling}))
}

func exampleGame() string {
	return string(must(os.ReadFile(filepath.Join(servertest.Root(), "examples", "game.sgf"))))
}

func sortAndHangUp(t *trial) {
	t.flood(150, same(request{path: "/claims?sort=longest&owner=" + largeOwner, timeout: 100 * time.Millisecond}))
	t.probe("a stake", stakeElsewhere)
}

func expireHolds(t *trial) {
	t.probe("a stake on another asteroid", stakeElsewhere)
	t.probe("a confirm on the same one", confirm)
	t.record("seconds until all have expired", await(t.ctx, "the holds have expired", func() bool {
		return t.metric(`gridstake_releases_total{reason="expired"}`) == float64(t.bench.sizeOf(overdue))
	}))
}

func stakeTheStreet(t *trial) {
	street := servertest.Stake{Y: int(blockedStreet.Min.Y), Width: int(blockedStreet.Width()), Height: 1}
	t.flood(4000, same(stake(street, http.StatusConflict)))
	t.probe("a stake on another asteroid", stakeElsewhere)
	t.probe("a confirm on the same one", confirm)
	t.probe("a read", same(request{path: "/claims/last"}))
}

func stakeTheTown(t *trial) {
	middle := servertest.Stake{X: townSide / 2, Y: townSide / 2, Width: 10, Height: 10, MaxShift: 1000}
	t.flood(512, same(stake(middle, http.StatusConflict)))
	t.probe("a stake on another asteroid, shifted by a square", func(n int) request {
		return stake(servertest.Stake{Asteroid: otherAsteroid, X: n, Width: 1, Height: 1, MaxShift: 1000}, http.StatusCreated)
	})
}

func readVerySlowly(t *trial) {
	proxy, stop := t.bench.startNginx(t.server)
	defer stop()
	for way, url := range map[string]string{"direct": t.URL, "through nginx": proxy} {
		t.readSlowly("a feed, "+way, url, "/claims/events?after=0", firstBytes(t.bench.restOfSlowFeed()))
		t.readSlowly("an export, "+way, url, "/claims?format=csv", whole)
	}
	t.probe("one owner's export", same(request{path: "/claims?format=csv&owner=p1"}))
	t.timed.Wait()
}

// restOfSlowFeed is how many bytes of a feed are sure to be left after the slow part, as an event takes more than 200.
func (o options) restOfSlowFeed() int64 {
	return 200*int64(o.sizeOf(million)) - slowRate*int64(o.slowFor.Seconds())
}

func stake(s servertest.Stake, status int) request {
	return request{path: "/claims", body: s.String(), status: status}
}

func stakeElsewhere(n int) request {
	return stake(servertest.Stake{Asteroid: otherAsteroid, X: n, Y: 10, Width: 1, Height: 1}, http.StatusCreated)
}

func confirm(n int) request {
	return request{path: fmt.Sprintf("/claims/%d/confirm", firstHold+n), body: "{}"}
}
