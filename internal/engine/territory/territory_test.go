package territory

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gridstake/internal/engine/board"
)

// naive floods a point at a time, and sorts.
func naive(b *board.Board, start board.Point) (board.Color, []board.Point) {
	if b.At(start) != board.Empty {
		return board.Empty, nil
	}
	points, seen, touched := []board.Point{start}, map[board.Point]bool{start: true}, map[board.Color]bool{}
	for i := 0; i < len(points); i++ {
		for q := range b.Neighbours(points[i]) {
			if touched[b.At(q)] = true; b.At(q) == board.Empty && !seen[q] {
				seen[q], points = true, append(points, q)
			}
		}
	}
	slices.SortFunc(points, board.Compare)
	switch {
	case touched[board.Black] == touched[board.White]:
		return board.Empty, points
	case touched[board.Black]:
		return board.Black, points
	}
	return board.White, points
}

func TestAgreesWithANaiveFloodFill(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 400 {
		b := board.New(1+random.IntN(12), 1+random.IntN(12))
		if trial%50 == 0 { // taller than a word of a Set
			b = board.New(3, 64+random.IntN(80))
		}
		stones, black := random.Float64(), random.Float64()
		for p := range b.Points() {
			if random.Float64() < stones {
				b.Set(p, map[bool]board.Color{true: board.Black, false: board.White}[random.Float64() < black])
			}
		}
		before, owned := b.Rows(), MapOf(b)
		var want [3][]board.Point
		for p := range b.Points() {
			owner, points := naive(b, p)
			if region := At(b, p); region.Owner != owner || !slices.Equal(slices.Collect(region.Points.All()), points) ||
				owned.Owner(p) != owner {
				t.Fatalf("%q at %v: want %v %v", before, p, owner, points)
			}
			if points != nil {
				want[owner] = append(want[owner], p)
			}
		}
		for owner, set := range owned {
			if got := slices.Collect(set.All()); !slices.Equal(got, want[owner]) || set.Len() != len(got) {
				t.Fatalf("%q: %v owns %v, not %v", before, board.Color(owner), got, want[owner])
			}
		}
		if !slices.Equal(b.Rows(), before) {
			t.Fatalf("%q was changed", before)
		}
	}
}
