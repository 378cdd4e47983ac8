package backup

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/pressly/goose/v3"

	"github.com/sayso-dev/sayso/internal/seal"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/migrations"
)

// These queries read Postgres's catalog, or tables of any version, so sqlc cannot make them.
const (
	// This leaves out other programs' tables, and those of goose and River. Both libraries create their own tables
	// again, and each queued job is created again from its schedule or its event.
	ownTables = `SELECT oid, 0 FROM pg_class WHERE relkind = 'r' AND relnamespace = current_schema()::regnamespace AND relname = ANY($1)`

	listTables = `
		WITH RECURSIVE placed (id, depth) AS (
			` + ownTables + `
			UNION SELECT conrelid, depth + 1 FROM placed JOIN pg_constraint ON confrelid = id AND conrelid <> id WHERE depth < 100
		)
		SELECT relname::text, ARRAY(SELECT attname::text FROM pg_attribute
		                            WHERE attrelid = id AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum), 0
		FROM placed JOIN pg_class ON oid = id WHERE relname = ANY($1) GROUP BY id, relname ORDER BY max(depth), relname`

	// The first release kept its version in goose's default table.
	findVersionTable = `SELECT coalesce(to_regclass(format('%I.` + store.VersionTable + `', current_schema()))::text, '` + goose.DefaultTablename + `')`

	readHead = `
		WITH own (id, depth) AS (` + ownTables + `)
		SELECT now(), (SELECT max(version_id) FROM %s),
		       (SELECT coalesce(json_object_agg(sequencename, last_value), '{}') FROM pg_sequences
		        WHERE schemaname = current_schema() AND last_value IS NOT NULL
		          AND sequencename IN (SELECT relname FROM own JOIN pg_depend ON refobjid = id JOIN pg_class ON pg_class.oid = objid))`

	// secretsSchema is the migration that moved the key check from the install table to the secrets table.
	secretsSchema   = 11
	readKeyCheck    = `SELECT sealed FROM secrets WHERE name = '` + seal.KeyCheckName + `'`
	readOldKeyCheck = `SELECT key_check FROM install`

	// These settings make COPY's text format the same on every server, and keep a time limit from ending a long copy.
	copySettings = `SET LOCAL client_encoding = 'UTF8'; SET LOCAL DateStyle = ISO; SET LOCAL IntervalStyle = postgres;
		SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0`
)

func connect(ctx context.Context, databaseURL string) (*pgx.Conn, error) {
	// The URL may have a pool's parameters, which Postgres would refuse.
	config, err := pgxpool.ParseConfig(databaseURL)
	if err != nil {
		return nil, fmt.Errorf("the database URL is not usable; write it as postgres://user:password@host/database: %w", err)
	}
	return pgx.ConnectConfig(ctx, config.ConnConfig)
}

func tablesOf(ctx context.Context, tx pgx.Tx) ([]Table, error) {
	rows, _ := tx.Query(ctx, listTables, migrations.Tables()) // CollectRows returns its error.
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Table])
}

// describe returns the manifest without its row counts. It also locks the tables, so that no migration can change
// them until the transaction ends.
func describe(ctx context.Context, tx pgx.Tx) (manifest Manifest, err error) {
	if _, err := tx.Exec(ctx, copySettings); err != nil {
		return manifest, err
	}
	if manifest.Tables, err = tablesOf(ctx, tx); err != nil {
		return manifest, err
	}
	if !slices.ContainsFunc(manifest.Tables, func(table Table) bool { return table.Name == "revisions" }) {
		return manifest, errors.New("this database holds no Sayso; check DATABASE_URL or --data-dir")
	}
	for _, table := range manifest.Tables {
		if _, err := tx.Exec(ctx, "LOCK "+table.quoted()+" IN ACCESS SHARE MODE"); err != nil {
			return manifest, err
		}
	}
	var versionTable string
	if err := tx.QueryRow(ctx, findVersionTable).Scan(&versionTable); err != nil {
		return manifest, err
	}
	if err := tx.QueryRow(ctx, fmt.Sprintf(readHead, versionTable), migrations.Tables()).Scan(&manifest.MadeAt, &manifest.Schema, &manifest.Sequences); err != nil {
		return manifest, err
	}
	if manifest.Schema > migrations.Latest() {
		return manifest, errors.New("this database is a newer Sayso's, and may have tables that this one does not know; back it up with that Sayso")
	}
	query := readKeyCheck
	if manifest.Schema < secretsSchema {
		query = readOldKeyCheck
	}
	err = tx.QueryRow(ctx, query).Scan(&manifest.KeyCheck)
	return manifest, err
}

func requireEmpty(ctx context.Context, tx pgx.Tx) error {
	tables, err := tablesOf(ctx, tx)
	if err != nil {
		return err
	}
	for _, table := range tables {
		var used bool
		if err := tx.QueryRow(ctx, "SELECT EXISTS (SELECT FROM "+table.quoted()+")").Scan(&used); err != nil {
			return err
		} else if used {
			return fmt.Errorf("%w: its table %s has rows", ErrNotEmpty, table.Name)
		}
	}
	return nil
}
