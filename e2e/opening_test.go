//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"gridstake/internal/testonly/servertest"
)

// These tests are about what players and the operator need when a sale opens.

func TestAPlotMayBeARectangle(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t)
	const rectangle = `{"x":-1,"y":2,"width":5,"height":3}`
	granted := servertest.Decode[claim](t, s.Post(t, "/claims", `{"plot":`+rectangle+"}", 201))
	if fmt.Sprint(granted.Plot) != "[{-1 2} {4 2} {-1 5} {4 5}]" {
		t.Errorf("got %v", granted.Plot)
	}
	s.Transact(t, granted.Item("resize", `"if":{"plot":`+rectangle+"}", `"plot":{"x":0,"y":0,"width":1,"height":1}`))
	for plot, status := range map[string]int{
		`[0,0,5,3]`: 400, `{"x":0,"y":0,"w":5,"h":3}`: 400, `{"x":"0"}`: 400, `"0,0,5,3"`: 400, `[[0,0],[5,3]]`: 422,
		`{}`: 422, `{"x":0,"y":0,"width":5}`: 422, `{"x":9,"y":9,"width":-5,"height":3}`: 422,
		`{"x":1e9,"y":0,"width":1,"height":1}`: 422, `{"x":1e30,"y":0,"width":1e30,"height":1}`: 422,
	} {
		wantProblem(t, s.Client, "POST /claims", `{"plot":`+plot+"}", status, "/plot", "four corners", "rectangle")
	}
}

func TestAPlayerLearnsWhenASaleOpensAndThatItIsSoldOut(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t)
	const opensAt = "2100-01-01T00:00:00Z"
	s.Do(t, "PUT", "/asteroids/default", `{"opens_at":"`+opensAt+`","bounds":{"x":0,"y":0,"width":60,"height":60}}`, 200)
	if p := wantProblem(t, s.Client, "POST /claims", square.String(), 409); p.Code != "not_open" || p.OpensAt != opensAt {
		t.Errorf("got %+v", p)
	}
	s.Do(t, "PATCH", "/asteroids/default", `{"opens_at":null}`, 200)
	middle := stake{X: 30, Y: 30, Width: 1, Height: 1, MaxShift: 1000}
	crowd := make([]stake, 900)
	for i := range crowd {
		crowd[i] = middle
	}
	for range 4 {
		s.Post(t, "/claims/batch", servertest.Batch(crowd...), 200)
	}
	wantLive(t, s, 60*60)
	wantProblem(t, s.Client, "POST /claims", middle.String(), 409, "no plot of its size is free", "1000")
}

func TestTheHistoryAndTheFeedShowWhoChangedTheRules(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, "--jwt-secret", secret)
	admin := s.As(tokenFor(t, "root", true))
	admin.Do(t, "PUT", "/asteroids/default", `{"max_side":5}`, 200)
	admin.Do(t, "DELETE", admin.Stake(t, square).Path(), "", 204)
	admin.Do(t, "PUT", "/asteroids/ceres", `{"max_side":7}`, 201)
	admin.Stake(t, square)
	for query, want := range map[string]string{
		"":                    "staked released staked",
		"&type=released":      "released",
		"&type=rules_changed": "rules_changed:default:5 rules_changed:ceres:7",
		"&type=staked,rules_changed&asteroid=default":  "rules_changed:default:5 staked staked",
		"&type=staked&type=rules_changed&bbox=0,0,9,9": "staked staked",
		"&type=released,rules_changed&owner=root":      "released",
	} {
		feed, err := admin.Follow("/claims/events?after=0" + query)
		must(t, err)
		var got []string
		for _, e := range servertest.Decode[servertest.Page](t,
			admin.Loose().Get(t, "/claims/history?after=0"+query)).Events {
			if followed, err := feed.Next(); followed != e || e.By != "root" {
				t.Errorf("%s: the history has %+v, and the feed %+v, %v", query, e, followed, err)
			}
			got = append(got, strings.TrimSuffix(fmt.Sprint(e.Type, ":", e.Asteroid.Name, ":", e.Asteroid.MaxSide), "::0"))
		}
		feed.Close()
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v", query, got)
		}
	}
	for _, types := range []string{"", "noop", "ready", "staked,"} {
		wantProblem(t, admin, "GET /claims/history?type="+types, "", 422, "rules_changed")
	}
}

func TestAFeedsIDNoticesARestoreFromItsFirstEventOn(t *testing.T) {
	t.Parallel()
	for _, args := range [][]string{nil, {"--jwt-secret", secret}} {
		lost, restored := servertest.Start(t, args...), servertest.Start(t, args...)
		for x, s := range []*servertest.Process{lost, restored} {
			writer := s.Client
			if args != nil {
				writer = s.As(tokenFor(t, "shop", true))
			}
			writer.Stake(t, stake{X: x, Width: 1, Height: 1})
		}
		feed, err := lost.Follow("/claims/events?type=released")
		must(t, err)
		feed.Close()
		if want := "1-" + lost.All(t, "/claims?limit=1").Checksum; feed.LastID != want {
			t.Errorf("the first id is %s, not %s", feed.LastID, want)
		}
		for id, want := range map[string][2]int{feed.LastID: {200, 409}, "1": {200, 200}, "2": {422, 422},
			"1-x": {400, 400}} {
			for i, s := range []*servertest.Process{lost, restored} {
				byHeader := status(s.With("Last-Event-ID", id), "HEAD", "/claims/events?after=0", "")
				if byQuery := status(s.Client, "HEAD", "/claims/events?lastEventId="+id, ""); byHeader != want[i] ||
					byQuery != want[i] {
					t.Errorf("server %d gave %d and %d for the id %s", i, byHeader, byQuery, id)
				}
			}
		}
	}
}

func TestTheAccessLogAnswersALosersComplaint(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, "--log-format=json", "--access-log", "--jwt-secret", secret, "--trusted-proxy=127.0.0.1")
	admin, bo := s.As(tokenFor(t, "root", true)), s.As(tokenFor(t, "bo", false)).With("X-Forwarded-For", "192.0.2.7")
	admin.Do(t, "PUT", "/asteroids/ceres", "{}", 201)
	winner := admin.Stake(t, stake{Width: 9, Height: 9, Asteroid: "ceres"})
	wish, free := stake{X: 1, Y: 2, Width: 3, Height: 4, Asteroid: "ceres"},
		stake{X: 50, Width: 1, Height: 1, Asteroid: "ceres"}
	bo.Post(t, "/claims", wish.String(), 409)
	bo.Post(t, "/claims/transaction", servertest.Transaction(free.Item(), wish.Item()), 409)
	admin.Post(t, "/claims/batch", servertest.Batch(free, wish), 200)
	bo.Do(t, "DELETE", winner.Path(), "", 403)
	bo.Do(t, "PUT", "/asteroids/ceres", "{}", 403)
	must(t, s.Stop())

	type entry struct {
		Sub, Client, Code, Asteroid, Plot string
		Conflict                          int
	}
	count := map[entry]int{}
	for line := range strings.Lines(s.Log()) {
		var e entry
		must(t, json.Unmarshal([]byte(line), &e))
		count[e]++
	}
	if count[entry{"bo", "192.0.2.7", "plot_taken", "ceres", "1,2,4,6", winner.ID}] != 2 ||
		count[entry{"", "", "plot_taken", "ceres", "1,2,4,6", winner.ID}] != 1 ||
		count[entry{"bo", "192.0.2.7", "forbidden", "ceres", "", 0}] != 2 ||
		count[entry{Sub: "root", Client: "127.0.0.1"}] != 3 {
		t.Errorf("the log has %+v", count)
	}
}
