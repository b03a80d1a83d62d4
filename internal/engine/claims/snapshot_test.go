package claims

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"gridstake/internal/journal"
	"gridstake/internal/land"
	"gridstake/internal/testonly/memdb"
)

var snapshotsEvery100 = Config{SnapshotEvery: 100}

func TestSnapshotsAreTakenAsEventsGatherAndAtAStop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := newPath(t)
		r := startAt(t, path, snapshotsEvery100)
		r.stake(t, row(0, 99)...)
		pass(time.Minute)
		r.wantLogged(t, "snapshot saved", 0)
		r.stake(t, row(1, 21)...)
		pass(time.Minute)
		r.wantLogged(t, `"snapshot saved" position=120`, 1)
		r.stake(t, row(2, 5)...)
		want := r.list(t)
		r.stop()
		r.wantLogged(t, "snapshot saved", 2)

		r = startAt(t, path, snapshotsEvery100)
		r.wantLogged(t, "events=125 claims=125 replayed=0", 1)
		if !slices.Equal(r.list(t), want) || len(r.search(t, land.Filter{}, 120, 10).Events) != 5 {
			t.Error("the claims or the last events differ after a start from the snapshot")
		}
		pass(time.Second)
		r.wantLogged(t, "the events before the snapshot are valid", 1)
	})
}

func TestReplicasTakeOneSnapshotBetweenThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := new(memdb.Database)
		first := startOn(t, db.Connect(nil), snapshotsEvery100)
		pass(snapshotPoll / 2)
		second := startOn(t, db.Connect(nil), snapshotsEvery100)
		second.stake(t, row(0, 100)...)
		pass(time.Minute)
		first.wantLogged(t, "snapshot saved", 1)
		second.wantLogged(t, "snapshot saved", 0)
	})
}

// withSnapshot returns a database with a row of 100 claims, and a snapshot of them.
func withSnapshot(t *testing.T, y int32) *memdb.Database {
	t.Helper()
	db := new(memdb.Database)
	r := startOn(t, db.Connect(nil), snapshotsEvery100)
	r.stake(t, row(y, 100)...)
	r.stop()
	return db
}

func TestASnapshotThatCannotBeUsedIsIgnoredAndReplaced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var foreign []byte
		withSnapshot(t, 7).EditSnapshot(func(snapshot []byte) []byte {
			foreign = snapshot
			return snapshot
		})
		for name, spoil := range map[string]func([]byte) []byte{
			"missing":            func([]byte) []byte { return nil },
			"cut short":          func(snapshot []byte) []byte { return snapshot[:len(snapshot)-1] },
			"corrupt":            func(snapshot []byte) []byte { return slices.Replace(snapshot, 200, 201, ^snapshot[200]) },
			"of another history": func([]byte) []byte { return foreign },
		} {
			db := withSnapshot(t, 0)
			db.EditSnapshot(spoil)
			r := startOn(t, db.Connect(nil), snapshotsEvery100)
			r.wantLogged(t, "replaying the whole journal", 1)
			if claims := r.list(t); len(claims) != 100 || claims[0].Plot != plot(0, 0, 1, 1) {
				t.Errorf("with a snapshot that is %s, the claims are %v", name, claims)
			}
			pass(time.Minute)
			startOn(t, db.Connect(nil), snapshotsEvery100).wantLogged(t, "replayed=0", 1)
		}
	})
}

func TestCorruptionBeforeTheSnapshotIsFound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := withSnapshot(t, 0)
		db.Edit(50, func(row *journal.Row) { row.Owner = "eve" })

		small := launch(t, db.Connect(nil), Config{})
		wantError(t, <-small.ended, journal.ErrCorrupt)

		large := startOn(t, db.Connect(nil), snapshotsEvery100)
		pass(time.Second)
		_, err := large.stakeEach(stakeOf("ada", plot(0, 9, 1, 1)))
		wantError(t, err, errCorrupt)
		large.wantLogged(t, "event 50", 1)

		// Its claims can still be saved, and they include what a replica that has not halted yet has granted since.
		db.Edit(50, func(row *journal.Row) { row.Owner = "bo" })
		startOn(t, db.Connect(nil), snapshotsEvery100).stake(t, stakeOf("ada", plot(0, 9, 1, 1)))
		if claims := large.list(t); len(claims) != 101 {
			t.Errorf("the replica that has halted lists %d claims", len(claims))
		}
		db.Restart() // after which rows may not be durable, and it may not write to make sure
		for range 2 {
			_, err = large.Last(t.Context(), land.DefaultAsteroid)
			wantError(t, err, ErrUnavailable)
		}
	})
}
