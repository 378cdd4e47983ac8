// Package backup copies Sayso's database to a file and back, with no tool but Postgres's COPY.
//
// A backup is a zip file: manifest.json, and each table in COPY's text format. It holds no
// schema. A restore migrates to the backup's version, loads it, and migrates the rest of the way.
package backup

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/jackc/pgx/v5"
)

const manifestName = "manifest.json"

// Manifest says what a backup holds.
type Manifest struct {
	MadeAt time.Time `json:"madeAt"`
	// Schema is the number of the last migration.
	Schema int64 `json:"schema"`
	// KeyCheck is the database's key check. It shows whether a secret key opens the backup before anything is restored.
	KeyCheck []byte `json:"keyCheck"`
	// Tables are in the order for loading: each comes after the tables that its foreign keys refer to.
	Tables    []Table          `json:"tables"`
	Sequences map[string]int64 `json:"sequences"`
}

// Table is one table of a backup.
type Table struct {
	Name    string   `json:"name"`
	Columns []string `json:"columns"`
	Rows    int64    `json:"rows"`
}

// Rows returns the number of rows in all tables together.
func (m Manifest) Rows() (rows int64) {
	for _, table := range m.Tables {
		rows += table.Rows
	}
	return rows
}

func (t Table) file() string   { return "tables/" + t.Name }
func (t Table) quoted() string { return pgx.Identifier{t.Name}.Sanitize() }

func (t Table) withColumns() string {
	columns := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		columns[i] = pgx.Identifier{column}.Sanitize()
	}
	return t.quoted() + " (" + strings.Join(columns, ", ") + ")"
}

// Write copies the database as it stands at one moment, while nodes go on serving.
// It changes nothing there, so a newer Sayso can back up an older one's database before an upgrade.
func Write(ctx context.Context, databaseURL string, w io.Writer) (manifest Manifest, err error) {
	conn, err := connect(ctx, databaseURL)
	if err != nil {
		return manifest, err
	}
	defer conn.Close(ctx) //nolint:errcheck // The work is done by then.
	archive := zip.NewWriter(w)
	create := func(name string) (io.Writer, error) {
		return archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: manifest.MadeAt})
	}
	err = pgx.BeginTxFunc(ctx, conn, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
		if manifest, err = describe(ctx, tx); err != nil {
			return err
		}
		for i, table := range manifest.Tables {
			file, err := create(table.file())
			if err != nil {
				return err
			}
			copied, err := conn.PgConn().CopyTo(ctx, file, "COPY "+table.withColumns()+" TO STDOUT")
			if err != nil {
				return fmt.Errorf("copy %s: %w", table.Name, err)
			}
			manifest.Tables[i].Rows = copied.RowsAffected()
		}
		return nil
	})
	if err != nil {
		return manifest, err
	}
	file, err := create(manifestName)
	if err != nil {
		return manifest, err
	}
	return manifest, errors.Join(json.MarshalWrite(file, manifest, jsontext.WithIndent("  "), json.Deterministic(true)), archive.Close())
}
