package store

import (
	"context"
	"errors"
	"io"
	"net"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// Step makes exactly one query. Pipeline calls it twice, so it must do nothing else but keep the result.
type Step func(*Queries) error

// Exec makes the step for a query that returns nothing.
func Exec[P any](ctx context.Context, query func(*Queries, context.Context, P) error, params P) Step {
	return func(q *Queries) error { return query(q, ctx, params) }
}

// Write is a change that is planned now, and becomes a step when there is a transaction to run it in.
type Write func(context.Context) Step

// NewWrite plans a query that returns nothing.
func NewWrite[P any](query func(*Queries, context.Context, P) error, params P) Write {
	return func(ctx context.Context) Step { return Exec(ctx, query, params) }
}

// OrElse makes the write fail with refusal if its query's require() finds its condition false.
func (write Write) OrElse(refusal error) Write {
	return write.OrElseBy(func(string) error { return refusal })
}

// OrElseBy is OrElse for a query that requires several conditions. Refusal is given the name of the one that is false.
func (write Write) OrElseBy(refusal func(condition string) error) Write {
	return func(ctx context.Context) Step {
		step := write(ctx)
		return func(q *Queries) error {
			err := step(q)
			if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && pgErr.Code == requirementUnmet {
				return refusal(pgErr.Message)
			}
			return err
		}
	}
}

// These are SQLSTATEs. The first is the one that require() raises.
const (
	requirementUnmet = "SY001"
	readOnly         = "25006"
	idleTooLong      = "25P03"
	lockNotAvailable = "55P03"
)

// Pipeline runs the steps in order, in one transaction and one round trip.
// sqlc cannot batch different queries, so each step is called once to queue its query and again to read the answer.
func (db *DB) Pipeline(ctx context.Context, steps ...Step) error {
	var batch pgx.Batch
	queue := New(queuer{&batch})
	for _, step := range steps {
		if err := step(queue); !errors.Is(err, errQueued) {
			return errors.Join(errors.New("a pipeline step made no query"), err)
		}
	}
	results := db.Pool.SendBatch(ctx, &batch)
	read := New(reader{results})
	for _, step := range steps {
		if err := step(read); err != nil {
			_ = results.Close()
			return err
		}
	}
	return results.Close()
}

// IsTransient reports whether an error is Postgres being away, overloaded or failing over, so that the same query may work soon.
func IsTransient(err error) bool {
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		// The classes are connection exceptions, transaction rollbacks, too few resources and shutdowns.
		return slices.Contains([]string{"08", "40", "53", "57"}, pgErr.Code[:2]) ||
			slices.Contains([]string{readOnly, idleTooLong, lockNotAvailable}, pgErr.Code)
	}
	_, network := errors.AsType[net.Error](err)
	return network || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, pgconn.ErrConnClosed)
}

var errQueued = errors.New("queued")

type queuer struct{ batch *pgx.Batch }

func (q queuer) Exec(_ context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	q.batch.Queue(sql, args...)
	return pgconn.CommandTag{}, errQueued
}

func (q queuer) Query(_ context.Context, sql string, args ...any) (pgx.Rows, error) {
	q.batch.Queue(sql, args...)
	return nil, errQueued
}

func (q queuer) QueryRow(_ context.Context, sql string, args ...any) pgx.Row {
	q.batch.Queue(sql, args...)
	return q
}

func (queuer) Scan(...any) error { return errQueued }

type reader struct{ results pgx.BatchResults }

func (r reader) Exec(context.Context, string, ...any) (pgconn.CommandTag, error) {
	return r.results.Exec()
}

func (r reader) Query(context.Context, string, ...any) (pgx.Rows, error) { return r.results.Query() }

func (r reader) QueryRow(context.Context, string, ...any) pgx.Row { return r.results.QueryRow() }
