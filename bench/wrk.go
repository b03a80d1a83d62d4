package main

import (
	_ "embed"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

//go:embed load.lua
var loadScript []byte

// A load is what wrk measured.
type load struct {
	perSecond float64
	p99       float64 // milliseconds
	refused   float64 // the share of replies that were 400 or above
}

// wrk loads servers at once, with some connections in all, as the arguments of load.lua say.
// The p99 is the worst server's.
func (l *lab) wrk(urls []string, connections int, duration time.Duration, args ...string) (total load) {
	script := filepath.Join(l.dir, "load.lua")
	check(os.WriteFile(script, loadScript, 0o600))
	runs, outputs := make([]*exec.Cmd, len(urls)), make([]strings.Builder, len(urls))
	for i, url := range urls {
		runs[i] = exec.CommandContext(l.ctx, "wrk", append([]string{
			"-t1", fmt.Sprint("-c", connections/len(urls)), fmt.Sprint("-d", int(duration.Seconds())), "--timeout=30",
			"-s", script, url, "--", fmt.Sprint(rand.Int32()),
		}, args...)...)
		runs[i].Stdout, runs[i].Stderr = &outputs[i], os.Stderr
		check(runs[i].Start())
	}
	for i, run := range runs {
		check(run.Wait())
		var one load
		var broken int
		_, result, _ := strings.Cut(outputs[i].String(), "RESULT")
		must(fmt.Sscan(result, &one.perSecond, &one.p99, &one.refused, &broken))
		if broken > 0 || one.perSecond == 0 {
			check(fmt.Errorf("wrk got no replies, or lost connections:\n%s", &outputs[i]))
		}
		total = load{total.perSecond + one.perSecond, max(total.p99, one.p99), total.refused + one.refused/float64(len(urls))}
	}
	return total
}
