// Package sample has the plots and the random choices that the tests of the store, the geometry and the map share.
package sample

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"

	"gridstake/internal/land"
)

// Seeded returns a source of random numbers that is the same on each run.
func Seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 0)) }

// Pick returns one of the choices.
func Pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// Rectangle returns a plot by its top-left corner and its size.
func Rectangle(x, y, width, height int32) land.Plot {
	return land.Span(land.Coord{X: x, Y: y}, land.Coord{X: x + width, Y: y + height})
}

// Square returns a plot of one square.
func Square(x, y int32) land.Plot { return Rectangle(x, y, 1, 1) }

// Somewhere returns a plot in or near a region, with random sides of up to these lengths.
func Somewhere(r *rand.Rand, region land.Plot, width, height int32) land.Plot {
	width, height = 1+r.Int32N(max(1, width)), 1+r.Int32N(max(1, height))
	x, y := region.Min.X+r.Int32N(region.Width()), region.Min.Y+r.Int32N(region.Height())
	return Rectangle(x-width/2, y-height/2, width, height)
}

// Same ends a test unless two values are deeply equal.
func Same[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s: got %.1000v, want %.1000v", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}
