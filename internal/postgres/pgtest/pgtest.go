// Package pgtest gives each test a database of its own on a real Postgres. The
// server starts when a test first asks for one, and needs no set-up beyond:
//
//	func TestMain(m *testing.M) { pgtest.Main(m) }
package pgtest

import (
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"testing"
)

var (
	inMain    bool
	start     = sync.OnceValues(startServer)
	cleanUp   = func() error { return nil }
	databases atomic.Int64
)

// Main runs the tests, stops Postgres, clears its folder away and exits.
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
	running, name := runningServer(t), newName()
	if err := running.execute("CREATE DATABASE " + name); err != nil {
		t.Fatal("pgtest:", err)
	}
	t.Cleanup(func() {
		if err := running.drop(name); err != nil {
			t.Error("pgtest:", err)
		}
	})
	return running.urlOf(name)
}

const copyPrefix = "test_"

func newName() string { return fmt.Sprint(copyPrefix, databases.Add(1)) }

func runningServer(t testing.TB) *server {
	t.Helper()
	if !inMain {
		t.Fatal("pgtest: add this to the package: func TestMain(m *testing.M) { pgtest.Main(m) }")
	}
	running, err := start()
	if err != nil {
		t.Fatal("pgtest:", err)
	}
	return running
}
