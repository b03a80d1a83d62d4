// Package wire turns request bodies and queries into the engines' values, and their answers into reply bodies.
// It forgives how a body was saved or typed, and refuses what it would have to guess, with a *problem.Error.
package wire

import (
	"bytes"

	"golang.org/x/text/encoding/unicode"
)

// The limits on a request body, in bytes.
const (
	MaxSmallBody = 16 << 10 // a stake, an asteroid or a tiling
	MaxBatchBody = 2 << 20
	MaxBoardBody = 40 << 20
)

// utf8Text returns a body in UTF-8, less its byte order mark.
func utf8Text(body []byte) []byte {
	if bytes.HasPrefix(body, []byte{0xFF, 0xFE}) || bytes.HasPrefix(body, []byte{0xFE, 0xFF}) {
		if text, err := unicode.UTF16(unicode.BigEndian, unicode.ExpectBOM).NewDecoder().Bytes(body); err == nil {
			body = text
		}
	}
	return bytes.TrimPrefix(body, []byte("\uFEFF"))
}

// firstByte returns the first byte of a text that is not blank, or 0 if there is none.
func firstByte(text []byte) byte {
	if text = bytes.TrimSpace(text); len(text) > 0 {
		return text[0]
	}
	return 0
}

// IsBlank reports whether a body holds nothing but white space.
func IsBlank(body []byte) bool { return len(bytes.TrimSpace(utf8Text(body))) == 0 }
