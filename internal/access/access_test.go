package access

import (
	"bytes"
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

const secret = "0123456789abcdef0123456789abcdef"

func verifier(t *testing.T, c Config) *Verifier {
	t.Helper()
	v, err := NewVerifier(t.Context(), c, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// forge signs a good token for ada, with some claims changed. One changed to nil is left out.
func forge(t *testing.T, method jwt.SigningMethod, key any, changes jwt.MapClaims) string {
	t.Helper()
	claims := jwt.MapClaims{"sub": "ada", "exp": time.Now().Add(time.Hour).Unix(), "iss": "us", "aud": "land"}
	for name, value := range changes {
		if claims[name] = value; value == nil {
			delete(claims, name)
		}
	}
	token := jwt.NewWithClaims(method, claims)
	if private, ok := key.(ed25519.PrivateKey); ok {
		token.Header["kid"] = fmt.Sprint(private[0])
	}
	signed, err := token.SignedString(key)
	if err != nil {
		t.Fatal(err)
	}
	return signed
}

func TestASignedTokenNamesItsCaller(t *testing.T) {
	c := Config{Secret: secret, Issuer: "us", Audience: "land"}
	for _, want := range []Caller{{"ada", false}, {"Zoë", true}} {
		token, _ := c.Sign(want, time.Now().Add(time.Minute))
		if got, err := verifier(t, c).Verify(token); got != want {
			t.Errorf("got %v, %v", got, err)
		}
	}
}

func TestOnlyTheWordAdminInTheScopeMakesAnAdmin(t *testing.T) {
	v := verifier(t, Config{Secret: secret})
	for _, c := range []struct {
		scope any
		admin bool
	}{{"read admin", true}, {[]string{"read", "admin"}, true}, {"administrator", false}, {"not-admin", false}, {nil, false}} {
		if got, err := v.Verify(forge(t, jwt.SigningMethodHS256, []byte(secret), jwt.MapClaims{"scope": c.scope})); err != nil || got.Admin != c.admin {
			t.Errorf("%v: got %v, %v", c.scope, got, err)
		}
	}
}

func TestABadTokenIsRefusedWithTheReason(t *testing.T) {
	v := verifier(t, Config{Secret: secret, Issuer: "us", Audience: "land"})
	changed := func(name string, value any) string {
		return forge(t, jwt.SigningMethodHS256, []byte(secret), jwt.MapClaims{name: value})
	}
	for token, reason := range map[string]string{
		"nonsense":                           "not a JWT",
		changed("exp", time.Now().Unix()-1):  "expired",
		changed("exp", nil):                  "lacks exp",
		changed("nbf", time.Now().Unix()+99): "not valid yet",
		changed("sub", nil):                  "sub",
		changed("sub", "a\nb"):               "control character",
		changed("iss", "them"):               "another issuer",
		changed("aud", "sea"):                "another audience",
		forge(t, jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, nil): "not signed",
		forge(t, jwt.SigningMethodHS256, []byte(secret+"!"), nil):              "not signed",
		forge(t, jwt.SigningMethodHS512, []byte(secret), nil):                  "not signed",
		forge(t, jwt.SigningMethodEdDSA, keyPair(1), nil):                      "not signed",
	} {
		if _, err := v.Verify(token); !errors.Is(err, ErrBadToken) || !strings.Contains(err.Error(), reason) {
			t.Errorf("want %q, got %v", reason, err)
		}
	}
}

func TestAWeakSecretIsRefused(t *testing.T) {
	weak := Config{Secret: secret[1:]}
	_, verifyErr := NewVerifier(t.Context(), weak, nil)
	_, signErr := weak.Sign(Caller{Subject: "ada"}, time.Now())
	if verifyErr == nil || signErr == nil {
		t.Errorf("got %v and %v", verifyErr, signErr)
	}
}

func keyPair(n byte) ed25519.PrivateKey {
	return ed25519.NewKeyFromSeed(bytes.Repeat([]byte{n}, ed25519.SeedSize))
}

func TestPublishedKeysAreFollowedAndNeverTakenForSecrets(t *testing.T) {
	var current atomic.Int32
	current.Store(1)
	public := func() []byte { return keyPair(byte(current.Load())).Public().(ed25519.PublicKey) }
	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"keys":[{"kty":"OKP","crv":"Ed25519","kid":"%d","x":%q}]}`, current.Load(), base64.RawURLEncoding.EncodeToString(public()))
	}))
	defer issuer.Close()
	v := verifier(t, Config{JWKSURL: issuer.URL})
	expect := func(what, token string, good bool) {
		t.Helper()
		if _, err := v.Verify(token); (err == nil) != good {
			t.Errorf("%s: got %v", what, err)
		}
	}
	expect("the published key", forge(t, jwt.SigningMethodEdDSA, keyPair(1), nil), true)
	expect("the public key as a secret", forge(t, jwt.SigningMethodHS256, public(), nil), false)
	expect("no secret", forge(t, jwt.SigningMethodHS256, []byte{}, nil), false)
	current.Store(2)
	expect("a rotated key", forge(t, jwt.SigningMethodEdDSA, keyPair(2), nil), true)
	expect("a stranger's key", forge(t, jwt.SigningMethodEdDSA, keyPair(3), nil), false)
}

func TestAJWKSThatIsDownIsLoggedWithoutItsCredentials(t *testing.T) {
	issuer := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer issuer.Close()
	var log bytes.Buffer
	v, err := NewVerifier(t.Context(), Config{JWKSURL: issuer.URL + "/keys?key=s3cret"}, slog.New(slog.NewTextHandler(&log, nil)))
	if err != nil || !strings.Contains(log.String(), "cannot fetch") || strings.Contains(log.String(), "s3cret") {
		t.Fatalf("got %v, and the log %q", err, &log)
	}
	if _, err := v.Verify(forge(t, jwt.SigningMethodEdDSA, keyPair(1), nil)); !errors.Is(err, ErrNoKeys) {
		t.Errorf("a token that may be good got %v", err)
	}
}
