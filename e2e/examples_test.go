//go:build unix

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
)

// A proxyHandler decides what becomes of a request, which it may pass on to the server.
type proxyHandler func(w http.ResponseWriter, r *http.Request, server http.Handler)

// startFaultyProxy returns the URL of a proxy in front of a server.
func startFaultyProxy(t *testing.T, server string, handle proxyHandler) string {
	t.Helper()
	target, err := url.Parse(server)
	must(t, err)
	forward := httputil.NewSingleHostReverseProxy(target)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(w, r, forward) }))
	t.Cleanup(proxy.Close)
	return proxy.URL
}

// loseResponse lets the server handle a request, and then breaks the client's connection.
func loseResponse(r *http.Request, server http.Handler) {
	server.ServeHTTP(httptest.NewRecorder(), r)
	panic(http.ErrAbortHandler)
}

func TestTheExampleScripts(t *testing.T) {
	t.Parallel()
	for name, protected := range map[string]bool{"open": false, "protected": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, _, term := startForAdmin(t, protected)
			for range 2 {
				term.run("examples/claims.sh", `"plot_taken"`, `{"staked":true,"last":false`, `"longest_side":10`)
				term.run("examples/paid-sale.sh", `"mismatch"`, "order-1/1 was delivered", `"not_found"`,
					"refund order-2/1", `"ada","order-1/2",10,0,10,10,`, `"cy","order-3/1",20,0,10,10,`)
				term.run("examples/land-rush.sh 20", "20 stakes:", " 0 failed", `"owner":`)
			}
			term.token = ""
			term.run("examples/territory.sh", `"owner":"BLACK"`, "WHITE:\n3 0\n", `"dead_source":"estimate"`, `"warnings":[]`)
			term.run("examples/tiling.sh", `"count":5`, "15 15\n", " 0 ")
			if protected {
				for _, script := range []string{"claims.sh", "paid-sale.sh", "land-rush.sh"} {
					term.fail("examples/"+script, `"unauthenticated"`)
				}
			}
		})
	}
}

// forEachRefundCheck gives a test the definition of the shell function settle, and the asteroid that it reads.
func forEachRefundCheck(t *testing.T, test func(t *testing.T, definition, asteroid string)) {
	t.Helper()
	functions := regexp.MustCompile(`(?ms)^(call|settle)\(\).*?^[)}]\n`)
	for path, asteroid := range map[string]string{"docs/claims.md": "vesta", "examples/paid-sale.sh": "example-sale"} {
		t.Run(path, func(t *testing.T) {
			t.Parallel()
			test(t, "url=$GRIDSTAKE_URL\n"+strings.Join(functions.FindAllString(readSource(t, path), -1), ""), asteroid)
		})
	}
}

func wantNoVerdict(term terminal, script string, words ...string) {
	term.t.Helper()
	output := term.fail(script, append(words, "cannot check")...)
	if strings.Contains(output, "refund") || strings.Contains(output, "delivered") {
		term.t.Errorf("the check gave a verdict:\n%s", output)
	}
}

func TestTheRefundCheckNeedsAToken(t *testing.T) {
	t.Parallel()
	forEachRefundCheck(t, func(t *testing.T, definition, asteroid string) {
		t.Helper()
		for _, args := range [][]string{nil, {"--public-owners"}} {
			_, shop, term := startForAdmin(t, true, args...)
			shop.Do(t, "PUT", "/asteroids/"+asteroid, `{"hold_seconds":600}`, 201)
			hold := shop.Stake(t, stake{Width: 1, Height: 1, Asteroid: asteroid, Owner: "ada+games@example.com", Ref: "R&D #1"})
			script := fmt.Sprintf("%ssettle %d %q %q", definition, hold.ID, hold.Owner, hold.Ref)
			term.run(script, "refund R&D #1")
			shop.Post(t, hold.Path()+"/confirm", "", 200)
			term.run(script, "R&D #1 was delivered")

			for token, status := range map[string]string{"": "401", "garbled": "401", tokenFor(t, "bo", false): "403"} {
				term.token = token
				wantNoVerdict(term, script, status)
			}
		}
	})
}

func TestTheRefundCheckTrustsOnlyAWholeHistory(t *testing.T) {
	t.Parallel()
	forEachRefundCheck(t, func(t *testing.T, definition, _ string) {
		t.Helper()
		var lastPage atomic.Value
		mock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			page := `{"events":[],"next_cursor":"7"}`
			if r.FormValue("cursor") == "7" {
				page = lastPage.Load().(string)
			}
			_, _ = io.WriteString(w, page)
		}))
		defer mock.Close()
		term, script := newTerminal(t, mock.URL, ""), definition+"settle 1 ada order-1"

		lastPage.Store(`{"events":[{"type":"confirmed","claim":{"id":1,"owner":"ada","ref":"order-1"}}]}`)
		term.run(script, "order-1 was delivered")
		for _, page := range []string{`{"events":[{"type":"confirmed","claim":{"redacted":true}}]}`, "<h1>Log in</h1>", ""} {
			lastPage.Store(page)
			wantNoVerdict(term, script)
		}
	})
}
