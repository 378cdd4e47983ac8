package wording_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/dashboard/dashboardtest"
	"github.com/sayso-dev/sayso/internal/accounts"
	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/model/modeltest"
	"github.com/sayso-dev/sayso/internal/postgres/pgtest"
	"github.com/sayso-dev/sayso/internal/scenario"
	"github.com/sayso-dev/sayso/internal/wording/effect"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const (
	page         = dashboardtest.App + "wording"
	instructions = page + "/text?key=instructions"
	ok           = http.StatusOK
)

var refund = modeltest.Use("refund_order", `{"orderId":"A-1","amount":5}`)

func start(t *testing.T) (*dashboardtest.Dashboard, *apitest.Chat) {
	t.Parallel()
	d := dashboardtest.New(t)
	return d, d.Chat("ada")
}

func reword(d *dashboardtest.Dashboard, texts string) *apitest.Response {
	return d.Admin("PATCH", apitest.App+"/wording", `{"reason":"Clearer","texts":`+texts+`}`)
}

// sent checks the model's last request.
func sent(t *testing.T, d *dashboardtest.Dashboard, has, lacks string) {
	t.Helper()
	requests := d.Model.Requests()
	if body := requests[len(requests)-1].Body; !strings.Contains(body, has) || strings.Contains(body, lacks) {
		t.Errorf("want %q and not %q in %s", has, lacks, body)
	}
}

func TestWordingReachesTheNextTurnAndOutlivesAPublish(t *testing.T) {
	d, chat := start(t)
	chat.Say("hello")
	d.Admin("PATCH", apitest.App+"/wording", `{"texts":{"greeting":"Hi"}}`).Want(422, "reason_required")
	reword(d, `{"greeting":"Hi","actions/nothing/title":"x"}`).Want(404, "text_not_found")
	chat.Do("GET", "/assistants", nil).Want(ok).Lacks("greeting", "suggestions")
	reword(d, `{"instructions":"Talk like a pirate.","actions/refund_order/title":"Pay back","actions/refund_order/description":"Returns doubloons.",
		"greeting":"Ahoy","suggestions":""}`).Want(ok, `"published":"Refund an order"`)
	d.Model.Script(refund)
	if run := chat.Say("refund"); !strings.Contains(run.Raw, `"title":"Pay back"`) {
		t.Error(run.Raw)
	}
	sent(t, d, "pirate", "staff of a shop")
	sent(t, d, "Pay back. Returns doubloons.", "Refund an order")
	chat.On(d.AddNode(d.DatabaseURL)).Do("GET", "/assistants", nil).Want(ok, `"greeting":"Ahoy"`, `"suggestions":[]`)
	d.Admin("GET", apitest.App+"/registry", nil).Want(ok, "Refund an order").Lacks("Pay back")
	d.Admin("PATCH", apitest.App, apitest.Input{"mcp": true, "pageUrl": apitest.Origin}).Want(ok)
	d.Do("POST", apitest.App+"/mcp", chat.Token(), `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`, "Accept", "application/json, text/event-stream").Want(ok, "doubloons")

	d.Publish(strings.Replace(apitest.Manifest, "staff of a shop", "crew", 1)).Want(ok, "Instructions: the published text changes").Lacks("Title of")
	d.Override("expedite", `{"enabled":false}`)
	chat.Do("GET", "/actions", nil).Want(ok, "Pay back")
	product := d.As(accounts.Product)
	product.Get(page).Want(ok, "Changed by a publish")
	product.Get(instructions).Want(ok, "You help the crew.", "staff of a shop", "pirate", "Clearer")
	product.Submit(instructions, "text", "Talk like a pirate.")
	product.Submit(page, "reason", "Still right").Want(ok).Lacks("Changed by a publish")
	product.Submit(page + "/reset?key=instructions")
	d.Chat("bob").Say("hello")
	sent(t, d, "You help the crew.", "pirate")
	product.Get(dashboardtest.App+"audit").Want(ok, "Instructions: reset.", "Greeting: changed to “Ahoy”", "Still right")
}

func TestTwoPeopleEditingAtOnceLoseNothing(t *testing.T) {
	d, chat := start(t)
	product, developer := d.As(accounts.Product), d.As(accounts.Developer)
	product.Submit(instructions, "revision", "1", "text", "<marquee>Mine").Want(ok, "&lt;marquee&gt;Mine").Lacks("<marquee")
	product.Post(page+"/text?key=greeting", "text", "Kept\nlines").Want(422, "one line", "Kept")
	developer.Submit(instructions, "revision", "1", "text", "Theirs").Lacks("Mine")
	product.Post(dashboardtest.App+"try/chat", "text", "hello", "draft", "on").Want(ok, "Chat on my draft")
	sent(t, d, "Mine", "staff of a shop")
	chat.Say("hello")
	sent(t, d, "staff of a shop", "Mine")

	developer.Submit(page, "reason", "First").Lacks("Your draft")
	product.Post(page, "reason", "Second").Want(409, "was changed by developer", "Mine", "Theirs", "Second")
	product.Post(page+"/reset?key=instructions", "revision", "1").Want(409)
	product.Submit(instructions, "revision", "2", "text", "Both")
	product.Submit(page, "reason", "Merged")
	product.Get(instructions).Want(ok, "Theirs", "First", "Both", "Merged")
}

func TestADraftShowsWhatItWouldChange(t *testing.T) {
	d, _ := start(t)
	product := d.As(accounts.Product)
	product.Submit(page+"/text?key=greeting", "text", "Ahoy").Want(ok, "What your page sets").Lacks("characters")
	product.Submit(page+"/text?key=suggestions", "text", "Hoist\nAnchor")
	product.Submit(instructions, "text", strings.Repeat("é", 21_500)).Want(ok, "about 21,000 characters")
	product.Get(dashboardtest.App+"try?draft=on").Want(ok, "Ahoy", "<bdi>Anchor</bdi>")
	product.Get(dashboardtest.App+"try").Lacks("Ahoy", "Anchor")
	product.Submit(page, "reason", "Saltier")
	product.Get(dashboardtest.App+"try").Want(ok, "Ahoy")
	product.Get(dashboardtest.App+"audit").Want(ok, "“Hoist / Anchor”")
	d.As(accounts.Viewer).Get(instructions).Want(ok, "takes the product or developer role").Lacks("Save to my draft")

	const listed = "\n- {name: %s, permissions: [order.refund], say: hi, forbid: [refund_order]}"
	product.Submit(page+"/scenario", "source", fmt.Sprintf("scenarios:"+listed, "Filed")).Want(ok, "Filed")
	product.Submit(page+"/scenario", "source", fmt.Sprintf(listed, "Listed")).Want(ok, "Listed")
	product.Post(page+"/scenario", "source", fmt.Sprintf(listed+listed, "One", "Two")).Want(422, "a second scenario")
	product.Post(page+"/scenarios").Want(ok, "2 of 2 passed", "Running the scenarios…", "no action uses the permission", "order.refund")
}

func TestTheTimeBeforeAChangeIsComparedWithTheTimeAfter(t *testing.T) {
	d, chat := start(t)
	answer := func(approved bool, rating string) {
		d.Model.Script(refund)
		chat.Send(apitest.Tap(chat.Say("refund").MustCard(), approved))
		snapshot := chat.Send().Snapshot
		chat.Do("PUT", "/threads/"+chat.Thread+"/messages/"+snapshot[len(snapshot)-1].ID+"/feedback", apitest.Input{"rating": rating}).Want(204)
		d.AdvanceClock(time.Second)
	}
	answer(false, "down")
	d.Advance(24 * time.Hour)
	answer(false, "down")
	reword(d, `{"greeting":"Hi"}`).Want(ok)
	answer(true, "up")
	reword(d, `{"greeting":"Ho"}`).Want(ok)
	answer(false, "up")
	var c effect.Comparison
	d.Admin("GET", apitest.App+"/wording/effect?revision=2", nil).Want(ok).Decode(&c)
	counts := func(s effect.Side) string { return fmt.Sprint(s.Cards, s.Declines, s.ThumbsUp, s.ThumbsDown) }
	if counts(c.Before) != "2 2 0 2" || counts(c.After) != "1 0 1 0" {
		t.Errorf("%+v", c)
	}
	d.As(accounts.Viewer).Get(dashboardtest.App).Want(ok, "Before and after", "(1 of 1)", "“Clearer”")
}

func TestAConversationBecomesAScenarioThatGoesWithIt(t *testing.T) {
	d, chat := start(t)
	d.Publish(strings.Replace(apitest.Manifest, "required: [orderId, amount], properties: {orderId: {type: string}", "properties: {orderId: {type: string, sensitive: true}", 1)).Want(ok)
	secret := modeltest.Use("refund_order", `{"orderId":"SECRET-1","amount":5}`)
	d.Model.Script(secret)
	chat.Send(apitest.Tap(chat.Say("Please refund SECRET-1").MustCard(), true))
	operator, product := d.Operator(), d.As(accounts.Product)
	save := dashboardtest.App + "conversations/" + d.Audit(audit.Call)[0].Conversation.String() + "/scenario"
	operator.Submit(save).Want(ok, "Please refund [masked]", "tap: approve", "amount: 5", "orders.refund").Lacks("SECRET")
	var list struct {
		Scenarios []scenario.Stored `json:"scenarios"`
	}
	d.Admin("GET", apitest.App+"/scenarios", nil).Decode(&list)
	own := page + "/scenario?id=" + list.Scenarios[0].ID.String()
	product.Get(own).Want(404)
	d.Do("GET", apitest.App+"/scenarios", d.Credentials.PublishKey, nil).Want(ok, `"scenarios":[]`)

	d.Model.Script(refund)
	operator.Post(page+"/scenarios").Want(ok, "1 of 1 passed")
	operator.Submit(instructions, "text", "Refuse.")
	d.Model.Script(modeltest.Say("No."), refund)
	operator.Post(page+"/scenarios", "draft", "on").Want(ok, "0 of 1 passed", "Fails only on your draft")
	if rows := d.Rows(); strings.Contains(rows["threads"], "scenario-") || strings.Contains(rows["audit"], "scenario-") {
		t.Error("a trial was kept")
	}

	const source = "name: Kept\nsay: hi\nreply: {lacks: [sorry]}"
	operator.Post(own, "version", "1", "source", "name: a\nsay: hi\nexpect: [nothing]").Want(422, "not a published action")
	operator.Post(own, "version", "7", "source", source).Want(409, "Kept", "Please refund")
	operator.Submit(own, "version", "1", "source", source, "detach", "on")
	operator.Submit(save)
	chat.Do("DELETE", "/threads/"+chat.Thread, nil).Want(204)
	product.Get(own).Want(ok, "sorry")
	if rows := d.Rows()["scenarios"]; strings.Contains(rows, "Please refund") {
		t.Error(rows)
	}
}

func TestTheListSeparatesSuggestionsAndMarksACutText(t *testing.T) {
	d, _ := start(t)
	reword(d, `{"greeting":"Ahoy","suggestions":"Late orders\nRefunds","instructions":"`+strings.Repeat("Be brief. ", 20)+`"}`).Want(ok)
	d.As(accounts.Viewer).Get(page).Want(ok, "<bdi>Ahoy</bdi>", "<bdi>Late orders / Refunds</bdi>", "Be brief.…</bdi>")
}
