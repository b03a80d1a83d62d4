package store

import (
	"encoding/binary"
	"io"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"gridstake/internal/land"
)

// A snapshot is laid out as below. Numbers are varints, and a text is its length and then its bytes.
//
//	snapshotMagic, the version
//	the mark: position, checksum
//	the number of asteroids, and each in order of creation: name, rules
//	each live claim, by id: see snapshotWriter.claim
//	0
//	the XXH64 of all the above, in 8 bytes, little-endian
//
// It depends on the history alone, so two snapshots at one mark have the same bytes.
const (
	snapshotMagic = "gridstake snapshot\n"

	// A snapshot has the lowest version that can hold it. So an older build reads it unless it would miss something,
	// and a replay gives the very bytes that an older build wrote.
	firstVersion     = 1
	adminOnlyVersion = 2 // adds that rule
	newestVersion    = adminOnlyVersion
)

// WriteSnapshot writes the view in the form that ReadSnapshot takes. It holds no lock while it calls w.
func (v *View) WriteSnapshot(w io.Writer) error {
	s := snapshotWriter{owners: &v.store.owners}
	s.header(v.mark, v.asteroids)
	hash := xxhash.New()
	hashed := io.MultiWriter(hash, w)
	for chunks := v.chunks(land.Filter{}); chunks.next(s.claim); {
		if _, err := hashed.Write(s.buffer); err != nil {
			return err
		}
		s.buffer = s.buffer[:0]
	}
	s.number(0)
	if _, err := hashed.Write(s.buffer); err != nil {
		return err
	}
	return binary.Write(w, binary.LittleEndian, hash.Sum64())
}

type snapshotWriter struct {
	buffer []byte

	// Owners are numbered from 1 as they first appear, since their indexes differ between stores.
	owners       *owners
	ownerNumbers []uint32 // by ownerIndex
	ownersSeen   uint32

	previousID       land.Position
	previousStakedAt int64
}

func (s *snapshotWriter) number(n int64) { s.buffer = binary.AppendVarint(s.buffer, n) }

func (s *snapshotWriter) flag(set bool) {
	if set {
		s.number(1)
	} else {
		s.number(0)
	}
}

func (s *snapshotWriter) text(t string) {
	s.number(int64(len(t)))
	s.buffer = append(s.buffer, t...)
}

func (s *snapshotWriter) time(t time.Time) {
	s.number(t.Unix())
	s.number(int64(t.Nanosecond()))
}

func (s *snapshotWriter) plot(p land.Plot) {
	s.number(int64(p.Min.X))
	s.number(int64(p.Min.Y))
	s.number(int64(p.Width()))
	s.number(int64(p.Height()))
}

func (s *snapshotWriter) header(m land.Mark, asteroids []land.Asteroid) {
	s.buffer = append(s.buffer, snapshotMagic...)
	version := int64(firstVersion)
	if slices.ContainsFunc(asteroids, func(a land.Asteroid) bool { return a.Rules.AdminOnly }) {
		version = adminOnlyVersion
	}
	s.number(version)
	s.number(int64(m.Position))
	s.number(int64(m.Checksum))
	s.number(int64(len(asteroids)))
	for _, a := range asteroids {
		s.text(a.Name)
		s.plot(a.Rules.Bounds)
		s.time(a.Rules.OpensAt)
		s.time(a.Rules.ClosesAt)
		s.number(a.Rules.MaxSide)
		s.number(a.Rules.MaxClaimsPerOwner)
		s.flag(a.Rules.AllowOverlaps)
		s.number(a.Rules.HoldSeconds)
		if version >= adminOnlyVersion {
			s.flag(a.Rules.AdminOnly)
		}
	}
}

// claim needs the store's lock. It writes the id and the time as differences from those of the claim before.
func (s *snapshotWriter) claim(r *row) {
	s.number(int64(r.id - s.previousID))
	s.number(r.stakedAt - s.previousStakedAt)
	s.previousID, s.previousStakedAt = r.id, r.stakedAt
	s.number(int64(r.asteroid))
	s.owner(r.owner)
	s.plot(r.plot)
	s.flag(r.hasExtra())
	if r.hasExtra() {
		s.text(r.ref)
		s.number(r.expiresAt)
		s.number(int64(r.replaces))
		s.text(string(r.origin))
	}
}

// owner writes an owner's number or, the first time, 0 and the name.
func (s *snapshotWriter) owner(index ownerIndex) {
	if s.ownerNumbers == nil {
		s.ownerNumbers = make([]uint32, len(s.owners.all))
	}
	s.number(int64(s.ownerNumbers[index]))
	if s.ownerNumbers[index] == 0 {
		s.text(s.owners.all[index].name)
		s.ownersSeen++
		s.ownerNumbers[index] = s.ownersSeen
	}
}
