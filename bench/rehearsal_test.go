package main

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"time"

	"gridstake/internal/access"
	"gridstake/internal/testonly/servertest"
)

func TestMain(m *testing.M) { servertest.Main(m) }

func TestARehearsalTouchesOnlyItsAsteroid(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds the server and runs wrk")
	}
	servertest.Need(t, "wrk")
	tokens := access.Config{Secret: strings.Repeat("s", 32)}
	token := func(caller access.Caller) string { return must(tokens.Sign(caller, time.Now().Add(time.Hour))) }
	s := servertest.Start(t, "--jwt-secret", tokens.Secret)
	admin := s.As(token(access.Caller{Subject: "root", Admin: true}))
	admin.Do(t, http.MethodPut, "/asteroids/trial",
		`{"bounds":{"x":-500,"y":100,"width":300,"height":8},"max_side":5}`, http.StatusCreated)

	// The deployment is behind a path of a proxy, which sees every request.
	forward := httputil.NewSingleHostReverseProxy(must(url.Parse(s.URL)))
	forward.ErrorHandler = func(http.ResponseWriter, *http.Request, error) {} // wrk hangs up when its time is over
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch request := r.Method + " " + r.RequestURI; request {
		case "POST /land/claims", "GET /land/asteroids/trial", "GET /land/claims/events?asteroid=trial",
			"GET /land/asteroids/missing":
			http.StripPrefix("/land", forward).ServeHTTP(w, r)
		default:
			t.Errorf("the rehearsal sent %s", request)
		}
	}))
	defer proxy.Close()
	rehearseOn := func(asteroid, token string) error {
		o := options{duration: time.Second, rehearsal: rehearsal{
			url: proxy.URL + "/land/", asteroid: asteroid, token: token, clients: 4, watchers: 2,
		}}
		if err := o.rehearsal.validate(nil); err != nil {
			return err
		}
		return run(t.Context(), o, []suite{{name: "rehearsal", run: rehearse}})
	}

	player := token(access.Caller{Subject: "ada"})
	for cause, err := range map[string]error{
		"needs -asteroid": rehearseOn("", player), "unknown_asteroid": rehearseOn("missing", player),
		"-asteroid must": rehearseOn("../claims", player), "401 or 403": rehearseOn("trial", "bad"),
	} {
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want an error with %q", err, cause)
		}
	}
	if err := rehearseOn("Trial", player); err != nil {
		t.Fatal(err)
	}
	claims := admin.All(t, "/claims?limit=1000").Claims
	for _, c := range claims {
		if c.Asteroid != "trial" || c.Owner != "ada" {
			t.Errorf("the rehearsal staked %+v", c)
		}
	}
	if broke := s.Metric(t, `gridstake_refusals_total{code="invalid"}`); len(claims) == 0 || broke > 0 {
		t.Errorf("%d stakes were granted, and %v broke the rules", len(claims), broke)
	}
}
