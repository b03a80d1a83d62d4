//go:build unix

package e2e

import (
	"crypto/ed25519"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"gridstake/internal/testonly/servertest"
)

// startIdentityProvider publishes a key on loopback. It returns the key's URL, and a function that signs tokens with it.
func startIdentityProvider(t *testing.T) (url string, sign func(jwt.MapClaims) string) {
	t.Helper()
	public, private, err := ed25519.GenerateKey(nil)
	must(t, err)
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"keys":[{"kty":"OKP","crv":"Ed25519","x":%q}]}`, base64.RawURLEncoding.EncodeToString(public))
	}))
	t.Cleanup(provider.Close)
	return provider.URL, func(claims jwt.MapClaims) string {
		claims["aud"], claims["exp"] = "land", time.Now().Add(time.Hour).Unix()
		token, err := jwt.NewWithClaims(jwt.SigningMethodEdDSA, claims).SignedString(private)
		must(t, err)
		return token
	}
}

func TestOnlyTheAdminClaimMakesAProvidersUserAnAdmin(t *testing.T) {
	t.Parallel()
	url, sign := startIdentityProvider(t)
	s := servertest.Start(t, "--jwks-url", url, "--jwt-audience=land", "--admin-claim=realm_access.roles=boss", "--jwt-secret", secret)
	player := s.As(sign(jwt.MapClaims{"sub": "ada", "scope": "openid admin"}))
	boss := s.As(sign(jwt.MapClaims{"sub": "bo", "realm_access": map[string][]string{"roles": {"player", "boss"}}}))
	script := s.As(strings.TrimSpace(run(t, 0, "ey", "token", "--owner=cron", "--admin", "--jwt-audience=land", "--jwt-secret", secret)))

	player.Stake(t, stake{Width: 1, Height: 1})
	player.Do(t, http.MethodPut, "/asteroids/ceres", "{}", 403)
	boss.Do(t, http.MethodPut, "/asteroids/ceres", "{}", 201)
	script.Do(t, http.MethodPut, "/asteroids/vesta", "{}", 201)
}

func TestLooseTokenFlagsAreWarnedOf(t *testing.T) {
	t.Parallel()
	url, _ := startIdentityProvider(t)
	warning := regexp.MustCompile(`level=WARN.* without (--[a-z-]+)`)
	for flags, want := range map[string]string{
		"--jwks-url=" + url:                                            "--admin-claim --jwt-audience",
		"--jwks-url=" + url + " --jwt-audience=land":                   "--admin-claim",
		"--jwks-url=" + url + " --admin-claim=a=b":                     "--jwt-audience",
		"--jwks-url=" + url + " --admin-claim=a=b --jwt-audience=land": "",
		"--jwt-secret=" + secret + " --admin-claim=a=b":                "--jwks-url",
		"--jwt-secret=" + secret:                                       "",
	} {
		var missing []string
		for _, match := range warning.FindAllStringSubmatch(servertest.Start(t, strings.Fields(flags)...).Log(), -1) {
			missing = append(missing, match[1])
		}
		if got := strings.Join(missing, " "); got != want {
			t.Errorf("%s: the log misses %q, not %q", flags, got, want)
		}
	}
}

func TestTheAccessLogKeepsUsersTextAsTextAndHoldsNoToken(t *testing.T) {
	t.Parallel()
	const owner, id = `ada" level=ERROR {"x":1}`, `a"b\c`
	token := strings.TrimSpace(run(t, 0, "ey", "token", "--owner", owner, "--jwt-secret", secret))
	s := servertest.Start(t, "--log-format=json", "--access-log", "--jwt-secret", secret)
	reply := s.As(token).With("X-Request-Id", id).Post(t, "/claims", stake{Width: 1, Height: 1}.String(), 201)
	status(s.Client, http.MethodGet, "/claims/%0A?access_token="+token, "")
	must(t, s.Stop())

	found := 0
	for line := range strings.Lines(s.Log()) {
		var entry struct {
			Method, Route, Sub string
			Status             int
			RequestID          string `json:"request_id"`
		}
		if err := json.Unmarshal([]byte(line), &entry); err != nil || strings.Contains(line, token) {
			t.Errorf("%v: %s", err, line)
		}
		if entry.RequestID == id && entry.Method == http.MethodPost && entry.Route == "/claims" && entry.Status == 201 && entry.Sub == owner {
			found++
		}
	}
	if found != 1 || reply.Header.Get("X-Request-Id") != id {
		t.Errorf("the reply's id is %q, and %d lines tell of the stake", reply.Header.Get("X-Request-Id"), found)
	}
}

func TestByDefaultNoRequestIsLogged(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t)
	reply := s.Get(t, "/healthz")
	must(t, s.Stop())
	if reply.Header.Get("X-Request-Id") != "" || strings.Contains(s.Log(), "/healthz") {
		t.Errorf("got the headers %v", reply.Header)
	}
}

func TestAJSONLogEndsInJSON(t *testing.T) {
	t.Parallel()
	if output := run(t, 1, `"level":"ERROR"`, "--log-format=json", "--store=missing/j.db"); !json.Valid([]byte(output)) {
		t.Error(output)
	}
}

func TestTheProfilerHasAListenerOfItsOwnAndShowsNoSecret(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, "--debug-addr=127.0.0.1:0", "--jwt-secret", secret)
	profiler := servertest.Client{URL: regexp.MustCompile(`http://[0-9.:]+`).FindString(s.Log())}
	for path, want := range map[string]int{"/debug/pprof/heap": 200, "/debug/pprof/trace?seconds=0.01": 200, "/debug/pprof/cmdline": 404, "/claims": 404} {
		if got := status(profiler, http.MethodGet, path, ""); got != want {
			t.Errorf("%s: got %d, want %d", path, got, want)
		}
	}
	if got := status(s.Client, http.MethodGet, "/debug/pprof/heap", ""); got != 404 {
		t.Errorf("the public listener answers %d", got)
	}
}

func TestDuringTheShutdownDelayOnlyReadinessFails(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, "--shutdown-delay=1h")
	defer s.Kill()
	feed, err := s.Follow("/claims/events")
	must(t, err)
	defer feed.Close()
	must(t, s.Signal(syscall.SIGTERM))
	servertest.Eventually(t, "/readyz fails", func() bool { return status(s.Client, http.MethodGet, "/readyz", "") == 503 })

	s.Get(t, "/healthz")
	granted := s.Stake(t, stake{Width: 1, Height: 1})
	if event, err := feed.Next(); err != nil || event.Claim != granted {
		t.Errorf("the feed gave %v, %v", event, err)
	}
	servertest.Eventually(t, "a second signal ends the server", func() bool { return s.Signal(syscall.SIGTERM) != nil })
}

func TestAfterTheShutdownDelayTheServerStopsCleanly(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, "--shutdown-delay=200ms")
	signalled := time.Now()
	must(t, s.Stop())
	if took := time.Since(signalled); took < 200*time.Millisecond {
		t.Errorf("it stopped after %v", took)
	}
}
