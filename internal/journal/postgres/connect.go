package postgres

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const connectTimeout = 2 * time.Second

// errURL shows none of the URL. In one that does not parse, there is no telling which part is the password.
var errURL = errors.New("the PostgreSQL URL is not valid: it should look like postgres://user:password@host:5432/database, " +
	"with known parameters, and any @ / ? # or % in the password percent-encoded")

// sessionSettings make a commit durable even where the database's default does not, and bound the waits for the lock.
// They also rule out a plan that scans the table, which would be chosen while it is small and kept while it grows.
// That makes the scan of gridstake_state look dear enough to compile, so compiling is off too.
const sessionSettings = `
	SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
	SET enable_seqscan = off;
	SET jit = off;
	SET lock_timeout = '500ms';
	SET idle_in_transaction_session_timeout = '4s'`

func parseURL(url string, role role) (*pgxpool.Config, error) {
	// A stray delimiter in the password would turn the rest of it into a host or a database, which errors do name.
	_, rest, _ := strings.Cut(url, "://")
	if at := strings.LastIndexByte(rest, '@'); at >= 0 && strings.ContainsAny(rest[:at], "@/?#") {
		return nil, errURL
	}
	config, err := pgxpool.ParseConfig(url)
	if file, ok := errors.AsType[*fs.PathError](err); ok { // such as a certificate that the URL names
		return nil, file
	} else if err != nil {
		return nil, errURL
	}
	c := config.ConnConfig
	if c.ConnectTimeout == 0 {
		c.ConnectTimeout = connectTimeout
	}
	if c.RuntimeParams["application_name"] == "" {
		c.RuntimeParams["application_name"] = "gridstake"
	}
	if c.ValidateConnect == nil && role != source { // A standby would serve stale reads.
		c.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsPrimary
	}
	c.DialFunc = dialOnlyForUse(c.DialFunc)
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, sessionSettings)
		return err
	}
	return config, nil
}

type dialKey struct{}

func mayDial(ctx context.Context) context.Context { return context.WithValue(ctx, dialKey{}, true) }

// dialOnlyForUse keeps pgx from dialling to cancel a query that timed out. Cancelling a commit that waits for a
// synchronous standby would show its rows to the other replicas although a failover could still lose them.
func dialOnlyForUse(dial pgconn.DialFunc) pgconn.DialFunc {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		if ctx.Value(dialKey{}) == nil {
			return nil, errors.ErrUnsupported
		}
		return dial(ctx, network, address)
	}
}

// isTransient tells a database that is down, starting or busy from one that turns us away.
func isTransient(err error) bool {
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		const connection, resources, state, intervention = "08", "53", "55", "57"
		class := pgErr.Code[:2]
		return class == connection || class == resources || class == state || class == intervention
	}
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	_, network := errors.AsType[net.Error](err)
	return connecting || network || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || pgconn.SafeToRetry(err)
}
