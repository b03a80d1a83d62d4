package api

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"gridstake/internal/access"
	"gridstake/internal/api/problem"
	"gridstake/internal/fair"
)

// maxBuckets bounds the limiter's memory. A bucket is full again after a second, so forgetting the one that
// was used longest ago changes nothing unless more clients than this come within a second.
const maxBuckets = 1 << 16

// A limiter bounds the changes a second of each client, with a token bucket that holds one second's worth.
type limiter struct {
	perSecond int
	buckets   *lru.Cache[string, *rate.Limiter]
}

// newLimiter returns nil for no limit.
func newLimiter(perSecond int) *limiter {
	if perSecond == 0 {
		return nil
	}
	buckets, _ := lru.New[string, *rate.Limiter](maxBuckets) // It fails only for a size under 1.
	return &limiter{perSecond, buckets}
}

// admit counts some changes against a client, or rejects them all.
func (l *limiter) admit(client fair.Client, changes int) error {
	if client.Priority {
		return nil
	}
	if changes > l.perSecond {
		return problem.RateLimited.Errorf("the limit is %d changes a second, "+
			"so a batch or a transaction of %d can never pass; split it", l.perSecond, changes)
	}
	if !l.bucket(client.Name).AllowN(time.Now(), changes) {
		return problem.RateLimited.Errorf("the limit is %d changes a second", l.perSecond)
	}
	return nil
}

func (l *limiter) bucket(client string) *rate.Limiter {
	if bucket, known := l.buckets.Get(client); known {
		return bucket
	}
	bucket := rate.NewLimiter(rate.Limit(l.perSecond), l.perSecond)
	if first, known, _ := l.buckets.PeekOrAdd(client, bucket); known { // Another request was quicker.
		return first
	}
	return bucket
}

// trustedProxies are the addresses whose X-Forwarded-For is believed.
type trustedProxies []netip.Prefix

// clientOf says whose rate limit, and whose share of the server, a request uses. With a token that is its subject's.
// Otherwise it is its address's, or for IPv6 that of its /64, which is what one subscriber gets.
func (proxies trustedProxies) clientOf(r *http.Request, caller access.Caller) fair.Client {
	if caller.Subject != "" {
		return fair.Client{Name: "sub " + caller.Subject, Priority: caller.Admin}
	}
	address := proxies.addressOf(r)
	if address.Is6() {
		address = netip.PrefixFrom(address, 64).Masked().Addr()
	}
	return fair.Client{Name: address.String()}
}

// addressOf follows X-Forwarded-For back from the connection for as long as a trusted proxy vouches for it.
// All that is further to the left, the client may have made up.
//
// chi's ClientIPFromXFF finds no address where a proxy adds a port, or where the client is itself in a trusted range,
// so all such clients would count as one.
func (proxies trustedProxies) addressOf(r *http.Request) netip.Addr {
	address := parseAddress(r.RemoteAddr)
	if len(proxies) == 0 {
		return address
	}
	for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")) {
		trusted := slices.ContainsFunc(proxies, func(p netip.Prefix) bool { return p.Contains(address) })
		before := parseAddress(strings.TrimSpace(hop))
		if !trusted || !before.IsValid() {
			break
		}
		address = before
	}
	return address
}

// parseAddress takes an address with or without a port.
func parseAddress(text string) netip.Addr {
	withPort, err := netip.ParseAddrPort(text)
	address := withPort.Addr()
	if err != nil {
		address, _ = netip.ParseAddr(text)
	}
	return address.Unmap().WithZone("")
}
