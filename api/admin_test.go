package api_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/session"
)

func TestBadRequestsNameTheirCause(t *testing.T) {
	in, chat := start(t)
	admin, user := apitest.AdminKey, chat.Token()
	message := func(id string, content any) apitest.Input {
		return chat.Body(apitest.Input{"messages": []apitest.Input{{"id": id, "role": "user", "content": content}}})
	}
	for _, c := range []struct {
		method, path, bearer string
		body                 any
		status               int
		says                 string
	}{
		{"GET", "/nowhere", "", nil, 404, "route_not_found"},
		{"GET", apitest.App + "/agent", user, nil, 405, "method_not_allowed"},
		{"POST", "/v1/apps/nope/agent", user, "{}", 404, "app_not_found"},
		{"GET", "/v1/apps/%00/audit", admin, nil, 404, "app_not_found"},
		{"POST", apitest.App + "/agent", user, "{", 400, "input_invalid"},
		{"POST", apitest.App + "/agent", user, "{}", 422, "thread_id_invalid"},
		{"POST", apitest.App + "/agent", user, message("", "hi"), 422, "message_id_invalid"},
		{"POST", apitest.App + "/agent", user, message("m", strings.Repeat("a", 32_001)), 413, "message_too_long"},
		{"POST", apitest.App + "/agent", user, message("m", []apitest.Input{{"type": "image"}}), 422, "content_not_text"},
		{"POST", apitest.App + "/agent", user, chat.Body(apitest.Input{"context": []session.Fact{{Value: strings.Repeat("a", 300_000)}}}), 413, "context_too_large"},
		{"GET", apitest.App + "/threads?cursor=x", user, nil, 422, "cursor_invalid"},
		{"GET", apitest.App + "/threads/%00", user, nil, 404, "thread_not_found"},
		{"POST", "/v1/apps", admin, `{"id":"shop"}`, 409, "app_exists"},
		{"POST", "/v1/apps", admin, `{"id":"My App"}`, 422, "app_id_invalid"},
		{"POST", "/v1/apps", admin, `{"id":"a","backendURL":"https://a.example"}`, 422, "backendURL"},
		{"POST", "/v1/apps", admin, `{"id":"a","backendUrl":"ftp://a.example"}`, 422, "backendUrl"},
		{"POST", "/v1/apps", admin, `{"id":"a","origins":["https://a.example/app"]}`, 422, "not an origin"},
		{"POST", "/v1/apps", admin, `{"id":"a","origins":["*"]}`, 422, "not an origin"},
		{"POST", "/v1/apps", admin, `{"id":"a","jwksUrl":"https://a.example/keys"}`, 422, "issuer"},
		{"PUT", apitest.App + "/registry", admin, `{"actions":[{"name":"a","permisions":["x"]}]}`, 422, `"path":"actions[0].permisions"`},
		{"PATCH", apitest.App + "/overrides/nope", admin, `{"enabled":false}`, 404, "action_not_found"},
		{"PATCH", apitest.App + "/overrides/expedite", admin, `{"enable":false}`, 422, "enable"},
		{"PATCH", apitest.App + "/overrides/expedite", admin, `{"risk":"none"}`, 422, "override_invalid"},
		{"PATCH", apitest.App + "/overrides/refund_order", admin, `{"risk":"low"}`, 422, "reason_required"},
	} {
		response := in.Do(c.method, c.path, c.bearer, c.body).Want(c.status, c.says, `"detail"`, `"code"`)
		same(t, c.path, response.Header.Get("Content-Type"), "application/problem+json")
	}
	in.Admin("GET", apitest.App+"/registry", nil).Want(200, "refund_order")
	same(t, "model requests", len(in.Model.Requests()), 0)
}

func TestPublishing(t *testing.T) {
	in, _ := start(t)
	looser := strings.Replace(apitest.Manifest, "risk: high, permissions: [orders.refund]", "risk: low", 1)
	in.Publish(apitest.Manifest).Want(200, `"version":1`, `"stored":false`)
	in.Publish(in.Admin("GET", apitest.App+"/registry", nil).Body).Want(200, `"stored":false`)
	in.Admin("PUT", apitest.App+"/registry?dryRun=true", looser).Want(200, `"version":1`, `"looser":[{"action":"refund_order"`)
	in.Admin("PUT", apitest.App+"/registry?failOnLooser=true", looser).Want(409, "registry_looser", "orders.refund")
	same(t, "publishes", len(in.Audit(audit.Publish)), 1)

	in.Publish(looser+"  - {name: untiered}").Want(200, `"version":2`, `"added":["untiered"]`, `"warnings":[{"path":"actions[6]`)
	same(t, "actor", in.Audit(audit.Publish)[1].Actor, "publish key")
}

func TestAnOverrideOutlivesPublishesAndItsActionsRemoval(t *testing.T) {
	in, chat := start(t)
	in.Override("add_note", `{"risk":"high","requireConfirmation":true,"reason":"notes reach customers"}`)
	in.Publish(`{"actions":[]}`).Want(200, `"orphaned":[{"action":"add_note"`)
	in.Publish(apitest.Manifest)
	chat.Do("GET", "/actions", nil).Want(200, `"name":"add_note","kind":"backend","risk":"high","needs":"tap"`)

	in.Override("add_note", `{"risk":null}`)
	chat.Do("GET", "/actions", nil).Want(200, `"name":"add_note","kind":"backend","risk":"medium","needs":"confirm"`)
	in.Admin("GET", apitest.App+"/overrides", nil).Want(200, `"setting":"requireConfirmation"`, "notes reach customers").Lacks(`"setting":"risk"`)
	events := in.Audit(audit.Override)
	same(t, "events", len(events), 2)
	same(t, "reason", events[0].Reason, "notes reach customers")
}

func TestChangesAtTheSameMomentAreAllKept(t *testing.T) {
	in, chat := start(t)
	nodes := []*apitest.Node{in.Node, in.AddNode(in.DatabaseURL)}
	var changes sync.WaitGroup
	for i, action := range []string{"find_orders", "add_note", "expedite", "refund_order", "filter_table", "wipe_drafts"} {
		changes.Go(func() { nodes[i%2].Admin("PATCH", apitest.App+"/overrides/"+action, `{"enabled":false}`) })
		changes.Go(func() {
			nodes[i%2].Admin("PUT", apitest.App+"/registry", strings.Replace(apitest.Manifest, "a shop", action, 1))
		})
	}
	changes.Wait()
	chat.Do("GET", "/actions", nil).Want(200, `"actions":[]`)
	in.Admin("GET", apitest.App+"/overrides", nil).Want(200, `"revision":13`)
}

func TestListsComeInPages(t *testing.T) {
	in, chat := start(t)
	for i := range 3 {
		chat.Thread = fmt.Sprint("thread-", i)
		chat.Say(fmt.Sprint("  message\n", i))
	}
	var titles, types []string
	for cursor, more := "", true; more; more = cursor != "" {
		var page struct {
			Threads []session.Summary `json:"threads"`
			Next    string            `json:"next"`
		}
		chat.Do("GET", "/threads?limit=2&cursor="+url.QueryEscape(cursor), nil).Want(200).Decode(&page)
		for _, thread := range page.Threads {
			titles = append(titles, thread.Title)
		}
		cursor = page.Next
	}
	lines(t, "titles", titles, "message 2", "message 1", "message 0")

	for cursor, more := "", true; more; more = cursor != "" {
		var page struct {
			Events []audit.Event `json:"events"`
			Next   string        `json:"next"`
		}
		in.Admin("GET", apitest.App+"/audit?limit=1&cursor="+cursor, nil).Want(200).Decode(&page)
		types, cursor = append(types, page.Events[0].Type), page.Next
	}
	lines(t, "events", types, audit.Publish, audit.App)
}

func TestHealthAndTheWidget(t *testing.T) {
	in, _ := start(t)
	widget := in.Do("GET", "/widget.js", "", nil).Want(200, "sayso-assistant")
	in.Do("GET", "/widget.js", "", nil, "If-None-Match", widget.Header.Get("ETag")).Want(http.StatusNotModified)
	in.Do("GET", "/readyz", "", nil).Want(200)
	in.DB.Close()
	in.Do("GET", "/readyz", "", nil).Want(http.StatusServiceUnavailable)
	in.Do("GET", "/healthz", "", nil).Want(200)
}
