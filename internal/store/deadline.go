package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	// QueryTimeLimit bounds a query, and the wait for a connection before it, unless its context has a deadline already.
	// So work that may take long, such as a migration or a job, only has to name a deadline of its own.
	QueryTimeLimit = 5 * time.Second
	// suspectSilence is how long a query must have gone unanswered for its timeout to cast doubt on the other connections.
	suspectSilence = time.Second
)

// Attempt is the context for one try at work that is repeated until ctx ends. Its queries get QueryTimeLimit, so that
// one frozen connection does not use up all the time.
func Attempt(ctx context.Context) context.Context { return attempt{ctx} }

type attempt struct{ context.Context }

func (attempt) Deadline() (time.Time, bool) { return time.Time{}, false }

// deadlines gives each use of a pool a deadline. It is a pgx tracer, since those see every query, including those of libraries.
type deadlines struct{ pool *pgxpool.Pool }

type waitKey struct{}

// wait is a query under way, or a wait for a connection.
type wait struct {
	since  time.Time
	cancel context.CancelFunc
}

func beginWait(ctx context.Context) context.Context {
	w := &wait{since: time.Now(), cancel: func() {}}
	if _, has := ctx.Deadline(); !has {
		ctx, w.cancel = context.WithTimeout(ctx, QueryTimeLimit)
	}
	return context.WithValue(ctx, waitKey{}, w)
}

func endWait(ctx context.Context) (took time.Duration) {
	w := ctx.Value(waitKey{}).(*wait)
	w.cancel()
	return time.Since(w.since)
}

// endQuery replaces all of the pool's connections if this one has gone silent or leads to a standby. The others most
// likely have the same fault, and each would otherwise cost a request to find out.
func (d *deadlines) endQuery(ctx context.Context, err error) {
	took := endWait(ctx)
	silent := took >= suspectSilence && errors.Is(err, context.DeadlineExceeded)
	pgErr, refused := errors.AsType[*pgconn.PgError](err)
	onStandby := refused && pgErr.Code == readOnly
	if silent || onStandby {
		d.pool.Reset()
	}
}

func (*deadlines) TraceAcquireStart(ctx context.Context, _ *pgxpool.Pool, _ pgxpool.TraceAcquireStartData) context.Context {
	return beginWait(ctx)
}

func (*deadlines) TraceAcquireEnd(ctx context.Context, _ *pgxpool.Pool, _ pgxpool.TraceAcquireEndData) {
	endWait(ctx)
}

func (*deadlines) TraceQueryStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryStartData) context.Context {
	return beginWait(ctx)
}

func (d *deadlines) TraceQueryEnd(ctx context.Context, _ *pgx.Conn, end pgx.TraceQueryEndData) {
	d.endQuery(ctx, end.Err)
}

func (*deadlines) TraceBatchStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceBatchStartData) context.Context {
	return beginWait(ctx)
}

func (*deadlines) TraceBatchQuery(context.Context, *pgx.Conn, pgx.TraceBatchQueryData) {}

func (d *deadlines) TraceBatchEnd(ctx context.Context, _ *pgx.Conn, end pgx.TraceBatchEndData) {
	d.endQuery(ctx, end.Err)
}

// hangUp closes a broken connection's socket at once. Otherwise pgx would wait 15 seconds for Postgres to close it,
// and the pool could not replace it meanwhile.
func hangUp(conn *pgx.Conn) {
	if conn.IsClosed() {
		_ = conn.PgConn().Conn().Close()
	}
}
