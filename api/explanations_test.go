package api_test

import (
	"fmt"
	"net/http"
	"path"
	"strconv"
	"strings"
	"testing"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/internal/apps"
	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/internal/model/modeltest"
	"github.com/sayso-dev/sayso/risk"
)

func TestAPrivateAddressThatIsNotAllowedDrawsAWarning(t *testing.T) {
	t.Parallel()
	in := apitest.New(t)
	in.Admin("POST", "/v1/apps", `{"id":"crm","apiUrl":"http://10.1.2.3/v1"}`).Want(http.StatusCreated, "apiUrl is not a public", "--allow-private 10.1.2.3/32")
	in.Admin("PATCH", "/v1/apps/crm", `{"apiUrl":"http://[::1]:3000"}`).Want(http.StatusOK, "--allow-private ::1/128")
	in.Admin("PATCH", "/v1/apps/crm", `{"apiUrl":"http://localhost:3000","backendUrl":"https://crm.example"}`).Want(http.StatusOK).Lacks("warnings")
}

func TestTheExportExplainsCallsAsThePageDoes(t *testing.T) {
	t.Parallel()
	in := apitest.New(t)
	in.Publish(`actions: [{name: wipe, risk: high}, {name: read, risk: low, parameters: {required: [id], properties: {id: {type: string}}}, http: {method: GET, path: "/notes/{id}"}}]`)
	in.Admin("PATCH", apitest.App, `{"apiUrl":"`+in.Backend.URL+`"}`).Want(http.StatusOK)
	in.Backend.Script(apitest.Answer(http.StatusNotFound, "no such note"))
	chat := in.Chat("ada")
	chat.Do("POST", "/calls", `{"action":"read","arguments":{"id":"7"}}`).Want(http.StatusOK)
	chat.Do("POST", "/calls", `{"action":"wipe"}`).Want(http.StatusOK)
	for _, format := range []string{"csv", "jsonl"} {
		in.Admin("GET", apitest.App+"/audit/export?format="+format, nil).
			Want(http.StatusOK, risk.HighRisk.Sentence(), "(GET /notes/{id} answered 404: no such note)").Lacks("Reason: http_404")
	}
}

func TestOnlyARealPublishCountsAsRefused(t *testing.T) {
	t.Parallel()
	in := apitest.New(t)
	for _, dryRun := range []bool{true, false} {
		in.Admin("PUT", apitest.App+"/registry?dryRun="+strconv.FormatBool(dryRun), `{"actoins":[]}`).Want(http.StatusUnprocessableEntity)
		signals, err := in.Apps.Signals(t.Context(), path.Base(apitest.App))
		if noted := strings.Contains(fmt.Sprint(signals[apps.RegistryPublished]), "actoins"); err != nil || noted == dryRun {
			t.Errorf("dry run %t: %v, %v", dryRun, signals, err)
		}
	}
}

func TestASensitiveValueIsMaskedInAnyCase(t *testing.T) {
	t.Parallel()
	in := apitest.New(t)
	in.Publish(`actions: [{name: set_pin, risk: low, parameters: {properties: {pin: {type: string, sensitive: true}}}}]`)
	in.Model.Script(modeltest.Use("set_pin", `{"pin":"été(9931"}`))
	in.Chat("ada").Say("Set it to ÉTÉ(9931 now")
	in.Admin("GET", apitest.App+"/conversations/"+in.Audit(audit.Call)[0].Conversation.String(), nil).Want(http.StatusOK, "Set it to").Lacks("(9931")
}
