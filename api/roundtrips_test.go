package api_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/internal/node"
	"github.com/sayso-dev/sayso/internal/store"
)

// tripCounter counts what is sent to Postgres: each query, and each batch as one.
type tripCounter struct{ atomic.Int32 }

func (c *tripCounter) TraceQueryStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryStartData) context.Context {
	c.Add(1)
	return ctx
}

func (c *tripCounter) TraceBatchStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceBatchStartData) context.Context {
	c.Add(1)
	return ctx
}
func (*tripCounter) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData)     {}
func (*tripCounter) TraceBatchQuery(context.Context, *pgx.Conn, pgx.TraceBatchQueryData) {}
func (*tripCounter) TraceBatchEnd(context.Context, *pgx.Conn, pgx.TraceBatchEndData)     {}

func TestATextTurnTakesTwoRoundTrips(t *testing.T) {
	t.Parallel()
	var trips tripCounter
	in := apitest.New(t, func(config *node.Config) {
		traced := config.DB.Pool.Config()
		traced.ConnConfig.Tracer = &trips
		pool, err := pgxpool.NewWithConfig(t.Context(), traced)
		same(t, "error", err, nil)
		config.DB.Pool.Close()
		config.DB.Queries, config.DB.Pool = store.New(pool), pool
		// With the clock still, no run grows old enough for its lease to be looked after.
		now := time.Now()
		config.Now, config.TurnsPerMinute = func() time.Time { return now }, 30
	})
	chat := in.Chat("ada")
	in.Chat("bob").Say("Anything that a node does once is done now.")
	for _, turn := range []string{"the first", "a later one"} {
		trips.Store(0)
		chat.Say(turn)
		same(t, "round trips of "+turn, trips.Load(), 2)
	}
}
