package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

const peersDir = "bench/peers/"

// peer is another runtime, behind the relay in peers/KEY.mjs.
type peer struct {
	key, npmPackage, path string
	encode                func(*thread) any
}

var (
	agentsSDK = peer{"agents", "@openai/agents", "/", encodeAgentItems}
	peers     = []peer{
		agentsSDK,
		{"ai", "ai", "/", encodeUIMessages},
		{"copilotkit", "@copilotkit/runtime", "/agent/default/run", encodeMessages},
	}
)

func peerKeys() string {
	var keys []string
	for _, p := range peers {
		keys = append(keys, p.key)
	}
	return strings.Join(keys, ", ")
}

func choosePeers(list string) ([]peer, error) {
	if list == "none" {
		return nil, nil
	}
	var chosen []peer
	for key := range strings.SplitSeq(list, ",") {
		i := slices.IndexFunc(peers, func(p peer) bool { return p.key == key })
		if i < 0 {
			return nil, fmt.Errorf("there is no peer %q; choose from %s", key, peerKeys())
		}
		chosen = append(chosen, peers[i])
	}
	return chosen, nil
}

// startPeers starts those that were chosen, in order, with the app's actions as their tools.
func (r *rig) startPeers(ctx context.Context) ([]*server, error) {
	env := []string{
		"NODE_ENV=production", "BENCH_MANIFEST=" + string(r.app.Manifest()),
		"OPENAI_BASE_URL=" + r.modelURL, "OPENAI_API_KEY=mock", "COPILOTKIT_OPENAI_API=chat",
		"OPENAI_AGENTS_DISABLE_TRACING=1", "COPILOTKIT_TELEMETRY_DISABLED=true", "DO_NOT_TRACK=1",
	}
	var servers []*server
	for _, p := range r.peers {
		relay, err := startProcess(ctx, env, peersDir+"node_modules/.bin/node", peersDir+p.key+".mjs")
		if err != nil {
			return nil, err
		}
		r.onClose(relay.stop)
		version, err := installedVersion(p.npmPackage)
		if err != nil {
			return nil, err
		}
		servers = append(servers, &server{name: "`" + p.npmPackage + "` " + version, pid: relay.pid, endpoint: relay.url + p.path, encode: p.encode})
	}
	return servers, nil
}

func installedVersion(npmPackage string) (string, error) {
	data, err := os.ReadFile(peersDir + "node_modules/" + npmPackage + "/package.json")
	if err != nil {
		return "", err
	}
	var installed struct {
		Version string `json:"version"`
	}
	err = json.Unmarshal(data, &installed)
	return installed.Version, err
}
