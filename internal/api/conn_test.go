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
	"sync/atomic"
	"testing"

	"gridstake/internal/api/wire"
	"gridstake/internal/api/wire/claimwire"
	"gridstake/internal/testonly/servertest"
)

func nextStatus(t *testing.T, replies *bufio.Reader) int {
	t.Helper()
	reply, err := http.ReadResponse(replies, nil)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, reply.Body.Close(), nil)
	return reply.StatusCode
}

// This fails if a new Go watches in another way. The server is then still right, but conn saves nothing and should go.
func TestAChangeSkipsTheWatchForAHangUp(t *testing.T) {
	s := newServer(t, Config{}, 10)
	var accepted atomic.Pointer[conn]
	waitingChange := s.writeRoute(func(write) error {
		<-t.Context().Done()
		return nil
	}, wire.MaxSmallBody, anybody)
	s.router.Post("/change", s.adapt(func(w http.ResponseWriter, r *http.Request) error {
		accepted.Store(r.Context().Value(connKey{}).(*conn))
		return waitingChange(w, r, wire.Query{})
	}))

	client := serve(t, s).stall(t, post("/change", 2, "{"))
	servertest.Eventually(t, "the change asks for a skip", func() bool { return accepted.Load() != nil && accepted.Load().skipWatch.Load() })
	_, _ = io.WriteString(client, "}")
	servertest.Eventually(t, "the watch is skipped", func() bool { return !accepted.Load().skipWatch.Load() })
}

// The watch of a request without a body may have begun before its handler.
func TestASkipThatNoWatchUsedIsNotLeftForTheNextRequest(t *testing.T) {
	c, reply := &conn{}, httptest.NewRecorder()
	ctx := context.WithValue(t.Context(), connKey{}, c)
	newServer(t, Config{}, 10).ServeHTTP(reply, httptest.NewRequestWithContext(ctx, http.MethodDelete, "/claims/1", nil))
	equal(t, reply.Code, http.StatusNotFound)
	equal(t, c.skipWatch.Load(), false)
}

func TestAHangUpIsSeenAfterAChangeOnTheSameConnection(t *testing.T) {
	s := newServer(t, Config{}, 10)
	var seen atomic.Bool
	s.router.Post("/wait", func(_ http.ResponseWriter, r *http.Request) {
		select {
		case <-r.Context().Done():
			seen.Store(true)
		case <-t.Context().Done():
		}
	})
	client := serve(t, s).stall(t, post("/claims", len(plotA.String()), plotA.String()))
	equal(t, nextStatus(t, bufio.NewReader(client)), http.StatusCreated)
	_, _ = io.WriteString(client, post("/wait", 0, ""))
	equal(t, client.Close(), nil)
	servertest.Eventually(t, "the hang-up is seen", seen.Load)
}

func TestPipelinedChangesArriveWholeHoweverTheyAreCut(t *testing.T) {
	s := start(t, Config{})
	var requests strings.Builder
	const stakes = 60 // which fill net/http's buffer more than once
	for x := range stakes {
		body := stake{X: x, Width: 1, Height: 1}.String()
		if x%2 == 0 {
			requests.WriteString(post("/claims", len(body), body))
		} else {
			fmt.Fprintf(&requests, "POST /claims HTTP/1.1\r\nHost: test\r\nTransfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n", len(body), body)
		}
	}
	for _, partSize := range []int{1, 7, requests.Len()} {
		client := s.stall(t, "")
		for part := range slices.Chunk([]byte(requests.String()), partSize) {
			_, _ = client.Write(part)
		}
		equal(t, client.(*net.TCPConn).CloseWrite(), nil)
		replies := bufio.NewReader(client)
		for range stakes {
			equal(t, nextStatus(t, replies), http.StatusCreated)
		}
		released := s.Do(t, http.MethodDelete, "/claims?asteroid=default", "", http.StatusOK)
		equal(t, servertest.Decode[claimwire.Released](t, released).Released, stakes)
	}
}
