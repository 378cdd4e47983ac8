package postgres

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

const (
	superuser    = "sayso"
	database     = "sayso"
	pollInterval = 10 * time.Millisecond
)

// Settings go on the command line, where no file in the cluster overrides them.
var (
	commonSettings = []string{
		"--timezone=UTC",
		"--log_timezone=UTC",
		"--log_checkpoints=off",
		// Statements and the details of errors would carry people's messages into the log.
		"--log_min_error_statement=panic",
		"--log_error_verbosity=terse",
	}
	durableSettings    = []string{"--fsync=on", "--synchronous_commit=on", "--full_page_writes=on"}
	disposableSettings = []string{"--fsync=off", "--full_page_writes=off", "--max_connections=300", "--autovacuum=off"}
)

// createCluster runs initdb in a draft folder and renames that when it is
// whole, so that a start cut short leaves nothing that looks like data.
func (s *Server) createCluster(ctx context.Context) error {
	s.report("Creating a Postgres %d database in %s", s.binaries.major, s.folder)
	draft := s.folder.path("draft")
	if err := os.RemoveAll(draft); err != nil {
		return err
	}
	if err := os.Mkdir(draft, 0o700); err != nil {
		return err
	}
	if err := s.account.own(draft); err != nil {
		return err
	}
	args := []string{"--pgdata=" + draft, "--username=" + superuser, "--encoding=UTF8", "--locale=C", "--data-checksums"}
	if s.options.Disposable {
		args = append(args, "--no-sync")
	}
	initdb, output, err := s.run("initdb", append(args, s.endpoint.initdbArgs()...))
	if err != nil {
		return err
	}
	if err := initdb.wait(ctx); err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, output())
	}
	return os.Rename(draft, s.folder.cluster())
}

// launch starts Postgres and waits for it, however long its crash recovery takes.
func (s *Server) launch(ctx context.Context) (*process, error) {
	settings := durableSettings
	if s.options.Disposable {
		settings = disposableSettings
	}
	config, err := pgx.ParseConfig(s.endpoint.url("postgres"))
	if err != nil {
		return nil, fmt.Errorf("%w; unset the PG* variable that causes this", err)
	}
	args := slices.Concat([]string{"-D", s.folder.cluster()}, commonSettings, settings, s.endpoint.settings())
	postmaster, output, err := s.run("postgres", args)
	if err != nil {
		return nil, err
	}
	if err := awaitDatabase(ctx, postmaster, config); err != nil {
		_ = postmaster.stop() // Its log says more than its exit status.
		return nil, fmt.Errorf("%w\n%s", err, output())
	}
	return postmaster, nil
}

func awaitDatabase(ctx context.Context, postmaster *process, config *pgx.ConnConfig) error {
	for {
		if err := ensureDatabase(ctx, config); !stillStarting(err) {
			return err
		}
		select {
		case <-postmaster.exited:
			return errors.New("it ended while starting")
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pollInterval):
		}
	}
}

func ensureDatabase(ctx context.Context, config *pgx.ConnConfig) error {
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	var exists bool
	err = conn.QueryRow(ctx, "SELECT EXISTS (SELECT FROM pg_database WHERE datname = $1)", database).Scan(&exists)
	if err == nil && !exists {
		_, err = conn.Exec(ctx, "CREATE DATABASE "+database)
	}
	return err
}

// stillStarting reports whether a connection failed only because Postgres is not ready yet.
func stillStarting(err error) bool {
	const cannotConnectNow = "57P03"
	if refusal, answered := errors.AsType[*pgconn.PgError](err); answered {
		return refusal.Code == cannotConnectNow
	}
	_, unreachable := errors.AsType[*net.OpError](err)
	return unreachable
}

// run starts one of Postgres's programs, writing to the log. The function that
// it returns reads what the program has written.
func (s *Server) run(program string, args []string) (*process, func() []byte, error) {
	// The log is a file and not a pipe, so that Postgres can still write to it if it outlives this process.
	log, err := os.OpenFile(s.folder.log(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = log.Close() }()
	begin, err := log.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, nil, err
	}
	cmd := s.binaries.command(program, args...)
	cmd.Stdout, cmd.Stderr = log, log
	closeMark, err := s.folder.markRunning(cmd)
	if err != nil {
		return nil, nil, err
	}
	defer closeMark()
	started, err := spawn(cmd, s.account)
	return started, func() []byte {
		text, _ := os.ReadFile(s.folder.log()) // It only adds to another error.
		return bytes.TrimSpace(text[min(begin, int64(len(text))):])
	}, err
}
