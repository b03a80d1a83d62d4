package main

import (
	"reflect"
	"testing"
)

func TestEachRunIsFiledUnderItsVariantBinaryAndRound(t *testing.T) {
	b := &bench{ctx: t.Context(), options: options{rounds: 3}, binaries: []string{"new", "old"}}
	counter := func(next map[string]float64) variant {
		return func(binary string) sample {
			next[binary]++
			return sample{"n": next[binary] - 1}
		}
	}
	got := b.interleave(
		counter(map[string]float64{"new": 10, "old": 20}),
		counter(map[string]float64{"new": 30, "old": 40}),
	)
	want := []results{{"n": {{10, 11, 12}, {20, 21, 22}}}, {"n": {{30, 31, 32}, {40, 41, 42}}}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestASummaryIsTheMedianAndTheRange(t *testing.T) {
	for want, values := range map[string][]float64{
		"18300":        {18_349},
		"2 (1 to 90)":  {90, 1, 2},
		"3 (1 to 90)":  {4, 90, 1, 2},
		"1 (0.5 to 3)": divide([]float64{1, 5, 9}, []float64{2, 5, 3}),
	} {
		if got := summary(values); got != want {
			t.Errorf("%v: got %s, want %s", values, got, want)
		}
	}
}
