package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"
)

const (
	// hostileSlot is the one node that gets all of the hostile user's requests. Other users go on using it.
	hostileSlot = 1

	largeBodies = 4
	unreadSyncs = 100
	// mostSyncsHeld is a generous bound on how many copies of a large thread fit one user's share of memory.
	mostSyncsHeld = 20
	// largeTurn begins the name of a turn whose call gets a result of largeResult bytes.
	largeTurn   = "large-"
	largeResult = 7 << 20
	filterDepth = 18
	// filterTime is how long a turn with deep arguments may take, even if the model and the backend both hang in it.
	filterTime = 90 * time.Second
)

// playHostileUser has one user ask for as much work as their token allows, while everyone else goes on.
func (c *cluster) playHostileUser(ctx context.Context) error {
	p := c.openPage("mallory").on(hostileSlot)
	p.sendLargeBodies(ctx)
	p.proposeDeepArguments(ctx)
	if err := p.leaveSyncsUnread(ctx); err != nil {
		return err
	}
	return c.awaitReady(ctx)
}

func (p page) sendLargeBodies(ctx context.Context) {
	body := `{"threadId":"large","messages":[` + strings.Repeat("{},", 5<<20) + `{}]}`
	var sending sync.WaitGroup
	for range largeBodies {
		sending.Go(func() {
			switch answer := send(ctx, "POST", p.url+appPath+"/agent", p.token(p.sub), body); answer.status {
			// The node may close the connection before the whole body is sent.
			case 0, http.StatusRequestEntityTooLarge, http.StatusTooManyRequests:
				p.ledger.count("a hostile request was refused")
			default:
				p.ledger.noteExcess(fmt.Sprint("a body of 15 MiB got ", answer.status))
			}
		})
	}
	sending.Wait()
}

func (p page) proposeDeepArguments(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, filterTime)
	defer cancel()
	p.thread = rand.Text()
	// The mock model fails at random, so it may take several turns for the arguments to be checked and delivered.
	for delivered := false; !delivered; pause(ctx, 100*time.Millisecond) {
		if ctx.Err() != nil {
			p.ledger.noteExcess("deep arguments were not checked in time")
			return
		}
		turn := rand.Text()
		p.begin(ctx, message("filter", turn))()
		delivered = p.ledger.timesDelivered("filter", turn) > 0
	}
}

func deepFilter() object {
	filter := object{"eq": 1}
	for range filterDepth - 1 {
		filter = object{"op": "not", "of": filter}
	}
	return filter
}

func (p page) leaveSyncsUnread(ctx context.Context) error {
	if err := await(ctx, stuckAfter, "a thread is large", func() bool {
		p.thread = rand.Text()
		return len(p.begin(ctx, message("look", largeTurn+rand.Text()))().body) > largeResult
	}); err != nil {
		return err
	}
	reading, hangUp := context.WithCancel(ctx)
	var unread []func() response
	for range unreadSyncs {
		unread = append(unread, p.begin(reading, nil))
	}
	// Everyone else has to get on beside the syncs that the node holds.
	pause(ctx, 3*time.Second)
	hangUp()
	held := 0
	for _, finish := range unread {
		switch finish().status {
		case http.StatusOK:
			held++
		case http.StatusTooManyRequests:
			p.ledger.count("a hostile request was refused")
		}
	}
	if held > mostSyncsHeld {
		p.ledger.noteExcess(fmt.Sprint(held, " unread syncs were held"))
	}
	return nil
}
