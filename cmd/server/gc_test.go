package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyASmallHeapIsCollectedLessOften(t *testing.T) {
	for live, want := range map[uint64]int{0: 400, 16 << 20: 400, 32 << 20: 200, 64 << 20: 100, 2 << 30: 100} {
		if got := gcPercent(live); got != want {
			t.Errorf("with %d bytes live, GOGC is %d, want %d", live, got, want)
		}
	}
}

func TestTheCollectorFollowsTheHeapUnlessGOGCIsSet(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(100))
	percentAfterACollection := func() uint64 {
		runtime.GC()
		time.Sleep(time.Second)
		percent := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		metrics.Read(percent)
		return percent[0].Value.Uint64()
	}
	for gogc, wantWhileSmall := range map[string]func(uint64) bool{
		"":    func(percent uint64) bool { return percent > 100 },
		"100": func(percent uint64) bool { return percent == 100 },
	} {
		t.Setenv("GOGC", gogc)
		synctest.Test(t, func(t *testing.T) {
			go paceGC(t.Context())
			small := percentAfterACollection()
			ballast := make([]byte, gcHeadroom)
			if large := percentAfterACollection(); !wantWhileSmall(small) || large != 100 {
				t.Errorf("with GOGC=%q, a small heap has %d and a large one %d", gogc, small, large)
			}
			runtime.KeepAlive(ballast)
		})
	}
}
