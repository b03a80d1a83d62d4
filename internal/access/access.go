// Package access signs and verifies the bearer tokens that say who may change the registry.
package access

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/golang-jwt/jwt/v5"

	"gridstake/internal/land"
)

// minSecret is the length in bytes of the shortest secret, as RFC 7518 requires for HS256.
const minSecret = 32

const adminScope = "admin"

// ErrBadToken is wrapped with the reason why a token is refused. The reason never quotes the token.
var ErrBadToken = errors.New("the token is refused")

// ErrNoKeys says that a token cannot be judged yet, which is no fault of its bearer's.
var ErrNoKeys = errors.New("the keys that sign tokens could not be fetched yet")

// A Caller is who sent a request.
type Caller struct {
	Subject string // the owner that the token names; empty where no token is needed
	Admin   bool
}

// Config says which tokens are believed. Issuer and Audience are required of a token only if they are set.
type Config struct {
	Secret           string // for HS256
	JWKSURL          string // for RSA, ECDSA and EdDSA
	Issuer, Audience string
}

// Enabled reports whether a change needs a token.
func (c Config) Enabled() bool { return c.Secret != "" || c.JWKSURL != "" }

func (c Config) key() ([]byte, error) {
	if len(c.Secret) < minSecret {
		return nil, fmt.Errorf("the JWT secret is too weak: it must have at least %d bytes; make one with `openssl rand -hex 32`", minSecret)
	}
	return []byte(c.Secret), nil
}

type tokenClaims struct {
	jwt.RegisteredClaims
	Scope scope `json:"scope,omitempty"`
}

// A scope is words with spaces between them. Some issuers send a list instead.
type scope string

func (s *scope) UnmarshalJSON(data []byte) error {
	var words jwt.ClaimStrings
	err := json.Unmarshal(data, &words)
	*s = scope(strings.Join(words, " "))
	return err
}

// Sign returns an HS256 token for a caller that expires at a time.
func (c Config) Sign(caller Caller, expires time.Time) (string, error) {
	key, err := c.key()
	if err != nil {
		return "", err
	}
	claims := tokenClaims{RegisteredClaims: jwt.RegisteredClaims{Issuer: c.Issuer, ExpiresAt: jwt.NewNumericDate(expires)}}
	if claims.Subject, err = land.ParseOwner(caller.Subject); err != nil {
		return "", fmt.Errorf("the owner %w", err)
	}
	if c.Audience != "" {
		claims.Audience = jwt.ClaimStrings{c.Audience}
	}
	if caller.Admin {
		claims.Scope = adminScope
	}
	return jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString(key)
}

// A Verifier turns tokens into callers.
type Verifier struct {
	parser    *jwt.Parser
	secret    []byte
	published jwt.Keyfunc
}

// NewVerifier returns a verifier for a Config that is enabled. It keeps published keys fresh until ctx ends.
func NewVerifier(ctx context.Context, c Config, log *slog.Logger) (v *Verifier, err error) {
	v = &Verifier{}
	var methods []string
	if c.Secret != "" {
		if v.secret, err = c.key(); err != nil {
			return nil, err
		}
		methods = append(methods, "HS256")
	}
	if c.JWKSURL != "" {
		if v.published, err = publishedKeys(ctx, c.JWKSURL, log); err != nil {
			return nil, err
		}
		methods = append(methods, "RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA")
	}
	options := []jwt.ParserOption{jwt.WithValidMethods(methods), jwt.WithExpirationRequired(), jwt.WithIssuer(c.Issuer)}
	if c.Audience != "" {
		options = append(options, jwt.WithAudience(c.Audience))
	}
	v.parser = jwt.NewParser(options...)
	return v, nil
}

// Verify returns the caller that a token names, or an error that wraps ErrBadToken, or ErrNoKeys.
func (v *Verifier) Verify(token string) (Caller, error) {
	var claims tokenClaims
	if _, err := v.parser.ParseWithClaims(token, &claims, v.keyFor); errors.Is(err, ErrNoKeys) {
		return Caller{}, ErrNoKeys
	} else if err != nil {
		return Caller{}, fmt.Errorf("%w: %s", ErrBadToken, reason(err))
	}
	subject, err := land.ParseOwner(claims.Subject)
	if err != nil {
		return Caller{}, fmt.Errorf("%w: its sub is the owner, and %w", ErrBadToken, err)
	}
	return Caller{subject, slices.Contains(strings.Fields(string(claims.Scope)), adminScope)}, nil
}

// keyFor never lets a published key, which anybody can read, serve as an HMAC secret.
func (v *Verifier) keyFor(token *jwt.Token) (any, error) {
	if token.Method == jwt.SigningMethodHS256 {
		return v.secret, nil
	}
	return v.published(token)
}

func reason(err error) string {
	switch {
	case errors.Is(err, jwt.ErrTokenMalformed):
		return "it is not a JWT"
	case errors.Is(err, jwt.ErrTokenExpired):
		return "it has expired"
	case errors.Is(err, jwt.ErrTokenNotValidYet):
		return "it is not valid yet"
	case errors.Is(err, jwt.ErrTokenRequiredClaimMissing):
		return "it lacks exp, or the iss or aud that this server requires"
	case errors.Is(err, jwt.ErrTokenInvalidIssuer):
		return "it is from another issuer"
	case errors.Is(err, jwt.ErrTokenInvalidAudience):
		return "it is for another audience"
	}
	return "it is not signed with a key and an algorithm that this server accepts"
}
