// Package land holds the plain values of the claims registry: plots, claims, asteroids and events.
package land

import "fmt"

// MaxCoord bounds a coordinate on either side of 0. The longest possible side still fits an int32.
const MaxCoord = 1_000_000_000

// A Coord is a corner of the grid. X grows to the right and Y downwards.
type Coord struct{ X, Y int32 }

func (c Coord) String() string { return fmt.Sprintf("(%d, %d)", c.X, c.Y) }

// A Plot covers [Min.X, Max.X) by [Min.Y, Max.Y), so neighbours can share an edge.
// It is comparable: the same rectangle is the same map key, whatever order its corners came in.
// The zero Plot covers nothing, and stands for "no plot".
type Plot struct{ Min, Max Coord }

// Grid is all the land that there is on an asteroid.
var Grid = Plot{Coord{-MaxCoord, -MaxCoord}, Coord{MaxCoord, MaxCoord}}

// Span returns the plot that has a and b as opposite corners. It may be Empty.
func Span(a, b Coord) Plot {
	return Plot{Coord{min(a.X, b.X), min(a.Y, b.Y)}, Coord{max(a.X, b.X), max(a.Y, b.Y)}}
}

// PlotOf returns the plot with these corners, in any order.
// It reports false unless they are the four corners of an axis-aligned rectangle with an area.
func PlotOf(corners [4]Coord) (Plot, bool) {
	plot := Span(corners[0], corners[1]).Union(Span(corners[2], corners[3]))
	for _, want := range plot.Corners() {
		if want != corners[0] && want != corners[1] && want != corners[2] && want != corners[3] {
			return Plot{}, false
		}
	}
	if plot.Empty() {
		return Plot{}, false
	}
	return plot, true
}

// Corners returns the top-left, top-right, bottom-left and bottom-right corners.
func (p Plot) Corners() [4]Coord {
	return [4]Coord{p.Min, {p.Max.X, p.Min.Y}, {p.Min.X, p.Max.Y}, p.Max}
}

// Width is the length of the top side.
func (p Plot) Width() int32 { return p.Max.X - p.Min.X }

// Height is the length of the left side.
func (p Plot) Height() int32 { return p.Max.Y - p.Min.Y }

// LongestSide is the greater of Width and Height.
func (p Plot) LongestSide() int32 { return max(p.Width(), p.Height()) }

// Empty reports whether p has no area.
func (p Plot) Empty() bool { return p.Min.X >= p.Max.X || p.Min.Y >= p.Max.Y }

// Overlaps reports whether p and q share land. An edge or a corner is not land.
func (p Plot) Overlaps(q Plot) bool {
	return p.Min.X < q.Max.X && q.Min.X < p.Max.X && p.Min.Y < q.Max.Y && q.Min.Y < p.Max.Y
}

// Contains reports whether all of q lies in p.
func (p Plot) Contains(q Plot) bool { return p.Union(q) == p }

// Union returns the smallest plot that contains both.
func (p Plot) Union(q Plot) Plot {
	return Plot{
		Coord{min(p.Min.X, q.Min.X), min(p.Min.Y, q.Min.Y)},
		Coord{max(p.Max.X, q.Max.X), max(p.Max.Y, q.Max.Y)},
	}
}

// Intersection returns the land that both share. It may be Empty.
func (p Plot) Intersection(q Plot) Plot {
	return Plot{
		Coord{max(p.Min.X, q.Min.X), max(p.Min.Y, q.Min.Y)},
		Coord{min(p.Max.X, q.Max.X), min(p.Max.Y, q.Max.Y)},
	}
}

// Area is the number of squares in p.
func (p Plot) Area() int64 { return int64(p.Width()) * int64(p.Height()) }

func (p Plot) String() string { return p.Min.String() + " to " + p.Max.String() }
