package access

import (
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// signedBy returns a token of keyPair(n) that names its key.
func signedBy(t *testing.T, n byte) string {
	t.Helper()
	return forge(t, jwt.SigningMethodEdDSA, keyPair(n), nil)
}

// withoutKeyID returns a token of keyPair(n) that does not name its key.
func withoutKeyID(t *testing.T, n byte) string {
	t.Helper()
	return forge(t, jwt.SigningMethodEdDSA, new(keyPair(n)), nil)
}

func TestPublishedKeysAreFollowedAndNeverTakenForSecrets(t *testing.T) {
	r := newRig(t, setOf(publicJWK(1)))
	r.expect("the published key", signedBy(t, 1), nil)
	r.expect("the public key as a secret",
		forge(t, jwt.SigningMethodHS256, []byte(keyPair(1).Public().(ed25519.PublicKey)), nil), ErrBadToken)
	r.expect("no secret", forge(t, jwt.SigningMethodHS256, []byte{}, nil), ErrBadToken)
	r.serve(setOf(publicJWK(2)))
	r.expect("a rotated key", signedBy(t, 2), nil)
	r.serve(setOf(publicJWK(3)))
	r.expect("a key that was rotated again at once", signedBy(t, 3), nil)
	r.expect("a stranger's key", signedBy(t, 4), ErrBadToken)
}

func TestAJWKSThatIsDownIsLoggedWithoutItsCredentials(t *testing.T) {
	r := newRig(t, hangUp)
	r.expectLog("cannot fetch")
	r.expect("a token that may be good", signedBy(t, 1), ErrNoKeys)
}

func TestTokensOfANewKeyShareOneFetch(t *testing.T) {
	r := newRig(t, setOf(publicJWK(1)))
	asked, answer := make(chan struct{}, 50), make(chan struct{})
	r.serve(func(w http.ResponseWriter, request *http.Request) {
		asked <- struct{}{}
		<-answer
		setOf(publicJWK(1), publicJWK(2))(w, request)
	})
	var started, done sync.WaitGroup
	for i := range 50 {
		token := forge(t, jwt.SigningMethodEdDSA, keyPair(2), jwt.MapClaims{"sub": fmt.Sprint("p", i)})
		started.Add(1)
		done.Go(func() {
			started.Done()
			r.expect("a token of the new key", token, nil)
		})
	}
	started.Wait()
	<-asked
	r.expect("a token of the old key, which does not wait", signedBy(t, 1), nil)
	close(answer)
	done.Wait()
	r.expectFetches(2)
}

func TestABadResponseIsLoggedAndKeepsTheKeys(t *testing.T) {
	for words, response := range map[string]http.HandlerFunc{
		"no usable signing key": setOf(),
		"no usable":             text(`{"error":"try again"}`),
		"usable signing":        text(`null`),
		"key 1: ":               setOf(`{"kty":"oct","k":"c2VjcmV0"}`),
		"not a JSON Web Key":    text(`<html>Sign in</html>`),
		"status 404":            http.NotFound,
		"larger than 1 MiB":     text(strings.Repeat(" ", maxKeySet+1)),
		"EOF":                   hangUp,
		"set --jwks-url to its jwks_uri, https://id.example/keys": text(`{"issuer":"https://id.example",` +
			`"jwks_uri":"https://id.example/keys"}`),
	} {
		newRig(t, response).expectLog(words)

		r := newRig(t, setOf(publicJWK(1)))
		r.serve(response)
		r.expect(words+": a key that may be new", signedBy(t, 2), ErrNoKeys)
		r.expect(words+": a token that may be of a new key", withoutKeyID(t, 2), ErrNoKeys)
		r.expect(words+": the old key", signedBy(t, 1), nil)
		r.expect(words+": a forgery of the old key's", signedBy(t, 1)+"AAAA", ErrBadToken)
		r.expectLog(words)
	}
}

func TestAnOddKeyHarmsNoOther(t *testing.T) {
	r := newRig(t, setOf(
		`7`, `{"kty":"new"}`, `{"kty":"RSA","n":"!","e":"AQAB"}`, `{"kty":"EC","crv":"P-256","x":"AQ","y":"AQ"}`, `{"kid":7}`,
		publicJWK(1),
		publicJWK(2, `"x5c":["not a certificate"]`, `"x5t":"wrong"`),
		publicJWK(3, `"x5c":"no list"`, `"key_ops":["new"]`),
		publicJWK(4, `"use":"enc"`),
		publicJWK(5, `"alg":"ES256"`),
	))
	for n, want := range map[byte]error{1: nil, 2: nil, 3: nil, 4: ErrBadToken, 5: ErrBadToken} {
		r.expect(fmt.Sprint("key ", n), signedBy(t, n), want)
		r.expect(fmt.Sprint("key ", n, ", unnamed"), withoutKeyID(t, n), want)
	}
	r.expectLog("key 5: ")
}

func TestAKeySetMayBeAFileThatWasSavedOnWindows(t *testing.T) {
	r := newRig(t, text("\ufeff{\r\n\t\"keys\": [\r\n"+publicJWK(1)+"]}\r\n"))
	r.expect("its key", signedBy(t, 1), nil)
}

func TestAnyTokenThatNoKeyFitsCausesAFetch(t *testing.T) {
	sameID := strings.Replace(publicJWK(1), `"kid":"1"`, `"kid":"2"`, 1)
	for name, before := range map[string]http.HandlerFunc{"down": hangUp, "another key": setOf(publicJWK(1)),
		"its id reused": setOf(sameID)} {
		for _, token := range []string{signedBy(t, 2), withoutKeyID(t, 2)} {
			r := newRig(t, before)
			r.serve(setOf(publicJWK(2)))
			r.expect(name, token, nil)
		}
	}
}

func TestStrangersTokensDoNotFloodTheProvider(t *testing.T) {
	r := newRig(t, setOf(publicJWK(1)))
	flood := func(want error) {
		for n := range byte(20) {
			r.expect("a stranger's key", signedBy(t, 10+n), want)
		}
	}
	flood(ErrBadToken)
	r.expectFetches(2)
	r.wait(pauseAfterUnchanged)
	r.serve(http.NotFound)
	flood(ErrNoKeys)
	r.expectFetches(3)
	r.wait(pauseAfterFailure)
	r.serve(setOf(publicJWK(2)))
	r.expect("a new key, once the provider is back", signedBy(t, 2), nil)
}

func TestACachedTokenEndsWithItsKey(t *testing.T) {
	r := newRig(t, setOf(publicJWK(1), publicJWK(2)))
	withdrawn, unnamed, kept := signedBy(t, 1), withoutKeyID(t, 1), signedBy(t, 2)
	r.serve(setOf(publicJWK(2)))
	r.wait(refreshEvery - 1)
	r.provider.refreshIfDue()
	for _, token := range []string{withdrawn, unnamed, kept} {
		r.expect("before the refresh", token, nil)
	}
	r.wait(1)
	r.provider.refreshIfDue()
	r.expectFetches(2)
	r.expect("a withdrawn key", withdrawn, ErrBadToken)
	r.expect("a withdrawn key, unnamed", unnamed, ErrBadToken)
	r.expect("the other key", kept, nil)
}

func TestAFailedRefreshIsRetriedAndTheSameKeysKeepTheCache(t *testing.T) {
	r := newRig(t, setOf(publicJWK(1), publicJWK(2)))
	token := signedBy(t, 1)
	r.expect("at first", token, nil)
	r.serve(http.NotFound)
	r.wait(refreshEvery)
	r.provider.refreshIfDue()
	r.serve(setOf(publicJWK(2), publicJWK(1)))
	r.provider.refreshIfDue()
	r.provider.refreshIfDue()
	r.expectFetches(3)
	r.parser = jwt.NewParser(jwt.WithValidMethods([]string{})) // It rejects every token, so only the cache can pass one.
	r.expect("from the cache", token, nil)
}

// A signer is a key of a kind that providers use, and its public half.
type signer struct {
	method jwt.SigningMethod
	key    any
	jwk    string
}

func commonSigners(tb testing.TB) []signer {
	tb.Helper()
	rsaKey, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		tb.Fatal(err)
	}
	ecKey, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		tb.Fatal(err)
	}
	point, _ := ecKey.PublicKey.Bytes() // a tag byte, X and Y
	return []signer{
		{jwt.SigningMethodRS256, rsaKey,
			fmt.Sprintf(`{"kty":"RSA","use":"sig","n":%q,"e":"AQAB"}`, base64URL(rsaKey.N.Bytes()))},
		{jwt.SigningMethodES256, ecKey,
			fmt.Sprintf(`{"kty":"EC","crv":"P-256","x":%q,"y":%q}`, base64URL(point[1:33]), base64URL(point[33:]))},
		{jwt.SigningMethodEdDSA, keyPair(1), publicJWK(1)},
	}
}

func TestRSAAndECDSAAndEdDSAKeysShareASet(t *testing.T) {
	signers := commonSigners(t)
	r := newRig(t, setOf(signers[0].jwk, signers[1].jwk, signers[2].jwk))
	for _, s := range signers {
		r.expect(s.method.Alg(), forge(t, s.method, s.key, nil), nil)
	}
}

func BenchmarkVerify(b *testing.B) {
	for _, s := range commonSigners(b) {
		v, err := NewVerifier(b.Context(), Config{JWKSURL: startMockProvider(b, setOf(s.jwk)).url, Issuer: "us",
			Audience: "land"}, slog.New(slog.DiscardHandler))
		if err != nil {
			b.Fatal(err)
		}
		token := forge(b, s.method, s.key, jwt.MapClaims{"exp": time.Now().Add(24 * time.Hour).Unix()})
		for _, use := range []string{"first", "later"} {
			b.Run(s.method.Alg()+"/"+use, func(b *testing.B) {
				for b.Loop() {
					if use == "first" {
						v.cache.Purge()
					}
					if _, err := v.Verify(token); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
