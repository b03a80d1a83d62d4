package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// A sample is what one run measured, by the name of each figure.
type sample map[string]float64

// A variant is one of the things that a suite compares. Each call is one run. A baseline ignores the binary.
type variant func(binary string) sample

// A series is one figure of one variant: for each binary, its value in each round.
type series [][]float64

// results are the series of one variant, by the name of each figure.
type results map[string]series

// interleave runs each variant with each binary once a round, in random order.
// So drift in the machine's speed, and what one run leaves behind for the next, affect them all equally.
func (b *bench) interleave(variants ...variant) []results {
	return b.interleaveFor(b.rounds, variants...)
}

func (b *bench) interleaveFor(rounds int, variants ...variant) []results {
	all := make([]results, len(variants))
	for i := range all {
		all[i] = results{}
	}
	runs := len(variants) * len(b.binaries)
	for range rounds {
		for _, run := range rand.Perm(runs) {
			check(b.ctx.Err())
			v, binary := run/len(b.binaries), run%len(b.binaries)
			for name, value := range variants[v](b.binaries[binary]) {
				if all[v][name] == nil {
					all[v][name] = make(series, len(b.binaries))
				}
				all[v][name][binary] = append(all[v][name][binary], value)
			}
		}
	}
	return all
}

// repeat is interleave for a single variant.
func (b *bench) repeat(c variant) results { return b.interleave(c)[0] }

// once is for a variant that takes too long to repeat.
func (b *bench) once(c variant) results { return b.interleaveFor(1, c)[0] }

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// divide returns the ratio in each round.
func divide(over, under []float64) []float64 {
	ratios := make([]float64, min(len(over), len(under)))
	for round := range ratios {
		ratios[round] = over[round] / under[round]
	}
	return ratios
}

func printHead(s suite, compared bool) {
	columns := []string{"Measure", "Median (range)", "From the medians"}
	if compared {
		columns = append(columns, "The other binary", "This / the other")
	}
	fmt.Printf("\n## %s: %s\n\n", s.name, s.about)
	printCells(columns)
	printCells(slices.Repeat([]string{"---"}, len(columns)))
}

// ratio prints the median of the rounds' ratios.
func ratio(measure string, over, under series, unit string) {
	ratios := make(series, len(over))
	for binary := range over {
		ratios[binary] = divide(over[binary], under[binary])
	}
	printRow(measure, ratios, fmt.Sprintf("%s / %s %s", short(median(over[0])), short(median(under[0])), unit))
}

// figure prints the median of a series.
func figure(measure string, s series) { printRow(measure, s, "") }

func printRow(measure string, s series, medians string) {
	cells := []string{measure, summary(s[0]), medians}
	if len(s) > 1 {
		cells = append(cells, summary(s[1]), summary(divide(s[0], s[1])))
	}
	printCells(cells)
}

func printTitle(r row) { printCells([]string{fmt.Sprintf("**%s**: %s", r.name, r.about)}) }

func printCells(cells []string) { fmt.Printf("| %s |\n", strings.Join(cells, " | ")) }

// summary is empty if a value is missing or is not a number.
func summary(values []float64) string {
	if len(values) == 0 {
		return ""
	}
	least, most := slices.Min(values), slices.Max(values)
	switch {
	case math.IsNaN(least):
		return ""
	case least == most:
		return short(least)
	}
	return fmt.Sprintf("%s (%s to %s)", short(median(values)), short(least), short(most))
}

// short rounds to three significant digits.
func short(f float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(f, 'e', 2, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}
