package journal_test

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"gridstake/internal/journal"
	"gridstake/internal/land"
	"gridstake/internal/testonly/memdb"
)

// commitsOf returns a journal with a commit of each size, and its head.
func commitsOf(t *testing.T, db *memdb.Database, sizes ...int) (j journal.Journal, head land.Revision) {
	t.Helper()
	j = db.Connect(nil)
	for i, size := range sizes {
		events := slices.Repeat([]land.Event{{Type: land.Noop, At: time.UnixMilli(int64(i)).UTC()}}, size)
		seen := head
		head = journal.Seal(seen, events)
		appendAll(t, j, seen, events)
	}
	return j, head
}

// chunkSizes also requires that the chunks hold each event once, in order.
func chunkSizes(t *testing.T, j journal.Reader, from, to land.Revision, cut journal.Cut) (sizes []int, err error) {
	t.Helper()
	last := from.Position
	for chunk, err := range journal.Chunks(t.Context(), j, from, to, cut) {
		if err != nil {
			return sizes, err
		}
		for _, e := range chunk {
			if last++; e.Position != last {
				t.Fatalf("event %d is in the place of %d", e.Position, last)
			}
		}
		sizes = append(sizes, len(chunk))
	}
	return sizes, nil
}

func TestAChunkIsBoundedOrEndsWithACommit(t *testing.T) {
	const size = journal.ChunkSize
	j, head := commitsOf(t, new(memdb.Database), size-1, 200, size, 9*size+1, 1, 2)
	for cut, want := range map[journal.Cut][]int{
		journal.Anywhere:       append(slices.Repeat([]int{size}, 11), 203),
		journal.BetweenCommits: {size + 199, size, 9*size + 1, 3},
	} {
		if got, err := chunkSizes(t, j, land.Revision{}, head, cut); err != nil || !slices.Equal(got, want) {
			t.Errorf("got %v, %v, want %v", got, err, want)
		}
	}
	if got, err := chunkSizes(t, j, head, head, journal.Anywhere); err != nil || got != nil {
		t.Errorf("at the head, got %v, %v", got, err)
	}
}

func TestChunksEndAtCorruptionWithoutPartOfItsCommit(t *testing.T) {
	db := new(memdb.Database)
	j, head := commitsOf(t, db, journal.ChunkSize, journal.ChunkSize+9)
	_, err := chunkSizes(t, j, land.Revision{Position: 5, Checksum: 1}, head, journal.Anywhere)
	wantError(t, err, journal.ErrDiverged)

	db.Edit(head.Position, func(row *journal.Row) { row.Actor = "somebody" })
	sizes, err := chunkSizes(t, j, land.Revision{}, head, journal.BetweenCommits)
	wantError(t, err, journal.ErrCorrupt)
	if !slices.Equal(sizes, []int{journal.ChunkSize}) {
		t.Errorf("before the corruption, got %v", sizes)
	}
}

func TestChunksReadOnlySoFarAheadAndStopWithTheirCaller(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // which fails if a goroutine is left
		db, pages := new(memdb.Database), 0
		_, head := commitsOf(t, db, 20*journal.ChunkSize)
		j := db.Connect(func(memdb.Step) error { pages++; return nil })
		for _, err := range journal.Chunks(t.Context(), j, land.Revision{}, head, journal.Anywhere) {
			must(t, err)
			synctest.Wait()
			break
		}
		if pages > 10 {
			t.Errorf("%d pages were read for one chunk", pages)
		}
	})
}
