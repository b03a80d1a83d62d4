package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
)

// A series is one figure from each round.
type series []float64

func (s series) median() float64 {
	sorted := slices.Sorted(slices.Values(s))
	return (sorted[(len(s)-1)/2] + sorted[len(s)/2]) / 2
}

// interleave runs each contender once a round, starting one further on each time, and returns what each gave.
// The machine's moods thus fall on all alike.
func (l *lab) interleave(contenders ...func() float64) []series {
	results := make([]series, len(contenders))
	for round := range l.rounds {
		for turn := range contenders {
			check(l.ctx.Err())
			i := (round + turn) % len(contenders)
			results[i] = append(results[i], contenders[i]())
		}
	}
	return results
}

// A target is the range that a result should be in. The zero target is none.
type target struct {
	bound   float64
	atLeast bool
}

func atLeast(bound float64) target { return target{bound, true} }
func atMost(bound float64) target  { return target{bound, false} }

func (t target) judge(result float64) string {
	sign, met := "<=", result <= t.bound
	if t.atLeast {
		sign, met = ">=", result >= t.bound
	}
	switch {
	case t.bound == 0:
		return ""
	case met:
		return fmt.Sprint(sign, " ", t.bound)
	}
	return fmt.Sprint(sign, " ", t.bound, " MISSED")
}

// ratio prints the median of the rounds' ratios.
func ratio(measure string, t target, over, under series, unit string) {
	ratios := make(series, len(over))
	for i := range over {
		ratios[i] = over[i] / under[i]
	}
	row(measure, t, ratios, fmt.Sprintf("%s / %s %s", short(over.median()), short(under.median()), unit))
}

// figure prints the median of a series.
func figure(measure string, t target, s series) { row(measure, t, s, "") }

func row(measure string, t target, s series, medians string) {
	spread := ""
	if len(s) > 1 {
		spread = short(slices.Min(s)) + " to " + short(slices.Max(s))
	}
	fmt.Printf("| %s | %s | %s | %s | %s |\n", measure, short(s.median()), spread, t.judge(s.median()), medians)
}

// short rounds to three significant digits.
func short(f float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(f, 'e', 2, 64), 64)
	if math.Abs(rounded) >= 1000 {
		return fmt.Sprintf("%.0f", rounded)
	}
	return fmt.Sprint(rounded)
}
