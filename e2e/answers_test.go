//go:build unix

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image/png"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gridstake/internal/testonly/servertest"
)

// This file holds today's answers to those of a release.

type call struct{ status, method, path, body string }

// calls returns those of testdata/released-calls.txt that the release knows.
func (old release) calls(t *testing.T) (calls []call) {
	t.Helper()
	script, err := os.ReadFile(filepath.Join("testdata", "released-calls.txt"))
	must(t, err)
	known, _, _ := strings.Cut(string(script), fmt.Sprint("# From the release of format ", old.format+1))
	for line := range strings.Lines(known) {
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

// An answer is a reply's status, headers and body, as a value for each path within them.
type answer map[string]string

func (c call) answerOf(t *testing.T, s *servertest.Process) answer {
	t.Helper()
	reply, err := s.Try(c.method, c.path, c.body)
	must(t, err)
	a := answer{"status": fmt.Sprint(reply.Status)}
	for _, header := range []string{"Content-Type", "Content-Disposition", "Location", "Allow", "Cache-Control", "Gridstake-Position"} {
		if value := reply.Header.Get(header); value != "" {
			a[header] = value
		}
	}
	switch kind := a["Content-Type"]; {
	case strings.Contains(kind, "json"):
		var body any
		decoder := json.NewDecoder(strings.NewReader(reply.Body))
		decoder.UseNumber()
		must(t, decoder.Decode(&body))
		a.add("", body)
	case kind == "image/png":
		a["pixels"] = pixelsOf(t, reply.Body)
	default:
		a["text"] = reply.Body
	}
	return a
}

func (a answer) add(path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for name, member := range value {
			a.add(path+"/"+name, member)
		}
	case []any:
		value = slices.DeleteFunc(value, isAddedWarning)
		a[path] = fmt.Sprint(len(value), " items")
		for i, item := range value {
			a.add(fmt.Sprint(path, "/", i), item)
		}
	case string:
		a[path] = "text " + knownNames.ReplaceAllString(value, "")
	default:
		a[path] = fmt.Sprintf("%T %[1]v", value)
	}
}

// knownNames is where a refusal lists the members or parameters that there are, which grow in number.
var knownNames = regexp.MustCompile(`(these are:|this route takes) .*`)

func isAddedWarning(item any) bool {
	warning, _ := item.(map[string]any)
	return warning["code"] == "forced_fill" || warning["code"] == "unsettled"
}

func pixelsOf(t *testing.T, file string) string {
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
	return pixels.String()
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

// requireAllOf fails unless today's answer has all that the released one has, but for the values of some paths.
func (c call) requireAllOf(t *testing.T, released, today answer, normal func(string) string, mayDiffer *regexp.Regexp) {
	t.Helper()
	for path, want := range released {
		if got, present := today[path]; !present || normal(got) != normal(want) && !mayDiffer.MatchString(path) {
			t.Errorf("%s %s %.100s: %s was %.300q, and is %.300q", c.method, c.path, c.body, path, want, got)
		}
	}
}

// answersAlike makes each call of both binaries, and then has today's answer the reads from the release's journal.
func (old release) answersAlike(t *testing.T, oldStore, newStore string) {
	released, today, calls := old.start(t, oldStore), servertest.Start(t, "--store", newStore), old.calls(t)
	ofOneJournal := regexp.MustCompile(`/(checksum|next_cursor)$`)
	for _, c := range calls {
		want := c.answerOf(t, released)
		if want["status"] != c.status {
			t.Fatalf("the release answered %v with %v", c, want)
		}
		c.requireAllOf(t, want, c.answerOf(t, today), withoutClock, ofOneJournal)
	}

	reads := slices.DeleteFunc(calls, func(c call) bool { return c.method != http.MethodGet })
	for _, list := range []string{"/claims?limit=1", "/claims/history?limit=1", "/asteroids?limit=1"} {
		page := servertest.Decode[servertest.Page](t, expect(t, released, http.MethodGet, list, "", 200))
		reads = append(reads, call{method: http.MethodGet, path: list + "&cursor=" + page.NextCursor})
	}
	answers := map[call]answer{}
	for _, c := range reads {
		answers[c] = c.answerOf(t, released)
	}
	history := released.All(t, "/claims/history?limit=1000").Events
	released.Kill()

	upgraded := servertest.Start(t, "--store", oldStore)
	ofTheHead := regexp.MustCompile(`^(/position|/checksum|/next_cursor|Gridstake-Position)$`) // A replica starts with a no-op.
	for c, want := range answers {
		c.requireAllOf(t, want, c.answerOf(t, upgraded), strings.Clone, ofTheHead)
	}
	feed, err := upgraded.Follow("/claims/events?after=0")
	must(t, err)
	defer feed.Close()
	for _, want := range history {
		got, err := feed.Next()
		if want.Checksum == "" { // The first release told none.
			got.Checksum = ""
		}
		if got != want {
			t.Fatalf("the feed has %v in the place of %v: %v", got, want, err)
		}
	}
}

func (old release) keepsNames(t *testing.T) {
	help, err := servertest.Command(old.binary, "--help").Output()
	must(t, err)
	released, today := old.start(t, filepath.Join(t.TempDir(), "j.db")), servertest.Start(t)
	metricsOf := func(s *servertest.Process) string {
		old.useItsFormat(t, s, "ceres")
		return expect(t, s, http.MethodGet, "/metrics", "", 200).Body
	}
	for pattern, texts := range map[string][2]string{
		`--[a-z-]+|\$GRIDSTAKE_\w+`: {string(help), run(t, 0, "", "--help")},
		`# TYPE gridstake_\w+ \w+`:  {metricsOf(released), metricsOf(today)},
	} {
		names := regexp.MustCompile(pattern)
		before, now := names.FindAllString(texts[0], -1), names.FindAllString(texts[1], -1)
		if len(before) == 0 {
			t.Errorf("nothing matches %s", pattern)
		}
		for _, name := range before {
			if !slices.Contains(now, name) {
				t.Errorf("%s is gone", name)
			}
		}
	}
}
