package journal_test

import (
	"encoding/hex"
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"

	"gridstake/internal/journal"
	"gridstake/internal/land"
	"gridstake/internal/testonly/pgtest"
)

// These tests meet what a hosted PostgreSQL brings: a pooler, a role with few rights, and settings that are not ours.

// refusal requires that a place is refused for good, with some words.
func (d driver) refusal(t *testing.T, place, words string) {
	t.Helper()
	if _, err := d.load(place); err == nil || errors.Is(err, journal.ErrUnreachable) || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want a refusal that says %q", err, words)
	}
}

// through returns a driver whose places are behind a pooler, and belong to a role that is no superuser.
func (d database) through(pooler *pgtest.Pooler) database {
	d.place = func(tb testing.TB) string {
		tb.Helper()
		return pooler.Through(pgtest.AsPlainRole(d.cluster.DatabaseWith(tb, "OWNER plain")))
	}
	return d
}

func TestThroughAPooler(t *testing.T) {
	cluster := pgtest.Start(t)
	cluster.AddPlainRole(t)
	direct := database{postgresDriver(cluster), cluster}
	// This one wipes a session after each transaction, so nothing can work by luck.
	pooler := cluster.StartPooler(t, "transaction", "server_reset_query_always = 1")
	d := direct.through(pooler)
	t.Run("every kind of event comes back as it went in", d.roundTrip)
	t.Run("concurrent writers make one chain", d.concurrent)
	t.Run("replicas that start together create one schema", d.startTogether)
	t.Run("a journal is raised by the commit that needs it", d.raisedWhenNeeded)
	t.Run("a snapshot holds up no commit", d.snapshotBesideAppend)
	t.Run("one replica saves a snapshot at a time", d.oneSnapshotAtATime)
	t.Run("a copy is whole", d.copyIsWhole)
	t.Run("a writer that stalls with the lock is evicted", d.stalled)

	t.Run("the URL may name a schema", func(t *testing.T) {
		url := d.place(t)
		d.sql(t, url, `CREATE SCHEMA "Our ""land"" $1"`)
		d.serves(t, url+`&search_path=%22Our%20%22%22land%22%22%20$1%22`)
		if schemas := d.sql(t, url, "SELECT DISTINCT schemaname FROM pg_tables WHERE tablename LIKE 'gridstake%'"); schemas != `Our "land" $1` {
			t.Errorf("the tables are in %s", schemas)
		}
	})
	t.Run("a refusal is final, and names the way out", func(t *testing.T) {
		url := d.place(t)
		d.refusal(t, url+"&options=-cwork_mem%3D1MB", "unsupported startup parameter: options")
		d.refusal(t, url+"&statement_timeout=9s", "ALTER ROLE")
		d.refusal(t, strings.Replace(url, cluster.Password, "wrong", 1), "user and password")
		d.refusal(t, strings.Replace(url, "//plain", "//stranger", 1), "user")
		d.refusal(t, strings.Replace(url, "/registry", "/missing", 1), "does not exist")
		d.refusal(t, direct.through(cluster.StartPooler(t, "statement")).place(t), "statement pooling mode (SQLSTATE 08P01); set the pooler's mode")
	})
	t.Run("nothing is left in a session", func(t *testing.T) {
		url := direct.through(cluster.StartPooler(t, "transaction", "default_pool_size = 1")).place(t)
		d.sql(t, url, "CREATE SCHEMA land")
		const session = `SELECT pg_backend_pid(), string_agg(name || '=' || setting, ' ' ORDER BY name),
			(SELECT count(*) FROM pg_prepared_statements), (SELECT count(*) FROM pg_locks WHERE pid = pg_backend_pid() AND locktype = 'advisory')
			FROM pg_settings`
		before := d.sql(t, url, session)
		d.serves(t, url+"&search_path=land")
		if after := d.sql(t, url, session); after != before {
			t.Errorf("the pooler's one session was\n%s\nand is now\n%s", before, after)
		}
	})

	// The rest change the whole cluster, which takes a superuser.
	d.place = func(tb testing.TB) string { tb.Helper(); return pooler.Through(cluster.Database(tb)) }
	t.Run("a commit that no standby has is shown to nobody", func(t *testing.T) {
		url := cluster.Database(t)
		d.setDefault(t, url, "synchronous_commit = off")
		d.unreplicatedAt(t, pooler.Through(url))
	})
	t.Run("a restart is reported once", d.restart)
}

// serves uses a new journal in each way that a replica does.
func (d driver) serves(t *testing.T, place string) {
	t.Helper()
	j, err := d.open(place)
	must(t, err)
	defer j.Close()
	events := newestHistory(30)
	appendAll(t, j, land.Revision{}, events[:12])
	appendAll(t, j, events[11].Revision, events[12:])
	wantEvents(t, j, 0, events)
	if found := searchAll(t, j, land.EventFilter{Filter: land.Filter{Ref: "7"}}, 0, 30, 10); !reflect.DeepEqual(found, events[21:23]) {
		t.Errorf("a search found %v", found)
	}
	for _, data := range []string{"first", "second"} {
		save(t, j, events[29].Revision, []byte(data))
		wantSnapshot(t, j, events[29].Revision, []byte(data))
	}
}

func TestAsAPlainRole(t *testing.T) {
	cluster := pgtest.Start(t)
	cluster.AddPlainRole(t)
	d := database{postgresDriver(cluster), cluster}
	t.Run("a schema of its own is enough", d.ownSchema)
	t.Run("so are rights to the data", d.dataRights)
	t.Run("a new journal needs an encoding that garbles nothing", d.newEncodings)
	t.Run("a journal that was garbled opens, and can be moved", d.garbled)
	t.Run("a primary that hides its WAL is found among several hosts", d.hiddenWAL)
}

func (d database) ownSchema(t *testing.T) {
	admin := d.place(t)
	url := pgtest.AsPlainRole(admin)
	d.sql(t, admin, "REVOKE CREATE ON SCHEMA public FROM PUBLIC") // as is the default from PostgreSQL 15 on
	d.refusal(t, url, "permission denied for schema public (SQLSTATE 42501); give the role a schema of its own")
	d.refusal(t, url+"&search_path=missing", "no schema that this role may use")
	d.sql(t, admin, "CREATE SCHEMA AUTHORIZATION plain")
	d.serves(t, url)
}

func (d database) dataRights(t *testing.T) {
	_, admin := d.holding(t, nil)
	url := pgtest.AsPlainRole(admin)
	d.sql(t, admin, `REVOKE CREATE ON SCHEMA public FROM PUBLIC;
		GRANT SELECT, INSERT ON gridstake_events TO plain;
		GRANT SELECT, UPDATE ON gridstake_state TO plain;
		GRANT SELECT, INSERT, DELETE ON gridstake_snapshot TO plain`)
	d.serves(t, url)

	// An older release created the table only with its first snapshot.
	for place, want := range map[string]string{url: "creating the table gridstake_snapshot", admin: ""} {
		d.sql(t, admin, "DROP TABLE IF EXISTS gridstake_snapshot")
		j, err := d.open(place)
		must(t, err)
		defer j.Close()
		err = j.SaveSnapshot(t.Context(), land.Revision{}, func(io.Writer) error { return nil })
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

const latin1 = "ENCODING 'LATIN1' TEMPLATE template0"

func (d database) newEncodings(t *testing.T) {
	url := d.cluster.DatabaseWith(t, latin1)
	d.refusal(t, url, "its encoding is LATIN1")
	d.refusal(t, url+"&client_encoding=UTF8", "its encoding is LATIN1") // It could not store every name.
	if tables := d.sql(t, url, "SELECT count(*) FROM pg_tables WHERE tablename LIKE 'gridstake%'"); tables != "0" {
		t.Errorf("%s tables were created", tables)
	}

	url = d.place(t)
	d.setDefault(t, url, "client_encoding = LATIN1")
	d.refusal(t, url, "add client_encoding=UTF8")
	d.serves(t, url+"&client_encoding=UTF8")
	d.serves(t, d.cluster.DatabaseWith(t, "ENCODING 'SQL_ASCII' TEMPLATE template0"))
}

func (d database) garbled(t *testing.T) {
	// The fixture's UTF-8 is taken for LATIN1, as an older release's was. A dump keeps those wrong letters.
	written, dumped, events := d.cluster.DatabaseWith(t, latin1), d.place(t), laterHistory(30)
	for _, url := range []string{written, dumped} {
		d.sql(t, url+"&client_encoding=LATIN1", string(testdata(t, "format-2.sql")))
		owner := d.sql(t, url, "SELECT encode(convert_to(left(owner, 4), 'UTF8'), 'hex') FROM gridstake_events WHERE position = 2")
		if owner != hex.EncodeToString([]byte("ZoÃ«")) {
			t.Fatalf("the owner is not garbled, but %s", owner)
		}
	}
	_, err := d.load(dumped)
	wantError(t, err, journal.ErrCorrupt)

	for _, url := range []string{written, dumped + "&client_encoding=LATIN1"} {
		j, err := d.open(url)
		must(t, err)
		defer j.Close()
		wantEvents(t, j, 0, events[:24])
		appendAll(t, j, events[23].Revision, events[24:])
		sound := d.place(t)
		must(t, d.copyTo(t.Context(), j, sound, func() {}))
		if got, err := d.load(sound); !reflect.DeepEqual(got, events) {
			t.Errorf("the copy has %d events, %v", len(got), err)
		}
	}

	from, _ := sqliteDriver.holding(t, events)
	d.sql(t, written, "DELETE FROM gridstake_events")
	if err := d.copyTo(t.Context(), from, written, func() {}); err == nil || !strings.Contains(err.Error(), "its encoding is LATIN1") {
		t.Errorf("a copy into empty tables in LATIN1 gave %v", err)
	}
}

func (d database) hiddenWAL(t *testing.T) {
	raising := func(code string) string {
		return `ALTER FUNCTION pg_current_wal_lsn RENAME TO hidden;
			CREATE FUNCTION pg_catalog.pg_current_wal_lsn() RETURNS pg_lsn LANGUAGE plpgsql
			AS $$ BEGIN RAISE 'wal_level must be set to ''logical''' USING ERRCODE = '` + code + `'; END $$`
	}
	for sql, want := range map[string]error{
		raising("object_not_in_prerequisite_state"):                 nil,
		raising("feature_not_supported"):                            nil,
		"REVOKE EXECUTE ON FUNCTION pg_current_wal_lsn FROM PUBLIC": nil,
		raising("out_of_memory"):                                    journal.ErrUnreachable,
	} {
		admin := d.cluster.DatabaseWith(t, "OWNER plain")
		d.sql(t, admin, sql)
		down := t.TempDir() // which has no socket in it
		_, port, _ := strings.Cut(d.cluster.Address(), ":")
		_, err := d.load(strings.Replace(pgtest.AsPlainRole(admin), d.cluster.Address(), "", 1) + "&host=" + down + ",127.0.0.1&port=" + port)
		wantError(t, err, want)
	}
}
