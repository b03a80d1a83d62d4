//go:build unix

package e2e

import (
	"fmt"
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

// shell runs a script against a server, and requires that its output holds each of some words.
func shell(t *testing.T, s *servertest.Process, dir, script string, words ...string) string {
	t.Helper()
	servertest.Need(t, "curl")
	cmd := servertest.Command("sh", "-euc", script)
	path := filepath.Dir(servertest.Binary(t)) + string(filepath.ListSeparator) + os.Getenv("PATH")
	cmd.Dir, cmd.Env = dir, append(cmd.Env, "GRIDSTAKE_URL="+s.URL, "GRIDSTAKE_JWT_SECRET="+secret, "PATH="+path)
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s\n%v\n%s", script, err, output)
	}
	for _, word := range words {
		if !strings.Contains(string(output), word) {
			t.Errorf("%s\nshould print %q, but printed:\n%s", script, word, output)
		}
	}
	return string(output)
}

func TestTheExampleScripts(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t)
	for range 2 {
		shell(t, s, "..", "examples/claims.sh", `"plot_taken"`, `{"staked":true,"last":false`, `"longest_side":10`)
		shell(t, s, "..", "examples/paid-sale.sh", `"mismatch"`, "order-1/1 was delivered", `"not_found"`, "order-2/1 was not delivered",
			`"ada","order-1/2",10,0,10,10,`, `"cy","order-3/1",20,0,10,10,`)
	}
	shell(t, s, "..", "examples/territory.sh", `"owner":"BLACK"`, "WHITE:\n3 0\n", `"dead_source":"estimate"`, `"warnings":[]`)
	shell(t, s, "..", "examples/tiling.sh", `"count":5`, "15 15\n", " 0 ")
}

func TestTheRefundRecipesTakeAnyOwnerAndRef(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t)
	for path, asteroid := range map[string]string{"../docs/claims.md": "vesta", "../examples/paid-sale.sh": "example-sale"} {
		s.Do(t, "PUT", "/asteroids/"+asteroid, `{"hold_seconds":600}`, 201)
		hold := s.Stake(t, stake{Width: 1, Height: 1, Asteroid: asteroid, Owner: "ada+games@example.com", Ref: "R&D #1"})
		s.Post(t, hold.Path()+"/confirm", "", 200)
		text, err := os.ReadFile(path)
		must(t, err)
		settle := strings.ReplaceAll(regexp.MustCompile(`(?ms)^settle\(\).*?^[)}]`).FindString(string(text)), "localhost:8080", s.URL)
		shell(t, s, "..", fmt.Sprintf("url=%s\n%s\nsettle %d %q %q", s.URL, settle, hold.ID, hold.Owner, hold.Ref), "R&D #1 was delivered")
	}
}

var (
	// A block of commands, and the block after it that shows their output, if there is one.
	example = regexp.MustCompile("(?s)```sh\n(.*?)```\n(?:\n```(?:json|text)\n(.*?)```)?")
	// A comment that starts with an arrow also shows output. In both, ... stands for what is left out.
	arrow = regexp.MustCompile(`(?m)^# → (.*)$`)
)

func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }

// TestTheManualsCurlCalls runs each page's calls in order against a new server.
func TestTheManualsCurlCalls(t *testing.T) {
	t.Parallel()
	for page, args := range map[string][]string{
		"README.md": nil, "docs/claims.md": {"--jwt-secret", secret}, "docs/queries.md": nil,
		"docs/territory.md": nil, "docs/scoring.md": nil, "docs/tiling.md": nil,
	} {
		t.Run(page, func(t *testing.T) {
			text, err := os.ReadFile(filepath.Join("..", page))
			must(t, err)
			if strings.Contains(string(text), "| jq") {
				servertest.Need(t, "jq")
			}
			s, dir := servertest.Start(t, args...), t.TempDir()
			must(t, os.CopyFS(filepath.Join(dir, "examples"), os.DirFS("../examples")))
			script, shown := "curl() { command curl -sS \"$@\"; }\n", ""
			for _, e := range example.FindAllStringSubmatch(string(text), -1) {
				if strings.Contains(e[1], "curl ") || strings.Contains(e[1], "transact '") {
					script += strings.ReplaceAll(e[1], "localhost:8080", s.URL)
					for _, comment := range arrow.FindAllStringSubmatch(e[1], -1) {
						shown += comment[1] + "..."
					}
					shown += e[2] + "..."
				}
			}
			output := withoutSpace(shell(t, s, dir, script))
			if strings.Trim(shown, ".") == "" || strings.Count(output, `"title":`) != strings.Count(shown, `"title":`) {
				t.Errorf("the page shows no output, or not every refusal:\n%s", output)
			}
			if page == "README.md" { // A newcomer goes on to the examples with the same server.
				shell(t, s, dir, "sh examples/claims.sh", `"longest_side":10`)
			}
			for part := range strings.SplitSeq(withoutSpace(shown), "...") {
				var found bool
				if _, output, found = strings.Cut(output, part); !found {
					t.Fatalf("the page shows %s, which was not printed in its place", part)
				}
			}
		})
	}
}

// manual returns the text of each page, by its path.
func manual(t *testing.T) map[string]string {
	t.Helper()
	paths, _ := filepath.Glob("../docs/*.md")
	pages := map[string]string{}
	for _, path := range append(paths, "../README.md", "../deploy/README.md") {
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

// TestAGeneratedClientDoesAllThreeJobs uses the module in testdata/client, which pins the generator.
func TestAGeneratedClientDoesAllThreeJobs(t *testing.T) {
	t.Parallel()
	s, dir := servertest.Start(t), t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("testdata/client")))
	must(t, os.WriteFile(filepath.Join(dir, "openapi.yaml"), []byte(s.Get(t, "/openapi.yaml").Body), 0o600))
	download := exec.Command("go", "mod", "download")
	download.Dir = dir
	if output, err := download.CombinedOutput(); err != nil {
		t.Skipf("oapi-codegen cannot be downloaded: %s", output)
	}
	shell(t, s, dir, "go tool oapi-codegen -generate types,client -package main -o client.go openapi.yaml && go run . "+s.URL,
		"granted 1 to ada, longest side 10", "refused: plot_taken by 1", "staked true, last true",
		"refused: mismatch at 0", "split between ada and cy", "BLACK owns 3 points", "B+1.5", "5 tiles")
}
