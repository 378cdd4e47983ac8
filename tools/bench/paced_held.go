package main

import (
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"log"
	"math"
	"net/http/httptest"
	"os"
	"path/filepath"
	"time"
)

const (
	// holdTime is long enough for an idle stream to get two heartbeats.
	holdTime = 10 * time.Second
	// longModelTimeout keeps a node from giving up on a stream that is held.
	longModelTimeout = "--model-timeout=4m"
)

// heldTurns is a set of turns that the model has paused after their first delta.
type heldTurns struct {
	*rig
	server *server
	count  int
	// opened gets a value for each turn that has had its first text, and ended the result of each.
	opened chan struct{}
	ended  chan error
}

func (r *rig) newHeldTurns(s *server, most int) *heldTurns {
	return &heldTurns{rig: r, server: s, opened: make(chan struct{}, most), ended: make(chan error, most)}
}

// add opens more turns, a few at a time, and returns the server's resident KiB with all of them open.
func (h *heldTurns) add(ctx context.Context, more int) (float64, error) {
	for started, open := 0, 0; open < more; {
		if started < more && started-open < h.clients {
			t, err := h.server.newThread()
			if err != nil {
				return 0, err
			}
			t.onFirstText = func() { h.opened <- struct{}{} }
			go func() { h.ended <- h.server.turn(ctx, t, heldTurn) }()
			started++
			continue
		}
		select {
		case <-h.opened:
			open, h.count = open+1, h.count+1
		case err := <-h.ended:
			return 0, errors.Join(fmt.Errorf("a stream ended while %d were held", h.count), err)
		}
	}
	return residentKiB(h.server.PID)
}

// finish lets the model go on, a few turns at a time, and fails unless every reply comes whole.
func (h *heldTurns) finish() error {
	for released, done := 0, 0; done < h.count; {
		release := h.model.release
		if released == h.count || released-done == h.clients {
			release = nil
		}
		select {
		case release <- struct{}{}:
			released++
		case err := <-h.ended:
			if done++; err != nil {
				return err
			}
		}
	}
	return nil
}

// memoryOfStream returns how many KiB a new process grows by for each open stream. It stops the process.
func (r *rig) memoryOfStream(ctx context.Context, s *server) (float64, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer s.stop()
	first := r.paced.streams / 4
	h := r.newHeldTurns(s, first+r.paced.streams)
	before, err := h.add(ctx, first)
	if err != nil {
		return 0, err
	}
	after, err := h.add(ctx, r.paced.streams)
	if err == nil && s.token != nil { // Sayso would wait for its runs before it stops.
		err = h.finish()
	}
	return (after - before) / float64(r.paced.streams), err
}

func compareMemory(ctx context.Context, a *comparison) error {
	fmt.Printf("\nThe model holds each stream after its first delta. A new process opens %d, and then %d more, over which its growth is divided. "+
		"Postgres is not counted: an open stream holds no connection to it.\n", a.paced.streams/4, a.paced.streams)
	printHead("server", "resident KiB for an open stream")
	var own samples
	for _, app := range []*app{a.app, a.withLevels} {
		node, err := a.startNode(ctx, a.db.url, longModelTimeout)
		if err != nil {
			return err
		}
		s := app.on(node)
		size, err := a.memoryOfStream(ctx, s)
		if err != nil {
			return err
		}
		printRow(s.name, fmt.Sprintf("%.0f", size))
		own = append(own, size)
	}
	best := math.Inf(1)
	for _, p := range a.peers {
		s, err := a.startPeer(ctx, p)
		if err != nil {
			return err
		}
		size, err := a.memoryOfStream(ctx, s)
		if err != nil {
			log.Println(err)
			printRow(s.name, "failed")
			continue
		}
		printRow(s.name, fmt.Sprintf("%.0f", size))
		if size > 0 { // With few streams, a collection can outweigh them.
			best = min(best, size)
		}
	}
	printTargetHead()
	for i, s := range a.saysoServers {
		printTarget(s.name+": memory for an open stream, as a share of the best peer's", own[i:i+1].shareOf(best), 1.0/2)
	}
	return nil
}

// holdMany reaches the model over HTTP/2, as a node does a hosted one. Over HTTP/1.1 each stream would
// take two open files in the node and two here. Both raise their limit as far as the system allows.
func holdMany(ctx context.Context, a *comparison) error {
	log.Printf("Holding %d streams on one node", a.paced.held)
	model := httptest.NewUnstartedServer(a.model)
	model.EnableHTTP2 = true
	model.StartTLS()
	a.onClose(model.Close)
	certificate := filepath.Join(a.db.dir, "model.pem")
	if err := os.WriteFile(certificate, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: model.Certificate().Raw}), 0o600); err != nil {
		return err
	}
	node, err := a.startNodeWith(ctx, []string{"DATABASE_URL=" + a.db.url, "OPENAI_BASE_URL=" + model.URL + "/v1", "SSL_CERT_FILE=" + certificate}, longModelTimeout)
	if err != nil {
		return err
	}
	defer node.stop()

	client.CloseIdleConnections()
	h, began := a.newHeldTurns(a.asServer(node), a.paced.held), time.Now()
	size, err := h.add(ctx, a.paced.held)
	if err != nil {
		return err
	}
	opening := time.Since(began)
	used, err := cpuDuring(func() error { return pause(ctx, holdTime) }, node.PID)
	if err == nil {
		err = h.finish()
	}
	if err != nil {
		return err
	}
	fmt.Printf("\nOne node opened %d streams in %.1f s, with the model behind HTTP/2, and held them all for %s in %.0f MiB and %.0f%% of a core. Then each reply came whole.\n",
		h.count, opening.Seconds(), holdTime, size/1024, 100*used[0]/millisecondsOf(holdTime))
	printTargetHead()
	printFloor("streams held on one node", h.count, 10_000)
	return nil
}
