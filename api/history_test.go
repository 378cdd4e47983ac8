package api_test

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/conversations"
	"github.com/sayso-dev/sayso/internal/model/modeltest"
	"github.com/sayso-dev/sayso/internal/usage"
	"github.com/sayso-dev/sayso/session"
)

// startWithHistory has ada refund an order, bob of acme decline to, and =eve write a note that gets no clear answer.
func startWithHistory(t *testing.T) *apitest.Install {
	t.Helper()
	in, ada, card := startWithCard(t, refund)
	ada.Send(apitest.Tap(card, true))

	bob := in.Chat("bob")
	bob.User.Org = "acme"
	in.Model.Script(propose(refund))
	bob.Send(apitest.Tap(bob.Say("refund it").MustCard(), false))

	in.Advance(time.Minute)
	in.Backend.Script(apitest.Answer(http.StatusBadGateway, ""))
	in.Model.Script(propose(modeltest.Call{Name: "add_note", Arguments: `{"text":"Mail ÉVE@example.com\u0000 today"}`}))
	in.Chat("=eve").Say("note it")
	return in
}

func searchAudit(in *apitest.Install, query string) (events []audit.Event, summary []string) {
	for cursor := ""; ; {
		var page struct {
			Events []audit.Event `json:"events"`
			Next   string        `json:"next"`
		}
		in.Admin("GET", apitest.App+"/audit?limit=2&cursor="+cursor+"&"+query, nil).Want(http.StatusOK).Decode(&page)
		for _, event := range page.Events {
			events, summary = append(events, event), append(summary, strings.TrimSpace(event.Actor+" "+event.Status))
		}
		if cursor = page.Next; cursor == "" {
			return events, summary
		}
	}
}

func TestAuditSearch(t *testing.T) {
	in := startWithHistory(t)
	between := url.QueryEscape(in.Now().Add(-time.Second * 30).Format(time.RFC3339))
	for query, want := range map[string][]string{
		"type=change":                        {"publish key", "admin key created"},
		"org=acme":                           {"bob declined", "bob waiting"},
		"user=ada&status=succeeded":          {"ada succeeded"},
		"action=refund_order&status=waiting": {"bob waiting", "ada waiting"},
		"q=a-17+42.10&user=ada":              {"ada succeeded", "ada running", "ada waiting"},
		"q=%C3%A9ve%40example.com":           {"=eve unknown", "=eve running"},
		"since=" + between:                   {"=eve unknown", "=eve running"},
		"status=running&until=" + between:    {"ada running"},
		"q=a-17+today":                       nil,
		"q=orderId":                          nil,
		"user=%00%FF":                        nil,
	} {
		_, got := searchAudit(in, query)
		lines(t, query, got, want...)
	}
	in.Admin("GET", apitest.App+"/audit?q=---", nil).Want(http.StatusUnprocessableEntity, "search_invalid")
	in.Admin("GET", apitest.App+"/audit?cursor=5_x", nil).Want(http.StatusBadRequest, "cursor_invalid")

	in.Admin("POST", "/v1/apps", map[string]any{"id": "other"}).Want(http.StatusCreated)
	in.Admin("GET", "/v1/apps/other/audit?q=a-17", nil).Want(http.StatusOK, `"events":[]`)
	for _, path := range []string{"/audit/export", "/conversations", "/usage"} {
		in.Do("GET", apitest.App+path, in.Credentials.PublishKey, nil).Want(http.StatusForbidden)
	}
}

func TestResolveUnknownCall(t *testing.T) {
	in := startWithHistory(t)
	events, open := searchAudit(in, "unresolved=true")
	lines(t, "open", open, "=eve unknown")
	path := fmt.Sprint(apitest.App, "/audit/", events[0].ID, "/resolve")

	in.Admin("POST", path, `{"note":" "}`).Want(http.StatusUnprocessableEntity, "note_invalid")
	succeeded, _ := searchAudit(in, "status=succeeded")
	in.Admin("POST", fmt.Sprint(apitest.App, "/audit/", succeeded[0].ID, "/resolve"), `{"note":"x"}`).Want(http.StatusConflict)
	in.Admin("POST", path, `{"note":"It was saved."}`).Want(http.StatusNoContent)
	in.Admin("POST", path, `{"note":"Again."}`).Want(http.StatusConflict, "not_unresolved")

	_, open = searchAudit(in, "unresolved=true")
	lines(t, "open", open)
	resolution := in.Audit(audit.Resolution)[0]
	lines(t, "resolution", []string{resolution.Actor, resolution.Call, resolution.Reason}, "admin key", events[0].Call, "It was saved.")
}

func TestAuditExport(t *testing.T) {
	in := startWithHistory(t)
	table := in.Admin("GET", apitest.App+"/audit/export?format=csv&action=add_note", nil).Want(http.StatusOK)
	has(t, table.Header.Get("Content-Disposition"), "shop-audit.csv")
	rows, err := csv.NewReader(strings.NewReader(table.Body)).ReadAll()
	same(t, "error", err, nil)
	same(t, "rows", len(rows), 3)
	lines(t, "cells", rows[1][5:7], "call", "'=eve")

	events := in.Admin("GET", apitest.App+"/audit/export?user=ada", nil).Want(http.StatusOK, `"orderId":"A-17"`)
	same(t, "lines", strings.Count(events.Body, "\n"), 3)
	same(t, "audited exports", len(in.Audit(audit.Read)), 2)
}

func TestConversationList(t *testing.T) {
	in := startWithHistory(t)
	list := func(query string) (all []conversations.Conversation, users []string) {
		for cursor := ""; ; {
			var page struct {
				Conversations []conversations.Conversation `json:"conversations"`
				Next          string                       `json:"next"`
			}
			in.Admin("GET", apitest.App+"/conversations?limit=1&cursor="+cursor+"&"+query, nil).Want(http.StatusOK).Lacks("do it").Decode(&page)
			for _, found := range page.Conversations {
				all, users = append(all, found), append(users, found.Sub)
			}
			if cursor = page.Next; cursor == "" {
				return all, users
			}
		}
	}
	all, _ := list("")
	// Two thumbs in one thread must list it once.
	_, err := in.DB.Pool.Exec(t.Context(), `INSERT INTO feedback (app_id, thread_id, position, rating, comment, at)
		SELECT 'shop', $1, n, 'down', '', now() + n * interval '1s' FROM generate_series(1, 2) n`, all[1].ID)
	same(t, "error", err, nil)
	for query, want := range map[string][]string{
		"":                                    {"=eve", "bob", "ada"},
		"user=ada":                            {"ada"},
		"org=acme":                            {"bob"},
		"action=refund_order":                 {"bob", "ada"},
		"outcome=declined":                    {"bob"},
		"rating=down":                         {"bob"},
		"rating=down&action=refund_order":     {"bob"},
		"rating=down&user=bob":                {"bob"},
		"rating=down&outcome=succeeded":       nil,
		"rating=up":                           nil,
		"action=refund_order&outcome=unknown": nil,
		"user=ada&org=acme":                   nil,
	} {
		_, got := list(query)
		lines(t, query, got, want...)
	}
	lines(t, "calls", []string{all[2].Calls[0].Action, all[2].Calls[0].Status}, "refund_order", "succeeded")

	var timeline session.Timeline
	in.Admin("GET", apitest.App+"/conversations/"+all[2].ID.String(), nil).Want(http.StatusOK).Decode(&timeline)
	same(t, "first message", timeline.Moments[0].Text, "do it")
	same(t, "audited readings", len(in.Audit(audit.Read)), 1)
	in.Admin("POST", "/v1/apps", map[string]any{"id": "other"}).Want(http.StatusCreated)
	in.Admin("GET", "/v1/apps/other/conversations/"+all[2].ID.String(), nil).Want(http.StatusNotFound)

	_, err = in.DB.Pool.Exec(t.Context(), `UPDATE threads SET tried_by = 'someone' WHERE sub = 'bob'`)
	same(t, "error", err, nil)
	_, users := list("org=acme")
	lines(t, "a trial", users)
}

func TestUsageIsTheSameBeforeAndAfterAFold(t *testing.T) {
	in := startWithHistory(t)
	var pending, folded usage.Report
	in.Admin("GET", apitest.App+"/usage", nil).Want(http.StatusOK).Decode(&pending)
	same(t, "turns", pending.Total.Turns, 3)
	same(t, "calls", pending.Total.Calls, map[string]int64{"succeeded": 1, "declined": 1, "unknown": 1})
	same(t, "actions", pending.Actions, []usage.ActionUsage{
		{Action: "refund_order", Calls: 2, Cards: 2, Approvals: 1, Declines: 1}, {Action: "add_note", Calls: 1, Failures: 1},
	})
	same(t, "error", usage.Fold(t.Context(), in.DB), nil)
	in.Admin("GET", apitest.App+"/usage", nil).Want(http.StatusOK).Decode(&folded)
	same(t, "report", folded, pending)
}
