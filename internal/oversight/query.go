// Package oversight lists the grants and routines of all an app's users, and what was done under them,
// for those who run the app. A page costs the same however many there are.
package oversight

import (
	"time"

	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/store"
)

// scanLimit is how many rows one page reads at most, beyond a page of them.
const scanLimit = 1000

// Query picks a page of one of the lists. Each filter that is set must match.
type Query struct {
	App string
	// Sub, Org and Action are filters.
	Sub, Org, Action string
	// Grant filters what was done. Give Sub with it, or the search is slow to get there.
	Grant string
	// Private includes what may quote a conversation: scopes, instructions, summaries and the person's words.
	Private bool

	From audit.Cursor
	Most int
	Now  time.Time
}

// Holder is the user whom a row is about.
type Holder struct {
	Org string `json:"org,omitempty"`
	Sub string `json:"sub"`
}

// Page is part of a list. Next is zero on the last page; any other may be short, or empty, if few rows match.
type Page[Row any] struct {
	Rows []Row
	Next audit.Cursor
}

type row interface {
	cursor() audit.Cursor
	matches(Query) bool
}

// page follows the one index that read has, and tests the other filters here.
func page[Row row](q Query, read func(q Query, most int32) ([]Row, error)) (Page[Row], error) {
	q.Sub, q.Action, q.From.ID = store.Text(q.Sub), store.Text(q.Action), store.Text(q.From.ID)
	var found []Row
	for _, window := range []int{q.Most + 1, scanLimit} {
		rows, err := read(q, int32(window))
		if err != nil {
			return Page[Row]{}, err
		}
		for _, r := range rows {
			if q.From = r.cursor(); !r.matches(q) {
				continue
			}
			if len(found) == q.Most {
				return Page[Row]{found, found[q.Most-1].cursor()}, nil
			}
			found = append(found, r)
		}
		if len(rows) < window {
			return Page[Row]{Rows: found}, nil
		}
	}
	return Page[Row]{found, q.From}, nil
}

func passes(filter, value string) bool { return filter == "" || filter == value }
