package api

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"gridstake/internal/api/wire"
)

var errClientGone = errors.New("the client is gone, or stopped reading")

// A stream is a reply of any length. Each write has a deadline of its own, so a client that stalls is dropped,
// and one that keeps up is never cut off.
type stream struct {
	w   http.ResponseWriter
	job *job // gives up its core for each write; nil for a feed
}

// stream starts a reply in a format. The status goes out with the first write.
func (j *job) stream(w http.ResponseWriter, format wire.Format) stream {
	header := w.Header()
	header.Set("Content-Type", format.MediaType())
	header.Set("X-Content-Type-Options", "nosniff")
	header.Add("Vary", "Accept")
	switch format {
	case wire.Text:
		header.Set("Content-Type", "text/plain; charset=utf-8")
	case wire.SVG:
		header.Set("Content-Security-Policy", "default-src 'none'")
	case wire.JSON, wire.PNG:
	}
	return stream{w, j}
}

func (s stream) Write(p []byte) (n int, err error) {
	hadCore := s.job != nil && s.job.yield()
	if err = http.NewResponseController(s.w).SetWriteDeadline(time.Now().Add(patience)); err == nil {
		n, err = s.w.Write(p)
	}
	if err != nil {
		return n, fmt.Errorf("%w: %w", errClientGone, err)
	}
	if hadCore {
		err = s.job.compute()
	}
	return n, err
}

// send writes, and does not let the bytes wait in a buffer.
func (s stream) send(p []byte) error {
	if _, err := s.Write(p); err != nil {
		return err
	}
	if err := http.NewResponseController(s.w).Flush(); err != nil {
		return fmt.Errorf("%w: %w", errClientGone, err)
	}
	return nil
}
