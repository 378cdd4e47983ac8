package history

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/usage"
	"github.com/sayso-dev/sayso/registry"
)

// chart is stacked bars, or lines. Its coordinates are percentages, so it fits any width and its text keeps its size.
type chart struct {
	title, headline string
	lines           bool
	// exact formats a value for a tooltip, and short formats one for the axis.
	exact, short func(int64) string
	series       []series
}

type series struct {
	name string
	// ink is the CSS class that gives the series its colour.
	ink    string
	values []int64
}

// axis is the time axis that all charts of a page share.
type axis struct {
	usage.Range
	since time.Time
	marks []mark
}

// mark holds the changes to the app that fall on the same point of the axis.
type mark struct {
	x       int
	changes []string
}

func newAxis(over usage.Range, since time.Time, changes []audit.Event) axis {
	a := axis{Range: over, since: since}
	for _, change := range slices.Backward(changes) {
		x := min(100, int(100*change.At.Sub(since).Hours()/over.Step.Hours())/over.Periods)
		if len(a.marks) == 0 || a.marks[len(a.marks)-1].x != x {
			a.marks = append(a.marks, mark{x: x})
		}
		last := &a.marks[len(a.marks)-1]
		text := change.At.Format("2 Jan 15:04 ") + strings.TrimSpace(change.Action+" "+describeEvent(change))
		if change.Org != "" {
			text += " Org: " + registry.Visible(change.Org)
		}
		last.changes = append(last.changes, text)
	}
	return a
}

func (m mark) text() string { return cut(strings.Join(m.changes, "\n"), 300) }

func (a axis) label(period int) string {
	start := a.since.Add(time.Duration(period) * a.Step)
	if a.Step == time.Hour {
		return start.Format("15:04")
	}
	return start.Format("2 Jan")
}

// x returns the horizontal position of a point, given as a number of periods from the start of the axis.
func (a axis) x(periods float64) string { return percent(periods / float64(a.Periods)) }

// labelled returns the periods that are named below the axis, spread evenly and clear of its ends.
func (a axis) labelled() []int {
	return []int{a.Periods / 8, 3 * a.Periods / 8, 5 * a.Periods / 8, 7 * a.Periods / 8}
}

func percent(share float64) string { return fmt.Sprintf("%.4g%%", 100*share) }

// height returns the sum of a period's stacked bars, or the value of its highest line.
func (c chart) height(period int) (height int64) {
	for _, s := range c.series {
		if c.lines {
			height = max(height, s.values[period])
		} else {
			height += s.values[period]
		}
	}
	return height
}

// top returns the top of the vertical axis: a round, even number that no period exceeds.
func (c chart) top() int64 {
	var highest int64
	for period := range c.series[0].values {
		highest = max(highest, c.height(period))
	}
	for unit := int64(1); ; unit *= 10 {
		for _, multiple := range []int64{2, 4, 6, 8, 10} {
			if multiple*unit >= highest {
				return multiple * unit
			}
		}
	}
}

type bar struct{ ink, y, height string }

func (c chart) bars(period int, top int64) (bars []bar) {
	var stacked int64
	for _, s := range c.series {
		if value := s.values[period]; value > 0 {
			stacked += value
			bars = append(bars, bar{s.ink, level(stacked, top), percent(float64(value) / float64(top))})
		}
	}
	return bars
}

func level(value, top int64) string { return percent(1 - float64(value)/float64(top)) }

func (c chart) tooltip(a axis, period int) string {
	lines := []string{a.label(period)}
	for _, s := range c.series {
		lines = append(lines, s.name+": "+c.exact(s.values[period]))
	}
	return strings.Join(lines, "\n")
}
