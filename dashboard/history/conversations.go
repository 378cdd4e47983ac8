package history

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/a-h/templ"
	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"github.com/sayso-dev/sayso/dashboard/ui"
	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/card"
	"github.com/sayso-dev/sayso/internal/conversations"
	"github.com/sayso-dev/sayso/registry"
	"github.com/sayso-dev/sayso/session"
)

var conversationFilters = []string{"q", "user", "org", "action", "outcome", "rating", "with"}

func showConversations(r *ui.Request) error {
	from, err := audit.ParseCursor(param(r, "cursor"))
	if err != nil {
		return err
	}
	page, err := r.Conversations.List(r.Context(), r.App, r.Actor.Name, param(r, "q"), conversations.Filter{
		User: param(r, "user"), Org: param(r, "org"), Action: param(r, "action"), Outcome: param(r, "outcome"), Rating: param(r, "rating"), With: param(r, "with"),
	}, from, pageSize)
	// A search that is refused keeps its form, so that it can be corrected.
	problem, status, isRefusal := ui.Refusal(err)
	if err != nil && !isRefusal {
		return err
	}
	return r.Page(ui.Page{Title: "Conversations", Status: status, Assets: assets}, conversationsPage(r, page, problem))
}

// timelineView is one page of a timeline.
type timelineView struct {
	session.Timeline
	// The page shows Moments[first:end].
	first, end int
	// hidden lists what was kept from the model, by the index of each reply whose access differs from the one before it.
	hidden map[int][]session.Hidden
}

// mostNamesShown limits each list of permissions or hidden actions, so that a large registry does not make a large page.
const mostNamesShown = 100

func (p *timelineView) findHidden(r *ui.Request) (err error) {
	p.hidden = map[int][]session.Hidden{}
	var last *session.Access
	for i := p.first; i < p.end && err == nil; i++ {
		if m := p.Moments[i]; m.Request != nil && m.Access != nil && m.Access != last {
			last = m.Access
			p.hidden[i], err = r.Sessions.Hidden(r.Context(), r.App, last)
		}
	}
	return err
}

func countHidden(groups []session.Hidden) (actions int) {
	for _, group := range groups {
		actions += len(group.Actions)
	}
	return actions
}

func nameList(names []string) string {
	list := registry.Visible(strings.Join(names[:min(len(names), mostNamesShown)], ", "))
	if len(names) > mostNamesShown {
		list += fmt.Sprintf(" and %d more", len(names)-mostNamesShown)
	}
	return list
}

func showTimeline(r *ui.Request) error {
	id, err := uuid.Parse(r.PathValue("id"))
	if err != nil {
		return ui.ErrNotFound
	}
	step, call := param(r, "step"), param(r, "call")
	if _, err := strconv.ParseUint(step, 10, 30); err != nil {
		step = ""
	}
	timeline, err := r.Sessions.Timeline(r.Context(), r.App, id, r.Actor.Name, session.Place{Cursor: step, Call: call})
	if err != nil {
		return err
	}
	named := slices.IndexFunc(timeline.Moments, func(moment session.Moment) bool {
		return fmt.Sprint(moment.Position) == step || slices.ContainsFunc(moment.Calls, func(c session.CallRecord) bool { return c.ID == call })
	})
	first := max(named, 0) / pageSize * pageSize
	view := timelineView{Timeline: timeline, first: first, end: min(first+pageSize, len(timeline.Moments))}
	if err := view.findHidden(r); err != nil {
		return err
	}
	return r.Page(ui.Page{Title: "Conversation", Assets: assets}, templ.Join(timelinePage(r, view), view.partLinks(r)))
}

// partLinks leads to the rest of a thread that is too large to read at once. For any other it draws nothing.
func (p timelineView) partLinks(r *ui.Request) templ.Component {
	pathTo := func(cursor string) string {
		if cursor == "" {
			return ""
		}
		return conversationPath(r, p.ID) + "?step=" + cursor
	}
	return ui.Pagination("Earlier part of this large conversation", pathTo(p.Previous), "Later part of this large conversation", pathTo(p.Next))
}

func stepPath(r *ui.Request, conversation uuid.UUID, position int32) string {
	return fmt.Sprintf("%s?step=%d#step-%[2]d", conversationPath(r, conversation), position)
}

// listedPath opens a conversation that a search has found at the message that matched.
func listedPath(r *ui.Request, listed conversations.Conversation) string {
	if listed.FoundAt == nil {
		return conversationPath(r, listed.ID)
	}
	return stepPath(r, listed.ID, *listed.FoundAt)
}

func callPath(r *ui.Request, conversation uuid.UUID, call string) string {
	if call == "" {
		return conversationPath(r, conversation)
	}
	return fmt.Sprintf("%s?call=%s#%[2]s", conversationPath(r, conversation), url.QueryEscape(call))
}

// pageAt returns the path of the page that holds a moment, or "" if there is no such moment.
func (p timelineView) pageAt(r *ui.Request, index int) string {
	if index < 0 || index >= len(p.Moments) {
		return ""
	}
	return fmt.Sprint(conversationPath(r, p.ID), "?step=", p.Moments[index].Position)
}

// totals counts the turns, calls and tokens of the whole thread, and not only of this page.
func (p timelineView) totals() (turns, calls, tokens int) {
	for _, moment := range p.Moments {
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
func (p timelineView) offerIsNew(index int) bool {
	for _, earlier := range slices.Backward(p.Moments[p.first:index]) {
		if earlier.Request != nil {
			return !slices.Equal(earlier.Request.Offered, p.Moments[index].Request.Offered)
		}
	}
	return true
}

func cardOf(event audit.Event) (face card.Face, shown bool) {
	err := json.Unmarshal(event.Card, &face)
	return face, err == nil
}
