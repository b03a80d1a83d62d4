package api

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"gridstake/internal/testonly/servertest"
)

func (s service) patchRules(t *testing.T, rules string) {
	t.Helper()
	s.Do(t, http.MethodPatch, "/asteroids/default", rules, 200)
}

// change sends a confirm, a transfer or a resize of a claim, and returns the claim in the response.
func (s service) change(t *testing.T, c claim, verb, body string, status int) claim {
	t.Helper()
	return servertest.Decode[claim](t, s.Post(t, c.Path()+"/"+verb, body, status))
}

// story returns the history that a query selects, in short.
func (s service) story(t *testing.T, query string) string {
	t.Helper()
	var events []string
	for _, e := range s.All(t, "/claims/history?"+query).Events {
		events = append(events, fmt.Sprint(e.Type, ":", e.Reason, ":", e.Claim.Owner))
	}
	return fmt.Sprint(events)
}

func parseTime(t *testing.T, text string) time.Time {
	t.Helper()
	parsed, err := time.Parse(time.RFC3339, text)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func fromNow(d time.Duration) string {
	return time.Now().Add(d).UTC().Format("2006-01-02T15:04:05.000Z")
}

func inAnHour() string { return fromNow(time.Hour) }

// lapse stakes a hold of a few milliseconds, and returns at its expires_at. Later holds last an hour.
func (s service) lapse(t *testing.T, order stake) claim {
	t.Helper()
	s.patchRules(t, `{"hold_seconds":3600}`)
	hold := s.HoldBriefly(t, order)
	time.Sleep(time.Until(parseTime(t, hold.ExpiresAt)))
	return hold
}

func TestAnAdminSaysWhenAHoldEnds(t *testing.T) {
	s, end := start(t, Config{}), inAnHour()
	for i, order := range []stake{{}, {Override: true}, {StakedAt: "2020-01-01T00:00:00Z"}} {
		order.X, order.Width, order.Height, order.ExpiresAt = i, 1, 1, strings.Replace(end, "Z", "999Z", 1)
		equal(t, s.Stake(t, order).ExpiresAt, end)
	}
	s.patchRules(t, `{"hold_seconds":60}`)
	order := stake{X: 9, Width: 1, Height: 1, Owner: "ada", ExpiresAt: end}
	hold := s.Stake(t, order)
	equal(t, hold.ExpiresAt, end)
	order.ExpiresAt = "2020-01-01T00:00:00Z"
	equal(t, servertest.Decode[claim](t, s.Post(t, "/claims", order.String(), 200)), hold)
}

func TestAConfirmedHoldKeepsItsID(t *testing.T) {
	s := start(t, Config{})
	s.patchRules(t, `{"hold_seconds":600}`)
	hold := s.Stake(t, stake{Width: 2, Height: 2, Owner: "ada", Ref: "order-1"})
	equal(t, parseTime(t, hold.ExpiresAt).Sub(parseTime(t, hold.StakedAt)), 10*time.Minute)
	equal(t, s.Stake(t, stake{X: 5, Width: 1, Height: 1, Override: true}).ExpiresAt, "")
	equal(t, s.Stake(t, stake{X: 6, Width: 1, Height: 1, StakedAt: "2020-01-01T00:00:00Z"}).ExpiresAt, "")
	s.patchRules(t, `{"hold_seconds":null}`)
	equal(t, s.claimAt(t, hold.Path()), hold)
	equal(t, s.Metric(t, "gridstake_live_holds"), 1)

	paid := hold
	paid.ExpiresAt = ""
	equal(t, s.change(t, hold, "confirm", "", 200), paid)
	equal(t, servertest.Decode[claim](t, s.Loose().Post(t, hold.Path()+"/confirm", "{}", 200)), paid)
	equal(t, s.story(t, "ref=order-1"), "[staked::ada confirmed::ada]")
	equal(t, s.Metric(t, "gridstake_live_holds"), 0)
}

func TestALatePaymentDoesNotOverwriteTheNewBuyer(t *testing.T) {
	s := start(t, Config{})
	late := s.lapse(t, stake{Width: 2, Height: 2, Owner: "ada", Ref: "order-1"})
	next := s.Stake(t, stake{Width: 2, Height: 2, Owner: "bo", Ref: "order-2"})
	wantRejections(t, s.Client, rejection{"POST " + late.Path() + "/confirm", "", 404, "not_found", "released"})
	equal(t, s.claimAt(t, next.Path()), next)
	equal(t, s.story(t, "bbox=0,0,1,1"), "[staked::ada released:expired:ada staked::bo]")
	equal(t, s.Metric(t, `gridstake_releases_total{reason="expired"}`), 1)
}

func TestAnExpiredHoldCountsForNothing(t *testing.T) {
	s := startLimited(t, Config{}, 1)
	s.patchRules(t, `{"max_claims_per_owner":1}`)
	s.lapse(t, stake{Width: 9, Height: 9, Owner: "ada"})
	s.Stake(t, stake{X: 20, Width: 2, Height: 2, Owner: "ada"}) // within both her quota and the registry's limit
	equal(t, s.Get(t, "/asteroids/default").Body,
		`{"name":"default","max_claims_per_owner":1,"hold_seconds":3600,"allow_overlaps":false,`+
			`"claim_count":1,"claimed_area":4,"extent":{"x":20,"y":0,"width":2,"height":2}}`+"\n")
}

func TestABuyersOwnHoldDoesNotBlockTheirRetry(t *testing.T) {
	s := start(t, Config{})
	s.patchRules(t, `{"hold_seconds":600,"max_claims_per_owner":1}`)
	for _, order := range []stake{
		{Width: 2, Height: 2, Owner: "ada"},
		{X: 10, Width: 2, Height: 2, Owner: "bo", Ref: "order-1"},
		{Width: 2, Height: 2, Owner: "cy", Ref: "order-1", MaxShift: 5},
	} {
		hold := s.Stake(t, order)
		equal(t, servertest.Decode[claim](t, s.Post(t, "/claims", order.String(), 200)), hold)
		s.Do(t, http.MethodDelete, hold.Path(), "", 204) // The payment is rejected, and the buyer starts again.
		if again := s.Stake(t, order); again.ID == hold.ID || again.ExpiresAt == "" {
			t.Errorf("%v is no new hold", again)
		}
	}
}
