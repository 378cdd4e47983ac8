package backup

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/sayso-dev/sayso/internal/seal"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/migrations"
)

// These are the reasons for which a restore is refused. Each leaves the database as it was.
var (
	ErrDamaged  = errors.New("the file is damaged, cut off, or no backup of Sayso's; use another copy")
	ErrWrongKey = errors.New("the secret key is not the one that this backup was made under; " +
		"set SAYSO_SECRET_KEY to that key, or SAYSO_PREVIOUS_SECRET_KEY if it has been rotated since")
	ErrNotEmpty = errors.New("restore needs an empty database or a new data folder, and this one is not empty")
	ErrTooNew   = errors.New("the backup was made from a newer Sayso's database; restore it with that Sayso")
)

// File is a backup whose checksums and key have been checked.
type File struct {
	Manifest
	archive *zip.Reader
}

// Open checks every byte of a backup against its checksums, and that one of the keys is the backup's.
func Open(r io.ReaderAt, size int64, secretKeys ...string) (*File, error) {
	f := &File{}
	if err := f.check(r, size); err != nil {
		return nil, fmt.Errorf("%w (%w)", ErrDamaged, err)
	}
	if !seal.Matches(f.KeyCheck, secretKeys...) {
		return nil, ErrWrongKey
	}
	return f, nil
}

func (f *File) check(r io.ReaderAt, size int64) (err error) {
	if f.archive, err = zip.NewReader(r, size); err != nil {
		return err
	}
	manifest, err := fs.ReadFile(f.archive, manifestName)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(manifest, &f.Manifest); err != nil {
		return err
	}
	for _, table := range f.Tables {
		rows, err := f.archive.Open(table.file())
		if err != nil {
			return err
		}
		if _, err := io.Copy(io.Discard, rows); err != nil {
			return err
		}
	}
	return nil
}

// Restore fills an empty database, all or nothing, and brings it up to this Sayso's schema. If it is cut short, it can be run again.
func (f *File) Restore(ctx context.Context, databaseURL string) error {
	if err := f.restoreAsItWas(ctx, databaseURL); err != nil {
		return err
	}
	// Opening the database runs the migrations that are newer than the backup.
	db, err := store.Open(ctx, databaseURL)
	if err == nil {
		db.Close()
	}
	return err
}

// restoreAsItWas fills an empty database, and leaves it at the backup's schema version.
func (f *File) restoreAsItWas(ctx context.Context, databaseURL string) error {
	conn, err := connect(ctx, databaseURL)
	if err != nil {
		return err
	}
	defer conn.Close(ctx) //nolint:errcheck // The work is done by then.
	if err := pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error { return requireEmpty(ctx, tx) }); err != nil {
		return err
	}
	if err := f.makeSchema(ctx, conn.Config()); err != nil {
		return err
	}
	return pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error { return f.load(ctx, tx) })
}

func (f *File) makeSchema(ctx context.Context, config *pgx.ConnConfig) error {
	if f.Schema > migrations.Latest() {
		return ErrTooNew
	}
	db := stdlib.OpenDB(*config)
	defer db.Close()
	provider, err := store.NewMigrator(ctx, db)
	if err != nil {
		return err
	}
	if _, err := provider.UpTo(ctx, f.Schema); err != nil {
		return err
	}
	version, err := provider.GetDBVersion(ctx)
	if err == nil && version != f.Schema {
		return fmt.Errorf("%w: it has tables of version %d, and the backup's is %d", ErrNotEmpty, version, f.Schema)
	}
	return err
}

func (f *File) load(ctx context.Context, tx pgx.Tx) error {
	if _, err := tx.Exec(ctx, copySettings); err != nil {
		return err
	}
	for _, table := range f.Tables {
		if err := f.loadTable(ctx, tx, table); err != nil {
			return fmt.Errorf("restore %s: %w", table.Name, err)
		}
	}
	for name, value := range f.Sequences {
		if _, err := tx.Exec(ctx, "SELECT setval($1::text::regclass, $2)", pgx.Identifier{name}.Sanitize(), value); err != nil {
			return err
		}
	}
	return nil
}

// loadTable turns triggers off, since the events that they would raise are in the backup already.
func (f *File) loadTable(ctx context.Context, tx pgx.Tx, table Table) error {
	rows, err := f.archive.Open(table.file())
	if err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, "ALTER TABLE "+table.quoted()+" DISABLE TRIGGER USER"); err != nil {
		return err
	}
	copied, err := tx.Conn().PgConn().CopyFrom(ctx, rows, "COPY "+table.withColumns()+" FROM STDIN")
	if err != nil {
		return err
	} else if copied.RowsAffected() != table.Rows {
		return ErrDamaged
	}
	_, err = tx.Exec(ctx, "ALTER TABLE "+table.quoted()+" ENABLE TRIGGER USER; ANALYZE "+table.quoted())
	return err
}
