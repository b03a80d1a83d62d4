package claims

import (
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"gridstake/internal/journal"
)

// remindEvery is how often a lasting problem is logged.
const remindEvery = 30 * time.Second

// health is whether a registry can serve. Any goroutine may use it.
type health struct {
	log      *slog.Logger
	onOutage func() // wakes those who wait for events, so that they learn of it

	// unhealthy is set from a failure of the journal until the next commit succeeds.
	unhealthy atomic.Bool
	// outage is why requests fail for now without being queued, or nil.
	outage atomic.Pointer[error]
	// halt is the same, but permanent: nothing more is written until the server is restarted.
	halt atomic.Pointer[error]
}

// unavailable says why no change is accepted, if none is.
func (h *health) unavailable() error {
	if halt := h.halt.Load(); halt != nil {
		return *halt
	}
	if outage := h.outage.Load(); outage != nil {
		return *outage
	}
	return nil
}

// checkCurrent says why a replica cannot know that it is current, if so. One that has halted for corruption to old rows
// still can, so its claims can be saved before the journal is restored.
func (h *health) checkCurrent() error {
	if h.outage.Load() != nil || h.isHalted() && h.unhealthy.Load() {
		return h.unavailable()
	}
	return nil
}

func (h *health) isHalted() bool { return h.halt.Load() != nil }

func (h *health) startOutage(why error) {
	h.outage.Store(&why)
	h.onOutage()
}

func (h *health) restore() {
	h.unhealthy.Store(false)
	h.outage.Store(nil)
}

// haltIfFatal stops all writing if an error of the journal is fatal, and reports whether it is.
func (h *health) haltIfFatal(err error) bool {
	if !isFatal(err) {
		return false
	}
	why, advice := errCorrupt, "stopped writing, as the journal is corrupt: repair or restore it, and restart this server"
	switch {
	case errors.Is(err, journal.ErrNewer):
		why, advice = errNewer, "stopped serving, as a newer gridstake has written to the journal: upgrade this server"
	case errors.Is(err, ErrNeedsTokens):
		why, advice = errStopping, "stopped serving, as a protected replica has written to the journal"
	}
	if h.halt.CompareAndSwap(nil, &why) {
		h.log.Error(advice, "error", err)
		h.onOutage()
	}
	return true
}

// isFatal reports whether an error of the journal is one that no retry can cure.
func isFatal(err error) bool {
	return errors.Is(err, journal.ErrCorrupt) || errors.Is(err, journal.ErrNewer) || errors.Is(err, ErrNeedsTokens)
}
