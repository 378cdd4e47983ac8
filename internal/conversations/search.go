package conversations

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/sayso-dev/sayso/internal/apps"
	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/session/masked"
)

// maxFound is the most conversations on a page of a search, which reads each of them, and twice as many at most.
const maxFound = 20

// Searcher finds conversations by their words.
type Searcher struct {
	DB      *store.DB
	Threads *masked.Reader
	Now     func() time.Time
}

// List is [List] for the conversations whose messages have every word of a query, newest first by when they began.
// Such a list tells what was said, so it is audited, without the words. An empty query is no search.
//
// The index only proposes threads. Each is then read, masked as it would be shown at this moment. So a value cannot
// be found once it is known to be sensitive, however that came to be known and however old the index is.
func (s *Searcher) List(ctx context.Context, app *apps.App, reader, query string, filter Filter, from audit.Cursor, most int) (Page, error) {
	if query == "" {
		return List(ctx, s.DB, app.ID, filter, from, most)
	}
	want, err := parseSearch(query)
	if err != nil {
		return Page{}, err
	}
	filter, most = filter.storable(), min(most, maxFound)
	searched := audit.Event{At: s.Now(), Type: audit.Read, Actor: reader, Org: filter.Org, Status: "conversations_searched"}
	if err := audit.Record(ctx, app.ID, searched)(s.DB.Queries); err != nil {
		return Page{}, err
	}
	proposed, next, err := s.propose(ctx, app.ID, want.words, filter, from)
	if err != nil {
		return Page{}, err
	}
	var found []uuid.UUID
	foundAt := map[uuid.UUID]int32{}
	for i, c := range proposed {
		if len(found) == most || i == 2*maxFound {
			next = proposed[i-1].place
			break
		}
		rest := want
		err := s.Threads.Each(ctx, app, c.thread, func(m masked.Message) bool {
			rest, foundAt[c.thread] = rest.without(m.Text), m.Position
			return rest.count() > 0
		})
		if err != nil {
			return Page{}, err
		} else if rest.count() == 0 {
			found = append(found, c.thread)
		}
	}
	summaries, err := summarise(ctx, s.DB, found)
	for i := range summaries {
		summaries[i].FoundAt = new(foundAt[summaries[i].ID])
	}
	return Page{summaries, next}, err
}

// propose reads a window of the index of each word, and of the user's and the org's, and follows the one that reaches
// furthest back, as audit.Search does. It returns the threads that pass the filter and are indexed under every word.
func (s *Searcher) propose(ctx context.Context, app string, words []string, filter Filter, from audit.Cursor) (proposed []candidate, reached audit.Cursor, err error) {
	beforeID, err := uuid.Parse(from.ID)
	if err != nil && !from.IsZero() {
		return nil, reached, audit.ErrCursor
	}
	var lists [][]store.ConversationScanRow
	var steps []store.Step
	scan := func(by, value string) {
		if value == "" {
			return
		}
		i := len(lists)
		lists, steps = append(lists, nil), append(steps, func(q *store.Queries) (err error) {
			lists[i], err = q.ConversationScan(ctx, store.ConversationScanParams{AppID: app, By: by, Value: value, Before: from.Before(), BeforeID: beforeID, Most: scanLimit})
			return err
		})
	}
	for _, word := range words {
		scan("word", word)
	}
	scan("user", filter.User)
	scan("org", filter.Org)
	if err := s.DB.Pipeline(ctx, steps...); err != nil {
		return nil, reached, err
	}
	sparsest := slices.MinFunc(lists, func(a, b []store.ConversationScanRow) int {
		if len(a) < scanLimit || len(b) < scanLimit {
			return len(a) - len(b)
		}
		return a[scanLimit-1].At.Compare(b[scanLimit-1].At)
	})
	for _, row := range sparsest {
		proposed = append(proposed, candidate{thread: row.ID, place: audit.Cursor{At: row.At.UTC(), ID: row.ID.String()}, sole: true})
	}
	if len(proposed) == scanLimit {
		reached = proposed[scanLimit-1].place
	}
	proposed, err = filter.matches(ctx, s.DB, app, proposed, words...)
	return proposed, reached, err
}
