package main

import (
	"path/filepath"
	"time"
)

const connections = 256

// The figures of every rush.
const (
	rate = "claims a second"
	p99  = "p99 latency, ms"
	cpu  = "the server's CPU, µs a claim"
)

// warmUp sends a second of a load to a URL, and lets the servers behind it answer what that left in their queues.
func (l *lab) warmUp(what stakes, url string, servers ...*server) {
	requireReplies(l.startWrk(url, connections, time.Second, what)())
	for _, s := range servers {
		s.awaitQuiet()
	}
}

// rush sends a load to a URL, and measures the servers behind it. Their speed must not be that of turning stakes away.
func (l *lab) rush(what stakes, url string, servers ...*server) sample {
	before := total(servers, (*server).cpuSeconds)
	t := requireReplies(l.startWrk(url, connections, l.duration, what)())
	spent, granted := total(servers, (*server).cpuSeconds)-before, (t.Replies-t.Refused)*float64(what.plots)
	for _, s := range servers {
		if logged := loggedErrors.FindString(s.Log()); logged != "" {
			failf("%s: %s", s.URL, logged)
		}
	}
	if t.Refused > t.Replies/100 { // A few random plots do overlap.
		failf("%v of %v requests were refused", t.Refused, t.Replies)
	}
	return sample{rate: granted / t.Seconds, p99: t.P99, cpu: 1e6 * spent / granted}
}

func total(servers []*server, measure func(*server) float64) (sum float64) {
	for _, s := range servers {
		sum += measure(s)
	}
	return sum
}

// requireGrants asks the servers what became of their stakes, since wrk takes any reply to a batch for a success.
// That takes time, so it comes after all else that is measured.
func requireGrants(servers ...*server) {
	stakes := func(outcome string) float64 {
		return total(servers, func(s *server) float64 { return s.stakes(outcome) })
	}
	if lost, refused := stakes("shed")+stakes("failed"), stakes("refused"); lost > 0 || refused > stakes("granted")/100 {
		failf("%v stakes were shed or failed, and %v were refused", lost, refused)
	}
}

// rushOn warms a new server up, rushes it, and removes it.
func (l *lab) rushOn(s *server, what stakes) sample {
	defer s.remove()
	l.warmUp(what, s.URL, s)
	figures := l.rush(what, s.URL, s)
	requireGrants(s)
	return figures
}

func (l *lab) gridstakeRush(what stakes) contender {
	return func(binary string) sample { return l.rushOn(l.startEmpty(binary), what) }
}

// A rival is another way to grant the plots of a bare rush.
type rival struct {
	row
	rush func(*lab) sample
}

var rivals = []rival{
	{row{"append", "a handler that appends and syncs"}, func(l *lab) sample {
		return l.rushOn(l.yardstick("append", filepath.Join(l.dir, "appended")), randomStakes)
	}},
	{row{"postgres", "a handler over PostgreSQL"}, func(l *lab) sample {
		return l.rushOn(l.yardstick("postgres", l.newDatabase()), randomStakes)
	}},
	{row{"replica", "gridstake on PostgreSQL"}, func(l *lab) sample {
		return l.rushOn(l.start(l.binary, l.newDatabase()), randomStakes)
	}},
	{row{"carts", "transactions of three plots"}, func(l *lab) sample {
		return l.rushOn(l.startEmpty(l.binary), randomStakes.together("transaction", 3))
	}},
	{row{"batches", "batches of 64"}, func(l *lab) sample { // All of them fit in the default --max-pending.
		return l.rushOn(l.startEmpty(l.binary), randomStakes.together("batch", 64))
	}},
}

func bareRush(l *lab) {
	chosen, contenders := wanted(l, rivals), []contender{l.gridstakeRush(randomStakes)}
	for _, r := range chosen {
		contenders = append(contenders, func(string) sample { return r.rush(l) })
	}
	all := l.interleave(contenders...)
	bare := all[0]
	figure("the bare rush: "+rate, bare[rate])
	figure("the bare rush: "+cpu, bare[cpu])
	for i, r := range chosen {
		ratio(r.about+" / the bare rush", all[i+1][rate], bare[rate], rate)
		ratio("the bare rush / "+r.about, bare[rate], all[i+1][rate], rate)
	}
}
