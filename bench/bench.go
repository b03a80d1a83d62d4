package main

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gridstake/internal/testonly/pgtest"
	"gridstake/internal/testonly/servertest"
)

// A bench is the benchmark harness: it has the programs under test, and a scratch directory.
type bench struct {
	ctx context.Context
	options
	dir, baselineBinary string
	cluster             *pgtest.Cluster // once a suite has needed it

	// Of the suite that is running:
	binaries []string // the measured one, and then any that it is compared with
	rows     []string
	suite    string
}

func (b *bench) setUp() {
	must(exec.LookPath("wrk"))
	b.dir = must(os.MkdirTemp("", "gridstake-bench-"))
	b.cache = cmp.Or(b.cache, b.dir)
	check(os.WriteFile(b.scriptPath(), loadScript, 0o600))
	if b.against != "" {
		must(exec.LookPath(b.against))
	}
	if b.binary == "" && b.url == "" {
		b.binary = must(servertest.Build(b.dir))
	}
}

func (b *bench) tearDown() {
	if b.cluster != nil {
		b.cluster.Remove()
	}
	_ = os.RemoveAll(b.dir)
}

// begin prepares for a suite, and prints the head of its table.
func (b *bench) begin(s suite) {
	b.suite, b.rows, b.binaries = s.name, s.rows, []string{b.binary}
	if b.against != "" {
		b.binaries = append(b.binaries, b.against)
	}
	printHead(s, len(b.binaries) > 1)
}

// wanted returns the rows of the suite that were chosen.
func wanted[Row named](b *bench, rows []Row) []Row {
	return slices.DeleteFunc(slices.Clone(rows), func(r Row) bool { return !slices.Contains(b.rows, r.rowName()) })
}

// scratch returns a new directory.
func (b *bench) scratch() string { return must(os.MkdirTemp(b.dir, "")) }

// writeLines returns the path of a new file.
func (b *bench) writeLines(lines []string) string {
	path := filepath.Join(b.scratch(), "lines")
	check(os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o600))
	return path
}

// command returns the command line of a gridstake on a store.
func (b *bench) command(binary, store string, flags ...string) []string {
	command := []string{binary, anyPort, "--debug-addr=127.0.0.1:0", "--store=" + store}
	if binary == b.binary {
		command = append(command, strings.Fields(b.serverFlags)...)
	}
	return append(command, flags...)
}

// start starts a gridstake on a store, and waits until it is ready.
func (b *bench) start(binary, store string, flags ...string) *server {
	return startServer(b.command(binary, store, flags...))
}

// startEmpty starts a gridstake on a new journal, which ends with it.
func (b *bench) startEmpty(binary string, flags ...string) *server {
	dir := b.scratch()
	s := b.start(binary, journalIn(dir), flags...)
	s.dir = dir
	return s
}

func journalIn(dir string) string { return filepath.Join(dir, "gridstake.db") }

// newDatabase returns the URL of an empty PostgreSQL database.
// The cluster has no autovacuum, which would go over one run's tables during another's.
func (b *bench) newDatabase() string {
	if b.cluster == nil {
		b.cluster = must(pgtest.New())
		url := must(b.cluster.NewDatabase())
		must(b.cluster.SQL(url, "ALTER SYSTEM SET autovacuum = off"))
		must(b.cluster.SQL(url, "SELECT pg_reload_conf()"))
	}
	return must(b.cluster.NewDatabase())
}

// baseline starts one of the plain handlers.
func (b *bench) baseline(args ...string) *server {
	if b.baselineBinary == "" {
		path := filepath.Join(b.dir, "baseline")
		build := exec.Command("go", "build", "-o", path, "./baseline")
		build.Dir = filepath.Join(servertest.Root(), "bench")
		if output, err := build.CombinedOutput(); err != nil {
			check(fmt.Errorf("go build: %w\n%s", err, output))
		}
		b.baselineBinary = path
	}
	return &server{Process: must(servertest.Launch(exec.Command(b.baselineBinary, args...))), isBaseline: true}
}

// profile starts a CPU profile of -duration, if -profile is set and the server is the measured binary.
// The function that it returns waits for the profile, and saves it as SUITE-ROW-*.pprof.
func (b *bench) profile(s *server, row string) (save func()) {
	if b.profileDir == "" || !slices.Contains(s.command, b.binary) {
		return func() {}
	}
	return background(b.ctx, func(context.Context) {
		profile := send(s.profiler(), http.MethodGet, fmt.Sprint("/profile?seconds=", b.duration.Seconds()), "")
		check(os.MkdirAll(b.profileDir, 0o700))
		path := filepath.Join(b.profileDir, fmt.Sprintf("%s-%s-%d.pprof", b.suite, row, s.PID()))
		check(os.WriteFile(path, []byte(profile), 0o600))
	})
}

// A failure is a panic that ends a suite. Its deferred calls stop its servers, and it prints no more results.
type failure struct{ error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func failf(format string, args ...any) { check(fmt.Errorf(format, args...)) }

// attempt returns the failure that ended some work, if one did.
func attempt(work func()) (err error) {
	defer func() {
		cause := recover()
		if f, isFailure := cause.(failure); isFailure {
			err = f.error
		} else if cause != nil {
			panic(cause)
		}
	}()
	work()
	return nil
}

// background does some work in a goroutine. The function that it returns cancels the work's context, waits for it,
// and fails if it did.
func background(ctx context.Context, work func(context.Context)) (finish func()) {
	ctx, cancel := context.WithCancel(ctx)
	ended := make(chan error, 1)
	go func() { ended <- attempt(func() { work(ctx) }) }()
	return func() {
		cancel()
		check(<-ended)
	}
}

// await polls for a condition, and returns how many seconds it waited.
func await(ctx context.Context, what string, holds func() bool) float64 {
	const timeout = 3 * time.Minute
	started := time.Now()
	for !holds() {
		check(ctx.Err())
		if time.Since(started) > timeout {
			failf("gave up waiting until %s", what)
		}
		time.Sleep(20 * time.Millisecond)
	}
	return time.Since(started).Seconds()
}
