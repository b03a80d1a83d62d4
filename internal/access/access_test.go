package access

import (
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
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
func forge(t testing.TB, method jwt.SigningMethod, key any, changes jwt.MapClaims) string {
	t.Helper()
	claims := jwt.MapClaims{"sub": "ada", "exp": time.Now().Add(time.Hour).Unix(), "iss": "us", "aud": "land"}
	for name, value := range changes {
		claims[name] = value
		if value == nil {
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
		if got, err := verifier(t, c).Verify(token); got.Caller != want {
			t.Errorf("got %v, %v", got, err)
		}
	}
}

func TestOnlyTheWordAdminInTheScopeMakesAnAdmin(t *testing.T) {
	v := verifier(t, Config{Secret: secret})
	for _, c := range []struct {
		scope any
		admin bool
	}{{"read admin", true}, {[]string{"read", "admin"}, true}, {"administrator", false},
		{[]string{"forum admin"}, false}, {"not-admin", false}, {nil, false}} {
		if got, err := v.Verify(forge(t, jwt.SigningMethodHS256, []byte(secret),
			jwt.MapClaims{"scope": c.scope})); err != nil || got.Admin != c.admin {
			t.Errorf("%v: got %v, %v", c.scope, got, err)
		}
	}
}

func TestABadTokenIsRejectedWithTheReason(t *testing.T) {
	v := verifier(t, Config{Secret: secret, Issuer: "us", Audience: "land"})
	changed := func(name string, value any) string {
		return forge(t, jwt.SigningMethodHS256, []byte(secret), jwt.MapClaims{name: value})
	}
	for token, reason := range map[string]string{
		"nonsense":                                     "not a JWT",
		changed("exp", time.Now().Unix()-1):            "expired",
		changed("exp", nil):                            "lacks exp",
		changed("nbf", time.Now().Unix()+99):           "not valid yet",
		changed("sub", nil):                            "sub",
		changed("sub", "a\nb"):                         "control character",
		changed("sub", "eve "):                         "no space around it",
		changed("sub", "Zoe\u0308"):                    "NFC",
		changed("sub", json.RawMessage(`"eve\ud800"`)): "valid Unicode",
		changed("iss", nil):                            "lacks iss",
		changed("aud", nil):                            "lacks aud",
		changed("iss", "them"):                         "another issuer",
		changed("aud", "sea"):                          "another audience",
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

func TestAWeakSecretIsRejected(t *testing.T) {
	weak := Config{Secret: secret[1:]}
	_, verifyErr := NewVerifier(t.Context(), weak, nil)
	_, signErr := weak.Sign(Caller{Subject: "ada"}, time.Now())
	if verifyErr == nil || signErr == nil {
		t.Errorf("got %v and %v", verifyErr, signErr)
	}
}

func TestAnIssuersClockMayBeAheadButATokenEndsOnTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		v, now := verifier(t, Config{Secret: secret}), time.Now().Unix()
		token := forge(t, jwt.SigningMethodHS256, []byte(secret), jwt.MapClaims{"nbf": now + 61, "exp": now + 100})
		for _, step := range []struct {
			wait   time.Duration
			reason string
		}{{0, "not valid yet"}, {time.Second, ""}, {99*time.Second - 1, ""}, {1, "expired"}, {time.Hour, "expired"}} {
			time.Sleep(step.wait)
			for _, v := range []*Verifier{v, verifier(t, Config{Secret: secret})} { // with the token cached, and without
				_, err := v.Verify(token)
				if (err == nil) != (step.reason == "") || !strings.Contains(fmt.Sprint(err), step.reason) {
					t.Errorf("after %d s: got %v, want %q", time.Now().Unix()-now, err, step.reason)
				}
			}
		}
	})
}

func TestAClaimWithTheExactNameWins(t *testing.T) {
	// The names sort after sub and scope, and encoding/json would fold them into those.
	token := forge(t, jwt.SigningMethodHS256, []byte(secret),
		jwt.MapClaims{"\u017fub": "bo", "scope": "read", "\u017fcope": "admin", "Scope": "admin"})
	if got, err := verifier(t, Config{Secret: secret}).Verify(token); got.Caller != (Caller{Subject: "ada"}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestTheNamesOfClaimsAreCaseSensitive(t *testing.T) {
	v := verifier(t, Config{Secret: secret})
	sign := func(changes jwt.MapClaims) string { return forge(t, jwt.SigningMethodHS256, []byte(secret), changes) }
	for _, changes := range []jwt.MapClaims{{"sub": nil, "Sub": "ada"}, {"exp": nil, "Exp": time.Now().Unix() + 99}} {
		if got, err := v.Verify(sign(changes)); !errors.Is(err, ErrBadToken) {
			t.Errorf("%v: got %v, %v", changes, got, err)
		}
	}
	if got, err := v.Verify(sign(jwt.MapClaims{"Scope": "admin"})); got.Caller != (Caller{Subject: "ada"}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestTheCacheIsBoundedAndHoldsNoRejectedToken(t *testing.T) {
	c := Config{Secret: secret}
	v := verifier(t, c)
	v.cache.Resize(3)
	if _, err := v.Verify(forge(t, jwt.SigningMethodHS256, []byte(secret+"!"), nil)); err == nil || v.cache.Len() != 0 {
		t.Errorf("got %v, and %d cached", err, v.cache.Len())
	}
	for i := range 20 {
		want := Caller{Subject: fmt.Sprint("p", i%5), Admin: i%5 == 0}
		token, _ := c.Sign(want, time.Now().Add(time.Hour))
		if got, err := v.Verify(token); got.Caller != want || v.cache.Len() != min(i+1, 3) {
			t.Errorf("got %v, %v, and %d cached", got, err, v.cache.Len())
		}
	}
}
