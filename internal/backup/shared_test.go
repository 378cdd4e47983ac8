package backup_test

import (
	"bytes"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/internal/postgres/pgtest"
	"github.com/sayso-dev/sayso/internal/seal"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/migrations"
)

// anotherPrograms returns a database that another program has migrated with goose, and a check that its tables are as they were.
func anotherPrograms(t *testing.T) (url string, untouched func()) {
	url = pgtest.URL(t)
	conn := must(pgx.Connect(t.Context(), url))(t)
	must(conn.Exec(t.Context(), `
		CREATE TABLE goose_db_version (id serial PRIMARY KEY, version_id bigint NOT NULL, is_applied boolean NOT NULL, tstamp timestamp DEFAULT now());
		INSERT INTO goose_db_version (version_id, is_applied) VALUES (0, true), (2, true), (20240101120000, true);
		CREATE TABLE invoices (id serial PRIMARY KEY);
		INSERT INTO invoices DEFAULT VALUES`))(t)
	return url, func() {
		var same bool
		must(0, conn.QueryRow(t.Context(), "SELECT (SELECT count(*) FROM goose_db_version) = 3 AND (SELECT count(*) FROM invoices) = 1").Scan(&same))(t)
		if !same {
			t.Error("the other program's tables have changed")
		}
	}
}

func TestSaysoSharesADatabaseWithAnotherProgram(t *testing.T) {
	t.Parallel()
	url, untouched := anotherPrograms(t)
	for range 2 {
		db := must(store.Open(t.Context(), url))(t)
		must(seal.Unlock(t.Context(), db, apitest.SecretKey))(t)
		db.Close()
	}
	data := backUp(t, url)
	untouched()
	if bytes.Contains(data, []byte("invoices")) {
		t.Error("the backup has the other program's table")
	}

	target, untouched := anotherPrograms(t)
	must(0, restore(t, data, target, apitest.SecretKey))(t)
	untouched()
}

func TestABackupKnowsEveryTableThatAMigrationMakes(t *testing.T) {
	t.Parallel()
	rows := must(apitest.New(t).DB.Pool.Query(t.Context(), `SELECT tablename::text FROM pg_tables
		WHERE schemaname = current_schema() AND tablename !~ '^(goose|river)_' AND tablename <> ALL($1)`, migrations.Tables()))(t)
	if unknown := must(pgx.CollectRows(rows, pgx.RowTo[string]))(t); len(unknown) > 0 {
		t.Errorf("a backup would leave out %q", unknown)
	}
}
