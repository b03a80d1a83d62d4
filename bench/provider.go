package main

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"time"

	"github.com/MicahParks/jwkset"
	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/sync/errgroup"
)

const (
	tokenIssuer   = "https://id.example"
	tokenAudience = "gridstake"
	playerScope   = "openid profile"
	adminScope    = "land-admin"
)

// A provider is an identity provider: it signs tokens, and serves its keys as a JWKS on loopback.
type provider struct {
	*httptest.Server
	keys map[string]crypto.Signer // by algorithm, which is also the key's id
}

func (b *bench) startProvider() *provider {
	p := &provider{keys: map[string]crypto.Signer{
		"ES256": must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)),
		"RS256": must(rsa.GenerateKey(rand.Reader, 2048)),
	}}
	set := jwkset.NewMemoryStorage()
	for algorithm, key := range p.keys {
		metadata := jwkset.JWKMetadataOptions{ALG: jwkset.ALG(algorithm), KID: algorithm}
		check(set.KeyWrite(b.ctx, must(jwkset.NewJWKFromKey(key.Public(), jwkset.JWKOptions{Metadata: metadata}))))
	}
	jwks := must(set.JSONPublic(b.ctx))
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write(jwks)
	}))
	return p
}

// serverFlags make a server accept the provider's tokens.
func (p *provider) serverFlags() []string {
	return []string{
		"--jwks-url=" + p.URL, "--jwt-issuer=" + tokenIssuer, "--jwt-audience=" + tokenAudience,
		"--admin-claim=scope=" + adminScope,
	}
}

func (p *provider) sign(algorithm, subject, scope string) string {
	now := time.Now()
	token := jwt.NewWithClaims(jwt.GetSigningMethod(algorithm), jwt.MapClaims{
		"iss": tokenIssuer, "aud": tokenAudience, "sub": subject, "scope": scope,
		"iat": now.Unix(), "exp": now.Add(24 * time.Hour).Unix(),
	})
	token.Header["kid"] = algorithm
	return must(token.SignedString(p.keys[algorithm]))
}

func (p *provider) adminToken() string { return p.sign("ES256", "shop", adminScope) }

// playerTokens signs the tokens of n players on all cores, as an RSA signature takes about a millisecond.
func (p *provider) playerTokens(algorithm string, n int) []string {
	tokens := make([]string, n)
	var signers errgroup.Group
	signers.SetLimit(runtime.NumCPU())
	for i := range tokens {
		signers.Go(func() error {
			return attempt(func() { tokens[i] = p.sign(algorithm, fmt.Sprint("p", i+1), playerScope) })
		})
	}
	check(signers.Wait())
	return tokens
}
