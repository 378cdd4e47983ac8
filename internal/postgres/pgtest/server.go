package pgtest

import (
	"context"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sayso-dev/sayso/internal/postgres"
)

const folderPattern = "sayso-pgtest-*"

// server is the Postgres of one test binary. Its methods take no context, since a test's has ended by the time of its clean-up.
type server struct {
	address url.URL
	admin   *pgxpool.Pool
}

func startServer() (*server, error) {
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
	data, spares := filepath.Join(dir, "data"), sparesOf(os.Args[0])
	spares.take(data)
	running, err := postgres.Start(context.Background(), postgres.Options{DataDir: data, Disposable: true})
	if err != nil {
		return nil, err
	}
	cleanUp = func() error { return errors.Join(running.Stop(), remove()) }
	address, err := url.Parse(running.URL())
	if err != nil {
		return nil, err
	}
	admin, err := pgxpool.New(context.Background(), running.URL())
	if err != nil {
		return nil, err
	}
	s := &server{*address, admin}
	cleanUp = func() error {
		err := errors.Join(s.dropCopies(), running.Stop())
		if err == nil {
			spares.leave(data)
		}
		return errors.Join(err, remove())
	}
	return s, nil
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

func (s *server) urlOf(database string) string {
	address := s.address
	address.Path = "/" + database
	return address.String()
}

func (s *server) execute(statement string) error {
	_, err := s.admin.Exec(context.Background(), statement)
	return err
}

func (s *server) drop(database string) error {
	return s.execute("DROP DATABASE " + database + " WITH (FORCE)")
}

// dropCopies leaves only the templates that are whole.
func (s *server) dropCopies() error {
	rows, _ := s.admin.Query(context.Background(), "SELECT datname FROM pg_database WHERE starts_with(datname, $1)", copyPrefix)
	names, err := pgx.CollectRows(rows, pgx.RowTo[string])
	for _, name := range names {
		err = errors.Join(err, s.drop(name))
	}
	return err
}

func (s *server) has(database string) (exists bool, err error) {
	err = s.admin.QueryRow(context.Background(), "SELECT EXISTS (SELECT FROM pg_database WHERE datname = $1)", database).Scan(&exists)
	return exists, err
}

func (s *server) rename(database, to string) error {
	if err := s.disconnect(database); err != nil {
		return err
	}
	return s.execute("ALTER DATABASE " + database + " RENAME TO " + to + "; ALTER DATABASE " + to + " ALLOW_CONNECTIONS true")
}

// disconnect ends a database's connections and refuses new ones. Postgres would wait for them itself, but looks only ten times a second.
func (s *server) disconnect(database string) error {
	err := s.execute("ALTER DATABASE " + database + " ALLOW_CONNECTIONS false")
	for err == nil {
		var open int
		err = s.admin.QueryRow(context.Background(), "SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity WHERE datname = $1", database).Scan(&open)
		if open == 0 {
			break
		}
		time.Sleep(2 * time.Millisecond)
	}
	return err
}

// within lends a connection to a database.
func (s *server) within(database string, use func(*pgx.Conn) error) error {
	conn, err := pgx.Connect(context.Background(), s.urlOf(database))
	if err != nil {
		return err
	}
	return errors.Join(use(conn), conn.Close(context.Background()))
}
