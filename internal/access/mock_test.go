package access

import (
	"bytes"
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func keyPair(n byte) ed25519.PrivateKey {
	return ed25519.NewKeyFromSeed(bytes.Repeat([]byte{n}, ed25519.SeedSize))
}

var base64URL = base64.RawURLEncoding.EncodeToString

// publicJWK is the public half of keyPair(n), with the key id n and any more fields.
func publicJWK(n byte, fields ...string) string {
	key := fmt.Sprintf(`"kty":"OKP","crv":"Ed25519","kid":"%d","x":%q`, n,
		base64URL(keyPair(n).Public().(ed25519.PublicKey)))
	return "{" + strings.Join(append(fields, key), ",") + "}"
}

func setOf(keys ...string) http.HandlerFunc {
	return text(`{"keys":[` + strings.Join(keys, ",") + `]}`)
}

func text(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }
}

func hangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

// A mockProvider is an identity provider on loopback, whose response a test can change.
type mockProvider struct {
	url      string
	response atomic.Pointer[http.HandlerFunc]
	fetches  atomic.Int32
}

func startMockProvider(tb testing.TB, response http.HandlerFunc) *mockProvider {
	tb.Helper()
	m := &mockProvider{}
	m.serve(response)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		m.fetches.Add(1)
		(*m.response.Load())(w, r)
	}))
	tb.Cleanup(server.Close)
	m.url = server.URL + "/keys?key=s3cret"
	return m
}

func (m *mockProvider) serve(response http.HandlerFunc) { m.response.Store(&response) }

// A rig is a verifier of a mock provider's tokens, with a clock that the test moves.
type rig struct {
	*Verifier
	*mockProvider
	t       *testing.T
	log     bytes.Buffer
	elapsed atomic.Int64 // nanoseconds
}

func newRig(t *testing.T, response http.HandlerFunc) *rig {
	t.Helper()
	r, started := &rig{t: t, mockProvider: startMockProvider(t, response)}, time.Now()
	now := func() time.Time { return started.Add(time.Duration(r.elapsed.Load())) }
	var err error
	if r.Verifier, err = newVerifier(t.Context(), Config{JWKSURL: r.url, Issuer: "us", Audience: "land"},
		slog.New(slog.NewTextHandler(&r.log, nil)), now); err != nil {
		t.Fatal(err)
	}
	return r
}

func (r *rig) wait(d time.Duration) { r.elapsed.Add(int64(d)) }

// expect requires that a token gets an error, which is nil for a good one.
func (r *rig) expect(what, token string, want error) {
	r.t.Helper()
	if _, err := r.Verify(token); !errors.Is(err, want) {
		r.t.Errorf("%s: got %v, want %v", what, err, want)
	}
}

func (r *rig) expectFetches(want int32) {
	r.t.Helper()
	if got := r.fetches.Load(); got != want {
		r.t.Errorf("the keys were fetched %d times, not %d", got, want)
	}
}

func (r *rig) expectLog(words string) {
	r.t.Helper()
	if log := r.log.String(); !strings.Contains(log, words) || strings.Contains(log, "s3cret") {
		r.t.Errorf("the log should say %q, and not show the URL's query:\n%s", words, log)
	}
}
