package pgtest

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gridstake/internal/testonly/servertest"
)

// A Pooler is a PgBouncer in front of all the databases of a cluster.
type Pooler struct {
	cluster *Cluster
	address string
}

// poolerConfig gives successive transactions different sessions, and does not wait long for a database to come back.
const poolerConfig = `[databases]
* = host=127.0.0.1 port=%d
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = scram-sha-256
auth_file = %s
server_round_robin = 1
server_login_retry = 0.1
pool_mode = %s
%s
`

// StartPooler runs PgBouncer in some mode until the test ends, or skips the test.
// The settings are further lines of its configuration.
func (c *Cluster) StartPooler(tb testing.TB, mode string, settings ...string) *Pooler {
	tb.Helper()
	program, err := exec.LookPath("/usr/sbin/pgbouncer") // where Debian has it, off a user's PATH
	if err != nil {
		program = servertest.Need(tb, "pgbouncer")
	}
	port, err := servertest.FreePort()
	if err != nil {
		tb.Fatal(err)
	}
	name := filepath.Join(c.dir, fmt.Sprint("pooler-", port))
	users := fmt.Appendf(nil, "\"gridstake\" %[1]q\n\"plain\" %[1]q\n", c.Password)
	config := fmt.Appendf(nil, poolerConfig, c.Port, port, name+".users", mode, strings.Join(settings, "\n"))
	err = errors.Join(os.WriteFile(name+".users", users, 0o644), os.WriteFile(name+".ini", config, 0o644))
	if err != nil {
		tb.Fatal(err)
	}
	var log strings.Builder
	cmd := c.command(program, name+".ini")
	cmd.Stderr = &log
	if err := cmd.Start(); err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		if tb.Failed() {
			tb.Logf("the end of PgBouncer's log:\n%s", log.String()[max(log.Len()-2000, 0):])
		}
	})
	p := &Pooler{cluster: c, address: fmt.Sprint("127.0.0.1:", port)}
	servertest.Eventually(tb, "PgBouncer listens", func() bool {
		conn, err := net.Dial("tcp", p.address)
		return err == nil && conn.Close() == nil
	})
	return p
}

// Through turns a URL of the cluster into one of the pooler.
func (p *Pooler) Through(url string) string {
	return strings.Replace(url, p.cluster.Address(), p.address, 1)
}
