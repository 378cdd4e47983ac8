package customers_test

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/model/modeltest"
	"github.com/sayso-dev/sayso/internal/usage"
)

func (w *world) lastRequest() modeltest.Request { return w.Model.Requests()[len(w.Model.Requests())-1] }

func (w *world) decision(org, action string) gjson.Result {
	answer := w.Admin("POST", apitest.App+"/decisions", input{"org": org, "permissions": w.ada.User.Permissions}).Want(http.StatusOK)
	return gjson.Get(answer.Body, fmt.Sprintf("decisions.#(action==%q)", action))
}

func (w *world) try(org string) *apitest.Response {
	return w.Admin("POST", apitest.App+"/trials", input{"user": input{"sub": "imagined", "org": org}, "text": "hello"})
}

func TestAnOrgsOverrideHoldsForItAloneInEveryWayIn(t *testing.T) {
	w := start(t)
	w.Model.Script(modeltest.Use("expedite", `{}`))
	open := w.ada.Say("expedite it").MustCard()
	w.tighten("expedite", `{"enabled":false}`)
	w.tighten("add_note", `{"enabled":false,"reason":"Their contract"}`)
	w.Publish(apitest.Manifest + "memory: true\n")

	w.ada.Send(apitest.Tap(open, true))
	same(t, "why the tap was denied", w.Audit(audit.Call)[1].Why(), "The action is disabled. That is set for the user's org.")
	w.Model.Script(modeltest.Use("add_note", `{}`))
	w.ada.Say("note it")
	same(t, "offered to Ada", slices.Contains(w.lastRequest().Tools, "add_note"), false)
	call(w.ada, "add_note")
	same(t, "delivered for Ada", len(w.Backend.Log()), 0)
	w.ada.Do("GET", "/actions", nil).Want(http.StatusOK, "find_orders").Lacks("add_note", "expedite")
	same(t, "the explanation", w.decision(acme, "add_note").Get("explanation").Str, "The action is disabled. That is set for the user's org.")
	w.Model.Script(modeltest.Use("add_note", `{}`))
	w.try(acme).Want(http.StatusOK, `"denied"`)

	call(w.bob, "add_note").Want(http.StatusOK, "succeeded")
	w.bob.Do("GET", "/actions", nil).Want(http.StatusOK, "add_note", "expedite")
	w.Admin("GET", apitest.App+"/overrides", nil).Want(http.StatusOK, `"overrides":[]`)
	event := w.Audit(audit.Override)[1]
	same(t, "the audit", []string{event.Org, event.Actor, event.Action, event.Reason}, []string{acme, "admin key", "add_note", "Their contract"})

	// The timeline still says why, once the override is gone.
	w.tighten("add_note", `{"enabled":null}`)
	call(w.ada, "add_note").Want(http.StatusOK, "succeeded")
	w.Admin("GET", apitest.App+"/conversations/"+w.Audit(audit.Call)[0].Conversation.String(), nil).Want(http.StatusOK, `"actions":["add_note","expedite"]`)
}

func TestAnOrgOnlyTightens(t *testing.T) {
	w := start(t)
	w.forAcme("PATCH", "/overrides/refund_order", `{"risk":"low","reason":"They asked"}`).Want(http.StatusUnprocessableEntity, "org_only_tightens", "is high for the whole app")
	w.tighten("find_orders", `{"risk":"medium"}`)
	w.Override("find_orders", `{"risk":"high"}`)
	same(t, "under a stricter app", w.decision(acme, "find_orders").Get("outcome").Str, "tap")
	w.Override("find_orders", `{"enabled":false}`)
	w.forAcme("PATCH", "/overrides/find_orders", `{"enabled":true}`).Want(http.StatusUnprocessableEntity, "org_only_tightens")

	w.tighten("refund_order", `{"risk":"high"}`)
	w.Override("refund_order", `{"risk":"low","reason":"A test"}`)
	same(t, "under a looser app", w.decision(acme, "refund_order").Get("[outcome,byOrg]").Raw, `["tap",true]`)
	same(t, "another org", w.decision("globex", "refund_order").Get("outcome").Str, "run")

	w.forAcme("PATCH", "/overrides/add_note", `{"enabled":false,"revision":1}`).Want(http.StatusConflict, "change_stale")
	w.Admin("PUT", apitest.App+"/pause?org=", `{}`).Want(http.StatusUnprocessableEntity, "The org is empty")
	w.Admin("PUT", apitest.App+"/pause?org=a%00b", `{}`).Want(http.StatusUnprocessableEntity, "org_invalid")
	w.Do("PUT", apitest.App+"/pause?org=acme", w.Credentials.PublishKey, `{}`).Want(http.StatusForbidden)
}

func TestAnOrgsRuleAsksForAnApproverAndALaterDisableStopsTheRequest(t *testing.T) {
	w := start(t)
	rule := w.forAcme("POST", "/overrides/add_note/rules", `{"needs":"approval","approver":"boss","reason":"a \u0000 b"}`).Want(http.StatusOK)
	boss := w.user("max", acme)
	boss.User.Permissions = []string{"boss"}
	boss.Do("GET", "/assistants", nil).Want(http.StatusOK, `"approvals":true`)
	call(w.bob, "add_note").Want(http.StatusOK, "succeeded")
	w.Model.Script(modeltest.Use("add_note", `{}`))
	w.ada.Send(apitest.Tap(w.ada.Say("note it").MustCard(), true))
	request := gjson.Get(boss.Do("GET", "/approvals", nil).Body, "approvals.0.id").Str

	w.tighten("add_note", `{"enabled":false}`)
	boss.Do("GET", "/approvals", nil).Want(http.StatusOK).Lacks("add_note")
	boss.Do("POST", "/approvals/"+request, input{"approved": true}).Want(http.StatusOK, "denied")
	same(t, "deliveries", len(w.Backend.Log()), 1)

	remove := apitest.App + "/overrides/add_note/rules/" + gjson.Get(rule.Body, "overrides.0.value").Str + "?org=" + url.QueryEscape(acme)
	w.Admin("DELETE", remove, nil).Want(http.StatusUnprocessableEntity, "reason_required")
	w.Admin("DELETE", remove+"&reason=over", nil).Want(http.StatusOK).Lacks("approver")
}

func TestAChangeMeetsRunsThatAreUnderWayOnAnotherNode(t *testing.T) {
	w := start(t)
	ada := w.ada.On(w.AddNode(w.DatabaseURL))
	// The first is the app's first setting for any org, and the second is not.
	for _, action := range []string{"add_note", "find_orders"} {
		hold := make(chan struct{})
		w.Model.Script(modeltest.Reply{Text: "Now", Hold: hold, Calls: []modeltest.Call{{Name: action, Arguments: `{}`}}})
		run := ada.Start(apitest.Words("do it")).UntilText("Now")
		w.tighten(action, `{"enabled":false}`)
		close(hold)
		run.Finish()
	}
	same(t, "calls", w.CallLog(), []string{"add_note denied", "find_orders denied"})

	w.Model.Script(modeltest.Reply{Text: "Now", Hold: make(chan struct{})})
	run := ada.Start(apitest.Words("go on and on")).UntilText("Now")
	w.forAcme("PUT", "/pause", `{}`).Want(http.StatusNoContent)
	same(t, "a long reply", run.Finish().Outcome, "app_paused")
}

func TestPausingOneOrg(t *testing.T) {
	w := start(t)
	w.Admin("PATCH", apitest.App, `{"browserSpeech":true}`).Want(http.StatusOK)
	w.forAcme("PUT", "/pause", `{"message":"Call us.","reason":"Unpaid"}`).Want(http.StatusNoContent)
	say(w.ada).Want(http.StatusServiceUnavailable, "app_paused", "Call us.").Lacks("Unpaid")
	call(w.ada, "add_note").Want(http.StatusServiceUnavailable, "app_paused")
	form, contentType := apitest.Form(input{"transcript": "hello"})
	w.Do("POST", w.ada.VoicePath(nil), w.ada.Token(), form, "Content-Type", contentType).Want(http.StatusServiceUnavailable, "app_paused")
	w.ada.Do("GET", "/assistants", nil).Want(http.StatusOK, "Call us.").Lacks("Unpaid")
	w.ada.Do("GET", "/threads", nil).Want(http.StatusOK, `"threads":[]`)
	same(t, "model requests", len(w.Model.Requests()), 0)
	say(w.bob).Want(http.StatusOK)
	w.try(acme).Want(http.StatusOK).Lacks("failure")

	w.Admin("PUT", apitest.App+"/pause", `{}`).Want(http.StatusNoContent)
	w.forAcme("DELETE", "/pause", nil).Want(http.StatusNoContent)
	say(w.ada).Want(http.StatusServiceUnavailable, "app_paused")
	w.Admin("DELETE", apitest.App+"/pause", nil).Want(http.StatusNoContent)
	say(w.ada).Want(http.StatusOK)
	paused := slices.IndexFunc(w.Audit(audit.App), func(e audit.Event) bool { return e.Status == "org_paused" && e.Org == acme && e.Reason == "Unpaid" })
	same(t, "the pause is audited", paused >= 0, true)
}

func TestAnOrgsBudgetAndUsage(t *testing.T) {
	w := start(t)
	w.Admin("PATCH", apitest.App, `{"userBudget":0}`).Want(http.StatusOK)
	w.forAcme("PUT", "/budget", `{"tokens":1}`).Want(http.StatusNoContent)
	w.Model.Script(modeltest.Say("Hello."))
	say(w.ada).Want(http.StatusOK)
	say(w.ada).Want(http.StatusTooManyRequests, "budget_spent")
	say(w.bob).Want(http.StatusOK)
	call(w.bob, "add_note").Want(http.StatusOK)
	w.Admin("GET", apitest.App+"/spend", nil).Want(http.StatusOK, `"budget":1}`)

	w.forAcme("PUT", "/budget", `{"tokens":5000000}`).Want(http.StatusNoContent)
	say(w.ada).Want(http.StatusOK)
	w.Admin("PATCH", apitest.App, `{"orgBudget":2}`).Want(http.StatusOK)
	say(w.ada).Want(http.StatusTooManyRequests, "budget_spent")
	w.forAcme("PUT", "/budget", `{"tokens":3}`).Want(http.StatusUnprocessableEntity, "org_only_tightens")
	before := w.forAcme("GET", "/org", nil).Want(http.StatusOK, `"turns":2`, `"budget":2`).Body
	same(t, "tokens", gjson.Get(before, "days.0.tokens").Int(), gjson.Get(before, "today.tokens").Int())

	same(t, "folding", usage.Fold(t.Context(), w.DB), nil)
	same(t, "after folding", w.forAcme("GET", "/org", nil).Body, before)
	orgs := func(query string) string {
		return gjson.Get(w.Admin("GET", apitest.App+"/orgs?"+query, nil).Want(http.StatusOK).Body, "[orgs.#.usage.calls,next]").Raw
	}
	same(t, "a search", orgs("q=LOB"), `[[1]]`)
	same(t, "a search for a wildcard", orgs("q=%25"), `[[0]]`)
	first := gjson.Get(orgs("limit=1"), "1").Str
	same(t, "the last page", gjson.Get(orgs("limit=1&cursor="+url.QueryEscape(first)), "[#,0.#]").Raw, "[1,1]")
	w.forAcme("DELETE", "/budget", nil).Want(http.StatusNoContent)
	same(t, "with settings", orgs("withSettings=true"), `[[]]`)
}

func TestRollouts(t *testing.T) {
	w := start(t)
	loner := w.user("cy", "")
	w.Admin("PATCH", apitest.App+"/overrides/add_note", input{"orgs": []string{"globex"}}).Want(http.StatusOK, `"value":["globex"]`)
	w.Publish(apitest.Manifest + "memory: true\n")
	for _, outsider := range []*apitest.Chat{w.ada, loner} {
		call(outsider, "add_note").Want(http.StatusNotFound, "no_such_action")
		outsider.Do("GET", "/actions", nil).Want(http.StatusOK).Lacks("add_note")
		same(t, "the reason", w.decision(outsider.User.Org, "add_note").Get("reason").Str, "not_rolled_out")
	}
	call(w.bob, "add_note").Want(http.StatusOK, "succeeded")

	w.Admin("PATCH", apitest.App, input{"orgs": []string{"zeta", acme}}).Want(http.StatusOK)
	w.Admin("PATCH", apitest.App, `{"appBudget":0}`).Want(http.StatusOK, "zeta")
	say(w.ada).Want(http.StatusOK)
	for _, outsider := range []*apitest.Chat{w.bob, loner} {
		say(outsider).Want(http.StatusForbidden, "app_not_rolled_out", "not available for your account")
		call(outsider, "find_orders").Want(http.StatusForbidden, "app_not_rolled_out")
		outsider.Do("GET", "/actions", nil).Want(http.StatusOK, `"actions":[]`)
		outsider.Do("GET", "/assistants", nil).Want(http.StatusOK, `"outsideRollout":true`)
		w.try(outsider.User.Org).Want(http.StatusForbidden, "app_not_rolled_out")
		same(t, "the reason", w.decision(outsider.User.Org, "find_orders").Get("reason").Str, "app_not_rolled_out")
	}
	same(t, "deliveries", len(w.Backend.Log()), 1)
	w.Admin("PATCH", apitest.App, `{"orgs":[""]}`).Want(http.StatusUnprocessableEntity, "setting_invalid")
	w.Admin("PATCH", apitest.App, `{"orgs":[]}`).Want(http.StatusOK)
	say(w.ada).Want(http.StatusForbidden)
	w.Admin("PATCH", apitest.App, `{"orgs":null}`).Want(http.StatusOK)
	say(loner).Want(http.StatusOK)
}

func TestOrgsDoNotShareACatalogueThatHidesOtherActions(t *testing.T) {
	w := start(t)
	manifest := "actions:\n"
	for i := range 200 {
		manifest += fmt.Sprintf("  - {name: report_%03d, risk: low}\n", i)
	}
	w.Publish(manifest)
	w.tighten("report_001", `{"enabled":false}`)
	w.Admin("PATCH", apitest.App+"/overrides/report_002", input{"orgs": []string{acme}}).Want(http.StatusOK)
	for chat, want := range map[*apitest.Chat][]bool{w.ada: {false, true}, w.bob: {true, false}} {
		chat.Say("hello")
		sent := fmt.Sprint(w.lastRequest())
		same(t, "listed for "+chat.User.Sub, []bool{strings.Contains(sent, "report_001"), strings.Contains(sent, "report_002")}, want)
	}
}

func TestATurnTakesTwoRoundTripsWhateverChangesInOrgs(t *testing.T) {
	counting, trips := apitest.CountTrips(t)
	w := start(t, counting)
	w.tighten("expedite", `{"enabled":false}`)
	w.bob.Say("Anything that a node does once is done now.")
	app := w.Apps.LastSeen("shop")
	w.tighten("add_note", `{"enabled":false}`)
	w.forAcme("PUT", "/budget", `{"tokens":1000000}`).Want(http.StatusNoContent)
	for _, chat := range []*apitest.Chat{w.ada, w.ada, w.bob} {
		trips.Store(0)
		chat.Say("hello")
		same(t, "round trips for "+chat.User.Sub, trips.Load(), 2)
	}
	same(t, "the app was not read again", w.Apps.LastSeen("shop") == app, true)
}
