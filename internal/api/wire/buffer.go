package wire

import (
	"io"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// A Buffer is a reply under construction. The replies that come in a rush or run to millions of points are
// appended to one piece by piece, which is several times quicker than reflection.
type Buffer []byte

func (b Buffer) raw(s string) Buffer { return append(b, s...) }
func (b Buffer) int(n int64) Buffer  { return strconv.AppendInt(b, n, 10) }
func (b Buffer) bool(v bool) Buffer  { return strconv.AppendBool(b, v) }

func (b Buffer) string(s string) Buffer {
	b, _ = jsontext.AppendQuote(b, s) // Its only error is for bytes that are not UTF-8, which it has replaced.
	return b
}

// time always has three decimals, so that times sort as text. It is for whole milliseconds.
func (b Buffer) time(t time.Time) Buffer {
	b = t.UTC().AppendFormat(b.raw(`"`), time.RFC3339)
	ms := t.Nanosecond() / 1e6
	return append(b[:len(b)-1], '.', byte('0'+ms/100), byte('0'+ms/10%10), byte('0'+ms%10), 'Z', '"')
}

func (b Buffer) xy(x, y int64) Buffer {
	return b.raw(`{"x":`).int(x).raw(`,"y":`).int(y).raw("}")
}

func (b Buffer) rectangle(x, y, width, height int64) Buffer {
	return b.raw(`{"x":`).int(x).raw(`,"y":`).int(y).raw(`,"width":`).int(width).raw(`,"height":`).int(height).raw("}")
}

// comma goes before each element of an array.
func (b Buffer) comma(index int) Buffer {
	if index == 0 {
		return b
	}
	return append(b, ',')
}

// chunkSize is how much of a streamed reply is written at a time.
const chunkSize = 64 << 10

// spill writes the buffer out once it holds a chunk, and returns what is left.
func (b Buffer) spill(w io.Writer) (Buffer, error) {
	if len(b) < chunkSize {
		return b, nil
	}
	return b[:0], b.flush(w)
}

func (b Buffer) flush(w io.Writer) error {
	_, err := w.Write(b)
	return err
}
