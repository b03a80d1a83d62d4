package api

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"gridstake/internal/api/problem"
	"gridstake/internal/api/wire"
	"gridstake/internal/fair"
)

// This file sends long responses. They hold no time slice while they wait for a slow client, and can be evicted.

// writeTimeout is how long one write of a long response may take. It is generous, because the kernel and a proxy take
// megabytes at once and then nothing until much of that has been read, and because a greedy client is evicted anyway.
const writeTimeout = 10 * time.Minute

// shortestPart is the least that a streamed response writes at once, except at its end.
const shortestPart = 32 << 10

const maxPictureSide = 4096

// responseSide limits the area that one response covers to that of a square with this side.
var responseSide = map[wire.Format]int64{wire.JSON: 4096, wire.Text: 1024, wire.SVG: 256, wire.PNG: 4096}

func isPicture(format wire.Format) bool { return format == wire.SVG || format == wire.PNG }

// checkResponseSize rejects a response that would cover too many squares, with advice on what to do instead.
func checkResponseSize(format wire.Format, width, height int64, advice string) error {
	side := responseSide[format]
	if height > 0 && width > side*side/height {
		return problem.TooLarge.Errorf("%d x %d squares are too many for one response as %s, whose limit is %d x %d; %s",
			width, height, format, side, side, advice)
	}
	if isPicture(format) && max(width, height) > maxPictureSide {
		return problem.TooLarge.Errorf("a picture may show at most %d squares a side; %s", maxPictureSide, advice)
	}
	return nil
}

// sendPage runs respond for a response with some claims, events or asteroids.
func (c *call) sendPage(items int, respond func() error) error {
	page := pageCost(items)
	if page.reserve == 0 {
		return respond()
	}
	if err := c.schedule(page); err != nil {
		return err
	}
	return c.send(respond)
}

// stream sends what write produces, as a response in a format. The status goes out with the first bytes.
// The call yields for each write, and waits for another time slice if more is to come.
func (c *call) stream(format wire.Format, write func(io.Writer) error) error {
	setContentType(c.Header(), format)
	switch {
	case c.scheduler == nil: // The response is short.
		return write(writerFunc(c.write))
	case format == wire.PNG:
		return c.streamPNG(write)
	}
	return write(writerFunc(func(p []byte) error {
		if err := c.send(func() error { return c.write(p) }); err != nil || len(p) < shortestPart {
			return err
		}
		return c.job.Schedule(c.scheduler)
	}))
}

// streamPNG buffers the file. Its pixels take far more memory, which is released before the client is waited for.
func (c *call) streamPNG(write func(io.Writer) error) error {
	var file bytes.Buffer
	err := write(writerFunc(func(p []byte) error {
		file.Write(p)
		return c.job.Schedule(c.scheduler)
	}))
	if err != nil {
		return err
	}
	if err := c.schedule(cost{reserve: file.Cap()}); err != nil {
		return err
	}
	for part := range slices.Chunk(file.Bytes(), wire.ChunkSize) {
		if err := c.send(func() error { return c.write(part) }); err != nil {
			return err
		}
	}
	return nil
}

// flush sends part of a feed at once.
func (c *call) flush(p []byte) error {
	return c.send(func() error {
		if err := c.write(p); err != nil {
			return err
		}
		return asClientGone(http.NewResponseController(c).Flush())
	})
}

// send yields, and runs writes that may have to wait for a slow client.
func (c *call) send(writes func() error) error {
	c.yield()
	return c.awaitClient(http.NewResponseController(c).SetWriteDeadline, time.Now().Add(writeTimeout), writes)
}

// awaitClient runs a read or a write of the connection with a deadline. If the call's context ends, as it does on
// eviction, the deadline is moved to now, which interrupts the transfer.
func (c *call) awaitClient(setDeadline func(time.Time) error, deadline time.Time, transfer func() error) error {
	ctx := c.context()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err := setDeadline(deadline); err != nil {
		return asClientGone(err)
	}
	stop := context.AfterFunc(ctx, func() { _ = setDeadline(time.Now()) })
	err := transfer()
	if !stop() {
		c.Header().Set("Connection", "close") // The new deadline must not hit a later request.
		if cause := context.Cause(ctx); err == nil || errors.Is(cause, fair.ErrEvicted) {
			return cause
		}
	}
	return err
}

func (c *call) write(p []byte) error {
	_, err := c.Write(p)
	return asClientGone(err)
}

var errClientGone = errors.New("the client is gone, or stopped reading")

// asClientGone marks the error, if any, of a call on the connection.
func asClientGone(err error) error {
	if err != nil {
		return fmt.Errorf("%w: %w", errClientGone, err)
	}
	return nil
}

// A writerFunc is an io.Writer that never writes only part.
type writerFunc func([]byte) error

func (write writerFunc) Write(p []byte) (int, error) {
	if err := write(p); err != nil {
		return 0, err
	}
	return len(p), nil
}

func setContentType(header http.Header, format wire.Format) {
	header.Set("Content-Type", format.MediaType())
	header.Set("X-Content-Type-Options", "nosniff")
	switch format {
	case wire.Text, wire.CSV:
		header.Set("Content-Type", format.MediaType()+"; charset=utf-8")
	case wire.SVG:
		header.Set("Content-Security-Policy", "default-src 'none'")
	case wire.JSON, wire.PNG:
	}
}
