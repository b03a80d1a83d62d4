package postgres

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"gridstake/internal/journal"
)

// Migrate implements journal.Journal. While a long reader such as pg_dump is in the way, it fails with ErrUnreachable.
func (j *Journal) Migrate(ctx context.Context) error {
	return j.read(ctx, func(ctx context.Context, c conn) error {
		if err := c.begin(readCommitted, anyRun).send(ctx); err != nil {
			return err
		}
		if err := migrate(ctx, c); err != nil {
			return err
		}
		_, err := c.Exec(ctx, "COMMIT")
		return err
	})
}

// migrate makes, in the caller's transaction, whichever changes the tables lack.
func migrate(ctx context.Context, c conn) error {
	changes, err := pendingChanges(ctx, c)
	if err != nil || len(changes) == 0 {
		return err
	}
	if _, err := c.Exec(ctx, takeLock, lockClass, appendLock); err != nil {
		return err
	}
	if changes, err = pendingChanges(ctx, c); err != nil { // Another replica may have made them meanwhile.
		return err
	}
	script := c.qualify(strings.Join(changes, "; "))
	_, err = c.Exec(ctx, c.qualify(lockPolitely(changes))+script)
	switch {
	case hasCode(err, insufficientPrivilege):
		return fmt.Errorf("this role cannot migrate the journal: %w; run this as the tables' owner: %s;", err, script)
	case err != nil:
		return fmt.Errorf("migrating the journal: %w", err)
	}
	return nil
}

// lockPolitely returns the SQL that keeps a migration out of other sessions' way. They would all queue behind an
// ALTER TABLE that waits for a reader, so that gives up almost at once. But autovacuum gives way only to a session that
// has waited for a second, so that wait comes first, with a lock that blocks no reader or writer.
func lockPolitely(changes []string) string {
	const giveUpSoon = "SET LOCAL lock_timeout = '20ms'; "
	if len(changes) == 0 || changes[0] != addExtra {
		return giveUpSoon
	}
	return "SET LOCAL lock_timeout = '2s'; LOCK {schema}.gridstake_events IN SHARE UPDATE EXCLUSIVE MODE; " + giveUpSoon
}

const (
	addExtra = "ALTER TABLE {schema}.gridstake_events ADD COLUMN extra json"
	// A table that is in a publication, as for change data capture, cannot be updated without a replica identity.
	setReplicaIdentity = "ALTER TABLE {schema}.gridstake_state REPLICA IDENTITY FULL"
)

// pendingChanges returns the statements that would bring the tables up to date. It asks the catalog, since
// IF NOT EXISTS would need the owner's rights and wait for every reader, even with nothing to do.
func pendingChanges(ctx context.Context, c conn) (changes []string, err error) {
	const query = `SELECT
		NOT EXISTS (SELECT FROM pg_attribute WHERE attrelid = to_regclass($1) AND attname = 'extra'),
		relreplident = 'd' AND NOT relhasindex AND (pg_has_role(relowner, 'USAGE') OR EXISTS (
			SELECT FROM pg_publication_tables WHERE schemaname = $3 AND tablename = relname)),
		(SELECT max(format) FROM {schema}.gridstake_state)
		FROM pg_class WHERE oid = to_regclass($2)`
	var lacksExtra, lacksIdentity bool
	var format int
	b := c.batch()
	b.queue(query, c.qualify("{schema}.gridstake_events"), c.qualify("{schema}.gridstake_state"), c.schema).
		QueryRow(func(row pgx.Row) error { return row.Scan(&lacksExtra, &lacksIdentity, &format) })
	if err := b.send(ctx); err != nil {
		return nil, err
	}
	if lacksExtra {
		changes = append(changes, addExtra)
	}
	if lacksIdentity {
		changes = append(changes, setReplicaIdentity)
	}
	if format < journal.NewestFormat {
		changes = append(changes, fmt.Sprint("UPDATE {schema}.gridstake_state SET format = ", journal.NewestFormat))
	}
	return changes, journal.CheckFormat(format)
}
