package history

import (
	"fmt"
	"net/url"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"github.com/sayso-dev/sayso/dashboard/ui"
	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/card"
	"github.com/sayso-dev/sayso/internal/conversations"
	"github.com/sayso-dev/sayso/session"
)

var conversationFilters = []string{"user", "org", "action", "outcome", "rating"}

func showConversations(r *ui.Request) error {
	from, err := audit.ParseCursor(param(r, "cursor"))
	if err != nil {
		return err
	}
	page, err := conversations.List(r.Context(), r.DB, r.App.ID, conversations.Filter{
		User: param(r, "user"), Org: param(r, "org"), Action: param(r, "action"), Outcome: param(r, "outcome"), Rating: param(r, "rating"),
	}, from, pageSize)
	if err != nil {
		return err
	}
	return r.Page(ui.Page{Title: "Conversations", Assets: assets}, conversationsPage(r, page))
}

// stretch is the page of a timeline that is shown: its moments from first up to end.
type stretch struct {
	session.Timeline
	first, end int
}

func showTimeline(r *ui.Request) error {
	id, err := uuid.Parse(r.PathValue("id"))
	if err != nil {
		return ui.ErrNotFound
	}
	timeline, err := r.Sessions.Timeline(r.Context(), r.App, id, r.Actor.Name)
	if err != nil {
		return err
	}
	step, call := param(r, "step"), param(r, "call")
	named := slices.IndexFunc(timeline.Moments, func(moment session.Moment) bool {
		return fmt.Sprint(moment.Position) == step || slices.ContainsFunc(moment.Calls, func(c session.CallRecord) bool { return c.ID == call })
	})
	first := max(named, 0) / pageSize * pageSize
	return r.Page(ui.Page{Title: "Conversation", Assets: assets}, timelinePage(r, stretch{timeline, first, min(first+pageSize, len(timeline.Moments))}))
}

func stepPath(r *ui.Request, conversation uuid.UUID, position int32) string {
	return fmt.Sprintf("%s?step=%d#step-%[2]d", conversationPath(r, conversation), position)
}

func callPath(r *ui.Request, conversation uuid.UUID, call string) string {
	if call == "" {
		return conversationPath(r, conversation)
	}
	return fmt.Sprintf("%s?call=%s#%[2]s", conversationPath(r, conversation), url.QueryEscape(call))
}

// pageAt is the path of the page that holds a moment, or "" if there is no such moment.
func (s stretch) pageAt(r *ui.Request, index int) string {
	if index < 0 || index >= len(s.Moments) {
		return ""
	}
	return fmt.Sprint(conversationPath(r, s.ID), "?step=", s.Moments[index].Position)
}

// totals counts over the whole thread.
func (s stretch) totals() (turns, calls, tokens int) {
	for _, moment := range s.Moments {
		if calls += len(moment.Calls); moment.Role == "user" {
			turns++
		}
		if moment.Request != nil {
			tokens += moment.Request.Usage.Input + moment.Request.Usage.Output
		}
	}
	return turns, calls, tokens
}

// offerIsNew reports whether the actions offered for a reply differ from those for the previous reply on this page.
func (s stretch) offerIsNew(index int) bool {
	for _, earlier := range slices.Backward(s.Moments[s.first:index]) {
		if earlier.Request != nil {
			return !slices.Equal(earlier.Request.Offered, s.Moments[index].Request.Offered)
		}
	}
	return true
}

func cardOf(event audit.Event) (face card.Face, shown bool) {
	err := json.Unmarshal(event.Card, &face)
	return face, err == nil
}
