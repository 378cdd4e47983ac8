package actions_test

import (
	"html"
	"net/http"
	"strconv"
	"testing"

	"github.com/sayso-dev/sayso/dashboard/dashboardtest"
	"github.com/sayso-dev/sayso/internal/accounts"
	"github.com/sayso-dev/sayso/internal/model/modeltest"
)

var levelsManifest = `
assistants:
  - {name: helper, level: member, instructions: ` + strconv.Quote(hostile) + `}
  - {name: boss, level: admin, model: big-model, actions: [export, find]}
speakers: {admin: {users: [ada], roles: [team lead]}, reader: {roles: [guest]}}
actions:
  - {name: find, risk: low, level: reader}
  - {name: export, risk: low, level: 45}
  - {name: email, risk: medium, level: member, delegable: true}
  - {name: wipe, risk: high, level: owner, locked: true}
`

func startWithLevels(t *testing.T) (*dashboardtest.Dashboard, *dashboardtest.Client) {
	d, person := start(t, accounts.Product)
	d.Publish(levelsManifest)
	return d, person
}

func TestLevelAndDelegationAreOverridden(t *testing.T) {
	_, person := startWithLevels(t)
	send := func(action, setting, value string, more ...string) []string {
		seen, _ := strconv.Atoi(between(t, person.Get(registryPage).Body, `name="revision" value="`, `"`))
		return change(seen, action, setting, value, more...)
	}
	page := person.Get(registryPage)
	row(t, page, "export").Want(200, `value="45" selected>Writer+`, "Steps up", "through helper").Lacks("Delegation")
	row(t, page, "email").Want(200, "Asks first", "unless delegated", "Delegation for email")
	row(t, page, "wipe").Want(200, `value="60" disabled`, "Needs a tap")
	person.Get(registryPage+"?outcome=step-up").Want(200, "1 action<", "<code>export")

	person.Post(registryPage, send("export", "level", "40")...).Want(http.StatusUnprocessableEntity, "looser than published", "Set “Level” to Writer (40)")
	row(t, person.Submit(registryPage, send("export", "level", "40", "reason", "It is harmless")...), "export").
		Want(200, "Runs at once", "Overridden", "Published: Writer+ (45)", "Looser than published", "It is harmless", "Reset Level for export")
	row(t, person.Submit(registryPage, send("export", "level", "045")...), "export").Lacks("Overridden")
	person.Post(registryPage, send("export", "level", "101")...).Want(http.StatusUnprocessableEntity, "0 to 100")

	row(t, person.Submit(registryPage, send("email", "delegable", "")...), "email").Want(200, "Delegation: Off", "Asks first").Lacks("unless delegated")
	row(t, person.Submit(registryPage, send("email", "delegable", "reset")...), "email").Want(200, "unless delegated").Lacks("Overridden")
	person.Get(dashboardtest.App+"audit").Want(200, "Set “Level” to Writer (40).", "Turned “Delegation” off.")
}

func TestAssistantsSayWhoReachesThemAndWhatTheyMayDo(t *testing.T) {
	_, person := startWithLevels(t)
	page := person.Get(dashboardtest.App+"assistants").Want(200, escaped, "big-model", "Roles: team lead. Users: ada.").Lacks(markup)
	part(t, page, "@helper", "</section>").Want(200, "Default", "Cannot talk to it",
		"1: Steps up, through helper for Admin (60)", "1: Hidden, through helper for Admin (60)", "2: Hidden, through helper for Writer (40)")
	boss := part(t, page, "@boss", "</section>").Want(200, "2: Runs at once, through boss for Admin (60)", "2: Hidden, through boss for Admin (60)")
	person.Get(html.UnescapeString(between(t, boss.Body, `href="`, `"`))).Want(200, "<code>export</code></a>").Lacks("<code>email</code></a>")
}

func TestTryItTakesALevelRolesAndAnAssistant(t *testing.T) {
	d, person := startWithLevels(t)
	person.Get(tryPage).Want(200, "The user is nobody")
	person.Get(tryPage+"?roles=guest").Want(200, "The user is Reader (20), and talking to helper takes Writer (40).")
	person.Get(tryPage+"?level=boss").Want(http.StatusUnprocessableEntity, "is not a level", `value="boss"`)
	verdict(t, person.Get(tryPage+"?level=Member"), "export").Want(200, "Hidden", "takes Writer+ (45), and the user is Writer (40)")
	verdict(t, person.Get(tryPage+"?roles=x,+team+lead"), "export").Want(200, "Steps up", "the assistant is Writer (40)")

	page := person.Post(tryPage+"/token", "token", d.Chat("ada").Token(), "assistant", "boss").Want(200, `name="level" value="60"`)
	verdict(t, page, "export").Want(200, "Runs at once")
	verdict(t, page, "email").Want(200, "Hidden", "not among those of boss")

	chat := func(fields ...string) string {
		return between(t, person.Post(tryPage+"/chat", fields...).Want(200).Body, `id="chat"`, "</section>")
	}
	person.Post(tryPage+"/chat", "text", "hi").Want(http.StatusForbidden, "no level in this app")
	d.Model.Script(modeltest.Use("export", `{}`), modeltest.Use("sayso_ask_user", `{"question":"Which?","choices":["a","b"]}`))
	between(t, chat("text", "export", "level", "60"), "must step it up", "Steps up")
	asked := chat("text", "ask", "level", "60", "assistant", "boss")
	between(t, asked, `name="choice" value="b"`, "<")
	between(t, chat("choice", "b", "level", "60", "thread", between(t, asked, `name="thread" value="`, `"`), "card", between(t, asked, `name="card" value="`, `"`)), "ran, simulated", "<")
}
