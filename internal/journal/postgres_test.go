package journal_test

import (
	"context"
	"errors"
	"io"
	"strings"
	"sync"
	"testing"
	"time"

	"gridstake/internal/journal"
	"gridstake/internal/land"
	"gridstake/internal/testonly/pgtest"
	"gridstake/internal/testonly/servertest"
)

type database struct {
	driver
	cluster *pgtest.Cluster
}

func TestPostgresAlone(t *testing.T) {
	cluster := pgtest.Start(t)
	d := database{postgresDriver(cluster), cluster}
	t.Run("replicas that start together create one schema", d.startTogether)
	t.Run("a journal that is not ours to read is rejected", d.rejected)
	t.Run("a change of schemas leads to no second journal", d.schemas)
	t.Run("a database that is read-only stays so", d.readOnly)
	t.Run("the URL may ask for prepared statements", func(t *testing.T) {
		d.serves(t, d.place(t)+"&default_query_exec_mode=cache_statement")
	})
	t.Run("a restart is reported once", d.restart)
	t.Run("a reset of the statistics counts as one restart", d.statisticsReset)
	t.Run("one replica saves a snapshot at a time", d.oneSnapshotAtATime)
	t.Run("a running replica notices a copy, and a newer format", d.changedWhileRunning)
	t.Run("a writer that stalls with the lock is evicted", d.stalled)
	t.Run("a commit that no standby has is shown to nobody", d.unreplicated)
}

func (d database) startTogether(t *testing.T) {
	url := d.place(t)
	var wg sync.WaitGroup
	for range 6 {
		wg.Go(func() {
			_, err := d.load(url)
			for errors.Is(err, journal.ErrUnreachable) { // as a server does, when it times out on the lock
				_, err = d.load(url)
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	if rows := d.sql(t, url, "SELECT * FROM gridstake_state"); rows != newestFormat+"|f" {
		t.Errorf("the state is %q", rows)
	}
}

func (d database) rejected(t *testing.T) {
	for sql, want := range map[string]error{
		"UPDATE gridstake_state SET format = 99":                      journal.ErrNewer,
		"DELETE FROM gridstake_state":                                 journal.ErrCorrupt,
		"DROP TABLE gridstake_state":                                  journal.ErrForeign,
		"UPDATE gridstake_events SET owner = 'bo' WHERE position = 2": journal.ErrCorrupt,
		"DELETE FROM gridstake_events WHERE position = 3":             journal.ErrCorrupt,
	} {
		_, url := d.holding(t, history(6))
		d.sql(t, url, sql)
		_, err := d.load(url)
		wantError(t, err, want)
	}
	_, err := d.load(strings.Replace(d.place(t), d.cluster.Password, "wrong", 1))
	if err == nil || errors.Is(err, journal.ErrUnreachable) {
		t.Errorf("a wrong password is not worth waiting for, but got %v", err)
	}
}

func (d database) changedWhileRunning(t *testing.T) {
	replica, url := d.holding(t, nil)
	rejected := func(want error) {
		_, err := replica.Head(t.Context(), land.Revision{})
		wantError(t, err, want)
		wantError(t, tryAppend(t, replica, land.Revision{}, history(1)), want)
	}
	from, _ := sqliteDriver.holding(t, history(6))
	must(t, d.copyTo(t.Context(), from, url, func() { rejected(journal.ErrUnfinished) }))
	wantEvents(t, replica, 0, history(6))
	d.sql(t, url, "UPDATE gridstake_state SET format = 99")
	rejected(journal.ErrNewer)
}

func (d database) stalled(t *testing.T) {
	j, url := d.holding(t, nil)
	frozen, err := d.open(url)
	must(t, err)
	defer frozen.Close()
	err = frozen.Append(t.Context(), land.Revision{}, func([]land.Event, time.Time) []land.Event {
		appendAll(t, j, land.Revision{}, history(1))
		return history(2)
	})
	if err == nil || strings.Contains(err.Error(), "idle-in-transaction") {
		t.Errorf("the stalled writer should have been ended by the other, but got %v", err)
	}
	wantEvents(t, j, 0, history(1))
}

func (d database) unreplicated(t *testing.T) {
	for _, setting := range []string{"on", "local", "off"} {
		t.Run("synchronous_commit="+setting, func(t *testing.T) {
			url := d.place(t)
			d.setDefault(t, url, "synchronous_commit = "+setting)
			d.setDefault(t, url, "client_min_messages = error")
			d.unreplicatedAt(t, url)
		})
	}
}

func (d database) unreplicatedAt(t *testing.T, url string) {
	j, err := d.open(url)
	must(t, err)
	defer j.Close()
	wantEvents(t, j, 0, nil)
	requireStandby := func(name string) {
		d.sql(t, url, "ALTER SYSTEM SET synchronous_standby_names = '"+name+"'")
		d.sql(t, url, "SELECT pg_reload_conf(), pg_sleep(0.3)")
	}
	waiting := func() bool {
		return d.sql(t, url, "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'SyncRep'") == "1"
	}
	failed := make(chan error)
	startCommit := func(ctx context.Context, seen land.Revision, events []land.Event) {
		go func() { failed <- j.Append(ctx, seen, func([]land.Event, time.Time) []land.Event { return events }) }()
		servertest.Eventually(t, "the commit waits for its standby", waiting)
	}
	requireStandby("absent")

	// PostgreSQL answers "COMMIT" when somebody else cancels the wait.
	events := history(2)
	startCommit(t.Context(), land.Revision{}, events[:1])
	d.sql(t, url, "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'")
	wantError(t, <-failed, journal.ErrUnreachable)

	ctx, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	startCommit(ctx, events[0].Revision, events[1:])
	giveUp()
	wantError(t, <-failed, context.Canceled)
	d.sql(t, url, "SELECT pg_sleep(0.2)") // long enough for a request to cancel it to arrive
	wantEvents(t, j, 0, events[:1])

	requireStandby("")
	servertest.Eventually(t, "the commit ends", func() bool { return !waiting() })
	wantEvents(t, j, 0, events)
}

// setDefault changes a setting for the later sessions of a database.
func (d database) setDefault(t *testing.T, url, setting string) {
	t.Helper()
	name := d.sql(t, url, "SELECT current_database()")
	d.sql(t, url+"&options=-cdefault_transaction_read_only%3Doff", "ALTER DATABASE "+name+" SET "+setting)
}

func (d database) readOnly(t *testing.T) {
	events := history(12)
	_, url := d.holding(t, events[:6])
	d.setDefault(t, url, "default_transaction_read_only = on")
	j, err := d.open(url)
	must(t, err)
	defer j.Close()
	wantEvents(t, j, 0, events[:6])
	wantError(t, tryAppend(t, j, events[5].Revision, events[6:]), journal.ErrUnreachable)
	d.setDefault(t, url, "default_transaction_read_only = off")
	appendAll(t, j, events[5].Revision, events[6:])
}

func (d database) schemas(t *testing.T) {
	running, url := d.holding(t, history(6))
	wantLoaded := func(url string, n int) {
		t.Helper()
		if got, err := d.load(url); err != nil || len(got) != n {
			t.Fatalf("got %d events, want %d: %v", len(got), n, err)
		}
	}
	wantRejected := func(words string) {
		t.Helper()
		if _, err := d.load(url); err == nil || !strings.Contains(err.Error(), words) {
			t.Fatalf("got %v, want %s", err, words)
		}
	}
	d.sql(t, url, "CREATE SCHEMA gridstake") // which the default search path puts before public
	wantLoaded(url, 6)

	d.setDefault(t, url, "search_path = gridstake")
	wantRejected(`the schema "public", which is not on this role's search path`)
	wantLoaded(url+"&search_path=public", 6)
	wantLoaded(url+"&search_path=gridstake", 0) // A second journal is there for the asking.

	d.setDefault(t, url, "search_path = gridstake, public")
	wantRejected(`"gridstake" and another in "public"`)
	save(t, running, history(1)[0].Revision, []byte("by a new connection"))
	wantEvents(t, running, 0, history(6))
	if parts := d.sql(t, url, "SELECT count(*) FROM public.gridstake_snapshot"); parts != "1" {
		t.Errorf("the snapshot has %s parts beside its journal", parts)
	}
}

func (d database) restart(t *testing.T) {
	events := history(6)
	uses := map[string]func(journal.Journal) error{
		"Head": func(j journal.Journal) error {
			_, err := j.Head(t.Context(), land.Revision{})
			return err
		},
		"Append": func(j journal.Journal) error {
			return tryAppend(t, j, land.Revision{}, nil)
		},
	}
	for how, restart := range map[string]func() error{
		"the server restarts":       func() error { return errors.Join(d.cluster.Crash(), d.cluster.Resume()) },
		"one of its processes dies": d.cluster.CrashOneProcess,
	} {
		journals := map[string]journal.Journal{}
		for name := range uses {
			journals[name], _ = d.holding(t, events)
		}
		must(t, restart())
		for name, use := range uses {
			j := journals[name]
			// Another reader meets the dead connection, so the pool has a live one by the time that it matters.
			servertest.Eventually(t, "it connects again", func() bool {
				_, err := j.SnapshotRevision(t.Context())
				return errors.Is(err, journal.ErrNoSnapshot)
			})
			_, _, err := j.Search(t.Context(), land.EventFilter{}, 0, 6, 10)
			wantError(t, err, journal.ErrUnreachable)
			if first, second := use(j), use(j); !errors.Is(first, journal.ErrUnreachable) || second != nil {
				t.Errorf("%s: %s gave %v, and then %v", how, name, first, second)
			}
			wantEvents(t, j, 0, events)
		}
	}
}

// statisticsReset looks like a restart, but leaves the connections alive, as a pooler does after a real one.
func (d database) statisticsReset(t *testing.T) {
	events := history(6)
	j, url := d.holding(t, events)
	d.sql(t, url, "SELECT pg_stat_reset_shared('bgwriter')")
	useTwoConnections := func() error {
		var searchErr error
		err := j.Append(t.Context(), events[5].Revision, func([]land.Event, time.Time) []land.Event {
			_, _, searchErr = j.Search(t.Context(), land.EventFilter{}, 0, 6, 10)
			return nil
		})
		return errors.Join(err, searchErr)
	}
	_, err := j.SnapshotRevision(t.Context())
	wantError(t, err, journal.ErrNoSnapshot)
	_, _, err = j.Search(t.Context(), land.EventFilter{}, 0, 6, 10)
	wantError(t, err, journal.ErrUnreachable)
	wantError(t, useTwoConnections(), journal.ErrUnreachable) // The writer is told of it.
	must(t, useTwoConnections())
}

func (d database) oneSnapshotAtATime(t *testing.T) {
	events := history(6)
	j, url := d.holding(t, events)
	other, err := d.open(url)
	must(t, err)
	defer other.Close()
	must(t, j.SaveSnapshot(t.Context(), events[2].Revision, func(w io.Writer) error {
		save(t, other, events[5].Revision, []byte("second"))
		_, err := io.WriteString(w, "first")
		return err
	}))
	wantSnapshot(t, other, events[2].Revision, []byte("first"))
}
