//go:build unix

package postgres

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got the error %v, want one with %q", err, part)
		}
	}
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(t, os.WriteFile(path, []byte(text), 0o700))
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	check(t, err)
	return string(text)
}

func folderIn(dataDir string) folder { return folder(filepath.Join(dataDir, "postgres")) }

func mustStart(t *testing.T, options Options) *Server {
	t.Helper()
	server, err := Start(t.Context(), options)
	check(t, err)
	t.Cleanup(func() { check(t, server.Stop()) })
	return server
}

func connect(t *testing.T, url string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	check(t, err)
	t.Cleanup(func() { _ = conn.Close(t.Context()) })
	return conn
}

func wantValue(t *testing.T, url, query, want string) {
	t.Helper()
	var got string
	check(t, connect(t, url).QueryRow(t.Context(), query).Scan(&got))
	if got != want {
		t.Errorf("%s: got %q, want %q", query, got, want)
	}
}

func storeNote(t *testing.T, url string) {
	t.Helper()
	_, err := connect(t, url).Exec(t.Context(), "CREATE TABLE notes AS SELECT 'größe 注文' AS note")
	check(t, err)
}

func wantNote(t *testing.T, url string) {
	t.Helper()
	wantValue(t, url, "SELECT note || length(note) FROM notes", "größe 注文8")
}

// onProgress is a Progress that calls a function when a line has the given words.
type onProgress struct {
	words string
	then  func()
}

func (p onProgress) Write(line []byte) (int, error) {
	if strings.Contains(string(line), p.words) {
		p.then()
	}
	return len(line), nil
}

// shortTempDir is private, and short enough to hold a socket.
func shortTempDir(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("/tmp", "")
	check(t, err)
	t.Cleanup(func() { check(t, os.RemoveAll(dir)) })
	return dir
}
