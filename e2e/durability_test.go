//go:build unix

package e2e

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"gridstake/internal/testonly/servertest"
)

func TestKillsLoseNothingAndAFeedSeesEachEventOnce(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	store, r := filepath.Join(t.TempDir(), "j.db"), newRush(t, 3000)
	var followed []servertest.Event
	lastID := "0"
	follow := func(s *servertest.Process, until func() bool) {
		feed, err := s.With("Last-Event-ID", lastID).Follow("/claims/events")
		must(t, err)
		defer feed.Close()
		for !until() {
			e, err := feed.Next()
			must(t, err)
			followed, lastID = append(followed, e), feed.LastID
		}
	}
	for start := range 6 {
		s := servertest.Start(t, "--store", store)
		stop := r.at(32, s)
		for range 2 { // reconnecting in between
			goal := len(followed) + 150
			follow(s, func() bool { return len(followed) == goal })
		}
		r.awaitGrants(100, s)
		if start == 3 {
			must(t, s.Stop())
		}
		s.Kill()
		stop()
	}
	s := servertest.Start(t, "--store", store)
	claims := r.check(s)
	follow(s, func() bool { return len(followed) == len(claims) })
	if !reflect.DeepEqual(followed, s.All(t, "/claims/history?limit=1000").Events) {
		t.Error("the feed differs from the history")
	}

	last := claims[len(claims)-1]
	s.Do(t, http.MethodDelete, fmt.Sprint("/claims/", last.ID), "", 204)
	s.Kill()
	if next := servertest.Start(t, "--store", store).Stake(t, stake{X: -5, Width: 1, Height: 1}); next.ID <= last.ID {
		t.Errorf("claim %d came after claim %d", next.ID, last.ID)
	}
}

func TestSIGTERMAnswersWhatWasAccepted(t *testing.T) {
	t.Parallel()
	store, r := filepath.Join(t.TempDir(), "j.db"), newRush(t, 3000)
	s := servertest.Start(t, "--store", store)
	feed, err := s.Follow("/claims/events?owner=nobody")
	must(t, err)
	defer feed.Close()

	// This request is under way when the signal comes: the server has asked for its body.
	body := stake{X: -5, Width: 1, Height: 1}.String()
	conn, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
	must(t, err)
	defer conn.Close()
	fmt.Fprintf(conn, "POST /claims HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n",
		len(body))
	responses := bufio.NewReader(conn)
	nextStatus := func() int {
		response, err := http.ReadResponse(responses, nil)
		must(t, err)
		response.Body.Close()
		return response.StatusCode
	}
	nextStatus()

	stop := r.at(32, s)
	r.awaitGrants(200, s)
	stopped := make(chan error)
	go func() { stopped <- s.Stop() }()
	if _, err := feed.Next(); err != io.EOF { //nolint:errorlint // a feed that is cut off gives another error
		t.Errorf("the feed should end cleanly, but got %v", err)
	}
	fmt.Fprint(conn, body)
	if got := nextStatus(); got != 201 {
		t.Errorf("the request under way got %d", got)
	}
	must(t, <-stopped)
	stop()

	if _, err := os.Stat(store + "-wal"); err == nil {
		t.Error("a clean stop should leave the whole journal in one file")
	}
	if live := len(r.check(servertest.Start(t, "--store", store))); live != len(r.granted)+1 {
		t.Errorf("%d claims were granted with no response", live-len(r.granted)-1)
	}
}

func TestAFullDiskStopsWritesUntilThereIsSpace(t *testing.T) {
	t.Parallel()
	prlimit := servertest.Need(t, "prlimit")
	store, r := filepath.Join(t.TempDir(), "j.db"), newRush(t, 100_000)
	s := servertest.Start(t, "--store", store)
	limitFiles := func(size string) {
		must(t, exec.Command(prlimit, "--pid", fmt.Sprint(s.PID()), "--fsize="+size+":").Run())
	}
	limitFiles("200000")
	stop := r.at(8, s)
	servertest.Eventually(t, "the journal is failing", func() bool {
		response, _ := s.Try(http.MethodPost, "/claims", stake{X: -5, Width: 1, Height: 1}.String())
		return strings.Contains(response.Body, "its journal is failing")
	})
	stop()
	s.Post(t, "/claims", stake{X: -9, Width: 1, Height: 1}.String(), 503)
	s.Do(t, http.MethodGet, "/readyz", "", 503)
	run(t, 1, "not ready", "healthcheck", "--addr", strings.TrimPrefix(s.URL, "http://"))
	for _, read := range []string{"/healthz", "/claims/last", "/claims/history"} {
		s.Get(t, read)
	}
	r.check(s)
	if s.Metric(t, `gridstake_claims_total{outcome="failed"}`) < 2 {
		t.Error("the failed stakes were not counted")
	}

	limitFiles("unlimited")
	must(t, s.AwaitReady())
	stop = r.at(8, s)
	r.awaitGrants(100, s)
	s.Kill()
	stop()
	r.check(servertest.Start(t, "--store", store))
}

func TestAServerWhoseFolderIsGoneGrantsNothingUntilItIsBack(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	store := filepath.Join(folder, "j.db")
	s := servertest.Start(t, "--store", store)
	first := s.Stake(t, stake{Width: 1, Height: 1})
	must(t, os.Rename(folder, folder+" moved"))
	s.Post(t, "/claims", stake{X: 1, Width: 1, Height: 1}.String(), 503)
	s.Do(t, http.MethodGet, "/readyz", "", 503)
	s.Get(t, first.Path())
	awaitLog(t, s, "deleted, moved or replaced")

	must(t, os.Rename(folder+" moved", folder))
	must(t, s.AwaitReady())
	second := s.Stake(t, stake{X: 1, Width: 1, Height: 1})
	s.Kill()
	servertest.Start(t, "--store", store).Get(t, second.Path())
}

func TestAServerThatStartsOnAFullDiskServesReads(t *testing.T) {
	t.Parallel()
	prlimit, store := servertest.Need(t, "prlimit"), filepath.Join(t.TempDir(), "j.db")
	s := servertest.Start(t, "--store", store)
	granted := s.Stake(t, stake{Width: 1, Height: 1})
	must(t, s.Stop())
	for range 2 { // The second start meets the files that the first had no space to fill.
		cmd := servertest.Command(prlimit, "--fsize=0", servertest.Binary(t), "--addr=127.0.0.1:0", "--store", store)
		s, err := servertest.Launch(cmd)
		must(t, err)
		t.Cleanup(s.Kill)
		servertest.Eventually(t, "the claim is served", func() bool {
			return status(s.Client, http.MethodGet, fmt.Sprint("/claims/", granted.ID), "") == 200
		})
		s.Post(t, "/claims", stake{X: 5, Width: 1, Height: 1}.String(), 503)
		s.Kill()
	}
	servertest.Start(t, "--store", store).Stake(t, stake{X: 5, Width: 1, Height: 1})
}

func TestAPlainCopyOfAnIdleServersFileHasEveryClaim(t *testing.T) {
	t.Parallel()
	store, copied := filepath.Join(t.TempDir(), "j.db"), filepath.Join(t.TempDir(), "copy.db")
	s := servertest.Start(t, "--store", store)
	for x := range 200 {
		s.Stake(t, stake{X: x, Width: 1, Height: 1})
	}
	servertest.Eventually(t, "a copy has them all", func() bool {
		s.Post(t, "/claims", stake{Width: 2, Height: 2}.String(), 409) // A server that only rejects is idle too.
		must(t, exec.Command("cp", store, copied).Run())
		verdict, _ := servertest.Command(servertest.Binary(t), "verify", "--store", copied).Output()
		return strings.Contains(string(verdict), "200 events are sound")
	})
}

func TestAServerRejectsAJournalThatItCannotTrust(t *testing.T) {
	t.Parallel()
	store := filepath.Join(t.TempDir(), "j.db")
	s := servertest.Start(t, "--store", store)
	run(t, 1, "in use by another gridstake", "--store", store)
	s.Stake(t, stake{Width: 1, Height: 1, Owner: "the first owner"})
	s.Stake(t, stake{X: 1, Width: 1, Height: 1})
	s.Kill()

	rejectedUntouched := func(path, words string, corrupt func([]byte) []byte) {
		t.Helper()
		valid, err := os.ReadFile(path)
		must(t, err)
		corrupted := corrupt(bytes.Clone(valid))
		must(t, os.WriteFile(path, corrupted, 0o600))
		run(t, 1, words, "--store", store)
		if after, _ := os.ReadFile(path); !bytes.Equal(after, corrupted) {
			t.Errorf("%s was changed", path)
		}
		must(t, os.WriteFile(path, valid, 0o600))
	}
	flip := func(data []byte) []byte { return bytes.Replace(data, []byte("first owner"), []byte("first ownes"), 1) }
	rejectedUntouched(store+"-wal", "delete "+store+".lock to accept the loss", flip)
	must(t, servertest.Start(t, "--store", store).Stop())
	rejectedUntouched(store, "event 1 is missing or does not match its checksum", flip)
	rejectedUntouched(store, "not a gridstake journal", func([]byte) []byte { return []byte("my notes") })
}
