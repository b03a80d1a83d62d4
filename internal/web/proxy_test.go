package web_test

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"gridstake/internal/testonly/servertest"
)

// A proxy stands between a page and its server. It records each request as "METHOD /path?query", and can delay some.
type proxy struct {
	URL string
	t   *testing.T

	mu      sync.Mutex
	seen    []string
	stalled *stall
	tokens  *strings.Replacer // rewrites the header Authorization, if it is set
}

type stall struct {
	pattern   *regexp.Regexp
	forwarded bool // The server has the request, and only its response is delayed.
	over      chan struct{}
	caught    int
}

func startProxy(t *testing.T, server *servertest.Process) *proxy {
	t.Helper()
	target, err := url.Parse(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	r := &proxy{t: t}
	forward := &httputil.ReverseProxy{
		// Rewrite adds no X-Forwarded-For, so a server without tokens still takes each request for a local one.
		Rewrite:        func(request *httputil.ProxyRequest) { request.SetURL(target) },
		ModifyResponse: func(response *http.Response) error { return r.delay(response.Request, true) },
		ErrorLog:       log.New(io.Discard, "", 0), // A page aborts requests all the time.
	}
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.mu.Lock()
		r.seen = append(r.seen, describe(request))
		if token := request.Header.Get("Authorization"); token != "" && r.tokens != nil {
			request.Header.Set("Authorization", r.tokens.Replace(token))
		}
		r.mu.Unlock()
		if r.delay(request, false) == nil {
			forward.ServeHTTP(w, request)
		}
	}))
	t.Cleanup(func() {
		r.resume()
		front.CloseClientConnections()
		front.Close()
	})
	r.URL = front.URL
	return r
}

func describe(request *http.Request) string { return request.Method + " " + request.URL.RequestURI() }

func (r *proxy) delay(request *http.Request, forwarded bool) error {
	r.mu.Lock()
	s := r.stalled
	caught := s != nil && s.forwarded == forwarded && s.pattern.MatchString(describe(request))
	if caught {
		s.caught++
	}
	r.mu.Unlock()
	if !caught {
		return nil
	}
	select {
	case <-s.over:
	case <-request.Context().Done():
	}
	return request.Context().Err()
}

// freeze keeps requests that match from the server, until resume.
func (r *proxy) freeze(pattern string) { r.stall(pattern, false) }

// withholdResponses lets the server act on requests that match, and keeps its responses from the page, until resume.
func (r *proxy) withholdResponses(pattern string) { r.stall(pattern, true) }

func (r *proxy) stall(pattern string, forwarded bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stalled = &stall{pattern: regexp.MustCompile(pattern), forwarded: forwarded, over: make(chan struct{})}
}

// awaitCaught waits until something is being delayed.
func (r *proxy) awaitCaught() {
	r.t.Helper()
	servertest.Eventually(r.t, "a request is delayed", func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		return r.stalled.caught > 0
	})
}

func (r *proxy) resume() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stalled != nil {
		close(r.stalled.over)
		r.stalled = nil
	}
}

// swapToken forwards requests that have one token with another.
func (r *proxy) swapToken(from, to string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.tokens = strings.NewReplacer(from, to)
}

// requests returns those so far that match.
func (r *proxy) requests(pattern string) []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	matcher := regexp.MustCompile(pattern)
	return slices.DeleteFunc(slices.Clone(r.seen), func(request string) bool { return !matcher.MatchString(request) })
}
