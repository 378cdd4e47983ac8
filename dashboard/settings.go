package dashboard

import (
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"github.com/sayso-dev/sayso/dashboard/ui"
	"github.com/sayso-dev/sayso/internal/apps"
)

// settingsTab is one form over a part of an app's settings. Saving it leaves the other parts alone.
type settingsTab struct {
	path, title string
	read        func(*ui.Request, *apps.Draft)
	form        func(r *ui.Request, settings apps.Settings, problem string) templ.Component
}

var settingsTabs = []settingsTab{
	{"", "Connection", readConnection, connectionForm},
	{"/tokens", "User tokens", readTokenKeys, tokensForm},
	{"/model", "Model", readModel, modelForm},
	{"/budgets", "Budgets", readBudgets, budgetsPage},
	{"/voice", "Voice", readVoice, voiceForm},
	{"/webhook", "Webhook", readWebhook, webhookPage},
	{"/data", "Data", readRetention, dataPage},
}

func (t settingsTab) show(r *ui.Request) error { return t.page(r, r.App.Settings, nil) }

func (t settingsTab) save(r *ui.Request) error {
	var typed apps.Settings
	_, err := r.Apps.Configure(r.Context(), r.App.ID, func(draft *apps.Draft) error {
		t.read(r, draft)
		typed = draft.Settings
		return nil
	}, r.Actor.Name)
	if err != nil {
		return t.page(r, typed, err)
	}
	said := append([]string{"Saved. It applies at once."}, r.Apps.Warnings(typed)...)
	return r.Done(strings.Join(said, " "), r.Path("settings"+t.path))
}

func (t settingsTab) page(r *ui.Request, settings apps.Settings, refusal error) error {
	return show(r, t.title+" · Settings", refusal, func(problem string) templ.Component {
		return settingsFrame(r, t.path, t.form(r, settings, problem))
	})
}

func readConnection(r *ui.Request, draft *apps.Draft) {
	draft.BackendURL, draft.APIURL, draft.Origins = field(r, "backendUrl"), field(r, "apiUrl"), listOf(field(r, "origins"))
}

func readTokenKeys(r *ui.Request, draft *apps.Draft) {
	draft.PublicKey, draft.JWKSURL = field(r, "publicKey"), field(r, "jwksUrl")
	draft.Issuer, draft.Audience = field(r, "issuer"), field(r, "audience")
	draft.Preset, draft.PermissionsClaim, draft.OrgClaim = field(r, "preset"), field(r, "permissionsClaim"), field(r, "orgClaim")
	draft.NameClaim, draft.AudienceClaim = field(r, "nameClaim"), field(r, "audienceClaim")
}

func readModel(r *ui.Request, draft *apps.Draft) {
	draft.ModelName, draft.ModelURL, draft.ModelAPI = field(r, "model"), field(r, "modelUrl"), field(r, "modelApi")
	if key := field(r, "modelKey"); key != "" || r.PostForm.Has("forgetKey") {
		draft.ModelKey = &key
	}
	draft.FallbackName, draft.FallbackURL, draft.FallbackAPI = field(r, "fallbackModel"), field(r, "fallbackUrl"), field(r, "fallbackApi")
	if key := field(r, "fallbackKey"); key != "" || r.PostForm.Has("forgetFallbackKey") {
		draft.FallbackKey = &key
	}
}

func readBudgets(r *ui.Request, draft *apps.Draft) {
	// Text that is not a number becomes -1, which validation then refuses.
	tokens := func(name string) int64 {
		if number, err := strconv.ParseInt(field(r, name), 10, 64); err == nil {
			return number
		}
		return -1
	}
	draft.AppBudget, draft.OrgBudget, draft.UserBudget = tokens("appBudget"), tokens("orgBudget"), new(tokens("userBudget"))
}

func testBackend(r *ui.Request) error {
	result, err := r.Apps.TestBackend(r.Context(), r.App.ID)
	if err != nil {
		return err
	}
	page := ui.Page{Title: "Backend test · Settings", Assets: []ui.Asset{style}}
	return r.Page(page, settingsFrame(r, "", backendTest(r, &result)))
}
