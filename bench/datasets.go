package main

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"gridstake/internal/journal"
	"gridstake/internal/journal/sqlite"
	"gridstake/internal/land"
)

// fullSize is the default of -claims.
const fullSize = 10_000_000

// A dataset is the land that a server starts with. Its journal is written once, and each server gets a copy.
type dataset struct {
	name   string
	claims int // at the full size
	write  func(w *journalWriter, claims int)
}

var (
	tenMillion = &dataset{"random", fullSize, writeRandom}
	million    = &dataset{"random", 1_000_000, writeRandom}
	estate     = &dataset{"estate", 400_000, writeEstate}
	overdue    = &dataset{"overdue", 840_000, writeOverdue}
	streets    = &dataset{"streets", 350_000, writeStreets}
	soldOut    = &dataset{"sold-out", 3_600, writeSoldOut}
)

// Every dataset starts with what the scenarios' second client needs: a row of holds on the default asteroid,
// which are not due, and a second asteroid with a row of claimed squares.
const (
	otherAsteroid = "vesta"
	rowLength     = 500
	firstHold     = 2 // the id of the first in that row
)

func writeCommonLand(w *journalWriter) {
	w.add(land.Event{Type: land.AsteroidPut, Asteroid: &land.Asteroid{Name: otherAsteroid}})
	for x := range int32(rowLength) {
		w.stake(land.Claim{Owner: "buyer", Plot: rectangle(x, -10, 1, 1), ExpiresAt: w.now.AddDate(1, 0, 0)})
	}
	for x := range int32(rowLength) {
		w.stake(land.Claim{Asteroid: otherAsteroid, Plot: rectangle(x, 0, 1, 1)})
	}
}

// scatter gives n random claims in random order. Each has a cell of a grid to itself, so none overlap.
func scatter(n int, each func(land.Claim)) {
	random, across := rand.New(rand.NewPCG(1, 2)), int(math.Ceil(math.Sqrt(float64(n))))
	cell := fieldSide / int32(across)
	for _, place := range random.Perm(across * across)[:n] {
		x := int32(place%across)*cell + random.Int32N(cell-longestSide)
		y := int32(place/across)*cell + random.Int32N(cell-longestSide)
		plot := rectangle(x, y, 1+random.Int32N(longestSide), 1+random.Int32N(longestSide))
		each(land.Claim{Owner: "p" + strconv.Itoa(1+random.IntN(owners)), Plot: plot})
	}
}

func writeRandom(w *journalWriter, claims int) { scatter(claims, w.stake) }

const largeOwner = "baron"

// writeEstate gives every other claim to largeOwner, as a single square.
func writeEstate(w *journalWriter, claims int) {
	small := false
	scatter(claims, func(c land.Claim) {
		if small = !small; small {
			c.Owner, c.Plot = largeOwner, rectangle(c.Plot.Min.X, c.Plot.Min.Y, 1, 1)
		}
		w.stake(c)
	})
}

// writeOverdue writes holds that all fell due while no server ran.
func writeOverdue(w *journalWriter, claims int) {
	due := w.now.Add(time.Hour)
	scatter(claims, func(c land.Claim) {
		c.ExpiresAt = due
		w.stake(c)
	})
}

// blockedStreet runs between two rows of writeStreets. It is free but for its last square.
var blockedStreet = rectangle(0, 1070, 50_000_000, 1)

// writeStreets lays out wide, shallow lots in 70 rows. The store cannot skip so many streets so close together,
// and searches along one lot by lot.
func writeStreets(w *journalWriter, claims int) {
	const rows = 70
	frontage := blockedStreet.Width() / int32(claims/rows)
	for i := range int32(claims) {
		w.stake(land.Claim{Plot: rectangle(i/rows*frontage, 1001+i%rows*2, frontage, 1)})
	}
	w.stake(land.Claim{Plot: rectangle(blockedStreet.Max.X-1, blockedStreet.Min.Y, 1, 1)})
}

// townSide is so long that no shift leads out of the town from its middle.
const townSide = 3000

// writeSoldOut covers a square town with lots.
func writeSoldOut(w *journalWriter, claims int) {
	side := int32(townSide / math.Sqrt(float64(claims)))
	for y := int32(0); y < townSide; y += side {
		for x := int32(0); x < townSide; x += side {
			w.stake(land.Claim{Plot: rectangle(x, y, side, side)})
		}
	}
}

// sizeOf scales a dataset by -claims.
func (o options) sizeOf(r *dataset) int { return r.claims * o.maxClaims / fullSize }

// copyOf returns a new directory that holds a dataset's journal, and no snapshot.
func (b *bench) copyOf(r *dataset) string {
	cached := filepath.Join(b.cache, fmt.Sprint(r.name, "-", b.sizeOf(r)))
	if _, err := os.Stat(cached); err != nil {
		unfinished := cached + ".tmp"
		check(os.RemoveAll(unfinished))
		check(os.MkdirAll(unfinished, 0o700))
		b.writeJournal(r, journalIn(unfinished))
		check(os.Rename(unfinished, cached))
	}
	dir := b.scratch()
	check(os.CopyFS(dir, os.DirFS(cached)))
	syscall.Sync() // so that writing the copy back does not slow the server's commits
	return dir
}

// writeJournal puts events straight into a new journal, which is several times quicker than staking them.
// A server checks and replays them like any others.
func (b *bench) writeJournal(r *dataset, path string) {
	yesterday := time.Now().UTC().AddDate(0, 0, -1).Truncate(time.Second)
	w := &journalWriter{bench: b, journal: must(sqlite.Open(path)), now: yesterday}
	writeCommonLand(w)
	r.write(w, b.sizeOf(r))
	w.commit()
	check(w.journal.Close())
}

// A journalWriter fills a journal as a busy server does: in commits of 4,096 events, each with a time of its own.
type journalWriter struct {
	bench   *bench
	journal journal.Journal
	head    land.Revision
	pending []land.Event
	now     time.Time // of the pending commit
}

func (w *journalWriter) stake(c land.Claim) {
	c.Asteroid = cmp.Or(c.Asteroid, land.DefaultAsteroid)
	c.ID, c.StakedAt = w.head.Position+land.Position(len(w.pending))+1, w.now
	w.add(land.Event{Type: land.Staked, Claim: c})
}

func (w *journalWriter) add(e land.Event) {
	e.At = w.now
	if w.pending = append(w.pending, e); len(w.pending) == 4096 {
		w.commit()
	}
}

func (w *journalWriter) commit() {
	head := journal.Seal(w.head, w.pending)
	check(w.journal.Append(w.bench.ctx, w.head, func([]land.Event, time.Time) []land.Event { return w.pending }))
	w.head, w.pending, w.now = head, w.pending[:0], w.now.Add(50*time.Millisecond)
}
