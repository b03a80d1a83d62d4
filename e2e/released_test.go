//go:build unix

package e2e

import (
	"net/http"
	"os/exec"
	"path/filepath"
	"testing"

	"gridstake/internal/testonly/servertest"
)

// This file only serves answers_test.go.

// A release is an older binary.
type release struct {
	commit string
	format int // the newest that it reads
	binary string
}

var releases = []release{
	{commit: "ef0d6dece82c08826be262e470b8795b4ca293ad", format: 1},
	{commit: "0656df4703b7df9ec73222d4dc7e18b8578d3c8e", format: 2},
}

// build skips the test in a checkout that lacks the history or the modules.
func (old *release) build(t *testing.T) {
	t.Helper()
	git, tar, dir := servertest.Need(t, "git"), servertest.Need(t, "tar"), t.TempDir()
	step := func(fail func(string, ...any), program string, args ...string) {
		cmd := exec.Command(program, args...)
		cmd.Dir = dir
		if output, err := cmd.CombinedOutput(); err != nil {
			fail("the release cannot be built: %s: %v\n%s", cmd, err, output)
		}
	}
	step(t.Skipf, git, "-C", servertest.Root(), "archive", "-o", filepath.Join(dir, "source.tar"), old.commit)
	step(t.Fatalf, tar, "-xf", "source.tar")
	step(t.Skipf, "go", "list", "-deps", "./cmd/server")
	step(t.Fatalf, "go", "build", "-ldflags=-w", "-o", "released", "./cmd/server")
	old.binary = filepath.Join(dir, "released")
}

func (old release) start(t *testing.T, store string) *servertest.Process {
	t.Helper()
	s, err := servertest.Launch(servertest.Command(old.binary, "--addr=127.0.0.1:0", "--store", store))
	must(t, err)
	t.Cleanup(s.Kill)
	must(t, s.AwaitReady())
	return s
}

func TestBesideEachRelease(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds older releases")
	}
	t.Parallel()
	for _, old := range releases {
		t.Run(old.commit[:7], func(t *testing.T) {
			old.build(t)
			t.Run("its flags and metrics are still there", old.keepsNames)
			old.answersAlike(t, filepath.Join(t.TempDir(), "j.db"), filepath.Join(t.TempDir(), "j.db"))
		})
	}
}

// expect sends a request to a server whose replies need not fit today's spec.
func expect(t *testing.T, s *servertest.Process, method, path, body string, want int) servertest.Reply {
	t.Helper()
	reply, err := s.Try(method, path, body)
	if err != nil || reply.Status != want {
		t.Fatalf("%s %s: %d %s, %v", method, path, reply.Status, reply.Body, err)
	}
	return reply
}

// useItsFormat has a server make each kind of change that the release knows.
func (old release) useItsFormat(t *testing.T, s *servertest.Process, asteroid string) {
	t.Helper()
	mine := stake{Width: 1, Height: 1, Asteroid: asteroid, Owner: "Zoë"}
	stakeMine := func() string {
		return servertest.Decode[claim](t, expect(t, s, http.MethodPost, "/claims", mine.String(), 201)).Path()
	}
	expect(t, s, http.MethodPut, "/asteroids/"+asteroid,
		`{"opens_at":"2020-01-01T00:00:00.123456789Z","max_side":9,"allow_overlaps":true}`, 201)
	expect(t, s, http.MethodDelete, stakeMine(), "", 204)
	stakeMine()
	if old.format == 1 {
		return
	}
	expect(t, s, http.MethodPatch, "/asteroids/"+asteroid, `{"hold_seconds":3600}`, 200)
	mine.X, mine.Ref = 5, `order "№1"`
	held := stakeMine()
	expect(t, s, http.MethodPost, held+"/confirm", "", 200)
	expect(t, s, http.MethodPost, held+"/transfer", `{"owner":"bo"}`, 201)
	mine.X, mine.Ref = 7, "unpaid"
	stakeMine()
}
