package api

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	"gridstake/internal/api/problem"
)

const (
	// freeBody is the most that a request may send without room in the pool.
	freeBody = 64 << 10
	// patience is how long a client may keep a chunk of a large body or reply waiting.
	patience = 10 * time.Second
	// slowestUpload, in bytes a second, bounds how long a trickle can hold its room in the pool.
	slowestUpload = 128 << 10
)

// readBody reads a body of at most limit bytes. Before it reads past freeBody, it calls makeRoom
// with how large the body may be. That may be nil for a limit that is less.
func readBody(w http.ResponseWriter, r *http.Request, limit int, makeRoom func(size int) error) ([]byte, error) {
	if r.ContentLength > int64(limit) {
		return nil, bodyTooLarge(limit)
	}
	size := limit + 1 // to notice one that is chunked and too long
	if r.ContentLength >= 0 {
		size = int(r.ContentLength)
	}
	body := make([]byte, min(size, freeBody))
	n, err := fill(r.Body, body)
	if n == freeBody && size > freeBody && err == nil {
		if err := makeRoom(size); err != nil {
			return nil, err
		}
		body = append(make([]byte, 0, size), body...)[:size]
		n, err = fillPaced(w, r.Body, body, n)
	}
	switch {
	case n > limit:
		return nil, bodyTooLarge(limit)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, problem.Malformed.Errorf("the body came too slowly, and was given up after %d bytes", n)
	case err != nil && !errors.Is(err, io.EOF):
		return nil, problem.Malformed.Errorf("the body broke off after %d bytes", n)
	}
	return body[:n], nil
}

// fill reads until the buffer is full. Unlike io.ReadFull, it tells a body that ends from one that breaks off.
func fill(r io.Reader, buffer []byte) (n int, err error) {
	for n < len(buffer) && err == nil {
		var more int
		more, err = r.Read(buffer[n:])
		n += more
	}
	return n, err
}

// fillPaced fills the rest of a buffer that holds n bytes. It replaces the server's timeouts,
// which suit small bodies, by deadlines that move on for as long as the client keeps up.
func fillPaced(w http.ResponseWriter, r io.Reader, buffer []byte, n int) (_ int, err error) {
	control, started := http.NewResponseController(w), time.Now()
	for n < len(buffer) && err == nil {
		earned := time.Duration(n) * time.Second / slowestUpload
		deadline := time.Now().Add(patience + min(0, earned-time.Since(started)))
		if err := errors.Join(control.SetReadDeadline(deadline), control.SetWriteDeadline(deadline.Add(2*patience))); err != nil {
			return n, err
		}
		var more int
		more, err = fill(r, buffer[n:min(n+freeBody, len(buffer))])
		n += more
	}
	return n, err
}

func bodyTooLarge(limit int) error {
	words := fmt.Sprintf("%d KiB", limit>>10)
	if limit >= 1<<20 {
		words = fmt.Sprintf("%d MiB", limit>>20)
	}
	return problem.TooLarge.Errorf("the body is larger than this route's limit of %s", words)
}
