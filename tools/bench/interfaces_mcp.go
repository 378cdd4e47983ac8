package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	sayso "github.com/sayso-dev/sayso/sdk/go"
)

// connectToMCP makes an app whose connection "tracker" leads to a server with some tools. Each gives the same result.
func (r *rig) connectToMCP(ctx context.Context, tools int, result any) (*app, error) {
	server := mcp.NewServer(&mcp.Implementation{Name: "tracker", Version: "1"}, nil)
	for _, action := range generatedManifest(tools, 1)["actions"].([]object) {
		tool := &mcp.Tool{Name: action["name"].(string), Description: action["description"].(string), InputSchema: action["parameters"]}
		server.AddTool(tool, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return &mcp.CallToolResult{StructuredContent: result}, nil
		})
	}
	listener := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true}))
	r.onClose(listener.Close)
	a, err := r.addApp(ctx, "mcp-"+strings.ToLower(rand.Text()), appSetup{})
	if err == nil {
		connection := object{"protocol": "mcp", "url": listener.URL, "auth": object{"kind": "none"}}
		_, err = fetch(ctx, http.MethodPut, appURL(r.node, a.ID)+"/connections/tracker", r.adminKey, connection)
	}
	return a, err
}

func prepareToolImport(ctx context.Context, r *rig, tools int) (job, error) {
	a, err := r.connectToMCP(ctx, tools, nil)
	return timed(func() error {
		command := exec.CommandContext(ctx, r.binary, "import", "mcp", "tracker", "--app", a.ID)
		command.Env = append(os.Environ(), "SAYSO_URL="+r.node.URL, "SAYSO_ADMIN_KEY="+r.adminKey)
		manifest, err := command.Output()
		if refusal, ok := errors.AsType[*exec.ExitError](err); ok {
			return fmt.Errorf("%w: %s", err, refusal.Stderr)
		} else if imported := strings.Count(string(manifest), "connection: tracker"); err == nil && imported != tools {
			return fmt.Errorf("the manifest has %d of the tools", imported)
		}
		return err
	}), err
}

// prepareToolCall times a direct call of an MCP server's tool.
func prepareToolCall(ctx context.Context, r *rig, rows int) (job, error) {
	var issues []object
	for _, row := range refundRows(rows)[1:] {
		issues = append(issues, object{"key": row[0], "opened": row[1], "title": row[3]})
	}
	a, err := r.connectToMCP(ctx, 1, object{"issues": issues})
	if err != nil {
		return nil, err
	}
	tool := generatedManifest(1, 1)["actions"].([]object)[0]["name"]
	manifest := object{"actions": []object{{"name": "list_issues", "risk": "low", "connection": "tracker", "tool": object{"name": tool}}}}
	if _, err := fetch(ctx, http.MethodPut, appURL(r.node, a.ID)+"/registry", a.PublishKey, manifest); err != nil {
		return nil, err
	}
	token, err := a.Token(userNamed("user"))
	return timed(func() error {
		return expect(ctx, http.MethodPost, appURL(r.node, a.ID)+"/calls", token, object{"action": "list_issues", "arguments": object{}}, `"opened":`, rows)
	}), err
}

// prepareToolList times an outside agent's tools/list.
func prepareToolList(ctx context.Context, r *rig, actions int) (job, error) {
	a, err := r.addApp(ctx, fmt.Sprint("tools-", actions), appSetup{})
	if err != nil {
		return nil, err
	}
	if _, err := fetch(ctx, http.MethodPut, appURL(r.node, a.ID)+"/registry", a.PublishKey, generatedManifest(actions, 1)); err != nil {
		return nil, err
	}
	own, err := r.serveMCP(ctx, a)
	own.token = func() (string, error) { return a.Token(sayso.User{Sub: "user", Permissions: permissionsFor(actions)}) }
	return timed(func() error {
		answer, err := own.askMCP(ctx, "tools/list", object{})
		if err == nil && !strings.Contains(string(answer), "sayso_search_actions") {
			return fmt.Errorf("the list offers no search: %.500s", answer)
		}
		return err
	}), err
}
