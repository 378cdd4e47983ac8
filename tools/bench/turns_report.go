package main

import "fmt"

const mostTextTrips = 2

// cpuTarget is the most that Sayso may spend on a kind of turn, as a share of what a peer does.
type cpuTarget struct {
	kind         turnKind
	withPostgres bool
	peer         peer
	most         float64
}

var turnTargets = []cpuTarget{
	{textTurn, false, copilotKit, 1.0 / 10},
	{textTurn, false, aiSDK, 1.0 / 10},
	{textTurn, false, agentsSDK, 1.0 / 5},
	{textTurn, true, agentsSDK, 1.0 / 2},
	{toolTurn, false, agentsSDK, 1.0 / 3},
}

func (target cpuTarget) print(a *comparison, cpu *costs, own *server) {
	whose := "server CPU"
	if target.withPostgres {
		whose = "server and Postgres CPU"
	}
	printTarget(fmt.Sprintf("%s: %s of a %s turn, as a share of `%s`'s", own.name, whose, target.kind, target.peer.npmPackage),
		cpu.share(own, a.peerServer(target.peer), target.kind, target.withPostgres), target.most)
}

func printTurns(a *comparison, cpu *costs) error {
	fmt.Printf("A turn offers %d actions and streams %d one-word deltas from a mock model; a tool turn makes one call first. "+
		"Rounds: %d, each with %d turns of each kind for each server, after %d to warm up, from %d clients in threads of %d turns. "+
		"Every turn's text and result were verified. Figures are medians, with the lowest and highest in brackets.\n\n",
		actionCount, replyDeltas, a.rounds, a.turns, a.warmUp, a.clients, a.threadTurns)
	fmt.Printf("Sayso checks tokens, the rate limit and the budget, commits threads and audit durably to Postgres %s, and delivers each call signed, over HTTP. "+
		"With levels, the app declares two assistants, speakers, and a level for each action.\n", a.db.version)
	if len(a.peerServers) > 0 {
		node, err := installedVersion("node")
		if err != nil {
			return err
		}
		fmt.Printf("The peers, on Node %s, check no token, have no database, are sent the history by the client, and run tools in their own process.\n", node)
	}
	cpu.print(a, turnKinds)

	if len(a.peerServers) > 0 {
		printHead("CPU of", "as a share of", "text turn", "tool turn", "text turn, with Postgres", "tool turn, with Postgres")
	}
	for _, own := range a.saysoServers {
		for _, other := range a.peerServers {
			cells := []string{own.name, other.name}
			for _, withPostgres := range []bool{false, true} {
				for _, kind := range turnKinds {
					cells = append(cells, cpu.share(own, other, kind, withPostgres).format(3))
				}
			}
			printRow(cells...)
		}
	}

	printTargetHead()
	for _, own := range a.saysoServers {
		for _, target := range turnTargets {
			target.print(a, cpu, own)
		}
	}
	return nil
}

func printTrips(inNew, inContinued byKind) {
	printHead("database round trips", "text turn", "tool turn")
	inNew.print("new thread", turnKinds, 0)
	inContinued.print("continuing thread", turnKinds, 0)
	printTargetHead()
	printTarget("round trips of a text turn in a new thread", inNew[textTurn], mostTextTrips)
	printTarget("round trips of a text turn in a continuing thread", inContinued[textTurn], mostTextTrips)
}
