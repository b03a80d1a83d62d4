// Package servertest runs the real gridstake binary for tests and benchmarks, and talks to it.
package servertest

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

// A Process is a server that was started, and that logs "addr=" and its address once it listens.
type Process struct {
	Client
	cmd    *exec.Cmd
	exited chan struct{}

	mu  sync.Mutex // guards log
	log bytes.Buffer
}

var listening = regexp.MustCompile(`addr(?:=|":")([^\s"]+)[\s"]`) // in a log of either format

// Command returns a command that no GRIDSTAKE_ variable of the caller's reaches.
func Command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "GRIDSTAKE_") })
	return cmd
}

// Launch starts a server and waits until it listens.
func Launch(cmd *exec.Cmd) (*Process, error) {
	p := &Process{cmd: cmd, exited: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = (*logWriter)(p), (*logWriter)(p)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = cmd.Wait() // Stop reports how it ended
		close(p.exited)
	}()
	err := p.await(func() bool {
		match := listening.FindStringSubmatch(p.Log())
		if match != nil {
			_, port, _ := net.SplitHostPort(match[1])
			p.URL = "http://127.0.0.1:" + port
		}
		return match != nil
	})
	return p, err
}

// AwaitReady waits until /readyz passes.
func (p *Process) AwaitReady() error {
	return p.await(func() bool {
		response, err := p.Try(http.MethodGet, "/readyz", "")
		return err == nil && response.Status == http.StatusOK
	})
}

func (p *Process) await(done func() bool) error {
	for deadline := time.After(2 * time.Minute); !done(); {
		select {
		case <-p.exited:
			return fmt.Errorf("the server ended with %v:\n%s", p.cmd.ProcessState, p.Log())
		case <-deadline:
			p.Kill()
			return fmt.Errorf("gave up waiting for the server:\n%s", p.Log())
		case <-time.After(5 * time.Millisecond):
		}
	}
	return nil
}

type logWriter Process

func (w *logWriter) Write(text []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.log.Write(text)
}

// Log returns all that the server has written so far.
func (p *Process) Log() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.log.String()
}

// PID is the id of the process.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Signal sends a signal.
func (p *Process) Signal(signal os.Signal) error { return p.cmd.Process.Signal(signal) }

// Kill ends the server as kill -9 does, unless it has ended.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill()
	<-p.exited
}

// Stop sends SIGTERM, waits, and fails unless the server then ended well.
func (p *Process) Stop() error {
	transport.CloseIdleConnections() // A server waits 5 seconds for one that was dialled and never used.
	if err := p.Signal(syscall.SIGTERM); err != nil {
		p.Kill()
		return err
	}
	select {
	case <-p.exited:
	case <-time.After(time.Minute):
		p.Kill()
	}
	if !p.cmd.ProcessState.Success() {
		return fmt.Errorf("the server ended with %v:\n%s", p.cmd.ProcessState, p.Log())
	}
	return nil
}

// Memory returns a figure of the process in bytes, such as VmRSS, or VmHWM for its peak. It works only on Linux.
func (p *Process) Memory(figure string) (int64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.PID()))
	_, rest, _ := strings.Cut(string(status), figure+":")
	var kib int64
	_, scanErr := fmt.Sscan(rest, &kib)
	return kib << 10, errors.Join(err, scanErr)
}

// FreePort returns a loopback port for a program that cannot choose its own.
func FreePort() (int, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}
