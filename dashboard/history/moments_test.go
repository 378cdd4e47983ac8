package history_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/dashboard/dashboardtest"
	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/model/modeltest"
)

func TestATimelineShowsSpeakersTasksQuestionsAndDirectCalls(t *testing.T) {
	t.Parallel()
	d := dashboardtest.New(t)
	d.Publish(`
assistants: [{name: helper, level: 40}, {name: boss, level: 60, actions: []}]
speakers: {admin: {users: [ada]}}
actions: [{name: find, risk: low, level: 0}]`)
	ada := d.Chat("ada")
	ada.User.Name, ada.User.SharedThreads = hostile, []string{ada.Thread}
	d.Model.Script(
		propose("sayso_ask_assistant", `{"assistant":"boss","task":"Count them"}`), propose("find", `{}`), modeltest.Say("I cannot."),
		propose("sayso_ask_user", `{"question":"Which one?","choices":["Red","Blue"]}`),
	)
	ada.Send(apitest.Resolve(ada.Say("ask the boss").MustCard(), apitest.Input{"choice": "Blue"}))
	ada.Do("POST", "/calls", apitest.Input{"action": "find", "threadId": ada.Thread}).Want(200)

	reader := d.Reader()
	reader.Get(app+"conversations").Want(200, "Shared thread")
	reader.Get(app+"conversations/"+d.Audit(audit.Call)[0].Conversation.String()).Want(200,
		"Shared thread", "&lt;img src=x", ">Admin</span>", "Task for boss", "Assistant boss", "In a task", "not among this assistant&#39;s",
		"Put a question to the user.", "Red · Blue", "Answered by ada.", "<bdi>Blue</bdi>", "in a direct call", "with no model",
	).Lacks(hostile)
}

func TestATimelineNamesOnlyTheUsesOfTheCacheThatARequestMade(t *testing.T) {
	t.Parallel()
	d := dashboardtest.New(t)
	d.Publish(`actions: [{name: find, risk: low}]`)
	written, both, read := propose("find", `{}`), propose("find", `{"again":true}`), modeltest.Say("Found.")
	written.CacheWritten, both.Cached, both.CacheWritten, read.Cached = 4, 4, 2, 6
	d.Model.Script(written, both, read)
	d.Chat("ada").Say("find it")

	reader := d.Reader()
	reader.Get(find(t, reader.Get(app+"conversations"), conversationLink)).Want(http.StatusOK,
		"(4 written to the cache)", "(4 read from the cache, 2 written to it)", "(6 read from the cache)")
}

func TestABackendsRefusalReadsAsSentencesWithOneStatus(t *testing.T) {
	t.Parallel()
	d := dashboardtest.New(t)
	d.Publish(`actions: [{name: refund, risk: low}]`)
	d.Backend.Script(apitest.Answer(http.StatusUnprocessableEntity, `{"error":{"code":"too_large","message":"Too much."}}`))
	d.Chat("ada").Do("POST", "/calls", `{"action":"refund"}`).Want(http.StatusOK)
	d.Reader().Get(app+"audit").Want(http.StatusOK, "Reason: too_large. The backend answered 422", "Took ").Lacks("HTTP 422")
}

func TestATimelineDrawsABuiltInsCardAsTheWidgetDoes(t *testing.T) {
	t.Parallel()
	d := dashboardtest.New(t)
	d.Admin("PATCH", apitest.App, apitest.Input{"webhookUrl": apitest.Origin + "/events", "helpDesk": true}).Want(http.StatusOK)
	d.Model.Script(propose("sayso_escalate", `{"summary":"The order is locked."}`))
	d.Chat("ada").Say("a human, please").MustCard()

	page := d.Reader().Get(app + "conversations/" + d.Audit(audit.Call)[0].Conversation.String()).Want(http.StatusOK)
	if shown := strings.Count(page.Body, "<dt>Summary</dt>"); shown != 1 {
		t.Errorf("the card has its summary %d times, want once", shown)
	}
}
