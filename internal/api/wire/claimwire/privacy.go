package claimwire

import (
	"encoding/binary"

	"github.com/cespare/xxhash/v2"

	"gridstake/internal/api/problem"
	"gridstake/internal/api/wire"
	"gridstake/internal/land"
)

// A Viewer is who a response is for. This file is the one place that decides what they may see. Every encoder of a
// claim or an event is a method of Viewer, so a new route cannot forget to redact. The zero Viewer is an anonymous
// reader of a protected server, and sees the least.
type Viewer struct {
	Subject      string // of their token, if any
	Admin        bool
	PublicOwners bool // the server shows owners to everybody
	OpenServer   bool // the server checks no tokens
}

// redact returns the owner and the ref of a claim as far as the viewer may see them, and whether that is in full.
func (v Viewer) redact(c *land.Claim) (owner, ref string, inFull bool) {
	switch {
	case v.seesAllOf(c.Owner):
		return c.Owner, c.Ref, true
	case v.PublicOwners:
		return c.Owner, "", false
	}
	return "", "", false
}

func (v Viewer) seesAllOf(owner string) bool { return v.Admin || v.Subject != "" && v.Subject == owner }

// actor returns who caused an event, if the viewer may see that.
func (v Viewer) actor(e *land.Event) string {
	if v.Admin {
		return e.By
	}
	return ""
}

// Authorize rejects a read whose query would reveal what redact hides. An empty result would be a wrong answer.
func (v Viewer) Authorize(q wire.Query) error {
	owner, _ := land.ParseOwner(q.Get("owner"))
	var private string
	switch {
	case v.seesAllOf(owner):
		return nil
	case q.Format == wire.CSV:
		private = "the CSV export"
	case q.Has("ref"):
		private = "a filter by ref"
	case q.Has("owner") && !v.PublicOwners:
		private = "a filter by owner"
	default:
		return nil
	}
	kind := problem.Forbidden
	if v.Subject == "" {
		kind = problem.Unauthenticated
	}
	return kind.Errorf("%s needs an admin's token, or a player's with their own name as the parameter owner", private)
}

// Revision returns an event's position and checksum as clients know them.
//
// The journal's checksum covers the owner, the ref and the actor, so anybody could test guesses at those against it,
// offline. A protected server therefore shows a checksum of the event's public fields instead, to all its clients.
// That still tells a restored history from the lost one, since an event has its time to the millisecond.
func (v Viewer) Revision(e *land.Event) land.Revision {
	if v.OpenServer || e.Position == 0 {
		return e.Revision
	}
	public := make([]byte, 0, 160)
	plot := e.Claim.Plot
	for _, n := range [...]int64{
		int64(e.Position), e.At.UnixMilli(), int64(e.Claim.ID),
		int64(plot.Min.X), int64(plot.Min.Y), int64(plot.Max.X), int64(plot.Max.Y),
	} {
		public = binary.LittleEndian.AppendUint64(public, uint64(n))
	}
	public = append(append(public, e.Type...), e.Claim.Asteroid...)
	return land.Revision{Position: e.Position, Checksum: xxhash.Sum64(public)}
}

// Recognizes reports whether a checksum from the viewer is that of an event.
// An admin may also give the journal's own, which the database and a backup have.
func (v Viewer) Recognizes(e *land.Event, checksum uint64) bool {
	return checksum == v.Revision(e).Checksum || v.Admin && checksum == e.Checksum
}
