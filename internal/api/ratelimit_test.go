package api

import (
	"fmt"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"gridstake/internal/access"
	"gridstake/internal/fair"
)

// admitted returns how many of n single changes from an address pass a limiter.
func admitted(l *limiter, address string, n int) (passed int) {
	for range n {
		if (l.admit(trustedProxies{}.clientOf(&http.Request{RemoteAddr: address}, access.Caller{Admin: true}), 1) == nil) {
			passed++
		}
	}
	return passed
}

func TestTheRateLimitRejectsOnlyWhatIsOverIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLimiter(20)
		for range 100 {
			equal(t, admitted(l, "192.0.2.1", 15), 15)
			time.Sleep(1100 * time.Millisecond)
		}
		equal(t, admitted(l, "192.0.2.1", 100), 20)
		time.Sleep(time.Second / 2)
		equal(t, admitted(l, "192.0.2.1", 100), 10)

		// Changes that come together pass or fail together, and a rejection costs nothing.
		together := func(n int) bool { return l.admit(fair.Client{Name: "ada"}, n) == nil }
		equal(t, [4]bool{together(15), together(6), together(5), together(1)}, [4]bool{true, false, true, false})
	})
}

func TestAnIPv6NetworkIsOneClient(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLimiter(1)
		for _, c := range []struct {
			address string
			want    int
		}{{"[2001:db8::1]:1", 1}, {"[2001:db8::ffff:2]:1", 0}, {"[2001:db8:0:1::1]:1", 1}, {"192.0.2.1:1", 1},
			{"192.0.2.2:1", 1}} {
			equal(t, admitted(l, c.address, 1), c.want)
		}
	})
}

func TestACrowdNeitherFillsTheLimiterNorFreesABusyClient(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, busy := newLimiter(1), 0
		for i := range maxBuckets + 1000 {
			equal(t, l.admit(fair.Client{Name: fmt.Sprint(i)}, 1), nil)
			if i%1000 == 0 {
				busy += admitted(l, "192.0.2.1", 1)
			}
		}
		equal(t, [2]int{l.buckets.Len(), busy}, [2]int{maxBuckets, 1})
	})
}
