package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"time"

	"gridstake/internal/access"
	"gridstake/internal/api"
	"gridstake/internal/engine/claims"
	"gridstake/internal/land"
)

const (
	// loadGrace is how long connections wait for the journal to load. After it they are served, and claims get 503.
	loadGrace = time.Second
	// drainTimeout is under the 10 seconds after which Docker kills.
	drainTimeout = 8 * time.Second
)

// Run serves until ctx ends, and then answers what it has accepted.
func (c *serveCommand) Run(ctx context.Context) (err error) {
	log := slog.New(slog.NewTextHandler(os.Stderr, nil))
	config := api.Config{
		Metrics: api.NewMetrics(), Log: log,
		CORSOrigins: c.CORSOrigin, RateLimit: c.RateLimit, TrustedProxies: c.proxies(),
	}
	if tokens := c.tokens(c.JWKSURL); tokens.Enabled() {
		if config.Verifier, err = access.NewVerifier(ctx, tokens, log); err != nil {
			return err
		}
	}
	listener, err := net.Listen("tcp", c.Addr)
	if err != nil {
		return fmt.Errorf("%w; choose another --addr", err)
	}
	defer listener.Close()
	journal, err := openJournal(c.Store)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, journal.Close()) }()
	config.Registry = claims.New(journal, claims.Config{
		MaxClaims: c.MaxClaims, MaxPending: c.MaxPending, Log: log, OnCommit: config.Metrics.ObserveCommit,
	})
	go paceGC(ctx)
	return serve(ctx, listener, config)
}

func serve(ctx context.Context, listener net.Listener, config api.Config) error {
	handler, err := api.New(config)
	if err != nil {
		return err
	}
	server := &http.Server{
		Handler:        handler,
		ReadTimeout:    15 * time.Second, // for the header too. Large bodies and streams set deadlines of their own.
		WriteTimeout:   30 * time.Second,
		IdleTimeout:    2 * time.Minute,
		MaxHeaderBytes: 32 << 10,
		ErrorLog:       slog.NewLogLogger(config.Log.Handler(), slog.LevelWarn),
	}

	// The registry outlives ctx: it must go on answering until the last handler has returned.
	registryCtx, stopRegistry := context.WithCancel(context.WithoutCancel(ctx))
	defer stopRegistry()
	registryEnded, serverEnded := make(chan error, 1), make(chan error, 1)
	go func() { registryEnded <- config.Registry.Run(registryCtx) }()
	select {
	case err := <-registryEnded:
		return err
	case <-config.Registry.Loaded():
	case <-time.After(loadGrace):
	}
	go warnOfOpenDoors(registryCtx, listener, config)
	go func() { serverEnded <- server.Serve(listener) }()
	config.Log.Info("listening", "addr", listener.Addr().String(), "version", version())

	select {
	case err := <-registryEnded:
		return errors.Join(err, server.Close())
	case err = <-serverEnded:
	case <-ctx.Done():
	}
	config.Log.Info("shutting down")
	handler.Drain()
	drainCtx, cancel := context.WithTimeout(registryCtx, drainTimeout)
	defer cancel()
	if server.Shutdown(drainCtx) != nil {
		config.Log.Warn("dropping the clients that are still being served")
		err = errors.Join(err, server.Close())
	}
	stopRegistry()
	return errors.Join(err, <-registryEnded)
}

// warnOfOpenDoors logs the ways in which one stranger could take all the land.
func warnOfOpenDoors(ctx context.Context, listener net.Listener, config api.Config) {
	if config.Verifier == nil {
		if address, ok := listener.Addr().(*net.TCPAddr); ok && !address.IP.IsLoopback() {
			config.Log.Warn("listening beyond loopback with no access control, so everyone who can connect is an admin; " +
				"set --jwt-secret or --jwks-url")
		}
		return
	}
	select {
	case <-ctx.Done():
		return
	case <-config.Registry.Loaded():
	}
	survey, err := config.Registry.Survey(ctx, land.DefaultAsteroid)
	if err == nil && !survey.Rules.ClosedAt(time.Now()) && survey.Rules.MaxClaimsPerOwner == 0 {
		config.Log.Warn("the asteroid default is open without a quota, so any token may stake without end; " +
			"give it max_claims_per_owner or closes_at with PUT /asteroids/default")
	}
}
