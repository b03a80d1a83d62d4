package journal_test

import (
	"context"
	"encoding/hex"
	"errors"
	"net"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"gridstake/internal/journal"
	"gridstake/internal/land"
	"gridstake/internal/testonly/pgtest"
	"gridstake/internal/testonly/servertest"
)

// These tests meet what a hosted PostgreSQL brings: a pooler, a role with few rights, and settings that are not ours.

// rejection requires that a place is rejected for good, with some words.
func (d driver) rejection(t *testing.T, place, words string) {
	t.Helper()
	_, err := d.load(place)
	if err == nil || errors.Is(err, journal.ErrUnreachable) || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want a rejection that says %q", err, words)
	}
}

// through returns a driver whose places are behind a pooler, and belong to a role that is no superuser.
func (d database) through(pooler *pgtest.Pooler) database {
	d.place = func(tb testing.TB) string {
		tb.Helper()
		return pooler.Through(pgtest.AsPlainRole(d.cluster.DatabaseWith(tb, "OWNER plain")))
	}
	d.fixture = func(t *testing.T, name string) string {
		t.Helper()
		url := d.place(t)
		d.sql(t, url, string(testdata(t, name+".sql")))
		return url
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
	t.Run("a journal of each format opens and migrates", d.fixtures)
	t.Run("a locked table leaves no sessions behind", d.lockedTable)
	t.Run("a snapshot holds up no commit", d.snapshotBesideAppend)
	t.Run("one replica saves a snapshot at a time", d.oneSnapshotAtATime)
	t.Run("a copy is whole", d.copyIsWhole)
	t.Run("a writer that stalls with the lock is evicted", d.stalled)

	t.Run("the URL may name a schema", func(t *testing.T) {
		url := d.place(t)
		d.sql(t, url, `CREATE SCHEMA "Our ""land"" $1"`)
		d.serves(t, url+`&search_path=%22Our%20%22%22land%22%22%20$1%22`)
		schemas := d.sql(t, url, "SELECT DISTINCT schemaname FROM pg_tables WHERE tablename LIKE 'gridstake%'")
		if schemas != `Our "land" $1` {
			t.Errorf("the tables are in %s", schemas)
		}
	})
	t.Run("a rejection is final, and says what to do", func(t *testing.T) {
		url := d.place(t)
		d.rejection(t, url+"&options=-cwork_mem%3D1MB", "unsupported startup parameter: options")
		d.rejection(t, url+"&statement_timeout=9s", "ALTER ROLE")
		d.rejection(t, strings.Replace(url, cluster.Password, "wrong", 1), "user and password")
		d.rejection(t, strings.Replace(url, "//plain", "//stranger", 1), "user")
		d.rejection(t, strings.Replace(url, "/registry", "/missing", 1), "does not exist")
		d.rejection(t, direct.through(cluster.StartPooler(t, "statement")).place(t),
			"statement pooling mode (SQLSTATE 08P01); set the pooler's mode")
	})
	t.Run("nothing is left in a session", func(t *testing.T) {
		url := direct.through(cluster.StartPooler(t, "transaction", "default_pool_size = 1")).place(t)
		d.sql(t, url, "CREATE SCHEMA land")
		const session = `SELECT pg_backend_pid(), string_agg(name || '=' || setting, ' ' ORDER BY name),
			(SELECT count(*) FROM pg_prepared_statements),
			(SELECT count(*) FROM pg_locks WHERE pid = pg_backend_pid() AND locktype = 'advisory')
			FROM pg_settings WHERE name NOT LIKE 'plpgsql.%'` // Those appear once a session has loaded the language.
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
	must(t, j.Migrate(t.Context()))
	events := newestHistory(30)
	appendAll(t, j, land.Revision{}, events[:12])
	appendAll(t, j, events[11].Revision, events[12:])
	wantEvents(t, j, 0, events)
	found := searchAll(t, j, land.EventFilter{Filter: land.Filter{Ref: "7"}}, 0, 30, 10)
	if !reflect.DeepEqual(found, events[21:23]) {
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
	t.Run("an admin who is no superuser can follow the manual", d.manualSetUp)
	t.Run("default privileges give other roles nothing", d.defaultPrivileges)
	t.Run("the tables work in a publication", d.publication)
	t.Run("a locked table leaves no sessions behind", d.lockedTable)
	t.Run("a new journal needs an encoding that garbles nothing", d.newEncodings)
	t.Run("a journal that was garbled opens, and can be moved", d.garbled)
	t.Run("a primary that hides its WAL is found among several hosts", d.hiddenWAL)
}

func (d database) ownSchema(t *testing.T) {
	admin := d.place(t)
	url := pgtest.AsPlainRole(admin)
	d.sql(t, admin, "REVOKE CREATE ON SCHEMA public FROM PUBLIC") // as is the default from PostgreSQL 15 on
	d.rejection(t, url, "permission denied for schema public (SQLSTATE 42501); give the role a schema of its own")
	d.rejection(t, url+"&search_path=missing", "no schema that this role may use")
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
}

func (d database) manualSetUp(t *testing.T) {
	page, err := os.ReadFile("../../docs/postgresql.md")
	must(t, err)
	_, block, _ := strings.Cut(string(page), "```sql\n")
	block, _, _ = strings.Cut(block, "```")
	// The cluster's superuser has the name that the manual gives to the new role.
	block = strings.NewReplacer("gridstake", "registry", "a long secret", d.cluster.Password).Replace(block)
	d.sql(t, d.place(t), "CREATE ROLE admin LOGIN CREATEROLE PASSWORD '"+d.cluster.Password+"'")
	url := d.cluster.DatabaseWith(t, "OWNER admin")
	d.sql(t, strings.Replace(url, "//gridstake:", "//admin:", 1), block)
	d.serves(t, strings.Replace(url, "//gridstake:", "//registry:", 1))
}

const (
	grantByDefault = `ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT ALL ON TABLES TO plain;
		ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO PUBLIC`
	selectOpenTables = `SELECT string_agg(relname, ' ' ORDER BY relname) FROM pg_class
		WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace
		AND has_table_privilege('plain', oid, 'SELECT, INSERT, UPDATE, DELETE, TRUNCATE, REFERENCES, TRIGGER')`
)

func (d database) defaultPrivileges(t *testing.T) {
	url := d.place(t)
	d.sql(t, url, grantByDefault+"; CREATE TABLE other ()")
	d.serves(t, url)
	if open := d.sql(t, url, selectOpenTables); open != "other" {
		t.Errorf("the role has rights on %s", open)
	}

	// A migration leaves the grants on the tables that exist, and closes the one that it creates.
	url = d.place(t)
	d.sql(t, url, grantByDefault+";"+string(testdata(t, "format-1.sql")))
	must(t, d.mustOpen(t, url).Migrate(t.Context()))
	if open := d.sql(t, url, selectOpenTables); open != "gridstake_events gridstake_state" {
		t.Errorf("after a migration, the role has rights on %s", open)
	}
}

func (d database) publication(t *testing.T) {
	published := func(url string) string {
		d.sql(t, url, "CREATE PUBLICATION everything FOR ALL TABLES")
		return url
	}
	d.serves(t, published(d.place(t)))
	from, _ := sqliteDriver.holding(t, newestHistory(30))
	must(t, d.copyTo(t.Context(), from, published(d.place(t)), func() {}))
	for format := range fixtureEvents {
		url := published(d.fixture(t, "format-"+format))
		must(t, d.mustOpen(t, url).Migrate(t.Context()))
		d.sql(t, url, "UPDATE gridstake_state SET unfinished = false")
	}
}

// lockedTable hangs up on each call while it waits, as a replica does whose request has timed out.
func (d database) lockedTable(t *testing.T) {
	events := history(6)
	j, url := d.holding(t, events)
	unlock := lockTables(t, url, "gridstake_events, gridstake_snapshot IN ACCESS EXCLUSIVE MODE")
	byOwner := land.EventFilter{Filter: land.Filter{Owner: "ada"}}
	for _, call := range []func(context.Context) error{
		func(ctx context.Context) error { return errorOf(j.Head(ctx, land.Revision{})) },
		func(ctx context.Context) error { return errorOf(j.HasActor(ctx)) },
		func(ctx context.Context) error { return errorOf(j.SnapshotRevision(ctx)) },
		func(ctx context.Context) error { return errorOf(j.OpenSnapshot(ctx)) },
		func(ctx context.Context) error {
			_, _, err := j.Search(ctx, byOwner, 0, 6, 10)
			return err
		},
		func(ctx context.Context) error {
			return j.Append(ctx, events[5].Revision, func([]land.Event, time.Time) []land.Event { return nil })
		},
	} {
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		wantError(t, call(ctx), journal.ErrUnreachable)
		cancel()
	}
	servertest.Eventually(t, "no session waits for the tables", func() bool {
		return d.sql(t, url, "SELECT count(*) FROM pg_locks WHERE NOT granted") == "0"
	})
	unlock()
	wantEvents(t, j, 0, events)
}

func errorOf[T any](_ T, err error) error { return err }

// rejectingProxy returns the URL of a mock that answers each new connection with an error.
func rejectingProxy(t *testing.T, severity, message string) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			backend := pgproto3.NewBackend(conn, conn)
			_, _ = backend.ReceiveStartupMessage()
			backend.Send(&pgproto3.ErrorResponse{Severity: severity, Code: "XX000", Message: message})
			_ = backend.Flush()
			conn.Close()
		}
	}()
	return "postgres://ada@" + listener.Addr().String() + "/land?sslmode=disable"
}

func TestAHostedProxysInternalErrorIsTransientUnlessItRejectsTheUser(t *testing.T) {
	d := postgresDriver(nil)
	for message, severity := range map[string]string{
		"Max client connections reached":   "FATAL", // Supavisor
		"Couldn't connect to compute node": "ERROR", // Neon
	} {
		_, err := d.load(rejectingProxy(t, severity, message))
		wantError(t, err, journal.ErrUnreachable)
	}
	d.rejection(t, rejectingProxy(t, "FATAL", "Tenant or user not found"), "check the URL's user")
	d.rejection(t, rejectingProxy(t, "ERROR", "password authentication failed for user 'ada'"), "user and password")
}

const latin1 = "ENCODING 'LATIN1' TEMPLATE template0"

func (d database) newEncodings(t *testing.T) {
	url := d.cluster.DatabaseWith(t, latin1)
	d.rejection(t, url, "its encoding is LATIN1")
	d.rejection(t, url+"&client_encoding=UTF8", "its encoding is LATIN1") // It could not store every name.
	if tables := d.sql(t, url, "SELECT count(*) FROM pg_tables WHERE tablename LIKE 'gridstake%'"); tables != "0" {
		t.Errorf("%s tables were created", tables)
	}

	url = d.place(t)
	d.setDefault(t, url, "client_encoding = LATIN1")
	d.rejection(t, url, "add client_encoding=UTF8")
	d.serves(t, url+"&client_encoding=UTF8")
	d.serves(t, d.cluster.DatabaseWith(t, "ENCODING 'SQL_ASCII' TEMPLATE template0"))
}

func (d database) garbled(t *testing.T) {
	// The fixture's UTF-8 is taken for LATIN1, as an older release's was. A dump keeps those wrong letters.
	written, dumped, events := d.cluster.DatabaseWith(t, latin1), d.place(t), laterHistory(30)
	for _, url := range []string{written, dumped} {
		d.sql(t, url+"&client_encoding=LATIN1", string(testdata(t, "format-2.sql")))
		owner := d.sql(t, url,
			"SELECT encode(convert_to(left(owner, 4), 'UTF8'), 'hex') FROM gridstake_events WHERE position = 2")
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
		must(t, j.Migrate(t.Context()))
		appendAll(t, j, events[23].Revision, events[24:])
		moved := d.place(t)
		must(t, d.copyTo(t.Context(), j, moved, func() {}))
		if got, err := d.load(moved); !reflect.DeepEqual(got, events) {
			t.Errorf("the copy has %d events, %v", len(got), err)
		}
	}

	from, _ := sqliteDriver.holding(t, events)
	d.sql(t, written, "DELETE FROM gridstake_events")
	err = d.copyTo(t.Context(), from, written, func() {})
	if err == nil || !strings.Contains(err.Error(), "its encoding is LATIN1") {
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
		url := strings.Replace(pgtest.AsPlainRole(admin), d.cluster.Address(), "", 1)
		_, err := d.load(url + "&host=" + down + ",127.0.0.1&port=" + port)
		wantError(t, err, want)
	}
}
