package api

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"

	"gridstake/internal/testonly/servertest"
)

// fill sends n stakes in batches.
func (s service) fill(t *testing.T, n int, nth func(int) stake) {
	t.Helper()
	stakes := make([]stake, n)
	for i := range stakes {
		stakes[i] = nth(i)
	}
	for batch := range slices.Chunk(stakes, 1000) {
		if response, err := s.Try(http.MethodPost, "/claims/batch", servertest.Batch(batch...)); err != nil ||
			response.Status != 200 {
			t.Fatalf("a batch got %d, %v", response.Status, err)
		}
	}
}

func TestTwoOrdersNeverBuyOnePlot(t *testing.T) {
	s := start(t, Config{})
	order := stake{Width: 2, Height: 2, Owner: "ada", Ref: "order-1"}
	bought := s.Stake(t, order)
	for code, other := range map[string]stake{
		"plot_taken": {Width: 2, Height: 2, Owner: "ada", Ref: "order-2"},
		"ref_taken":  {X: 9, Width: 2, Height: 2, Owner: "ada", Ref: " order-1 ", MaxShift: 8},
	} {
		rejected := servertest.Decode[servertest.Problem](t, s.Post(t, "/claims", other.String(), 409))
		equal(t, rejected.Code, code)
		equal(t, rejected.Conflict, bought)
	}
	s.Stake(t, stake{X: 9, Width: 2, Height: 2, Owner: "bo", Ref: "order-1"})
	for query, want := range map[string]int{"ref=order-1": 2, "ref=order-1&owner=bo": 1, "ref=Order-1": 0} {
		equal(t, len(s.All(t, "/claims?"+query).Claims), want)
	}
}

func TestAnImportedClaimKeepsItsOwnTime(t *testing.T) {
	s := start(t, Config{})
	s.Stake(t, plotA)
	imported := s.Loose().Stake(t, stake{X: 5, Width: 1, Height: 1, StakedAt: "2019-06-01 13:00:00.1239+0100"})
	equal(t, imported.StakedAt, "2019-06-01T12:00:00.123Z")
	equal(t, s.claimAt(t, "/claims/last"), imported)
	equal(t, s.Stake(t, stake{X: 6, Width: 1, Height: 1, StakedAt: "1970-01-01T00:00:00Z"}).StakedAt,
		"1970-01-01T00:00:00.000Z")
	equal(t, s.story(t, "until=2020-01-01T00:00:00Z"), "[]")
}

func TestTwoHundredPlayersOnOneSpotAreAllServedAtOnce(t *testing.T) {
	const players, side, maxShift = 200, 5, 60
	s := start(t, Config{})
	responses := make([]servertest.Response, players)
	var wg sync.WaitGroup
	for i := range responses {
		wg.Go(func() {
			wish := stake{Width: side, Height: side, Owner: fmt.Sprint("p", i), Ref: "first", MaxShift: maxShift}
			responses[i], _ = s.Try(http.MethodPost, "/claims", wish.String())
		})
	}
	wg.Wait()
	held := map[servertest.Point]bool{}
	for _, response := range responses {
		equal(t, response.Status, 201)
		plot := servertest.Decode[claim](t, response).Plot
		equal(t, max(plot[0].X, -plot[0].X, plot[0].Y, -plot[0].Y) <= maxShift, true)
		for x := plot[0].X; x < plot[3].X; x++ {
			for y := plot[0].Y; y < plot[3].Y; y++ {
				held[servertest.Point{X: x, Y: y}] = true
			}
		}
	}
	equal(t, len(held), players*side*side)
}
