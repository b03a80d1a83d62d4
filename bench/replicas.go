package main

import (
	"errors"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"gridstake/internal/testonly/servertest"
)

// databaseRoundTrip is how far away the replicas' database is.
const databaseRoundTrip = 5 * time.Millisecond

// The figures of a failover.
const (
	resumed   = "seconds from the kill until a new stake is granted"
	lost      = "stakes that got 503"
	sentTwice = "stakes that were granted and then sent again"
)

func replicas(b *bench) {
	r := b.interleave(b.rushOnReplicas(1), b.rushOnReplicas(3))
	one, three := r[0], r[1]
	ratio("three replicas / one", three[rate], one[rate], rate)
	figure("three replicas: "+p99, three[p99])
	for _, name := range []string{resumed, lost, sentTwice} {
		figure("when the one that takes changes is killed: "+name, three[name])
	}
}

func (b *bench) rushOnReplicas(n int) variant {
	return func(binary string) sample {
		store := b.newDatabase()
		distant := delayingProxy(b.cluster.Address(), databaseRoundTrip/2)
		defer distant.Close()
		store = strings.Replace(store, b.cluster.Address(), distant.Addr().String(), 1)
		servers := make([]*server, n)
		for i := range servers {
			servers[i] = b.start(binary, store, "--trusted-proxy=127.0.0.1")
			defer servers[i].remove()
		}
		url, stop := b.startNginx(servers...)
		defer stop()
		b.warmUp(randomStakes, url, servers...)
		figures := b.rush(strconv.Itoa(n), randomStakes, url, servers...)
		requireGrants(servers...)
		if n > 1 {
			b.failOver(url, servers, figures)
		}
		return figures
	}
}

// failOver kills the replica that has granted the most, a second into another rush.
func (b *bench) failOver(url string, servers []*server, figures sample) {
	var granted []float64
	for _, s := range servers {
		granted = append(granted, s.stakes("granted"))
	}
	what := randomStakes
	what.countStatuses = true
	wait := b.startWrk(url, connections, time.Second+b.duration, what)
	time.Sleep(time.Second)
	servers[slices.Index(granted, slices.Max(granted))].Kill()
	x := 0
	figures[resumed] = await(b.ctx, "a stake is granted", func() bool {
		x++
		body := servertest.Stake{X: x, Y: -1, Width: 1, Height: 1}.String()
		response, err := servertest.Client{URL: url}.Try(http.MethodPost, "/claims", body)
		return err == nil && response.Status == http.StatusCreated
	})
	statuses := wait().Statuses
	figures[lost] = statuses[http.StatusServiceUnavailable]
	figures[sentTwice] = statuses[http.StatusOK] // the status of an idempotent retry, which wrk never sends
}

var (
	replicaAddress = regexp.MustCompile(`10\.213\.0\.1[123]:8080`)
	nginxAddress   = regexp.MustCompile(`(?:server|listen) (\S*\d)[ ;]`)
)

// startNginx runs deploy/nginx.conf in front of some servers, with only its addresses and paths changed.
// If there are fewer than three, they stand in for the rest.
func (b *bench) startNginx(servers ...*server) (url string, stop func()) {
	dir := b.scratch()
	check(errors.Join(os.Chmod(b.dir, 0o711), os.Chmod(dir, 0o711))) // Under root, the workers are another user.
	address := "127.0.0.1:" + strconv.Itoa(must(servertest.FreePort()))
	config := string(must(os.ReadFile(filepath.Join(servertest.Root(), "deploy", "nginx.conf"))))
	config = strings.NewReplacer("/tmp/", dir+"/", "listen 8080", "listen "+address).Replace(config)
	for i, replica := range slices.Compact(slices.Sorted(slices.Values(replicaAddress.FindAllString(config, -1)))) {
		config = strings.ReplaceAll(config, replica, servers[i%len(servers)].address())
	}
	for _, found := range nginxAddress.FindAllStringSubmatch(config, -1) {
		if !strings.HasPrefix(found[1], "127.0.0.1:") {
			failf("deploy/nginx.conf names %s, which the benchmark cannot move to loopback", found[1])
		}
	}
	path := b.writeLines([]string{config})
	if output, err := exec.Command("nginx", "-e", "stderr", "-t", "-c", path).CombinedOutput(); err != nil {
		failf("nginx: %w\n%s", err, output)
	}
	nginx := exec.Command("nginx", "-e", "stderr", "-g", "daemon off;", "-c", path)
	check(nginx.Start())
	stop = func() {
		_ = nginx.Process.Signal(syscall.SIGTERM) // A kill would leave its workers behind.
		_ = nginx.Wait()
	}
	await(b.ctx, "nginx listens", func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
	return "http://" + address, stop
}

// delayingProxy passes its connections on to an address, with a delay in each direction.
func delayingProxy(address string, delay time.Duration) net.Listener {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			server, err := net.Dial("tcp", address)
			if err != nil {
				_ = client.Close()
				continue
			}
			go relay(server, client, delay)
			go relay(client, server, delay)
		}
	}()
	return listener
}

// relay copies bytes with added latency. The delays of consecutive packets overlap, so bandwidth is not limited.
func relay(to, from net.Conn, delay time.Duration) {
	type packet struct {
		data []byte
		due  time.Time
	}
	wire := make(chan packet, 1024)
	defer close(wire)
	go func() {
		defer to.Close()
		for p := range wire {
			time.Sleep(time.Until(p.due))
			_, _ = to.Write(p.data) // The relay in the other direction sees a broken connection too, and ends this one.
		}
	}()
	for buffer := make([]byte, 64<<10); ; {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		wire <- packet{slices.Clone(buffer[:n]), time.Now().Add(delay)}
	}
}
