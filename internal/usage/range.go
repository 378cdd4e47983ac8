package usage

import (
	"slices"
	"time"

	"github.com/sayso-dev/sayso/internal/fault"
)

const day = 24 * time.Hour

// Range is a stretch of whole hours or days in UTC, the last of which holds the present.
type Range struct {
	Name    string
	Step    time.Duration
	Periods int
}

// Ranges are those that can be reported on.
var Ranges = []Range{{"24h", time.Hour, 24}, {"7d", day, 7}, {"30d", day, 30}, {"90d", day, 90}}

// RangeNamed returns one of Ranges.
func RangeNamed(name string) (Range, error) {
	i := slices.IndexFunc(Ranges, func(r Range) bool { return r.Name == name })
	if i < 0 {
		return Range{}, fault.New(fault.Invalid, "range_invalid", "The range is 24h, 7d, 30d or 90d.")
	}
	return Ranges[i], nil
}

func (r Range) since(now time.Time) time.Time {
	return now.UTC().Truncate(r.Step).Add(-time.Duration(r.Periods-1) * r.Step)
}

// span names the rollups that have the range's step.
func (r Range) span() string {
	if r.Step == day {
		return "day"
	}
	return "hour"
}

// firstWeek is the first Monday that does not begin before a time. Go's zero time is a Monday.
func firstWeek(since time.Time) time.Time { return since.Add(7*day - 1).Truncate(7 * day) }
