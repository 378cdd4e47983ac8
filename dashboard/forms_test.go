package dashboard_test

import (
	"net/http"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/internal/accounts"
)

const (
	settingsSeen = `name="seen" value="(\{[^"]*)`
	pauseSeen    = `name="seen" value="([^"]*)`
)

func TestAStaleSettingsFormUndoesNothing(t *testing.T) {
	d := start(t)
	developer := d.As(accounts.Developer)
	const budgets = app + "settings/budgets"
	seen := find(t, developer.Get(budgets), settingsSeen)
	d.Admin("PATCH", apitest.App, `{"appBudget":9000,"userBudget":70,"threadDays":30}`).Want(http.StatusOK)

	conflict := developer.Post(budgets, "seen", seen, "appBudget", "0", "orgBudget", "500", "userBudget", "2000000").
		Want(http.StatusConflict, "“Budget for the whole app” was set to 9000.",
			`name="appBudget" value="9000"`, `name="orgBudget" value="500"`, `name="userBudget" value="70"`).Lacks("Days to keep")
	d.Admin("GET", apitest.App, nil).Want(http.StatusOK, `"appBudget":9000`).Lacks("orgBudget")

	again := []string{"seen", find(t, conflict, settingsSeen), "appBudget", "9000", "orgBudget", "500", "userBudget", "70"}
	developer.Submit(budgets, again...)
	developer.Submit(budgets, again...)
	// A change on another tab is no conflict.
	developer.Submit(app+"settings/webhook", "seen", seen, "webhookUrl", "https://shop.example/events")
	d.Admin("GET", apitest.App, nil).Want(http.StatusOK, `"appBudget":9000`, `"orgBudget":500`, `"threadDays":30`, "shop.example/events")
}

func TestAStalePageLeavesAColleaguesPauseAlone(t *testing.T) {
	d := start(t)
	product, developer := d.As(accounts.Product), d.As(accounts.Developer)
	first := find(t, developer.Submit(app+"pause", "message", "Back at noon"), pauseSeen)
	conflict := product.Post(app+"pause", "seen", "", "message", "Back soon").Want(http.StatusConflict, "Back at noon", `value="Back soon"`)
	product.Submit(app+"pause", "seen", find(t, conflict, pauseSeen), "message", "Back soon")
	developer.Post(app+"resume", "seen", first).Want(http.StatusConflict, "Your change was not made")
	d.Admin("GET", apitest.App, nil).Want(http.StatusOK, "Back soon")
}

func TestAStalePageGivesNoRightBack(t *testing.T) {
	d := start(t)
	operator, reader := d.Operator(), d.Reader()
	d.Admin("PUT", apitest.App+"/members/reader", `{"role":"viewer"}`).Want(http.StatusNoContent)
	operator.Post(app+"settings/members/change", "name", "reader", "seenRole", "viewer", "seenReads", "true", "role", "product", "readsConversations", "on").
		Want(http.StatusConflict, "the rights of reader changed")
	reader.Get(app + "conversations").Want(http.StatusForbidden)
	operator.Submit(app+"settings/members/change", "name", "reader", "seenRole", "viewer", "seenReads", "false", "role", "product")
	operator.Get(app+"audit").Want(http.StatusOK, "Changed the rights of reader.")
}

func TestAFormSentSeveralTimesAtOnceMakesOneSecret(t *testing.T) {
	d := start(t)
	developer := d.As(accounts.Developer)
	stamp := find(t, developer.Get(app+"settings/keys"), `value="publishKey">\s*<input type="hidden" name="seen" value="([^"]+)`)
	invitation := find(t, developer.Get(app+"settings/members"), `type="hidden" name="id" value="([^"]+)`)
	for path, form := range map[string][]string{
		"settings/keys":    {"kind", "publishKey", "overlapHours", "24", "seen", stamp},
		"settings/members": {"id", invitation, "role", "viewer"},
	} {
		var presses sync.WaitGroup
		var made atomic.Int32
		for range 4 {
			presses.Go(func() {
				if developer.Post(app+path, form...).Status != http.StatusConflict {
					made.Add(1)
				}
			})
		}
		if presses.Wait(); made.Load() != 1 {
			t.Errorf("%s made %d, want 1", path, made.Load())
		}
	}
}

func TestARefusedFormKeepsWhatWasTypedAndSpeaksOfItsFields(t *testing.T) {
	d := start(t)
	operator := d.Operator()
	operator.Post(app+"settings/model", "modelUrl", "https://llm.example/v1", "modelKey", "the-typed-key").
		Want(http.StatusUnprocessableEntity, "name the model to use at this base URL", `Type it again." required`).Lacks("the-typed-key", "--model")
	operator.Post(app+"settings/model", "fallbackKey", "the-typed-key").
		Want(http.StatusUnprocessableEntity, "“Fallback API key”: set “Fallback base URL” too")
	operator.Post(app+"settings/budgets", "appBudget", "1.5", "orgBudget", "1e30", "userBudget", "0").
		Want(http.StatusUnprocessableEntity, "a whole number", `value="1.5"`, `value="1e30"`)
	operator.Submit(app+"settings/budgets", "appBudget", "1e6", "orgBudget", "0", "userBudget", "0").Want(http.StatusOK, `value="1000000"`)
	for _, form := range []string{"export", "erase"} {
		operator.Post(app+"settings/data/"+form, "sub", "adda", "org", "acme", "sure", "on").
			Want(http.StatusNotFound, "holds nothing on this user", `value="adda"`, `value="acme"`, `action="/apps/shop/settings/data"`)
	}
	operator.Post("/apps", "id", "shop").Want(http.StatusConflict, "exists already").Lacks("PATCH")
}

func TestTheAuditSaysWhichSettingsChanged(t *testing.T) {
	d := start(t)
	developer := d.As(accounts.Developer)
	developer.Submit(app+"settings/model", "model", "small", "modelKey", "the-typed-key")
	developer.Submit(app+"settings/model", "model", "large", "forget-modelKey", "on")
	developer.Submit(app+"settings/budgets", "appBudget", "0", "orgBudget", "0", "userBudget", "2000000")
	developer.Get(app+"audit").Want(http.StatusOK, "“Model” was set to small. “API key” was set to a new key.",
		"“Model” was changed from small to large. “API key” was cleared.", "Saved the settings as they were.").Lacks("the-typed-key")
}
