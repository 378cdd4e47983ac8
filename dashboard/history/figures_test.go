package history_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/dashboard/dashboardtest"
	"github.com/sayso-dev/sayso/internal/accounts"
)

func TestAnAbandonedCardIsNotApprovedAndAQuestionIsNoCard(t *testing.T) {
	t.Parallel()
	d := dashboardtest.New(t)
	d.Publish("assistants: [{name: helper, level: member}]\nspeakers: {member: {everyone: true}}\nactions: [{name: refund, risk: high, level: member}]")
	ask := func(user, action, arguments string) (*apitest.Chat, *apitest.Card) {
		chat := d.Chat(user)
		d.Model.Script(propose(action, arguments))
		return chat, chat.Say("Please").MustCard()
	}
	const question = `{"question":"Which?","choices":["A","B"]}`
	ada, card := ask("ada", "refund", `{}`)
	ada.Send(apitest.Tap(card, true))
	bob, card := ask("bob", "sayso_ask_user", question)
	bob.Send(apitest.Resolve(card, apitest.Input{"choice": "A"}))
	ask("cy", "refund", `{}`)
	ask("di", "sayso_ask_user", question)
	d.Advance(time.Hour)
	d.RunJobs()
	d.Reader().Get(app).Want(http.StatusOK, "<dt>Cards approved</dt><dd>50%</dd>", `aria-label="Cards: 2.`)
}

func TestVersionsAndTheAuditCountAPublishAlike(t *testing.T) {
	t.Parallel()
	viewer := dashboardtest.New(t).As(accounts.Viewer)
	counts := find(t, viewer.Get(app+"registry/versions"), `"What changed">([^<]+)`)
	viewer.Get(app+"audit").Want(http.StatusOK, "Published version 1: "+strings.TrimSpace(counts)+".")
}
