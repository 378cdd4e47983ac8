package helpdesk_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	standard "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/dashboard/dashboardtest"
	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/helpdesk"
	"github.com/sayso-dev/sayso/internal/model/modeltest"
	"github.com/sayso-dev/sayso/internal/postgres/pgtest"
	"github.com/sayso-dev/sayso/internal/sentence"
	"github.com/sayso-dev/sayso/risk"
)

const (
	escalate = "sayso_escalate"
	answered = `{"reference":"HD-7","link":"https://help.example/7"}`
	told     = "The help desk has your request. Your reference is HD-7. Follow it at https://help.example/7"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

type event struct {
	ID   string `json:"id"`
	Sub  string `json:"sub"`
	Data struct {
		Conversation string `json:"conversation"`
		URL          string `json:"transcriptUrl"`
		Key          string `json:"transcriptKey"`
	} `json:"data"`
	raw string
}

// desk is an install whose webhook checks each signature, and gives the answers that a test queues.
type desk struct {
	*apitest.Install
	t       *testing.T
	webhook *httptest.Server
	events  chan event
	answers chan http.HandlerFunc
}

func start(t *testing.T) *desk {
	t.Helper()
	t.Parallel()
	d := &desk{Install: apitest.New(t), t: t, events: make(chan event, 10), answers: make(chan http.HandlerFunc, 10)}
	signer, err := standard.NewWebhook(d.Credentials.SigningSecret)
	if err != nil {
		t.Fatal(err)
	}
	d.webhook = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		got := event{raw: string(body)}
		if signer.Verify(body, r.Header) != nil || json.Unmarshal(body, &got) != nil || got.ID != r.Header.Get("webhook-id") {
			t.Errorf("the event is not signed under its id: %s", body)
		}
		d.events <- got
		select {
		case answer := <-d.answers:
			answer(w, r)
		default:
			_, _ = io.WriteString(w, answered)
		}
	}))
	t.Cleanup(d.webhook.Close)
	d.Admin("PATCH", apitest.App, apitest.Input{"webhookUrl": d.webhook.URL, "helpDesk": true}).Want(200)
	return d
}

func (d *desk) ask(chat *apitest.Chat, summary string) *apitest.Run {
	d.Model.Script(modeltest.Use(escalate, `{"summary":"`+summary+`"}`))
	return chat.Say("a human, please")
}

// tap asks for a person and confirms, and returns what the user is then told.
func (d *desk) tap(chat *apitest.Chat) string {
	return chat.Send(apitest.Tap(d.ask(chat, "Needs help.").MustCard(), true)).Text
}

// sent returns the one event that has arrived since the last.
func (d *desk) sent() event {
	d.t.Helper()
	if len(d.events) != 1 {
		d.t.Fatalf("the webhook got %d events, want 1", len(d.events))
	}
	return <-d.events
}

func (d *desk) wantNothingSent() {
	d.t.Helper()
	if len(d.events) > 0 {
		d.t.Fatalf("the webhook got %s", (<-d.events).raw)
	}
}

func (d *desk) fetch(e event) *apitest.Response {
	return d.Do("GET", strings.TrimPrefix(e.Data.URL, d.URL), e.Data.Key, nil)
}

func inTeam(chat *apitest.Chat) *apitest.Chat {
	chat.Thread, chat.User.Org, chat.User.SharedThreads = "team", "acme", []string{"team"}
	return chat
}

func TestATapSharesTheMaskedConversationUpToThatTap(t *testing.T) {
	d := start(t)
	d.Publish(apitest.Manifest + "  - {name: set_pin, risk: low, parameters: {properties: {pin: {type: string, sensitive: true}}}}\n")
	chat := d.Chat("ada")
	d.Backend.Script(apitest.Answer(http.StatusConflict, `{"error":{"code":"weak","message":"walnut77 is weak."}}`))
	d.Model.Script(modeltest.Use("set_pin", `{"pin":"walnut77"}`), modeltest.Say("I could not set walnut77."))
	chat.Say("make my PIN walnut77")

	card := d.ask(chat, "Cannot set walnut77.").MustCard()
	face := card.Metadata.Face
	showsSummary := face.Fields[0].Preview && face.Fields[0].Value == "Cannot set walnut77."
	if face.Needs != risk.Tap || face.Summary != sentence.Escalate.In("en") || !showsSummary {
		t.Errorf("the card is %+v", face)
	}
	chat.Send(apitest.Words("yes"), apitest.About(card))
	d.wantNothingSent()
	if run := chat.Send(apitest.Tap(card, true)); run.Text != told {
		t.Errorf("the user is told %q", run.Text)
	}
	chat.Send(apitest.Tap(card, true))
	sent := d.sent()
	if sent.Sub != "ada" || strings.Contains(sent.raw, "Cannot") || strings.Contains(sent.raw, "human") {
		t.Errorf("the event is %s", sent.raw)
	}
	if run := chat.Say("something for later"); run.Text != "OK." {
		t.Errorf("the thread does not go on:\n%s", run.Raw)
	}

	var got helpdesk.Escalation
	d.fetch(sent).Want(200).Lacks("walnut77").Decode(&got)
	lines := []string{got.Summary}
	for _, line := range got.Transcript {
		lines = append(lines, strings.TrimSpace(fmt.Sprintln(line.Role, line.Text, line.Status, string(line.Arguments), line.Error)))
	}
	want := []string{
		"Cannot set [masked].",
		"user make my PIN [masked]",
		`call set_pin failed {"pin":"[masked]"} [masked] is weak.`,
		"assistant I could not set [masked].",
		"user a human, please",
		"user yes",
		"assistant " + sentence.TapNeeded.In("en"),
	}
	if diff := cmp.Diff(want, lines); diff != "" {
		t.Error(diff)
	}

	if reads := d.Audit(audit.Read); len(reads) != 1 || reads[0].Actor != "help desk" || reads[0].Conversation.String() != sent.Data.Conversation {
		t.Errorf("the audited readings are %+v", reads)
	}
	d.Admin("GET", apitest.App+"/audit", nil).Want(200, "Cannot set [masked].").Lacks("walnut77")
	d.Admin("GET", apitest.App+"/events", nil).Want(200, sent.ID, "escalation.requested", "delivered")
	for table, rows := range d.Rows() {
		if strings.Contains(rows, sent.Data.Key) {
			t.Errorf("the key is stored in %s", table)
		}
	}
	operator := dashboardtest.Over(t, d.Install).Operator()
	operator.Get("/apps/shop/conversations/"+sent.Data.Conversation).Want(200, escalate, "HD-7", "The help desk fetched")
}

func TestTheTranscriptHasACallThatStoppedAtItsCard(t *testing.T) {
	d := start(t)
	d.Publish(apitest.Manifest + "  - {name: set_pin, risk: high, parameters: {properties: {pin: {type: string, sensitive: true}}}}\n")
	chat := d.Chat("ada")
	for _, approves := range []bool{false, true} {
		d.Model.Script(modeltest.Use("set_pin", `{"pin":"walnut77"}`))
		chat.Send(apitest.Tap(chat.Say("change my PIN").MustCard(), approves))
	}
	d.tap(chat)

	var got helpdesk.Escalation
	d.fetch(d.sent()).Want(200).Lacks("walnut77").Decode(&got)
	var calls []string
	for _, line := range got.Transcript {
		if line.Role == "call" {
			calls = append(calls, strings.TrimSpace(fmt.Sprintln(line.Action, line.Status, string(line.Arguments), line.Error)))
		}
	}
	if diff := cmp.Diff([]string{`set_pin declined {"pin":"[masked]"}`, `set_pin succeeded {"pin":"[masked]"}`}, calls); diff != "" {
		t.Error(diff)
	}
}

func TestTheHelpDeskMayFetchBeforeItAnswers(t *testing.T) {
	d := start(t)
	d.answers <- func(w http.ResponseWriter, r *http.Request) {
		fetched, err := d.fetchStatus(r, <-d.events)
		_, _ = fmt.Fprintf(w, `{"reference":"%d %v"}`, fetched, err == nil)
	}
	if said := d.tap(d.Chat("ada")); !strings.HasSuffix(said, "Your reference is 200 true.") {
		t.Errorf("the user is told %q", said)
	}
}

// fetchStatus is fetch for a handler, which may not end the test.
func (d *desk) fetchStatus(during *http.Request, e event) (int, error) {
	request, err := http.NewRequestWithContext(during.Context(), http.MethodGet, e.Data.URL, nil)
	if err != nil {
		return 0, err
	}
	request.Header.Set("Authorization", "Bearer "+e.Data.Key)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	return response.StatusCode, response.Body.Close()
}

func TestTheTranscriptHasOnlyWhatItsUserMaySee(t *testing.T) {
	d := start(t)
	ada, bob := inTeam(d.Chat("ada")), inTeam(d.Chat("bob"))
	ada.User.Permissions = nil
	d.Model.Script(modeltest.Use("find_orders", `{}`), modeltest.Use("add_note", `{"text":"pecan"}`), modeltest.Say("It is a pecan."))
	bob.Say("what did they order?")
	d.Model.Script(modeltest.Use("find_orders", `{}`), modeltest.Use("expedite", `{"orderId":"pecan"}`))
	bob.Send(apitest.Tap(bob.Say("hurry it").MustCard(), false))
	d.tap(ada)
	adas := d.sent()
	d.fetch(adas).Want(200, "what did they order?", `"sub":"bob"`, `"status":"declined","hidden":true`).Lacks("pecan")
	d.tap(bob)
	bobs := d.sent()
	d.fetch(bobs).Want(200, "It is a pecan.", `{"text":"pecan"}`, `{"orderId":"pecan"}`, "a human, please")

	d.Admin("POST", apitest.App+"/users/erase", apitest.Input{"org": "acme", "sub": "ada"}).Want(200)
	d.fetch(adas).Want(http.StatusNotFound)
	d.fetch(bobs).Want(200).Lacks(`"ada"`, "HD-7")
}

func TestAKeyOpensOneTranscriptUntilThatEnds(t *testing.T) {
	d := start(t)
	chat := d.Chat("ada")
	d.tap(chat)
	deleted := d.sent()
	chat.Do("DELETE", "/threads/"+chat.Thread, nil).Want(http.StatusNoContent)
	d.fetch(deleted).Want(http.StatusNotFound, "thread_not_found")
	// A new thread under the same id is not the one that was shared.
	d.tap(chat)
	sent := d.sent()
	d.fetch(deleted).Want(http.StatusNotFound)
	d.fetch(sent).Want(200)

	for _, key := range []string{"", "no key", sent.Data.Key[4:], apitest.AdminKey, chat.Token()} {
		d.Do("GET", apitest.App+"/transcript", key, nil).Want(http.StatusUnauthorized, "transcriptKey")
	}
	d.Admin("POST", "/v1/apps", apitest.Input{"id": "other", "webhookUrl": d.webhook.URL, "helpDesk": true}).Want(http.StatusCreated)
	d.Do("GET", "/v1/apps/other/transcript", sent.Data.Key, nil).Want(http.StatusUnauthorized)
	d.Do("GET", apitest.App+"/conversations", sent.Data.Key, nil).Want(http.StatusUnauthorized)

	d.Admin("PATCH", apitest.App, `{"helpDesk":false}`).Want(200)
	d.fetch(sent).Want(http.StatusForbidden, "help_desk_off")
	d.Admin("PATCH", apitest.App, `{"helpDesk":true}`).Want(200)
	d.Advance(helpdesk.Lifetime - time.Minute)
	d.fetch(sent).Want(200)
	d.Advance(time.Minute)
	d.fetch(sent).Want(http.StatusUnauthorized, "key_expired")
}

func TestAskingAgainMakesNoSecondTicket(t *testing.T) {
	d := start(t)
	chat := d.Chat("ada")
	hangUp := func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	var ids []string
	for _, step := range []struct {
		answer http.HandlerFunc
		says   sentence.Key
	}{
		{hangUp, sentence.EscalationUnknown},
		{apitest.Answer(http.StatusBadGateway, ""), sentence.EscalationUnknown},
		{apitest.Answer(http.StatusNotFound, ""), sentence.EscalationFailed},
		{apitest.Answer(http.StatusNoContent, ""), sentence.Escalated},
	} {
		d.answers <- step.answer
		if said := d.tap(chat); said != step.says.In("en") {
			t.Errorf("the user is told %q, want %s", said, step.says)
		}
		ids = append(ids, d.sent().ID)
	}
	if len(slices.Compact(slices.Clone(ids))) != 1 {
		t.Errorf("one request had the ids %q", ids)
	}
	d.Admin("GET", apitest.App+"/events", nil).Want(200, `"status":"delivered","attempts":4`)

	if run := d.ask(chat, "Once more."); run.Card != nil {
		t.Error("a request that the help desk has got a card again")
	}
	d.wantNothingSent()
	d.Advance(helpdesk.Lifetime)
	if said := d.tap(chat); said != told || d.sent().ID == ids[0] {
		t.Errorf("the next day's request is no new one: %q", said)
	}

	d.webhook.Close()
	if said := d.tap(d.Chat("bob")); said != sentence.EscalationFailed.In("en") {
		t.Errorf("with the help desk down, the user is told %q", said)
	}
}

func TestTheEventSaysWhatWasLeftOutOfAnAnswer(t *testing.T) {
	d := start(t)
	d.tap(d.Chat("ada"))
	d.answers <- apitest.Answer(http.StatusOK, "{}")
	d.tap(d.Chat("bob"))
	d.Admin("GET", apitest.App+"/events", nil).Want(200, "delivered").Lacks("failure")
	for i, c := range []struct{ answer, problem string }{
		{`{"reference":"case:7"}`, "the reference was left out"},
		{`{"reference":7,"link":"/tickets/7"}`, "the link was left out"},
		{`<html>`, "no JSON object"},
	} {
		d.answers <- apitest.Answer(http.StatusOK, c.answer)
		d.tap(d.Chat(fmt.Sprint("user", i)))
		d.Admin("GET", apitest.App+"/events", nil).Want(200, c.problem).Lacks(`"failed"`)
	}
}

func TestTheCardIsInTheUsersLanguage(t *testing.T) {
	d := start(t)
	d.Model.Script(modeltest.Use(escalate, `{"summary":"Hilfe"}`))
	inGerman := apitest.Input{"forwardedProps": apitest.Input{"sayso": apitest.Input{"locale": "de"}}}
	card := d.Chat("ada").Send(apitest.Words("ein Mensch, bitte"), inGerman).MustCard()
	if title := card.Metadata.Title; title != "Mit einem Menschen sprechen" {
		t.Errorf("the card's title is %q", title)
	}
}

func TestTwoCallsInOneReplyMakeOneTicket(t *testing.T) {
	d := start(t)
	chat := d.Chat("ada")
	d.Model.Script(modeltest.Reply{Calls: []modeltest.Call{{Name: escalate, Arguments: `{"summary":"A"}`}, {Name: escalate, Arguments: `{"summary":"B"}`}}})
	if run := chat.Send(apitest.Tap(chat.Say("a human").MustCard(), true)); run.Card != nil || run.Text != told {
		t.Errorf("the turn goes on:\n%s", run.Raw)
	}
	d.sent()
}

func TestAPageCanOfferItWithNoModel(t *testing.T) {
	d := start(t)
	chat := d.Chat("ada")
	chat.Say("my parcel is lost")
	var call struct {
		Card apitest.Card `json:"card"`
	}
	chat.Do("POST", "/calls", apitest.Input{"action": escalate, "threadId": chat.Thread, "arguments": apitest.Input{"summary": "Pressed Help."}}).Want(200).Decode(&call)
	d.wantNothingSent()
	if run := chat.Send(apitest.Tap(&call.Card, true)); run.Text != told {
		t.Errorf("the user is told %q", run.Text)
	}
	d.fetch(d.sent()).Want(200, "Pressed Help.", "my parcel is lost")
}

func TestNothingIsSentOnADeclineInATrialOrWhenSwitchedOff(t *testing.T) {
	d := start(t)
	chat := d.Chat("ada")
	chat.Send(apitest.Tap(d.ask(chat, "Declined.").MustCard(), false))

	d.Model.Script(modeltest.Use(escalate, `{"summary":"Tried."}`))
	var tried struct {
		Thread string `json:"thread"`
		Card   struct {
			ID string `json:"id"`
		} `json:"card"`
	}
	trial := apitest.Input{"user": apitest.Input{"sub": "ada"}, "text": "a human"}
	d.Admin("POST", apitest.App+"/trials", trial).Want(200).Decode(&tried)
	trial["text"], trial["thread"], trial["card"], trial["approved"] = "", tried.Thread, tried.Card.ID, true
	d.Admin("POST", apitest.App+"/trials", trial).Want(200, `"simulated":true`)

	open := d.ask(chat, "Too late.").MustCard()
	d.Admin("PATCH", apitest.App, `{"webhookUrl":""}`).Want(http.StatusUnprocessableEntity, "helpDesk", "webhookUrl")
	operator := dashboardtest.Over(t, d.Install).Operator()
	operator.Submit("/apps/shop/settings/webhook", "webhookUrl", d.webhook.URL)
	chat.Send(apitest.Tap(open, true))
	d.wantNothingSent()
	chat.Say("hello")
	requests := d.Model.Requests()
	if offered := requests[len(requests)-1].Tools; slices.Contains(offered, escalate) {
		t.Errorf("the model is offered %q", offered)
	}
	operator.Submit("/apps/shop/settings/webhook", "webhookUrl", d.webhook.URL, "helpDesk", "on")
	if said := d.tap(d.Chat("bob")); said != told {
		t.Errorf("once switched on, the user is told %q", said)
	}
}
