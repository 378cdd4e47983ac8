package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"net/http"
	"time"

	"github.com/sayso-dev/sayso/internal/postgres/pgproxy"
)

const (
	// partitionLength is longer than a lease, so the other nodes close the runs of the one that is cut off.
	partitionLength = 30 * time.Second
	droppingLength  = 10 * time.Second
	droppedPercent  = 6
)

func isReady(ctx context.Context, url string) bool {
	return send(ctx, "GET", url+"/readyz", "", "").status == http.StatusOK
}

func (c *cluster) awaitReady(ctx context.Context) error {
	for slot := range c.networks {
		if err := await(ctx, time.Minute, "every node is ready", func() bool { return isReady(ctx, c.nodeURL(slot)) }); err != nil {
			return err
		}
	}
	return nil
}

// partition cuts a node off from Postgres while it holds the app's lock for an override. Like a load balancer, the proxy
// stops using the node once its /readyz fails.
func (c *cluster) partition(ctx context.Context) error {
	const cutOff, healthy = 0, 1
	network, node, reason := c.networks[cutOff], c.nodes[cutOff].Load(), rand.Text()
	network.Inject(func(request []byte) pgproxy.Fault {
		if bytes.Contains(request, []byte(reason)) {
			return pgproxy.PartitionAfter
		}
		return pgproxy.None
	})
	go send(ctx, "PATCH", node.URL+appPath+"/overrides/look", c.adminKey, encode(object{"enabled": false, "reason": reason}))
	if err := await(ctx, time.Minute, "the node is cut off", network.Partitioned); err != nil {
		return err
	}
	network.Inject(nil)
	ends := time.Now().Add(partitionLength)

	if answer := c.pauseAndResume(ctx, c.nodeURL(healthy)); answer.status != http.StatusNoContent {
		return fmt.Errorf("a healthy node could not pause the app during a partition: %s", answer.body)
	}
	if isReady(ctx, node.URL) {
		return errors.New("a node that is cut off says that it is ready")
	}
	c.nodes[cutOff].Store(nil)
	pause(ctx, time.Until(ends))
	network.Heal()
	c.nodes[cutOff].Store(node)
	return c.awaitReady(ctx)
}

// dropReplies has Postgres carry out a share of every node's requests without the node hearing of it.
func (c *cluster) dropReplies(ctx context.Context) error {
	for _, network := range c.networks {
		network.Inject(func([]byte) pgproxy.Fault {
			if mathrand.IntN(100) >= droppedPercent {
				return pgproxy.None
			}
			c.ledger.count("a reply of Postgres's was dropped")
			return pgproxy.DropReply
		})
		defer network.Inject(nil)
	}
	pause(ctx, droppingLength)
	return nil
}

// freeze silences every connection that one node has, as a firewall does when it forgets them.
func (c *cluster) freeze(ctx context.Context) error {
	c.networks[mathrand.IntN(len(c.networks))].Freeze()
	return c.awaitReady(ctx)
}
