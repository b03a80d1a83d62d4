package journal_test

import (
	"context"
	"errors"
	"reflect"
	"testing"

	"gridstake/internal/journal"
	"gridstake/internal/land"
)

func (d driver) copyTo(ctx context.Context, from journal.Reader, place string, progress func()) error {
	to, err := d.target(place)
	if err != nil {
		return err
	}
	_, err = journal.Copy(ctx, from, to, func(_, _ land.Position) { progress() })
	return errors.Join(err, to.Close())
}

func (d driver) copyIsWhole(t *testing.T) {
	events := history(30)
	j, running := d.holding(t, events[:20])
	from, err := d.reader(running)
	must(t, err)
	defer from.Close()
	place := d.place(t)
	must(t, d.copyTo(t.Context(), from, place, func() { appendAll(t, j, events[19].Revision, events[20:]) }))
	if got, err := d.load(place); !reflect.DeepEqual(got, events[:20]) {
		t.Errorf("the copy has %d events, %v", len(got), err)
	}
}

func (d driver) copyRejectsTarget(t *testing.T) {
	from, _ := d.holding(t, history(5))
	to, place := d.holding(t, history(1))
	must(t, to.Close())
	wantError(t, d.copyTo(t.Context(), from, place, func() {}), journal.ErrNotEmpty)
	if got, err := d.load(place); len(got) != 1 {
		t.Errorf("the target now has %d events, %v", len(got), err)
	}
}

func (d driver) copyInterrupted(t *testing.T) {
	events := history(8200)
	from, _ := d.holding(t, events)
	other, _ := d.holding(t, history(5))
	empty, place := d.holding(t, nil) // as a server leaves it that was started too early
	must(t, empty.Close())
	ctx, interrupt := context.WithCancel(t.Context())
	wantError(t, d.copyTo(ctx, from, place, interrupt), context.Canceled)
	_, err := d.load(place)
	wantError(t, err, journal.ErrUnfinished)
	wantError(t, d.copyTo(t.Context(), other, place, func() {}), journal.ErrNotEmpty)

	must(t, d.copyTo(t.Context(), from, place, func() {}))
	if got, err := d.load(place); !reflect.DeepEqual(got, events) {
		t.Errorf("the copy has %d events, %v", len(got), err)
	}
}

func (d driver) copyRejectsCorruption(t *testing.T) {
	events := history(12)
	events[7].By = "somebody else"
	from, _ := d.holding(t, events)
	place := d.place(t)
	wantError(t, d.copyTo(t.Context(), from, place, func() {}), journal.ErrCorrupt)
	_, err := d.load(place)
	wantError(t, err, journal.ErrUnfinished)
}
