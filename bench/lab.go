package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gridstake/internal/testonly/pgtest"
	"gridstake/internal/testonly/servertest"
)

// A lab has the programs under test, and a scratch directory.
type lab struct {
	ctx context.Context
	options
	dir, yardstickBinary string
	cluster              *pgtest.Cluster // once a suite has needed it

	// Of the suite that is running:
	binaries []string // the measured one, and then any that it is compared with
	rows     []string
}

func (l *lab) setUp() {
	must(exec.LookPath("wrk"))
	l.dir = must(os.MkdirTemp("", "gridstake-bench-"))
	l.cache = cmp.Or(l.cache, l.dir)
	check(os.WriteFile(l.scriptPath(), loadScript, 0o600))
	if l.against != "" {
		must(exec.LookPath(l.against))
	}
	if l.binary == "" && l.url == "" {
		l.binary = must(servertest.Build(l.dir))
	}
}

func (l *lab) tearDown() {
	if l.cluster != nil {
		l.cluster.Remove()
	}
	_ = os.RemoveAll(l.dir)
}

// begin makes the lab ready for a suite, and prints the head of its table.
func (l *lab) begin(s suite) {
	l.rows, l.binaries = s.rows, []string{l.binary}
	if s.compares && l.against != "" {
		l.binaries = append(l.binaries, l.against)
	}
	printHead(s, len(l.binaries) > 1)
}

// wanted returns the rows of the suite that were chosen.
func wanted[Row named](l *lab, rows []Row) []Row {
	return slices.DeleteFunc(slices.Clone(rows), func(r Row) bool { return !slices.Contains(l.rows, r.rowName()) })
}

// scratch returns a new directory.
func (l *lab) scratch() string { return must(os.MkdirTemp(l.dir, "")) }

// writeLines returns the path of a new file.
func (l *lab) writeLines(lines []string) string {
	path := filepath.Join(l.scratch(), "lines")
	check(os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o600))
	return path
}

// start starts a gridstake on a store, and waits until it is ready.
func (l *lab) start(binary, store string, flags ...string) *server {
	flags = append(flags, "--addr=127.0.0.1:0", "--store="+store)
	if binary == l.binary {
		flags = append(strings.Fields(l.serverFlags), flags...)
	}
	s := &server{Process: must(servertest.Launch(servertest.Command(binary, flags...)))}
	check(s.AwaitReady())
	return s
}

// startEmpty starts a gridstake on a new journal, which ends with it.
func (l *lab) startEmpty(binary string, flags ...string) *server {
	dir := l.scratch()
	s := l.start(binary, journalIn(dir), flags...)
	s.dir = dir
	return s
}

func journalIn(dir string) string { return filepath.Join(dir, "gridstake.db") }

// newDatabase returns the URL of an empty PostgreSQL database.
// The cluster has no autovacuum, which would go over one run's tables during another's.
func (l *lab) newDatabase() string {
	if l.cluster == nil {
		l.cluster = must(pgtest.New())
		url := must(l.cluster.NewDatabase())
		must(l.cluster.SQL(url, "ALTER SYSTEM SET autovacuum = off"))
		must(l.cluster.SQL(url, "SELECT pg_reload_conf()"))
	}
	return must(l.cluster.NewDatabase())
}

// yardstick starts one of the plain handlers.
func (l *lab) yardstick(args ...string) *server {
	if l.yardstickBinary == "" {
		path := filepath.Join(l.dir, "yardstick")
		build := exec.Command("go", "build", "-o", path, "./yardstick")
		build.Dir = filepath.Join(servertest.Root(), "bench")
		if output, err := build.CombinedOutput(); err != nil {
			check(fmt.Errorf("go build: %w\n%s", err, output))
		}
		l.yardstickBinary = path
	}
	return &server{Process: must(servertest.Launch(exec.Command(l.yardstickBinary, args...))), isYardstick: true}
}

// A failure unwinds a suite, whose deferred calls then stop its servers. None of its figures is worth printing after one.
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
	const patience = 3 * time.Minute
	started := time.Now()
	for !holds() {
		check(ctx.Err())
		if time.Since(started) > patience {
			failf("gave up waiting until %s", what)
		}
		time.Sleep(20 * time.Millisecond)
	}
	return time.Since(started).Seconds()
}
