package api

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-chi/cors"

	"gridstake/internal/access"
	"gridstake/internal/api/problem"
	"gridstake/internal/api/wire/claimwire"
	"gridstake/internal/engine/claims"
)

// This file has authentication, and the authorization of changes. What a caller may read is up to claimwire.Viewer.

// An authenticator finds who is calling the registry. A protected server goes by tokens. An open one serves only
// local requests, and treats each as an admin's.
type authenticator struct {
	verifier     *access.Verifier // nil on an open server
	noAuthHosts  []string
	publicOwners bool
	origins      *http.CrossOriginProtection // nil if a page on any origin may make changes
	cors         func(http.Handler) http.Handler
}

func newAuthenticator(c Config) (*authenticator, error) {
	a := &authenticator{verifier: c.Verifier, publicOwners: c.PublicOwners, origins: http.NewCrossOriginProtection()}
	for _, host := range c.NoAuthHosts {
		a.noAuthHosts = append(a.noAuthHosts, hostname(strings.TrimSpace(host)))
	}
	if len(c.CORSOrigins) == 0 {
		return a, nil
	}
	origins := slices.Clone(c.CORSOrigins)
	for i, origin := range origins {
		origins[i] = strings.ToLower(strings.TrimSuffix(strings.TrimSpace(origin), "/"))
		if origins[i] == "*" {
			continue
		}
		if err := a.origins.AddTrustedOrigin(origins[i]); err != nil || strings.Contains(origin, "*") {
			return nil, fmt.Errorf("the CORS origin %q must be * or look like https://example.com", origin)
		}
	}
	if slices.Contains(origins, "*") && a.verifier != nil { // Without tokens, * would make every web page an admin.
		a.origins = nil
	}
	a.cors = cors.Handler(cors.Options{
		AllowedOrigins: origins,
		AllowedMethods: methods,
		AllowedHeaders: []string{
			"Accept", "Authorization", "Content-Type", "If-None-Match", "Last-Event-ID", idempotencyKeyHeader, requestIDHeader,
		},
		ExposedHeaders: []string{
			"Location", "Retry-After", "ETag", "Content-Disposition", positionHeader, checksumHeader, requestIDHeader,
		},
		MaxAge: 600,
	})
	return a, nil
}

// authenticate returns the caller of a request to the registry, if they may make such a request at all.
func (a *authenticator) authenticate(r *http.Request) (access.Token, error) {
	token, isChange := bearerToken(r), r.Method != http.MethodGet && r.Method != http.MethodHead
	var err error
	switch {
	case isChange && a.origins != nil && a.origins.Check(r) != nil:
		err = problem.Forbidden.Errorf("a page on another origin may not make changes, unless --cors-origin names it")
	case a.verifier != nil && token != "":
		return a.verifier.Verify(token)
	case a.verifier != nil && isChange:
		err = problem.Unauthenticated.Errorf("a change needs the header Authorization: Bearer and a token")
	case a.verifier != nil: // an anonymous reader
	case token != "":
		err = problem.Unauthenticated.Errorf("the request has a token, but this server has no secret to check it with; " +
			"start it with --jwt-secret or --jwks-url, or send no token")
	case !a.isLocal(r):
		err = problem.Forbidden.Errorf("this server checks no tokens, so it serves claims only to local HTTP/1.1 requests; " +
			"start it with --jwt-secret or --jwks-url, or name this request's Host with --no-auth-host, " +
			"which makes an admin of everyone who can reach the port")
	default:
		return access.Token{Caller: access.Caller{Admin: true}}, nil
	}
	return access.Token{}, err
}

// identify returns the caller of a route that needs no token. A token that is not valid is ignored.
func (a *authenticator) identify(r *http.Request) (caller access.Token) {
	if token := bearerToken(r); token != "" && a.verifier != nil {
		caller, _ = a.verifier.Verify(token)
	}
	return caller
}

func bearerToken(r *http.Request) string {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	return ""
}

// isLocal reports whether a request comes from this machine, and not through a proxy on it. The Host must be local
// too, or a web page could reach the server under its own name (DNS rebinding).
func (a *authenticator) isLocal(r *http.Request) bool {
	host := hostname(r.Host)
	switch {
	case !r.ProtoAtLeast(1, 1): // By default nginx sends HTTP/1.0, with the upstream's address as Host and no other sign.
		return false
	case host != "" && slices.Contains(a.noAuthHosts, host):
		return true
	}
	isForwarded := r.Header["Forwarded"] != nil || r.Header["X-Forwarded-For"] != nil
	return !isForwarded && access.IsLoopback(host) && parseAddress(r.RemoteAddr).IsLoopback()
}

// hostname returns a host in lower case, without its port or brackets.
func hostname(host string) string {
	if address := parseAddress(host); address.IsValid() {
		return address.String()
	}
	return strings.ToLower((&url.URL{Host: host}).Hostname())
}

// viewer returns what a caller may see.
func (a *authenticator) viewer(caller access.Caller) claimwire.Viewer {
	return claimwire.Viewer{
		Subject: caller.Subject, Admin: caller.Admin, PublicOwners: a.publicOwners, OpenServer: a.verifier == nil,
	}
}

// requireAdmin rejects a player who asks for what only an admin may do. An empty action needs no admin.
func (c *call) requireAdmin(action string) error {
	if c.caller.Admin || action == "" {
		return nil
	}
	return problem.Forbidden.Errorf("only an admin's token may %s", action)
}

// adminKinds are the kinds of change that a player may not ask for, whatever their fields.
var adminKinds = map[claimwire.Kind]string{claimwire.Confirm: "confirm a hold", claimwire.Transfer: "transfer a claim"}

// authorize rejects a change that is invalid, or that the caller's token does not allow, whichever route it came by.
// What depends on the registry, such as who owns a claim, is for the registry to reject.
func (c *call) authorize(item claimwire.Item) error {
	return cmp.Or(
		c.requireAdmin(adminKinds[item.Kind]), item.Err, c.requireAdmin(adminField(item.Change, c.caller.Subject)))
}

// adminField says what the fields of a change ask for that only an admin may do, if anything.
func adminField(change claims.Change, subject string) string {
	const override = "override the rules"
	switch c := change.(type) {
	case *claims.Resize:
		if c.Override {
			return override
		}
	case *claims.Stake:
		switch {
		case c.Owner != subject:
			return "stake for another owner"
		case c.Override:
			return override
		case !c.StakedAt.IsZero():
			return "give staked_at"
		case !c.ExpiresAt.IsZero():
			return "give expires_at"
		}
	}
	return ""
}
