// Package access signs and verifies the bearer tokens (JWT) that authenticate callers.
package access

import (
	"errors"
	"fmt"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"gridstake/internal/land"
)

// minSecret is the length in bytes of the shortest secret, as RFC 7518 requires for HS256.
const minSecret = 32

// ErrBadToken is wrapped with the reason why a token is rejected. The reason never quotes the token.
var ErrBadToken = errors.New("the token is rejected")

// ErrNoKeys says that a token cannot be verified yet. The same token may pass later.
var ErrNoKeys = errors.New("the keys that sign tokens could not be fetched yet")

// A Caller is who sent a request. The zero Caller is anonymous.
type Caller struct {
	Subject string // the owner that the token names; empty without a token
	Admin   bool
}

// Config says which tokens are accepted.
type Config struct {
	Secret           string // for HS256
	JWKSURL          string // for RSA, ECDSA and EdDSA
	Issuer, Audience string
	AdminClaim       AdminClaim // of the tokens that JWKSURL verifies; if it is zero, none of them is an admin's
}

// Enabled reports whether the server is protected by tokens. Otherwise it is open.
func (c Config) Enabled() bool { return c.Secret != "" || c.JWKSURL != "" }

func (c Config) key() ([]byte, error) {
	if len(c.Secret) < minSecret {
		return nil, fmt.Errorf("the JWT secret is too weak: it must have at least %d bytes; "+
			"make one with `openssl rand -hex 32`", minSecret)
	}
	return []byte(c.Secret), nil
}

// Sign returns an HS256 token for a caller that expires at a time.
func (c Config) Sign(caller Caller, expires time.Time) (string, error) {
	key, err := c.key()
	if err != nil {
		return "", err
	}
	subject, err := land.ParseOwner(caller.Subject)
	if err != nil {
		return "", fmt.Errorf("the owner %w", err)
	}
	claims := jwt.MapClaims{"sub": subject, "exp": expires.Unix()}
	if c.Issuer != "" {
		claims["iss"] = c.Issuer
	}
	if c.Audience != "" {
		claims["aud"] = []string{c.Audience}
	}
	if caller.Admin {
		claims[adminScope.Name] = adminScope.Value
	}
	return jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString(key)
}
