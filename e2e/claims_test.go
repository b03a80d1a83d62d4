//go:build unix

package e2e

import (
	"encoding/csv"
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"gridstake/internal/testonly/pgtest"
	"gridstake/internal/testonly/servertest"
)

func TestAClaimsLifeOnTwoReplicas(t *testing.T) {
	t.Parallel()
	cluster := pgtest.Start(t)
	for name, test := range map[string]func(*testing.T, []*servertest.Process){
		"a plot that changes hands is never free": transfersAmongRivals,
		"confirms race their expiry":              confirmsAtTheLastMoment,
		"a follower that knows no holds":          followAsReleased,
	} {
		t.Run(name, func(t *testing.T) { test(t, database{cluster, cluster.Database(t)}.replicas(t, 2)) })
	}
}

func TestAFollowerThatKnowsNoHoldsKeepsATrueMap(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t)
	followAsReleased(t, []*servertest.Process{s, s})
}

func transfersAmongRivals(t *testing.T, replicas []*servertest.Process) {
	plot := stake{Width: 10, Height: 10, Owner: "p0"}
	held := replicas[0].Stake(t, plot)
	var over atomic.Bool
	var wg sync.WaitGroup
	defer wg.Wait()
	defer over.Store(true)
	for _, r := range replicas {
		for _, rival := range []struct{ method, path, body, want string }{
			{http.MethodPost, "/claims", stake{X: 9, Y: 9, Width: 2, Height: 2, Owner: "rival"}.String(), `"plot_taken"`},
			{http.MethodGet, plot.Check(), "", `"staked":true`},
			{http.MethodGet, "/claims?bbox=0,0,1,1", "", `"owner":"p`},
		} {
			wg.Go(func() {
				for more := true; more; more = !over.Load() {
					response, err := r.Try(rival.method, rival.path, rival.body)
					if err != nil || strings.Count(response.Body, rival.want) != 1 {
						t.Errorf("%s %s got %v %s", rival.method, rival.path, err, response.Body)
						return
					}
				}
			})
		}
	}
	for i := 1; i <= 300; i++ {
		held = servertest.Decode[claim](t,
			replicas[i%2].Post(t, held.Path()+"/transfer", fmt.Sprintf(`{"owner":"p%d"}`, i), 201))
	}
	for _, r := range replicas {
		if live := r.All(t, "/claims?limit=9").Claims; len(live) != 1 || live[0] != held {
			t.Errorf("the live claims are %v", live)
		}
	}
}

// aroundExpiry makes some tries, each of which stakes a hold and confirms it after a delay. It shortens the delay after
// a try that was too late and lengthens it after one in time, so that the confirms close in on the moment of expiry.
func aroundExpiry(t *testing.T, tries int, try func(i int, await func(hold claim)) (inTime bool)) {
	t.Helper()
	early, step, made := 10*time.Millisecond, 8*time.Millisecond, map[bool]int{}
	for i := 0; i < tries || made[true] == 0 || made[false] == 0; i++ {
		if i == 10*tries {
			t.Fatalf("no confirm raced an expiry: %d were in time, and %d too late", made[true], made[false])
		}
		inTime := try(i, func(hold claim) {
			expiry, err := time.Parse(time.RFC3339, hold.ExpiresAt)
			must(t, err)
			time.Sleep(time.Until(expiry) - early)
		})
		made[inTime]++
		if step = max(step*3/4, time.Millisecond/4); inTime {
			early -= step
		} else {
			early += step
		}
	}
	t.Logf("%d confirms were in time, and %d too late", made[true], made[false])
}

func confirmsAtTheLastMoment(t *testing.T, replicas []*servertest.Process) {
	var told []string
	aroundExpiry(t, 100, func(i int, await func(claim)) bool {
		hold := replicas[i%2].HoldBriefly(t, stake{X: i, Width: 1, Height: 1, Owner: "ada", Ref: strconv.Itoa(i)})
		await(hold)
		got := status(replicas[i/2%2].Client, http.MethodPost, hold.Path()+"/confirm", "")
		told = append(told, map[int]string{200: "staked confirmed ", 404: "staked releasedexpired "}[got])
		return got == http.StatusOK
	})
	for _, r := range replicas {
		stories := make([]string, len(told))
		for _, e := range r.All(t, "/claims/history?limit=1000").Events {
			stories[e.Claim.Plot[0].X] += e.Type + e.Reason + " "
		}
		for i, story := range stories {
			if story != told[i] {
				t.Errorf("hold %d: its response meant %q, but its history is %q", i, told[i], story)
			}
		}
	}
}

// owners is a map from each claimed square to its owner, as a follower of the first release keeps it.
type owners map[servertest.Point]string

func (o owners) apply(eventType string, c claim) {
	for x := c.Plot[0].X; x < c.Plot[3].X; x++ {
		for y := c.Plot[0].Y; y < c.Plot[3].Y; y++ {
			switch square := (servertest.Point{X: x, Y: y}); eventType {
			case "staked":
				o[square] = c.Owner
			case "released":
				delete(o, square)
			}
		}
	}
}

// followAsReleased makes every kind of change through one server, and follows the other.
func followAsReleased(t *testing.T, servers []*servertest.Process) {
	s := servers[0]
	feed, err := servers[1].Follow("/claims/events")
	must(t, err)
	defer feed.Close()
	followed, last := owners{}, 0
	check := func(after string) {
		t.Helper()
		page, live := s.All(t, "/claims?limit=1000"), owners{}
		for _, c := range page.Claims {
			live.apply("staked", c)
		}
		for last < page.Position {
			e, err := feed.Next()
			must(t, err)
			followed.apply(e.Type, e.Claim)
			last = e.Position
		}
		if !maps.Equal(followed, live) || len(live) == 0 {
			t.Fatalf("after %s the follower has %v, and the server %v", after, followed, live)
		}
	}
	change := func(c claim, verb, body string, status int) claim {
		t.Helper()
		c = servertest.Decode[claim](t, s.Post(t, c.Path()+"/"+verb, body, status))
		check(verb)
		return c
	}

	s.Do(t, http.MethodPatch, "/asteroids/default", `{"hold_seconds":600}`, 200)
	s.Stake(t, stake{X: 20, Width: 3, Height: 3, Owner: "bot", StakedAt: "2020-01-01T00:00:00Z"})
	s.Stake(t, stake{X: 20, Width: 3, Height: 3, Owner: "bot", Ref: "2", MaxShift: 9})
	c := s.Stake(t, stake{Width: 3, Height: 3, Owner: "ada", Ref: "1"})
	c = change(c, "transfer", `{"owner":"bo"}`, 201)
	c = change(c, "confirm", "", 200)
	c = change(c, "resize", stake{X: 1, Width: 5, Height: 5}.Resize(), 201)
	change(c, "resize", stake{X: 2, Width: 1, Height: 1}.Resize(), 201)
	s.Do(t, http.MethodDelete, "/claims?owner=bot", "", 200)
	check("a bulk release")
	whole := s.Stake(t, stake{Y: 30, Width: 4, Height: 2, Owner: "di"})
	s.Transact(t, whole.Item("release"), stake{Y: 30, Width: 2, Height: 2, Owner: "ed"}.Item(),
		stake{X: 2, Y: 30, Width: 2, Height: 2, Owner: "flo"}.Item())
	check("a transaction")
	unpaid := s.HoldBriefly(t, stake{X: 9, Width: 2, Height: 2, Owner: "cy"})
	servertest.Eventually(t, "the hold expires", func() bool {
		return status(s.Client, http.MethodGet, unpaid.Path(), "") == 404
	})
	check("an expiry")
}

func TestAnExportInARushIsExactAtItsPosition(t *testing.T) {
	t.Parallel()
	s, r := servertest.Start(t), newRush(t, 100_000)
	stop := r.at(16, s)
	r.awaitGrants(2000, s)
	var wg sync.WaitGroup
	wg.Go(func() {
		for id := 2000; id > 1900; id-- {
			status(s.Client, http.MethodPost, fmt.Sprint("/claims/", id, "/transfer"), `{"owner":"buyer"}`)
		}
	})
	var exports []servertest.Response
	for range 3 {
		export, err := s.Try(http.MethodGet, "/claims?format=csv", "")
		must(t, err)
		exports = append(exports, export)
	}
	wg.Wait()
	stop()

	history := s.All(t, "/claims/history?limit=1000").Events
	for _, export := range exports {
		position, err := strconv.Atoi(export.Header.Get("Gridstake-Position"))
		must(t, err)
		want, got := map[string]string{}, map[string]string{}
		for _, e := range history {
			if id := strconv.Itoa(e.Claim.ID); e.Position <= position && e.Type == "staked" {
				want[id] = e.Claim.Owner
			} else if e.Position <= position {
				delete(want, id)
			}
		}
		rows, err := csv.NewReader(strings.NewReader(export.Body)).ReadAll()
		must(t, err)
		for _, row := range rows[1:] {
			got[row[0]] = row[2]
		}
		if len(rows)-1 != len(want) || !maps.Equal(got, want) {
			t.Errorf("at position %d, %d claims were live, and the export's %d rows differ from them", position, len(want),
				len(rows)-1)
		}
	}
}
