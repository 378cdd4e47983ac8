package pgtest

import (
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyAbandonedFoldersAreRemoved(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	t.Setenv("TMP", temp)
	kept := map[string]bool{
		"sayso-pgtest-abandoned/data": false,
		"sayso-pgtest-running/data":   true,
		"sayso-pgtest-starting":       true,
		"unrelated/data":              true,
	}
	for path := range kept {
		if err := os.MkdirAll(filepath.Join(temp, path), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	lock := inUseLock(filepath.Join(temp, "sayso-pgtest-running"))
	if err := lock.Lock(); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = lock.Unlock() }()

	removeAbandonedFolders()
	for path, want := range kept {
		if _, err := os.Stat(filepath.Join(temp, path)); (err == nil) != want {
			t.Errorf("%s: kept is %t, want %t", path, err == nil, want)
		}
	}
}
