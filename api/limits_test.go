package api_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/model/modeltest"
	"github.com/sayso-dev/sayso/internal/node"
	"github.com/sayso-dev/sayso/session"
)

func TestBudgetsHoldOverAllNodesUntilTheNextDay(t *testing.T) {
	t.Parallel()
	// After ada of acme has spent the budget: may she, her colleague, and a user of another org go on?
	for budget, mayGoOn := range map[string][3]bool{"userBudget": {false, true, true}, "orgBudget": {false, false, true}, "appBudget": {}} {
		t.Run(budget, func(t *testing.T) {
			in, ada := start(t)
			in.Admin("PATCH", apitest.App, map[string]int{budget: 1}).Want(200)
			ada.User.Org = "acme"
			in.Model.Script(propose(find))
			same(t, "a turn that crosses the limit", ada.Say("find").Outcome, "budget_spent")
			same(t, "model requests", len(in.Model.Requests()), 1)

			elsewhere := in.AddNode(in.DatabaseURL)
			for i, user := range [][2]string{{"acme", "ada"}, {"acme", "bob"}, {"other", "ada"}} {
				chat := in.Chat(user[1]).On(elsewhere)
				chat.User.Org = user[0]
				response := chat.Do("POST", "/agent", chat.Body(apitest.Words("hello")))
				if mayGoOn[i] {
					response.Want(200)
				} else {
					response.Want(http.StatusTooManyRequests, "budget_spent")
				}
			}
			in.Advance(24 * time.Hour)
			same(t, "the next day", ada.Say("hello").Outcome, "success")
		})
	}
}

func TestAnAppsRunsAtOnceAreLimited(t *testing.T) {
	t.Parallel()
	in := apitest.New(t, func(config *node.Config) { config.RunsPerApp = 1 })
	in.Model.Script(modeltest.Reply{Text: "Thinking", Hold: make(chan struct{})})
	in.Chat("ada").Start(apitest.Words("go")).UntilText("Thinking")
	bob := in.Chat("bob")
	bob.Do("POST", "/agent", bob.Body(apitest.Words("go"))).Want(http.StatusServiceUnavailable, "too_many_runs")
	bob.Do("GET", "/threads", nil).Want(200, `"threads":[]`)
}

func TestARunRidesOutLostConnectionsToPostgres(t *testing.T) {
	in, chat := start(t)
	arrived := in.Backend.Hold()
	in.Model.Script(propose(note))
	run := chat.Start(apitest.Words("go"))
	<-arrived
	_, err := in.AddNode(in.DatabaseURL).DB.Pool.Exec(t.Context(),
		"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()")
	same(t, "error", err, nil)
	in.Backend.Release()
	same(t, "text", run.Finish().Text, "OK.")
	lines(t, "history", history(t, in), "user: go", "add_note succeeded")
}

func TestSensitiveArgumentsAreMaskedForAllButThePersonAndTheBackend(t *testing.T) {
	in, chat := start(t)
	in.Publish(`
actions:
  - name: pay
    summary: Pay {iban}
    parameters:
      properties:
        iban: {type: string, sensitive: true}
        cards: {type: array, items: {$ref: "#/$defs/card"}}
      $defs: {card: {properties: {pin: {type: integer, sensitive: true}, label: {type: string}}}}`)
	const arguments = `{"cards":[{"label":"work","pin":90817}],"iban":"DE89370400"}`
	in.Backend.Script(apitest.Answer(http.StatusOK, `{"result":{"paid":"to DE89370400"}}`))
	in.Model.Script(modeltest.Use("pay", `{"iban":"DE89370400`), modeltest.Use("pay", `{"iban":89370400}`), modeltest.Use("pay", arguments))
	card := chat.Say("pay DE89370400").MustCard()
	same(t, "the person's card", card.Metadata.Summary, "Pay DE89370400")
	chat.Send(apitest.Tap(card, true))
	lines(t, "deliveries", in.Backend.Log(), "pay "+arguments+" tap")

	in.Admin("GET", apitest.App+"/audit", nil).Want(200, "Pay [masked]", "work").Lacks("89370400", "90817")
	app, _ := in.Apps.Get(t.Context(), "shop")
	timeline, err := in.Sessions.Timeline(t.Context(), app, in.Audit(audit.Call)[0].Conversation, "reader", session.Place{})
	same(t, "error", err, nil)
	var shown strings.Builder
	for _, moment := range timeline.Moments {
		shown.WriteString(moment.Text)
		for _, call := range moment.Calls {
			shown.WriteString(call.Arguments + string(call.Result))
		}
	}
	has(t, shown.String(), "pay [masked]", "to [masked]")
	lacks(t, timeline.Title+shown.String(), "89370400", "90817")
}
