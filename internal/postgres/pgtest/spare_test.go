package pgtest

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAFolderPassesToOneLaterBinaryOfTheSameRun(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	in := func(path string) string { return filepath.Join(root, path) }
	for _, folder := range []string{"go-build1/b001", "go-build2/b001", "project/bin", "left/cluster", "kept/cluster"} {
		if err := os.MkdirAll(in(folder), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	sparesOf(in("project/bin/a.test")).leave(in("kept"))
	sparesOf(in("go-build1/b001/a.test")).leave(in("left"))
	sparesOf(in("go-build2/b001/a.test")).take(in("other-run"))
	sparesOf(in("go-build1/b002/b.test")).take(in("second"))
	sparesOf(in("go-build1/b003/c.test")).take(in("third"))
	for folder, want := range map[string]bool{"kept": true, "left": false, "other-run": false, "second": true, "third": false} {
		if _, err := os.Stat(in(folder + "/cluster")); (err == nil) != want {
			t.Errorf("%s has a cluster: %t, want %t", folder, err == nil, want)
		}
	}
}
