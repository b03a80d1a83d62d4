//go:build unix

package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"gridstake/internal/testonly/pgtest"
	"gridstake/internal/testonly/servertest"
)

// An operator pastes the blocks of docs/operations.md into a shell, which goes on after a command that fails.
type operator struct {
	t   *testing.T
	dir string
}

func newOperator(t *testing.T) operator {
	t.Helper()
	servertest.Need(t, "bash")
	o := operator{t, t.TempDir()}
	must(t, os.Symlink(filepath.Join(servertest.Root(), "deploy"), o.path("deploy")))
	return o
}

func (o operator) path(name string) string { return filepath.Join(o.dir, name) }

// blocks returns the blocks of commands under a heading.
func (o operator) blocks(heading string) (blocks []string) {
	o.t.Helper()
	page, err := os.ReadFile("../docs/operations.md")
	must(o.t, err)
	_, section, _ := strings.Cut(string(page), "\n## "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	for _, match := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(section, -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

// paste runs a script with some variables, and requires some words in its output.
func (o operator) paste(script, words string, variables ...string) {
	o.t.Helper()
	// Each paste gets a date of its own, as if a second had passed.
	const clock = `date() { echo >>.ticks; echo "$(command date "$@")$(($(wc -l <.ticks)))"; }` + "\n"
	cmd := servertest.Command("bash", "-c", clock+script)
	path := filepath.Dir(servertest.Binary(o.t)) + string(filepath.ListSeparator) + os.Getenv("PATH")
	cmd.Dir, cmd.Env = o.dir, slices.Concat(cmd.Env, variables, []string{"PATH=" + path})
	if output, _ := cmd.CombinedOutput(); !strings.Contains(string(output), words) {
		o.t.Fatalf("%s\nshould print %q, but printed:\n%s", script, words, output)
	}
}

// find returns the names that match a pattern, of which there must be a number.
func (o operator) find(pattern string, want int) (names []string) {
	o.t.Helper()
	paths, _ := filepath.Glob(o.path(pattern))
	if len(paths) != want {
		o.t.Fatalf("%s matches %v, and should match %d", pattern, paths, want)
	}
	for _, path := range paths {
		names = append(names, strings.TrimPrefix(path, o.dir+"/"))
	}
	return names
}

// composeStandIn does to the folder "volume" what these commands of Compose do to the journal's volume.
// Like Compose on Podman, it loses a container's exit code.
const composeStandIn = `
sudo() { mkdir -p backups; }
docker() {
	case "$2 $3" in
	"run --rm") shift 7; mkdir -p volume; (cd volume && gridstake "${@/#\/backups/../backups}") || true ;;
	"cp gridstake:/data/.") cp -R volume/. "$4" ;;
	"down -v") rm -r volume ;;
	"stop gridstake" | "create gridstake") ;;
	*) return 1 ;;
	esac
}
`

func TestTheManualsBackupAndRestoreLoseNothingByASlip(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"binary", "Compose"} {
		t.Run(name, func(t *testing.T) {
			o := newOperator(t)
			store, backups := o.path("gridstake.db"), "backup-*.db"
			backUp, restore := o.blocks("Backup and restore")[0], o.blocks("Backup and restore")[1]
			if name == "Compose" {
				store, backups = o.path("volume/gridstake.db"), "backups/*.db"
				blocks := o.blocks("Backup and restore")[3:]
				backUp, restore = composeStandIn+blocks[0]+blocks[1], composeStandIn+blocks[0]+blocks[2]
				must(t, os.Mkdir(o.path("volume"), 0o700))
			}
			wantEvents := func(store string, n int) {
				t.Helper()
				run(t, 0, fmt.Sprintf("the journal's %d events are sound", n), "verify", "--store", store)
			}

			s := servertest.Start(t, "--store", store)
			for x := range 2 {
				s.Stake(t, stake{X: x, Width: 1, Height: 1, Owner: "ada"})
				o.paste(backUp, fmt.Sprint(x+1, " events are sound"), "store="+store)
			}
			s.Stake(t, stake{X: 2, Width: 1, Height: 1})
			s.Kill() // so that the last claims are only in the WAL
			taken := o.find(backups, 2)

			editFile(t, o.path(taken[1]), "ada", "eve")
			o.paste(restore, "corrupt", "store="+store, "restore="+taken[1])
			o.paste(restore, "mistyped", "store="+store, "restore="+taken[0]+"mistyped")
			o.paste(restore, "restore: parameter", "store="+store)
			wantEvents(store, 3)

			if name == "binary" { // A backup's name may start with the journal's.
				must(t, os.Rename(o.path(taken[0]), store+".bak"))
				taken[0] = store + ".bak"
			}
			o.paste(restore+restore, "restore: parameter", "store="+store, "restore="+taken[0])
			wantEvents(store, 1)
			wantEvents(o.path(o.find("replaced-*/gridstake.db", 1)[0]), 3)
		})
	}
}

func editFile(t *testing.T, path, from, to string) {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	must(t, os.WriteFile(path, bytes.ReplaceAll(data, []byte(from), []byte(to)), 0o600))
}

// registryOf returns the rules of a server's asteroids and its claims, without their ids.
func registryOf(t *testing.T, s *servertest.Process) []string {
	t.Helper()
	export, err := s.Try(http.MethodGet, "/claims?format=csv", "")
	must(t, err)
	rows := []string{s.Get(t, "/asteroids").Body}
	for line := range strings.Lines(export.Body) {
		_, row, _ := strings.Cut(line, ",")
		rows = append(rows, row)
	}
	slices.Sort(rows)
	return rows
}

// changeEverything makes each kind of change, which a restore alone would lose.
func changeEverything(t *testing.T, s *servertest.Process, hold claim) {
	t.Helper()
	s.Post(t, hold.Path()+"/confirm", "", 200)
	s.Do(t, "DELETE", "/claims/1", "", 204)
	s.Do(t, "DELETE", "/claims/2", "", 204)
	s.Post(t, "/claims/3/transfer", `{"owner":"heir"}`, 201)
	for x, name := range []string{"", `=1+1`, `'=1+1`, `'plain`, `"Zoë", \ 地`, `＠home`} {
		s.Stake(t, stake{X: x, Width: 1, Height: 1, Owner: name, Ref: name})
	}
	s.Stake(t, stake{X: 1, Width: 1, Height: 1, Owner: "unpaid", Asteroid: "vesta"})
	s.Do(t, "PATCH", "/asteroids/vesta", `{"closes_at":"2000-01-01T00:00:00Z","admin_only":null}`, 200)
	s.Do(t, "PUT", "/asteroids/ceres", `{"allow_overlaps":true}`, 201)
	s.Stake(t, stake{Width: 2, Height: 2, Asteroid: "ceres"})
	s.Stake(t, stake{Width: 3, Height: 3, Asteroid: "ceres"})
	s.Do(t, "PUT", "/asteroids/ceres", `{"max_side":1,"allow_overlaps":null}`, 200)
}

func TestTheManualsSalvageBringsEveryClaimBack(t *testing.T) {
	t.Parallel()
	servertest.Need(t, "curl")
	servertest.Need(t, "jq")
	for _, driver := range []string{"SQLite", "PostgreSQL"} {
		t.Run(driver, func(t *testing.T) {
			t.Parallel()
			o := newOperator(t)
			store := largeFile(t)
			restored, restore := store, o.blocks("Backup and restore")[1]
			corrupt := func() { editFile(t, store, "settler 70.", "settler 00.") }
			if driver == "PostgreSQL" {
				d := largeDatabase(t, pgtest.Start(t))
				store, restored, restore = d.url, d.Database(t), o.blocks("Backup and restore")[2]
				corrupt = func() { d.sql(t, "UPDATE gridstake_events SET owner = 'eve' WHERE position = 70") }
			}
			salvage := o.blocks("Corrupt journal")
			port, err := servertest.FreePort()
			must(t, err)
			save, bringBack := salvage[0], strings.ReplaceAll(salvage[1], "8099", fmt.Sprint(port))

			s := servertest.Start(t, "--store", store)
			awaitLog(t, s, "snapshot saved")
			s.Do(t, "PUT", "/asteroids/vesta", `{"hold_seconds":3600,"admin_only":true}`, 201)
			hold := s.Stake(t, stake{Width: 1, Height: 1, Owner: "ada", Ref: "order-1", Asteroid: "vesta"})
			o.paste(o.blocks("Backup and restore")[0], "events are sound", "store="+store)
			changeEverything(t, s, hold)
			o.paste(save, "still takes changes", "url="+s.URL)
			want := registryOf(t, s)
			must(t, s.Stop())

			corrupt()
			s = servertest.StartUnready(t, "--store", store)
			awaitLog(t, s, "stopped writing, as the journal is corrupt")
			o.paste(save, fmt.Sprint("saved ", len(want)-2, " claims"), "url="+s.URL)
			o.paste(save, "exists already", "url="+s.URL)
			must(t, s.Stop())
			o.paste(restore, "copied", "store="+store, "empty="+restored, "restore="+o.find("backup-*.db", 1)[0])

			if driver == "SQLite" { // The server is opened too early, and a rival gets a saved claim's land.
				// to spare a wait for the next second
				savedAt := time.Now().Add(-time.Millisecond).UTC().Format("2006-01-02T15:04:05.000Z")
				must(t, os.WriteFile(o.path("saved/saved-at"), []byte(savedAt), 0o600))
				s = servertest.Start(t, "--store", restored)
				rival := s.Stake(t, stake{Width: 9, Height: 1, Owner: "rival"})
				o.paste("deploy/salvage.sh bring-back "+s.URL+" saved", "granted after the save")
				s.Do(t, "DELETE", rival.Path(), "", 204)
				must(t, s.Stop())
			}
			o.paste(bringBack, "the server has exactly the saved claims", "store="+restored)

			s = servertest.Start(t, "--store", restored)
			if got := registryOf(t, s); !slices.Equal(got, want) {
				t.Errorf("the %d claims and the rules differ from the %d before", len(got), len(want))
			}
			s.Get(t, "/claims/70") // A claim that the backup has keeps its id.
			o.paste("deploy/salvage.sh bring-back "+s.URL+" saved", "brought back already")
		})
	}
}

func TestSalvageGivesNoLandAway(t *testing.T) {
	t.Parallel()
	servertest.Need(t, "curl")
	servertest.Need(t, "jq")
	o := newOperator(t)
	bringBack := func(url string) string { return "deploy/salvage.sh bring-back " + url + " saved" }
	s := servertest.Start(t, "--store", o.path("old.db"))
	s.Stake(t, stake{Width: 1, Height: 1}) // without an owner
	want := registryOf(t, s)
	o.paste("deploy/salvage.sh save "+failing(t, s, "/readyz")+" saved", "saved 1 claims")

	s = servertest.Start(t, "--store", o.path("new.db"))
	protected := startProtected(t, o.path("protected.db"))
	o.paste(bringBack(protected.URL), "would become the token's", "GRIDSTAKE_TOKEN="+tokenFor(t, "shop", true))
	o.paste(bringBack(failing(t, s, "/asteroids/")), "let nobody use this server")
	o.paste(bringBack(s.URL), "the server has exactly the saved claims")
	if got := registryOf(t, s); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// failing returns the URL of a proxy for a server, which answers one path with 503.
func failing(t *testing.T, s *servertest.Process, path string) string {
	t.Helper()
	target, err := url.Parse(s.URL)
	must(t, err)
	mux := http.NewServeMux()
	mux.Handle("/", &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }})
	mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) })
	proxy := httptest.NewServer(mux)
	t.Cleanup(proxy.Close)
	return proxy.URL
}
