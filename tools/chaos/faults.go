package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log"
	mathrand "math/rand/v2"
	"sync"
	"sync/atomic"

	"github.com/tidwall/gjson"
)

const (
	// tabs is how many pages each person has open. They all use the same delegation.
	tabs = 4
	// faultCount is how many times a node is killed or Postgres crashes.
	faultCount = 12
)

var kinds = []string{"text", "text", "text", "look", "note", "note", "refund", "refund", "credit", "credit", "export"}

func (c *cluster) playUnderFaults(ctx context.Context, turns int) error {
	people := make([]string, min(max(turns/40, 4), 60))
	for i := range people {
		people[i] = fmt.Sprint("user-", i)
		if err := c.setUpUser(ctx, people[i]); err != nil {
			return err
		}
	}

	c.injectingFaults.Store(true)
	var begun atomic.Int64
	var playing sync.WaitGroup
	for i := range len(people) * tabs {
		playing.Go(func() {
			var p page
			for played := 0; ctx.Err() == nil && begun.Add(1) <= int64(turns); played++ {
				if played%12 == 0 {
					p = c.openPage(people[i/tabs])
					p.shared = mathrand.IntN(3) == 0
				}
				p.playTurn(ctx)
			}
		})
	}
	for fault := range faultCount {
		err := await(ctx, stuckAfter, "turns go on", func() bool { return begun.Load() >= int64(turns*(fault+1)/(faultCount+1)) })
		if err == nil {
			err = c.injectFault(ctx, fault, len(people))
		}
		if err != nil {
			c.abort(err)
			break
		}
		log.Printf("  %d turns begun", min(begun.Load(), int64(turns)))
	}
	playing.Wait()
	c.injectingFaults.Store(false)
	if ctx.Err() != nil {
		return nil //nolint:nilerr // The caller reports the cause.
	}
	return c.verify(ctx)
}

// setUpUser gives a person a delegation and a routine.
func (c *cluster) setUpUser(ctx context.Context, sub string) error {
	for _, kind := range []string{"delegate", "schedule"} {
		p := c.openPage(sub)
		card := p.say(ctx, kind, rand.Text()).card()
		if card == "" {
			return errors.New("no card came for " + kind)
		}
		p.sendWithRetry(ctx, tap(card, ""), func() {})
	}
	return nil
}

// injectFault kills a node or crashes Postgres. First it makes some routines due, each for the only time, so that they
// start during the fault.
func (c *cluster) injectFault(ctx context.Context, fault, routines int) error {
	_, err := query[string](ctx, c, `UPDATE routines SET next_at = date_trunc('second', now()) WHERE id IN
		(SELECT id FROM routines WHERE last_run IS NULL AND next_at > now() LIMIT $1) RETURNING id`, routines/faultCount+1)
	if err != nil {
		return err
	}
	if fault%4 == 2 {
		c.ledger.count("Postgres crashed")
		return c.crashPostgres(ctx)
	}
	c.ledger.count("a node was killed")
	return c.killNode(ctx, mathrand.IntN(len(c.nodes)))
}

func (p page) playTurn(ctx context.Context) {
	kind, turn := kinds[mathrand.IntN(len(kinds))], rand.Text()
	p.ledger.begin(turn)
	card := p.say(ctx, kind, turn).card()
	switch roll := mathrand.IntN(100); {
	case card == "" && kind == "note" && roll < 50:
		if call := p.ledger.callOf(kind, turn); call != "" {
			twice(p, p, func(p page) { p.requestWithRetry(ctx, "POST", "/threads/"+p.thread+"/calls/"+call+"/undo") })
		}
	case card == "" && kind == "credit" && roll < 15:
		p.revoke(ctx)
	case card == "":
	case roll < 10:
		p.requestWithRetry(ctx, "POST", "/threads/"+p.thread+"/stop")
	case roll < 85:
		other := p
		if p.shared {
			other.sub = "colleague"
		}
		p.ledger.tap(turn)
		twice(p, other, func(p page) { p.sendWithRetry(ctx, tap(card, "thread"), func() {}) })
	}
	// Now and then the person delegates anew, so that there is a limit to race for throughout.
	if card != "" && kind == "credit" && mathrand.IntN(4) == 0 {
		if card := p.say(ctx, "delegate", rand.Text()).card(); card != "" {
			p.sendWithRetry(ctx, tap(card, ""), func() {})
		}
	}
}

// twice does something from two pages at once, which the proxy sends to different nodes.
func twice(a, b page, do func(page)) {
	var both sync.WaitGroup
	both.Go(func() { do(a) })
	both.Go(func() { do(b) })
	both.Wait()
}

func (p page) revoke(ctx context.Context) {
	if id := gjson.Get(p.requestWithRetry(ctx, "GET", "/grants").body, `grants.#(kind=="delegation").id`).Str; id != "" {
		p.requestWithRetry(ctx, "DELETE", "/grants/"+id)
		p.ledger.revoke(id)
	}
}
