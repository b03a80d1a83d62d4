package journal_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"testing"

	"gridstake/internal/journal"
	"gridstake/internal/land"
)

// noise is larger than one part of a snapshot in PostgreSQL.
func noise(seed byte) []byte {
	data := make([]byte, 2_500_000)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

func save(t *testing.T, j journal.Journal, at land.Revision, data []byte) {
	t.Helper()
	must(t, j.SaveSnapshot(t.Context(), at, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}))
}

func wantSnapshot(t *testing.T, from journal.Reader, at land.Revision, data []byte) {
	t.Helper()
	if got, err := from.SnapshotRevision(t.Context()); got != at {
		t.Fatalf("the snapshot is at %v, not %v: %v", got, at, err)
	}
	r, err := from.OpenSnapshot(t.Context())
	must(t, err)
	wantBytes(t, r, data)
}

func wantBytes(t *testing.T, r io.ReadCloser, want []byte) {
	t.Helper()
	got, err := io.ReadAll(r)
	must(t, errors.Join(err, r.Close()))
	if !bytes.Equal(got, want) {
		t.Fatalf("the snapshot has %d bytes that are not the %d saved", len(got), len(want))
	}
}

func (d driver) snapshotIsAtomic(t *testing.T) {
	events := history(12)
	j, place := d.holding(t, events)
	_, err := j.SnapshotRevision(t.Context())
	wantError(t, err, journal.ErrNoSnapshot)
	_, err = j.OpenSnapshot(t.Context())
	wantError(t, err, journal.ErrNoSnapshot)

	old, at := noise(1), events[1].Revision
	save(t, j, at, old)
	failure := errors.New("the writer gave up")
	wantError(t, j.SaveSnapshot(t.Context(), events[5].Revision, func(w io.Writer) error {
		_, err := w.Write(noise(2))
		wantSnapshot(t, j, at, old)
		return errors.Join(err, failure)
	}), failure)
	wantSnapshot(t, j, at, old)

	ctx, stop := context.WithCancel(t.Context())
	wantError(t, j.SaveSnapshot(ctx, events[5].Revision, func(w io.Writer) error {
		stop()
		_, err := w.Write(noise(2))
		return err
	}), context.Canceled)

	other, err := d.reader(place)
	must(t, err)
	defer other.Close()
	begun, err := other.OpenSnapshot(t.Context())
	must(t, err)
	save(t, j, events[11].Revision, []byte("shorter"))
	wantBytes(t, begun, old)
	wantSnapshot(t, other, events[11].Revision, []byte("shorter"))
}

func (d driver) snapshotBesideAppend(t *testing.T) {
	events, data := laterHistory(24), noise(1)
	j, _ := d.holding(t, events[:12])
	must(t, j.SaveSnapshot(t.Context(), events[11].Revision, func(w io.Writer) error {
		_, err := w.Write(data)
		appendAll(t, j, events[11].Revision, events[12:])
		return err
	}))
	wantEvents(t, j, 0, events)
	wantSnapshot(t, j, events[11].Revision, data)
}
