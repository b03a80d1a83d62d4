package main

import (
	"context"
	"log/slog"
	"net"
	"time"

	"gridstake/internal/engine/claims"
	"gridstake/internal/land"
)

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
