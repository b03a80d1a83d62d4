package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"math"
	"net"
	"net/http"
	"net/http/pprof"
	"os"
	"time"

	"gridstake"
	"gridstake/internal/access"
	"gridstake/internal/api"
	"gridstake/internal/engine/claims"
)

const (
	// loadGrace is how long connections wait for the journal to load. After it they are served, and claims get 503.
	loadGrace = time.Second
	// drainTimeout is under the 10 seconds after which Docker kills.
	drainTimeout = 8 * time.Second
)

// Run serves until a signal ends its context, and then answers what it has accepted.
func (c *serveCommand) Run(signalled context.Context) (err error) {
	// The keys and the registry must outlive the signal, until the last handler has returned.
	ctx, stop := context.WithCancel(context.WithoutCancel(signalled))
	defer stop()
	logger := c.LogFormat.logger(os.Stderr)
	slog.SetDefault(logger)

	memory, err := budgetMemory()
	if err != nil {
		return err
	}

	config := api.Config{
		Metrics: api.NewMetrics(builtFrom()), Log: logger, AccessLog: c.AccessLog,
		NoAuthHosts: c.NoAuthHost, PublicOwners: c.PublicOwners, CORSOrigins: c.CORSOrigin,
		RateLimit: c.RateLimit, TrustedProxies: c.proxies(),
		MaxJobMemory: int(min(memory.jobs, math.MaxInt)),
		MaxFeeds:     maxConnections() / 2, // A feed is never idle, so feeds alone could hold every connection.
	}
	if c.access().Enabled() {
		if config.Verifier, err = access.NewVerifier(ctx, c.access(), logger); err != nil {
			return err
		}
	}
	listener, err := listenConfig().Listen(ctx, "tcp", c.Addr)
	if err != nil {
		return fmt.Errorf("%w; choose another --addr", err)
	}
	defer listener.Close()
	if c.DebugAddr != "" {
		stopProfiler, err := serveProfiler(c.DebugAddr, logger)
		if err != nil {
			return err
		}
		defer stopProfiler()
	}
	journal, err := openJournal(cmp.Or(c.Store, defaultStore))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, journal.Close()) }()
	logger.Info("store", "journal", journal.String())
	logger.Info("memory", "limit_mib", memory.total>>20, "for_claims_mib", memory.claims>>20)
	config.Registry = claims.New(journal, claims.Config{
		MaxClaims: c.MaxClaims, MaxBytes: memory.claims, MaxPending: c.MaxPending,
		Open: config.Verifier == nil, Log: logger,
		OnCommit: config.Metrics.ObserveCommit, OnRelease: config.Metrics.ObserveRelease,
		OnDefer: config.Metrics.ObserveDeferral,
	})
	handler, err := api.New(config)
	if err != nil {
		return err
	}

	go paceGC(ctx)
	s := service{registry: config.Registry, handler: handler, log: logger, shutdownDelay: c.ShutdownDelay}
	return s.run(ctx, listener, signalled.Done())
}

// A service is a registry and the HTTP server in front of it, which start and stop in order.
type service struct {
	registry      *claims.Registry
	handler       *api.Server
	log           *slog.Logger
	shutdownDelay time.Duration
}

func (s service) run(ctx context.Context, listener net.Listener, signalled <-chan struct{}) (err error) {
	ctx, stopRegistry := context.WithCancel(ctx)
	defer stopRegistry()
	registryEnded := make(chan error, 1)
	go func() { registryEnded <- s.registry.Run(ctx) }()
	select {
	case err := <-registryEnded:
		return err
	case <-s.registry.Loaded():
	case <-time.After(loadGrace):
	}

	server := &http.Server{
		Handler:        s.handler,
		ReadTimeout:    15 * time.Second, // for the header too. Large bodies and streams set deadlines of their own.
		WriteTimeout:   30 * time.Second,
		IdleTimeout:    2 * time.Minute,
		MaxHeaderBytes: 32 << 10,
		ErrorLog:       warningsTo(s.log),
	}
	listener = limitConnections(server, listener, maxConnections())
	serverEnded := make(chan error, 1)
	go func() { serverEnded <- server.Serve(listener) }()
	s.log.Info("listening", "addr", listener.Addr().String(), "version", gridstake.Version, "commit", builtFrom())

	select {
	case err := <-registryEnded:
		return errors.Join(err, server.Close())
	case err = <-serverEnded:
	case <-signalled:
		s.delayShutdown()
	}
	err = errors.Join(err, s.drain(ctx, server))
	stopRegistry()
	return errors.Join(err, <-registryEnded)
}

// delayShutdown gives a load balancer time to see /readyz fail, and to send its requests elsewhere.
func (s service) delayShutdown() {
	if s.shutdownDelay == 0 {
		return
	}
	s.handler.Unready()
	s.log.Info("failing /readyz before shutting down", "delay", s.shutdownDelay)
	time.Sleep(s.shutdownDelay)
}

// drain stops accepting requests, and waits for those that are under way.
func (s service) drain(ctx context.Context, server *http.Server) error {
	s.log.Info("shutting down")
	s.handler.Drain()
	ctx, cancel := context.WithTimeout(ctx, drainTimeout)
	defer cancel()
	if server.Shutdown(ctx) == nil {
		return nil
	}
	s.log.Warn("dropping the clients that are still being served")
	return server.Close()
}

// warningsTo returns a logger for net/http's own complaints.
func warningsTo(logger *slog.Logger) *log.Logger {
	return slog.NewLogLogger(logger.Handler(), slog.LevelWarn)
}

// serveProfiler serves pprof at an address, until the function that it returns is called.
func serveProfiler(address string, log *slog.Logger) (stop func(), err error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another --debug-addr", err)
	}
	// It leaves out pprof.Cmdline, as the command line may hold the secret and the database's password.
	mux := http.NewServeMux()
	mux.HandleFunc("/debug/pprof/", pprof.Index)
	mux.HandleFunc("/debug/pprof/profile", pprof.Profile)
	mux.HandleFunc("/debug/pprof/symbol", pprof.Symbol)
	mux.HandleFunc("/debug/pprof/trace", pprof.Trace)
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 15 * time.Second, ErrorLog: warningsTo(log)}
	go func() { _ = server.Serve(listener) }() // It ends when it is closed.

	log.Info("serving the profiler", "url", "http://"+listener.Addr().String()+"/debug/pprof/")
	if !listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
		log.Warn("the profiler listens beyond loopback and needs no token")
	}
	return func() { _ = server.Close() }, nil
}
