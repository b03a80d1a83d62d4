//go:build unix

package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"gridstake/internal/testonly/corpus"
	"gridstake/internal/testonly/servertest"
)

// These tests send requests that, taken literally, would destroy more than their sender meant.

func wantLive(t *testing.T, s *servertest.Process, want int) {
	t.Helper()
	if got := s.Metric(t, "gridstake_live_claims"); got != float64(want) {
		t.Errorf("%v claims are live, not %d", got, want)
	}
}

func TestADeleteWithABodyReleasesNothing(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t)
	first := s.Stake(t, stake{Width: 1, Height: 1, Owner: "ada"})
	s.Stake(t, stake{X: 1, Width: 1, Height: 1, Owner: "bot"})
	for _, body := range []string{"owner=bot", `{"owner":"bot"}`, `{"if":{"owner":"bot"}}`, "[]", "null"} {
		wantProblem(t, s.Client, "DELETE /claims?asteroid=default", body, 400, "body", "ignored")
		wantProblem(t, s.Client, "DELETE "+first.Path(), body, 400, "body", "ignored")
	}
	wantProblem(t, s.Client, "DELETE /claims?owner=bot&a%C5%BFteroid=ceres", "", 400, "not known")
	wantLive(t, s, 2)
	s.Loose().Do(t, "DELETE", first.Path(), "{ }\n", 204)
	s.Loose().Do(t, "DELETE", "/claims?owner=bot", "{}", 200)
	wantLive(t, s, 0)
}

func TestAGuardWithNoConditionIsRejected(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t)
	held := s.Stake(t, square)
	for _, guard := range []string{`{}`, `{"owner":null,"ref":null,"plot":null,"hold":null}`} {
		body := servertest.Transaction(held.Item("release", `"if":`+guard))
		wantProblem(t, s.Client, "POST /claims/transaction", body, 422, "/changes/0/release/if", "no condition")
	}
	wantLive(t, s, 1)
}

func TestAPutRemovesOnlyTheRulesThatItNames(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t)
	const put = "PUT /asteroids/ceres"
	sale := s.Do(t, "PUT", "/asteroids/ceres", `{"opens_at":"2100-01-01T00:00:00Z","closes_at":"2200-01-01T00:00:00Z",`+
		`"bounds":{"x":0,"y":0,"width":9,"height":9},"max_side":5,"max_claims_per_owner":1,"hold_seconds":600,`+
		`"allow_overlaps":true,"admin_only":true}`, 201).Body
	rules := strings.Fields("bounds opens_at closes_at max_side max_claims_per_owner hold_seconds allow_overlaps " +
		"admin_only")
	wantProblem(t, s.Client, put, "", 422, rules...)
	p := wantProblem(t, s.Client, put, `{"max_claims_per_owner":3}`, 422, "bounds", "opens_at", "hold_seconds", "null")
	if strings.Contains(p.Detail, "max_claims_per_owner") || s.Get(t, "/asteroids/ceres").Body != sale {
		t.Errorf("got %q", p.Detail)
	}
	s.Loose().Do(t, "PUT", "/asteroids/ceres", sale, 200)
	emptied := s.Do(t, "PUT", "/asteroids/ceres", `{"`+strings.Join(rules, `":null,"`)+`":null}`, 200).Body
	if emptied != `{"name":"ceres","allow_overlaps":false,"claim_count":0,"claimed_area":0}`+"\n" {
		t.Errorf("got %s", emptied)
	}
}

func TestTwoLinesOfACartNeverGetOneClaim(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t)
	line := func(x int, ref string) string {
		return stake{X: x, Width: 1, Height: 1, Owner: "ada", Ref: ref, MaxShift: 5}.Item()
	}
	for _, cart := range [][]string{{line(0, "a"), line(1, "a")}, {line(0, ""), line(0, "")},
		{line(0, "a"), line(0, "")}} {
		p := wantProblem(t, s.Client, "POST /claims/transaction", servertest.Transaction(cart...), 422, "change 0", "own ref")
		if *p.Index != 1 {
			t.Errorf("the index is %d", *p.Index)
		}
	}
	s.Transact(t, line(0, "a"), line(0, "b"))
	wantLive(t, s, 2)
}

func TestAReleaseOfAReplacedClaimIsNeverARetry(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t)
	sold, paid := s.Stake(t, stake{Width: 1, Height: 1, Owner: "ada"}), s.Stake(t, stake{X: 1, Width: 1, Height: 1})
	s.Post(t, sold.Path()+"/transfer", `{"owner":"bo"}`, 201)
	wantProblem(t, s.Client, "DELETE "+sold.Path(), "", 404)
	body := servertest.Transaction(sold.Item("release"), paid.Item("confirm"))
	if p := wantProblem(t, s.Client, "POST /claims/transaction", body, 404); *p.Index != 0 {
		t.Errorf("the index is %d", *p.Index)
	}
}

func TestOnlyAdminOnlyKeepsAPlayerFromRenewingAHold(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, "--jwt-secret", secret)
	ada, shop := s.As(tokenFor(t, "ada", false)), s.As(tokenFor(t, "shop", true))
	shop.Do(t, "PUT", "/asteroids/default", `{"hold_seconds":600}`, 200)
	renewed := ada.Transact(t, ada.Stake(t, square).Item("release"), square.Item()).Claims()[1]
	shop.Do(t, "PATCH", "/asteroids/default", `{"admin_only":true}`, 200)
	body := servertest.Transaction(renewed.Item("release"), square.Item())
	wantProblem(t, ada, "POST /claims/transaction", body, 403, "admin_only")
}

func TestAnIdempotencyKeyIsTheRefOfAStake(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, "--cors-origin=https://game.example")
	keyed := func(key string) servertest.Client { return s.With("Idempotency-Key", key) }
	wish, named := stake{Width: 1, Height: 1, Owner: "ada", MaxShift: 9},
		stake{Y: 9, Width: 1, Height: 1, Owner: "ada", Ref: "r"}
	s.Stake(t, square)

	first := keyed(`"k-1"`).Stake(t, wish)
	again := servertest.Decode[claim](t, keyed("k-1").Post(t, "/claims", wish.String(), 200))
	cart := keyed("k-2").Transact(t, named.Item(), wish.Item()).Claims()
	batch := servertest.Decode[servertest.Results](t,
		keyed("k-3").Post(t, "/claims/batch", servertest.Batch(wish, wish), 200))
	refs := fmt.Sprint([]string{first.Ref, cart[0].Ref, cart[1].Ref, batch.Claims()[0].Ref, batch.Claims()[1].Ref})
	if again != first || refs != "[k-1 r k-2/1 k-3/0 k-3/1]" {
		t.Errorf("the refs are %s, and the retry got %+v", refs, again)
	}

	long := strings.Repeat("k", 128)
	wantProblem(t, keyed(long+"k"), "POST /claims", wish.String(), 422, "Idempotency-Key")
	wantProblem(t, keyed(long), "POST /claims/transaction", servertest.Transaction(wish.Item()), 422, "Idempotency-Key")
	wantProblem(t, keyed(`""`), "POST /claims/transaction", servertest.Transaction(wish.Item()), 422, "Idempotency-Key")
	if ownerless := keyed(long+"k").Stake(t, stake{Y: 20, Width: 1, Height: 1}); ownerless.Ref != "" {
		t.Errorf("got %+v", ownerless)
	}
	keyed(long+"k").Do(t, "DELETE", first.Path(), "", 204)

	preflight, err := s.With("Origin", "https://game.example").With("Access-Control-Request-Method", "POST").
		With("Access-Control-Request-Headers", "idempotency-key").Try("OPTIONS", "/claims", "")
	if err != nil || preflight.Header.Get("Access-Control-Allow-Headers") != "Idempotency-Key" {
		t.Errorf("got %v, %v", preflight, err)
	}
}

func TestTheCorpusOfRequestsToTheRegistry(t *testing.T) {
	t.Parallel()
	type request struct {
		File, Route, Method, Error, Why string
		Headers                         map[string]string
		Before                          []json.RawMessage
		Times, Status                   int
		LiveAfter                       int `json:"live_after"`
		LiveAtMost                      int `json:"live_at_most"`
		FirstEvent                      int `json:"first_event"`
	}
	for _, r := range corpus.Lines[request](t, "requests/expected.jsonl") {
		if !strings.HasPrefix(r.Route, "/claims") {
			continue
		}
		s := servertest.Start(t)
		client := s.Client
		for name, value := range r.Headers {
			client = client.With(name, value)
		}
		for _, body := range r.Before {
			s.Loose().Post(t, "/claims", string(body), 201)
		}
		if r.FirstEvent != 0 {
			feed, err := client.Follow(r.Route)
			must(t, err)
			if e, err := feed.Next(); err != nil || e.Position != r.FirstEvent {
				t.Errorf("%s: got %+v, %v", r.Why, e, err)
			}
			feed.Close()
			continue
		}
		for range max(r.Times, 1) {
			got, err := client.Try(cmp.Or(r.Method, "POST"), r.Route, string(corpus.Read(t, "requests/"+r.File)))
			must(t, err)
			isRejected := got.Status == 400 || got.Status == 422
			if isRejected != (r.Error != "") || !strings.Contains(got.Body, r.Error) ||
				got.Status != cmp.Or(r.Status, got.Status) {
				t.Errorf("%s: got %d %s", r.Why, got.Status, got.Body)
			}
		}
		if live := cmp.Or(r.LiveAfter, r.LiveAtMost); live != 0 {
			wantLive(t, s, live)
		}
	}
}
