package api_test

import (
	"bytes"
	"context"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/internal/jobs"
	"github.com/sayso-dev/sayso/internal/model/modeltest"
	"github.com/sayso-dev/sayso/internal/node"
	"github.com/sayso-dev/sayso/internal/postgres/pgproxy"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/internal/userdata"
)

// executes reports whether a request to Postgres runs statements, rather than preparing them or opening a connection.
func executes(request []byte) bool {
	const executeMessage = "E\x00\x00\x00\x09"
	return bytes.Contains(request, []byte(executeMessage))
}

// once injects a fault into the first statements that are run with this text among their values.
func once(text string, fault pgproxy.Fault) func([]byte) pgproxy.Fault {
	var done atomic.Bool
	return func(request []byte) pgproxy.Fault {
		if executes(request) && bytes.Contains(request, []byte(text)) && !done.Swap(true) {
			return fault
		}
		return pgproxy.None
	}
}

func loggingTo(log *logBuffer) func(*node.Config) {
	return func(config *node.Config) { config.Log = slog.New(slog.NewTextHandler(log, nil)) }
}

func answersInAMinute(t *testing.T, what string, request func()) {
	t.Helper()
	var answered atomic.Bool
	go func() {
		defer answered.Store(true)
		request()
	}()
	eventually(t, what+" answers", answered.Load)
}

// pausesDespite cuts a node off as it sends the text to Postgres, and pauses the app on a healthy node.
func pausesDespite(t *testing.T, in *apitest.Install, databaseURL, text string, fault pgproxy.Fault, act func(*apitest.Node)) {
	cutOff, network := in.AddFlakyNode(databaseURL)
	network.Inject(once(text, fault))
	var acting sync.WaitGroup
	acting.Go(func() { act(cutOff) })
	defer acting.Wait()
	defer network.Heal()
	eventually(t, "the node is cut off with the app's lock", func() (holds bool) {
		same(t, "error", in.DB.Pool.QueryRow(t.Context(), `SELECT EXISTS (SELECT FROM pg_locks JOIN pg_database ON oid = database
			WHERE locktype = 'advisory' AND datname = current_database())`).Scan(&holds), nil)
		return holds && network.Partitioned()
	})

	answersInAMinute(t, "Pause", func() { in.Admin("PUT", apitest.App+"/pause", `{}`).Want(http.StatusNoContent) })
	in.Admin("DELETE", apitest.App+"/pause", nil).Want(http.StatusNoContent)
	same(t, "a turn", in.Chat("bob").Say("hi").Outcome, "success")
	cutOff.Do("GET", "/readyz", "", nil).Want(http.StatusServiceUnavailable)
}

func cutOffInAnOverride(t *testing.T, in *apitest.Install, databaseURL string) {
	pausesDespite(t, in, databaseURL, "a reason", pgproxy.PartitionAfter, func(n *apitest.Node) {
		n.Admin("PATCH", apitest.App+"/overrides/add_note", `{"enabled":false,"reason":"a reason"}`).Want(http.StatusServiceUnavailable)
	})
}

func cutOffInASave(t *testing.T, in *apitest.Install, databaseURL string) {
	in.Model.Script(modeltest.Reply{Text: "Last words"})
	pausesDespite(t, in, databaseURL, "Last words", pgproxy.PartitionMidway, func(n *apitest.Node) { in.Chat("ada").On(n).Say("hi") })
}

// Each case waits for one of the real time limits, and does little else. So they all wait together, however few tests may run at once.
func TestNothingHangsWhenPostgresGoesQuiet(t *testing.T) {
	t.Parallel()
	var cases sync.WaitGroup
	defer cases.Wait()
	for name, test := range map[string]func(*testing.T, *apitest.Install, *logBuffer){
		"a node is cut off in an override": func(t *testing.T, in *apitest.Install, _ *logBuffer) { cutOffInAnOverride(t, in, in.DatabaseURL) },
		"a node is cut off in a save":      func(t *testing.T, in *apitest.Install, _ *logBuffer) { cutOffInASave(t, in, in.DatabaseURL) },
		"a request meets a frozen connection": func(t *testing.T, in *apitest.Install, _ *logBuffer) {
			frozen, network := in.AddFlakyNode(in.DatabaseURL)
			defer network.Close()
			fillPool(t, frozen)
			network.Freeze()
			answersInAMinute(t, "the request", func() {
				frozen.Admin("GET", apitest.App, nil).Want(http.StatusServiceUnavailable, "database_unavailable")
			})
			frozen.Admin("GET", apitest.App, nil).Want(http.StatusOK)
		},
		"a turn meets a frozen connection": func(t *testing.T, in *apitest.Install, _ *logBuffer) {
			frozen, network := in.AddFlakyNode(in.DatabaseURL)
			defer network.Close()
			chat := in.Chat("ada").On(frozen)
			chat.Say("one")
			network.Freeze()
			same(t, "outcome", chat.Say("two").Outcome, "success")
		},
		"the claim of routines meets a frozen connection": func(t *testing.T, in *apitest.Install, log *logBuffer) {
			frozen, network := in.AddFlakyNode(in.DatabaseURL)
			defer network.Close()
			network.Freeze()
			addDueRoutines(t, in, "shop", 1)
			frozen.Routines.Interval = 10 * time.Millisecond
			frozen.Routines.Start()
			eventually(t, "the routine asks for a token", func() bool { return len(in.Backend.Deliveries()) > 0 })
			has(t, log.String(), "level=ERROR", "routines could not be claimed")
		},
		"the job queue meets a frozen connection": func(t *testing.T, in *apitest.Install, _ *logBuffer) {
			frozen, network := in.AddFlakyNode(in.DatabaseURL)
			defer network.Close()
			runner, err := jobs.Start(t.Context(), frozen.DB, slog.New(slog.DiscardHandler), frozen.Sessions.OverdueJob())
			same(t, "error", err, nil)
			defer runner.Close()
			network.Freeze()
			// The queue's own queries name no deadline.
			answersInAMinute(t, "the queue", func() { _, _ = runner.JobGet(context.WithoutCancel(t.Context()), 1) })
		},
		"a migration and an erasure take long": func(t *testing.T, in *apitest.Install, _ *logBuffer) {
			in.Chat("ada").Say("hi")
			var erasing sync.WaitGroup
			defer erasing.Wait()
			same(t, "error", in.DB.Migrating(t.Context(), func(ctx context.Context) error {
				return pgx.BeginFunc(ctx, in.DB.Pool, func(tx pgx.Tx) error {
					if _, err := tx.Exec(ctx, "LOCK memories"); err != nil {
						return err
					}
					erasing.Go(func() {
						_, err := userdata.Request{Apps: in.Apps, Sessions: in.Sessions, App: "shop", User: userdata.User{Sub: "ada"}}.Erase(t.Context())
						if err != nil {
							t.Error(err)
						}
					})
					_, err := tx.Exec(ctx, "SELECT pg_sleep_for($1)", store.StallTimeLimit+2*time.Second)
					return err
				})
			}), nil)
		},
	} {
		cases.Go(func() {
			t.Run(name, func(t *testing.T) {
				var log logBuffer
				test(t, apitest.New(t, loggingTo(&log)), &log)
			})
		})
	}
}

// fillPool leaves a node with several idle connections.
func fillPool(t *testing.T, n *apitest.Node) {
	for range 3 {
		connection, err := n.DB.Pool.Acquire(t.Context())
		same(t, "error", err, nil)
		defer connection.Release()
	}
}

func TestANodeThatCannotWriteIsNotReady(t *testing.T) {
	in, _ := start(t)
	setReadOnly := func(to string) {
		_, err := in.DB.Pool.Exec(t.Context(), "ALTER DATABASE "+in.DB.Pool.Config().ConnConfig.Database+" SET default_transaction_read_only = "+to)
		same(t, "error", err, nil)
	}
	other := in.AddNode(in.DatabaseURL)
	other.Do("GET", "/readyz", "", nil).Want(http.StatusOK)
	setReadOnly("on")
	other.DB.Pool.Reset()
	other.Do("GET", "/readyz", "", nil).Want(http.StatusServiceUnavailable, "database_unavailable")
	other.Admin("PUT", apitest.App+"/pause", `{}`).Want(http.StatusServiceUnavailable, "database_unavailable")

	// As after a failover, only new connections can write.
	setReadOnly("off")
	eventually(t, "the node is ready again", func() bool { return other.Do("GET", "/readyz", "", nil).Status == http.StatusOK })
}

func TestANodeWhoseClockIsAheadLeavesLiveRunsAlone(t *testing.T) {
	t.Parallel()
	var skew time.Duration
	in := apitest.New(t, func(config *node.Config) {
		now, skew := config.Now, skew
		config.Now = func() time.Time { return now().Add(skew) }
	})
	skew = 30 * time.Second
	ahead := in.AddNode(in.DatabaseURL)
	skew = -30 * time.Second
	chat, arrived := in.Chat("ada"), in.Backend.Hold()
	in.Model.Script(propose(note))
	run := chat.On(in.AddNode(in.DatabaseURL)).Start(apitest.Words("go"))
	<-arrived

	same(t, "error", ahead.Sessions.CloseOverdue(t.Context()), nil)
	chat.On(ahead).Do("GET", "/threads/"+chat.Thread, nil).Want(http.StatusOK, `"busy":true`)
	in.Backend.Release()
	same(t, "outcome", run.Finish().Outcome, "success")
	lines(t, "audit", in.CallLog(), "add_note running", "add_note succeeded")
}
