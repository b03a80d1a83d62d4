//go:build unix

package e2e

import (
	"bufio"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"gridstake/internal/testonly/servertest"
)

// useClient returns the command that runs some JavaScript, which has a client of examples/client.mjs.
func useClient(term terminal, code string) string {
	term.t.Helper()
	servertest.Need(term.t, "node")
	term.write("game-client.mjs", `import {Client} from "./examples/client.mjs";
		const client = new Client(process.env.GRIDSTAKE_URL, () => process.env.GRIDSTAKE_TOKEN);
		const plot = {x: 0, y: 0, width: 5, height: 5};
		`+code)
	return "node game-client.mjs"
}

// watch starts a command, and returns a function that requires some words in its next line of output.
func (term terminal) watch(command string) (wantLine func(words string)) {
	term.t.Helper()
	cmd := term.command("exec " + command + " 2>&1")
	output, err := cmd.StdoutPipe()
	must(term.t, err)
	must(term.t, cmd.Start())
	timeout := time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() })
	term.t.Cleanup(func() {
		timeout.Stop()
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	lines := bufio.NewScanner(output)
	return func(words string) {
		term.t.Helper()
		if lines.Scan(); !strings.Contains(lines.Text(), words) {
			term.t.Fatalf("got the line %q, and want %q", lines.Text(), words)
		}
	}
}

func TestTheJavaScriptClientRunsAsAnExample(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("it starts two servers, and Node twice")
	}
	servertest.Need(t, "node")
	for _, protected := range []bool{false, true} {
		_, admin, term := startForAdmin(t, protected)
		wantLine := term.watch("node examples/client.mjs")
		wantLine("Got claim 1.")
		wantLine(`"type":"ready"`)
		wantLine(`"position":1,"type":"staked"`)
		admin.Do(t, "DELETE", "/claims/1", "", 204)
		wantLine(`"position":2,"type":"released"`)
	}
}

func TestTheJavaScriptClientRetriesIdempotently(t *testing.T) {
	t.Parallel()
	s, admin, term := startForAdmin(t, true)
	admin.Do(t, "PATCH", "/asteroids/default", `{"max_side":5}`, 200)
	var attempts atomic.Int32
	term.token = tokenFor(t, "ada", false)
	term.url = startFaultyProxy(t, s.URL, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		switch attempts.Add(1) {
		case 1:
			loseResponse(r, server)
		case 2:
			http.Error(w, "no replica answers", http.StatusBadGateway)
		default:
			server.ServeHTTP(w, r)
		}
	})

	term.run(useClient(term, `
		console.log("claim", (await client.stake({plot, max_shift: 100})).id);
		await client.stake({plot}).catch((error) => console.log(error.problem.code));`), "claim 2\nplot_taken\n")
	if claims := admin.All(t, "/claims?owner=ada").Claims; len(claims) != 1 || attempts.Load() != 4 {
		t.Errorf("%d attempts gave Ada %v", attempts.Load(), claims)
	}
}

func TestTheJavaScriptClientResumesInTheMiddleOfAnEvent(t *testing.T) {
	t.Parallel()
	s, admin, term := startForAdmin(t, true)
	admin.Stake(t, stake{Width: 1, Height: 1, Owner: "zoë: 1"})
	var connections atomic.Int32
	term.url = startFaultyProxy(t, s.URL, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if connections.Add(1) == 1 {
			w = cutAfter{w, `"position":1,`}
		}
		server.ServeHTTP(w, r)
	})

	term.run(useClient(term, `
		for await (const event of client.follow({after: "0"})) {
			console.log(event.type, event.position, event.claim?.owner);
			if (event.claim) break;
		}`), "ready 0 undefined\nstaked 1 zoë: 1\n")
	if connections.Load() != 2 {
		t.Errorf("the client connected %d times", connections.Load())
	}
}

// cutAfter breaks its connection once it has sent some text.
type cutAfter struct {
	http.ResponseWriter
	text string
}

func (c cutAfter) Write(data []byte) (int, error) {
	before, _, found := strings.Cut(string(data), c.text)
	if !found {
		return c.ResponseWriter.Write(data)
	}
	_, _ = io.WriteString(c.ResponseWriter, before+c.text)
	_ = http.NewResponseController(c.ResponseWriter).Flush()
	panic(http.ErrAbortHandler)
}

func TestTheJavaScriptClientSurvivesARestartAndNoticesARestore(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("it waits for the client's backoff")
	}
	store := "--store=" + filepath.Join(t.TempDir(), "land.db")
	s, _, term := startForAdmin(t, false, store)
	addr := "--addr=" + strings.TrimPrefix(s.URL, "http://")
	wantLine := term.watch(useClient(term, `
		try {
			for await (const event of client.follow()) console.log(event.type, event.position);
		} catch (error) {
			console.log(error.problem.code);
		}`))
	// stakeOffline writes to a journal through a server that the client does not know.
	stakeOffline := func(store string, stakes int) {
		other := servertest.Start(t, store)
		for x := range stakes {
			other.Stake(t, stake{X: x, Width: 1, Height: 1})
		}
		must(t, other.Stop())
	}

	wantLine("ready 0")
	must(t, s.Stop())
	stakeOffline(store, 2)
	s = servertest.Start(t, store, addr)
	wantLine("staked 1")
	wantLine("staked 2")

	must(t, s.Stop())
	restored := "--store=" + filepath.Join(t.TempDir(), "restored.db")
	stakeOffline(restored, 3)
	servertest.Start(t, restored, addr)
	wantLine("diverged")
}
