//go:build unix

package e2e

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gridstake/internal/testonly/servertest"
)

// A terminal is the shell of someone who follows the manual. It has the binary, the secret and a copy of examples/.
type terminal struct {
	t     *testing.T
	dir   string
	url   string
	token string // in GRIDSTAKE_TOKEN, and as a header in $admin
}

func newTerminal(t *testing.T, url, token string) terminal {
	t.Helper()
	servertest.Need(t, "curl")
	dir := t.TempDir()
	must(t, os.CopyFS(filepath.Join(dir, "examples"), os.DirFS("../examples")))
	return terminal{t, dir, url, token}
}

// startForAdmin starts an open or a protected server, and returns an admin's client of it and an admin's terminal.
func startForAdmin(t *testing.T, protected bool, args ...string) (*servertest.Process, servertest.Client, terminal) {
	t.Helper()
	if !protected {
		s := servertest.Start(t, args...)
		return s, s.Client, newTerminal(t, s.URL, "")
	}
	s, token := servertest.Start(t, append(args, "--jwt-secret", secret)...), tokenFor(t, "registrar", true)
	return s, s.As(token), newTerminal(t, s.URL, token)
}

func (term terminal) command(script string) *exec.Cmd {
	cmd := servertest.Command("sh", "-euc", strings.ReplaceAll(script, "localhost:8080", term.url))
	cmd.Dir = term.dir
	cmd.Env = append(cmd.Env,
		"PATH="+filepath.Dir(servertest.Binary(term.t))+string(filepath.ListSeparator)+os.Getenv("PATH"),
		"GRIDSTAKE_URL="+term.url, "GRIDSTAKE_JWT_SECRET="+secret,
		"GRIDSTAKE_TOKEN="+term.token, "admin=Authorization: Bearer "+term.token)
	return cmd
}

// run requires that a script succeeds, and that its output has each of some words.
func (term terminal) run(script string, words ...string) string {
	term.t.Helper()
	return term.expect(true, script, words)
}

// fail is run for a script that must fail.
func (term terminal) fail(script string, words ...string) string {
	term.t.Helper()
	return term.expect(false, script, words)
}

func (term terminal) expect(success bool, script string, words []string) string {
	term.t.Helper()
	output, err := term.command(script).CombinedOutput()
	if (err == nil) != success {
		term.t.Fatalf("%s\nended with the error %v:\n%s", script, err, output)
	}
	for _, word := range words {
		if !strings.Contains(string(output), word) {
			term.t.Errorf("%s\nshould print %q, but printed:\n%s", script, word, output)
		}
	}
	return string(output)
}

func (term terminal) write(name, text string) {
	term.t.Helper()
	must(term.t, os.WriteFile(filepath.Join(term.dir, name), []byte(text), 0o600))
}

// readSource returns a file, by its path from the top of the checkout.
func readSource(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("..", path))
	must(t, err)
	return string(text)
}

var (
	// A block of commands, and the block after it that shows their output, if there is one.
	example = regexp.MustCompile("(?s)```sh\n(.*?)```\n(?:\n```(?:json|text)\n(.*?)```)?")
	// A comment that starts with an arrow also shows output. In both, ... stands for what is left out.
	arrow = regexp.MustCompile(`(?m)^# → (.*)$`)
)

func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }

// follow runs some examples in one shell. It requires the output that they show, and no error that they do not show.
func (term terminal) follow(examples ...[]string) {
	term.t.Helper()
	script, shown := "curl() { command curl -sS \"$@\"; }\n", ""
	for _, e := range examples {
		script += e[1]
		for _, comment := range arrow.FindAllStringSubmatch(e[1], -1) {
			shown += comment[1] + "..."
		}
		shown += e[2] + "..."
	}
	for _, program := range []string{"jq", "sqlite3"} {
		if strings.Contains(script, program+" ") {
			servertest.Need(term.t, program)
		}
	}
	output := withoutSpace(term.run(script))
	if strings.Count(output, `"title":`) != strings.Count(shown, `"title":`) {
		term.t.Errorf("the page does not show every error:\n%s", output)
	}
	for part := range strings.SplitSeq(withoutSpace(shown), "...") {
		_, rest, found := strings.Cut(output, part)
		if !found {
			term.t.Fatalf("the page shows %s, which is not in the rest of the output:\n%s", part, output)
		}
		output = rest
	}
}

// TestTheManualsCurlCalls runs each page's calls in order against a new server.
func TestTheManualsCurlCalls(t *testing.T) {
	t.Parallel()
	for _, page := range []struct {
		path      string
		protected bool
	}{
		{"README.md", false}, {"docs/territory.md", false}, {"docs/scoring.md", false}, {"docs/tiling.md", false},
		{"docs/claims.md", true}, {"docs/authentication.md", true}, {"docs/claim-rules.md", true},
		{"docs/queries.md", true}, {"docs/queries.md", false},
	} {
		t.Run(page.path, func(t *testing.T) {
			t.Parallel()
			calls := slices.DeleteFunc(example.FindAllStringSubmatch(readSource(t, page.path), -1), func(e []string) bool {
				return !strings.Contains(e[1], "curl ") && !strings.Contains(e[1], "transact '")
			})
			if !slices.ContainsFunc(calls, func(e []string) bool { return arrow.MatchString(e[1]) || e[2] != "" }) {
				t.Fatal("the page shows no output")
			}
			_, _, term := startForAdmin(t, page.protected)
			term.follow(calls...)
			if page.path == "README.md" { // A newcomer goes on to the examples with the same server.
				term.run("examples/claims.sh", `"longest_side":10`)
			}
		})
	}
}

// manual returns the text of each page, by its path.
func manual(t *testing.T) map[string]string {
	t.Helper()
	paths, _ := filepath.Glob("../docs/*.md")
	pages := map[string]string{}
	for _, path := range append(paths, "../README.md", "../deploy/README.md", "../bench/README.md") {
		text, err := os.ReadFile(path)
		must(t, err)
		pages[path] = string(text)
	}
	return pages
}

// anchors returns the names by which a link can reach the headings of a page.
func anchors(page string) (names []string) {
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(page, -1) {
		words := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading[1]), "")
		names = append(names, strings.ReplaceAll(words, " ", "-"))
	}
	return names
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages := manual(t)
	for path, text := range pages {
		for _, link := range regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(text, -1) {
			target, anchor := path, link[2]
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", path, err)
			} else if anchor != "" && !slices.Contains(anchors(pages[target]), anchor) {
				t.Errorf("%s: %s has no heading for #%s", path, target, anchor)
			}
		}
	}
}

// TestEveryRouteIsInTheManual leaves out the routes that only serve a browser its files.
func TestEveryRouteIsInTheManual(t *testing.T) {
	spec, err := servertest.Spec()
	must(t, err)
	text := strings.Join(slices.Collect(maps.Values(manual(t))), "\n")
	for path, item := range spec.Paths.Map() {
		for method, operation := range item.Operations() {
			mention := "`" + method + " " + path + "`"
			if slices.Contains(operation.Tags, "Operations") { // The manual names a probe by its path alone.
				mention = strings.TrimPrefix(path, "/")
			}
			if !slices.Contains(operation.Tags, "Pages") && !strings.Contains(text, mention) {
				t.Errorf("the manual lacks %s", mention)
			}
		}
	}
}
