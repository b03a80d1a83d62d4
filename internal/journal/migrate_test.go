package journal_test

import (
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"gridstake/internal/journal"
	"gridstake/internal/testonly/pgtest"
	"gridstake/internal/testonly/servertest"
)

// wantMigrates requires that a journal with the events of the fixture of format 1 migrates, and then takes later ones.
func wantMigrates(t *testing.T, j journal.Journal) {
	t.Helper()
	events := newestHistory(30)
	wantEvents(t, j, 0, events[:12])
	must(t, j.Migrate(t.Context()))
	appendAll(t, j, events[11].Revision, events[12:])
	wantEvents(t, j, 0, events)
	save(t, j, events[29].Revision, []byte("a snapshot"))
}

// A kill leaves some first part of what the migration writes to the WAL.
func TestAMigrationOfAFileThatIsKilledRunsAgain(t *testing.T) {
	j, path := sqliteDriver.openFixture(t, "1")
	must(t, j.Migrate(t.Context()))
	wal := filesAt(path)["-wal"]
	if len(wal) == 0 {
		t.Fatal("the migration wrote no WAL")
	}
	for _, size := range []int{0, 10, 32, len(wal) / 2, len(wal) - 1, len(wal)} {
		killed := files{"": testdata(t, "format-1.db"), "-wal": wal[:size]}
		wantMigrates(t, sqliteDriver.mustOpen(t, killed.write(t)))
	}
}

func TestMigratingPostgres(t *testing.T) {
	cluster := pgtest.Start(t)
	cluster.AddPlainRole(t)
	d := database{postgresDriver(cluster), cluster}
	t.Run("nothing is appended before it", d.appendNeedsMigration)
	t.Run("one that is killed runs again", d.killedMigration)
	t.Run("replicas may migrate together", d.migrateTogether)
	t.Run("it makes nobody wait behind a long reader", d.migrateBesideBackup)
	t.Run("a role with data rights is told the SQL", d.migrateWithDataRights)
}

func (d database) appendNeedsMigration(t *testing.T) {
	j, _ := d.openFixture(t, "2")
	events := newestHistory(30)
	if err := tryAppend(t, j, events[23].Revision, events[24:]); err == nil || !strings.Contains(err.Error(), "migrate") {
		t.Errorf("got %v", err)
	}
	wantEvents(t, j, 0, events[:24])
}

func (d database) killedMigration(t *testing.T) {
	j, url := d.openFixture(t, "1")
	d.sql(t, url, `CREATE FUNCTION die() RETURNS trigger LANGUAGE plpgsql
			AS 'BEGIN PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(9); END';
		CREATE TRIGGER die AFTER UPDATE ON gridstake_state EXECUTE FUNCTION die()`) // at its last step
	wantError(t, j.Migrate(t.Context()), journal.ErrUnreachable)
	d.wantFormat(t, url, "1")
	d.sql(t, url, "DROP TRIGGER die ON gridstake_state")
	wantMigrates(t, j)
}

func (d database) migrateTogether(t *testing.T) {
	j, url := d.openFixture(t, "1")
	var replicas sync.WaitGroup
	for range 6 {
		replica := d.mustOpen(t, url)
		replicas.Go(func() {
			err := replica.Migrate(t.Context())
			for errors.Is(err, journal.ErrUnreachable) { // as a server does
				err = replica.Migrate(t.Context())
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	replicas.Wait()
	d.wantFormat(t, url, newestFormat)
	wantMigrates(t, j)
}

// lockTables runs LOCK in a session of its own, and holds the locks until unlock is called.
func lockTables(t *testing.T, url, tablesAndMode string) (unlock func()) {
	t.Helper()
	session, err := pgx.Connect(t.Context(), url)
	must(t, err)
	_, err = session.Exec(t.Context(), "BEGIN; LOCK "+tablesAndMode)
	must(t, err)
	return func() {
		_, err := session.Exec(t.Context(), "ROLLBACK")
		must(t, errors.Join(err, session.Close(t.Context())))
	}
}

func (d database) migrateBesideBackup(t *testing.T) {
	const asPgDump = "gridstake_events, gridstake_state IN ACCESS SHARE MODE"
	current, url := d.holding(t, nil)
	unlock := lockTables(t, url, asPgDump)
	must(t, current.Migrate(t.Context()))
	unlock()

	j, url := d.openFixture(t, "1")
	unlock = lockTables(t, url, asPgDump)
	queried := make(chan error)
	go func() { // A query that queued behind the migration would time out.
		const query = "SET lock_timeout = '400ms'; SELECT FROM gridstake_events, gridstake_state, pg_sleep(0.01);"
		queried <- errorOf(d.cluster.SQL(url, strings.Repeat("BEGIN;"+query+"COMMIT;", 100)))
	}()
	servertest.Eventually(t, "the other session's queries end", func() bool {
		wantError(t, j.Migrate(t.Context()), journal.ErrUnreachable)
		select {
		case err := <-queried:
			must(t, err)
			return true
		default:
			return false
		}
	})
	d.wantFormat(t, url, "1")
	unlock()
	wantMigrates(t, j)
}

func (d database) migrateWithDataRights(t *testing.T) {
	const grants = `REVOKE CREATE ON SCHEMA public FROM PUBLIC;
		GRANT SELECT, INSERT ON gridstake_events TO plain; GRANT SELECT, UPDATE ON gridstake_state TO plain;`
	owner := d.fixture(t, "format-1")
	d.sql(t, owner, grants+"CREATE PUBLICATION everything FOR ALL TABLES")
	j := d.mustOpen(t, pgtest.AsPlainRole(owner))
	err := j.Migrate(t.Context())
	if err == nil || errors.Is(err, journal.ErrUnreachable) {
		t.Fatalf("got %v", err)
	}
	_, script, _ := strings.Cut(err.Error(), "as the tables' owner: ")
	d.sql(t, owner, script)
	wantMigrates(t, j)

	// Tables that have every column already need no owner.
	_, owner = d.holding(t, history(12))
	d.sql(t, owner, grants+`GRANT SELECT, INSERT, DELETE ON gridstake_snapshot TO plain;
		UPDATE gridstake_state SET format = 1; ALTER TABLE gridstake_state REPLICA IDENTITY DEFAULT`)
	wantMigrates(t, d.mustOpen(t, pgtest.AsPlainRole(owner)))
}
