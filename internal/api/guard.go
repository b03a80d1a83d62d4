package api

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/go-chi/cors"

	"gridstake/internal/access"
	"gridstake/internal/api/problem"
	"gridstake/internal/engine/claims"
)

// A guard decides who may change the registry.
type guard struct {
	verifier *access.Verifier            // nil if no token is needed
	origins  *http.CrossOriginProtection // nil if every origin is trusted
	cors     func(http.Handler) http.Handler
}

func newGuard(verifier *access.Verifier, origins []string) (*guard, error) {
	g := &guard{verifier: verifier, origins: http.NewCrossOriginProtection()}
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
		ExposedHeaders: []string{"Location", "Retry-After", "ETag", "Content-Disposition", positionHeader, "Gridstake-Checksum", requestIDHeader},
		MaxAge:         600,
	})
	return g, nil
}

// caller returns who asks for a change, if they may ask for any.
func (g *guard) caller(w http.ResponseWriter, r *http.Request) (access.Caller, error) {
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

// admin is caller for what only an admin may do.
func (g *guard) admin(w http.ResponseWriter, r *http.Request, what string) (access.Caller, error) {
	caller, err := g.caller(w, r)
	if err == nil && !caller.Admin {
		err = onlyAdmin(what)
	}
	return caller, err
}

func onlyAdmin(what string) error {
	return problem.Forbidden.Errorf("only an admin's token may %s", what)
}

// authorizeStake refuses a stake that the caller may not make.
func authorizeStake(stake *claims.Stake, caller access.Caller) error {
	switch {
	case caller.Admin:
	case stake.Owner != caller.Subject:
		return onlyAdmin("stake for another owner")
	case stake.Override:
		return onlyAdmin("override the rules")
	case !stake.StakedAt.IsZero():
		return onlyAdmin("give staked_at")
	}
	return nil
}
