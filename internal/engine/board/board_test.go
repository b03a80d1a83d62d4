package board

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func drawn(rows string) *Board { return Draw(strings.Fields(rows)...) }

func TestPlay(t *testing.T) {
	for name, c := range map[string]struct {
		before, after string
		at            Point
		captures      Captures
	}{
		"takes a chain that loses its last liberty": {"WW. BB.", "..B BB.", Point{2, 0}, Captures{Black: 2}},
		"takes two chains at once":                  {"W.W B.B", ".B. B.B", Point{1, 0}, Captures{Black: 2}},
		"leaves a chain that has a liberty":         {"WW. B..", "WWB B..", Point{2, 0}, Captures{}},
		"captures before it is a suicide":           {".WB WB.", "B.B .B.", Point{0, 0}, Captures{Black: 2}},
		"gives a suicide to the opponent":           {".BW WW.", "..W WW.", Point{0, 0}, Captures{White: 2}},
	} {
		t.Run(name, func(t *testing.T) {
			b, want := drawn(c.before), drawn(c.after)
			var captures Captures
			if err := b.Play(c.at, Black, &captures); err != nil || !slices.Equal(b.Rows(), want.Rows()) || captures != c.captures {
				t.Errorf("got %q, %+v, %v", b.Rows(), captures, err)
			}
		})
	}
}

func TestAWrongPointChangesNothing(t *testing.T) {
	b := drawn("BB. .WB")
	for want, err := range map[error]error{
		ErrOccupied: b.Play(Point{0, 0}, White, &Captures{}),
		ErrOffBoard: b.Lift([]Point{{0, 0}, {3, 0}}),
		ErrNoStone:  b.Lift([]Point{{0, 0}, {2, 0}}),
	} {
		if !errors.Is(err, want) {
			t.Errorf("got %v, not %v", err, want)
		}
	}
	if got := b.Rows(); !slices.Equal(got, []string{"BB.", ".WB"}) {
		t.Errorf("the board became %q", got)
	}
}

func TestLiftTakesWholeChains(t *testing.T) {
	b := drawn("BB. .WB")
	if err := b.Lift([]Point{{1, 0}, {0, 0}}); err != nil || !slices.Equal(b.Rows(), []string{"...", ".WB"}) {
		t.Errorf("got %q, %v", b.Rows(), err)
	}
}

func TestChainsJoinSideBySideOnly(t *testing.T) {
	want := []Chain{{Black, []Point{{0, 0}, {0, 1}, {1, 0}}}, {White, []Point{{1, 1}}}, {Black, []Point{{2, 1}}}}
	if got := drawn("BB. BWB").Chains(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}
