package main

import (
	"context"
	"log"
	"net/http"
	"slices"
	"time"
)

const (
	pauseLimit    = 15 * time.Second
	pauseInterval = 4 * time.Second
)

// keepPausing presses Pause through the proxy now and then, until over is closed.
func (c *cluster) keepPausing(ctx context.Context, over <-chan struct{}) {
	for {
		select {
		case <-over:
			return
		case <-time.After(pauseInterval):
			c.pauseAndResume(ctx, c.proxy.URL)
		}
	}
}

// pauseAndResume notes how long Pause takes to answer, and returns that answer. A node that cannot reach Postgres has to
// say so in time, so that the operator can try another.
func (c *cluster) pauseAndResume(ctx context.Context, url string) response {
	pressed := time.Now()
	limited, cancel := context.WithTimeout(ctx, 2*pauseLimit)
	defer cancel()
	answer := send(limited, "PUT", url+appPath+"/pause", c.adminKey, "{}")
	c.ledger.notePause(time.Since(pressed))
	if answer.status == http.StatusNoContent {
		c.ledger.count("the app was paused")
	}
	// Even a Pause that failed may have been committed. The skewed node is never down, so it keeps the pause short.
	if err := await(ctx, stuckAfter, "the app is resumed", func() bool {
		return send(ctx, "DELETE", c.skewedURL+appPath+"/pause", c.adminKey, "").status == http.StatusNoContent
	}); err != nil {
		c.abort(err)
	}
	return answer
}

func (c *cluster) verifyPauses(found *violations) {
	for _, took := range c.ledger.pauses {
		if took > pauseLimit {
			found.add(slowPause, took.String())
		}
	}
	log.Printf("  The slowest of %d presses of Pause was answered in %.1f s", len(c.ledger.pauses), slices.Max(c.ledger.pauses).Seconds())
}
