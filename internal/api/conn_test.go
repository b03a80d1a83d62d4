package api

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"gridstake/internal/api/wire"
	"gridstake/internal/api/wire/claimwire"
	"gridstake/internal/testonly/servertest"
)

// A rawClient writes requests as they are given, all on one connection.
type rawClient struct {
	net.Conn
	replies *bufio.Reader
}

func dial(t *testing.T, url string) rawClient {
	t.Helper()
	c, err := net.Dial("tcp", strings.TrimPrefix(url, "http://"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	equal(t, c.SetDeadline(time.Now().Add(time.Minute)), nil)
	return rawClient{c, bufio.NewReader(c)}
}

func (c rawClient) send(t *testing.T, text string) {
	t.Helper()
	_, err := io.WriteString(c, text)
	equal(t, err, nil)
}

// status reads the next reply.
func (c rawClient) status(t *testing.T) int {
	t.Helper()
	reply, err := http.ReadResponse(c.replies, nil)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, reply.Body.Close(), nil)
	return reply.StatusCode
}

func rawRequest(methodAndPath, body string) string {
	return fmt.Sprintf("%s HTTP/1.1\r\nHost: test\r\nContent-Length: %d\r\n\r\n%s", methodAndPath, len(body), body)
}

func eventually(holds func() bool) bool {
	for deadline := time.Now().Add(10 * time.Second); !holds() && time.Now().Before(deadline); {
		time.Sleep(time.Millisecond)
	}
	return holds()
}

// This fails if a new Go watches in another way. The server is then still right, but conn saves nothing and should go.
func TestAChangeSkipsTheWatchForAHangUp(t *testing.T) {
	s := newServer(t, Config{}, 10)
	s.router.Post("/change", s.adapt(func(w http.ResponseWriter, r *http.Request) error {
		c := r.Context().Value(connKey{}).(*conn)
		body := r.Body
		r.Body = io.NopCloser(readerFunc(func(p []byte) (int, error) {
			equal(t, c.skipWatch.Load(), true)
			return body.Read(p)
		}))
		return s.writeRoute(func(write) error {
			equal(t, eventually(func() bool { return !c.skipWatch.Load() }), true)
			return nil
		}, wire.MaxSmallBody, anybody)(w, r, wire.Query{})
	}))
	c := dial(t, serve(t, s).URL)
	c.send(t, rawRequest("POST /change", "{}"))
	equal(t, c.status(t), http.StatusOK)
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// The watch of a request without a body may have begun before its handler.
func TestASkipThatNoWatchUsedIsNotLeftForTheNextRequest(t *testing.T) {
	c, reply := &conn{}, httptest.NewRecorder()
	ctx := context.WithValue(t.Context(), connKey{}, c)
	newServer(t, Config{}, 10).ServeHTTP(reply, httptest.NewRequestWithContext(ctx, http.MethodDelete, "/claims/1", nil))
	equal(t, reply.Code, http.StatusNotFound)
	equal(t, c.skipWatch.Load(), false)
}

func TestAHangUpIsSeenAfterAChangeOnTheSameConnection(t *testing.T) {
	s := start(t, Config{})
	for _, change := range []string{
		rawRequest("POST /claims", plotA.String()), rawRequest("POST /claims", "{"),
		rawRequest("POST /claims/1/confirm", ""), rawRequest("DELETE /claims/1", ""),
	} {
		c := dial(t, s.URL)
		c.send(t, change)
		c.status(t)
		c.send(t, rawRequest("GET /claims/events?owner=nobody", ""))
		equal(t, eventually(func() bool { return s.feeds.Len() == 1 }), true)
		equal(t, c.Close(), nil)
		if !eventually(func() bool { return s.feeds.Len() == 0 }) {
			t.Fatalf("a feed outlived its client, after %q", change)
		}
	}
}

func TestChangesArriveWholeHoweverTheyAreSent(t *testing.T) {
	s := start(t, Config{})
	var requests strings.Builder
	const stakes = 60 // which fill net/http's buffer more than once
	for x := range stakes {
		body := stake{X: x, Width: 1, Height: 1}.String()
		if x%2 == 0 {
			requests.WriteString(rawRequest("POST /claims", body))
		} else {
			fmt.Fprintf(&requests, "POST /claims HTTP/1.1\r\nHost: test\r\nTransfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n", len(body), body)
		}
	}
	for _, partSize := range []int{1, 7, requests.Len()} {
		c := dial(t, s.URL)
		for part := range slices.Chunk([]byte(requests.String()), partSize) {
			c.send(t, string(part))
		}
		equal(t, c.Conn.(*net.TCPConn).CloseWrite(), nil)
		for range stakes {
			equal(t, c.status(t), http.StatusCreated)
		}
		equal(t, servertest.Decode[claimwire.Released](t, s.Do(t, http.MethodDelete, "/claims?asteroid=default", "", http.StatusOK)).Released, stakes)
	}
}
