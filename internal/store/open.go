// Package store is Sayso's Postgres: the connection, and the queries that sqlc makes from sql/.
package store

import (
	"context"
	"fmt"
	"strings"
	"time"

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
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	if err := pool.Ping(ctx); err != nil {
		pool.Close()
		return nil, fmt.Errorf("cannot reach Postgres; check that it is running and that DATABASE_URL is right: %w", err)
	}
	if err := migrate(ctx, pool); err != nil {
		pool.Close()
		return nil, fmt.Errorf("migrate the database: %w", err)
	}
	return &DB{Queries: New(pool), Pool: pool}, nil
}

// Close waits for the queries under way and closes every connection.
func (db *DB) Close() { db.Pool.Close() }

func migrate(ctx context.Context, pool *pgxpool.Pool) error {
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 600))
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectPostgres, stdlib.OpenDBFromPool(pool), migrations.Files, goose.WithSessionLocker(locker))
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
