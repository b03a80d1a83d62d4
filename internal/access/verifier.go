package access

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/golang-jwt/jwt/v5"
	lru "github.com/hashicorp/golang-lru/v2"

	"gridstake/internal/land"
)

const (
	// clockSkew is how far an issuer's clock may be ahead of ours. It applies to nbf, and never to exp.
	clockSkew = time.Minute
	// cacheSize is how many verified tokens the LRU cache holds.
	cacheSize = 100_000
)

// A Verifier turns tokens into callers. It is safe for concurrent use.
type Verifier struct {
	parser   *jwt.Parser
	secret   []byte
	provider *provider // nil without a JWKS URL
	config   Config
	now      func() time.Time

	// cache is keyed by a token's SHA-256, so an entry's size does not depend on its token's.
	cache *lru.Cache[[sha256.Size]byte, Token]
}

// A Token is what is known of a valid token.
type Token struct {
	Caller
	Expires time.Time
	keys    *keySet // that verified it; nil if the secret did
}

// NewVerifier returns a verifier for a Config that is enabled. It keeps published keys fresh until ctx ends.
func NewVerifier(ctx context.Context, c Config, log *slog.Logger) (*Verifier, error) {
	return newVerifier(ctx, c, log, time.Now)
}

func newVerifier(ctx context.Context, c Config, log *slog.Logger, now func() time.Time) (v *Verifier, err error) {
	v = &Verifier{config: c, now: now}
	if v.cache, err = lru.New[[sha256.Size]byte, Token](cacheSize); err != nil {
		return nil, err
	}
	var methods []string
	if c.Secret != "" {
		if v.secret, err = c.key(); err != nil {
			return nil, err
		}
		methods = append(methods, "HS256")
	}
	if c.JWKSURL != "" {
		if v.provider, err = followProvider(ctx, c.JWKSURL, log, now); err != nil {
			return nil, err
		}
		methods = append(methods, "RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA")
	}
	v.parser = jwt.NewParser(
		jwt.WithValidMethods(methods), jwt.WithExpirationRequired(), jwt.WithLeeway(clockSkew), jwt.WithTimeFunc(now))
	return v, nil
}

// Verify returns what a token says, or an error that wraps ErrBadToken, or ErrNoKeys.
// It checks a token's signature once, and again whenever the published keys have changed.
func (v *Verifier) Verify(text string) (Token, error) {
	digest := sha256.Sum256([]byte(text))
	token, cached := v.cache.Get(digest)
	if !cached || (token.keys != nil && token.keys != v.provider.keys.Load()) {
		var err error
		if token, err = v.verify(text); err != nil {
			return Token{}, err
		}
		v.cache.Add(digest, token)
	}
	if !v.now().Before(token.Expires) {
		return Token{}, rejection(jwt.ErrTokenExpired)
	}
	return token, nil
}

// verify checks all but a token's exact expiry. If no published key fits, the keys may have been rotated,
// so it fetches them again.
func (v *Verifier) verify(text string) (Token, error) {
	claims, keys, err := v.parse(text)
	noKeyFits := errors.Is(err, errUnknownKey) || errors.Is(err, jwt.ErrTokenSignatureInvalid)
	if noKeyFits && keys != nil {
		fetched := v.provider.refetch(keys)
		if keys != v.provider.keys.Load() {
			claims, keys, err = v.parse(text)
		}
		if errors.Is(err, errUnknownKey) && !fetched {
			return Token{}, ErrNoKeys
		}
	}
	if err != nil {
		return Token{}, rejection(err)
	}
	fromProvider, adminClaim := keys != nil, adminScope
	if fromProvider {
		adminClaim = v.config.AdminClaim
	}
	subject, err := subjectOf(claims)
	if err = cmp.Or(v.checkOrigin(claims, fromProvider), err); err != nil {
		return Token{}, fmt.Errorf("%w: %w", ErrBadToken, err)
	}
	expires, _ := claims.GetExpirationTime() // The parser has required it.
	return Token{Caller{subject, adminClaim.grantedBy(claims)}, expires.Time, keys}, nil
}

// checkOrigin checks a token's iss and aud. Beside a provider, --jwt-issuer and --jwt-audience describe the provider,
// so the operator's own tokens need not have them.
func (v *Verifier) checkOrigin(claims jwt.MapClaims, fromProvider bool) error {
	required := fromProvider || v.provider == nil
	issuer, _ := claims.GetIssuer()
	audience, _ := claims.GetAudience()
	hasAudience := claims["aud"] != nil
	switch want := v.config; {
	case want.Issuer != "" && issuer != want.Issuer && (required || claims["iss"] != nil):
		return errors.New("it lacks iss, or is from another issuer")
	case want.Audience != "" && !slices.Contains(audience, want.Audience) && (required || hasAudience):
		return errors.New("it lacks aud, or is for another audience")
	case want.Audience == "" && v.provider != nil && hasAudience: // RFC 7519, section 4.1.3
		return errors.New("it has an aud, and this server has no --jwt-audience to match it")
	}
	return nil
}

// subjectOf returns the owner that a token names. Two subjects must never be one owner, so it must be normalized
// already. The JSON decoder puts U+FFFD in place of any text that is not Unicode, which would merge subjects too.
func subjectOf(claims jwt.MapClaims) (string, error) {
	subject, _ := claims.GetSubject()
	owner, err := land.ParseOwner(subject)
	if err != nil {
		return "", fmt.Errorf("its sub is the owner, and %w", err)
	}
	if owner != subject || strings.ContainsRune(subject, utf8.RuneError) {
		return "", errors.New("its sub is the owner, and must be valid Unicode in NFC, with no space around it")
	}
	return owner, nil
}

// errUnknownKey says that a token may be signed with a key that we have not fetched.
var errUnknownKey = errors.New("no published key fits the token")

// parse checks a token against the keys at hand. It also returns the published keys that it tried, if any.
func (v *Verifier) parse(text string) (claims jwt.MapClaims, keys *keySet, err error) {
	var keyID string
	claims = jwt.MapClaims{}
	_, err = v.parser.ParseWithClaims(text, claims, func(t *jwt.Token) (any, error) {
		// A published key, which anybody can read, must never serve as an HMAC secret.
		if t.Method == jwt.SigningMethodHS256 {
			return v.secret, nil
		}
		keyID, _ = t.Header["kid"].(string)
		keys = v.provider.keys.Load()
		return keys.matching(keyID, t.Method.Alg())
	})
	if keys != nil && keyID == "" && errors.Is(err, jwt.ErrTokenSignatureInvalid) {
		err = errUnknownKey
	}
	return claims, keys, err
}

// rejection puts the parser's error in words of our own, which quote nothing of the token.
func rejection(err error) error {
	reason := "it is not signed with a key and an algorithm that this server accepts"
	switch {
	case errors.Is(err, jwt.ErrTokenMalformed):
		reason = "it is not a JWT"
	case errors.Is(err, jwt.ErrTokenExpired):
		reason = "it has expired"
	case errors.Is(err, jwt.ErrTokenNotValidYet):
		reason = "it is not valid yet"
	case errors.Is(err, jwt.ErrTokenRequiredClaimMissing):
		reason = "it lacks exp"
	}
	return fmt.Errorf("%w: %s", ErrBadToken, reason)
}
