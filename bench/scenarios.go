package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"gridstake/internal/testonly/servertest"
)

// A scenario has one client or one asteroid take all that it can of a server, while a second client is timed.
type scenario struct {
	row
	land     *dataset // or nil, for an empty one
	postgres bool     // instead of SQLite
	play     func(*scenarioRun)
}

var scenarios = []scenario{
	{row: row{"history", "64 connections search the history for nobody"}, land: million, play: func(s *scenarioRun) {
		first := get[servertest.Page](s.Client, "/claims/history?limit=1").Events[0]
		s.flood(64, same(request{path: "/claims/history?owner=nobody"}))
		s.probe("a page of history", func(n int) request { return request{path: fmt.Sprint("/claims/history?cursor=", 10*n)} })
		s.probe("a feed's resume", same(request{
			path: fmt.Sprintf("/claims/events?after=%d&checksum=%s", first.Position, first.Checksum), read: firstBytes(4 << 10),
		}))
	}},
	{row: row{"exports", "16 exports are read at 300 KB/s"}, land: million, play: func(s *scenarioRun) {
		s.flood(16, same(request{path: "/claims?format=csv", read: atRate(300_000)}))
		s.probe("one owner's export", same(request{path: "/claims?format=csv&owner=p1"}))
	}},
	{row: row{"feeds", "4,096 quiet feeds are never read"}, play: func(s *scenarioRun) {
		s.flood(4096, same(request{path: "/claims/events?owner=nobody", read: never}))
		await(s.ctx, "all are open", func() bool { return s.metric("gridstake_open_feeds") == 4096 })
		s.probe("opening a feed", same(request{path: "/claims/events", read: firstBytes(0)}))
	}},
	{row: row{"catchups", "300 feeds catch up from different positions"}, land: million, play: func(s *scenarioRun) {
		apart := s.bench.sizeOf(million) / 600
		s.flood(300, func(n int) request { return request{path: fmt.Sprint("/claims/events?after=", n%300*apart)} })
		s.probe("catching up on 2 MiB of events", same(request{path: "/claims/events?after=100", read: firstBytes(2 * mib)}))
	}},
	{row: row{"tilings", "8 text tilings are read at 160 KB/s"}, play: func(s *scenarioRun) {
		s.flood(8, same(request{path: "/tiling?format=text", body: `{"size":1024,"defect":[0,0]}`, read: atRate(160_000)}))
		s.probe("a small text tiling", same(request{path: "/tiling?format=text", body: smallTiling}))
	}},
	{row: row{"scores", "20 connections score 52 x 52 boards"}, play: func(s *scenarioRun) {
		game := must(os.ReadFile(filepath.Join(servertest.Root(), "examples", "game.sgf")))
		s.flood(20, same(request{path: "/territory/score", body: boardBody(52, scattered(), "")}))
		s.probe("a game's score", same(request{path: "/territory/score", body: string(game)}))
		s.probe("a small tiling", same(request{path: "/tiling", body: smallTiling}))
	}},
	{row: row{"longest", "150 connections ask for a large owner's longest claims, and hang up"}, land: estate, play: func(s *scenarioRun) {
		s.flood(150, same(request{path: "/claims?sort=longest&owner=baron", timeout: 100 * time.Millisecond}))
		s.probe("a stake", stakeElsewhere)
	}},
	{row: row{"expiry", "840,000 holds fell due during an outage"}, land: overdue, play: func(s *scenarioRun) {
		s.probe("a stake on another asteroid", stakeElsewhere)
		s.probe("a confirm on the same one", confirm)
		s.note("seconds until all have expired", await(s.ctx, "the holds have expired", func() bool {
			return s.metric(`gridstake_releases_total{reason="expired"}`) == float64(s.bench.sizeOf(overdue))
		}))
	}},
	{row: row{"street", "4,000 connections stake a blocked street"}, land: streets, play: stakeTheStreet},
	{row: row{"street-postgres", "the same on PostgreSQL"}, land: streets, postgres: true, play: stakeTheStreet},
	{row: row{"town", "512 connections ask for the middle of a sold-out town"}, land: soldOut, play: func(s *scenarioRun) {
		s.flood(512, same(stake(servertest.Stake{X: townSide / 2, Y: townSide / 2, Width: 10, Height: 10, MaxShift: 1000}, http.StatusConflict)))
		s.probe("a stake on another asteroid, shifted by a square", func(n int) request {
			return stake(servertest.Stake{Asteroid: otherAsteroid, X: n, Width: 1, Height: 1, MaxShift: 1000}, http.StatusCreated)
		})
	}},
	{row: row{"slow", "feeds and exports are read at 20 KB/s"}, land: million, play: func(s *scenarioRun) {
		proxy, stop := s.bench.startNginx(s.server)
		defer stop()
		for way, url := range map[string]string{"direct": s.URL, "through nginx": proxy} {
			s.readSlowly("a feed, "+way, url, "/claims/events?after=0", firstBytes(s.bench.restOfSlowFeed()))
			s.readSlowly("an export, "+way, url, "/claims?format=csv", whole)
		}
		s.probe("one owner's export", same(request{path: "/claims?format=csv&owner=p1"}))
		s.timed.Wait()
	}},
}

// restOfSlowFeed is how many bytes of a feed are sure to be left after the slow part, as an event takes more than 200.
func (o options) restOfSlowFeed() int64 {
	return 200*int64(o.sizeOf(million)) - slowRate*int64(o.slowFor.Seconds())
}

const smallTiling = `{"size":256,"defect":[0,0]}`

func stakeTheStreet(s *scenarioRun) {
	street := servertest.Stake{Y: int(blockedStreet.Min.Y), Width: int(blockedStreet.Width()), Height: 1}
	s.flood(4000, same(stake(street, http.StatusConflict)))
	s.probe("a stake on another asteroid", stakeElsewhere)
	s.probe("a confirm on the same one", confirm)
	s.probe("a read", same(request{path: "/claims/last"}))
}

func same(r request) requests { return func(int) request { return r } }

func stake(s servertest.Stake, status int) request {
	return request{path: "/claims", body: s.String(), status: status}
}

func stakeElsewhere(n int) request {
	return stake(servertest.Stake{Asteroid: otherAsteroid, X: n, Y: 10, Width: 1, Height: 1}, http.StatusCreated)
}

func confirm(n int) request {
	return request{path: fmt.Sprintf("/claims/%d/confirm", firstHold+n), body: "{}"}
}
