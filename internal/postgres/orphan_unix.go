//go:build unix

package postgres

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// lockRunning takes the lock that every process of our Postgres inherits. The lock is free exactly when the last
// of them has ended. A pid could not show that, since pids are reused.
func (f folder) lockRunning() (*os.File, error) {
	file, err := os.OpenFile(f.path("running.lock"), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil { //nolint:gosec // A descriptor fits an int.
		_ = file.Close()
		return nil, err
	}
	return file, nil
}

// markRunning makes the command and its children hold the running lock. Call
// the returned function once the command has started.
func (f folder) markRunning(cmd *exec.Cmd) (func(), error) {
	file, err := f.awaitRunningLock(context.Background(), func() {})
	if err != nil {
		return nil, err
	}
	cmd.ExtraFiles = []*os.File{file}
	return func() { _ = file.Close() }, nil
}

func (f folder) awaitRunningLock(ctx context.Context, whileHeld func()) (*os.File, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, shutdownLimit,
		fmt.Errorf("an earlier Postgres on %s has not stopped after %s; end its processes and start again", f.cluster(), shutdownLimit))
	defer cancel()
	for {
		file, err := f.lockRunning()
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return file, err
		}
		whileHeld()
		if err := pause(ctx, pollInterval); err != nil {
			return nil, err
		}
	}
}

// stopOrphan stops a Postgres that an earlier Sayso left running, waits for
// all of its processes, and removes the files that would block a new one.
func (s *Server) stopOrphan(ctx context.Context) error {
	interrupted := false
	lock, err := s.folder.awaitRunningLock(ctx, func() {
		// If the postmaster answers, it is alive, so its pid has not been reused by another process.
		if last := s.folder.readPIDFile(); !interrupted && last.answers(ctx) {
			s.report("Stopping the Postgres that an earlier Sayso left running")
			interrupted = syscall.Kill(last.pid, syscall.SIGINT) == nil
		}
	})
	if err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()

	last := s.folder.readPIDFile()
	if last.answers(ctx) {
		return fmt.Errorf("a Postgres that Sayso did not start (pid %d) is running on %s; stop it first", last.pid, s.folder.cluster())
	}
	if last.pid != 0 && !last.hasOurSocket() {
		return nil // Started by hand: Postgres judges whether that one still runs.
	}
	if last.pid != 0 {
		// The files are removed one by one, so that the folder stays if it holds anything else.
		_ = os.Remove(filepath.Join(last.socketDir, socketName))
		_ = os.Remove(filepath.Join(last.socketDir, socketName+".lock"))
		if last.socketDir != s.endpoint.dir {
			_ = os.Remove(last.socketDir)
		}
	}
	if err := os.Remove(s.folder.pidFile()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// pidFile is what postmaster.pid says of the last Postgres on a cluster.
type pidFile struct {
	pid       int
	socketDir string
}

func (f folder) pidFile() string { return filepath.Join(f.cluster(), "postmaster.pid") }

// readPIDFile returns the zero value if the file is missing or incomplete, or if it was copied with the cluster
// and so describes the Postgres of the original.
func (f folder) readPIDFile() pidFile {
	const pidLine, clusterLine, socketDirLine = 0, 1, 4
	text, _ := os.ReadFile(f.pidFile())
	lines := strings.Split(string(text), "\n")
	if len(lines) <= socketDirLine || !sameFile(lines[clusterLine], f.cluster()) {
		return pidFile{}
	}
	pid, _ := strconv.Atoi(lines[pidLine])
	return pidFile{pid, lines[socketDirLine]}
}

func (p pidFile) hasOurSocket() bool {
	return strings.HasPrefix(filepath.Base(p.socketDir), socketDirName)
}

func (p pidFile) answers(ctx context.Context) bool {
	if p.pid <= 0 || !p.hasOurSocket() {
		return false
	}
	conn, err := new(net.Dialer).DialContext(ctx, "unix", filepath.Join(p.socketDir, socketName))
	if err == nil {
		_ = conn.Close()
	}
	return err == nil
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
