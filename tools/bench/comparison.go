package main

import (
	"context"
	"fmt"
	"log"
	"slices"
)

// comparison is a rig and the peer runtimes, all warmed up. It is set up once, for the suites that compare Sayso with
// them.
type comparison struct {
	*rig
	// withLevels is a second app on the rig's node, with levels on.
	withLevels *app
	// saysoServers are Sayso with levels off and on. peerServers are in the same order as peers.
	saysoServers, peerServers []*server
}

func (a *comparison) setUp(ctx context.Context, o options) (err error) {
	if a.rig != nil {
		return nil
	}
	if a.rig, err = startRig(ctx, o); err != nil {
		return err
	}
	if a.withLevels, err = a.addApp(ctx, "levels", appSetup{levels: true}); err != nil {
		return err
	}
	a.saysoServers = []*server{a.sayso, a.withLevels.on(a.node)}
	for _, p := range a.peers {
		relay, err := a.startPeer(ctx, p)
		if err != nil {
			return err
		}
		a.peerServers = append(a.peerServers, relay)
	}
	for _, s := range a.servers() {
		log.Println("Warming up", s.name)
		for _, kind := range turnKinds {
			if err := s.load(ctx, o, kind, o.warmUp); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *comparison) tearDown() {
	if a.rig != nil {
		a.close()
	}
	*a = comparison{}
}

func (a *comparison) servers() []*server { return slices.Concat(a.saysoServers, a.peerServers) }

// peerServer returns a peer's server, or nil if the peer was not chosen.
func (a *comparison) peerServer(wanted peer) *server {
	if i := slices.IndexFunc(a.peers, func(p peer) bool { return p.key == wanted.key }); i >= 0 {
		return a.peerServers[i]
	}
	return nil
}

// byKind holds readings for each kind of turn.
type byKind map[turnKind]samples

// costs are CPU milliseconds a turn, with a reading for each round. Only Sayso has a Postgres.
type costs struct {
	server, postgres map[*server]byKind
	// background is the part of each of Sayso's readings that was spent outside its rounds: first by the server, and
	// then by Postgres.
	background [2]float64
}

// compareCPU has every server play the given number of turns of each kind, in several rounds. The CPU that Sayso and
// Postgres use between their rounds, and afterwards until all usage is aggregated, is divided among Sayso's turns.
func (a *comparison) compareCPU(ctx context.Context, kinds []turnKind, turns int, play func(*server, turnKind) error) (*costs, error) {
	c, servers := &costs{server: map[*server]byKind{}, postgres: map[*server]byKind{}}, a.servers()
	for _, s := range servers {
		c.server[s], c.postgres[s] = byKind{}, byKind{}
	}
	if err := a.db.awaitFold(ctx); err != nil {
		return nil, err
	}
	var inRounds [2]float64
	total, err := cpuDuring(func() error {
		for round := range a.rounds {
			log.Printf("Round %d of %d", round+1, a.rounds)
			for _, kind := range kinds {
				for i := range servers {
					s := servers[(round+i)%len(servers)] // Each round begins with another server.
					used, err := cpuDuring(func() error { return play(s, kind) }, s.PID, a.db.pid)
					if err != nil {
						return err
					}
					c.server[s][kind] = append(c.server[s][kind], used[0]/float64(turns))
					if s.process == a.node {
						c.postgres[s][kind] = append(c.postgres[s][kind], used[1]/float64(turns))
						inRounds = [2]float64{inRounds[0] + used[0], inRounds[1] + used[1]}
					}
				}
			}
		}
		return a.db.awaitFold(ctx)
	}, a.node.PID, a.db.pid)
	if err != nil {
		return nil, err
	}
	for i, readings := range []map[*server]byKind{c.server, c.postgres} {
		c.background[i] = (total[i] - inRounds[i]) / float64(len(a.saysoServers)*len(kinds)*a.rounds*turns)
		for _, s := range a.saysoServers {
			for _, kind := range kinds {
				readings[s][kind] = readings[s][kind].plus(slices.Repeat(samples{c.background[i]}, a.rounds))
			}
		}
	}
	return c, nil
}

// cpuDuring returns the milliseconds of CPU that each process used while work ran.
func cpuDuring(work func() error, pids ...int) ([]float64, error) {
	used := make([]float64, len(pids))
	read := func(sign float64) error {
		for i, pid := range pids {
			soFar, err := cpuTime(pid)
			if err != nil {
				return err
			}
			used[i] += sign * millisecondsOf(soFar)
		}
		return nil
	}
	if err := read(-1); err != nil {
		return nil, err
	}
	if err := work(); err != nil {
		return nil, err
	}
	return used, read(1)
}

// share returns Sayso's CPU divided by a peer's, for each round. It is empty if there is no such peer.
func (c *costs) share(own, other *server, kind turnKind, withPostgres bool) samples {
	if other == nil {
		return nil
	}
	ours := c.server[own][kind]
	if withPostgres {
		ours = ours.plus(c.postgres[own][kind])
	}
	return ours.over(c.server[other][kind])
}

func (c *costs) print(a *comparison, kinds []turnKind) {
	fmt.Printf("\nSayso's figures include its background work: all that it spent between and after its own rounds, until usage was folded. "+
		"That came to %.3f ms a turn in the server and %.3f ms in Postgres.\n", c.background[0], c.background[1])
	heads := []string{"CPU ms"}
	for _, kind := range kinds {
		heads = append(heads, string(kind)+" turn")
	}
	printHead(heads...)
	for _, s := range a.servers() {
		c.server[s].print(s.name, kinds, 2)
		if len(c.postgres[s]) > 0 {
			c.postgres[s].print(s.name+": its Postgres", kinds, 2)
		}
	}
}

func (readings byKind) print(name string, kinds []turnKind, decimals int) {
	cells := []string{name}
	for _, kind := range kinds {
		cells = append(cells, readings[kind].format(decimals))
	}
	printRow(cells...)
}
