package main

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"gridstake/internal/access"
)

const defaultStore = "gridstake.db"

//nolint:lll // A struct tag cannot be wrapped.
type serveCommand struct {
	addrFlag
	Store        string  `placeholder:"STORE" help:"The journal: an SQLite file, or a postgres:// URL that replicas share. By default gridstake.db, which a server with tokens does not create."`
	MaxClaims    int     `default:"20000000" help:"Live claims to hold at most. Past it, or when memory runs short, a stake gets 507."`
	MaxPending   int     `default:"20000" help:"Changes that may wait in the queue. Past it, they get 503."`
	RateLimit    int     `placeholder:"N" help:"Changes a second for each token's sub, or else each address. Past it, they get 429. Off by default."`
	TrustedProxy []proxy `placeholder:"CIDR" help:"Addresses or ranges of the proxies whose X-Forwarded-For is believed."`
	tokenFlags
	JWKSURL      string            `name:"jwks-url" placeholder:"URL" help:"Where an identity provider publishes the keys that sign its tokens. It needs --jwt-issuer. With it, a change needs a token."`
	AdminClaim   access.AdminClaim `placeholder:"NAME=VALUE" help:"The claim that makes a token from --jwks-url an admin's, such as realm_access.roles=land-admin. Without it, none is."`
	PublicOwners bool              `help:"Show every claim's owner to everyone, and let them filter by it."`
	NoAuthHost   []string          `placeholder:"NAME" help:"Host names under which a server without tokens serves claims beyond this machine. Everyone who can reach the port is then an admin."`
	CORSOrigin   []string          `name:"cors-origin" placeholder:"ORIGIN" help:"Origins whose pages may use the API, such as https://example.com, or * for all. Without tokens, * allows no changes."`

	LogFormat     logFormat     `default:"text" enum:"text,json" help:"How the log on standard error is written: text or json."`
	AccessLog     bool          `help:"Log a line for each request, and give each an X-Request-Id."`
	DebugAddr     string        `placeholder:"ADDR" help:"The host and port of a second listener, with Go's profiler under /debug/pprof/. It needs no token. Off by default."`
	ShutdownDelay time.Duration `default:"0s" help:"How long to go on serving after SIGTERM while /readyz fails, so that a load balancer can move away."`
}

type addrFlag struct {
	Addr string `default:"127.0.0.1:8080" help:"The server's host and port. Use :8080 for every interface."`
}

//nolint:lll // A struct tag cannot be wrapped.
type tokenFlags struct {
	JWTSecret   string `name:"jwt-secret" placeholder:"SECRET" help:"The secret of HS256 tokens, at least 32 bytes. With it, a change needs a token. Prefer the variable, as others can see flags."`
	JWTIssuer   string `name:"jwt-issuer" placeholder:"ISS" help:"The iss that tokens must have."`
	JWTAudience string `name:"jwt-audience" placeholder:"AUD" help:"The aud that tokens must have. Without it, a provider's token must have none."`
}

func (f tokenFlags) access() access.Config {
	return access.Config{Secret: f.JWTSecret, Issuer: f.JWTIssuer, Audience: f.JWTAudience}
}

func (c *serveCommand) access() access.Config {
	config := c.tokenFlags.access()
	config.JWKSURL, config.AdminClaim = c.JWKSURL, c.AdminClaim
	return config
}

// neverEmpty are the flags for which an unset shell variable would loosen access control, or start a new journal.
var neverEmpty = []string{"jwt-secret", "jwks-url", "jwt-issuer", "jwt-audience", "admin-claim", "store", "addr"}

// Validate is called by kong. Its errors are usage errors.
func (c *serveCommand) Validate(parsed *kong.Context) error {
	for _, flag := range parsed.Flags() {
		if !slices.Contains(neverEmpty, flag.Name) {
			continue
		}
		_, inEnvironment := os.LookupEnv(flag.Envs[0])
		if (flag.Set || inEnvironment) && flag.Target.IsZero() {
			return fmt.Errorf("--%s, or %s, is given but empty", flag.Name, flag.Envs[0])
		}
	}
	switch {
	case c.MaxClaims < 1 || c.MaxPending < 1:
		return errors.New("--max-claims and --max-pending must be at least 1")
	case c.RateLimit < 0 || c.ShutdownDelay < 0:
		return errors.New("--rate-limit and --shutdown-delay must not be negative")
	}
	return cmp.Or(c.validateTokens(), c.validateStore())
}

func (c *serveCommand) validateTokens() error {
	switch {
	case (c.JWTIssuer != "" || c.JWTAudience != "") && !c.access().Enabled():
		return errors.New("--jwt-issuer and --jwt-audience need --jwt-secret or --jwks-url, or no token would be checked")
	case c.AdminClaim != access.AdminClaim{} && c.JWKSURL == "":
		return errors.New("--admin-claim needs --jwks-url: a token of --jwt-secret is an admin's if its scope has admin")
	case c.JWKSURL == "":
		return nil
	case c.JWTIssuer == "":
		return errors.New("--jwks-url needs --jwt-issuer, since a provider may sign for many tenants with the same keys")
	}
	_, err := access.ParseKeyURL(c.JWKSURL)
	return err
}

// validateStore keeps a protected server that is started in the wrong directory from selling the same land again.
func (c *serveCommand) validateStore() error {
	if c.Store != "" || !c.access().Enabled() {
		return nil
	}
	if file, err := os.Stat(defaultStore); err == nil && file.Size() > 0 {
		return nil
	}
	return fmt.Errorf("there is no journal %s in this directory; name yours with --store, "+
		"or start a new one with --store %[1]s", defaultStore)
}

// A proxy is a range of addresses, or one.
type proxy netip.Prefix

func (p *proxy) UnmarshalText(data []byte) error {
	text := strings.TrimSpace(string(data))
	prefix, err := netip.ParsePrefix(text)
	if address, addressErr := netip.ParseAddr(text); addressErr == nil {
		prefix, err = address.Unmap().Prefix(address.Unmap().BitLen())
	}
	if err != nil {
		return fmt.Errorf("%q is neither an address nor a range such as 192.0.2.0/24", text)
	}
	*p = proxy(prefix)
	return nil
}

func (c *serveCommand) proxies() (prefixes []netip.Prefix) {
	for _, p := range c.TrustedProxy {
		prefixes = append(prefixes, netip.Prefix(p))
	}
	return prefixes
}
