package tiling

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
)

// lines decodes a file that holds one JSON value a line.
func lines[T any](t *testing.T, path string) []T {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var values []T
	for line := range bytes.Lines(data) {
		var value T
		if err := json.Unmarshal(line, &value); err != nil {
			t.Fatal(err)
		}
		values = append(values, value)
	}
	if len(values) == 0 {
		t.Fatalf("%s is empty", path)
	}
	return values
}

func TestRuleAgreesWithAnExactSolver(t *testing.T) {
	type verdicts struct {
		Width, Height int64
		Whole         bool
		Bad           [][2]int64 // nil where the area rules out every defect
	}
	for _, v := range lines[verdicts](t, "testdata/tileable.jsonl") {
		expect := func(defect *Square, tileable bool) {
			_, err := New(v.Width, v.Height, defect)
			if (err == nil) != tileable || err != nil && !errors.Is(err, ErrUntileable) {
				t.Errorf("%d x %d, defect %v: got %v, but tileable is %t", v.Width, v.Height, defect, err, tileable)
			}
		}
		expect(nil, v.Whole)
		for x := range v.Width {
			for y := range v.Height {
				expect(&Square{x, y}, v.Bad != nil && !slices.Contains(v.Bad, [2]int64{x, y}))
			}
		}
	}
}

func TestRefusalsGiveTheReason(t *testing.T) {
	for _, c := range []struct {
		width, height int64
		defect        *Square
		kind          error
		reason        string
	}{
		{0, 3, nil, ErrUntileable, "each side must be from 1 to 4503599627370496"},
		{3, MaxSide + 2, nil, ErrUntileable, "each side must be from 1"},
		{4, 7, &Square{4, 0}, ErrOffBoard, "(4, 0) is off the 4 x 7 board: x runs from 0 to 3, and y from 0 to 6"},
		{6, 6, &Square{0, -1}, ErrOffBoard, "(0, -1) is off"},
		{6, 6, &Square{1, 2}, ErrUntileable, "the 6 x 6 board with its defect at (1, 2) cannot be tiled: "},
		{6, 6, &Square{}, ErrUntileable, "it would be without the defect"},
		{MaxSide, MaxSide, nil, ErrUntileable, "it would be with a defect"},
		{MaxSide, MaxSide / 2, &Square{}, ErrUntileable, "with a defect or without"},
		{1, 6, nil, ErrUntileable, "one square thick"},
		{8, 2, &Square{5, 0}, ErrUntileable, "cut the board in two"},
		{2, 8, &Square{0, 5}, ErrUntileable, "cut the board in two"},
		{3, 7, nil, ErrUntileable, "8 squares have an even x and an even y, and each of the 7 tiles"},
		{5, 5, &Square{1, 2}, ErrUntileable, "9 squares"},
		{5, MaxSide - 2, &Square{2, MaxSide - 4}, ErrUntileable, "strands a corner"},
	} {
		_, err := New(c.width, c.height, c.defect)
		if !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.reason) {
			t.Errorf("%d x %d, defect %v: got %q, want %q as %q", c.width, c.height, c.defect, err, c.kind, c.reason)
		}
	}
}
