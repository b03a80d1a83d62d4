package sgf

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const byteOrderMark = "\uFEFF"

// A property is one value of a property in the main line: AB[aa][bb] is two of them.
type property struct {
	place        // the value's opening bracket
	node  int    // counted from 1
	name  string // in FF[4]'s form
	value string // with its escapes still in
}

// An outline is what a scan learns about the first game besides its properties.
type outline struct {
	unclosed bool
	rest     string // the text after it
}

// scan checks the syntax of the first game of a document, and shows visit the properties of its main line.
//
// The main line takes the first branch at each fork, so it is all that comes before the first ')'.
func scan(from document, visit func(property) error) (outline, error) {
	start := findGame(from.text)
	if start < 0 {
		return outline{}, errNoGame
	}
	s := scanner{
		place: place{from.text, start + 1}, legacy: from.charset != "", visit: visit,
		depth: 1, node: 1, inMainLine: true, inNode: true,
	}
	for s.depth > 0 && s.skipSpace() {
		if err := s.step(); err != nil {
			return outline{}, err
		}
	}
	return outline{unclosed: s.inMainLine, rest: s.rest()}, nil
}

type scanner struct {
	place
	legacy bool // the text was decoded from another character set than UTF-8
	visit  func(property) error

	depth, node int
	searchedTo  int // see valueEnd
	inMainLine  bool
	inNode      bool // a property or another node may come next
}

func (s *scanner) rest() string { return s.text[s.offset:] }

// skipSpace reports whether anything but space is left.
func (s *scanner) skipSpace() bool {
	s.offset = len(s.text) - len(trimSpace(s.rest()))
	return s.offset < len(s.text)
}

func (s *scanner) at(c byte) bool { return s.skipSpace() && s.text[s.offset] == c }

func (s *scanner) step() error {
	switch c := s.text[s.offset]; {
	case c == '(':
		return s.openVariation()
	case c == ')':
		s.depth--
		s.inMainLine, s.inNode = false, false
	case !s.inNode:
		return s.expected(`"(" or ")" after a variation`)
	case c == ';':
		s.node++
	case isLetter(c):
		return s.property()
	default:
		return s.expected(`a property, ";", "(" or ")"`)
	}
	s.offset++
	return nil
}

func (s *scanner) openVariation() error {
	s.depth++
	if s.depth > MaxNesting {
		return s.errorf(ErrTooLarge, "variations are nested deeper than the limit of %d", MaxNesting)
	}
	s.offset++
	s.inNode = true
	if !s.at(';') {
		return s.expected(`";" to start the variation`)
	}
	return nil
}

func (s *scanner) property() error {
	written := leadingName(s.rest())
	s.offset += len(written)
	if !s.at('[') {
		return s.expected(`"[" after the property name ` + Quote(written))
	}
	name := shortName(written)
	for s.at('[') {
		end := s.valueEnd(name)
		if end < 0 {
			return s.errorf(ErrMalformed, `the value of %s has no closing "]": is the file cut short?`, Quote(written))
		}
		if s.inMainLine {
			if err := s.visit(property{s.place, s.node, name, s.text[s.offset+1 : end]}); err != nil {
				return err
			}
		}
		s.offset = end + 1
	}
	return nil
}

func (s *scanner) expected(what string) error {
	found := "the end of the text"
	if s.skipSpace() {
		found = Quote(s.rest())
	}
	return s.errorf(ErrMalformed, "expected %s, but found %s", what, found)
}

// findGame returns where the '(' of the first game is, or -1. In the midst of other text it takes more
// than "(;" to start one, for mail has smileys. Some old servers leave out the first ';'.
func findGame(text string) int {
	first := len(text) - len(trimSpace(text))
	for from := first; ; {
		found := strings.IndexByte(text[from:], '(')
		if found < 0 {
			return -1
		}
		start := from + found
		from = start + 1
		node, hasSemicolon := strings.CutPrefix(trimSpace(text[from:]), ";")
		if !hasSemicolon {
			if name := leadingName(node); len(name) == 2 && name == shortName(name) && startsProperty(node) {
				return start
			}
			continue
		}
		node = trimSpace(node)
		if start == first || startsProperty(node) || strings.HasPrefix(node, ";") || strings.HasPrefix(node, "(") {
			return start
		}
	}
}

func startsProperty(text string) bool {
	name := leadingName(text)
	return name != "" && strings.HasPrefix(trimSpace(text[len(name):]), "[")
}

// leadingName returns the property name that text starts with, if any. Private ones may hold digits.
func leadingName(text string) string {
	for i := range len(text) {
		if c := text[i]; !isLetter(c) && (i == 0 || c != '_' && (c < '0' || c > '9')) {
			return text[:i]
		}
	}
	return text
}

// shortName drops the lower-case letters that FF[3] allows, as in AddBlack. A name with no capital at
// all was typed by hand, and is meant as capitals.
func shortName(name string) string {
	short := strings.Map(func(r rune) rune {
		if unicode.IsLower(r) {
			return -1
		}
		return r
	}, name)
	if short == "" {
		return strings.ToUpper(name)
	}
	return short
}

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }

// isSpace also covers what files pick up in transit: padding, DOS's end mark, and invisible characters.
func isSpace(r rune) bool {
	return unicode.IsSpace(r) || r == 0 || r == '\x1a' || r >= utf8.RuneSelf && unicode.Is(unicode.Cf, r)
}

func trimSpace(text string) string { return strings.TrimLeftFunc(text, isSpace) }

// By the standard a value ends at its first ']' that has no '\' before it. Real records break that in two ways.
// Servers leave brackets unescaped, as in C[ada [3k]: hello :]]. And in a legacy encoding a '\', '[' or ']' after a
// non-ASCII byte may be half of a character. So a ']' is judged by what follows it as well.

// A sequel is how well the text after a ']' reads as SGF.
type sequel int

const (
	notSGF    sequel = iota
	maybeSGF         // it starts as SGF may, but so may a comment: ") good luck"
	surelySGF        // a property or the end of the record comes next
)

// A bracket is a ']' that may end a value.
type bracket struct {
	offset   int
	unpaired bool // it closes no '[' in the value
	suspect  bool // it, or the '\' before it, may be half of a character
	escaped  bool
	sequel   sequel
}

// valueEnd returns the offset of the ']' that ends the value at the scanner's '[', or -1.
//
// That is the first plausible one, unless an unpaired ']' comes before the next property and is surely followed by
// SGF. By the standard no such bracket can be there, so no valid record is read otherwise than the standard says.
func (s *scanner) valueEnd(name string) int {
	first := bracket{offset: -1}
	for b := range s.brackets {
		found := first.offset >= 0
		switch {
		case b.sequel == surelySGF && (b.unpaired || !found || s.isLikelyHalf(first)),
			b.unpaired && !b.suspect && !isFreeText(name):
			return b.offset
		case b.sequel == surelySGF:
			s.searchedTo = b.offset
			return first.offset
		case !found && (b.sequel == maybeSGF || b.unpaired && !b.escaped),
			found && first.sequel == notSGF && b.sequel == maybeSGF && b.unpaired:
			first = b
		}
		// An earlier search found nothing better up to there. Repeating it for each value would take quadratic time.
		if first.offset >= 0 && b.offset < s.searchedTo {
			return first.offset
		}
	}
	s.searchedTo = len(s.text)
	return first.offset
}

// isLikelyHalf is true of a bracket that may be half of a character, and that no property or other value follows.
func (s *scanner) isLikelyHalf(b bracket) bool {
	after := trimSpace(s.text[b.offset+1:])
	rest, _ := skipAll(after, "();")
	return b.suspect && !startsProperty(rest) && !strings.HasPrefix(after, "[")
}

// isFreeText is false of the properties that bear on the count, whose values never hold a bracket.
func isFreeText(name string) bool {
	switch name {
	case "B", "W", "AB", "AW", "AE", "TB", "TW", "GM", "SZ", "KM", "HA", "RU", "RE":
		return false
	default:
		return true
	}
}

// brackets yields each ']' after the scanner's '[' that is not plainly escaped.
func (s *scanner) brackets(yield func(bracket) bool) {
	open, escaped := 0, false
	pastEnd := false   // the value may have ended, so a '[' may start another, which no escaped ']' closes
	afterHalf := false // only backslashes have come since a byte that may be the first half of a character
	for i := s.offset + 1; i < len(s.text); i++ {
		c := s.text[i]
		switch {
		case c == '[' && !escaped && !afterHalf:
			open++
		case c == ']' && (!escaped || afterHalf):
			b := bracket{offset: i, unpaired: open == 0, suspect: afterHalf, escaped: escaped}
			if b.sequel = sequelOf(s.text[i+1:]); !yield(b) {
				return
			}
			open = max(open-1, 0)
			pastEnd = true
		case c == ']' && !pastEnd:
			open = max(open-1, 0)
		}
		escaped = c == '\\' && !escaped
		if c != '\\' {
			afterHalf = s.legacy && c >= utf8.RuneSelf
		}
	}
}

func sequelOf(text string) sequel {
	text = trimSpace(text)
	rest, closes := skipAll(text, ")")
	if rest == "" && closes {
		return surelySGF
	}
	if !closes || strings.HasPrefix(rest, "(") {
		rest, _ = skipAll(rest, "(;")
		if name := leadingName(rest); name != "" && strings.HasPrefix(rest[len(name):], "[") {
			return surelySGF
		}
	}
	if text == "" || strings.IndexByte("[;()", text[0]) >= 0 || startsProperty(text) {
		return maybeSGF
	}
	return notSGF
}

// skipAll returns text without the marks that it starts with and the space after them, and whether there were any.
func skipAll(text, marks string) (rest string, skipped bool) {
	for text != "" && strings.IndexByte(marks, text[0]) >= 0 {
		text, skipped = trimSpace(text[1:]), true
	}
	return text, skipped
}

// simpleText returns the value with its escapes resolved, on one line, and with no space around it.
func (p property) simpleText() string {
	return strings.Join(strings.FieldsFunc(unescaper.Replace(p.value), isSpace), " ")
}

// A backslash before a line end joins the lines. Before anything else it makes that plain text.
var unescaper = strings.NewReplacer("\\\r\n", "", "\\\n\r", "", "\\\n", "", "\\\r", "", `\\`, `\`, `\`, "")
