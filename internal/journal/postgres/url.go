package postgres

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	connectTimeout = 2 * time.Second
	// pingTimeout bounds the pool's test of a connection that has been idle.
	pingTimeout = time.Second
	// minPoolSize is more than a registry ever uses at once, so that its sequencer never waits behind its readers.
	minPoolSize = 8
	// minDescriptions is how many statements' types a connection remembers, even if the URL asks for none.
	minDescriptions = 64
)

// errURL shows none of the URL. In one that does not parse, there is no telling which part is the password.
var errURL = errors.New("the PostgreSQL URL is not valid: it should look like " +
	"postgres://user:password@host:5432/database, with known parameters, " +
	"and any @ / ? # or % in the password percent-encoded")

// urlParts splits a URL into all up to its hosts, its path and its query. It allows an @ only after the user and in
// a parameter's value. Anywhere else it shows a stray delimiter in the password, whose rest would be taken for a host
// or a database, which errors do name.
var urlParts = regexp.MustCompile(
	`^(\w+://(?:[^@/?#]*@)?[^@/?]*)(/[^@?]*)?(\?(?:(?:[a-z_]+=[^&]*|[^@&]*)(?:&|$))*)?$`)

func parseURL(url string, role role) (*pgxpool.Config, error) {
	parts := urlParts.FindStringSubmatch(url)
	if parts == nil {
		return nil, errURL
	}
	if parts[2] == "" { // Without a path, pgx would take an @ in the query for the end of the user.
		url = parts[1] + "/" + parts[3]
	}
	config, err := pgxpool.ParseConfig(url)
	if file, ok := errors.AsType[*fs.PathError](err); ok { // such as a certificate that the URL names
		return nil, file
	} else if err != nil {
		return nil, errURL
	}
	config.MaxConns = max(config.MaxConns, minPoolSize)
	if config.PingTimeout == 0 {
		config.PingTimeout = pingTimeout
	}
	c := config.ConnConfig
	if c.ConnectTimeout == 0 {
		c.ConnectTimeout = connectTimeout
	}
	if c.RuntimeParams["application_name"] == "" {
		c.RuntimeParams["application_name"] = "gridstake"
	}
	if c.ValidateConnect == nil && role != reader { // A standby would serve stale reads.
		c.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsPrimary
	}
	c.DialFunc = dialOnlyForUse(c.DialFunc)
	c.OnNotice = noteCancelledWait
	// A statement that is prepared by name belongs to a session, and a pooler may give each transaction another.
	// In this mode statements have no names and still need no round trip of their own, but are planned each time.
	if !strings.Contains(parts[3], "default_query_exec_mode=cache_statement") {
		c.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	c.DescriptionCacheCapacity = max(c.DescriptionCacheCapacity, minDescriptions)
	return config, nil
}

// A searchPath is what a URL says about the schemas to look in.
type searchPath struct {
	named bool   // by a parameter of its own, or among the options
	value string // of that parameter
}

// takeSearchPath keeps the parameter search_path from being sent with each new connection, as poolers reject it.
func takeSearchPath(config *pgxpool.Config) searchPath {
	params := config.ConnConfig.RuntimeParams
	value := params["search_path"]
	delete(params, "search_path")
	return searchPath{named: value != "" || strings.Contains(params["options"], "search_path"), value: value}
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
