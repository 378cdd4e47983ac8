// Command bench measures Sayso beside other agent runtimes, and reports in Markdown.
// Run it from the root of the repository, on a quiet Linux machine, with `make bench`.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A suite prints its own section of the report. It fails if a server did not do the work, but not for a missed target.
type suite func(context.Context, options) error

var suites = map[string]suite{
	"dashboard": dashboardSuite,
	"registry":  registrySuite,
	"turns":     turnsSuite,
	"voice":     voiceSuite,
	"widget":    widgetSuite,
}

type options struct {
	dashboard dashboardSizes
	binary    string
	peers     []peer
	// turns and warmUp count the turns of each kind, for each server.
	turns, warmUp, rounds int
	clients, threadTurns  int
}

func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatalln("bench:", err)
	}
}

func run() error {
	known := slices.Sorted(maps.Keys(suites))
	o := options{peers: peers}
	flag.StringVar(&o.binary, "server", "bin/sayso", "the built server")
	flag.IntVar(&o.turns, "turns", 400, "turns of each kind in a round")
	flag.IntVar(&o.warmUp, "warm-up", 400, "turns of each kind before the first round")
	flag.IntVar(&o.rounds, "rounds", 5, "rounds, each of which times every server")
	flag.IntVar(&o.clients, "clients", 16, "threads under way at once")
	flag.IntVar(&o.threadTurns, "thread-turns", 4, "turns in a thread; with 1, every thread is new")
	flag.Func("peers", "none, or a comma-separated `list` of "+peerKeys()+" (default all)", func(list string) (err error) {
		o.peers, err = choosePeers(list)
		return err
	})
	o.dashboard.addFlags()
	limit := flag.Duration("time-limit", 30*time.Minute, "for the whole run")
	flag.Usage = func() {
		log.Printf("Usage: go run ./bench [flags] [suite ...]\n\nSuites: %s. With none named, all run.\n\nFlags:", strings.Join(known, ", "))
		flag.PrintDefaults()
	}
	flag.Parse()

	if min(o.turns, o.warmUp, o.rounds, o.clients, o.threadTurns) < 1 {
		return errors.New("every count must be 1 or more")
	}
	names := flag.Args()
	if len(names) == 0 {
		names = known
	}
	for _, name := range names {
		if suites[name] == nil {
			return fmt.Errorf("there is no suite %q; choose from %s, and put flags first", name, strings.Join(known, ", "))
		}
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	ctx, cancel := context.WithTimeoutCause(ctx, *limit, errors.New("out of time; lower the counts or raise -time-limit"))
	defer cancel()

	machine, err := describeMachine()
	if err != nil {
		return err
	}
	fmt.Printf("# Benchmarks\n\nMachine: %s.\n", machine)
	for _, name := range names {
		fmt.Printf("\n## %s\n\n", name)
		if err := suites[name](ctx, o); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}
