// Package pgtest gives each test an empty database on a real Postgres. The
// server starts when a test first asks for one, and needs no set-up beyond:
//
//	func TestMain(m *testing.M) { pgtest.Main(m) }
package pgtest

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/gofrs/flock"
	"github.com/jackc/pgx/v5"

	"github.com/sayso-dev/sayso/internal/postgres"
)

const folderPattern = "sayso-pgtest-*"

var (
	inMain    bool
	server    = sync.OnceValues(startServer)
	cleanUp   = func() error { return nil }
	databases atomic.Int64
)

// Main runs the tests, stops Postgres, removes its folder and exits.
func Main(m *testing.M) {
	inMain = true
	code := m.Run()
	if err := cleanUp(); err != nil {
		fmt.Fprintln(os.Stderr, "pgtest:", err)
		code = 1
	}
	os.Exit(code)
}

// URL returns the URL of a new, empty database. When the test ends it is
// dropped, along with any connection still open to it.
func URL(t testing.TB) string {
	t.Helper()
	return copyOf(t, "template1")
}

// copyOf creates a database from a template, and drops it when the test ends.
func copyOf(t testing.TB, template string) (url string) {
	t.Helper()
	running, name := runningServer(t), newName()
	if err := execute(running, "CREATE DATABASE "+name+" TEMPLATE "+template); err != nil {
		t.Fatal("pgtest:", err)
	}
	t.Cleanup(func() {
		if err := execute(running, "DROP DATABASE "+name+" WITH (FORCE)"); err != nil {
			t.Error("pgtest:", err)
		}
	})
	return urlOf(t, running, name)
}

func newName() string { return fmt.Sprint("test_", databases.Add(1)) }

func runningServer(t testing.TB) *postgres.Server {
	t.Helper()
	if !inMain {
		t.Fatal("pgtest: add this to the package: func TestMain(m *testing.M) { pgtest.Main(m) }")
	}
	running, err := server()
	if err != nil {
		t.Fatal("pgtest:", err)
	}
	return running
}

func urlOf(t testing.TB, running *postgres.Server, database string) string {
	t.Helper()
	address, err := url.Parse(running.URL())
	if err != nil {
		t.Fatal("pgtest:", err)
	}
	address.Path = "/" + database
	return address.String()
}

func startServer() (*postgres.Server, error) {
	removeAbandonedFolders()
	dir, err := os.MkdirTemp("", folderPattern)
	if err != nil {
		return nil, err
	}
	lock := inUseLock(dir)
	remove := func() error { return errors.Join(lock.Unlock(), os.RemoveAll(dir)) }
	cleanUp = remove
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	running, err := postgres.Start(context.Background(), postgres.Options{DataDir: filepath.Join(dir, "data"), Disposable: true})
	if err != nil {
		return nil, err
	}
	cleanUp = func() error { return errors.Join(running.Stop(), remove()) }
	return running, nil
}

// removeAbandonedFolders clears up after test binaries that panicked or were killed.
func removeAbandonedFolders() {
	// A folder gets its data only once it is locked, so a new one is never taken for abandoned.
	matches, _ := filepath.Glob(filepath.Join(os.TempDir(), folderPattern, "data"))
	for _, data := range matches {
		dir := filepath.Dir(data)
		lock := inUseLock(dir)
		if abandoned, _ := lock.TryLock(); abandoned {
			_ = lock.Unlock()
			_ = os.RemoveAll(dir)
		}
	}
}

func inUseLock(dir string) *flock.Flock { return flock.New(filepath.Join(dir, "in-use.lock")) }

func execute(running *postgres.Server, statement string) error {
	ctx := context.Background() // A test's own context has ended by the time of its clean-up.
	conn, err := pgx.Connect(ctx, running.URL())
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, statement)
	return errors.Join(err, conn.Close(ctx))
}
