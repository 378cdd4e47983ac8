package routines_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sayso-dev/sayso/internal/routines"
)

func TestAScheduleKeepsToTheClocksOfItsZone(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		cron, zone, from string
		want             []string
	}{
		{"0 16 * * 5", "Europe/Berlin", "2027-03-25T00:00:00Z", []string{"03-26 16:00 +01", "04-02 16:00 +02"}},
		{"30 2 * * *", "America/New_York", "2027-03-13T00:00:00Z", []string{"03-13 02:30 -05", "03-14 03:30 -04", "03-15 02:30 -04"}},
		{"30 2 * * *", "Europe/Berlin", "2027-03-27T12:00:00Z", []string{"03-28 03:30 +02", "03-29 02:30 +02"}},
		{"30 1 * * *", "America/New_York", "2027-11-07T00:00:00Z", []string{"11-07 01:30 -04", "11-08 01:30 -05"}},
		{"30 2 * * *", "Europe/Berlin", "2027-10-30T12:00:00Z", []string{"10-31 02:30 +01", "11-01 02:30 +01"}},
		{"30 * * * *", "America/New_York", "2027-03-14T06:00:00Z", []string{"03-14 01:30 -05", "03-14 03:30 -04", "03-14 04:30 -04"}},
	} {
		due, _ := time.Parse(time.RFC3339, c.from)
		var got []string
		for range c.want {
			due, _ = routines.Schedule{Cron: c.cron, TimeZone: c.zone}.Next(due)
			got = append(got, due.Format("01-02 15:04 -07"))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s in %s: got %q", c.cron, c.zone, got)
		}
	}
}

func TestSchedulesThatAreRefused(t *testing.T) {
	t.Parallel()
	for _, cron := range []string{"", "* * * * *", "*/5 * * * *", "0,30 9 * * *", "@every 1s", "0 9 * *", "61 9 * * *", "0 9 30 2 *", "TZ=Asia/Tokyo 0 9 * * *"} {
		if due, err := (routines.Schedule{Cron: cron, TimeZone: "UTC"}).Next(time.Now()); err == nil {
			t.Errorf("%q is due at %v", cron, due)
		}
	}
}

func TestEitherDayFieldIsEnough(t *testing.T) {
	t.Parallel()
	for cron, want := range map[string]string{
		"0 9 1 * 1":       "03-29 04-01 04-05",
		"0 9 1,2 * MON":   "03-29 04-01 04-02",
		"0 9 1 * *":       "04-01 05-01 06-01",
		"0 9 * * 1":       "03-29 04-05 04-12",
		"0 9 */2 * 1":     "03-29 04-05 04-19", // As in cron, a field that starts with a star only narrows the other.
		"0 9 27-28 * 5-6": "03-26 03-27 03-28",
	} {
		due := time.Date(2027, 3, 25, 0, 0, 0, 0, time.UTC)
		var got []string
		for range 3 {
			due, _ = routines.Schedule{Cron: cron, TimeZone: "UTC"}.Next(due)
			got = append(got, due.Format("01-02"))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q", cron, got)
		}
	}
}
