package sgf

import (
	"bytes"
	"cmp"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	utf "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// toText decodes a file. The character set matters even to the moves: in Shift-JIS, GBK and Big5 a
// character's second byte can be '\' or ']'.
//
// The bytes count for more than CA, which is often absent, and stays behind when a file is converted.
func toText(data []byte) string {
	if wide := wideEncoding(data); wide != nil {
		return decode(data, wide)
	}
	if utf8.Valid(data) {
		if bytes.Contains(data, []byte("\x1b$B")) {
			return likeliest(data, japanese.ISO2022JP, utf.UTF8)
		}
		return string(data)
	}
	declared := declaredEncoding(data)
	if declared == nil {
		return likeliest(data, usualEncodings...)
	}
	// Any bytes at all fit a single-byte set, so their fitting says nothing for it.
	if _, singleByte := declared.(*charmap.Charmap); !singleByte {
		if r := tryReading(data, declared); r.values > 0 && r.oddities == 0 && !escapedSecondByte(r.text) {
			return r.text
		}
	}
	return likeliest(data, append([]encoding.Encoding{declared}, usualEncodings...)...)
}

var usualEncodings = []encoding.Encoding{
	utf.UTF8, japanese.ShiftJIS, simplifiedchinese.GB18030, traditionalchinese.Big5, korean.EUCKR, charmap.Windows1252,
}

// wideEncoding recognises UTF-16 and UTF-32 by a byte order mark, or UTF-16 by the zeros in ASCII text.
func wideEncoding(data []byte) encoding.Encoding {
	if len(data) < 4 {
		return nil
	}
	switch head := string(data[:4]); {
	case head == "\xff\xfe\x00\x00", head == "\x00\x00\xfe\xff":
		return utf32.UTF32(utf32.BigEndian, utf32.UseBOM)
	case head[:2] == "\xff\xfe", head[0] != 0 && head[1] == 0 && head[3] == 0:
		return utf.UTF16(utf.LittleEndian, utf.UseBOM)
	case head[:2] == "\xfe\xff", head[0] == 0 && head[1] != 0 && head[2] == 0:
		return utf.UTF16(utf.BigEndian, utf.UseBOM)
	}
	return nil
}

// CA is sought in the raw bytes, as the values before it cannot be told apart until it is known.
var charsetProperty = regexp.MustCompile(`CA\s*\[\s*([\w.:-]{1,40})\s*\]`)

func declaredEncoding(data []byte) encoding.Encoding {
	const header = 64 << 10
	match := charsetProperty.FindSubmatch(data[:min(len(data), header)])
	if match == nil {
		return nil
	}
	name := strings.ToLower(string(match[1]))
	declared, err := htmlindex.Get(cmp.Or(codePages[name], name))
	if err != nil {
		return nil
	}
	return declared
}

// codePages holds the names that Windows programs write and the web's list lacks.
var codePages = map[string]string{"cp932": "shift_jis", "cp936": "gbk", "cp949": "euc-kr", "cp950": "big5"}

// escapedSecondByte spots the work of a writer that went byte by byte, and so escaped half a character.
func escapedSecondByte(text string) bool {
	for {
		before, after, found := strings.Cut(text, `\]`)
		if !found {
			return false
		}
		if before != "" && before[len(before)-1] >= utf8.RuneSelf {
			return true
		}
		text = after
	}
}

// A reading is a file decoded in one character set, with the evidence for it.
type reading struct {
	text     string
	values   int // 0 if the syntax is broken
	oddities int // characters that real text seldom holds
}

// likeliest returns the best reading, and the earliest of equals. A wrong character set either ends a
// value early, which breaks the syntax, or misses its end and swallows the next: so the most values win.
func likeliest(data []byte, candidates ...encoding.Encoding) string {
	best := tryReading(data, candidates[0])
	for _, candidate := range candidates[1:] {
		r := tryReading(data, candidate)
		if r.values > best.values || r.values == best.values && r.oddities < best.oddities {
			best = r
		}
	}
	return best.text
}

func tryReading(data []byte, charset encoding.Encoding) reading {
	r := reading{text: decode(data, charset)}
	if shape, err := scan(r.text, func(property) error { return nil }); err == nil {
		r.values = shape.values
	}
	for _, c := range r.text {
		halfWidthKana := '\uFF61' <= c && c <= '\uFF9F'
		if c >= utf8.RuneSelf && (c == utf8.RuneError || halfWidthKana || unicode.Is(unicode.Co, c)) {
			r.oddities++
		}
	}
	return r
}

func decode(data []byte, charset encoding.Encoding) string {
	// These decoders do not fail: they put U+FFFD for what they cannot read.
	text, _ := charset.NewDecoder().Bytes(data)
	return string(text)
}
