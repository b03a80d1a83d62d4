package sgf

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
)

// A document is the text of a record, in UTF-8.
type document struct {
	text string
	// charset is what the text was decoded from, or "" if it was UTF-8 already. A file's CA may be stale, and in
	// Shift-JIS, GBK and Big5 a character's second byte can be '\', '[' or ']', so the scanner then takes care with those.
	charset string
}

// CA is sought in the raw bytes, as the values before it cannot be told apart until it is known.
var charsetProperty = regexp.MustCompile(`CA\s*\[\s*([\w.:-]{1,40})\s*\]`)

// codePages holds the names that Windows programs write and the web's list lacks.
var codePages = map[string]string{"cp932": "shift_jis", "cp936": "gbk", "cp949": "euc-kr", "cp950": "big5"}

// decode reads a file that is not UTF-8 by its CA. With no usable CA, what is not UTF-8 becomes U+FFFD.
func decode(data []byte) (document, error) {
	const header = 64 << 10
	var name string
	if bytes.Contains(data, []byte("\x1b$B")) { // ISO-2022-JP is all ASCII, and declares itself by this sequence.
		name = "iso-2022-jp"
	} else if utf8.Valid(data) {
		return document{text: string(data)}, nil
	} else if match := charsetProperty.FindSubmatch(data[:min(len(data), header)]); match != nil {
		name = strings.ToLower(string(match[1]))
	}
	charset, err := htmlindex.Get(cmp.Or(codePages[name], name))
	// A CA that can be read as ASCII is not in UTF-16, whatever it says.
	if err != nil || strings.HasPrefix(name, "utf") || strings.HasPrefix(name, "unicode") {
		charset, name = unicode.UTF8, "utf-8"
	}
	text, _ := charset.NewDecoder().Bytes(data) // It replaces what it cannot decode, and never fails.
	doc := document{string(text), name}
	// Under a stale CA, the ']' that ends a value can become half of a character, which would hide what follows it.
	if name != "iso-2022-jp" && countValueEnds(doc.text) < countValueEnds(string(data)) {
		return doc, doc.explain(fmt.Errorf(`%w: a "]" was taken for half of a character`, ErrMalformed))
	}
	return doc, nil
}

// garbled matches what a wrong decoder leaves: U+FFFD, half-width kana, or Latin-1 that spells no word, such as "Ä¿".
var garbled = regexp.MustCompile("[\uFFFD\uFF61-\uFF9F\u0080-\u009F]|[¡-ÿ]{3}|[À-Þ][¡-¿]")

// White does not move twice in a row, so the first of two such moves is likelier to be text in a comment.
var whiteTwice = regexp.MustCompile(`^W\[\w\w\]\s*;W\[`)

// countValueEnds counts each ']' that ends a node, or comes before a property that bears on the count.
func countValueEnds(text string) (n int) {
	for _, after, ok := strings.Cut(text, "]"); ok; _, after, ok = strings.Cut(after, "]") {
		next, endsNode := skipAll(trimSpace(after), "();")
		bearsOnCount := startsProperty(next) && !isFreeText(shortName(leadingName(next)))
		if (bearsOnCount || endsNode && sequelOf(after) == surelySGF) && !whiteTwice.MatchString(next) {
			n++
		}
	}
	return n
}

// explain adds the character set to an error that a wrong one may have caused.
func (d document) explain(err error) error {
	if err == nil || d.charset == "" {
		return err
	}
	return fmt.Errorf("%w. The file's encoding was taken to be %s: if it is not, correct its CA, or save it as UTF-8",
		err, d.charset)
}

// undecoded returns the error for a value that the character set has garbled.
func (d document) undecoded(p property) error {
	if d.charset == "" || !garbled.MatchString(p.value) {
		return nil
	}
	return d.explain(p.errorf(ErrInvalid, "%s is %s, which is not understood", p.name, Quote(p.value)))
}
