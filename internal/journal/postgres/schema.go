package postgres

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/jackc/pgx/v5"

	"gridstake/internal/journal"
)

// createTables starts a journal at format 1. It has the later formats' columns already, which older releases ignore,
// since adding one to a table in use must wait for every reader.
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
	extra     json                  -- from format 2
);
CREATE TABLE {schema}.gridstake_state (
	format     integer NOT NULL,
	unfinished boolean NOT NULL     -- while a copy is filling this journal
);
INSERT INTO {schema}.gridstake_state VALUES (1, false);` + createSnapshotTable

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
	b.queue("SELECT current_setting('server_encoding'), current_setting('client_encoding')").QueryRow(func(row pgx.Row) error {
		return row.Scan(&text.server, &text.client)
	})
	// Replicas that start together take turns, and all but the first find the tables there.
	b.queue(takeLock, lockClass, schemaLock)
	if err := b.send(ctx); err != nil {
		return "", err
	}
	if c.schema, err = j.findSchema(ctx, c); err != nil {
		return "", err
	}
	isNew := c.schema == ""
	if isNew && j.role == source {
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
	if err := j.checkFormat(ctx, c); err != nil {
		return "", err
	}
	if j.role == target {
		if err := markUnfinished(ctx, c); err != nil {
			return "", err
		}
	}
	if _, err := c.Exec(ctx, "COMMIT"); err != nil {
		return "", err
	}
	return c.schema, nil
}

// A place is a schema that has tables of ours.
type place struct {
	Name   string
	Tables int
	OnPath bool
}

// selectPlaces lists those on the search path first, and in its order.
// A query of the catalog, unlike to_regclass, sees what was committed while the connection waited.
const selectPlaces = `SELECT schemaname::text, count(*), schemaname = ANY (current_schemas(false))
	FROM pg_tables WHERE tablename IN ('gridstake_events', 'gridstake_state')
	GROUP BY schemaname ORDER BY array_position(current_schemas(false), schemaname), schemaname`

var errNoTables = fmt.Errorf("%w: it lacks the table gridstake_events or gridstake_state", journal.ErrForeign)

// findSchema returns the schema that holds the journal, or "" if one is to be created. A second journal would grant
// the same land again, so unless the URL names the search path it refuses to guess.
func (j *Journal) findSchema(ctx context.Context, c conn) (string, error) {
	rows, _ := c.Query(ctx, selectPlaces) // CollectRows returns its error.
	places, err := pgx.CollectRows(rows, pgx.RowToStructByPos[place])
	if err != nil || len(places) == 0 {
		return "", err
	}
	const wayOut = "add search_path=SCHEMA to the URL's query to say which schema to use"
	switch first := places[0]; {
	case !first.OnPath && j.searchPath.named:
		return "", nil
	case !first.OnPath:
		return "", fmt.Errorf("it has a journal in the schema %q, which is not on this role's search path; %s", first.Name, wayOut)
	case len(places) > 1 && places[1].OnPath && !j.searchPath.named:
		return "", fmt.Errorf("it has a journal in the schema %q and another in %q; %s", first.Name, places[1].Name, wayOut)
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
	const garbles = "which garbles names that are not ASCII"
	switch {
	case e.server != "UTF8" && e.server != "SQL_ASCII":
		return fmt.Errorf("its encoding is %s, %s; use a database that was created with ENCODING 'UTF8' TEMPLATE template0", e.server, garbles)
	case e.client != "UTF8" && e.client != "SQL_ASCII":
		return fmt.Errorf("its client_encoding is %s, %s; for a new journal, add client_encoding=UTF8 to the URL's query", e.client, garbles)
	}
	return nil
}

// create makes an empty journal in the first schema of the search path, and returns that.
func create(ctx context.Context, c conn) (schema string, err error) {
	const wayOut = "give the role a schema of its own, with CREATE SCHEMA AUTHORIZATION and the role's name, " +
		"or name one that it may create tables in with search_path=SCHEMA in the URL's query"
	if err := c.QueryRow(ctx, "SELECT coalesce(current_schema()::text, '')").Scan(&c.schema); err != nil {
		return "", err
	}
	if c.schema == "" {
		return "", errors.New("it has no journal yet, and the search path has no schema that this role may use; " + wayOut)
	}
	_, err = c.Exec(ctx, c.qualify(createTables))
	if hasCode(err, insufficientPrivilege) {
		return "", fmt.Errorf("it has no journal yet, and this role cannot create one: %w; %s", err, wayOut)
	}
	return c.schema, err
}

// checkFormat reads no column but the one that every format has.
func (j *Journal) checkFormat(ctx context.Context, c conn) error {
	var s state
	if err := c.QueryRow(ctx, c.qualify("SELECT coalesce(max(format), 0) FROM {schema}.gridstake_state")).Scan(&s.format); err != nil {
		return err
	}
	return j.accept(s)
}

// A state is the row of gridstake_state. It is read with every query of the events,
// since a copy or another replica may change it while this one runs.
type state struct {
	format     int
	unfinished bool
}

func (j *Journal) queueState(b *batch, s *state) {
	b.queue("SELECT format, unfinished FROM {schema}.gridstake_state").QueryRow(func(row pgx.Row) error {
		if err := row.Scan(&s.format, &s.unfinished); err != nil {
			return err
		}
		return j.accept(*s)
	})
}

// accept refuses a journal that is not ours to use in its present state, and otherwise notes its format.
func (j *Journal) accept(s state) error {
	if err := journal.CheckFormat(s.format); err != nil {
		return err
	}
	if s.unfinished && j.role != target {
		return journal.ErrUnfinished
	}
	j.format.Store(int64(s.format))
	return nil
}

// raise takes a journal to a later format, in a transaction that holds the write lock.
// It adds the column extra to a table that the first release created.
func raise(ctx context.Context, c conn, format int) error {
	// ADD COLUMN IF NOT EXISTS would not do: even if the column is there, it needs the owner and waits for all readers.
	const selectHasExtra = "SELECT EXISTS (SELECT FROM pg_attribute WHERE attrelid = to_regclass($1) AND attname = 'extra')"
	var hasExtra bool
	if err := c.QueryRow(ctx, selectHasExtra, c.qualify("{schema}.gridstake_events")).Scan(&hasExtra); err != nil {
		return err
	}
	b := c.batch()
	if !hasExtra {
		b.queue("SET LOCAL lock_timeout = '2s'") // Autovacuum gives way only after a second.
		b.queue("ALTER TABLE {schema}.gridstake_events ADD COLUMN extra json")
	}
	b.queue("UPDATE {schema}.gridstake_state SET format = $1", format)
	return b.send(ctx)
}

// markUnfinished makes a journal the target of a copy. It holds the lock, so no replica appends from here on.
func markUnfinished(ctx context.Context, c conn) error {
	if _, err := c.Exec(ctx, takeLock, lockClass, appendLock); err != nil {
		return err
	}
	const revision = `UPDATE {schema}.gridstake_state SET unfinished = true
		WHERE unfinished OR NOT EXISTS (SELECT FROM {schema}.gridstake_events)`
	marked, err := c.Exec(ctx, c.qualify(revision))
	if err == nil && marked.RowsAffected() == 0 {
		return fmt.Errorf("%w: it holds events", journal.ErrNotEmpty)
	}
	return err
}

// Finish implements journal.Target. It fails after a restart, which may have taken some of the copy back.
func (j *Journal) Finish(ctx context.Context) error {
	return j.use(ctx, func(c conn) error {
		b := c.begin(readCommitted, j.reportRestart)
		b.queue("UPDATE {schema}.gridstake_state SET unfinished = false")
		if err := b.send(ctx); err != nil {
			return err
		}
		_, err := c.Exec(ctx, "COMMIT")
		return err
	})
}
