// Command gomcp is the server of fastmcp_server.py, written on the Go library that Sayso speaks MCP with.
// It shows how much of a call's CPU is the protocol's alone.
package main

import (
	"context"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"

	"github.com/go-json-experiment/json"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type arguments struct {
	ID      string `json:"id"`
	Reason  string `json:"reason"`
	Related bool   `json:"related"`
}

func run(_ context.Context, _ *mcp.CallToolRequest, args arguments) (*mcp.CallToolResult, map[string]string, error) {
	return nil, map[string]string{"receipt": "receipt-" + args.ID}, nil
}

func main() { log.Fatalln(serve()) }

func serve() error {
	response, err := http.Get(os.Getenv("BENCH_MANIFEST_URL"))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	var manifest struct {
		Actions []struct {
			Name        string `json:"name"`
			Description string `json:"description"`
		} `json:"actions"`
	}
	if err := json.UnmarshalRead(response.Body, &manifest); err != nil {
		return err
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "bench", Version: "1"}, nil)
	for _, action := range manifest.Actions {
		mcp.AddTool(server, &mcp.Tool{Name: action.Name, Description: action.Description}, run)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Printf("Relay: http://%s\n", listener.Addr())
	options := &mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true}
	return http.Serve(listener, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, options)) //nolint:gosec // It serves only the benchmark.
}
