package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/sayso-dev/sayso/internal/postgres"
	"github.com/sayso-dev/sayso/internal/postgres/pgproxy"
)

// startPostgres starts a primary and a synchronous standby. The standby begins as a copy of the primary's folder.
func (c *cluster) startPostgres(ctx context.Context) error {
	primary := postgres.Options{DataDir: filepath.Join(c.dir, "primary"), Progress: c.log}
	standby := postgres.Options{DataDir: filepath.Join(c.dir, "standby"), Progress: c.log}
	clusterOf := func(server postgres.Options) string { return filepath.Join(server.DataDir, "postgres", "cluster") }
	configure := func(server postgres.Options, settings string) error {
		return os.WriteFile(filepath.Join(clusterOf(server), "postgresql.auto.conf"), []byte("max_connections = 200\n"+settings+"\n"), 0o600)
	}

	first, err := postgres.Start(ctx, primary)
	if err != nil {
		return err
	}
	if err := errors.Join(
		first.Stop(),
		os.CopyFS(clusterOf(standby), os.DirFS(clusterOf(primary))),
		os.Chmod(clusterOf(standby), 0o700),
		os.WriteFile(filepath.Join(clusterOf(standby), "standby.signal"), nil, 0o600),
		configure(primary, "synchronous_standby_names = '*'"),
	); err != nil {
		return err
	}
	if c.db, err = postgres.Start(ctx, primary); err != nil {
		return err
	}
	if c.replication, err = pgproxy.Start(ctx, c.db.URL()); err != nil {
		return err
	}
	if err := configure(standby, "primary_conninfo = '"+c.replication.URL+"'"); err != nil {
		return err
	}
	c.standby, err = postgres.Start(ctx, standby)
	return err
}

// failOver makes the primary vanish without a word to the nodes or the standby. The nodes find the standby while it is
// still read-only, and then it is promoted.
func (c *cluster) failOver(ctx context.Context) error {
	for _, network := range c.networks {
		if err := network.Redirect(c.standby.URL()); err != nil {
			return err
		}
		network.Freeze()
	}
	c.replication.Partition()
	c.db, c.standby = c.standby, c.db
	if err := await(ctx, time.Minute, "a node has reached the standby", func() bool {
		return send(ctx, "GET", c.nodeURL(0)+appPath, c.adminKey, "").status == http.StatusOK
	}); err != nil {
		return err
	}
	if isReady(ctx, c.nodeURL(0)) {
		return errors.New("a node on a read-only standby says that it is ready")
	}
	if promoted, err := query[bool](ctx, c, "SELECT pg_promote()"); err != nil || !promoted[0] {
		return errors.Join(errors.New("the standby was not promoted"), err)
	}
	c.replication.Close()
	if err := c.standby.Stop(); err != nil {
		return fmt.Errorf("stop the old primary: %w", err)
	}
	return c.awaitReady(ctx)
}
