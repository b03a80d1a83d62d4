package journal

import (
	"encoding/binary"
	"fmt"
	"time"

	"github.com/cespare/xxhash/v2"

	"gridstake/internal/land"
)

// Seal gives events the positions and checksums with which they follow a mark, and returns the last mark.
func Seal(after land.Mark, events []land.Event) land.Mark {
	for i := range events {
		e := &events[i]
		e.Position = after.Position + 1
		e.Checksum = checksum(after.Checksum, e)
		after = e.Mark
	}
	return after
}

// Follows reports whether e is the very event that was sealed after a mark.
func Follows(after land.Mark, e *land.Event) bool {
	return e.Position == after.Position+1 && e.Checksum == checksum(after.Checksum, e)
}

// Since checks events that were read from seen's own position on, and returns those after it.
func Since(seen land.Mark, events []land.Event) ([]land.Event, error) {
	if seen.Position > 0 {
		if len(events) == 0 || events[0].Mark != seen {
			return nil, Diverged(seen)
		}
		events = events[1:]
	}
	return events, verify(seen, events)
}

// Diverged returns the ErrDiverged for a mark that is gone.
func Diverged(seen land.Mark) error {
	return fmt.Errorf("%w: event %d is gone or is another", ErrDiverged, seen.Position)
}

func verify(after land.Mark, events []land.Event) error {
	for i := range events {
		if !Follows(after, &events[i]) {
			return fmt.Errorf("%w: event %d is missing or does not match its checksum", ErrDamaged, after.Position+1)
		}
		after = events[i].Mark
	}
	return nil
}

// checksum is XXH64 over the checksum before and all that the event says. It is part of the format.
func checksum(before uint64, e *land.Event) uint64 {
	d := make(digest, 0, 256).int(int64(before)).int(int64(e.Position)).text(string(e.Type)).time(e.At).text(e.By)
	if c := &e.Claim; e.AboutClaim() {
		d = d.int(int64(c.ID)).text(c.Asteroid).text(c.Owner).plot(c.Plot).time(c.StakedAt)
	}
	if a := e.Asteroid; a != nil {
		r := a.Rules
		d = d.text(a.Name).plot(r.Bounds).time(r.OpensAt).time(r.ClosesAt).int(r.MaxSide).int(r.MaxClaimsPerOwner)
		if r.AllowOverlaps {
			d = d.int(1)
		}
	}
	return xxhash.Sum64(d)
}

type digest []byte

func (d digest) int(n int64) digest      { return binary.LittleEndian.AppendUint64(d, uint64(n)) }
func (d digest) text(s string) digest    { return append(d.int(int64(len(s))), s...) }
func (d digest) time(t time.Time) digest { return d.int(t.Unix()).int(int64(t.Nanosecond())) }
func (d digest) plot(p land.Plot) digest {
	return d.int(int64(p.Min.X)).int(int64(p.Min.Y)).int(int64(p.Max.X)).int(int64(p.Max.Y))
}
