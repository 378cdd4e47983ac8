package api_test

import (
	"net/http"
	"testing"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/internal/model/modeltest"
)

func TestDecisionsAreExplained(t *testing.T) {
	in, chat := start(t)
	in.Override("add_note", `{"enabled":false}`)
	explain := func(request any) *apitest.Response {
		return in.Do("POST", apitest.App+"/decisions", in.Credentials.PublishKey, request)
	}
	explain(`{"permissions":["orders.read","orders.write"]}`).Want(200,
		`"find_orders","outcome":"run"`, `"add_note","outcome":"deny","reason":"disabled"`, `"expedite","outcome":"confirm"`,
		`"refund_order","outcome":"deny","reason":"missing_permission","explanation":"The user lacks the permission orders.refund."`)
	token := chat.Token()
	explain(apitest.Input{"token": token}).Want(200, `"refund_order","outcome":"tap"`).Lacks(token)
	explain(apitest.Input{"token": token[:len(token)-8] + "AAAAAAAA"}).Want(http.StatusUnprocessableEntity, "token_signature")
	explain(apitest.Input{"token": token, "permissions": []string{"x"}}).Want(http.StatusUnprocessableEntity, "not both")
}

func TestATrialPassesTheGateAndReachesNoBackend(t *testing.T) {
	in, chat := start(t)
	user := apitest.Input{"sub": "ada", "permissions": []string{"orders.read", "orders.refund"}}
	try := func(request apitest.Input) *apitest.Response {
		request["user"] = user
		return in.Do("POST", apitest.App+"/trials", in.Credentials.PublishKey, request)
	}
	var trial struct {
		Thread string `json:"thread"`
		Card   struct {
			ID string `json:"id"`
		} `json:"card"`
	}
	in.Model.Script(propose(find, expedite, refund), modeltest.Reply{Text: "All done."})
	try(apitest.Input{"text": "do it"}).Want(200, `"simulated":true`, "lacks the permission orders.write", "Refund 42.1 on order A-17").Decode(&trial)

	try(apitest.Input{"thread": trial.Thread, "approved": true}).Want(http.StatusUnprocessableEntity, "trial_invalid")
	try(apitest.Input{"thread": trial.Thread, "card": trial.Card.ID, "text": "yes"}).Want(200, `"card":{"id":"`+trial.Card.ID).Lacks("All done.")
	try(apitest.Input{"thread": trial.Thread, "card": trial.Card.ID, "approved": true, "results": apitest.Input{"refund_order": apitest.Input{"left": 7}}}).
		Want(200, `"method":"tap"`, `{"left":7}`, "All done.").Lacks(`"card":{"id"`)

	lines(t, "deliveries", in.Backend.Log())
	lines(t, "audited calls", in.CallLog())
	chat.Do("GET", "/threads/"+trial.Thread, nil).Want(http.StatusNotFound)
}
