package main

import (
	"fmt"
	"net/http"
	"os"
	"time"

	"gridstake/internal/testonly/servertest"
)

// startUp has each binary replay a journal once, and then start from the snapshot that it saved.
func startUp(l *lab) {
	claims, journals := l.sizeOf(tenMillion), map[string]string{}
	for _, binary := range l.binaries {
		dir := l.copyOf(tenMillion)
		defer os.RemoveAll(dir)
		journals[binary] = journalIn(dir)
	}
	start := func(binary string) sample { return l.timeStart(binary, journals[binary], claims) }
	replayed, restored := l.once(start), l.repeat(start)
	at := fmt.Sprint(claims, " claims: ")
	figure(at+"a start by replay, seconds", replayed["seconds"])
	figure(at+"a start from a snapshot, seconds", restored["seconds"])
	figure(at+"resident after a replay, bytes a claim", replayed["resident"])
	figure(at+"resident after a start from a snapshot, bytes a claim", restored["resident"])
	figure(at+"live heap, bytes a claim", restored["heap"])
	figure(at+"journal, bytes an event", restored["journal"])
	figure(at+"snapshot, bytes a claim", restored["snapshot"])
}

// timeStart measures from a server's launch until /readyz passes. It leaves a snapshot beside the journal.
func (l *lab) timeStart(binary, journal string, claims int) sample {
	debugAddress := fmt.Sprint("127.0.0.1:", must(servertest.FreePort()))
	started := time.Now()
	s := l.start(binary, journal, "--debug-addr="+debugAddress)
	defer s.remove()
	seconds, resident := time.Since(started).Seconds(), s.residentMiB()*mib
	live := s.metric("gridstake_live_claims")
	if live < float64(claims) {
		failf("the server has %v claims, not %d", live, claims)
	}
	send(servertest.Client{URL: "http://" + debugAddress}, http.MethodGet, "/debug/pprof/heap?gc=1", "") // which collects the garbage
	heap := s.metric("go_memstats_heap_alloc_bytes")
	await(l.ctx, "a snapshot is saved", func() bool {
		_, err := os.Stat(journal + ".snapshot")
		return err == nil
	})
	return sample{
		"seconds": seconds, "resident": resident / live, "heap": heap / live,
		"journal": fileSize(journal) / live, "snapshot": fileSize(journal+".snapshot") / live,
	}
}

func fileSize(path string) float64 { return float64(must(os.Stat(path)).Size()) }
