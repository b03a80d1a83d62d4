//go:build unix

package e2e

import (
	"bufio"
	"crypto/ed25519"
	"encoding/base64"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"gridstake/internal/access"
	"gridstake/internal/testonly/pgtest"
	"gridstake/internal/testonly/servertest"
)

var square = stake{Width: 1, Height: 1}

// tokenFor signs a token with the tests' secret.
func tokenFor(t *testing.T, subject string, admin bool) string {
	t.Helper()
	caller := access.Caller{Subject: subject, Admin: admin}
	token, err := access.Config{Secret: secret}.Sign(caller, time.Now().Add(time.Hour))
	must(t, err)
	return token
}

// wantProblem requires that a request such as "GET /claims" gets a status, with some words in its detail.
func wantProblem(t *testing.T, c servertest.Client, request, body string, status int,
	words ...string) servertest.Problem {
	t.Helper()
	method, path, _ := strings.Cut(request, " ")
	p := servertest.Decode[servertest.Problem](t, c.Do(t, method, path, body, status))
	for _, word := range words {
		if !strings.Contains(p.Detail, word) {
			t.Errorf("%s got %q, which lacks %q", request, p.Detail, word)
		}
	}
	return p
}

func statusOverHTTP10(t *testing.T, s *servertest.Process) int {
	t.Helper()
	conn, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
	must(t, err)
	defer conn.Close()
	fmt.Fprint(conn, "GET /claims HTTP/1.0\r\nHost: localhost\r\n\r\n")
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	must(t, err)
	defer response.Body.Close()
	return response.StatusCode
}

func TestAnOpenServerServesTheRegistryOnlyToLocalRequests(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t)
	for _, host := range []string{"localhost", "LOCALHOST:8080", "127.0.0.2:1", "[::1]:8080"} {
		s.With("Host", host).Do(t, "PATCH", "/asteroids/default", "{}", 200)
	}
	for _, stranger := range []servertest.Client{
		s.With("Host", "rebound.example"), s.With("Host", "localhost.example"), s.With("Host", "0.0.0.0"),
		s.With("X-Forwarded-For", "127.0.0.1"), s.With("Forwarded", "for=192.0.2.1"),
	} {
		for _, request := range []string{"GET /claims", "GET /claims/events", "GET /asteroids", "DELETE /claims/1"} {
			wantProblem(t, stranger, request, "", 403, "--jwt-secret", "--no-auth-host", "everyone who can reach the port")
		}
		for _, path := range []string{"/", "/healthz", "/readyz", "/metrics"} {
			stranger.Get(t, path)
		}
		stranger.Post(t, "/territory", `{"board":["."]}`, 200)
		stranger.Post(t, "/tiling", `{"width":2,"height":3}`, 200)
	}
	if got := statusOverHTTP10(t, s); got != 403 {
		t.Errorf("HTTP/1.0 got %d", got)
	}
}

func TestNoAuthHostMakesItsNamesLocalOnAnOpenServerOnly(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, "--no-auth-host=land.internal,localhost")
	s.With("Host", "Land.Internal:8443").With("X-Forwarded-For", "192.0.2.1").Stake(t, square)
	wantProblem(t, s.With("Host", "other.internal"), "GET /claims", "", 403)
	if got := statusOverHTTP10(t, s); got != 403 {
		t.Errorf("HTTP/1.0 got %d", got)
	}
	protected := servertest.Start(t, "--no-auth-host=localhost", "--jwt-secret", secret)
	wantProblem(t, protected.With("Host", "localhost"), "POST /claims", square.String(), 401)
}

func TestAnOpenServerRejectsAToken(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t)
	player := s.As(tokenFor(t, "ada", false))
	wantProblem(t, player, "POST /claims", square.String(), 401, "no secret")
	wantProblem(t, player, "GET /claims", "", 401, "no secret")
	player.Post(t, "/territory", `{"board":["."]}`, 200)
	s.As("").Stake(t, square) // as a script sends whose variable is empty
}

func TestAnyOriginMayChangeOnlyAProtectedRegistry(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, "--cors-origin=*,https://friend.example")
	page := s.With("Origin", "https://stranger.example")
	wantProblem(t, page, "POST /claims", square.String(), 403, "--cors-origin")
	if got := page.Post(t, "/territory", `{"board":["."]}`, 200).Header.Get("Access-Control-Allow-Origin"); got != "*" {
		t.Errorf("territory allows the origin %q", got)
	}
	s.With("Origin", "https://friend.example").Stake(t, square)

	s = servertest.Start(t, "--cors-origin=*", "--jwt-secret", secret)
	s.As(tokenFor(t, "shop", true)).With("Origin", "https://stranger.example").Stake(t, square)
}

func TestAnOpenServerNeverServesAJournalThatWasWrittenUnderTokens(t *testing.T) {
	t.Parallel()
	const advice = "set --jwt-secret or --jwks-url, or use another --store"
	t.Run("SQLite", func(t *testing.T) {
		store := filepath.Join(t.TempDir(), "j.db")
		s := servertest.Start(t, "--store", store, "--jwt-secret", secret)
		s.As(tokenFor(t, "shop", true)).Stake(t, square)
		must(t, s.Stop())
		run(t, 1, advice, "--store", store, "--no-auth-host=localhost")
		run(t, 0, "1 events", "verify", "--store", store)
		run(t, 0, "copied 1 events", "copy", "--from", store, "--to", store+".copy")
	})
	t.Run("before the snapshot", func(t *testing.T) {
		if testing.Short() {
			t.Skip("it needs a journal that is large enough for a snapshot")
		}
		store := largeFile(t)
		s := servertest.Start(t, "--store", store, "--jwt-secret", secret)
		shop := s.As(tokenFor(t, "shop", true))
		for x := range 2 { // enough events for a snapshot at the stop, whatever came before
			row := make([]stake, 1000)
			for y := range row {
				row[y] = stake{X: -1 - x, Y: -1 - y, Width: 1, Height: 1}
			}
			shop.Post(t, "/claims/batch", servertest.Batch(row...), 200)
		}
		must(t, s.Stop())
		if output := run(t, 1, advice, "--store", store); strings.Contains(output, "replaying") {
			t.Errorf("there was no snapshot:\n%s", output)
		}
	})
	t.Run("a running replica", func(t *testing.T) {
		store := pgtest.Start(t).Database(t)
		open, protected := servertest.Start(t, "--store", store),
			servertest.Start(t, "--store", store, "--jwt-secret", secret)
		paid := protected.As(tokenFor(t, "shop", true)).Stake(t, square)
		if got := status(open.Client, "DELETE", paid.Path(), ""); got != 503 && got != 0 {
			t.Errorf("the open replica answered %d", got)
		}
		servertest.Eventually(t, "the open replica exits", func() bool { return open.Signal(syscall.Signal(0)) != nil })
		if !strings.Contains(open.Log(), "gridstake: the journal has changes that were made with tokens") {
			t.Errorf("its log is:\n%s", open.Log())
		}
		protected.Get(t, paid.Path())
		run(t, 1, advice, "--store", store)
	})
}

// An identityProvider publishes a key on loopback, and signs tokens with it.
type identityProvider struct {
	t   *testing.T
	url string
	key ed25519.PrivateKey
}

func startIdentityProvider(t *testing.T) identityProvider {
	t.Helper()
	public, private, err := ed25519.GenerateKey(nil)
	must(t, err)
	mux := http.NewServeMux()
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"keys":[{"kty":"OKP","crv":"Ed25519","x":%q}]}`, base64.RawURLEncoding.EncodeToString(public))
	})
	mux.Handle("/moved", http.RedirectHandler("/", http.StatusFound))
	mux.Handle("/downgraded", http.RedirectHandler("http://keys.invalid/", http.StatusFound))
	provider := httptest.NewServer(mux)
	t.Cleanup(provider.Close)
	return identityProvider{t, provider.URL, private}
}

// signed returns a token for Ada, with some claims added or changed.
func signed(t *testing.T, method jwt.SigningMethod, key any, changes jwt.MapClaims) string {
	t.Helper()
	claims := jwt.MapClaims{"sub": "ada", "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(claims, changes)
	token, err := jwt.NewWithClaims(method, claims).SignedString(key)
	must(t, err)
	return token
}

func (p identityProvider) sign(changes jwt.MapClaims) string {
	claims := jwt.MapClaims{"iss": "idp"}
	maps.Copy(claims, changes)
	return signed(p.t, jwt.SigningMethodEdDSA, p.key, claims)
}

func TestAProtectedServerTrustsOnlyWhatItWasToldTo(t *testing.T) {
	t.Parallel()
	idp := startIdentityProvider(t)
	own := func(changes jwt.MapClaims) string { return signed(t, jwt.SigningMethodHS256, []byte(secret), changes) }
	type claims = jwt.MapClaims
	const admin, player, nobody = 200, 403, 401
	for flags, tokens := range map[string]map[string]int{
		"": {
			idp.sign(claims{"scope": "openid admin"}): player,
			idp.sign(claims{"aud": "another-app"}):    nobody,
			idp.sign(claims{"iss": "another-tenant"}): nobody,
			idp.sign(claims{"iss": nil}):              nobody,
			idp.sign(claims{"sub": "eve "}):           nobody,
			idp.sign(claims{"sub": nil, "Sub": "bo"}): nobody,
			own(claims{"scope": "admin"}):             admin,
			own(claims{"aud": "another-app"}):         nobody,
			own(claims{"Scope": "admin"}):             player,
		},
		"--admin-claim=groups=admin --jwt-audience=land": {
			idp.sign(claims{"aud": "land", "groups": []string{"staff", "admin"}}): admin,
			idp.sign(claims{"aud": "land", "groups": "staff admin"}):              admin,
			idp.sign(claims{"aud": "land", "groups": []string{"forum admin"}}):    player,
			idp.sign(claims{"aud": "land", "scope": "admin"}):                     player,
			idp.sign(claims{"groups": "admin"}):                                   nobody,
			own(claims{"scope": "admin"}):                                         admin,
			own(claims{"scope": "admin", "iss": "idp", "aud": "land"}):            admin,
			own(claims{"scope": "admin", "iss": "other"}):                         nobody,
			own(claims{"scope": "admin", "aud": "other"}):                         nobody,
		},
	} {
		args := append(strings.Fields(flags), "--jwks-url", idp.url+"/moved", "--jwt-issuer=idp", "--jwt-secret", secret)
		s := servertest.Start(t, args...)
		for token, want := range tokens {
			if got := status(s.As(token), "PATCH", "/asteroids/default", "{}"); got != want {
				payload, _ := base64.RawURLEncoding.DecodeString(strings.Split(token, ".")[1])
				t.Errorf("with %q, %s got %d, not %d", flags, payload, got, want)
			}
		}
		if strings.Contains(s.Log(), "level=WARN") {
			t.Errorf("safe flags need no warning:\n%s", s.Log())
		}
	}
}

func TestKeysComeOnlyOverHTTPSOrFromLoopback(t *testing.T) {
	t.Parallel()
	run(t, 2, "https://", "--jwks-url=http://keys.invalid/", "--jwt-issuer=idp", "--store=j.db")
	idp := startIdentityProvider(t)
	s := servertest.Start(t, "--jwks-url", idp.url+"/downgraded", "--jwt-issuer=idp")
	wantProblem(t, s.As(idp.sign(nil)), "GET /claims", "", 503, "keys")
	if !strings.Contains(s.Log(), "a redirect is not followed") {
		t.Errorf("the log is:\n%s", s.Log())
	}
}

func TestLooseTokenFlagsAreUsageErrors(t *testing.T) {
	t.Parallel()
	const keys = "--jwks-url=http://127.0.0.1:1/"
	run(t, 2, "--jwks-url needs --jwt-issuer", keys, "--store=j.db")
	run(t, 2, "--jwt-issuer, or GRIDSTAKE_JWT_ISSUER, is given but empty", keys, "--jwt-issuer=")
	run(t, 2, "--jwt-audience, or GRIDSTAKE_JWT_AUDIENCE, is given but empty", keys, "--jwt-issuer=i", "--jwt-audience=")
}

func TestAProtectedServerStartsNoJournalUnlessItIsNamed(t *testing.T) {
	t.Parallel()
	run(t, 2, "--store", "--jwt-secret", secret)
	dir := t.TempDir()
	for _, args := range [][]string{{"--store=gridstake.db"}, nil} {
		cmd := servertest.Command(servertest.Binary(t), append(args, "--addr=127.0.0.1:0", "--jwt-secret", secret)...)
		cmd.Dir = dir
		s, err := servertest.Launch(cmd)
		must(t, err)
		must(t, s.Stop())
	}
}

func TestPlayersTakeNoLandOnTheDefaultAsteroidUntilItHasRules(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, "--jwt-secret", secret)
	ada, shop := s.As(tokenFor(t, "ada", false)), s.As(tokenFor(t, "shop", true))
	gift, everything := shop.Stake(t, stake{Width: 1, Height: 1, Owner: "ada"}), stake{X: 1, Width: 1e8, Height: 1e8}
	const advice = "an admin must give it rules first"
	wantProblem(t, ada, "POST /claims", everything.String(), 403, advice)
	wantProblem(t, ada, "POST /claims/transaction", servertest.Transaction(everything.Item()), 403, advice)
	wantProblem(t, ada, "POST "+gift.Path()+"/resize", everything.Resize(), 403, advice)
	shop.Do(t, "PATCH", "/asteroids/default", `{"max_side":5}`, 200)
	ada.Stake(t, stake{X: 1, Width: 5, Height: 5})
}
