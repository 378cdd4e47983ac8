//go:build unix

package postgres

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestDataSurvivesAStopInAnyFolder(t *testing.T) {
	t.Parallel()
	for name, path := range map[string]string{
		"spaces":    "a b+c%é'",
		"separator": `a,"b`,
		"deep":      strings.Repeat("deep/", 40),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			base := shortTempDir(t)
			options := Options{DataDir: filepath.Join(base, path), Disposable: true}

			first := mustStart(t, options)
			storeNote(t, first.URL())
			wantPrivate(t, base, first.endpoint.dir)
			check(t, first.Stop())
			if exists(first.endpoint.dir) || exists(first.folder.pidFile()) {
				t.Error("the socket or the pid file outlived Stop")
			}
			wantNote(t, mustStart(t, options).URL())
		})
	}
}

func wantPrivate(t *testing.T, dirs ...string) {
	t.Helper()
	for _, dir := range dirs {
		info, err := os.Stat(dir)
		check(t, err)
		if info.Mode().Perm() != 0o700 || owner(info) != os.Geteuid() {
			t.Errorf("%s is %s and belongs to uid %d", dir, info.Mode(), owner(info))
		}
	}
}

func TestSettingsIgnoreTheEnvironment(t *testing.T) {
	for name, value := range map[string]string{
		"LC_ALL": "xx_XX.ISO-8859-1", "TZ": "Asia/Tokyo", "PGTZ": "Asia/Tokyo", "PGCLIENTENCODING": "LATIN1",
		"PGDATA": t.TempDir(), "PGHOST": t.TempDir(), "PGPORT": "1", "PGUSER": "other", "PGDATABASE": "other",
		"PGSSLMODE": "require", "PGSSLROOTCERT": "system", "PGSSLNEGOTIATION": "direct", "PGSSLCERTMODE": "require",
		"PGREQUIREAUTH": "password", "PGCHANNELBINDING": "require", "PGTARGETSESSIONATTRS": "standby",
		"PGOPTIONS": "-c synchronous_commit=off",
	} {
		t.Setenv(name, value)
	}
	url := mustStart(t, Options{DataDir: t.TempDir()}).URL()
	for setting, want := range map[string]string{
		"server_encoding": "UTF8", "client_encoding": "UTF8", "timezone": "UTC",
		"fsync": "on", "synchronous_commit": "on", "listen_addresses": "",
	} {
		wantValue(t, url, "SHOW "+setting, want)
	}
	wantValue(t, url, "SELECT datname || datcollate FROM pg_database WHERE datname = current_database()", "saysoC")
}

func TestASecondSaysoIsRefused(t *testing.T) {
	t.Parallel()
	options := Options{DataDir: t.TempDir(), Disposable: true}
	first := mustStart(t, options)
	storeNote(t, first.URL())
	_, err := Start(t.Context(), options)
	wantError(t, err, "another Sayso", "--data-dir")
	wantNote(t, first.URL())
}

func TestTheLogHoldsNoRows(t *testing.T) {
	t.Parallel()
	server := mustStart(t, Options{DataDir: t.TempDir(), Disposable: true})
	_, err := connect(t, server.URL()).Exec(t.Context(), "CREATE TABLE t (v text UNIQUE); INSERT INTO t VALUES ('private'), ('private')")
	wantError(t, err, "duplicate key")
	if log := readFile(t, server.folder.log()); !strings.Contains(log, "duplicate key") || strings.Contains(log, "private") {
		t.Errorf("want the error without its row in the log:\n%s", log)
	}
}

func TestAnUnfinishedFirstStartBlocksNothing(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := Start(ctx, Options{DataDir: dir, Progress: onProgress{"Creating", cancel}})
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v, want a cancellation", err)
	}
	writeFile(t, folderIn(dir).path("draft/PG_VERSION"), "15\n") // What a killed initdb leaves.
	storeNote(t, mustStart(t, Options{DataDir: dir, Disposable: true}).URL())
}

func TestAClusterThatCannotRunIsKept(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ file, text, want string }{
		"another major": {"PG_VERSION", "99\n", "install Postgres 99"},
		"bad version":   {"PG_VERSION", "", "names no version"},
		"no version":    {"base/1", "rows", "not a whole cluster"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			path := filepath.Join(folderIn(dir).cluster(), test.file)
			writeFile(t, path, test.text)
			for range 2 { // The second shows that the first let go of the folder.
				_, err := Start(t.Context(), Options{DataDir: dir})
				wantError(t, err, test.want)
			}
			if readFile(t, path) != test.text {
				t.Error("the cluster was changed")
			}
		})
	}
}

func TestAFailedStartQuotesPostgres(t *testing.T) {
	t.Parallel()
	options := Options{DataDir: t.TempDir(), Disposable: true}
	server := mustStart(t, options)
	check(t, server.Stop())
	writeFile(t, filepath.Join(server.folder.cluster(), "postgresql.auto.conf"), "no_such_setting = 1\n")
	_, err := Start(t.Context(), options)
	wantError(t, err, "no_such_setting")
}
