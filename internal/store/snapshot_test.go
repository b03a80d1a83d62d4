package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/cespare/xxhash/v2"

	"gridstake/internal/land"
	"gridstake/internal/testonly/sample"
)

func snapshotOf(t testing.TB, s *Store) []byte {
	t.Helper()
	v := s.View()
	var file bytes.Buffer
	if err := v.WriteSnapshot(&file); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func storeFrom(t testing.TB, snapshot io.Reader) *Store {
	t.Helper()
	loader, err := ReadSnapshot(snapshot)
	if err != nil {
		t.Fatal(err)
	}
	return loader.Store()
}

func sampleSnapshot(t testing.TB, changes int) []byte {
	w, s := &world{Rand: sample.Seeded(1), field: 1000}, New()
	s.Apply(w.draft(s, changes, 0.1).Events())
	return snapshotOf(t, s)
}

func TestASnapshotKeepsEveryField(t *testing.T) {
	at := time.Date(2100, 1, 2, 3, 4, 5, 6e6, time.UTC)
	ceres := land.Asteroid{Name: "ceres", Rules: land.Rules{
		Bounds: land.Grid, OpensAt: time.Unix(0, 0).UTC(), ClosesAt: at.Add(7),
		MaxSide: 8, MaxClaimsPerOwner: 9, AllowOverlaps: true, HoldSeconds: 10, AdminOnly: true,
	}}
	claim := land.Claim{
		ID: 1 << 40, Asteroid: "ceres", Owner: strings.Repeat("🪐", 128), Plot: land.Grid, StakedAt: at,
		Ref: strings.Repeat("🚀", 128), ExpiresAt: at.Add(time.Hour), Replaces: 11, Origin: land.Resized,
	}
	for _, value := range []reflect.Value{reflect.ValueOf(ceres.Rules), reflect.ValueOf(claim)} {
		for field, v := range value.Fields() {
			if v.IsZero() {
				t.Errorf("this test needs a value for %s.%s", value.Type(), field.Name)
			}
		}
	}
	s, revision := New(), land.Revision{Position: claim.ID, Checksum: 1<<63 + 12}
	s.Apply([]land.Event{
		{Type: land.AsteroidPut, Asteroid: &ceres},
		{Revision: revision, Type: land.Staked, Claim: claim},
	})

	s = storeFrom(t, iotest.OneByteReader(bytes.NewReader(snapshotOf(t, s))))
	sample.Same(t, "the asteroid", s.Summary("ceres").Asteroid, ceres)
	want := Page{Claims: model{claim}, Position: revision.Position, Checksum: revision.Checksum}
	sample.Same(t, "the page", list(s, land.Filter{}, 0, 10), want)
}

func TestASnapshotOfAnySizeIsReadBack(t *testing.T) {
	for _, n := range []int32{0, 1, 20_000} {
		s := stakeAll(int(n), func(i int32) land.Claim {
			return land.Claim{Owner: fmt.Sprint(i % 5000), Plot: sample.Square(i, -i)}
		})
		again := storeFrom(t, bytes.NewReader(snapshotOf(t, s)))
		sameClaims(t, "the claims", listAll(t, again, land.Filter{}, 1000), listAll(t, s, land.Filter{}, 1000))
	}
	empty := storeFrom(t, bytes.NewReader(snapshotOf(t, New())))
	sample.Same(t, "the revision of no history", empty.Revision(), land.Revision{})
}

func TestACorruptSnapshotIsRejected(t *testing.T) {
	valid := sampleSnapshot(t, 12)
	rejected := func(how string, snapshot []byte) {
		t.Helper()
		if _, err := ReadSnapshot(bytes.NewReader(snapshot)); err == nil {
			t.Fatalf("a snapshot was read with %s", how)
		}
	}
	for i := range valid {
		rejected(fmt.Sprintf("only %d bytes", i), valid[:i])
		for bit := range 8 {
			flipped := slices.Clone(valid)
			flipped[i] ^= 1 << bit
			rejected(fmt.Sprintf("bit %d of byte %d flipped", bit, i), flipped)
		}
	}
	rejected("a byte too many", append(valid, 0))
}

func TestASnapshotErrorNamesItsCause(t *testing.T) {
	valid, disk := sampleSnapshot(t, 12), errors.New("the disk failed")
	for cause, snapshot := range map[string]io.Reader{
		"of version 7":                 bytes.NewReader(binary.AppendVarint([]byte(snapshotMagic), 7)),
		"does not start as a snapshot": strings.NewReader("SQLite format 3"),
		"cut short":                    bytes.NewReader(valid[:len(valid)/2]),
		"checksum":                     bytes.NewReader(valid[:len(valid)-1]),
		disk.Error():                   io.MultiReader(bytes.NewReader(valid[:100]), iotest.ErrReader(disk)),
	} {
		if _, err := ReadSnapshot(snapshot); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("the error %q does not say %q", err, cause)
		}
	}
}

func TestWriteSnapshotReportsAFailedWrite(t *testing.T) {
	v := apart(10).View()
	reader, writer := io.Pipe()
	reader.Close()
	sample.Same(t, "the error", v.WriteSnapshot(writer), io.ErrClosedPipe)
}

// FuzzReadSnapshot gives each input a right checksum, so that the store is built from whatever else passes.
func FuzzReadSnapshot(f *testing.F) {
	for _, changes := range []int{1, 10, 100} {
		valid := sampleSnapshot(f, changes)
		f.Add(valid[:len(valid)-8])
	}
	repeated := snapshotOf(f, stakePlots(slices.Repeat([]land.Plot{sample.Square(0, 0)}, 128)))
	f.Add(repeated[:len(repeated)-8])
	f.Fuzz(func(t *testing.T, body []byte) {
		snapshot := binary.LittleEndian.AppendUint64(slices.Clone(body), xxhash.Sum64(body))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		loader, err := ReadSnapshot(bytes.NewReader(snapshot))
		runtime.ReadMemStats(&after)
		// At worst, each claim of a dozen bytes takes a block of each table.
		if used := after.TotalAlloc - before.TotalAlloc; used > 1<<20+2000*uint64(len(body)) {
			t.Fatalf("%d bytes took %d of memory", len(body), used)
		}
		if err != nil {
			return
		}
		s := loader.Store()
		written := snapshotOf(t, s)
		sample.Same(t, "written again", snapshotOf(t, storeFrom(t, bytes.NewReader(written))), written)
		applyReleases(s, listAll(t, s, land.Filter{}, 100))
		sample.Same(t, "the claims left", s.Len(), 0)
	})
}

// The release at 0656df4 wrote the first file. The one at a2b1237 read that, added an asteroid, and wrote the second.
func TestSnapshotsOfEveryReleaseAreRead(t *testing.T) {
	var stores []*Store
	for version := firstVersion; version <= newestVersion; version++ {
		released, err := os.ReadFile(fmt.Sprintf("testdata/version%d.snapshot", version))
		sample.Same(t, "ReadFile", err, nil)
		loader, err := ReadSnapshot(bytes.NewReader(released))
		sample.Same(t, "ReadSnapshot", err, nil)
		var written bytes.Buffer
		sample.Same(t, "WriteSnapshot", loader.View().WriteSnapshot(&written), nil)
		s := loader.Store()
		sample.Same(t, "the loader's snapshot", written.Bytes(), snapshotOf(t, s))
		writtenVersion, _ := binary.Varint(written.Bytes()[len(snapshotMagic):])
		sample.Same(t, "the version that is written", writtenVersion, newestVersion)
		sample.Same(t, "the bytes are unchanged", bytes.Equal(written.Bytes(), released), version == newestVersion)
		stores = append(stores, s)
	}
	first, second := stores[0], stores[1]
	sample.Same(t, "the revision", first.Revision(), land.Revision{Position: 66, Checksum: 14479560383520902011})
	sample.Same(t, "the claims", first.Len(), 38)
	d := first.Draft(nil)
	vesta := land.Asteroid{Name: "vesta", Rules: land.Rules{AdminOnly: true}}
	d.Add(land.Event{Type: land.AsteroidPut, Asteroid: &vesta})
	first.Apply(d.Events())
	sample.Same(t, "the same history in both versions", snapshotOf(t, first), snapshotOf(t, second))
}
