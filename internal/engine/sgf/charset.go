package sgf

import (
	"bytes"
	"cmp"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// A source is the text of a record.
type source struct {
	text string
	// legacy is true of a file that was not saved as Unicode. In Shift-JIS, GBK and Big5 a character's second byte
	// can be '\', '[' or ']', so the scanner takes care with those. The text is UTF-8 only if CA gave its encoding.
	legacy bool
}

// FromUnicode returns a file in UTF-16 or UTF-32 as UTF-8, and any other as it is, less a byte order mark.
func FromUnicode(data []byte) []byte {
	if wide := wideEncoding(data); wide != nil {
		data = decode(data, wide)
	}
	return bytes.TrimPrefix(data, []byte(byteOrderMark))
}

// wideEncoding knows UTF-16 and UTF-32 by a byte order mark, or UTF-16 by the zeros in its first two characters.
func wideEncoding(data []byte) encoding.Encoding {
	if len(data) < 4 {
		return nil
	}
	switch head := string(data[:4]); {
	case head == "\xff\xfe\x00\x00", head == "\x00\x00\xfe\xff":
		return utf32.UTF32(utf32.BigEndian, utf32.UseBOM)
	case head[:2] == "\xff\xfe", head[0] != 0 && head[1] == 0 && head[3] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case head[:2] == "\xfe\xff", head[0] == 0 && head[1] != 0 && head[2] == 0:
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return nil
}

// newSource decodes a file by its byte order mark or its CA. A CA stays behind when a file is converted, so one that
// the bytes contradict is ignored. Bytes in an unknown encoding are left as they are.
func newSource(data []byte) source {
	data = FromUnicode(data)
	name := declaredName(data)
	declared := encodingNamed(name)
	if declared == nil || utf8.Valid(data) && declared != japanese.ISO2022JP {
		return source{text: string(data), legacy: !utf8.Valid(data)}
	}
	decoded := source{text: string(decode(data, declared)), legacy: true}
	// Some editors write CA[gb2312] in every file. That set has no character with a bracket for its second half.
	lostBrackets := name == "gb2312" && strings.Count(decoded.text, "]") < bytes.Count(data, []byte("]"))
	if lostBrackets || decoded.isMisread() {
		return source{text: string(data), legacy: true}
	}
	return decoded
}

// isMisread looks for what a decoder makes of another encoding's bytes: no character at all, half-width kana, which
// Shift-JIS takes most bytes for, or broken syntax, where it took a ']' for half of a character.
func (s source) isMisread() bool {
	if strings.ContainsFunc(s.text, func(r rune) bool { return r == utf8.RuneError || '\uFF61' <= r && r <= '\uFF9F' }) {
		return true
	}
	_, err := scan(s, func(property) error { return nil })
	return err != nil
}

// CA is sought in the raw bytes, as the values before it cannot be told apart until it is known.
var charsetProperty = regexp.MustCompile(`CA\s*\[\s*([\w.:-]{1,40})\s*\]`)

// declaredName returns the name of a file's character set in lower case, or "".
func declaredName(data []byte) string {
	if bytes.Contains(data, []byte("\x1b$B")) { // ISO-2022-JP declares itself by this escape sequence
		return "iso-2022-jp"
	}
	const header = 64 << 10
	match := charsetProperty.FindSubmatch(data[:min(len(data), header)])
	if match == nil {
		return ""
	}
	return strings.ToLower(string(match[1]))
}

// encodingNamed returns nil for Latin-1, which is SGF's default, and which editors write whatever the bytes are.
func encodingNamed(name string) encoding.Encoding {
	declared, err := htmlindex.Get(cmp.Or(codePages[name], name))
	// A CA that can be read as ASCII is not in UTF-16, whatever it says.
	if err != nil || declared == charmap.Windows1252 || strings.HasPrefix(name, "utf") || strings.HasPrefix(name, "unicode") {
		return nil
	}
	return declared
}

// codePages holds the names that Windows programs write and the web's list lacks.
var codePages = map[string]string{"cp932": "shift_jis", "cp936": "gbk", "cp949": "euc-kr", "cp950": "big5"}

func decode(data []byte, charset encoding.Encoding) []byte {
	// These decoders do not fail: they put U+FFFD for what they cannot read.
	text, _ := charset.NewDecoder().Bytes(data)
	return text
}

// termLetters are the East Asian characters in which rules, komi, handicaps and results are written.
const termLetters = "日本中国國韩韓应應氏规規则則ルール일본한국중룰" +
	"０１２３４５６７８９．＋－／一二三四五六七八九十百半又分之目点點子手집반점수" +
	"黑黒白先番胜勝ち负負け和棋盘盤押し超时時間认認输輸投了反ジゴ持碁互定相让讓贴貼コミ方" +
	"흑백승패불계시간칙기권무부빅호선정"

var legacyEncodings = []encoding.Encoding{
	japanese.EUCJP, japanese.ShiftJIS, korean.EUCKR, simplifiedchinese.GBK, traditionalchinese.Big5,
}

// legacyLetters maps the two bytes of each of the termLetters, in each legacy encoding that has it, to the letter.
var legacyLetters = sync.OnceValue(func() map[string]rune {
	letters := map[string]rune{}
	for _, charset := range legacyEncodings {
		for _, letter := range termLetters {
			if code, err := charset.NewEncoder().String(string(letter)); err == nil {
				letters[code] = letter
			}
		}
	}
	return letters
})

// readable makes UTF-8 of a value in an unknown encoding. It needs no guess at that encoding, because the terms of
// a game use so few characters that their codes can be looked up. Any other byte is Latin-1, SGF's default.
func readable(value string) string {
	if utf8.ValidString(value) {
		return value
	}
	var text strings.Builder
	for value != "" {
		if letter, known := legacyLetters()[value[:min(2, len(value))]]; known {
			text.WriteRune(letter)
			value = value[2:]
			continue
		}
		text.WriteRune(charmap.Windows1252.DecodeByte(value[0]))
		value = value[1:]
	}
	return text.String()
}
