package postgres

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/jackc/pgx/v5"

	"gridstake/internal/journal"
)

// createTables is the newest format.
const createTables = `
CREATE TABLE {schema}.gridstake_events (
	position  bigint PRIMARY KEY,   -- from 1, with no gaps; a claim's id is the position that staked it
	type      text NOT NULL,        -- staked, released, asteroid put, noop or confirmed
	at        timestamptz NOT NULL,
	actor     text,
	asteroid  text,
	owner     text,
	x1 integer, y1 integer, x2 integer, y2 integer,
	claim_id  bigint,               -- of the claim released or confirmed
	staked_at timestamptz,          -- of the same claim
	rules     json,                 -- of the asteroid put
	checksum  bigint NOT NULL,      -- chained to the row before
	extra     json
);
CREATE TABLE {schema}.gridstake_state (
	format     integer NOT NULL,
	unfinished boolean NOT NULL     -- while a copy is filling this journal
);
`

// revokeAll takes back what the database's default privileges have granted to other roles on a new table.
// Supabase's would let its anonymous key read and delete the rows.
func revokeAll(table string) string {
	return fmt.Sprintf(`DO $revoke$ DECLARE who text; BEGIN
		FOR who IN SELECT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END
			FROM pg_class, aclexplode(relacl) WHERE reltype = pg_typeof(NULL::%[1]s) AND grantee <> relowner
		LOOP EXECUTE 'REVOKE ALL ON ' || pg_typeof(NULL::%[1]s) || ' FROM ' || who; END LOOP;
		END $revoke$`, "{schema}."+table)
}

// setUp returns the schema that holds the journal. Its first call finds or creates the tables, and from then on no
// change of the search path, and no new schema on it, can lead to others.
func (j *Journal) setUp(ctx context.Context, c conn) (schema string, err error) {
	j.setUpMu.Lock()
	defer j.setUpMu.Unlock()
	if j.schema == "" {
		ctx, cancel := context.WithTimeout(ctx, readTimeout)
		defer cancel()
		j.schema, err = j.findOrCreate(ctx, c)
	}
	return j.schema, err
}

func (j *Journal) findOrCreate(ctx context.Context, c conn) (schema string, err error) {
	var text encodings
	b := c.begin(readCommitted, anyRun)
	if j.searchPath.value != "" {
		b.queue("SELECT set_config('search_path', $1, true)", j.searchPath.value)
	}
	b.scan([]any{&text.server, &text.client},
		"SELECT current_setting('server_encoding'), current_setting('client_encoding')")
	// Replicas that start together wait for this lock, and all but the first find the tables there.
	b.queue(takeLock, lockClass, schemaLock)
	if err := b.send(ctx); err != nil {
		return "", err
	}
	if c.schema, err = j.findSchema(ctx, c); err != nil {
		return "", err
	}
	isNew := c.schema == ""
	if isNew && j.role == reader {
		return "", errNoTables
	}
	if err := text.check(); err != nil && (isNew || j.role == target) {
		return "", err
	} else if err != nil && j.role == server {
		slog.Warn("this journal works, but a dump of it may not; move it with gridstake copy", "cause", err)
	}
	if isNew {
		if c.schema, err = create(ctx, c); err != nil {
			return "", err
		}
	}
	if j.role == target {
		if err := j.markUnfinished(ctx, c); err != nil {
			return "", err
		}
	}
	b = c.batch()
	j.queueState(b)
	b.queue("COMMIT")
	if err := b.send(ctx); err != nil {
		return "", err
	}
	return c.schema, nil
}

// A foundSchema is a schema that has tables of ours.
type foundSchema struct {
	Name   string
	Tables int
	OnPath bool
}

// selectSchemas lists those on the search path first, and in its order.
// A query of the catalog, unlike to_regclass, sees what was committed while the connection waited.
const selectSchemas = `SELECT schemaname::text, count(*), schemaname = ANY (current_schemas(false))
	FROM pg_tables WHERE tablename IN ('gridstake_events', 'gridstake_state')
	GROUP BY schemaname ORDER BY array_position(current_schemas(false), schemaname), schemaname`

var errNoTables = fmt.Errorf("%w: it lacks the table gridstake_events or gridstake_state", journal.ErrForeign)

// findSchema returns the schema that holds the journal, or "" if one is to be created. A second journal would grant
// the same land again, so unless the URL names the search path it does not guess.
func (j *Journal) findSchema(ctx context.Context, c conn) (string, error) {
	rows, _ := c.Query(ctx, selectSchemas) // CollectRows returns its error.
	found, err := pgx.CollectRows(rows, pgx.RowToStructByPos[foundSchema])
	if err != nil || len(found) == 0 {
		return "", err
	}
	const advice = "add search_path=SCHEMA to the URL's query to say which schema to use"
	switch first := found[0]; {
	case !first.OnPath && j.searchPath.named:
		return "", nil
	case !first.OnPath:
		return "", fmt.Errorf("it has a journal in the schema %q, which is not on this role's search path; %s",
			first.Name, advice)
	case len(found) > 1 && found[1].OnPath && !j.searchPath.named:
		return "", fmt.Errorf("it has a journal in the schema %q and another in %q; %s",
			first.Name, found[1].Name, advice)
	case first.Tables != 2:
		return "", errNoTables
	default:
		return first.Name, nil
	}
}

// encodings are those of a database, and of a connection to it.
//
// The driver sends UTF-8, whatever they are. PostgreSQL may take that for other letters, but gives the same bytes back
// on the same kind of connection. Older releases started journals like that, so do not set client_encoding here:
// their owners would change, and no longer match their checksums.
type encodings struct{ server, client string }

// check fails unless PostgreSQL stores our text as what it is. SQL_ASCII stands for bytes that are never converted.
func (e encodings) check() error {
	const garbles = "its %s is %s, which garbles names that are not ASCII; %s"
	switch {
	case e.server != "UTF8" && e.server != "SQL_ASCII":
		return fmt.Errorf(garbles, "encoding", e.server, "create a database with ENCODING 'UTF8' TEMPLATE template0")
	case e.client != "UTF8" && e.client != "SQL_ASCII":
		return fmt.Errorf(garbles, "client_encoding", e.client, "for a new journal, add client_encoding=UTF8 to the URL")
	}
	return nil
}

// create makes an empty journal in the first schema of the search path, and returns that.
func create(ctx context.Context, c conn) (schema string, err error) {
	const advice = "give the role a schema of its own, with CREATE SCHEMA AUTHORIZATION and the role's name, " +
		"or name one that it may create tables in with search_path=SCHEMA in the URL's query"
	if err := c.QueryRow(ctx, "SELECT coalesce(current_schema()::text, '')").Scan(&c.schema); err != nil {
		return "", err
	}
	if c.schema == "" {
		return "", errors.New("it has no journal yet, and its search path has no schema that this role may use; " + advice)
	}
	err = c.exec(ctx, strings.Join([]string{
		createTables, createSnapshotTable, setReplicaIdentity,
		revokeAll("gridstake_events"), revokeAll("gridstake_state"), revokeAll("gridstake_snapshot"),
		fmt.Sprintf("INSERT INTO {schema}.gridstake_state VALUES (%d, false)", journal.NewestFormat),
	}, ";"))
	if hasCode(err, insufficientPrivilege) {
		return "", fmt.Errorf("it has no journal yet, and this role cannot create one: %w; %s", err, advice)
	}
	return c.schema, err
}

// queueState checks the row of gridstake_state. Every query of the events does,
// since a copy or another replica may change it while this one runs.
func (j *Journal) queueState(b *batch) {
	b.queue("SELECT format, unfinished FROM {schema}.gridstake_state").QueryRow(func(row pgx.Row) error {
		var format int
		var unfinished bool
		if err := row.Scan(&format, &unfinished); err != nil && !errors.Is(err, pgx.ErrNoRows) {
			return err
		}
		return j.accept(format, unfinished)
	})
}

// accept rejects a journal that cannot be used in its present state, and otherwise notes its format.
func (j *Journal) accept(format int, unfinished bool) error {
	if err := journal.CheckFormat(format); err != nil {
		return err
	}
	if unfinished && j.role != target {
		return journal.ErrUnfinished
	}
	j.format.Store(int64(format))
	return nil
}

// markUnfinished makes a journal the target of a copy. It holds the lock, so no replica appends from here on.
func (j *Journal) markUnfinished(ctx context.Context, c conn) error {
	var usable bool
	b := c.batch()
	b.queue(takeLock, lockClass, appendLock)
	j.queueState(b)
	b.scan([]any{&usable},
		"SELECT unfinished OR NOT EXISTS (SELECT FROM {schema}.gridstake_events) FROM {schema}.gridstake_state")
	if err := b.send(ctx); err != nil {
		return err
	}
	if !usable {
		return fmt.Errorf("%w: it holds events", journal.ErrNotEmpty)
	}
	if err := j.migrate(ctx, c); err != nil {
		return err
	}
	return c.exec(ctx, "UPDATE {schema}.gridstake_state SET unfinished = true")
}

// Finish implements journal.Target. It fails after a restart, which may have taken some of the copy back.
func (j *Journal) Finish(ctx context.Context) error {
	return j.use(ctx, func(c conn) error {
		b := c.begin(readCommitted, j.reportRestart)
		b.queue("UPDATE {schema}.gridstake_state SET unfinished = false")
		if err := b.send(ctx); err != nil {
			return err
		}
		return c.exec(ctx, "COMMIT")
	})
}
