//go:build unix

package e2e

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gridstake/internal/testonly/servertest"
)

// This file holds today's answers to those that the last release gave. To record them again, set GRIDSTAKE_RECORD to
// that release's binary.

type call struct{ status, method, path, body string }

func releasedCalls(t *testing.T) (calls []call) {
	t.Helper()
	script, err := os.ReadFile(filepath.Join("testdata", "released-calls.txt"))
	must(t, err)
	for line := range strings.Lines(string(script)) {
		var c call
		rest := strings.TrimSpace(line)
		if rest == "" || rest[0] == '#' {
			continue
		}
		c.status, rest, _ = strings.Cut(rest, " ")
		c.method, rest, _ = strings.Cut(rest, " ")
		c.path, c.body, _ = strings.Cut(rest, " ")
		if file, named := strings.CutPrefix(c.body, "@"); named {
			body, err := os.ReadFile(filepath.Join(servertest.Root(), file))
			must(t, err)
			c.body = string(body)
		}
		calls = append(calls, c)
	}
	return calls
}

// An answer is a response's status, headers and body, as a value for each path within them.
type answer map[string]string

func (c call) answerOf(t *testing.T, s *servertest.Process) answer {
	t.Helper()
	response, err := s.Try(c.method, c.path, c.body)
	must(t, err)
	a := answer{"status": fmt.Sprint(response.Status)}
	for header := range strings.FieldsSeq("Content-Type Content-Disposition Location Allow Cache-Control " +
		"Gridstake-Position") {
		if value := response.Header.Get(header); value != "" {
			a[header] = value
		}
	}
	switch kind := a["Content-Type"]; {
	case strings.Contains(kind, "json"):
		var body any
		decoder := json.NewDecoder(strings.NewReader(response.Body))
		decoder.UseNumber()
		must(t, decoder.Decode(&body))
		a.add("", body)
	case kind == "image/png":
		a["pixels"] = fmt.Sprintf("%x", sha256.Sum256(pixelsOf(t, response.Body)))
	default:
		a["text"] = fmt.Sprintf("%x", sha256.Sum256([]byte(withoutClock(response.Body))))
	}
	return a
}

func (a answer) add(path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for name, field := range value {
			if name != "detail" && name != "checksum" { // The wording may change, and a checksum covers the clock.
				a.add(path+"/"+name, field)
			}
		}
	case []any:
		a[path] = fmt.Sprint(len(value), " items")
		for i, item := range value {
			a.add(fmt.Sprint(path, "/", i), item)
		}
	case string:
		a[path] = "text " + withoutClock(value)
	default:
		a[path] = fmt.Sprintf("%T %[1]v", value)
	}
}

func pixelsOf(t *testing.T, file string) []byte {
	t.Helper()
	picture, err := png.Decode(strings.NewReader(file))
	must(t, err)
	box := picture.Bounds()
	pixels := bytes.NewBufferString(box.String())
	for y := range box.Dy() {
		for x := range box.Dx() {
			r, g, b, a := picture.At(x, y).RGBA()
			pixels.Write([]byte{byte(r >> 8), byte(g >> 8), byte(b >> 8), byte(a >> 8)})
		}
	}
	return pixels.Bytes()
}

// The calls name only times in January, at midnight. Any other is the server's own.
var anyTime = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+Z`)

func withoutClock(text string) string {
	return anyTime.ReplaceAllStringFunc(text, func(time string) string {
		if strings.Contains(time, "-01-01T00:00:00") {
			return time
		}
		return "TIME"
	})
}

// answersOf returns a binary's answer to each call, and then one with the names of its flags, variables and metrics.
func answersOf(t *testing.T, binary string, calls []call) (answers []answer) {
	t.Helper()
	s, err := servertest.Launch(servertest.Command(binary, "--addr=127.0.0.1:0", "--store",
		filepath.Join(t.TempDir(), "j.db")))
	must(t, err)
	defer s.Kill()
	must(t, s.AwaitReady())
	for _, c := range calls {
		answers = append(answers, c.answerOf(t, s))
	}
	help, err := servertest.Command(binary, "--help").Output()
	must(t, err)
	names, pattern := answer{}, regexp.MustCompile(`--[a-z-]+|\$GRIDSTAKE_\w+|# TYPE gridstake_\w+ \w+`)
	for _, name := range pattern.FindAllString(string(help)+s.Get(t, "/metrics").Body, -1) {
		names[name] = "present"
	}
	return append(answers, names)
}

// changedOnPurpose are the answers that the changelog says may differ, by the call's path and the answer's.
var changedOnPurpose = []string{"/territory/score?estimate=false /result_after_fills"}

func TestAProgramThatFollowsTheLastReleaseGetsItsAnswers(t *testing.T) {
	t.Parallel()
	calls, recording := releasedCalls(t), filepath.Join("testdata", "released-answers.jsonl")
	if release := os.Getenv("GRIDSTAKE_RECORD"); release != "" {
		var lines bytes.Buffer
		for _, a := range answersOf(t, release, calls) {
			must(t, json.NewEncoder(&lines).Encode(a))
		}
		must(t, os.WriteFile(recording, lines.Bytes(), 0o600))
	}
	recorded, err := os.ReadFile(recording)
	must(t, err)
	lines := json.NewDecoder(bytes.NewReader(recorded))
	for i, today := range answersOf(t, servertest.Binary(t), calls) {
		var released answer
		must(t, lines.Decode(&released))
		c := append(calls, call{path: "names"})[i]
		if released["status"] != c.status {
			t.Errorf("the release answered %v with %s", c, released["status"])
		}
		for path, want := range released {
			if today[path] != want && !slices.Contains(changedOnPurpose, c.path+" "+path) {
				t.Errorf("%s %s %.100q: %s was %q, and is %q", c.method, c.path, c.body, path, want, today[path])
			}
		}
	}
}
