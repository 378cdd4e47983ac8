package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/jackc/pgx/v5"

	"github.com/sayso-dev/sayso/internal/postgres"
)

// database is a new Postgres with durable commits.
type database struct {
	url, version string
	// pid is the postmaster's.
	pid  int
	stop func()
}

func startDatabase(ctx context.Context) (*database, error) {
	// The system's temporary folder is often in memory, where a commit would cost too little.
	if err := os.MkdirAll(".cache", 0o750); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(".cache", "bench-")
	if err != nil {
		return nil, err
	}
	server, err := postgres.Start(ctx, postgres.Options{DataDir: dir, Progress: os.Stderr})
	if err != nil {
		_ = os.RemoveAll(dir)
		return nil, err
	}
	db := &database{url: server.URL(), stop: func() {
		if err := server.Stop(); err != nil {
			log.Println(err)
		}
		_ = os.RemoveAll(dir)
	}}
	if err := db.inspect(ctx); err != nil {
		db.stop()
		return nil, err
	}
	return db, nil
}

func (db *database) inspect(ctx context.Context) error {
	connection, err := pgx.Connect(ctx, db.url)
	if err != nil {
		return err
	}
	defer func() { _ = connection.Close(ctx) }()
	var fsync, synchronous string
	err = connection.QueryRow(ctx, `
		SELECT split_part(pg_read_file('postmaster.pid'), E'\n', 1)::int, split_part(current_setting('server_version'), ' ', 1),
			current_setting('fsync'), current_setting('synchronous_commit')`,
	).Scan(&db.pid, &db.version, &fsync, &synchronous)
	if err == nil && (fsync != "on" || synchronous != "on") {
		return fmt.Errorf("commits are not durable: fsync is %s and synchronous_commit is %s", fsync, synchronous)
	}
	return err
}
