package main

import (
	"context"
	"log"
	"time"
)

// countedThreads is how many threads of each kind have their round trips counted.
const countedThreads = 11

// byKind holds readings for each kind of turn.
type byKind map[turnKind]samples

// turnsResult holds CPU milliseconds a turn, with a reading for each round, and round trips, with one for each turn.
type turnsResult struct {
	cpu                      map[*server]byKind
	postgresCPU              byKind
	newTrips, continuedTrips byKind
}

// turnsSuite measures what a turn costs when the model answers at once.
func turnsSuite(ctx context.Context, o options) error {
	r, err := startRig(ctx, o)
	if err != nil {
		return err
	}
	defer r.close()
	others, err := r.startPeers(ctx)
	if err != nil {
		return err
	}
	result := turnsResult{cpu: map[*server]byKind{}, postgresCPU: byKind{}, newTrips: byKind{}, continuedTrips: byKind{}}
	if err := result.timeTurns(ctx, r, append([]*server{r.sayso}, others...)); err != nil {
		return err
	}
	if err := result.countTrips(ctx, r); err != nil {
		return err
	}
	return result.print(r, others)
}

func (result *turnsResult) timeTurns(ctx context.Context, r *rig, servers []*server) error {
	for _, s := range servers {
		log.Println("Warming up", s.name)
		result.cpu[s] = byKind{}
		for _, kind := range turnKinds {
			if err := s.load(ctx, r.options, kind, r.warmUp); err != nil {
				return err
			}
		}
	}
	for round := range r.rounds {
		log.Printf("Round %d of %d", round+1, r.rounds)
		for _, kind := range turnKinds {
			for i := range servers {
				s := servers[(round+i)%len(servers)] // Each round begins with another server.
				used, err := cpuDuring(func() error { return s.load(ctx, r.options, kind, r.turns) }, s.pid, r.db.pid)
				if err != nil {
					return err
				}
				perTurn := func(used time.Duration) float64 { return used.Seconds() * 1000 / float64(r.turns) }
				result.cpu[s][kind] = append(result.cpu[s][kind], perTurn(used[0]))
				if s == r.sayso {
					result.postgresCPU[kind] = append(result.postgresCPU[kind], perTurn(used[1]))
				}
			}
		}
	}
	return nil
}

// cpuDuring returns the CPU time that each process used while work ran.
func cpuDuring(work func() error, pids ...int) ([]time.Duration, error) {
	used := make([]time.Duration, len(pids))
	for i, pid := range pids {
		before, err := cpuTime(pid)
		if err != nil {
			return nil, err
		}
		used[i] = -before
	}
	if err := work(); err != nil {
		return nil, err
	}
	for i, pid := range pids {
		after, err := cpuTime(pid)
		if err != nil {
			return nil, err
		}
		used[i] += after
	}
	return used, nil
}

// countTrips plays one turn at a time on a node of its own, which reaches Postgres through the counter.
func (result *turnsResult) countTrips(ctx context.Context, r *rig) error {
	log.Println("Counting round trips")
	counter, err := startTripCounter(r.db.url)
	if err != nil {
		return err
	}
	r.onClose(counter.stop)
	node, err := r.startNode(ctx, counter.url)
	if err != nil {
		return err
	}
	s := r.asServer(node)
	for _, kind := range turnKinds {
		// A node's first turns also load the app and prepare statements.
		if err := s.load(ctx, options{clients: 1, threadTurns: 2}, kind, 4); err != nil {
			return err
		}
		for range countedThreads {
			t, err := s.newThread()
			if err != nil {
				return err
			}
			for _, trips := range []byKind{result.newTrips, result.continuedTrips} {
				before := counter.trips.Load()
				if err := s.turn(ctx, t, kind); err != nil {
					return err
				}
				trips[kind] = append(trips[kind], float64(counter.trips.Load()-before))
			}
		}
	}
	return nil
}
