package dashboard_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/internal/accounts"
)

func TestANewAppShowsWorkingCredentialsOnce(t *testing.T) {
	d := start(t)
	operator := d.Operator()
	operator.Post("/apps", "id", "My App", "origins", "https://crm.example").Want(http.StatusUnprocessableEntity, "My App", "https://crm.example")
	key := find(t, operator.Post("/apps", "id", "crm").Want(http.StatusCreated), `SAYSO_PUBLISH_KEY=(\w+)`)
	d.Do("PUT", "/v1/apps/crm/registry", key, "actions: []").Want(http.StatusOK)
	operator.Get("/apps/crm/settings/keys").Want(http.StatusOK, key[len(key)-4:]).Lacks(key)
}

func TestEachFormChangesOnlyItsOwnSettings(t *testing.T) {
	d := start(t)
	developer := d.As(accounts.Developer)
	developer.Submit(app+"settings", "backendUrl", " https://shop.example/calls ", "origins", "https://*.shop.example/\r\n\r\nHTTP://localhost:3000, https://b.example")
	developer.Submit(app+"settings/model", "model", "small", "modelKey", "the-apps-model-key").Want(http.StatusOK, "A key is stored").Lacks("the-apps-model-key")
	developer.Submit(app+"settings/model", "model", "large").Want(http.StatusOK, "A key is stored")
	developer.Post(app+"settings/tokens", "jwksUrl", "https://auth.example/keys").Want(http.StatusUnprocessableEntity, "https://auth.example/keys", "issuer")
	developer.Submit(app+"settings/budgets", "appBudget", "0", "orgBudget", "500", "userBudget", "0")
	developer.Post(app+"settings/budgets", "appBudget", "-1", "orgBudget", "1", "userBudget", "1").Want(http.StatusUnprocessableEntity, "0 is no limit")
	d.Admin("GET", apitest.App, nil).Want(http.StatusOK, `"orgBudget":500`, `"userBudget":0`,
		`"https://shop.example/calls"`, `["https://*.shop.example","http://localhost:3000","https://b.example"]`, `"model":"large"`).Lacks("jwksUrl")
	developer.Submit(app+"settings/model", "forget-modelKey", "on").Lacks("A key is stored")
}

func TestTheBackendTestSaysHowItWent(t *testing.T) {
	d := start(t)
	developer := d.As(accounts.Developer)
	developer.Post(app+"settings/test").Want(http.StatusOK, "Passed")
	d.Admin("POST", apitest.App+"/backend/test", nil).Want(http.StatusOK, `"passed":true`)
	developer.Submit(app+"settings", "backendUrl", "")
	developer.Post(app+"settings/test").Want(http.StatusOK, "Failed", "no backend URL")
}

func TestARotatedKeyOverlapsAndAReloadRotatesNothing(t *testing.T) {
	d := start(t)
	developer := d.As(accounts.Developer)
	stamp := find(t, developer.Get(app+"settings/keys"), `value="publishKey">\s*<input type="hidden" name="seen" value="([^"]+)`)
	form := []string{"kind", "publishKey", "overlapHours", "24", "seen", stamp}
	rotated := developer.Post(app+"settings/keys", form...).Want(http.StatusOK, "Stop now")
	key := find(t, rotated, `<pre>(\w+)`)
	developer.Post(app+"settings/keys", form...).Want(http.StatusConflict, "has been replaced since", key[len(key)-4:]).Lacks(key)
	developer.Post(app+"settings/keys/end-overlap", form...).Want(http.StatusConflict)
	d.Do("GET", apitest.App+"/registry", d.Credentials.PublishKey, nil).Want(http.StatusOK)

	developer.Submit(app+"settings/keys/end-overlap", "kind", "publishKey", "seen", find(t, rotated, `end-overlap">\s*<input type="hidden" name="seen" value="([^"]+)`)).Lacks(key, "Stop now")
	d.Do("GET", apitest.App+"/registry", d.Credentials.PublishKey, nil).Want(http.StatusUnauthorized)
	d.Do("GET", apitest.App+"/registry", key, nil).Want(http.StatusOK)
}

func TestAPauseIsOnEveryPageUntilItEnds(t *testing.T) {
	d := start(t)
	product, viewer := d.As(accounts.Product), d.As(accounts.Viewer)
	leadsTo(t, product.Post(app+"pause", "message", "Back at noon", "back", app+"audit"), app+"audit")
	for _, page := range []string{"", "registry", "try", "audit", "settings"} {
		viewer.Get(app+page).Want(http.StatusOK, "The assistant is paused", "Back at noon").Lacks(">Resume<")
	}
	d.Admin("GET", apitest.App, nil).Want(http.StatusOK, `"by":"product"`)
	product.Submit(app+"resume", "seen", find(t, product.Get(app+"audit"), pauseSeen)).Want(http.StatusOK, "Pause now").Lacks("The assistant is paused")
}

func TestAHugeFormIsRefused(t *testing.T) {
	start(t).Stranger().Post("/sign-in", "name", strings.Repeat("a", 1<<20)).Want(http.StatusRequestEntityTooLarge)
}

func TestMembersAreManagedThroughTheAPIToo(t *testing.T) {
	d := start(t)
	var invitation struct {
		ID  string `json:"id"`
		URL string `json:"url"`
	}
	d.Admin("POST", apitest.App+"/invitations", `{"role":"owner"}`).Want(http.StatusUnprocessableEntity)
	d.Admin("POST", "/v1/apps/none/invitations", `{"role":"viewer"}`).Want(http.StatusNotFound)
	d.Do("POST", apitest.App+"/invitations", d.Credentials.PublishKey, `{"role":"viewer"}`).Want(http.StatusForbidden)
	d.Admin("POST", apitest.App+"/invitations", `{"role":"viewer"}`).Want(http.StatusCreated).Decode(&invitation)
	d.Admin("DELETE", apitest.App+"/invitations/"+invitation.ID, nil).Want(http.StatusNoContent)
	d.Stranger().Post("/link", "token", invitation.URL).Want(http.StatusNotFound)

	d.Admin("POST", apitest.App+"/invitations", `{"role":"viewer"}`).Want(http.StatusCreated, d.URL+"/link#").Decode(&invitation)
	d.Admin("GET", apitest.App+"/members", nil).Want(http.StatusOK, invitation.ID).Lacks(invitation.URL[strings.Index(invitation.URL, "#")+1:])
	grace := d.Stranger()
	grace.Post("/link/redeem", "token", invitation.URL, "name", "grace@example.com", "password", password)
	grace.Get(app + "conversations").Want(http.StatusForbidden)
	d.Admin("PUT", apitest.App+"/members/grace@example.com", `{"role":"viewer","readsConversations":true}`).Want(http.StatusNoContent)
	grace.Get(app + "conversations").Want(http.StatusOK)
	d.Admin("DELETE", apitest.App+"/members/grace@example.com", nil).Want(http.StatusNoContent)
	grace.Get("/account").Want(http.StatusSeeOther)

	d.Admin("GET", "/v1/people", nil).Want(http.StatusOK, "grace@example.com")
	d.Admin("DELETE", "/v1/people/grace@example.com", nil).Want(http.StatusNoContent)
	d.Admin("GET", "/v1/people", nil).Want(http.StatusOK).Lacks("grace")
}
