package access

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// refreshEvery bounds how long a key is accepted after its provider has withdrawn it.
	refreshEvery = 15 * time.Minute
	// checkEvery is how often the background goroutine looks whether a refresh, or the retry of a failed one, is due.
	checkEvery = 10 * time.Second

	// Anybody can send a token that names an unknown key, so a pause follows each such fetch that brings no new keys.
	pauseAfterUnchanged = 10 * time.Second
	pauseAfterFailure   = 2 * time.Second

	fetchTimeout = 3 * time.Second
	maxRedirects = 10
	maxKeySet    = 1 << 20 // bytes
)

// A provider follows the keys that an identity provider publishes.
type provider struct {
	ctx context.Context // ends its fetches, which belong to no one request
	url *url.URL
	log *slog.Logger
	now func() time.Time

	// keys is replaced only by a set that differs, so the pointer tells whether they have changed. It starts empty.
	keys atomic.Pointer[keySet]

	// mu is held for a whole fetch, so that the tokens which arrive meanwhile wait for it and share its result.
	mu          sync.Mutex
	lastFetchOK bool
	fetchedAt   time.Time // when the last fetch ended
	pausedUntil time.Time // before which no token causes a fetch
}

// ParseKeyURL accepts a JWKS URL only if nobody on the network could replace its keys.
func ParseKeyURL(address string) (*url.URL, error) {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.Scheme != "https" && (u.Scheme != "http" || !IsLoopback(u.Hostname())) {
		return nil, errors.New("the JWKS URL must be an https:// URL, or an http:// one on a loopback host")
	}
	return u, nil
}

// IsLoopback reports whether a host, without its port, is localhost or a loopback address.
func IsLoopback(host string) bool {
	if strings.EqualFold(host, "localhost") {
		return true
	}
	address, _ := netip.ParseAddr(host)
	return address.IsLoopback()
}

// keyClient follows a redirect only to a URL that --jwks-url itself could be.
var keyClient = &http.Client{CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
	if len(earlier) >= maxRedirects {
		return errors.New("too many redirects")
	}
	if _, err := ParseKeyURL(next.URL.String()); err != nil {
		return fmt.Errorf("a redirect is not followed: %w", err)
	}
	return nil
}}

// followProvider fetches the keys, and keeps them fresh until ctx ends. A fetch that fails is logged and retried.
func followProvider(ctx context.Context, address string, log *slog.Logger, now func() time.Time) (*provider, error) {
	u, err := ParseKeyURL(address)
	if err != nil {
		return nil, err
	}
	// The URL may hold a credential, so only its host is logged.
	p := &provider{ctx: ctx, url: u, log: log.With("host", u.Host), now: now}
	p.keys.Store(&keySet{})
	p.refreshIfDue()
	go p.keepFresh()
	return p, nil
}

func (p *provider) keepFresh() {
	ticks := time.Tick(checkEvery)
	for {
		select {
		case <-p.ctx.Done():
			return
		case <-ticks:
			p.refreshIfDue()
		}
	}
}

func (p *provider) refreshIfDue() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.lastFetchOK || p.now().Sub(p.fetchedAt) >= refreshEvery {
		p.fetch()
	}
}

// refetch fetches the keys again, after a token fitted none of those that were tried.
// It reports whether the last fetch succeeded.
func (p *provider) refetch(tried *keySet) (ok bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.keys.Load() != tried || p.now().Before(p.pausedUntil) {
		return p.lastFetchOK
	}
	p.fetch()
	if !p.lastFetchOK {
		p.pausedUntil = p.fetchedAt.Add(pauseAfterFailure)
	} else if p.keys.Load() == tried {
		p.pausedUntil = p.fetchedAt.Add(pauseAfterUnchanged)
	}
	return p.lastFetchOK
}

// fetch replaces the keys, or keeps them if the provider gives no usable one. The caller holds mu.
func (p *provider) fetch() {
	keys, skipped, err := p.download()
	p.lastFetchOK, p.fetchedAt = err == nil, p.now()
	if err != nil {
		p.log.Warn("cannot fetch the JWKS", "error", err, "keys_kept", len(p.keys.Load().keys))
		return
	}
	if keys.equal(p.keys.Load()) {
		return
	}
	p.keys.Store(keys)
	p.log.Info("fetched the JWKS", "keys", len(keys.keys))
	for _, err := range skipped {
		p.log.Warn("skipped a key of the JWKS", "error", err)
	}
}

func (p *provider) download() (keys *keySet, skipped []error, err error) {
	ctx, cancel := context.WithTimeout(p.ctx, fetchTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, p.url.String(), nil)
	if err != nil {
		return nil, nil, withoutURL(err)
	}
	response, err := keyClient.Do(request)
	if err != nil {
		return nil, nil, withoutURL(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, nil, fmt.Errorf("the response has the status %d", response.StatusCode)
	}
	text, err := io.ReadAll(io.LimitReader(response.Body, maxKeySet+1))
	if err != nil {
		return nil, nil, err
	}
	if len(text) > maxKeySet {
		return nil, nil, fmt.Errorf("the response is larger than %d MiB", maxKeySet>>20)
	}
	return parseKeySet(text)
}

func withoutURL(err error) error {
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		return urlErr.Err
	}
	return err
}
