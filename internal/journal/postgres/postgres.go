// Package postgres keeps the journal in PostgreSQL, where any number of replicas share it.
// An advisory lock puts their commits in one order.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"gridstake/internal/journal"
)

const (
	// readTimeout bounds one query, so that a database that hangs is a failure and not a stall.
	// It does not cover connecting, which has the URL's connect_timeout.
	readTimeout  = 3 * time.Second
	closeTimeout = time.Second
)

// A Journal is the tables gridstake_events and gridstake_state of a database.
// It connects at its first use, and again whenever it must.
type Journal struct {
	journal.Table
	cluster    *cluster
	database   string
	role       role
	searchPath searchPath

	format atomic.Int64           // as it was last read; another replica may have migrated it since
	run    atomic.Pointer[string] // the run of the database server that the last Head or Append used

	setUpMu sync.Mutex // guards schema
	schema  string     // that holds the tables; empty until they have been found
}

// A role is what a journal is opened for.
type role int

const (
	server role = iota
	reader
	target
)

// Open returns the journal at a postgres:// URL, whose tables it creates if there are none.
func Open(url string) (*Journal, error) { return open(url, server) }

// OpenReader returns a journal that exists, only to be read.
func OpenReader(url string) (*Journal, error) { return open(url, reader) }

// OpenTarget returns a journal that is new, empty or an unfinished copy. Its first use marks it as an unfinished copy.
func OpenTarget(url string) (*Journal, error) { return open(url, target) }

func open(url string, role role) (*Journal, error) {
	config, err := parseURL(url, role)
	if err != nil {
		return nil, err
	}
	path := takeSearchPath(config)
	cluster, err := newCluster(config)
	if err != nil {
		return nil, err
	}
	if role == server && len(cluster.hosts) > 1 {
		go cluster.watch()
	}
	j := &Journal{cluster: cluster, database: config.ConnConfig.Database, role: role, searchPath: path}
	j.Table = journal.Table{Fetch: j.fetch, Find: j.find}
	return j, nil
}

// String names the database and its hosts. Unlike the URL, it holds no password.
func (j *Journal) String() string { return j.nameAt(j.cluster.String()) }

func (j *Journal) nameAt(address string) string {
	return fmt.Sprintf("database %s at %s", j.database, address)
}

// Shared is true: other replicas may append.
func (j *Journal) Shared() bool { return true }

// Close implements journal.Reader. It does not wait long for a database that hangs.
func (j *Journal) Close() error {
	closed := make(chan struct{})
	go func() {
		j.cluster.close()
		close(closed)
	}()
	select {
	case <-closed:
	case <-time.After(closeTimeout):
	}
	return nil
}

// use lends a connection to the primary, once the journal's tables have been found. A connection that comes back
// in a transaction is closed, which rolls that back.
func (j *Journal) use(ctx context.Context, do func(conn) error) error {
	h, err := j.cluster.choose(ctx)
	if err != nil {
		return explain(j.String(), err)
	}
	connected := false
	err = h.pool.AcquireFunc(mayDial(ctx), func(pooled *pgxpool.Conn) (err error) {
		connected = true
		c := conn{Conn: pooled.Conn(), pooled: pooled, needsPrimary: j.role != reader}
		if c.schema, err = j.setUp(ctx, c); err != nil {
			return err
		}
		return do(c)
	})
	if isTransient(err) && !errors.Is(err, context.Canceled) {
		j.cluster.forget(h)
		// The other connections are most likely dead too, and each would cost a failure.
		// But a reset would also throw away a slow attempt to connect, which the next use could have had.
		if connected {
			h.pool.Reset()
		}
	}
	// Connections to the previous server may be alive, as behind a proxy after a failover.
	// Each switch between one of those and a new one would count as another restart.
	if errors.Is(err, errRestarted) {
		h.pool.Reset()
	}
	if err != nil {
		return explain(j.nameAt(h.address), err)
	}
	return nil
}

// read is use for a short query.
func (j *Journal) read(ctx context.Context, do func(context.Context, conn) error) error {
	return j.use(ctx, func(c conn) error {
		ctx, cancel := context.WithTimeout(ctx, readTimeout)
		defer cancel()
		return do(ctx, c)
	})
}

// explain makes an error name its database, and marks a transient one as journal.ErrUnreachable.
func explain(name string, err error) error {
	if advice := poolerRejection(err); advice != "" {
		return fmt.Errorf("%s: %w; %s", name, err, advice)
	}
	if hasCode(err, insufficientPrivilege) {
		return fmt.Errorf("%s: %w: %w", name, fs.ErrPermission, err)
	}
	if isTransient(err) {
		return fmt.Errorf("%s: %w: %w", name, journal.ErrUnreachable, err)
	}
	return fmt.Errorf("%s: %w", name, err)
}

// PostgreSQL's error codes that are told apart here.
const (
	protocolViolation      = "08P01"
	readOnlyTransaction    = "25006"
	insufficientPrivilege  = "42501"
	undefinedTable         = "42P01"
	notInPrerequisiteState = "55000"
	lockNotAvailable       = "55P03"
	internalError          = "XX000"
)

func hasCode(err error, code string) bool {
	pgErr, ok := errors.AsType[*pgconn.PgError](err)
	return ok && pgErr.Code == code
}

// isTransient tells a database that is down, starting, busy or read-only from one that rejects us for good.
func isTransient(err error) bool {
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		const connection, resources, state, intervention = "08", "53", "55", "57" // classes of codes
		// Supavisor and Neon use internalError for a full pool, or for a database that has yet to wake up.
		fromProxy := pgErr.Code == internalError && (connecting || pgErr.Severity == "FATAL")
		return poolerRejection(err) == "" && (fromProxy || pgErr.Code == readOnlyTransaction ||
			slices.Contains([]string{connection, resources, state, intervention}, pgErr.Code[:2]))
	}
	_, network := errors.AsType[net.Error](err)
	return connecting || network || errors.Is(err, errStandby) ||
		errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || pgconn.SafeToRetry(err)
}

// poolerRejections are the messages with which a pooler rejects a client for good, and what to do about each.
// They come with the same codes as its transient failures, such as a database that is down.
var poolerRejections = []struct{ message, advice string }{
	{"statement pooling", "set the pooler's mode to transaction or session, or connect to PostgreSQL directly"},
	{"unsupported startup parameter", "take it out of the URL, and set it with ALTER ROLE instead"},
	{"authentication failed", "check the URL's user and password"},
	{"no such user", "check the URL's user"},
	{"user not found", "check the URL's user, which for Supavisor ends in a dot and the project's id"},
	{"no such database", "check the URL's database"},
	{"does not exist", "check the URL's user and database"},
	{"login rejected", "check the pooler's rules of access"},
	{"SSL required", "add sslmode=verify-full to the URL's query"},
}

// poolerRejection returns the advice for one of poolerRejections, or "" for any other error.
func poolerRejection(err error) string {
	for _, rejection := range poolerRejections {
		if (hasCode(err, protocolViolation) || hasCode(err, internalError)) &&
			strings.Contains(err.Error(), rejection.message) {
			return rejection.advice
		}
	}
	return ""
}
