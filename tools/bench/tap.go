package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	sayso "github.com/sayso-dev/sayso/sdk/go"
)

// tapAllowance is the milliseconds that a tap may take beyond two commits.
const tapAllowance = 2

// tapSuite measures from the request that carries a tap to the arrival of its call at the backend.
func tapSuite(ctx context.Context, o options) error {
	r, err := startRig(ctx, o)
	if err != nil {
		return err
	}
	defer r.close()
	var arrived atomic.Pointer[time.Time]
	tapped, err := r.addApp(ctx, "taps", appSetup{backend: func(backend *sayso.App) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			arrived.Store(new(time.Now()))
			backend.ServeHTTP(w, request)
		})
	}})
	if err != nil {
		return err
	}
	if _, err := r.db.pool.Exec(ctx, "CREATE TABLE commits (n integer)"); err != nil {
		return err
	}

	s := tapped.on(r.node)
	var taps, commits samples
	for n := -o.warmUp; n < o.rounds*o.turns; n++ {
		sent, err := s.tapCard(ctx)
		if err != nil {
			return err
		}
		began := time.Now()
		if _, err := r.db.pool.Exec(ctx, "INSERT INTO commits VALUES ($1)", n); err != nil {
			return err
		}
		if n >= 0 {
			commits = append(commits, millisecondsOf(time.Since(began)))
			taps = append(taps, millisecondsOf(arrived.Load().Sub(sent)))
		}
	}

	fmt.Printf("%d taps after %d to warm up, one at a time, each on the card of a high action in a new thread, and each followed to the end of its reply. "+
		"After each, one row is inserted and committed on the same Postgres, %s.\n", len(taps), o.warmUp, r.db.version)
	printHead("ms", "median", "99th percentile")
	printRow("from a tap to the backend", fmt.Sprintf("%.2f", taps.median()), fmt.Sprintf("%.2f", taps.percentile(99)))
	printRow("one commit", fmt.Sprintf("%.2f", commits.median()), fmt.Sprintf("%.2f", commits.percentile(99)))
	printTargetHead()
	printTarget(fmt.Sprintf("ms from a tap to the backend, against two commits plus %d ms", tapAllowance), taps, 2*commits.median()+tapAllowance)
	return nil
}

// tapCard gets a card and approves it. It returns when the tap was sent, and fails unless the call then ran.
func (s *server) tapCard(ctx context.Context) (sent time.Time, err error) {
	t, err := s.newThread()
	if err != nil {
		return sent, err
	}
	t.ask(cardTurn)
	proposal, err := s.exchange(ctx, t, s.encode(t))
	if err != nil {
		return sent, err
	}
	if proposal.card == "" {
		return sent, errors.New("a high action got no card")
	}
	t.messages = append(t.messages, proposal.calls...)
	input := encodeStubs(t).(object)
	input["resume"] = []object{{"interruptId": proposal.card, "status": "resolved", "payload": object{"approved": true}}}
	outcome, err := s.exchange(ctx, t, input)
	if err != nil {
		return sent, err
	}
	if len(outcome.results) > 0 {
		outcome.results = outcome.results[1:] // The first is the card's own.
	}
	return t.sent, outcome.verify(toolTurn, t.subject)
}
