package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"

	"github.com/sayso-dev/sayso/migrations"
)

const (
	// VersionTable lists the migrations that have run. It is not goose's default, which another program in the database may use.
	VersionTable = "goose_sayso_version"

	migrationTimeLimit = 24 * time.Hour

	// adoptVersionTable renames goose's default table if the first release made it. Only Sayso has a function hold_app.
	adoptVersionTable = `DO $$ BEGIN
		IF to_regclass(format('%I.` + VersionTable + `', current_schema())) IS NULL AND to_regproc(format('%I.hold_app', current_schema())) IS NOT NULL THEN
			ALTER TABLE ` + goose.DefaultTablename + ` RENAME TO ` + VersionTable + `;
		END IF;
	END $$`
)

// NewMigrator returns what runs Sayso's migrations on a database.
func NewMigrator(ctx context.Context, db *sql.DB) (*goose.Provider, error) {
	if _, err := db.ExecContext(ctx, adoptVersionTable); err != nil {
		return nil, err
	}
	return goose.NewProvider(goose.DialectPostgres, db, migrations.Files, goose.WithTableName(VersionTable))
}

// Migrating runs a migration while no other node runs one. The lock is a transaction's, since a pooler would lose a session's.
func (db *DB) Migrating(ctx context.Context, migration func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, migrationTimeLimit)
	defer cancel()
	// The lock has a connection of its own, since the migration may need the pool's only one.
	holder, err := pgx.ConnectConfig(ctx, db.Pool.Config().ConnConfig)
	if err != nil {
		return err
	}
	defer holder.Close(ctx) //nolint:errcheck // The lock is released by then.
	return pgx.BeginFunc(Attempt(ctx), holder, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, "SELECT pg_advisory_xact_lock($1)", lock.DefaultLockID); err != nil {
			return err
		}
		migrated := make(chan error)
		go func() { migrated <- migration(ctx) }()
		for {
			select {
			case err := <-migrated:
				return err
			case <-time.After(stallInterval):
				// Without a sign of life, the lock's transaction would be ended as stalled.
				if _, err := tx.Exec(Attempt(ctx), "SELECT"); err != nil {
					cancel()
					return errors.Join(err, <-migrated)
				}
			}
		}
	})
}

func (db *DB) migrate(ctx context.Context) error {
	connections := stdlib.OpenDBFromPool(db.Pool)
	defer connections.Close()
	migrator, err := NewMigrator(ctx, connections)
	if err != nil {
		return err
	}
	if _, err := migrator.Up(ctx); err != nil {
		return err
	}
	stored, known, err := migrator.GetVersions(ctx)
	if err == nil && stored > known {
		return fmt.Errorf("its schema is at version %d and this build knows %d; run the newer Sayso", stored, known)
	}
	return err
}
