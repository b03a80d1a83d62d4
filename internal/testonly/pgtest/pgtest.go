// Package pgtest runs a scratch PostgreSQL cluster on loopback, for tests and benchmarks.
package pgtest

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"gridstake/internal/testonly/servertest"
)

// errNotInstalled is why tests that need PostgreSQL skip.
var errNotInstalled = errors.New("PostgreSQL is not installed (on Debian: apt-get install postgresql)")

// A Cluster is a PostgreSQL server with its default durability.
type Cluster struct {
	Port     int
	Password string

	bin, dir  string
	databases atomic.Int32
}

// Start runs a new cluster until the test ends, or skips the test.
func Start(tb testing.TB) *Cluster {
	tb.Helper()
	if testing.Short() {
		tb.Skip("it needs PostgreSQL")
	}
	c, err := New()
	if errors.Is(err, errNotInstalled) {
		tb.Skip(err)
	} else if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(c.Remove)
	return c
}

// New makes a cluster and starts it.
func New() (*Cluster, error) {
	return create(rand.Text(), func(c *Cluster) error {
		_, err := c.run("initdb", "-D", "data", "-U", "gridstake", "--pwfile", "password",
			"-A", "scram-sha-256", "-E", "UTF8", "--no-locale", "--no-sync")
		return err
	})
}

// create starts a cluster whose data directory fill makes.
func create(password string, fill func(*Cluster) error) (c *Cluster, err error) {
	c = &Cluster{Password: password}
	if c.bin, err = findPrograms(); err != nil {
		return nil, err
	}
	if c.Port, err = servertest.FreePort(); err != nil {
		return nil, err
	}
	if c.dir, err = os.MkdirTemp("", "gridstake-postgres-"); err != nil {
		return nil, err
	}
	err = os.WriteFile(filepath.Join(c.dir, "password"), []byte(c.Password), 0o600)
	if err == nil && os.Geteuid() == 0 {
		err = exec.Command("chown", "-R", "nobody", c.dir).Run()
	}
	if err == nil {
		err = fill(c)
	}
	if err == nil {
		err = c.Resume()
	}
	if err != nil {
		c.Remove()
		return nil, err
	}
	return c, nil
}

func findPrograms() (string, error) {
	if debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(debian) > 0 {
		return filepath.Dir(debian[len(debian)-1]), nil
	}
	initdb, err := exec.LookPath("initdb")
	if err != nil {
		return "", errNotInstalled
	}
	return filepath.Dir(initdb), nil
}

func (c *Cluster) command(args ...string) *exec.Cmd {
	if os.Geteuid() == 0 { // PostgreSQL and PgBouncer will not run as root.
		args = append([]string{"setpriv", "--reuid=nobody", "--regid=65534", "--clear-groups"}, args...)
	}
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = c.dir
	return cmd
}

func (c *Cluster) run(program string, args ...string) (string, error) {
	output, err := c.command(append([]string{filepath.Join(c.bin, program)}, args...)...).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", program, err, output)
	}
	return strings.TrimSpace(string(output)), nil
}

// Resume starts the server, and waits until it takes connections.
func (c *Cluster) Resume() error {
	options := fmt.Sprint("-c listen_addresses=127.0.0.1 -c unix_socket_directories= -c max_connections=300 -p ", c.Port)
	_, err := c.run("pg_ctl", "start", "-w", "-D", "data", "-l", "log", "-o", options)
	return err
}

// Crash stops the server at once, so that its next start needs recovery.
func (c *Cluster) Crash() error {
	_, err := c.run("pg_ctl", "stop", "-m", "immediate", "-D", "data")
	return err
}

// CrashOneProcess kills one session's process, after which the server recovers without having stopped.
func (c *Cluster) CrashOneProcess() error {
	// The shell that COPY starts is a child of the session.
	if _, err := c.SQL(c.url("postgres"), "COPY (SELECT) TO PROGRAM 'kill -9 $PPID'"); err == nil {
		return errors.New("the session outlived its kill")
	}
	var err error
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if _, err = c.SQL(c.url("postgres"), "SELECT"); err == nil {
			break
		}
	}
	return err
}

// Remove stops the server and deletes its files.
func (c *Cluster) Remove() {
	_ = c.Crash() // It may be down already.
	_ = os.RemoveAll(c.dir)
}

// NewDatabase returns a superuser's URL of an empty database. The options are those of CREATE DATABASE.
func (c *Cluster) NewDatabase(options ...string) (string, error) {
	name := fmt.Sprint("registry", c.databases.Add(1))
	_, err := c.SQL(c.url("postgres"), "CREATE DATABASE "+name+" "+strings.Join(options, " "))
	return c.url(name), err
}

// Database is NewDatabase for a test.
func (c *Cluster) Database(tb testing.TB) string {
	tb.Helper()
	return c.DatabaseWith(tb, "")
}

// DatabaseWith is Database with options.
func (c *Cluster) DatabaseWith(tb testing.TB, options string) string {
	tb.Helper()
	url, err := c.NewDatabase(options)
	if err != nil {
		tb.Fatal(err)
	}
	return url
}

// AddPlainRole creates the role "plain", which may log in and nothing more.
func (c *Cluster) AddPlainRole(tb testing.TB) {
	tb.Helper()
	if _, err := c.SQL(c.url("postgres"), "CREATE ROLE plain LOGIN PASSWORD '"+c.Password+"'"); err != nil {
		tb.Fatal(err)
	}
}

// AsPlainRole turns a superuser's URL into that role's.
func AsPlainRole(url string) string { return strings.Replace(url, "//gridstake:", "//plain:", 1) }

func (c *Cluster) url(database string) string {
	return fmt.Sprintf("postgres://gridstake:%s@%s/%s?sslmode=disable", c.Password, c.Address(), database)
}

// Address is the cluster's host and port, as its URLs have them.
func (c *Cluster) Address() string { return fmt.Sprint("127.0.0.1:", c.Port) }

// SQL runs statements in the database at a URL, and returns what psql prints for them.
func (c *Cluster) SQL(url, statements string) (string, error) {
	return c.run("psql", "-XAtq", "-v", "ON_ERROR_STOP=1", "-c", statements, url)
}

// StartStandby runs a synchronous standby of c until the test ends. From now on a commit on c waits for it.
// Once promoted, it waits for no standby itself.
func (c *Cluster) StartStandby(tb testing.TB) *Cluster {
	tb.Helper()
	standby, err := create(c.Password, func(standby *Cluster) error {
		_, err := standby.run("pg_basebackup", "-D", "data", "-d", c.url("postgres"),
			"--write-recovery-conf", "--checkpoint=fast", "--no-sync")
		return err
	})
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(standby.Remove)
	for _, statement := range []string{"ALTER SYSTEM SET synchronous_standby_names = '*'", "SELECT pg_reload_conf()"} {
		if _, err := c.SQL(c.url("postgres"), statement); err != nil {
			tb.Fatal(err)
		}
	}
	servertest.Eventually(tb, "the standby is synchronous", func() bool {
		state, _ := c.SQL(c.url("postgres"), "SELECT sync_state FROM pg_stat_replication")
		return state == "sync"
	})
	return standby
}

// Promote makes a standby the primary, and waits until it takes writes.
func (c *Cluster) Promote() error {
	_, err := c.run("pg_ctl", "promote", "-w", "-D", "data")
	return err
}
