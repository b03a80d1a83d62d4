package main

import (
	"bufio"
	"bytes"
	"cmp"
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

	"gridstake/internal/testonly/servertest"
)

// A spectator reads a feed as cheaply as a client can, since thousands share the cores with the server.
// It decodes nothing, not even HTTP's chunks. It counts events by the one [ in each, which opens the plot.
type spectator struct {
	conn    net.Conn
	events  atomic.Int64
	dropped atomic.Bool // the feed has ended
}

// watch opens a feed.
func watch(url string) *spectator {
	request := must(http.NewRequest(http.MethodGet, url, nil))
	s := &spectator{conn: dial(request)}
	check(request.Write(s.conn))
	head := bufio.NewReader(s.conn)
	response := must(http.ReadResponse(head, request)) //nolint:bodyclose // the rest is read from the connection
	if response.StatusCode != http.StatusOK {
		_ = s.conn.Close()
		failf("GET %s: %s", request.URL.RequestURI(), response.Status)
	}
	must(s.Write(must(head.Peek(head.Buffered()))))
	go func() {
		defer s.dropped.Store(true)
		if plain, isPlain := s.conn.(*net.TCPConn); isPlain {
			s.readSocket(plain)
		} else {
			_, _ = io.Copy(s, s.conn)
		}
	}()
	return s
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
func (s *spectator) Write(part []byte) (int, error) {
	s.events.Add(int64(bytes.Count(part, []byte("["))))
	return len(part), nil
}

var readBuffers = sync.Pool{New: func() any { return new([256 << 10]byte) }}

// readSocket holds a buffer only while there is something to read. So all spectators share a few buffers,
// which stay in the CPU's cache.
func (s *spectator) readSocket(conn *net.TCPConn) {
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
			_, _ = s.Write(buffer[:n])
		}
	})
}

// spectators are many clients of one feed.
type spectators []*spectator

// watchAll opens a feed n times.
func watchAll(url string, n int) (all spectators) {
	for range n {
		all = append(all, watch(url))
	}
	return all
}

func (all spectators) close() {
	for _, s := range all {
		_ = s.conn.Close()
	}
}

// events is how many the spectators have had between them.
func (all spectators) events() (sum int64) {
	for _, s := range all {
		sum += s.events.Load()
	}
	return sum
}

// haveAll reports whether each spectator has had some number of events. It fails if one has had more, or was dropped.
func (all spectators) haveAll(want int64) bool {
	done := true
	for i, s := range all {
		got := s.events.Load()
		if got > want || s.dropped.Load() {
			failf("spectator %d has had %d of %d events; dropped: %t", i, got, want, s.dropped.Load())
		}
		done = done && got == want
	}
	return done
}

// dropped is how many of the feeds have ended.
func (all spectators) dropped() (n int) {
	for _, s := range all {
		if s.dropped.Load() {
			n++
		}
	}
	return n
}

// A follower reads every event of an unfiltered feed, and checks that their positions are consecutive.
type follower struct {
	events    atomic.Int64
	lastEvent atomic.Pointer[time.Time] // when it arrived
	ended     chan error
	body      io.Closer
}

func follow(c servertest.Client, path string) *follower {
	response := must(c.Open(http.MethodGet, path, "")) //nolint:bodyclose // by follower.close
	if response.StatusCode != http.StatusOK {
		_ = response.Body.Close()
		failf("GET %s: %s", path, response.Status)
	}
	f := &follower{ended: make(chan error, 1), body: response.Body}
	go func() { f.ended <- f.read(response.Body) }()
	return f
}

func (f *follower) close() { _ = f.body.Close() }

func (f *follower) read(feed io.Reader) error {
	lines, last := bufio.NewScanner(feed), 0
	lines.Buffer(make([]byte, 64<<10), mib)
	for lines.Scan() {
		if !bytes.HasPrefix(lines.Bytes(), []byte("data:")) || !bytes.Contains(lines.Bytes(), []byte(`"claim":`)) {
			continue
		}
		_, rest, _ := bytes.Cut(lines.Bytes(), []byte(`"position":`))
		digits, _, _ := bytes.Cut(rest, []byte(","))
		position, err := strconv.Atoi(string(digits))
		if err != nil {
			return err
		}
		if last > 0 && position != last+1 {
			return fmt.Errorf("event %d followed event %d", position, last)
		}
		last = position
		f.lastEvent.Store(new(time.Now()))
		f.events.Add(1)
	}
	return fmt.Errorf("the feed ended after event %d: %w", last, cmp.Or(lines.Err(), io.EOF))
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
