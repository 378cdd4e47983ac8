package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"log"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"
)

const (
	mcpRevision = "2026-07-28"
	// mcpShare is the most that a call may cost, as a share of FastMCP's CPU.
	mcpShare = 0.5
	// fastMCPPython has the packages of peers/requirements.txt.
	fastMCPPython = ".cache/fastmcp/bin/python"
	// goMCPServer is built from peers/gomcp.
	goMCPServer = ".cache/gomcp"
)

// mcpSuite compares the CPU of a tools/call through the gate and the audit with that of a server that has neither.
func mcpSuite(ctx context.Context, o options) (err error) {
	both := &comparison{}
	if both.rig, err = startRig(ctx, o); err != nil {
		return err
	}
	defer both.close()
	own, err := both.serveMCP(ctx, both.app)
	if err != nil {
		return err
	}
	bare, err := both.startBareMCP(ctx, "FastMCP", fastMCPPython, peersDir+"fastmcp_server.py")
	if err != nil {
		return err
	}
	library, err := both.startBareMCP(ctx, "the Go library alone", goMCPServer)
	if err != nil {
		return err
	}
	both.saysoServers, both.peerServers = []*server{own}, []*server{bare, library}
	for _, s := range both.servers() {
		log.Println("Warming up", s.name)
		if err := s.callTools(ctx, o.clients, o.warmUp); err != nil {
			return err
		}
	}
	cpu, err := both.compareCPU(ctx, []turnKind{toolTurn}, o.turns, func(s *server, _ turnKind) error { return s.callTools(ctx, o.clients, o.turns) })
	if err != nil {
		return err
	}
	var audited int
	if err := both.db.pool.QueryRow(ctx, "SELECT count(*) FROM audit WHERE type = 'call' AND status = 'succeeded'").Scan(&audited); err != nil {
		return err
	} else if calls := o.warmUp + o.rounds*o.turns; audited != calls {
		return fmt.Errorf("the audit has %d of %d calls", audited, calls)
	}

	fmt.Printf("%d rounds of %d calls after %d to warm up, %d at once, by revision %s. Each server has %d tools, and each call has new arguments. "+
		"Sayso checks a user token, stores and audits the call, and delivers it to a backend, whose CPU is not counted. "+
		"The others are stateless, check no bearer, store nothing, and run the tool themselves.\n", o.rounds, o.turns, o.warmUp, o.clients, mcpRevision, actionCount)
	printHead("CPU ms a `tools/call`", "server", "Postgres")
	printRow(own.name, cpu.server[own][toolTurn].format(2), cpu.postgres[own][toolTurn].format(2))
	for _, s := range both.peerServers {
		printRow(s.name, cpu.server[s][toolTurn].format(2), "")
	}
	fmt.Printf("\nWith Postgres, Sayso takes %s times FastMCP's CPU.\n", cpu.share(own, bare, toolTurn, true).format(2))
	fmt.Printf("The Go library alone takes %s times FastMCP's CPU.\n", cpu.share(library, bare, toolTurn, false).format(2))
	printTargetHead()
	printTarget("the server's CPU, as a share of FastMCP's", cpu.share(own, bare, toolTurn, false), mcpShare)
	return nil
}

// serveMCP turns an app's MCP endpoint on.
func (r *rig) serveMCP(ctx context.Context, a *app) (*server, error) {
	const page = "https://shop.example"
	_, err := fetch(ctx, http.MethodPatch, appURL(r.node, a.ID), r.adminKey, object{"mcp": true, "pageUrl": page, "origins": []string{page}})
	own := a.on(r.node)
	own.endpoint = appURL(r.node, a.ID) + "/mcp"
	return own, err
}

func (r *rig) startBareMCP(ctx context.Context, name, program string, args ...string) (*server, error) {
	bare, err := startProcess(ctx, []string{"BENCH_MANIFEST_URL=" + r.app.manifestURL, "FASTMCP_CHECK_FOR_UPDATES=off"}, program, args...)
	if err != nil {
		return nil, err
	}
	r.onClose(bare.stop)
	return &server{process: bare, name: name, endpoint: bare.URL + "/mcp"}, nil
}

func (s *server) callTools(ctx context.Context, clients, calls int) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(clients)
	for range calls {
		group.Go(func() error { return s.callTool(ctx, rand.Text()) })
	}
	return group.Wait()
}

// callTool fails unless the result holds what only the action could have made.
func (s *server) callTool(ctx context.Context, id string) error {
	answer, err := s.askMCP(ctx, "tools/call", object{"name": calledAction, "arguments": arguments{ID: id, Reason: "The customer asked."}})
	if got := gjson.GetBytes(answer, "result.structuredContent.@dig:receipt|0").Str; err == nil && got != receiptFor(id) {
		return fmt.Errorf("%s answered: %.500s", s.name, answer)
	}
	return err
}

func (s *server) askMCP(ctx context.Context, method string, params object) ([]byte, error) {
	params["_meta"] = object{
		"io.modelcontextprotocol/protocolVersion": mcpRevision, "io.modelcontextprotocol/clientCapabilities": object{},
		"io.modelcontextprotocol/clientInfo": object{"name": "bench", "version": "1"},
	}
	body, err := json.Marshal(object{"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.endpoint, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{
		"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
		"Mcp-Protocol-Version": {mcpRevision}, "Mcp-Method": {method},
	}
	if name, isNamed := params["name"].(string); isNamed {
		request.Header.Set("Mcp-Name", name)
	}
	if s.token != nil {
		token, err := s.token()
		if err != nil {
			return nil, err
		}
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return io.ReadAll(response.Body)
}
