package main

import (
	"context"
	"errors"
	"log"
)

const (
	// countedThreads is how many threads of each kind have their round trips counted.
	countedThreads = 11
	// weighedTurns is enough turns that the page size of tables and indexes does not distort the growth per turn.
	weighedTurns = 4000
)

// turnsSuite measures what a turn costs when the model answers at once.
func turnsSuite(ctx context.Context, o options) error {
	a := o.comparison
	if err := a.setUp(ctx, o); err != nil {
		return err
	}
	cpu, err := a.compareCPU(ctx, turnKinds, o.turns, func(s *server, kind turnKind) error { return s.load(ctx, o, kind, o.turns) })
	if err != nil {
		return err
	}
	if err := printTurns(a, cpu); err != nil {
		return err
	}
	inNew, inContinued, err := countTrips(ctx, a.rig)
	if err != nil {
		return err
	}
	printTrips(inNew, inContinued)
	return printGrowth(ctx, a.rig)
}

// printGrowth gives what a turn adds to the database, with its indexes and the dead rows that await a vacuum.
func printGrowth(ctx context.Context, r *rig) error {
	growth := byKind{}
	for _, kind := range turnKinds {
		const size = "SELECT pg_database_size(current_database())"
		var before, after float64
		if err := errors.Join(
			r.db.pool.QueryRow(ctx, size).Scan(&before),
			r.sayso.load(ctx, r.options, kind, weighedTurns),
			r.db.pool.QueryRow(ctx, size).Scan(&after),
		); err != nil {
			return err
		}
		growth[kind] = samples{(after - before) / weighedTurns / 1024}
	}
	printHead("growth of the database", "text turn", "tool turn")
	growth.print("KiB", turnKinds, 1)
	return nil
}

// countTrips plays one turn at a time on a node of its own, which reaches Postgres through the counter.
func countTrips(ctx context.Context, r *rig) (inNew, inContinued byKind, err error) {
	log.Println("Counting round trips")
	counter, err := startTripCounter(r.db.url)
	if err != nil {
		return nil, nil, err
	}
	defer counter.stop()
	node, err := r.startNode(ctx, counter.url)
	if err != nil {
		return nil, nil, err
	}
	defer node.stop()
	s := r.asServer(node)
	inNew, inContinued = byKind{}, byKind{}
	for _, kind := range turnKinds {
		// A node's first turns also load the app and prepare statements.
		if err := s.load(ctx, options{clients: 1, threadTurns: 2}, kind, 4); err != nil {
			return nil, nil, err
		}
		for range countedThreads {
			t, err := s.newThread()
			if err != nil {
				return nil, nil, err
			}
			for _, trips := range []byKind{inNew, inContinued} {
				before := counter.trips.Load()
				if err := s.turn(ctx, t, kind); err != nil {
					return nil, nil, err
				}
				trips[kind] = append(trips[kind], float64(counter.trips.Load()-before))
			}
		}
	}
	return inNew, inContinued, nil
}
