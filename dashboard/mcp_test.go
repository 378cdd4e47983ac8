package dashboard_test

import (
	"net/http"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/internal/accounts"
)

func TestOutsideAgentsAreSwitchedOnAndThenSeenEverywhere(t *testing.T) {
	d := start(t)
	developer, reader := d.As(accounts.Developer), d.Reader()
	developer.Get(app + "registry").Lacks("Outside agents")
	developer.Post(app+"settings/mcp", "mcp", "on").Want(http.StatusUnprocessableEntity, "“Page URL”: outside agents need one").Lacks("MCP URL")
	developer.Submit(app+"settings/mcp", "mcp", "on", "pageUrl", apitest.Origin).
		Want(http.StatusOK, d.URL+apitest.App+"/mcp<", "4 of 6 actions are served", "token.request")
	developer.Get(app+"registry").Want(http.StatusOK, "Outside agents for refund_order", `<td data-label="Outside agents">`, ">Never<").Lacks("Outside agents for filter_table")

	d.Chat("bob").Say("Hello")
	d.Do("POST", apitest.App+"/mcp", d.Chat("ada").Token(), `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"find_orders"}}`,
		"Accept", "application/json, text/event-stream").Want(http.StatusOK, "succeeded")
	const through = "through the outside agent <bdi>shop</bdi>"
	reader.Get(app).Want(http.StatusOK, "Calls by outside agents</dt><dd>1<", "Turns</dt><dd>1<")
	reader.Get(app+"audit").Want(http.StatusOK, through).Lacks("Started by the user")
	reader.Get(app+"conversations?with=agent").Want(http.StatusOK, through, "<bdi>ada").Lacks("<bdi>bob")
	reader.Get(app+"conversations?with=assistant").Want(http.StatusOK, "<bdi>bob").Lacks("<bdi>ada")
	id := gjson.Get(d.Admin("GET", apitest.App+"/conversations?with=agent", nil).Body, "conversations.0.id").Str
	reader.Get(app+"conversations/"+id).Want(http.StatusOK, "The outside agent shop")
}
