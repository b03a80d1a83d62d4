package sqlite

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/gofrs/flock"

	"gridstake/internal/journal"
	"gridstake/internal/land"
)

// A lockFile keeps a second server out, and remembers how long the journal is. SQLite mistakes a corrupt or lost WAL
// for one that ends early, and would silently drop the commits after that point.
type lockFile struct {
	lock  *flock.Flock
	file  *os.File
	inode *os.File // the journal's own file, once that is locked too
}

// The note starts past the first byte, which is the one locked: Windows lets no other handle touch that.
const noteOffset, noteFormat = 1, "head %019d\n"

var errInUse = fmt.Errorf("%w by another gridstake; stop that one, or choose another file", journal.ErrInUse)

func lockPath(path string) string { return path + ".lock" }

func acquire(path string) (*lockFile, error) {
	lock := flock.New(lockPath(path), flock.SetPermissions(ownerOnly))
	if locked, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, errInUse
	}
	file, err := os.OpenFile(lock.Path(), os.O_WRONLY, 0)
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return &lockFile{lock: lock, file: file}, nil
}

// lockJournal locks the journal's own file, which must exist by now.
func (l *lockFile) lockJournal(path string) error {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if errors.Is(err, fs.ErrPermission) { // A server that cannot write grants nothing, but may serve reads.
		return nil
	} else if err != nil {
		return err
	}
	l.inode = file
	return lockInode(file)
}

// note records a position that is durable. A note that fails or is lost in a power cut only lags,
// which weakens the check but never rejects a valid journal. So it needs no fsync.
func (l *lockFile) note(head land.Position) {
	_, _ = l.file.WriteAt(fmt.Appendf(nil, noteFormat, head), noteOffset)
}

func (l *lockFile) release() error {
	if l.inode != nil {
		_ = l.inode.Close() // Nothing was written through it.
	}
	return errors.Join(l.file.Close(), l.lock.Close())
}

// notedHead returns the position in a journal's lock file, or 0 if there is none.
func notedHead(path string) (head land.Position) {
	if file, err := os.Open(lockPath(path)); err == nil {
		defer file.Close()
		_, _ = fmt.Fscanf(io.NewSectionReader(file, noteOffset, 64), "head %d\n", &head)
	}
	return head
}

func requireHead(path string, head, noted land.Position) error {
	if head >= noted {
		return nil
	}
	return fmt.Errorf("%w: it ends at event %d but once reached %d, so it or its WAL was cut short, lost or replaced; "+
		"restore a backup, or delete %s to accept the loss", journal.ErrCorrupt, head, noted, lockPath(path))
}
