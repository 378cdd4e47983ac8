package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/sayso-dev/sayso/internal/postgres"
)

// keys returns the secret key and the previous one. With the embedded Postgres, a key that no flag gives is read
// from the data folder.
func (f databaseFlags) keys() (installKeys, error) {
	var stored installKeys
	if f.DatabaseURL == "" {
		if err := f.read(keysFile, &stored); err != nil {
			return stored, err
		}
	}
	stored.SecretKey, stored.PreviousSecretKey = cmp.Or(f.SecretKey, stored.SecretKey), cmp.Or(f.PreviousSecretKey, stored.PreviousSecretKey)
	return stored, nil
}

// storedKeys reads the secret keys from keysFile again. This is how a running node learns of a rotation.
func (f dataDirFlag) storedKeys() []string {
	var stored installKeys
	_ = f.read(keysFile, &stored) // If no keys are read, the caller reports a wrong key.
	return []string{stored.SecretKey, stored.PreviousSecretKey}
}

// withDatabase calls use with the database's URL. If the embedded Postgres is not running, it is started for the
// call and then stopped.
func (f databaseFlags) withDatabase(ctx context.Context, use func(url string) error) error {
	if f.DatabaseURL != "" {
		return use(f.DatabaseURL)
	}
	dir, err := f.dir()
	if err != nil {
		return err
	}
	// Try to start Postgres before trusting addressFile, since a server that was killed leaves that file behind.
	server, err := postgres.Start(ctx, postgres.Options{DataDir: dir, Progress: os.Stderr})
	if err == nil {
		return errors.Join(use(server.URL()), server.Stop())
	}
	var running serverAddress
	if f.read(addressFile, &running) != nil || running.DatabaseURL == "" {
		return err
	}
	return use(running.DatabaseURL)
}

// requireInstall fails if the data folder has no database. Otherwise a mistyped path would get a new, empty one.
func (f databaseFlags) requireInstall() error {
	dir, err := f.dir()
	if err != nil || f.DatabaseURL != "" {
		return err
	}
	if _, err := os.Stat(filepath.Join(dir, "postgres")); err != nil {
		return fmt.Errorf("%s holds no Sayso; set --data-dir or DATABASE_URL", dir)
	}
	return nil
}

// writeAtomically replaces a file durably, or leaves it as it was. Only its owner can read the new file.
func writeAtomically(path string, fill func(*os.File) error) error {
	file, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*")
	if err != nil {
		return fmt.Errorf("cannot write in %s: %w", filepath.Dir(path), errors.Unwrap(err))
	}
	defer os.Remove(file.Name()) //nolint:errcheck // It is gone unless something failed.
	if err := errors.Join(fill(file), file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return err
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	_ = dir.Sync() // Windows cannot sync a folder.
	return dir.Close()
}
