// Command chaos runs four real nodes behind a round-robin proxy while nodes, Postgres, the network, the model and
// the backend fail, and checks that nothing is lost, done twice or left stuck.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"
	"time"
)

func main() {
	binary := flag.String("sayso", "bin/sayso", "the server to run")
	turns := flag.Int("turns", 10_000, "how many turns to play while things fail")
	limit := flag.Duration("limit", 15*time.Minute, "when to give up")
	flag.Parse()
	log.SetFlags(log.Ltime)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	ctx, cancel := context.WithTimeoutCause(ctx, *limit, errors.New("the time limit has passed"))
	err := run(ctx, *binary, *turns)
	cancel()
	stop()
	if err != nil {
		log.Fatal("FAILED: ", err)
	}
	log.Println("Passed.")
}

func run(ctx context.Context, binary string, turns int) (err error) {
	ctx, abort := context.WithCancelCause(ctx)
	c := &cluster{binary: binary, abort: abort, ledger: newLedger()}
	defer func() {
		abort(nil)
		c.close(err == nil)
	}()
	if err := c.start(ctx); err != nil {
		return err
	}
	for _, part := range []struct {
		name string
		run  func(context.Context) error
	}{
		{"A card is made on one node and tapped on another", c.tapElsewhere},
		{"Sync and stop reach a run on another node", c.syncAndStopElsewhere},
		{"A node whose clock is ahead leaves a live run alone", c.followOnSkewedNode},
		{"A rolling restart drops no run", c.rollingRestart},
		{fmt.Sprintf("%d turns while things fail", turns), func(ctx context.Context) error { return c.playUnderFaults(ctx, turns) }},
	} {
		log.Println(part.name)
		if err := errors.Join(part.run(ctx), context.Cause(ctx)); err != nil {
			return err
		}
	}
	return nil
}
