package geometry

import (
	"math"
	"math/bits"

	"gridstake/internal/land"
)

// A shift is a point (dx, dy), so the sets of shifts in this file are rectangles, and have the type of a plot.

// firstReach is how far NearestFree looks at first. It doubles from there.
const firstReach = 8

// An OverlapSearch visits the entries that overlap a plot, until visit returns false.
type OverlapSearch func(p land.Plot, visit func(Entry) bool)

// A Finder looks for free land. It keeps its buffers from one search to the next, and its zero value is ready for use.
type Finder struct {
	blocked []land.Plot
	shifts  Bitmap
}

// NearestFree returns the nearest plot of the same size that overlaps no claim, is moved by at most maxShift along
// each axis, and lies inside the bounds. Nearest is the least dx² + dy², then the least y, then the least x.
func (f *Finder) NearestFree(claims OverlapSearch, plot land.Plot, maxShift int32, bounds land.Plot) (land.Plot, bool) {
	allowed := shiftsInside(plot, bounds)
	for reach := min(firstReach, maxShift); ; {
		best := noShift
		if shifts := allowed.Intersection(shiftsUpTo(reach)); !shifts.Empty() {
			blocked := f.blockedShifts(claims, plot, shifts)
			f.shifts.Reset(shifts)
			f.shifts.Fill(blocked)
			best = nearestClear(&f.shifts)
		}

		// A shift that is found in a corner may have a nearer rival beyond the sides.
		needed := maxShift
		if best != noShift {
			needed = min(maxShift, int32(math.Sqrt(float64(best.distance))))
		}
		switch {
		case reach < needed:
			reach = min(2*reach, needed)
		case best == noShift:
			return land.Plot{}, false
		default:
			return land.Plot{Min: moved(plot.Min, best.by), Max: moved(plot.Max, best.by)}, true
		}
	}
}

// blockedShifts returns, for each claim, which of the shifts would make a plot overlap that claim.
// The result is valid until the next call.
func (f *Finder) blockedShifts(claims OverlapSearch, plot, shifts land.Plot) []land.Plot {
	f.blocked = f.blocked[:0]
	claims(swept(plot, shifts), func(e Entry) bool {
		f.blocked = append(f.blocked, shifts.Intersection(shiftsOnto(plot, e.Plot)))
		return true
	})
	return f.blocked
}

func moved(c, by land.Coord) land.Coord { return land.Coord{X: c.X + by.X, Y: c.Y + by.Y} }

func shiftsUpTo(reach int32) land.Plot {
	return land.Plot{Min: land.Coord{X: -reach, Y: -reach}, Max: land.Coord{X: reach + 1, Y: reach + 1}}
}

// shiftsInside returns the shifts that leave p inside the bounds.
func shiftsInside(p, bounds land.Plot) land.Plot {
	return land.Plot{
		Min: land.Coord{X: bounds.Min.X - p.Min.X, Y: bounds.Min.Y - p.Min.Y},
		Max: land.Coord{X: bounds.Max.X - p.Max.X + 1, Y: bounds.Max.Y - p.Max.Y + 1},
	}
}

// shiftsOnto returns the shifts that make p overlap q.
func shiftsOnto(p, q land.Plot) land.Plot {
	return land.Plot{
		Min: land.Coord{X: q.Min.X - p.Max.X + 1, Y: q.Min.Y - p.Max.Y + 1},
		Max: land.Coord{X: q.Max.X - p.Min.X, Y: q.Max.Y - p.Min.Y},
	}
}

// swept returns the land that p covers under any of the shifts.
func swept(p, shifts land.Plot) land.Plot {
	return land.Plot{Min: moved(p.Min, shifts.Min), Max: moved(p.Max, land.Coord{X: shifts.Max.X - 1, Y: shifts.Max.Y - 1})}
}

type shift struct {
	by       land.Coord
	distance int64 // squared
}

var noShift = shift{distance: math.MaxInt64}

// nearestClear returns the clear cell that is nearest to (0, 0): the first in reading order, on a tie.
func nearestClear(b *Bitmap) shift {
	best := noShift
	consider := func(word, bit int, dy int32) {
		dx := b.frame.Min.X + int32(64*word+bit)
		if distance := int64(dx)*int64(dx) + int64(dy)*int64(dy); distance < best.distance {
			best = shift{land.Coord{X: dx, Y: dy}, distance}
		}
	}
	for dy := b.frame.Min.Y; dy < b.frame.Max.Y; dy++ {
		for word, set := range b.Row(dy) {
			if set == math.MaxUint64 {
				continue
			}
			free, negative := b.columns(b.frame, word)&^set, b.leftOf(0, word)
			if left := free & negative; left != 0 {
				consider(word, bits.Len64(left)-1, dy)
			}
			if right := free &^ negative; right != 0 {
				consider(word, bits.TrailingZeros64(right), dy)
			}
		}
	}
	return best
}
