package claims

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"gridstake/internal/land"
)

// The rejections. Each is wrapped in words for the one who asked.
var (
	ErrUnknownAsteroid = errors.New("no such asteroid")
	ErrNotFound        = errors.New("no such claim")
	ErrNotOwner        = errors.New("only its owner or an admin may release or resize a claim")
	ErrPaidFor         = errors.New("only an admin may resize land that is paid for")
	ErrFuture          = errors.New("staked_at must not be in the future")
	ErrExpiry          = errors.New("expires_at must lie ahead, by 31,536,000 seconds at most")
	ErrAdminOnly       = errors.New("only an admin may change this asteroid's claims")
	ErrNoRules         = errors.New("players may not take land on the asteroid default: an admin must give it rules first")
	ErrNamedTwice      = errors.New("a transaction may change a claim only once")
	ErrClosed          = errors.New("the asteroid is closed")
	ErrBreaksRule      = errors.New("the change breaks a rule of the asteroid")
	ErrQuotaReached    = errors.New("the owner's quota is reached")
	ErrFull            = errors.New("the registry is full")
	ErrPastEnd         = errors.New("the position is past the end of the journal")
)

// The failures, after which the same request may succeed.
var (
	// ErrOverloaded says that the request was not accepted, and so had no effect.
	ErrOverloaded = errors.New("the registry is overloaded")
	// ErrUnavailable says that the journal cannot be used. A change that gets it may yet have been made.
	ErrUnavailable = errors.New("the registry is unavailable")
)

// ErrNeedsTokens stops an open server, on which every caller is an admin, from serving the land of a protected one.
var ErrNeedsTokens = errors.New("the journal has changes that were made with tokens, but this server checks none; " +
	"set --jwt-secret or --jwks-url, or use another --store")

// The causes of ErrUnavailable. The journal's own error goes only to the log, as it may name paths and hosts.
var (
	errLoading    = fmt.Errorf("%w: it is still loading or migrating its journal", ErrUnavailable)
	errStopping   = fmt.Errorf("%w: the server is shutting down", ErrUnavailable)
	errFailing    = fmt.Errorf("%w: its journal is failing", ErrUnavailable)
	errCorrupt    = fmt.Errorf("%w: its journal is corrupt", ErrUnavailable)
	errNewer      = fmt.Errorf("%w: its journal was written by a newer gridstake", ErrUnavailable)
	errLostEvents = fmt.Errorf("%w: its journal has lost events that this server has seen", ErrUnavailable)
	errUncertain  = fmt.Errorf("%w: its journal failed, and a change may or may not have been made", ErrUnavailable)
)

// Causes of ErrOverloaded.
var (
	errBusy         = fmt.Errorf("%w: this asteroid has a backlog of changes or of expired holds", ErrOverloaded)
	errTooExpensive = fmt.Errorf("%w: the transaction took too long to decide; try it again, or split it", ErrOverloaded)
)

// A NotOpenError rejects a change that comes before its asteroid opens.
type NotOpenError struct {
	Asteroid string
	OpensAt  time.Time
}

func (e *NotOpenError) Error() string {
	return fmt.Sprintf("the asteroid is not open yet: %s opens at %s", e.Asteroid, stamp(e.OpensAt))
}

// A TransactionError rejects a whole transaction, because of one of its changes.
type TransactionError struct {
	Index int
	Decision
}

func (e *TransactionError) Error() string { return e.Rejection.Error() }
func (e *TransactionError) Unwrap() error { return e.Rejection }

// A conflict is what stands in the way of a change.
type conflict struct {
	Conflict land.Claim // zero if it is an earlier change of the same transaction
	change   int        // the index of that change
}

// A TakenError rejects a plot because of a claim that is in the way.
type TakenError struct {
	conflict
	maxShift int32 // within which no plot is free either
}

func (e *TakenError) Error() string {
	text := "the plot overlaps claim " + strconv.FormatInt(int64(e.Conflict.ID), 10)
	if e.Conflict.ID == 0 {
		text = fmt.Sprintf("the plot overlaps that of change %d of this transaction", e.change)
	}
	if e.maxShift > 0 {
		text += fmt.Sprintf(", and no plot of its size is free within the bounds and a max_shift of %d", e.maxShift)
	}
	return text
}

// A RefTakenError rejects a change because the owner has given its ref to another claim.
type RefTakenError struct{ conflict }

func refTaken(by land.Claim) error { return &RefTakenError{conflict{Conflict: by}} }

func (e *RefTakenError) Error() string {
	if e.Conflict.ID == 0 {
		return fmt.Sprintf("change %d of this transaction gives the owner a claim with the same ref", e.change)
	}
	return fmt.Sprintf("the owner's claim %d already has the ref %q", e.Conflict.ID, e.Conflict.Ref)
}

// conflictOf returns nil unless a rejection is one of those two.
func conflictOf(rejection error) *conflict {
	if e, ok := errors.AsType[*TakenError](rejection); ok {
		return &e.conflict
	}
	if e, ok := errors.AsType[*RefTakenError](rejection); ok {
		return &e.conflict
	}
	return nil
}

// A MismatchError rejects a change because its claim is not as its Guard asks.
type MismatchError struct {
	Conflict land.Claim
	field    string
}

func (e *MismatchError) Error() string {
	return fmt.Sprintf("claim %d does not match the %s that the change expects in its if", e.Conflict.ID, e.field)
}

func unknownAsteroid(name string) error { return fmt.Errorf("%w: %q", ErrUnknownAsteroid, name) }

func notLive(id land.Position) error {
	return fmt.Errorf("%w: %d was never granted, or has been released", ErrNotFound, id)
}

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339Nano) }
