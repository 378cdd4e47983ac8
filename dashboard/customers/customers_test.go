package customers_test

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"testing"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/dashboard/dashboardtest"
	"github.com/sayso-dev/sayso/internal/accounts"
	"github.com/sayso-dev/sayso/internal/postgres/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const (
	app     = "/apps/shop/"
	hostile = `../"></title><marquee>&org=b #%2F`
)

var forOrg = "?org=" + url.QueryEscape(hostile)

func start(t *testing.T) (*dashboardtest.Dashboard, *dashboardtest.Client, *apitest.Chat) {
	t.Parallel()
	d := dashboardtest.New(t)
	chat := d.Chat("ada")
	chat.User.Org = hostile
	return d, d.Operator(), chat
}

func find(t *testing.T, page *apitest.Response, pattern string) string {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(page.Body)
	if match == nil {
		t.Fatalf("the page lacks %s: %s", pattern, page.Body)
	}
	return html.UnescapeString(match[1])
}

func TestOneOrgIsTightenedPausedAndCapped(t *testing.T) {
	d, operator, chat := start(t)
	chat.Say("hello")
	org, action := app+"customers/org"+forOrg, app+"customers/action"+forOrg+"&name=expedite"
	operator.Get(org).Want(http.StatusOK, "&lt;marquee", ">ada<", "In all", "Your message follows that").Lacks("<marquee")
	d.As(accounts.Viewer).Get(org).Want(http.StatusOK, "a right of its own").Lacks(">ada<", "Pause this org", "Save the budget")

	operator.Get(app+"customers/action"+forOrg+"&name=refund_order").Want(http.StatusOK, "Forced by High")
	operator.Get(action).Want(http.StatusOK, `value="high"`).Lacks(`value="low"`, "<marquee", "Forced")
	operator.Post(action, "revision", "1", "risk", "low", "reason", "Keep me").Want(http.StatusUnprocessableEntity, "only tighten", "Keep me")
	operator.Submit(action, "revision", "1", "enabled", "false", "reason", hostile).Want(http.StatusOK, "Saved for this org").Lacks("<marquee")
	chat.Do("GET", "/actions", nil).Lacks("expedite")
	operator.Post(action, "revision", "1", "risk", "high").Want(http.StatusConflict, "have changed since")
	rule := []string{"action", "expedite", "revision", "2", "add-rule", "on", "const:orderId", "A-1", "message", hostile}
	operator.Post(action, append(rule, "needs", "approval")...).Want(http.StatusUnprocessableEntity, "The rule was not added", `value="A-1"`)
	operator.Submit(action, append(rule, "needs", "deny")...).Want(http.StatusOK, "the call is refused").Lacks("<marquee")
	operator.Get(app+"registry/action?name=expedite").Want(http.StatusOK, "&lt;marquee").Lacks("<marquee", "the call is refused")
	operator.Get(app+"try"+forOrg+"&every=on").Want(http.StatusOK, "The action is disabled. That is set for the user").Lacks("<marquee")
	operator.Get(app + "try?every=on").Lacks("The action is disabled")

	operator.Submit(app+"customers/pause"+forOrg, "message", hostile, "reason", "Unpaid").Want(http.StatusOK, "paused for this org", "Unpaid").Lacks("<marquee")
	chat.Do("GET", "/assistants", nil).Want(http.StatusOK, `"paused":"The assistant is paused for now. Please try again later. ../`)
	operator.Post(app+"customers/resume"+forOrg, "seen", "an earlier pause").Want(http.StatusConflict)
	operator.Submit(app+"customers/resume"+forOrg, "seen", find(t, operator.Get(org), `name="seen" value="([^"]+)"`)).Want(http.StatusOK, "no pause of its own")
	operator.Post(app+"customers/budget"+forOrg, "tokens", "-1", "reason", "Keep me").Want(http.StatusUnprocessableEntity, "above 0", "Keep me")
	operator.Submit(app+"customers/budget"+forOrg, "tokens", "50000").Want(http.StatusOK, "of its 50,000 tokens")
	operator.Get(app+"audit"+forOrg).Want(http.StatusOK, "For the org alone", "a budget of 50,000", "Paused the assistant for the org", "Unpaid")
	operator.Get(app).Want(http.StatusOK, "For the org alone", "Paused the assistant for the org", "Org: <bdi>"+html.EscapeString(hostile)).Lacks("<marquee")

	d.Publish("actions: [{name: other}]")
	page := operator.Submit(action, "revision", "6", "reset", "enabled").Want(http.StatusOK, "The action is gone").Lacks("Enabled:")
	operator.Submit(action, "revision", "7", "drop-rule", find(t, page, `name="drop-rule" value="(\w+)"`)).Want(http.StatusOK, "It has none")
}

func TestTheListIsSearchedAndPaged(t *testing.T) {
	d, operator, _ := start(t)
	operator.Get(app+"customers").Want(http.StatusOK, "No orgs yet")
	if _, err := d.DB.Pool.Exec(t.Context(), `INSERT INTO orgs (app_id, org) SELECT 'shop', 'org ' || (100 + n) FROM generate_series(1, 60) n`); err != nil {
		t.Fatal(err)
	}
	d.Admin("PUT", apitest.App+"/pause"+forOrg, "{}").Want(http.StatusNoContent)
	first := operator.Get(app+"customers?q=ORG+1").Want(http.StatusOK, "org 150").Lacks("org 151")
	operator.Get(find(t, first, `rel="next" href="([^"]+)"`)).Want(http.StatusOK, "org 151", "org 160").Lacks("org 150", `rel="next"`)
	paused := operator.Get(app+"customers?show=paused").Want(http.StatusOK).Lacks("org 101", "<marquee")
	operator.Get(find(t, paused, `href="([^"]+/customers/org[^"]+)"`)).Want(http.StatusOK, "paused for this org")
	operator.Get(app+"customers?q=newcomer").Want(http.StatusOK, "Nothing matches", "org?org=newcomer")
	operator.Get(app+"customers?q=%00%ff&cursor=%00&action=%00").Want(http.StatusOK, "Nothing matches")
	operator.Get(app + "customers/org?org=%00").Want(http.StatusUnprocessableEntity)
}

func TestRollouts(t *testing.T) {
	d, operator, chat := start(t)
	for _, page := range []string{app + "customers/rollout?name=expedite", app + "customers/rollout"} {
		seen := func() string { return find(t, operator.Get(page), `name="seen" value="([^"]+)"`) }
		earlier := seen()
		operator.Submit(page, "seen", earlier, "to", "listed", "orgs", " b \r\n\r\na\r\n", "reason", "A pilot").Want(http.StatusOK, "<bdi>“a”, “b”</bdi>", "Not known yet: “a”, “b”.")
		chat.Do("GET", "/actions", nil).Lacks("expedite")
		operator.Get(app+"customers/org"+forOrg).Want(http.StatusOK, "outside the")
		operator.Post(page, "seen", earlier, "to", "listed", "orgs", "mine").Want(http.StatusConflict, ">mine</textarea>")
		operator.Submit(page, "seen", seen(), "to", "listed", "orgs", fmt.Sprint("a\n", hostile)).Want(http.StatusOK).Lacks("<marquee")
		chat.Do("GET", "/actions", nil).Want(http.StatusOK, "expedite")
	}
	operator.Get(app+"registry").Want(http.StatusOK, "in 2 orgs only").Lacks("<marquee")
	operator.Get(app+"try").Want(http.StatusOK, "rolled out to a list of orgs")
	operator.Get(app+"audit").Want(http.StatusOK, "Rolled the assistant out to “a”, “b”.", "Rolled it out to “b”, “a”.", "A pilot")

	// Saving another setting leaves the rollout, even an empty one, as it is.
	d.Admin("PATCH", apitest.App, `{"orgs":[]}`).Want(http.StatusOK)
	operator.Submit(app+"settings/budgets", "userBudget", "5", "orgBudget", "0", "appBudget", "0").Want(http.StatusOK)
	d.Admin("GET", apitest.App, nil).Want(http.StatusOK, `"orgs":[]`, `"userBudget":5`)
}

func TestWhatIsTypedForAnIDOrANameIsChecked(t *testing.T) {
	d, operator, _ := start(t)
	for _, org := range []string{"acme", "acme, Inc."} {
		d.Admin("PUT", apitest.App+"/budget?org="+url.QueryEscape(org), `{"tokens":5}`)
	}
	const page = app + "customers/rollout"
	seen := find(t, operator.Get(page), `name="seen" value="([^"]+)"`)
	operator.Post(page, "seen", seen, "to", "listed", "orgs", "acme, globex").
		Want(http.StatusUnprocessableEntity, "Not known: “acme, globex”, “globex”.", "<bdi>every org</bdi>", ">acme, globex</textarea>")
	operator.Submit(page, "seen", seen, "to", "listed", "orgs", "acme\nacme, Inc.").Want(http.StatusOK, "<bdi>“acme”, “acme, Inc.”</bdi>").Lacks("Not known")

	d.Publish("actions: [{name: rush, title: Speed up an order}, {name: a, title: Twin}, {name: b, title: Twin}]")
	for _, lookUp := range []string{app + "customers/action?org=acme&name=", page + "?name="} {
		found := operator.Get(lookUp + "speed+up+an+order").Want(http.StatusSeeOther)
		operator.Get(found.Header.Get("Location")).Want(http.StatusOK, "name=rush")
		operator.Get(lookUp+"Twin").Want(http.StatusNotFound, "the title “Twin”", `list="action-names"`)
	}
}
