package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gridstake/internal/journal"
	"gridstake/internal/land"
	"gridstake/internal/store"
)

// stakesBy returns sealed events, more than verify reads at once.
func stakesBy(owner string) []land.Event {
	at, events := time.UnixMilli(1e12).UTC(), make([]land.Event, 2*journal.ChunkSize+10)
	for i := range events {
		plot := land.Span(land.Coord{X: int32(i)}, land.Coord{X: int32(i + 1), Y: 1})
		claim := land.Claim{ID: land.Position(i + 1), Asteroid: land.DefaultAsteroid, Owner: owner, Plot: plot, StakedAt: at}
		events[i] = land.Event{Type: land.Staked, At: at, Claim: claim}
	}
	journal.Seal(land.Revision{}, events)
	return events
}

func TestVerifyHoldsASnapshotToTheJournal(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	path, longer := filepath.Join(t.TempDir(), "j.db"), stakesBy("ada")
	events := longer[:len(longer)-1]
	j, err := openJournal(path)
	must(err)
	defer j.Close()
	must(j.Append(t.Context(), land.Revision{}, func([]land.Event, time.Time) []land.Event { return events }))

	save := func(events []land.Event) {
		state := store.NewLoader()
		state.Add(events)
		view := state.Store().View()
		must(j.SaveSnapshot(t.Context(), view.Revision(), view.WriteSnapshot))
	}
	want := func(valid bool, words string) {
		t.Helper()
		var shown strings.Builder
		verdict, err := verify(t.Context(), j, progress{&shown}.show)
		if err != nil {
			verdict = err.Error()
		}
		checked := fmt.Sprint(len(events), " events are sound")
		if valid != (err == nil) || !strings.Contains(verdict, checked) || !strings.Contains(verdict, words) {
			t.Errorf("got %q, want %q", verdict, words)
		}
		first := fmt.Sprintf("\r%d of %d events (49%%)", journal.ChunkSize, len(events))
		if !strings.HasPrefix(shown.String(), first) || !strings.HasSuffix(shown.String(), "(100%)") {
			t.Errorf("the progress was %q", &shown)
		}
	}
	want(true, "no snapshot")
	for _, n := range []int{1, journal.ChunkSize, journal.ChunkSize + 1, len(events)} {
		save(events[:n])
		want(true, "and so is its snapshot")
	}

	save(longer)
	want(false, "another history")
	save(stakesBy("bo")[:100])
	want(false, "another history")
	misapplied := slices.Clone(events[:100]) // which only a bug could leave: the right revision, and the wrong owner
	misapplied[50].Claim.Owner = "bo"
	save(misapplied)
	want(false, "differs from a replay up to event 100")
	must(j.SaveSnapshot(t.Context(), events[0].Revision, func(io.Writer) error { return nil }))
	want(false, "it does not start as a snapshot does")
	must(os.Truncate(path+".snapshot", 3))
	want(false, "j.db.snapshot cannot be read")
}
