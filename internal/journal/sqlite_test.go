package journal_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"

	"gridstake/internal/journal"
	"gridstake/internal/land"
	"gridstake/internal/testonly/servertest"
)

// files are a journal's files, by what follows its name. The -shm file is only an index of the WAL.
type files map[string][]byte

func filesAt(path string) files {
	f := files{}
	for _, suffix := range []string{"", "-wal", ".lock"} {
		if data, err := os.ReadFile(path + suffix); err == nil {
			f[suffix] = data
		}
	}
	return f
}

func (f files) write(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "j.db")
	for suffix, data := range f {
		must(t, os.WriteFile(path+suffix, data, 0o600))
	}
	return path
}

// twoStates returns the files of a journal of history(60): as kill -9 leaves them, and after it was closed.
func twoStates(t *testing.T) (killed, closed files) {
	t.Helper()
	events := history(60)
	j, path := sqliteDriver.holding(t, events[:20])
	appendAll(t, j, events[19].Revision, events[20:])
	killed = filesAt(path)
	must(t, j.Close())
	return killed, filesAt(path)
}

// rejection loads files, and requires that they are either whole, or rejected and left as they were.
func (f files) rejection(t *testing.T) error {
	t.Helper()
	path := f.write(t)
	got, err := sqliteDriver.load(path)
	if err == nil && !reflect.DeepEqual(got, history(60)) {
		t.Fatalf("a journal was accepted with %d events that are not the ones written", len(got))
	}
	for suffix, data := range f {
		if !bytes.Equal(filesAt(path)[suffix], data) {
			t.Fatalf("the file %q was changed", "j.db"+suffix)
		}
	}
	return err
}

func TestAFlippedBitNeverChangesOrDropsAnEvent(t *testing.T) {
	if testing.Short() {
		t.Skip("it opens hundreds of files")
	}
	killed, closed := twoStates(t)
	delete(closed, ".lock") // as when only the file itself is moved
	for suffix, valid := range map[string]files{"": closed, "-wal": killed} {
		rejected, size := 0, len(valid[suffix])
		for at := range size {
			// Every byte of each page's header, where one flip can drop many rows, and a sample of the rest.
			if inHeader := suffix == "" && at%4096 < 12; !inHeader && at%97 != 0 {
				continue
			}
			corrupt := maps.Clone(valid)
			corrupt[suffix] = bytes.Clone(valid[suffix])
			corrupt[suffix][at] ^= 1 << (at % 8)
			if corrupt.rejection(t) != nil {
				rejected++
			}
		}
		if rejected < 30 {
			t.Errorf("only %d flips in j.db%s were rejected", rejected, suffix)
		}
	}
}

func TestAJournalThatLostItsEndIsRejectedWithAdvice(t *testing.T) {
	killed, closed := twoStates(t)
	must(t, killed.rejection(t))
	for name, f := range map[string]files{
		"a lost WAL":           {"": killed[""], ".lock": killed[".lock"]},
		"a WAL cut short":      {"": killed[""], ".lock": killed[".lock"], "-wal": killed["-wal"][:len(killed["-wal"])-1]},
		"a lost file":          {".lock": closed[".lock"]},
		"a WAL with no file":   {"-wal": killed["-wal"]},
		"a file that is empty": {"": {}, ".lock": closed[".lock"]},
	} {
		if err := f.rejection(t); !errors.Is(err, journal.ErrCorrupt) || !strings.Contains(err.Error(), ".lock") {
			t.Errorf("%s: %v", name, err)
		}
	}
	wantError(t, files{"": closed[""][:len(closed[""])-4096]}.rejection(t), journal.ErrCorrupt)
	if _, err := sqliteDriver.load(files{"": killed[""]}.write(t)); err != nil {
		t.Errorf("without the lock file, the loss should be accepted: %v", err)
	}
}

// edited returns the file that some SQL makes of another.
func edited(t *testing.T, file []byte, sql string) files {
	t.Helper()
	path := files{"": file}.write(t)
	db, err := sqlite3.Open(path)
	must(t, err)
	must(t, errors.Join(db.Exec(sql), db.Close()))
	return filesAt(path)
}

func TestAFileThatIsNotOursToReadIsRejected(t *testing.T) {
	_, closed := twoStates(t)
	wantError(t, files{"": []byte("my notes\n")}.rejection(t), journal.ErrForeign)
	wantError(t, edited(t, nil, "CREATE TABLE events (x)").rejection(t), journal.ErrForeign)
	wantError(t, edited(t, closed[""], "PRAGMA user_version = 99; DROP TABLE state").rejection(t), journal.ErrNewer)
	for _, sql := range []string{
		"UPDATE events SET owner = 'bo' WHERE position = 2",
		"UPDATE events SET rules = '{' WHERE position = 1",
		"DELETE FROM events WHERE position = 1",
		"DELETE FROM events WHERE position = 30",
		"DELETE FROM events WHERE position = 60",
		"DELETE FROM state",
		"DROP TABLE events",
	} {
		wantError(t, edited(t, closed[""], sql).rejection(t), journal.ErrCorrupt)
	}
}

func TestALookWithTheShellHarmsNothing(t *testing.T) {
	shell, events := servertest.Need(t, "sqlite3"), history(60)
	look := func(path, want string) {
		t.Helper()
		output, err := exec.Command(shell, path, "PRAGMA integrity_check; SELECT count(*) FROM events").CombinedOutput()
		if string(output) != "ok\n"+want+"\n" {
			t.Fatalf("the shell says %q, %v", output, err)
		}
	}
	j, path := sqliteDriver.holding(t, events[:20])
	look(path, "20")
	appendAll(t, j, events[19].Revision, events[20:])
	killed := filesAt(path).write(t)
	must(t, j.Close())
	for _, path := range []string{path, killed} {
		look(path, "60")
		must(t, filesAt(path).rejection(t))
	}
}

func TestAWALThatASlowReaderSwelledShrinksAgain(t *testing.T) {
	events := make([]land.Event, 40)
	for i := range events {
		events[i] = land.Event{Type: land.Noop, By: strings.Repeat("x", 1<<20)}
	}
	journal.Seal(land.Revision{}, events)
	j, path := sqliteDriver.holding(t, events[:1])
	walSizeAfter := func(from, to int) int64 {
		for i := from; i < to; i++ {
			appendAll(t, j, events[i-1].Revision, events[i:i+1])
		}
		wal, err := os.Stat(path + "-wal")
		must(t, err)
		return wal.Size() >> 20
	}
	reader, err := sqlite3.Open("file:" + url.PathEscape(path))
	must(t, err)
	must(t, reader.Exec("BEGIN; SELECT count(*) FROM events"))
	swollen := walSizeAfter(1, 36)
	must(t, reader.Close())
	if shrunk := walSizeAfter(36, 40); swollen < 32 || shrunk > 16 {
		t.Errorf("the WAL had %d MiB, and then %d", swollen, shrunk)
	}
}

func TestAReaderOfAClosedFileFollowsAServerThatStartsOnIt(t *testing.T) {
	_, closed := twoStates(t)
	path, events := closed.write(t), history(500)
	from, err := sqliteDriver.reader(path)
	must(t, err)
	defer from.Close()
	wantEvents(t, from, 0, events[:60])
	j, err := sqliteDriver.open(path)
	must(t, err)
	defer j.Close()
	appendAll(t, j, events[59].Revision, events[60:])
	wantEvents(t, from, 0, events)
}

func TestAPlainCopyOfAnIdleJournalIsWhole(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits for two checkpoints")
	}
	t.Parallel()
	events := history(60)
	j, path := sqliteDriver.holding(t, events[:20])
	copied := func() int {
		got, _ := sqliteDriver.load(files{"": filesAt(path)[""]}.write(t))
		return len(got)
	}
	// A reader keeps the later commits out of the file, until it ends.
	reader, err := sqlite3.Open("file:" + url.PathEscape(path))
	must(t, err)
	must(t, reader.Exec("BEGIN; SELECT count(*) FROM events"))
	appendAll(t, j, events[19].Revision, events[20:])
	servertest.Eventually(t, "a checkpoint has met the reader", func() bool {
		index, err := os.ReadFile(path + "-shm")
		must(t, err)
		const attemptedFrames = 128 // where SQLite's index of the WAL has nBackfillAttempted
		return binary.NativeEndian.Uint32(index[attemptedFrames:]) > 0
	})
	must(t, reader.Close())
	servertest.Eventually(t, "the file has every event", func() bool { return copied() == len(events) })
}

func TestOnlyItsOwnerMayReadAJournalsFiles(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no file modes")
	}
	j, path := sqliteDriver.holding(t, history(6))
	save(t, j, land.Revision{}, []byte("a snapshot"))
	must(t, sqliteDriver.copyTo(t.Context(), j, path+".backup", func() {}))
	for _, suffix := range []string{"", "-wal", "-shm", ".lock", ".snapshot", ".backup"} {
		if info, err := os.Stat(path + suffix); err != nil {
			t.Error(err)
		} else if info.Mode() != 0o600 {
			t.Errorf("%s has the mode %v", info.Name(), info.Mode())
		}
	}
}
