package api

import (
	"fmt"
	"net/http"
	"testing"

	"gridstake/internal/testonly/servertest"
)

func follow(t *testing.T, c servertest.Client, path string) *servertest.Feed {
	t.Helper()
	feed, err := c.Follow(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(feed.Close)
	return feed
}

func TestAFeedStartsWhereItIsAsked(t *testing.T) {
	s := start(t, Config{})
	s.Stake(t, plotA)
	s.Do(t, http.MethodPut, "/asteroids/ceres", "{}", 201)
	s.Stake(t, plotB)
	feeds := map[string]*servertest.Feed{
		"3: [released 4]":                   follow(t, s.Client, "/claims/events"),
		"0: [staked 1 staked 3 released 4]": follow(t, s.Client, "/claims/events?after=0"),
		"1: [staked 3 released 4]":          follow(t, s.With("Last-Event-ID", "1"), "/claims/events?after=0"),
		"0: [staked 1 released 4]":          follow(t, s.Client, "/claims/events?after=0&bbox=0,0,5,5"),
	}
	s.Do(t, http.MethodDelete, "/claims/1", "", 204)
	for want, feed := range feeds {
		first := feed.Position()
		var events []any
		for feed.Position() != 4 {
			e, err := feed.Next()
			if err != nil {
				t.Fatal(err)
			}
			events = append(events, e.Type, e.Position)
		}
		equal(t, fmt.Sprintf("%d: %v", first, events), want)
	}
	wantRejections(t, s.Client,
		rejection{"GET /claims/events?after=5", "", 422, "invalid", "past the end"},
		rejection{"GET /claims/events?after=-1", "", 422, "invalid", "-1"},
		rejection{"GET /claims/events?asteroid=vesta", "", 404, "unknown_asteroid", "vesta"},
	)
	wantRejections(t, s.With("Last-Event-ID", "x"), rejection{"GET /claims/events", "", 400, "malformed", "Last-Event-ID"})
}

func TestAFollowerOfAnotherHistoryIsTold(t *testing.T) {
	s := start(t, Config{})
	s.Stake(t, plotA)
	first, err := follow(t, s.Client, "/claims/events?after=0").Next()
	equal(t, err, nil)
	s.Stake(t, plotB)

	equal(t, follow(t, s.Client, "/claims/events?after=1&checksum="+first.Checksum).Position(), 1)
	equal(t, follow(t, s.With("Last-Event-ID", "2"), "/claims/events?after=1&checksum="+first.Checksum).Position(), 2)
	wantRejections(t, s.Client,
		rejection{"GET /claims/events?after=2&checksum=" + first.Checksum, "", 409, "diverged", "event 2"},
		rejection{"GET /claims/events?after=3&checksum=" + first.Checksum, "", 409, "diverged", "ends at 2"},
		rejection{"GET /claims/events?checksum=" + first.Checksum, "", 422, "invalid", "after"},
		rejection{"GET /claims/events?after=1&checksum=x", "", 400, "malformed", "checksum"},
	)
}
