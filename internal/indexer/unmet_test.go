package indexer_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/dashboard/dashboardtest"
	"github.com/sayso-dev/sayso/internal/knowledge"
	"github.com/sayso-dev/sayso/internal/model/modeltest"
	"github.com/sayso-dev/sayso/internal/unmet"
)

func ask(in *apitest.Install, chat *apitest.Chat, need string) *apitest.Run {
	in.Model.Script(modeltest.Say("I can't. [unmet: " + need + "]"))
	return chat.Say("please, from " + chat.User.Sub)
}

func wantGroups(t *testing.T, in *apitest.Install, query string, want ...string) {
	t.Helper()
	var report unmet.Report
	in.Admin("GET", apitest.App+"/unmet?"+query, nil).Want(200, `"groups":[`).Decode(&report)
	var got []string
	for _, g := range report.Groups {
		line := fmt.Sprintf("%s: %d by %d in %d, %s", g.Need, g.Requests, g.People, g.Orgs, g.Cause)
		if g.Hidden != nil {
			line += " " + g.Hidden.Action + g.Hidden.Source + ". " + g.Hidden.Why
		}
		if g.Offered != "" {
			line += ", close to " + g.Offered
		}
		got = append(got, line)
	}
	if !slices.Equal(got, want) {
		t.Errorf("%q gives\n%s\nwant\n%s", query, strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestUnmetRequestsAreGroupedAndExplained(t *testing.T) {
	t.Parallel()
	d := dashboardtest.New(t)
	in := d.Install
	in.Publish(manifest)
	page := knowledge.Page{Key: "pay", Title: "Salaries", Sections: []knowledge.Section{{Text: "The date of payment is the first Monday."}}}
	check(t, in.Knowledge.Stage(t.Context(), "shop", "handbook", []knowledge.Page{page}))
	_, err := in.Knowledge.Commit(t.Context(), "shop", "handbook", knowledge.Settings{Permissions: []string{"hr"}}, []knowledge.Listed{{Key: page.Key, Hash: page.Hash()}}, "ci")
	check(t, err)

	ada := chatIn(in, "acme", "ada")
	if run := ask(in, ada, "print invoices"); run.Text != "I can't. " || strings.Contains(fmt.Sprint(ada.Send().Snapshot), "invoices") {
		t.Errorf("the person was shown the note: %q", run.Text)
	}
	if requests := in.Model.Requests(); len(requests) != 1 || !strings.Contains(requests[0].Body, "[unmet:") || strings.Contains(requests[0].Body, "refund_order") {
		t.Errorf("the model must be asked once, for a note, and be told of nothing hidden: %v", requests)
	}
	ask(in, ada, "Printing an invoice")
	index(t, in)
	ask(in, chatIn(in, "zeta", "bob"), "print monthly invoices")
	ask(in, chatIn(in, "acme", "cy"), "refund an order")
	ask(in, chatIn(in, "acme", "cy"), "salary payment date")
	// This shares only one word with the hidden action.
	ask(in, chatIn(in, "", "di"), "<b>merge customers")
	index(t, in)

	const (
		refund = "refund an order: 1 by 1 in 1, hidden refund_order. The user lacks the permission money."
		salary = "salary payment date: 1 by 1 in 1, hidden handbook. Reading it takes hr."
	)
	wantGroups(t, in, "", "print monthly invoices: 3 by 2 in 2, missing", "<b>merge customers: 1 by 1 in 0, missing", salary, refund)
	wantGroups(t, in, "cause=hidden", salary, refund)
	wantGroups(t, in, "org=zeta", "print monthly invoices: 1 by 1 in 1, missing")
	wantGroups(t, in, "page=2")
	in.Admin("GET", apitest.App+"/unmet?days=0", nil).Want(422, "query_invalid")
	d.Reader().Get("/apps/shop/unmet").Want(200, "&lt;b&gt;merge", "Nothing can do this", "lacks the permission money", "?step=1#step-1")
	in.Admin("GET", apitest.App+"/audit?type=read", nil).Want(200, "unmet_read")
	in.AdvanceClock(31 * 24 * time.Hour)
	wantGroups(t, in, "")
}

func TestANeedNamesTheActionThatItsUserCouldHaveUsed(t *testing.T) {
	t.Parallel()
	d := dashboardtest.New(t)
	in := d.Install
	in.Publish(manifest)
	ada := chatIn(in, "acme", "ada")
	ask(in, ada, "add a note")
	ask(in, ada, "add a note")
	index(t, in)
	wantGroups(t, in, "", "add a note: 2 by 1 in 1, missing, close to add_note")
	// A conversation is listed once, at its latest request.
	d.Reader().Get("/apps/shop/unmet").Want(200, "<code>add_note</code></a> comes close", "#step-3").Lacks("#step-1")
}

func TestAnErasureTakesAUsersWordsAndNeedsAway(t *testing.T) {
	t.Parallel()
	in := apitest.New(t)
	in.Publish(manifest)
	ask(in, chatIn(in, "acme", "ada"), "print invoices")
	ask(in, inTeam(in, "ada"), "print invoices")
	ask(in, inTeam(in, "bob"), "merge customers")
	index(t, in)
	wantGroups(t, in, "", "print invoices: 2 by 1 in 1, missing", "merge customers: 1 by 1 in 1, missing")
	wantFound(t, in, "ada", "", "acme/ acme/ada")
	in.Admin("POST", apitest.App+"/users/export", `{"org":"acme","sub":"ada"}`).Want(200, `"unmet":"print invoices"`)

	in.Admin("POST", apitest.App+"/users/erase", `{"org":"acme","sub":"ada"}`).Want(200)
	if rows := count(t, in, "thread_terms") + count(t, in, "unmet_requests") + count(t, in, "messages WHERE body::text ~ 'invoices'"); rows != 0 {
		t.Errorf("%d rows are left", rows)
	}
	index(t, in)
	wantGroups(t, in, "", "merge customers: 1 by 1 in 1, missing")
	wantFound(t, in, "ada", "", "")
	wantFound(t, in, "bob", "", "acme/")
}

func TestATrialIsNotIndexed(t *testing.T) {
	t.Parallel()
	in := apitest.New(t)
	in.Publish(manifest)
	ask(in, in.Chat("ada"), "print invoices")
	_, err := in.DB.Pool.Exec(t.Context(), "UPDATE threads SET tried_by = 'operator'")
	check(t, err)
	if index(t, in); count(t, in, "thread_words")+count(t, in, "unmet_requests") != 0 {
		t.Error("a trial was indexed")
	}
}
