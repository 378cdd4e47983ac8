package audit

import (
	"context"
	"slices"
	"strconv"

	"github.com/sayso-dev/sayso/internal/store"
)

// scanLimit is how many entries of each index one search reads at most, beyond a page of them.
const scanLimit = 1000

// Page is part of a search.
type Page struct {
	Events []Event
	// Next is zero on the last page. Any other page may still be short, or empty: see Search.
	Next Cursor
}

// Search returns up to most of an app's events that match, newest first, from a cursor on.
//
// Its cost does not depend on the size of the audit. It follows the index of whichever filter
// matches least, and tests the others. If filters that are each common seldom match together,
// it stops early, and Next says how far back it got.
func Search(ctx context.Context, db *store.DB, app string, filter Filter, from Cursor, most int) (Page, error) {
	plan, err := filter.plan(app)
	if err != nil {
		return Page{}, err
	}
	if !filter.Until.IsZero() && !filter.Until.After(from.Before()) {
		from = cursorAt(filter.Until, 0)
	}
	page := Page{Next: from}
	for _, window := range []int{most + 1, scanLimit} {
		ids, reached, err := plan.candidates(ctx, db, page.Next, window)
		if err != nil {
			return Page{}, err
		}
		plan.pick.Ids, plan.pick.Most = ids, int32(most+1-len(page.Events))
		rows, err := db.AuditPick(ctx, plan.pick)
		if err != nil {
			return Page{}, err
		}
		events, err := eventsOf(rows)
		if err != nil {
			return Page{}, err
		}
		page.Events, page.Next = append(page.Events, events...), reached
		if len(page.Events) > most {
			return Page{page.Events[:most], page.Events[most-1].Cursor()}, nil
		}
		if reached.IsZero() {
			break
		}
	}
	return page, nil
}

// candidates reads a window of each index, and returns the events that could match and how far
// back there can be no others.
func (p plan) candidates(ctx context.Context, db *store.DB, from Cursor, window int) (ids []int64, reached Cursor, err error) {
	beforeID, err := strconv.ParseInt(from.ID, 10, 64)
	if err != nil && !from.IsZero() {
		return nil, Cursor{}, ErrCursor
	}
	lists, steps := make([][]store.AuditScanRow, len(p.scans)), make([]store.Step, len(p.scans))
	for i, scan := range p.scans {
		scan.Before, scan.BeforeID, scan.Most = from.Before(), beforeID, int32(window)
		steps[i] = func(q *store.Queries) (err error) {
			lists[i], err = q.AuditScan(ctx, scan)
			return err
		}
	}
	if err := db.Pipeline(ctx, steps...); err != nil {
		return nil, Cursor{}, err
	}
	sparsest := slices.MinFunc(lists, func(a, b []store.AuditScanRow) int {
		if len(a) < window || len(b) < window {
			return len(a) - len(b)
		}
		return a[window-1].At.Compare(b[window-1].At)
	})
	for _, entry := range sparsest {
		ids = append(ids, entry.ID)
	}
	if len(sparsest) == window {
		reached = cursorAt(sparsest[window-1].At, sparsest[window-1].ID)
	}
	return ids, reached, nil
}
