package access

import (
	"context"
	"errors"
	"log/slog"
	"net/url"
	"strings"
	"time"

	"github.com/MicahParks/keyfunc/v3"
	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/time/rate"
)

const (
	refreshEvery = 15 * time.Minute
	fetchTimeout = 3 * time.Second
	// A token with an unknown key id may mean that the keys were rotated, but must not make us flood their issuer.
	refetchAtMostEvery = 10 * time.Second
)

// publishedKeys follows a JSON Web Key Set. One that cannot be fetched yet is logged, and tried again.
func publishedKeys(ctx context.Context, address string, log *slog.Logger) (jwt.Keyfunc, error) {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" {
		return nil, errors.New("the JWKS URL must be an https:// or http:// URL")
	}
	logFailure := func(_ context.Context, err error) {
		// The URL may hold a credential, so only its host is logged.
		if urlErr, ok := errors.AsType[*url.Error](err); ok {
			err = urlErr.Err
		}
		log.Warn("cannot fetch the JWKS", "host", u.Host, "error", strings.ReplaceAll(err.Error(), address, u.Host))
	}
	keys, err := keyfunc.NewDefaultOverrideCtx(ctx, []string{address}, keyfunc.Override{
		HTTPTimeout:             fetchTimeout,
		RateLimitWaitMax:        fetchTimeout,
		RefreshInterval:         refreshEvery,
		RefreshUnknownKID:       rate.NewLimiter(rate.Every(refetchAtMostEvery), 1),
		RefreshErrorHandlerFunc: func(string) func(context.Context, error) { return logFailure },
	})
	if err != nil {
		return nil, errors.New("the JWKS URL cannot be used")
	}
	return func(token *jwt.Token) (any, error) {
		key, err := keys.Keyfunc(token)
		if err != nil {
			if known, _ := keys.Storage().KeyReadAll(ctx); len(known) == 0 {
				return nil, ErrNoKeys
			}
		}
		return key, err
	}, nil
}
