package usage

import (
	"slices"
	"time"

	"github.com/sayso-dev/sayso/internal/fault"
)

const day = 24 * time.Hour

// Range is a number of whole hours or days in UTC, ending with the current one.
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

// span returns the value of the span column in the rollups that this range reads.
func (r Range) span() string {
	if r.Step == day {
		return "day"
	}
	return "hour"
}

// firstWeek returns the first Monday at midnight that is not before since. Truncate finds Mondays because Go's
// zero time is one.
func firstWeek(since time.Time) time.Time { return since.Add(7*day - 1).Truncate(7 * day) }
