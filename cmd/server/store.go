package main

import (
	"errors"
	"strings"

	"gridstake/internal/journal"
	"gridstake/internal/journal/postgres"
	"gridstake/internal/journal/sqlite"
)

// isPostgres tells a URL from a file. It refuses what is neither without quoting it, as it may hold a password.
func isPostgres(store string) (bool, error) {
	if strings.HasPrefix(store, "postgres://") || strings.HasPrefix(store, "postgresql://") {
		return true, nil
	}
	if strings.Contains(store, "://") || strings.Contains(store, "password=") || strings.HasPrefix(store, "postgres:") {
		return false, errors.New("a store is a file, or a URL that starts with postgres://")
	}
	return false, nil
}

func openJournal(store string) (journal.Journal, error) {
	if shared, err := isPostgres(store); err != nil {
		return nil, err
	} else if shared {
		return postgres.Open(store)
	}
	return sqlite.Open(store)
}

func openSource(store string) (journal.Source, error) {
	if shared, err := isPostgres(store); err != nil {
		return nil, err
	} else if shared {
		return postgres.OpenSource(store)
	}
	return sqlite.OpenSource(store)
}

func openTarget(store string) (journal.Target, error) {
	if shared, err := isPostgres(store); err != nil {
		return nil, err
	} else if shared {
		return postgres.OpenTarget(store)
	}
	return sqlite.OpenTarget(store)
}
