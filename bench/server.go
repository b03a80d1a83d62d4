package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"gridstake/internal/testonly/servertest"
)

const mib = 1 << 20

// A server is a gridstake or a baseline that the benchmark started.
type server struct {
	*servertest.Process
	isBaseline bool
	command    []string // of a gridstake
	dir        string   // that is removed with it, if any
}

const anyPort = "--addr=127.0.0.1:0"

// launch starts a gridstake that also serves requests through nginx without a token. That setting is a variable,
// since a binary that lacks the flag ignores it.
func launch(command []string) (*servertest.Process, error) {
	cmd := servertest.Command(command[0], command[1:]...)
	cmd.Env = append(cmd.Env, "GRIDSTAKE_NO_AUTH_HOST=127.0.0.1")
	return servertest.Launch(cmd)
}

// startServer starts a gridstake, and waits until it is ready.
func startServer(command []string) *server {
	s := &server{Process: must(launch(command)), command: command}
	check(s.AwaitReady())
	return s
}

// restart kills a gridstake and starts it again on the same port. It does not wait until it is ready.
func (s *server) restart() error {
	s.Kill()
	command := slices.Clone(s.command)
	command[slices.Index(command, anyPort)] = "--addr=" + s.address()
	restarted, err := launch(command)
	s.Process = cmp.Or(restarted, s.Process)
	return err
}

// remove kills the server, and deletes its journal if that was its own.
func (s *server) remove() {
	s.Kill()
	_ = os.RemoveAll(s.dir)
}

var (
	loggedErrors = regexp.MustCompile(`(level=ERROR|ERROR ).*`)
	profilerURL  = regexp.MustCompile(`http://\S+/debug/pprof`)
)

func (s *server) requireNoErrors() {
	if logged := loggedErrors.FindString(s.Log()); logged != "" {
		failf("%s: %s", s.URL, logged)
	}
}

// profiler returns a client of a gridstake's /debug/pprof.
func (s *server) profiler() servertest.Client {
	return servertest.Client{URL: profilerURL.FindString(s.Log())}
}

func (s *server) address() string { return strings.TrimPrefix(s.URL, "http://") }

// metric returns the value of a series, which must exist.
func (s *server) metric(series string) float64 {
	value, found := servertest.ParseMetric(send(s.Client, http.MethodGet, "/metrics", ""), series)
	if !found {
		failf("/metrics lacks %s", series)
	}
	return value
}

// stakes counts those that have had some outcome. A baseline counts none.
func (s *server) stakes(outcome string) float64 {
	if s.isBaseline {
		return 0
	}
	return s.metric(fmt.Sprintf("gridstake_claims_total{outcome=%q}", outcome))
}

// awaitIdle waits until the stakes that wrk left behind have been decided.
func (s *server) awaitIdle() {
	const pause = 100 * time.Millisecond
	if s.isBaseline { // which has no metrics
		time.Sleep(2 * pause)
		return
	}
	for last := -1.0; ; time.Sleep(pause) {
		decided := s.metric("gridstake_batch_size_sum")
		if decided == last && s.metric("gridstake_queue_depth") == 0 {
			return
		}
		last = decided
	}
}

// cpuSeconds is the time that the process has run so far, in user and kernel mode.
func (s *server) cpuSeconds() float64 {
	const userTime, systemTime, ticksPerSecond = 11, 12, 100 // The fields are counted from the one after the name.
	stat := string(must(os.ReadFile(fmt.Sprintf("/proc/%d/stat", s.PID()))))
	fields := strings.Fields(stat[strings.LastIndex(stat, ")")+1:])
	return float64(must(strconv.Atoi(fields[userTime]))+must(strconv.Atoi(fields[systemTime]))) / ticksPerSecond
}

func (s *server) residentMiB() float64 { return float64(must(s.Memory("VmRSS"))) / mib }
func (s *server) peakMiB() float64     { return float64(must(s.Memory("VmHWM"))) / mib }

// send makes a request that must succeed, and returns the body of its response.
func send(c servertest.Client, method, path, body string) string {
	response := must(c.Try(method, path, body))
	if response.Status >= http.StatusMultipleChoices {
		failf("%s %s: %d %.300s", method, path, response.Status, response.Body)
	}
	return response.Body
}

// get returns the JSON of a path.
func get[T any](c servertest.Client, path string) (value T) {
	check(json.Unmarshal([]byte(send(c, http.MethodGet, path, "")), &value))
	return value
}

// timePost returns the milliseconds from sending a request to the last byte of its response, which must be a 200.
func timePost(c servertest.Client, path, body string) float64 {
	started := time.Now()
	response, err := c.Open(http.MethodPost, path, body)
	check(err)
	defer response.Body.Close()
	for buffer := make([]byte, 256<<10); err == nil; {
		_, err = response.Body.Read(buffer)
	}
	if err != io.EOF || response.StatusCode != http.StatusOK { //nolint:errorlint // a reader returns io.EOF itself
		failf("POST %s: %s, %w", path, response.Status, err)
	}
	return milliseconds(time.Since(started))
}

func milliseconds(d time.Duration) float64 { return 1e3 * d.Seconds() }
