// Package problem is the one table from errors to RFC 9457 problem documents.
package problem

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"gridstake/internal/access"
	"gridstake/internal/engine/board"
	"gridstake/internal/engine/boardtext"
	"gridstake/internal/engine/claims"
	"gridstake/internal/engine/scoring"
	"gridstake/internal/engine/sgf"
	"gridstake/internal/engine/tiling"
	"gridstake/internal/fair"
	"gridstake/internal/land"
)

// A Kind is a stable code, and the status that goes with it.
type Kind struct {
	Status int
	Code   string
}

// Kinds lists every kind of problem.
var Kinds []Kind

func newKind(status int, code string) Kind {
	kind := Kind{status, code}
	Kinds = append(Kinds, kind)
	return kind
}

// The kinds of problem. Clients rely on them, so none is ever renamed.
var (
	Malformed         = newKind(http.StatusBadRequest, "malformed")
	Unauthenticated   = newKind(http.StatusUnauthorized, "unauthenticated")
	Forbidden         = newKind(http.StatusForbidden, "forbidden")
	NotFound          = newKind(http.StatusNotFound, "not_found")
	UnknownAsteroid   = newKind(http.StatusNotFound, "unknown_asteroid")
	MethodNotAllowed  = newKind(http.StatusMethodNotAllowed, "method_not_allowed")
	PlotTaken         = newKind(http.StatusConflict, "plot_taken")
	RefTaken          = newKind(http.StatusConflict, "ref_taken")
	Mismatch          = newKind(http.StatusConflict, "mismatch")
	Diverged          = newKind(http.StatusConflict, "diverged")
	NotOpen           = newKind(http.StatusConflict, "not_open")
	Closed            = newKind(http.StatusConflict, "closed")
	QuotaReached      = newKind(http.StatusConflict, "quota_reached")
	TooLarge          = newKind(http.StatusRequestEntityTooLarge, "too_large")
	Invalid           = newKind(http.StatusUnprocessableEntity, "invalid")
	InvalidCoordinate = newKind(http.StatusUnprocessableEntity, "invalid_coordinate")
	Untileable        = newKind(http.StatusUnprocessableEntity, "untileable")
	RateLimited       = newKind(http.StatusTooManyRequests, "rate_limited")
	Internal          = newKind(http.StatusInternalServerError, "internal")
	Overloaded        = newKind(http.StatusServiceUnavailable, "overloaded")
	Unavailable       = newKind(http.StatusServiceUnavailable, "unavailable")
	RegistryFull      = newKind(http.StatusInsufficientStorage, "registry_full")
)

var causes = []struct {
	err  error
	kind Kind
}{
	{claims.ErrOverloaded, Overloaded},
	{fair.ErrRejected, Overloaded},
	{fair.ErrEvicted, Overloaded},
	{claims.ErrClosed, Closed},
	{claims.ErrQuotaReached, QuotaReached},
	{claims.ErrBreaksRule, Invalid},
	{claims.ErrUnknownAsteroid, UnknownAsteroid},
	{claims.ErrNotFound, NotFound},
	{claims.ErrNotOwner, Forbidden},
	{claims.ErrPaidFor, Forbidden},
	{claims.ErrAdminOnly, Forbidden},
	{claims.ErrNoRules, Forbidden},
	{claims.ErrNamedTwice, Invalid},
	{claims.ErrExpiry, Invalid},
	{claims.ErrFuture, Invalid},
	{claims.ErrFull, RegistryFull},
	{claims.ErrPastEnd, Invalid},
	{claims.ErrUnavailable, Unavailable},
	{access.ErrBadToken, Unauthenticated},
	{access.ErrNoKeys, Unavailable},
	{boardtext.ErrMalformed, Malformed},
	{boardtext.ErrInvalid, Invalid},
	{boardtext.ErrTooLarge, TooLarge},
	{sgf.ErrMalformed, Malformed},
	{sgf.ErrInvalid, Invalid},
	{sgf.ErrTooLarge, TooLarge},
	{scoring.ErrTooLarge, TooLarge},
	{board.ErrOffBoard, InvalidCoordinate},
	{board.ErrNoStone, Invalid},
	{tiling.ErrOffBoard, InvalidCoordinate},
	{tiling.ErrUntileable, Untileable},
}

// An Error is a problem document.
type Error struct {
	Kind
	Detail   string
	Fields   []Field
	Conflict *land.Claim // for PlotTaken, RefTaken and Mismatch
	OpensAt  time.Time   // for NotOpen
	Index    *int        // of the change for which a transaction is rejected
}

// A Field says what is wrong with one field of a JSON body.
type Field struct {
	Pointer string // RFC 6901
	Detail  string
}

func (e *Error) Error() string { return e.Detail }

// Errorf returns a problem of this kind.
func (k Kind) Errorf(format string, args ...any) *Error {
	return &Error{Kind: k, Detail: fmt.Sprintf(format, args...)}
}

// At returns a problem of this kind with one field. The format completes a sentence whose subject is that field.
func (k Kind) At(pointer, format string, args ...any) *Error {
	return k.With(Field{pointer, fmt.Sprintf(format, args...)})
}

// With returns a problem of this kind with some fields.
func (k Kind) With(fields ...Field) *Error {
	subject := fields[0].Pointer
	if subject == "" {
		subject = "the body"
	}
	e := &Error{Kind: k, Detail: subject + " " + fields[0].Detail, Fields: fields}
	if len(fields) > 1 {
		e.Detail += "; see errors for more"
	}
	return e
}

// Under returns the problem with a pointer put before that of each field: under /claims/3, /plot is /claims/3/plot.
// A problem that names no field is returned as it is.
func (e *Error) Under(pointer string) *Error {
	if len(e.Fields) == 0 {
		return e
	}
	fields := slices.Clone(e.Fields)
	for i := range fields {
		fields[i].Pointer = pointer + fields[i].Pointer
	}
	return e.With(fields...)
}

// InChange returns the problem with the index of the change, in a transaction, that it is about.
func (e *Error) InChange(index int) *Error {
	whole := *e
	whole.Index = &index
	return &whole
}

// From returns the document for an error. One that the table does not know is a bug of ours, and is not shown.
func From(err error) *Error {
	if rejected, ok := errors.AsType[*claims.TransactionError](err); ok {
		return From(rejected.Rejection).InChange(rejected.Index)
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	if taken, ok := errors.AsType[*claims.TakenError](err); ok {
		return PlotTaken.against(&taken.Conflict, err)
	}
	if taken, ok := errors.AsType[*claims.RefTakenError](err); ok {
		return RefTaken.against(&taken.Conflict, err)
	}
	if mismatch, ok := errors.AsType[*claims.MismatchError](err); ok {
		return Mismatch.against(&mismatch.Conflict, err)
	}
	if early, ok := errors.AsType[*claims.NotOpenError](err); ok {
		return &Error{Kind: NotOpen, Detail: err.Error(), OpensAt: early.OpensAt}
	}
	for _, row := range causes {
		if !errors.Is(err, row.err) {
			continue
		}
		if row.kind == InvalidCoordinate {
			return row.kind.Errorf("Invalid coordinate: %v", err)
		}
		return &Error{Kind: row.kind, Detail: err.Error()}
	}
	return Internal.Errorf("something went wrong on our side, and has been logged")
}

// against returns a problem with the claim that is in the way. That is zero, and left out, if it was never granted.
func (k Kind) against(conflict *land.Claim, err error) *Error {
	e := &Error{Kind: k, Detail: err.Error()}
	if conflict.ID != 0 {
		e.Conflict = conflict
	}
	return e
}
