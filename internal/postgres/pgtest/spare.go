package pgtest

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
)

// spares is where a test binary leaves its data folder for a later one of the same run, which then need not make a
// cluster or prepare a template. It is empty for a binary that go test did not start.
type spares string

// sparesOf returns a place in the work folder of go test, which holds each binary in a subfolder and is removed at the end.
func sparesOf(binary string) spares {
	work := filepath.Dir(filepath.Dir(binary))
	if !strings.HasPrefix(filepath.Base(work), "go-build") {
		return ""
	}
	return spares(work)
}

const sparePrefix = "sayso-pgtest-spare-"

// take moves a spare folder to data, if there is one. Of two binaries that try for the same, only one can rename it.
func (s spares) take(data string) {
	entries, _ := os.ReadDir(string(s))
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), sparePrefix) && os.Rename(filepath.Join(string(s), entry.Name()), data) == nil {
			return
		}
	}
}

// leave moves the data folder of a stopped Postgres among the spares. If it cannot, the folder stays where it is.
func (s spares) leave(data string) {
	if s != "" {
		_ = os.Rename(data, filepath.Join(string(s), sparePrefix+rand.Text()))
	}
}
