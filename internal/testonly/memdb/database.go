// Package memdb is a shared journal in memory that fails as PostgreSQL with a synchronous standby does.
// It waits only by sleeping, so it suits testing/synctest.
package memdb

import (
	"slices"
	"sync"
	"time"

	"gridstake/internal/journal"
	"gridstake/internal/land"
)

// A Database is a primary and its standby. A commit is first stored on the primary, where nobody sees it and it keeps
// the lock, and is durable once the standby has it.
type Database struct {
	// OnDurable, if set before the first use, is told of each row as it becomes durable.
	OnDurable func(land.Position)

	mu          sync.Mutex // guards the fields below, and those of each Conn
	rows        []journal.Row
	visible     int // how many of the rows can be read
	durable     int // how many the standby has
	standbyDown bool
	holder      *Conn // of the write lock
	boots       int   // counts restarts and failovers
	clockError  time.Duration
	snapshot    []byte
	snapshotAt  land.Revision
}

// Events returns all that the primary has stored.
func (db *Database) Events() ([]land.Event, error) {
	db.mu.Lock()
	defer db.mu.Unlock()
	return journal.EventsSince(land.Revision{}, db.rows)
}

// Len is the number of rows that the primary has stored.
func (db *Database) Len() int {
	db.mu.Lock()
	defer db.mu.Unlock()
	return len(db.rows)
}

// StopStandby makes commits hang once they are stored.
func (db *Database) StopStandby() {
	db.mu.Lock()
	defer db.mu.Unlock()
	db.standbyDown = true
}

// StartStandby lets the standby catch up.
func (db *Database) StartStandby() {
	db.mu.Lock()
	defer db.mu.Unlock()
	db.standbyDown = false
	db.replicate()
}

func (db *Database) replicate() {
	if db.standbyDown {
		return
	}
	if db.OnDurable != nil {
		for _, row := range db.rows[db.durable:] {
			db.OnDurable(land.Position(row.Position))
		}
	}
	db.visible, db.durable = len(db.rows), len(db.rows)
}

// Restart restarts the primary, which then shows all that it had stored, durable or not.
func (db *Database) Restart() {
	db.mu.Lock()
	defer db.mu.Unlock()
	db.boot()
}

// FailOver promotes the standby, which has a standby of its own. It returns how many rows that takes back.
func (db *Database) FailOver() (lost int) {
	db.mu.Lock()
	defer db.mu.Unlock()
	lost = len(db.rows) - db.durable
	db.rows, db.standbyDown = slices.Clone(db.rows[:db.durable]), false
	db.boot()
	return lost
}

func (db *Database) boot() {
	db.visible, db.holder = len(db.rows), nil
	db.boots++
}

// SetClockError puts the database's clock ahead, or behind.
func (db *Database) SetClockError(d time.Duration) {
	db.mu.Lock()
	defer db.mu.Unlock()
	db.clockError = d
}

// Edit changes a row, as an operator's UPDATE would.
func (db *Database) Edit(position land.Position, edit func(*journal.Row)) {
	db.mu.Lock()
	defer db.mu.Unlock()
	edit(&db.rows[position-1])
}

// EditSnapshot replaces the snapshot, or nil for none, with what edit returns for it.
func (db *Database) EditSnapshot(edit func([]byte) []byte) {
	db.mu.Lock()
	defer db.mu.Unlock()
	db.snapshot = edit(slices.Clone(db.snapshot))
}
