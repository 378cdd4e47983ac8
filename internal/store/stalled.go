package store

import (
	"context"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	// StallTimeLimit is how long a transaction may keep Postgres waiting for its node, and so others waiting for its locks.
	StallTimeLimit = 5 * time.Second
	stallInterval  = time.Second

	// nodeName begins the application_name of each connection of a node. PgBouncer passes that on.
	nodeName = "sayso node"

	// endStalled reads Postgres's own views, so sqlc cannot make it. A transaction that has written nothing may take its time over a large reply.
	endStalled = `
		SELECT pg_terminate_backend(pid) FROM pg_stat_activity
		WHERE datname = current_database() AND usename = session_user AND starts_with(application_name, $1)
		  AND xact_start IS NOT NULL AND state_change < now() - $2::interval
		  AND (wait_event = 'ClientRead' OR (wait_event = 'ClientWrite' AND backend_xid IS NOT NULL))`
)

func markAsNode(config *pgx.ConnConfig) {
	config.RuntimeParams["application_name"] = strings.TrimSpace(nodeName + " " + config.RuntimeParams["application_name"])
}

// watchForStalls rolls back the transactions of any node that has gone quiet in the middle of one, until stop is called.
//
// Postgres's idle_in_transaction_session_timeout would not do. It cannot be set for a connection behind a pooler,
// and it does not notice a pipeline of which only a part has arrived.
func watchForStalls(ctx context.Context, config *pgxpool.Config) (stop func(), err error) {
	// The watch has a connection of its own, since all of the pool's may be waiting for the stalled transaction.
	config.MinConns, config.MinIdleConns, config.MaxConns = 0, 0, 1
	own, err := newPool(ctx, config)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(stallInterval):
				// If Postgres is away, the node's other queries say so in the log.
				_, _ = own.Exec(ctx, endStalled, nodeName, StallTimeLimit)
			}
		}
	}()
	return func() {
		cancel()
		own.Close()
	}, nil
}
