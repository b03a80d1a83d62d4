package wire

import (
	"bytes"
	"regexp"

	"gridstake/internal/api/problem"
)

// This file knows the usual ways in which a body is not what its sender meant to send.

var (
	fileName = regexp.MustCompile(`(?i)^[^\n{]*\w\.(sgf|json|txt|in)$`)
	// JSON with something before it. Its sgf member could pass for a record with text around it.
	meantAsJSON = regexp.MustCompile(`(?i)^[^(]*\{[^(]*"(sgf|board)"\s*:`)
	// What a second curl -d or -F adds to a body.
	formField = regexp.MustCompile(`(?:^|&|; name=")(point|dead|rules|komi|handicap|captures|estimate|format)[="]`)
)

func looksLikeFileName(text []byte) bool {
	return len(text) < 1024 && fileName.Match(bytes.TrimSpace(text))
}

// strayOption returns the name of an option that was sent before or after a game record, or else "".
func strayOption(text []byte) string {
	const reach = 4096
	before, after := text[:max(0, bytes.IndexByte(text, '('))], text[bytes.LastIndexAny(text, ")]")+1:]
	for _, around := range [][]byte{before, after} {
		if match := formField.FindSubmatch(around[:min(len(around), reach)]); match != nil {
			return string(match[1])
		}
	}
	return ""
}

// unrecognised refuses a body that is not of the wanted kind, with its likeliest cause.
func unrecognised(text []byte, want string) error {
	text = bytes.TrimSpace(text)
	switch {
	case len(text) == 0:
		return problem.Malformed.Errorf("the body is empty, and should be %s", want)
	case looksLikeFileName(text):
		return problem.Malformed.Errorf("the body is the name %.100q; to send that file, put an @ before it: curl --data-binary @FILE", text)
	case text[0] == '\'':
		return problem.Malformed.Errorf("the body should be %s, but starts with a single quote, which cmd.exe does not remove", want)
	case len(bytes.Trim(text, ".+BbWwXxOo \t\r\n")) == 0:
		return problem.Malformed.Errorf(`the body should be %s. Send a board to /territory as {"board":["row","row"]}, `+
			`or put the lines "2" and "ROWS COLUMNS" before it and send it with curl --data-binary`, want)
	}
	return problem.Malformed.Errorf("the body should be %s, but starts with %.20q", want, text)
}
