package claimwire

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"strconv"

	"gridstake/internal/api/wire"
)

// checksumDigits is the length of a checksum, which is written in hexadecimal.
const checksumDigits = 16

// AppendChecksum appends the checksum of a history, as a JSON string.
func AppendChecksum(b wire.Buffer, checksum uint64) wire.Buffer {
	var bytes [8]byte
	binary.BigEndian.PutUint64(bytes[:], checksum)
	return append(hex.AppendEncode(b.Raw(`"`), bytes[:]), '"')
}

// FormatChecksum returns the checksum of a history, for a header.
func FormatChecksum(checksum uint64) string { return fmt.Sprintf("%016x", checksum) }

// Checksum reads the parameter checksum, which goes with after. It returns nil if there is none.
func Checksum(q wire.Query) (*uint64, error) {
	if !q.Has("checksum") {
		return nil, nil
	}
	checksum, err := strconv.ParseUint(q.Get("checksum"), 16, 64)
	if err != nil || len(q.Get("checksum")) != checksumDigits {
		return nil, q.Malformed("checksum", "the checksum of an event or of a page")
	}
	if !q.Has("after") {
		return nil, wire.InvalidParameter("checksum", "needs after, the position that it belongs to")
	}
	return &checksum, nil
}
