package store

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/cespare/xxhash/v2"

	"gridstake/internal/land"
)

const (
	// maxSnapshotText is several times the longest name, owner or ref.
	maxSnapshotText = 2 << 10
	// maxSnapshotItem is more than the bytes of any one asteroid or claim.
	maxSnapshotItem = 4 * maxSnapshotText
	snapshotWindow  = 64 << 10
	// maxSnapshotPosition is beyond any journal, and leaves room to count on from it.
	maxSnapshotPosition = math.MaxInt64 / 2
)

// ReadSnapshot returns a loader that is at a snapshot's mark. It fails if the snapshot is damaged or of another version.
func ReadSnapshot(r io.Reader) (*Loader, error) {
	loader := NewLoader()
	s := snapshotReader{decoder: newDecoder(r), ledger: &loader.ledger}
	s.header()
	s.asteroids()
	s.claims()
	s.checksum()
	if s.err != nil {
		return nil, s.err
	}
	loader.countOwned()
	return loader, nil
}

// A snapshotReader fills a loader's ledger. The checksum comes last, so it trusts no value before then.
type snapshotReader struct {
	decoder
	ledger  *ledger
	version int64
}

func (s *snapshotReader) header() {
	s.refill()
	var isSnapshot bool
	s.rest, isSnapshot = bytes.CutPrefix(s.rest, []byte(snapshotMagic))
	if !isSnapshot {
		s.damaged("it does not start as a snapshot does")
	}
	if s.version = s.number(); s.version < firstVersion || s.version > newestVersion {
		s.fail(fmt.Errorf("the snapshot is of version %d, and this build reads up to version %d", s.version, newestVersion))
	}
	s.ledger.mark.Position = land.Position(s.between(0, maxSnapshotPosition))
	s.ledger.mark.Checksum = uint64(s.number())
}

func (s *snapshotReader) asteroids() {
	for i := range asteroidIndex(s.between(1, math.MaxInt32)) {
		s.refill()
		name := s.text()
		rules := land.Rules{
			Bounds:            s.plot(),
			OpensAt:           s.time(),
			ClosesAt:          s.time(),
			MaxSide:           s.number(),
			MaxClaimsPerOwner: s.number(),
			AllowOverlaps:     s.flag(),
			HoldSeconds:       s.number(),
			AdminOnly:         s.version >= adminOnlyVersion && s.flag(),
		}
		a := s.ledger.ensureAsteroid(name)
		a.Rules = rules
		if a.index != i || name == "" {
			s.damaged("an asteroid's name is repeated or out of place")
		}
		if s.err != nil {
			return
		}
	}
}

func (s *snapshotReader) claims() {
	var r row
	for {
		s.refill()
		step := s.between(0, int64(s.ledger.mark.Position-r.id))
		if step == 0 {
			return
		}
		r.id += land.Position(step)
		r.stakedAt += s.number()
		r.asteroid = asteroidIndex(s.between(0, int64(len(s.ledger.asteroids)-1)))
		r.owner = s.owner()
		r.plot = s.plot()
		r.extra = extra{}
		if s.flag() {
			r.extra = extra{ref: s.text(), expiresAt: s.number(), replaces: land.Position(s.number()), origin: land.Reason(s.text())}
		}
		if r.plot.Empty() {
			s.damaged("a plot has no area")
		}
		if s.err != nil {
			return
		}
		s.ledger.insert(&r)
	}
}

// owner relies on a new ledger giving out its indexes in order.
func (s *snapshotReader) owner() ownerIndex {
	owners := &s.ledger.owners
	seen := len(owners.all)
	if number := s.between(0, int64(seen)); number > 0 {
		return ownerIndex(number - 1)
	}
	index := owners.intern(s.text(), 0)
	if int(index) != seen {
		s.damaged("an owner's name is repeated")
	}
	return index
}

func (s *snapshotReader) checksum() {
	s.advance()
	if !bytes.Equal(s.rest, binary.LittleEndian.AppendUint64(nil, s.hash.Sum64())) {
		s.damaged("it does not end with its checksum")
	}
}

// A decoder reads a snapshot's values through a window on the stream. After its first error every value is zero.
type decoder struct {
	stream *bufio.Reader
	window []byte
	rest   []byte         // the end of the window, which is still to be read
	hash   *xxhash.Digest // of all before the window
	err    error
}

func newDecoder(r io.Reader) decoder {
	return decoder{stream: bufio.NewReaderSize(r, snapshotWindow), hash: xxhash.New()}
}

func (d *decoder) fail(err error) {
	if d.err == nil {
		d.err = err
	}
	d.rest = nil
}

func (d *decoder) damaged(why string) { d.fail(errors.New("the snapshot is damaged: " + why)) }

// refill makes sure that the window holds the whole of the next item, if the stream does.
func (d *decoder) refill() {
	if len(d.rest) < maxSnapshotItem {
		d.advance()
	}
}

// advance moves the window past what has been read.
func (d *decoder) advance() {
	if d.err != nil {
		return
	}
	read := d.window[:len(d.window)-len(d.rest)]
	_, _ = d.hash.Write(read)          // which never fails
	_, _ = d.stream.Discard(len(read)) // nor does this, within the buffer
	window, err := d.stream.Peek(snapshotWindow)
	d.window, d.rest = window, window
	if err != nil && !errors.Is(err, io.EOF) {
		d.fail(fmt.Errorf("reading the snapshot: %w", err))
	}
}

func (d *decoder) number() int64 {
	n, size := binary.Varint(d.rest)
	if size <= 0 {
		d.damaged("it is cut short, or a number is too long")
		return 0
	}
	d.rest = d.rest[size:]
	return n
}

// between reads a number from lo up to and including hi.
func (d *decoder) between(lo, hi int64) int64 {
	n := d.number()
	if n < lo || n > hi {
		d.damaged("a number is out of range")
		return 0
	}
	return n
}

func (d *decoder) flag() bool { return d.between(0, 1) == 1 }

func (d *decoder) text() string {
	size := int(d.between(0, maxSnapshotText))
	if size > len(d.rest) {
		d.damaged("it is cut short")
		return ""
	}
	t := string(d.rest[:size])
	d.rest = d.rest[size:]
	return t
}

func (d *decoder) time() time.Time {
	seconds := d.number()
	return time.Unix(seconds, d.between(0, int64(time.Second-1))).UTC()
}

func (d *decoder) plot() land.Plot {
	x, y := d.between(-land.MaxCoord, land.MaxCoord), d.between(-land.MaxCoord, land.MaxCoord)
	width, height := d.between(0, land.MaxCoord-x), d.between(0, land.MaxCoord-y)
	return land.Plot{Min: land.Coord{X: int32(x), Y: int32(y)}, Max: land.Coord{X: int32(x + width), Y: int32(y + height)}}
}
