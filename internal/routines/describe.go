package routines

import (
	"fmt"
	"strings"
	"time"

	cron "github.com/netresearch/go-cron"
)

// starBit is set by the library in a field that starts with a star.
const starBit = 1 << 63

// Describe writes the schedule in English, such as "Every Friday at 16:00, Europe/Lisbon time". One that uses
// cron's extensions, such as L for the last day, is given as it was written.
func (s Schedule) Describe() string {
	parsed, err := s.parse()
	spec, isSpec := parsed.(*cron.SpecSchedule)
	if err != nil || !isSpec || len(spec.DomConstraints)+len(spec.DowConstraints) > 0 {
		return fmt.Sprintf("On the cron schedule “%s”, %s time", s.Cron, s.TimeZone)
	}
	minute := membersOf(spec.Minute, 0, 59)[0]
	hours := listOf(spec.Hour, 0, 23, func(hour int) string { return fmt.Sprintf("%02d:%02d", hour, minute) })
	days := listOf(spec.Dom, 1, 31, func(day int) string { return fmt.Sprint(day) })
	months := listOf(spec.Month, 1, 12, func(month int) string { return time.Month(month).String() })
	weekdays := listOf(spec.Dow, 0, 6, func(day int) string { return time.Weekday(day).String() })

	eitherDayIsDue := spec.DowOrDom && (spec.Dom|spec.Dow)&starBit == 0
	oneFieldHasAll := days == "" || weekdays == ""
	var text string
	switch {
	case days+weekdays == "", eitherDayIsDue && oneFieldHasAll:
		text = "Every day"
	case days == "":
		text = "Every " + weekdays
	case weekdays == "":
		text = "On day " + days + " of the month"
	case eitherDayIsDue:
		text = "Every " + weekdays + ", and on day " + days + " of the month,"
	default:
		text = "On day " + days + " of the month, if it is " + weekdays + ","
	}
	if months != "" {
		text += " in " + months
	}
	switch {
	case hours == "":
		text += fmt.Sprintf(" at minute %d of every hour", minute)
	case strings.Contains(hours, " to "):
		text += " hourly at " + hours
	default:
		text += " at " + hours
	}
	return text + ", " + s.TimeZone + " time"
}

// membersOf returns the numbers from first to last whose bits are set.
func membersOf(bits uint64, first, last int) (members []int) {
	for n := first; n <= last; n++ {
		if bits&(1<<n) != 0 {
			members = append(members, n)
		}
	}
	return members
}

// listOf names the members of a cron field, with three or more in a row as a range. It is empty if the field has them all.
func listOf(bits uint64, first, last int, name func(int) string) string {
	members := membersOf(bits, first, last)
	if len(members) == last-first+1 || len(members) == 0 {
		return ""
	}
	var items []string
	for i := 0; i < len(members); i++ {
		end := i
		for end+1 < len(members) && members[end+1] == members[end]+1 {
			end++
		}
		if end-i < 2 {
			items = append(items, name(members[i]))
			continue
		}
		items, i = append(items, name(members[i])+" to "+name(members[end])), end
	}
	if len(items) == 1 {
		return items[0]
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}
