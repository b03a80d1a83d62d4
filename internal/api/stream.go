package api

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"gridstake/internal/api/problem"
	"gridstake/internal/api/wire"
	"gridstake/internal/share"
)

// writePatience is how long one write of a long reply may take. It is generous, because the kernel and a proxy take
// megabytes at once and then nothing until much of that has been read, and because a client that holds too much gives way.
const writePatience = 10 * time.Minute

// shortestPart is the least that a streamed reply writes at once, except at its end.
const shortestPart = 32 << 10

// What a reply needs of the memory.
const (
	streamMemory = mib / 4
	itemMemory   = 2048 // of a page or a batch: a claim with the longest owner and ref, and room for its buffer to grow
	smallPNG     = 8 * mib
	largePNG     = 48 * mib
)

const (
	// freeSquares is the most that a board or a tiling may cover without memory or a turn. Its reply is a single write.
	freeSquares = 32 * 32
	// smallPNGSide is the most squares a side of a small PNG, such as of any real game.
	smallPNGSide   = 52
	maxPictureSide = 4096
)

// replySide limits the area that one reply covers to that of a square with this side.
var replySide = map[wire.Format]int64{wire.JSON: 4096, wire.Text: 1024, wire.SVG: 256, wire.PNG: 4096}

func isPicture(format wire.Format) bool { return format == wire.SVG || format == wire.PNG }

// checkReplySize refuses a reply that would cover too many squares, with advice on what to do instead.
func checkReplySize(format wire.Format, width, height int64, advice string) error {
	side := replySide[format]
	if height > 0 && width > side*side/height {
		return problem.TooLarge.Errorf("%d x %d squares are too many for one reply as %s, whose limit is %d x %d; %s",
			width, height, format, side, side, advice)
	}
	if isPicture(format) && max(width, height) > maxPictureSide {
		return problem.TooLarge.Errorf("a picture may show at most %d squares a side; %s", maxPictureSide, advice)
	}
	return nil
}

// enterForPicture checks the size of a picture, and waits for the memory and the turn to draw it.
func (s *Server) enterForPicture(j *job, format wire.Format, width, height int64, advice string) error {
	if err := checkReplySize(format, width, height, advice); err != nil {
		return err
	}
	switch {
	case format == wire.SVG:
		return j.enter(streamMemory, s.shares.shortTurns)
	case max(width, height) <= smallPNGSide:
		return j.enter(smallPNG, s.shares.longTurns)
	default:
		return j.enter(largePNG, s.shares.longTurns)
	}
}

// stream sends what write produces, as a reply in a format. The status goes out with the first bytes.
// The job gives up its turn for each write, and waits for another if more is to come.
// A job with no turn must have a short reply.
func (j *job) stream(format wire.Format, write func(io.Writer) error) error {
	setContentType(j.w.Header(), format)
	queue := j.Queue()
	switch {
	case queue == nil:
		return write(writerFunc(j.write))
	case format == wire.PNG:
		return j.streamPNG(queue, write)
	}
	return write(writerFunc(func(p []byte) error {
		if err := j.send(func() error { return j.write(p) }); err != nil || len(p) < shortestPart {
			return err
		}
		return j.Turn(queue)
	}))
}

// streamPNG gathers the file first. Its pixels take far more memory, so they are let go before the client is waited for.
func (j *job) streamPNG(queue *share.Queue, write func(io.Writer) error) error {
	var file bytes.Buffer
	err := write(writerFunc(func(p []byte) error {
		file.Write(p)
		return j.Turn(queue)
	}))
	if err != nil {
		return err
	}
	j.Keep(file.Cap())
	for part := range slices.Chunk(file.Bytes(), wire.ChunkSize) {
		if err := j.send(func() error { return j.write(part) }); err != nil {
			return err
		}
	}
	return nil
}

// send ends the job's turn, and runs writes that may have to wait for a slow client.
func (j *job) send(writes func() error) error {
	j.Yield()
	return j.awaitClient(http.NewResponseController(j.w).SetWriteDeadline, time.Now().Add(writePatience), writes)
}

func (j *job) write(p []byte) error {
	_, err := j.w.Write(p)
	return asClientGone(err)
}

// asClientGone marks the error, if any, of a call on the connection.
func asClientGone(err error) error {
	if err != nil {
		return fmt.Errorf("%w: %w", errClientGone, err)
	}
	return nil
}

// A writerFunc is an io.Writer that takes all or nothing.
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
