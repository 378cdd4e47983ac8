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

func TestDecisionsAndTrialsTakeALevelRolesAndAnAssistant(t *testing.T) {
	in, ada := startWithLevels(t)
	post := func(route string, request any) *apitest.Response {
		return in.Do("POST", apitest.App+route, in.Credentials.PublishKey, request)
	}
	post("/decisions", `{}`).Want(200, `"user":-1`, `"reason":"no_level"`).Lacks(`"run"`)
	post("/decisions", `{"roles":["guest"]}`).Want(200, "assistant_out_of_reach").Lacks(`"run"`)
	post("/decisions", `{"level":"admin","assistant":"finder"}`).Want(200, `"find_orders","outcome":"run"`, `"add_note","outcome":"deny","reason":"not_this_assistants"`)
	post("/decisions", `{"level":45}`).Want(200, `"export","outcome":"deny","reason":"level_too_low"`)
	post("/decisions", apitest.Input{"token": ada.Token()}).Want(200, `"assistant":"helper"`, `"export","outcome":"tap","reason":"step_up_required"`)
	post("/decisions", apitest.Input{"token": ada.Token(), "level": 0}).Want(http.StatusUnprocessableEntity, "not both")
	post("/decisions", `{"level":101}`).Want(http.StatusUnprocessableEntity, "level_invalid")
	post("/decisions", `{"assistant":"gone"}`).Want(http.StatusNotFound, "assistant_not_found")

	post("/trials", `{"user":{"sub":"bo"},"text":"export"}`).Want(http.StatusForbidden, "no_level")
	in.Model.Script(propose(export), propose(export))
	post("/trials", `{"user":{"sub":"bo","level":"admin"},"text":"export"}`).Want(200, "step_up_required")
	post("/trials", `{"user":{"sub":"bo","level":60},"assistant":"boss","text":"export"}`).Want(200, `"simulated":true`).Lacks("step_up_required")
}
