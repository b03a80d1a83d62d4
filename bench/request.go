package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// clientAt returns a client with connections of its own, from the nth loopback address: 2 is 127.0.0.2.
func clientAt(n int) *http.Client {
	return &http.Client{Transport: &http.Transport{DialContext: dialerAt(n).DialContext, MaxIdleConnsPerHost: 4096}}
}

func dialerAt(n int) *net.Dialer {
	return &net.Dialer{
		LocalAddr: &net.TCPAddr{IP: net.IPv4(127, 0, byte(n>>8), byte(n))},
		// Let connect choose the port. For thousands of connections, bind's search can take both cores for seconds.
		Control: func(_, _ string, conn syscall.RawConn) error {
			return conn.Control(func(fd uintptr) {
				check(unix.SetsockoptInt(int(fd), unix.IPPROTO_IP, unix.IP_BIND_ADDRESS_NO_PORT, 1))
			})
		},
	}
}

// A request is what a client of a scenario sends, and how it reads the response.
type request struct {
	method  string // by default GET, or POST with a body
	path    string
	body    string
	token   string
	status  int           // that is expected, if not 200
	read    reader        // if not whole
	timeout time.Duration // after which the client hangs up, if it ever does
}

// requests gives a client's requests, from number 0 on.
type requests func(n int) request

func same(r request) requests { return func(int) request { return r } }

// A statusError is a response with another status than was expected.
type statusError struct {
	status int
	body   []byte
}

func (e statusError) Error() string { return fmt.Sprintf("%d %.200s", e.status, e.body) }

func (r request) send(ctx context.Context, client *http.Client, url string) error {
	ctx, hangUp := context.WithTimeout(ctx, cmp.Or(r.timeout, time.Hour))
	defer hangUp()
	method := http.MethodGet
	if r.body != "" {
		method = http.MethodPost
	}
	sent := must(http.NewRequestWithContext(ctx, cmp.Or(r.method, method), url+r.path, strings.NewReader(r.body)))
	if r.token != "" {
		sent.Header.Set("Authorization", "Bearer "+r.token)
	}
	response, err := client.Do(sent)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != cmp.Or(r.status, http.StatusOK) {
		body, _ := io.ReadAll(response.Body)
		return statusError{response.StatusCode, body}
	}
	if r.read == nil {
		return whole(ctx, response.Body)
	}
	return r.read(ctx, response.Body)
}

// A reader is a way to read the body of a response.
type reader func(context.Context, io.Reader) error

func whole(_ context.Context, body io.Reader) error {
	_, err := io.Copy(io.Discard, body)
	return err
}

func never(ctx context.Context, _ io.Reader) error {
	<-ctx.Done()
	return nil
}

func firstBytes(n int64) reader {
	return func(_ context.Context, body io.Reader) error {
		_, err := io.CopyN(io.Discard, body, n)
		return err
	}
}

// atRate reads some bytes a second, until the body or the context ends.
func atRate(perSecond int64) reader {
	return func(ctx context.Context, body io.Reader) error {
		for ; ctx.Err() == nil; sleep(ctx, time.Second/10) {
			if err := firstBytes(perSecond/10)(ctx, body); errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				return err
			}
		}
		return nil
	}
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
