package postgres

import (
	"context"
	"fmt"
	"strings"

	"gridstake/internal/journal"
)

// Migrate implements journal.Journal. While a long reader such as pg_dump is in the way, it fails with ErrUnreachable.
func (j *Journal) Migrate(ctx context.Context) error {
	return j.read(ctx, func(ctx context.Context, c conn) error {
		b := c.begin(readCommitted, anyRun)
		b.queue(takeLock, lockClass, schemaLock)
		if err := b.send(ctx); err != nil {
			return err
		}
		if err := j.migrate(ctx, c); err != nil {
			return err
		}
		return c.exec(ctx, "COMMIT")
	})
}

// setReplicaIdentity lets the table be updated while it is in a publication, as for change data capture.
const setReplicaIdentity = "ALTER TABLE {schema}.gridstake_state REPLICA IDENTITY FULL"

// Other sessions queue behind an ALTER TABLE that waits for a reader, so it gives up almost at once. But autovacuum
// yields only to a session that has waited for a second, so that wait comes first, with a lock that blocks no query.
const (
	awaitAutovacuum = "SET LOCAL lock_timeout = '2s'; LOCK {schema}.gridstake_events IN SHARE UPDATE EXCLUSIVE MODE; "
	giveUpSoon      = "SET LOCAL lock_timeout = '20ms'; "
	addExtra        = "ALTER TABLE {schema}.gridstake_events ADD COLUMN extra json"
)

// migrate makes whichever changes the tables lack, in a transaction that holds schemaLock.
func (j *Journal) migrate(ctx context.Context, c conn) error {
	script, err := j.migration(ctx, c)
	if err != nil || script == "" {
		return err
	}
	locking := giveUpSoon
	if strings.HasPrefix(script, addExtra) {
		locking = awaitAutovacuum + giveUpSoon
	}
	err = c.exec(ctx, locking+script)
	if hasCode(err, insufficientPrivilege) {
		return fmt.Errorf("this role cannot migrate the journal: %w; run this as the tables' owner: %s",
			err, c.qualify(script))
	} else if err != nil {
		return fmt.Errorf("migrating the journal, which needs every long reader of its tables to end: %w", err)
	}
	return nil
}

// migration returns, on one line, the SQL that would bring the tables up to date. It asks the catalog,
// since IF NOT EXISTS would need the owner's rights and wait for every reader, even with nothing to do.
func (j *Journal) migration(ctx context.Context, c conn) (string, error) {
	const query = `SELECT quote_ident(current_user),
		NOT EXISTS (SELECT FROM pg_attribute WHERE attrelid = to_regclass($1 || 'events') AND attname = 'extra'),
		NOT EXISTS (SELECT FROM pg_class WHERE relnamespace = state.relnamespace AND relname = 'gridstake_snapshot'),
		relreplident = 'd' AND NOT relhasindex AND (pg_has_role(relowner, 'USAGE') OR EXISTS (
			SELECT FROM pg_publication_tables WHERE schemaname = $2 AND tablename = relname))
		FROM pg_class AS state WHERE oid = to_regclass($1 || 'state')`
	var user string
	var lacksExtra, lacksSnapshots, lacksIdentity bool
	b := c.batch()
	j.queueState(b)
	b.scan([]any{&user, &lacksExtra, &lacksSnapshots, &lacksIdentity}, query, c.qualify("{schema}.gridstake_"), c.schema)
	err := b.send(ctx)
	script := ""
	add := func(needed bool, statement string) {
		if needed {
			script += strings.Join(strings.Fields(statement), " ") + "; "
		}
	}
	add(lacksExtra, addExtra)
	add(lacksSnapshots, createSnapshotTable)
	add(lacksSnapshots, revokeAll("gridstake_snapshot"))
	add(lacksSnapshots, "GRANT SELECT, INSERT, DELETE ON {schema}.gridstake_snapshot TO "+user)
	add(lacksIdentity, setReplicaIdentity)
	add(j.format.Load() < journal.NewestFormat,
		fmt.Sprint("UPDATE {schema}.gridstake_state SET format = ", journal.NewestFormat))
	return strings.TrimSpace(script), err
}
