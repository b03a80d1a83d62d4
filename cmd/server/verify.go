package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"

	"gridstake/internal/journal"
	"gridstake/internal/land"
	"gridstake/internal/store"
)

type verifyCommand struct {
	Store string `default:"gridstake.db" help:"The file or postgres:// URL to check. A server may be running on it."`
}

func (c *verifyCommand) Run(ctx context.Context) error {
	source, err := openSource(c.Store)
	if err != nil {
		return err
	}
	defer source.Close()
	progress := newProgress()
	verdict, err := verify(ctx, source, progress.show)
	progress.clear()
	if err != nil && ctx.Err() != nil {
		return errors.New("interrupted before the whole journal was checked")
	} else if err != nil {
		return err
	}
	_, err = fmt.Println(verdict)
	return err
}

// verify checks every event that a journal has by now, and that its snapshot is what a replay of them gives.
func verify(ctx context.Context, source journal.Reader, progress func(done, total land.Position)) (verdict string, err error) {
	// The snapshot comes first, as a running server may save a newer one, which could be past the head.
	saved, snapshotErr := readSnapshot(ctx, source)
	if errors.Is(snapshotErr, journal.ErrUnreachable) {
		return "", snapshotErr
	}
	head, err := source.Head(ctx, land.Revision{})
	if err != nil {
		return "", err
	}
	replay := store.NewLoader() // of the events that the snapshot covers
	for chunk, err := range journal.Chunks(ctx, source, land.Revision{}, head, journal.Anywhere) {
		if err != nil {
			return "", err
		}
		covered := min(int(saved.revision.Position-replay.Revision().Position), len(chunk))
		replay.Add(chunk[:covered])
		progress(chunk[len(chunk)-1].Position, head.Position)
	}

	sound := fmt.Sprintf("the journal's %d events are sound", head.Position)
	if errors.Is(snapshotErr, journal.ErrNoSnapshot) {
		return sound + ", and it has no snapshot", nil
	}
	if snapshotErr == nil {
		snapshotErr = saved.compare(replay)
	}
	if snapshotErr != nil {
		return "", fmt.Errorf("%s, but its snapshot should be deleted: %w", sound, snapshotErr)
	}
	return fmt.Sprintf("%s, and so is its snapshot at event %d", sound, saved.revision.Position), nil
}

// A fingerprint stands for a snapshot. One state always gives the same bytes, so their hash is enough to compare.
type fingerprint struct {
	revision land.Revision
	hash     []byte
}

func readSnapshot(ctx context.Context, source journal.Reader) (fingerprint, error) {
	snapshot, err := source.OpenSnapshot(ctx)
	if err != nil {
		return fingerprint{}, err
	}
	defer snapshot.Close()
	hash := sha256.New()
	state, err := store.ReadSnapshot(io.TeeReader(snapshot, hash))
	if err != nil {
		return fingerprint{}, err
	}
	return fingerprint{state.Revision(), hash.Sum(nil)}, nil
}

func (f fingerprint) compare(replay *store.Loader) error {
	if replay.Revision() != f.revision {
		return fmt.Errorf("it is of another history, whose event %d this journal lacks", f.revision.Position)
	}
	hash := sha256.New()
	if err := replay.Store().View().WriteSnapshot(hash); err != nil {
		return err
	}
	if !bytes.Equal(hash.Sum(nil), f.hash) {
		return fmt.Errorf("it differs from a replay up to event %d", f.revision.Position)
	}
	return nil
}
