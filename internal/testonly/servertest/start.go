package servertest

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"
)

// Root is the top of the checkout.
func Root() string {
	_, thisFile, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(thisFile), "..", "..", "..")
}

// Build builds the server into a directory, and returns its path.
func Build(dir string) (string, error) {
	binary := filepath.Join(dir, "gridstake")
	if runtime.GOOS == "windows" {
		binary += ".exe"
	}
	build := exec.Command("go", "build", "-o", binary, "./cmd/server")
	build.Dir = Root()
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, output)
	}
	return binary, nil
}

var (
	buildDir string
	built    = sync.OnceValues(func() (_ string, err error) {
		// go test reuses a result unless a file that the test looked at has changed. So look at the server's.
		for _, source := range []string{"cmd", "internal", "go.mod"} {
			_ = filepath.WalkDir(filepath.Join(Root(), source), func(path string, _ fs.DirEntry, _ error) error {
				_, err := os.Stat(path)
				return err
			})
		}
		if buildDir, err = os.MkdirTemp("", "gridstake-test-"); err != nil {
			return "", err
		}
		return Build(buildDir)
	})
)

// Main is the TestMain of a package that uses the binary. It removes it afterwards.
func Main(m *testing.M) {
	m.Run()
	_ = os.RemoveAll(buildDir)
}

// Binary returns the path of the server, which it builds once.
func Binary(tb testing.TB) string {
	tb.Helper()
	binary, err := built()
	if err != nil {
		tb.Fatal(err)
	}
	return binary
}

// Start runs a server that is ready, until the test ends. Unless args say otherwise,
// it has a port of its own on loopback and a new journal.
func Start(tb testing.TB, args ...string) *Process {
	tb.Helper()
	p := StartUnready(tb, args...)
	if err := p.AwaitReady(); err != nil {
		tb.Fatal(err)
	}
	return p
}

// StartUnready is Start for a server that only listens so far.
func StartUnready(tb testing.TB, args ...string) *Process {
	tb.Helper()
	cmd := Command(Binary(tb), args...)
	cmd.Dir, cmd.Env = tb.TempDir(), append(cmd.Env, "GRIDSTAKE_ADDR=127.0.0.1:0", "GRIDSTAKE_STORE=gridstake.db")
	p, err := Launch(cmd)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		if tb.Failed() {
			tb.Logf("the log of %s:\n%s", p.URL, p.Log())
		}
		_ = p.Stop() // The test may have ended it already.
	})
	return p
}

// Need returns the path of a program, or skips the test if it is not installed.
func Need(tb testing.TB, program string) string {
	tb.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		tb.Skipf("%s is not installed", program)
	}
	return path
}

// Eventually waits for a condition. Its timeout is no measure of speed, only an end to a test that would hang.
func Eventually(tb testing.TB, what string, holds func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			tb.Fatalf("gave up waiting until %s", what)
		}
	}
}
