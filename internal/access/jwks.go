package access

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/MicahParks/jwkset"
	"github.com/golang-jwt/jwt/v5"
)

// A keySet is the usable keys of a JSON Web Key Set. It never changes.
type keySet struct{ keys []publishedKey }

type publishedKey struct {
	jwk
	key jwt.VerificationKey
}

// A jwk is the fields of a JSON Web Key that verifying needs. It leaves out certificates and their thumbprints,
// which add nothing to a key that came from its issuer, and which some issuers get wrong.
type jwk struct {
	ID        string     `json:"kid"`
	Use       string     `json:"use"`
	Algorithm string     `json:"alg"`
	Type      jwkset.KTY `json:"kty"`
	Curve     jwkset.CRV `json:"crv"`
	X         string     `json:"x"`
	Y         string     `json:"y"`
	N         string     `json:"n"`
	E         string     `json:"e"`
}

// parseKeySet reads a JSON Web Key Set, which must have a usable key. It also returns why it skipped any others.
func parseKeySet(text []byte) (set *keySet, skipped []error, err error) {
	var document struct {
		Keys    []json.RawMessage `json:"keys"`
		JWKSURI string            `json:"jwks_uri"`
	}
	text = bytes.TrimPrefix(text, []byte("\ufeff")) // which a file that was saved on Windows may start with
	if err := json.Unmarshal(text, &document); err != nil {
		return nil, nil, fmt.Errorf("the response is not a JSON Web Key Set: %w", err)
	}
	if len(document.Keys) == 0 && document.JWKSURI != "" {
		return nil, nil, fmt.Errorf(
			"the response is an OpenID discovery document; set --jwks-url to its jwks_uri, %.300s", document.JWKSURI)
	}
	set = &keySet{}
	for i, raw := range document.Keys {
		key, err := parseKey(raw)
		if err == nil {
			set.keys = append(set.keys, key)
		} else if !errors.Is(err, errEncryptionKey) {
			skipped = append(skipped, fmt.Errorf("key %d: %w", i+1, err))
		}
	}
	if len(set.keys) == 0 {
		return nil, nil, errors.Join(errors.New("the response has no usable signing key"), errors.Join(skipped...))
	}
	return set, skipped, nil
}

var errEncryptionKey = errors.New("the key is for encryption")

func parseKey(raw json.RawMessage) (publishedKey, error) {
	var k jwk
	if err := json.Unmarshal(raw, &k); err != nil {
		return publishedKey{}, err
	}
	if k.Use == "enc" {
		return publishedKey{}, errEncryptionKey
	}
	fields := jwkset.JWKMarshal{KTY: k.Type, CRV: k.Curve, X: k.X, Y: k.Y, N: k.N, E: k.E}
	parsed, err := jwkset.NewJWKFromMarshal(fields, jwkset.JWKMarshalOptions{}, jwkset.JWKValidateOptions{})
	if err != nil {
		return publishedKey{}, err
	}
	switch key := parsed.Key().(type) {
	case *rsa.PublicKey, *ecdsa.PublicKey, ed25519.PublicKey:
		return publishedKey{k, key}, nil
	}
	return publishedKey{}, errEncryptionKey
}

// matching returns the keys that may have signed a token, or errUnknownKey. A token without a key id may be any key's.
func (s *keySet) matching(id, algorithm string) (jwt.VerificationKeySet, error) {
	var found jwt.VerificationKeySet
	for _, k := range s.keys {
		if (id == "" || id == k.ID) && (k.Algorithm == "" || k.Algorithm == algorithm) {
			found.Keys = append(found.Keys, k.key)
		}
	}
	if len(found.Keys) == 0 {
		return found, errUnknownKey
	}
	return found, nil
}

// equal reports whether two sets have the same keys, in any order.
func (s *keySet) equal(other *keySet) bool { return s.within(other) && other.within(s) }

func (s *keySet) within(other *keySet) bool {
	for _, k := range s.keys {
		if !slices.ContainsFunc(other.keys, func(o publishedKey) bool { return o.jwk == k.jwk }) {
			return false
		}
	}
	return true
}
