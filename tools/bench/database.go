package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sayso-dev/sayso/internal/postgres"
)

// database is a new Postgres with durable commits.
type database struct {
	url, version, dir string
	// pool is for the benchmark's own queries.
	pool *pgxpool.Pool
	// pid is the postmaster's process id.
	pid  int
	stop func()
}

func startDatabase(ctx context.Context) (*database, error) {
	dir, err := newDataDir()
	if err != nil {
		return nil, err
	}
	server, err := postgres.Start(ctx, postgres.Options{DataDir: dir, Progress: os.Stderr})
	if err != nil {
		_ = os.RemoveAll(dir)
		return nil, err
	}
	db := &database{url: server.URL(), dir: dir}
	db.stop = func() {
		if db.pool != nil {
			db.pool.Close()
		}
		if err := server.Stop(); err != nil {
			log.Println(err)
		}
		_ = os.RemoveAll(dir)
	}
	if err := db.connect(ctx); err != nil {
		db.stop()
		return nil, err
	}
	return db, nil
}

// newDataDir avoids the system's temporary folder, which is often in memory, where a commit would cost too little.
func newDataDir() (string, error) {
	if err := os.MkdirAll(".cache", 0o750); err != nil {
		return "", err
	}
	return os.MkdirTemp(".cache", "bench-")
}

func (db *database) connect(ctx context.Context) (err error) {
	if db.pool, err = pgxpool.New(context.WithoutCancel(ctx), db.url); err != nil {
		return err
	}
	var fsync, synchronous string
	err = db.pool.QueryRow(ctx, `
		SELECT split_part(pg_read_file('postmaster.pid'), E'\n', 1)::int, split_part(current_setting('server_version'), ' ', 1),
			current_setting('fsync'), current_setting('synchronous_commit')`,
	).Scan(&db.pid, &db.version, &fsync, &synchronous)
	durable := fsync == "on" && synchronous == "on"
	if err == nil && !durable {
		return fmt.Errorf("commits are not durable: fsync is %s and synchronous_commit is %s", fsync, synchronous)
	}
	return err
}

// seed inserts rows into a table, and updates the planner's statistics.
func (db *database) seed(ctx context.Context, table, insert string, args ...any) error {
	_, err := db.pool.Exec(ctx, insert, args...)
	if err == nil {
		_, err = db.pool.Exec(ctx, "VACUUM ANALYZE "+table)
	}
	return err
}

// foldLimit is ample time for a node to aggregate (fold) the usage rows that its turns wrote.
const foldLimit = 90 * time.Second

func (db *database) awaitFold(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, foldLimit, fmt.Errorf("usage was not folded within %s", foldLimit))
	defer cancel()
	return await(ctx, func() (folded bool, err error) {
		err = db.pool.QueryRow(ctx, "SELECT NOT EXISTS (SELECT FROM usage_pending)").Scan(&folded)
		return folded, err
	})
}
