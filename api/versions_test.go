package api_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/internal/audit"
)

const versionsPath = apitest.App + "/registry/versions"

// stricter is the shop's manifest with add_note raised to high and wipe_drafts gone.
var stricter = strings.NewReplacer("add_note, risk: medium", "add_note, risk: high", "  - {name: wipe_drafts, risk: high, kind: client}\n", "").Replace(apitest.Manifest)

func TestAStaleChangeIsRefusedWithWhatChanged(t *testing.T) {
	in, _ := start(t)
	change := func(action, settings string) *apitest.Response {
		return in.Admin("PATCH", apitest.App+"/overrides/"+action, settings)
	}
	change("expedite", `{"enabled":false,"reason":"carrier strike","revision":1}`).Want(200, `"revision":2`)
	change("expedite", `{"enabled":null,"revision":1}`).Want(http.StatusConflict, "change_stale", "was set to false by admin key (reason: carrier strike)")
	change("expedite", `{"enabled":false,"reason":"mine","revision":1}`).Want(200, `"revision":2`, "carrier strike")
	change("find_orders", `{"risk":"high","revision":1}`).Want(200, `"revision":3`)

	in.Publish(stricter)
	change("add_note", `{"risk":"medium","revision":3}`).Want(http.StatusConflict, "was changed by a publish, from medium to high")
	change("wipe_drafts", `{"enabled":false,"revision":3}`).Want(http.StatusConflict, "removed by a publish")
	change("expedite", `{"enabled":null,"revision":3}`).Want(200)
	change("expedite", `{"risk":"high","revision":3}`).Want(http.StatusConflict, "was reset")
	change("expedite", `{"risk":"high","revision":99}`).Want(http.StatusUnprocessableEntity, "revision_not_found")
	change("expedite", `{"risk":"high","reason":"`+strings.Repeat("x", 1001)+`"}`).Want(http.StatusUnprocessableEntity, "1000 characters")
	same(t, "overrides audited", len(in.Audit(audit.Override)), 3)
}

func TestVersionsAreListedReadAndCompared(t *testing.T) {
	in, _ := start(t)
	in.Publish(stricter)
	// Another node has nothing cached.
	node := in.AddNode(in.DatabaseURL)
	node.Admin("GET", versionsPath+"?limit=1", nil).
		Want(200, `"version":2,"by":"publish key"`, `"actions":5,"added":0,"changed":1,"removed":1,"looser":0,"names":["add_note","wipe_drafts"]`, `"next":"1"`)
	node.Admin("GET", versionsPath+"?cursor=1", nil).Want(200, `"added":6`, `"next":null`).Lacks(`"version":2`, `"version":0`)
	node.Admin("GET", versionsPath+"/1", nil).Want(200, "wipe_drafts")
	node.Admin("GET", versionsPath+"/2/diff", nil).
		Want(200, `{"action":"add_note","change":"changed","edits":[{"key":"risk","before":"medium","after":"high"}]}`, `"action":"wipe_drafts","change":"removed"`).
		Lacks("refund_order")
	node.Admin("GET", versionsPath+"/1/diff", nil).Want(200, `"action":"refund_order","change":"added"`)
	for _, missing := range []string{"/0", "/3", "/3/diff", "/-1/diff"} {
		node.Admin("GET", versionsPath+missing, nil).Want(http.StatusNotFound, "version_not_found")
	}
}

func TestARollbackIsANewVersionAndOverridesStand(t *testing.T) {
	in, chat := start(t)
	in.Publish(stricter)
	in.Override("expedite", `{"enabled":false}`)
	const rollback = versionsPath + "/1/rollback"

	in.Admin("POST", rollback+"?dryRun=true", nil).Want(200, `"stored":false`, "risk goes from high to medium")
	in.Admin("POST", rollback+"?failOnLooser=true", nil).Want(http.StatusConflict, "registry_looser")
	in.Admin("POST", rollback+"?replaces=1", nil).Want(http.StatusConflict, "change_stale")
	in.Admin("POST", versionsPath+"/0/rollback", nil).Want(http.StatusNotFound)
	chat.Do("GET", "/actions", nil).Want(200).Lacks("wipe_drafts")

	in.Admin("POST", rollback+"?replaces=2", nil).Want(200, `"version":3`, `"stored":true`, `"restores":1`)
	same(t, "the manifest", in.Admin("GET", apitest.App+"/registry", nil).Body, in.Admin("GET", versionsPath+"/1", nil).Body)
	chat.Do("GET", "/actions", nil).Want(200, "wipe_drafts").Lacks("expedite")
	in.Admin("GET", versionsPath+"?limit=1", nil).Want(200, `"version":3,"by":"admin key"`, `"looser":1`, `"restores":1`)
	in.Admin("POST", rollback, nil).Want(200, `"version":3`, `"stored":false`)
}

func TestRevisionsOfOneVersionShareWhatIsCostly(t *testing.T) {
	in, _ := start(t)
	before, err := in.Apps.Get(t.Context(), "shop")
	same(t, "error", err, nil)
	in.Override("expedite", `{"enabled":false}`)
	after, err := in.Apps.Get(t.Context(), "shop")
	same(t, "error", err, nil)

	same(t, "the manifest is shared", before.Live.Manifest == after.Live.Manifest, true)
	same(t, "an untouched action is shared", before.Live.Action("add_note") == after.Live.Action("add_note"), true)
	same(t, "enabled before", before.Live.Action("expedite").Effective.Enabled, true)
	same(t, "enabled after", after.Live.Action("expedite").Effective.Enabled, false)
}
