package main

import (
	"fmt"
	"slices"
	"strings"
)

// samples are the readings of one measure, in the order taken.
type samples []float64

func (s samples) median() float64 {
	sorted := slices.Sorted(slices.Values(s))
	return (sorted[(len(s)-1)/2] + sorted[len(s)/2]) / 2
}

// format gives the median, with the lowest and highest in brackets.
func (s samples) format(decimals int) string {
	return fmt.Sprintf("%.*f (%.*f–%.*f)", decimals, s.median(), decimals, slices.Min(s), decimals, slices.Max(s))
}

// plus and over pair readings round by round, so that a drift of the machine touches both sides alike.
func (s samples) plus(other samples) samples {
	return s.combine(other, func(a, b float64) float64 { return a + b })
}

func (s samples) over(other samples) samples {
	return s.combine(other, func(a, b float64) float64 { return a / b })
}

func (s samples) combine(other samples, operation func(a, b float64) float64) samples {
	combined := make(samples, len(s))
	for i := range s {
		combined[i] = operation(s[i], other[i])
	}
	return combined
}

// printHead begins a Markdown table.
func printHead(cells ...string) {
	fmt.Println()
	printRow(cells...)
	fmt.Println(strings.Repeat("|---", len(cells)) + "|")
}

func printRow(cells ...string) { fmt.Println("|", strings.Join(cells, " | "), "|") }

// printTarget is a row that judges the median of some readings, which are empty if they were not taken.
func printTarget(measure string, readings samples, most float64) {
	measured, verdict := "", "not measured"
	if len(readings) > 0 {
		measured, verdict = fmt.Sprintf("%.3g", readings.median()), "met"
		if readings.median() > most {
			verdict = "**missed**"
		}
	}
	printRow(measure, fmt.Sprint("at most ", most), measured, verdict)
}
