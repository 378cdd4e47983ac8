package api_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/internal/grants"
	"github.com/sayso-dev/sayso/internal/model/modeltest"
)

func TestAColleaguesAnswerIsRecordedAsTheirs(t *testing.T) {
	in, join := startShared(t)
	ada, olga := join("ada"), join("olga")
	lastResult := func() string { return lastRequest(in).Messages[len(lastRequest(in).Messages)-1].Content }
	declines := func(sub string) int {
		log, err := grants.ActivityOf(t.Context(), in.DB, grants.Holder{App: "shop", Org: "acme", Sub: sub}, grants.ActivityQuery{Most: 10}, in.Now())
		same(t, "error", err, nil)
		return len(log)
	}

	run := olga.Send(apitest.Tap(proposes(in, ada, refund), false))
	has(t, run.Results[0], `"status":"declined"`, `"answeredBy":{"sub":"olga","name":"OLGA"`)
	has(t, lastResult(), "Someone other than the person who asked declined", `"answeredBy":"OLGA"`)
	same(t, "declines in the logs that briefs read", [2]int{declines("ada"), declines("olga")}, [2]int{0, 1})

	ada.Send(apitest.Tap(proposes(in, ada, refund), false))
	lacks(t, lastResult(), "Someone other", "answeredBy")
	same(t, "her own declines", declines("ada"), 1)

	has(t, olga.Send(apitest.Tap(proposes(in, ada, refund), true)).Results[0], `"status":"approved"`, "OLGA")
	question := proposes(in, ada, modeltest.Call{Name: "sayso_ask_user", Arguments: `{"question":"Which?","choices":["A","B"]}`})
	olga.Send(apitest.Resolve(question, apitest.Input{"choice": "A"}))
	has(t, lastResult(), `"answeredBy":"OLGA"`)

	// A yes that was not enough did not close the card.
	card := proposes(in, ada, refund)
	olga.Send(apitest.Words("yes"), apitest.About(card))
	same(t, "a withdrawn card", ada.Say("find the late orders").Results[0], `{"status":"withdrawn"}`)
	same(t, "cards that name her", strings.Count(ada.Do("GET", "/threads/team", nil).Body, `answeredBy\":{\"sub\":\"olga`), 3)
}

func TestErasureTakesTheNameOffACardThatSomeoneOnlyAnswered(t *testing.T) {
	in, join := startShared(t)
	ada := join("ada")
	join("olga").Send(apitest.Tap(proposes(in, ada, refund), false))
	in.Admin("POST", apitest.App+"/users/erase", `{"org":"acme","sub":"olga"}`).Want(http.StatusOK)
	ada.Do("GET", "/threads/team", nil).Want(http.StatusOK, "declined").Lacks("olga", "OLGA")
	for _, rows := range in.Rows() {
		lacks(t, rows, "OLGA")
	}
}

func TestACardSaysThatApprovingItTakesAPermission(t *testing.T) {
	in, join := startShared(t)
	const guarded = "actions: [{name: refund_order, risk: high, permissions: [orders.refund]"
	call := modeltest.Call{Name: "refund_order", Arguments: "{}"}
	in.Publish(guarded + "}]")
	same(t, "with no levels", proposes(in, join("ada"), call).Metadata.Approvers, "Who can approve: anyone with permission for this action")
	in.Publish(guarded + ", level: member}]\nassistants: [{name: helper, level: member}]\nspeakers: {member: {users: [acme/ada]}}")
	same(t, "with levels", proposes(in, join("ada"), call).Metadata.Approvers, "Who can approve: writer and above, with permission for this action")
}

func TestSpeakingOverAColleaguesReplyDoesNotStopIt(t *testing.T) {
	in, join := startShared(t)
	in.Model.Script(modeltest.Reply{Text: "Thinking", Hold: make(chan struct{})})
	run := join("max").Start(apitest.Words("go")).UntilText("Thinking")
	const interrupt = "/threads/team/stop?keepCard=true"
	join("olga").Do("POST", interrupt, nil).Want(http.StatusForbidden, "not_your_run")
	join("olga").Do("GET", "/threads/team", nil).Want(http.StatusOK, `"busy":true`)
	join("max").Do("POST", interrupt, nil).Want(http.StatusNoContent)
	same(t, "outcome", run.Finish().Outcome, "cancelled")
}
