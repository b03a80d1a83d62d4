package main

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"gridstake/internal/journal"
	"gridstake/internal/journal/postgres"
	"gridstake/internal/journal/sqlite"
)

// notAFile matches what was most likely meant for a database. Taken for a file's name, it would become a new and empty
// journal, which would grant all the land again.
var notAFile = regexp.MustCompile(`(?i)` + strings.Join([]string{
	`://`, // another kind of URL
	`^["':]*(postgres|postgresql|pgsql|jdbc|sqlite3?|file|memory):`,           // a URL without its slashes, or :memory:
	`(^|[\s;"'])(host|hostaddr|port|dbname|user|service|server|database)\s*=`, // keywords and values
	`^[^/\\]*password\s*=`,            // the same, with only a password
	`^([^/\\]*@)?[\w.-]{2,}:\d+(/|$)`, // a host and a port
	`^(\$[({]?\w+[)}]?|%\w+%)$`,       // a variable that nothing has expanded
}, "|"))

// isPostgres tells a URL from a file. It rejects what is neither without quoting it, as it may hold a password.
func isPostgres(store string) (bool, error) {
	if strings.HasPrefix(store, "postgres://") || strings.HasPrefix(store, "postgresql://") {
		return true, nil
	}
	if strings.TrimSpace(store) != store {
		return false, errors.New("the store starts or ends with white space, such as a line break from a file of variables")
	}
	if notAFile.MatchString(store) && !strings.HasPrefix(store, "./") {
		return false, errors.New("a store is a file, or a URL that starts with postgres://; " +
			"this looks like neither, so if it is a file's name, put ./ before it")
	}
	return false, nil
}

// A namedJournal can say where it is, without its password.
type namedJournal interface {
	journal.Journal
	fmt.Stringer
}

func openJournal(store string) (namedJournal, error) {
	if shared, err := isPostgres(store); err != nil {
		return nil, err
	} else if shared {
		return postgres.Open(store)
	}
	return sqlite.Open(store)
}

func openReader(store string) (journal.Reader, error) {
	if shared, err := isPostgres(store); err != nil {
		return nil, err
	} else if shared {
		return postgres.OpenReader(store)
	}
	return sqlite.OpenReader(store)
}

func openTarget(store string) (journal.Target, error) {
	if shared, err := isPostgres(store); err != nil {
		return nil, err
	} else if shared {
		return postgres.OpenTarget(store)
	}
	return sqlite.OpenTarget(store)
}
