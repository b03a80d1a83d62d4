package api

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	"gridstake/internal/api/problem"
)

const (
	// freeBody is the most that a request may send without reserving memory. Larger bodies are read in parts of this size.
	freeBody = 64 << 10
	// readTimeout is how long a client may keep a part of a large body waiting.
	readTimeout = 10 * time.Second
	// slowestUpload, in bytes a second, bounds how long a trickle can hold its memory.
	slowestUpload = 128 << 10
	// responseTimeout is the time from the last part of a large body to its response, which may have to wait to be
	// scheduled.
	responseTimeout = 40 * time.Second
)

// readBody reads a body of at most limit bytes. For one that is larger than freeBody the call's job reserves memory,
// part by part, so that a slow upload holds only what it has sent.
func (c *call) readBody(limit int) ([]byte, error) {
	size, err := expectedSize(c.r, limit)
	if err != nil || size == 0 {
		return nil, err
	}
	first, readErr := readPart(c.r.Body, min(size, freeBody))
	if readErr != nil || len(first) == size {
		return first, checkBody(len(first), limit, readErr)
	}

	control := http.NewResponseController(c)
	parts, received := [][]byte{first}, len(first)
	var spent time.Duration // on waiting for the client
	for readErr == nil && received < size {
		next := min(size-received, freeBody)
		if err := c.job.Reserve(received + next - freeBody); err != nil {
			return nil, err
		}
		// The server's timeouts suit small bodies. This deadline moves on while an upload keeps up with slowestUpload.
		began, behind := time.Now(), max(0, spent-time.Duration(received)*time.Second/slowestUpload)
		err := c.awaitClient(control.SetReadDeadline, began.Add(readTimeout-behind), func() error {
			var part []byte
			part, readErr = readPart(c.r.Body, next)
			parts, received = append(parts, part), received+len(part)
			return readErr
		})
		if err != nil && !errors.Is(err, readErr) {
			return nil, err
		}
		spent += time.Since(began)
		_ = control.SetWriteDeadline(time.Now().Add(responseTimeout)) // If the connection is closed, the next read says so.
	}
	if err := checkBody(received, limit, readErr); err != nil {
		return nil, err
	}
	return bytes.Join(parts, nil), nil
}

// expectedSize returns how many bytes to read of a body. For one of unknown length that is one more than
// the limit, so that a body that is too long is noticed.
func expectedSize(r *http.Request, limit int) (int, error) {
	switch {
	case r.ContentLength > int64(limit):
		return 0, bodyTooLarge(limit)
	case r.ContentLength < 0:
		return limit + 1, nil
	}
	return int(r.ContentLength), nil
}

// readPart reads up to size bytes. Unlike io.ReadFull, it tells a body that ends from one that breaks off.
func readPart(r io.Reader, size int) (_ []byte, err error) {
	part, n := make([]byte, size), 0
	for n < size && err == nil {
		var more int
		more, err = r.Read(part[n:])
		n += more
	}
	return part[:n], err
}

// checkBody returns the rejection, if any, for a body whose reading ended with err.
func checkBody(received, limit int, err error) error {
	switch {
	case received > limit:
		return bodyTooLarge(limit)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return problem.Malformed.Errorf("the body came too slowly, and timed out after %d bytes", received)
	case err != nil && !errors.Is(err, io.EOF):
		return problem.Malformed.Errorf("the body broke off after %d bytes", received)
	}
	return nil
}

func bodyTooLarge(limit int) error {
	words := fmt.Sprintf("%d KiB", limit>>10)
	if limit >= 1<<20 {
		words = fmt.Sprintf("%d MiB", limit>>20)
	}
	return problem.TooLarge.Errorf("the body is larger than this route's limit of %s", words)
}
