package routines_test

import (
	"testing"

	"github.com/sayso-dev/sayso/internal/routines"
)

func TestAScheduleIsDescribedInWords(t *testing.T) {
	t.Parallel()
	for cron, want := range map[string]string{
		"0 16 * * 5":       "Every Friday at 16:00",
		"0 16 * * 7":       "Every Sunday at 16:00",
		"30 9,17 * * 1-5":  "Every Monday to Friday at 09:30 and 17:30",
		"5 * * * *":        "Every day at minute 5 of every hour",
		"0 9-17 * * *":     "Every day hourly at 09:00 to 17:00",
		"0 8 1,15 JAN,7 *": "On day 1 and 15 of the month in January and July at 08:00",
		"0 8 1 * 1":        "Every Monday, and on day 1 of the month, at 08:00",
		"0 8 1-31 * 1":     "Every day at 08:00",
		"0 8 */10 * 1":     "On day 1, 11, 21 and 31 of the month, if it is Monday, at 08:00",
		"0 8 L * *":        "On the cron schedule “0 8 L * *”",
	} {
		if got := (routines.Schedule{Cron: cron, TimeZone: "Europe/Lisbon"}).Describe(); got != want+", Europe/Lisbon time" {
			t.Errorf("%s is %q, want %q", cron, got, want)
		}
	}
}
