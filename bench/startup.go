package main

import (
	"fmt"
	"net/http"
	"os"
	"time"
)

// startUp has each binary replay a journal once, and then start from the snapshot that it saved.
func startUp(b *bench) {
	claims, journals := b.sizeOf(tenMillion), map[string]string{}
	for _, binary := range b.binaries {
		dir := b.copyOf(tenMillion)
		defer os.RemoveAll(dir)
		journals[binary] = journalIn(dir)
	}
	start := func(binary string) sample { return b.timeStart(binary, journals[binary], claims) }
	replayed, restored := b.once(start), b.repeat(start)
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
func (b *bench) timeStart(binary, journal string, claims int) sample {
	started := time.Now()
	s := b.start(binary, journal)
	defer s.remove()
	seconds, resident := time.Since(started).Seconds(), s.residentMiB()*mib
	live := s.metric("gridstake_live_claims")
	if live < float64(claims) {
		failf("the server has %v claims, not %d", live, claims)
	}
	send(s.profiler(), http.MethodGet, "/heap?gc=1", "") // which collects the garbage
	heap := s.metric("go_memstats_heap_alloc_bytes")
	await(b.ctx, "a snapshot is saved", func() bool {
		_, err := os.Stat(journal + ".snapshot")
		return err == nil
	})
	return sample{
		"seconds": seconds, "resident": resident / live, "heap": heap / live,
		"journal": fileSize(journal) / live, "snapshot": fileSize(journal+".snapshot") / live,
	}
}

func fileSize(path string) float64 { return float64(must(os.Stat(path)).Size()) }
