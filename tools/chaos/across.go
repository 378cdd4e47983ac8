package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"log"
	"net/http"
	"strings"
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
	for _, place := range []int{2, 1} {
		tapped := p.on(place).begin(ctx, tap(card, ""))()
		if times := c.ledger.timesDelivered("refund", turn); times != 1 {
			return fmt.Errorf("after a tap, the call has been delivered %d times: %s", times, tapped.body)
		}
	}
	return nil
}

func (c *cluster) syncAndStopElsewhere(ctx context.Context) error {
	p := c.openPage("ada")
	running := p.on(0).begin(ctx, words("1s", rand.Text()))
	if synced := p.on(1).begin(ctx, nil)(); synced.outcome() != "success" || !strings.Contains(synced.body, "Done.") || running().outcome() != "success" {
		return fmt.Errorf("a sync did not follow the run to its end: %s", synced.body)
	}

	running = p.on(0).begin(ctx, words("1m", rand.Text()))
	following := p.on(1).begin(ctx, nil)
	stopped := p.on(2).open(ctx, "POST", "/threads/"+p.thread+"/stop", nil)()
	if run := running(); stopped.status != http.StatusNoContent || run.outcome() != "cancelled" || following().outcome() == "" {
		return fmt.Errorf("a stop did not end the run: %s%s", stopped.body, run.body)
	}
	if next := p.on(1).begin(ctx, words("text", rand.Text()))(); next.outcome() != "success" {
		return fmt.Errorf("the thread took no message after the stop: %s", next.body)
	}
	return nil
}

// rollingRestart replaces every node under long runs and a stream of short ones. None is retried, and each must end whole.
func (c *cluster) rollingRestart(ctx context.Context) error {
	var group errgroup.Group
	var over atomic.Bool
	var runs atomic.Int64
	whole := func(r response) error {
		if runs.Add(1); r.outcome() != "success" || !strings.Contains(r.body, "Done.") {
			return fmt.Errorf("a run was dropped: %d %s", r.status, r.body[max(0, len(r.body)-300):])
		}
		return nil
	}
	for place := range c.nodes {
		p := c.openPage("ada")
		long := p.on(place).begin(ctx, words("30s", rand.Text()))
		group.Go(func() error { return whole(long()) })
		// A second tab follows through another node, which is replaced too. It may sync again, and must be told of no failure.
		following := p.on((place+1)%len(c.nodes)).begin(ctx, nil)
		group.Go(func() error {
			if r := following(); r.outcome() != "" {
				return whole(r)
			}
			return whole(p.persist(ctx, nil, func() {}))
		})
	}
	for _, kind := range []string{"500ms", "1s", "note", "look"} {
		group.Go(func() (err error) {
			for ; err == nil && !over.Load(); pause(ctx, 50*time.Millisecond) {
				err = whole(c.openPage("bob").begin(ctx, words(kind, rand.Text()))())
			}
			return err
		})
	}

	defer over.Store(true)
	for place := range c.nodes {
		old, err := c.replaceNode(ctx, place)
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

// replaceNode takes a node out of the proxy as a load balancer does: only once /readyz has said so.
func (c *cluster) replaceNode(ctx context.Context, place int) (old *child.Process, err error) {
	old = c.nodes[place].Load()
	if err := old.Terminate(); err != nil {
		return nil, err
	}
	unready := func() bool {
		return send(ctx, "GET", old.URL+"/readyz", "", "").status == http.StatusServiceUnavailable
	}
	if err := await(ctx, 2*time.Second, "/readyz fails on a node that is stopping", unready); err != nil {
		return nil, err
	}
	c.nodes[place].Store(nil)
	return old, c.startNode(ctx, place)
}
