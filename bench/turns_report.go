package main

import (
	"fmt"
	"slices"
)

// The targets.
const (
	mostOfAgentsCPU = 0.5
	mostTextTrips   = 2
)

func (result *turnsResult) print(r *rig, others []*server) error {
	fmt.Printf("A turn offers %d actions and streams %d one-word deltas from a mock model; a tool turn makes one call first. "+
		"Rounds: %d, each with %d turns of each kind for each server, after %d to warm up, from %d clients in threads of %d turns. "+
		"Every turn's text and result were verified. Figures are medians, with the lowest and highest in brackets.\n\n",
		actionCount, replyDeltas, r.rounds, r.turns, r.warmUp, r.clients, r.threadTurns)
	fmt.Printf("Sayso checks tokens and the rate limit, commits threads and audit durably to Postgres %s, and delivers each call signed, over HTTP.\n", r.db.version)
	if len(others) > 0 {
		node, err := installedVersion("node")
		if err != nil {
			return err
		}
		fmt.Printf("The peers, on Node %s, check no token, have no database, are sent the history by the client, and run tools in their own process.\n", node)
	}

	own := result.cpu[r.sayso]
	printHead("CPU ms a turn", "text turn", "tool turn")
	printKinds(r.sayso.name, own, 2)
	printKinds("Sayso's Postgres", result.postgresCPU, 2)
	for _, other := range others {
		printKinds(other.name, result.cpu[other], 2)
	}

	if len(others) > 0 {
		printHead("Sayso's CPU as a share of", "text turn", "tool turn", "text turn, with Postgres", "tool turn, with Postgres")
	}
	for _, other := range others {
		var alone, withPostgres []string
		for _, kind := range turnKinds {
			theirs := result.cpu[other][kind]
			alone = append(alone, own[kind].over(theirs).format(3))
			withPostgres = append(withPostgres, own[kind].plus(result.postgresCPU[kind]).over(theirs).format(3))
		}
		printRow(slices.Concat([]string{other.name}, alone, withPostgres)...)
	}

	printHead("database round trips", "text turn", "tool turn")
	printKinds("new thread", result.newTrips, 0)
	printKinds("continuing thread", result.continuedTrips, 0)

	printHead("measure", "target", "measured", "verdict")
	agents := slices.IndexFunc(r.peers, func(p peer) bool { return p.key == agentsSDK.key })
	for _, kind := range turnKinds {
		var share samples
		if agents >= 0 {
			share = own[kind].over(result.cpu[others[agents]][kind])
		}
		printTarget(fmt.Sprintf("server CPU of a %s turn, as a share of the Agents SDK's", kind), share, mostOfAgentsCPU)
	}
	printTarget("round trips of a text turn in a new thread", result.newTrips[textTurn], mostTextTrips)
	printTarget("round trips of a text turn in a continuing thread", result.continuedTrips[textTurn], mostTextTrips)
	return nil
}

func printKinds(name string, readings byKind, decimals int) {
	printRow(name, readings[textTurn].format(decimals), readings[toolTurn].format(decimals))
}
