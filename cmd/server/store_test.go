package main

import (
	"strings"
	"testing"
)

func TestWhatWasMeantForADatabaseDoesNotBecomeAFile(t *testing.T) {
	for _, store := range []string{
		"host=db dbname=land", "dbname = land", "sslmode=disable host=db", `"host=db"`,
		"Server=db;Database=land", "service=land",
		"password=s3cret", "mysql://ada:s3cret@db/land", "Postgres://db/land", " postgres://db/land", "postgres:/db/land",
		"postgresql:land", "jdbc:postgresql:land", "db.example.com:5432", "ada:s3cret@db:5432/land", "sqlite:land.db",
		"file:land.db", ":memory:", "$DATABASE_URL", "${DATABASE_URL}", "$(DATABASE_URL)", "%DATABASE_URL%",
		"gridstake.db\r", "/data/land.db\n", " land.db",
	} {
		if _, err := isPostgres(store); err == nil || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: %v", store, err)
		}
	}
	for _, store := range []string{
		"gridstake.db", "postgres.db", "/var/lib/postgres/land", `C:\data\land.db`, "C:/1/land.db",
		"backup 2026-01-02T03:04:05.db",
		"backup-2026-01-02T03:04.db", "/mnt/host=a/land.db", "env=prod.db", "./host=db dbname=land", "Zoë's land.db",
	} {
		if shared, err := isPostgres(store); shared || err != nil {
			t.Errorf("%s: %v, %v", store, shared, err)
		}
	}
}
