package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"log"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sayso-dev/sayso/internal/child"
)

func (c *cluster) tapElsewhere(ctx context.Context) error {
	p, turn := c.openPage("ada"), rand.Text()
	card := p.on(0).say(ctx, "refund", turn).card()
	if err := c.killNode(ctx, 0); err != nil {
		return err
	}
	if synced := p.on(1).begin(ctx, nil)(); card == "" || synced.card() != card {
		return fmt.Errorf("the second node does not show the card: %s", synced.body)
	}
	c.ledger.tap(turn)
	for _, slot := range []int{2, 1} {
		tapped := p.on(slot).begin(ctx, tap(card, ""))()
		if times := c.ledger.timesDelivered("refund", turn); times != 1 {
			return fmt.Errorf("after a tap, the call has been delivered %d times: %s", times, tapped.body)
		}
	}
	return nil
}

func (c *cluster) syncAndStopElsewhere(ctx context.Context) error {
	p := c.openPage("ada")
	running := p.on(0).begin(ctx, message("1s", rand.Text()))
	if synced := p.on(1).begin(ctx, nil)(); synced.outcome() != "success" || !synced.says("Done.") || running().outcome() != "success" {
		return fmt.Errorf("a sync did not follow the run to its end: %s", synced.body)
	}

	running = p.on(0).begin(ctx, message("1m", rand.Text()))
	following := p.on(1).begin(ctx, nil)
	stopped := p.on(2).open(ctx, "POST", "/threads/"+p.thread+"/stop", nil)()
	if run := running(); stopped.status != http.StatusNoContent || run.outcome() != "cancelled" || following().outcome() == "" {
		return fmt.Errorf("a stop did not end the run: %s%s", stopped.body, run.body)
	}
	if next := p.on(1).begin(ctx, message("text", rand.Text()))(); next.outcome() != "success" {
		return fmt.Errorf("the thread took no message after the stop: %s", next.body)
	}
	return nil
}

// rollingRestart replaces every node while long runs and a stream of short ones are in progress. No run is retried, and
// each must complete.
func (c *cluster) rollingRestart(ctx context.Context) error {
	var group errgroup.Group
	var over atomic.Bool
	var runs atomic.Int64
	checkComplete := func(r response) error {
		if runs.Add(1); r.outcome() != "success" || !r.says("Done.") {
			return fmt.Errorf("a run was dropped: %d %s", r.status, r.body[max(0, len(r.body)-300):])
		}
		return nil
	}
	for slot := range c.nodes {
		p := c.openPage("ada")
		long := p.on(slot).begin(ctx, message("30s", rand.Text()))
		group.Go(func() error { return checkComplete(long()) })
		// A second tab follows the run through another node, which is replaced too. It may have to sync again, but must
		// never see the run fail.
		following := p.on((slot+1)%len(c.nodes)).begin(ctx, nil)
		group.Go(func() error {
			if r := following(); r.outcome() != "" {
				return checkComplete(r)
			}
			return checkComplete(p.sendWithRetry(ctx, nil, func() {}))
		})
	}
	for _, kind := range []string{"500ms", "1s", "note", "look"} {
		group.Go(func() (err error) {
			for ; err == nil && !over.Load(); pause(ctx, 50*time.Millisecond) {
				err = checkComplete(c.openPage("bob").begin(ctx, message(kind, rand.Text()))())
			}
			return err
		})
	}

	defer over.Store(true)
	for slot := range c.nodes {
		old, err := c.replaceNode(ctx, slot)
		if err != nil {
			return err
		}
		group.Go(old.Wait)
	}
	pause(ctx, 3*time.Second)
	over.Store(true)
	err := group.Wait()
	log.Printf("  %d runs", runs.Load())
	return err
}

// replaceNode stops a node and starts a new one. Like a load balancer, it takes the old node out of the proxy only once
// its /readyz fails.
func (c *cluster) replaceNode(ctx context.Context, slot int) (old *child.Process, err error) {
	old = c.nodes[slot].Load()
	if err := old.Terminate(); err != nil {
		return nil, err
	}
	unready := func() bool {
		return send(ctx, "GET", old.URL+"/readyz", "", "").status == http.StatusServiceUnavailable
	}
	if err := await(ctx, 2*time.Second, "/readyz fails on a node that is stopping", unready); err != nil {
		return nil, err
	}
	c.nodes[slot].Store(nil)
	return old, c.startNode(ctx, slot)
}
