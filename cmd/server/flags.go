package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"gridstake/internal/access"
	"gridstake/internal/engine/claims"
	"gridstake/internal/land"
)

type serveCommand struct {
	addrFlag
	Store        string  `default:"gridstake.db" help:"The journal: an SQLite file, or a postgres:// URL that replicas share."`
	MaxClaims    int     `default:"20000000" help:"Live claims to hold at most. Past it, a stake gets 507."`
	MaxPending   int     `default:"20000" help:"Changes that may wait in the queue. Past it, they get 503."`
	RateLimit    int     `placeholder:"N" help:"Changes a second for each token's sub, or else each address. Past it, they get 429. Off by default."`
	TrustedProxy []proxy `placeholder:"CIDR" help:"Addresses or ranges of the proxies whose X-Forwarded-For is believed."`
	tokenFlags
	JWKSURL    string            `name:"jwks-url" placeholder:"URL" help:"Where an identity provider publishes the keys that sign its tokens. With it, a change needs a token."`
	AdminClaim access.AdminClaim `placeholder:"NAME=VALUE" help:"The claim that makes a token from --jwks-url an admin's, such as realm_access.roles=land-admin. By default scope=admin."`
	CORSOrigin []string          `name:"cors-origin" placeholder:"ORIGIN" help:"Origins whose pages may use the API, such as https://example.com, or * for all."`

	LogFormat     logFormat     `default:"text" enum:"text,json" help:"How the log on standard error is written: text or json."`
	AccessLog     bool          `help:"Log a line for each request, and give each an X-Request-Id."`
	DebugAddr     string        `placeholder:"ADDR" help:"The host and port of a second listener, with Go's profiler under /debug/pprof/. Keep it private. Off by default."`
	ShutdownDelay time.Duration `default:"0s" help:"How long to go on serving after SIGTERM while /readyz fails, so that a load balancer can move away."`
}

type addrFlag struct {
	Addr string `default:"127.0.0.1:8080" help:"The server's host and port. Use :8080 for every interface."`
}

type tokenFlags struct {
	JWTSecret   string `name:"jwt-secret" placeholder:"SECRET" help:"The secret of HS256 tokens, at least 32 bytes. With it, a change needs a token. Prefer the variable, as others can see flags."`
	JWTIssuer   string `name:"jwt-issuer" placeholder:"ISS" help:"The iss that every token has."`
	JWTAudience string `name:"jwt-audience" placeholder:"AUD" help:"The aud that every token has."`
}

func (f tokenFlags) access() access.Config {
	return access.Config{Secret: f.JWTSecret, Issuer: f.JWTIssuer, Audience: f.JWTAudience}
}

func (c *serveCommand) access() access.Config {
	config := c.tokenFlags.access()
	config.JWKSURL, config.AdminClaim = c.JWKSURL, c.AdminClaim
	return config
}

func (c *serveCommand) hasAdminClaim() bool { return c.AdminClaim != access.AdminClaim{} }

// Validate is called by kong.
func (c *serveCommand) Validate(parsed *kong.Context) error {
	// An unset shell variable must not turn access control off, or loosen it.
	for _, flag := range parsed.Flags() {
		if !slices.Contains([]string{"jwt-secret", "jwks-url", "admin-claim"}, flag.Name) {
			continue
		}
		_, inEnvironment := os.LookupEnv(flag.Envs[0])
		if (flag.Set || inEnvironment) && flag.Target.IsZero() {
			return fmt.Errorf("--%s, or %s, is given but empty", flag.Name, flag.Envs[0])
		}
	}
	switch {
	case c.Addr == "" || c.Store == "":
		return errors.New("--addr and --store must not be empty")
	case c.MaxClaims < 1 || c.MaxPending < 1:
		return errors.New("--max-claims and --max-pending must be at least 1")
	case c.RateLimit < 0 || c.ShutdownDelay < 0:
		return errors.New("--rate-limit and --shutdown-delay must not be negative")
	case (c.JWTIssuer != "" || c.JWTAudience != "" || c.hasAdminClaim()) && !c.access().Enabled():
		return errors.New("--jwt-issuer, --jwt-audience and --admin-claim need --jwt-secret or --jwks-url, or no token would be checked")
	}
	return nil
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

// warnOfLooseAccess logs the flags, or the lack of them, with which the wrong person could change the registry.
func (c *serveCommand) warnOfLooseAccess(listener net.Listener, log *slog.Logger) {
	if !c.access().Enabled() && beyondLoopback(listener) {
		log.Warn("listening beyond loopback with no access control, so everyone who can connect is an admin; " +
			"set --jwt-secret or --jwks-url")
	}
	if c.JWKSURL == "" && c.hasAdminClaim() {
		log.Warn("--admin-claim has no effect without --jwks-url: a token of --jwt-secret is an admin's if its scope has admin")
	}
	if c.JWKSURL != "" && !c.hasAdminClaim() {
		log.Warn("--jwks-url comes without --admin-claim, so a token is an admin's if its scope has admin, " +
			"and some identity providers give that scope to any user who asks for it")
	}
	if c.JWKSURL != "" && c.JWTAudience == "" {
		log.Warn("--jwks-url comes without --jwt-audience, so tokens that were issued for other applications are accepted too")
	}
}

// warnOfEndlessSale waits until the registry is loaded, and logs it if one token could take all of the default asteroid.
func warnOfEndlessSale(ctx context.Context, registry *claims.Registry, log *slog.Logger) {
	select {
	case <-ctx.Done():
		return
	case <-registry.Loaded():
	}
	summary, err := registry.Summary(ctx, land.DefaultAsteroid)
	if err == nil && !summary.Rules.ClosedAt(time.Now()) && summary.Rules.MaxClaimsPerOwner == 0 {
		log.Warn("the asteroid default is open without a quota, so any token may stake without end; " +
			"give it max_claims_per_owner or closes_at with PUT /asteroids/default")
	}
}

func beyondLoopback(listener net.Listener) bool {
	address, isTCP := listener.Addr().(*net.TCPAddr)
	return isTCP && !address.IP.IsLoopback()
}
