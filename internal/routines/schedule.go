package routines

import (
	"errors"
	"fmt"
	"regexp"
	"time"

	cron "github.com/netresearch/go-cron"
)

// oneMinute holds a routine to once an hour at most.
var oneMinute = regexp.MustCompile(`^\d{1,2}( +[^ ]+){4}$`)

// In cron a day is due if either day field matches it, unless one of them starts with a star. The library's default needs both.
var eitherDay = cron.MustNewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.DowOrDom | cron.StepWildcard)

// Schedule is a cron expression, read on the clocks of one time zone.
type Schedule struct {
	Cron     string `json:"schedule"`
	TimeZone string `json:"timeZone"`
	// BothDays is never set on a new routine. It is kept in a column of its own, and not among the stored terms.
	BothDays bool `json:"bothDays,omitzero" doc:"The routine was approved as due only on days that match both day fields."`
}

// Next returns the first due time after a moment. It counts in wall-clock time, so a time that a
// change of the clocks repeats is due once, and one that it skips is due as the clocks catch up.
func (s Schedule) Next(after time.Time) (time.Time, error) {
	zone, err := time.LoadLocation(s.TimeZone)
	if err != nil {
		return time.Time{}, err
	}
	parsed, err := s.parse()
	if err != nil {
		return time.Time{}, err
	}
	for wall := onClock(after.In(zone), time.UTC); ; {
		if wall = parsed.Next(wall); wall.IsZero() {
			return wall, errors.New("the schedule is never due")
		}
		due := onClock(wall, zone)
		// For a skipped time, Go may give the hour before.
		due = due.Add(max(0, wall.Sub(onClock(due, time.UTC))))
		if due.After(after) {
			return due, nil
		}
	}
}

func (s Schedule) parse() (cron.Schedule, error) {
	if !oneMinute.MatchString(s.Cron) {
		return nil, errors.New(`the schedule must have five cron fields, the first a single minute, such as "0 16 * * 5"`)
	}
	parser := eitherDay
	if s.BothDays {
		parser = cron.StandardParser()
	}
	parsed, err := parser.Parse("TZ=UTC " + s.Cron)
	if err != nil {
		return nil, fmt.Errorf("the schedule cannot be read: %w", err)
	}
	return parsed, nil
}

// onClock returns the moment at which a zone's clocks show what t's do.
func onClock(t time.Time, zone *time.Location) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, zone)
}
