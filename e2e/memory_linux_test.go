package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"gridstake/internal/testonly/servertest"
)

func TestAServerSaysThatItIsFullBeforeItRunsOutOfMemory(t *testing.T) {
	if testing.Short() {
		t.Skip("it fills 300 MiB")
	}
	t.Parallel()
	const limit = 300 << 20
	store := filepath.Join(t.TempDir(), "j.db")
	start := func() *servertest.Process {
		cmd := servertest.Command(servertest.Binary(t), "--addr=127.0.0.1:0", "--store", store)
		cmd.Env = append(cmd.Env, fmt.Sprint("GOMEMLIMIT=", limit))
		s, err := servertest.Launch(cmd)
		must(t, err)
		t.Cleanup(s.Kill)
		must(t, s.AwaitReady())
		return s
	}
	wantNearLimit := func(s *servertest.Process) {
		peak, err := s.Memory("VmHWM")
		must(t, err)
		if t.Logf("the peak is %d MiB", peak>>20); peak < limit/2 || peak > limit*5/4 {
			t.Error("that is not near the limit")
		}
	}
	long := func(x, y int) stake {
		name := fmt.Sprintf("%s%04d%04d", strings.Repeat("𝕏", 120), x, y)
		return stake{X: x, Y: y, Width: 1, Height: 1, Owner: name, Ref: name}
	}

	s := start()
	s.Do(t, "PUT", "/asteroids/default", `{"hold_seconds":86400}`, 200)
	for y, full := 0, false; !full; y++ {
		row := make([]stake, 1000)
		for x := range row {
			row[x] = long(x, y)
		}
		response, err := s.Try("POST", "/claims/batch", servertest.Batch(row...))
		if err != nil || response.Status != 200 || y > limit/1000/1000 {
			t.Fatalf("batch %d got %v, %.200s", y, err, response.Body)
		}
		full = strings.Contains(response.Body, `"registry_full"`) && !strings.Contains(response.Body, `"status":201`)
	}
	wantProblem(t, s.Client, "POST /claims", long(-1, 0).String(), 507, "memory")
	if share := s.Metric(t, "gridstake_claims_memory_bytes") / s.Metric(t,
		"gridstake_max_claims_memory_bytes"); share < 1 {
		t.Errorf("the metrics say that it is %v full", share)
	}
	s.Post(t, "/claims/2/confirm", "", 200)
	s.Post(t, "/claims/2/transfer", `{"owner":"`+strings.Repeat("𝕏", 128)+`"}`, 507) // a longer name
	s.Post(t, "/claims/2/transfer", `{"owner":"bo"}`, 201)
	live := int(s.Metric(t, "gridstake_live_claims"))
	awaitLog(t, s, "snapshot saved")
	wantNearLimit(s)
	must(t, s.Stop())

	s = start()
	wantLive(t, s, live)
	s.Post(t, "/claims", long(-1, 0).String(), 507)
	s.Do(t, "DELETE", "/claims?asteroid=default&bbox=0,0,1000,1", "", 200)
	s.Stake(t, long(-1, 0))
	wantNearLimit(s)
}
