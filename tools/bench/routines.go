package main

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/sayso-dev/sayso/internal/delivery"
	"github.com/sayso-dev/sayso/internal/routines"
	"github.com/sayso-dev/sayso/internal/store"
	sayso "github.com/sayso-dev/sayso/sdk/go"
)

const (
	// routinesLimit is longer than the claim on a routine, so that one that failed to start gets a second try.
	routinesLimit = 3 * time.Minute
	// afterRoutines is long enough for every node to look for due routines once more.
	afterRoutines = 6 * time.Second
)

// routineCounter counts how often something happened to each routine.
type routineCounter struct {
	sync.Mutex
	counts map[string]int
}

func (t *routineCounter) add(routine string) {
	t.Lock()
	defer t.Unlock()
	if t.counts == nil {
		t.counts = map[string]int{}
	}
	t.counts[routine]++
}

func (t *routineCounter) once() (routines int) {
	t.Lock()
	defer t.Unlock()
	for _, count := range t.counts {
		if count == 1 {
			routines++
		}
	}
	return routines
}

// routinesSuite has many routines fall due together on two nodes, and fails unless each runs exactly once.
func routinesSuite(ctx context.Context, o options) error {
	r, err := startRig(ctx, o)
	if err != nil {
		return err
	}
	defer r.close()
	var tokens, replies routineCounter
	defer r.model.watch(replies.add)()
	scheduled, err := r.addApp(ctx, "routines", appSetup{routines: true, backend: func(minter *sayso.App) http.Handler { return answerTokenRequests(minter, &tokens) }})
	if err != nil {
		return err
	}
	second, err := r.startNode(ctx, r.db.url)
	if err != nil {
		return err
	}
	if err := seedRoutines(ctx, r.db, scheduled.ID, o.routines); err != nil {
		return err
	}

	var finished int
	due := time.Now()
	used, err := cpuDuring(func() error {
		return await(ctx, func() (bool, error) {
			err := r.db.pool.QueryRow(ctx, "SELECT count(*) FROM threads WHERE length = 2").Scan(&finished)
			return finished >= o.routines || time.Since(due) > routinesLimit, err
		})
	}, r.node.PID, second.PID, r.db.pid)
	if err != nil {
		return err
	}
	took := time.Since(due)
	if err := pause(ctx, afterRoutines); err != nil {
		return err
	}
	var threads, advanced int
	if err := r.db.pool.QueryRow(ctx, `SELECT (SELECT count(*) FROM threads), count(*) FROM routines WHERE next_at > now() AND last_run->>'thread' <> ''`).Scan(&threads, &advanced); err != nil {
		return err
	}

	once := min(tokens.once(), replies.once(), finished, advanced)
	fmt.Printf("%d routines, each of another user, are stored as due, and two nodes find them at their next look. Each asks the backend for a token and plays a text turn. "+
		"All had finished, or the wait was given up, after %.1f s. The nodes used %.1f and %.1f s of CPU, and Postgres %.1f s.\n",
		o.routines, took.Seconds(), used[0]/1000, used[1]/1000, used[2]/1000)
	printHead("asked for one token", "asked the model once", "threads", "threads with one reply", "moved on to their next time")
	printRow(fmt.Sprint(tokens.once()), fmt.Sprint(replies.once()), fmt.Sprint(threads), fmt.Sprint(finished), fmt.Sprint(advanced))
	printTargetHead()
	printFloor("routines that started exactly once", once, 10_000)
	if once != o.routines || threads != o.routines {
		return fmt.Errorf("not every one of %d routines ran exactly once", o.routines)
	}
	return nil
}

func answerTokenRequests(minter *sayso.App, asked *routineCounter) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request delivery.TokenRequest
		var token string
		err := json.UnmarshalRead(r.Body, &request)
		if err == nil {
			asked.add(request.Routine)
			token, err = minter.Token(userNamed(request.Sub))
		}
		sayso.Respond(w, object{"token": token}, err)
	})
}

// seedRoutines stores daily routines whose time is this minute. Each one's id is the subject of its turn.
func seedRoutines(ctx context.Context, db *database, app string, count int) error {
	due := time.Now().UTC().Truncate(time.Minute)
	terms := routines.Terms{
		Schedule:    routines.Schedule{Cron: fmt.Sprintf("%d %d * * *", due.Minute(), due.Hour()), TimeZone: "UTC"},
		Instruction: fmt.Sprintf(promptFormat, textTurn, 0, "ROUTINE"),
	}
	for _, noun := range nouns {
		for _, verb := range verbs {
			terms.Actions = append(terms.Actions, verb.name+"_"+noun)
		}
	}
	_, err := db.pool.Exec(ctx, `
		INSERT INTO routines (id, app_id, org, sub, terms, next_at, created_at, expires_at)
		SELECT 'routine_' || n, $1, '', 'user-' || n, replace($2, 'ROUTINE', 'routine_' || n)::json, $3, now() - interval '1 day', now() + interval '30 days'
		FROM generate_series(1, $4) n`, app, string(store.Document(terms)), due, count)
	return err
}
