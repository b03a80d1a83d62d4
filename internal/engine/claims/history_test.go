package claims

import (
	"testing"
	"testing/synctest"

	"gridstake/internal/land"
)

// startWithOldHistory returns a registry that has forgotten its first events. Ada has the first and the last.
func startWithOldHistory(t *testing.T) (r *rig, events land.Position) {
	t.Helper()
	stakes := row(0, recentEvents+3000)
	stakes[0].Owner, stakes[len(stakes)-1].Owner = "ada", "ada"
	r = start(t, Config{})
	r.stake(t, stakes...)
	return r, land.Position(len(stakes))
}

func TestHistoryIsTheSameFromMemoryAndFromTheJournal(t *testing.T) {
	r, total := startWithOldHistory(t)
	for want := land.Position(1); want <= total; {
		page := r.search(t, land.Filter{}, want-1, 999)
		for _, e := range page.Events {
			if e.Position != want || e.Claim.Plot.Min.X != int32(want-1) {
				t.Fatalf("event %d is %+v", want, e)
			}
			want++
		}
		if len(page.Events) == 0 || page.End != want-1 || page.More != (want <= total) {
			t.Fatalf("before event %d: %d events up to %d, and More is %v", want, len(page.Events), page.End, page.More)
		}
	}
	if adas := r.search(t, land.Filter{Owner: "ada"}, 0, 10); len(adas.Events) != 2 || adas.End != total || adas.More {
		t.Errorf("one page should find both of Ada's events, but is %+v", adas)
	}
	_, err := r.reader(t).SearchHistory(t.Context(), land.EventFilter{}, total+1, 10)
	wantError(t, err, ErrPastEnd)
	if events, err := r.Events(t.Context(), 0, 10); len(events) != 10 {
		t.Errorf("a feed should get old events, but got %v", err)
	}
}

func TestAnyEventCanBeFoundByItsPosition(t *testing.T) {
	r, total := startWithOldHistory(t)
	wanted := []land.Event{{}}
	for _, after := range []land.Position{0, 5, total - 1} {
		wanted = append(wanted, r.search(t, land.Filter{}, after, 1).Events[0])
	}
	for _, want := range wanted {
		if got, err := r.reader(t).EventAt(t.Context(), want.Position); err != nil || got != want {
			t.Errorf("got %+v and %v, want %+v", got, err, want)
		}
	}
	_, err := r.reader(t).EventAt(t.Context(), total+1)
	wantError(t, err, ErrPastEnd)
}

func TestAFeedCanStartFromAnyPositionThatAPageHasShown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, Config{})
		// Play the sequencer, stopped between the two halves of apply.
		events := []land.Event{{Revision: land.Revision{Position: 1}, Type: land.Noop}}
		r.store.Apply(events)
		page, err := r.reader(t).List(t.Context(), land.Filter{}, 0, 1)
		wantError(t, err, nil)
		located := make(chan error)
		go func() {
			_, err := r.reader(t).EventAt(t.Context(), page.Position)
			located <- err
		}()
		synctest.Wait()
		r.recent.add(events)
		wantError(t, <-located, nil)
	})
}
