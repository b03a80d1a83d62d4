package land

import (
	"strings"
	"testing"
)

func TestOnlyTheFourCornersOfARectangleMakeAPlot(t *testing.T) {
	// Every choice of four corners on a 3 x 3 grid: 9 rectangles, each in 24 orders.
	orders := map[Plot]int{}
	for n := range int32(9 * 9 * 9 * 9) {
		var corners [4]Coord
		for i := range corners {
			corners[i], n = Coord{n % 3, n / 3 % 3}, n/9
		}
		if plot, ok := PlotOf(corners); ok {
			orders[plot]++
		}
	}
	if len(orders) != 9 {
		t.Errorf("found %d plots, not 9", len(orders))
	}
	for plot, n := range orders {
		if n != 24 || plot.Empty() {
			t.Errorf("%v came from %d lists of corners, not 24", plot, n)
		}
	}
}

func TestNeighboursDoNotOverlap(t *testing.T) {
	plot := Span(Coord{0, 0}, Coord{2, 2})
	for other, want := range map[Plot]bool{
		Span(Coord{2, 0}, Coord{3, 2}):   false,
		Span(Coord{2, 2}, Coord{3, 3}):   false,
		Span(Coord{1, 1}, Coord{3, 3}):   true,
		Span(Coord{-5, 1}, Coord{5, 2}):  true,
		Span(Coord{-5, -5}, Coord{5, 5}): true,
	} {
		if plot.Overlaps(other) != want || other.Overlaps(plot) != want {
			t.Errorf("%v and %v: overlap should be %v", plot, other, want)
		}
	}
}

func TestTheLongestPossibleSideFits(t *testing.T) {
	if side := Span(Coord{-MaxCoord, 0}, Coord{MaxCoord, 1}).LongestSide(); side != 2*MaxCoord {
		t.Errorf("the side is %d", side)
	}
}

func TestNamesHaveOneSpelling(t *testing.T) {
	longest := strings.Repeat("é", maxOwner)
	for given, want := range map[string]string{
		" Ada\n": "Ada", "Zoe\u0308": "Zoë", longest: longest, strings.Repeat("e\u0301", maxOwner): longest,
		"": "", " \t": "", longest + "e": "", "a\x00b": "", "a\nb": "", "a\u0085b": "", "\xff": "",
	} {
		if got, err := ParseOwner(given); got != want || (err == nil) != (want != "") {
			t.Errorf("ParseOwner(%q) = %q, %v", given, got, err)
		}
	}
	for given, want := range map[string]string{
		"Ceres-1_b": "ceres-1_b", "": "", "a b": "", "\u212A": "", strings.Repeat("a", 65): "",
	} {
		if got, err := ParseAsteroidName(given); got != want || (err == nil) != (want != "") {
			t.Errorf("ParseAsteroidName(%q) = %q, %v", given, got, err)
		}
	}
}
