package postgres

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gofrs/flock"
)

// noCluster stands for the major version of a folder that has no cluster yet.
const noCluster = 0

// folder is the part of Sayso's data folder that this package looks after.
type folder string

func (f folder) path(name string) string { return filepath.Join(string(f), name) }
func (f folder) cluster() string         { return f.path("cluster") }
func (f folder) log() string             { return f.path("postgres.log") }

// claimFolder makes the folder and locks it against other Saysos. The system
// drops the lock when this process ends, however it ends.
func claimFolder(dataDir string) (folder, *flock.Flock, error) {
	if dataDir == "" {
		return "", nil, errors.New("no data folder was given; set --data-dir")
	}
	path, err := filepath.Abs(filepath.Join(dataDir, "postgres"))
	if err != nil {
		return "", nil, err
	}
	if err := os.MkdirAll(path, 0o700); err != nil {
		return "", nil, fmt.Errorf("%w; set --data-dir to a folder that this user can write to", err)
	}
	if err := checkOwner(path); err != nil {
		return "", nil, err
	}
	lock := flock.New(folder(path).path("sayso.lock"))
	locked, err := lock.TryLock()
	if err != nil {
		return "", nil, fmt.Errorf("lock the data folder: %w", err)
	}
	if !locked {
		return "", nil, fmt.Errorf("another Sayso is using the data folder %s; stop it, or give this one its own --data-dir", dataDir)
	}
	return folder(path), lock, nil
}

// major returns the major version of the Postgres that made the cluster.
func (f folder) major() (int, error) {
	if _, err := os.Lstat(f.cluster()); errors.Is(err, fs.ErrNotExist) {
		return noCluster, nil
	}
	const fix = "restore the folder from a backup, or move it away to start empty"
	text, err := os.ReadFile(filepath.Join(f.cluster(), "PG_VERSION"))
	if err != nil {
		return 0, fmt.Errorf("%s is not a whole cluster (%w); %s", f.cluster(), err, fix)
	}
	major, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil || major <= 0 {
		return 0, fmt.Errorf("PG_VERSION in %s names no version; %s", f.cluster(), fix)
	}
	return major, nil
}
