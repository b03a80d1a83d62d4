package journal

import (
	"encoding/binary"
	"time"
)

// This file is format 1, and must never change: stored journals depend on every byte of it.
// That is why it uses nothing from package land.

// The types of row.
const (
	typeStaked      = "staked"
	typeReleased    = "released"
	typeAsteroidPut = "asteroid put"
	typeNoop        = "noop"
)

// storedRules is the JSON of the rules column.
type storedRules struct {
	Bounds            [4]int32  `json:"bounds,omitzero"` // x1, y1, x2, y2
	OpensAt           time.Time `json:"opens_at,omitzero"`
	ClosesAt          time.Time `json:"closes_at,omitzero"`
	MaxSide           int64     `json:"max_side,omitzero"`
	MaxClaimsPerOwner int64     `json:"max_claims_per_owner,omitzero"`
	AllowOverlaps     bool      `json:"allow_overlaps,omitzero"`
}

// A digest is the bytes that a row's checksum is the XXH64 of.
type digest []byte

// format1 appends the checksum of the row before, and then all that a row of format 1 says.
// The rules count by their values, and not by their JSON.
func (d digest) format1(before uint64, row *Row, rules *storedRules) digest {
	d = d.int(int64(before)).int(row.Position).text(row.Type).time(row.At).text(row.Actor)
	switch row.Type {
	case typeStaked:
		return d.claim(row, row.Position, row.At)
	case typeReleased:
		return d.claim(row, row.ClaimID, row.StakedAt)
	case typeAsteroidPut:
		return d.text(row.Asteroid).rules(rules)
	}
	return d
}

func (d digest) claim(row *Row, id int64, stakedAt time.Time) digest {
	return d.int(id).text(row.Asteroid).text(row.Owner).int(row.X1).int(row.Y1).int(row.X2).int(row.Y2).time(stakedAt)
}

func (d digest) rules(r *storedRules) digest {
	for _, coordinate := range r.Bounds {
		d = d.int(int64(coordinate))
	}
	d = d.time(r.OpensAt).time(r.ClosesAt).int(r.MaxSide).int(r.MaxClaimsPerOwner)
	if r.AllowOverlaps {
		d = d.int(1)
	}
	return d
}

func (d digest) int(n int64) digest      { return binary.LittleEndian.AppendUint64(d, uint64(n)) }
func (d digest) text(s string) digest    { return append(d.int(int64(len(s))), s...) }
func (d digest) time(t time.Time) digest { return d.int(t.Unix()).int(int64(t.Nanosecond())) }
