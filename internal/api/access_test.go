package api

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"testing"
	"time"

	"golang.org/x/time/rate"

	"gridstake/internal/access"
	"gridstake/internal/testonly/servertest"
)

var tokens = access.Config{Secret: "0123456789abcdef0123456789abcdef"}

// withTokens starts a protected server whose first event opens the asteroid default. The subject root is its admin.
func withTokens(t *testing.T, config Config) (s service, as func(subject string) servertest.Client) {
	t.Helper()
	config.Verifier, _ = access.NewVerifier(t.Context(), tokens, nil)
	s = start(t, config)
	as = func(subject string) servertest.Client {
		token, _ := tokens.Sign(access.Caller{Subject: subject, Admin: subject == "root"}, time.Now().Add(time.Hour))
		return s.As(token)
	}
	as("root").Do(t, http.MethodPut, "/asteroids/default", `{"max_side":100}`, 200)
	return s, as
}

func TestOnlyAnAdminActsForOthers(t *testing.T) {
	s, as := withTokens(t, Config{})
	equal(t, as("ada").Stake(t, plotA).Owner, "ada")
	equal(t, as("root").Stake(t, stake{X: 5, Width: 1, Height: 1, Owner: "bo", Override: true}).Owner, "bo")
	equal(t, s.Post(t, "/claims", plotB.String(), 401).Header.Get("WWW-Authenticate"), `Bearer realm="gridstake"`)
	for _, nobody := range []servertest.Client{s.Client, s.As("nonsense"), s.With("Authorization", "Basic YTpi")} {
		for _, request := range []string{"POST /claims", "POST /claims/batch", "DELETE /claims/1", "PUT /asteroids/ceres"} {
			wantRejections(t, nobody, rejection{request, "{}", 401, "unauthenticated", "token"})
		}
	}
	wantRejections(t, as("bo"),
		rejection{"POST /claims", stake{X: 9, Width: 1, Height: 1, Owner: "ada"}.String(), 403, "forbidden", "another owner"},
		rejection{"POST /claims", stake{X: 9, Width: 1, Height: 1, Override: true}.String(), 403, "forbidden", "override"},
		rejection{"POST /claims/batch", servertest.Batch(plotB), 403, "forbidden", "batch"},
		rejection{"PUT /asteroids/ceres", "{}", 403, "forbidden", "asteroid"},
		rejection{"DELETE /claims/2", "", 403, "forbidden", "owner"},
	)
	as("bo").Do(t, http.MethodDelete, "/claims/3", "", 204)
	as("root").Do(t, http.MethodDelete, "/claims/2", "", 204)

	var history []string
	for _, e := range servertest.Decode[servertest.Page](t, as("root").Get(t, "/claims/history")).Events {
		history = append(history, e.By+" "+e.Type+" "+e.Claim.Owner)
	}
	equal(t, fmt.Sprintf("%q", history), `["ada staked ada" "root staked bo" "bo released bo" "root released ada"]`)
	s.Post(t, "/tiling", `{"width":2,"height":3}`, 200)
}

func TestAPageOnAnotherOriginChangesNothingUnlessTrusted(t *testing.T) {
	s := start(t, Config{CORSOrigins: []string{"https://Friend.example/"}})
	from := func(origin string) servertest.Client {
		return s.With("Origin", origin).With("Sec-Fetch-Site", "cross-site")
	}
	for _, stranger := range []servertest.Client{from("https://stranger.example"),
		s.With("Origin", "https://stranger.example")} {
		for _, request := range []string{"POST /claims", "POST /claims/batch", "DELETE /claims/1", "PUT /asteroids/ceres"} {
			wantRejections(t, stranger, rejection{request, "{}", 403, "forbidden", "--cors-origin"})
		}
		equal(t, stranger.Post(t, "/territory", `{"board":["."]}`, 200).Header.Get("Access-Control-Allow-Origin"), "")
	}
	s.With("Origin", s.URL).Stake(t, plotA)
	friend := from("https://friend.example")
	equal(t, friend.Post(t, "/claims", plotB.String(), 201).Header.Get("Access-Control-Allow-Origin"),
		"https://friend.example")
	preflight, _ := friend.With("Access-Control-Request-Method", "DELETE").With("Access-Control-Request-Headers",
		"authorization").
		Try(http.MethodOptions, "/claims/1", "")
	equal(t, preflight.Header.Get("Access-Control-Allow-Methods"), "DELETE")
	preflight, _ = friend.With("Access-Control-Request-Method", "PATCH").With("Access-Control-Request-Headers",
		"x-request-id").
		Try(http.MethodOptions, "/asteroids/default", "")
	equal(t, preflight.Header.Get("Access-Control-Allow-Methods"), "PATCH")
	equal(t, friend.Get(t, "/claims?format=csv").Header.Get("Access-Control-Expose-Headers"),
		"Location, Retry-After, Etag, Content-Disposition, Gridstake-Position, Gridstake-Checksum, X-Request-Id")

	_, as := withTokens(t, Config{CORSOrigins: []string{" *"}})
	as("ada").With("Origin", "https://stranger.example").Stake(t, plotA)
	for _, bad := range []string{"friend.example", "https://friend.example/page", "https://*.example"} {
		if _, err := newAuthenticator(Config{CORSOrigins: []string{bad}}); err == nil {
			t.Errorf("%s was taken for an origin", bad)
		}
	}
}

func TestTheRateLimitCountsEachClientAlone(t *testing.T) {
	s, as := withTokens(t, Config{RateLimit: 2})
	ada := as("ada")
	servertest.Eventually(t, "ada is limited", func() bool {
		response, _ := ada.Try(http.MethodPost, "/claims", plotA.String())
		return response.Status == 429 && response.Header.Get("Retry-After") >= "1"
	})
	equal(t, s.Metric(t, `gridstake_claims_total{outcome="shed"}`), 1)
	as("bo").Stake(t, plotB)
	as("root").Post(t, "/claims/batch", servertest.Batch(plotA, plotA, plotA), 200)

	// With no tokens everyone is an admin, but nobody is exempt.
	wantRejections(t, start(t, Config{RateLimit: 2}).Client,
		rejection{"POST /claims/batch", servertest.Batch(plotA, plotA, plotA), 429, "rate_limited",
			"2 changes a second|split"})
}

func TestEveryRouteThatChangesTheRegistryIsRateLimited(t *testing.T) {
	s := start(t, Config{RateLimit: 1})
	s.limiter.buckets.Add("127.0.0.1", rate.NewLimiter(0, 0)) // which is empty, and stays so
	s.limiter.buckets.Add("priority 127.0.0.1", rate.NewLimiter(0, 0))
	for request, body := range map[string]string{
		"POST /claims":             plotA.String(),
		"POST /claims/batch":       servertest.Batch(plotA),
		"POST /claims/transaction": servertest.Transaction(plotA.Item()),
		"POST /claims/1/confirm":   "",
		"POST /claims/1/transfer":  `{"owner":"bob"}`,
		"POST /claims/1/resize":    plotA.Resize(),
		"DELETE /claims/1":         "",
		"DELETE /claims?owner=ada": "",
		"PUT /asteroids/ceres":     "{}",
		"PATCH /asteroids/default": "{}",
	} {
		wantRejections(t, s.Client, rejection{request, body, 429, "rate_limited", "a second"})
	}
	equal(t, s.registry.Head(), 0)
}

func TestStakesDoNotUseUpTheRateLimitOfConfirmsOrRules(t *testing.T) {
	s := start(t, Config{RateLimit: 2})
	hold := s.Stake(t, stake{Width: 1, Height: 1, ExpiresAt: inAnHour()})
	s.limiter.buckets.Add("127.0.0.1", rate.NewLimiter(0, 0))
	s.Post(t, "/claims", plotB.String(), 429)
	s.Transact(t, hold.Item("confirm"))
	s.Do(t, http.MethodPatch, "/asteroids/default", "{}", 200)
}

func TestOnlyATrustedProxyNamesTheClient(t *testing.T) {
	l := trustedProxies{netip.MustParsePrefix("192.0.2.0/24")}
	for _, c := range []struct {
		peer      string
		forwarded []string
		want      string
	}{
		{"203.0.113.1:1", []string{"198.51.100.1"}, "203.0.113.1"},
		{"192.0.2.1:1", nil, "192.0.2.1"},
		{"192.0.2.1:1", []string{"nonsense"}, "192.0.2.1"},
		{"[::ffff:192.0.2.1]:1", []string{"198.51.100.1:80"}, "198.51.100.1"},
		{"192.0.2.1:1", []string{"203.0.113.9, 198.51.100.1", "192.0.2.2"}, "198.51.100.1"},
	} {
		equal(t, l.addressOf(&http.Request{RemoteAddr: c.peer, Header: http.Header{"X-Forwarded-For": c.forwarded}}).String(),
			c.want)
	}
}

func TestAnOpenServerTakesNoOtherAddressForLocal(t *testing.T) {
	for _, c := range []struct {
		from        string
		noAuthHosts []string
		status      int
	}{
		{"192.0.2.1:1", nil, 403}, {"[2001:db8::1]:1", nil, 403}, {"192.0.2.1:1", []string{" LocalHost:80"}, 200},
		{"127.0.0.9:1", nil, 200}, {"[::1]:1", nil, 200}, {"[::ffff:127.0.0.1]:1", nil, 200},
	} {
		request, response := httptest.NewRequest(http.MethodGet, "http://localhost:8080/claims", nil), httptest.NewRecorder()
		request.RemoteAddr = c.from
		newServer(t, Config{NoAuthHosts: c.noAuthHosts}, 1).ServeHTTP(response, request)
		if response.Code != c.status {
			t.Errorf("%+v got %d", c, response.Code)
		}
	}
}
