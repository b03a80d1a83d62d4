// Package deploy_test runs the files in this folder with the real programs, on loopback.
// It changes only addresses, paths and the rate of scrapes in them.
package deploy_test

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"go.yaml.in/yaml/v3"

	"gridstake/internal/testonly/servertest"
)

func TestMain(m *testing.M) { servertest.Main(m) }

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func readYAML[T any](t *testing.T, path string) (value T) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(read(t, path)), &value); err != nil {
		t.Fatalf("%s: %v", path, err)
	}
	return value
}

func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// substitute replaces a string that must be there.
func substitute(t *testing.T, text, old, replacement string) string {
	t.Helper()
	if !strings.Contains(text, old) {
		t.Fatalf("%q is not in:\n%s", old, text)
	}
	return strings.ReplaceAll(text, old, replacement)
}

const secret = "a-secret-that-is-long-enough-for-hs256"

// token returns what the token command prints for some flags.
func token(t *testing.T, flags ...string) string {
	t.Helper()
	args := append([]string{"token", "--jwt-secret", secret}, flags...)
	output, err := servertest.Command(servertest.Binary(t), args...).Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(string(output))
}

func hostOf(url string) string { return strings.TrimPrefix(url, "http://") }

func freeAddress(t *testing.T) string {
	t.Helper()
	port, err := servertest.FreePort()
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprint("127.0.0.1:", port)
}

// daemon runs a command until the test ends, and waits until it listens at an address.
func daemon(t *testing.T, address string, cmd *exec.Cmd) servertest.Client {
	t.Helper()
	var log bytes.Buffer // read only once the command has exited
	cmd.Stdout, cmd.Stderr = &log, &log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM) // A kill would leave nginx's workers behind.
		if <-exited; t.Failed() {
			t.Logf("the log of %s:\n%s", cmd.Path, &log)
		}
	})
	servertest.Eventually(t, cmd.Path+" listens", func() bool {
		select {
		case <-exited:
			t.Fatalf("%s ended with %v", cmd.Path, cmd.ProcessState)
		default:
		}
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
	return servertest.Client{URL: "http://" + address}
}
