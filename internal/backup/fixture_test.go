package backup_test

import (
	"flag"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/dashboard/dashboardtest"
	"github.com/sayso-dev/sayso/internal/accounts"
	"github.com/sayso-dev/sayso/internal/apps"
	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/indexer"
	"github.com/sayso-dev/sayso/internal/model/modeltest"
	"github.com/sayso-dev/sayso/internal/usage"
)

var fixtureName = flag.String("fixture", "", "write a new fixture of this name to testdata")

// notes hold what a test needs to know about a fixture and cannot read from its database.
// The secrets in them were made for that fixture and are used nowhere else.
type notes struct {
	At          time.Time        `json:"at"`
	Credentials apps.Credentials `json:"credentials"`
	Card        string           `json:"card"`
	Invitation  string           `json:"invitation"`
	Calls       []string         `json:"calls"`
}

func ada(in *apitest.Install) *apitest.Chat {
	chat := in.Chat("ada")
	chat.User.Org, chat.Thread = "acme", "kept"
	return chat
}

// fill uses the product until every table has rows.
func fill(t *testing.T) (*dashboardtest.Dashboard, notes) {
	d := dashboardtest.New(t, apitest.CountTurns)
	d.Publish(apitest.FullManifest + "  - {name: set_pin, risk: low, parameters: {properties: {pin: {type: string, sensitive: true}}}}\n")
	d.Override("expedite", `{"enabled":false,"reason":"The courier is on strike."}`)
	d.Admin("PATCH", apitest.App, `{"orgBudget":5000000,"auditDays":400}`).Want(200)
	d.Operator()
	d.Admin("PATCH", apitest.App+"/wording", `{"texts":{"greeting":"Hello"},"reason":"Warmer"}`).Want(200)
	d.As(accounts.Product).Submit(dashboardtest.App+"wording/text?key=greeting", "text", "Good day")
	d.Stranger().Post("/sign-in", "name", "nobody", "password", dashboardtest.Password)
	invitation := must(d.Accounts.Invite(t.Context(), "shop", accounts.Membership{Role: accounts.Viewer}, accounts.Actor{Name: "operator", Operator: true}))(t)
	d.Admin("POST", "/v1/prices", `{"model":"small","currency":"USD","input":1,"output":4}`)
	card := ada(d.Install).Fill("walnut")
	fillKnowledge(t, d.Install)
	must(0, usage.Fold(t.Context(), d.DB))(t)
	d.Model.Script(modeltest.Use("set_pin", `{"pin":"hazel"}`), modeltest.Use("sayso_memory_add", `{"text":"PIN is hazel"}`))
	d.Chat("bob").Say("PIN is hazel")
	bob := d.Chat("bob")
	d.Model.Script(modeltest.Use("add_note", `{"text":"slow"}`))
	d.Backend.Script(apitest.Pending("Noting"))
	bob.Say("hello")
	bob.User.Org, bob.User.SharedThreads, bob.Thread = "acme", []string{"team"}, "team"
	bob.Say("hello, team")
	d.Model.Script(modeltest.Say("I can't. [unmet: print labels]"))
	d.Chat("bob").Say("print the labels")
	later := *d.Indexer
	later.Now = func() time.Time { return d.Now().Add(indexer.IdleTime) }
	must(0, later.Run(t.Context()))(t)
	for table, rows := range d.Rows() {
		// A reservation lasts only while a model is being asked.
		if rows == "" && table != "reservations" {
			t.Errorf("%s is empty; have fill use the feature that it stores", table)
		}
	}
	return d, notes{At: d.Now(), Credentials: d.Credentials, Card: card.ID, Invitation: invitation.Token, Calls: d.CallLog()}
}

func TestANewFixtureOpensWhole(t *testing.T) {
	t.Parallel()
	d, made := fill(t)
	data := backUp(t, d.DatabaseURL)
	opened := opensWhole(t, restored(t, data), made)
	opened.Report(d.Backend.LastCall(), `"result":1`).Want(200, "succeeded")
	librarian(opened.Install).Do("GET", "/knowledge/search?q=refund", nil).Want(200, "five days")
	opened.Admin("GET", apitest.App+"/conversations?q=labels", nil).Want(200, `"sub":"bob"`)
	opened.Admin("GET", apitest.App+"/unmet", nil).Want(200, "print labels")
	if *fixtureName != "" && !t.Failed() {
		path := filepath.Join("testdata", *fixtureName)
		must(0, os.WriteFile(path+".zip", data, 0o644))(t)
		must(0, os.WriteFile(path+".json", append(must(json.Marshal(made, jsontext.WithIndent("  ")))(t), '\n'), 0o644))(t)
	}
}

func TestEveryStoredFixtureOpensWhole(t *testing.T) {
	t.Parallel()
	paths := must(filepath.Glob("testdata/*.zip"))(t)
	if len(paths) == 0 {
		t.Fatal("there is no fixture")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			data, made := readFixture(t, path)
			opensWhole(t, restored(t, data), made)
		})
	}
}

func readFixture(t *testing.T, path string) (data []byte, made notes) {
	must(0, json.Unmarshal(must(os.ReadFile(strings.TrimSuffix(path, "zip")+"json"))(t), &made))(t)
	return must(os.ReadFile(path))(t), made
}

// opensWhole starts a node on a database that fill made, sets the clock back to then, and uses all that it holds.
func opensWhole(t *testing.T, databaseURL string, made notes) *dashboardtest.Dashboard {
	d := dashboardtest.Over(t, apitest.Reopen(t, databaseURL, made.Credentials, made.At))
	chat := ada(d.Install)
	chat.Do("GET", "/threads/kept", nil).Want(200, `walnut wants add_note \u0000 \\N\t\"é\"\n`, "Hello, walnut.")
	chat.Do("GET", "/actions", nil).Want(200, "refund_order").Lacks("expedite")
	for path, text := range map[string]string{"/grants": "walnut", "/routines": "Find walnut", "/memories": "likes walnut", "/activity": "email", "/inbox": `"enabled":true`} {
		chat.Do("GET", path, nil).Want(200, text)
	}
	for path, text := range map[string]string{
		"": `"auditDays":400`, "/overrides": "on strike", "/audit?q=walnut": "refund_order", "/audit?unresolved=true": "add_note",
		"/usage": "add_note", "/spend": `"sub":"ada"`, "/events": "call.unknown", "/members": "product", "/conversations?rating=up": `"thread":"kept"`,
	} {
		d.Admin("GET", apitest.App+path, nil).Want(200, text)
	}
	if calls := d.CallLog(); !slices.Equal(calls, made.Calls) {
		t.Errorf("the audit has %q, want %q", calls, made.Calls)
	}

	operator := d.Stranger()
	operator.Post("/sign-in", "name", "operator", "password", dashboardtest.Password).Want(http.StatusSeeOther)
	signingSecret := made.Credentials.SigningSecret
	for page, text := range map[string]string{
		"": "add_note", "registry": "expedite", "audit": "on strike", "settings/members": "product", "settings/keys": signingSecret[len(signingSecret)-4:],
		"conversations/" + d.Audit(audit.Call)[0].Conversation.String(): "thanks from walnut",
	} {
		operator.Get(dashboardtest.App+page).Want(200, text)
	}
	d.Stranger().Post("/link/redeem", "token", made.Invitation, "name", "invited", "password", dashboardtest.Password).Want(http.StatusSeeOther)

	card := chat.Send().MustCard()
	if run := chat.Send(apitest.Tap(card, true)); card.ID != made.Card || run.Text != "OK." ||
		!slices.Equal(d.Backend.Log(), []string{`refund_order {"amount":42.1,"orderId":"walnut"} tap`}) {
		t.Errorf("the open card gave %q:\n%s", d.Backend.Log(), run.Raw)
	}
	if app := must(d.Apps.Get(t.Context(), "shop"))(t); app.Backend(d.Now()).SigningSecrets[0] != signingSecret {
		t.Error("the signing secret has changed")
	}
	d.Publish(apitest.FullManifest + "  - {name: added_later, risk: low}\n")
	chat.Do("GET", "/actions", nil).Want(200, "added_later").Lacks("expedite")
	return d
}
