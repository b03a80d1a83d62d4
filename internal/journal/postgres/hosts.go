package postgres

import (
	"context"
	"errors"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/singleflight"
)

const (
	// slowHostWait is how long findPrimary waits for the other hosts once one has answered.
	slowHostWait = 2 * time.Second
	// reprobeAfter is how soon findPrimary asks a host again that has failed, while it still waits for another.
	reprobeAfter = 500 * time.Millisecond
	// watchEvery is how often a server looks for a newer primary than the one that it uses.
	watchEvery = 3 * time.Second
)

// A host is one of the servers that a URL names.
type host struct {
	index   int // in the URL
	address string
	pool    *pgxpool.Pool
}

// A candidate is the result of probing a host.
type candidate struct {
	*host
	timeline int64 // which each promotion raises; 0 for a standby
	err      error
}

// A cluster chooses among a URL's hosts. After a promotion the old primary may boot again and still call itself the
// primary, so the first that does is not good enough: the one with the highest timeline is.
type cluster struct {
	hosts    []*host
	chosen   atomic.Pointer[candidate] // nil until the first use, and after a failure
	choosing singleflight.Group

	lifetime context.Context // of findPrimary, which no caller's deadline may cut short
	end      context.CancelFunc
}

func newCluster(config *pgxpool.Config) (*cluster, error) {
	c := &cluster{}
	c.lifetime, c.end = context.WithCancel(mayDial(context.Background()))
	for i, one := range splitByHost(config) {
		pool, err := pgxpool.NewWithConfig(context.Background(), one)
		if err != nil {
			c.close()
			return nil, err
		}
		c.hosts = append(c.hosts, &host{i, addressOf(one.ConnConfig.Host, one.ConnConfig.Port), pool})
	}
	return c, nil
}

func addressOf(host string, port uint16) string {
	return net.JoinHostPort(host, strconv.Itoa(int(port)))
}

// splitByHost returns a config for each host. pgx lists a host twice if it is to be tried with TLS and without.
func splitByHost(config *pgxpool.Config) (configs []*pgxpool.Config) {
	all := config.ConnConfig
	byAddress := map[string]*pgxpool.Config{}
	first := &pgconn.FallbackConfig{Host: all.Host, Port: all.Port, TLSConfig: all.TLSConfig}
	for _, way := range slices.Insert(slices.Clone(all.Fallbacks), 0, first) {
		address := addressOf(way.Host, way.Port)
		if one, ok := byAddress[address]; ok {
			one.ConnConfig.Fallbacks = append(one.ConnConfig.Fallbacks, way)
			continue
		}
		one := config.Copy()
		c := one.ConnConfig
		c.Host, c.Port, c.TLSConfig, c.Fallbacks = way.Host, way.Port, way.TLSConfig, nil
		byAddress[address] = one
		configs = append(configs, one)
	}
	return configs
}

func (c *cluster) String() string {
	addresses := make([]string, len(c.hosts))
	for i, h := range c.hosts {
		addresses[i] = h.address
	}
	return strings.Join(addresses, ",")
}

func (c *cluster) close() {
	c.end()
	for _, h := range c.hosts {
		h.pool.Close()
	}
}

// choose returns the host to use.
func (c *cluster) choose(ctx context.Context) (*host, error) {
	if len(c.hosts) == 1 {
		return c.hosts[0], nil
	}
	if chosen := c.chosen.Load(); chosen != nil {
		return chosen.host, nil
	}
	found := c.choosing.DoChan("", func() (any, error) {
		best, err := c.findPrimary()
		if err != nil {
			return nil, err
		}
		c.chosen.Store(best)
		return best.host, nil
	})
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case result := <-found:
		h, _ := result.Val.(*host)
		return h, result.Err
	}
}

// forget makes the next use choose afresh, after a host has failed.
func (c *cluster) forget(h *host) {
	if chosen := c.chosen.Load(); chosen != nil && chosen.host == h {
		c.chosen.CompareAndSwap(chosen, nil)
	}
}

// watch polls for a newer primary until the cluster is closed, since an old one answers reads without an error.
func (c *cluster) watch() {
	for {
		select {
		case <-c.lifetime.Done():
			return
		case <-time.After(watchEvery):
		}
		chosen := c.chosen.Load()
		if chosen == nil {
			continue
		}
		if best, err := c.findPrimary(); err == nil && best.timeline > chosen.timeline {
			c.chosen.CompareAndSwap(chosen, best)
		}
	}
}

// findPrimary asks all the hosts at once, and returns the one with the highest timeline, or the first of those.
// It fails once each host has.
func (c *cluster) findPrimary() (*candidate, error) {
	ctx, cancel := context.WithCancel(c.lifetime)
	defer cancel()
	results := make(chan candidate)
	for _, h := range c.hosts {
		go h.probeUntilAnswered(ctx, results)
	}
	var best *candidate
	var enough <-chan time.Time
	heard, failures := map[*host]bool{}, make([]error, len(c.hosts))
	for len(heard) < len(c.hosts) {
		select {
		case r := <-results:
			heard[r.host], failures[r.index] = true, r.err
			switch {
			case r.err != nil:
			case best == nil:
				best, enough = &r, time.After(slowHostWait)
			case r.timeline > best.timeline, r.timeline == best.timeline && r.index < best.index:
				best = &r
			}
		case <-enough:
			return best, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	if best == nil {
		return nil, errors.Join(failures...)
	}
	return best, nil
}

// probeUntilAnswered retries, since a standby may be promoted while a silent host keeps findPrimary waiting.
func (h *host) probeUntilAnswered(ctx context.Context, results chan<- candidate) {
	for {
		timeline, err := h.timeline(ctx)
		select {
		case results <- candidate{h, timeline, err}:
		case <-ctx.Done():
		}
		if err == nil {
			return
		}
		select {
		case <-time.After(reprobeAfter):
		case <-ctx.Done():
			return
		}
	}
}

const (
	// selectTimeline reads the first 8 digits of the WAL file's name. The control file lags after a promotion.
	selectTimeline = `SELECT CASE WHEN pg_is_in_recovery() THEN 0
		ELSE ('x' || left(pg_walfile_name(pg_current_wal_lsn()), 8))::bit(32)::bigint END`
	// selectIsPrimary gives a primary the lowest timeline. It is for one that keeps its WAL to itself, as Aurora does.
	selectIsPrimary = "SELECT CASE WHEN pg_is_in_recovery() THEN 0 ELSE 1 END"
)

func (h *host) timeline(ctx context.Context) (timeline int64, err error) {
	err = h.pool.AcquireFunc(ctx, func(pooled *pgxpool.Conn) error {
		ctx, cancel := context.WithTimeout(ctx, readTimeout)
		defer cancel()
		err := pooled.QueryRow(ctx, selectTimeline).Scan(&timeline)
		// After a transient failure, a guess could rank the new primary below the old.
		if err != nil && (!isTransient(err) || hasCode(err, notInPrerequisiteState)) {
			return pooled.QueryRow(ctx, selectIsPrimary).Scan(&timeline)
		}
		return err
	})
	return timeline, err
}
