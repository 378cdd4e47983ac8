// Package store is Sayso's Postgres: the connection, and the queries that sqlc makes from sql/.
package store

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"

	"github.com/sayso-dev/sayso/migrations"
)

// DB is a pool of connections to a migrated database.
type DB struct {
	*Queries
	Pool *pgxpool.Pool
}

// Open connects to Postgres and brings its schema up to date. Nodes that start together take turns.
func Open(ctx context.Context, url string) (*DB, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, fmt.Errorf("the database URL is not usable; write it as postgres://user:password@host/database: %w", err)
	}
	// A commit holds its connection while the disk syncs, so the default of one for each core is too few.
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = 20
	}
	// By default a connection is pinged after one idle second, which would double a quiet node's round trips.
	config.ShouldPing = func(_ context.Context, idle pgxpool.ShouldPingParams) bool { return idle.IdleDuration > 30*time.Second }
	pooled, err := behindPooler(ctx, config.ConnConfig)
	if err != nil {
		return nil, fmt.Errorf("cannot reach Postgres; check that it is running and that DATABASE_URL is right: %w", err)
	}
	// A pooler may give each transaction another connection, which would lack the statements prepared on the last.
	if pooled && !strings.Contains(url, "default_query_exec_mode") {
		config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	db := &DB{Queries: New(pool), Pool: pool}
	if err := db.Migrating(ctx, func() error { return migrate(ctx, pool) }); err != nil {
		pool.Close()
		return nil, fmt.Errorf("migrate the database: %w", err)
	}
	return db, nil
}

// behindPooler knows one such as PgBouncer by the process id that it gives clients, which is not that of Postgres.
func behindPooler(ctx context.Context, config *pgx.ConnConfig) (bool, error) {
	connection, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return false, err
	}
	defer connection.Close(ctx) //nolint:errcheck // It only read.
	var pid int64
	err = connection.QueryRow(ctx, "SELECT pg_backend_pid()", pgx.QueryExecModeExec).Scan(&pid)
	return pid != int64(connection.PgConn().PID()), err
}

// Migrating runs a migration while no other node runs one. The lock is a transaction's, since a pooler would lose a session's.
func (db *DB) Migrating(ctx context.Context, migration func() error) error {
	// The lock has a connection of its own, since the migration may need the pool's only one.
	holder, err := pgx.ConnectConfig(ctx, db.Pool.Config().ConnConfig)
	if err != nil {
		return err
	}
	defer holder.Close(ctx) //nolint:errcheck // The lock is released by then.
	return pgx.BeginFunc(ctx, holder, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, "SELECT pg_advisory_xact_lock($1)", lock.DefaultLockID); err != nil {
			return err
		}
		return migration()
	})
}

// Close waits for the queries under way and closes every connection.
func (db *DB) Close() { db.Pool.Close() }

func migrate(ctx context.Context, pool *pgxpool.Pool) error {
	provider, err := goose.NewProvider(goose.DialectPostgres, stdlib.OpenDBFromPool(pool), migrations.Files)
	if err != nil {
		return err
	}
	defer provider.Close()
	if _, err := provider.Up(ctx); err != nil {
		return err
	}
	stored, known, err := provider.GetVersions(ctx)
	if err == nil && stored > known {
		return fmt.Errorf("its schema is at version %d and this build knows %d; run the newer Sayso", stored, known)
	}
	return err
}
