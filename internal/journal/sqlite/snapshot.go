package sqlite

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"gridstake/internal/journal"
	"gridstake/internal/land"
)

// A snapshot is a file beside the journal: its revision in 16 bytes, and then what was saved.

func snapshotPath(path string) string      { return path + ".snapshot" }
func snapshotDraftPath(path string) string { return path + ".snapshot.tmp" }

// syncEvery bounds the bytes of a snapshot that are written but not synced, as a commit's fsync may wait for them.
const syncEvery = 4 << 20

// SaveSnapshot implements journal.Journal. It writes under another name, and then renames the file.
func (j *Journal) SaveSnapshot(ctx context.Context, at land.Revision, write func(io.Writer) error) error {
	j.snapshotMu.Lock()
	defer j.snapshotMu.Unlock()
	if err := j.file.check(); err != nil {
		return err
	}
	draft := snapshotDraftPath(j.path)
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, ownerOnly)
	if err != nil {
		return err
	}
	defer os.Remove(draft)
	out := bufio.NewWriterSize(&syncingWriter{ctx: ctx, file: file}, 1<<16)
	err = binary.Write(out, binary.BigEndian, at)
	if err == nil {
		err = write(out)
	}
	if err == nil {
		err = errors.Join(out.Flush(), file.Sync())
	}
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return rename(draft, snapshotPath(j.path))
}

// A syncingWriter writes to a file until its context ends, and syncs it every syncEvery bytes.
type syncingWriter struct {
	ctx      context.Context
	file     *os.File
	unsynced int
}

func (w *syncingWriter) Write(data []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := w.file.Write(data)
	w.unsynced += n
	if err == nil && w.unsynced >= syncEvery {
		w.unsynced = 0
		err = w.file.Sync()
	}
	return n, err
}

// OpenSnapshot implements journal.Reader.
func (r *Reader) OpenSnapshot(context.Context) (io.ReadCloser, error) {
	file, _, err := r.openSnapshot()
	return file, err
}

// SnapshotRevision implements journal.Reader.
func (r *Reader) SnapshotRevision(context.Context) (land.Revision, error) {
	file, at, err := r.openSnapshot()
	if err != nil {
		return land.Revision{}, err
	}
	return at, file.Close()
}

func (r *Reader) openSnapshot() (_ io.ReadCloser, at land.Revision, err error) {
	file, err := os.Open(snapshotPath(r.path))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, at, journal.ErrNoSnapshot
	} else if err != nil {
		return nil, at, err
	}
	if err := binary.Read(file, binary.BigEndian, &at); err != nil {
		return nil, at, errors.Join(fmt.Errorf("%s cannot be read: %w", file.Name(), err), file.Close())
	}
	return file, at, nil
}
