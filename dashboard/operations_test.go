package dashboard_test

import (
	"net/http"
	"testing"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/internal/accounts"
)

func TestBudgetsShowTodaysSpend(t *testing.T) {
	d := start(t)
	chat := d.Chat("<b>ada")
	chat.User.Org = "acme"
	chat.Say("hello")
	developer := d.As(accounts.Developer)
	developer.Get(app+"settings/budgets").Want(200, "&lt;b&gt;ada", "acme", "2,000,000", "No limit").Lacks("<b>ada", ">Spent<")
	developer.Submit(app+"settings/budgets", "userBudget", "1", "orgBudget", "0", "appBudget", "0").Want(200, ">Spent<")
}

func TestTheWebhookAndRetentionAreSetAndAUserIsExportedAndErased(t *testing.T) {
	d := start(t)
	operator, chat := d.Operator(), d.Chat("ada")
	d.Override("expedite", `{"enabled":false}`)
	operator.Submit(app+"settings/webhook", "webhookUrl", d.Backend.URL).Want(200, d.Backend.URL, "override.changed")
	operator.Post(app+"settings/data", "threadDays", "soon", "auditDays", "0").Want(http.StatusUnprocessableEntity, "whole days")
	operator.Submit(app+"settings/data", "threadDays", "30", "auditDays", "400")
	d.Admin("GET", apitest.App, nil).Want(200, `"threadDays":30`, `"auditDays":400`, "webhookUrl")

	chat.Say("walnut")
	operator.Post(app+"settings/data/erase", "sub", "ada").Want(http.StatusUnprocessableEntity, "Nothing was erased")
	operator.Post(app+"settings/data/export", "sub", "ada").Want(200, "walnut")
	operator.Submit(app+"settings/data/erase", "sub", "ada", "sure", "on").Want(200, "Own threads: 1.", "erasure_")
	chat.Do("GET", "/threads", nil).Want(200).Lacks("walnut")
	operator.Get(app+"audit").Want(200, "Erased a user", "Exported a user")
}
