//go:build unix

package e2e

import (
	"testing"

	"gridstake/internal/testonly/pgtest"
)

func TestThroughAPoolerACrashInARushLosesNothing(t *testing.T) {
	t.Parallel()
	cluster := pgtest.Start(t)
	cluster.AddPlainRole(t)
	// With these, a commit that does not ask to be durable is nearly sure to be lost.
	admin := database{cluster, cluster.Database(t)}
	for _, setting := range []string{"synchronous_commit = off", "wal_writer_delay = '10s'"} {
		admin.sql(t, "ALTER SYSTEM SET "+setting)
	}
	admin.sql(t, "SELECT pg_reload_conf()")

	for name, pooler := range map[string]*pgtest.Pooler{
		"session":     cluster.StartPooler(t, "session"),
		"transaction": cluster.StartPooler(t, "transaction", "default_pool_size = 3"),
		"transaction, with sessions that are wiped": cluster.StartPooler(t, "transaction", "server_reset_query_always = 1"),
	} {
		t.Run(name, func(t *testing.T) {
			direct := database{cluster, cluster.Database(t)}
			direct.sql(t, "CREATE SCHEMA land AUTHORIZATION plain")
			other := database{cluster, pooler.Through(pgtest.AsPlainRole(direct.url))} // client of the same pool
			const selectSettings = `SELECT string_agg(name || '=' || setting, ' ' ORDER BY name) FROM pg_settings
				WHERE name NOT LIKE 'plpgsql.%'` // Those appear once a session has loaded the language.
			defaults := other.sql(t, selectSettings)

			d, r := database{cluster, other.url + "&search_path=land"}, newRush(t, 100_000)
			replicas := d.replicas(t, 2)
			stop := r.at(4, replicas...)
			r.awaitGrants(100, replicas...)
			for range 3 {
				if got := other.sql(t, selectSettings); got != defaults {
					t.Fatalf("another client's settings were\n%s\nand are now\n%s", defaults, got)
				}
			}
			must(t, d.Crash())
			must(t, d.Resume())
			r.awaitGrants(100, replicas...)
			stop()
			r.checkAll(append(replicas, d.replicas(t, 1)...))
			run(t, 0, "events are sound", "verify", "--store", d.url)
			if off := direct.sql(t, "SHOW synchronous_commit"); off != "off" {
				t.Errorf("the default was %s, so this showed nothing", off)
			}
		})
	}
}
