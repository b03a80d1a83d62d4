package api

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/go-chi/cors"

	"gridstake/internal/access"
	"gridstake/internal/api/problem"
	"gridstake/internal/api/wire/claimwire"
	"gridstake/internal/engine/claims"
)

// A gate decides who may change the registry.
type gate struct {
	verifier *access.Verifier            // nil if no token is needed
	origins  *http.CrossOriginProtection // nil if every origin is trusted
	cors     func(http.Handler) http.Handler
}

func newGate(verifier *access.Verifier, origins []string) (*gate, error) {
	g := &gate{verifier: verifier, origins: http.NewCrossOriginProtection()}
	if len(origins) == 0 {
		return g, nil
	}
	origins = slices.Clone(origins)
	for i, origin := range origins {
		origins[i] = strings.ToLower(strings.TrimSuffix(strings.TrimSpace(origin), "/"))
		if origins[i] == "*" {
			continue
		}
		if err := g.origins.AddTrustedOrigin(origins[i]); err != nil || strings.Contains(origin, "*") {
			return nil, fmt.Errorf("the CORS origin %q must be * or look like https://example.com", origin)
		}
	}
	if slices.Contains(origins, "*") {
		g.origins = nil
	}
	g.cors = cors.Handler(cors.Options{
		AllowedOrigins: origins,
		AllowedMethods: methods,
		AllowedHeaders: []string{"Accept", "Authorization", "Content-Type", "If-None-Match", "Last-Event-ID", requestIDHeader},
		ExposedHeaders: []string{"Location", "Retry-After", "ETag", "Content-Disposition", positionHeader, checksumHeader, requestIDHeader},
		MaxAge:         600,
	})
	return g, nil
}

// caller returns who asks for a change, if they may ask for any.
func (g *gate) caller(w http.ResponseWriter, r *http.Request) (access.Caller, error) {
	if g.origins != nil && g.origins.Check(r) != nil {
		return access.Caller{}, problem.Forbidden.Errorf("a page on another origin may not make changes, unless --cors-origin names it")
	}
	if g.verifier == nil {
		return access.Caller{Admin: true}, nil
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return access.Caller{}, problem.Unauthenticated.Errorf("a change needs the header Authorization: Bearer and a token")
	}
	caller, err := g.verifier.Verify(strings.TrimSpace(token))
	_, recorded := record(w)
	recorded.subject = caller.Subject
	return caller, err
}

// requireAdmin refuses a player what only an admin may do. If that is empty, anybody may.
func requireAdmin(caller access.Caller, what string) error {
	if caller.Admin || what == "" {
		return nil
	}
	return problem.Forbidden.Errorf("only an admin's token may %s", what)
}

// adminKinds are the kinds of change that a player may not ask for, whatever their members.
var adminKinds = map[claimwire.Kind]string{claimwire.Confirm: "confirm a hold", claimwire.Transfer: "transfer a claim"}

// authorize refuses a change that has a fault, or that the caller's token does not allow, whichever route it came by.
// What depends on the registry, such as who owns a claim, is for the registry to refuse.
func authorize(caller access.Caller, item claimwire.Item) error {
	return cmp.Or(requireAdmin(caller, adminKinds[item.Kind]), item.Fault, requireAdmin(caller, adminMember(item.Change, caller)))
}

// adminMember says what the members of a change ask for that only an admin may do, if anything.
func adminMember(change claims.Change, caller access.Caller) string {
	const override = "override the rules"
	switch c := change.(type) {
	case *claims.Resize:
		if c.Override {
			return override
		}
	case *claims.Stake:
		switch {
		case c.Owner != caller.Subject:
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
