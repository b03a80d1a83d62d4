package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// A watcher reads a feed as cheaply as a client can, since thousands share the cores with the server.
// It decodes nothing, not even HTTP's chunks. It counts events by the one [ in each, which opens the plot.
type watcher struct {
	conn    net.Conn
	events  atomic.Int64
	dropped atomic.Bool // the feed has ended
}

// watch opens a feed.
func watch(url string) *watcher {
	request := must(http.NewRequest(http.MethodGet, url, nil))
	w := &watcher{conn: dial(request)}
	check(request.Write(w.conn))
	head := bufio.NewReader(w.conn)
	response := must(http.ReadResponse(head, request)) //nolint:bodyclose // the rest is read from the connection
	if response.StatusCode != http.StatusOK {
		_ = w.conn.Close()
		failf("GET %s: %s", request.URL.RequestURI(), response.Status)
	}
	must(w.Write(must(head.Peek(head.Buffered()))))
	go func() {
		defer w.dropped.Store(true)
		if plain, isPlain := w.conn.(*net.TCPConn); isPlain {
			w.readSocket(plain)
		} else {
			_, _ = io.Copy(w, w.conn)
		}
	}()
	return w
}

// dial connects to the server of a request.
func dial(request *http.Request) net.Conn {
	u, dialer := request.URL, &net.Dialer{Timeout: 10 * time.Second}
	port := u.Port()
	if port == "" {
		port = u.Scheme
	}
	if u.Scheme == "https" {
		return must(tls.DialWithDialer(dialer, "tcp", net.JoinHostPort(u.Hostname(), port), nil))
	}
	return must(dialer.Dial("tcp", net.JoinHostPort(u.Hostname(), port)))
}

// Write counts the events in a part of the feed.
func (w *watcher) Write(part []byte) (int, error) {
	w.events.Add(int64(bytes.Count(part, []byte("["))))
	return len(part), nil
}

var readBuffers = sync.Pool{New: func() any { return new([256 << 10]byte) }}

// readSocket holds a buffer only while there is something to read, so all watchers share a few that stay in the CPU's cache.
func (w *watcher) readSocket(conn *net.TCPConn) {
	socket, err := conn.SyscallConn()
	if err != nil {
		return
	}
	_ = socket.Read(func(fd uintptr) (ended bool) {
		buffer := readBuffers.Get().(*[256 << 10]byte)
		defer readBuffers.Put(buffer)
		for {
			n, err := syscall.Read(int(fd), buffer[:])
			if n <= 0 {
				return !errors.Is(err, syscall.EAGAIN)
			}
			_, _ = w.Write(buffer[:n])
		}
	})
}

// An audience is many watchers.
type audience []*watcher

// watchAll opens a feed n times.
func watchAll(url string, n int) (a audience) {
	for range n {
		a = append(a, watch(url))
	}
	return a
}

func (a audience) leave() {
	for _, w := range a {
		_ = w.conn.Close()
	}
}

// events is how many the watchers have had between them.
func (a audience) events() (sum int64) {
	for _, w := range a {
		sum += w.events.Load()
	}
	return sum
}

// hasAll reports whether each watcher has had some number of events. It fails if one has had more, or was dropped.
func (a audience) hasAll(want int64) bool {
	all := true
	for i, w := range a {
		got := w.events.Load()
		if got > want || w.dropped.Load() {
			failf("watcher %d has had %d of %d events; dropped: %t", i, got, want, w.dropped.Load())
		}
		all = all && got == want
	}
	return all
}

// dropped is how many of the feeds have ended.
func (a audience) dropped() (n int) {
	for _, w := range a {
		if w.dropped.Load() {
			n++
		}
	}
	return n
}

// A follower reads every event of a feed, to check their order and to see how late they come.
type follower struct {
	events atomic.Int64
	latest atomic.Int64 // the longest time from an event's at to its arrival
	ended  chan error
	leave  context.CancelFunc
}

// follow opens a feed. Unless it is filtered, the positions of its events must be consecutive.
func follow(ctx context.Context, url string, filtered bool) *follower {
	f := &follower{ended: make(chan error, 1)}
	ctx, f.leave = context.WithCancel(ctx)
	response := must(http.DefaultClient.Do(must(http.NewRequestWithContext(ctx, http.MethodGet, url, nil)))) //nolint:bodyclose // with ctx
	if response.StatusCode != http.StatusOK {
		f.leave()
		failf("GET %s: %s", url, response.Status)
	}
	go func() { f.ended <- f.read(response.Body, filtered) }()
	return f
}

func (f *follower) read(feed io.Reader, filtered bool) error {
	lines, last := bufio.NewScanner(feed), 0
	lines.Buffer(make([]byte, 64<<10), mib)
	for lines.Scan() {
		if !bytes.HasPrefix(lines.Bytes(), []byte("data:")) {
			continue
		}
		position, err := strconv.Atoi(between(lines.Bytes(), `"position":`, `,`))
		if err != nil {
			return err
		}
		if position <= last || (!filtered && last > 0 && position != last+1) {
			return fmt.Errorf("event %d followed event %d", position, last)
		}
		last = position
		at, err := time.Parse(time.RFC3339, between(lines.Bytes(), `"at":"`, `"`))
		if err != nil {
			return err
		}
		f.latest.Store(max(f.latest.Load(), int64(time.Since(at))))
		f.events.Add(1)
	}
	return fmt.Errorf("the feed ended after event %d: %w", last, cmp.Or(lines.Err(), io.EOF))
}

// between returns the text from the first start to the next end.
func between(text []byte, start, end string) string {
	_, text, _ = bytes.Cut(text, []byte(start))
	text, _, _ = bytes.Cut(text, []byte(end))
	return string(text)
}

// has reports whether the follower has had some number of events. It fails if its feed has ended, or was out of order.
func (f *follower) has(events int64) bool {
	select {
	case err := <-f.ended:
		check(err)
	default:
	}
	return f.events.Load() >= events
}

func (f *follower) latestMilliseconds() float64 { return milliseconds(time.Duration(f.latest.Load())) }
