package sqlite

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/ncruces/go-sqlite3"

	"gridstake/internal/journal"
)

const (
	applicationID = 0x4753544B // "GSTK"
	ownerOnly     = 0o600      // the mode of the files that we create, since they hold owners and refs
)

// identify reports whether a journal exists, and rejects any other file before SQLite could change it.
func identify(path string) (exists bool, err error) {
	header := make([]byte, 100)
	n := 0
	file, err := os.Open(path)
	if err == nil {
		defer file.Close()
		n, err = io.ReadFull(file, header)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, io.EOF):
		if hasWAL(path) {
			return false, fmt.Errorf("%w: the file is missing or empty, but its WAL is there; "+
				"put it back, or to start afresh delete the -wal, -shm and .lock files beside it", journal.ErrCorrupt)
		}
		return false, nil
	case err != nil && n == 0:
		return false, err
	case !bytes.HasPrefix(header, []byte("SQLite format 3\x00")), binary.BigEndian.Uint32(header[68:]) != applicationID:
		return false, journal.ErrForeign
	}
	return true, nil
}

func hasWAL(path string) bool {
	_, err := os.Stat(path + "-wal")
	return err == nil
}

// create makes an empty journal under another name and then renames it, so that it appears atomically.
func create(path string, unfinished bool) error {
	draft := path + ".creating"
	_ = os.Remove(draft) // One that a crash left would keep its mode.
	if err := os.WriteFile(draft, nil, ownerOnly); err != nil {
		return err
	}
	defer os.Remove(draft)
	db, err := sqlite3.OpenFlags(draft, sqlite3.OPEN_READWRITE)
	if err != nil {
		return err
	}
	err = db.Exec(fmt.Sprintf(`PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
		PRAGMA application_id = %d; PRAGMA user_version = %d; %s
		INSERT INTO state VALUES (%t, 0);
		PRAGMA journal_mode = WAL`, applicationID, journal.NewestFormat, schema, unfinished))
	if err := errors.Join(err, db.Close(), syncFile(draft, os.O_RDWR)); err != nil {
		return err
	}
	return rename(draft, path)
}

// rename renames a file within its directory, durably.
func rename(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return err
	}
	if runtime.GOOS == "windows" { // It cannot sync a directory.
		return nil
	}
	return syncFile(filepath.Dir(to), os.O_RDONLY)
}

func hasEmptyWAL(path string) bool {
	wal, err := os.Stat(path + "-wal")
	return err == nil && wal.Size() == 0
}

// createWAL gives the WAL and its index the journal's mode. The driver would let every user of the machine read them.
// If that fails, so does the driver, with a better error.
func createWAL(file pinned) {
	for _, path := range []string{file.path + "-wal", file.path + "-shm"} {
		if created, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, ownerOnly); err == nil {
			_ = created.Close()
		}
		_ = os.Chmod(path, file.info.Mode().Perm()|ownerOnly)
	}
}

func syncFile(path string, flag int) error {
	file, err := os.OpenFile(path, flag, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// inFile makes an error name its file, and maps SQLite's errors for corruption to ErrCorrupt.
func inFile(path string, err error) error {
	switch {
	case err == nil:
		return nil
	case !errors.Is(err, journal.ErrCorrupt) && (errors.Is(err, sqlite3.CORRUPT) || errors.Is(err, sqlite3.NOTADB)):
		err = fmt.Errorf("%w: %w", journal.ErrCorrupt, err)
	case errors.Is(err, sqlite3.IOERR):
		err = fmt.Errorf("%w (is the disk full?)", err)
	}
	return fmt.Errorf("%s: %w", path, err)
}

// The WAL and the lock file belong to a name, and not to a file. So a journal must have one name and keep it:
// under a second name it would lack its latest commits, and grant their land again.

// resolve returns the name of a file with its symbolic links followed.
func resolve(path string) (string, error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	} else if target, err := os.Readlink(path); err == nil { // as when its volume is not mounted
		return "", fmt.Errorf("it is a link to %s, which cannot be found", target)
	}
	return filepath.Abs(path)
}

// rejectHardLink rejects a file with several names, except by the name that has a lock file of its own.
func rejectHardLink(path string) error {
	links := countLinks(path)
	if links <= 1 || countLinks(lockPath(path)) == 1 {
		return nil
	}
	return fmt.Errorf("%w, or may have been, under another name: the file has %d hard links; "+
		"use the name that it was served under, or remove the other links", journal.ErrInUse, links)
}

// A pinned file is one that the journal has open, by the name that it had then.
type pinned struct {
	path string
	info fs.FileInfo
}

func pin(path string) (pinned, error) {
	info, err := os.Stat(path)
	return pinned{path: path, info: info}, err
}

// check fails if the name no longer leads to the file. Writes to it would still succeed, and be lost at the next start.
func (p pinned) check() error {
	info, err := os.Stat(p.path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !os.SameFile(info, p.info) {
		return fmt.Errorf("%s was deleted, moved or replaced while this server had it open", p.path)
	}
	return err
}
