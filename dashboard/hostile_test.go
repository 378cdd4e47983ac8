package dashboard_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/model/modeltest"
	"github.com/sayso-dev/sayso/internal/store"
)

const hostile = `"'></textarea></title><marquee onstart=alert(1)>`

func TestHostileTextStaysTextOnEveryPage(t *testing.T) {
	d := start(t)
	operator := d.Operator()
	fill := strings.NewReplacer("HOSTILE", string(store.Document(hostile))).Replace
	d.Publish(fill(`{"instructions": HOSTILE, "actions": [{"name": "note", "title": HOSTILE, "description": HOSTILE, "summary": HOSTILE,
		"permissions": [HOSTILE], "parameters": {"type": "object", "properties": {HOSTILE: {"type": "string", "description": HOSTILE}}}}]}`))
	d.Override("note", fill(`{"risk": "medium", "requireConfirmation": true, "reason": HOSTILE}`))
	chat := d.Chat(hostile)
	chat.User.Org, chat.User.Name, chat.User.Permissions = hostile, hostile, []string{hostile}
	calls := []modeltest.Call{{Name: hostile, Arguments: `{}`}, {Name: "note", Arguments: fill(`{HOSTILE: HOSTILE}`)}}
	d.Model.Script(modeltest.Reply{Text: hostile, Calls: calls}, modeltest.Say(hostile))
	chat.Send(apitest.Tap(chat.Say(hostile).MustCard(), true))
	operator.Submit(app+"settings/model", "model", hostile)
	operator.Submit(app+"settings/tokens", "audience", hostile)

	paths := strings.NewReplacer("{app}", "shop", "{version}", "2", "{id}", d.Audit(audit.Call)[0].Conversation.String())
	showing := func() (pages string) {
		for _, route := range d.Dashboard.Routes() {
			if route.Method != http.MethodGet || strings.HasSuffix(route.Pattern, "/export") {
				continue
			}
			path := paths.Replace(route.Pattern)
			operator.Get(path + "?" + url.Values{"q": {hostile}, "user": {hostile}, "permissions": {hostile}}.Encode()).Lacks("<marquee")
			if strings.Contains(operator.Get(path+"?name=note").Lacks("<marquee").Body, "&lt;marquee") {
				pages += " " + route.Pattern + " "
			}
		}
		return pages
	}
	pages := showing()
	for _, page := range []string{"registry", "registry/action", "registry/versions/{version}", "conversations", "conversations/{id}", "audit", "settings/model"} {
		if !strings.Contains(pages, " /apps/{app}/"+page+" ") {
			t.Errorf("%s does not show the text at all", page)
		}
	}

	operator.Submit(app+"pause", "message", hostile, "back", app+"settings/keys").Want(http.StatusOK, "&lt;marquee").Lacks("<marquee")
	operator.Post(app+"settings", "backendUrl", hostile, "origins", hostile).Want(http.StatusUnprocessableEntity, "&lt;marquee").Lacks("<marquee")
	operator.Post("/apps", "id", hostile).Want(http.StatusUnprocessableEntity, "&lt;marquee").Lacks("<marquee")
	d.Stranger().Post("/sign-in", "name", hostile+"\x00\xff", "next", hostile).Want(http.StatusUnauthorized, "&lt;marquee").Lacks("<marquee")
}
