package journal_test

import (
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"gridstake/internal/journal"
	"gridstake/internal/journal/sqlite"
	"gridstake/internal/land"
)

func TestOneServerOwnsAFileByAnyName(t *testing.T) {
	_, path := sqliteDriver.holding(t, history(1))
	link := filepath.Join(t.TempDir(), "link.db")
	must(t, os.Symlink(path, link))
	for _, name := range []string{path, link} {
		_, err := sqlite.Open(name)
		wantError(t, err, journal.ErrInUse)
	}
	must(t, os.Symlink(path+".unmounted", link+"2"))
	if _, err := sqlite.Open(link + "2"); err == nil || !strings.Contains(err.Error(), ".unmounted") {
		t.Errorf("a link to nowhere should not become a new journal, but got %v", err)
	}
}

func TestAHardLinkIsNoSecondJournal(t *testing.T) {
	j, path := sqliteDriver.holding(t, history(6))
	link := filepath.Join(t.TempDir(), "link.db")
	must(t, os.Link(path, link))
	rejected := func() {
		t.Helper()
		_, err := sqlite.Open(link)
		wantError(t, err, journal.ErrInUse)
	}
	rejected()
	must(t, j.Close())
	rejected() // Had the server been killed, its last commits would be only in the WAL of its own name.
	if got, err := sqliteDriver.load(path); len(got) != 6 {
		t.Errorf("by its own name it has %d events, %v", len(got), err)
	}
	must(t, os.Link(path+".lock", link+".lock")) // as cp -al does
	rejected()
}

func TestAJournalThatIsRenamedWhileInUseIsStillLocked(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has the lock")
	}
	_, path := sqliteDriver.holding(t, history(6))
	must(t, os.Rename(path, path+"2"))
	_, err := sqlite.Open(path + "2")
	wantError(t, err, journal.ErrInUse)
}

func TestNothingIsCommittedToAFileThatIsGone(t *testing.T) {
	events := history(12)
	for name, remove := range map[string]func(path string) error{
		"the folder is deleted": func(path string) error { return os.RemoveAll(filepath.Dir(path)) },
		"the file is deleted":   os.Remove,
		"the WAL is deleted":    func(path string) error { return os.Remove(path + "-wal") },
		"the file is replaced":  func(path string) error { return os.Rename(files{"": []byte("another")}.write(t), path) },
	} {
		j, path := sqliteDriver.holding(t, events[:6])
		must(t, remove(path))
		err := tryAppend(t, j, events[5].Revision, events[6:])
		if err == nil || !strings.Contains(err.Error(), "deleted, moved or replaced") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAServerWhoseFilesWereReplacedLeavesTheNewOnesAlone(t *testing.T) {
	old, path := sqliteDriver.holding(t, history(6))
	for _, suffix := range []string{"", "-wal", "-shm", ".lock"} {
		must(t, os.Rename(path+suffix, path+".old"+suffix))
	}
	j, err := sqlite.Open(path)
	must(t, err)
	defer j.Close()
	appendAll(t, j, land.Revision{}, history(60))

	if old.SaveSnapshot(t.Context(), land.Revision{}, func(io.Writer) error { return nil }) == nil {
		t.Error("the old server saved a snapshot beside the new journal")
	}
	must(t, old.Close())
	must(t, filesAt(path).rejection(t))
	if got, err := sqliteDriver.load(path + ".old"); len(got) != 6 {
		t.Errorf("the old journal has %d events, %v", len(got), err)
	}
}
