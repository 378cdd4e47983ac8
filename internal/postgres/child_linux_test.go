package postgres

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// childVariable makes the test binary play a Sayso on the data folder that it names.
const childVariable = "SAYSO_TEST_CHILD_DATA_DIR"

func TestMain(m *testing.M) {
	dataDir := os.Getenv(childVariable)
	if dataDir == "" {
		os.Exit(m.Run())
	}
	if err := playSayso(dataDir); err != nil {
		fmt.Printf("%q\n", err)
		os.Exit(1)
	}
}

// playSayso prints the URL, and stops when its input ends. Ctrl-C finds it still draining.
func playSayso(dataDir string) error {
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	server, err := Start(context.Background(), Options{DataDir: dataDir})
	if err != nil {
		return err
	}
	fmt.Println(server.URL())
	_, _ = io.Copy(io.Discard, os.Stdin)
	return server.Stop()
}

// child is a Sayso in a process of its own.
type child struct {
	*exec.Cmd
	input io.Closer
	said  string // Its URL, or why it did not start.
}

func childCommand(t *testing.T, dataDir string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	check(t, err)
	cmd := exec.CommandContext(t.Context(), self)
	cmd.Env = append(os.Environ(), childVariable+"="+dataDir)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return cmd
}

// startChild runs the command without the given capabilities, as a container would.
func startChild(t *testing.T, cmd *exec.Cmd, without ...uintptr) child {
	t.Helper()
	input, err := cmd.StdinPipe()
	check(t, err)
	output, err := cmd.StdoutPipe()
	check(t, err)
	started := make(chan error)
	go func() {
		if len(without) > 0 {
			runtime.LockOSThread() // Go discards the weakened thread with this goroutine.
		}
		for _, capability := range without {
			if err := unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0); err != nil {
				started <- err
				return
			}
		}
		started <- cmd.Start()
	}()
	check(t, <-started)
	t.Cleanup(func() { _ = cmd.Wait() })
	said, err := bufio.NewReader(output).ReadString('\n')
	check(t, err)
	return child{cmd, input, strings.TrimSpace(said)}
}

func (c child) url(t *testing.T) string {
	t.Helper()
	if !strings.HasPrefix(c.said, "postgres://") {
		t.Fatal(c.said)
	}
	return c.said
}

func (c child) stop(t *testing.T) {
	t.Helper()
	check(t, c.input.Close())
	check(t, c.Wait())
}

func (c child) kill(t *testing.T) {
	t.Helper()
	check(t, c.Process.Kill())
	wantError(t, c.Wait(), "killed")
}

// awaitNoPostgres returns when no process is left of the data folder's Postgres.
func awaitNoPostgres(t *testing.T, dataDir string) {
	t.Helper()
	lock, err := folderIn(dataDir).awaitRunningLock(t.Context(), func() {})
	check(t, err)
	check(t, lock.Close())
}

func signalPostmaster(t *testing.T, dataDir string, signal syscall.Signal) {
	t.Helper()
	pid := folderIn(dataDir).readPIDFile().pid
	if pid <= 0 {
		t.Fatal("no postmaster is running")
	}
	check(t, syscall.Kill(pid, signal))
}
