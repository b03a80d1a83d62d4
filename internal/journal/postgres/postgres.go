// Package postgres keeps the journal in PostgreSQL, where any number of replicas share it.
// An advisory lock puts their commits in one order.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"gridstake/internal/journal"
	"gridstake/internal/land"
)

const (
	// readTimeout bounds one query, so that a database that hangs is a failure and not a stall.
	readTimeout  = 3 * time.Second
	closeTimeout = time.Second
)

// A Journal is the tables gridstake_events and gridstake_state of a database.
// It connects at its first use, and again whenever it must.
type Journal struct {
	pool *pgxpool.Pool
	name string // for errors: the URL would hold the password
	role role

	setUpMu sync.Mutex // guards isSetUp
	isSetUp bool
}

// A role is what a journal is opened for.
type role int

const (
	server role = iota
	source
	target
)

// Open returns the journal at a postgres:// URL, whose tables it creates if there are none.
func Open(url string) (*Journal, error) { return open(url, server) }

// OpenSource returns a journal that exists, only to be read.
func OpenSource(url string) (*Journal, error) { return open(url, source) }

// OpenTarget returns a journal that is new, empty or an unfinished copy. Its first use marks it as an unfinished copy.
func OpenTarget(url string) (*Journal, error) { return open(url, target) }

func open(url string, role role) (*Journal, error) {
	config, err := parseURL(url, role)
	if err != nil {
		return nil, err
	}
	pool, err := pgxpool.NewWithConfig(context.Background(), config)
	if err != nil {
		return nil, err
	}
	c := config.ConnConfig
	return &Journal{pool: pool, role: role, name: fmt.Sprintf("database %s at %s:%d", c.Database, c.Host, c.Port)}, nil
}

// Shared is true: other replicas may append.
func (j *Journal) Shared() bool { return true }

// Close implements journal.Source. It does not wait long for a database that hangs.
func (j *Journal) Close() error {
	closed := make(chan struct{})
	go func() {
		j.pool.Close()
		close(closed)
	}()
	select {
	case <-closed:
	case <-time.After(closeTimeout):
	}
	return nil
}

// Read implements journal.Source.
func (j *Journal) Read(ctx context.Context, after land.Position) iter.Seq2[land.Event, error] {
	return journal.ReadPages(ctx, after, j.fetch)
}

func (j *Journal) fetch(ctx context.Context, events []land.Event, from land.Position, limit int) ([]land.Event, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	err := j.use(ctx, func(ctx context.Context, conn *pgx.Conn) error {
		rows, err := conn.Query(ctx, selectEvents+" LIMIT $2", int64(from), limit)
		if err == nil {
			events, err = scanEvents(rows, events)
		}
		return err
	})
	return events, err
}

// Head implements journal.Source.
func (j *Journal) Head(ctx context.Context, seen land.Mark) (head land.Mark, err error) {
	const query = `SELECT format, unfinished, coalesce(last.position, 0), coalesce(last.checksum, 0),
			coalesce((SELECT checksum FROM gridstake_events WHERE position = $1), 0)
		FROM gridstake_state
		LEFT JOIN (SELECT position, checksum FROM gridstake_events ORDER BY position DESC LIMIT 1) AS last ON true`
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	err = j.use(ctx, func(ctx context.Context, conn *pgx.Conn) error {
		var s state
		var position, checksum, seenChecksum int64
		if err := conn.QueryRow(ctx, query, int64(seen.Position)).Scan(&s.format, &s.unfinished, &position, &checksum, &seenChecksum); err != nil {
			return err
		}
		if err := j.accept(s); err != nil {
			return err
		}
		if uint64(seenChecksum) != seen.Checksum {
			return journal.Diverged(seen)
		}
		head = land.Mark{Position: land.Position(position), Checksum: uint64(checksum)}
		return nil
	})
	return head, err
}

// Finish implements journal.Target.
func (j *Journal) Finish(ctx context.Context) error {
	return j.use(ctx, func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, "UPDATE gridstake_state SET unfinished = false")
		return err
	})
}

// use lends a connection to a database whose schema is in order. A connection that comes back
// in a transaction is closed, which rolls that back.
func (j *Journal) use(ctx context.Context, do func(context.Context, *pgx.Conn) error) error {
	ctx = mayDial(ctx)
	err := j.pool.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
		if err := j.setUp(ctx, conn.Conn()); err != nil {
			return err
		}
		return do(ctx, conn.Conn())
	})
	switch {
	case err == nil:
		return nil
	case isTransient(err):
		if !errors.Is(err, context.Canceled) {
			j.pool.Reset() // The other connections are most likely dead too, and each would cost a failure.
		}
		return fmt.Errorf("%s: %w: %w", j.name, journal.ErrUnreachable, err)
	}
	return fmt.Errorf("%s: %w", j.name, err)
}
