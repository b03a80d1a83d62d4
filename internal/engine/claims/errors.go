package claims

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"gridstake/internal/land"
)

// The refusals. Each is wrapped in words for the one who asked.
var (
	ErrUnknownAsteroid = errors.New("no such asteroid")
	ErrNotFound        = errors.New("no such claim")
	ErrNotOwner        = errors.New("only its owner or an admin may release a claim")
	ErrNotOpen         = errors.New("the asteroid is not open yet")
	ErrClosed          = errors.New("the asteroid is closed")
	ErrBreaksRule      = errors.New("the stake breaks a rule of the asteroid")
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

// The causes of ErrUnavailable. The journal's own error goes only to the log, as it may name paths and hosts.
var (
	errLoading   = fmt.Errorf("%w: it is still loading its journal", ErrUnavailable)
	errStopping  = fmt.Errorf("%w: the server is shutting down", ErrUnavailable)
	errFailing   = fmt.Errorf("%w: its journal is failing", ErrUnavailable)
	errDiverged  = fmt.Errorf("%w: its journal has lost events that this server has seen", ErrUnavailable)
	errUncertain = fmt.Errorf("%w: its journal failed, and a change may or may not have been made", ErrUnavailable)
)

var errHistoryBusy = fmt.Errorf("%w: too many clients are reading old history", ErrOverloaded)

// A TakenError refuses a stake because of a claim that is in the way.
type TakenError struct{ Conflict land.Claim }

func (e *TakenError) Error() string {
	return "the plot overlaps claim " + strconv.FormatInt(int64(e.Conflict.ID), 10)
}

func unknownAsteroid(name string) error { return fmt.Errorf("%w: %q", ErrUnknownAsteroid, name) }

func notLive(id land.Position) error {
	return fmt.Errorf("%w: %d was never granted, or has been released", ErrNotFound, id)
}

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339Nano) }
