package postgres_test

import (
	"strings"
	"testing"

	"gridstake/internal/journal/postgres"
)

func TestAURLMayHaveAnAtSignInItsQuery(t *testing.T) {
	for url, want := range map[string]string{
		"postgres://db.example.com/land?user=ada@example.com&password=s3@cret":  "database land at db.example.com:5432",
		"postgres://ada:s3cret@one,two:6432/land?application_name=gridstake@eu": "database land at one:5432,two:6432",
		"postgres://db.example.com:6432?dbname=land&user=ada@example.com":       "database land at db.example.com:6432",
		"postgresql://ada@[::1]/land":                                           "database land at [::1]:5432",
	} {
		j, err := postgres.OpenReader(url) // which connects only when it is used
		if err != nil || j.String() != want {
			t.Fatalf("%s: %v, %v", url, j, err)
		}
		j.Close()
	}
}

func TestAPasswordNeverReachesAnError(t *testing.T) {
	for _, url := range []string{
		"postgres://ada:s3cret@127.0.0.1:port/db",
		"postgres://ada:1/s3cret@127.0.0.1/db",
		"postgres://ada:a@s3cret@127.0.0.1/db",
		"postgres://ada:1?s3cret@127.0.0.1/db",
		"postgres://ada:a#s3cret@127.0.0.1/db",
		"postgres://ada:%s3cret@127.0.0.1/db",
		"postgres://127.0.0.1/db?password=s3cret&sslmode=maybe",
	} {
		if _, err := postgres.Open(url); err == nil || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: %v", url, err)
		}
	}
}
