package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"

	"gridstake/internal/journal"
	"gridstake/internal/land"
	"gridstake/internal/store"
)

type verifyCommand struct {
	Store string `default:"gridstake.db" help:"The file or postgres:// URL to check. A server may be running on it."`
}

func (c *verifyCommand) Run(ctx context.Context) error {
	source, err := openReader(c.Store)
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
func verify(ctx context.Context, source journal.Reader, progress journal.Progress) (verdict string, err error) {
	// The snapshot comes first, as a running server may save a newer one, which could be past the head.
	saved, snapshotErr := readSnapshot(ctx, source)
	if errors.Is(snapshotErr, journal.ErrUnreachable) || errors.Is(snapshotErr, fs.ErrPermission) {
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

	// Backup scripts look for the words "are sound", as the manual's does.
	verdict = fmt.Sprintf("the journal's %d events are sound", head.Position)
	if errors.Is(snapshotErr, journal.ErrNoSnapshot) {
		return verdict + ", and it has no snapshot", nil
	}
	switch at := saved.revision.Position; {
	case snapshotErr != nil:
	case replay.Revision() != saved.revision:
		snapshotErr = fmt.Errorf("it is of another history, whose event %d this journal lacks", at)
	case fingerprintOf(replay) != saved:
		snapshotErr = fmt.Errorf("it differs from a replay up to event %d", at)
	default:
		return fmt.Sprintf("%s, and so is its snapshot at event %d", verdict, at), nil
	}
	return "", fmt.Errorf("%s, but its snapshot should be deleted: %w", verdict, snapshotErr)
}

// A fingerprint stands for a state, so that only one need be in memory. Equal states give equal snapshots.
type fingerprint struct {
	revision land.Revision
	hash     string
}

func fingerprintOf(state *store.Loader) fingerprint {
	view, hash := state.View(), sha256.New()
	_ = view.WriteSnapshot(hash) // A hash takes every write.
	return fingerprint{view.Revision(), string(hash.Sum(nil))}
}

// readSnapshot hashes the state and not the stored bytes, which may be of an older version.
func readSnapshot(ctx context.Context, source journal.Reader) (fingerprint, error) {
	snapshot, err := source.OpenSnapshot(ctx)
	if err != nil {
		return fingerprint{}, err
	}
	defer snapshot.Close()
	state, err := store.ReadSnapshot(snapshot)
	if err != nil {
		return fingerprint{}, err
	}
	return fingerprintOf(state), nil
}
