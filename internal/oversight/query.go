// Package oversight lists the grants and routines of all of an app's users, and the calls made under them, for the
// people who run the app. The cost of a page does not grow with the number of rows.
package oversight

import (
	"context"
	"time"

	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/mask"
	"github.com/sayso-dev/sayso/internal/mask/carried"
	"github.com/sayso-dev/sayso/internal/store"
)

// scanLimit is the most rows that are read, after the first page's worth, in search of rows that match the filters.
const scanLimit = 1000

// Query picks a page of one of the lists. Each filter that is set must match.
type Query struct {
	App string
	// Sub, Org and Action are filters.
	Sub, Org, Action string
	// Grant filters the activity list. No index has it, so set Sub as well, or it may take many pages to find a match.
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

// Page is part of a list. Next is zero on the last page. An earlier page may be short or empty, if few rows match the filters.
type Page[Row any] struct {
	Rows []Row
	Next audit.Cursor
}

type row interface {
	cursor() audit.Cursor
	matches(Query) bool
}

// maskable is a row of a user's that may quote their conversations.
type maskable[Row any] interface {
	row
	holder() Holder
	masked(*mask.Masker) Row
}

func (h Holder) holder() Holder { return h }

// maskedPage is page for rows that are stored unmasked, because Sayso acts on them.
func maskedPage[Row maskable[Row]](ctx context.Context, db *store.DB, q Query, read func(q Query, most int32) ([]Row, error)) (Page[Row], error) {
	found, err := page(q, read)
	if err != nil || !q.Private {
		return found, err
	}
	for i, r := range found.Rows {
		masker, err := carried.Masker(ctx, db, carried.User{App: q.App, Org: r.holder().Org, Sub: r.holder().Sub})
		if err != nil {
			return Page[Row]{}, err
		}
		found.Rows[i] = r.masked(masker)
	}
	return found, nil
}

// page reads rows in the order of the index that read uses, and applies the remaining filters in Go.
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

func filterMatches(filter, value string) bool { return filter == "" || filter == value }
