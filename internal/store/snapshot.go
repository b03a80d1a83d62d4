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

// A snapshot is laid out as below. Numbers are varints, and a text is its length and then its bytes.
//
//	snapshotMagic, the version
//	the revision: position, checksum
//	the number of asteroids, and each in order of creation: name, rules
//	each live claim, by id: see snapshotWriter.claim
//	0
//	the XXH64 of all the above, in 8 bytes, little-endian
//
// It depends on the history alone, so two snapshots of one version at one revision have the same bytes.
const (
	snapshotMagic = "gridstake snapshot\n"

	firstVersion     = 1
	adminOnlyVersion = 2                // adds that rule
	newestVersion    = adminOnlyVersion // the only one that is written
)

// snapshotChunk is about how many bytes WriteSnapshot writes at a time.
const snapshotChunk = 16 << 10

// WriteSnapshot writes the view in the form that ReadSnapshot takes.
func (v *View) WriteSnapshot(w io.Writer) error {
	s := snapshotWriter{records: v.query.records}
	s.header()
	hash := xxhash.New()
	hashed := io.MultiWriter(hash, w)
	for r := range v.rows() {
		s.claim(r)
		if len(s.buffer) >= snapshotChunk {
			if _, err := hashed.Write(s.buffer); err != nil {
				return err
			}
			s.buffer = s.buffer[:0]
		}
	}
	s.number(0)
	if _, err := hashed.Write(s.buffer); err != nil {
		return err
	}
	return binary.Write(w, binary.LittleEndian, hash.Sum64())
}

type snapshotWriter struct {
	records *records
	buffer  []byte

	// Owners are numbered from 1 as they first appear, since their indexes differ between stores.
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

func (s *snapshotWriter) header() {
	s.buffer = append(s.buffer, snapshotMagic...)
	s.number(newestVersion)
	s.number(int64(s.records.revision.Position))
	s.number(int64(s.records.revision.Checksum))
	s.number(int64(s.records.asteroids.len))
	for _, a := range s.records.asteroids.from(0) {
		s.text(a.Name)
		s.plot(a.Rules.Bounds)
		s.time(a.Rules.OpensAt)
		s.time(a.Rules.ClosesAt)
		s.number(a.Rules.MaxSide)
		s.number(a.Rules.MaxClaimsPerOwner)
		s.flag(a.Rules.AllowOverlaps)
		s.number(a.Rules.HoldSeconds)
		s.flag(a.Rules.AdminOnly)
	}
}

// claim writes the id and the time as differences from those of the claim before.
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
	if missing := int(index) + 1 - len(s.ownerNumbers); missing > 0 {
		s.ownerNumbers = append(s.ownerNumbers, make([]uint32, missing)...)
	}
	s.number(int64(s.ownerNumbers[index]))
	if s.ownerNumbers[index] == 0 {
		s.text(*s.records.owners.get(index))
		s.ownersSeen++
		s.ownerNumbers[index] = s.ownersSeen
	}
}

const (
	// maxSnapshotText is several times the longest name, owner or ref.
	maxSnapshotText = 2 << 10
	// maxSnapshotItem is more than the bytes of any one asteroid or claim.
	maxSnapshotItem = 4 * maxSnapshotText
	snapshotWindow  = 64 << 10
	// maxSnapshotPosition is beyond any journal, and far enough from an overflow.
	maxSnapshotPosition = math.MaxInt64 / 2
)

// ReadSnapshot returns a loader at a snapshot's revision. It fails if the snapshot is corrupt or too new.
func ReadSnapshot(r io.Reader) (*Loader, error) {
	loader := NewLoader()
	s := snapshotReader{decoder: newDecoder(r), store: loader.store}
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

// A snapshotReader fills a loader's records. The checksum comes last, so it trusts no value before then.
type snapshotReader struct {
	decoder
	store   *Store
	version int64
}

func (s *snapshotReader) header() {
	s.refill()
	var isSnapshot bool
	s.rest, isSnapshot = bytes.CutPrefix(s.rest, []byte(snapshotMagic))
	if !isSnapshot {
		s.corrupt("it does not start as a snapshot does")
	}
	if s.version = s.number(); s.version < firstVersion || s.version > newestVersion {
		s.fail(fmt.Errorf("the snapshot is of version %d, and this build reads up to %d", s.version, newestVersion))
	}
	s.store.records.revision.Position = land.Position(s.between(0, maxSnapshotPosition))
	s.store.records.revision.Checksum = uint64(s.number())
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
		s.store.putAsteroid(&land.Asteroid{Name: name, Rules: rules})
		if s.store.ensureAsteroid(name) != i || name == "" {
			s.corrupt("an asteroid's name is repeated or out of place")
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
		step := s.between(0, int64(s.store.records.revision.Position-r.id))
		if step == 0 {
			return
		}
		r.id += land.Position(step)
		r.stakedAt += s.number()
		r.asteroid = asteroidIndex(s.between(0, int64(s.store.asteroids.Len()-1)))
		r.owner = s.owner()
		r.plot = s.plot()
		r.extra = extra{}
		if s.flag() {
			r.ref, r.expiresAt = s.text(), s.number()
			r.replaces, r.origin = land.Position(s.number()), land.Reason(s.text())
		}
		if r.plot.Empty() {
			s.corrupt("a plot has no area")
		}
		if s.err != nil {
			return
		}
		s.store.records.insert(&r)
	}
}

// owner reads an owner's number or name. A new store gives out indexes in order, so an index is the number less 1.
func (s *snapshotReader) owner() ownerIndex {
	seen := s.store.records.owners.len
	if number := s.between(0, int64(seen)); number > 0 {
		return ownerIndex(number - 1)
	}
	index := s.store.ensureOwner(s.text())
	if int(index) != seen {
		s.corrupt("an owner's name is repeated")
	}
	return index
}

func (s *snapshotReader) checksum() {
	s.advance()
	if !bytes.Equal(s.rest, binary.LittleEndian.AppendUint64(nil, s.hash.Sum64())) {
		s.corrupt("it does not end with its checksum")
	}
}

// A decoder reads a snapshot's values through a window on the stream. After its first error every value is zero.
type decoder struct {
	stream *bufio.Reader
	window []byte
	rest   []byte         // the end of the window, which is still to be read
	hash   *xxhash.Digest // of the bytes before the window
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

func (d *decoder) corrupt(why string) { d.fail(errors.New("the snapshot is corrupt: " + why)) }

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
		d.corrupt("it is cut short, or a number is too long")
		return 0
	}
	d.rest = d.rest[size:]
	return n
}

// between reads a number from lo up to and including hi.
func (d *decoder) between(lo, hi int64) int64 {
	n := d.number()
	if n < lo || n > hi {
		d.corrupt("a number is out of range")
		return 0
	}
	return n
}

func (d *decoder) flag() bool { return d.between(0, 1) == 1 }

func (d *decoder) text() string {
	size := int(d.between(0, maxSnapshotText))
	if size > len(d.rest) {
		d.corrupt("it is cut short")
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
	return land.Span(land.Coord{X: int32(x), Y: int32(y)}, land.Coord{X: int32(x + width), Y: int32(y + height)})
}
