// Package wire is what the codecs in its subdirectories share: reading JSON and queries, checking them, and appending
// responses. A codec forgives how a body was saved or typed, and rejects what it would have to guess, with a
// *problem.Error.
package wire

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"gridstake/internal/api/problem"
)

// MaxSmallBody is the limit, in bytes, on the body of any request but a batch, a transaction or a Go board.
const MaxSmallBody = 16 << 10

// ToUTF8 decodes a body as its byte order mark says. A body without one is returned unchanged.
func ToUTF8(body []byte) []byte {
	// It replaces what it cannot decode, and never fails.
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), body)
	return text
}

// FirstByte returns the first byte of a text that is not blank, or 0 if there is none.
func FirstByte(text []byte) byte {
	text = bytes.TrimSpace(text)
	if len(text) == 0 {
		return 0
	}
	return text[0]
}

var fileName = regexp.MustCompile(`(?i)^[^\n{]*\w\.(sgf|json|txt|in)$`)

// LooksLikeFileName reports whether a body is the name of a file, sent in place of its content.
func LooksLikeFileName(text []byte) bool {
	return len(text) < 1024 && fileName.Match(bytes.TrimSpace(text))
}

// Unrecognised rejects a body that is not of the wanted kind, with its likeliest cause.
func Unrecognised(text []byte, want string) error {
	text = bytes.TrimSpace(text)
	switch {
	case len(text) == 0:
		return problem.Malformed.Errorf("the body is empty, and should be %s", want)
	case LooksLikeFileName(text):
		return problem.Malformed.Errorf(
			"the body is the name %.100q; to send that file, put an @ before it: curl --data-binary @FILE", text)
	case text[0] == '\'':
		return problem.Malformed.Errorf(
			"the body should be %s, but starts with a single quote, which cmd.exe does not remove", want)
	}
	return problem.Malformed.Errorf("the body should be %s, but starts with %.20q", want, text)
}

var decodeOptions = json.JoinOptions(
	json.RejectUnknownMembers(true),
	json.MatchCaseInsensitiveNames(true),
	jsonv1.MatchCaseSensitiveDelimiter(true), // or maxside would pass for max_side
)

// DecodeJSON reads a JSON object, from text in UTF-8, into a request type.
func DecodeJSON[T any](text []byte, request *T) error {
	if FirstByte(text) != '{' {
		return Unrecognised(text, "a JSON object")
	}
	if err := json.Unmarshal(text, request, decodeOptions); err != nil {
		return explain(err, text)
	}
	return nil
}

// explain puts an error of the JSON decoder in the terms of the body, not of our types.
func explain(err error, text []byte) error {
	if known, ok := errors.AsType[*problem.Error](err); ok {
		return known
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return problem.Malformed.At(shorten(syntax.JSONPointer), "is repeated")
		}
		if errors.Is(err, io.ErrUnexpectedEOF) {
			return problem.Malformed.Errorf("the body is not JSON: it ends before its last bracket or quote is closed")
		}
		if !bytes.Contains(text, []byte(`"`)) {
			return problem.Malformed.Errorf("the body is not JSON: it has no double quote, as when PowerShell removes them; " +
				"save it in a file, and send that with curl --data-binary @FILE")
		}
		before := text[:min(syntax.ByteOffset, int64(len(text)))]
		line, column := 1+bytes.Count(before, []byte("\n")), 1+utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:])
		return problem.Malformed.Errorf("the body is not JSON: line %d, column %d: %.200v", line, column, syntax.Err)
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return err
	}
	pointer := shorten(semantic.JSONPointer)
	if errors.Is(err, json.ErrUnknownName) {
		known := fieldsOf(semantic.GoType)
		if len(known) == 0 {
			return problem.Malformed.At(pointer, "is not a known field; this route takes none")
		}
		return problem.Malformed.At(pointer, "is not a known field; these are: %s", strings.Join(known, ", "))
	}
	return problem.Malformed.At(pointer, "must be %s", wantFor(semantic.GoType))
}

func fieldsOf(t reflect.Type) (names []string) {
	for _, field := range reflect.VisibleFields(t) {
		if name := fieldName(field); name != "" {
			names = append(names, name)
		}
	}
	return names
}

func fieldName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}

func wantFor(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Float64:
		return "a number"
	case reflect.Slice:
		return "an array"
	default:
		return "an object"
	}
}

func shorten(pointer jsontext.Pointer) string {
	return strings.ToValidUTF8(fmt.Sprintf("%.200s", pointer), "")
}

// WrongType rejects the next value, saying what it should have been.
func WrongType(dec *jsontext.Decoder, want string) error {
	if err := dec.SkipValue(); err != nil {
		return err
	}
	return hadWrongType(dec, want)
}

// WithAdvice adds to the detail of an error that was met inside a value, such as which forms that value may have.
func WithAdvice(err error, advice string) error {
	if _, isSyntax := errors.AsType[*jsontext.SyntacticError](err); isSyntax {
		return err
	}
	p := *problem.From(explain(err, nil))
	p.Detail += "; " + advice
	return &p
}

// hadWrongType rejects the value that was just read.
func hadWrongType(dec *jsontext.Decoder, want string) error {
	return problem.Malformed.At(shorten(dec.StackPointer()), "must be %s", want)
}

// EachElement reads an array, whose opening bracket is next, by calling read for each element.
func EachElement(dec *jsontext.Decoder, read func(i int) error) error {
	if _, err := dec.ReadToken(); err != nil {
		return err
	}
	for i := 0; dec.PeekKind() != ']'; i++ {
		if err := read(i); err != nil {
			return err
		}
	}
	_, err := dec.ReadToken()
	return err
}

// ReadList reads an array, or null. It stops at a limit, before a body of tiny elements has filled the memory.
func ReadList[T any](dec *jsontext.Decoder, list *[]T, pointer string, limit int, read func(int, *T) error) error {
	switch dec.PeekKind() {
	case 'n':
		return dec.SkipValue()
	case '[':
		*list = []T{}
		return EachElement(dec, func(i int) error {
			if i == limit {
				return problem.TooLarge.At(pointer, "may have at most %d elements", limit)
			}
			*list = append(*list, *new(T))
			return read(i, &(*list)[i])
		})
	default:
		return WrongType(dec, "an array")
	}
}
