package wire

import (
	"cmp"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/munnerz/goautoneg"
)

// A Format is a form that a response can take, by its name in ?format=.
type Format string

// The formats. The empty one stands for a route's default.
const (
	JSON Format = "json"
	Text Format = "text"
	SVG  Format = "svg"
	PNG  Format = "png"
	CSV  Format = "csv"
)

var mediaTypes = map[Format]string{
	JSON: "application/json", Text: "text/plain", SVG: "image/svg+xml", PNG: "image/png", CSV: "text/csv",
}

// MediaType is the format's name in Accept and Content-Type.
func (f Format) MediaType() string { return mediaTypes[f] }

// NamedFormat returns the offered format that ?format= names.
func (q Query) NamedFormat(offered []Format) (Format, error) {
	format := Format(strings.ToLower(q.Get("format")))
	if !slices.Contains(offered, format) {
		return "", InvalidParameter("format", "must be one of %v here, not %.60q", offered, q.Get("format"))
	}
	return format, nil
}

// Negotiate returns the offered format that an Accept header likes best. It is empty if the header has no preference.
func Negotiate(accept string, offered []Format) Format {
	ranges := goautoneg.ParseAccept(strings.ToLower(accept)) // the most specific first
	slices.SortStableFunc(ranges, func(a, b goautoneg.Accept) int { return cmp.Compare(b.Q, a.Q) })
	for _, r := range ranges {
		if r.Q == 0 || r.Type == "*" {
			break
		}
		for _, f := range offered {
			kind, subtype, _ := strings.Cut(f.MediaType(), "/")
			if r.Type == kind && (r.SubType == subtype || r.SubType == "*") {
				return f
			}
		}
	}
	return ""
}

// A Buffer is a response under construction. The responses that come in a rush or run to millions of points are
// appended to one piece by piece, which is several times quicker than reflection.
type Buffer []byte

// Raw appends text as it is.
func (b Buffer) Raw(s string) Buffer { return append(b, s...) }

// Int appends a number.
func (b Buffer) Int(n int64) Buffer { return strconv.AppendInt(b, n, 10) }

// Bool appends true or false.
func (b Buffer) Bool(v bool) Buffer { return strconv.AppendBool(b, v) }

// Quote appends a JSON string.
func (b Buffer) Quote(s string) Buffer {
	b, _ = jsontext.AppendQuote(b, s) // Its only error is for bytes that are not UTF-8, which it has replaced.
	return b
}

// Time appends a time as a JSON string.
func (b Buffer) Time(t time.Time) Buffer { return b.Raw(`"`).BareTime(t).Raw(`"`) }

// BareTime appends an RFC 3339 time in UTC. It always has three decimals, so that times sort as text.
func (b Buffer) BareTime(t time.Time) Buffer {
	b = t.UTC().AppendFormat(b, time.RFC3339) // Package time has a fast path for this layout, which has no decimals.
	ms := t.Nanosecond() / 1e6
	return append(b[:len(b)-len("Z")], '.', byte('0'+ms/100), byte('0'+ms/10%10), byte('0'+ms%10), 'Z')
}

// XY appends a point.
func (b Buffer) XY(x, y int64) Buffer {
	return b.Raw(`{"x":`).Int(x).Raw(`,"y":`).Int(y).Raw("}")
}

// Rectangle appends a rectangle.
func (b Buffer) Rectangle(x, y, width, height int64) Buffer {
	return b.Raw(`{"x":`).Int(x).Raw(`,"y":`).Int(y).Raw(`,"width":`).Int(width).Raw(`,"height":`).Int(height).Raw("}")
}

// Comma goes before each element of an array.
func (b Buffer) Comma(index int) Buffer {
	if index == 0 {
		return b
	}
	return append(b, ',')
}

// ChunkSize is how much of a streamed response is written at a time.
const ChunkSize = 64 << 10

// NewChunk returns an empty buffer with capacity for a chunk, and for the item that takes it past one.
func NewChunk() Buffer { return make(Buffer, 0, ChunkSize+ChunkSize/8) }

// Spill writes the buffer out once it holds a chunk, and returns what is left.
func (b Buffer) Spill(w io.Writer) (Buffer, error) {
	if len(b) < ChunkSize {
		return b, nil
	}
	return b[:0], b.Flush(w)
}

// Flush writes the buffer out.
func (b Buffer) Flush(w io.Writer) error {
	_, err := w.Write(b)
	return err
}
