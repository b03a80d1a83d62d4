package main

import (
	"fmt"
	"io"
	"log/slog"
	"os"
	"regexp"
	"strings"
)

// A logFormat is how the log is written. Either quotes what users wrote, so that it cannot forge a line.
type logFormat string

const (
	textLog logFormat = "text"
	jsonLog logFormat = "json"
)

func (f logFormat) logger(w io.Writer) *slog.Logger {
	if f == jsonLog {
		return slog.New(slog.NewJSONHandler(w, &slog.HandlerOptions{ReplaceAttr: durationWithUnit}))
	}
	return slog.New(slog.NewTextHandler(w, nil))
}

// durationWithUnit writes a duration as the text log does. In JSON it would otherwise be a bare number of nanoseconds.
func durationWithUnit(_ []string, a slog.Attr) slog.Attr {
	if a.Value.Kind() == slog.KindDuration {
		return slog.String(a.Key, a.Value.Duration().String())
	}
	return a
}

// complain reports the error that ends the program.
func complain(err error, args []string, format logFormat) {
	text := withoutSecrets(err.Error(), args)
	if format == jsonLog {
		format.logger(os.Stderr).Error("gridstake failed", "error", text)
		return
	}
	fmt.Fprintln(os.Stderr, "gridstake:", text)
}

var passwords = regexp.MustCompile(`(://[^:/@\s]*:)\S*(@)|(?i)(password=)[^\s&]*`)

// withoutSecrets hides passwords, and the value of any --jwt-secret among args, which an error about the command line
// may quote.
func withoutSecrets(text string, args []string) string {
	text = passwords.ReplaceAllString(text, "$1$3***$2")
	for i, arg := range args {
		_, secret, _ := strings.Cut(arg, "secret=")
		if i > 0 && strings.HasSuffix(strings.TrimSuffix(args[i-1], "="), "secret") {
			secret = arg
		}
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	return text
}
